#version 450
// A side of the block: soil over bedded rock, up to the ground.

#define PIXEL_IS_ON_TERRAIN
#include "atlas.glsl"
#include "view.glsl"
#include "environment.glsl"
#include "output.glsl"
#include "ground.glsl"
#include "air.glsl"
#include "water.glsl"

void main() {
    float distance_m = distance_to_pixel_m();
    float pixel_m = distance_m / projection.focal_px;
    float height_m = eye_height_m() + from_eye_m.y;
    Spot spot = spot_at(int(ground_level(distance_m)), 0);
    // The mesh may lie as far over the ground as its bound allows.
    float under_m = height_at(spot) * params.exaggeration + projection.max_error_px * pixel_m - height_m;
    if (under_m < 0.0 || (HAS_HOLES && read_spot(mask_atlas, spot).x < 0.5) || (water_is_below_eye() && height_m < environment.water_level_m)) {
        discard;
    }
    float relief_m = environment.summits_m.y - environment.summits_m.x;
    float bed = (height_m + 0.25 * under_m) / relief_m;
    float beds = 0.2 * flat_noise(vec2(9.0 * bed, 0.5)).z + 0.14 * flat_noise(vec2(47.0 * bed, 3.5)).z * wave_weight(47.0 / relief_m, pixel_m);
    vec3 albedo = mix(vec3(0.07, 0.055, 0.04), vec3(0.17, 0.145, 0.115) * (1.0 + beds), smoothstep(0.0, 0.03, under_m / relief_m));
    vec3 daylight = environment.skylight + environment.sunlight * max(environment.to_sun.y, 0.0);
    vec3 light = albedo * (environment.sunlight * max(dot(grid.xyz, environment.to_sun), 0.0) + 0.7 * environment.skylight + 0.1 * daylight);
    write_color(tone_map(through_water_and_air(light, from_eye_m, normalize(seen_of(from_eye_m)), -1.0, 1.0, vec4(0.0))));
}
