// The buffers in which the grid mesher selects its patches, and the boxes of their blocks.

layout(constant_id = 15) const uint FAMILY_CAPACITY = 1;

// Lists A and B of families, then the selected patches.
layout(binding = 18, std430) SHARED_IN_DISPATCH buffer PatchLists { PackedPatch lists[]; };
const uint SELECTED = 2 * FAMILY_CAPACITY;

const int PATCH_BLOCKS = 1 << (PATCH_LOG2 - BLOCK_LOG2);

// The corners of the box over some blocks of a patch, less the culling eye.
void blocks_box(Patch it, ivec2 first, int count, vec2 heights_m, out vec3 low, out vec3 high) {
    low = relative(params.cull_eye, sample_of(it, first << BLOCK_LOG2), heights_m.x);
    high = relative(params.cull_eye, sample_of(it, (first + count) << BLOCK_LOG2), heights_m.y);
}

// Bounds on what is drawn over a block. Morphing keeps vertices within their block, except along
// an edge that is more than a block coarser, where the whole node's bounds must do.
vec2 drawn_heights_m(Patch it, ivec2 block) {
    bvec4 borders = bvec4(block.x == 0, block.x == PATCH_BLOCKS - 1, block.y == 0, block.y == PATCH_BLOCKS - 1);
    if (any(greaterThan(it.edges * ivec4(borders), ivec4((level_of(it) + BLOCK_LOG2) << FULL_LOG2)))) {
        NodeRecord record = record_of(it.slot, it.node);
        return vec2(record.min_m, record.max_m);
    }
    return block_heights_m(it.slot, it.node, block);
}
