#version 450
// Originals and proxies alike.

#include "view.glsl"
#include "object_vertex.glsl"

layout(location = 0) out vec3 from_eye_m;
// A point of a unit triangle, for the wireframe, and the level.
layout(location = 1) out vec4 grid;
layout(location = 2) centroid out vec3 surface_normal;
layout(location = 3) centroid out vec4 tint;
layout(location = 4) centroid out vec2 uv;
layout(location = 5) flat out uint style;

vec3 normal_of(uvec4 texel) {
    vec2 plan = unpackSnorm4x8(texel.y).zw;
    float up = 1.0 - abs(plan.x) - abs(plan.y);
    plan += mix(vec2(-1.0), vec2(1.0), lessThan(plan, vec2(0.0))) * max(-up, 0.0);
    // Cofactors carry a normal through any stretch. The scale keeps their squares in range.
    float scale = 1.0 / dot(abs(row_x.xyz) + abs(row_y.xyz) + abs(row_z.xyz), vec3(1.0));
    vec3 x = row_x.xyz * scale, y = row_y.xyz * scale, z = row_z.xyz * scale;
    vec3 normal = vec3(plan.x, up, plan.y) * mat3(cross(y, z), cross(z, x), cross(x, y));
    return normalize(cluster.w != 0 ? -normal : normal);
}

void main() {
    uvec4 texel = read_vertex();
    from_eye_m = position_of(texel);
    gl_Position = clip_of(from_eye_m);
    grid = vec4(corner > 0, corner > 1, cluster.z, 0.0);
    surface_normal = normal_of(texel);
    tint = tint_of(texel);
    uv = uv_of(texel);
    style = cluster.y;
}
