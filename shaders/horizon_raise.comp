#version 450
// Raises the horizon with the selected patches, one thread a block. The occluders are bounds on
// the very triangles that will be drawn, so they hold under any rule, cap or streaming state.

#include "atlas.glsl"
#include "view.glsl"
#include "patch.glsl"
#include "work.glsl"
#include "horizon.glsl"
#include "patch_work.glsl"

layout(binding = 13) uniform usampler2D bounds_atlas;

// Whether there is a hole in a block, or in the squares around it, into which shading may spread one.
bool is_near_hole(Patch it, ivec2 block) {
    ivec2 first = (node_in_tile(it.node) << PATCH_LOG2) + (block << BLOCK_LOG2);
    uint bounds = 0;
    for (int index = 0; HAS_HOLES && index < 16; index++) {
        ivec2 centre = clamp(first - 1 + 2 * ivec2(index & 3, index >> 2), 1, TILE_CELLS - 1);
        bounds |= texelFetch(bounds_atlas, slot_origin(it.slot) + centre, 0).x;
    }
    return bounds >> 31 == 1;
}

// Whether the ground of a block that lies under the eye may reach the near plane.
bool reaches_eye(Patch it, ivec2 block, vec3 low, vec3 high) {
    float top_m = high.y;
    vec2 cell_m = params.spacing_m * float(1 << level_of(it));
    ivec2 first = block << BLOCK_LOG2;
    bool unmorphed = it.edges == ivec4(level_of(it) << FULL_LOG2);
    if (unmorphed && all(lessThan(sample_of(it, first + (1 << BLOCK_LOG2)), params.last))) {
        vec2 point = clamp(-low.xz / cell_m, 0.0, float(1 << BLOCK_LOG2));
        ivec2 cell = min(ivec2(point), (1 << BLOCK_LOG2) - 1);
        float ground_m = cell_height_m(cell_corners_m(texel_of(it, first + cell)), point - vec2(cell));
        float steepest = (high.y - low.y) * (1.0 / cell_m.x + 1.0 / cell_m.y);
        top_m = min(top_m, relative(params.cull_eye, ivec2(0), ground_m).y + steepest * occlusion.clearance_m);
    }
    return top_m > -occlusion.clearance_m;
}

void main() {
    if (gl_GlobalInvocationID.x >= counters.totals.selected) {
        return;
    }
    Patch it = unpack_patch(lists[SELECTED + gl_GlobalInvocationID.x]);
    ivec2 block = ivec2(gl_WorkGroupID.y % PATCH_BLOCKS, gl_WorkGroupID.y / PATCH_BLOCKS);
    if (any(equal(sample_of(it, block << BLOCK_LOG2), params.last))) {
        return; // Past the terrain's edge.
    }
    vec3 low, high;
    blocks_box(it, block, 1, drawn_heights_m(it, block), low, high);
    if (is_near_hole(it, block) || is_on_open_edge(sample_of(it, block << BLOCK_LOG2), sample_of(it, block + 1 << BLOCK_LOG2))) {
        raise_leak(low, high);
    }
    if (is_around_eye(low, high) && reaches_eye(it, block, low, high)) {
        atomicOr(counters.totals.eye_exposed, 1);
    }
    Footprint footprint = footprint_of(low.xz, high.xz);
    if (EARTH != FLAT) {
        // The bent block covers fewer bearings than its box does, but all of those between its corners.
        footprint.bins = vec2(BINS, 0.0);
        for (int corner = 0; corner < 4; corner++) {
            vec2 plan_m = bent(params.bend, mix(low, high, bvec3(corner & 1, false, corner & 2))).xz;
            vec2 bins = footprint_of(plan_m, plan_m).bins;
            footprint.bins = vec2(min(footprint.bins.x, bins.x), max(footprint.bins.y, bins.y));
        }
        bend_box(params.bend, low, high);
        footprint.ahead_m = footprint_of(low.xz, high.xz).ahead_m;
    }
    if (footprint.ahead_m.x <= occlusion.clearance_m) {
        return;
    }
    int ring = max(int(ceil(ring_of(footprint.ahead_m.y))), 0);
    uint slope = slope_key(min(low.y / footprint.ahead_m.x, low.y / footprint.ahead_m.y));
    int end = ring < RINGS ? min(int(footprint.bins.y), BINS) : 0;
    for (int bin = max(int(ceil(footprint.bins.x)), 0); bin < end; bin++) {
        atomicMax(horizon[ring * BINS + bin], slope);
    }
}
