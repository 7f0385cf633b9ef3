#version 450
// Every patch is an instance of one grid, whose points come from the vertex index.

#include "atlas.glsl"
#include "view.glsl"
#include "patch.glsl"

layout(location = 0) in uvec2 node;
layout(location = 1) in uvec3 pairs;

layout(location = 0) out vec3 from_eye_m;
// The point of the patch's grid; then where plain shading reads the slope atlas, or for other
// shading, the patch's continuous level.
layout(location = 1) out vec4 grid;
layout(location = 2) flat out vec4 slope_bounds;

// A shared vertex must not depend on what else its invocation computes; see `morphed`.
invariant gl_Position;

// The order of `Shading` in src/render/settings.rs.
layout(constant_id = 8) const int SHADING = 0;
const int PLAIN = 1;

// A whole patch is shaded from one tile, which spares each pixel the page table.
vec2 place_in_slopes(Patch it, vec2 from_anchor, out vec4 bounds) {
    const ivec2 MIDDLE = ivec2(PATCH_CELLS / 2);
    vec3 middle_m = relative(projection.eye, sample_of(it, MIDDLE), grid_point(it, MIDDLE).y);
    int level = max(level_of(it) - TILE_NODES_LOG2, min(nearest_shading_level(dot(middle_m, middle_m)), ROOT_LEVEL));
    ivec2 first = it.node << (PATCH_LOG2 + level_of(it));
    uint page = page_of(level, first >> (level + TILE_LOG2));
    if (page_fade(page) == 0) {
        level = level_of(it);
        page = uint(it.slot) << 16;
    }
    ivec2 corner = first >> (level + TILE_LOG2) << (level + TILE_LOG2);
    vec2 within = (from_anchor + vec2(projection.eye.anchor - corner)) / float(1 << level);
    vec2 origin = vec2(slot_origin(page_slot(page)));
    vec2 size = vec2(textureSize(slope_atlas, 0));
    vec2 cells = min(vec2(params.last - corner) / float(1 << level), float(TILE_CELLS));
    bounds = (vec4(origin, origin + cells) + 0.5) / size.xyxy;
    return (origin + within + 0.5) / size;
}

void main() {
    Patch it = unpack_patch(node, pairs);
    ivec2 point = point_of_vertex(gl_VertexIndex);
    vec3 moved = morphed(it, point);
    vec2 plan_m = moved.xz * params.spacing_m - projection.eye.offset_m;
    vec3 position_m = vec3(plan_m.x, relative(projection.eye, ivec2(0), moved.y).y, plan_m.y);
    gl_Position = projection.clip_from_world * vec4(position_m, 1.0);
    from_eye_m = position_m;
    slope_bounds = vec4(0.0);
    grid = vec4(point, SHADING == PLAIN ? place_in_slopes(it, moved.xz, slope_bounds) : vec2(it.coarseness) / float(FULL));
}
