// Still water at one level. It is shaded over the ground and the sky, and writes no depth.

// A software rasteriser pays for a branch that no pixel takes.
layout(constant_id = 14) const bool HAS_WATER = false;

layout(constant_id = 28) const bool IS_SUBMERGED = false;

const vec3 WATER_PER_M = vec3(0.3, 0.07, 0.06);

bool water_is_below_eye() { return HAS_WATER && !IS_SUBMERGED; }

// The surface where a ray meets it.
struct Wave {
    vec3 from_eye_m;
    // The ray's, in the axes that are level there.
    vec3 direction;
    float pixel_m;
    vec3 normal;
    // Above 0 on crests.
    float rise;
    float breeze;
};

// Waves are a slice of solid noise, which sinks as time passes.
vec4 moving_noise(int octave, float cells_per_second, vec3 from_eye_m, float pixel_m) {
    vec4 origin = environment.noise_origins[octave];
    origin.y += mod(cells_per_second * environment.seconds, 256.0);
    return placed_noise(origin, (octave & 1) == 1, from_eye_m, pixel_m);
}

Meeting water_along(vec3 direction) { return meeting_of(projection.bend, direction, environment.water_level_m - eye_height_m()); }

Wave wave_along(vec3 direction) {
    float distance_m = water_along(direction).distance_m;
    vec3 surface_m = point_seen_at(direction * distance_m);
    if (EARTH != FLAT) {
        surface_m.y = environment.water_level_m - eye_height_m();
        direction = levelled(projection.bend, surface_m.xz, direction);
        direction.y = min(direction.y, -1e-5);
    }
    float pixel_m = abs(distance_m) / projection.focal_px * inversesqrt(max(-direction.y, 0.02));
    vec4 swell = moving_noise(5, 0.5, surface_m, pixel_m);
    vec4 ripples = moving_noise(7, 1.25, surface_m, pixel_m);
    vec2 tilt = 0.012 * octave_noise(3, surface_m, pixel_m).xz + 0.025 * swell.xz + 0.03 * ripples.xz;
    float breeze = 0.5 + 0.5 * octave_noise(1, surface_m, pixel_m).w;
    float rise = swell.w + ripples.w;
    if (HAS_NATURE) {
        vec4 wavelets = moving_noise(8, 2.0, surface_m, pixel_m);
        tilt = (0.3 + 0.4 * breeze) * (tilt + 0.035 * wavelets.xz);
        rise = 0.6 * rise - 2.0 * abs(wavelets.w) * (1.0 + moving_noise(10, 4.0, surface_m, pixel_m).w);
    }
    return Wave(surface_m, direction, pixel_m, normalize(vec3(tilt.x, 1.0, tilt.y)), rise, breeze);
}

// The light along `direction`, which meets the surface and then, `depth_m` under it, the lit bed. `shore` is
// the light of the ground that the surface mirrors, and how much of the sky that hides.
vec3 water_light(vec3 direction, vec3 bed_light, float depth_m, float sun_share, vec4 shore) {
    Wave wave = wave_along(direction);
    direction = wave.direction;
    vec3 to_sun = to_sun_from(wave.from_eye_m);
    vec3 normal = wave.normal;
    vec3 mirrored = reflect(direction, normal);
    // Ripples too small to see tilt the mirror toward the higher sky.
    mirrored = normalize(vec3(mirrored.x, abs(mirrored.y) + 0.05 + 0.05 * wave.breeze, mirrored.z));
    float fresnel = 0.02 + 0.98 * pow(1.0 - clamp(0.06 - dot(direction, normal), 0.0, 1.0), 5.0);
    float tightness = mix(120.0, 1500.0, octave_weight(7, wave.pixel_m));
    float glint = tightness / 2.0 * pow(max(dot(mirrored, to_sun), 0.0), tightness);
    // A glint that passed white would have no shape left.
    glint /= 1.0 + 0.8 * glint * fresnel;
    // A map's rays are parallel, so its glint would cover all the water.
    mat4 clip = projection.clip_from_world;
    glint = vec3(clip[0].w, clip[1].w, clip[2].w) == vec3(0.0) ? 0.0 : glint;
    vec3 daylight = environment.skylight + environment.sunlight * sun_share * max(to_sun.y, 0.0);
    vec3 clear = exp(WATER_PER_M * (depth_m / direction.y * (0.3 - 1.7 * direction.y)));
    vec3 body = mix(vec3(0.004, 0.022, 0.04) * daylight, bed_light, clear);
    float foam = smoothstep(0.22, 0.04, depth_m + 0.07 * (HAS_NATURE ? 1.5 : wave.rise)) * smoothstep(-0.5, 0.7, wave.rise);
    body = mix(body, 0.5 * daylight, 0.6 * foam);
    vec3 above = mix(sky_light(mirrored) + environment.sunlight * sun_share * glint, shore.rgb, shore.a);
    return through_air(mix(body, above, fresnel), wave.from_eye_m, 1.0);
}

// What an eye under the surface sees along `direction`, of light that comes from `distance_m` away.
vec3 submerged(vec3 light, vec3 direction, float distance_m) {
    float depth_m = environment.water_level_m - eye_height_m();
    float to_surface_m = direction.y > 0.0 ? depth_m / direction.y : 1e9;
    vec3 daylight = environment.skylight + environment.sunlight * max(environment.to_sun.y, 0.0);
    vec3 murk = vec3(0.006, 0.05, 0.07) * daylight * exp(-0.3 * WATER_PER_M * depth_m) * (1.0 + 0.7 * direction.y);
    if (to_surface_m < distance_m) {
        // The whole sky is squeezed into a cone, and around that the surface is a mirror.
        float ripples = octave_noise(7, direction * to_surface_m, to_surface_m / projection.focal_px).w;
        light = mix(1.5 * murk, 0.5 * daylight, smoothstep(0.62, 0.7, direction.y + 0.05 * ripples));
    } else {
        light *= exp(-0.3 * WATER_PER_M * (depth_m - direction.y * distance_m));
    }
    return mix(murk, light, exp(-WATER_PER_M * min(distance_m, to_surface_m)));
}

// The light of a point that lies `depth_m` under the surface, or over it, as it reaches the eye.
vec3 through_water_and_air(vec3 light, vec3 from_eye_m, vec3 direction, float depth_m, float sun_share, vec4 shore) {
    if (IS_SUBMERGED) {
        return submerged(light, direction, length(from_eye_m));
    }
    if (HAS_WATER && EARTH != FLAT && (EARTH == REGION || eye_height_m() < 2e4)) {
        // The sea's bulge hides what lies beyond its horizon.
        Meeting sea = water_along(direction);
        bool is_beyond = sea.meets && length(way_to(from_eye_m)) > sea.lowest_m;
        depth_m = is_beyond ? 1e4 : depth_m;
        sun_share = is_beyond ? 1.0 : sun_share;
    }
    if (HAS_WATER && depth_m > 0.0 && direction.y < 0.0) {
        return water_light(direction, light, depth_m, sun_share, shore);
    }
    return through_air(light, from_eye_m, sun_share);
}
