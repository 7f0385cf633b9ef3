// What the Earth's shape adds to the choice of a mesh. The twin of src/lod/bulge.rs.

// As `EARTH`, but an orthographic view that follows another has that one's.
layout(constant_id = 36) const int BULGE = 0;

// The most that the triangles which a vertex splits stray from the curved ground, in stored metres.
float sag_m(int generation) { return BULGE == FLAT ? 0.0 : ldexp(params.bulge.sag_m, generation); }

// Never above the sine, and never falling.
vec4 least_sines(vec4 angles) {
    vec4 x = clamp(angles, 0.0, 1.3);
    precise vec4 sines = x * (1.0 - x * x * (1.0 / 6.0));
    return sines;
}

// How far the middles of straight edges lie under the curved ground. Their lengths are in half cells.
vec4 dips_m(ivec4 y, vec4 across, vec4 down) {
    precise vec4 latitudes = params.bulge.latitudes.x + params.bulge.latitudes.y * vec4(y);
    precise vec4 x = latitudes * latitudes;
    precise vec4 widths = BULGE == GLOBE ? across * (1.0 - x * (0.5 - x * (0.041667 - x * 0.001389))) : across;
    precise vec4 dips = widths * widths * params.bulge.dips_m.x + down * down * params.bulge.dips_m.y;
    return dips;
}

float dip_m(int y, ivec2 span) { return dips_m(ivec4(y), vec4(span.x), vec4(span.y)).x; }

// The least squared distance through a globe to boxes whose sides lie this far east and south of the eye.
vec4 least_chords_m2(vec4 west_m, vec4 east_m, vec4 north_m, vec4 south_m) {
    Bulge it = params.bulge;
    precise vec4 across = min(max(west_m, -east_m), it.period_m - max(east_m, -west_m)) * (0.5 * it.radians_per_m.x);
    precise vec4 down = max(north_m, -south_m) * (0.5 * it.radians_per_m.y);
    precise vec4 to_pole = min(it.to_poles.x + north_m * it.radians_per_m.y, it.to_poles.y - south_m * it.radians_per_m.y);
    vec4 x = least_sines(across);
    vec4 z = least_sines(down);
    precise vec4 chords_m2 = it.chords_m2.x * least_sines(to_pole) * x * x + it.chords_m2.y * z * z;
    return chords_m2;
}

// Whether the terrain's first and last columns meet.
bool has_seam() { return BULGE == GLOBE && params.bulge.has_seam != 0; }
