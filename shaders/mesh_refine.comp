#version 450
// Refines and culls the adaptive mesh, one thread a square. The twin of src/lod/adaptive/level.rs.
//
// A thread weighs its square's four midpoints and four child centres. It appends the children that
// exist to the other list, and writes the triangles of its fan that none of them covers. A lone
// workgroup can walk several levels; wider levels get a dispatch each.

#define SHARED_IN_DISPATCH coherent
#define COPY_SELECTION
#include "atlas.glsl"
#include "view.glsl"
#include "work.glsl"
#include "horizon.glsl"
#include "mesh_vertex.glsl"
#include "bisection.glsl"
#include "mesh_work.glsl"

layout(push_constant) uniform Levels {
    int top_level;
    int bottom_level;
};

// A software rasteriser pays for a branch that no thread takes.
layout(constant_id = 20) const bool USES_HORIZON = false;
layout(constant_id = 21) const bool IS_FINEST = false;

int level;
MeshUsage before;
// Weights under this become 0. It rises when the buffers are full.
int least_weight;

// A midpoint on a tile's border shows no more than the tile beyond does.
ivec4 border_caps(ivec2 centre) {
    ivec2 line = centre >> (level + 1);
    ivec2 within = line & TILE_CELLS - 1;
    ivec2 toward = ivec2(equal(within, ivec2(TILE_CELLS - 1))) - ivec2(equal(within, ivec2(1)));
    ivec2 own = line >> TILE_LOG2;
    ivec2 beyond = clamp(own + toward, ivec2(0), (params.last - 1) >> (level + TILE_LOG2));
    ivec2 caps = ivec2(fade_cap(page_of(level, ivec2(beyond.x, own.y))), fade_cap(page_of(level, ivec2(own.x, beyond.y))));
    return KEPT + (caps.xyxy - KEPT) * ivec4(equal(toward.xyxy, ivec4(-1, 1, 1, -1)));
}

ivec4 within_limit(ivec4 weights) {
    ivec4 allowed = weights * ivec4(greaterThanEqual(weights, ivec4(least_weight)));
    if (allowed != weights) {
        atomicOr(counters.totals.limit_hit, 1);
    }
    return allowed;
}

uint tag_weight(int weight) { return uint(min(weight, FULL)); }
vec4 unfinished(ivec4 weights) { return vec4(FULL - min(weights, FULL)) / float(FULL); }
uint sum(uvec4 counts) { return counts.x + counts.y + counts.z + counts.w; }
uvec4 sums_before(uvec4 counts) { return uvec4(0, counts.x, counts.x + counts.y, counts.x + counts.y + counts.z); }

// Where the next triangle goes, and the step to the one after.
uint triangle_place;
int triangle_step;

void reserve_triangles(uint count, bool are_cut) {
    triangle_step = are_cut ? 1 : -1;
    if (are_cut) {
        triangle_place = before.cuts + atomicAdd(counters.mesh_levels[level].own.cuts, count);
        atomicMax(counters.cut_groups[0], groups_for(triangle_place + count));
    } else {
        triangle_place = params.capacity - 1 - before.triangles - atomicAdd(counters.mesh_levels[level].own.triangles, count);
    }
}

void emit(bool is_wanted, uint first, uint second, uint third) {
    if (is_wanted) {
        write_triangle(triangle_place, uvec3(first, second, third));
        triangle_place += triangle_step;
    }
}

// A child is drawn within its error of the two triangles on its drawn corners.
uvec4 visible(Children children, bvec4 exist, Heights drawn, Heights lags) {
    vec4 errors_m = children.errors_m * params.doubt;
    vec4 floors_m = quadrant_floors_m(drawn) - errors_m;
    vec4 tops_m = quadrant_tops_m(drawn) + errors_m;
    // A top that is a guess has no margin to cull by.
    tops_m = params.doubt > 1.0 ? tops_m : min(tops_m, children.tops_m + quadrant_tops_m(lags));
    uvec4 seen = uvec4(0);
    for (int k = 0; k < 4; k++) {
        vec3 low, high;
        square_box(ivec2(children.x[k], children.y[k]), 1 << level, vec2(floors_m[k], tops_m[k]), low, high);
        bend_box(params.bend, low, high);
        if (exist[k] && children.on_terrain[k] && in_frustum(low, high)) {
            seen[k] = uint(!USES_HORIZON || !under_horizon(low, high));
        }
    }
    return seen;
}

