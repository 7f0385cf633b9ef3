// The calls that need no GPU, and their errors.

#undef NDEBUG
#include <assert.h>
#include <math.h>
#include <orogen.h>
#include <stdio.h>
#include <string.h>

#define OK(call) assert((call) == OROGEN_STATUS_OK)
#define FAILS(call, status, words) assert((call) == (status) && strstr(orogen_last_error(), words))

// A plain at 100 m, from 10° east on the equator.
static void check_earth(const OrogenTerrain *unplaced) {
  FILE *file = fopen("plain.asc", "w");
  fputs("ncols 3\nnrows 2\nxllcenter 10\nyllcenter 0\ncellsize 0.004\n100 100 100\n100 100 100\n", file);
  fclose(file);
  OrogenTerrain *plain;
  OrogenEarth *earth;
  OrogenHit hit;
  double position[2], angles[2], seen[3];
  FAILS(orogen_earth_new(unplaced, 0.13, &earth), OROGEN_STATUS_SETTING, "where on the Earth");
  OK(orogen_terrain_open("plain.asc", &plain));
  OK(orogen_earth_new(plain, 0, &earth));
  OK(orogen_earth_position(earth, 0.002, 10.004, position));
  OK(orogen_earth_place(earth, position[0], position[1], angles));
  assert(fabs(position[0] - 445.28) < 0.01 && fabs(angles[0] - 0.002) < 1e-9);
  OK(orogen_earth_seen(earth, (double[]){0, 0, 0}, (double[]){1e4, 0, 0}, seen));
  assert(fabs(seen[1] + 7.84) < 0.01);
  OK(orogen_earth_sun(earth, (double[]){0, 0, 0}, 1742461590, angles));
  assert(fabs(angles[1] - 54.8) < 0.1);
  OK(orogen_earth_hit(earth, plain, &(OrogenRay){{0, 101, 200}, {500, -1, 0}, INFINITY}, &hit));
  assert(fabs(hit.distance_m - 510.2) < 0.6);
  FAILS(orogen_renderer_set_earth(NULL, earth, NULL), OROGEN_STATUS_SETTING, "renderer is null");
  orogen_earth_free(earth);
  orogen_terrain_free(plain);
}

int main(void) {
  OrogenTerrain *ramp, *steep;
  assert(strchr(orogen_version(), '.'));
  FAILS(orogen_terrain_open("nowhere.tif", &ramp), OROGEN_STATUS_DATA, "nowhere.tif");
  FAILS(orogen_terrain_open(NULL, &ramp), OROGEN_STATUS_SETTING, "path is null");
  FAILS(orogen_draw(NULL, NULL, NULL), OROGEN_STATUS_SETTING, "renderer is null");
  OK(orogen_terrain_from_heights(3, 2, 10, 10, (float[]){0, 4, 8, 0, 4, 8}, &ramp));
  OK(orogen_terrain_derive(ramp, 2, 0, &steep));

  double heights_m[2], error_m, corners_m[6];
  OK(orogen_terrain_heights_at(steep, (double[]){5, 5, -1, 5}, 2, heights_m));
  assert(heights_m[0] == 4 && isnan(heights_m[1]));
  OK(orogen_terrain_height_now(steep, 15, 5, heights_m, &error_m));
  assert(heights_m[0] == 12 && error_m == 0);
  OK(orogen_terrain_bounds(steep, corners_m));
  assert(corners_m[3] == 20 && corners_m[4] == 16);

  OrogenHit hits[2];
  OK(orogen_terrain_hits(ramp, (OrogenRay[]){{{0, 2, 5}, {1, 0, 0}, 9}, {{0, 2, 5}, {1, 0, 0}, 4}}, 2, hits));
  assert(fabs(hits[0].distance_m - 5) < 1e-9 && hits[0].normal[0] < 0 && isinf(hits[1].distance_m));

  bool sees;
  float field_m[3];
  OK(orogen_terrain_set_heights(ramp, 1, 0, 1, 2, (float[]){30, 30}));
  OK(orogen_terrain_sees(ramp, (double[]){0, 9, 5}, (double[]){20, 9, 5}, &sees));
  OK(orogen_terrain_heightfield(steep, 0, 5, 5, 5, 3, 1, field_m));
  assert(!sees && field_m[1] == 30 && field_m[2] == 60);
  check_earth(ramp);
  orogen_terrain_free(ramp);
  orogen_terrain_free(steep);
  orogen_terrain_free(NULL);
  return 0;
}
