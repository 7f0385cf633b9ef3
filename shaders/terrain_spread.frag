#version 450
// The colours of terrain_coarse.comp, spread over the pixels that have ground.

#include "output.glsl"

layout(binding = 26) uniform sampler2D terrain_depth;
layout(binding = 46) uniform sampler2D coarse_color;

layout(location = 0) in vec2 screen;

void main() {
    vec2 place = 0.5 * screen + 0.5;
    float depth = textureLod(terrain_depth, place, 0.0).x;
    if (depth == 0.0) {
        discard;
    }
    gl_FragDepth = depth;
    vec4 color = textureLod(coarse_color, place * vec2(textureSize(terrain_depth, 0)) / vec2(2 * textureSize(coarse_color, 0)), 0.0);
    write_color(color.rgb / color.a);
}
