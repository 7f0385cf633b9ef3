#version 450
// Gives each plot its place in the lists, and writes the draws. So the order of drawing does not
// depend on which thread came first.

#define WRITES_PLANTS
#include "view.glsl"
#include "environment.glsl"
#include "plants.glsl"
#include "plant_plots.glsl"

const uint THREADS = 128;
layout(local_size_x = THREADS) in;

shared uvec4 sums[THREADS];

// A plot's entries in each draw's list.
uvec4 entries_of(uint plot) {
    uint masks[6] = plots[plot].masks;
    uvec3 counts = entries_each(plot) * uvec3(bitCount(uvec3(masks[0], masks[2], masks[4])) + bitCount(uvec3(masks[1], masks[3], masks[5])));
    return layer_of(plot) == GRASS ? uvec4(0, 0, counts.y, 0) : uvec4(counts.xy, 0, counts.z);
}

void main() {
    uint lane = gl_LocalInvocationID.x;
    uint share = (environment.plants.plot_count + THREADS - 1) / THREADS;
    uint end = min((lane + 1) * share, environment.plants.plot_count);
    uvec4 sum = uvec4(0);
    for (uint plot = lane * share; plot < end; plot++) {
        sum += entries_of(plot);
    }
    sums[lane] = sum;
    barrier();
    uvec4 before = uvec4(0);
    uvec4 totals = uvec4(0);
    for (uint other = 0; other < THREADS; other++) {
        before = other == lane ? totals : before;
        totals += sums[other];
    }
    // Were the lists too long, the farthest shadows would be left out.
    uvec4 firsts = uvec4(totals.y + totals.z + totals.w, 0, totals.y, totals.y + totals.z);
    before += firsts;
    for (uint plot = lane * share; plot < end; plot++) {
        plots[plot].first_entries = uint[](before.x, layer_of(plot) == GRASS ? before.z : before.y, before.w);
        before += entries_of(plot);
    }
    if (lane < 4) {
        uint room = entries.length() - min(firsts[lane], entries.length());
        uint quads = min(totals[lane], room) * (lane == MESHES ? PART_QUADS : 1);
        counters.draws[lane] = PlantDraw(6 * BATCH_QUADS, (quads + BATCH_QUADS - 1) / BATCH_QUADS, 0, 0, 0, firsts[lane], quads, 0);
    }
    if (lane == 0) {
        counters.plant_groups = uvec3((min(counters.plants, environment.plants.capacity) + 63) / 64, 1, 1);
    }
}
