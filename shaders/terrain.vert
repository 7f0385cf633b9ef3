#version 450
// The grid mesher's vertices. Every patch is an instance of one grid, whose points come from the
// vertex index.

#include "atlas.glsl"
#include "view.glsl"
#include "patch.glsl"
#include "terrain_vertex.glsl"

layout(location = 0) in uvec2 node;
layout(location = 1) in uvec3 pairs;

// A whole patch is shaded from one tile, which spares each pixel the page table.
void choose_slopes(Patch it) {
    const ivec2 MIDDLE = ivec2(PATCH_CELLS / 2);
    vec3 middle_m = way_to(relative(projection.eye, sample_of(it, MIDDLE), grid_point(it, MIDDLE).y));
    int level = max(level_of(it) - TILE_NODES_LOG2, min(nearest_shading_level(dot(middle_m, middle_m)), ROOT_LEVEL));
    ivec2 first = it.node << (PATCH_LOG2 + level_of(it));
    uint page = page_of(level, first >> (level + TILE_LOG2));
    bool shows = page_fade(page) > 0;
    map_slopes(shows ? level : level_of(it), first, shows ? page_slot(page) : it.slot);
}

void main() {
    Patch it = unpack_patch(node, pairs);
    ivec2 point = point_of_vertex(gl_VertexIndex);
    vec3 moved = morphed(it, point);
    place_vertex(moved.xz, moved.y);
    grid = vec4(point, vec2(it.coarseness) / float(FULL));
    if (SHADING == PLAIN) {
        choose_slopes(it);
    }
}
