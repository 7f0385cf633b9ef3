#version 450
// Enters each plant in the lists that it is in.

#define WRITES_PLANTS
#include "view.glsl"
#include "environment.glsl"
#include "plants.glsl"
#include "plant_plots.glsl"

layout(local_size_x = 64) in;

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= min(counters.plants, environment.plants.capacity)) {
        return;
    }
    uint key = plants[index].key;
    uint plot = key >> 6;
    uvec2 own = (key & 32u) == 0 ? uvec2(1u << (key & 31u), 0) : uvec2(0, 1u << (key & 31u));
    uvec2 earlier = own.x == 0 ? uvec2(~0u, own.y - 1) : uvec2(own.x - 1, 0);
    uvec3 each = entries_each(plot);
    uint cascades = plots[plot].uses;
    for (int list = 0; list < 3; list++) {
        uvec2 mask = uvec2(plots[plot].masks[2 * list], plots[plot].masks[2 * list + 1]);
        ivec2 ranks = bitCount(mask & earlier);
        uint first = plots[plot].first_entries[list] + uint(ranks.x + ranks.y) * each[list];
        uint count = (mask & own) == uvec2(0) ? 0 : each[list];
        for (uint part = 0; part < count && first + part < entries.length(); part++) {
            entries[first + part] = index | (list == 0 ? uint(findLSB(cascades)) : part) << ENTRY_BITS;
            cascades &= cascades - 1;
        }
    }
}
