// The ground under sun and sky, seen through water and air.

layout(constant_id = 9) const int QUALITY = 1;

#include "air.glsl"
#include "noise.glsl"
#include "water.glsl"
#include "nature.glsl"
#include "colors.glsl"
#include "object_shadow.glsl"

vec3 lit_color(Ground ground, float distance_m) {
    vec3 direction = from_eye_m / distance_m;
    float pixel_m = distance_m / projection.focal_px * inversesqrt(max(abs(dot(direction, ground.normal)), 0.08));
    Material material = surface(ground, distance_m, pixel_m);

    float sun_share = smoothstep(-0.7, 0.7, ground.sun_clearance) * object_sunlight(from_eye_m, vec3(0.0)) * cloud_sunlight(from_eye_m);
    vec3 sun = environment.sunlight * sun_share * max(dot(material.normal, environment.to_sun), 0.0);
    float sky_share = ground.openness * (0.65 + 0.35 * material.normal.y);
    // Where the ground hides the sky, it gives back some of the daylight that falls on it.
    vec3 daylight = environment.skylight + environment.sunlight * max(environment.to_sun.y, 0.0);
    vec3 bounce = (1.0 - sky_share) * daylight * (0.08 + 0.3 * material.albedo);
    vec3 light = material.albedo * (sun + 1.3 * environment.skylight * sky_share + bounce);

    // A sea that is stored as its own level has no bed to show.
    float depth_m = environment.water_level_m - ground.height_m;
    depth_m += HAS_WATER && depth_m > 0.0 && abs(ground.height_m) < 1e-3 ? 40.0 : 0.0;
    return tone_map(through_water_and_air(light, ground.from_eye_m, direction, depth_m, sun_share));
}
