/* A vertex thread: r1 has its URB handles, and the attributes follow the pushed words, with a
 * register for each component. It ends by writing its URB entry.
 */
#include "intel/compiler/intel_abi.h"

#define HANDLES_GRF 1
#define IDS_VERTEX 2
#define IDS_INSTANCE 3

/* The slots that the fixed functions read. Distances follow, if there are any, and then varyings.
 */
enum {
   VUE_HEADER,
   VUE_POSITION,
   VUE_DISTANCES
};

void
intel_begin_vertex(intel_selector *s)
{
   intel_program *p = s->program;
   for (nir_value value = {1}; value.id < s->nir->code.instrs.count; value.id++) {
      const nir_instr *instr = intel_nir(s, value);
      if (instr->op == NIR_OP_LOAD_INPUT && s->uses[value.id])
         p->info.vs.attributes |= 1u << instr->imm / 4;
      if ((instr->op == NIR_OP_VERTEX_INDEX || instr->op == NIR_OP_INSTANCE_ID) &&
          s->uses[value.id])
         p->info.vs.reads_ids = true;
   }
   unsigned elements = (unsigned)__builtin_popcount(p->info.vs.attributes) + p->info.vs.reads_ids;
   s->abi->first_input_grf = intel_place_pushed_words(s, HANDLES_GRF + 1);
   /* The hardware reads elements in pairs, and at least one pair. */
   p->payload_grfs = s->abi->first_input_grf + 8 * DIV_ROUND_UP(MAX2(elements, 1), 2);
}

bool
intel_select_vertex(intel_selector *s, const nir_instr *instr)
{
   uint32_t before = s->program->info.vs.attributes;
   unsigned component;
   switch (instr->op) {
   case NIR_OP_LOAD_INPUT:
      before &= (uint32_t)util_mask(instr->imm / 4);
      component = instr->imm % 4;
      break;
   case NIR_OP_VERTEX_INDEX: component = IDS_VERTEX; break;
   case NIR_OP_INSTANCE_ID: component = IDS_INSTANCE; break;
   default: return false;
   }
   unsigned grf = s->abi->first_input_grf + 4 * (unsigned)__builtin_popcount(before) + component;
   intel_define(s, s->current, intel_payload_lanes(grf));
   return true;
}

static intel_arg
given_or_zero(intel_arg x)
{
   return intel_is_given(x) ? x : intel_ud(0);
}

void
intel_end_vertex(intel_selector *s)
{
   intel_shader_info *info = &s->program->info;
   intel_arg(*outputs)[4] = s->abi->outputs;
   if (s->program->input->graphics->view_mask)
      outputs[SHADER_SLOT_LAYER][0] = intel_pushed_word(s, SHADER_ROOT_WORD(view_index));
   intel_arg header[4] = {intel_ud(0), given_or_zero(outputs[SHADER_SLOT_LAYER][0]),
                          given_or_zero(outputs[SHADER_SLOT_VIEWPORT][0]),
                          given_or_zero(outputs[SHADER_SLOT_POINT_SIZE][0])};
   const intel_arg *entry[SHADER_SLOT_COUNT] = {
      [VUE_HEADER] = header, [VUE_POSITION] = outputs[SHADER_SLOT_POSITION]};
   unsigned count = VUE_DISTANCES;
   memset(info->vs.vue_slots, 0xff, sizeof(info->vs.vue_slots));
   info->vs.vue_slots[SHADER_SLOT_POSITION] = VUE_POSITION;

   info->vs.writes_point_size = intel_is_given(outputs[SHADER_SLOT_POINT_SIZE][0]);
   unsigned clipped = s->nir->info.num_clip_distances, culled = s->nir->info.num_cull_distances;
   info->vs.clip_distances = (uint8_t)util_mask(clipped);
   info->vs.cull_distances = (uint8_t)(util_mask(culled) << clipped);
   for (unsigned slot = SHADER_SLOT_CLIP_CULL0; clipped + culled && slot <= SHADER_SLOT_CLIP_CULL1;
        slot++) {
      info->vs.vue_slots[slot] = (uint8_t)count;
      entry[count++] = outputs[slot];
   }
   for (unsigned slot = 0; slot < SHADER_MAX_VARYINGS; slot++) {
      if (intel_is_written(outputs[slot])) {
         info->vs.vue_slots[slot] = (uint8_t)count;
         entry[count++] = outputs[slot];
      }
   }
   info->vs.num_vue_slots = count;

   for (unsigned slot = 0; slot < count; slot += 2) {
      intel_urb_send send = {.handles = intel_payload_grf(HANDLES_GRF),
                             .slot = slot,
                             .num_slots = MIN2(count - slot, 2),
                             .last = slot + 2 >= count};
      for (unsigned i = 0; i < send.num_slots * 4; i++)
         send.data[i] = entry[slot + i / 4][i % 4];
      intel_lower_urb_write(s->program, &send);
   }
}
