#version 450
// Two triangles over the ground of each strip.

#define STRIPS_ACCESS readonly
#include "strips.glsl"

layout(location = 0) out vec2 screen;

void main() {
    ivec2 size = textureSize(terrain_depth, 0);
    int strip = gl_VertexIndex / 6;
    int corner = gl_VertexIndex % 3 + gl_VertexIndex / 3 % 2;
    int top = size.y - strip_rows[strip][0];
    ivec2 pixel = ivec2((strip + corner % 2) * strip_width_px(), corner < 2 ? top : max(strip_rows[strip][1], top));
    screen = 2.0 * vec2(min(pixel, size)) / vec2(size) - 1.0;
    gl_Position = vec4(screen, 0.0, 1.0);
}
