// Orogen's C library; docs/c.md explains it. Written by cbindgen from bindings/c/src.
//
// Lengths are metres: x east, y up, z south. A function that returns a status writes its outputs only on
// success. Pointers must be valid for the counts given; a null one is an error unless it is said to be allowed.

#ifndef OROGEN_H
#define OROGEN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// After any but `OROGEN_STATUS_OK`, `orogen_last_error` says what went wrong.
typedef enum OrogenStatus {
  OROGEN_STATUS_OK = 0,
  // An argument is null or out of range, or the call came at the wrong time.
  OROGEN_STATUS_SETTING = 1,
  // A file cannot be read or written, or is damaged.
  OROGEN_STATUS_DATA = 2,
  // Vulkan failed, or the device lacks something.
  OROGEN_STATUS_DEVICE = 3,
  // A fault in Orogen. Free the objects that the call was given.
  OROGEN_STATUS_BUG = 4,
} OrogenStatus;

// The host's Vulkan device, which must outlive all that is made from this.
typedef struct OrogenDevice OrogenDevice;

// Where a terrain lies on the WGS84 ellipsoid. Any number of threads may use one at once.
typedef struct OrogenEarth OrogenEarth;

// Streams and draws one terrain. It and its views serve one thread at a time, and may be freed only
// once the GPU has finished their frames.
typedef struct OrogenRenderer OrogenRenderer;

// A heightfield. Any number of threads may query and edit one at once.
typedef struct OrogenTerrain OrogenTerrain;

// A camera onto a renderer's terrain.
typedef struct OrogenView OrogenView;

typedef struct OrogenRay {
  double origin[3];
  double direction[3];
  // It may be `INFINITY`.
  double range_m;
} OrogenRay;

// For a ray that meets nothing, the distance is `INFINITY` and the rest 0.
typedef struct OrogenHit {
  double point[3];
  double normal[3];
  double distance_m;
} OrogenHit;

// `vkGetInstanceProcAddr`, cast to a type that needs no Vulkan header.
typedef void (*(*OrogenLoader)(void *instance, const char *name))(void);

// The attachments that a view draws into, as `VkFormat`s. Leave what you do not need at 0.
typedef struct OrogenTarget {
  // None draws depth alone, one a picture, and three a G-buffer.
  int32_t color_formats[8];
  int32_t depth_format;
  int32_t stencil_format;
  uint32_t samples;
  uint32_t subpass;
  // A `VkRenderPass`, or 0 for dynamic rendering.
  uint64_t render_pass;
} OrogenTarget;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "0.1.0".
const char *orogen_version(void);

// The message of this thread's last failure, in UTF-8. It is valid until the next one.
const char *orogen_last_error(void);

// Fails unless the terrain has a georeference. The usual coefficient of refraction is 0.13.
enum OrogenStatus orogen_earth_new(const struct OrogenTerrain *terrain,
                                   double refraction,
                                   struct OrogenEarth **earth);

void orogen_earth_free(struct OrogenEarth *earth);

// Writes the x and z of a place.
enum OrogenStatus orogen_earth_position(const struct OrogenEarth *earth,
                                        double latitude,
                                        double longitude,
                                        double *position);

// Writes the latitude and the longitude at `x`, `z`.
enum OrogenStatus orogen_earth_place(const struct OrogenEarth *earth,
                                     double x,
                                     double z,
                                     double *place);

// Writes the sun's azimuth from true north and its elevation, as seen from an eye of 3 numbers.
enum OrogenStatus orogen_earth_sun(const struct OrogenEarth *earth,
                                   const double *eye,
                                   double unix_seconds,
                                   double *angles);

// Writes where a point is seen from an eye, less the eye. Each is 3 numbers. Draw your own geometry there.
enum OrogenStatus orogen_earth_seen(const struct OrogenEarth *earth,
                                    const double *eye,
                                    const double *point,
                                    double *seen);

// Where a line of sight first meets the curved ground.
enum OrogenStatus orogen_earth_hit(const struct OrogenEarth *earth,
                                   const struct OrogenTerrain *terrain,
                                   const struct OrogenRay *ray,
                                   struct OrogenHit *hit);

// Has the terrain drawn curved, or flat again if `earth` is null. The renderer's sun is then that over the x
// and z of `sun_over`, or over the terrain's middle if that is null, and its azimuth is from true north.
enum OrogenStatus orogen_renderer_set_earth(struct OrogenRenderer *renderer,
                                            const struct OrogenEarth *earth,
                                            const double *sun_over);

