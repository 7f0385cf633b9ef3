// One layer of clouds, and mist in the valleys. See src/render/weather.rs.

// A software rasteriser pays for a branch that no pixel takes.
layout(constant_id = 25) const bool HAS_CLOUDS = false;
layout(constant_id = 26) const bool IS_OVER_CLOUDS = false;
layout(constant_id = 27) const bool HAS_MIST = false;

// The gradient in xy and the value, from -1 to 1, in z. The lattice wraps at 256.
vec3 flat_noise(vec2 point) {
    vec2 cell = floor(point);
    vec2 f = point - cell;
    uvec4 seeds = ((uvec4(ivec2(cell).xxyy + ivec4(0, 1, 0, 1)) & 255u) + 1u) * uvec2(0x8da6b343u, 0xd8163841u).xxyy;
    seeds = (seeds ^ seeds >> 15) * 0x2c1b3c6du;
    vec4 values = vec4(ivec4(seeds.xyxy * (seeds.zzww | 1u))) / 2147483648.0;
    vec2 ease = f * f * (3.0 - 2.0 * f);
    vec2 dy = values.zw - values.xy;
    vec2 ends = values.xy + dy * ease.y;
    return vec3(vec2(ends.y - ends.x, mix(dy.x, dy.y, ease.x)) * 6.0 * f * (1.0 - f), mix(ends.x, ends.y, ease.x));
}

// The clouds' slope and thickness over a point, which is below 0 in the clear. Waves that are
// shorter than `blur_m` fade out.
vec3 cloud_at(vec2 from_eye_m, float blur_m, int octaves) {
    // Whole numbers keep the period.
    const mat2 NEXT = mat2(2.0, 1.0, -1.0, 2.0);
    vec2 point = environment.weather.origin + from_eye_m * environment.weather.waves_per_m;
    float blur = blur_m * environment.weather.waves_per_m;
    vec3 sum = vec3(0.0, 0.0, 1.7 * environment.weather.cover - 0.8);
    mat2 back = mat2(1.0);
    float size = 0.62;
    for (int octave = 0; octave < octaves; octave++) {
        vec3 noise = flat_noise(point) * (size * smoothstep(0.9, 0.3, blur));
        sum += vec3(noise.xy * back, noise.z);
        point = NEXT * point + 0.37;
        back = NEXT * back * 0.8;
        blur *= 2.236;
        size *= 0.55;
    }
    return sum;
}

float cloud_rise_m() { return environment.weather.cloud_height_m - eye_height_m(); }

// The share of the sunlight that the clouds let through to a point.
float cloud_sunlight(vec3 from_eye_m) {
    if (!HAS_CLOUDS) {
        return 1.0;
    }
    vec2 across_m = environment.to_sun.xz * ((cloud_rise_m() - from_eye_m.y) / max(environment.to_sun.y, 0.02));
    float blur_m = length(from_eye_m) / projection.focal_px;
    return 1.0 - 0.85 * smoothstep(-0.03, 0.22, cloud_at(from_eye_m.xz + across_m, blur_m, 4).z);
}

// The light of the cloud at a point of its layer, and how much it covers.
vec4 cloud_light(vec3 direction, float distance_m) {
    float steepness = max(abs(direction.y), 0.004);
    vec3 cloud = cloud_at(direction.xz * distance_m, distance_m / projection.focal_px * inversesqrt(steepness) * 2.0, 7);
    float thickness = max(cloud.z, 0.0);
    // Seen at a slant, a cloud shows the side that faces the eye, and hides more of the gaps.
    float side = clamp(0.45 * dot(cloud.xy, direction.xz), 0.0, 1.0);
    float sunward = clamp(0.7 - 0.3 * dot(cloud.xy, environment.to_sun.xz), 0.0, 1.2);
    float through = exp(-3.2 * thickness);
    float lit = IS_OVER_CLOUDS ? sunward * (0.6 + 0.5 * thickness) : mix(0.07 + 0.6 * through, 0.8, side * (0.3 + 0.7 * through)) * (0.35 + 0.75 * sunward);
    float lining = pow(max(dot(direction, environment.to_sun), 0.0), 12.0) * through * through;
    vec3 light = environment.sunlight * vec3(0.9, 1.0, 1.15) * (0.6 * lit * lit + 0.12 * lit + lining) + environment.skylight * (0.5 + 0.3 * through);
    // Each cloud comes in gently as the eye passes through the layer.
    float cover = smoothstep(0.0, 1.0, 1.0 - exp(-9.0 * thickness)) * smoothstep(0.0, 150.0, abs(cloud_rise_m()));
    return vec4(light, cover);
}

// Mist thickens steadily under its top, so its depth along a ray has a closed form.
vec3 misted(vec3 light, vec3 from_eye_m, float sun_share) {
    if (!HAS_MIST) {
        return light;
    }
    float distance_m = length(from_eye_m);
    float swell = cloud_at(2.0 * from_eye_m.xz, 30.0 * distance_m / projection.focal_px, 3).z - 1.7 * environment.weather.cover + 0.8;
    float under_m = environment.weather.mist_top_m + environment.weather.mist_swell_m * swell - eye_height_m();
    vec2 ends_m = max(vec2(under_m, under_m - from_eye_m.y), 0.0);
    float wet_share = min(ends_m.x, ends_m.y) > 0.0 ? 1.0 : (ends_m.x + ends_m.y) / max(abs(from_eye_m.y), 1e-3);
    float depth = environment.weather.mist_per_m2 * distance_m * wet_share * 0.5 * (ends_m.x + ends_m.y);
    float glow = 0.1 + 0.25 * max(environment.to_sun.y, 0.0) + 0.35 * pow(max(dot(from_eye_m, environment.to_sun) / distance_m, 0.0), 6.0);
    vec3 own = environment.skylight * 0.85 + environment.sunlight * glow * (0.55 + 0.45 * sun_share);
    return mix(own, light, exp(-depth));
}
