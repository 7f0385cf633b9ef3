// The buffers in which the adaptive mesh is made. See src/render/mesh_buffers.rs.

// A square whose centre exists. A corner's lag is its drawn height less its source height.
// Whole vectors are read and written several times faster than their parts.
struct Square {
    uvec4 corners;
    vec4 lags_m;
    ivec3 centre_and_state; // The state is its tile's slot above a tag's weight, and `SQUARE_HOLE`.
};

const uint SQUARE_HOLE = 1u << 15;

// A triangle that the terrain's edge cuts may become this many vertices, and fewer triangles.
const uint CUT_CORNERS = 5;
// The same with a globe's seam.
const uint CUT_COST = CUT_CORNERS + (BULGE == GLOBE ? 2u : 0u);

// List A grows from the front and list B from the back.
layout(binding = 23, std430) SHARED_IN_DISPATCH buffer Squares { Square squares[]; };
layout(binding = 24, std430) buffer MeshVertices { MeshVertex mesh_vertices[]; };
// Triangles grow from the back, which draws the finest first, and those to be cut from the front.
// Before that, the front holds the kept squares.
layout(binding = 25, std430) SHARED_IN_DISPATCH buffer MeshIndices { uint mesh_indices[]; };

uint list_place(int level, uint index) {
    return (level & 1) == 0 ? index : params.capacity / 16 * 5 + 4 - index;
}

void write_vertex(uint index, ivec2 place, float height_m, float detail_m, uint tag) {
    mesh_vertices[index].place = place;
    mesh_vertices[index].heights_m = vec2(height_m, detail_m);
    mesh_vertices[index].tag = tag;
}

void write_triangle(uint place, uvec3 triangle) {
    mesh_indices[3 * place] = triangle.x;
    mesh_indices[3 * place + 1] = triangle.y;
    mesh_indices[3 * place + 2] = triangle.z;
}

uvec3 read_triangle(uint place) {
    return uvec3(mesh_indices[3 * place], mesh_indices[3 * place + 1], mesh_indices[3 * place + 2]);
}

// A kept square is its centre, then its slot above these.
const uint KEPT_LEVEL = 31u;
const int KEPT_CHILDREN_SHIFT = 5;

// What the levels down to this one have used, once it is done.
MeshUsage usage_through(int level) {
    MeshUsage before = counters.mesh_levels[level].before;
    MeshUsage own = counters.mesh_levels[level].own;
    return MeshUsage(before.triangles + own.triangles, before.vertices + own.vertices, before.cuts + own.cuts);
}

// Room for all that kept squares can add to a mesh that has been stopped.
uint kept_reserve() { return 12 * (counters.totals.selected + CUT_COST * counters.kept_edge_squares); }

uint groups_for(uint threads) { return (threads + GROUP - 1) / GROUP; }