// As `orogen_view_look_at`, on the Earth. If `target` is null, the camera has this heading from true north
// and this pitch.
enum OrogenStatus orogen_view_stand(struct OrogenView *view,
                                    const struct OrogenEarth *earth,
                                    const double *eye,
                                    const double *target,
                                    double heading,
                                    double pitch,
                                    double fov_degrees,
                                    double near_m,
                                    uint32_t width_px,
                                    uint32_t height_px);

// Borrows a Vulkan 1.3 device. `dynamic_rendering` says whether that feature is enabled, and
// `pipeline_cache` is a `VkPipelineCache` or 0.
enum OrogenStatus orogen_device_new(OrogenLoader loader,
                                    void *instance,
                                    void *physical_device,
                                    void *vulkan_device,
                                    bool dynamic_rendering,
                                    uint64_t pipeline_cache,
                                    struct OrogenDevice **device);

void orogen_device_free(struct OrogenDevice *device);

// A `memory_budget_mib` of 0 is the default.
enum OrogenStatus orogen_renderer_new(const struct OrogenDevice *device,
                                      const struct OrogenTerrain *terrain,
                                      uint32_t memory_budget_mib,
                                      struct OrogenRenderer **renderer);

void orogen_renderer_free(struct OrogenRenderer *renderer);

enum OrogenStatus orogen_view_new(const struct OrogenRenderer *renderer,
                                  const struct OrogenTarget *target,
                                  struct OrogenView **view);

void orogen_view_free(struct OrogenView *view);

// Sets a camera from two points of 3 numbers and a vertical field of view. Depth is `near_m` over the
// distance: clear it to 0.
enum OrogenStatus orogen_view_look_at(struct OrogenView *view,
                                      const double *eye,
                                      const double *target,
                                      double fov_degrees,
                                      double near_m,
                                      uint32_t width_px,
                                      uint32_t height_px);

// Sets any camera: 16 numbers, column by column, from world space less the 3 of `origin` to Vulkan's clip
// space. Unless `leader` is null, the view takes its detail from that one, as a shadow cascade must.
enum OrogenStatus orogen_view_set_matrix(struct OrogenView *view,
                                         const double *origin,
                                         const double *matrix,
                                         bool is_depth_reversed,
                                         uint32_t width_px,
                                         uint32_t height_px,
                                         const struct OrogenView *leader);

// Sets a fragment shader that includes `orogen.glsl`, with the `VkDescriptorSetLayout`s of its sets from 1 on.
// No words bring back Orogen's own.
enum OrogenStatus orogen_view_set_fragment_shader(struct OrogenView *view,
                                                  const uint32_t *spirv,
                                                  size_t word_count,
                                                  const uint64_t *set_layouts,
                                                  size_t set_count);

// The `VkPipelineLayout` to bind those sets with. Ask after each selection.
enum OrogenStatus orogen_view_pipeline_layout(const struct OrogenView *view, uint64_t *layout);

// Compiles the pipelines that a view's frames can need, once it has its settings and a camera.
enum OrogenStatus orogen_prepare(struct OrogenRenderer *renderer, struct OrogenView *view);

// Once a frame, outside a render pass: records the uploads for these views into a `VkCommandBuffer`. The GPU
// has finished each frame below `first_unfinished`, and `seconds` have passed since the last.
enum OrogenStatus orogen_update(struct OrogenRenderer *renderer,
                                void *commands,
                                uint64_t frame,
                                uint64_t first_unfinished,
                                float seconds,
                                struct OrogenView *const *views,
                                size_t view_count);

// Fails with a tile that could not be loaded since the last call. The ground there stays coarser, and frames go on.
enum OrogenStatus orogen_take_load_error(struct OrogenRenderer *renderer);

// After the update, outside a render pass: records the selection of a view's mesh.
enum OrogenStatus orogen_select(struct OrogenRenderer *renderer,
                                void *commands,
                                struct OrogenView *view);

// Inside a render pass, with the viewport and the scissor set: records the terrain.
enum OrogenStatus orogen_draw(const struct OrogenRenderer *renderer,
                              void *commands,
                              const struct OrogenView *view);

// The same for the sky, wherever depth is still clear.
enum OrogenStatus orogen_draw_sky(const struct OrogenRenderer *renderer,
                                  void *commands,
                                  const struct OrogenView *view);

