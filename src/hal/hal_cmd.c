/* The part of a command stream that is the same for all vendors: its words, its upload memory and
 * the root table.
 */
#include <stdlib.h>

#include "hal/hal_private.h"

#define MIN_CHUNK_SIZE ((uint64_t)4 << 10)
#define MAX_CHUNK_SIZE ((uint64_t)256 << 10)
#define DATA_ALIGNMENT 64

struct hal_chunk {
   hal_chunk *older;
   hal_block block;
};

static const hal_backend *
backend(const hal_cmd *cmd)
{
   return cmd->device->gpu.backend;
}

static void
free_chunks(hal_device *device, hal_chunk **list)
{
   while (*list) {
      hal_chunk *chunk = *list;
      *list = chunk->older;
      hal_block_destroy(device, &chunk->block);
      free(chunk);
   }
}

void
hal_cmd_init(hal_cmd *cmd, hal_device *device)
{
   *cmd = (hal_cmd){.device = device};
}

static void
reset_chunks(hal_device *device, hal_chunks *chunks)
{
   if (chunks->newest)
      free_chunks(device, &chunks->newest->older);
   chunks->used = 0;
}

void
hal_cmd_reset(hal_cmd *cmd)
{
   for (unsigned i = 0; i < HAL_HEAP_COUNT; i++)
      reset_chunks(cmd->device, &cmd->chunks[i]);
   cmd->in_pass = cmd->has_drawn = false;
   cmd->occlusion_query = 0;
   cmd->num_late_writes = 0;
   memset(cmd->vendor, 0, sizeof(cmd->vendor));
   cmd->error.kind = UTIL_OK;
   cmd->num_words = 0;
   cmd->scratch_size = 0;
   cmd->compute_shader = NULL;
   cmd->entry_words = 0;
}

void
hal_cmd_finish(hal_cmd *cmd)
{
   for (unsigned i = 0; i < HAL_HEAP_COUNT; i++)
      free_chunks(cmd->device, &cmd->chunks[i].newest);
   free(cmd->late_writes);
   free(cmd->words);
   hal_cmd_init(cmd, cmd->device);
}

void
hal_cmd_emit(hal_cmd *cmd, const uint32_t *words, size_t count)
{
   if (!count || cmd->error.kind != UTIL_OK)
      return;
   if (count > cmd->capacity - cmd->num_words) {
      size_t capacity = MAX2((cmd->num_words + count) * 2, 512);
      uint32_t *grown = realloc(cmd->words, capacity * sizeof(*grown));
      if (!grown) {
         hal_out_of_memory(&cmd->error);
         return;
      }
      cmd->words = grown;
      cmd->capacity = capacity;
   }
   memcpy(cmd->words + cmd->num_words, words, count * sizeof(*words));
   cmd->num_words += count;
}

static bool
add_chunk(hal_cmd *cmd, hal_chunks *chunks, hal_heap_kind heap, size_t size)
{
   hal_chunk *chunk = malloc(sizeof(*chunk));
   if (!chunk)
      return hal_out_of_memory(&cmd->error);

   uint64_t usual =
      chunks->newest ? MIN2(chunks->newest->block.size * 2, MAX_CHUNK_SIZE) : MIN_CHUNK_SIZE;
   if (!hal_block_create(cmd->device, heap, MAX2(size, usual), &chunk->block, &cmd->error)) {
      free(chunk);
      return false;
   }
   chunk->older = chunks->newest;
   chunks->newest = chunk;
   return true;
}

static void *
allocate(hal_cmd *cmd, hal_heap_kind heap, size_t size, uint32_t alignment, uint64_t *address)
{
   if (cmd->error.kind != UTIL_OK)
      return NULL;

   hal_chunks *chunks = &cmd->chunks[heap];
   uint64_t offset = util_align(chunks->used, alignment);
   if (!chunks->newest || offset + size > chunks->newest->block.size) {
      if (!add_chunk(cmd, chunks, heap, size))
         return NULL;
      offset = 0;
   }
   chunks->used = offset + size;
   *address = chunks->newest->block.address + offset;
   return chunks->newest->block.map + offset;
}

void *
hal_cmd_allocate(hal_cmd *cmd, size_t size, uint32_t alignment, uint64_t *address)
{
   return allocate(cmd, HAL_HEAP_UPLOAD, size, alignment, address);
}

void *
hal_cmd_allocate_descriptors(hal_cmd *cmd, size_t size, uint64_t *address)
{
   return allocate(cmd, HAL_HEAP_DESCRIPTORS, size, DATA_ALIGNMENT, address);
}

