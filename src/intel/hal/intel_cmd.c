/* Batch commands for everything but shaders: the preamble, barriers and signals.
 *
 * Shaders write through the data port into L3, which neither the command streamer nor the host
 * sees until it is flushed. The kernel invalidates the read-only caches before each batch, and
 * afterwards flushes all but Gen12.5's L1.
 */
#include "intel/hal/intel_batch.h"
#include "intel/hal/intel_device.h"

#define BATCH_ALIGNMENT 64
#define READ_CACHES (PIPE_INVALIDATE_CONSTANTS | PIPE_INVALIDATE_TEXTURES)

#define BASE_MODIFY 1u
#define BASE_L1_WRITE_BACK (2u << 23)
#define BASE_WHOLE_RANGE (0xfffffu << 12)

/* A flush is only known to be over once a write that follows it has landed. */
static void
emit_flush(hal_cmd *cmd, uint32_t header_caches, uint32_t caches)
{
   uint64_t address = intel_device_from_hal(cmd->device)->sync_word.address;
   intel_emit(cmd, PIPE_CONTROL | header_caches,
              caches | PIPE_STALL_STREAMER | PIPE_WRITE_IMMEDIATE, BATCH_ADDRESS(address), 0, 0);
}

/* Invalidation happens when the command is parsed, so it cannot share one with a flush. The
 * GPGPU pipeline invalidates textures only with a stall.
 */
static void
emit_invalidate(hal_cmd *cmd, uint32_t caches)
{
   intel_emit(cmd, PIPE_CONTROL, caches | PIPE_STALL_STREAMER, 0, 0, 0, 0);
}

void
intel_cmd_post_sync(hal_cmd *cmd)
{
   uint64_t address = intel_device_from_hal(cmd->device)->sync_word.address;
   intel_emit(cmd, PIPE_CONTROL, PIPE_WRITE_IMMEDIATE, BATCH_ADDRESS(address), 0, 0);
}

static uint32_t
data_port_caches(const hal_cmd *cmd)
{
   return PIPE_FLUSH_HDC | (intel_is_dg2(&cmd->device->gpu) ? PIPE_FLUSH_UNTYPED : 0);
}

/* The pipeline that is left must be idle, with its caches empty. Only the 3D one may be told to
 * flush targets.
 */
void
intel_cmd_select_pipeline(hal_cmd *cmd, uint32_t pipeline)
{
   const uint32_t targets = PIPE_FLUSH_RENDER_TARGETS | PIPE_FLUSH_DEPTH | PIPE_STALL_DEPTH |
                            PIPE_FLUSH_TILES | PIPE_FLUSH_L3_DATA;
   bool from_3d = pipeline != SELECT_3D;
   cmd->compute_shader = NULL;
   emit_flush(cmd, data_port_caches(cmd), from_3d ? targets : 0);
   emit_invalidate(cmd, READ_CACHES | PIPE_INVALIDATE_STATE | PIPE_INVALIDATE_INSTRUCTIONS);
   uint32_t select = PIPELINE_SELECT | SELECT_WRITE_MASK | SELECT_SAMPLER_CLOCK_GATE | pipeline |
                     (intel_is_dg2(&cmd->device->gpu) ? SELECT_NOT_SYSTOLIC : 0);
   hal_cmd_emit(cmd, &select, 1);
}

static void
emit_base_addresses(hal_cmd *cmd)
{
   const hal_gpu *gpu = &cmd->device->gpu;
   const uint32_t zero = intel_mocs(gpu) << 4 | BASE_MODIFY, size = BASE_WHOLE_RANGE | BASE_MODIFY;
   const uint32_t stateless = intel_mocs(gpu) << 16 | (intel_is_dg2(gpu) ? BASE_L1_WRITE_BACK : 0);
   const uint32_t last_surface = INTEL_DESCRIPTOR_HEAP_BYTES / INTEL_DESCRIPTOR_BYTES - 1;
   /* clang-format off */
   intel_emit(cmd, STATE_BASE_ADDRESS,
              zero, 0, stateless,          /* general state */
              zero, 0,                     /* surface state */
              zero, 0,                     /* dynamic state */
              zero, 0,                     /* indirect objects */
              zero, 0,                     /* instructions */
              size, size, size, size,
              zero, 0, last_surface << 12, /* bindless surfaces */
              zero, 0, 0);                 /* bindless samplers */
   /* clang-format on */
}

