#version 450
// Carries each bin's horizon outward: what hides near ground hides far ground too.
//
// This is a running maximum over the rings. A workgroup takes a few bins side by side and cuts them
// into runs of rings. Each thread scans one run, and then raises it to the highest of those before.

#include "atlas.glsl"
#include "view.glsl"
#include "patch.glsl"
#include "work.glsl"

// As in src/render/passes/occlusion.rs.
const uint BINS_PER_GROUP = 8;
const uint RUNS = GROUP / BINS_PER_GROUP;
const uint RINGS_PER_RUN = RINGS / RUNS;

shared uint highest_of_run[RUNS][BINS_PER_GROUP];

void main() {
    uint column = gl_LocalInvocationID.x % BINS_PER_GROUP;
    uint run = gl_LocalInvocationID.x / BINS_PER_GROUP;
    uint first = run * RINGS_PER_RUN * BINS + gl_WorkGroupID.x * BINS_PER_GROUP + column;
    uint scanned[RINGS_PER_RUN];
    uint highest = 0;
    for (uint ring = 0; ring < RINGS_PER_RUN; ring++) {
        highest = max(highest, horizon[first + ring * BINS]);
        scanned[ring] = highest;
    }
    highest_of_run[run][column] = highest;
    barrier();
    uint carried = 0;
    for (uint nearer = 0; nearer < run; nearer++) {
        carried = max(carried, highest_of_run[nearer][column]);
    }
    for (uint ring = 0; ring < RINGS_PER_RUN; ring++) {
        horizon[first + ring * BINS] = max(carried, scanned[ring]);
    }
}
