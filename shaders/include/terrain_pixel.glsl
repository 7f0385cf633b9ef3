// The ground under a pixel of the terrain itself. With multisampling, a pixel's centre may lie outside
// its triangle. Its inputs are then extrapolated, and must be held to texels that were written.

#define PIXEL_IS_ON_TERRAIN
#include "ground.glsl"

// The first and last sample of the patch's tile in the slope atlas. Only plain shading reads them,
// but validation objects to a fragment shader that does not declare all that terrain.vert writes.
layout(location = 2) flat in vec4 slope_bounds;
