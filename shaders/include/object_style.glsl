// An object's colour at a pixel. The style's bits are those of `Material::style`.

layout(constant_id = 16) const bool CUT_OUT = false;
layout(constant_id = 17) const bool TEXTURED = true;

layout(binding = 34) uniform sampler2DArray object_images;

const uint TWO_SIDED = 1 << 8;
const uint ATLAS = 1 << 9;
const uint HAS_IMAGE = 1 << 14;
const uint CLAMP = 1;
const uint MIRROR = 2;

// `style` has the image's layer in its upper half.
vec4 object_color(vec4 tint, vec2 uv, uint style) {
    if (!TEXTURED) {
        return tint;
    }
    float side = float(textureSize(object_images, 0).x);
    vec2 across = dFdx(uv) * side;
    vec2 down = dFdy(uv) * side;
    // The layer that such a style names may never have been written.
    if ((style & HAS_IMAGE) == 0) {
        return tint;
    }
    float mip = 0.5 * log2(max(max(dot(across, across), dot(down, down)), 1.0));
    // The cells of an atlas stay apart in two mips only.
    mip = min(mip, (style & ATLAS) != 0 ? 1.0 : log2(side));
    uvec2 wrap = uvec2(style >> 10, style >> 12) & 3u;
    vec2 folded = mix(uv, 1.0 - abs(mod(uv, 2.0) - 1.0), equal(wrap, uvec2(MIRROR)));
    float edge = 0.5 * exp2(ceil(mip)) / side;
    vec2 place = mix(uv, clamp(folded, edge, 1.0 - edge), notEqual(wrap, uvec2(0)));
    vec4 texel = textureLod(object_images, vec3(place, float(style >> 16)), mip);
    // Averaging takes thin shapes under the cut-off, so foliage would wither with distance.
    texel.a *= 1.0 + 0.15 * mip;
    return tint * texel;
}

bool is_cut_out(vec4 color, uint style) { return CUT_OUT && 255.0 * color.a + 0.5 < float(style & 0xffu); }
