// The shadows that objects cast near the camera. See src/render/shadow_map.rs.

struct ObjectShadow {
    vec4 rows[3];
    float texel_m;
    float strength;
    vec2 unused;
};

layout(constant_id = 24) const bool HAS_OBJECTS = true;

layout(binding = 21) uniform sampler2D object_shadow_map;
layout(binding = 22, std140) uniform ObjectShadowBlock { ObjectShadow shadow; };

// From -1 to 1 across the map, and from the sun's side to the far one.
vec3 shadow_place(vec3 from_eye_m) {
    vec4 point = vec4(from_eye_m, 1.0);
    return vec3(dot(shadow.rows[0], point), dot(shadow.rows[1], point), dot(shadow.rows[2], point));
}

// The share of the sunlight that objects let through to a point.
float object_sunlight(vec3 from_eye_m, vec3 normal) {
    if (!HAS_OBJECTS || shadow.strength == 0.0) {
        return 1.0;
    }
    // Stepping off the surface keeps it from shading itself.
    vec3 place = shadow_place(from_eye_m + normal * (1.5 * shadow.texel_m));
    vec2 size = vec2(textureSize(object_shadow_map, 0));
    vec2 texel = (0.5 * place.xy + 0.5) * size - 0.5;
    vec4 depths = textureGather(object_shadow_map, (floor(texel) + 1.0) / size);
    vec4 lit = step(0.5 * place.z + 0.5 - 0.25 / size.x, depths);
    vec2 rows = mix(lit.wx, lit.zy, fract(texel.x));
    float fade = smoothstep(0.7, 1.0, dot(place * vec3(1.0, 1.0, 4.0), place));
    return mix(mix(rows.x, rows.y, fract(texel.y)), 1.0, fade);
}
