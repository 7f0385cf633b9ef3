// One layer of clouds, and mist in the valleys. See src/render/weather.rs.

#include "noise.glsl"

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
    // Clouds gather in fields.
    vec3 sum = vec3(0.0, 0.0, 1.7 * environment.weather.cover - 0.8 + 0.3 * flat_noise(0.125 * point).z);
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
    return 1.0 - 0.78 * smoothstep(-0.03, 0.22, cloud_at(from_eye_m.xz + across_m, blur_m, QUALITY == 0 ? 1 : 4).z);
}

// A cloud rises this far from its flat base for each unit of its thickness.
const float CLOUD_TOWER_M = 1100.0;

// The sunlight that a cloud gives toward the eye, the skylight, and how much it covers.
vec3 cloud_from_above(vec3 direction, float distance_m) {
    vec3 cloud = cloud_at(direction.xz * distance_m, 2.0 * distance_m / projection.focal_px * inversesqrt(max(-direction.y, 0.004)), QUALITY == 0 ? 4 : 7);
    float lit = clamp(0.7 - 0.3 * dot(cloud.xy, environment.to_sun.xz), 0.0, 1.2) * (0.6 + 0.5 * cloud.z);
    return vec3(0.6 * lit * lit + 0.12 * lit, 0.6, smoothstep(0.0, 1.0, 1.0 - exp(-9.0 * max(cloud.z, 0.0))));
}

// The ray is followed up through the clouds' smooth form, and billows are laid over where it meets that.
vec3 cloud_from_below(vec3 direction, float distance_m) {
    const int SLICES = QUALITY == 0 ? 3 : QUALITY == 1 ? 6 : 16;
    float steepness = max(direction.y, 0.004);
    float slice = min(0.6, 3200.0 * steepness / CLOUD_TOWER_M) / float(SLICES);
    float pixel_m = distance_m / projection.focal_px;
    // The cloud and the rise where the ray enters, weighted, and how deep inside it ever is.
    vec4 met = vec4(0.0);
    float weights = 0.0;
    float deepest = -1.0;
    for (int index = 0; index < SLICES; index++) {
        float rise = float(index) * slice;
        vec3 cloud = cloud_at(direction.xz * (distance_m + rise * CLOUD_TOWER_M / steepness), pixel_m / steepness, 3);
        float inside = cloud.z - rise * (0.1 + 1.2 * rise);
        float weight = max(smoothstep(-0.2, 0.16, inside) - weights, 0.0);
        met += weight * vec4(cloud, rise);
        weights += weight;
        deepest = max(deepest, inside);
    }
    met /= max(weights, 1e-5);
    vec3 met_m = direction * (distance_m + met.w * CLOUD_TOWER_M / steepness);
    vec3 point = 8.0 * (vec3(environment.weather.origin, 0.0).xzy + vec3(met_m.x, met.w * CLOUD_TOWER_M, met_m.z) * environment.weather.waves_per_m);
    float width = 8.0 * pixel_m * environment.weather.waves_per_m;
    vec4 billows = vec4(0.0);
    for (int octave = 0; octave < 2 + QUALITY && deepest > -0.2; octave++) {
        billows += lattice_noise(point) * (exp2(-0.65 * float(octave)) * smoothstep(0.5, 0.15, width));
        point = 3.0 * TURN * point;
        width *= 3.0;
    }
    float thickness = max(deepest + 0.085 * billows.w, 0.0);
    float through = exp(-5.0 * thickness);
    float sunward = clamp(0.6 - 0.25 * dot(met.xy, environment.to_sun.xz) - 0.07 * dot(billows.xyz, environment.to_sun), 0.0, 1.1);
    float lit = mix(0.12 + 0.72 * through - 0.05 * billows.w + 0.14 * (sunward - 0.6), 0.45 + 0.65 * sunward, smoothstep(0.0, 1.5 * slice + 0.04, met.w + 0.015 * billows.w));
    float lining = pow(max(dot(direction, environment.to_sun), 0.0), 12.0) * through * through;
    return vec3(0.6 * lit * lit + 0.12 * lit + lining, 0.55 + 0.25 * through, smoothstep(0.0, 1.0, 1.0 - exp(-16.0 * thickness)));
}

// The light of the clouds along a ray that meets their base at `distance_m`, and how much they cover.
vec4 cloud_light(vec3 direction, float distance_m) {
    vec3 shares = IS_OVER_CLOUDS ? cloud_from_above(direction, distance_m) : cloud_from_below(direction, distance_m);
    vec3 light = environment.sunlight * vec3(0.9, 1.0, 1.15) * shares.x + environment.skylight * shares.y;
    // Each cloud comes in gently as the eye passes through the layer.
    return vec4(light, shares.z * smoothstep(0.0, 150.0, abs(cloud_rise_m())));
}

// Mist thickens steadily under its top, so its depth along a ray has a closed form.
vec3 misted(vec3 light, vec3 from_eye_m, float sun_share) {
    if (!HAS_MIST) {
        return light;
    }
    float distance_m = length(from_eye_m);
    float swell = QUALITY == 0 ? 0.0 : cloud_at(2.0 * from_eye_m.xz, 30.0 * distance_m / projection.focal_px, 3).z - 1.7 * environment.weather.cover + 0.8;
    float under_m = environment.weather.mist_top_m + environment.weather.mist_swell_m * swell - eye_height_m();
    vec2 ends_m = max(vec2(under_m, under_m - from_eye_m.y), 0.0);
    float wet_share = min(ends_m.x, ends_m.y) > 0.0 ? 1.0 : (ends_m.x + ends_m.y) / max(abs(from_eye_m.y), 1e-3);
    float depth = environment.weather.mist_per_m2 * distance_m * wet_share * 0.5 * (ends_m.x + ends_m.y);
    float glow = 0.1 + 0.25 * max(environment.to_sun.y, 0.0) + 0.35 * pow(max(dot(from_eye_m, environment.to_sun) / distance_m, 0.0), 6.0);
    vec3 own = environment.skylight * 0.85 + environment.sunlight * glow * (0.55 + 0.45 * sun_share);
    return mix(own, light, exp(-depth));
}
