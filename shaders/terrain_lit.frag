#version 450
// Lit shading, as the triangles are drawn.

#define COPY_SELECTION
#define COPY_PROJECTION
#include "atlas.glsl"
#include "view.glsl"
#include "environment.glsl"
#include "output.glsl"
#include "terrain_pixel.glsl"
#include "lit.glsl"

void main() {
    float distance_m = length(from_eye_m);
    Ground ground = read_ground(distance_m);
    float shade = line_shade(terrain_wire(), ground.height_m);
    discard_holes();
    write_color(lit_color(ground, distance_m) * shade);
}
