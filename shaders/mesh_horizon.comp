#version 450
// Raises the horizon with the quadrants in which the kept squares end, one thread each.
//
// A kept square's corners and centre are drawn at their source heights. Its midpoints are drawn
// between theirs and the mean of their ends, and over a quadrant the drawn surface is within that
// quadrant's error of the two triangles on those points, whatever the weights below.

#define COPY_SELECTION
#include "atlas.glsl"
#include "view.glsl"
#include "work.glsl"
#include "horizon.glsl"
#include "mesh_vertex.glsl"
#include "bisection.glsl"
#include "mesh_work.glsl"

vec3 from_eye(ivec2 place, float height_m) { return relative(params.cull_eye, place >> 1, height_m); }
vec3 seen_at(ivec2 place, float height_m) { return bent(params.bend, from_eye(place, height_m)); }

// `corners_m` are the square's corner, the midpoint after it, the centre and the midpoint before it.
// The first and the third are joined, unless `is_flipped`.
float quadrant_height_m(vec4 corners_m, vec2 within, bool is_flipped) {
    vec4 cell_m = is_flipped ? corners_m.yxzw : corners_m.xywz;
    return cell_height_m(cell_m, is_flipped ? vec2(1.0 - within.x, within.y) : within);
}

void main() {
    uint place = gl_GlobalInvocationID.x / 4;
    int k = int(gl_GlobalInvocationID.x % 4);
    if (place == 0 && kept_reserve() > params.capacity / 2) {
        atomicOr(counters.totals.eye_exposed, 1);
    }
    if (place >= counters.totals.selected || counters.totals.selected > params.capacity / 16) {
        return;
    }
    uvec3 it = read_triangle(place);
    ivec2 centre = ivec2(it.xy);
    int level = int(it.z & KEPT_LEVEL);
    int half_side = 2 << level;
    ivec2 texel = centre_texel(centre, level, int(it.z >> 16));
    Heights heights = heights_of(texel);
    Children children = children_of(centre, level, heights);
    if ((it.z >> (KEPT_CHILDREN_SHIFT + k) & 1) == 1 || !children.on_terrain[k]) {
        return;
    }
    ivec2 sides = ivec2(k, (k + 3) & 3);
    uvec4 bounds = bounds_around(texel, SIDES_X, SIDES_Y);
    ivec4 weights = weights_of(centre.x + SIDES_X * half_side, centre.y + SIDES_Y * half_side, 2 * half_side, 2 * level + 1, side_errors_m(bounds, level), tops_of(bounds));
    // On a tile's border, a midpoint also waits for the tile beyond.
    ivec2 line = centre >> (level + 1);
    ivec4 borders = (line.xyxy + ivec4(-1, 1, 1, -1)) & TILE_CELLS - 1;
    vec4 unsure = vec4(lessThan(min(weights, borders * KEPT), ivec4(KEPT)));
    vec4 unsplit_m = heights.sides_m - unsure * details_of(heights.sides_m, heights.corners_m, heights.corners_m.yzwx);
    vec4 lows_m = min(heights.sides_m, unsplit_m);
    vec4 highs_m = max(heights.sides_m, unsplit_m);
    // A tile that does not show adds nothing to the surface, and has errors of 0 here.
    float error_m = children.errors_m[k] * params.doubt;

    ivec2 corner = centre + CORNERS[k] * half_side;
    ivec2 middle = ivec2(children.x[k], children.y[k]);
    vec4 upper_m = vec4(heights.corners_m[k], highs_m[sides.x], heights.centre_m, highs_m[sides.y]);
    float top_m = max(max(upper_m.x, upper_m.y), max(upper_m.z, upper_m.w)) + (level > 0 ? error_m : 0.0);
    vec3 low, high;
    square_box(middle, half_side / 2, vec2(top_m), low, high);
    if (texelFetch(bounds_atlas, texel, 0).x >> 31 == 1 || is_on_open_edge(min(corner, centre) >> 1, max(corner, centre) >> 1)) {
        raise_leak(low, high);
    }
    if (is_around_eye(low, high)) {
        vec2 side_m = params.spacing_m * float(half_side / 2);
        vec2 inward = clamp(-from_eye(corner, 0.0).xz / side_m * -vec2(CORNERS[k]), 0.0, 1.0);
        // The first share runs toward the midpoint after the corner.
        vec2 within = SIDES[k].x == 0 ? inward : inward.yx;
        float ground_m = quadrant_height_m(upper_m, within, false);
        float flipped_m = quadrant_height_m(upper_m, within, true);
        bool is_exact = children.weights[k] == KEPT && max(unsure[sides.x], unsure[sides.y]) == 0.0;
        float rest_m = level > 0 || unsure != vec4(0.0) ? error_m : max(error_m * float(flipped_m > ground_m), 0.0);
        ground_m = level == 0 && is_exact ? flipped_m : ground_m + rest_m;
        float relief_m = (top_m - min(quadrant_floors_m(heights)[k], min(lows_m[sides.x], lows_m[sides.y]))) * params.exaggeration;
        float rise_m = relief_m * (1.0 / side_m.x + 1.0 / side_m.y) * occlusion.clearance_m;
        if (min(high.y, from_eye(corner, ground_m).y + rise_m) > -occlusion.clearance_m) {
            atomicOr(counters.totals.eye_exposed, 1);
        }
    }
    if (straddles(middle, half_side / 2)) {
        return;
    }
    // A quadrant's own descendants move its sides and its diagonal by its error at the most.
    error_m += sag_m(2 * level + 2);
    vec3 outer = seen_at(corner, heights.corners_m[k] - error_m);
    vec3 inner = seen_at(centre, heights.centre_m - error_m);
    vec3 after = seen_at(centre + SIDES[sides.x] * half_side, lows_m[sides.x] - error_m);
    vec3 before = seen_at(centre + SIDES[sides.y] * half_side, lows_m[sides.y] - error_m);
    raise_horizon(outer, inner);
    raise_horizon(outer, after);
    raise_horizon(after, inner);
    raise_horizon(outer, before);
    raise_horizon(before, inner);
}
