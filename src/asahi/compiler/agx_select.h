/* Instruction selection: one forward walk over NIR for the main program, and one for the preamble.
 *
 * Every instruction is selected as if alone. A user that can do an instruction's work itself looks
 * through it to its sources, and liveness later drops what nothing read.
 *
 * A value is a temp, part of one, a uniform, or a constant of at most 32 bits. Booleans are 0 or 1
 * in one unit. An 8-bit value has one unit too, whose upper byte is zero.
 */
#pragma once

#include "asahi/compiler/agx_program.h"
#include "compiler/nir/nir_preamble.h"

#define AGX_LITERAL_BUCKETS 512

typedef struct agx_flow agx_flow;

/* A constant that was put in a register a moment ago. */
typedef struct agx_recent_const {
   const mir_shader *mir;
   mir_block_id block;
   uint32_t value, last_use;
   mir_operand reg;
} agx_recent_const;

typedef struct agx_selector {
   util_job *job;
   const nir_shader *nir;
   agx_program *program;
   mir_shader *mir; /* the program's `mir` or its `preamble` */
   mir_block_id block;
   nir_value current; /* the instruction being selected */

   const uint32_t *uses;
   const uint8_t *roles; /* nir_role */
   uint8_t role;         /* of this walk: NIR_ROLE_MAIN or NIR_ROLE_PREAMBLE */
   mir_operand *values;  /* constants and undefs are not here: use agx_value */
   agx_flow *flow;
   void *stage; /* for agx_select_begin to set */

   uint16_t literal_buckets[AGX_LITERAL_BUCKETS]; /* a literal's uniform unit, plus one */
   agx_recent_const recent_consts[2];             /* of 16 and of 32 bits */
} agx_selector;

static inline unsigned
agx_units(unsigned bit_size)
{
   return DIV_ROUND_UP(bit_size, 16);
}

static inline const nir_instr *
agx_nir(const agx_selector *s, nir_value value)
{
   return nir_instr_of(s->nir, value);
}

static inline bool
agx_is_const(const agx_selector *s, nir_value value)
{
   return agx_nir(s, value)->op == NIR_OP_CONST;
}

static inline uint64_t
agx_const(const agx_selector *s, nir_value value)
{
   return nir_const_bits(agx_nir(s, value));
}

/* The instruction that defines a value, if it has this opcode and its sources are at hand. */
static inline const nir_instr *
agx_match(const agx_selector *s, nir_value value, nir_op op)
{
   const nir_instr *instr = agx_nir(s, value);
   return instr->op == op && (s->roles[value.id] & s->role) ? instr : NULL;
}

static inline bool
agx_has_one_use(const agx_selector *s, nir_value value)
{
   return s->uses[value.id] == 1 && !(s->roles[value.id] & NIR_ROLE_STORED);
}

/* The same, if nothing else reads the value. */
static inline const nir_instr *
agx_match_once(const agx_selector *s, nir_value value, nir_op op)
{
   const nir_instr *instr = agx_match(s, value, op);
   return instr && agx_has_one_use(s, value) ? instr : NULL;
}

static inline mir_operand
agx_temp(agx_selector *s, unsigned units)
{
   return mir_new_temp(s->mir, AGX_FILE_GPR, units);
}

/* A new temp as the result of the current instruction. */
static inline mir_operand
agx_result(agx_selector *s)
{
   mir_operand temp = agx_temp(s, agx_units(agx_nir(s, s->current)->bit_size));
   s->values[s->current.id] = temp;
   return temp;
}

/* `operands` holds the definitions, then the sources. The instruction is not marked pure. */
static inline mir_instr *
agx_emit(agx_selector *s, unsigned op, unsigned num_defs, unsigned num_srcs,
         const mir_operand *operands)
{
   mir_instr *instr = mir_new_instr(s->mir, op, num_defs, num_srcs);
   for (unsigned i = 0; i < num_defs + num_srcs; i++)
      instr->operands[i] = operands[i];
   instr->position = s->current.id;
   mir_append(s->mir, s->block, instr);
   return instr;
}

