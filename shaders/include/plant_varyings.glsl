// What the vertex stages of plants hand to their pixels.

layout(location = 0) PLANT_STAGE vec3 from_eye_m;
// The place on the texture, its layer, and what the rest of the plant leaves of the light.
layout(location = 1) PLANT_STAGE vec4 on_card;
// The normal, and how much of the forest stands over the point.
layout(location = 2) PLANT_STAGE vec4 facing;
// The colours of leaves and of wood, with the shares of the sun and of the sky.
layout(location = 3) flat PLANT_STAGE vec4 tint;
layout(location = 4) flat PLANT_STAGE vec4 wood;
// The air, with the share that is drawn as a mesh, and how deep sunlight gets into the plant.
layout(location = 5) flat PLANT_STAGE vec4 kept;
layout(location = 6) flat PLANT_STAGE vec4 veil;
