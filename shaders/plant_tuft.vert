#version 450
// Grass and ferns: crossed cards that lean apart, and bend in gusts.

#include "plant_vertex.glsl"

void main() {
    Plant plant;
    uint part;
    bool is_drawn = find_plant(TUFTS, 1, plant, part);
    float turns = unpackUnorm4x8(plant.kind).y;
    mat3 turn = turned(turns + 0.29 * float(part));
    vec3 ground = unpackSnorm4x8(plant.ground).xyz;
    float width_m = model_of(plant) == FERN ? 1.3 * plant.height_m : min(0.35 + plant.height_m, 4.0 * plant.height_m);
    vec3 offset_m = turn[0] * (corner.x - 0.5) * width_m;
    offset_m.y = -dot(offset_m.xz, ground.xz) / max(ground.y, 0.5) - 0.02;
    vec4 origin = environment.noise_origins[4];
    vec2 on_field = origin.xz + plant.from_eye_m.xz * origin.w;
    float gust = swing(3.0, -2.0 * on_field.x - on_field.y) * (0.6 + 0.4 * swing(1.0, on_field.y)) + 0.3 * swing(11.0, 5.0 * turns);
    offset_m += corner.y * plant.height_m * (vec3(0.0, 1.0, 0.0) + turn[2] * (part == 0 ? 0.5 : -0.4) + vec3(0.14, 0.0, 0.07) * (gust + 0.5));
    light_plant(plant);
    on_card = vec4(corner.x, 1.0 - corner.y, model_of(plant) - TURF, 0.74);
    facing = vec4(ground, shelter_at(plant, 0.0));
    place_plant_vertex(plant.from_eye_m + offset_m, is_drawn);
}
