// The view in upright strips, and the rows of each that have any ground.

// As in src/render/passes/deferred.rs.
const int STRIPS = 16;

layout(binding = 26) uniform sampler2D terrain_depth;
// Each is the rows from the first with ground to the view's end, and those up to the last with ground.
layout(binding = 38, std430) STRIPS_ACCESS buffer Strips { int strip_rows[STRIPS][2]; };

// Whole blocks of pixels, as rasterisers shade them.
int strip_width_px() { return (textureSize(terrain_depth, 0).x + 4 * STRIPS - 1) / (4 * STRIPS) * 4; }
