/* What the files of the Apple hardware layer share.
 *
 * HAL_ZONE_NEAR is the 4 GiB in which the shader cores find code and USC words by 32-bit offsets.
 */
#pragma once

#include "asahi/compiler/agx_compiler.h"
#include "asahi/hal/agx_hal.h"
#include "asahi/hal/agx_kernel.h"
#include "asahi/hal/agx_stack.h"

#define AGX_PAGE_SIZE (16u << 10)
#define AGX_STREAM_ALIGNMENT 256
#define AGX_STREAM_OVERREAD 0x800
#define AGX_MAX_SAMPLERS 1024

typedef struct agx_device {
   hal_device base;
   agx_kernel_parameters parameters;
   uint32_t vm, queue;
   hal_block stack_helper;

   /* The first sampler is the one that texel fetches go through. */
   pthread_mutex_t sampler_lock;
   hal_block sampler_heap;
   uint64_t samplers[AGX_MAX_SAMPLERS]; /* a copy that is quick to read */
   uint64_t sampler_users[AGX_MAX_SAMPLERS];
   uint32_t num_samplers; /* beyond these, none has ever been used */

   /* The kernel reports no faults. So each compute command ends by adding one to this word, and the
    * kernel raises the timeline to the number that it has finished with, however they ended.
    */
   hal_block commands_run;
   hal_timeline commands_retired;
   uint64_t commands_submitted;

   hal_cmd idle; /* for a submission without commands; recorded when first needed */
} agx_device;

static inline agx_device *
agx_device_from_hal(hal_device *device)
{
   return (agx_device *)device;
}

static inline uint32_t
agx_usc_offset(const hal_device *device, uint64_t address)
{
   return (uint32_t)(address - device->gpu.addresses[HAL_ZONE_NEAR].start);
}

/* A field that counts groups: at least one, and zero for the most that it can say. */
static inline uint32_t
agx_groups(uint32_t count, uint32_t group_size, unsigned bits)
{
   return DIV_ROUND_UP(MAX2(count, 1), group_size) & (uint32_t)util_mask(bits);
}

void agx_write_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t size, void *out);
void agx_write_texel_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t elements,
                                       util_format format, void *out);
bool agx_write_sampler_descriptor(hal_device *device, const hal_sampler *sampler, void *out,
                                  util_error *error);
void agx_release_sampler_descriptor(hal_device *device, const void *descriptor);
void agx_write_vertex_descriptor(const hal_vertex_buffer *buffer, void *out);
uint32_t agx_format_uses(const hal_gpu *gpu, util_format format);

/* A stream runs as several kernel commands: one for each pass, and compute commands between those.
 * One of them also ends at each timestamp, and at the end of the stream.
 */
typedef struct agx_segment {
   bool renders; /* its words are then an agx_kernel_render, and not a control stream */
   size_t first_word, num_words, next_word; /* in hal_cmd.words */
   uint64_t offset, next_offset;            /* from hal_cmd.entry_address */
   uint64_t timestamp_address;              /* or zero */
} agx_segment;

/* Steps to the next segment, or from all zeros to the first. False if there is none. */
bool agx_next_segment(const hal_cmd *cmd, agx_segment *segment);

void agx_cmd_end(hal_cmd *cmd);
void agx_cmd_close_launches(hal_cmd *cmd);
void agx_cmd_end_segment(hal_cmd *cmd, uint64_t timestamp_address);
void agx_cmd_add_render(hal_cmd *cmd, const agx_kernel_render *command);
void agx_cmd_dispatch(hal_cmd *cmd, const shader_root *root, const hal_grid *grid);
void agx_cmd_write_word(hal_cmd *cmd, uint64_t address, uint32_t value);

bool agx_submit(hal_device *base, const hal_submission *submission, util_error *error);
