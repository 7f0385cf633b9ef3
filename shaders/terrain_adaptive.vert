#version 450
// Morphs a vertex of the adaptive mesh.

#define COPY_SELECTION
#define COPY_PROJECTION
#include "atlas.glsl"
#include "view.glsl"
#include "mesh_vertex.glsl"
#include "terrain_vertex.glsl"

layout(location = 0) in ivec2 place;
layout(location = 1) in vec2 heights_m;
layout(location = 2) in uint tag;

// A square is shaded from one tile, which spares each pixel the page table.
void choose_slopes(float squared_m2) {
    ivec2 inside = (place - ivec2(uvec2(tag >> TAG_BEYOND_SHIFT) >> uvec2(0, 1) & 1u)) >> 1;
    inside = clamp(inside, ivec2(0), params.last - 1);
    int level = max(tag_level(tag) + 1 - TILE_LOG2, min(nearest_shading_level(squared_m2), ROOT_LEVEL));
    uint page = page_of(level, inside >> (level + TILE_LOG2));
    while (page_fade(page) == 0 && level < ROOT_LEVEL) {
        level++;
        page = page_of(level, inside >> (level + TILE_LOG2));
    }
    map_slopes(level, inside, page_slot(page));
}

void main() {
    vec2 half_cells = vec2(place - 2 * projection.eye.anchor);
    place_vertex(0.5 * half_cells, morphed_m(heights_m, tag));
    grid = vec4(0.0);
    square.w = float(tag >> TAG_LEVEL_SHIFT);
    if (SHADING == PLAIN) {
        vec3 way_m = way_to(from_eye_m);
        choose_slopes(dot(way_m, way_m));
    }
}
