// The horizon map: for each bearing (bin) and distance ahead (ring), a slope below which every
// ray has met the ground. Slopes and distances are taken along the view's level forward axis.
//
// A ray may have passed under the ground instead, through a hole or under the terrain's edge. The leak
// map, of the same shape, has the slope above which none has.

// A rectangle of the map, as the eye sees it.
struct Footprint {
    vec2 bins;    // Leftmost and rightmost.
    vec2 ahead_m; // Nearest and farthest. The bins mean nothing unless the first is above 0.
    bool is_beside_view;
};

float least_of(vec4 values) { return min(min(values.x, values.y), min(values.z, values.w)); }
float most_of(vec4 values) { return max(max(values.x, values.y), max(values.z, values.w)); }

Footprint footprint_of(vec2 low, vec2 high) {
    vec4 x = vec4(low.x, high.x, low.x, high.x);
    vec4 z = vec4(low.yy, high.yy);
    vec4 ahead_m = x * occlusion.forward.x + z * occlusion.forward.y;
    vec4 aside = (z * occlusion.forward.x - x * occlusion.forward.y) * occlusion.bin_map.x;
    vec4 bins = clamp(aside / ahead_m + occlusion.bin_map.y, -1.0, float(BINS + 1));
    vec4 half_width = ahead_m * occlusion.bin_map.y;
    return Footprint(
        vec2(least_of(bins), most_of(bins)),
        vec2(least_of(ahead_m), most_of(ahead_m)),
        max(least_of(aside - half_width), least_of(-aside - half_width)) > 0.0);
}

float ring_of(float ahead_m) { return log2(ahead_m) * occlusion.ring_map.x + occlusion.ring_map.y; }

// Orders slopes as unsigned integers. Zero, which the maps are cleared to, is below them all.
uint slope_key(float slope) {
    uint bits = floatBitsToUint(slope);
    return bits ^ (uint(int(bits) >> 31) | 0x80000000u);
}

float with_slack(float slope, float toward) { return slope + toward * occlusion.slope_slack * (1.0 + slope * slope); }

// Here and below, corners are less the culling eye. Unless a function says so, they have been bent.
bool in_frustum(vec3 low, vec3 high) {
    vec4 farthest = max(params.normals[0] * low.x, params.normals[0] * high.x)
        + max(params.normals[1] * low.y, params.normals[1] * high.y)
        + max(params.normals[2] * low.z, params.normals[2] * high.z);
    vec3 before_far = max(params.far_plane.xyz * low, params.far_plane.xyz * high);
    return all(greaterThanEqual(farthest, vec4(0.0))) && before_far.x + before_far.y + before_far.z + params.far_plane.w >= 0.0;
}

// Whether a box of world space reaches under the near plane, seen from above.
bool is_around_eye(vec3 low, vec3 high) {
    vec2 gap = max(low.xz, -high.xz);
    return max(gap.x, gap.y) < occlusion.clearance_m;
}

// Whether the samples from `first` to `last` touch an edge of the terrain that the eye is beyond.
bool is_on_open_edge(ivec2 first, ivec2 last) {
    uvec4 touches = uvec4(equal(first, ivec2(0)), greaterThanEqual(last, params.last));
    return (occlusion.open_edges & (touches.x | touches.y << 1 | touches.z << 2 | touches.w << 3)) != 0;
}

// Whether the ground hides all of a box.
bool under_horizon(vec3 low, vec3 high) {
    Footprint footprint = footprint_of(low.xz, high.xz);
    if (counters.totals.eye_exposed != 0 || footprint.ahead_m.x <= occlusion.clearance_m) {
        return false;
    }
    int ring = min(int(floor(ring_of(footprint.ahead_m.x) - 1e-3)), RINGS - 1);
    if (ring < 0) {
        return false;
    }
    uint top = slope_key(with_slack(max(high.y / footprint.ahead_m.x, high.y / footprint.ahead_m.y), 1.0));
    uint bottom = slope_key(min(low.y / footprint.ahead_m.x, low.y / footprint.ahead_m.y));
    int last = min(int(footprint.bins.y + 0.01), BINS - 1);
    for (int bin = max(int(footprint.bins.x - 0.01), 0); bin <= last; bin++) {
        int cell = ring * BINS + bin;
        if (horizon[cell] <= top || (occlusion.has_leaks != 0 && horizon[LEAKS + cell] >= bottom)) {
            return false;
        }
    }
    return true;
}

// Notes that rays may get under the ground anywhere below the top of a box of world space.
void raise_leak(vec3 low, vec3 high) {
    bend_box(params.bend, low, high);
    Footprint footprint = footprint_of(low.xz, high.xz);
    if (occlusion.has_leaks == 0 || footprint.is_beside_view || footprint.ahead_m.y <= 0.0) {
        return;
    }
    float nearest_m = max(footprint.ahead_m.x, 1e-3 * occlusion.clearance_m);
    vec2 bins = footprint.ahead_m.x > 0.0 ? footprint.bins : vec2(0.0, float(BINS));
    uint top = slope_key(with_slack(max(high.y / nearest_m, high.y / footprint.ahead_m.y), 1.0));
    int ring = clamp(int(floor(ring_of(nearest_m) - 1e-3)), 0, RINGS - 1);
    // Shading filters the holes, which may widen them by a pixel.
    for (int bin = max(int(bins.x - 1.0), 0); bin <= min(int(bins.y + 1.0), BINS - 1); bin++) {
        atomicMax(horizon[LEAKS + ring * BINS + bin], top);
    }
}

// Raises the horizon with a line that lies nowhere above the drawn ground. Seen from the eye it is
// straight, so its slope is linear in the bins.
void raise_horizon(vec3 from, vec3 to) {
    vec2 x = vec2(from.x, to.x);
    vec2 z = vec2(from.z, to.z);
    vec2 ahead_m = x * occlusion.forward.x + z * occlusion.forward.y;
    int ring = max(int(ceil(ring_of(max(ahead_m.x, ahead_m.y)))), 0);
    if (min(ahead_m.x, ahead_m.y) <= occlusion.clearance_m || ring >= RINGS) {
        return;
    }
    vec2 bins = (z * occlusion.forward.x - x * occlusion.forward.y) / ahead_m * occlusion.bin_map.x + occlusion.bin_map.y;
    vec2 slopes = vec2(from.y, to.y) / ahead_m;
    float rise = (slopes.y - slopes.x) / (bins.y - bins.x);
    vec2 covered = clamp(vec2(ceil(min(bins.x, bins.y)), floor(max(bins.x, bins.y))), 0.0, float(BINS));
    for (float bin = covered.x; bin < covered.y; bin++) {
        atomicMax(horizon[ring * BINS + int(bin)], slope_key(slopes.x + rise * (bin - bins.x) + min(rise, 0.0)));
    }
}
