/* The only way to make NIR. As it emits, the builder folds constants, applies the algebraic rules,
 * numbers values, forwards registers, and drops branches and phis that decide nothing.
 *
 * It may move the instruction array, so a pointer to an instruction lasts until the next emit.
 */
#pragma once

#include "compiler/nir/nir.h"

typedef struct nir_builder_state nir_builder_state;

typedef struct nir_builder {
   nir_shader *shader;
   bool exact;            /* marks the float operations emitted from now on */
   bool unreachable;      /* no lane gets here: emitting gives undefs and adds nothing */
   bool verbatim;         /* emit exactly what is asked for; for the parser and tests */
   nir_position position; /* recorded if the shader keeps positions */
   void *data;            /* for the pass */
   nir_builder_state *state;
} nir_builder;

/* Starts the shader's code afresh. The builder lives in the job's scratch arena, so no mark from
 * before this call, or from between two emits, may be restored until it is finished.
 */
nir_builder *nir_builder_create(nir_shader *shader, uint32_t expected_instrs);
void nir_builder_finish(nir_builder *b);

static inline const nir_instr *
nir_def(const nir_builder *b, nir_value value)
{
   return nir_instr_of(b->shader, value);
}

static inline unsigned
nir_bit_size(const nir_builder *b, nir_value value)
{
   return nir_def(b, value)->bit_size;
}

static inline bool
nir_is_const(const nir_builder *b, nir_value value)
{
   return nir_def(b, value)->op == NIR_OP_CONST;
}

static inline uint64_t
nir_const_value(const nir_builder *b, nir_value value)
{
   return nir_const_bits(nir_def(b, value));
}

static inline bool
nir_is_none_or_zero(const nir_builder *b, nir_value value)
{
   return nir_is_none(value) || (nir_is_const(b, value) && !nir_const_value(b, value));
}

/* The value is cut to the size. */
nir_value nir_imm_int(nir_builder *b, uint64_t value, unsigned bit_size);
nir_value nir_imm_float(nir_builder *b, double value, unsigned bit_size);
nir_value nir_undef(nir_builder *b, unsigned bit_size);

/* Unused sources are NIR_NONE. */
nir_value nir_alu_flags(nir_builder *b, nir_op op, unsigned bit_size, unsigned flags, nir_value x,
                        nir_value y, nir_value z);

static inline nir_value
nir_alu(nir_builder *b, nir_op op, unsigned bit_size, nir_value x, nir_value y, nir_value z)
{
   return nir_alu_flags(b, op, bit_size, 0, x, y, z);
}

/* Emits anything but a constant, arithmetic, a register access or control flow. `instr` gives all
 * fields except `src`. Returns the first result; nir_nth gives the others.
 */
nir_value nir_emit(nir_builder *b, const nir_instr *instr, const nir_value *srcs);

/* The same, for an instruction whose results all go to `dst`. */
static inline void
nir_emit_into(nir_builder *b, const nir_instr *instr, const nir_value *srcs, nir_value *dst)
{
   nir_value first = nir_emit(b, instr, srcs);
   for (unsigned i = 0; i < instr->num_results; i++)
      dst[i] = nir_nth(first, i);
}

/* A register is undefined until it is stored to. */
nir_value nir_load_reg(nir_builder *b, nir_reg reg);
void nir_store_reg(nir_builder *b, nir_reg reg, nir_value value);

/* Control flow. Every edge into one merge has the same number of arguments, and `results` receives
 * that many values. nir_begin_else may be left out of an `if` without arguments.
 */
typedef struct nir_block {
   uint32_t depth;
} nir_block;

void nir_begin_if(nir_builder *b, nir_value condition);
void nir_begin_else(nir_builder *b, const nir_value *args, unsigned count);
void nir_end_if(nir_builder *b, const nir_value *args, unsigned count, nir_value *results);

bool nir_in_control_flow(const nir_builder *b);

nir_block nir_begin_block(nir_builder *b);
void nir_break_if(nir_builder *b, nir_block block, nir_value condition, const nir_value *args,
                  unsigned count);
void nir_end_block(nir_builder *b, const nir_value *args, unsigned count, nir_value *results);

void nir_begin_loop(nir_builder *b, const nir_value *args, unsigned count, nir_value *phis);
void nir_end_loop(nir_builder *b, const nir_value *args, unsigned count);
void nir_set_loop_hint(nir_builder *b, nir_loop_hint hint); /* just after nir_begin_loop */

/* One builder for each simple opcode: nir_iadd(b, x, y), nir_u2u(b, x, bit_size) and so on. */
#include "compiler/nir/nir_builder_opcodes.h"

static inline nir_value
nir_imm_bool(nir_builder *b, bool value)
{
   return nir_imm_int(b, value, 1);
}

static inline void
nir_break(nir_builder *b, nir_block block, const nir_value *args, unsigned count)
{
   nir_break_if(b, block, nir_imm_bool(b, true), args, count);
}

