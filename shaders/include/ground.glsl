// The shading data under a pixel. Its level follows from the distance alone, so the picture does
// not change with the mesh's level of detail.

#ifdef PIXEL_IS_FROM_DEPTH
vec3 from_eye_m;
const vec4 grid = vec4(0.0);
#else
layout(location = 0) in vec3 pixel_from_eye_m;
// Water moves it to the ground that it mirrors.
vec3 from_eye_m = pixel_from_eye_m;
// The point of a patch's grid, and its continuous level.
layout(location = 1) in vec4 grid;
#endif

layout(constant_id = 7) const bool WIREFRAME = false;
layout(constant_id = 10) const bool CONTOURS = false;
// Finer levels than this are lit by their own surroundings alone, and take the rest from it.
layout(constant_id = 32) const int BROAD_LEVEL = 0;
// So many of the finest levels serve only half as far as the others.
layout(constant_id = 33) const int SHORT_LEVELS = 0;

// Tiles are lit only for a view that shows their light.
#ifdef PIXEL_IS_UNLIT
const uint SHUNNED_PAGES = 0u;
#else
const uint SHUNNED_PAGES = PAGE_UNLIT;
#endif

// A point in the atlas.
struct Spot {
    vec2 texel;
    // The first sample of the cell that it lies in, and the way from there.
    ivec2 cell;
    vec2 within;
    int level;
    float fade;
};

// The pixel's place in samples from the eye's anchor.
vec2 samples_from_anchor() {
    vec2 plan = (from_eye_m.xz + projection.eye.offset_m) * projection.samples_per_m;
#ifdef PIXEL_IS_ON_TERRAIN
    // A tile's light is not computed past the terrain's last row and column.
    plan = min(plan, vec2(params.last - projection.eye.anchor));
#endif
    return plan;
}

// The pixel's spot on `level`, or on the first coarser one that is showing and whose page has none
// of the bits `shunned`. An extrapolated pixel may lie anywhere, so every index is clamped.
Spot spot_at(int level, uint shunned) {
    vec2 plan = samples_from_anchor();
    for (level = clamp(level, 0, ROOT_LEVEL); ; level++) {
        ivec2 whole = projection.eye.anchor >> level;
        vec2 rest = (vec2(projection.eye.anchor - (whole << level)) + plan) * exp2(float(-level));
        ivec2 tile = clamp(whole + ivec2(floor(rest)), ivec2(0), (params.last - 1) >> level) >> TILE_LOG2;
        uint page = page_of(level, tile);
        if ((page_fade(page) > 0 && (page & shunned) == 0) || level >= ROOT_LEVEL) {
            vec2 within = clamp(vec2(whole - (tile << TILE_LOG2)) + rest, 0.0, float(TILE_CELLS));
            ivec2 origin = slot_origin(page_slot(page));
            vec2 cell = min(floor(within), float(TILE_CELLS - 1));
            return Spot(atlas_texel(vec2(origin) + 0.5, within), origin + ivec2(cell), within - cell, level, float(page_fade(page)) / float(FULL));
        }
    }
}

vec4 read_spot(sampler2D atlas, Spot spot) { return textureLod(atlas, spot.texel, 0.0); }

// Level `l` serves out to `reach * 2^l`. The fraction says how far the next one has taken over.
float shading_level(float distance_m, float texel_distance_m, int top) {
    float level = clamp(log2(distance_m / texel_distance_m) + 1.0, 0.0, float(top));
    return floor(level) + 0.999 * smoothstep(QUALITY == 0 ? 0.8 : 0.45, 1.0, fract(level));
}

float distance_to_pixel_m() { return length(way_to(from_eye_m)); }

vec3 normal_of(vec2 slope) {
    slope /= scale_at(projection.bend, from_eye_m.xz);
    return normalize(vec3(-slope.x * params.exaggeration, 1.0, -slope.y * params.exaggeration));
}

float height_at(Spot spot) { return cell_height_m(cell_corners_m(spot.cell), spot.within); }

