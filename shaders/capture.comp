#version 450
// Writes out the vertices of some drawn patches, computed as the vertex stage computes them.

#include "atlas.glsl"
#include "view.glsl"
#include "patch.glsl"

layout(local_size_x = 64) in;

layout(binding = 19, std430) readonly buffer DrawnPatches { PackedPatch drawn[]; };
layout(binding = 20, std430) writeonly buffer Captured { vec4 vertices[]; };

layout(push_constant) uniform Batch {
    uint first_patch;
    uint patch_count;
};

void main() {
    const uint VERTICES = uint((PATCH_CELLS + 1) * (PATCH_CELLS + 1));
    uint index = gl_GlobalInvocationID.x;
    if (index < patch_count * VERTICES) {
        Patch it = unpack_patch(drawn[first_patch + index / VERTICES]);
        vertices[index] = vec4(morphed(it, point_of_vertex(int(index % VERTICES))), 0.0);
    }
}