#define NIR_DEFINE_WITH_IMM(name, imm_size)                                                        \
   static inline nir_value nir_##name##_imm(nir_builder *b, nir_value x, uint64_t y)               \
   {                                                                                               \
      return nir_##name(b, x, nir_imm_int(b, y, imm_size));                                        \
   }
/* clang-format off */
NIR_DEFINE_WITH_IMM(iadd, nir_bit_size(b, x))
NIR_DEFINE_WITH_IMM(imul, nir_bit_size(b, x))
NIR_DEFINE_WITH_IMM(iand, nir_bit_size(b, x))
NIR_DEFINE_WITH_IMM(ior, nir_bit_size(b, x))
NIR_DEFINE_WITH_IMM(ieq, nir_bit_size(b, x))
NIR_DEFINE_WITH_IMM(ine, nir_bit_size(b, x))
NIR_DEFINE_WITH_IMM(ult, nir_bit_size(b, x))
NIR_DEFINE_WITH_IMM(ishl, 32)
NIR_DEFINE_WITH_IMM(ishr, 32)
NIR_DEFINE_WITH_IMM(ushr, 32)
/* clang-format on */

static inline nir_value
nir_ineg(nir_builder *b, nir_value x)
{
   return nir_isub(b, nir_imm_int(b, 0, nir_bit_size(b, x)), x);
}

/* Unlike nir_u2u and the like, this may be asked for the size that the value has. */
static inline nir_value
nir_resize(nir_builder *b, nir_op conversion, nir_value x, unsigned bit_size)
{
   return nir_bit_size(b, x) == bit_size ? x
                                         : nir_alu(b, conversion, bit_size, x, NIR_NONE, NIR_NONE);
}

static inline nir_value
nir_resize_int(nir_builder *b, nir_value x, unsigned bit_size, bool is_signed)
{
   bool extends_sign = is_signed && nir_bit_size(b, x) < bit_size;
   return nir_resize(b, extends_sign ? NIR_OP_I2I : NIR_OP_U2U, x, bit_size);
}

/* For offsets within one object, which may then be folded into an access. */
static inline nir_value
nir_iadd_no_wrap(nir_builder *b, nir_value x, nir_value y)
{
   return nir_alu_flags(b, NIR_OP_IADD, nir_bit_size(b, x), NIR_FLAG_NO_WRAP, x, y, NIR_NONE);
}

static inline nir_value
nir_fsub(nir_builder *b, nir_value x, nir_value y)
{
   return nir_fadd(b, x, nir_fneg(b, y));
}

static inline nir_value
nir_fdiv(nir_builder *b, nir_value x, nir_value y)
{
   return nir_fmul(b, x, nir_frcp(b, y));
}

static inline nir_value
nir_fmul_imm(nir_builder *b, nir_value x, double y)
{
   return nir_fmul(b, x, nir_imm_float(b, y, nir_bit_size(b, x)));
}

static inline nir_value
nir_fadd_imm(nir_builder *b, nir_value x, double y)
{
   return nir_fadd(b, x, nir_imm_float(b, y, nir_bit_size(b, x)));
}

static inline nir_value
nir_load_var(nir_builder *b, nir_var var, nir_value index)
{
   nir_instr load = {.op = NIR_OP_LOAD_VAR,
                     .bit_size = b->shader->vars.data[var.id].bit_size,
                     .num_srcs = 1,
                     .num_results = 1,
                     .imm = var.id};
   return nir_emit(b, &load, &index);
}

static inline void
nir_store_var(nir_builder *b, nir_var var, nir_value index, nir_value value)
{
   nir_instr store = {.op = NIR_OP_STORE_VAR, .num_srcs = 2, .imm = var.id};
   nir_emit(b, &store, (nir_value[]){index, value});
}

/* One scalar of shader_root, at a byte offset. */
static inline nir_value
nir_load_root(nir_builder *b, uint32_t offset, unsigned bit_size)
{
   nir_value zero = nir_imm_int(b, 0, 32);
   nir_instr load = {.op = NIR_OP_LOAD_ROOT,
                     .bit_size = (uint8_t)bit_size,
                     .num_srcs = 1,
                     .num_results = 1,
                     .aux = (uint8_t)util_log2(bit_size / 8),
                     .imm = offset};
   return nir_emit(b, &load, &zero);
}

/* A pass. It is shown each live instruction except constants, `result`s, phis and control flow,
 * with its sources already translated. It emits a replacement, sets `dst` for each result and
 * returns true; or returns false to have the instruction copied.
 */
typedef bool nir_lower_fn(nir_builder *b, const nir_instr *old, const nir_value *src,
                          nir_value *dst);

/* Emits the live code again. `lower` may be NULL; it finds `data` in b->data. */
void nir_rebuild(nir_shader *shader, nir_lower_fn *lower, void *data);

/* During a rebuild: one bit for each result of `old` that live code reads. */
uint32_t nir_results_read(const nir_builder *b, const nir_instr *old);

/* Builds what an ALU instruction computes from simpler ones. The builder calls it for what
 * nir_options.lower_sizes lists, once the shader has `lowers_alu`.
 */
nir_value nir_expand_alu(nir_builder *b, nir_op op, unsigned bit_size, const nir_value src[3]);