/* A pure instruction with one definition, which is the first operand. Returns that. */
static inline mir_operand
agx_emit_alu(agx_selector *s, unsigned op, uint32_t modifiers, uint32_t parameter,
             unsigned num_srcs, const mir_operand *operands)
{
   mir_instr *instr = agx_emit(s, op, 1, num_srcs, operands);
   instr->flags = MIR_INSTR_PURE;
   instr->imm[0] = modifiers;
   instr->imm[1] = parameter;
   return operands[0];
}

/* As an argument list, the operands may hold one call that emits or makes a temp. */
#define AGX_ALU(s, op, modifiers, parameter, ...)                                                  \
   agx_emit_alu(s, op, modifiers, parameter,                                                       \
                sizeof((mir_operand[]){__VA_ARGS__}) / sizeof(mir_operand) - 1,                    \
                (mir_operand[]){__VA_ARGS__})

/* agx_values.c */

mir_operand agx_wide_const(agx_selector *s, uint64_t bits);

/* The value in any form, as a copy, a collect or a phi takes it. */
static inline mir_operand
agx_value(agx_selector *s, nir_value value)
{
   const nir_instr *instr = agx_nir(s, value);
   if (instr->op == NIR_OP_UNDEF)
      return mir_undef(agx_units(instr->bit_size));
   if (instr->op != NIR_OP_CONST)
      return s->values[value.id];
   return instr->bit_size == 64 ? agx_wide_const(s, nir_const_bits(instr))
                                : mir_const(instr->src[0].id, agx_units(instr->bit_size));
}

/* Some units of an operand of any kind. */
mir_operand agx_part(const agx_selector *s, mir_operand whole, unsigned offset, unsigned units);

/* These copy the operand unless it has the form already: registers; an integer source of
 * arithmetic; the base of an access to device memory.
 */
mir_operand agx_to_reg(agx_selector *s, mir_operand operand);
mir_operand agx_to_source(agx_selector *s, mir_operand operand);
mir_operand agx_to_base(agx_selector *s, mir_operand operand);

static inline mir_operand
agx_reg(agx_selector *s, nir_value value)
{
   return agx_to_reg(s, agx_value(s, value));
}

static inline mir_operand
agx_source(agx_selector *s, nir_value value)
{
   mir_operand operand = agx_value(s, value);
   return likely(operand.kind == MIR_OPERAND_TEMP) ? operand : agx_to_source(s, operand);
}

/* A constant of one or two units in a uniform, or in a register if no uniform is left. */
mir_operand agx_literal(agx_selector *s, mir_operand constant);

/* Operands of any kind, or values, end to end in registers. */
mir_operand agx_collect(agx_selector *s, const mir_operand *parts, unsigned count);
mir_operand agx_collect_values(agx_selector *s, const nir_value *values, unsigned count);

/* Cuts a whole temp into `count` equal parts, which become the values from `first` on. */
void agx_split(agx_selector *s, mir_operand vector, nir_value first, unsigned count);

/* agx_select.c */

_Noreturn void agx_fail_unsupported(const agx_selector *s, const nir_instr *instr);

/* Fills program->mir, and program->preamble if there is work for one. Control flow is left for
 * agx_lower_flow, which needs the result.
 */
agx_flow *agx_select(agx_program *program, const nir_shader *nir, bool with_preamble);

/* Each of these selects s->current and returns true, or returns false if it is not theirs. */
bool agx_select_memory(agx_selector *s, const nir_instr *instr);
bool agx_select_system(agx_selector *s, const nir_instr *instr);
bool agx_select_graphics(agx_selector *s, const nir_instr *instr);

/* The start and the end of the main program. */
void agx_select_begin(agx_selector *s);
void agx_select_end(agx_selector *s);
