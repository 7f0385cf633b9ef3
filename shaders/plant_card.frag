#version 450
// A card of a mesh or of a tuft.

#include "plant_pixel.glsl"

void main() {
    vec4 card = QUALITY < 2 ? textureLod(plant_cards, on_card.xyz, round(textureQueryLod(plant_cards, on_card.xy).y - 0.4)) : texture(plant_cards, on_card.xyz, -0.4);
    if (card.a < 0.5 || dither() >= kept.a) {
        discard;
    }
    card.r *= clamp(on_card.w, 0.0, 1.0);
    write_plant(card, from_eye_m, normalize(facing.xyz), clamp(facing.w, 0.0, 1.0), 0.55 + 0.9 * card.b);
}
