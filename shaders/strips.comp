#version 450
// Finds the rows of each strip that have ground, so that deferred shading leaves the sky out. One
// thread looks along two rows.

#define STRIPS_ACCESS
#include "strips.glsl"

layout(local_size_x = 64) in;

void main() {
    ivec2 size = textureSize(terrain_depth, 0);
    int strip = int(gl_WorkGroupID.y);
    int row = 2 * int(gl_GlobalInvocationID.x);
    int end = row < size.y ? min((strip + 1) * strip_width_px(), size.x) : 0;
    bool has_ground = false;
    for (int column = strip * strip_width_px(); column < end && !has_ground; column += 2) {
        has_ground = textureGather(terrain_depth, vec2(column + 1, row + 1) / vec2(size)) != vec4(0.0);
    }
    if (has_ground) {
        atomicMax(strip_rows[strip][0], size.y - row);
        atomicMax(strip_rows[strip][1], min(row + 2, size.y));
    }
}
