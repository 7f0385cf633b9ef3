// The sky, and the air between the eye and the ground. See src/render/atmosphere.rs.

layout(set = 0, binding = 8) uniform sampler2D sky_table;

const vec3 RAYLEIGH_PER_M = vec3(5.8e-6, 13.6e-6, 33.1e-6);
const float MIE_PER_M = 2.2e-5;
const vec2 SCALE_HEIGHTS_M = vec2(8000.0, 1400.0);

// Directions below the horizon get the horizon's light.
vec3 sky_light(vec3 direction) {
    float facing = dot(direction.xz, scenery.to_sun.xz)
        * inversesqrt(dot(direction.xz, direction.xz) * dot(scenery.to_sun.xz, scenery.to_sun.xz) + 1e-20);
    vec2 place = sqrt(clamp(vec2(sqrt(max(0.5 - 0.5 * facing, 0.0)), direction.y), 0.0, 1.0));
    vec2 size = vec2(textureSize(sky_table, 0));
    return textureLod(sky_table, (place * (size - 1.0) + 0.5) / size, 0.0).rgb;
}

// Light from `from_eye_m` as it reaches the eye: dimmed, and veiled by what the air scatters.
vec3 through_air(vec3 light, vec3 from_eye_m) {
    float distance_m = length(from_eye_m);
    float low = max(min(eye_height_m(), eye_height_m() + from_eye_m.y), 0.0);
    vec2 climb = max(abs(from_eye_m.y) / SCALE_HEIGHTS_M, 1e-3);
    vec2 air_m = distance_m * exp(-low / SCALE_HEIGHTS_M) * (1.0 - exp(-climb)) / climb;
    vec3 kept = exp(-scenery.haze * (RAYLEIGH_PER_M * air_m.x + MIE_PER_M * air_m.y));
    vec3 direction = from_eye_m / distance_m;
    // Looking down, the eye is turned away from the glare around a low sun.
    vec3 horizon = sky_light(vec3(direction.x, 0.0, direction.z));
    vec3 veil = mix(sky_light(vec3(-scenery.to_sun.z, 0.0, scenery.to_sun.x)), horizon, dot(direction.xz, direction.xz));
    // The long way to the horizon reddens its light; nearer air is bluer and dimmer.
    veil *= mix(vec3(0.55, 0.62, 0.72), vec3(1.0), 1.0 - kept.r);
    return light * kept + veil * (1.0 - kept);
}
