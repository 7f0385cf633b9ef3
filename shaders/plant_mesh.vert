#version 450
// The cards of a near tree, bush or stone.

#include "plant_vertex.glsl"

layout(binding = 43) uniform sampler2D plant_corners;

void main() {
    Plant plant;
    uint part;
    bool is_drawn = find_plant(MESHES, PART_QUADS, plant, part);
    vec4 model = environment.plants.models[model_of(plant)];
    ivec2 texel = ivec2(gl_VertexIndex & int(4 * PART_QUADS - 1), 2.0 * (model.x + min(float(part), model.y - 1.0)));
    vec4 point = texelFetch(plant_corners, texel, 0);
    vec4 card = texelFetch(plant_corners, texel + ivec2(0, 1), 0);
    float turns = unpackUnorm4x8(plant.kind).y;
    mat3 turn = turned(turns);
    vec3 offset = turn * point.xyz;
    if (model_of(plant) < STONE) {
        float flutter = 0.012 * length(point.xz) * swing(7.0, 9.0 * (point.x + point.y));
        offset += vec3(0.006, 0.0, 0.003) * point.y * point.y * swing(2.0, 3.0 * turns) + vec3(0.0, flutter, 0.0);
    } else {
        // A stone lies along its slope.
        vec3 ground = unpackSnorm4x8(plant.ground).xyz;
        offset.y -= 0.7 * dot(offset.xz, ground.xz);
    }
    light_plant(plant);
    on_card = vec4(card.xyz, point.w);
    facing = vec4(turn * (unpackUnorm4x8(uint(card.w)).xyz * 2.0 - 1.0), shelter_at(plant, point.y * plant.height_m));
    place_plant_vertex(plant.from_eye_m + offset * plant.height_m, is_drawn && float(part) < model.y);
}
