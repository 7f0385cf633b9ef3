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

// `plan` is in samples from the eye's anchor.
void place_vertex(vec2 plan, float height_m) {
    vec2 plan_m = plan * params.spacing_m - projection.eye.offset_m;
    from_eye_m = vec3(plan_m.x, relative(projection.eye, ivec2(0), height_m).y, plan_m.y);
    gl_Position = projection.clip_from_world * vec4(from_eye_m, 1.0);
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
