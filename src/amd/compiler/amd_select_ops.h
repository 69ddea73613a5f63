/* What the files that select arithmetic, memory access, subgroup operations and control flow share
 * with each other. amd_select.h has the part that every stage builds on.
 */
#pragma once

#include "amd/compiler/amd_select.h"

/* Copies made inside a scope of NIR are forgotten when it closes. */
amd_copy_cache *amd_copy_cache_create(util_arena *arena);
void amd_open_scope(amd_selector *s);
void amd_close_scope(amd_selector *s);

/* A copy's kind is one of these, or the amd_sdwa_select of an extracted field. */
enum {
   AMD_COPY_TO_VGPR = 16,
   AMD_COPY_TO_SGPR,
   AMD_COPY_JOINED, /* plus the upper value; `from` is the lower one, as a constant */
};

bool amd_recall_copy(amd_selector *s, mir_operand from, unsigned kind, mir_operand *to);
mir_operand amd_remember_copy(amd_selector *s, mir_operand from, unsigned kind, mir_operand to);

/* One field of a register, an amd_sdwa_select, extended to 32 bits. */
mir_operand amd_extract(amd_selector *s, mir_operand operand, unsigned select);

/* `count` bytes of one register or constant, from `byte` on. */
typedef struct amd_bytes {
   mir_operand operand;
   uint8_t byte, count;
} amd_bytes;

/* For a value of at most 32 bits, or one half of a larger one. */
amd_bytes amd_get_bytes(amd_selector *s, nir_value value, unsigned half);
void amd_define_bytes(amd_selector *s, nir_value value, amd_bytes bytes);
/* Together they are at most four bytes. */
amd_bytes amd_join_bytes(amd_selector *s, amd_bytes low, amd_bytes high);
mir_operand amd_bytes_to_bottom(amd_selector *s, amd_bytes bytes);

/* What an operation needs in the bits above an 8 or 16-bit source. */
typedef enum amd_extension {
   AMD_EXTEND_ANY,
   AMD_EXTEND_ZERO,
   AMD_EXTEND_SIGN,
} amd_extension;

/* A source with all that a vector instruction might do to it for free. */
typedef struct amd_source {
   mir_operand operand;
   uint8_t select; /* amd_sdwa_select */
   bool neg, abs;
   nir_value selected; /* a value that holds the selected field already, if there is one */
} amd_source;

static inline amd_source
amd_plain(mir_operand operand)
{
   return (amd_source){.operand = operand};
}

amd_source amd_get_int(amd_selector *s, nir_value value, amd_extension extension);
amd_source amd_get_float(amd_selector *s, nir_value value);
/* Carries out the selection, but not the float modifiers. */
mir_operand amd_resolve(amd_selector *s, amd_source source);
mir_operand amd_valu_sources(amd_selector *s, unsigned op, const amd_source *srcs,
                             uint32_t modifiers);

bool amd_can_use_sdwa(mir_instr *instr);

static inline bool
amd_in_vgpr(const amd_selector *s, nir_value value)
{
   return amd_is_vgpr(s->values[value.id].home);
}

/* The instruction behind a value, if it has that opcode and this is its only use. */
static inline const nir_instr *
amd_match(const amd_selector *s, nir_value value, nir_op op)
{
   const nir_instr *instr = amd_nir(s, value);
   return instr->op == op && s->uses[value.id] == 1 ? instr : NULL;
}

static inline bool
amd_is_const_equal(const amd_selector *s, nir_value value, uint64_t bits)
{
   return amd_is_const(s, value) && amd_const_value(s, value) == bits;
}

static inline mir_operand
amd_pair(amd_selector *s, mir_operand low, mir_operand high)
{
   unsigned file = amd_is_vgpr(low) || amd_is_vgpr(high) ? AMD_FILE_VGPR : AMD_FILE_SGPR;
   return amd_collect(s, file, (mir_operand[]){low, high}, 2);
}

mir_operand amd_half_of(amd_selector *s, mir_operand wide, unsigned half);
mir_operand amd_add64(amd_selector *s, mir_operand x, mir_operand low, mir_operand high);

/* Whether the mask's bits are known to be zero for the lanes that are inactive now. */
bool amd_lacks_inactive_lanes(const amd_selector *s, mir_operand mask);
/* Like amd_get, but it may repeat an old comparison. */
mir_operand amd_get_mask(amd_selector *s, nir_value value);
mir_operand amd_add_boolean(amd_selector *s, mir_operand x, nir_value condition);
/* Defines the current boolean as SCC, or as its opposite. */
void amd_define_from_scc(amd_selector *s, bool invert);

/* These select the current instruction, and define its value. */
void amd_select_logic(amd_selector *s, const nir_instr *instr);
void amd_select_comparison(amd_selector *s, const nir_instr *instr);
void amd_select_select(amd_selector *s, const nir_instr *instr);
void amd_select_from_bool(amd_selector *s, const nir_instr *instr);
void amd_select_int(amd_selector *s, const nir_instr *instr);
void amd_select_int64(amd_selector *s, const nir_instr *instr);
void amd_select_resize(amd_selector *s, const nir_instr *instr);
void amd_select_pack(amd_selector *s, const nir_instr *instr);
void amd_select_float(amd_selector *s, const nir_instr *instr);
void amd_select_barrier(amd_selector *s, const nir_instr *instr);
/* These return false for an instruction that is not theirs. */
bool amd_select_memory(amd_selector *s, const nir_instr *instr);
bool amd_select_subgroup(amd_selector *s, const nir_instr *instr);

typedef enum amd_pair_role {
   AMD_PAIR_NONE,
   AMD_PAIR_LOW,
   AMD_PAIR_HIGH,
   AMD_PAIR_ABSORBED, /* a product that is part of a paired sum */
} amd_pair_role;

struct amd_pairing {
   nir_value partner;
   amd_pair_role role;
};

static inline amd_pair_role
amd_pair_role_of(const amd_selector *s, nir_value value)
{
   return s->pairings ? s->pairings[value.id].role : AMD_PAIR_NONE;
}

void amd_find_pairs(amd_selector *s);
/* For arithmetic that has a role. */
void amd_select_pair(amd_selector *s);
/* Two 16-bit values in one register. */
mir_operand amd_join_values(amd_selector *s, nir_value low, nir_value high);

void amd_load_descriptors_early(amd_selector *s);
mir_operand amd_get_descriptor(amd_selector *s, const nir_instr *load);
mir_operand amd_get_constant_data(const amd_selector *s);

void amd_flow_begin(amd_selector *s);
/* Returns the position of the last instruction that it dealt with. */
uint32_t amd_select_marker(amd_selector *s, const nir_instr *instr);
bool amd_all_lanes_are_active(const amd_selector *s);
/* Whether any lane gets to the end of the shader. */
bool amd_flow_is_reachable(const amd_selector *s);

_Noreturn void amd_fail_unsupported(const amd_selector *s, const nir_instr *instr);
