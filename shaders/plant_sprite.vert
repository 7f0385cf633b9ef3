#version 450
// A far tree, bush or stone, as one quad.

#include "plant_vertex.glsl"
#include "plant_sprite.glsl"

// The way from the quad to the nearest depth of its picture, and the mip to read.
layout(location = 7) flat out vec4 depth_m;

void main() {
    Plant plant;
    uint part;
    bool is_drawn = find_plant(SPRITES, 1, plant, part);
    Sprite sprite = sprite_of(plant, -normalize(plant.from_eye_m + vec3(0.0, 0.5 * plant.height_m, 0.0)));
    vec3 point_m = sprite_corner_m(sprite);
    float side_px = 2.0 * sqrt(length(sprite.axes_m[0]) * length(sprite.axes_m[1])) * projection.focal_px / length(sprite.centre_m);
    light_plant(plant);
    // Beyond the shadow maps, a slope says how much the trees shade each other.
    float lit = (max(dot(unpackSnorm4x8(plant.ground).xyz, environment.to_sun), 0.0) + 0.03) / (max(environment.to_sun.y, 0.0) + 0.03);
    tint.a *= mix(1.0, min(lit, 1.3), unpackUnorm4x8(plant.kind).w * smoothstep(1.0, 1.6, length(sprite.centre_m) * environment.plants.cascades[2].w));
    depth_m = vec4(sprite.axes_m[2], log2(256.0 / side_px));
    on_card = vec4(corner.x, 1.0 - corner.y, sprite.layer, 1.0 / length(sprite.axes_m[0]));
    facing = vec4(point_m - plant.from_eye_m, unpackUnorm4x8(plant.kind).w);
    place_plant_vertex(point_m, is_drawn);
}
