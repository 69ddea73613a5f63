/* The back end's NIR lowering. It leaves no descriptor, buffer or image operation, and only such
 * loads of shader_root as uniforms can hold.
 */
#pragma once

#include "asahi/compiler/agx_compiler.h"
#include "asahi/compiler/agx_tile.h"
#include "compiler/nir/nir_stage_io.h"

#define AGX_MAX_CHANNELS 4

/* The `aux` of agx_iterate. With AGX_ITERATION_PROJECTED, the value is divided by 1 / W. */
#define AGX_ITERATION(location, shading) ((location) | (shading) << 2)
#define AGX_ITERATION_PROJECTED (1 << 4)
/* With this it is the plane's slope, along the axis that stands in place of the location. */
#define AGX_ITERATION_SLOPE (1 << 5)

/* What is absent is NIR_NONE. Each of the runs becomes one vector of registers. */
typedef enum agx_texture_src {
   AGX_TEXTURE_HEAP,
   AGX_TEXTURE_OFFSET,
   AGX_TEXTURE_SAMPLER,
   AGX_TEXTURE_COORD,
   AGX_TEXTURE_LEVEL = AGX_TEXTURE_COORD + 4, /* or gradients, and a minimum; or a store's texel */
   AGX_TEXTURE_EXTRA = AGX_TEXTURE_LEVEL + 7, /* the reference, then the offsets */
   AGX_TEXTURE_SRC_COUNT = AGX_TEXTURE_EXTRA + 2,
} agx_texture_src;

/* For compiler_target.lower. */
bool agx_lower(nir_builder *b, const compiler_backend_input *input, const nir_instr *old,
               const nir_value *src, nir_value *dst);

bool agx_lower_memory(nir_builder *b, const compiler_backend_input *input, const nir_instr *old,
                      const nir_value *src, nir_value *dst);
bool agx_lower_graphics(nir_builder *b, const compiler_backend_input *input, const nir_instr *old,
                        const nir_value *src, nir_value *dst);
bool agx_lower_image(nir_builder *b, const compiler_backend_input *input, const nir_instr *old,
                     const nir_value *src, nir_value *dst);

static inline bool
agx_writes_memory(const nir_shader *shader)
{
   const bool *has = shader->has_op;
   return has[NIR_OP_AGX_STORE] || has[NIR_OP_AGX_ATOMIC] || has[NIR_OP_AGX_IMAGE_STORE];
}

/* Each moves one sample, of which there is one for each lane. */
void agx_load_spilled_target(nir_builder *b, const compiler_backend_input *input, unsigned target,
                             nir_value sample, nir_value channels[4]);
void agx_store_spilled_target(nir_builder *b, const compiler_backend_input *input, unsigned target,
                              nir_value sample, const nir_value channels[4]);

/* The colours that meet in one sample of one target. A channel may be NIR_NONE. */
typedef struct agx_blend {
   util_format format;
   const nir_value *source, *second;
   nir_value target[4];
} agx_blend;

nir_value agx_blend_channel(nir_builder *b, const agx_blend *blend, shader_blend_equation equation,
                            unsigned channel);
/* `cases` is a set of shader_logic_case. */
nir_value agx_combine_channel(nir_builder *b, const agx_blend *blend, unsigned cases,
                              unsigned channel);

/* Emits an agx_load, and returns its first result. */
nir_value agx_nir_load(nir_builder *b, nir_value base, nir_value index, agx_format format,
                       unsigned bit_size, unsigned count, unsigned flags);

/* Words at a byte offset into the descriptor that a handle names. */
nir_value agx_nir_load_descriptor(nir_builder *b, nir_value handle, uint32_t offset,
                                  unsigned count);

/* The 64-bit value of two consecutive results. */
static inline nir_value
agx_nir_pair(nir_builder *b, nir_value first)
{
   return nir_pack(b, first, nir_nth(first, 1));
}

/* Emits an agx_atomic for what `old` does, given its data and what it compares. */
nir_value agx_nir_atomic(nir_builder *b, const nir_instr *old, nir_value base, nir_value index,
                         const nir_value data[2]);

/* Ends an `if` around something with at most one result, which is zero if it was skipped. */
void agx_nir_end_guard(nir_builder *b, const nir_instr *old, nir_value *dst);