// Sets `sun_azimuth_degrees`, `sun_elevation_degrees`, `haze`, `clouds`, `mist`, `seconds` or `exaggeration`;
// `water_level_m`, `snow_line_m`, `tree_line_m` or `contour_interval_m`, which NaN unsets; `nature` or
// `block_base`, to 0 or 1; `palette`, to 0 for temperate or 1 for arid; or `quality`, from 0 to 2.
enum OrogenStatus orogen_renderer_set(struct OrogenRenderer *renderer,
                                      const char *name,
                                      double value);

// Sets `max_error_px`; `culling`, `occlusion`, `wireframe` or `deferred_shading`, to 0 or 1; or `shading`, from 0
// to 6 for lit, plain, lod, error, slope, normals and shadow.
enum OrogenStatus orogen_view_set(struct OrogenView *view,
                                  const char *name,
                                  double value);

// Gets `resident_mib` or `pending_tiles`; or `settled`, `idle` or `budget_limit_hit`, as 0 or 1.
enum OrogenStatus orogen_renderer_get(const struct OrogenRenderer *renderer,
                                      const char *name,
                                      double *value);

// Gets `triangles`, `plant_triangles` or `patch_limit_hit`, of the newest frame below `first_unfinished`.
enum OrogenStatus orogen_view_get(const struct OrogenView *view,
                                  uint64_t first_unfinished,
                                  const char *name,
                                  double *value);

// Opens an `.orogen` file, or bakes any other elevation file or a folder of tiles. `path` is UTF-8.
enum OrogenStatus orogen_terrain_open(const char *path, struct OrogenTerrain **terrain);

// Copies `columns * rows` heights, row by row from the north-west corner. NaN is no data.
enum OrogenStatus orogen_terrain_from_heights(uint32_t columns,
                                              uint32_t rows,
                                              double spacing_x_m,
                                              double spacing_z_m,
                                              const float *heights_m,
                                              struct OrogenTerrain **terrain);

// A new handle to the same ground and its edits, with its heights multiplied, and its cells halved
// `detail` times by invented relief.
enum OrogenStatus orogen_terrain_derive(const struct OrogenTerrain *source,
                                        double exaggeration,
                                        uint32_t detail,
                                        struct OrogenTerrain **terrain);

// Like the others, it allows null. What was made from the object stays valid.
void orogen_terrain_free(struct OrogenTerrain *terrain);

// Writes 6 numbers: the lowest corner of the box around the terrain, and the highest.
enum OrogenStatus orogen_terrain_bounds(const struct OrogenTerrain *terrain, double *corners_m);

// Sets the memory for the tiles that queries have read.
enum OrogenStatus orogen_terrain_set_cache(const struct OrogenTerrain *terrain, uint32_t mib);

// The heights at `count` pairs of x and z, with NaN where there is no ground. It may wait for tiles.
enum OrogenStatus orogen_terrain_heights_at(const struct OrogenTerrain *terrain,
                                            const double *points,
                                            size_t count,
                                            double *heights_m);

// A height without waiting, and the most by which it may be wrong. Both are NaN where there is no ground.
enum OrogenStatus orogen_terrain_height_now(const struct OrogenTerrain *terrain,
                                            double x,
                                            double z,
                                            double *height_m,
                                            double *error_m);

// Writes `columns * rows` heights of a grid that starts at `x`, `z`, row by row from the north.
enum OrogenStatus orogen_terrain_heightfield(const struct OrogenTerrain *terrain,
                                             double x,
                                             double z,
                                             double spacing_x_m,
                                             double spacing_z_m,
                                             uint32_t columns,
                                             uint32_t rows,
                                             float *heights_m);

// Where each of `count` rays first meets the ground. One that starts on it does not hit itself.
// A NaN in any ray fails the call.
enum OrogenStatus orogen_terrain_hits(const struct OrogenTerrain *terrain,
                                      const struct OrogenRay *rays,
                                      size_t count,
                                      struct OrogenHit *hits);

// Whether no ground lies between two points of 3 numbers each.
enum OrogenStatus orogen_terrain_sees(const struct OrogenTerrain *terrain,
                                      const double *from,
                                      const double *to,
                                      bool *sees);

// Sets the stored heights of a rectangle of samples. NaN makes a hole. The next update shows it.
enum OrogenStatus orogen_terrain_set_heights(const struct OrogenTerrain *terrain,
                                             int32_t column,
                                             int32_t row,
                                             uint32_t columns,
                                             uint32_t rows,
                                             const float *heights_m);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* OROGEN_H */
