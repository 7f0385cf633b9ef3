#version 450
// One triangle that covers the window, for a picture that was drawn at another size.

layout(location = 0) out vec2 place;

void main() {
    place = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
    gl_Position = vec4(2.0 * place - 1.0, 0.0, 1.0);
}
