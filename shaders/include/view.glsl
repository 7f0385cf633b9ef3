// What is known of one selection, and of a pass that draws it. The structs mirror those of the same names in Rust.

#include "earth.glsl"

struct Eye {
    ivec2 anchor;
    vec2 offset_m;
    vec2 height_m;
    vec2 unused;
};

struct Bulge {
    vec2 dips_m;
    vec2 latitudes;
    vec2 radians_per_m;
    vec2 to_poles;
    vec2 chords_m2;
    float period_m;
    float sag_m;
    float foot_m;
    uint has_seam;
    uint shape;
    uint unused;
};

struct LodParams {
    Eye lod_eye;
    Eye cull_eye;
    vec4 normals[3];
    vec4 far_plane;
    ivec2 last;
    vec2 spacing_m;
    float exaggeration;
    float split_per_error;
    float leaf_split_m;
    float weight_scale;
    uint radial;
    uint patch_limit;
    uint skip_holes;
    uint capacity;
    float top_base_m;
    float top_step_m;
    float doubt;
    float unused;
    Bulge bulge;
    Bend bend;
};

struct Occlusion {
    vec2 forward;
    vec2 bin_map;
    vec2 ring_map;
    float slope_slack;
    float clearance_m;
    uint open_edges;
    uint has_leaks;
    vec2 unused;
};

struct Projection {
    mat4 clip_from_world;
    mat4 earlier_clip_from_world;
    Eye eye;
    vec4 eye_shift_m;
    vec4 pixel_rays[3];
    float focal_px;
    float texel_distance_m;
    float max_error_px;
    float far_depth;
    vec2 samples_per_m;
    float near_m;
    float unused;
    Bend bend;
};

// A software rasteriser pays for every read of a uniform, in loops and untaken branches too. A shader
// may ask for copies, of which it reads what it uses once, at its start.
#ifdef COPY_SELECTION
layout(binding = 14, std140) uniform SelectionBlock {
    LodParams params;
    Occlusion occlusion;
} selection_block;
LodParams params = selection_block.params;
Occlusion occlusion = selection_block.occlusion;
#else
layout(binding = 14, std140) uniform SelectionBlock {
    LodParams params;
    Occlusion occlusion;
};
#endif

#ifdef COPY_PROJECTION
layout(binding = 15, std140) uniform ProjectionBlock { Projection projection; } projection_block;
Projection projection = projection_block.projection;
#else
layout(binding = 15, std140) uniform ProjectionBlock { Projection projection; };
#endif

// The direction through a point of clip space. Its length along the view axis is 1.
vec3 ray_through(vec2 screen) {
    return projection.pixel_rays[0].xyz * screen.x + projection.pixel_rays[1].xyz * screen.y + projection.pixel_rays[2].xyz;
}

// The finest level that is worth shading from at a distance, given as its square. The exponent of
// a float is its logarithm, rounded down.
int nearest_shading_level(float squared_m2) {
    float reaches_squared = squared_m2 / (projection.texel_distance_m * projection.texel_distance_m);
    return max(((floatBitsToInt(reaches_squared) >> 23) - 125) >> 1, 0);
}

// A point of the terrain less the eye. Two calls may round differently, so nothing compares them.
vec3 relative(Eye eye, ivec2 sample_coord, float height_m) {
    vec2 plan = vec2(sample_coord - eye.anchor) * params.spacing_m - eye.offset_m;
    // `max` keeps a compiler from first adding the two parts of the eye's height, and losing one.
    float up = max(height_m * params.exaggeration - eye.height_m.x, -3e38) - eye.height_m.y;
    return vec3(plan.x, up, plan.y);
}

// Where the pass sees a point.
vec3 seen_of(vec3 from_eye_m) { return bent(projection.bend, from_eye_m); }
vec4 clip_of(vec3 from_eye_m) { return projection.clip_from_world * vec4(seen_of(from_eye_m), 1.0); }

// A vector as long as the way to a point. Only on a globe is that far from the point itself.
vec3 way_to(vec3 from_eye_m) { return EARTH == GLOBE ? seen_of(from_eye_m) : from_eye_m; }

// The point of the terrain that is seen at a place.
vec3 point_seen_at(vec3 seen_m) {
    vec3 from_eye_m = unbent(projection.bend, seen_m);
    if (EARTH == GLOBE) {
        float turn_m = FULL_TURN / projection.bend.radians_per_m.x;
        float middle_m = (0.5 * float(params.last.x) - float(projection.eye.anchor.x)) * params.spacing_m.x - projection.eye.offset_m.x;
        from_eye_m.x -= turn_m * round((from_eye_m.x - middle_m) / turn_m);
    }
    return from_eye_m;
}
