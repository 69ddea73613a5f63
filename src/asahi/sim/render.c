/* A render command: bins the draws of its stream, then takes each tile from its background
 * program, through its fragments, to its end-of-tile program.
 *
 * Depth and stencil live with the worker, and the ZLS unit moves them from and to memory. When the
 * memory for primitives runs out, a partial render stores every tile and the rest loads it again.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "asahi/sim/stream.h"
#include "asahi/sim/wave.h"

#define ZLS_LOADS_STENCIL (1u << 14)
#define ZLS_LOADS_DEPTH (1u << 15)
#define ZLS_STORES_STENCIL (1u << 18)
#define ZLS_STORES_DEPTH (1u << 19)
#define ZLS_16_BIT_DEPTH (1u << 26)
#define ZLS_COMPRESSION 0x154u

#define TILE_PROGRAM_TAG 4u

typedef struct agxsim_block {
   struct agxsim_block *next;
   max_align_t data[];
} agxsim_block;

void *
agxsim_pass_allocate(agxsim_pass *pass, size_t size)
{
   agxsim_block *block = calloc(1, sizeof(*block) + size);
   if (!block)
      agxsim_refuse(&pass->reader, "the host is out of memory");
   block->next = pass->blocks;
   pass->blocks = block;
   return block->data;
}

/* Honeykrisp's tile programs have no layout when the pass has no attachment. */
static void
check_tile_layout(agxsim_pass *pass, const agxsim_launch *launch)
{
   const asahi_render *command = pass->command;
   agxsim_tile_layout expected = {command->tile_width, command->tile_height, command->samples,
                                  command->sample_bytes};
   bool has_none = launch->stage != AGXSIM_FRAGMENT && !launch->tile.width;
   if (launch->stage != AGXSIM_VERTEX && !has_none &&
       memcmp(&launch->tile, &expected, sizeof(expected)) != 0)
      agxsim_refuse(&pass->reader, "a program's tile layout is not that of its command");
}

void
agxsim_load_program(agxsim_pass *pass, agxsim_launch *launch, agxsim_stage stage, uint32_t counts,
                    uint32_t usc_words)
{
   const asahi_render *command = pass->command;
   agxsim_reader *r = &pass->reader;
   *launch = (agxsim_launch){.stage = stage, .groups = {1, 1, 1}};
   agxsim_read_usc(r, launch, counts, usc_words,
                   stage == AGXSIM_VERTEX ? &command->vertex_helper : &command->fragment_helper);
   if (stage == AGXSIM_VERTEX && launch->stack_class &&
       !(command->flags & ASAHI_RENDER_VERTEX_STACKS))
      agxsim_refuse(r, "a vertex shader has a stack, but the command's flags do not say so");
   check_tile_layout(pass, launch);
   if (!agxsim_run_preshader(r->submission, launch))
      longjmp(r->on_fault, 1);
}

void
agxsim_check_status(agxsim_pass *pass, sim_draw_status status)
{
   agxsim_submission *submission = pass->reader.submission;
   if (status == SIM_DRAW_OK)
      return;
   unsigned worker =
      status == SIM_DRAW_TILE_FAULT ? sim_renderer_failed_worker(submission->engine->renderer) : 0;
   const agxsim_group *group = submission->engine->groups[worker];
   if (status == SIM_DRAW_NO_MEMORY || !group)
      agxsim_refuse(&pass->reader, "the host is out of memory");
   memcpy(submission->fault, group->fault, sizeof(submission->fault));
   longjmp(pass->reader.on_fault, 1);
}

/* The worker's depth or stencil, seen as the part of the framebuffer that the tile covers. */
static void
open_window(const agxsim_pass *pass, const sim_tile *tile, sim_format format, void *memory,
            sim_surface *window)
{
   const asahi_render *command = pass->command;
   window->data = memory;
   window->format = format;
   window->samples = command->samples;
   window->size = (uint64_t)MAX_TILE_PIXELS * command->samples * format.size;
   window->levels[0] = (sim_level){command->width,
                                   command->height,
                                   .row_pitch = (uint64_t)SIM_TILE_SIZE * format.size,
                                   .x0 = -(int32_t)tile->x,
                                   .y0 = -(int32_t)tile->y,
                                   .sample_rows = SIM_TILE_SIZE};
}

