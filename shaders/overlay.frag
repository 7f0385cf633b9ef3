#version 450
// egui's colours are sRGB, multiplied by their alpha.

layout(constant_id = 18) const bool TARGET_ENCODES = false;

layout(binding = 36) uniform sampler2D font;

layout(location = 0) in vec2 texture_place;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 target;

void main() {
    vec4 color = tint * texture(font, texture_place);
    target = TARGET_ENCODES ? vec4(pow(color.rgb, vec3(2.2)), color.a) : color;
}
