#version 450
// Objects as the sun sees them.

#include "object_vertex.glsl"
#include "object_shadow.glsl"

layout(location = 0) out vec3 uv_and_alpha;
layout(location = 1) flat out uint style;

void main() {
    uvec4 texel = read_vertex();
    vec3 place = shadow_place(position_of(texel));
    gl_Position = vec4(place.xy, 0.5 * place.z + 0.5, 1.0);
    uv_and_alpha = vec3(uv_of(texel), tint_of(texel).a);
    style = cluster.y;
}
