#version 450
// Depth alone, for terrain_deferred.frag to shade from, or for a host's shadows.

#include "atlas.glsl"
#include "view.glsl"
#include "environment.glsl"
#include "terrain_pixel.glsl"

void main() { discard_holes(); }
