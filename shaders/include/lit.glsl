// The ground under sun and sky, seen through water and air.

#include "air.glsl"
#include "water.glsl"
#include "mirror.glsl"
#include "nature.glsl"
#include "colors.glsl"
#include "object_shadow.glsl"
#include "plant_shadow.glsl"

// The light that leaves the ground at `from_eye_m`, and in `a` the share of the sunlight that reaches it.
vec4 ground_light(Ground ground, float distance_m) {
    Material material = surface(ground, distance_m, pixel_on_ground_m(ground, distance_m));

    float sun_share = smoothstep(-0.7, 0.7, ground.sun_clearance) * object_sunlight(from_eye_m, vec3(0.0)) * cloud_sunlight(from_eye_m);
    float under_plants = HAS_NATURE ? plant_sunlight(from_eye_m, 0.0, 1.0 - 0.85 * material.shelter) : 1.0;
    vec3 to_sun = to_sun_from(from_eye_m);
    vec3 sun = environment.sunlight * sun_share * under_plants * max(dot(material.normal, to_sun), 0.0);
    float sky_share = ground.openness * (0.65 + 0.35 * material.normal.y) * (1.0 - 0.25 * material.shelter);
    // Where the ground hides the sky, it gives back some of the daylight that falls on it.
    vec3 daylight = environment.skylight + environment.sunlight * max(to_sun.y, 0.0);
    vec3 bounce = daylight * ((1.0 - sky_share) * (0.08 + 0.3 * material.albedo) + (HAS_NATURE ? forest_glow(from_eye_m, material.shelter) : vec3(0.0)));
    return vec4(material.albedo * (sun + 1.3 * environment.skylight * sky_share + bounce), sun_share);
}

vec3 lit_color(vec3 seen_m) {
    float distance_m = length(seen_m);
    vec3 direction = seen_m / distance_m;
    Ground own;
    vec4 light;
    vec4 shore = vec4(0.0);
    // A second round shades what water mirrors.
    for (bool is_own = true; ; is_own = false) {
        Ground ground = read_ground(distance_m);
        vec4 next = ground_light(ground, distance_m);
        if (is_own) {
            own = ground;
            light = next;
        }
        if (!HAS_NATURE || QUALITY == 0 || !water_is_below_eye()) {
            break;
        }
        if (!is_own) {
            shore = vec4(through_air(next.rgb, from_eye_m, next.a), 1.0);
        }
        Wave wave = wave_along(direction);
        vec3 mirrored = reflect(wave.direction, wave.normal);
        mirrored.y = abs(mirrored.y) + 0.004;
        float along_m = mirrored_ground_m(wave.from_eye_m, mirrored, is_own && direction.y < 0.0 && own.height_m < environment.water_level_m);
        if (along_m == 0.0) {
            break;
        }
        from_eye_m = wave.from_eye_m + mirrored * along_m;
        distance_m = distance_to_pixel_m();
    }
    // A sea that is stored as its own level has no bed to show.
    float depth_m = environment.water_level_m - own.height_m;
    depth_m += HAS_WATER && depth_m > 0.0 && abs(own.height_m) < 1e-3 ? 40.0 : 0.0;
    return tone_map(through_water_and_air(light.rgb, own.from_eye_m, direction, depth_m, light.a, shore));
}
