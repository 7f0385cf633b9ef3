#version 450
// One triangle that covers the view, at the far plane.

#include "view.glsl"

layout(location = 0) out vec3 ray;

void main() {
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0;
    gl_Position = vec4(corner, projection.far_depth, 1.0);
    ray = projection.pixel_rays[0].xyz * corner.x + projection.pixel_rays[1].xyz * corner.y + projection.pixel_rays[2].xyz;
}
