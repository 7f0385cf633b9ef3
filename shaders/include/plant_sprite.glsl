// A picture of a model that faces the eye or the sun. See src/render/nature/sprites.rs.

const float CARDS = 9.0;
const float VIEWS = 5.0;

struct Sprite {
    vec3 centre_m;
    // Half of its width, its height and its depth.
    mat3 axes_m;
    // Its layer, between two whole ones.
    float layer;
};

// `toward` points to what sees it.
Sprite sprite_of(Plant plant, vec3 toward) {
    float radius = environment.plants.models[model_of(plant)].z;
    float level = length(toward.xz) + 1e-6;
    float rise = max(toward.y, 0.0);
    vec3 ahead = vec3(toward.x + 1e-6, 0.0, toward.z) / level;
    // From below, it is seen as from the side.
    level = sqrt(1.0 - min(rise * rise, 1.0));
    vec3 right = vec3(ahead.z, 0.0, -ahead.x) * (unpackUnorm4x8(plant.kind).y < 0.5 ? -1.0 : 1.0);
    vec3 up = vec3(0.0, level, 0.0) - rise * ahead;
    mat3 axes = mat3(right * radius, up * (0.5 * level + radius * rise), (level * ahead + vec3(0.0, rise, 0.0)) * (0.5 * rise + radius * level));
    float view = atan(rise, level) * (VIEWS - 1.0) / 1.5707964;
    return Sprite(plant.from_eye_m + vec3(0.0, 0.5 * plant.height_m, 0.0), axes * plant.height_m, CARDS + VIEWS * float(model_of(plant)) + view);
}

vec3 sprite_corner_m(Sprite sprite) { return sprite.centre_m + sprite.axes_m * vec3(2.0 * corner - 1.0, 0.0); }
