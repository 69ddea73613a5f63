/* A pass: its memory, its bins, and running its tiles on the pool. */
#include "sim/gfx/renderer.h"

#include <stdlib.h>

#define CHUNK_SIZE ((size_t)256 << 10)
/* An immediate-mode pass loses nothing by filling early, while its data is still in the cache. */
#define IMMEDIATE_MEMORY ((size_t)4 << 20)
#define TILER_MEMORY ((size_t)64 << 20)

struct sim_chunk {
   sim_chunk *next;
   size_t size, used;
   max_align_t data[];
};

typedef struct bin_entry {
   struct bin_entry *next;
   const sim_piece *piece;
} bin_entry;

struct sim_bin {
   bin_entry *first, *last;
};

sim_renderer *
sim_renderer_create(void)
{
   return calloc(1, sizeof(sim_renderer));
}

static void
release_memory(sim_renderer *renderer)
{
   while (renderer->chunks) {
      sim_chunk *chunk = renderer->chunks;
      renderer->chunks = chunk->next;
      chunk->next = renderer->spare_chunks;
      renderer->spare_chunks = chunk;
   }
   renderer->memory_used = 0;
}

void
sim_renderer_destroy(sim_renderer *renderer)
{
   if (!renderer)
      return;
   release_memory(renderer);
   while (renderer->spare_chunks) {
      sim_chunk *chunk = renderer->spare_chunks;
      renderer->spare_chunks = chunk->next;
      free(chunk);
   }
   free(renderer->bins);
   free(renderer->used_bins);
   free(renderer);
}

static sim_chunk *
add_chunk(sim_renderer *renderer, size_t needed)
{
   sim_chunk *chunk = renderer->spare_chunks;
   if (chunk && chunk->size >= needed) {
      renderer->spare_chunks = chunk->next;
   } else {
      size_t size = MAX2(needed, CHUNK_SIZE);
      chunk = malloc(sizeof(*chunk) + size);
      if (!chunk)
         return NULL;
      chunk->size = size;
   }
   chunk->used = 0;
   chunk->next = renderer->chunks;
   return renderer->chunks = chunk;
}

void *
sim_renderer_allocate(sim_renderer *renderer, size_t size)
{
   size = util_align(size, sizeof(double));
   sim_chunk *chunk = renderer->chunks;
   if (!chunk || size > chunk->size - chunk->used)
      chunk = add_chunk(renderer, size);
   if (!chunk) {
      renderer->status = SIM_DRAW_NO_MEMORY;
      return NULL;
   }
   void *memory = (char *)chunk->data + chunk->used;
   chunk->used += size;
   renderer->memory_used += size;
   return memory;
}

static bool
is_tiler(const sim_pass *pass)
{
   return pass->begin_tile || pass->end_tile;
}

/* Only a tiler has bins for each layer. */
static size_t
bin_count(const sim_renderer *renderer)
{
   return (size_t)renderer->columns * renderer->rows * renderer->pass.layers;
}

static void
empty_bins(sim_renderer *renderer)
{
   for (size_t i = 0; i < renderer->used_bin_count; i++)
      renderer->bins[renderer->used_bins[i]] = (sim_bin){0};
   renderer->used_bin_count = 0;
   renderer->primitive_count = 0;
}

static bool
reserve_bins(sim_renderer *renderer, size_t count)
{
   if (count <= renderer->bin_capacity)
      return true;
   if (count > UINT32_MAX)
      return false;
   free(renderer->bins);
   free(renderer->used_bins);
   renderer->bins = calloc(count, sizeof(*renderer->bins));
   renderer->used_bins = calloc(count, sizeof(*renderer->used_bins));
   renderer->bin_capacity = renderer->bins && renderer->used_bins ? count : 0;
   return renderer->bin_capacity;
}

static uint32_t
tile_side(uint32_t wanted)
{
   assert(wanted % 2 == 0 && wanted <= SIM_TILE_SIZE);
   return wanted ? wanted : SIM_TILE_SIZE;
}

void
sim_renderer_begin(sim_renderer *renderer, const sim_pass *pass)
{
   empty_bins(renderer);
   release_memory(renderer);

   sim_pass *own = &renderer->pass;
   *own = *pass;
   own->width = MIN2(pass->width, SIM_MAX_EXTENT);
   own->height = MIN2(pass->height, SIM_MAX_EXTENT);
   own->tile_width = tile_side(pass->tile_width);
   own->tile_height = tile_side(pass->tile_height);
   own->layers = is_tiler(pass) ? MAX2(pass->layers, 1) : 1;
   own->max_workers = MAX2(pass->max_workers, 1);

   renderer->columns = DIV_ROUND_UP(own->width, own->tile_width);
   renderer->rows = DIV_ROUND_UP(own->height, own->tile_height);
   renderer->resumed = false;
   renderer->status =
      reserve_bins(renderer, bin_count(renderer)) ? SIM_DRAW_OK : SIM_DRAW_NO_MEMORY;
}

static sim_rect
tile_area(const sim_pass *pass, uint32_t column, uint32_t row)
{
   int32_t x = (int32_t)(column * pass->tile_width), y = (int32_t)(row * pass->tile_height);
   return (sim_rect){x, y, x + (int32_t)pass->tile_width, y + (int32_t)pass->tile_height};
}

