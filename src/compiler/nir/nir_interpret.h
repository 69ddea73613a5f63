/* Runs a compute shader's NIR, as it is before or after any generic pass. It is the oracle for
 * passes and back ends: slow, and as close to nir_opcodes.py as possible.
 *
 * Lanes reconverge exactly as nir.h says. Workgroups run in order, and a workgroup's subgroups in
 * turn from one barrier to the next. An undefined value is a fixed pattern that is not zero.
 */
#pragma once

#include "compiler/nir/nir.h"
#include "compiler/pipeline_state.h"

typedef struct nir_dispatch_buffer {
   uint32_t set, binding, element;
   uint64_t address; /* where global accesses find it, or 0 */
   uint8_t *data;
   uint32_t size;
} nir_dispatch_buffer;

typedef struct nir_dispatch {
   uint32_t num_workgroups[3];
   uint32_t subgroup_size; /* 1 to 64; used unless the shader has chosen one */
   const nir_dispatch_buffer *buffers;
   uint32_t num_buffers;
   const void *push_constants;
   uint32_t push_constant_size;
   const shader_layout *layout; /* needed once resources have become descriptors */
   uint64_t budget;             /* instructions, each counted once for a subgroup */
} nir_dispatch;

/* Whether the interpreter knows every opcode: not images, graphics, or those of a back end. */
bool nir_can_interpret(const nir_shader *shader);

/* Returns the instructions run. Fails through the job if the budget runs out, a store or an atomic
 * is out of bounds, an access is less aligned than it claims, or a barrier is not met by all.
 */
uint64_t nir_interpret(const nir_shader *shader, const nir_dispatch *dispatch);
