// Natural ground, chosen by height, slope and curvature, with detail made of noise.

#include "rock.glsl"

// The shares of the ground that plants and stones go by.
struct Cover {
    float forest;
    // Of the forest.
    float conifers;
    float turf;
    float scree;
    float rock;
    // Snow and sand.
    float barren;
    // How much the grass has been left to grow.
    float rank;
};

struct Material {
    vec3 albedo;
    vec3 normal;
    // How much of the sky the trees that are drawn take away.
    float shelter;
    Cover cover;
};

vec3 foliage(float conifers) {
    return IS_ARID ? vec3(0.062, 0.075, 0.04) : mix(vec3(0.058, 0.092, 0.024), vec3(0.03, 0.052, 0.024), conifers);
}

// 1 where the ground under trees is the forest's floor, and 0 where it is painted as their crowns.
float tree_presence(float distance_m) {
    return smoothstep(0.52, 0.18, distance_m / environment.plants.layers[0].range_m);
}

// Folding noise at its zero turns it into crests, which are rounded just enough not to show as lines.
vec4 creased(vec4 noise) { return noise * clamp(-14.0 * noise.w, -1.0, 1.0); }

// On a whole globe, trees and snow descend from 30° of latitude, until all is ice at 70°.
float polar_altitude(vec3 from_eye_m) {
    if (EARTH != GLOBE) {
        return 0.0;
    }
    float cosine = projection.bend.latitude.y + latitude_change(projection.bend, sines_of(angles_at(projection.bend, from_eye_m.xz))).y;
    return projection.bend.period > 0.0 ? 1.4 * max(0.87 - cosine, 0.0) : 0.0;
}

