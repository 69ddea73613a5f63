/* A shader on its way through the Intel back end, and how instructions are added to it.
 *
 * The GRF holds, from r0 up: the thread payload, which stays for the whole shader; a few registers
 * for what spills expand to; the uniform file; and the lane file, which ends at r127.
 *
 * A unit of the lane file is one dword for each lane, and only that lane may write it. Narrower
 * values sit in its low bits. A unit of the uniform file is one dword. Whatever is not laid out by
 * lane lives there: headers, block loads, 64-bit addresses, the steps of a reduction.
 *
 * A SIMD32 shader is a SIMD16 one whose per-lane instructions are each issued twice. The second
 * has its own bank of the lane file, so a vector is always laid out as a SIMD16 message wants it.
 *
 * A MIR instruction's imm[0] is the index of a template: the physical instruction, in which an
 * operand that has a temp counts its bytes from the start of that temp.
 */
#pragma once

#include "intel/compiler/intel_compiler.h"
#include "intel/isa/intel_isa.h"

enum {
   INTEL_FILE_UNIFORM, /* lives on the linear graph */
   INTEL_FILE_LANE,    /* lives on the logical graph */
};

/* In MIR's numbering of registers. Flags are outside the files, and are dead between blocks. */
#define INTEL_MIR_FIRST_UNIFORM 0
#define INTEL_MIR_FIRST_LANE 256
#define INTEL_MIR_FIRST_FLAG 512

#define INTEL_MAX_HOISTED 16

/* These become several instructions, or none, once registers are known. */
typedef enum intel_pseudo_op {
   INTEL_PSEUDO_MUL_HIGH = INTEL_OP_COUNT,
   INTEL_PSEUDO_INDEX, /* the element of src[0] that lies src[1] bytes on; it changes a0 */
   INTEL_PSEUDO_LOOP_EXIT,
} intel_pseudo_op;

extern const mir_target intel_mir_target;

/* An operand. Without a temp, `reg` stands as it is: an immediate, the payload or an ARF. */
typedef struct intel_arg {
   mir_operand temp;
   intel_reg reg;
} intel_arg;

/* A MIR instruction's imm[1]. Its temps are in this order, and any others follow them. */
typedef enum intel_temp_mask {
   INTEL_TEMP_DST = 1 << 0,
   INTEL_TEMP_SRC0 = 1 << 1,        /* and the next two bits */
   INTEL_TEMP_SRC0_IS_DST = 1 << 4, /* likewise: it reads the destination's temp, and has none */
} intel_temp_mask;

/* Branches are not MIR instructions: they stand between its blocks. */
typedef struct intel_block_flow {
   uint8_t entry;   /* endif or join, if any */
   uint8_t exit;    /* if, else, goto or while, if any */
   bool predicated; /* the exit, by `flag` */
   bool invert;
   uint8_t flag;
   bool is_break_edge;  /* the predicate applies to all that the block does to the lane file */
   bool is_else;        /* it starts the second arm of an `if` */
   uint32_t depth;      /* of nested scopes */
   uint32_t first_temp; /* that selection made in it */
   /* Labels. A join's is where the thread goes if no lane is on; 0 if some always are. */
   uint32_t entry_jip, exit_jip, exit_uip;
   uint32_t position; /* of the marker that the exit comes from */
} intel_block_flow;

typedef struct intel_program {
   util_job *job;
   mir_shader *mir;
   const compiler_backend_input *input;
   intel_gen gen;
   shader_stage stage;
   unsigned width;      /* 8, 16 or 32 lanes */
   unsigned bank_width; /* those of one instruction: 8 or 16 */

   mir_block_id block; /* where instructions go */
   uint32_t position;  /* in the NIR */
   intel_instr_vec templates;
   UTIL_VEC(intel_block_flow) flow; /* by block */
   UTIL_VEC(mir_block_id) labels;
   /* Set when the uniform file overflowed: nothing may stay there from one NIR instruction on. */
   bool avoids_uniforms;
   unsigned uniform_slack; /* registers that the uniform file gets beyond its demand, at any cost */
   struct intel_cached_constant *constants;
   mir_temp hoisted[INTEL_MAX_HOISTED]; /* constants that were added to the first block later */
   unsigned num_hoisted;
   /* Pushed words that are free for constants, of which info.literals has the first few. */
   unsigned first_literal, literal_room, num_literals;
   /* The last vector that was collected. */
   mir_instr *collect;
   uint32_t collect_scope;
   /* The open arms, blocks and loops. A temp may be used while the scope that made it is open. */
   UTIL_VEC(bool) scope_is_open;
   uint32_t scope;

   /* The ABI. */
   unsigned payload_grfs; /* at least r0; it may grow until selection ends */
   intel_shader_info info;
   uint32_t shared_size;  /* bytes per workgroup */
   uint32_t scratch_size; /* bytes per lane: the private arrays, and spills above them */
   bool reads_root_memory, reads_num_workgroups;
   bool needs_final_fence;   /* erratum 22013689345 */
   mir_operand last_payload; /* of the message that ends the thread, if it is in lanes */

   /* Results of allocation. */
   unsigned temp_grf; /* if anything is spilled */
   unsigned uniform_grf, lane_grf, bank_grfs;
   uint32_t spill_offset; /* bytes per lane below the first slot */
   intel_instr_vec code;
   compiler_stats stats;
} intel_program;