void append_children(Children children, uvec4 seen, ivec4 weights, uvec4 corners, uvec4 midpoints, uint hub, Heights lags) {
    if (seen == uvec4(0)) {
        return;
    }
    uint first = atomicAdd(counters.mesh_levels[level - 1].squares, sum(seen));
    if (groups_for(first + sum(seen)) > groups_for(first)) {
        atomicMax(counters.mesh_levels[level - 1].groups[0], groups_for(first + sum(seen)));
    }
    uvec4 indices = first + sums_before(seen);
    uvec4 states = uint(children.slot << 16) | uvec4(weights) | children.holes * SQUARE_HOLE;
    uint edge_squares = 0;
#define APPEND(k, order) \
    if (seen[k] == 1) { \
        uvec4 around = uvec4(corners[k], midpoints[k], hub, midpoints[(k + 3) & 3]).order; \
        vec4 lags_m = vec4(lags.corners_m[k], lags.sides_m[k], lags.centre_m, lags.sides_m[(k + 3) & 3]).order; \
        squares[list_place(level - 1, indices[k])] = Square(around, lags_m, ivec3(children.x[k], children.y[k], states[k])); \
        edge_squares += uint(straddles(ivec2(children.x[k], children.y[k]), 1 << level)); \
    }
    APPEND(0, xyzw) APPEND(1, wxyz) APPEND(2, zwxy) APPEND(3, yzwx)
    if (edge_squares > 0) {
        atomicAdd(counters.mesh_levels[level - 1].edge_squares, edge_squares);
    }
}

