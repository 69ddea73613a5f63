/* Draws, and the constants that each is given. */
#include "intel/hal/intel_graphics.h"

#define PRIMITIVE_PREDICATED (1u << 8)
#define PRIMITIVE_INDIRECT (1u << 10)
#define PRIMITIVE_INDEXED (1u << 8)
#define INDICES_THROUGH_L3 (1u << 11)

#define REG_PREDICATE_SOURCES 0x2400 /* two, of 64 bits */
#define REG_FIRST_VERTEX 0x2430
#define REG_VERTEX_COUNT 0x2434
#define REG_INSTANCE_COUNT 0x2438
#define REG_FIRST_INSTANCE 0x243c
#define REG_BASE_VERTEX 0x2440

#define PREDICATE_SET_IF_DIFFERENT (3u << 6 | 0u << 3 | 2u)
#define PREDICATE_FLIP_IF_EQUAL (2u << 6 | 3u << 3 | 2u)

/* Where an indirect draw keeps the two values that its vertex shader may read from the root. */
typedef struct indirect_words {
   uint64_t first_vertex, first_instance;
} indirect_words;

/* Returns whether the word is one of those. */
static bool
patch_word(hal_cmd *cmd, const indirect_words *from, size_t root_word, uint64_t address)
{
   uint64_t source = root_word == SHADER_ROOT_WORD(first_vertex)    ? from->first_vertex
                     : root_word == SHADER_ROOT_WORD(base_instance) ? from->first_instance
                                                                    : 0;
   if (source)
      intel_emit(cmd, MI_COPY_MEM_MEM, BATCH_ADDRESS(address), BATCH_ADDRESS(source));
   return source;
}

/* The streamer's writes must land before the constant cache or the data port fetches them. */
static void
patch_constants(hal_cmd *cmd, const hal_shader *shader, const shader_root *root, uint32_t constants,
                const indirect_words *from)
{
   intel_shader_info info = intel_get_shader_info(&shader->info);
   bool patched = false;
   for (uint32_t i = 0; i < info.num_pushed_words; i++)
      patched |= patch_word(cmd, from, info.pushed_words[i], constants + i * sizeof(uint32_t));
   for (size_t i = SHADER_ROOT_WORD(first_vertex);
        shader->info.reads_root_memory && i <= SHADER_ROOT_WORD(base_instance); i++)
      patched |= patch_word(cmd, from, i, root->self_address + i * sizeof(uint32_t));
   if (patched)
      intel_cmd_barrier(cmd, HAL_BARRIER_FROM_HOST | HAL_BARRIER_TO_SHADERS);
}

/* Only the last of the four buffers may be used alone. Gen12 misreads the addresses in the shorter
 * CONSTANT_ALL (Wa_16011448509).
 */
static void
emit_constants(hal_cmd *cmd, const hal_shader *shader, const shader_root *root,
               const indirect_words *from)
{
   uint32_t header = shader->info.stage == SHADER_STAGE_FRAGMENT ? CONSTANT_PS : CONSTANT_VS;
   uint32_t registers = DIV_ROUND_UP(intel_get_shader_info(&shader->info).num_pushed_words, 8);
   uint32_t words[INTEL_MAX_PUSHED_WORDS] = {0}, address = 0;
   if (registers) {
      intel_gather_pushed_words(shader, root, words);
      address = intel_upload_state(cmd, words, (size_t)registers * 8 * sizeof(words[0]));
   }
   if (from)
      patch_constants(cmd, shader, root, address, from);
   intel_emit(cmd, header | intel_mocs(&cmd->device->gpu) << 8, 0, registers << 16, 0, 0, 0, 0, 0,
              0, address, 0);
}

static void
emit_root(hal_cmd *cmd, const hal_program *program, shader_root *root, const indirect_words *from)
{
   const hal_shader *fragment = program->fragment;
   if (program->vertex->info.reads_root_memory || (fragment && fragment->info.reads_root_memory))
      hal_cmd_upload(cmd, root, sizeof(*root), &root->self_address);
   emit_constants(cmd, program->vertex, root, from);
   if (fragment)
      emit_constants(cmd, fragment, root, NULL);
}

/* Gen12.5 needs a PIPE_CONTROL after points, lines and very short draws (Wa_22014412737), and after
 * every third draw (Wa_16014538804).
 */
