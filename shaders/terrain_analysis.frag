#version 450
// The views that show one quantity.

#include "atlas.glsl"
#include "view.glsl"
#include "environment.glsl"
#include "output.glsl"
#include "terrain_pixel.glsl"
#include "object_shadow.glsl"

// The order of `Shading` in src/render/settings.rs.
layout(constant_id = 8) const int SHADING = 2;
const int LOD = 2;
const int ERROR = 3;
const int SLOPE = 4;
const int NORMALS = 5;
const int SHADOW = 6;

// Blue at 0, then green, yellow, and red at 1.
vec3 heat(float value) {
    vec3 color = mix(vec3(0.02, 0.05, 0.3), vec3(0.03, 0.45, 0.2), smoothstep(0.0, 0.33, value));
    color = mix(color, vec3(0.9, 0.75, 0.03), smoothstep(0.33, 0.67, value));
    return mix(color, vec3(0.85, 0.03, 0.02), smoothstep(0.67, 1.0, value));
}

void main() {
    float distance_m = distance_to_pixel_m();
    Ground ground = read_ground(distance_m);
    float shade = line_shade(terrain_wire(), ground.height_m);
    vec2 outline = grid.xy / float(PATCH_CELLS);
    float border = IS_ADAPTIVE ? 0.0 : max(line_cover(outline.x, 1.0), line_cover(outline.y, 1.0));
    discard_holes();
    float facing = dot(ground.normal, to_sun_from(from_eye_m));
    float relief = 0.45 + 0.55 * max(facing, 0.0);
    vec3 color;
    if (SHADING == LOD) {
        float level = IS_ADAPTIVE ? float(tag_level(square_tag())) + float((square_tag() & TAG_CELL) == 0) : grid.z;
        vec3 hue = 0.5 + 0.45 * cos(1.1 * level + vec3(0.0, -2.1, 2.1));
        color = hue * hue * relief * (1.0 - 0.6 * border);
    } else if (SHADING == ERROR) {
        float error_m = abs(from_eye_m.y - relative(projection.eye, ivec2(0), height_at(spot_at(0, 0))).y);
        float share = error_m * projection.focal_px / distance_m / projection.max_error_px;
        color = (share > 1.0 ? vec3(1.0, 0.0, 1.0) : heat(share)) * relief;
    } else if (SHADING == SLOPE) {
        color = heat(degrees(acos(min(ground.normal.y, 1.0))) / 60.0) * relief;
    } else if (SHADING == NORMALS) {
        color = pow((0.5 * ground.normal + 0.555) / 1.055, vec3(2.4));
    } else {
        color = vec3(smoothstep(-0.05, 0.05, ground.sun_clearance) * object_sunlight(from_eye_m, vec3(0.0)));
    }
    // At night the shadows are the moon's.
    color *= float(SHADING != SHADOW || !IS_NIGHT);
    write_color(color * shade);
}
