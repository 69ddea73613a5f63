/* Scratch memory. Work that shares a buffer must agree on the slots' size, so each size has its
 * own. A thread's slot is its place on the largest chip, whatever is fused off on this one.
 */
#include "intel/hal/intel_device.h"

#define SMALLEST_SLOT 1024u
#define SLOT_SIZES 12

/* On Gen12 each stage numbers its threads from zero, and the two of a draw run together. */
#define TGL_COMPUTE_SLOTS (6 * 16 * 8)
#define TGL_PIXEL_SLOTS 1024
#define TGL_VERTEX_SLOTS 546
#define DG2_SLOTS (32 * 16 * 8)

static uint32_t
find_on_tgl(hal_cmd *cmd, shader_stage stage, uint64_t bytes, unsigned size_class)
{
   bool draws = stage != SHADER_STAGE_COMPUTE;
   uint64_t slots = draws ? TGL_PIXEL_SLOTS + TGL_VERTEX_SLOTS : TGL_COMPUTE_SLOTS;
   uint64_t address =
      hal_cmd_scratch(cmd, size_class + (draws ? SLOT_SIZES : 0), bytes * slots, HAL_MEMORY_NEAR);
   return (uint32_t)(address + (stage == SHADER_STAGE_VERTEX ? bytes * TGL_PIXEL_SLOTS : 0)) |
          size_class;
}

static uint32_t
find_on_dg2(hal_cmd *cmd, uint32_t bytes, unsigned size_class)
{
   uint64_t address = hal_cmd_scratch(cmd, size_class, (uint64_t)bytes * DG2_SLOTS, 0);
   if (!address)
      return 0;

   hal_device *device = cmd->device;
   const hal_block *block = &intel_device_from_hal(device)->fixed_state;
   size_t offset =
      offsetof(intel_fixed_state, scratch_surfaces) + (size_t)size_class * INTEL_DESCRIPTOR_BYTES;
   /* Only the first write changes it, so work in flight comes to no harm. */
   pthread_mutex_lock(&device->scratch_lock);
   intel_write_scratch_surface(&device->gpu, address, DG2_SLOTS, bytes, block->map + offset);
   pthread_mutex_unlock(&device->scratch_lock);
   return (uint32_t)(block->address + offset) >> 4 << 10;
}

uint32_t
intel_cmd_scratch(hal_cmd *cmd, shader_stage stage, uint32_t bytes_per_thread)
{
   bool dg2 = intel_is_dg2(&cmd->device->gpu);
   uint32_t limit = dg2 ? INTEL_DG2_MAX_SCRATCH : INTEL_TGL_MAX_SCRATCH;
   if (!bytes_per_thread)
      return 0;
   if (bytes_per_thread > limit) {
      util_error_set(&cmd->error, UTIL_ERROR_UNSUPPORTED,
                     "a shader needs %u KiB of scratch memory for each thread; the limit is %u",
                     bytes_per_thread >> 10, limit >> 10);
      return 0;
   }
   unsigned size_class = util_log2(bytes_per_thread / SMALLEST_SLOT);
   return dg2 ? find_on_dg2(cmd, bytes_per_thread, size_class)
              : find_on_tgl(cmd, stage, bytes_per_thread, size_class);
}
