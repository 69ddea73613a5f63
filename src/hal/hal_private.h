/* What the shared files of the hardware layer need from each other, and a back end that has
 * shaders of its own.
 */
#pragma once

#include "compiler/nir/nir_builder.h"
#include "hal/hal_backend.h"
#include "hal/hal_meta.h"

/* ---- Passes (hal_pass.c, hal_draw.c) ---- */

static inline const hal_graphics_backend *
hal_graphics(const hal_cmd *cmd)
{
   return cmd->device->gpu.backend->graphics;
}

static inline bool
hal_pass_has(const hal_pass *pass, unsigned attachment)
{
   return pass->attachments[attachment].view.format != UTIL_FORMAT_NONE;
}

/* The result comes first. */
#define HAL_OCCLUSION_COUNTERS_OFFSET 16

typedef enum hal_late_kind {
   HAL_LATE_WORD,
   HAL_LATE_TIMESTAMP,
   HAL_LATE_OCCLUSION, /* adds a query's counters to its result */
} hal_late_kind;

struct hal_late_write {
   uint64_t address;
   hal_late_kind kind;
   uint32_t value;
};

/* Records it now, or at the end of the pass. */
void hal_cmd_write_late(hal_cmd *cmd, hal_late_write write);

/* If there is a pass, ends it with its contents kept and returns true. */
bool hal_cmd_suspend_pass(hal_cmd *cmd);
void hal_cmd_resume_pass(hal_cmd *cmd);

/* One draw into layer root->view_index, whatever the pass's views. It changes `state`. */
void hal_cmd_draw_layer(hal_cmd *cmd, hal_draw_state *state, shader_root *root,
                        const hal_draw *draw);

/* ---- The layer's own shaders (hal_meta_program.c) ---- */

/* All that a program depends on. It has no padding but at its end. */
typedef struct hal_meta_key {
   /* Emits a compute or a fragment shader, given this key. NULL draws without one. */
   void (*build)(nir_builder *b, const void *key);
   uint8_t source, destination; /* nir_image_info */
   uint8_t bytes;               /* of a texel */
   uint8_t samples;             /* of the source */
   uint32_t variant;            /* for `build` to interpret */
   shader_graphics_state state; /* with no samples for a compute shader */
} hal_meta_key;

void hal_meta_finish(hal_device *device);

/* Each may be NULL. */
typedef struct hal_meta_resources {
   const hal_view *source;
   const hal_sampler *sampler;
   const hal_view *destination;
} hal_meta_resources;

void hal_meta_bind(hal_cmd *cmd, const hal_meta_resources *resources, shader_root *root);
nir_image_info hal_meta_image_info(const hal_view *view);

/* Reads the source or writes the destination. `position` is x, y and the layer or slice. */
nir_value hal_meta_read(nir_builder *b, nir_op op, nir_image_info image,
                        const nir_value position[3], nir_value level_or_sample);
void hal_meta_write(nir_builder *b, nir_image_info image, const nir_value position[3],
                    const nir_value texel[4]);

/* Consecutive scalars in memory, aligned to their size or to a word. */
nir_value hal_meta_load(nir_builder *b, nir_value address, unsigned bit_size, unsigned count);
void hal_meta_store(nir_builder *b, nir_value address, const nir_value *data, unsigned count);

/* A member of the structure that the push constants hold. */
#define hal_meta_argument(b, type, member)                                                         \
   nir_load_root(b, offsetof(type, member), sizeof((type){0}.member) * 8)

/* Callers take a transfer to have no cache of its own, so their barriers leave these out. */
static inline void
hal_meta_begin_transfer(hal_cmd *cmd)
{
   hal_cmd_barrier(cmd, HAL_BARRIER_TO_SHADERS);
}

static inline void
hal_meta_end_transfer(hal_cmd *cmd)
{
   hal_cmd_barrier(cmd, HAL_BARRIER_WAIT_SHADERS | HAL_BARRIER_TO_HOST);
}

void hal_meta_dispatch(hal_cmd *cmd, const hal_meta_key *key, shader_root *root,
                       const hal_grid *grid);

/* NULL, with the stream failed, if it cannot be made. */
const hal_shader *hal_meta_fragment_shader(hal_cmd *cmd, const hal_meta_key *key);

#define HAL_META_SHADER_DEPTH (-1.0f) /* in place of a depth: the shader gives it, if any */

/* Covers `rect` of layer root->view_index, or of the first if the key has no view mask. */
void hal_meta_draw(hal_cmd *cmd, const hal_meta_key *key, shader_root *root, hal_rect rect,
                   const hal_depth_stencil *tests, float depth);

/* Tests that always pass, and write the depth or these bits of the stencil value. */
hal_depth_stencil hal_meta_overwrite(bool depth, uint8_t stencil_bits, uint8_t stencil);

/* Starts a pass on one layer of one view, and returns which attachment that is. */
unsigned hal_meta_begin_pass(hal_cmd *cmd, const hal_view *view, hal_rect area,
                             const hal_clear_value *clear);

/* ---- Operations ---- */

/* The bits of a pixel, from the lowest up. The format is not compressed. */
void hal_pack_pixel(util_format format, const hal_clear_value *value, uint32_t words[4]);

/* Clears a view as plain memory, if it is all of its surface and one word repeats in it. */
bool hal_clear_by_filling(hal_cmd *cmd, const hal_view *view, const hal_clear_value *value);

/* These move raw texels with compute shaders. They read sample 0, and write surfaces with one. */
void hal_copy_texels(hal_cmd *cmd, const hal_image_place *to, const hal_image_place *from,
                     const uint32_t size[3]);
void hal_fill_texels(hal_cmd *cmd, const hal_image_place *to, const uint32_t size[3],
                     const uint32_t texel[4]);

/* Column x of the destination reads at start[0] + step[0] * (x + 0.5) in the source, and so on. */
typedef struct hal_scaling {
   float start[3], step[3];
} hal_scaling;

void hal_scale_texels(hal_cmd *cmd, const hal_image_place *to, const hal_image_place *from,
                      const uint32_t size[3], const hal_scaling *scaling);

/* Adds the query's counters to its result, and zeroes them. */
void hal_sum_occlusion(hal_cmd *cmd, uint64_t query);
