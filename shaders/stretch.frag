#version 450

layout(binding = 37) uniform sampler2D scaled_picture;

layout(location = 0) in vec2 place;
layout(location = 0) out vec4 target;

void main() { target = textureLod(scaled_picture, place, 0.0); }