VECTORISED static void
clear_window(const sim_surface *window, uint32_t value)
{
   const uint32_t word = window->format.size == 4 ? value : (value & 0xffff) * 0x10001u;
   if (window->format.size == 1) {
      memset(window->data, (uint8_t)value, window->size);
      return;
   }
   for (uint8_t *row = window->data, *end = row + window->size; row < end;
        row += sizeof(agxsim_row)) {
      FOR_LANES (lane)
         memcpy(row + lane * sizeof(word), &word, sizeof(word));
   }
}

static ALWAYS_INLINE bool
move_row(const sim_surface *buffer, const sim_tile *tile, const sim_address_part *columns,
         uint32_t y, uint32_t sample, uint32_t width, uint8_t *row, bool stores, size_t size)
{
   const sim_address_part start = sim_level_row(buffer->levels, y, tile->layer, sample);
   const uint64_t limit = sim_surface_limit(buffer);
   uint8_t *const data = buffer->data;
   for (uint32_t x = 0; x < width; x++, row += size) {
      uint64_t at = sim_address_join(start, columns[x]);
      if (at >= limit)
         return false;
      uint8_t *element = data + at;
      memcpy(stores ? element : row, stores ? row : element, size);
   }
   return true;
}

static bool
move_window(const agxsim_pass *pass, agxsim_group *group, const sim_tile *tile,
            const sim_surface *buffer, const sim_surface *window, bool stores)
{
   const sim_level *level = buffer->levels;
   uint32_t width =
      tile->x < level->width ? MIN2(level->width - tile->x, pass->command->tile_width) : 0;
   uint32_t end = MIN2(level->height, tile->y + pass->command->tile_height);
   sim_address_part columns[SIM_TILE_SIZE];
   for (uint32_t x = 0; x < width; x++)
      columns[x] = sim_level_column(level, tile->x + x, buffer->format.size);

   bool moved = true;
   for (uint32_t sample = 0; sample < buffer->samples; sample++) {
      for (uint32_t y = tile->y; y < end && moved; y++) {
         uint8_t *row = sim_surface_element(window, window->levels, tile->x, y, 0, sample);
         moved = buffer->format.size == 4
                    ? move_row(buffer, tile, columns, y, sample, width, row, stores, 4)
                 : buffer->format.size == 2
                    ? move_row(buffer, tile, columns, y, sample, width, row, stores, 2)
                    : move_row(buffer, tile, columns, y, sample, width, row, stores, 1);
      }
   }
   if (!moved) {
      snprintf(group->fault, sizeof(group->fault),
               "tile (%u,%u) of layer %u lies beyond the memory of the %s buffer", tile->x, tile->y,
               tile->layer, buffer == &pass->depth ? "depth" : "stencil");
   }
   return moved;
}

/* Across a partial render, whatever has a buffer is kept. */
static bool
move_depth_and_stencil(const agxsim_pass *pass, agxsim_group *group, const sim_tile *tile,
                       bool stores)
{
   uint64_t control =
      (stores ? tile->partial : tile->resumed) ? UINT64_MAX : pass->command->zls_control;
   bool depth = pass->depth.data && control & (stores ? ZLS_STORES_DEPTH : ZLS_LOADS_DEPTH);
   bool stencil = pass->stencil.data && control & (stores ? ZLS_STORES_STENCIL : ZLS_LOADS_STENCIL);
   return (!depth || move_window(pass, group, tile, &pass->depth, &group->depth, stores)) &&
          (!stencil || move_window(pass, group, tile, &pass->stencil, &group->stencil, stores));
}

static bool
is_skipped(const agxsim_pass *pass, const sim_tile *tile)
{
   return tile->empty && !tile->partial && !tile->resumed &&
          !(pass->command->flags & ASAHI_RENDER_EMPTY_TILES);
}

