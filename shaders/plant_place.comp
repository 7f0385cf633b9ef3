#version 450
// Decides what grows in each cell of a plot, from the same cover as the ground is painted with.

#define WRITES_PLANTS
#define PIXEL_IS_FROM_DEPTH
#define PIXEL_IS_ON_TERRAIN
#define CASTS_SHADOWS
#define COPY_SELECTION
#define COPY_PROJECTION
#include "atlas.glsl"
#include "view.glsl"
#include "environment.glsl"
#include "ground.glsl"
#include "plants.glsl"
#include "plant_plots.glsl"
#include "plant_shadow.glsl"
#include "air.glsl"
#include "nature.glsl"

layout(local_size_x = 64) in;

// The cover is read as a pixel of this size would see it, from whatever distance.
const vec3 COVER_PIXEL_M = vec3(2.0, 0.25, 0.06);

uint seed;

vec4 roll() {
    seed = (seed ^ seed >> 16) * 0x7feb352du + 0x9e3779b9u;
    seed = (seed ^ seed >> 15) * 0x846ca68bu;
    return unpackUnorm4x8(seed ^ seed >> 16);
}

struct Growth {
    uint model;
    float height_m;
    vec3 tint;
};

// Nothing comes or goes at once as the ground's detail changes.
float thriving(float density, float luck) { return smoothstep(0.0, 0.12, density * 1.12 - luck - 0.004); }

vec3 stone_tint(float luck) { return (IS_ARID ? vec3(0.21, 0.135, 0.08) : vec3(0.175, 0.172, 0.15)) * (0.75 + 0.5 * luck); }

Growth tree(Cover cover, vec4 luck, vec4 looks) {
    if (luck.w < 0.06) {
        float boulders = (0.03 + 0.8 * cover.scree) * (1.0 - cover.barren) * (1.0 - cover.rock);
        return Growth(STONE + uint(luck.y < 0.5), (0.7 + 2.6 * pow(looks.x, 5.0)) * thriving(boulders, luck.x), stone_tint(looks.y));
    }
    bool is_conifer = luck.y < 0.03 + 0.94 * cover.conifers && !IS_ARID;
    uint model = is_conifer ? (luck.z < 0.14 ? PINE : SPRUCE + uint(luck.z < 0.55)) : luck.z < 0.3 ? BIRCH : BEECH;
    float height_m = mix(11.0, is_conifer ? 31.0 : 27.0, 0.7 * looks.x + 0.3 * clamp(cover.rank, 0.0, 1.0)) * (0.45 + 0.55 * cover.forest);
    if (luck.w < 0.16 || IS_ARID) {
        model = luck.z < 0.2 && IS_ARID ? BEECH : BUSH;
        height_m = (model == BUSH ? 1.2 : 3.0) + 2.4 * looks.x;
    }
    vec3 tint = foliage(model == PINE ? 0.7 : float(is_conifer)) * (0.72 + 0.5 * looks.y) * (1.0 + (looks.z - 0.5) * vec3(0.35, 0.1, -0.15));
    return Growth(model, height_m * thriving(cover.forest, luck.x), tint);
}

Growth stone(Cover cover, vec4 luck, vec4 looks) {
    if (luck.w < 0.2) {
        float density = cover.turf * (IS_ARID ? 0.25 : 0.004 + 0.5 * cover.forest * (1.1 - cover.forest));
        return Growth(BUSH, (0.45 + 0.9 * looks.x * looks.x) * thriving(density, luck.x), foliage(0.5 * looks.z) * (0.9 + 0.5 * looks.y));
    }
    float density = (IS_ARID ? 0.2 : 0.035) + 0.05 * cover.forest + 0.9 * cover.scree;
    density *= (1.0 - 0.9 * cover.barren) * (1.0 - cover.rock);
    return Growth(STONE + uint(luck.y < 0.5), (0.1 + 0.55 * pow(looks.x, 4.0)) * thriving(density, luck.x), stone_tint(looks.y));
}

Growth tuft(Material material, vec4 luck, vec4 looks) {
    Cover cover = material.cover;
    float rank = clamp(cover.rank, 0.0, 1.0);
    if (luck.w < 0.06 && !IS_ARID) {
        return Growth(FERN, (0.45 + 0.4 * looks.x) * thriving(cover.forest * rank, luck.x), vec3(0.065, 0.12, 0.03) * (0.8 + 0.4 * looks.y));
    }
    float density = cover.turf * (IS_ARID ? 0.12 * rank : 1.0 - cover.forest * (0.95 - 0.5 * rank));
    bool is_hay = IS_ARID || luck.y < 0.35 * rank;
    float height_m = (0.13 + 0.3 * rank) * (0.7 + 0.6 * looks.x) * (is_hay ? 1.5 : 1.0);
    vec3 tint = mix(material.albedo, vec3(0.07, 0.105, 0.03), cover.forest) * (0.85 + 0.3 * looks.y);
    return Growth(is_hay ? HAY : TURF, height_m * thriving(density, luck.x), tint);
}

