#version 450
// A piece of a line, with round ends and a smooth edge.

#include "output.glsl"

layout(location = 0) in vec4 on_piece_px;
layout(location = 1) flat in vec3 color;

void main() {
    float off_px = length(vec2(on_piece_px.x - clamp(on_piece_px.x, 0.0, on_piece_px.z), on_piece_px.y));
    write_color(mix(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, lessThan(color, vec3(0.04045))));
    target *= clamp(on_piece_px.w + 0.5 - off_px, 0.0, 1.0);
}
