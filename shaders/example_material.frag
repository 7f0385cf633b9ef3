#version 450
// The host's own material in examples/engine.rs: turf, and beds of rock where the ground is steep.

#include "orogen.glsl"

struct Material {
    vec4 level;
    vec4 steep;
};

layout(set = 1, binding = 0) uniform Colors { Material colors; };

layout(location = 0) out vec4 albedo_and_sky;
layout(location = 1) out vec4 normal_and_roughness;
layout(location = 2) out vec2 motion;

void main() {
    OrogenSurface ground = orogen_surface();
    float rock = smoothstep(0.93, 0.85, ground.ground_normal.y);
    vec3 beds = colors.steep.rgb * (1.0 + 0.2 * sin(ground.height_m / 2.0) * sin(ground.height_m / 5.3));
    albedo_and_sky = vec4(mix(colors.level.rgb, beds, rock), ground.sky);
    normal_and_roughness = vec4(0.5 + 0.5 * ground.ground_normal, 0.9);
    motion = ground.motion;
}
