// The user's own colours: bands by height, texture layers and a drape. See src/render/colors.rs.

layout(constant_id = 11) const bool HAS_BANDS = false;
layout(constant_id = 12) const int LAYER_COUNT = 0;
layout(constant_id = 13) const bool HAS_DRAPE = false;
layout(constant_id = 19) const int DRAPE_PAGE_SPAN = 2;

layout(binding = 9) uniform sampler2DArray layer_textures;
layout(binding = 10) uniform sampler2DArray splat_map;
layout(binding = 11) uniform usampler2D drape_pages;
layout(binding = 12) uniform sampler2D drape_atlas;

// Pictures are exposed so that ground is mid-grey, and real ground is darker than that.
const float ALBEDO_OF_WHITE = 0.7;
const int DRAPE_TILE_LOG2 = 7;

vec3 albedo_of(vec3 srgb) { return ALBEDO_OF_WHITE * pow((srgb + 0.055) / 1.055, vec3(2.4)); }

vec3 band_albedo(float height_m, float rise_per_pixel_m) {
    float blend_m = max(max(environment.band_blend_m, rise_per_pixel_m), 1e-4);
    vec3 color = environment.bands[0].rgb;
    for (uint band = 1; band < environment.band_count; band++) {
        color = mix(color, environment.bands[band].rgb, smoothstep(-0.5, 0.5, (height_m - environment.bands[band].w) / blend_m));
    }
    return albedo_of(color);
}

// Each whole number of `region` shifts the texture differently, which hides its repeats.
vec3 untiled(int layer, vec2 place, float mip, float region) {
    const vec2 SHIFT = vec2(0.7548777, 0.5698403);
    place += SHIFT * floor(region);
    vec3 here = textureLod(layer_textures, vec3(place, layer), mip).rgb;
    vec3 next = textureLod(layer_textures, vec3(place + SHIFT, layer), mip).rgb;
    // The brighter of the two wins at the border, so that neither shows through the other.
    float lead = dot(next - here, vec3(1.0)) / (dot(next + here, vec3(1.0)) + 1e-3);
    return mix(here, next, smoothstep(0.48, 0.52, fract(region) + 0.45 * lead));
}

// Projected along all three axes, so that cliffs are not stretched.
vec3 layer_albedo(int layer, Ground ground, float pixel_m) {
    vec4 origin = environment.layer_origins[layer];
    vec3 place = ground.from_eye_m * origin.w + origin.xyz;
    // Where a repeat is only some pixels wide, its pattern would show as a grid, so it fades to its mean.
    float repeats = pixel_m * origin.w;
    float mip = log2(repeats * float(textureSize(layer_textures, 0).x)) + 4.0 * smoothstep(0.01, 0.08, repeats);
    int octave = clamp(int(log2(LONGEST_WAVE_M * origin.w / 2.0) / 1.5849625), 0, OCTAVES - 1);
    float region = 4.0 * octave_noise(octave, ground.from_eye_m, 1e-6).w;
    vec3 shares = max(abs(ground.normal) - 0.45, 0.0);
    shares /= shares.x + shares.y + shares.z;
    vec3 color = vec3(0.0);
    if (shares.y > 0.0) {
        color += shares.y * untiled(layer, place.xz, mip, region);
    }
    if (shares.x > 0.0) {
        color += shares.x * untiled(layer, vec2(place.z, -place.y), mip, region);
    }
    if (shares.z > 0.0) {
        color += shares.z * untiled(layer, vec2(place.x, -place.y), mip, region);
    }
    return ALBEDO_OF_WHITE * color;
}

// The layers' albedo times their cover, and that cover. Weights that sum past 1 are scaled back.
vec4 layers(Ground ground, float pixel_m) {
    vec2 place = (vec2(projection.eye.anchor) + samples_from_anchor()) / vec2(params.last);
    float texel_m = float(params.last.x) * params.spacing_m.x / float(textureSize(splat_map, 0).x);
    vec4 weights = textureLod(splat_map, vec3(place, 0.0), log2(pixel_m / texel_m));
    vec4 sum = vec4(0.0);
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        if (weights[layer] > 0.0) {
            sum += weights[layer] * vec4(layer_albedo(layer, ground, pixel_m), 1.0);
        }
    }
    return sum / max(sum.a, 1.0);
}

// Reads `level` of the drape, or the first coarser one that is showing, and says which it was.
vec4 drape_texel(vec2 from_anchor_px, inout int level, out float fade) {
    const int SIDE = 1 << DRAPE_TILE_LOG2;
    for (level = clamp(level, 0, environment.drape.root_level); ; level++) {
        ivec2 whole = environment.drape.anchor >> level;
        vec2 rest = (vec2(environment.drape.anchor - (whole << level)) + from_anchor_px) * exp2(float(-level));
        ivec2 tile = clamp(whole + ivec2(floor(rest)), ivec2(0), (environment.drape.size_px - 1) >> level) >> DRAPE_TILE_LOG2;
        uint page = page_in(drape_pages, DRAPE_PAGE_SPAN, level, tile);
        if (page_fade(page) > 0 || level >= environment.drape.root_level) {
            vec2 within = clamp(vec2(whole - tile * SIDE) + rest, 0.0, float(SIDE));
            vec2 texel = atlas_texel(vec2(slot_place(page_slot(page), environment.drape.columns_log2) * (SIDE + 2) + 1), within);
            fade = float(page_fade(page)) / float(FULL);
            return textureLod(drape_atlas, texel, 0.0);
        }
    }
}

// The drape's albedo times its cover, and that cover.
vec4 drape(float distance_m) {
    vec2 from_anchor_px = from_eye_m.xz * environment.drape.pixels_per_m + environment.drape.offset_px;
    vec2 outside_px = max(-vec2(environment.drape.anchor) - from_anchor_px, from_anchor_px - vec2(environment.drape.size_px - environment.drape.anchor));
    if (max(outside_px.x, outside_px.y) > 0.01) {
        return vec4(0.0);
    }
    float wanted = shading_level(distance_m, environment.drape.texel_distance_m, environment.drape.root_level);
    int level = int(wanted);
    float fade;
    vec4 color = drape_texel(from_anchor_px, level, fade);
    float share = fade * (1.0 - max(wanted - float(level), 0.0));
    if (share < 1.0) {
        level++;
        color = mix(drape_texel(from_anchor_px, level, fade), color, share);
    }
    return vec4(albedo_of(color.rgb / max(color.a, 1e-3)), 1.0) * color.a;
}

float pixel_on_ground_m(Ground ground, float distance_m) {
    return distance_m / projection.focal_px * inversesqrt(max(abs(dot(from_eye_m / distance_m, ground.normal)), 0.08));
}

// The natural material, under whatever the user laid over it.
Material surface(Ground ground, float distance_m, float pixel_m) {
    vec4 over = HAS_DRAPE ? drape(distance_m) : vec4(0.0);
    if (LAYER_COUNT > 0 && over.a < 0.999) {
        over += (1.0 - over.a) * layers(ground, pixel_m);
    }
    if (HAS_BANDS) {
        over += (1.0 - over.a) * vec4(band_albedo(ground.height_m, pixel_m * length(ground.normal.xz)), 1.0);
    }
    if (over.a >= 0.999) {
        return Material(over.rgb, ground.normal, 0.0, Cover(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0));
    }
    Material under = nature(ground, pixel_m);
    return Material(over.rgb + (1.0 - over.a) * under.albedo, mix(under.normal, ground.normal, over.a), under.shelter, under.cover);
}
