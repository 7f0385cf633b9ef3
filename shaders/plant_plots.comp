#version 450
// Keeps the plots whose plants may be seen, or may shade what is seen.

#define WRITES_PLANTS
#define PIXEL_IS_FROM_DEPTH
#define PIXEL_IS_ON_TERRAIN
#define CASTS_SHADOWS
#define COPY_SELECTION
#define COPY_PROJECTION
#include "atlas.glsl"
#include "view.glsl"
#include "environment.glsl"
#include "ground.glsl"
#include "plants.glsl"
#include "plant_plots.glsl"
#include "plant_shadow.glsl"

layout(local_size_x = 64) in;

const vec3 TALLEST_M = vec3(34.0, 2.5, 1.0);

void main() {
    uint plot = gl_GlobalInvocationID.x;
    if (plot >= environment.plants.plot_count) {
        return;
    }
    int kind = layer_of(plot);
    PlantLayer layer = environment.plants.layers[kind];
    float side_m = 8.0 * layer.cell_m;
    vec2 middle_m = layer.corner_m + (vec2(spiral(int(plot - layer.first_plot))) + 0.5) * side_m;
    float level = max(log2(0.25 * side_m * projection.samples_per_m.x), ground_level(length(middle_m) + side_m));
    vec2 range_m = vec2(1e30, -1e30);
    // Only what is narrow in the picture is tried against the ground, so that no notch is missed.
    bool is_hidden = length(middle_m) * 48.0 > side_m * projection.focal_px && !HAS_HOLES;
    for (int corner = 0; corner < 5; corner++) {
        from_eye_m.xz = middle_m + (corner == 4 ? vec2(0.0) : vec2(corner & 1, corner >> 1) - 0.5) * side_m;
        from_eye_m.y = relative(projection.eye, ivec2(0), height_at(spot_at(int(level), 0))).y;
        range_m = vec2(min(range_m.x, from_eye_m.y), max(range_m.y, from_eye_m.y));
        is_hidden = is_hidden && is_behind_ground(from_eye_m + vec3(0.0, TALLEST_M[kind] + 0.3 * side_m, 0.0), side_m);
    }
    range_m.y += TALLEST_M[kind];
    vec3 centre_m = vec3(middle_m.x, 0.5 * (range_m.x + range_m.y), middle_m.y);
    float radius_m = length(vec2(0.9 * side_m, 0.5 * (range_m.y - range_m.x) + 0.2 * side_m));
    uint uses = in_view(centre_m, radius_m) ? IN_VIEW : 0;
    float shadow_m = TALLEST_M[kind] / max(environment.to_sun.y, 0.2);
    if (kind != GRASS && environment.to_sun.y > -0.05 && in_view(centre_m - 0.5 * shadow_m * environment.to_sun, radius_m + 0.5 * shadow_m)) {
        for (int index = 0; index < CASCADES - kind; index++) {
            vec4 cascade = environment.plants.cascades[index];
            vec3 place = cascade_place(cascade, in_sun_axes(centre_m));
            place.z = place.z < 0.0 ? min(place.z + shadow_m * cascade.w, 0.0) : place.z;
            uses |= uint(length(place) < 1.0 + radius_m * cascade.w) << index;
        }
    }
    uses = is_hidden || length(centre_m) - radius_m > layer.range_m ? 0 : uses;
    plots[plot].masks = uint[](0, 0, 0, 0, 0, 0);
    plots[plot].uses = uses;
    if (uses != 0) {
        plots[atomicAdd(counters.kept_plots.x, 1)].kept = plot;
    }
}
