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
    float shade = line_shade(terrain_wire(), CONTOURS ? read_ground(distance_to_pixel_m()).height_m : 0.0);
    discard_holes();
    write_color(lit_color(seen_of(from_eye_m)) * shade);
}
