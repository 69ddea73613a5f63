/* Vertex waves, and the instructions with which they give their outputs. */
#include "asahi/sim/wave.h"

#define VERTEX_ID_HALF 10
#define INSTANCE_ID_HALF 12

static void
copy_outputs(const agxsim_group *group, unsigned lane, sim_vertex *vertex)
{
   const agxsim_outputs *at = &group->draw->outputs;
   for (unsigned i = 0; i < 4; i++)
      vertex->position[i] = util_bits_float(group->outputs[i][lane]);
   for (unsigned i = 0; i < at->varying_count; i++)
      vertex->varyings[i] = group->outputs[4 + i][lane];
   for (unsigned i = 0; i < at->distance_count; i++)
      vertex->distances[i] = util_bits_float(group->outputs[at->distances + i][lane]);
   vertex->point_size = util_bits_float(group->outputs[at->point_size][lane]);
   vertex->layer = at->has_layer ? group->outputs[at->layer_and_viewport][lane] & 0xffff : 0;
   vertex->viewport = at->has_viewport ? group->outputs[at->layer_and_viewport][lane] >> 16 : 0;
}

bool
agxsim_shade_vertices(void *context, const sim_vertex_batch *batch)
{
   const agxsim_draw *draw = context;
   agxsim_group *group = agxsim_claim_worker(draw->pass->reader.submission, 0);
   if (!group)
      return false;
   group->has_turn = true;
   group->draw = draw;
   group->has_all_outputs = false;
   agxsim_poison((uint16_t *)group->outputs, (size_t)draw->outputs.count * 2 * LANES,
                 AGXSIM_POISON_OUTPUT);

   agxsim_wave *wave = agxsim_start_alone(group, &draw->pass->vertex, batch->count);
   for (unsigned lane = 0; lane < batch->count; lane++) {
      for (unsigned half = 0; half < 2; half++) {
         wave->registers[VERTEX_ID_HALF + half][lane] =
            (uint16_t)(batch->indices[lane] >> 16 * half);
         wave->registers[INSTANCE_ID_HALF + half][lane] = (uint16_t)(batch->instance >> 16 * half);
      }
   }
   if (!agxsim_run_waves(group))
      return false;
   for (unsigned lane = 0; lane < batch->count; lane++)
      copy_outputs(group, lane, batch->out[lane]);
   return true;
}

/* `invert` marks the last output. src[0] is the value, if there is one, and src[1] its index. */
static void
run_output(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_group *group = wave->group;
   if (group->has_all_outputs)
      agxsim_fault(wave, "follows the output that is marked as the last");
   group->has_all_outputs = instr->invert;
   if (!instr->src[0].halves)
      return;

   agxsim_row values, indices;
   agxsim_read(wave, instr->src[0], values);
   agxsim_read(wave, instr->src[1], indices);
   FOR_ACTIVE_LANES (lane, wave) {
      if (indices[lane] >= group->draw->outputs.count)
         agxsim_fault(wave, "writes output %u of %u", indices[lane], group->draw->outputs.count);
      group->outputs[indices[lane]][lane] = values[lane];
   }
}

bool
agxsim_decode_vertex(agxsim_decoder *d)
{
   agxsim_instr *instr = d->instr;
   bool has_value = (d->bytes[0] & 0x7f) == 0x11;
   if (!has_value && d->bytes[0] != 0x51)
      return false;
   agxsim_begin(d, has_value ? "st_var" : "no_var", run_output, 4);
   agxsim_require_stage(d, 1u << AGXSIM_VERTEX);
   agxsim_expect(d, 31, 1, 1);
   instr->invert = agxsim_take(d, 6, 2);
   instr->unit = AGXSIM_GRAPHICS;
   instr->runs_without_lanes = true;
   if (has_value) {
      unsigned index = agxsim_take_split(d, 16, 6, 26, 2);
      instr->src[0] = agxsim_register(d, agxsim_take_split(d, 9, 6, 24, 2), 2, 1);
      instr->src[1] = agxsim_take(d, 23, 1) ? (agxsim_operand){.value = (int32_t)index, .halves = 1}
                                            : agxsim_register(d, index, 1, 1);
   }
   return true;
}
