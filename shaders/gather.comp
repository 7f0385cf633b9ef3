#version 450
// Writes the draw's patches: those not under the horizon, finest first, which is near to far.

#include "atlas.glsl"
#include "view.glsl"
#include "patch.glsl"
#include "work.glsl"
#include "horizon.glsl"
#include "patch_work.glsl"

layout(binding = 19, std430) writeonly buffer DrawnPatches { PackedPatch drawn[]; };

layout(push_constant) uniform Options { uint use_horizon; };

bool under_horizon(Patch it, ivec2 first, int count, vec2 heights_m) {
    vec3 low, high;
    blocks_box(it, first, count, heights_m, low, high);
    bend_box(params.bend, low, high);
    return under_horizon(low, high);
}

bool hidden(Patch it) {
    NodeRecord record = record_of(it.slot, it.node);
    if (under_horizon(it, ivec2(0), PATCH_BLOCKS, vec2(record.min_m, record.max_m))) {
        return true;
    }
    for (int index = 0; index < PATCH_BLOCKS * PATCH_BLOCKS; index++) {
        ivec2 block = ivec2(index % PATCH_BLOCKS, index / PATCH_BLOCKS);
        if (!under_horizon(it, block, 1, drawn_heights_m(it, block))) {
            return false;
        }
    }
    return true;
}

void main() {
    uint count = counters.totals.selected;
    if (gl_GlobalInvocationID.x >= count) {
        return;
    }
    PackedPatch words = lists[SELECTED + count - 1 - gl_GlobalInvocationID.x];
    if (use_horizon == 0 || counters.totals.eye_exposed != 0) {
        drawn[gl_GlobalInvocationID.x] = words;
        if (gl_GlobalInvocationID.x == 0) {
            counters.totals.drawn = count;
        }
    } else if (!hidden(unpack_patch(words))) {
        drawn[atomicAdd(counters.totals.drawn, 1)] = words;
    }
}
