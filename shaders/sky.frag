#version 450
// The sky and the sun. Below the horizon lies open water, or else a plain lost in haze.

#include "view.glsl"
#include "environment.glsl"
#include "output.glsl"
#include "air.glsl"
#include "noise.glsl"
#include "water.glsl"

layout(location = 0) in vec2 screen;

const float SUN_RADIUS = 0.0047;

void main() {
    vec3 direction = normalize(ray_through(screen));
    vec3 light = sky_light(direction);
    if (direction.y > -1e-6) {
        float off_sun = distance(direction, environment.to_sun);
        float disc = clamp((SUN_RADIUS - off_sun) * projection.focal_px + 0.5, 0.0, 1.0);
        light += environment.sunlight * (200.0 * disc + 1.5 * exp(-off_sun * 70.0));
    } else if (water_is_below_eye()) {
        light = water_light(direction, vec3(0.0), 1e4, 1.0);
    } else {
        vec3 daylight = environment.skylight + environment.sunlight * max(environment.to_sun.y, 0.0);
        float drop_m = max(eye_height_m() - environment.height_range_m.x, 1.0);
        vec3 plain = veiled(vec3(0.085, 0.1, 0.115) * daylight, direction * (drop_m / -direction.y), 1.0, light, light);
        light = mix(plain, light, exp(direction.y * 12.0));
    }
    write_color(tone_map(light));
}