Material nature(Ground ground, float pixel_m) {
    vec4 n[OCTAVES];
    for (int octave = 0; octave < OCTAVES; octave++) {
        n[octave] = octave > 4 || (QUALITY == 0 && (octave & 1) == 0) ? vec4(0.0) : octave_noise(octave, ground.from_eye_m, pixel_m);
    }
    // The short waves come in pairs for as long as the pixel can show them. As a loop, the rest is
    // skipped in software too.
    vec4 origins[2] = vec4[](environment.noise_origins[5], environment.noise_origins[6]);
    vec4 later[4] = vec4[](environment.noise_origins[7], environment.noise_origins[8], environment.noise_origins[9], environment.noise_origins[10]);
    for (float pair = 0.0; ; pair++) {
        vec4 odd = placed_noise(origins[0], true, ground.from_eye_m, pixel_m);
        vec4 even = QUALITY == 0 ? vec4(0.0) : placed_noise(origins[1], false, ground.from_eye_m, pixel_m);
        for (int index = 0; index < 3; index++) {
            n[5 + 2 * index] = pair == float(index) ? odd : n[5 + 2 * index];
            n[6 + 2 * index] = pair == float(index) ? even : n[6 + 2 * index];
        }
        origins[0] = pair == 0.0 ? later[0] : later[2];
        origins[1] = pair == 0.0 ? later[1] : later[3];
        if (origins[0].w * pixel_m >= 1.0 || pair >= 2.0) {
            break;
        }
    }
    float region = 0.6 * n[0].w + 0.6 * n[1].w + 0.3 * n[2].w;
    float patches = 0.4 * n[2].w + 0.45 * n[3].w + 0.45 * n[4].w + 0.38 * n[5].w + 0.22 * n[6].w + 0.14 * n[7].w + 0.1 * n[8].w + 0.06 * n[9].w;
    float grain = 0.3 * n[6].w + 0.35 * n[7].w + 0.35 * n[8].w + 0.5 * n[9].w + 0.7 * n[10].w;
    vec4 crags = 0.12 * creased(n[2]) + 0.22 * creased(n[3]) + 0.26 * creased(n[4]) + 0.26 * creased(n[5])
        + 0.22 * creased(n[6]) + 0.18 * creased(n[7]) + 0.14 * creased(n[8]) + 0.1 * creased(n[9]);

    float height_m = ground.height_m;
    float relief_m = environment.height_range_m.y - environment.height_range_m.x;
    float height = (height_m - environment.height_range_m.x) / relief_m;
    // The broad form decides what covers the ground, so that it does not change as detail comes in.
    vec3 form = BROAD_LEVEL > 0 ? mix(ground.broad.xyz, ground.normal, 0.4) : ground.normal;
    float slope = length(form.xz) / max(form.y, 0.05) * environment.slope_gain;
    float broad_slope = length(ground.broad.xz) / max(ground.broad.y, 0.05) * environment.slope_gain;
    ground.convexity.x = BROAD_LEVEL > 0 ? mix(ground.broad.w, ground.convexity.x, 0.3) : ground.convexity.x;
    float northness = -ground.broad.z;
    float altitude = height + 0.05 * region + 0.025 * patches + polar_altitude(ground.from_eye_m);
    float alpine = smoothstep(0.42, 0.8, altitude);

    vec3 meadow = mix(vec3(0.075, 0.115, 0.035), vec3(0.14, 0.145, 0.055), smoothstep(-0.6, 0.8, region + 0.6 * patches + ground.convexity.y));
    vec3 tundra = mix(vec3(0.095, 0.115, 0.048), vec3(0.18, 0.155, 0.09), smoothstep(-0.5, 0.6, patches + ground.convexity.x));
    if (IS_ARID) {
        meadow = mix(vec3(0.25, 0.16, 0.085), vec3(0.33, 0.25, 0.15), smoothstep(-0.6, 0.8, region + 0.6 * patches - ground.convexity.y));
        tundra = mix(vec3(0.2, 0.155, 0.095), vec3(0.29, 0.19, 0.11), smoothstep(-0.5, 0.6, patches + ground.convexity.x));
    }
    vec3 albedo = mix(meadow, tundra, smoothstep(0.3, 0.62, altitude - 0.1 * northness)) * (1.0 + 0.45 * grain);
    vec3 bump = 0.04 * n[3].xyz + 0.05 * n[4].xyz + 0.05 * n[5].xyz + 0.05 * n[6].xyz + 0.06 * (n[7].xyz + n[8].xyz) + 0.08 * n[9].xyz + 0.12 * n[10].xyz;

    float wooded = min((environment.lines.x - altitude + 0.1 * northness) * 7.0, 0.1 + 2.2 * (min(broad_slope, 0.45) - 0.16) + 0.5 * northness + 0.5 * region);
    float forest = smoothstep(-0.22, 0.22, wooded + 0.55 * patches + 0.2 * n[6].w);
    vec3 canopy = mix(vec3(0.024, 0.044, 0.022), vec3(0.05, 0.072, 0.026), smoothstep(-0.7, 0.9, patches + region - 2.0 * height + 0.5));
    // From close by, painted crowns would look flat, so they give way to the forest's floor.
    float crowns = smoothstep(50.0, 500.0, length(from_eye_m));
    vec3 undergrowth = mix(vec3(0.042, 0.07, 0.025), vec3(0.064, 0.074, 0.031), smoothstep(-0.6, 0.9, n[6].w + 0.7 * n[7].w + 0.4 * n[8].w));
    canopy = mix(undergrowth * (1.0 + 0.5 * grain), canopy * (1.0 + 0.3 * n[4].w + 0.55 * n[5].w + 0.4 * grain), crowns);
    if (IS_ARID) {
        // Bushes stand apart, and from afar only tint the ground.
        forest = (0.35 + 0.65 * forest) * mix(0.25, smoothstep(0.25, 0.5, n[6].w + 0.35 * n[7].w + 0.25 * n[8].w), octave_weight(6, pixel_m));
        canopy = vec3(0.06, 0.07, 0.035) * (1.0 + grain);
    }
    float conifers = smoothstep(-0.5, 0.5, 5.0 * (altitude - 0.42 * environment.lines.x) + 0.6 * northness - 0.7 * region - 0.9 * n[3].w - 0.4 * n[4].w);
    float shelter = 0.0;
    if (HAS_NATURE) {
        float presence = tree_presence(length(from_eye_m));
        float edge = wooded + 0.22 * n[2].w + 0.25 * n[3].w + 0.25 * n[4].w;
        forest = smoothstep(-0.3, 0.3, edge) * smoothstep(1.25, 0.95, broad_slope);
        forest = IS_ARID ? 0.03 + 0.22 * forest : forest * smoothstep(0.0, 0.8, forest);
        vec3 litter = mix(vec3(0.115, 0.085, 0.05), vec3(0.07, 0.095, 0.03), smoothstep(-0.3, 0.4, 0.6 * n[5].w + 0.6 * n[6].w + 0.4 * n[7].w + 0.3 * n[8].w));
        // Crowns stand upright, so a slant does not blur them. They hide their shadows from the sun's side.
        vec4 origin = environment.noise_origins[4];
        float tops = placed_noise(2.0 * origin, false, ground.from_eye_m, 0.5 * length(from_eye_m) / projection.focal_px).w;
        float phase = 0.5 - 0.5 * dot(normalize(from_eye_m), environment.to_sun);
        canopy = foliage(conifers) * (0.46 + 0.26 * phase * phase) * (1.0 + 0.2 * n[3].w + 0.3 * n[4].w + 0.8 * tops);
        forest = IS_ARID ? forest : clamp(forest * (1.0 + (1.0 - presence) * (1.0 - forest) * (0.9 + 2.5 * tops)), 0.0, 1.0);
        canopy = mix(canopy, IS_ARID ? albedo : litter * (1.0 + 0.7 * grain), presence);
        crowns = 1.0 - presence;
        shelter = forest * presence;
        // A forest's edge is a step up.
        bump += crowns * 4.0 * forest * (1.0 - forest) * (0.1 * n[3].xyz + 0.3 * n[4].xyz);
    }
    albedo = mix(albedo, canopy, forest);
    bump += forest * crowns * (0.1 * n[4].xyz + 0.25 * n[5].xyz);

    float loose = slope + 0.85 * alpine - 0.35 * ground.convexity.x + 0.2 * patches;
    // From close by, a blend of grass and stone is seen to be pieces of each.
    float piecemeal = 1.0 + 9.0 * octave_weight(9, pixel_m);
    float pieces = 0.25 * n[7].w + 0.3 * n[8].w + 0.2 * n[9].w + 0.1 * n[10].w;
    float scree = smoothstep(0.95, 1.15, loose) * smoothstep(0.1, 0.5, alpine);
    scree = clamp((scree - 0.5 + pieces) * piecemeal + 0.5, 0.0, 1.0) * smoothstep(0.0, 0.05, scree);
    albedo = mix(albedo, (IS_ARID ? vec3(0.26, 0.17, 0.11) : vec3(0.21, 0.215, 0.2)) * (1.0 + 0.15 * patches + 0.55 * grain), scree);

    if (HAS_NATURE) {
        // Gravel on bare ground, and twigs and cones under trees, are the tops of the shortest waves.
        vec3 pebbles = smoothstep(0.25, 0.45, vec3(n[8].w - 0.25, n[9].w - 0.1, n[10].w) + 0.25 * n[7].w + 0.25 * scree);
        float strewn = IS_ARID ? 0.7 : max(scree, shelter);
        albedo *= 1.0 + strewn * (dot(pebbles, vec3(0.3, -0.35, 0.4)) + 0.5 * n[10].w + 0.3 * n[9].w);
        bump += strewn * 0.45 * mat3(n[8].xyz, n[9].xyz, n[10].xyz) * pebbles;
    }

    float bare = (IS_ARID ? 0.25 : 0.0) + slope + 0.48 * alpine + 0.4 * ground.convexity.x + (0.3 + 0.15 * forest) * patches - 0.26 * forest;
    float rock = clamp((bare - 1.03 + 0.2 * pieces) * 8.0 * piecemeal + 0.5, 0.0, 1.0);
    vec3 stone = mix(vec3(0.11, 0.12, 0.125), vec3(0.215, 0.205, 0.175), smoothstep(-0.9, 0.9, region + 0.7 * n[3].w));
    if (IS_ARID) {
        float bed_m = height_m + 9.0 * n[2].w + 2.5 * n[4].w;
        float beds = 0.7 * flat_noise(vec2(bed_m / 60.0, 0.5)).z + 0.6 * flat_noise(vec2(bed_m / 11.0, 7.5)).z * wave_weight(1.0 / 11.0, pixel_m)
            + 0.4 * flat_noise(vec2(bed_m / 1.7, 3.5)).z * wave_weight(1.0 / 1.7, pixel_m);
        stone = mix(vec3(0.23, 0.085, 0.045), vec3(0.42, 0.28, 0.16), smoothstep(-0.7, 0.8, beds));
    }
    // Clefts hold shadow, and edges are worn pale.
    float wear = 0.3 * abs(n[3].w) + 0.35 * abs(n[4].w) + 0.35 * abs(n[5].w) + 0.3 * abs(n[6].w);
    if (HAS_NATURE && QUALITY > 0) {
        vec3 warp = 0.1 * vec3(n[4].w, n[3].w, -n[4].w) + 0.025 * vec3(n[5].w, n[5].w, n[6].w) + 0.008 * vec3(n[6].w + n[7].w, n[6].w + 0.5 * n[7].w, n[8].w);
        vec4 blocks = jointed(ground, 0.35 * vec3(n[2].w, n[1].w, n[3].w) + 0.6 * warp, warp, rock > 0.0 ? pixel_m : 1e9);
        // Water leaves dark streaks down steep faces, and iron and lichen leave patches.
        vec2 on_plan = environment.noise_origins[6].xz + ground.from_eye_m.xz * environment.noise_origins[6].w;
        float streaks = flat_noise(on_plan).z * octave_weight(6, pixel_m) + 0.8 * n[4].w;
        stone *= blocks.w * (1.0 - 0.4 * smoothstep(0.1, 0.9, streaks) * smoothstep(0.9, 1.6, slope));
        stone *= 1.0 + smoothstep(0.0, 0.8, 0.6 * n[5].w - 0.5 * n[4].w + 0.4 * n[7].w + 0.3 * n[9].w) * vec3(0.25, 0.08, -0.15) + 0.3 * n[9].w + 0.25 * n[10].w;
        crags.xyz = crags.xyz * mix(1.0, 0.55, octave_weight(6, pixel_m)) + rock * blocks.xyz;
    }
    albedo = mix(albedo, stone * (0.9 + 0.2 * alpine - 0.6 * wear + 0.2 * patches + 0.3 * grain), rock);
    bump += smoothstep(0.8, 1.1, bare) * crags.xyz;

    float shore_m = height_m - environment.water_level_m;
    float sand = (1.0 - smoothstep(0.002, 0.006, shore_m / (HAS_NATURE ? min(relief_m, 250.0) : relief_m) + 0.002 * patches + 0.006 * slope)) * (1.0 - rock);
    vec3 beach = vec3(0.42, 0.36, 0.24) * (1.0 + 0.15 * grain);
    if (HAS_NATURE) {
        // It is wet at the water's edge, and silt covers it farther out.
        beach *= (0.7 + 0.25 * n[10].w + 0.15 * n[9].w) * mix(0.55, 1.0, smoothstep(0.05, 0.16, shore_m + 0.05 * n[6].w)) * mix(0.3, 1.0, smoothstep(-4.0, 0.0, shore_m));
    }
    albedo = mix(albedo, beach, sand);

    vec3 normal = normalize(ground.normal - bump + ground.normal * dot(bump, ground.normal));
    float cold = altitude - environment.lines.y + 0.14 * northness - 0.2 * ground.convexity.x + 0.03 * patches
        - 0.5 * max(0.8 - mix(ground.normal.y, normal.y, 0.7), 0.0);
    float snow = smoothstep(-0.006, 0.006, cold) * (1.0 - smoothstep(1.52, 1.6, bare));
    float barren = max(max(snow, sand), step(shore_m, 0.0));
    float fertile = (1.0 - scree) * (1.0 - rock) * (1.0 - barren);
    Cover cover = Cover(forest * fertile, conifers, fertile, scree * (1.0 - rock), rock, barren, (0.5 + 0.5 * n[4].w + 0.4 * n[5].w + 0.3 * n[6].w) * (1.0 - alpine));
    return Material(mix(albedo, vec3(0.76, 0.79, 0.84), snow), normalize(mix(normal, ground.normal, 0.7 * snow)), shelter * fertile, cover);
}
