// The light of a pixel of a plant or a stone.

#include "view.glsl"
#include "environment.glsl"
#include "output.glsl"
#include "weather.glsl"
#include "plant_shadow.glsl"
#define PLANT_STAGE in
#include "plant_varyings.glsl"

layout(binding = 44) uniform sampler2DArray plant_cards;

// `card` is a texel of src/render/nature/sheet.rs. `glint` is about 1, and differs from leaf to leaf.
void write_plant(vec4 card, vec3 point_m, vec3 normal, float shelter, float glint) {
    vec3 albedo = mix(tint.rgb, wood.rgb, card.g) * 2.0 * card.r;
    float sun_share = tint.a * plant_sunlight(point_m, veil.a, 1.0 - 0.9 * shelter);
    float toward = dot(normal, environment.to_sun);
    // Leaves face every way, and let light through.
    float through = max(dot(normalize(point_m), environment.to_sun), 0.0);
    float leaves = (0.18 + 0.62 * max(toward, -0.15) + 0.2 * through * through) * glint;
    vec3 sun = environment.sunlight * sun_share * mix(leaves, max(toward, 0.0), card.g);
    float sky_share = wood.a * (0.7 + 0.3 * normal.y) * (1.0 - 0.25 * shelter);
    vec3 daylight = environment.skylight + environment.sunlight * max(environment.to_sun.y, 0.0);
    vec3 bounce = (1.0 - sky_share) * 0.1 + forest_glow(point_m, shelter);
    vec3 light = albedo * (sun + 1.3 * environment.skylight * sky_share + bounce * daylight);
    write_color(tone_map(light * kept.rgb + veil.rgb));
}
