// A vertex finds its cluster's record by its index or its instance, and reads itself from its page.

#include "object_pages.glsl"

layout(binding = 31) uniform usampler2D object_pages;
layout(binding = 33) uniform usampler2D object_record_texels;

layout(push_constant) uniform List { uint first_record; };

// From the page's steps to the world less the eye.
vec4 row_x;
vec4 row_y;
vec4 row_z;
vec4 uv_map;
// The page's first texel, the style, the level, and whether the transform mirrors.
uvec4 cluster;
// Which corner of its triangle this is.
uint corner;

// Sets all of the above too.
uvec4 read_vertex() {
    ivec2 record = record_at(first_record + gl_InstanceIndex + (gl_VertexIndex >> CORNER_BITS));
    row_x = uintBitsToFloat(texelFetch(object_record_texels, record, 0));
    row_y = uintBitsToFloat(texelFetch(object_record_texels, record + ivec2(1, 0), 0));
    row_z = uintBitsToFloat(texelFetch(object_record_texels, record + ivec2(2, 0), 0));
    uv_map = uintBitsToFloat(texelFetch(object_record_texels, record + ivec2(3, 0), 0));
    cluster = texelFetch(object_record_texels, record + ivec2(4, 0), 0);
    uint index = gl_VertexIndex & ((1 << CORNER_BITS) - 1);
    // A mirrored triangle runs backward, to keep its front.
    corner = cluster.w != 0 ? 2 - index % 3 : index % 3;
    uint texel = HEADER_TEXELS + index / 3 * 3 + corner;
    return texelFetch(object_pages, ivec2(halves(cluster.x)) + ivec2(texel, 0), 0);
}

vec3 position_of(uvec4 texel) {
    vec4 steps = vec4(halves(texel.x), texel.y & 0xffffu, 1.0);
    return vec3(dot(row_x, steps), dot(row_y, steps), dot(row_z, steps));
}

vec2 uv_of(uvec4 texel) { return uv_map.xy + uv_map.zw * vec2(halves(texel.z)); }

vec4 tint_of(uvec4 texel) {
    vec4 code = unpackUnorm4x8(texel.w);
    // This cubic is within 0.002 of the sRGB curve.
    return vec4(code.rgb * (code.rgb * (code.rgb * 0.305306 + 0.682171) + 0.012523), code.a);
}
