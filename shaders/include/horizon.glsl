// The horizon map: for each bearing (bin) and distance ahead (ring), a slope below which every
// ray has met the ground. Slopes and distances are taken along the view's level forward axis.

const int PATCH_BLOCKS = 1 << (PATCH_LOG2 - BLOCK_LOG2);

// A rectangle of the map, as the eye sees it.
struct Footprint {
    vec2 bins;    // Leftmost and rightmost.
    vec2 ahead_m; // Nearest and farthest. The bins mean nothing unless the first is above 0.
};

Footprint footprint_of(vec2 low, vec2 high) {
    vec4 x = vec4(low.x, high.x, low.x, high.x);
    vec4 z = vec4(low.yy, high.yy);
    vec4 ahead_m = x * occlusion.forward.x + z * occlusion.forward.y;
    vec4 bins = (z * occlusion.forward.x - x * occlusion.forward.y) / ahead_m;
    bins = clamp(bins * occlusion.bin_map.x + occlusion.bin_map.y, -1.0, float(BINS + 1));
    vec4 least = vec4(min(bins.xy, bins.zw), min(ahead_m.xy, ahead_m.zw));
    vec4 most = vec4(max(bins.xy, bins.zw), max(ahead_m.xy, ahead_m.zw));
    return Footprint(
        vec2(min(least.x, least.y), max(most.x, most.y)),
        vec2(min(least.z, least.w), max(most.z, most.w)));
}

float ring_of(float ahead_m) { return log2(ahead_m) * occlusion.ring_map.x + occlusion.ring_map.y; }

// Orders slopes as unsigned integers. Zero, which the map is cleared to, is below them all.
uint slope_key(float slope) {
    uint bits = floatBitsToUint(slope);
    return bits ^ (uint(int(bits) >> 31) | 0x80000000u);
}

// Whether the ground hides all of a box, whose corners are less the culling eye.
bool under_horizon(vec3 low, vec3 high) {
    Footprint footprint = footprint_of(low.xz, high.xz);
    if (counters.totals.eye_exposed != 0 || footprint.ahead_m.x <= occlusion.clearance_m) {
        return false;
    }
    int ring = min(int(floor(ring_of(footprint.ahead_m.x) - 1e-3)), RINGS - 1);
    if (ring < 0) {
        return false;
    }
    float slope = max(high.y / footprint.ahead_m.x, high.y / footprint.ahead_m.y);
    uint key = slope_key(slope + occlusion.slope_slack * (1.0 + slope * slope));
    int last = min(int(footprint.bins.y + 0.01), BINS - 1);
    for (int bin = max(int(footprint.bins.x - 0.01), 0); bin <= last; bin++) {
        if (horizon[ring * BINS + bin] <= key) {
            return false;
        }
    }
    return true;
}

// The corners of the box over some blocks of a patch, less the culling eye.
void blocks_box(Patch it, ivec2 first, int count, vec2 heights_m, out vec3 low, out vec3 high) {
    low = relative(params.cull_eye, sample_of(it, first << BLOCK_LOG2), heights_m.x);
    high = relative(params.cull_eye, sample_of(it, (first + count) << BLOCK_LOG2), heights_m.y);
}

// Bounds on what is drawn over a block. Morphing keeps vertices within their block, except along
// an edge that is more than a block coarser, where the whole node's bounds must do.
vec2 drawn_heights_m(Patch it, ivec2 block) {
    bvec4 borders = bvec4(block.x == 0, block.x == PATCH_BLOCKS - 1, block.y == 0, block.y == PATCH_BLOCKS - 1);
    if (any(greaterThan(it.edges * ivec4(borders), ivec4((level_of(it) + BLOCK_LOG2) << FULL_LOG2)))) {
        NodeRecord record = record_of(it.slot, it.node);
        return vec2(record.min_m, record.max_m);
    }
    return block_heights_m(it.slot, it.node, block);
}
