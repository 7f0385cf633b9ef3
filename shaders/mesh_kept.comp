#version 450
// Lists the kept squares in view, level after level in one list. They are the coarse part of the
// mesh that no limit can change, and the horizon is built on them.

#define SHARED_IN_DISPATCH coherent
#define COPY_SELECTION
#include "atlas.glsl"
#include "view.glsl"
#include "work.glsl"
#include "horizon.glsl"
#include "mesh_vertex.glsl"
#include "bisection.glsl"
#include "mesh_work.glsl"

layout(push_constant) uniform Levels {
    int top_level;
    int bottom_level;
};

// Ground under the eye and along the edges that face it decides whether rays start above the surface,
// so it is listed even if it is out of view.
bool matters(ivec2 centre, int half_side, vec2 heights_m) {
    vec3 low, high;
    square_box(centre, half_side, heights_m, low, high);
    bool is_near = is_around_eye(low, high);
    bend_box(params.bend, low, high);
    return in_frustum(low, high) || is_near || is_on_open_edge((centre - half_side) >> 1, (centre + half_side) >> 1);
}

void descend(int level, uint place, uint next_first) {
    uvec3 it = read_triangle(place);
    ivec2 centre = ivec2(it.xy);
    Heights heights = heights_of(centre_texel(centre, level, int(it.z >> 16)));
    Children children = children_of(centre, level, heights);
    vec4 floors_m = quadrant_floors_m(heights) - children.errors_m * params.doubt;
    for (int k = 0; k < 4; k++) {
        if (children.weights[k] < KEPT || !children.on_terrain[k]) {
            continue;
        }
        it.z |= 1u << (KEPT_CHILDREN_SHIFT + k);
        ivec2 child = ivec2(children.x[k], children.y[k]);
        if (!matters(child, 1 << level, vec2(floors_m[k], children.tops_m[k]))) {
            continue;
        }
        // A list that would take more than its share of the buffers is given up.
        if (atomicAdd(counters.totals.selected, 1) >= params.capacity / 16) {
            atomicOr(counters.totals.eye_exposed, 1);
            continue;
        }
        uint index = atomicAdd(counters.levels[level - 1].families, 1);
        write_triangle(next_first + index, uvec3(child, children.slot << 16 | level - 1));
        if (index % GROUP == 0) {
            atomicAdd(counters.levels[level - 1].groups[0], 1);
        }
        if ((next_first + index) % (GROUP / 4) == 0) {
            atomicAdd(counters.kept_groups[0], 1);
        }
        if (straddles(child, 1 << level)) {
            atomicAdd(counters.kept_edge_squares, 1);
        }
    }
    mesh_indices[3 * place + 2] = it.z;
}

void main() {
    uint first = 0;
    for (int level = ROOT_LEVEL; level > top_level; level--) {
        first += counters.levels[level].families;
    }
    for (int level = top_level; level >= bottom_level; level--) {
        uint count = counters.levels[level].families;
        for (uint index = gl_GlobalInvocationID.x; index < count; index += gl_NumWorkGroups.x * GROUP) {
            descend(level, first + index, first + count);
        }
        first += count;
        memoryBarrierBuffer();
        barrier();
    }
}
