/* Draws: the vertex shader's state and the index list, in a pass's control stream. */
#include "asahi/hal/agx_render.h"
#include "hal/hal_private.h"

#define BLOCK_STATE (2u << 29)
#define STATE_RESTART_INDEX 0x01u
#define STATE_VERTEX_SHADER 0x2eu /* its counts, USC words and outputs, and the control word */
#define CONTROL_DISCARDS (3u << 4)

#define BLOCK_INDEX_LIST (3u << 29)
#define LIST_RESTARTS (1u << 16)
#define LIST_INDEXED (3u << 20)
#define LIST_DIRECT (7u << 22)
#define LIST_INDIRECT (1u << 26)

#define RECORD_WORDS 5 /* of an indexed indirect draw; another has four */
#define WORKGROUP_SIZE 32

/* The push constants of the shader that prepares indirect draws. */
typedef struct preparation {
   uint64_t source, destination, count_address;
   uint32_t stride, max_draws, num_indices;
} preparation;

enum {
   PREPARES_INDEXED = 1 << 0,
   PREPARES_COUNTED = 1 << 1,
};

static void
prepare_record(nir_builder *b, uint32_t variant, nir_value index)
{
   const unsigned count = variant & PREPARES_INDEXED ? RECORD_WORDS : RECORD_WORDS - 1;
   nir_value wide = nir_u2u(b, index, 64), words[RECORD_WORDS];
   nir_value offset = nir_imul(b, wide, nir_u2u(b, hal_meta_argument(b, preparation, stride), 64));
   nir_value first =
      hal_meta_load(b, nir_iadd(b, hal_meta_argument(b, preparation, source), offset), 32, count);
   for (unsigned i = 0; i < count; i++)
      words[i] = nir_nth(first, i);

   if (variant & PREPARES_INDEXED) {
      nir_value limit = hal_meta_argument(b, preparation, num_indices);
      words[0] = nir_umin(b, words[0], nir_usub_sat(b, limit, words[2]));
   }
   if (variant & PREPARES_COUNTED) {
      nir_value draws = hal_meta_load(b, hal_meta_argument(b, preparation, count_address), 32, 1);
      nir_value is_drawn = nir_ult(b, index, draws);
      words[0] = nir_select(b, is_drawn, words[0], nir_imm_int(b, 0, 32));
   }
   offset = nir_imul_imm(b, wide, RECORD_WORDS * sizeof(uint32_t));
   hal_meta_store(b, nir_iadd(b, hal_meta_argument(b, preparation, destination), offset), words,
                  count);
}

static void
build_preparation(nir_builder *b, const void *data)
{
   const hal_meta_key *key = data;
   memcpy(b->shader->info.workgroup_size, (uint32_t[3]){WORKGROUP_SIZE, 1, 1}, sizeof(uint32_t[3]));
   nir_value first = nir_imul_imm(b, nir_workgroup_id(b, 0), WORKGROUP_SIZE);
   nir_value index = nir_iadd(b, first, nir_local_id(b, 0));
   nir_begin_if(b, nir_ult(b, index, hal_meta_argument(b, preparation, max_draws)));
   prepare_record(b, key->variant, index);
   nir_end_if(b, NULL, 0, NULL);
}

/* The hardware has no draw count, and is not trusted to bound its index fetches. So a dispatch
 * before the pass copies the records, emptied or shortened. Returns their address.
 */
static uint64_t
prepare_indirect(hal_cmd *cmd, const hal_draw *draw)
{
   const hal_meta_key key = {.build = build_preparation,
                             .variant = (draw->index_size ? PREPARES_INDEXED : 0) |
                                        (draw->count_address ? PREPARES_COUNTED : 0)};
   if (!key.variant)
      return draw->indirect_address;

   preparation arguments = {.source = draw->indirect_address,
                            .count_address = draw->count_address,
                            .stride = draw->stride,
                            .max_draws = draw->max_draws,
                            .num_indices = hal_count_indices(draw)};
   hal_cmd_allocate_writable(cmd, (size_t)draw->max_draws * RECORD_WORDS * sizeof(uint32_t),
                             &arguments.destination);
   shader_root root = {0};
   memcpy(root.push_constants, &arguments, sizeof(arguments));
   hal_meta_dispatch(cmd, &key, &root,
                     &(hal_grid){.size = {DIV_ROUND_UP(draw->max_draws, WORKGROUP_SIZE), 1, 1}});
   return arguments.destination;
}

/* Each update is padded to eight bytes. */
static void
emit_vertex_state(hal_cmd *cmd, const hal_draw_state *state, const shader_root *root,
                  const hal_draw *draw, uint64_t record)
{
   agx_render *render = agx_render_of(cmd);
   uint32_t restart_index = (uint32_t)util_mask(8 * draw->index_size);
   if (draw->index_size && restart_index != render->restart_index) {
      render->restart_index = restart_index;
      agx_render_emit(cmd, (uint32_t[]){BLOCK_STATE | STATE_RESTART_INDEX, restart_index}, 2);
   }

   const hal_shader *shader = state->program.vertex;
   uint64_t parameters = record ? record + (draw->index_size ? 3 : 2) * sizeof(uint32_t) : 0;
   uint32_t outputs = agx_get_shader_info(&shader->info).vs.num_outputs;
   const uint32_t words[6] = {
      BLOCK_STATE | STATE_VERTEX_SHADER,
      agx_shader_counts(shader),
      agx_upload_usc_words(cmd, shader, root, (agx_usc_draw){.indirect_parameters = parameters}),
      outputs | outputs << 8,
      agx_provoking_vertex(&state->raster) | (state->raster.discard ? CONTROL_DISCARDS : 0),
   };
   agx_render_emit(cmd, words, ARRAY_SIZE(words));
}

