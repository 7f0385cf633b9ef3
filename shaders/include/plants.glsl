// The plants and stones of one frame. See src/render/nature/mod.rs.

const int TREES = 0;
const int STONES = 1;
const int GRASS = 2;

// The order of src/render/nature/models.rs, and then of the cards that stand alone.
const uint SPRUCE = 0;
const uint PINE = 2;
const uint BEECH = 3;
const uint BIRCH = 4;
const uint BUSH = 5;
const uint STONE = 6;
const uint TURF = 8;
const uint HAY = 9;
const uint FERN = 10;

// The draws, each of which has a list.
const int SHADOWS = 0;
const int MESHES = 1;
const int TUFTS = 2;
const int SPRITES = 3;
const uint PART_QUADS = 16;
const uint TUFT_QUADS = 2;
const uint BATCH_QUADS = 1024;
// An entry of a list is a plant's number, and above that a part, a quad or a cascade.
const int ENTRY_BITS = 20;

struct Plant {
    vec3 from_eye_m;
    float height_m;
    // The model, the turn, the share that is drawn as a mesh, and how dense the forest is.
    uint kind;
    // The root of its colour, and the share of the sun.
    uint tint;
    // The ground's normal, and the share of the sky.
    uint ground;
    // Its plot, and its cell in that.
    uint key;
    // What the air keeps of its light and what it adds, as halves.
    uvec3 air;
    uint unused;
};

struct PlantDraw {
    uint index_count;
    uint batches;
    uint first_index;
    uint vertex_offset;
    uint first_instance;
    uint first_entry;
    uint quads;
    uint unused;
};

struct PlantCounters {
    PlantDraw draws[4];
    uvec3 kept_plots;
    uint plants;
    uvec3 plant_groups;
    uint unused;
};

// 8 by 8 cells, each of which may hold a plant.
struct Plot {
    // A bit for each cell, for shadows, for meshes or tufts, and for sprites.
    uint masks[6];
    uint first_entries[3];
    // A bit for each cascade, and then one that says whether it is in view.
    uint uses;
    // The number of a plot that has a use.
    uint kept;
};

#ifdef WRITES_PLANTS
#define PLANT_ACCESS
#else
#define PLANT_ACCESS readonly
#endif

layout(binding = 40, std430) PLANT_ACCESS buffer PlantWork {
    PlantCounters counters;
    Plot plots[];
};
layout(binding = 41, std430) PLANT_ACCESS buffer PlantRecords { Plant plants[]; };
layout(binding = 42, std430) PLANT_ACCESS buffer PlantLists { uint entries[]; };

uint model_of(Plant plant) { return plant.kind & 255u; }
