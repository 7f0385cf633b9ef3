#version 450
// Lit shading for low quality: the nearest pixel of each two by two. Alpha is 0 where none has ground.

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

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 26) uniform sampler2D terrain_depth;
layout(binding = 45, rgba16f) uniform writeonly image2D coarse_color_out;

void main() {
    ivec2 block = ivec2(gl_GlobalInvocationID.xy);
    vec2 size = vec2(textureSize(terrain_depth, 0));
    vec4 depths = textureGather(terrain_depth, vec2(2 * block + 1) / size).wzxy;
    float depth = max(max(depths.x, depths.y), max(depths.z, depths.w));
    int nearest = depths.x == depth ? 0 : depths.y == depth ? 1 : depths.z == depth ? 2 : 3;
    vec2 pixel = min(vec2(2 * block + ivec2(nearest & 1, nearest >> 1)), size - 1.0) + 0.5;
    vec4 color = vec4(0.0);
    if (depth > 0.0) {
        vec3 seen_m = ray_through(2.0 * pixel / size - 1.0) * (projection.near_m / depth);
        from_eye_m = point_seen_at(seen_m);
        color = vec4(min(lit_color(seen_m), 6e4), 1.0);
    }
    if (all(lessThan(block, imageSize(coarse_color_out)))) {
        imageStore(coarse_color_out, block, color);
    }
}
