#version 450
// Fills one tile of the light atlas: how far the sun clears each sample's horizon, how much sky
// it sees, and how convex it is.
//
// Near ground is read from the tile's own level, and farther ground from ever coarser ones. Those
// are the tiles that this one rests on, so the result does not depend on what else is resident.

#include "atlas.glsl"
#include "earth.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 7, rgba8) writeonly uniform image2D light_image;

layout(push_constant) uniform LightJob {
    ivec2 last;
    vec2 spacing_m;
    vec2 to_sun;
    float sun_slope;
    float exaggeration;
    ivec2 tile;
    int level;
    int slot;
    float top_m;
    float sky_radius_m;
    float steps_per_doubling;
    float reach_m;
} job;

// The Earth about the place at which the sun was given.
struct SunFrame {
    Bend bend;
    vec4 to_sun;
    vec4 place_m;
};

layout(binding = 47, std140) uniform SunBlock { SunFrame sun_frame; };

// Out to this many cells, the tile's own level is read.
const float OWN_CELLS = 32.0;
const float NO_GROUND_M = -1e30;

// Points are in samples from the tile's first, so that they stay exact in a world of any size.
ivec2 anchor = job.tile << TILE_LOG2 + job.level;
vec2 first_point = vec2(-anchor);
vec2 last_point = vec2(job.last - anchor);

bool on_terrain(vec2 point) {
    return all(greaterThanEqual(point, first_point)) && all(lessThanEqual(point, last_point));
}

// A point of one level's grid.
struct Place {
    int slot;
    int level;
    ivec2 cell; // Within its tile.
    vec2 within;
};

// Finds a point that lies `cells` of this tile's cells away.
Place place_of(vec2 point, float cells) {
    int level = job.level + (cells <= OWN_CELLS ? 0 : max(int(log2(cells / float(TILE_CELLS)) + 2.0), 1));
    for (level = min(level, ROOT_LEVEL); ; level++) {
        ivec2 whole = anchor >> level;
        vec2 rest = (vec2(anchor - (whole << level)) + point) * exp2(float(-level));
        ivec2 cell = clamp(whole + ivec2(floor(rest)), ivec2(0), (job.last - 1) >> level);
        uint page = page_of(level, cell >> TILE_LOG2);
        if (page_fade(page) > 0 || level >= ROOT_LEVEL) {
            return Place(page_slot(page), level, cell & (TILE_CELLS - 1), rest - vec2(cell - whole));
        }
    }
}

float ground_m(Place place, bool interpolate) {
    ivec2 texel = slot_origin(place.slot) + place.cell;
    ivec2 nearest = texel + ivec2(place.within + 0.5);
    if (HAS_HOLES && texelFetch(mask_atlas, nearest, 0).x < 0.5) {
        return NO_GROUND_M;
    }
    return interpolate ? cell_height_m(cell_corners_m(texel), place.within) : texelFetch(height_atlas, nearest, 0).x;
}

// The samples that a metre toward the sun crosses, and the sun's slope.
vec3 sun_over(vec2 origin) {
    if (EARTH == FLAT) {
        return vec3(job.to_sun / job.spacing_m, job.sun_slope);
    }
    vec2 plan_m = (vec2(anchor) + origin) * job.spacing_m - sun_frame.place_m.xy;
    vec3 way = levelled(sun_frame.bend, plan_m, sun_frame.to_sun.xyz);
    vec2 bearing = normalize(way.xz + 1e-9);
    if (EARTH == REGION) {
        vec2 seen_m = fitted_m(sun_frame.bend, plan_m);
        bearing = (cubic(sun_frame.bend.inverse_fit, seen_m + 500.0 * bearing) - cubic(sun_frame.bend.inverse_fit, seen_m - 500.0 * bearing)) / 1e3;
    }
    return vec3(bearing / (job.spacing_m * scale_at(sun_frame.bend, plan_m)), way.y / max(length(way.xz), 0.02));
}

