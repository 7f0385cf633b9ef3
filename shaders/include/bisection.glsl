// The adaptive mesher's squares and weights. The twin of src/lod/adaptive/weight.rs.
//
// Positions are in half cells. A square of level `l` is two cells of that level wide.

#include "bulge.glsl"

layout(binding = 13) uniform usampler2D bounds_atlas;

// Both run anticlockwise from above. Side k leads from corner k to corner k + 1.
const ivec2 CORNERS[4] = ivec2[](ivec2(-1, -1), ivec2(-1, 1), ivec2(1, 1), ivec2(1, -1));
const ivec2 SIDES[4] = ivec2[](ivec2(-1, 0), ivec2(0, 1), ivec2(1, 0), ivec2(0, -1));
const ivec4 CORNERS_X = ivec4(-1, -1, 1, 1);
const ivec4 CORNERS_Y = ivec4(-1, 1, 1, -1);
const ivec4 SIDES_X = ivec4(-1, 0, 1, 0);
const ivec4 SIDES_Y = ivec4(0, 1, 0, -1);

const float MORPH_BAND = 0.125;
// What each generation's need exceeds the next one's by, so that no rounding puts a child first.
const float GENERATION_MARGIN = 1.0 / 262144.0;
// A vertex whose error is this many times the bound has a weight of `KEPT`. It counts as 1, and
// stays when the buffers are full, so the horizon can be built on such vertices before the mesh is.
const float KEPT_NEED = 6.0;
const int KEPT = FULL + 1;

// See `BoundPacking` in src/terrain/vertex_bounds.rs.
vec4 errors_of(uvec4 bounds) { return uintBitsToFloat(bounds & 0x7fff0000u); }
vec4 tops_of(uvec4 bounds) {
    precise vec4 tops_m = vec4(bounds & 0xffffu) * params.top_step_m + params.top_base_m;
    return tops_m;
}

vec4 from_lod_eye_m(ivec4 places, int axis) {
    precise vec4 way_m = vec4(places - 2 * params.lod_eye.anchor[axis]) * (0.5 * params.spacing_m[axis]) - params.lod_eye.offset_m[axis];
    return way_m;
}

vec4 plan_distances_m2(ivec4 x, ivec4 y, int reach) {
    vec4 west_m = from_lod_eye_m(x - reach, 0), east_m = from_lod_eye_m(x + reach, 0);
    vec4 north_m = from_lod_eye_m(y - reach, 1), south_m = from_lod_eye_m(y + reach, 1);
    if (BULGE == GLOBE) {
        return least_chords_m2(west_m, east_m, north_m, south_m);
    }
    vec4 across_m = max(max(west_m, -east_m), 0.0), down_m = max(max(north_m, -south_m), 0.0);
    precise vec4 squared_m2 = across_m * across_m + down_m * down_m;
    return squared_m2;
}

// Those of a square's midpoints.
vec4 side_errors_m(uvec4 bounds, int level) {
    precise vec4 errors_m = errors_of(bounds) + sag_m(2 * level + 1);
    return errors_m;
}

// Two squares weigh the midpoint between them at different calls, so all of this is `precise`.
ivec4 weights_of(ivec4 x, ivec4 y, int reach, int generation, vec4 errors_m, vec4 tops_m) {
    Eye eye = params.lod_eye;
    precise vec4 down_m = max(eye.height_m.x - tops_m * params.exaggeration + eye.height_m.y, 0.0);
    precise vec4 squared_m2 = plan_distances_m2(x, y, reach) + down_m * down_m;
    precise float scale = params.split_per_error * (1.0 + GENERATION_MARGIN * float(generation));
    precise vec4 needs = min(errors_m * scale, 1e37) * inversesqrt(max(squared_m2, 1e-20));
    precise vec4 weights = (min(needs, 2.0) - (1.0 - MORPH_BAND)) * (float(FULL) / (2.0 * MORPH_BAND));
    return ivec4(ceil(clamp(weights, 0.0, float(FULL))) + step(KEPT_NEED, needs));
}

int fade_cap(uint page) { return page_fade(page) + page_fade(page) / FULL; }

ivec2 centre_texel(ivec2 centre, int level, int slot) {
    return slot_origin(slot) + (centre >> (level + 1) & TILE_CELLS - 1);
}

struct Heights {
    float centre_m;
    vec4 corners_m;
    vec4 sides_m;
};

