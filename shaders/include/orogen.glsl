// For a host's own fragment shader; see docs/engines.md. Hosts get host/orogen.glsl, which is made from
// this. Only the names that this file declares are kept from release to release.

#define COPY_SELECTION
#define COPY_PROJECTION
#include "version.glsl"
#include "atlas.glsl"
#include "view.glsl"
#include "environment.glsl"
#include "terrain_pixel.glsl"
#include "weather.glsl"
#include "nature.glsl"
#include "colors.glsl"

struct OrogenSurface {
    // The drawn point less the camera's eye, in the world's axes.
    vec3 from_eye_m;
    // The source's height there, exaggerated, and its normal.
    float height_m;
    vec3 ground_normal;
    // Those of the natural material, or of the ground's own colours. The albedo is linear.
    vec3 albedo;
    vec3 normal;
    float roughness;
    // The shares of the sky and of the environment's sun that the terrain leaves.
    float sky;
    float sun;
    // Where the point is less where it was in the frame before, in shares of the picture, rightward and down.
    vec2 motion;
};

// It discards the pixels of holes. A compiler drops the work for the fields that are not read.
OrogenSurface orogen_surface() {
    discard_holes();
    float distance_m = distance_to_pixel_m();
    Ground ground = read_ground(distance_m);
    Material material = surface(ground, distance_m, pixel_on_ground_m(ground, distance_m));
    vec4 seen_m = vec4(seen_of(from_eye_m), 1.0);
    vec4 now = projection.clip_from_world * seen_m;
    vec4 earlier = projection.earlier_clip_from_world * seen_m;
    vec2 motion = earlier.w > 0.0 ? 0.5 * (now.xy / now.w - earlier.xy / earlier.w) : vec2(2.0);
    float roughness = 0.95 - 0.2 * material.cover.rock - 0.35 * material.cover.barren;
    // This adds 0, and keeps the version in the SPIR-V whichever fields are read.
    float mark = float(params.radial == OROGEN_VERSION);
    return OrogenSurface(
        from_eye_m + projection.eye_shift_m.xyz + mark, ground.height_m + mark, ground.normal + mark, material.albedo + mark, normalize(material.normal) + mark,
        roughness + mark, ground.openness + mark, smoothstep(-0.7, 0.7, ground.sun_clearance) + mark, motion + mark);
}