/* Each wave takes two rows of sixteen pixels, as quads. */
static bool
run_background(const agxsim_pass *pass, agxsim_group *group, const sim_tile *tile)
{
   const asahi_render *command = pass->command;
   agxsim_launch *launch =
      pass->tile_programs[tile->resumed ? ASAHI_PARTIAL_BACKGROUND : ASAHI_BACKGROUND];
   agxsim_pixels *pixels = &group->pixels;
   *pixels = (agxsim_pixels){.layer = tile->layer};
   memset(pixels->live, (int)util_mask(command->samples), sizeof(pixels->live));
   memcpy(pixels->covered, pixels->live, sizeof(pixels->covered));

   for (uint32_t y = tile->y; y < MIN2(tile->y + command->tile_height, command->height); y += 2) {
      for (uint32_t x = tile->x; x < MIN2(tile->x + command->tile_width, command->width); x += 16) {
         FOR_LANES (lane) {
            pixels->x[lane] = (uint16_t)(x + lane / 4 * 2 + lane % 2);
            pixels->y[lane] = (uint16_t)(y + lane / 2 % 2);
         }
         agxsim_start_alone(group, launch, LANES);
         if (!agxsim_run_waves(group))
            return false;
      }
   }
   return true;
}

static bool
begin_tile(void *context, unsigned worker, const sim_tile *tile)
{
   const agxsim_pass *pass = context;
   const asahi_render *command = pass->command;
   if (is_skipped(pass, tile))
      return true;
   agxsim_group *group = agxsim_claim_worker(pass->reader.submission, worker);
   if (!group)
      return false;
   group->statistics.partial_renders += tile->partial && !(tile->x | tile->y | tile->layer);

   agxsim_poison(group->local, agxsim_tile_bytes(pass->tile_programs[0]->tile) / 2,
                 AGXSIM_POISON_LOCAL);
   open_window(pass, tile, pass->depth.format, group->depth_memory, &group->depth);
   open_window(pass, tile, pass->stencil.format, group->stencil_memory, &group->stencil);
   clear_window(&group->depth, command->clear_depth);
   clear_window(&group->stencil, command->clear_stencil);
   return move_depth_and_stencil(pass, group, tile, false) && run_background(pass, group, tile);
}

static bool
end_tile(void *context, unsigned worker, const sim_tile *tile)
{
   const agxsim_pass *pass = context;
   if (is_skipped(pass, tile))
      return true;
   agxsim_group *group = pass->reader.submission->engine->groups[worker];
   group->pixels =
      (agxsim_pixels){.x = {(uint16_t)tile->x}, .y = {(uint16_t)tile->y}, .layer = tile->layer};
   agxsim_start_alone(
      group, pass->tile_programs[tile->partial ? ASAHI_PARTIAL_END_OF_TILE : ASAHI_END_OF_TILE], 1);
   return agxsim_run_waves(group) && move_depth_and_stencil(pass, group, tile, true);
}

/* A buffer is the first level of a tiled image. Its layer stride counts pages. */
static void
find_buffer(agxsim_pass *pass, const asahi_zls_buffer *buffer, uint32_t uses, sim_surface *surface)
{
   const asahi_render *command = pass->command;
   agxsim_reader *r = &pass->reader;
   if (!buffer->address && !(command->zls_control & uses))
      return;
   const char *why;
   const sim_mapping *mapping =
      sim_vm_find(r->submission->vm, buffer->address, SIM_READ | SIM_WRITE, &why);
   if (!mapping)
      agxsim_refuse(r, "the depth or stencil buffer at 0x%" PRIx64 " %s", buffer->address, why);
   agxsim_expect_bits(r, "the depth or stencil layer stride", buffer->layer_stride, 0xffffc000, 1);
   agxsim_group *group = agxsim_claim_worker(r->submission, 0);
   if (!group)
      agxsim_refuse(r, "the host is out of memory");

   surface->data = mapping->data + (buffer->address - mapping->address);
   surface->size = mapping->size - (buffer->address - mapping->address);
   surface->samples = command->samples;
   agxsim_extent extent = {sim_bits(command->zls_size, 0, 15) + 1,
                           sim_bits(command->zls_size, 15, 15) + 1, 1};
   agxsim_lay_out(&group->tilings, extent, surface);
   surface->levels[0].layer_pitch = (uint64_t)((buffer->layer_stride >> 14) + 1) * ASAHI_PAGE_SIZE;
}

