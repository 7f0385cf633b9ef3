// Each layer of plants is a square of plots around the eye. They are numbered in a spiral from its
// middle, so that lists run from near to far.

const uint IN_VIEW = 8;

int layer_of(uint plot) {
    return int(plot >= environment.plants.layers[1].first_plot) + int(plot >= environment.plants.layers[2].first_plot);
}

ivec2 spiral(int number) {
    int ring = int((sqrt(float(number) + 0.5) + 1.0) / 2.0);
    int along = number - (2 * ring - 1) * (2 * ring - 1);
    int side = along / max(2 * ring, 1);
    ivec2 place = ivec2(ring, along - side * 2 * ring - ring + 1);
    place = (side & 1) == 1 ? ivec2(-place.y, place.x) : place;
    return number == 0 ? ivec2(0) : side >= 2 ? -place : place;
}

// The entries that each of a plot's plants has in the three lists that it may be in.
uvec3 entries_each(uint plot) {
    int layer = layer_of(plot);
    return uvec3(bitCount(plots[plot].uses & 7u), layer == TREES ? 32 : layer == STONES ? 6 : TUFT_QUADS, 1);
}

bool in_view(vec3 centre_m, float radius_m) {
    mat4 rows = transpose(projection.clip_from_world);
    vec4 clip = clip_of(centre_m);
    vec2 lengths = sqrt(1.0 + vec2(dot(rows[0].xyz, rows[0].xyz), dot(rows[1].xyz, rows[1].xyz)));
    return all(lessThanEqual(abs(clip.xy), clip.w + radius_m * lengths));
}

layout(constant_id = 34) const bool HAS_TERRAIN_DEPTH = false;
layout(binding = 26) uniform sampler2D terrain_depth;

// Whether the ground is drawn well before a point. What lies under that point is then hidden too.
bool is_behind_ground(vec3 point_m, float margin_m) {
    if (!HAS_TERRAIN_DEPTH) {
        return false;
    }
    vec4 clip = clip_of(point_m);
    float depth = textureLod(terrain_depth, 0.5 * clip.xy / clip.w + 0.5, 0.0).x;
    return max(abs(clip.x), abs(clip.y)) < clip.w && (clip.w - margin_m) * depth > projection.near_m;
}
