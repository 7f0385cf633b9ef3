// Every cluster is an instance of one draw, and reads its vertices from its page.

#include "object_pages.glsl"

layout(set = 2, binding = 0) uniform usampler2D object_pages;

// From the page's steps to the world less the eye.
layout(location = 0) in vec4 row_x;
layout(location = 1) in vec4 row_y;
layout(location = 2) in vec4 row_z;
layout(location = 3) in vec4 uv_map;
// The page's first texel, the style, the level, and whether the transform mirrors.
layout(location = 4) in uvec4 cluster;

// Which corner of its triangle this is. A mirrored triangle runs backward, to keep its front.
int corner() { return cluster.w != 0 ? 2 - gl_VertexIndex % 3 : gl_VertexIndex % 3; }

uvec4 read_vertex() {
    int texel = HEADER_TEXELS + gl_VertexIndex / 3 * 3 + corner();
    return texelFetch(object_pages, ivec2(halves(cluster.x)) + ivec2(texel, 0), 0);
}

vec3 position_of(uvec4 vertex) {
    vec4 steps = vec4(halves(vertex.x), vertex.y & 0xffffu, 1.0);
    precise vec3 position_m = vec3(dot(row_x, steps), dot(row_y, steps), dot(row_z, steps));
    return position_m;
}

vec2 uv_of(uvec4 vertex) { return uv_map.xy + uv_map.zw * vec2(halves(vertex.z)); }

vec4 tint_of(uvec4 vertex) {
    vec4 code = unpackUnorm4x8(vertex.w);
    // This cubic is within 0.002 of the sRGB curve.
    return vec4(code.rgb * (code.rgb * (code.rgb * 0.305306 + 0.682171) + 0.012523), code.a);
}
