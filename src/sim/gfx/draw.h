/* The fixed-function path from a draw to fragments: assembly, clipping, set-up, binning and
 * rasterisation. The vendor runs the shaders, in callbacks.
 *
 * Draws collect in a pass, and are rasterised when it ends or fills. Screen tiles are the pool's
 * tasks, so sim_pool_wait_for_turn works in a fragment callback. Within a tile, primitives keep
 * their order. An immediate-mode GPU makes a pass of each draw; a tiler, of each render pass.
 *
 * Window coordinates are in pixels with y down; a pixel's centre is at (0.5, 0.5).
 */
#pragma once

#include "sim/gfx/fragment.h"
#include "sim/pool.h"

#define SIM_MAX_VIEWPORTS 16
#define SIM_MAX_EXTENT 16384
#define SIM_TILE_SIZE 32

typedef enum sim_topology {
   SIM_POINTS,
   SIM_LINES,
   SIM_LINE_STRIP,
   SIM_LINE_LOOP,
   SIM_TRIANGLES,
   SIM_TRIANGLE_STRIP,
   SIM_TRIANGLE_FAN,
   SIM_RECTANGLES, /* any three corners of an upright rectangle; neither clipped nor culled */
} sim_topology;

/* Which vertex gives flat values, the layer and the viewport. */
typedef enum sim_provoking {
   SIM_PROVOKING_FIRST, /* as in Vulkan: of a fan's triangle n, vertex n + 1 */
   SIM_PROVOKING_LAST,
   SIM_PROVOKING_HUB, /* as FIRST, but of a fan, vertex 0 */
} sim_provoking;

typedef struct sim_assembly {
   sim_topology topology;
   sim_provoking provoking;
   uint32_t count, instance_count;

   uint32_t index_size;    /* 1, 2 or 4 bytes; 0 counts 0, 1, 2... */
   const uint8_t *indices; /* the draw's first */
   uint64_t index_limit;   /* how many are readable; the rest read as 0 */
   bool restart;
   uint32_t restart_index; /* compared with the index as it is stored */
   uint32_t base_vertex;   /* added to every index */
} sim_assembly;

typedef struct sim_rect {
   int32_t x0, y0, x1, y1; /* x1 and y1 are outside */
} sim_rect;

/* Clipping in x and y is to a guard band, as in hardware: only the scissor keeps fragments inside
 * the viewport. So fold every rectangle that the hardware applies into it.
 */
typedef struct sim_viewport {
   float scale[3], offset[3];
   float min_depth, max_depth; /* every fragment's depth is clamped to these; may be infinite */
   sim_rect scissor;
} sim_viewport;

typedef enum sim_polygon_mode {
   SIM_FILL,
   SIM_OUTLINE,
   SIM_CORNERS
} sim_polygon_mode;

/* Adds slope * (the steepest of dz/dx and dz/dy) + constant * unit. */
typedef struct sim_depth_bias {
   float constant, slope;
   float clamp;   /* 0 for none */
   unsigned bits; /* the unit is 2^-bits; 0 for a float buffer, where it follows the exponent */
} sim_depth_bias;

typedef struct sim_face_state {
   bool cull;
   sim_polygon_mode mode;
   sim_depth_bias bias;
} sim_face_state;

typedef struct sim_raster_state {
   bool discard; /* only shade the vertices */

   bool skip_clipping;   /* against the view volume and the distances */
   bool skip_divide;     /* x, y and z are already divided, and w is taken as 1 */
   bool depth_minus_one; /* the near plane is z = -w, not z = 0 */
   bool clip_near, clip_far;
   uint8_t clip_mask, cull_mask; /* which of sim_vertex::distances do what */

   uint32_t viewport_count; /* at least 1; an index beyond it picks viewport 0 */
   sim_viewport viewports[SIM_MAX_VIEWPORTS];

   bool front_is_clockwise; /* as seen with y down, which is Vulkan's meaning */
   sim_face_state front, back;
   sim_depth_bias point_line_bias; /* for points and lines that are not a polygon's */

   float line_width;
   bool rectangular_lines; /* otherwise by the diamond rule, widened along the minor axis */
   bool last_pixel;        /* such a line draws its end too */
   bool vertex_point_size; /* otherwise every point has `point_size` */
   float point_size, min_point_size, max_point_size; /* the limits are on a vertex's size */

   uint32_t samples; /* 1, 2, 4 or 8 */
   /* x and y from the pixel's corner, in sixteenths: the centre is {8, 8}. */
   uint8_t sample_positions[SIM_MAX_SAMPLES][2];
   uint8_t sample_mask;
   bool centre_coverage; /* the pixel's centre decides for all of its samples */
   bool per_sample;      /* each sample gets batches of its own */
} sim_raster_state;

