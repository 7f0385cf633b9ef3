#version 450
// One triangle that covers the view, at the far plane.

#include "view.glsl"

layout(location = 0) out vec2 screen;

void main() {
    screen = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0;
    gl_Position = vec4(screen, projection.far_depth, 1.0);
}
