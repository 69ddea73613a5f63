/* What the selector's files for the ABI, the graphics stages and images share. */
#pragma once

#include "amd/compiler/amd_nir.h"
#include "amd/compiler/amd_select_ops.h"

#define AMD_ROOT_WORDS (sizeof(shader_root) / 4)

/* The registers that a wave starts with. One that it lacks is MIR_OPERAND_UNDEF. */
struct amd_abi {
   mir_operand root[AMD_ROOT_WORDS];
   mir_operand workgroup_id[3];
   mir_operand primitive_mask;
   /* By axis of the local id, position in the vertex stage's VGPRs, or amd_fragment_input. */
   mir_operand vgprs[AMD_INPUT_COUNT];
};

struct amd_graphics {
   nir_value outputs[SHADER_SLOT_COUNT][4];
   uint8_t attributes[AMD_SLOT_POINT_COORD + 1]; /* where each slot is among the fragment inputs */

   /* The last instruction that needs helper lanes, if it is outside all control flow. */
   nir_value last_helper_use;
   bool discards, writes_memory;
   bool has_dead_lanes; /* EXEC may hold lanes that AMD_REG_LIVE_LANES does not */
};

/* A word of shader_root that amd_select_begin has allowed for. */
mir_operand amd_get_root_word(amd_selector *s, unsigned word);

/* Follows MIR_OP_INPUT in a fragment shader. */
void amd_begin_fragment(amd_selector *s);
/* Called after an instruction that may need helper lanes. They stop after the last one. */
void amd_note_helper_use(amd_selector *s);
/* Leaves only the live lanes running. This is for outside all control flow. */
void amd_stop_dead_lanes(amd_selector *s);
