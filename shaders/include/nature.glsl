// Natural ground, chosen by height, slope and curvature, with detail made of noise.

struct Material {
    vec3 albedo;
    vec3 normal;
};

// Folding noise at its zero turns it into sharp crests.
vec4 creased(vec4 noise) { return noise * (noise.w > 0.0 ? -1.0 : 1.0); }

Material nature(Ground ground, float pixel_m) {
    vec4 n[OCTAVES];
    for (int octave = 0; octave < OCTAVES; octave++) {
        n[octave] = (QUALITY == 0 && (octave & 1) == 0) ? vec4(0.0) : octave_noise(octave, from_eye_m, pixel_m);
    }
    float region = 0.6 * n[0].w + 0.6 * n[1].w + 0.3 * n[2].w;
    float patches = 0.45 * n[2].w + 0.5 * n[3].w + 0.4 * n[4].w + 0.3 * n[5].w + 0.15 * n[6].w + 0.08 * n[7].w;
    float grain = 0.3 * n[6].w + 0.4 * n[7].w + 0.45 * n[8].w + 0.5 * n[9].w;

    float height_m = from_eye_m.y + eye_height_m();
    float relief_m = scenery.height_range_m.y - scenery.height_range_m.x;
    float height = (height_m - scenery.height_range_m.x) / relief_m;
    float slope = length(ground.normal.xz) / max(ground.normal.y, 0.05);
    float northness = -ground.normal.z;
    float altitude = height + 0.05 * region + 0.025 * patches;
    float alpine = smoothstep(0.42, 0.75, altitude);

    vec3 meadow = mix(vec3(0.075, 0.115, 0.03), vec3(0.135, 0.14, 0.05), smoothstep(-0.6, 0.8, region + 0.6 * patches + ground.convexity.y));
    vec3 tundra = mix(vec3(0.12, 0.125, 0.045), vec3(0.19, 0.155, 0.08), smoothstep(-0.5, 0.6, patches + ground.convexity.x));
    vec3 albedo = mix(meadow, tundra, smoothstep(0.3, 0.62, altitude - 0.1 * northness)) * (1.0 + 0.4 * grain);
    vec3 bump = 0.04 * n[3].xyz + 0.05 * n[4].xyz + 0.05 * n[5].xyz + 0.06 * n[6].xyz + 0.1 * (n[7].xyz + n[8].xyz + n[9].xyz);

    float wooded = min((0.47 - altitude + 0.1 * northness) * 7.0, 0.1 + 2.2 * (min(slope, 0.45) - 0.16) + 0.5 * northness + 0.5 * region);
    float forest = smoothstep(-0.12, 0.12, wooded + 0.45 * patches + 0.25 * n[5].w);
    vec3 canopy = mix(vec3(0.018, 0.036, 0.016), vec3(0.04, 0.062, 0.02), smoothstep(-0.7, 0.9, patches + region - 2.0 * height + 0.5));
    albedo = mix(albedo, canopy * (1.0 + 0.35 * n[4].w + 0.55 * n[5].w + 0.4 * grain), forest);
    bump += forest * (0.1 * n[4].xyz + 0.25 * n[5].xyz);

    float loose = slope + 0.6 * alpine - 0.35 * ground.convexity.x + 0.14 * patches;
    float scree = smoothstep(0.85, 1.1, loose) * smoothstep(0.1, 0.5, alpine);
    albedo = mix(albedo, vec3(0.26, 0.24, 0.21) * (1.0 + 0.12 * patches + 0.5 * grain), scree);

    float bare = slope + 0.36 * alpine + 0.4 * ground.convexity.x + 0.22 * patches - 0.1 * forest;
    float rock = smoothstep(0.95, 1.07, bare);
    vec3 stone = mix(vec3(0.13, 0.125, 0.12), vec3(0.25, 0.21, 0.17), smoothstep(-0.9, 0.9, region + 0.7 * n[3].w));
    vec4 crags = 0.1 * creased(n[2]) + 0.2 * creased(n[3]) + 0.22 * creased(n[4]) + 0.22 * creased(n[5]) + 0.2 * creased(n[6]) + 0.15 * creased(n[7]);
    albedo = mix(albedo, stone * (1.0 + 0.3 * patches + 0.3 * grain), rock);
    bump += smoothstep(0.7, 1.1, bare) * crags.xyz;

    float shore_m = height_m - scenery.water_level_m;
    float sand = (1.0 - smoothstep(0.002, 0.006, shore_m / relief_m + 0.002 * patches + 0.006 * slope)) * (1.0 - rock);
    albedo = mix(albedo, vec3(0.42, 0.36, 0.24) * (1.0 + 0.15 * grain), sand);

    vec3 normal = normalize(ground.normal - bump + ground.normal * dot(bump, ground.normal));
    float cold = altitude - 0.7 + 0.1 * northness - 0.14 * ground.convexity.x - 0.45 * max(0.82 - mix(ground.normal.y, normal.y, 0.6), 0.0);
    float snow = smoothstep(-0.008, 0.008, cold) * (1.0 - smoothstep(1.3, 1.55, bare));
    return Material(mix(albedo, vec3(0.8, 0.82, 0.86), snow), normalize(mix(normal, ground.normal, 0.75 * snow)));
}
