/* Pools of stacks. The sizes and the form of a block's word are those that Honeykrisp uses. */
#include "asahi/hal/agx_stack.h"

#include "asahi/hal/agx_device.h"

#define LEAST_STACK_BYTES 32 /* a lane */
#define LANES 32
#define MAX_CORES 16
#define BLOCK_ADDRESS_SHIFT 8

static_assert(2 * AGX_STACK_CLASSES <= HAL_SCRATCH_SIZES, "the device holds the pools");

unsigned
agx_stack_class(uint32_t bytes)
{
   return bytes <= LEAST_STACK_BYTES ? 0 : util_log2((bytes - 1) / LEAST_STACK_BYTES) + 1;
}

/* A block's size is a power of four, so the classes between have two. It is aligned to its size,
 * which the low bits of the first block's word give.
 */
static hal_bo *
create_pool(hal_device *device, unsigned size_class, util_error *error)
{
   uint64_t cores = agx_device_from_hal(device)->parameters.core_masks[0] & util_mask(MAX_CORES);
   unsigned order = size_class / 2, num_blocks = size_class % 2 + 1;
   uint64_t block_size = (uint64_t)LEAST_STACK_BYTES * LANES << 2 * order;
   uint64_t total_blocks = (uint64_t)__builtin_popcountll(cores) * AGX_STACKS_PER_CORE * num_blocks;
   size_t tables_size = MAX_CORES * sizeof(agx_core_stacks);

   hal_bo *pool = hal_bo_create(device, tables_size + (total_blocks + 1) * block_size,
                                HAL_MEMORY_MAPPABLE | HAL_MEMORY_ZEROED, error);
   if (!pool || !hal_bo_map(device, pool, error)) {
      hal_bo_destroy(device, pool);
      return NULL;
   }

   agx_core_stacks *tables = (agx_core_stacks *)pool->map;
   uint64_t address = util_align(pool->address + tables_size, block_size);
   while (cores) {
      agx_core_stacks *core = &tables[util_take_bit(&cores)];
      for (unsigned i = 0; i < AGX_STACKS_PER_CORE * num_blocks; i++, address += block_size) {
         uint64_t low_bits = i % num_blocks ? 1 : util_mask(order + 1);
         core->blocks[i / num_blocks][i % num_blocks] =
            (uint32_t)(address >> BLOCK_ADDRESS_SHIFT | low_bits);
      }
   }
   return pool;
}

/* Vertex shaders run alongside the fragment shaders of their pass, so they have their own pools. */
static hal_bo **
find_pool(hal_device *device, shader_stage stage, uint32_t bytes)
{
   assert(agx_stack_class(bytes) < AGX_STACK_CLASSES);
   return &device->scratch[agx_stack_class(bytes) +
                           (stage == SHADER_STAGE_VERTEX ? AGX_STACK_CLASSES : 0)];
}

void
agx_reserve_stacks(hal_cmd *cmd, shader_stage stage, uint32_t bytes)
{
   hal_device *device = cmd->device;
   hal_bo **pool = find_pool(device, stage, bytes);
   pthread_mutex_lock(&device->scratch_lock);
   if (!*pool)
      *pool = create_pool(device, agx_stack_class(bytes), &cmd->error);
   pthread_mutex_unlock(&device->scratch_lock);
}

agx_kernel_helper
agx_stack_helper(hal_device *device, shader_stage stage, uint32_t bytes)
{
   if (!bytes)
      return (agx_kernel_helper){0};
   uint32_t code = agx_usc_offset(device, agx_device_from_hal(device)->stack_helper.address);
   return (agx_kernel_helper){code | AGX_HELPER_PRESENT,
                              .data = (*find_pool(device, stage, bytes))->address};
}
