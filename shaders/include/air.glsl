// The sky, and the air between the eye and the ground. See src/render/atmosphere.rs.

#include "weather.glsl"

layout(binding = 8) uniform sampler2D sky_table;

const vec3 RAYLEIGH_PER_M = vec3(5.8e-6, 13.6e-6, 33.1e-6);
const float MIE_PER_M = 1.2e-5;
const vec2 SCALE_HEIGHTS_M = vec2(8000.0, 1400.0);

// The sky's table and the horizon's polynomial take the angle from the sun in this form.
float turn_of(float cosine) { return sqrt(sqrt(clamp(0.5 - 0.5 * cosine, 0.0, 1.0))); }

float turn_in_plan(vec3 direction) {
    return turn_of(dot(direction.xz, environment.to_sun.xz)
        * inversesqrt(dot(direction.xz, direction.xz) * dot(environment.to_sun.xz, environment.to_sun.xz) + 1e-20));
}

// Directions below the horizon get the horizon's light.
vec3 sky_light(vec3 direction) {
    vec2 place = vec2(turn_in_plan(direction), sqrt(clamp(direction.y, 0.0, 1.0)));
    vec2 size = vec2(textureSize(sky_table, 0));
    return textureLod(sky_table, (place * (size - 1.0) + 0.5) / size, 0.0).rgb;
}

// The table's lowest row at two turns, in Newton's form: each term has its node in `w`.
mat2x3 horizon_light(vec2 turns) {
    mat2x3 light = mat2x3(0.0);
    for (int index = HORIZON_TERMS - 1; index >= 0; index--) {
        vec4 term = environment.horizon_light[index];
        light = mat2x3(light[0] * (turns.x - term.w) + term.rgb, light[1] * (turns.y - term.w) + term.rgb);
    }
    return light;
}

// Light from `from_eye_m` as it reaches the eye: dimmed, and veiled by what the air scatters.
// The air before ground that is in shadow lies mostly in shadow too. `far` is the horizon beyond the
// point, and `level` the horizon at the same angle from the sun.
vec3 veiled(vec3 light, vec3 from_eye_m, float sun_share, vec3 far, vec3 level) {
    float distance_m = length(from_eye_m);
    // The mean density along the way, which near the eye's own height is the eye's.
    float ground_m = max(eye_height_m() + from_eye_m.y, 0.0);
    vec2 climb = (ground_m - max(eye_height_m(), 0.0)) / SCALE_HEIGHTS_M;
    vec2 thinning = (environment.eye_air - exp(-ground_m / SCALE_HEIGHTS_M)) / climb;
    vec2 air_m = distance_m * mix(thinning, environment.eye_air, lessThan(abs(climb), vec2(2e-3)));
    vec3 kept = exp(-environment.haze * (RAYLEIGH_PER_M * air_m.x + MIE_PER_M * air_m.y));
    vec3 direction = from_eye_m / distance_m;
    vec3 near = mix(environment.near_veil, level, 0.15 + 0.3 * sun_share);
    // Nearer air is bluer and dimmer.
    near = mix(near, vec3(near.b), 0.5) * vec3(0.72, 0.76, 0.82);
    vec3 veil = mix(near, far, (1.0 - kept.g) * (1.0 - kept.r) * dot(direction.xz, direction.xz));
    return light * kept + veil * (1.0 - kept);
}

// Light from beyond the layer of clouds, or from the sky. `far` and `level` are those of `veiled`.
vec3 clouded(vec3 light, vec3 direction, vec3 far, vec3 level) {
    float distance_m = min(abs(cloud_rise_m() / direction.y), 1e6) + 1.0;
    vec4 cloud = cloud_light(direction, distance_m);
    float cover = cloud.a * step(0.0, direction.y * cloud_rise_m()) * smoothstep(3e5, 5e4, distance_m);
    return mix(light, veiled(cloud.rgb, direction * distance_m, 1.0, far, level), cover);
}

// The point over flat ground that has as much air before it as one on a globe.
vec3 behind_like_air_m(vec3 from_eye_m) {
    vec3 seen_m = seen_of(from_eye_m);
    float descent = -levelled(projection.bend, from_eye_m.xz, normalize(seen_m)).y;
    float path_m = max(length(seen_m), abs(from_eye_m.y) / max(descent, 0.03));
    return vec3(normalize(seen_m.xz + 1e-9) * sqrt(max(path_m * path_m - from_eye_m.y * from_eye_m.y, 0.0)), from_eye_m.y).xzy;
}

// The share of the sky's daylight that there is at a point, toward a globe's night side.
float dusk_at(vec3 from_eye_m) {
    vec2 days = 0.01 + smoothstep(-0.12, 0.15, vec2(to_sun_from(from_eye_m).y, environment.daylight_sine));
    return min(days.x / days.y, 1.0);
}

vec3 through_air(vec3 light, vec3 from_eye_m, float sun_share) {
    float dusk = EARTH == GLOBE ? dusk_at(from_eye_m) : 1.0;
    from_eye_m = EARTH == GLOBE ? behind_like_air_m(from_eye_m) : from_eye_m;
    vec3 direction = normalize(from_eye_m);
    mat2x3 horizon = horizon_light(vec2(turn_in_plan(direction), turn_of(dot(direction, environment.to_sun))));
    light = veiled(misted(light, from_eye_m, sun_share), from_eye_m, sun_share, horizon[0], horizon[1]);
    return dusk * (IS_OVER_CLOUDS ? clouded(light, direction, horizon[0], horizon[1]) : light);
}
