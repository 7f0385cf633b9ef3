// Bedded rock, broken by joints into blocks of several sizes.

layout(constant_id = 29) const bool IS_ARID = false;

// A tilt of the normal, and in `w` a factor on the colour. The warps bend the beds and the
// joints, of the largest blocks and of the others.
vec4 jointed(Ground ground, vec3 large_warp, vec3 warp, float pixel_m) {
    // Whole numbers keep the lattice's period. The rows are two sets of joints, and the beds between.
    // From SPIR-V 1.4 on, a constant that chooses between matrices crashes Mesa.
    mat3 axes = transpose(mat3(1, 0, 1, IS_ARID ? 0.0 : 1.0, IS_ARID ? 4.0 : 2.0, 0, -1, 0, 1));
    vec4 origin = environment.noise_origins[4];
    vec3 second = axes * (origin.xyz + ground.from_eye_m * origin.w + warp);
    origin = environment.noise_origins[2];
    vec3 point = axes * (3.0 * (origin.xyz + ground.from_eye_m * origin.w) + large_warp);
    float blocks_per_m = 5.0 * origin.w;
    vec4 sum = vec4(0.0, 0.0, 0.0, 1.0);
    for (int scale = 0; scale < 5; scale++) {
        float width = pixel_m * blocks_per_m;
        // Beds differ in thickness.
        float bed = point.y + 0.3 * sin(point.y * (6.2831853 * 53.0 / 256.0)) + 0.12 * sin(point.y * (6.2831853 * 119.0 / 256.0));
        uint bed_seed = hashed(floor(bed), 0xd8163841u).x;
        vec4 own = unpackUnorm4x8((bed_seed ^ bed_seed >> 13) * 0x2c1b3c6du);
        vec3 place = vec3(point.x + own.x + 0.5 * (own.z - 0.5) * fract(bed), bed, point.z + own.y + 0.5 * (own.w - 0.5) * fract(bed));
        vec3 cell = floor(place);
        uint seed = (hashed(cell.x, 0x8da6b343u).x ^ bed_seed) * (hashed(cell.z, 0xcb1ab31fu).x | 1u);
        vec4 random = unpackUnorm4x8((seed ^ seed >> 15) * 0x2c1b3c6du) - 0.5;
        vec3 within = place - cell;
        // Some joints are closed, and a crack that is narrower than a pixel only dims it.
        vec3 gaps = max(vec3(0.06, 0.1, 0.06) * (random.yxz + vec3(0.05, 0.15, 0.05)) * (scale == 0 ? 0.3 : 1.0), 0.0);
        vec3 cracks = clamp((gaps - within) / width + 0.5, 0.0, 1.0) * min(gaps / width, 1.0);
        float overhang = smoothstep(0.6, 1.0, within.y) * max(random.w, 0.0) * length(ground.normal.xz);
        float weight = smoothstep(0.5, 0.15, width);
        sum.xyz += weight * (0.85 * random.xyz + vec3(0.0, 1.2 * overhang - 0.25 * smoothstep(0.3, 0.0, within.y), 0.0));
        sum.w *= mix(1.0, (1.04 - 0.3 * random.y + 0.15 * (own.z - 0.5)) * (1.0 - 0.9 * overhang) * (1.0 - 0.6 * max(cracks.y, max(cracks.x, cracks.z))), weight);
        // Each block has slipped a little.
        point = (scale == 0 ? second : 3.0 * point) + random.zwx;
        blocks_per_m *= 3.0;
        if (3.0 * width >= 0.5) {
            break;
        }
    }
    return sum;
}
