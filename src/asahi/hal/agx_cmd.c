/* The compute data master's control stream.
 *
 * What each bit of a barrier does is unknown, so every launch is followed by the full one, as in
 * Honeykrisp. Nothing overlaps, and so no other barrier or wait is needed.
 */
#include "asahi/hal/agx_render.h"

#define BLOCK_TYPE(word) ((word) >> 29)
#define BLOCK_LAUNCH 0u
#define BLOCK_TERMINATE 2u
#define BLOCK_BARRIER 3u
#define BLOCK_RENDER                                                                               \
   7u /* not the hardware's: a render command follows, which only the host reads */
#define LAUNCH_INDIRECT (1u << 27)
#define BARRIER_EVERYTHING 0xfffffu

#define DIRECT_LAUNCH_WORDS 8
#define INDIRECT_LAUNCH_WORDS 7
#define TERMINATE_WORDS 2
#define TIMESTAMP_WORDS 2 /* an address after a segment, which only the host reads */

#define RENDER_WORDS (sizeof(agx_kernel_render) / sizeof(uint32_t))

/* A direct launch counts threads, in 32 bits. An indirect one counts workgroups. */
static uint64_t
indirect_address(hal_cmd *cmd, const hal_grid *grid, const uint32_t local[3])
{
   bool fits = true;
   for (unsigned axis = 0; axis < 3; axis++)
      fits &= (uint64_t)grid->size[axis] * local[axis] <= UINT32_MAX;

   uint64_t address = grid->indirect_address;
   void *copy = address || fits ? NULL : hal_cmd_allocate(cmd, sizeof(grid->size), 4, &address);
   if (copy)
      memcpy(copy, grid->size, sizeof(grid->size));
   return address;
}

void
agx_cmd_dispatch(hal_cmd *cmd, const shader_root *root, const hal_grid *grid)
{
   const hal_shader *shader = cmd->compute_shader;
   const uint32_t *local = shader->info.workgroup_size;
   if (shader->info.scratch_size > cmd->scratch_size) {
      cmd->scratch_size = shader->info.scratch_size;
      agx_reserve_stacks(cmd, SHADER_STAGE_COMPUTE, cmd->scratch_size);
   }

   uint32_t words[DIRECT_LAUNCH_WORDS + 1] = {
      BLOCK_LAUNCH << 29 | agx_shader_counts(shader),
      agx_upload_usc_words(cmd, shader, root, (agx_usc_draw){0})};
   size_t count = 2;

   uint64_t indirect = indirect_address(cmd, grid, local);
   if (indirect) {
      words[0] |= LAUNCH_INDIRECT;
      words[count++] = (uint32_t)(indirect >> 32);
      words[count++] = (uint32_t)indirect;
   }
   for (unsigned axis = 0; axis < 3 && !indirect; axis++)
      words[count++] = grid->size[axis] * local[axis];
   for (unsigned axis = 0; axis < 3; axis++)
      words[count++] = local[axis];
   words[count++] = BLOCK_BARRIER << 29 | BARRIER_EVERYTHING;
   hal_cmd_emit(cmd, words, count);
}

void
agx_cmd_write_word(hal_cmd *cmd, uint64_t address, uint32_t value)
{
   hal_fill_with_shader(cmd, address, sizeof(value), value);
}

void
agx_cmd_end_segment(hal_cmd *cmd, uint64_t timestamp_address)
{
   hal_increment_with_shader(cmd, agx_device_from_hal(cmd->device)->commands_run.address);
   const uint32_t words[TERMINATE_WORDS + TIMESTAMP_WORDS] = {
      BLOCK_TERMINATE << 29, 0, (uint32_t)timestamp_address, (uint32_t)(timestamp_address >> 32)};
   hal_cmd_emit(cmd, words, ARRAY_SIZE(words));
   agx_cmd_state_of(cmd)->closed_words = cmd->num_words;
}

void
agx_cmd_close_launches(hal_cmd *cmd)
{
   if (agx_cmd_state_of(cmd)->closed_words != cmd->num_words)
      agx_cmd_end_segment(cmd, 0);
}

void
agx_cmd_add_render(hal_cmd *cmd, const agx_kernel_render *command)
{
   agx_cmd_close_launches(cmd);
   uint32_t words[1 + RENDER_WORDS] = {BLOCK_RENDER << 29};
   memcpy(words + 1, command, sizeof(*command));
   hal_cmd_emit(cmd, words, ARRAY_SIZE(words));
   agx_cmd_state_of(cmd)->closed_words = cmd->num_words;
}

bool
agx_next_segment(const hal_cmd *cmd, agx_segment *segment)
{
   size_t first = segment->next_word, at = first;
   if (first == cmd->num_words)
      return false;
   if (BLOCK_TYPE(cmd->words[at]) == BLOCK_RENDER) {
      *segment = (agx_segment){.renders = true,
                               .first_word = first + 1,
                               .next_word = first + 1 + RENDER_WORDS,
                               .next_offset = segment->next_offset};
      return true;
   }

   while (BLOCK_TYPE(cmd->words[at]) != BLOCK_TERMINATE) {
      uint32_t word = cmd->words[at];
      size_t launch = word & LAUNCH_INDIRECT ? INDIRECT_LAUNCH_WORDS : DIRECT_LAUNCH_WORDS;
      at += BLOCK_TYPE(word) == BLOCK_LAUNCH ? launch : 1;
   }
   at += TERMINATE_WORDS;
   *segment = (agx_segment){
      .first_word = first,
      .num_words = at - first,
      .next_word = at + TIMESTAMP_WORDS,
      .offset = segment->next_offset,
      .next_offset = util_align(segment->next_offset + (at - first) * 4, AGX_STREAM_ALIGNMENT),
      .timestamp_address = cmd->words[at] | (uint64_t)cmd->words[at + 1] << 32,
   };
   return true;
}

void
agx_cmd_end(hal_cmd *cmd)
{
   agx_cmd_end_segment(cmd, 0);
   if (cmd->error.kind != UTIL_OK)
      return;

   uint64_t size = 0;
   for (agx_segment segment = {0}; agx_next_segment(cmd, &segment);)
      size = segment.next_offset;
   uint8_t *stream =
      hal_cmd_allocate(cmd, size + AGX_STREAM_OVERREAD, AGX_STREAM_ALIGNMENT, &cmd->entry_address);
   if (!stream)
      return;
   for (agx_segment segment = {0}; agx_next_segment(cmd, &segment);)
      memcpy(stream + segment.offset, cmd->words + segment.first_word, segment.num_words * 4);
   cmd->entry_words = (uint32_t)(size / 4);
}
