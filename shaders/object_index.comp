#version 450
// Completes the draws, one row of workgroups for each. Where enough corners share a vertex, it
// writes the indices of all clusters, four triangles a thread, and the draw is one instance.
// Otherwise each cluster is an instance of the indices 0 to 191.

#include "object_work.glsl"

layout(binding = 35, std430) writeonly buffer ObjectIndices { uvec4 indices[]; };

// The words of a `VkDrawIndexedIndirectCommand`.
const uint INDEX_COUNT = 0;
const uint INSTANCE_COUNT = 1;
const uint FIRST_INDEX = 2;
const uint DRAW_WORDS = 5;

const uint CLUSTER_THREADS = GROUP / GROUP_CLUSTERS;

// For one corner of each of four triangles, the first corner that has the same vertex.
uvec4 first_corners(ivec2 page, uint four, uint corner) {
    uint word = read_page(page, FIRST_INDEX_TEXEL + four / 4 * 3 + corner)[four % 4];
    return uvec4(word) >> uvec4(0, 8, 16, 24) & 0xffu;
}

// The vertex shader turns a mirrored cluster's corners like this, so doing it here cancels that.
uvec4 turned(uvec4 corners) { return corners + 2 - 2 * (corners % 3); }

void write_indices(uint draw, uint index, uint four) {
    uvec4 cluster = imageLoad(object_records, record_at(frame.list_starts[draw] + index) + ivec2(4, 0));
    ivec2 page = ivec2(halves(cluster.x));
    uvec4 a = 12 * four + uvec4(0, 3, 6, 9);
    uvec4 b = a + 1;
    uvec4 c = a + 2;
    if (vertices_of(read_page(page, 1), draw) < CLUSTER_CORNERS) {
        bool mirrors = cluster.w != 0;
        a = first_corners(page, four, mirrors ? 2 : 0);
        b = first_corners(page, four, 1);
        c = first_corners(page, four, mirrors ? 0 : 2);
        if (mirrors) {
            a = turned(a);
            b = turned(b);
            c = turned(c);
        }
    }
    uint start = ((frame.indexed_starts[draw] + index) * CLUSTER_THREADS + four) * 3;
    uint base = index << CORNER_BITS;
    indices[start] = base + uvec4(a.x, b.x, c.x, a.y);
    indices[start + 1] = base + uvec4(b.y, c.y, a.z, b.z);
    indices[start + 2] = base + uvec4(c.z, a.w, b.w, c.w);
}

void main() {
    uint draw = gl_WorkGroupID.y;
    uint clusters = counts.totals.clusters[draw];
    // Indices take time to write and to read, so they must save a quarter of the vertices.
    bool saves_enough = counts.totals.vertices[draw] < clusters * (CLUSTER_CORNERS * 3 / 4);
    bool is_indexed = clusters <= frame.indexed_lengths[draw] && saves_enough;
    if (gl_GlobalInvocationID.x == 0) {
        counts.totals.draws[draw * DRAW_WORDS + INSTANCE_COUNT] = is_indexed ? 1 : clusters;
        if (is_indexed) {
            counts.totals.draws[draw * DRAW_WORDS + INDEX_COUNT] = clusters * CLUSTER_CORNERS;
            counts.totals.draws[draw * DRAW_WORDS + FIRST_INDEX] = frame.indexed_starts[draw] * CLUSTER_CORNERS;
        }
    }
    uint index = gl_GlobalInvocationID.x / CLUSTER_THREADS;
    if (is_indexed && index < clusters) {
        write_indices(draw, index, gl_GlobalInvocationID.x % CLUSTER_THREADS);
    }
}
