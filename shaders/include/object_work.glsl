// What the objects' selection passes share. The structs mirror those of the same names in Rust,
// and src/objects/select.rs is the twin of the tests here.

#include "atlas.glsl"
#include "view.glsl"
#include "work.glsl"
#include "horizon.glsl"
#include "object_pages.glsl"

const uint MAX_GROUPS = 65535;
const uint SHADOW_DRAW = 3;
// The clusters that one workgroup writes the indices of.
const uint GROUP_CLUSTERS = 4;

// A node's state.
const uint PROXY = 1;
const uint ORIGINALS = 2;
const uint CHILDREN = 4;
const uint TOPMOST = 8;

// The low bits of a batch.
const uint IN_VIEW = 1;
const uint IN_SHADOW_BOX = 2;
const uint IS_PROXY = 4;

struct ShadowBox {
    vec4 rows[3];
};

struct ObjectLodParams {
    vec4 lod_eye[2];
    vec4 cull_eye[2];
    vec4 normals[3];
    ShadowBox shadow_box;
    uint rule;
    float split_scale;
    float hiding_scale;
    uint casts_shadows;
    vec2 lifts_m;
    vec2 unused;
    Bend bend;
};

struct ObjectFrame {
    ObjectLodParams params;
    vec4 eye[2];
    uvec4 list_starts;
    uvec4 list_lengths;
    uvec4 indexed_starts;
    uvec4 indexed_lengths;
    uint number;
    uint node_count;
    uint page_columns_log2;
    uint use_horizon;
};

struct ObjectNode {
    vec3 min;
    float error_m;
    vec3 max;
    uint level;
    uint first_child;
    uint child_count;
    uint first_proxy_slot;
    uint proxy_pages;
    uint first_originals_slot;
    uint originals;
    uvec2 unused;
};
const uint NODE_WORDS = 16;

struct ObjectDrawCounters {
    uint draws[20];
    uint clusters[4];
    uint vertices[4];
    uint originals;
    uint proxies;
    uint batches;
    uint limit_hit;
};

struct ObjectCounters {
    ObjectDrawCounters totals;
    uvec4 batch_groups;
    uvec4 index_groups;
    uvec4 levels[25];
};

// After the counters come lists A and B, the marks and the batches, each with room for every node.
layout(binding = 27, std430) buffer ObjectWork {
    ObjectCounters counts;
    uint words[];
};

// One buffer holds the nodes, then their states, then the page or layer of each slot.
layout(binding = 28, std430) readonly buffer ObjectNodes { ObjectNode object_nodes[]; };
layout(binding = 29, std430) readonly buffer ObjectTables { uint tables[]; };

layout(binding = 30, std140) uniform ObjectFrameBlock { ObjectFrame frame; };
layout(binding = 31) uniform usampler2D object_pages;
layout(binding = 32, rgba32ui) uniform uimage2D object_records;

uvec4 read_page(ivec2 page, uint texel) { return texelFetch(object_pages, page + ivec2(texel, 0), 0); }

// How many of a cluster's corners a draw has to shade, from the second texel of its page.
uint vertices_of(uvec4 header, uint draw) { return draw == SHADOW_DRAW ? header.w >> 16 : header.w & 0xffffu; }

uint marks_start() { return 2 * frame.node_count; }
uint batches_start() { return 3 * frame.node_count; }
uint state_of(uint node) { return tables[NODE_WORDS * frame.node_count + node]; }
uint slot_of(uint slot) { return tables[(NODE_WORDS + 1) * frame.node_count + slot]; }

// `precise` is slow on some GPUs, but without it a compiler may add the eye's two parts first, which
// loses the small one.
vec3 less_eye(vec3 point, vec4 eye[2]) {
    precise vec3 offset = point - eye[0].xyz - eye[1].xyz;
    return offset;
}

float farthest(vec3 axis, vec3 low, vec3 high) {
    vec3 terms = max(axis * low, axis * high);
    return terms.x + terms.y + terms.z;
}

// Which of `places` a box is in. Its corners are less the culling eye.
uint places_of(uint places, vec3 low, vec3 high, bool use_horizon) {
    bool seen = (places & IN_VIEW) != 0;
    vec3 seen_low = low, seen_high = high;
    bend_box(frame.params.bend, seen_low, seen_high);
    for (int side = 0; side < 4; side++) {
        vec3 normal = vec3(frame.params.normals[0][side], frame.params.normals[1][side], frame.params.normals[2][side]);
        seen = seen && farthest(normal, seen_low, seen_high) >= 0.0;
    }
    bool casts = (places & IN_SHADOW_BOX) != 0;
    for (int axis = 0; axis < 3; axis++) {
        vec4 row = frame.params.shadow_box.rows[axis];
        vec2 ends = vec2(farthest(row.xyz, low, high) + row.w, farthest(-row.xyz, low, high) - row.w);
        casts = casts && min(ends.x, ends.y) >= -1.0;
    }
    seen = seen && !(use_horizon && under_horizon(seen_low, seen_high));
    return (seen ? IN_VIEW : 0) | (casts ? IN_SHADOW_BOX : 0);
}