/* Fills in `samples` and Vulkan's standard positions. */
void sim_standard_samples(sim_raster_state *state, uint32_t samples);

typedef struct sim_vertex_batch {
   uint32_t count;
   uint32_t instance;               /* from 0 */
   uint32_t indices[SIM_MAX_LANES]; /* with base_vertex added */
   sim_vertex *out[SIM_MAX_LANES];  /* zeroed, varyings too */
} sim_vertex_batch;

/* Callbacks return false after a fault, which they record for themselves. A callback that takes a
 * worker must return, not jump out.
 */
typedef struct sim_draw {
   sim_assembly assembly;
   sim_raster_state raster;
   uint32_t varying_count; /* words in sim_vertex::varyings */
   uint32_t max_vertices;  /* in a batch: 1 to SIM_MAX_LANES */
   uint32_t max_quads;     /* in a batch: 1 to SIM_MAX_QUADS */

   void *context; /* must last until the pass ends */
   /* On the calling thread. A repeated index may or may not be shaded again. */
   bool (*shade_vertices)(void *context, const sim_vertex_batch *batch);
   /* Does all that follows rasterisation, with the help of fragment.h and output.h. */
   bool (*shade_fragments)(void *context, unsigned worker, sim_fragments *fragments);
} sim_draw;

typedef struct sim_tile {
   uint32_t x, y; /* of its first pixel */
   uint32_t layer;
   bool empty;   /* no primitive was binned to it */
   bool resumed; /* the pass has filled before: a partial render has stored this tile */
   bool partial; /* the pass is full, and will come back to this tile */
} sim_tile;

typedef struct sim_pass {
   sim_pool *pool;
   unsigned max_workers;
   uint32_t width, height;           /* at most SIM_MAX_EXTENT; nothing is drawn beyond them */
   uint32_t tile_width, tile_height; /* even, and at most SIM_TILE_SIZE, which 0 means */
   uint32_t max_primitives;          /* that make the pass full; 0 leaves it to the memory in use */

   /* For a tiler. With these, every tile of every layer is visited, empty or not, each time that
    * the pass fills or ends; a primitive's layer is clamped to `layers`.
    */
   uint32_t layers;
   void *context;
   bool (*begin_tile)(void *context, unsigned worker, const sim_tile *tile);
   bool (*end_tile)(void *context, unsigned worker, const sim_tile *tile);
} sim_pass;

typedef enum sim_draw_status {
   SIM_DRAW_OK,
   SIM_DRAW_NO_MEMORY,
   SIM_DRAW_VERTEX_FAULT,
   SIM_DRAW_TILE_FAULT, /* see sim_renderer_failed_worker */
} sim_draw_status;

/* Owns the memory of one pass at a time, and keeps it for the next. */
typedef struct sim_renderer sim_renderer;

sim_renderer *sim_renderer_create(void);
void sim_renderer_destroy(sim_renderer *renderer);

/* These copy `pass` and `draw`. After a failure, the next call must be a new begin. */
void sim_renderer_begin(sim_renderer *renderer, const sim_pass *pass);
sim_draw_status sim_renderer_draw(sim_renderer *renderer, const sim_draw *draw);
sim_draw_status sim_renderer_end(sim_renderer *renderer);

/* The worker whose fault counts. */
unsigned sim_renderer_failed_worker(const sim_renderer *renderer);

/* Running totals, for pipeline statistics. */
typedef struct sim_draw_counts {
   uint64_t vertices, primitives; /* assembled */
   uint64_t shaded_vertices;
   uint64_t rasterized_primitives; /* left after clipping and culling */
} sim_draw_counts;

sim_draw_counts sim_renderer_counts(const sim_renderer *renderer);
