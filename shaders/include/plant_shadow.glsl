// The shadows of plants and stones: three maps side by side, each for a wider ball ahead of the eye.

const int CASCADES = 3;
// A map is this many times as deep as it is wide.
const float CASCADE_DEPTH = 3.0;

layout(binding = 39) uniform sampler2D plant_shadow_map;

// Two across the light, and one along it.
vec3 in_sun_axes(vec3 from_eye_m) {
    return from_eye_m * mat3(environment.plants.sun_axes[0].xyz, environment.plants.sun_axes[1].xyz, environment.plants.sun_axes[2].xyz);
}

// From -1 to 1 in the ball.
vec3 cascade_place(vec4 cascade, vec3 in_axes_m) { return (in_axes_m - cascade.xyz) * cascade.w; }

#ifndef CASTS_SHADOWS
// The share of the daylight that leaves scatter into a forest. An eye that is near makes more of it.
vec3 forest_glow(vec3 from_eye_m, float shelter) {
    return vec3(0.2, 0.21, 0.12) * shelter * 90.0 / (70.0 + length(from_eye_m));
}

// The share of the sunlight that reaches a point. It falls off over `soft_m` behind what is first lit,
// and is `beyond` outside the maps.
float plant_sunlight(vec3 from_eye_m, float soft_m, float beyond) {
    vec3 in_axes_m = in_sun_axes(from_eye_m);
    vec4 cascades[CASCADES] = environment.plants.cascades;
    vec3 away;
    for (int index = 0; index < CASCADES; index++) {
        away[index] = length(cascade_place(cascades[index], in_axes_m));
    }
    // Pixels go over to the next map a few at a time.
    float edge = 0.97 - 0.2 * other_dither();
    vec4 cascade = away.x < edge ? cascades[0] : away.y < edge ? cascades[1] : cascades[2];
    vec3 place = cascade_place(cascade, in_axes_m);
    vec2 size = vec2(textureSize(plant_shadow_map, 0));
    vec2 texel = (0.5 * clamp(place.xy, -0.99, 0.99) + vec2(2.5 - float(away.y < edge) - float(away.x < edge), 0.5)) * size.y - 0.5;
    vec4 depths = textureGather(plant_shadow_map, (floor(texel) + 1.0) / size);
    vec4 behind_m = (place.z - (2.0 * depths - 1.0) * CASCADE_DEPTH) / cascade.w;
    float texel_m = 2.0 / (cascade.w * size.y);
    vec4 lit = clamp(1.3 - behind_m / (soft_m + 0.5 * texel_m), 0.0, 1.0);
    vec2 rows = mix(lit.wx, lit.zy, fract(texel.x));
    // Gaps that are too small for the maps let flecks through.
#ifdef IS_SPRITE
    float gaps = 0.1;
#else
    vec2 across = vec2(environment.plants.sun_axes[0].w, environment.plants.sun_axes[1].w) + in_axes_m.xy;
    float gaps = smoothstep(0.55, 0.85, flat_noise(across).z + 0.6 * flat_noise(4.0 * across).z);
    gaps = QUALITY == 0 ? 0.1 : mix(gaps, 0.1, smoothstep(30.0, 100.0, length(from_eye_m)));
#endif
    float flecks = gaps * smoothstep(1.5, 6.0, behind_m.x);
    return mix(mix(mix(rows.x, rows.y, fract(texel.y)), 1.0, 0.8 * flecks), beyond, smoothstep(0.6, 1.0, away.z));
}
#endif
