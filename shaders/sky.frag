#version 450
// The sky, with the sun or the moon and stars, and clouds. Below the horizon lies open water, or else a plain lost in haze.

#include "view.glsl"
#include "environment.glsl"
#include "output.glsl"
#include "air.glsl"
#include "water.glsl"

layout(location = 0) in vec2 screen;

const float SUN_RADIUS = 0.0047;

// One star at the most in each cell of a lattice around the eye.
float starlight(vec3 direction) {
    const float CELLS = 70.0;
    vec3 cell = floor(direction * CELLS);
    uint seed = (hashed(cell.x, 0x8da6b343u).x ^ hashed(cell.y, 0xd8163841u).x) * (hashed(cell.z, 0xcb1ab31fu).x | 1u);
    vec4 random = unpackUnorm4x8((seed ^ seed >> 15) * 0x2c1b3c6du);
    float off_px = distance(direction, normalize(cell + 0.25 + 0.5 * random.xyz)) * projection.focal_px;
    return (0.012 * random.w + 0.3 * pow(random.w, 40.0)) * exp(-2.0 * off_px * off_px) * smoothstep(0.0, 0.3, direction.y);
}

// Where a ray meets a surface of one height, as if that were flat.
vec3 met_m(vec3 direction, float rise_m) {
    return vec3(direction.xz * meeting_of(projection.bend, direction, rise_m).distance_m, rise_m).xzy;
}

vec3 toward_clouds(vec3 direction) {
    return EARTH != FLAT && meeting_of(projection.bend, direction, cloud_rise_m()).meets ? normalize(met_m(direction, cloud_rise_m())) : direction;
}

// The same angle over the eye's level as a direction has over a horizon that dips.
vec3 over_horizon(vec3 direction, float dip) {
    vec2 turned = mat2(sqrt(1.0 - dip * dip), dip, -dip, sqrt(1.0 - dip * dip)) * vec2(length(direction.xz), direction.y);
    return vec3(normalize(direction.xz + 1e-12) * turned.x, turned.y).xzy;
}

// The share of the sky's light that is left to a ray which stays high over the Earth.
vec3 thin_air(vec3 direction) {
    const vec3 DEPTHS = vec3(0.7, 1.8, 5.0);
    float sunk = direction.y < 0.0 ? 1.0 - length(direction.xz) : 0.0;
    float lowest_m = eye_height_m() - sunk * (1.0 / curvature_along(projection.bend, direction.xz) + eye_height_m());
    return (1.0 - exp(-DEPTHS * exp(min((9e3 - lowest_m) / 1.2e4, 0.0)))) / (1.0 - exp(-DEPTHS));
}

void main() {
    vec3 direction = normalize(ray_through(screen));
    float depth_m = water_is_below_eye() ? eye_height_m() - environment.water_level_m : max(eye_height_m() - environment.height_range_m.x, 1.0);
    vec3 lifted = EARTH == FLAT ? direction : over_horizon(direction, meeting_of(projection.bend, direction, -depth_m).dip);
    vec3 light = sky_light(lifted);
    vec3 horizon = HAS_CLOUDS ? sky_light(vec3(direction.x, 0.0, direction.z)) : light;
    // A globe's sky is as bright as the place where the ray is lowest.
    float dusk = EARTH == GLOBE ? dusk_at(point_seen_at(direction * max(meeting_of(projection.bend, direction, -depth_m).lowest_m, 0.0))) : 1.0;
    if (IS_SUBMERGED) {
        light = submerged(vec3(0.0), direction, 1e4);
    } else if (lifted.y > -1e-6) {
        light *= EARTH == FLAT ? vec3(1.0) : dusk * thin_air(direction);
        float off_sun = distance(direction, environment.to_sun);
        float disc = clamp((SUN_RADIUS - off_sun) * projection.focal_px + 0.5, 0.0, 1.0);
        light += environment.sunlight * (200.0 * disc + (IS_NIGHT ? 0.5 : 1.5) * exp(-off_sun * 70.0));
        light += IS_NIGHT ? starlight(direction) * smoothstep(0.1, 0.2, environment.to_sun.y) : 0.0;
        light = HAS_CLOUDS ? clouded(light, toward_clouds(direction), horizon, horizon) : light;
        light = misted(light, lifted * 3e4, 1.0);
    } else if (water_is_below_eye()) {
        light = water_light(direction, vec3(0.0), 1e4, 1.0, vec4(0.0));
    } else {
        vec3 daylight = environment.skylight + environment.sunlight * max(environment.to_sun.y, 0.0);
        vec3 plain_m = met_m(direction, -depth_m);
        vec3 plain = veiled(misted(vec3(0.085, 0.1, 0.115) * daylight, plain_m, 1.0), plain_m, 1.0, light, light);
        light = dusk * mix(plain, misted(light, vec3(direction.x, 0.0, direction.z) * 3e4, 1.0), exp(lifted.y * 12.0));
        light = IS_OVER_CLOUDS ? clouded(light, toward_clouds(direction), horizon, horizon) : light;
    }
    write_color(tone_map(light));
}