static void
finish_draw(hal_cmd *cmd, const hal_draw_state *state, const hal_draw *draw)
{
   intel_pass_state *pass = intel_pass_state_of(cmd);
   bool is_small =
      state->raster.topology < HAL_TOPOLOGY_TRIANGLES || draw->indirect_address || draw->count < 3;
   if (intel_is_dg2(&cmd->device->gpu) && (is_small || ++pass->draws_since_sync == 3)) {
      intel_cmd_post_sync(cmd);
      pass->draws_since_sync = 0;
   }
}

static void
load_register(hal_cmd *cmd, uint32_t reg, uint64_t address)
{
   intel_emit(cmd, MI_LOAD_REGISTER_MEM, reg, BATCH_ADDRESS(address));
}

/* The predicate starts true unless the count is zero, and flips once, when the index reaches it. */
static void
predicate_on_count(hal_cmd *cmd, uint64_t count_address, uint32_t index)
{
   if (!index) {
      load_register(cmd, REG_PREDICATE_SOURCES, count_address);
      intel_emit(cmd, MI_LOAD_REGISTER_IMM, REG_PREDICATE_SOURCES + 4, 0,
                 REG_PREDICATE_SOURCES + 12, 0);
   }
   intel_emit(cmd, MI_LOAD_REGISTER_IMM, REG_PREDICATE_SOURCES + 8, index);
   uint32_t predicate =
      MI_PREDICATE | (index ? PREDICATE_FLIP_IF_EQUAL : PREDICATE_SET_IF_DIFFERENT);
   hal_cmd_emit(cmd, &predicate, 1);
}

static void
draw_indirect(hal_cmd *cmd, const hal_draw_state *state, shader_root *root, const hal_draw *draw,
              uint32_t index)
{
   uint64_t address = draw->indirect_address + (uint64_t)index * draw->stride;
   uint64_t indexed = draw->index_size ? sizeof(uint32_t) : 0;
   const indirect_words words = {address + 8 + indexed, address + 12 + indexed};
   emit_root(cmd, &state->program, root, &words);

   load_register(cmd, REG_VERTEX_COUNT, address);
   load_register(cmd, REG_INSTANCE_COUNT, address + 4);
   load_register(cmd, REG_FIRST_VERTEX, address + 8);
   load_register(cmd, REG_FIRST_INSTANCE, words.first_instance);
   if (indexed)
      load_register(cmd, REG_BASE_VERTEX, words.first_vertex);
   else
      intel_emit(cmd, MI_LOAD_REGISTER_IMM, REG_BASE_VERTEX, 0);
   if (draw->count_address)
      predicate_on_count(cmd, draw->count_address, index);
   intel_emit(cmd,
              PRIMITIVE | PRIMITIVE_INDIRECT | (draw->count_address ? PRIMITIVE_PREDICATED : 0),
              indexed ? PRIMITIVE_INDEXED : 0, 0, 0, 0, 0, 0);
   finish_draw(cmd, state, draw);
}

static void
emit_indices(hal_cmd *cmd, const hal_draw_state *state, uint32_t dirty, const hal_draw *draw)
{
   intel_pass_state *pass = intel_pass_state_of(cmd);
   if ((dirty & HAL_DIRTY_RASTER) || (draw->index_size && draw->index_size != pass->index_size)) {
      pass->index_size = draw->index_size;
      intel_cmd_vertex_fetch(cmd, state->raster.primitive_restart,
                             (uint32_t)util_mask(8 * draw->index_size));
   }
   if (draw->index_size) {
      intel_emit(
         cmd, INDEX_BUFFER,
         INDICES_THROUGH_L3 | util_log2(draw->index_size) << 8 | intel_mocs(&cmd->device->gpu),
         BATCH_ADDRESS(draw->indices.address), (uint32_t)MIN2(draw->indices.size, UINT32_MAX));
   }
}

void
intel_cmd_draw(hal_cmd *cmd, const hal_draw_state *state, uint32_t dirty, shader_root *root,
               const hal_draw *draw)
{
   intel_cmd_draw_state(cmd, state, dirty);
   emit_indices(cmd, state, dirty, draw);
   if (draw->indirect_address) {
      for (uint32_t i = 0; i < draw->max_draws && cmd->error.kind == UTIL_OK; i++) {
         root->draw_index = draw->count_address ? i : root->draw_index;
         draw_indirect(cmd, state, root, draw, i);
      }
      return;
   }

   bool indexed = draw->index_size;
   emit_root(cmd, &state->program, root, NULL);
   intel_emit(cmd, PRIMITIVE, indexed ? PRIMITIVE_INDEXED : 0, draw->count,
              indexed ? draw->first_index : draw->first_vertex, draw->instances,
              draw->first_instance, indexed ? draw->first_vertex : 0);
   finish_draw(cmd, state, draw);
}
