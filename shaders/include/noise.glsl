// Solid noise, so that cliffs are not stretched. It is hashed, so nothing tiles, and each octave
// has its own origin near the eye, so it stays sharp anywhere in the world.

const float LONGEST_WAVE_M = 1458.0;
// Odd octaves are turned by this, to hide the lattice.
const mat3 TURN = mat3(1.0, 2.0, 2.0, 2.0, 1.0, -2.0, 2.0, -2.0, 1.0) / 3.0;

vec4 hashed(uvec4 seeds) {
    seeds = (seeds ^ seeds >> 15) * 0x2c1b3c6du;
    return vec4(ivec4((seeds ^ seeds >> 13) * 0x297a2d39u)) / 2147483648.0;
}

// The gradient in xyz and the value, from -1 to 1, in w. The lattice wraps at 256.
vec4 lattice_noise(vec3 point) {
    const uvec3 PRIMES = uvec3(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);
    vec3 cell = floor(point);
    vec3 f = point - cell;
    uvec3 low = (uvec3(ivec3(cell)) & 255u) * PRIMES;
    uvec3 high = (uvec3(ivec3(cell) + 1) & 255u) * PRIMES;
    uvec4 face = uvec4(low.x, high.x, low.x, high.x) + uvec4(low.yy, high.yy);
    vec3 ease = f * f * (3.0 - 2.0 * f);
    vec4 near = hashed(face + low.z);
    vec4 dz = hashed(face + high.z) - near;
    vec4 values = near + dz * ease.z;
    vec2 dy = values.zw - values.xy;
    vec2 ends = values.xy + dy * ease.y;
    vec2 dz_ends = mix(dz.xy, dz.zw, ease.y);
    vec3 gradient = vec3(ends.y - ends.x, mix(dy.x, dy.y, ease.x), mix(dz_ends.x, dz_ends.y, ease.x));
    return vec4(gradient * 6.0 * f * (1.0 - f), mix(ends.x, ends.y, ease.x));
}

float wave_m(int octave) { return LONGEST_WAVE_M * exp2(-1.5849625 * float(octave)); }

// How much of an octave a pixel can show without sparkling.
float octave_weight(int octave, float pixel_m) { return smoothstep(1.0, 3.0, wave_m(octave) / pixel_m); }

// Each octave is a third as long as the one before.
vec4 octave_noise(int octave, vec3 from_eye_m, float pixel_m) {
    float weight = octave_weight(octave, pixel_m);
    if (weight <= 0.0) {
        return vec4(0.0);
    }
    vec4 origin = environment.noise_origins[octave];
    vec3 point = from_eye_m * origin.w;
    bool turned = (octave & 1) == 1;
    vec4 noise = lattice_noise((turned ? TURN * point : point) + origin.xyz);
    return weight * vec4(turned ? TURN * noise.xyz : noise.xyz, noise.w);
}