/* The GRFs in one unit of the lane file, in one bank. */
static inline unsigned
intel_unit_grfs(const intel_program *p)
{
   return p->bank_width / 8;
}

static inline intel_arg
intel_fixed(intel_reg reg)
{
   return (intel_arg){.reg = reg};
}

static inline intel_arg
intel_constant(uint32_t bits, intel_type type)
{
   return intel_fixed(intel_imm(bits, type));
}

static inline intel_arg
intel_ud(uint32_t value)
{
   return intel_constant(value, INTEL_TYPE_UD);
}

static inline bool
intel_is_constant(intel_arg x)
{
   return x.reg.file == INTEL_REG_IMM;
}

/* Whether all channels read the same element. */
static inline bool
intel_is_scalar(intel_arg x)
{
   return !x.reg.vstride && !x.reg.hstride;
}

static inline bool
intel_is_in_lanes(intel_arg x)
{
   return x.temp.kind == MIR_OPERAND_TEMP && x.temp.file == INTEL_FILE_LANE;
}

/* dg2's float pipe cannot move a channel to another bit position. */
static inline bool
intel_is_misplaced_float(const intel_program *p, intel_arg x)
{
   return p->gen == INTEL_DG2 && !intel_is_scalar(x) &&
          (x.reg.value % INTEL_GRF_BYTES ||
           x.reg.vstride * intel_type_size(x.reg.type) != 4 * x.reg.width);
}

/* Any part of a temp: channel i is `stride` * i elements after `byte`. */
static inline intel_arg
intel_region(mir_operand temp, unsigned byte, intel_type type, unsigned stride)
{
   return (intel_arg){temp, intel_grf(byte, type, stride)};
}

/* Unit `index` of a temp, as one value: a scalar, or an element in each lane's dword. */
static inline intel_arg
intel_unit(mir_operand temp, unsigned index, intel_type type)
{
   unsigned stride = temp.file == INTEL_FILE_LANE ? 4 / intel_type_size(type) : 0;
   return intel_region(mir_part(temp, index, 1), 0, type, stride);
}

/* Each channel starts at the same byte as before. The region must have rows of one element. */
static inline intel_arg
intel_retype(intel_arg x, intel_type type)
{
   x.reg.vstride = (x.reg.vstride << (x.reg.type & 3)) >> (type & 3);
   x.reg.type = type;
   return x;
}

/* Element `index` of a narrower type within each channel of a register. */
static inline intel_arg
intel_element(intel_arg x, intel_type type, unsigned index)
{
   x.reg.value += index * intel_type_size(type);
   return intel_retype(x, type);
}

static inline intel_arg
intel_new_value(intel_program *p, bool in_lanes, intel_type type)
{
   return intel_unit(mir_new_temp(p->mir, in_lanes ? INTEL_FILE_LANE : INTEL_FILE_UNIFORM, 1), 0,
                     type);
}

/* Whole registers of the uniform file: at most eight. */
static inline mir_operand
intel_new_grfs(intel_program *p, unsigned count)
{
   assert(count * 8 <= MIR_MAX_TEMP_SIZE);
   return mir_new_temp(p->mir, INTEL_FILE_UNIFORM, count * 8);
}