static bool
run_tile(void *context, unsigned worker, uint64_t task)
{
   const sim_renderer *renderer = context;
   const sim_pass *pass = &renderer->pass;
   uint32_t index = is_tiler(pass) ? (uint32_t)task : renderer->used_bins[task];
   uint32_t row = index / renderer->columns;
   sim_rect area = tile_area(pass, index % renderer->columns, row % renderer->rows);
   const bin_entry *entry = renderer->bins[index].first;
   sim_tile tile = {
      .x = (uint32_t)area.x0,
      .y = (uint32_t)area.y0,
      .layer = row / renderer->rows,
      .empty = !entry,
      .resumed = renderer->resumed,
      .partial = renderer->partial,
   };

   if (pass->begin_tile && !pass->begin_tile(pass->context, worker, &tile))
      return false;
   for (; entry; entry = entry->next) {
      if (!sim_rasterize(entry->piece, area, worker))
         return false;
   }
   return !pass->end_tile || pass->end_tile(pass->context, worker, &tile);
}

static void
render(sim_renderer *renderer, bool partial)
{
   const sim_pass *pass = &renderer->pass;
   size_t tasks = is_tiler(pass) ? bin_count(renderer) : renderer->used_bin_count;
   if (renderer->status == SIM_DRAW_OK && tasks) {
      renderer->partial = partial;
      int failed = sim_pool_run(pass->pool, pass->max_workers, tasks, run_tile, renderer);
      if (failed >= 0) {
         renderer->status = SIM_DRAW_TILE_FAULT;
         renderer->failed_worker = (unsigned)failed;
      }
   }
   renderer->resumed = true;
   empty_bins(renderer);
}

static bool
keep_draw(sim_renderer *renderer, const sim_draw *draw)
{
   sim_draw *copy = sim_renderer_allocate(renderer, sizeof(*copy));
   if (copy)
      *copy = *draw;
   renderer->draw = copy;
   return copy;
}

bool
sim_renderer_reclaim(sim_renderer *renderer)
{
   if (renderer->memory_used < (is_tiler(&renderer->pass) ? TILER_MEMORY : IMMEDIATE_MEMORY))
      return false;

   sim_draw draw = *renderer->draw;
   if (renderer->used_bin_count)
      render(renderer, true);
   release_memory(renderer);
   keep_draw(renderer, &draw);
   return true;
}

void
sim_renderer_count_primitive(sim_renderer *renderer)
{
   if (renderer->pass.max_primitives && renderer->primitive_count >= renderer->pass.max_primitives)
      render(renderer, true);
   renderer->primitive_count++;
   renderer->counts.rasterized_primitives++;
}

static bool
may_touch(const sim_piece *piece, sim_rect area)
{
   for (unsigned i = 0; i < piece->edge_count; i++) {
      if (sim_edge_highest(&piece->edges[i], area) < 0)
         return false;
   }
   return true;
}

static void
append(sim_renderer *renderer, uint32_t index, const sim_piece *piece)
{
   bin_entry *entry = sim_renderer_allocate(renderer, sizeof(*entry));
   if (!entry)
      return;
   *entry = (bin_entry){.piece = piece};

   sim_bin *bin = &renderer->bins[index];
   if (bin->last) {
      bin->last->next = entry;
   } else {
      bin->first = entry;
      renderer->used_bins[renderer->used_bin_count++] = index;
   }
   bin->last = entry;
}

void
sim_renderer_bin(sim_renderer *renderer, const sim_piece *piece)
{
   const sim_pass *pass = &renderer->pass;
   sim_piece *copy = sim_renderer_allocate(renderer, sizeof(*copy));
   if (!copy)
      return;
   *copy = *piece;

   uint32_t layer = MIN2(piece->primitive.layer, pass->layers - 1);
   if (is_tiler(pass))
      copy->primitive.layer = layer;

   uint32_t first_column = (uint32_t)piece->bounds.x0 / pass->tile_width;
   uint32_t last_column = (uint32_t)(piece->bounds.x1 - 1) / pass->tile_width;
   uint32_t last_row = (uint32_t)(piece->bounds.y1 - 1) / pass->tile_height;
   for (uint32_t row = (uint32_t)piece->bounds.y0 / pass->tile_height; row <= last_row; row++) {
      for (uint32_t column = first_column; column <= last_column; column++) {
         if (may_touch(piece, tile_area(pass, column, row)))
            append(renderer, (layer * renderer->rows + row) * renderer->columns + column, copy);
      }
   }
}

sim_draw_status
sim_renderer_draw(sim_renderer *renderer, const sim_draw *draw)
{
   assert(draw->max_vertices >= 1 && draw->max_vertices <= SIM_MAX_LANES);
   assert(draw->max_quads >= 1 && draw->max_quads <= SIM_MAX_QUADS);
   if (renderer->status == SIM_DRAW_OK && keep_draw(renderer, draw))
      sim_assemble(renderer);
   return renderer->status;
}

sim_draw_status
sim_renderer_end(sim_renderer *renderer)
{
   render(renderer, false);
   return renderer->status;
}

unsigned
sim_renderer_failed_worker(const sim_renderer *renderer)
{
   return renderer->failed_worker;
}

sim_draw_counts
sim_renderer_counts(const sim_renderer *renderer)
{
   return renderer->counts;
}
