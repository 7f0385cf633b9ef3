// Solid noise, so that cliffs are not stretched. It is hashed, so nothing tiles, and each octave
// has its own origin near the eye, so it stays sharp anywhere in the world.

const float LONGEST_WAVE_M = 1458.0;
// Odd octaves are turned by this, to hide the lattice.
const mat3 TURN = mat3(1.0, 2.0, 2.0, 2.0, 1.0, -2.0, 2.0, -2.0, 1.0) / 3.0;

// One axis's part of the hashes of a cell's two sides.
uvec2 hashed(float cell, uint prime) {
    uvec2 seeds = (uvec2(int(cell) + ivec2(0, 1)) & 255u) * prime + prime;
    return (seeds ^ seeds >> 15) * 0x2c1b3c6du;
}

// The gradient in xyz and the value, from -1 to 1, in w. The lattice wraps at 256.
vec4 lattice_noise(vec3 point) {
    vec3 cell = floor(point);
    vec3 f = point - cell;
    uvec4 face = hashed(cell.x, 0x8da6b343u).xyxy ^ hashed(cell.y, 0xd8163841u).xxyy;
    uvec2 depth = hashed(cell.z, 0xcb1ab31fu) | 1u;
    vec3 ease = f * f * (3.0 - 2.0 * f);
    vec4 near = vec4(ivec4(face * depth.x));
    vec4 dz = vec4(ivec4(face * depth.y)) - near;
    vec4 values = near + dz * ease.z;
    vec2 dy = values.zw - values.xy;
    vec2 ends = values.xy + dy * ease.y;
    vec2 dz_ends = mix(dz.xy, dz.zw, ease.y);
    vec3 gradient = vec3(ends.y - ends.x, mix(dy.x, dy.y, ease.x), mix(dz_ends.x, dz_ends.y, ease.x));
    return vec4(gradient * 6.0 * f * (1.0 - f), mix(ends.x, ends.y, ease.x)) / 2147483648.0;
}

float wave_m(int octave) { return LONGEST_WAVE_M * exp2(-1.5849625 * float(octave)); }

// How much of a wave a pixel can show without sparkling.
float wave_weight(float waves_per_m, float pixel_m) { return smoothstep(1.0, 3.0, 1.0 / (waves_per_m * pixel_m)); }
float octave_weight(int octave, float pixel_m) { return wave_weight(1.0 / wave_m(octave), pixel_m); }

vec4 placed_noise(vec4 origin, bool turned, vec3 from_eye_m, float pixel_m) {
    float weight = wave_weight(origin.w, pixel_m);
    if (weight <= 0.0) {
        return vec4(0.0);
    }
    vec3 point = from_eye_m * origin.w;
    vec4 noise = lattice_noise((turned ? TURN * point : point) + origin.xyz);
    return weight * vec4(turned ? TURN * noise.xyz : noise.xyz, noise.w);
}

// Each octave is a third as long as the one before.
vec4 octave_noise(int octave, vec3 from_eye_m, float pixel_m) {
    return placed_noise(environment.noise_origins[octave], (octave & 1) == 1, from_eye_m, pixel_m);
}
