/* Removes what one stage writes and the next does not need. Instructions are changed in place, to
 * nops or constants; the next rebuild drops what fed them.
 */
#include "compiler/nir/nir_passes.h"

#define NUM_VARYINGS (SHADER_MAX_VARYINGS * 4)

static void
drop_outputs(nir_shader *shader, const bool *keep, uint32_t count)
{
   for (uint32_t i = 1; i < shader->code.instrs.count; i++) {
      nir_instr *instr = &shader->code.instrs.data[i];
      if (instr->op == NIR_OP_STORE_OUTPUT && instr->imm < count && !keep[instr->imm])
         *instr = (nir_instr){.op = NIR_OP_NOP};
   }
}

static void
find_outputs(const nir_shader *vertex, const nir_instr *outputs[NUM_VARYINGS])
{
   for (uint32_t i = 1; i < vertex->code.instrs.count; i++) {
      const nir_instr *instr = &vertex->code.instrs.data[i];
      if (instr->op == NIR_OP_STORE_OUTPUT && instr->imm < NUM_VARYINGS)
         outputs[instr->imm] = nir_instr_of(vertex, instr->src[0]);
   }
}

/* A varying that is read already in the same way, and holds the same value; or else its own. */
static uint32_t
find_twin(const nir_instr *const *outputs, const uint16_t *readers, const nir_instr *input)
{
   for (uint32_t i = 0; i < input->imm; i++) {
      if (outputs[i] == outputs[input->imm] && readers[i] == input->op)
         return i;
   }
   return input->imm;
}

static void
link_inputs(nir_shader *fragment, const nir_instr *const *outputs, bool *is_read)
{
   util_arena_mark mark = util_arena_save(&fragment->job->scratch);
   const uint32_t *uses = nir_count_uses(fragment);
   uint16_t readers[NUM_VARYINGS] = {NIR_OP_NOP};
   for (uint32_t i = 1; i < fragment->code.instrs.count; i++) {
      nir_instr *instr = &fragment->code.instrs.data[i];
      bool is_input = instr->op == NIR_OP_LOAD_INPUT || instr->op == NIR_OP_LOAD_INTERPOLATED;
      if (!is_input || !uses[i] || instr->imm >= NUM_VARYINGS)
         continue;

      const nir_instr *output = outputs[instr->imm];
      if (!output || output->op == NIR_OP_UNDEF) {
         *instr = (nir_instr){.op = NIR_OP_CONST, .bit_size = instr->bit_size, .num_results = 1};
      } else if (output->op == NIR_OP_CONST && output->bit_size == instr->bit_size) {
         *instr = *output;
      } else {
         instr->imm = find_twin(outputs, readers, instr);
         readers[instr->imm] = instr->op;
         is_read[instr->imm] = true;
      }
   }
   util_arena_restore(&fragment->job->scratch, mark);
}

void
nir_link_varyings(nir_shader *vertex, nir_shader *fragment)
{
   bool is_read[NUM_VARYINGS] = {false};
   if (fragment) {
      const nir_instr *outputs[NUM_VARYINGS] = {NULL};
      find_outputs(vertex, outputs);
      link_inputs(fragment, outputs, is_read);
   }
   drop_outputs(vertex, is_read, NUM_VARYINGS);
}

void
nir_link_color_targets(nir_shader *fragment, const shader_graphics_state *state)
{
   bool keep[SHADER_MAX_COLOR_TARGETS * 4];
   for (unsigned target = 0; target < SHADER_MAX_COLOR_TARGETS; target++) {
      unsigned written = state->color_write_masks[target];
      written &= (unsigned)util_mask(util_format_channels(state->color_formats[target]));
      if ((written && (state->blend_reads_alpha >> target & 1)) ||
          (target == 0 && state->alpha_to_coverage))
         written |= 8;
      for (unsigned channel = 0; channel < 4; channel++)
         keep[target * 4 + channel] = written >> channel & 1;
   }
   drop_outputs(fragment, keep, ARRAY_SIZE(keep));
}
