/* Removes what one stage writes and the next does not need, and packs the rest. Instructions are
 * changed in place, to nops or constants; the next rebuild drops what fed them.
 */
#include "compiler/nir/nir_passes.h"

#define NUM_VARYINGS (SHADER_MAX_VARYINGS * 4)

/* Components share a slot only if they are read in the same way. */
enum {
   KIND_UNREAD,
   KIND_FLAT,
   KIND_PERSPECTIVE,
   KIND_LINEAR,
   KIND_16_BIT = 4, /* added to one of the above */
   KIND_COUNT = 8,
};

static bool
is_input(const nir_instr *instr)
{
   return (instr->op == NIR_OP_LOAD_INPUT || instr->op == NIR_OP_LOAD_INTERPOLATED) &&
          instr->imm < NUM_VARYINGS;
}

static uint8_t
kind_of(const nir_shader *fragment, const nir_instr *input)
{
   unsigned kind = KIND_FLAT;
   if (input->op == NIR_OP_LOAD_INTERPOLATED) {
      bool is_linear = nir_instr_of(fragment, input->src[0])->imm & NIR_INTERPOLATE_NO_PERSPECTIVE;
      kind = is_linear ? KIND_LINEAR : KIND_PERSPECTIVE;
   }
   return (uint8_t)(kind + (input->bit_size == 16 ? KIND_16_BIT : 0));
}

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
find_twin(const nir_instr *const *outputs, const uint8_t *kinds, const nir_instr *input,
          uint8_t kind)
{
   for (uint32_t i = 0; i < input->imm; i++) {
      if (outputs[i] == outputs[input->imm] && kinds[i] == kind)
         return i;
   }
   return input->imm;
}

static void
link_inputs(nir_shader *fragment, const nir_instr *const *outputs, uint8_t *kinds)
{
   util_arena_mark mark = util_arena_save(&fragment->job->scratch);
   const uint32_t *uses = nir_count_uses(fragment);
   for (uint32_t i = 1; i < fragment->code.instrs.count; i++) {
      nir_instr *instr = &fragment->code.instrs.data[i];
      if (!is_input(instr) || !uses[i])
         continue;

      const nir_instr *output = outputs[instr->imm];
      if (!output || output->op == NIR_OP_UNDEF) {
         *instr = (nir_instr){.op = NIR_OP_CONST, .bit_size = instr->bit_size, .num_results = 1};
      } else if (output->op == NIR_OP_CONST && output->bit_size == instr->bit_size) {
         *instr = *output;
      } else {
         uint8_t kind = kind_of(fragment, instr);
         instr->imm = find_twin(outputs, kinds, instr, kind);
         kinds[instr->imm] = kind;
      }
   }
   util_arena_restore(&fragment->job->scratch, mark);
}

/* Returns whether the new locations take fewer slots than the old. */
static bool
pack(const uint8_t *kinds, uint8_t *locations)
{
   unsigned next[KIND_COUNT] = {0}, old_slots = 0, new_slots = 0, last_slot = UINT32_MAX;
   for (unsigned i = 0; i < NUM_VARYINGS; i++) {
      if (kinds[i] == KIND_UNREAD)
         continue;
      old_slots += i / 4 != last_slot;
      last_slot = i / 4;
      if (next[kinds[i]] % 4 == 0)
         next[kinds[i]] = 4 * new_slots++;
      locations[i] = (uint8_t)next[kinds[i]]++;
   }
   return new_slots < old_slots;
}

static void
relocate(nir_shader *shader, const uint8_t *locations)
{
   bool is_vertex = shader->info.stage == SHADER_STAGE_VERTEX;
   for (uint32_t i = 1; i < shader->code.instrs.count; i++) {
      nir_instr *instr = &shader->code.instrs.data[i];
      if (is_vertex ? instr->op == NIR_OP_STORE_OUTPUT && instr->imm < NUM_VARYINGS
                    : is_input(instr))
         instr->imm = locations[instr->imm];
   }
}

static void
note_interpolation(nir_shader_info *info, const nir_shader *fragment, const uint8_t *kinds,
                   const uint8_t *locations)
{
   uint64_t *slots[KIND_16_BIT] = {NULL, &info->flat_slots, &info->perspective_slots,
                                   &info->linear_slots};
   for (unsigned i = 0; i < NUM_VARYINGS; i++) {
      if (kinds[i] != KIND_UNREAD)
         *slots[kinds[i] % KIND_16_BIT] |= UINT64_C(1) << (locations ? locations[i] : i) / 4;
   }
   for (uint32_t i = 1; info->num_clip_distances && i < fragment->code.instrs.count; i++) {
      const nir_instr *instr = &fragment->code.instrs.data[i];
      if ((instr->op == NIR_OP_LOAD_INPUT || instr->op == NIR_OP_LOAD_INTERPOLATED) &&
          instr->imm >= NUM_VARYINGS)
         *slots[kind_of(fragment, instr) % KIND_16_BIT] |= UINT64_C(1) << instr->imm / 4;
   }
}

void
nir_link_varyings(nir_shader *vertex, nir_shader *fragment)
{
   uint8_t kinds[NUM_VARYINGS] = {KIND_UNREAD}, locations[NUM_VARYINGS] = {0};
   if (fragment) {
      const nir_instr *outputs[NUM_VARYINGS] = {NULL};
      find_outputs(vertex, outputs);
      link_inputs(fragment, outputs, kinds);
   }

   bool is_read[NUM_VARYINGS];
   for (unsigned i = 0; i < NUM_VARYINGS; i++)
      is_read[i] = kinds[i] != KIND_UNREAD;
   drop_outputs(vertex, is_read, NUM_VARYINGS);
   if (!fragment)
      return;

   bool is_packed = pack(kinds, locations);
   note_interpolation(&vertex->info, fragment, kinds, is_packed ? locations : NULL);
   if (is_packed) {
      relocate(vertex, locations);
      relocate(fragment, locations);
   }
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