void *
hal_cmd_allocate_writable(hal_cmd *cmd, size_t size, uint64_t *address)
{
   return allocate(cmd, HAL_HEAP_SIGNALS, size, DATA_ALIGNMENT, address);
}

void
hal_cmd_upload(hal_cmd *cmd, const void *data, size_t size, uint64_t *address)
{
   void *copy = hal_cmd_allocate(cmd, size, DATA_ALIGNMENT, address);
   if (copy)
      memcpy(copy, data, size);
}

bool
hal_cmd_end(hal_cmd *cmd)
{
   if (cmd->num_words && cmd->error.kind == UTIL_OK)
      backend(cmd)->cmd_end(cmd);
   return cmd->error.kind == UTIL_OK;
}

void
hal_cmd_append(hal_cmd *cmd, const hal_cmd *other)
{
   if (other->error.kind != UTIL_OK)
      cmd->error = other->error;
   if (other->num_words && backend(cmd)->cmd_before_append)
      backend(cmd)->cmd_before_append(cmd);
   hal_cmd_emit(cmd, other->words, other->num_words);
   cmd->scratch_size = MAX2(cmd->scratch_size, other->scratch_size);
   cmd->compute_shader = NULL;
}

void
hal_gather_root_words(const shader_root *root, const uint8_t *list, uint32_t count,
                      uint64_t constant_data, uint32_t *out)
{
   for (uint32_t i = 0; i < count; i++) {
      out[i] = list[i] < HAL_WORD_CONSTANT_DATA
                  ? hal_root_word(root, list[i])
                  : (uint32_t)(constant_data >> 32 * (list[i] - HAL_WORD_CONSTANT_DATA));
   }
}

void
hal_cmd_dispatch(hal_cmd *cmd, const hal_shader *shader, shader_root *root, const hal_grid *grid)
{
   if (!grid->indirect_address && !(grid->size[0] && grid->size[1] && grid->size[2]))
      return;

   if (cmd->compute_shader != shader && backend(cmd)->cmd_bind_compute)
      backend(cmd)->cmd_bind_compute(cmd, shader, root);
   cmd->compute_shader = shader;

   if (grid->indirect_address)
      root->num_workgroups_address = grid->indirect_address;
   else if (shader->info.reads_num_workgroups)
      hal_cmd_upload(cmd, grid->size, sizeof(grid->size), &root->num_workgroups_address);
   if (shader->info.reads_root_memory)
      hal_cmd_upload(cmd, root, sizeof(*root), &root->self_address);
   backend(cmd)->cmd_dispatch(cmd, root, grid);
}

void
hal_cmd_barrier(hal_cmd *cmd, uint32_t flags)
{
   const bool suspended = hal_cmd_suspend_pass(cmd);
   if (backend(cmd)->cmd_barrier)
      backend(cmd)->cmd_barrier(cmd, flags);
   if (suspended)
      hal_cmd_resume_pass(cmd);
}

void
hal_cmd_copy(hal_cmd *cmd, uint64_t destination, uint64_t source, uint64_t size)
{
   backend(cmd)->cmd_copy(cmd, destination, source, size);
}

void
hal_cmd_update(hal_cmd *cmd, uint64_t destination, const void *data, size_t size)
{
   uint64_t source = 0;
   hal_cmd_upload(cmd, data, size, &source);
   hal_cmd_copy(cmd, destination, source, size);
}

void
hal_cmd_fill(hal_cmd *cmd, uint64_t destination, uint64_t size, uint32_t value)
{
   backend(cmd)->cmd_fill(cmd, destination, size, value);
}

void
hal_cmd_copy_if(hal_cmd *cmd, uint64_t condition, uint64_t destination, uint64_t source,
                uint32_t size)
{
   backend(cmd)->cmd_copy_if(cmd, condition, destination, source, size);
}

void
hal_cmd_write_word(hal_cmd *cmd, uint64_t address, uint32_t value)
{
   hal_cmd_write_late(cmd, (hal_late_write){address, HAL_LATE_WORD, value});
}

void
hal_cmd_write_timestamp(hal_cmd *cmd, uint64_t address)
{
   hal_cmd_write_late(cmd, (hal_late_write){address, HAL_LATE_TIMESTAMP});
}

void
hal_cmd_wait_word(hal_cmd *cmd, uint64_t address, uint32_t value)
{
   const bool suspended = hal_cmd_suspend_pass(cmd);
   if (backend(cmd)->cmd_wait_word)
      backend(cmd)->cmd_wait_word(cmd, address, value);
   if (suspended)
      hal_cmd_resume_pass(cmd);
}
