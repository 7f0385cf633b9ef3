// The resident tiles: page table, node records and one atlas for each kind of sample.

layout(constant_id = 0) const int PATCH_LOG2 = 4;
layout(constant_id = 1) const int TILE_LOG2 = 7;
layout(constant_id = 2) const int ATLAS_COLUMNS_LOG2 = 0;
layout(constant_id = 3) const int PAGE_SPAN = 2;
layout(constant_id = 4) const int ROOT_LEVEL = 0;
layout(constant_id = 5) const bool HAS_HOLES = false;

const int PATCH_CELLS = 1 << PATCH_LOG2;
const int TILE_CELLS = 1 << TILE_LOG2;
const int TILE_NODES_LOG2 = TILE_LOG2 - PATCH_LOG2;
const int BLOCK_LOG2 = 2;
const int FULL_LOG2 = 10;
const int FULL = 1 << FULL_LOG2;

struct NodeRecord {
    float min_m;
    float max_m;
    float error_m;
    uint drawn;
};

layout(binding = 0) uniform usampler2D page_table;
layout(binding = 1, std430) readonly buffer Nodes { NodeRecord nodes[]; };
layout(binding = 2) uniform sampler2D height_atlas;
layout(binding = 3) uniform sampler2D slope_atlas;
layout(binding = 4) uniform sampler2D mask_atlas;
layout(binding = 5) uniform sampler2D block_atlas;
layout(binding = 6) uniform sampler2D light_atlas;

// A large terrain's table is sparse, and has a span of 0. See src/terrain/page_table.rs.
uint page_in(usampler2D table, int span, int level, ivec2 tile) {
    if (span > 0) {
        return texelFetch(table, tile + ivec2(span - (span >> level) + level, 0), 0).x;
    }
    uvec3 key = uvec3(tile, level);
    uvec3 mixed = key * uvec3(0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u);
    for (int index = int((mixed.x + mixed.y + mixed.z) >> 12); ; index++) {
        uvec4 entry = texelFetch(table, ivec2(index, index >> 8) & (textureSize(table, 0) - 1), 0);
        if (entry.x == 0 || entry.yzw == key) {
            return entry.x;
        }
    }
}

uint page_of(int level, ivec2 tile) { return page_in(page_table, PAGE_SPAN, level, tile); }
int page_slot(uint page) { return int(page >> 16); }
int page_fade(uint page) { return int(page & 0x3fffu); }
// Set while a tile that shows waits for its light. See src/render/passes/light.rs.
const uint PAGE_UNLIT = 0x4000u;

ivec2 slot_place(int slot, int columns_log2) {
    return ivec2(slot & ((1 << columns_log2) - 1), slot >> columns_log2);
}

// The atlas texel of a tile's first sample.
ivec2 slot_origin(int slot) { return slot_place(slot, ATLAS_COLUMNS_LOG2) * (TILE_CELLS + 1); }

// A point of a tile, for a sampler that counts in texels. The sum is exact, so what is read does not
// depend on the tile's slot.
vec2 atlas_texel(vec2 origin, vec2 within) { return origin + roundEven(within * 256.0) / 256.0; }

// A node's column and row among those of its tile.
ivec2 node_in_tile(ivec2 node) { return node & ((1 << TILE_NODES_LOG2) - 1); }

NodeRecord record_of(int slot, ivec2 node) {
    ivec2 place = node_in_tile(node);
    return nodes[(((slot << TILE_NODES_LOG2) + place.y) << TILE_NODES_LOG2) + place.x];
}

// The lowest and highest height of one block of a node's own grid.
vec2 block_heights_m(int slot, ivec2 node, ivec2 block) {
    ivec2 origin = slot_place(slot, ATLAS_COLUMNS_LOG2) << (TILE_LOG2 - BLOCK_LOG2);
    return texelFetch(block_atlas, origin + (node_in_tile(node) << (PATCH_LOG2 - BLOCK_LOG2)) + block, 0).xy;
}

// The corners of the cell whose first sample is at `texel`: north-west, north-east, south-west
// and south-east.
vec4 cell_corners_m(ivec2 texel) {
    return textureGather(height_atlas, vec2(texel + 1) / vec2(textureSize(height_atlas, 0))).wzxy;
}

// Cells split along their north-west to south-east diagonal.
float cell_height_m(vec4 corners_m, vec2 within) {
    vec2 rise_m = within.x > within.y ? corners_m.yw - corners_m.xy : corners_m.wz - corners_m.zx;
    return corners_m.x + dot(rise_m, within);
}
