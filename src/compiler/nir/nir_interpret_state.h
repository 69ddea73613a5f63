/* What the interpreter's parts share. */
#pragma once

#include "compiler/nir/nir_interpret.h"

#define NIR_UNDEFINED_BYTE 0xcd
#define NIR_UNDEFINED_BITS (UINT64_MAX / 0xff * NIR_UNDEFINED_BYTE)

/* Values, registers and array elements are rows, with one zero-extended number for each lane. A
 * handle is an index into nir_dispatch.buffers, and after those into its images.
 */
typedef struct nir_subgroup {
   uint32_t index;
   uint32_t position;
   uint64_t lanes, active, helpers;
   uint64_t *waiting; /* for each marker, the lanes that go on from there */
   uint64_t *values, *regs, *elements;
   uint8_t *scratch;
} nir_subgroup;

typedef struct nir_interpreter {
   const nir_shader *shader;
   const nir_dispatch *dispatch;
   uint32_t width, num_subgroups;
   uint32_t workgroup_id[3];
   uint32_t *arm_ends;       /* for each instruction, the next marker that ends its arm */
   uint32_t *first_elements; /* of each private array, and then their total */
   uint64_t *arguments;
   uint64_t steps;
   shader_root root;
   uint8_t *shared;
   nir_subgroup *subgroup;      /* the one that is running */
   nir_invocation *invocations; /* of its lanes, in a graphics stage */
} nir_interpreter;

#define NIR_FOR_EACH_LANE(lane, mask)                                                              \
   for (uint64_t lane##_rest = (mask), lane;                                                       \
        lane##_rest && (lane = util_take_bit(&lane##_rest), true);)

static inline uint64_t *
nir_interpret_row(const nir_interpreter *in, nir_value value)
{
   return &in->subgroup->values[(size_t)value.id * in->width];
}

static inline uint64_t *
nir_interpret_result(const nir_interpreter *in, unsigned index)
{
   return nir_interpret_row(in, (nir_value){in->subgroup->position + index});
}

/* Zeros, for a source that the instruction does not have. */
static inline const uint64_t *
nir_interpret_source(const nir_interpreter *in, const nir_instr *instr, unsigned src)
{
   return nir_interpret_row(in,
                            src < instr->num_srcs ? nir_srcs(in->shader, instr)[src] : NIR_NONE);
}

_Noreturn void nir_interpret_fail(const nir_interpreter *in, const char *cause);

/* These return false for an opcode that is not theirs. With no active lanes they do nothing else.
 */
bool nir_interpret_memory(nir_interpreter *in, const nir_instr *instr);
bool nir_interpret_lanes(const nir_interpreter *in, const nir_instr *instr);
bool nir_interpret_graphics(const nir_interpreter *in, const nir_instr *instr);
bool nir_interpret_image(const nir_interpreter *in, const nir_instr *instr);

/* What an atomic leaves in memory. Its operand is source `data`, and any comparand the next. */
uint64_t nir_interpret_atomic(const nir_interpreter *in, const nir_instr *instr, unsigned data,
                              uint64_t lane, uint64_t old);

/* The active lanes, less the helpers if the instruction writes to a buffer or an image. */
static inline uint64_t
nir_interpret_running(const nir_interpreter *in, const nir_instr *instr)
{
   bool writes =
      nir_op_has(instr->op, NIR_PROP_EFFECT) && nir_op_infos[instr->op].space == NIR_SPACE_DEVICE;
   return in->subgroup->active & ~(writes ? in->subgroup->helpers : 0);
}

/* The bits of a float's difference across the lane's quad: along x if `axis` is 0, or else y. */
uint64_t nir_interpret_derivative(const nir_interpreter *in, nir_value value, uint64_t lane,
                                  unsigned axis, bool fine);
