// The buffers that a view's selection passes share. See src/render/work.rs.

layout(local_size_x = 64) in;
const uint GROUP = 64;

layout(constant_id = 15) const uint FAMILY_CAPACITY = 1;

const int BINS = 512;
const int RINGS = 128;

struct DrawCounters {
    uint index_count;
    uint drawn;
    uint draw_offsets[3];
    uint selected;
    uint limit_hit;
    uint eye_exposed;
};

struct LevelWork {
    uint groups[3];
    uint families;
    uint patches;
};

struct Counters {
    DrawCounters totals;
    uint patch_groups[3];
    uint block_groups[3];
    LevelWork levels[28];
};

// Only the refinement reads what its own dispatch wrote.
#ifndef SHARED_IN_DISPATCH
#define SHARED_IN_DISPATCH
#endif

layout(binding = 17, std430) SHARED_IN_DISPATCH buffer Work {
    Counters counters;
    uint horizon[];
};

// Lists A and B of families, then the selected patches.
layout(binding = 18, std430) SHARED_IN_DISPATCH buffer PatchLists { PackedPatch lists[]; };
const uint SELECTED = 2 * FAMILY_CAPACITY;
