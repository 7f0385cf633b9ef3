#version 450
// Every patch is an instance of one grid, whose points come from the vertex index.

#include "atlas.glsl"
#include "view.glsl"
#include "patch.glsl"

layout(location = 0) in uvec4 packed_patch;

layout(location = 0) out vec3 from_eye_m;
// The point of the patch's grid, and the patch's continuous level.
layout(location = 1) out vec3 grid;

void main() {
    Patch it = unpack_patch(packed_patch);
    ivec2 point = point_of_vertex(gl_VertexIndex);
    vec3 vertex = morphed(it, point);
    precise vec2 plan_m = vertex.xz * criteria.spacing_m - projection.eye.offset_m;
    precise vec3 position_m = vec3(plan_m.x, relative(projection.eye, ivec2(0), vertex.y).y, plan_m.y);
    precise vec4 clip = projection.clip_from_world * vec4(position_m, 1.0);
    gl_Position = clip;
    from_eye_m = position_m;
    grid = vec3(point, float(it.coarseness) / float(FULL));
}
