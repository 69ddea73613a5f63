/* Instruction selection: one forward walk from NIR to MIR. This is what its files share.
 *
 * Where a value lives:
 * - A 32 or 64-bit value is one or two VGPRs or SGPRs. A uniform value may still be in VGPRs,
 *   because only the vector unit computes with floats.
 * - An 8 or 16-bit value is some bytes of one register, whose other bits are undefined. amd_get and
 *   its variants bring it to the low bits.
 * - A boolean is a lane mask, whose bits for inactive lanes are undefined.
 * - A descriptor is a vector of SGPRs.
 *
 * Every live NIR instruction is selected where it stands. A user may then combine with it by
 * reading its sources; whatever that leaves unread is MIR_INSTR_PURE, and liveness drops it.
 *
 * Some lane is active wherever code runs. SCC and VCC never live from one block to the next.
 */
#pragma once

#include "amd/compiler/amd_program.h"
#include "compiler/nir/nir.h"

typedef struct amd_value {
   mir_operand home;
   uint8_t byte;       /* where an 8 or 16-bit value starts in `home` */
   bool zero_extended; /* such a value is at byte 0, with zeros above it */
   bool all_or_none;   /* a lane mask whose bits all agree, inactive lanes included */
} amd_value;

typedef struct amd_copy_cache amd_copy_cache;
typedef struct amd_descriptors amd_descriptors;
typedef struct amd_pairing amd_pairing;
typedef struct amd_flow amd_flow;
typedef struct amd_abi amd_abi;
typedef struct amd_graphics amd_graphics;

typedef struct amd_selector {
   util_job *job;
   const nir_shader *nir;
   amd_program *program;
   mir_shader *mir;
   const uint32_t *uses; /* from nir_count_uses */
   amd_value *values;
   unsigned mask_size; /* in SGPRs */

   mir_block_id block;
   nir_value current; /* the instruction being selected */
   uint32_t mask_epoch;
   nir_value scc; /* the boolean that SCC holds now, if any */

   amd_copy_cache *copies;
   amd_descriptors *descriptors;
   amd_pairing *pairings; /* for each value; NULL if there are none */
   amd_flow *flow;
   amd_abi *abi;
   amd_graphics *graphics;
} amd_selector;

/* The shader's divergence must have been analysed. Working memory is the job's scratch arena. */
void amd_select(amd_program *program, const nir_shader *nir);

/* Looking at NIR. */

static inline const nir_instr *
amd_nir(const amd_selector *s, nir_value value)
{
   return nir_instr_of(s->nir, value);
}

static inline bool
amd_is_divergent(const amd_selector *s, nir_value value)
{
   return amd_nir(s, value)->flags & NIR_FLAG_DIVERGENT;
}

static inline bool
amd_is_const(const amd_selector *s, nir_value value)
{
   return amd_nir(s, value)->op == NIR_OP_CONST;
}

static inline uint64_t
amd_const_value(const amd_selector *s, nir_value value)
{
   return nir_const_bits(amd_nir(s, value));
}

static inline uint32_t
amd_count_uses(const amd_selector *s, nir_value value)
{
   return s->uses[value.id] & ~NIR_USES_KEPT;
}

/* Operands. */

static inline bool
amd_is_vgpr(mir_operand operand)
{
   return operand.kind == MIR_OPERAND_TEMP && operand.file == AMD_FILE_VGPR;
}

static inline bool
amd_is_imm(mir_operand operand, uint32_t value)
{
   return operand.kind == MIR_OPERAND_CONST && operand.value == value;
}

static inline bool
amd_same_operand(mir_operand a, mir_operand b)
{
   return !memcmp(&a, &b, sizeof(a));
}

static inline mir_operand
amd_imm(uint32_t value)
{
   return mir_const(value, 1);
}

/* A source that is left out. */
static inline mir_operand
amd_none(void)
{
   return mir_undef(1);
}

static inline mir_operand
amd_exec(const amd_selector *s)
{
   return mir_reg(AMD_REG_EXEC, s->mask_size);
}

static inline mir_operand
amd_new_vgpr(amd_selector *s, unsigned size)
{
   return mir_new_temp(s->mir, AMD_FILE_VGPR, size);
}

static inline mir_operand
amd_new_sgpr(amd_selector *s, unsigned size)
{
   return mir_new_temp(s->mir, AMD_FILE_SGPR, size);
}

/* The form of a scalar opcode that suits a lane mask: AMD_MASK_OP(s, AND) is s_and_b32 or b64. */
#define AMD_MASK_OP(s, name) ((s)->mask_size == 2 ? AMD_OP_S_##name##_B64 : AMD_OP_S_##name##_B32)

/* Emitting (amd_emit.c). */

/* Appends an instruction as given; `operands` are its definitions, then its sources. SCC is added
 * to them where the opcode uses it. An ALU instruction that only writes temps, SCC or null becomes
 * MIR_INSTR_PURE. One that writes EXEC starts a new mask epoch.
 */
mir_instr *amd_emit(amd_selector *s, unsigned op, unsigned num_defs, unsigned num_srcs,
                    const mir_operand *operands);

