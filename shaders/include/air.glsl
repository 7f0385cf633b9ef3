// The sky, and the air between the eye and the ground. See src/render/atmosphere.rs.

layout(binding = 8) uniform sampler2D sky_table;

const vec3 RAYLEIGH_PER_M = vec3(5.8e-6, 13.6e-6, 33.1e-6);
const float MIE_PER_M = 1.2e-5;
const vec2 SCALE_HEIGHTS_M = vec2(8000.0, 1400.0);

vec3 sky_texel(vec2 place) {
    vec2 size = vec2(textureSize(sky_table, 0));
    return textureLod(sky_table, (place * (size - 1.0) + 0.5) / size, 0.0).rgb;
}

// Directions below the horizon get the horizon's light.
vec3 sky_light(vec3 direction) {
    float facing = dot(direction.xz, environment.to_sun.xz)
        * inversesqrt(dot(direction.xz, direction.xz) * dot(environment.to_sun.xz, environment.to_sun.xz) + 1e-20);
    return sky_texel(sqrt(clamp(vec2(sqrt(max(0.5 - 0.5 * facing, 0.0)), direction.y), 0.0, 1.0)));
}

// Light from `from_eye_m` as it reaches the eye: dimmed, and veiled by what the air scatters.
// The air before ground that is in shadow lies mostly in shadow too.
vec3 through_air(vec3 light, vec3 from_eye_m, float sun_share) {
    float distance_m = length(from_eye_m);
    float low = max(min(eye_height_m(), eye_height_m() + from_eye_m.y), 0.0);
    vec2 climb = max(abs(from_eye_m.y) / SCALE_HEIGHTS_M, 1e-3);
    vec2 air_m = distance_m * exp(-low / SCALE_HEIGHTS_M) * (1.0 - exp(-climb)) / climb;
    vec3 kept = exp(-environment.haze * (RAYLEIGH_PER_M * air_m.x + MIE_PER_M * air_m.y));
    // The horizon at the same angle from the sun has the colour of a very long way through the air.
    float turn = sqrt(sqrt(max(0.5 - 0.5 * dot(from_eye_m, environment.to_sun) / distance_m, 0.0)));
    vec3 direction = from_eye_m / distance_m;
    vec3 far = sky_light(vec3(direction.x, 0.0, direction.z));
    vec3 near = mix(sky_texel(vec2(0.85, 0.0)), sky_texel(vec2(turn, 0.0)), 0.15 + 0.3 * sun_share);
    // Nearer air is bluer and dimmer.
    near = mix(near, vec3(near.b), 0.5) * vec3(0.72, 0.76, 0.82);
    vec3 veil = mix(near, far, (1.0 - kept.g) * (1.0 - kept.r) * dot(direction.xz, direction.xz));
    return light * kept + veil * (1.0 - kept);
}

vec3 through_air(vec3 light, vec3 from_eye_m) { return through_air(light, from_eye_m, 1.0); }
