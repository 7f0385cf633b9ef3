// What the vertex stages of both meshers hand to terrain_pixel.glsl.

layout(location = 0) out vec3 from_eye_m;
layout(location = 1) out vec4 grid;
layout(location = 2) flat out vec4 slope_bounds;
layout(location = 3) flat out vec4 square;

// A shared vertex must not depend on what else its invocation computes.
invariant gl_Position;

// The order of `Shading` in src/render/settings.rs.
layout(constant_id = 8) const int SHADING = 0;
const int PLAIN = 1;

// A globe's outer columns are drawn on one meridian, and its outer rows at the poles.
vec2 closed_plan_m(vec2 plan) {
    vec2 first = vec2(-projection.eye.anchor), last = vec2(params.last - projection.eye.anchor);
    float period = projection.bend.period;
    if (period > 0.0) {
        plan.x = plan.x <= first.x || plan.x >= last.x ? first.x - 0.5 * (period - float(params.last.x)) : plan.x;
        plan.x -= period * round(plan.x / period);
    }
    float pole_m = plan.y <= first.y ? projection.bend.poles_m.x : plan.y >= last.y ? projection.bend.poles_m.y : NO_POLE_M;
    return pole_m < NO_POLE_M ? vec2(0.0, pole_m) : plan * params.spacing_m - projection.eye.offset_m;
}

// `plan` is in samples from the eye's anchor.
void place_vertex(vec2 plan, float height_m) {
    vec2 plan_m = plan * params.spacing_m - projection.eye.offset_m;
    from_eye_m = vec3(plan_m.x, relative(projection.eye, ivec2(0), height_m).y, plan_m.y);
    gl_Position = clip_of(EARTH == GLOBE ? vec3(closed_plan_m(plan), from_eye_m.y).xzy : from_eye_m);
    slope_bounds = vec4(0.0);
    square = vec4(0.0);
}

// Has plain shading read the tile of `level` that holds the cell `inside`.
void map_slopes(int level, ivec2 inside, int slot) {
    ivec2 corner = inside >> (level + TILE_LOG2) << (level + TILE_LOG2);
    float scale = exp2(float(-level));
    vec2 origin = vec2(slot_origin(slot)) + 0.5;
    vec2 cells = min(vec2(params.last - corner) * scale, float(TILE_CELLS));
    vec2 eye = vec2(projection.eye.anchor - corner) + projection.eye.offset_m / params.spacing_m;
    slope_bounds = vec4(origin, cells);
    square.xyz = vec3(eye * scale, scale);
}
