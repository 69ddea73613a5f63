/* Batch commands for compute shaders: the media pipeline on Gen12, the compute walker on Gen12.5.
 */
#include "intel/hal/intel_batch.h"
#include "intel/hal/intel_device.h"

#define REGISTER_WORDS 8
#define REGISTER_BYTES 32
#define STATE_ALIGNMENT 64
#define INTERFACE_WORDS 8

#define INTERFACE_NO_PREEMPTION (1u << 20)
#define INTERFACE_TGL_BARRIER (1u << 21)
#define INTERFACE_DG2_ONE_BARRIER (1u << 28)
#define WALKER_INLINE_DATA (1u << 25)

static uint32_t
count_invocations(const compiler_shader_info *info)
{
   return info->workgroup_size[0] * info->workgroup_size[1] * info->workgroup_size[2];
}

static uint32_t
count_threads(const compiler_shader_info *info)
{
   return DIV_ROUND_UP(count_invocations(info), info->subgroup_size);
}

static uint32_t
last_thread_mask(const compiler_shader_info *info)
{
   return (uint32_t)util_mask((count_invocations(info) - 1) % info->subgroup_size + 1);
}

static uint32_t
simd_code(const compiler_shader_info *info)
{
   return util_log2(info->subgroup_size / 8);
}

/* Shared memory comes in powers of two, from 1 KiB. */
static uint32_t
workgroup_word(const compiler_shader_info *info)
{
   uint32_t kib = DIV_ROUND_UP(info->shared_size, 1024);
   return count_threads(info) | (kib ? util_log2(kib * 2 - 1) + 1 : 0) << 16;
}

static uint32_t
max_threads(const hal_gpu *gpu)
{
   return gpu->compute_units * (intel_is_dg2(gpu) ? 8 : 7);
}

static uint32_t
derive_word(const intel_shader_info *intel, const shader_root *root, unsigned word)
{
   if (word == INTEL_WORD_ZERO)
      return 0;
   if (word >= INTEL_WORD_SAMPLER) {
      intel_pushed_sampler sampler = intel->samplers[word - INTEL_WORD_SAMPLER];
      return (uint32_t)root->set_addresses[sampler.set] + sampler.offset;
   }
   if (word >= INTEL_WORD_SET_SURFACE)
      return (uint32_t)root->set_addresses[word - INTEL_WORD_SET_SURFACE] << INTEL_SURFACE_SHIFT;
   return intel->literals[word - INTEL_WORD_LITERAL];
}

void
intel_gather_pushed_words(const hal_shader *shader, const shader_root *root, uint32_t *out)
{
   intel_shader_info intel = intel_get_shader_info(&shader->info);
   static_assert(INTEL_WORD_CONSTANT_DATA == HAL_WORD_CONSTANT_DATA, "the list is read there");
   uint64_t constant_data = shader->code.address + intel.constant_data_offset;
   for (uint32_t i = 0; i < intel.num_pushed_words; i++) {
      const uint8_t *word = &intel.pushed_words[i];
      if (*word >= INTEL_WORD_LITERAL && *word <= INTEL_WORD_ZERO)
         out[i] = derive_word(&intel, root, *word);
      else
         hal_gather_root_words(root, word, 1, constant_data, &out[i]);
   }
}

/* ---- Gen12 ---- */

static uint32_t
shared_registers(const intel_shader_info *intel)
{
   return DIV_ROUND_UP(intel->num_pushed_words, REGISTER_WORDS);
}

/* The pushed words, then one register for each thread. */
static uint32_t
curbe_registers(const compiler_shader_info *info)
{
   intel_shader_info intel = intel_get_shader_info(info);
   return (uint32_t)util_align(shared_registers(&intel) + count_threads(info), 2);
}

static void
bind_media(hal_cmd *cmd, const hal_shader *shader)
{
   const compiler_shader_info *info = &shader->info;
   intel_shader_info intel = intel_get_shader_info(info);
   uint64_t scratch = intel_cmd_scratch(cmd, SHADER_STAGE_COMPUTE, intel.scratch_bytes_per_thread);

   /* This state is not pipelined. */
   const uint32_t urb_entries = 2, urb_entry_size = 2;
   intel_cmd_barrier(cmd, HAL_BARRIER_WAIT_SHADERS);
   intel_emit(cmd, MEDIA_VFE_STATE, BATCH_ADDRESS(scratch),
              (max_threads(&cmd->device->gpu) - 1) << 16 | urb_entries << 8, 0,
              urb_entry_size << 16 | curbe_registers(info), 0, 0, 0);

   const uint32_t thread_registers = 1;
   const uint32_t interface[INTERFACE_WORDS] = {
      [0] = (uint32_t)shader->code.address,
      [2] = INTERFACE_NO_PREEMPTION,
      [5] = thread_registers << 16,
      [6] = workgroup_word(info) | (intel.cs.uses_barrier ? INTERFACE_TGL_BARRIER : 0),
      [7] = shared_registers(&intel),
   };
   uint64_t address;
   void *copy = hal_cmd_allocate(cmd, sizeof(interface), STATE_ALIGNMENT, &address);
   if (!copy)
      return;
   memcpy(copy, interface, sizeof(interface));
   intel_emit(cmd, MEDIA_INTERFACE_DESCRIPTOR_LOAD, 0, sizeof(interface), (uint32_t)address);
}

