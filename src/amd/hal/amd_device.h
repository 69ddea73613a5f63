/* What the files of the AMD hardware layer share. Most functions are hal_backend's hooks. */
#pragma once

#include "amd/compiler/amd_compiler.h"
#include "amd/hal/amd_hal.h"

typedef struct amd_device {
   hal_device base;

   /* The first submission makes these. Context 0 is none. */
   atomic_uint context;
   hal_cmd preamble;
} amd_device;

static inline amd_device *
amd_device_from_hal(hal_device *device)
{
   return (amd_device *)device;
}

void amd_write_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t size, void *out);
void amd_write_texel_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t elements,
                                       util_format format, void *out);
bool amd_write_sampler_descriptor(hal_device *device, const hal_sampler *sampler, void *out,
                                  util_error *error);
void amd_write_vertex_descriptor(const hal_vertex_buffer *buffer, void *out);
void amd_write_sampled_descriptor(const hal_gpu *gpu, const hal_view *view, void *out);
void amd_write_storage_descriptor(const hal_gpu *gpu, const hal_view *view, void *out);
/* The FORMAT of CB_COLOR_INFO. Zero is none. */
uint32_t amd_color_layout(util_format format);
uint32_t amd_format_uses(const hal_gpu *gpu, util_format format);

bool amd_submit(hal_device *device, const hal_submission *submission, util_error *error);

/* Records what starts every submission. */
void amd_cmd_preamble(hal_cmd *cmd);
void amd_cmd_graphics_preamble(hal_cmd *cmd);

/* The device's scratch buffers: a run of sizes for each pipe, since the two work at once. */
typedef enum amd_scratch_class {
   AMD_SCRATCH_COMPUTE = 0,
   AMD_SCRATCH_GRAPHICS = 14,
   AMD_SCRATCH_FENCE = 28,
} amd_scratch_class;

/* Returns the pipe's TMPRING_SIZE. */
uint32_t amd_find_scratch(hal_cmd *cmd, amd_scratch_class first, uint32_t bytes_per_wave,
                          uint64_t *address);
void amd_emit_user_sgprs(hal_cmd *cmd, uint32_t reg, const compiler_shader_info *info,
                         const shader_root *root);

extern const hal_graphics_backend amd_graphics_backend;

void amd_cmd_end(hal_cmd *cmd);
void amd_cmd_bind_compute(hal_cmd *cmd, const hal_shader *shader, shader_root *root);
void amd_cmd_dispatch(hal_cmd *cmd, const shader_root *root, const hal_grid *grid);
void amd_cmd_barrier(hal_cmd *cmd, uint32_t flags);
void amd_cmd_copy(hal_cmd *cmd, uint64_t destination, uint64_t source, uint64_t size);
void amd_cmd_fill(hal_cmd *cmd, uint64_t destination, uint64_t size, uint32_t value);
void amd_cmd_copy_if(hal_cmd *cmd, uint64_t condition, uint64_t destination, uint64_t source,
                     uint32_t size);
void amd_cmd_write_word(hal_cmd *cmd, uint64_t address, uint32_t value);
void amd_cmd_write_timestamp(hal_cmd *cmd, uint64_t address);
void amd_cmd_wait_word(hal_cmd *cmd, uint64_t address, uint32_t value);
