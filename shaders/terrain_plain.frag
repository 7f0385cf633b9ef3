#version 450
// One light on one colour: the cheap reference.

#include "atlas.glsl"
#include "view.glsl"
#include "environment.glsl"
#include "output.glsl"
#include "terrain_pixel.glsl"

const vec3 SRGB = vec3(0.77, 0.75, 0.69);

void main() {
    float shade = line_shade();
    if (HAS_HOLES) {
        discard_holes(spot_at(nearest_shading_level(dot(from_eye_m, from_eye_m)), 0));
    }
    vec2 place = clamp(grid.zw, slope_bounds.xy, slope_bounds.zw);
    vec3 normal = normal_of(textureLod(slope_atlas, place, 0.0).xy);
    float light = shade * (0.08 + max(dot(normal, environment.to_sun), 0.0));
    // A square root is near enough to sRGB's curve, and far cheaper.
    target = vec4(ENCODING == ENCODED_HERE ? SRGB * sqrt(light) : SRGB * SRGB * light, 1.0);
}