void
intel_cmd_preamble(hal_cmd *cmd)
{
   /* Gen12 ignores new base addresses outside the 3D pipeline (Wa_1607854226). */
   bool dg2 = intel_is_dg2(&cmd->device->gpu);
   intel_cmd_select_pipeline(cmd, SELECT_3D);
   intel_emit(cmd, MI_LOAD_REGISTER_IMM, REG_L3_ALLOCATION, dg2 ? L3_ALL_WAYS : L3_WAYS(32, 88));
   if (dg2) {
      intel_emit(cmd, STATE_COMPUTE_MODE, CLEAR_BITS(0xffffu));
      emit_flush(cmd, 0, PIPE_FLUSH_RENDER_TARGETS); /* Wa_14016407139 */
   }
   emit_base_addresses(cmd);
   intel_cmd_graphics_preamble(cmd);
   intel_cmd_select_pipeline(cmd, SELECT_GPGPU);
   if (dg2)
      intel_cmd_front_end(cmd, 0);
}

void
intel_cmd_barrier(hal_cmd *cmd, uint32_t flags)
{
   /* Flushing L3's data also drops it, which is what the host's writes need. */
   bool past_l3 = flags & (HAL_BARRIER_TO_INDIRECT | HAL_BARRIER_TO_HOST | HAL_BARRIER_FROM_HOST);
   if (past_l3 || (flags & HAL_BARRIER_WAIT_SHADERS))
      emit_flush(cmd, data_port_caches(cmd), past_l3 ? PIPE_FLUSH_L3_DATA : 0);

   /* A shader reads its workgroup count from the indirect arguments. */
   if (flags & (HAL_BARRIER_TO_SHADERS | HAL_BARRIER_TO_INDIRECT))
      emit_invalidate(cmd, READ_CACHES);
}

void
intel_cmd_write_word(hal_cmd *cmd, uint64_t address, uint32_t value)
{
   intel_emit(cmd, MI_STORE_DATA_IMM | STORE_CONFIRM_WRITE, BATCH_ADDRESS(address), value);
}

void
intel_cmd_write_timestamp(hal_cmd *cmd, uint64_t address)
{
   intel_emit(cmd, PIPE_CONTROL, PIPE_STALL_STREAMER | PIPE_WRITE_TIMESTAMP, BATCH_ADDRESS(address),
              0, 0);
}

void
intel_cmd_wait_word(hal_cmd *cmd, uint64_t address, uint32_t value)
{
   intel_emit(cmd, MI_SEMAPHORE_WAIT | SEMAPHORE_POLL | SEMAPHORE_EQUAL, value,
              BATCH_ADDRESS(address));
}

/* A batch has no limit on its length, which is an even number of words. The upload heap maps what
 * the streamer reads beyond it.
 */
void
intel_cmd_end(hal_cmd *cmd)
{
   if (intel_is_dg2(&cmd->device->gpu))
      intel_cmd_barrier(cmd, HAL_BARRIER_WAIT_SHADERS);

   size_t count = cmd->num_words, total = util_align(count + 1, 2);
   uint32_t *batch =
      hal_cmd_allocate(cmd, total * sizeof(*batch), BATCH_ALIGNMENT, &cmd->entry_address);
   if (!batch)
      return;
   memcpy(batch, cmd->words, count * sizeof(*batch));
   batch[total - 1] = MI_NOOP;
   batch[count] = MI_BATCH_BUFFER_END;
   cmd->entry_words = (uint32_t)total;
}
