#version 450
// The viewer's panels, as egui lays them out.

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 place;
layout(location = 2) in vec4 color;

layout(location = 0) out vec2 texture_place;
layout(location = 1) out vec4 tint;

layout(push_constant) uniform Screen { vec2 size; };

void main() {
    gl_Position = vec4(2.0 * position / size - 1.0, 0.0, 1.0);
    texture_place = place;
    tint = color;
}
