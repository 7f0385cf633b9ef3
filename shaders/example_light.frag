#version 450
// The host's lighting in examples/engine.rs: a G-buffer under a sun with three shadow cascades.

layout(binding = 0) uniform Light {
    // From world space less the eye.
    mat4 cascades[3];
    // From a pixel to its ray, whose length along the view axis is 1.
    mat3 rays;
    vec4 texels_m;
    vec3 to_sun;
    float shows_shadows;
};
layout(binding = 1) uniform sampler2D albedos;
layout(binding = 2) uniform sampler2D normals;
layout(binding = 3) uniform sampler2D depths;
layout(binding = 4) uniform sampler2D shadows;

layout(location = 0) out vec4 target;

// The cascades hold the very surface that is lit, so the offset need only allow for their texels.
float sunlight(vec3 point_m, vec3 normal) {
    for (int index = 0; index < 3; index++) {
        vec3 place = (cascades[index] * vec4(point_m + (1.5 * normal + to_sun) * texels_m[index], 1.0)).xyz;
        if (max(abs(place.x), abs(place.y)) < 0.99 && place.z < 1.0) {
            vec2 size = vec2(textureSize(shadows, 0));
            vec2 texel = (0.5 * place.xy + vec2(float(index) + 0.5, 0.5)) * size.y - 0.5;
            vec4 lit = step(place.z, textureGather(shadows, (floor(texel) + 1.0) / size));
            vec2 rows = mix(lit.wx, lit.zy, fract(texel.x));
            return mix(rows.x, rows.y, fract(texel.y));
        }
    }
    return 1.0;
}

void main() {
    const vec3 SKY = vec3(0.35, 0.5, 0.8);
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    // The near plane is at 1 m.
    float depth = texelFetch(depths, pixel, 0).x;
    vec4 albedo = texelFetch(albedos, pixel, 0);
    vec3 normal = normalize(2.0 * texelFetch(normals, pixel, 0).xyz - 1.0);
    float sun = depth > 0.0 ? sunlight(rays * vec3(gl_FragCoord.xy, 1.0) / depth, normal) : 1.0;
    vec3 light = albedo.rgb * (vec3(3.2, 2.8, 2.2) * sun * max(dot(normal, to_sun), 0.0) + 0.7 * SKY * albedo.a);
    target = vec4(shows_shadows > 0.0 ? vec3(sun) : depth > 0.0 ? light : SKY, 1.0);
}
