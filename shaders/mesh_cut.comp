#version 450
// Cuts the triangles that reach past the terrain's last column or row, one thread each, and completes
// the draw's arguments. The twin of src/lod/adaptive/cut.rs.

#include "atlas.glsl"
#include "view.glsl"
#include "work.glsl"
#include "mesh_vertex.glsl"
#include "bulge.glsl"
#include "mesh_work.glsl"

MeshVertex polygon[CUT_CORNERS];
int corners;

int along(MeshVertex it, int axis) { return it.place[axis]; }

float exact_height_m(MeshVertex it) {
    precise float height_m = it.heights_m.x - it.heights_m.y * (float(FULL - int(it.tag & TAG_WEIGHT)) / float(FULL));
    return height_m;
}

// Both triangles on an edge cut it from its inner end, and get the same bits. Edges run along an axis or
// at 45 degrees, so the cut lies on a sample.
MeshVertex crossing(MeshVertex inner, MeshVertex outer, int axis) {
    int steps = 2 * params.last[axis] - along(inner, axis);
    ivec2 place = inner.place + sign(outer.place - inner.place) * steps;
    float inner_m = exact_height_m(inner);
    precise float share = float(steps) / float(along(outer, axis) - along(inner, axis));
    precise float height_m = inner_m + (exact_height_m(outer) - inner_m) * share;
    if (BULGE != FLAT) {
        height_m -= 4.0 * share * (1.0 - share) * dip_m((inner.place.y + outer.place.y) / 2, outer.place - inner.place);
    }
    return MeshVertex(place, vec2(height_m, 0.0), FULL, 0);
}

void clip(int axis) {
    MeshVertex whole[CUT_CORNERS] = polygon;
    // A triangle that only touches the terrain has left a line.
    int count = corners < 3 ? 0 : corners;
    corners = 0;
    for (int index = 0; index < count; index++) {
        MeshVertex from = whole[index];
        MeshVertex to = whole[index + 1 < count ? index + 1 : 0];
        ivec2 beyond = sign(ivec2(along(from, axis), along(to, axis)) - 2 * params.last[axis]);
        if (beyond.x <= 0) {
            polygon[corners++] = from;
        }
        if (beyond.x * beyond.y < 0) {
            polygon[corners++] = beyond.x < 0 ? crossing(from, to, axis) : crossing(to, from, axis);
        }
    }
}

// Returns how many triangles the draw had before.
uint add_to_draw(uint triangles) {
    atomicAdd(counters.totals.index_count, 3 * triangles);
    atomicAdd(counters.totals.draw_offsets[0], -3 * triangles);
    return atomicAdd(counters.cut_triangles, triangles);
}

// The corner from which a side of the polygon runs along a globe's seam, or -1.
int seam_corner() {
    for (int index = 0; has_seam() && index < corners; index++) {
        int x = polygon[index].place.x;
        if (x == polygon[(index + 1) % corners].place.x && (x == 0 || x == 2 * params.last.x)) {
            return index;
        }
    }
    return -1;
}

void main() {
    MeshUsage used = usage_through(0);
    if (gl_GlobalInvocationID.x == 0) {
        atomicAdd(counters.totals.index_count, 3 * used.triangles);
        atomicAdd(counters.totals.draw_offsets[0], 3 * (params.capacity - used.triangles));
        atomicAdd(counters.totals.vertices, used.vertices);
        uint all_squares = 0;
        for (int level = 0; level <= ROOT_LEVEL; level++) {
            all_squares += counters.mesh_levels[level].squares;
        }
        counters.totals.selected = all_squares;
    }
    if (gl_GlobalInvocationID.x >= used.cuts) {
        return;
    }
    uvec3 triangle = read_triangle(gl_GlobalInvocationID.x);
    for (corners = 0; corners < 3; corners++) {
        polygon[corners] = mesh_vertices[triangle[corners]];
    }
    MeshVertex hub = polygon[0];
    clip(0);
    clip(1);
    if (corners < 3) {
        return;
    }
    uint beyond = uint(polygon[0].place.x > hub.place.x) | uint(polygon[0].place.y > hub.place.y) << 1;
    polygon[0].tag = polygon[0].tag & TAG_WEIGHT | hub.tag & ~TAG_WEIGHT | beyond << TAG_BEYOND_SHIFT;
    int seam = seam_corner();
    int added = corners + (seam < 0 ? 0 : 2);
    atomicAdd(counters.totals.vertices, added);
    uint first = used.vertices + atomicAdd(counters.cut_vertices, added);
    uint place = params.capacity - 1 - used.triangles - add_to_draw(added - 2);
    if (seam >= 0) {
        int next = (seam + 1) % corners;
        uint tag = polygon[0].tag & ~TAG_WEIGHT | FULL;
        write_vertex(first + corners, polygon[seam].place, params.bulge.foot_m, 0.0, tag);
        write_vertex(first + corners + 1, polygon[next].place, params.bulge.foot_m, 0.0, tag);
        write_triangle(place--, first + uvec3(corners, next, seam));
        write_triangle(place--, first + uvec3(corners, corners + 1, next));
    }
    for (int index = 0; index < corners; index++) {
        mesh_vertices[first + index] = polygon[index];
        if (index >= 2) {
            write_triangle(place--, first + uvec3(0, index - 1, index));
        }
    }
}
