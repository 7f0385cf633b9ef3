// What the vertex stages of plants share.

#include "view.glsl"
#include "environment.glsl"
#include "plants.glsl"
#define PLANT_STAGE out
#include "plant_varyings.glsl"

const float TAU = 6.2831853;
// Every corner of a quad that is left out goes here.
const vec4 NOWHERE = vec4(2.0, 2.0, 2.0, 1.0);

uint quad = uint(gl_InstanceIndex) * BATCH_QUADS + uint(gl_VertexIndex >> 2);
vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1 & 1);

// The plant of this quad, what its entry says besides, and whether the list reaches so far.
bool find_plant(int list, uint quads_each, out Plant plant, out uint part) {
    uint quads = counters.draws[list].quads;
    uint entry = entries[counters.draws[list].first_entry + min(quad, quads - 1) / quads_each];
    plant = plants[entry & (1u << ENTRY_BITS) - 1];
    part = entry >> ENTRY_BITS;
    return quad < quads;
}

mat3 turned(float turns) {
    vec2 way = vec2(cos(TAU * turns), sin(TAU * turns));
    return mat3(way.x, 0.0, way.y, 0.0, 1.0, 0.0, -way.y, 0.0, way.x);
}

// From -1 to 1. The clock's period holds a whole number of swings.
float swing(float eighths_of_hertz, float turns) { return sin(TAU * fract(environment.seconds * eighths_of_hertz / 8.0 + turns)); }

// Hands on a plant's colour, light and air.
void light_plant(Plant plant) {
    uint model = model_of(plant);
    vec4 own = unpackUnorm4x8(plant.tint);
    vec4 ground = unpackSnorm4x8(plant.ground);
    tint = vec4(own.rgb * own.rgb, own.a);
    vec3 bark = model == BIRCH ? vec3(0.3, 0.29, 0.26) : model == PINE ? vec3(0.15, 0.095, 0.06) : model == BEECH ? vec3(0.125, 0.115, 0.095) : vec3(0.11, 0.085, 0.065);
    wood = vec4(model >= TURF ? vec3(0.2, 0.175, 0.085) : model >= STONE ? tint.rgb : bark, ground.w);
    mat3x2 air = mat3x2(unpackHalf2x16(plant.air.r), unpackHalf2x16(plant.air.g), unpackHalf2x16(plant.air.b));
    kept = vec4(transpose(air)[0], unpackUnorm4x8(plant.kind).z);
    veil = vec4(transpose(air)[1], model >= TURF ? 0.1 : plant.height_m * (model >= STONE ? 0.6 : model == BUSH ? 0.5 : 0.16));
}

// How much of the forest stands over a point at some height.
float shelter_at(Plant plant, float height_m) { return unpackUnorm4x8(plant.kind).w * (1.0 - height_m / 22.0); }

void place_plant_vertex(vec3 point_m, bool is_drawn) {
    from_eye_m = point_m;
    gl_Position = is_drawn ? clip_of(point_m) : NOWHERE;
}
