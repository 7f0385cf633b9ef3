#version 450
// The host's own geometry in examples/engine.rs: a box, from 36 vertex numbers.

layout(push_constant) uniform Box {
    mat4 clip_from_world;
    vec4 centre_from_eye_m;
    vec4 half_size_m;
};

layout(location = 0) out vec3 color;

void main() {
    const vec2 CORNERS[6] = vec2[](vec2(-1, -1), vec2(1, -1), vec2(1, 1), vec2(-1, -1), vec2(1, 1), vec2(-1, 1));
    int axis = gl_VertexIndex / 12;
    vec3 corner = vec3(CORNERS[gl_VertexIndex % 6], gl_VertexIndex / 6 % 2 * 2 - 1);
    corner = axis == 0 ? corner : axis == 1 ? corner.zxy : corner.yzx;
    gl_Position = clip_from_world * vec4(centre_from_eye_m.xyz + corner * half_size_m.xyz, 1.0);
    color = vec3(0.6 + 0.2 * float(axis), 0.0, 0.0);
}
