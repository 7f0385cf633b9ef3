#version 450
// The four sides of the block that the terrain is the top of.

#include "view.glsl"
#include "environment.glsl"

layout(location = 0) out vec3 from_eye_m;
layout(location = 1) out vec4 outward;

void main() {
    int side = gl_VertexIndex / 6;
    int corner = int[](0, 1, 2, 2, 1, 3)[gl_VertexIndex % 6];
    ivec2 end = ivec2[](ivec2(0, 0), ivec2(0, 1), ivec2(1, 1), ivec2(1, 0))[side + (corner & 1) & 3];
    from_eye_m = relative(projection.eye, end * params.last, 0.0);
    from_eye_m.y = environment.summits_m[corner >> 1] - eye_height_m();
    outward = vec4[](vec4(-1, 0, 0, 0), vec4(0, 0, 1, 0), vec4(1, 0, 0, 0), vec4(0, 0, -1, 0))[side];
    gl_Position = projection.clip_from_world * vec4(from_eye_m, 1.0);
}
