// Sun, air, water and the ground's colours. See src/render/environment.rs.

layout(constant_id = 9) const int QUALITY = 1;

const int OCTAVES = 11;
const int MAX_BANDS = 16;
const int HORIZON_TERMS = 8;

struct DrapeMap {
    ivec2 anchor;
    vec2 offset_px;
    vec2 pixels_per_m;
    ivec2 size_px;
    int root_level;
    int columns_log2;
    float texel_distance_m;
    int unused;
};

struct Weather {
    vec2 origin;
    float waves_per_m;
    float cover;
    float cloud_height_m;
    float mist_top_m;
    float mist_per_m2;
    float mist_swell_m;
};

// See src/render/nature/layout.rs.
struct PlantLayer {
    ivec2 first_cell;
    vec2 corner_m;
    float cell_m;
    float range_m;
    uint first_plot;
    uint unused;
};

struct Plants {
    PlantLayer layers[3];
    vec4 models[8];
    vec4 sun_axes[3];
    vec4 cascades[3];
    vec4 shadow_size;
    uint plot_count;
    uint capacity;
    float reach_per_m;
    float mesh_reach_per_m;
};

struct EnvironmentParams {
    vec3 to_sun;
    float haze;
    vec3 sunlight;
    float water_level_m;
    vec3 skylight;
    float contour_interval_m;
    vec2 height_range_m;
    uint band_count;
    float band_blend_m;
    vec4 noise_origins[OCTAVES];
    vec4 bands[MAX_BANDS];
    vec4 layer_origins[4];
    vec4 horizon_light[HORIZON_TERMS];
    vec3 near_veil;
    float slope_gain;
    vec2 eye_air;
    vec2 lines;
    Weather weather;
    DrapeMap drape;
    Plants plants;
    vec2 summits_m;
    float seconds;
    float daylight_sine;
};

layout(binding = 16, std140) uniform EnvironmentBlock { EnvironmentParams environment; };

layout(constant_id = 30) const bool IS_NIGHT = false;
layout(constant_id = 31) const bool HAS_NATURE = false;

float eye_height_m() { return projection.eye.height_m.x; }

// In the axes that are level at a point. Over a region it changes too little to show on a slope.
vec3 to_sun_from(vec3 from_eye_m) { return EARTH == GLOBE ? levelled(projection.bend, from_eye_m.xz, environment.to_sun) : environment.to_sun; }
