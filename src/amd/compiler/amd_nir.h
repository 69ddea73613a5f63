/* Lowering NIR to what the RDNA2 selector takes: system values, stage inputs and images. */
#pragma once

#include "compiler/compiler.h"
#include "compiler/nir/nir_builder.h"

/* compiler_target.lower. The other two are its parts. */
bool amd_lower(nir_builder *b, const compiler_backend_input *input, const nir_instr *old,
               const nir_value *src, nir_value *dst);
bool amd_lower_graphics(nir_builder *b, const compiler_backend_input *input, const nir_instr *old,
                        const nir_value *src, nir_value *dst);
bool amd_lower_image(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst);

/* Keeps a fragment shader's stores and atomics from helper lanes and discarded ones. It is a
 * rebuild of its own, which is skipped if no such lane can exist.
 */
void amd_guard_stores(nir_shader *shader);

static inline bool
amd_writes_memory(unsigned op)
{
   return nir_op_has(op, NIR_PROP_EFFECT) && nir_op_infos[op].space == NIR_SPACE_DEVICE;
}

/* The bits of SPI_PS_INPUT_ENA. The VGPRs of the enabled ones follow each other in this order. */
typedef enum amd_fragment_input {
   AMD_INPUT_PERSPECTIVE_SAMPLE,
   AMD_INPUT_PERSPECTIVE_CENTER,
   AMD_INPUT_PERSPECTIVE_CENTROID,
   AMD_INPUT_LINEAR_SAMPLE = 4,
   AMD_INPUT_LINEAR_CENTER,
   AMD_INPUT_LINEAR_CENTROID,
   AMD_INPUT_POSITION = 8, /* x, y, z and w */
   AMD_INPUT_FRONT_FACE = 12,
   AMD_INPUT_ANCILLARY,
   AMD_INPUT_COVERAGE,
   AMD_INPUT_COUNT,
} amd_fragment_input;

/* The output that gives the coverage when the colour's own alpha is replaced by one. */
#define AMD_COVERAGE_ALPHA (SHADER_SLOT_FRAG_DEPTH * 4 + 3)

/* The sources of amd_image_sample and its kin. */
typedef enum amd_image_src {
   AMD_IMAGE_SRC_IMAGE,
   AMD_IMAGE_SRC_SAMPLER,
   AMD_IMAGE_SRC_DATA,                             /* up to four, then NIR_NONE */
   AMD_IMAGE_SRC_ADDRESS = AMD_IMAGE_SRC_DATA + 4, /* to the end, in the hardware's order */
} amd_image_src;

/* Their immediate: an amd_op and its imm[0]. A dmask of zero stands for the results that are read.
 * A texel buffer's opcode is a MUBUF one, and its format opcodes are the four-channel ones.
 */
#define AMD_IMAGE_ACCESS(op, flags) ((uint32_t)(op) << 16 | (flags))