/* A direct draw stops at the end of its index buffer. */
static void
emit_index_list(hal_cmd *cmd, const hal_raster *raster, const hal_draw *draw, uint64_t record)
{
   static const uint32_t primitives[] = {
      [HAL_TOPOLOGY_POINTS] = 0,         [HAL_TOPOLOGY_LINES] = 1,
      [HAL_TOPOLOGY_LINE_STRIP] = 3,     [HAL_TOPOLOGY_TRIANGLES] = 6,
      [HAL_TOPOLOGY_TRIANGLE_STRIP] = 9, [HAL_TOPOLOGY_TRIANGLE_FAN] = 11,
   };
   uint32_t words[6] = {BLOCK_INDEX_LIST | primitives[raster->topology] << 8 |
                        (record ? LIST_INDIRECT : LIST_DIRECT)};
   uint32_t count = 1, skipped = record ? 0 : MIN2(draw->first_index, hal_count_indices(draw));
   uint32_t available = hal_count_indices(draw) - skipped;
   if (draw->index_size) {
      if (!available)
         return;
      uint64_t address = draw->indices.address + (uint64_t)skipped * draw->index_size;
      words[0] |= LIST_INDEXED | (raster->primitive_restart ? LIST_RESTARTS : 0) |
                  util_log2(draw->index_size) << 17 | (uint32_t)(address >> 32);
      words[count++] = (uint32_t)address;
   }
   if (record) {
      words[count++] = (uint32_t)(record >> 32);
      words[count++] = (uint32_t)record;
   } else {
      words[count++] = draw->index_size ? MIN2(draw->count, available) : draw->count;
      words[count++] = draw->instances;
      words[count++] = draw->first_vertex;
   }
   if (draw->index_size)
      words[count++] = (uint32_t)DIV_ROUND_UP((uint64_t)available * draw->index_size, 4);
   agx_render_emit(cmd, words, count);
}

/* A command has one sample count, one window of occlusion counters, and tables of limited size. A
 * draw that needs another starts a new command. Returns whether this one did.
 */
static bool
make_room(hal_cmd *cmd, const hal_draw_state *state)
{
   agx_render *render = agx_render_of(cmd);
   uint32_t samples = MAX2(state->program.state->samples, 1);
   uint64_t window =
      state->occlusion_counters ? agx_occlusion_counter(state) & -AGX_OCCLUSION_WINDOW : 0;
   bool splits = render->has_drawn &&
                 ((!render->has_attachments && samples != render->tile.samples) ||
                  (window && render->occlusion_base && window != render->occlusion_base) ||
                  render->scissors.count == AGX_MAX_TABLE_ENTRIES);
   if (splits && hal_cmd_suspend_pass(cmd))
      hal_cmd_resume_pass(cmd);

   if (!render->has_attachments)
      render->tile = agx_lay_out_tile((uint16_t[SHADER_MAX_COLOR_TARGETS]){0}, samples);
   if (window)
      render->occlusion_base = window;
   render->has_drawn = true;
   return splits;
}

static void
prepare_shader(hal_cmd *cmd, const hal_shader *shader, shader_root *root, uint32_t *stack)
{
   if (!shader)
      return;
   if (shader->info.reads_root_memory)
      hal_cmd_upload(cmd, root, sizeof(*root), &root->self_address);
   if (shader->info.scratch_size > *stack) {
      *stack = shader->info.scratch_size;
      agx_reserve_stacks(cmd, shader->info.stage, *stack);
   }
}

/* Only a shader can drop samples, so a draw that has none is given an empty one. */
static void
build_nothing(nir_builder *b, const void *key)
{
}

static const hal_shader *
find_sample_dropper(hal_cmd *cmd, const shader_graphics_state *state)
{
   hal_meta_key key = {
      .build = build_nothing,
      .state = {.samples = state->samples, .dropped_samples = state->dropped_samples}};
   memcpy(key.state.color_formats, state->color_formats, sizeof(key.state.color_formats));
   return hal_meta_fragment_shader(cmd, &key);
}

void
agx_draw(hal_cmd *cmd, const hal_draw_state *given, uint32_t dirty, shader_root *root,
         const hal_draw *draw)
{
   hal_draw_state completed;
   const hal_draw_state *state = given;
   if (!given->program.fragment && given->program.state->dropped_samples) {
      completed = *given;
      completed.program.fragment = find_sample_dropper(cmd, given->program.state);
      state = &completed;
   }
   if (make_room(cmd, state))
      dirty = HAL_DIRTY_ALL;

   agx_render *render = agx_render_of(cmd);
   memcpy((uint8_t *)root + AGX_ROOT_SPILLED_TARGETS, &render->spilled_targets, sizeof(uint64_t));
   prepare_shader(cmd, state->program.vertex, root, &render->vertex_stack);
   prepare_shader(cmd, state->program.fragment, root, &render->fragment_stack);
   agx_emit_ppp(cmd, state, dirty, root);

   uint64_t record = draw->indirect_address ? prepare_indirect(cmd, draw) : 0;
   for (uint32_t i = 0;
        i < (draw->count_address ? draw->max_draws : 1) && cmd->error.kind == UTIL_OK; i++) {
      if (draw->count_address)
         root->draw_index = i;
      emit_vertex_state(cmd, state, root, draw, record);
      emit_index_list(cmd, &state->raster, draw, record);
      record += RECORD_WORDS * sizeof(uint32_t);
   }
}
