#version 450
// Objects under the terrain's sun, sky, shadows and air, or in one of its analysis views.

#include "atlas.glsl"
#include "view.glsl"
#include "environment.glsl"
#include "output.glsl"
#include "ground.glsl"
#include "air.glsl"
#include "water.glsl"
#include "object_style.glsl"
#include "object_shadow.glsl"

// The order of `Shading` in src/render/settings.rs.
layout(constant_id = 8) const int SHADING = 0;
const int LIT = 0;
const int LOD = 2;
const int NORMALS = 5;
const int SHADOW = 6;

// Without `centroid`, a multisampled edge would read past its triangle's cell of the atlas.
layout(location = 2) centroid in vec3 surface_normal;
layout(location = 3) centroid in vec4 tint;
layout(location = 4) centroid in vec2 uv;
layout(location = 5) flat in uint style;

// An object takes the terrain's shadow and open sky from the ground beneath it.
vec3 lit(vec3 albedo, vec3 normal) {
    Ground ground = read_ground(distance_to_pixel_m());
    float sun_share = smoothstep(-0.7, 0.7, ground.sun_clearance) * object_sunlight(from_eye_m, normal) * cloud_sunlight(from_eye_m);
    vec3 sun = environment.sunlight * sun_share * max(dot(normal, environment.to_sun), 0.0);
    float sky_share = ground.openness * (0.6 + 0.4 * normal.y);
    vec3 daylight = environment.skylight + environment.sunlight * max(environment.to_sun.y, 0.0);
    vec3 bounce = (1.0 - sky_share) * daylight * 0.14;
    vec3 light = albedo * (sun + environment.skylight * sky_share + bounce);
    float depth_m = environment.water_level_m - eye_height_m() - from_eye_m.y;
    return tone_map(through_water_and_air(light, from_eye_m, normalize(seen_of(from_eye_m)), depth_m, 1.0, vec4(0.0)));
}

void main() {
    float shade = line_shade(grid_wire(), from_eye_m.y + eye_height_m());
    vec4 own = object_color(tint, uv, style);
    if (is_cut_out(own, style) || (CUT_OUT && !gl_FrontFacing && (style & TWO_SIDED) == 0)) {
        discard;
    }
    vec3 normal = surface_normal * inversesqrt(dot(surface_normal, surface_normal) + 1e-12);
    normal = gl_FrontFacing ? normal : -normal;
    float facing = max(dot(normal, environment.to_sun), 0.0);
    vec3 color = own.rgb * (0.2 + 0.8 * facing);
    if (SHADING == LIT) {
        color = lit(own.rgb, normal);
    } else if (SHADING == LOD) {
        vec3 hue = grid.z < 0.5 ? vec3(1.0) : 0.5 + 0.5 * cos(1.9 * grid.z + 2.0 + vec3(0.0, -2.1, 2.1));
        color = hue * hue * (0.45 + 0.55 * facing);
    } else if (SHADING == NORMALS) {
        color = pow((0.5 * normal + 0.555) / 1.055, vec3(2.4));
    } else if (SHADING == SHADOW) {
        float clear = smoothstep(-0.05, 0.05, read_ground(distance_to_pixel_m()).sun_clearance);
        color = vec3(facing > 0.0 && !IS_NIGHT ? clear * object_sunlight(from_eye_m, normal) : 0.0);
    }
    write_color(color * shade);
}
