#version 450
// A piece of a line on the ground, as a quad that faces the eye. See src/render/lines.rs.

#define PIXEL_IS_FROM_DEPTH
#define PIXEL_IS_ON_TERRAIN
#define HAS_NO_DERIVATIVES
#include "atlas.glsl"
#include "view.glsl"
#include "environment.glsl"
#include "ground.glsl"

struct LinePoint {
    ivec2 cell;
    vec2 within;
    uint color;
    float width_px;
};

layout(binding = 48, std430) readonly buffer LinePoints { LinePoint line_points[]; };

// Pixels along the piece and across it. Then its length and half its width.
layout(location = 0) out vec4 on_piece_px;
layout(location = 1) flat out vec3 color;

// It floats just over the mesh, so that the ground before it does not cut its lower edge.
vec3 seen_over_ground(LinePoint point, float rise_px, inout bool has_ground) {
    from_eye_m = relative(projection.eye, point.cell, 0.0);
    from_eye_m.xz += point.within * params.spacing_m;
    from_eye_m.y = 0.0;
    Spot spot;
    // The first round finds the height, which the distance needs.
    for (int round = 0; round < 2; round++) {
        spot = spot_at(int(ground_level(distance_to_pixel_m())), 0);
        from_eye_m.y = relative(projection.eye, ivec2(0), height_at(spot)).y;
    }
    has_ground = has_ground && (!HAS_HOLES || read_spot(mask_atlas, spot).x >= 0.5);
    from_eye_m.y += rise_px * distance_to_pixel_m() / projection.focal_px;
    return seen_of(from_eye_m);
}

void main() {
    LinePoint point = line_points[gl_VertexIndex / 6];
    int corner = int[](0, 1, 2, 2, 1, 3)[gl_VertexIndex % 6];
    float half_px = 0.5 * point.width_px;
    bool is_drawn = half_px > 0.0;
    vec3 from_m = seen_over_ground(point, half_px + projection.max_error_px, is_drawn);
    vec3 to_m = seen_over_ground(line_points[gl_VertexIndex / 6 + 1], half_px + projection.max_error_px, is_drawn);
    vec3 own_m = corner < 2 ? from_m : to_m;
    vec3 sight = normalize(own_m);
    vec3 way_m = to_m - from_m - sight * dot(to_m - from_m, sight) + 1e-9;
    float pixel_m = length(own_m) / projection.focal_px;
    vec2 reach_px = (2.0 * vec2(corner >> 1, corner & 1) - 1.0) * (half_px + 0.5);
    float length_px = length(way_m) / pixel_m;
    on_piece_px = vec4(reach_px + vec2(corner < 2 ? 0.0 : length_px, 0.0), length_px, half_px);
    color = unpackUnorm4x8(point.color).rgb;
    vec3 corner_m = own_m + (normalize(way_m) * reach_px.x + normalize(cross(way_m, sight)) * reach_px.y) * pixel_m;
    gl_Position = is_drawn ? projection.clip_from_world * vec4(corner_m, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
    // Its depth is that of a point some pixels nearer.
    vec4 nearer = projection.clip_from_world * vec4(corner_m - sight * (3.0 * (half_px + 1.0) * pixel_m), 1.0);
    gl_Position.z = is_drawn && nearer.w > projection.near_m ? nearer.z / nearer.w * gl_Position.w : gl_Position.z;
}
