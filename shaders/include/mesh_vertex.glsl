// A vertex of the adaptive mesh. See src/lod/adaptive/mesh.rs.

struct MeshVertex {
    ivec2 place; // In half cells.
    vec2 heights_m; // At a weight of 1, and what it lacks of that at a weight of 0.
    uint tag;
    uint unused;
};

// A tag starts with the weight. The rest tells of the square that a triangle belongs to, and is read
// from the triangle's first vertex.
const uint TAG_WEIGHT = 0x7ffu;
const int TAG_LEVEL_SHIFT = 11;
const int TAG_SPLIT_SHIFT = 16; // One bit for each side: west, south, east and north.
const int TAG_BEYOND_SHIFT = 20; // Whether the vertex lies east, and south, of the square's centre.
const uint TAG_HOLE = 1u << 22;
const uint TAG_CELL = 1u << 23; // The square is one cell of level 0.

int tag_level(uint tag) { return int(tag >> TAG_LEVEL_SHIFT & 31u); }

// Copies of a vertex hold the same bits, and so get the same height.
float morphed_m(vec2 heights_m, uint tag) {
    return heights_m.x - heights_m.y * (float(FULL - int(tag & TAG_WEIGHT)) / float(FULL));
}
