#version 450
// Carries each bin's horizon outward: what hides near ground hides far ground too. Then it does the
// same for the leaks that the horizon does not hide.
//
// This is a running maximum over the rings. A workgroup takes a few bins side by side and cuts them
// into runs of rings. Each thread scans one run, and then raises it to the highest of those before.

#include "atlas.glsl"
#include "view.glsl"
#include "work.glsl"

// As in src/render/passes/occlusion.rs.
const uint BINS_PER_GROUP = 8;
const uint RUNS = GROUP / BINS_PER_GROUP;
const uint RINGS_PER_RUN = RINGS / RUNS;

layout(constant_id = 23) const bool HAS_LEAKS = false;

shared uint highest_of_run[RUNS][BINS_PER_GROUP];

void sweep(inout uint keys[RINGS_PER_RUN], uint run, uint column) {
    for (uint ring = 1; ring < RINGS_PER_RUN; ring++) {
        keys[ring] = max(keys[ring], keys[ring - 1]);
    }
    highest_of_run[run][column] = keys[RINGS_PER_RUN - 1];
    barrier();
    uint carried = 0;
    for (uint nearer = 0; nearer < run; nearer++) {
        carried = max(carried, highest_of_run[nearer][column]);
    }
    for (uint ring = 0; ring < RINGS_PER_RUN; ring++) {
        keys[ring] = max(keys[ring], carried);
    }
}

void main() {
    uint column = gl_LocalInvocationID.x % BINS_PER_GROUP;
    uint run = gl_LocalInvocationID.x / BINS_PER_GROUP;
    uint first = run * RINGS_PER_RUN * BINS + gl_WorkGroupID.x * BINS_PER_GROUP + column;
    uint keys[RINGS_PER_RUN];
    for (uint ring = 0; ring < RINGS_PER_RUN; ring++) {
        keys[ring] = horizon[first + ring * BINS];
    }
    sweep(keys, run, column);
    for (uint ring = 0; ring < RINGS_PER_RUN; ring++) {
        horizon[first + ring * BINS] = keys[ring];
    }
    if (!HAS_LEAKS) {
        return;
    }
    for (uint ring = 0; ring < RINGS_PER_RUN; ring++) {
        uint leak = horizon[LEAKS + first + ring * BINS];
        keys[ring] = leak < keys[ring] ? 0 : leak;
    }
    barrier();
    sweep(keys, run, column);
    for (uint ring = 0; ring < RINGS_PER_RUN; ring++) {
        horizon[LEAKS + first + ring * BINS] = keys[ring];
    }
}
