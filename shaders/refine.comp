#version 450
// Refines and culls the quadtree, one thread a node. The twin of src/lod/selector.rs.
//
// Each level reads one list of families (the four children of a node that split) and appends to
// the other. A lone workgroup can walk several levels; wider levels get a dispatch each.

#define SHARED_IN_DISPATCH coherent
#include "atlas.glsl"
#include "view.glsl"
#include "bulge.glsl"
#include "patch.glsl"
#include "work.glsl"
#include "horizon.glsl"
#include "patch_work.glsl"

layout(push_constant) uniform Levels {
    int top_level;
    int bottom_level;
};

bool exists(int level, ivec2 node) {
    ivec2 last_node = (params.last - 1) >> (level + PATCH_LOG2);
    return all(lessThanEqual(uvec2(node), uvec2(last_node)));
}

// `Layout::margin`: every `PATCH_LOG2`-th bit from `level` down to 1.
int margin_of(int level) {
    const uint EVERY = (1u << (26 / PATCH_LOG2 + 1) * PATCH_LOG2) / uint(PATCH_CELLS - 1);
    return int(EVERY << level % PATCH_LOG2) & ((2 << level) - 2);
}

// `relative` for the LOD eye. A node's weight is computed by its own thread and by those of its four
// neighbours, at five calls that a compiler may round differently, and a disagreement would open a
// crack. Only `precise` forbids that, so the way to a weight has it, though it is slow on Metal.
vec3 from_lod_eye(ivec2 sample_coord, float height_m) {
    Eye eye = params.lod_eye;
    vec2 plan = vec2(sample_coord - eye.anchor);
    vec3 scale = vec3(params.spacing_m.x, params.exaggeration, params.spacing_m.y);
    vec3 offset_m = vec3(eye.offset_m.x, eye.height_m.x, eye.offset_m.y);
    precise vec3 way_m = vec3(plan.x, height_m, plan.y) * scale - offset_m - vec3(0.0, eye.height_m.y, 0.0);
    return way_m;
}

// A node's weight, and the slot of its children.
ivec2 split_of(int level, ivec2 node, NodeRecord record) {
    int shift = level + PATCH_LOG2;
    vec3 gap;
    if (params.radial != 0) {
        gap = from_lod_eye((2 * node + 1) << (shift - 1), 0.0);
        gap.y = 0.0;
    } else {
        int margin = margin_of(level);
        vec3 low = from_lod_eye(max((node << shift) - margin, 0), record.min_m);
        vec3 high = from_lod_eye(min(((node + 1) << shift) + margin, params.last), record.max_m);
        gap = max(max(low, -high), 0.0);
    }
    precise vec3 squares = gap * gap;
    precise float squared_m2 = squares.x + squares.y + squares.z;
    float distance_m = sqrt(squared_m2);
    precise float split_distance_m = (record.error_m + sag_m(2 * level)) * params.split_per_error + params.leaf_split_m * float(1 << level);
    if (distance_m >= split_distance_m) {
        return ivec2(0);
    }
    precise float weight = (1.0 - distance_m / split_distance_m) * params.weight_scale;
    uint children = page_of(level - 1, node >> (TILE_NODES_LOG2 - 1));
    return ivec2(min(int(max(weight, 0.0)), page_fade(children)), page_slot(children));
}

// How much finer an edge becomes when its node splits with `weight`.
int edge_step(int level, ivec2 neighbour, int edge, int weight) {
    if (edge != level << FULL_LOG2) {
        return 0;
    }
    if (!exists(level, neighbour)) {
        return weight;
    }
    int slot = page_slot(page_of(level, neighbour >> TILE_NODES_LOG2));
    return min(weight, split_of(level, neighbour, record_of(slot, neighbour)).x);
}

// Occlusion culling holds only for rays that start above the ground, so whichever node ends the
// descent under the eye checks that, and the horizon pass looks closer at the ones that are drawn.
void check_culled_ground(vec3 low, vec3 high) {
    if (is_around_eye(low, high) && high.y > -occlusion.clearance_m) {
        atomicOr(counters.totals.eye_exposed, 1);
    }
}

void append_patch(int level, Patch it) {
    atomicAdd(counters.levels[level].patches, 1);
    uint index = atomicAdd(counters.totals.selected, 1);
    lists[SELECTED + index] = pack_patch(it);
    if (index % GROUP == 0) {
        atomicAdd(counters.patch_groups[0], 1);
        atomicAdd(counters.block_groups[0], 1);
    }
}

void append_family(int level, Patch it) {
    uint index = atomicAdd(counters.levels[level].families, 1);
    lists[(level & 1) * FAMILY_CAPACITY + index] = pack_patch(it);
    if (index % (GROUP / 4) == 0) {
        atomicAdd(counters.levels[level].groups[0], 1);
    }
}

void refine(int level, uint index, bool capped) {
    Patch it = Patch(ivec2(0), ivec4(level << FULL_LOG2), level << FULL_LOG2, 0);
    if (level < ROOT_LEVEL) {
        it = unpack_patch(lists[(level & 1) * FAMILY_CAPACITY + index / 4]);
    }
    ivec2 quadrant = ivec2(index, index >> 1) & 1;
    it.node = 2 * it.node + quadrant;
    ivec4 outer = ivec4(1 - quadrant.x, quadrant.x, 1 - quadrant.y, quadrant.y);
    it.edges = it.coarseness + (it.edges - it.coarseness) * outer;
    NodeRecord record = record_of(it.slot, it.node);
    if (!exists(level, it.node)) {
        return;
    }
    int shift = level + PATCH_LOG2;
    vec3 low = relative(params.cull_eye, it.node << shift, record.min_m);
    vec3 high = relative(params.cull_eye, min((it.node + 1) << shift, params.last), record.max_m);
    bool is_hole = record.drawn < params.skip_holes;
    vec3 seen_low = low, seen_high = high;
    bend_box(params.bend, seen_low, seen_high);
    if (is_hole || !in_frustum(seen_low, seen_high)) {
        if (is_hole || is_on_open_edge(it.node << shift, (it.node + 1) << shift)) {
            raise_leak(low, high);
        }
        check_culled_ground(low, high);
        return;
    }
    ivec2 split = ivec2(0);
    if (level > 0 && it.coarseness == level << FULL_LOG2) {
        split = split_of(level, it.node, record);
    }
    if (split.x == 0 || capped) {
        if (split.x > 0) {
            atomicOr(counters.totals.limit_hit, 1);
        }
        append_patch(level, it);
        return;
    }
    it.edges -= ivec4(
        edge_step(level, it.node - ivec2(1, 0), it.edges.x, split.x),
        edge_step(level, it.node + ivec2(1, 0), it.edges.y, split.x),
        edge_step(level, it.node - ivec2(0, 1), it.edges.z, split.x),
        edge_step(level, it.node + ivec2(0, 1), it.edges.w, split.x));
    it.coarseness -= split.x;
    it.slot = split.y;
    append_family(level - 1, it);
}

void main() {
    uint patches_above = 0;
    for (int level = ROOT_LEVEL; level > top_level; level--) {
        patches_above += counters.levels[level].patches;
    }
    for (int level = top_level; ; level--) {
        uint count = 4 * counters.levels[level].families;
        bool capped = patches_above + 4 * count > params.patch_limit;
        for (uint index = gl_GlobalInvocationID.x; index < count; index += gl_NumWorkGroups.x * GROUP) {
            refine(level, index, capped);
        }
        if (level == bottom_level) {
            break;
        }
        memoryBarrierBuffer();
        barrier();
        patches_above += counters.levels[level].patches;
    }
}