/* The condition that gives the same with the sources exchanged. */
static inline intel_condition
intel_mirror(intel_condition condition)
{
   static const uint8_t mirrored[] = {
      [INTEL_COND_EQ] = INTEL_COND_EQ, [INTEL_COND_NE] = INTEL_COND_NE,
      [INTEL_COND_GT] = INTEL_COND_LT, [INTEL_COND_GE] = INTEL_COND_LE,
      [INTEL_COND_LT] = INTEL_COND_GT, [INTEL_COND_LE] = INTEL_COND_GE,
   };
   return mirrored[condition];
}

/* intel_emit.c */

intel_program *intel_program_create(const nir_shader *shader, const compiler_backend_input *input,
                                    intel_gen gen, unsigned width);

/* Adds `how` with these operands, which must be legal. A temp in `dst` is defined here, so it must
 * be whole. The result is MIR_INSTR_PURE unless it is a send or writes a fixed register.
 *
 * If `how` has an execution size, it is issued once, and its group picks the bank. If not, a scalar
 * `dst` makes it SIMD1 without a mask, and any other makes it per-lane. Operands outside the lane
 * file that are not scalar then move on for the second bank: by 16 channels, or in a send by their
 * length. A send's operands with no stride, such as a header, serve both banks.
 */
mir_instr *intel_emit(intel_program *p, const intel_instr *how, intel_arg dst,
                      const intel_arg *srcs, unsigned num_srcs);

/* The same, but it writes only part of `dst.temp`. Returns a new temp that keeps the rest. */
mir_operand intel_emit_update(intel_program *p, const intel_instr *how, intel_arg dst,
                              const intel_arg *srcs, unsigned num_srcs);

/* If the last instruction made `x`, and can compare it with zero into a flag, has it do so. */
bool intel_add_condition(intel_program *p, intel_arg x, intel_condition condition, unsigned flag);

/* Moves the sources that `how` cannot take into registers, or swaps them. */
void intel_legalize(intel_program *p, intel_instr *how, intel_type type, intel_arg *srcs,
                    unsigned num_srcs);

/* These legalize, and return a new value. It is scalar if all sources are, and `how` has no
 * predicate.
 */
intel_arg intel_alu(intel_program *p, intel_instr how, intel_type type, intel_arg *srcs,
                    unsigned num_srcs);
intel_arg intel_alu1(intel_program *p, intel_op op, intel_type type, intel_arg x);
intel_arg intel_alu2(intel_program *p, intel_op op, intel_type type, intel_arg x, intel_arg y);
intel_arg intel_alu3(intel_program *p, intel_op op, intel_type type, intel_arg x, intel_arg y,
                     intel_arg z);

/* A constant is pushed or goes to the uniform file, and later uses share it. Anything else is left.
 */
intel_arg intel_in_register(intel_program *p, intel_arg x);

/* Copies a scalar dword to every lane. */
intel_arg intel_spread(intel_program *p, intel_arg x);

/* A source for a phi, copy or collect that defines a temp of `file`. The low bits of its dword are
 * those of `x`, and the rest is undefined if the type is narrow.
 */
mir_operand intel_copy_source(intel_program *p, intel_arg x, unsigned file);

/* A lane temp with a unit for each argument. A zeroed argument leaves its unit undefined. */
mir_operand intel_collect(intel_program *p, const intel_arg *args, unsigned count);

/* Gives each unit of a vector a temp of its own, so that they need not die together. */
void intel_split(intel_program *p, mir_operand vector, intel_arg *args);

/* intel_allocate.c */

typedef enum intel_fit {
   INTEL_FITS,
   INTEL_TOO_MANY_LANE_VALUES,    /* only if it may not spill */
   INTEL_TOO_MANY_UNIFORM_VALUES, /* they are never spilled */
   INTEL_UNIFORM_VALUE_MOVED,     /* where it must not */
} intel_fit;

intel_fit intel_allocate(intel_program *p, bool may_spill);

/* intel_generate.c: fills p->code from allocated MIR. */
void intel_generate(intel_program *p);

/* Appends to p->code what fills p->temp_grf, which all spills then share. */
void intel_prepare_spills(intel_program *p);

/* Appends to p->code what stores or loads one unit of the lane file in one bank, for the lanes that
 * `how` enables with its size, group and predicate. The slot is `offset` bytes into each lane's
 * scratch space. It may use a unit's worth of registers after p->temp_grf, and must keep the flags.
 */
void intel_generate_spill(intel_program *p, const intel_instr *how, bool is_fill, unsigned grf,
                          uint32_t offset);
