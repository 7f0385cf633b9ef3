#version 450
// One light on one colour: the cheap reference.

#define PIXEL_IS_UNLIT
#include "atlas.glsl"
#include "view.glsl"
#include "environment.glsl"
#include "output.glsl"
#include "terrain_pixel.glsl"

const vec3 SRGB = vec3(0.77, 0.75, 0.69);

void main() {
    float shade = line_shade(terrain_wire(), CONTOURS ? read_ground(distance_to_pixel_m()).height_m : 0.0);
    discard_holes();
    vec2 within = clamp(from_eye_m.xz * projection.samples_per_m * square.z + square.xy, vec2(0.0), slope_bounds.zw);
    vec3 normal = normal_of(textureLod(slope_atlas, atlas_texel(slope_bounds.xy, within), 0.0).xy);
    float light = shade * (0.08 + max(dot(normal, to_sun_from(from_eye_m)), 0.0));
    // A square root is near enough to sRGB's curve, and far cheaper.
    target = vec4(ENCODING == ENCODED_HERE ? SRGB * sqrt(light) : SRGB * SRGB * light, 1.0);
}