struct Ground {
    // The source under the pixel, wherever the mesh runs: its height, and the point less the eye.
    float height_m;
    vec3 from_eye_m;
    vec3 normal;
    // The sun's height over this point's horizon, in degrees.
    float sun_clearance;
    // The share of the sky that is open.
    float openness;
    // Above 0 on crests and below it in hollows, nearby and over the landscape.
    vec2 convexity;
    // The normal, and the convexity nearby, of the broad level if the point's own is finer.
    vec4 broad;
};

float ground_level(float distance_m) {
    float level = shading_level(distance_m, projection.texel_distance_m, ROOT_LEVEL);
    if (SHORT_LEVELS > 0) {
        level = max(level, shading_level(2.0 * distance_m, projection.texel_distance_m, SHORT_LEVELS));
    }
    return level;
}

Ground ground_on(float level) {
    vec2 slope = vec2(0.0);
    vec4 light = vec4(0.0);
    float height_m = 0.0;
    // The next coarser level is read only for its share. As a loop, that is skipped in software too.
    float share = 1.0;
    for (int wanted = int(level), round = 0; round < 2; round++) {
        Spot spot = spot_at(wanted, SHUNNED_PAGES);
        slope += (read_spot(slope_atlas, spot).xy - slope) * share;
        light += (read_spot(light_atlas, spot) - light) * share;
        height_m += (height_at(spot) - height_m) * share;
        share = 1.0 - spot.fade * (1.0 - max(level - float(spot.level), 0.0));
        wanted = spot.level + 1;
        if (share <= 0.0) {
            break;
        }
    }
    vec3 point_m = vec3(from_eye_m.x, relative(projection.eye, ivec2(0), height_m).y, from_eye_m.z);
    vec4 centred = 2.0 * light - 1.0;
    vec3 normal = normal_of(slope);
    return Ground(height_m * params.exaggeration, point_m, normal, 3.0 * centred.x / (1.001 - abs(centred.x)), light.y, centred.zw, vec4(normal, centred.z));
}

Ground read_ground(float distance_m) {
    float level = ground_level(distance_m);
    if (BROAD_LEVEL == 0) {
        return ground_on(level);
    }
    Ground own;
    for (bool is_own = true; ; is_own = false) {
        Ground next = ground_on(level);
        if (is_own) {
            own = next;
        }
        own.sun_clearance = min(own.sun_clearance, next.sun_clearance);
        own.openness = min(own.openness, next.openness);
        own.convexity.y = next.convexity.y;
        own.broad = next.broad;
        if (level >= float(BROAD_LEVEL)) {
            break;
        }
        level = float(BROAD_LEVEL);
    }
    return own;
}

#if !defined(GL_COMPUTE_SHADER) && !defined(HAS_NO_DERIVATIVES)
// How much of a pixel lies on a line drawn where `value` is a whole number.
float line_cover(float value, float width_px) {
    float pitch = max(fwidth(value), 1e-6);
    float distance_px = abs(value - round(value)) / pitch;
    return clamp(0.5 + width_px / 2.0 - distance_px, 0.0, 1.0) * (1.0 - 0.75 * smoothstep(0.15, 0.6, pitch));
}

float grid_wire() {
    return max(max(line_cover(grid.x, 0.8), line_cover(grid.y, 0.8)), line_cover(grid.x - grid.y, 0.8));
}

// What wireframe and contours leave of the colour. Lines take derivatives, so they must come before
// any `discard`.
float line_shade(float wire, float height_m) {
    float cover = WIREFRAME ? wire : 0.0;
    if (CONTOURS) {
        float lines = height_m / environment.contour_interval_m;
        float pitch = fwidth(lines);
        float thin = 0.7 * line_cover(lines, 0.9) * (1.0 - smoothstep(0.2, 0.5, pitch));
        // Ground that lies flat on a contour's height is no contour.
        cover = max(cover, max(thin, line_cover(lines / 5.0, 1.6)) * smoothstep(1e-5, 1e-4, pitch));
    }
    return 1.0 - 0.85 * cover;
}
#endif