vec4 heights_around(ivec2 texel, ivec4 x, ivec4 y) {
    return vec4(
        texelFetch(height_atlas, texel + ivec2(x[0], y[0]), 0).x, texelFetch(height_atlas, texel + ivec2(x[1], y[1]), 0).x,
        texelFetch(height_atlas, texel + ivec2(x[2], y[2]), 0).x, texelFetch(height_atlas, texel + ivec2(x[3], y[3]), 0).x);
}

uvec4 bounds_around(ivec2 texel, ivec4 x, ivec4 y) {
    return uvec4(
        texelFetch(bounds_atlas, texel + ivec2(x[0], y[0]), 0).x, texelFetch(bounds_atlas, texel + ivec2(x[1], y[1]), 0).x,
        texelFetch(bounds_atlas, texel + ivec2(x[2], y[2]), 0).x, texelFetch(bounds_atlas, texel + ivec2(x[3], y[3]), 0).x);
}

Heights heights_of(ivec2 texel) {
    float centre_m = texelFetch(height_atlas, texel, 0).x;
    return Heights(centre_m, heights_around(texel, CORNERS_X, CORNERS_Y), heights_around(texel, SIDES_X, SIDES_Y));
}

vec4 details_of(vec4 own_m, vec4 one_end_m, vec4 other_end_m) {
    precise vec4 details_m = 0.5 * ((own_m - one_end_m) + (own_m - other_end_m));
    return details_m;
}

// The highest or the lowest corner of each quadrant.
vec4 quadrant_tops_m(Heights it) { return max(max(it.corners_m, it.centre_m), max(it.sides_m, it.sides_m.wxyz)); }
vec4 quadrant_floors_m(Heights it) { return min(min(it.corners_m, it.centre_m), min(it.sides_m, it.sides_m.wxyz)); }

// A square of level 0 has cells for quadrants. The diagonals of two of them are not the source's, and
// their centres make up for that.
vec4 cell_details_m(Heights it) {
    vec4 details_m = 0.5 * ((it.sides_m - it.corners_m) + (it.sides_m.wxyz - it.centre_m));
    return details_m * vec4(0.0, 1.0, 0.0, 1.0);
}

// The centres of a square's quadrants.
struct Children {
    ivec4 x;
    ivec4 y;
    bvec4 on_terrain;
    int slot;
    // Unless their tile shows, these mean nothing.
    vec4 errors_m;
    vec4 tops_m;
    uvec4 holes;
    // Before their parents cap them.
    ivec4 weights;
};

Children children_of(ivec2 centre, int level, Heights heights) {
    Children it;
    int half_side = 1 << level;
    it.x = centre.x + CORNERS_X * half_side;
    it.y = centre.y + CORNERS_Y * half_side;
    it.on_terrain = lessThan(max(it.x - 2 * params.last.x, it.y - 2 * params.last.y), ivec4(half_side));
    int finer = max(level - 1, 0);
    uint page = page_of(finer, centre >> (finer + 1 + TILE_LOG2));
    it.slot = page_slot(page);
    ivec2 texel = slot_origin(it.slot) + (centre >> (finer + 1) & TILE_CELLS - 1);
    uvec4 bounds = bounds_around(texel, CORNERS_X, CORNERS_Y) * uint(page_fade(page) > 0);
    it.errors_m = level > 0 ? errors_of(bounds) + sag_m(2 * level) : abs(cell_details_m(heights));
    it.tops_m = level > 0 ? tops_of(bounds) : quadrant_tops_m(heights);
    it.holes = bounds >> 31;
    it.weights = min(weights_of(it.x, it.y, 3 * half_side, 2 * level, it.errors_m, it.tops_m), fade_cap(page));
    return it;
}

// Whether the terrain's last column or row runs through a square, or a globe's seam along it.
bool straddles(ivec2 centre, int half_side) {
    return any(greaterThan(centre + half_side, 2 * params.last)) || (has_seam() && (centre.x == half_side || centre.x + half_side == 2 * params.last.x));
}

// The box over a square's part of the terrain, less the culling eye.
void square_box(ivec2 centre, int half_side, vec2 heights_m, out vec3 low, out vec3 high) {
    low = relative(params.cull_eye, (centre - half_side) >> 1, heights_m.x);
    high = relative(params.cull_eye, min((centre + half_side) >> 1, params.last), heights_m.y);
}
