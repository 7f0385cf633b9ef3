#version 450
// Carries each bin's horizon outward: what hides near ground hides far ground too.

#include "work.glsl"

void main() {
    uint highest = 0;
    for (uint index = gl_GlobalInvocationID.x; index < RINGS * BINS; index += BINS) {
        highest = max(highest, horizon[index]);
        horizon[index] = highest;
    }
}
