// The ground that water mirrors, found by stepping along the mirrored ray through the resident tiles.

// How far a ray from the surface runs to the ground, or 0 if it meets none. It moves `from_eye_m`.
float mirrored_ground_m(vec3 start_m, vec3 direction, bool is_wanted) {
    float stride = QUALITY < 2 ? 1.25 : 1.12;
    float end_m = is_wanted ? (environment.summits_m.y - environment.water_level_m) / direction.y : 0.0;
    float start_distance_m = length(start_m);
    float along_m = 0.5 + 0.01 * start_distance_m;
    // The last step's length, and how far over the ground it was.
    vec2 before_m = vec2(0.0, 1e-3);
    float met_m = 0.0;
    // A long step may leap from before a hill to past the terrain's edge, where the edge's height goes on.
    bool was_on_terrain = true;
    for (int step = 0; step < 96; step++) {
        from_eye_m = start_m + direction * along_m;
        vec2 place = vec2(projection.eye.anchor) + (from_eye_m.xz + projection.eye.offset_m) * projection.samples_per_m;
        bool is_on_terrain = all(equal(place, clamp(place, vec2(0.0), vec2(params.last))));
        float ground_m = height_at(spot_at(int(ground_level(start_distance_m + 4.0 * along_m)) + 1, 0)) * params.exaggeration;
        float over_m = environment.water_level_m + direction.y * along_m - ground_m;
        over_m += EARTH == FLAT ? 0.0 : (0.5 * projection.bend.curvature_per_m.x - projection.bend.lift_per_m) * along_m * along_m;
        if (is_wanted && (is_on_terrain || was_on_terrain) && over_m < 0.0) {
            met_m = mix(before_m.x, along_m, before_m.y / (before_m.y - over_m));
        }
        if (met_m > 0.0 || along_m > end_m) {
            break;
        }
        before_m = vec2(along_m, max(over_m, 1e-3));
        was_on_terrain = is_on_terrain;
        along_m *= stride;
    }
    return met_m;
}
