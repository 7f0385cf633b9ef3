// Still water at one level. It is shaded over the ground and the sky, and writes no depth.

// A software rasteriser pays for a branch that no pixel takes.
layout(constant_id = 14) const bool HAS_WATER = false;

bool water_is_below_eye() { return HAS_WATER && environment.water_level_m < eye_height_m(); }

// The light along `direction`, which meets the surface and then, `path_m` on, the lit bed.
vec3 water_light(vec3 direction, vec3 bed_light, float path_m, float sun_share) {
    vec3 surface_m = direction * ((environment.water_level_m - eye_height_m()) / direction.y);
    float pixel_m = length(surface_m) / projection.focal_px * inversesqrt(max(-direction.y, 0.02));
    vec2 tilt = 0.02 * octave_noise(5, surface_m, pixel_m).xz + 0.03 * octave_noise(7, surface_m, pixel_m).xz;
    float breeze = 0.5 + 0.5 * octave_noise(1, surface_m, pixel_m).w;
    vec3 normal = normalize(vec3(tilt.x, 1.0, tilt.y));
    vec3 mirrored = reflect(direction, normal);
    // Ripples too small to see tilt the mirror toward the higher sky.
    mirrored = normalize(vec3(mirrored.x, abs(mirrored.y) + 0.05 + 0.05 * breeze, mirrored.z));
    float fresnel = 0.02 + 0.98 * pow(1.0 - clamp(0.06 - dot(direction, normal), 0.0, 1.0), 5.0);
    float tightness = mix(120.0, 1500.0, octave_weight(7, pixel_m));
    float glint = tightness / 2.0 * pow(max(dot(mirrored, environment.to_sun), 0.0), tightness);
    vec3 daylight = environment.skylight + environment.sunlight * sun_share * max(environment.to_sun.y, 0.0);
    vec3 clear = exp(-vec3(0.3, 0.07, 0.06) * path_m * (0.3 - 1.7 * direction.y));
    vec3 body = mix(vec3(0.004, 0.022, 0.04) * daylight, bed_light, clear);
    return through_air(mix(body, sky_light(mirrored) + environment.sunlight * sun_share * glint, fresnel), surface_m);
}
