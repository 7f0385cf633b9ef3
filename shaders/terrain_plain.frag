#version 450
// One light on one colour: the cheap reference.

#include "atlas.glsl"
#include "view.glsl"
#include "scenery.glsl"
#include "output.glsl"
#include "ground.glsl"

void main() {
    float shade = line_shade();
    // The exponent of a float is its logarithm, rounded down.
    float reaches_squared = dot(from_eye_m, from_eye_m) / (projection.texel_reach_m * projection.texel_reach_m);
    Spot spot = spot_at(clamp(((floatBitsToInt(reaches_squared) >> 23) - 125) >> 1, 0, ROOT_LEVEL));
    vec3 normal = normal_of(read_spot(slope_atlas, spot).xy);
    discard_holes(spot);
    write_color(vec3(0.56, 0.52, 0.44) * shade * (0.08 + max(dot(normal, scenery.to_sun), 0.0)));
}