float sun_clearance(vec2 origin, float height_m) {
    vec3 sun = sun_over(origin);
    float sun_slope = sun.z;
    // One step crosses one grid line, so crests are met where they are highest.
    float step_m = float(1 << job.level) / max(abs(sun.x), abs(sun.y));
    vec2 pace = sun.xy * step_m;
    // Horizons more than about 17 degrees from the sun all count alike.
    float spread = 0.3 * (1.0 + sun_slope * sun_slope);
    float horizon = sun_slope - spread;
    // What the Earth's fall takes from a slope for each metre. Past the terrain lies the sea.
    float fall_per_m = EARTH == FLAT ? 0.0 : 0.5 * sun_frame.bend.curvature_per_m.x - sun_frame.bend.lift_per_m;
    horizon = EARTH == FLAT ? horizon : max(horizon, -2.0 * sqrt(fall_per_m * max((height_m - sun_frame.place_m.z) * job.exaggeration, 0.0)));
    for (float cells = 1.0; horizon < sun_slope + spread; ) {
        vec2 point = origin + pace * cells;
        float per_metre = job.exaggeration / (cells * step_m);
        float fall = fall_per_m * cells * step_m;
        // Ground well under the sun shapes no shadow's edge, unless it is close.
        float least_m = height_m + (max(horizon, sun_slope - spread * (0.07 + 1.3 / cells)) + fall) / per_metre;
        if (!on_terrain(point) || job.top_m < least_m || cells * step_m > job.reach_m) {
            break;
        }
        Place place = place_of(point, cells);
        horizon = max(horizon, (ground_m(place, true) - height_m) * per_metre - fall);
        if (block_heights_m(place.slot, ivec2(0), place.cell >> BLOCK_LOG2).y < least_m) {
            vec2 passed = vec2(place.cell & ((1 << BLOCK_LOG2) - 1)) + place.within;
            vec2 left = mix(passed, float(1 << BLOCK_LOG2) - passed, greaterThan(pace, vec2(0.0)));
            vec2 exits = left * float(1 << place.level) / max(abs(pace), 1e-6);
            cells += min(exits.x, exits.y);
        }
        float stride = exp2(max(ceil(log2(cells / job.steps_per_doubling)) - 1.0, 0.0));
        cells = (floor(cells / stride) + 1.0) * stride;
    }
    return degrees(atan(sun_slope) - atan(horizon));
}

// The open share of the sky, then the convexity nearby and farther out.
vec3 surroundings(vec2 origin, float height_m) {
    const vec2 DIRECTIONS[4] = vec2[](vec2(1, 0), vec2(1, 1), vec2(0, 1), vec2(-1, 1));
    float open = 0.0;
    vec2 rise = vec2(0.0);
    vec2 weights = vec2(1e-3);
    for (int index = 0; index < 4; index++) {
        vec2 pace = DIRECTIONS[index] * float(1 << job.level);
        float step_m = length(pace * job.spacing_m);
        vec2 horizons = vec2(0.0);
        for (float cells = 1.0; cells < 4.0 || cells * step_m < job.sky_radius_m; cells *= 3.0) {
            // Past the terrain's edge the ground goes on level, so that nothing ends in a line.
            vec2 ahead = clamp(origin + pace * cells, first_point, last_point);
            vec2 behind = clamp(origin - pace * cells, first_point, last_point);
            vec2 rises_m = vec2(ground_m(place_of(ahead, cells), false), ground_m(place_of(behind, cells), false)) - height_m;
            vec2 slopes = mix(rises_m, vec2(0.0), lessThan(rises_m, vec2(NO_GROUND_M / 2.0)))
                * (job.exaggeration / (cells * step_m));
            horizons = max(horizons, slopes);
            vec2 weight = vec2(cells < 4.0, cells > 2.0);
            rise += weight * (slopes.x + slopes.y);
            weights += weight;
        }
        open += dot(1.0 - horizons * inversesqrt(1.0 + horizons * horizons), vec2(0.125));
    }
    vec2 convexity = -rise / weights;
    return vec3(open, convexity / (abs(convexity) + 0.25));
}

void main() {
    ivec2 point = ivec2(gl_GlobalInvocationID.xy);
    ivec2 line = (job.tile << TILE_LOG2) + point;
    if (any(greaterThan(point, ivec2(TILE_CELLS))) || any(greaterThan(line, (job.last >> job.level) + 1))) {
        return;
    }
    vec2 origin = vec2(min(line << job.level, job.last) - anchor);
    ivec2 texel = slot_origin(job.slot) + point;
    float height_m = texelFetch(height_atlas, texel, 0).x;
    float clearance = sun_clearance(origin, height_m);
    vec3 around = surroundings(origin, height_m);
    vec3 encoded = vec3(clearance / (abs(clearance) + 3.0), around.yz) * 0.5 + 0.5;
    imageStore(light_image, texel, vec4(encoded.x, around.x, encoded.yz));
}
