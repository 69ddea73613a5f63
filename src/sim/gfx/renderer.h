/* What the stages behind draw.h share. A draw flows through assemble.c, clip.c and setup.c into the
 * bins of renderer.c, and from there through rasterize.c.
 *
 * The first failure stays in sim_renderer::status, and makes the later steps do nothing.
 */
#pragma once

#include "sim/gfx/draw.h"

#define SIM_SUBPIXEL_BITS 8
#define SIM_SUBPIXELS (1 << SIM_SUBPIXEL_BITS)
/* In pixels from the origin. Edge equations within it fit 64 bits with room to spare. */
#define SIM_GUARD_BAND 65536

/* A point, in sub-pixels, is inside if a * x + b * y + c >= 0. The fill rule is already in c. */
typedef struct sim_edge {
   int64_t a, b, c;
} sim_edge;

/* A convex shape, ready to rasterise. */
typedef struct sim_piece {
   sim_primitive primitive;
   const sim_draw *draw;
   sim_rect bounds; /* in pixels */
   bool centre_coverage;
   unsigned edge_count;
   sim_edge edges[4];
} sim_piece;

typedef struct sim_bin sim_bin;
typedef struct sim_chunk sim_chunk;

struct sim_renderer {
   sim_pass pass;
   sim_draw_status status;
   unsigned failed_worker;
   sim_draw_counts counts;

   sim_chunk *chunks, *spare_chunks;
   size_t memory_used;
   const sim_draw *draw; /* the current one's copy */

   uint32_t columns, rows;
   sim_bin *bins;
   uint32_t *used_bins;
   size_t bin_capacity, used_bin_count;
   uint32_t primitive_count; /* since the bins were last emptied */
   bool resumed, partial;
};

/* Uninitialised, and NULL on failure. It lasts until the pass ends or memory is reclaimed. */
void *sim_renderer_allocate(sim_renderer *renderer, size_t size);
/* If the pass holds too much memory, renders it, frees every vertex and returns true. */
bool sim_renderer_reclaim(sim_renderer *renderer);
/* Announces a primitive whose pieces follow, and renders the pass first if it is full. */
void sim_renderer_count_primitive(sim_renderer *renderer);
/* Copies the piece. Its bounds lie within the pass. */
void sim_renderer_bin(sim_renderer *renderer, const sim_piece *piece);

void sim_assemble(sim_renderer *renderer);

typedef struct sim_assembled {
   const sim_vertex *vertices[3];
   uint32_t id;
   uint8_t vertex_count, provoking;
} sim_assembled;

/* A vertex in clip space, and where it lies in its primitive. */
typedef struct sim_clip_vertex {
   double position[4];
   double weights[3];
} sim_clip_vertex;

/* Each plane adds at most one to a convex polygon. */
#define SIM_MAX_CLIPPED 20

/* Returns how many vertices are left. A rectangle is only checked for finite positions. */
unsigned sim_clip(const sim_draw *draw, const sim_viewport *viewport, const sim_assembled *input,
                  sim_clip_vertex out[SIM_MAX_CLIPPED]);

void sim_set_up(sim_renderer *renderer, const sim_assembled *input);

/* The lowest and highest values of an edge equation over the pixels of a rectangle. */
static inline int64_t
sim_edge_lowest(const sim_edge *edge, sim_rect area)
{
   return (edge->a * (edge->a > 0 ? area.x0 : area.x1) +
           edge->b * (edge->b > 0 ? area.y0 : area.y1)) *
             SIM_SUBPIXELS +
          edge->c;
}

static inline int64_t
sim_edge_highest(const sim_edge *edge, sim_rect area)
{
   return sim_edge_lowest(edge, (sim_rect){area.x1, area.y1, area.x0, area.y0});
}

static inline sim_rect
sim_rect_intersect(sim_rect a, sim_rect b)
{
   return (sim_rect){MAX2(a.x0, b.x0), MAX2(a.y0, b.y0), MIN2(a.x1, b.x1), MIN2(a.y1, b.y1)};
}

/* Shades the part of a piece that lies in one tile. Fails if the callback does. */
bool sim_rasterize(const sim_piece *piece, sim_rect tile, unsigned worker);
