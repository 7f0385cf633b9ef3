// The ground under a pixel of the terrain's own triangles. With multisampling, a pixel's centre may lie
// outside its triangle. Its inputs are then extrapolated, and must be held to texels that were written.

#define PIXEL_IS_ON_TERRAIN
#include "ground.glsl"
#include "mesh_vertex.glsl"

layout(constant_id = 22) const bool IS_ADAPTIVE = false;

// For plain shading, the first sample of its tile in the slope atlas, and the tile's cells.
layout(location = 2) flat in vec4 slope_bounds;
// For plain shading, the eye's place in that tile and its texels to a sample. Then the square's tag.
layout(location = 3) flat in vec4 square;

uint square_tag() { return uint(square.w) << TAG_LEVEL_SHIFT; }

// Of the adaptive mesh, only squares that have a hole look for one.
void discard_holes() {
    if (HAS_HOLES && (!IS_ADAPTIVE || (square_tag() & TAG_HOLE) != 0)) {
        vec3 way_m = way_to(from_eye_m);
        Spot spot = spot_at(nearest_shading_level(dot(way_m, way_m)), 0);
        if (read_spot(mask_atlas, spot).x < 0.5) {
            discard;
        }
    }
}

// The pixel's place in sides of its square, from a corner of some square of that size.
vec2 in_squares() {
    int side = (square_tag() & TAG_CELL) != 0 ? 1 : 2 << tag_level(square_tag());
    return (vec2(projection.eye.anchor & side - 1) + samples_from_anchor()) / float(side);
}

// How much of the pixel lies on a triangle's edge.
float terrain_wire() {
    if (!IS_ADAPTIVE) {
        return grid_wire();
    }
    vec2 at = in_squares();
    float sides = max(line_cover(at.x, 0.8), line_cover(at.y, 0.8));
    float diagonals = max(line_cover(at.x - at.y, 0.8), line_cover(at.x + at.y, 0.8));
    // A side that is split has a line from its midpoint to the centre.
    uvec2 nearer = uvec2(fract(at.x) < 0.5 ? 0 : 2, fract(at.y) < 0.5 ? 3 : 1);
    vec2 spokes = vec2(uvec2(square_tag() >> TAG_SPLIT_SHIFT) >> nearer & 1u) * vec2(line_cover(at.y + 0.5, 0.8), line_cover(at.x + 0.5, 0.8));
    return max(max(sides, diagonals), max(spokes.x, spokes.y));
}
