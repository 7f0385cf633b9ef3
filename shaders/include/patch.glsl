// A node to draw, and where its vertices go. See `Patch` in src/lod/selector.rs.

struct Patch {
    ivec2 node;
    ivec4 edges; // Coarseness of the west, east, north and south edge.
    int coarseness;
    int slot;
};

// The node, then pairs of 16 bits: the edges, and the coarseness and the slot.
struct PackedPatch {
    uint words[5];
};

Patch unpack_patch(uvec2 node, uvec3 pairs) {
    ivec3 low = ivec3(pairs & 0xffffu);
    ivec3 high = ivec3(pairs >> 16);
    return Patch(ivec2(node), ivec4(low.x, high.x, low.y, high.y), low.z, high.z);
}

Patch unpack_patch(PackedPatch it) {
    return unpack_patch(uvec2(it.words[0], it.words[1]), uvec3(it.words[2], it.words[3], it.words[4]));
}

PackedPatch pack_patch(Patch it) {
    uvec3 pairs = uvec3(it.edges.xz, it.coarseness) | uvec3(it.edges.yw, it.slot) << 16;
    return PackedPatch(uint[](it.node.x, it.node.y, pairs.x, pairs.y, pairs.z));
}

int level_of(Patch it) { return it.coarseness >> FULL_LOG2; }

// The source sample at a point of the patch's grid, which stops at the terrain's edge.
ivec2 sample_of(Patch it, ivec2 point) {
    return min(((it.node << PATCH_LOG2) + point) << level_of(it), params.last);
}

ivec2 texel_of(Patch it, ivec2 point) {
    return slot_origin(it.slot) + (node_in_tile(it.node) << PATCH_LOG2) + point;
}

// Rounds a grid point down to a grid `levels` coarser. The last row and column stay.
ivec2 snap(Patch it, ivec2 point, int levels) {
    bvec2 stays = equal(sample_of(it, point), params.last);
    return ivec2(mix(vec2(point >> levels << levels), vec2(point), stays));
}

// Samples from the eye's anchor in x and z, and the stored height in y.
vec3 grid_point(Patch it, ivec2 point) {
    vec2 plan = vec2(sample_of(it, point) - projection.eye.anchor);
    return vec3(plan.x, texelFetch(height_atlas, texel_of(it, point), 0).x, plan.y);
}

// A vertex that has only begun to slide barely lifts the surface, so the share is squared to keep
// ahead of the bound. One that stays gets a share of 0, which returns `from` exactly however a
// compiler fuses or regroups the sum.
vec3 slide(vec3 from, vec3 to, int coarseness) {
    int share = from == to ? 0 : coarseness & (FULL - 1);
    return from + (to - from) * (float(share * share >> FULL_LOG2) / float(FULL));
}

// The coarseness of the edge that a point lies on, or -1. Corners never move, so either will do.
int edge_coarseness(Patch it, ivec2 point) {
    return point.x == 0 ? it.edges.x
        : point.x == PATCH_CELLS ? it.edges.y
        : point.y == 0 ? it.edges.z
        : point.y == PATCH_CELLS ? it.edges.w : -1;
}

ivec2 point_of_vertex(int index) { return ivec2(index % (PATCH_CELLS + 1), index / (PATCH_CELLS + 1)); }

// A vertex after morphing, in the units of `grid_point`. One on an edge follows that edge alone.
// An inner one slides toward its parent grid's point, or to where an edge has taken that point.
//
// Neighbours get the same bits without `precise`, which is slow on Metal. Every vertex of an edge
// comes from the one `slide` that makes `followed`. Its ends are whole numbers and stored heights,
// and either they and the share are the same on both sides, or the share is 0. From there on, both
// sides run the same instructions of the same pipeline on the same values.
vec3 morphed(Patch it, ivec2 point) {
    bool inner = edge_coarseness(it, point) < 0;
    ivec2 target = inner ? snap(it, point, 1) : point;
    int edge = max(edge_coarseness(it, target), level_of(it) << FULL_LOG2);
    int levels = min((edge >> FULL_LOG2) - level_of(it), PATCH_LOG2);
    vec3 fine = grid_point(it, snap(it, target, levels));
    vec3 followed = slide(fine, grid_point(it, snap(it, target, min(levels + 1, PATCH_LOG2))), edge);
    return inner ? slide(grid_point(it, point), followed, it.coarseness) : followed;
}
