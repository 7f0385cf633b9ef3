#version 450
// The depths of a sprite.

#define CASTS_SHADOWS
#include "view.glsl"
#include "environment.glsl"
#include "plant_shadow.glsl"
#define PLANT_STAGE in
#include "plant_varyings.glsl"

layout(binding = 44) uniform sampler2DArray plant_cards;

void main() {
    vec4 card = textureLod(plant_cards, on_card.xyz, round(on_card.w));
    if (card.a < 0.5 || abs(facing.x) > 1.0) {
        discard;
    }
    gl_FragDepth = clamp(0.5 + 0.5 * (facing.z - facing.w * (2.0 * card.b - 1.0)) / CASCADE_DEPTH, 0.0, 1.0);
}