static void
load_curbe(hal_cmd *cmd, const hal_shader *shader, const shader_root *root)
{
   uint32_t size = curbe_registers(&shader->info) * REGISTER_BYTES;
   uint64_t address;
   uint32_t *curbe = hal_cmd_allocate(cmd, size, STATE_ALIGNMENT, &address);
   if (!curbe)
      return;
   memset(curbe, 0, size);
   intel_gather_pushed_words(shader, root, curbe);

   intel_shader_info intel = intel_get_shader_info(&shader->info);
   for (uint32_t thread = 0; thread < count_threads(&shader->info); thread++)
      curbe[(size_t)(shared_registers(&intel) + thread) * REGISTER_WORDS] = thread;
   intel_emit(cmd, MEDIA_CURBE_LOAD, 0, size, (uint32_t)address);
}

static void
dispatch_media(hal_cmd *cmd, const shader_root *root, const uint32_t size[3], uint32_t flags)
{
   const compiler_shader_info *info = &cmd->compute_shader->info;
   load_curbe(cmd, cmd->compute_shader, root);
   uint32_t walker[15] = {
      [0] = GPGPU_WALKER | flags,
      [4] = simd_code(info) << 30 | (count_threads(info) - 1),
      [7] = size[0],
      [10] = size[1],
      [12] = size[2],
      [13] = last_thread_mask(info),
      [14] = UINT32_MAX,
   };
   intel_emit_command(cmd, walker, ARRAY_SIZE(walker));
   intel_emit(cmd, MEDIA_STATE_FLUSH, 0);
}

/* ---- Gen12.5 ---- */

void
intel_cmd_front_end(hal_cmd *cmd, uint32_t scratch)
{
   intel_emit(cmd, CFE_STATE, scratch, 0, max_threads(&cmd->device->gpu) << 16, 0, 0);
}

/* A shader without scratch memory runs with whatever the front end was last given. */
static void
bind_scratch_surface(hal_cmd *cmd, uint32_t bytes_per_thread)
{
   uint32_t scratch = intel_cmd_scratch(cmd, SHADER_STAGE_COMPUTE, bytes_per_thread);
   if (!scratch)
      return;
   intel_cmd_barrier(cmd, HAL_BARRIER_WAIT_SHADERS);
   intel_cmd_front_end(cmd, scratch);
}

static void
dispatch_walker(hal_cmd *cmd, const shader_root *root, const uint32_t size[3], uint32_t flags)
{
   enum {
      INTERFACE = 18,
      POST_SYNC = 26,
      INLINE_DATA = 31
   };
   const hal_shader *shader = cmd->compute_shader;
   const compiler_shader_info *info = &shader->info;
   const uint32_t *local = info->workgroup_size;
   intel_shader_info intel = intel_get_shader_info(info);
   uint32_t walker[INLINE_DATA + INTEL_MAX_INLINE_WORDS] = {
      [0] = COMPUTE_WALKER | flags,
      [4] = simd_code(info) << 30 | WALKER_INLINE_DATA | simd_code(info) << 17,
      [5] = last_thread_mask(info),
      [6] = (local[0] - 1) | (local[1] - 1) << 10 | (local[2] - 1) << 20,
      [7] = size[0],
      [8] = size[1],
      [9] = size[2],
      [INTERFACE] = (uint32_t)shader->code.address,
      [INTERFACE + 5] =
         workgroup_word(info) | (intel.cs.uses_barrier ? INTERFACE_DG2_ONE_BARRIER : 0),
      [POST_SYNC] = intel_mocs(&cmd->device->gpu) << 4,
   };
   assert(intel.num_pushed_words <= INTEL_MAX_INLINE_WORDS);
   intel_gather_pushed_words(shader, root, &walker[INLINE_DATA]);
   intel_emit_command(cmd, walker, ARRAY_SIZE(walker));
}

/* ---- Both ---- */

void
intel_cmd_bind_compute(hal_cmd *cmd, const hal_shader *shader, shader_root *root)
{
   if (intel_is_dg2(&cmd->device->gpu))
      bind_scratch_surface(cmd, intel_get_shader_info(&shader->info).scratch_bytes_per_thread);
   else
      bind_media(cmd, shader);
}

void
intel_cmd_dispatch(hal_cmd *cmd, const shader_root *root, const hal_grid *grid)
{
   for (uint32_t offset = 0; grid->indirect_address && offset < sizeof(grid->size); offset += 4)
      intel_emit(cmd, MI_LOAD_REGISTER_MEM, REG_DISPATCH_SIZE + offset,
                 BATCH_ADDRESS(grid->indirect_address + offset));

   uint32_t flags = grid->indirect_address ? WALKER_INDIRECT : 0;
   if (intel_is_dg2(&cmd->device->gpu))
      dispatch_walker(cmd, root, grid->size, flags);
   else
      dispatch_media(cmd, root, grid->size, flags);
}
