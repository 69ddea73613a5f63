/* What the files of the Intel hardware layer share.
 *
 * Every base address in the hardware's state is zero, so an offset from one is a plain address.
 * Descriptors therefore lie in the low 64 MiB, and code and uploads in the low 4 GiB.
 */
#pragma once

#include "intel/compiler/intel_compiler.h"
#include "intel/hal/intel_hal.h"

#define INTEL_SURFACE_WORDS (INTEL_DESCRIPTOR_BYTES / 4)
#define INTEL_SURFACE_NULL 7u
#define INTEL_SURFACE_L1_WRITE_BACK (2u << 16)
#define INTEL_NO_FORMAT UINT16_MAX

/* State that others point to. It is the first block of the descriptor heap. */
#define INTEL_FIXED_STATE_ADDRESS (2u << 20)

typedef struct intel_fixed_state {
   uint32_t border_colors[2][HAL_BORDER_WHITE + 1][16]; /* floats, then integers */
   uint32_t coarse_shading[16][8];                      /* zeros turn it off in each viewport */
   uint32_t scratch_surfaces[HAL_SCRATCH_SIZES][INTEL_SURFACE_WORDS];
   uint32_t slice_tables[7][32];
} intel_fixed_state;

typedef struct intel_device {
   hal_device base;
   hal_block fixed_state;
   hal_block sync_word; /* written only so that a flush has something to finish with */

   /* Made by the first submission. */
   atomic_uint context;
   hal_cmd preamble, idle;
} intel_device;

static inline intel_device *
intel_device_from_hal(hal_device *device)
{
   return (intel_device *)device;
}

static inline bool
intel_is_dg2(const hal_gpu *gpu)
{
   return gpu->target == &intel_target_dg2;
}

/* The kernel's entry in the table of cache policies for "write back through L3". */
static inline uint32_t
intel_mocs(const hal_gpu *gpu)
{
   return (intel_is_dg2(gpu) ? 3 : 2) << 1;
}

void intel_write_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t size, void *out);
void intel_write_dynamic_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t size,
                                           void *out);
void intel_write_texel_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t elements,
                                         util_format format, void *out);
void intel_write_scratch_surface(const hal_gpu *gpu, uint64_t address, uint32_t threads,
                                 uint32_t bytes_per_thread, void *out);
bool intel_write_sampler_descriptor(hal_device *device, const hal_sampler *sampler, void *out,
                                    util_error *error);
/* The hardware's number for a format, or INTEL_NO_FORMAT. */
uint32_t intel_surface_format(util_format format);
uint32_t intel_format_uses(const hal_gpu *gpu, util_format format);

/* Whether gpu->drawing_units is a set of subslices that this chip is known to be sold with. */
bool intel_knows_fusing(const hal_gpu *gpu);
/* Gen12.5 only. The tables start as zeros. */
void intel_write_slice_tables(const hal_gpu *gpu, intel_fixed_state *state);
void intel_cmd_share_pixels(hal_cmd *cmd);

/* Sets the state that a context keeps for life. */
void intel_cmd_preamble(hal_cmd *cmd);
void intel_cmd_graphics_preamble(hal_cmd *cmd);
/* Leaves the other pipeline, and flushes what it wrote. */
void intel_cmd_select_pipeline(hal_cmd *cmd, uint32_t pipeline);
/* A write that nothing reads, which some errata ask for. */
void intel_cmd_post_sync(hal_cmd *cmd);
void intel_cmd_end(hal_cmd *cmd);
void intel_cmd_barrier(hal_cmd *cmd, uint32_t flags);
void intel_cmd_write_word(hal_cmd *cmd, uint64_t address, uint32_t value);
void intel_cmd_write_timestamp(hal_cmd *cmd, uint64_t address);
void intel_cmd_wait_word(hal_cmd *cmd, uint64_t address, uint32_t value);

/* Gives the `num_pushed_words` words that the shader expects in its registers. */
void intel_gather_pushed_words(const hal_shader *shader, const shader_root *root, uint32_t *out);

/* The word of a stage's state that gives its threads this much scratch memory; 0 for none. */
uint32_t intel_cmd_scratch(hal_cmd *cmd, shader_stage stage, uint32_t bytes_per_thread);
/* Gen12.5 only. `scratch` is such a word. */
void intel_cmd_front_end(hal_cmd *cmd, uint32_t scratch);
void intel_cmd_bind_compute(hal_cmd *cmd, const hal_shader *shader, shader_root *root);
void intel_cmd_dispatch(hal_cmd *cmd, const shader_root *root, const hal_grid *grid);

extern const struct hal_graphics_backend intel_graphics_backend;

bool intel_submit(hal_device *base, const hal_submission *submission, util_error *error);
