#version 450
// Lit shading from the terrain's depth, once for each pixel however small the triangles are.

#define PIXEL_IS_ON_TERRAIN
#define PIXEL_IS_FROM_DEPTH
#define COPY_SELECTION
#define COPY_PROJECTION
#include "atlas.glsl"
#include "view.glsl"
#include "environment.glsl"
#include "output.glsl"
#include "ground.glsl"
#include "lit.glsl"

layout(binding = 26) uniform sampler2D terrain_depth;

layout(location = 0) in vec2 screen;

void main() {
    float depth = textureLod(terrain_depth, 0.5 * screen + 0.5, 0.0).x;
    if (depth == 0.0) {
        discard;
    }
    gl_FragDepth = depth;
    vec3 seen_m = ray_through(screen) * (projection.near_m / depth);
    from_eye_m = point_seen_at(seen_m);
    write_color(lit_color(seen_m));
}
