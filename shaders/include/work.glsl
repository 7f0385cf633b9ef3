// The buffers that a view's selection passes share. See src/render/work.rs.

layout(local_size_x = 64) in;
const uint GROUP = 64;

const int BINS = 512;
const int RINGS = 128;
// The leak map follows the horizon map.
const int LEAKS = BINS * RINGS;

struct DrawCounters {
    uint index_count;
    uint drawn;
    uint draw_offsets[3];
    uint selected;
    uint limit_hit;
    uint eye_exposed;
    uint vertices;
};

struct LevelWork {
    uint groups[3];
    uint families;
    uint patches;
};

struct MeshUsage {
    uint triangles;
    uint vertices;
    uint cuts;
};

struct MeshLevel {
    uint groups[3];
    uint squares;
    uint edge_squares;
    uint is_stopped;
    MeshUsage before;
    MeshUsage own;
};

struct Counters {
    DrawCounters totals;
    uint patch_groups[3];
    uint block_groups[3];
    LevelWork levels[28];
    uint kept_groups[3];
    uint cut_groups[3];
    uint kept_edge_squares;
    uint cut_triangles;
    uint cut_vertices;
    MeshLevel mesh_levels[28];
};

// Only the refinement reads what its own dispatch wrote.
#ifndef SHARED_IN_DISPATCH
#define SHARED_IN_DISPATCH
#endif

layout(binding = 17, std430) SHARED_IN_DISPATCH buffer Work {
    Counters counters;
    uint horizon[];
};
