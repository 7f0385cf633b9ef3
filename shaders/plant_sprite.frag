#version 450
// A sprite, lit as the crown that its depths describe.

#define IS_SPRITE
#include "plant_pixel.glsl"

layout(location = 7) flat in vec4 depth_m;

void main() {
    float layer = floor(on_card.z + 0.3 + 0.4 * other_dither());
    vec4 card = textureLod(plant_cards, vec3(on_card.xy, layer), QUALITY < 2 ? round(depth_m.w) : depth_m.w);
    if (card.a < 0.5 || dither() < kept.a) {
        discard;
    }
    vec3 nearer_m = depth_m.xyz * (2.0 * card.b - 1.0);
    vec3 from_foot_m = facing.xyz + nearer_m;
    vec3 normal = normalize(vec3(from_foot_m.x * on_card.w, 0.45, from_foot_m.z * on_card.w));
    write_plant(card, from_eye_m + nearer_m, normal, facing.w * clamp(1.0 - from_foot_m.y / 22.0, 0.0, 1.0), 1.0);
}
