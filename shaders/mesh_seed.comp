#version 450
// Lists the squares of the coarsest tile, which always exist, with their corners.

#include "atlas.glsl"
#include "view.glsl"
#include "work.glsl"
#include "mesh_vertex.glsl"
#include "bisection.glsl"
#include "mesh_work.glsl"

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= counters.mesh_levels[ROOT_LEVEL].squares) {
        return;
    }
    int columns = ((params.last.x - 1) >> (ROOT_LEVEL + 1)) + 1;
    int half_side = 2 << ROOT_LEVEL;
    ivec2 centre = (2 * ivec2(index % columns, index / columns) + 1) * half_side;
    int slot = page_slot(page_of(ROOT_LEVEL, ivec2(0)));
    ivec2 texel = centre_texel(centre, ROOT_LEVEL, slot);
    vec4 corners_m = heights_around(texel, CORNERS_X, CORNERS_Y);
    uint state = uint(slot << 16 | KEPT) | (texelFetch(bounds_atlas, texel, 0).x >> 31) * SQUARE_HOLE;
    Square it = Square(4 * index + uvec4(0, 1, 2, 3), vec4(0.0), ivec3(centre, state));
    for (int k = 0; k < 4; k++) {
        ivec2 corner = centre + CORNERS[k] * half_side;
        write_vertex(it.corners[k], corner, corners_m[k], 0.0, FULL);
    }
    squares[list_place(ROOT_LEVEL, index)] = it;
    write_triangle(index, uvec3(centre, slot << 16 | ROOT_LEVEL));
}
