#version 450
// The G-buffer. A host's own shader takes what this one does.

#include "orogen.glsl"

layout(location = 0) out vec4 albedo_and_sky;
layout(location = 1) out vec4 normal_and_roughness;
layout(location = 2) out vec4 motion;

void main() {
    OrogenSurface ground = orogen_surface();
    albedo_and_sky = vec4(ground.albedo, ground.sky);
    normal_and_roughness = vec4(0.5 + 0.5 * ground.normal, ground.roughness);
    motion = vec4(ground.motion, 0.0, 0.0);
}