void refine(Square it) {
    ivec2 centre = it.centre_and_state.xy;
    uint state = uint(it.centre_and_state.z);
    int half_side = 2 << level;
    int weight = int(state & TAG_WEIGHT);
    ivec2 texel = centre_texel(centre, level, int(state >> 16));
    Heights source = heights_of(texel);
    uvec4 bounds = bounds_around(texel, SIDES_X, SIDES_Y);
    ivec4 sides_x = centre.x + SIDES_X * half_side;
    ivec4 sides_y = centre.y + SIDES_Y * half_side;
    ivec4 side_weights = weights_of(sides_x, sides_y, 2 * half_side, 2 * level + 1, side_errors_m(bounds, level), tops_of(bounds));
    side_weights = within_limit(min(side_weights, min(border_caps(centre), weight)));
    Children children = children_of(centre, level, source);
    ivec4 child_weights = within_limit(min(children.weights, min(side_weights, side_weights.wxyz)));

    // Both squares beside a midpoint must get the same bits for it.
    Heights lags;
    lags.corners_m = it.lags_m;
    precise vec4 inherited_m = 0.5 * (lags.corners_m + lags.corners_m.yzwx);
    precise vec4 side_heights_m = source.sides_m + inherited_m;
    precise vec4 side_details_m = details_of(source.sides_m, source.corners_m, source.corners_m.yzwx);
    if (BULGE != FLAT) {
        side_details_m += dips_m(sides_y, vec4(SIDES_Y * 2 * half_side), vec4(SIDES_X * 2 * half_side));
    }
    precise vec4 side_lags_m = inherited_m - side_details_m * unfinished(side_weights);
    lags.sides_m = side_lags_m;
    bool is_odd = ((centre.x ^ centre.y) & 2 * half_side) != 0;
    vec4 diagonal_m = is_odd ? vec4(source.corners_m.yw, lags.corners_m.yw) : vec4(source.corners_m.xz, lags.corners_m.xz);
    float detail_m = 0.5 * ((source.centre_m - diagonal_m.x) + (source.centre_m - diagonal_m.y));
    detail_m += BULGE == FLAT ? 0.0 : dip_m(centre.y, ivec2(2 * half_side));
    float hub_inherited_m = 0.5 * (diagonal_m.z + diagonal_m.w);
    lags.centre_m = hub_inherited_m - detail_m * unfinished(ivec4(weight)).x;

    uvec4 split = uvec4(greaterThan(side_weights, ivec4(0)));
    uvec4 covered = uvec4(greaterThan(child_weights, ivec4(0)));
    uvec4 cells = IS_FINEST ? covered : uvec4(0);
    uint hub = before.vertices + atomicAdd(counters.mesh_levels[level].own.vertices, 1 + sum(split) + sum(cells));
    uvec4 midpoints = hub + 1 + sums_before(split);
    uvec4 corners = it.corners;
    uint tag = uint(level) << TAG_LEVEL_SHIFT | sum(split << uvec4(0, 1, 2, 3)) << TAG_SPLIT_SHIFT;
    tag |= (state & SQUARE_HOLE) != 0 ? TAG_HOLE : 0;
    write_vertex(hub, centre, source.centre_m + hub_inherited_m, detail_m, tag | tag_weight(weight));
    for (int k = 0; k < 4; k++) {
        if (split[k] == 1) {
            write_vertex(midpoints[k], ivec2(sides_x[k], sides_y[k]), side_heights_m[k], side_details_m[k], tag_weight(side_weights[k]));
        }
    }

    reserve_triangles(4 + sum(split) - 2 * sum(covered) + 4 * sum(cells), straddles(centre, half_side));
    for (int k = 0; k < 4; k++) {
        int next = (k + 1) & 3;
        emit(covered[k] == 0, hub, corners[k], split[k] == 1 ? midpoints[k] : corners[next]);
        emit(split[k] == 1 && covered[next] == 0, hub, midpoints[k], corners[next]);
    }
    if (!IS_FINEST) {
        Heights drawn = Heights(source.centre_m + lags.centre_m, source.corners_m + lags.corners_m, source.sides_m + lags.sides_m);
        uvec4 seen = visible(children, bvec4(covered), drawn, lags);
        append_children(children, seen, child_weights, corners, midpoints, hub, lags);
        return;
    }
    vec4 cell_heights_m = 0.5 * (source.sides_m + source.sides_m.wxyz) + 0.5 * (lags.corners_m + lags.centre_m);
    cell_heights_m -= BULGE == FLAT ? 0.0 : dip_m(centre.y, ivec2(2));
    uvec4 middles = hub + 1 + sum(split) + sums_before(cells);
    for (int k = 1; k < 4; k += 2) {
        bool exists = cells[k] == 1;
        if (exists) {
            uint cell_tag = tag & TAG_HOLE | TAG_CELL | tag_weight(child_weights[k]);
            write_vertex(middles[k], ivec2(children.x[k], children.y[k]), cell_heights_m[k], cell_details_m(source)[k], cell_tag);
        }
        emit(exists, middles[k], corners[k], midpoints[k]);
        emit(exists, middles[k], midpoints[k], hub);
        emit(exists, middles[k], hub, midpoints[k - 1]);
        emit(exists, middles[k], midpoints[k - 1], corners[k]);
    }
}

// Stops refinement from this level down unless the most that it and its children can need still fits.
void plan_level(uint count) {
    bool keeps = USES_HORIZON && counters.totals.eye_exposed == 0;
    before = usage_through(level + 1);
    uint used = max(before.triangles, before.vertices) + CUT_COST * before.cuts + (keeps ? kept_reserve() : 0);
    uint most = (IS_FINEST ? 12 : 16) * (count + CUT_COST * counters.mesh_levels[level].edge_squares);
    bool is_stopped = counters.mesh_levels[level + 1].is_stopped == 1 || used + most > params.capacity;
    least_weight = !is_stopped ? 0 : keeps ? KEPT : KEPT + 1;
    if (gl_GlobalInvocationID.x == 0) {
        counters.mesh_levels[level].before = before;
        counters.mesh_levels[level].is_stopped = uint(is_stopped);
    }
}

void main() {
    for (level = top_level; level >= bottom_level; level--) {
        uint count = counters.mesh_levels[level].squares;
        plan_level(count);
        for (uint index = gl_GlobalInvocationID.x; index < count; index += gl_NumWorkGroups.x * GROUP) {
            refine(squares[list_place(level, index)]);
        }
        if (level > bottom_level) {
            memoryBarrierBuffer();
            barrier();
        }
    }
}
