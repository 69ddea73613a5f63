/* A pass while it is recorded. It becomes one render command, with a control stream of its own.
 *
 * Dispatches that are recorded meanwhile go to the compute stream, and so run before the pass.
 */
#pragma once

#include "asahi/hal/agx_usc.h"

/* An array that the hardware indexes with 16 bits. It moves when it grows. */
typedef struct agx_table {
   uint8_t *map;
   uint64_t address;
   uint32_t count, capacity;
} agx_table;

#define AGX_MAX_TABLE_ENTRIES 0x10000
#define AGX_OCCLUSION_WINDOW (UINT64_C(8) << 15) /* bytes that a pass's counters may lie within */

typedef struct agx_render {
   agx_tile_layout tile;
   uint32_t width, height;
   bool has_attachments, has_drawn;

   uint64_t stream_address;
   uint32_t *stream_next; /* NULL once the stream has failed */
   uint32_t stream_room;  /* in words, before a link is needed */

   agx_table scissors, depth_biases;
   uint64_t occlusion_base;
   uint64_t spilled_targets;              /* their descriptors */
   uint32_t vertex_stack, fragment_stack; /* the most that a shader needs */
   uint32_t restart_index;
   uint32_t bindings, num_bindings; /* of the current program's coefficient registers */
} agx_render;

/* In hal_cmd.vendor. */
typedef struct __attribute__((may_alias)) agx_cmd_state {
   size_t closed_words; /* how many of hal_cmd.words are in finished commands */
   agx_render render;
} agx_cmd_state;

static_assert(sizeof(agx_cmd_state) <= sizeof(((hal_cmd *)0)->vendor), "it is stored there");

static inline agx_cmd_state *
agx_cmd_state_of(hal_cmd *cmd)
{
   return (agx_cmd_state *)cmd->vendor;
}

static inline agx_render *
agx_render_of(hal_cmd *cmd)
{
   return &agx_cmd_state_of(cmd)->render;
}

bool agx_clears_on_load(const hal_pass *pass, unsigned attachment);
void agx_begin_pass(hal_cmd *cmd);
void agx_end_pass(hal_cmd *cmd);
void agx_draw(hal_cmd *cmd, const hal_draw_state *state, uint32_t dirty, shader_root *root,
              const hal_draw *draw);

/* Appends to the pass's control stream. */
void agx_render_emit(hal_cmd *cmd, const uint32_t *words, uint32_t count);
/* Returns the entry's index. */
uint32_t agx_table_add(hal_cmd *cmd, agx_table *table, const void *entry, size_t size);

/* A colour attachment as the shader cores see it. It fails the stream if they cannot. */
hal_view agx_target_view(hal_cmd *cmd, unsigned target, bool arrayed);

/* The background and end-of-tile programs of cmd->pass. */
void agx_write_tile_programs(hal_cmd *cmd, agx_kernel_render *command);

/* The state of the primitive processing pipeline: what a pass starts with, and what a draw changes.
 */
void agx_emit_first_ppp(hal_cmd *cmd);
void agx_emit_ppp(hal_cmd *cmd, const hal_draw_state *state, uint32_t dirty,
                  const shader_root *root);

/* Which vertex of a triangle provokes. The hardware counts a fan's hub as the first. */
static inline uint32_t
agx_provoking_vertex(const hal_raster *raster)
{
   return raster->last_vertex_provokes ? 2 : raster->topology == HAL_TOPOLOGY_TRIANGLE_FAN;
}

/* The hardware adds to the second word of the query's one pair. */
static inline uint64_t
agx_occlusion_counter(const hal_draw_state *state)
{
   return state->occlusion_counters + sizeof(uint64_t);
}
