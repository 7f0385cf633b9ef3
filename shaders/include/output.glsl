// The colour attachment, and the way from light to its values.

layout(constant_id = 6) const int ENCODING = 0;
const int ENCODED_BY_TARGET = 0;
const int ENCODED_HERE = 1;
const int LINEAR_LIGHT = 2;

#ifdef GL_COMPUTE_SHADER
#define PIXEL vec2(gl_GlobalInvocationID.xy)
vec4 target;
#else
#define PIXEL gl_FragCoord.xy
layout(location = 0) out vec4 target;
#endif

// Two patterns of values from 0 to 1, in which neighbouring pixels differ.
float dither() { return fract(dot(PIXEL, vec2(0.7548777, 0.5698403))); }
float other_dither() { return fract(52.9829189 * fract(dot(PIXEL, vec2(0.06711056, 0.00583715)))); }

// Within a ninth of an 8-bit step of sRGB's curve, at a fraction of a power's cost.
vec3 srgb_from_linear(vec3 color) {
    vec3 root = sqrt(color);
    vec3 curve = 0.8276363 * root + 0.3021749 * sqrt(root) - 0.0522329 * color - 0.0775783;
    return mix(curve, 12.92 * color, lessThan(color, vec3(0.0031308)));
}

// Takes a linear colour that is already fit for a display.
void write_color(vec3 color) {
    target = vec4(ENCODING == ENCODED_HERE ? srgb_from_linear(color) : color, 1.0);
}

// A film-like curve with a soft toe and a long shoulder. Bright colours wash toward white.
vec3 tone_map(vec3 light) {
    if (ENCODING == LINEAR_LIGHT) {
        return light;
    }
    light = mix(light, vec3(dot(light, vec3(0.3, 0.55, 0.15))), 0.04);
    light = max(light, 1e-6);
    vec3 raised = light * sqrt(sqrt(light));
    vec3 color = min(1.042 * raised / (raised + 0.384), 1.0);
    // Half a step of noise hides the bands of an 8-bit sky.
    float noise = dither() - 0.5;
    return max(color + sqrt(color) * noise * 0.007, 0.0);
}