static void
read_command(agxsim_pass *pass)
{
   const uint32_t depth_uses = ZLS_LOADS_DEPTH | ZLS_STORES_DEPTH;
   const uint32_t stencil_uses = ZLS_LOADS_STENCIL | ZLS_STORES_STENCIL;
   const asahi_render *command = pass->command;
   agxsim_reader *r = &pass->reader;
   if (command->zls_control & ZLS_COMPRESSION)
      agxsim_refuse(r, "compressed depth and stencil are not simulated");
   agxsim_expect_bits(r, "the ZLS control", command->zls_control,
                      depth_uses | stencil_uses | ZLS_16_BIT_DEPTH, 0);
   agxsim_expect_bits(r, "the PPP control", command->ppp_control, 0, 0x202);
   agxsim_expect_bits(r, "the stencil clear word", command->clear_stencil, 0xff, 0x300);

   pass->depth.format = command->zls_control & ZLS_16_BIT_DEPTH ? (sim_format){{16}, 2, SIM_UNORM}
                                                                : (sim_format){{32}, 4, SIM_FLOAT};
   pass->stencil.format = (sim_format){{8}, 1, SIM_UINT};
   find_buffer(pass, &command->depth, depth_uses, &pass->depth);
   find_buffer(pass, &command->stencil, stencil_uses, &pass->stencil);

   for (unsigned i = 0; i < ASAHI_TILE_PROGRAMS; i++) {
      asahi_tile_program program = command->programs[i];
      agxsim_expect_bits(r, "a tile program's counts", program.counts, 0xfffe, 0);
      agxsim_expect_bits(r, "a tile program's offset", program.usc_words, ~63u, TILE_PROGRAM_TAG);
      pass->tile_programs[i] = agxsim_pass_allocate(pass, sizeof(agxsim_launch));
      agxsim_load_program(pass, pass->tile_programs[i],
                          i % 2 ? AGXSIM_END_OF_TILE : AGXSIM_BACKGROUND, program.counts,
                          program.usc_words - TILE_PROGRAM_TAG);
   }
}

static bool
run_pass(agxsim_pass *pass)
{
   const asahi_render *command = pass->command;
   agxsim_submission *submission = pass->reader.submission;
   agxsim_engine *engine = submission->engine;
   if (setjmp(pass->reader.on_fault))
      return false;
   read_command(pass);
   sim_renderer_begin(
      engine->renderer,
      &(sim_pass){
         .pool = submission->pool,
         .max_workers = command->fragment_helper.code ? AGXSIM_CORES : SIM_MAX_WORKERS,
         .width = command->width,
         .height = command->height,
         .tile_width = command->tile_width,
         .tile_height = command->tile_height,
         .max_primitives = (uint32_t)MIN2(sim_setting("TEPUI_SIM_PARTIAL_RENDER", 0), UINT32_MAX),
         .layers = command->layers,
         .context = pass,
         .begin_tile = begin_tile,
         .end_tile = end_tile,
      });
   agxsim_walk_draws(pass);
   agxsim_check_status(pass, sim_renderer_end(engine->renderer));
   return true;
}

bool
agxsim_run_render(agxsim_submission *submission, const asahi_render *command)
{
   agxsim_engine *engine = submission->engine;
   if (!engine->renderer)
      engine->renderer = sim_renderer_create();
   if (!engine->renderer) {
      snprintf(submission->fault, sizeof(submission->fault), "the host is out of memory");
      return false;
   }
   engine->launches++;
   submission->sampler_heap = command->sampler_heap;
   submission->sampler_count = command->sampler_count;

   agxsim_pass pass = {
      .reader = {.submission = submission, .next = command->stream, .end = UINT64_MAX},
      .command = command,
   };
   bool succeeded = run_pass(&pass);
   agxsim_collect_statistics(submission);
   for (agxsim_block *block = pass.blocks, *next; block; block = next) {
      next = block->next;
      free(block);
   }
   return succeeded;
}
