#version 450
// Lets the sun through cut-outs.

#include "object_style.glsl"

layout(location = 0) in vec3 uv_and_alpha;
layout(location = 1) flat in uint style;

void main() {
    if (is_cut_out(object_color(uv_and_alpha.zzzz, uv_and_alpha.xy, style), style)) {
        discard;
    }
}
