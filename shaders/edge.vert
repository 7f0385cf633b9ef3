#version 450
// The four sides of the block that the terrain is the top of.

#include "view.glsl"
#include "environment.glsl"

layout(location = 0) out vec3 from_eye_m;
layout(location = 1) out vec4 outward;

// As in src/render/passes/sky.rs.
const int PANELS = EARTH == FLAT ? 1 : 64;

vec3 end_m(int side) { return relative(projection.eye, ivec2[](ivec2(0, 0), ivec2(0, 1), ivec2(1, 1), ivec2(1, 0))[side & 3] * params.last, 0.0); }

void main() {
    int side = gl_VertexIndex / 6 / PANELS;
    int corner = int[](0, 1, 2, 2, 1, 3)[gl_VertexIndex % 6];
    int post = gl_VertexIndex / 6 % PANELS + (corner & 1);
    from_eye_m = post == PANELS ? end_m(side + 1) : mix(end_m(side), end_m(side + 1), float(post) / float(PANELS));
    from_eye_m.y = environment.summits_m[corner >> 1] - eye_height_m();
    outward = vec4[](vec4(-1, 0, 0, 0), vec4(0, 0, 1, 0), vec4(1, 0, 0, 0), vec4(0, 0, -1, 0))[side];
    gl_Position = clip_of(from_eye_m);
}
