#version 450
// A sprite as the sun sees it, in one of the cascades.

#define CASTS_SHADOWS
#include "plant_vertex.glsl"
#include "plant_sprite.glsl"
#include "plant_shadow.glsl"

void main() {
    Plant plant;
    uint index;
    bool is_drawn = find_plant(SHADOWS, 1, plant, index);
    Sprite sprite = sprite_of(plant, environment.to_sun);
    vec4 cascade = environment.plants.cascades[index];
    vec3 place = cascade_place(cascade, in_sun_axes(sprite_corner_m(sprite)));
    // The place in the cascade, and the depth that the picture spans.
    facing = vec4(place, length(sprite.axes_m[2]) * cascade.w);
    float side_px = sqrt(length(sprite.axes_m[0]) * length(sprite.axes_m[1])) * cascade.w * environment.plants.shadow_size.y;
    on_card = vec4(corner.x, 1.0 - corner.y, round(sprite.layer), log2(256.0 / side_px));
    gl_Position = is_drawn ? vec4((place.x + 2.0 * float(index) - 2.0) / float(CASCADES), place.y, 0.5, 1.0) : NOWHERE;
}