/* These make the definitions from the opcode's row, copy the sources that the encoding has no room
 * for, and return the first definition. Sources beyond the row's are ignored.
 */
mir_operand amd_salu(amd_selector *s, unsigned op, mir_operand x, mir_operand y);
/* `modifiers` and `control` are imm[0] and imm[1]. */
mir_instr *amd_emit_valu(amd_selector *s, unsigned op, const mir_operand *srcs, uint32_t modifiers,
                         uint32_t control);

static inline mir_operand
amd_salu1(amd_selector *s, unsigned op, mir_operand x)
{
   return amd_salu(s, op, x, amd_none());
}

static inline mir_operand
amd_valu3(amd_selector *s, unsigned op, mir_operand x, mir_operand y, mir_operand z)
{
   return amd_emit_valu(s, op, (mir_operand[]){x, y, z}, 0, 0)->operands[0];
}

static inline mir_operand
amd_valu2(amd_selector *s, unsigned op, mir_operand x, mir_operand y)
{
   return amd_valu3(s, op, x, y, amd_none());
}

static inline mir_operand
amd_valu1(amd_selector *s, unsigned op, mir_operand x)
{
   return amd_valu3(s, op, x, amd_none(), amd_none());
}

/* On the scalar unit, unless a source is in a VGPR. */
mir_operand amd_binary(amd_selector *s, unsigned scalar_op, unsigned vector_op, mir_operand x,
                       mir_operand y);
mir_operand amd_add(amd_selector *s, mir_operand x, mir_operand y);

/* Whether a vector instruction can take these sources without copying one. */
bool amd_sources_fit(unsigned op, const mir_operand *srcs);

/* A temp in that file. amd_to_sgpr reads a VGPR's first active lane. Recent copies are reused. */
mir_operand amd_to_vgpr(amd_selector *s, mir_operand operand);
mir_operand amd_to_sgpr(amd_selector *s, mir_operand operand);

/* Parts may have any size, and be constants or undefined. */
mir_operand amd_collect(amd_selector *s, unsigned file, const mir_operand *parts, unsigned count);
/* Cuts a vector into parts of `part_size` registers, which then live and die separately. */
void amd_split(amd_selector *s, mir_operand vector, unsigned part_size, mir_operand *parts);

/* Values (amd_values.c). */

static inline void
amd_define(amd_selector *s, nir_value value, mir_operand home)
{
   s->values[value.id] = (amd_value){.home = home};
}

/* The value where it is: in VGPRs or SGPRs, or a constant. An undefined value is zero. */
mir_operand amd_get(amd_selector *s, nir_value value);
/* One register of a 64-bit value. */
mir_operand amd_get_half(amd_selector *s, nir_value value, unsigned half);
/* An 8 or 16-bit value, extended to 32 bits. A larger one is as amd_get gives it. */
mir_operand amd_get_extended(amd_selector *s, nir_value value, bool is_signed);

static inline mir_operand
amd_get_vgpr(amd_selector *s, nir_value value)
{
   return amd_to_vgpr(s, amd_get(s, value));
}

static inline mir_operand
amd_get_sgpr(amd_selector *s, nir_value value)
{
   return amd_to_sgpr(s, amd_get(s, value));
}

/* A uniform value in SGPRs, or a constant. */
static inline mir_operand
amd_get_scalar(amd_selector *s, nir_value value)
{
   mir_operand operand = amd_get(s, value);
   return amd_is_vgpr(operand) ? amd_to_sgpr(s, operand) : operand;
}

/* Booleans (amd_select_bool.c). amd_get gives a boolean's lane mask, which may be a constant. */

/* The active lanes for which the boolean holds. */
mir_operand amd_get_active_mask(amd_selector *s, nir_value value);
/* Puts a uniform boolean in SCC, or its opposite and returns true. Fetch other operands first. */
bool amd_test(amd_selector *s, nir_value value);

/* Memory (amd_select_memory.c). */

/* Reads 1 to 16 words at base + offset + imm. The base is an address or a buffer descriptor in
 * SGPRs, and the offset is uniform.
 */
mir_operand amd_load_scalar(amd_selector *s, mir_operand base, mir_operand offset, uint32_t imm,
                            unsigned words);
/* Selects a load whose only source is an offset, uniform or not, from an address in SGPRs. */
void amd_select_constant_load(amd_selector *s, const nir_instr *instr, mir_operand address);
/* AMD_MEM_* for a load or a store with these nir_flags. */
uint32_t amd_cache_bits(unsigned flags, bool is_load);

/* Control flow (amd_select_flow.c). */

/* Ends the current block and goes on in a new one, which it falls into. */
void amd_start_next_block(amd_selector *s);

/* The stages' side: the ABI, inputs and outputs, helper lanes and images. */

/* Starts the first block, with MIR_OP_INPUT. */
void amd_select_begin(amd_selector *s);
/* Each is offered the instructions that the other files lack, and returns whether it took one. */
bool amd_select_abi(amd_selector *s, const nir_instr *instr);
bool amd_select_graphics(amd_selector *s, const nir_instr *instr);
bool amd_select_image(amd_selector *s, const nir_instr *instr);
/* Emits what comes before s_endpgm. */
void amd_select_end(amd_selector *s);