void main() {
    uint plot = plots[gl_WorkGroupID.x].kept;
    uint number = gl_LocalInvocationID.x;
    int kind = layer_of(plot);
    PlantLayer layer = environment.plants.layers[kind];
    ivec2 cell = 8 * spiral(int(plot - layer.first_plot)) + ivec2(number & 7u, number >> 3);
    uvec2 in_world = uvec2(layer.first_cell + cell);
    seed = in_world.x * 0x8da6b343u ^ (in_world.y * 0xd8163841u + uint(kind)) * 0x2c1b3c6du;
    vec4 place = roll();
    vec4 luck = roll();
    vec4 looks = roll();
    from_eye_m.xz = layer.corner_m + (vec2(cell) + (kind == TREES ? 0.1 + 0.8 * place.xy : place.xy)) * layer.cell_m;
    vec2 on_map = vec2(projection.eye.anchor) + (from_eye_m.xz + projection.eye.offset_m) * projection.samples_per_m;
    Spot spot = spot_at(int(ground_level(length(from_eye_m.xz) + 0.5 * layer.range_m)), 0);
    from_eye_m.y = relative(projection.eye, ivec2(0), height_at(spot)).y;
    Ground ground = read_ground(length(from_eye_m));
    from_eye_m = ground.from_eye_m;
    float distance_m = length(from_eye_m);
    bool has_ground = all(equal(on_map, clamp(on_map, vec2(0.0), vec2(params.last)))) && (!HAS_HOLES || read_spot(mask_atlas, spot).x > 0.99);

    Ground form = ground;
    form.normal = kind == TREES ? ground.broad.xyz : ground.normal;
    form.convexity.x = kind == TREES ? ground.broad.w : ground.convexity.x;
    Material material = nature(form, COVER_PIXEL_M[kind]);
    Growth growth = kind == TREES ? tree(material.cover, luck, looks) : kind == STONES ? stone(material.cover, luck, looks) : tuft(material, luck, looks);

    // Each shrinks away at a distance of its own. Few tufts are left at theirs.
    float reach_m = min(layer.range_m, growth.height_m * environment.plants.reach_per_m) * (0.5 + 0.5 * place.z * place.z);
    reach_m = kind == GRASS ? layer.range_m * min(0.22 * inversesqrt(place.z + 0.002), 1.0) : reach_m;
    float height_m = growth.height_m * smoothstep(1.0, 0.6, distance_m / reach_m);
    float mesh_reach_m = min(growth.height_m * environment.plants.mesh_reach_per_m * (growth.model >= STONE ? 14.0 : growth.model == BUSH ? 5.0 : 1.0), 160.0) * 0.75;
    float mesh_share = kind == GRASS ? 1.0 : clamp(4.0 * (1.0 - distance_m / mesh_reach_m), 0.0, 1.0);

    uint uses = plots[plot].uses;
    vec3 top_m = from_eye_m + vec3(0.0, height_m, 0.0);
    vec3 aside_m = 0.4 * height_m * normalize(vec3(from_eye_m.z, 0.0, 1e-6 - from_eye_m.x));
    bool is_seen = (uses & IN_VIEW) != 0 && in_view(from_eye_m + vec3(0.0, 0.5 * height_m, 0.0), height_m * (growth.model >= BUSH ? 1.4 : 0.6))
        && !(distance_m * 40.0 > height_m * projection.focal_px && !HAS_HOLES && is_behind_ground(top_m + aside_m, height_m) && is_behind_ground(top_m - aside_m, height_m));
    bvec3 lists = bvec3((uses & 7u) != 0, is_seen && mesh_share > 0.0, is_seen && mesh_share < 1.0);
    if (!has_ground || !(height_m * projection.focal_px > 0.4 * distance_m) || !any(lists)) {
        return;
    }
    uint index = atomicAdd(counters.plants, 1);
    if (index >= environment.plants.capacity) {
        return;
    }
    for (int list = 0; list < 3; list++) {
        if (lists[list]) {
            atomicOr(plots[plot].masks[2 * list + int(number >> 5)], 1u << (number & 31u));
        }
    }
    // A crown sees the sun a little longer than its foot does.
    float sun_share = smoothstep(-0.7, 0.7, ground.sun_clearance + 0.05 * height_m) * cloud_sunlight(from_eye_m);
    vec3 veil = through_air(vec3(0.0), from_eye_m, sun_share);
    vec3 kept = through_air(vec3(1.0), from_eye_m, sun_share) - veil;
    plants[index] = Plant(
        from_eye_m, height_m,
        growth.model | packUnorm4x8(vec4(0.0, place.w, mesh_share, material.cover.forest)),
        packUnorm4x8(vec4(sqrt(growth.tint), sun_share)),
        packSnorm4x8(vec4(form.normal, ground.openness)),
        plot << 6 | number,
        uvec3(packHalf2x16(vec2(kept.r, veil.r)), packHalf2x16(vec2(kept.g, veil.g)), packHalf2x16(vec2(kept.b, veil.b))),
        0);
}
