/* The spiller's code on an edge: it stores the phis that live in memory, then fills what the
 * successor expects in registers.
 */
#include "compiler/mir/mir_spiller.h"

/* Ranks on an edge, where distances no longer matter. */
enum {
   RANK_NEEDED = 1,
   RANK_UNNEEDED
};

typedef struct edge {
   mir_spiller *s;
   const mir_spilled_block *succ;
   uint32_t slot;
} edge;

static bool
is_memory_phi(const mir_spiller *s, const mir_instr *phi)
{
   return mir_is_spiller_temp(s, phi->operands[0]) &&
          s->temps.data[phi->operands[0].value].is_memory_only;
}

static uint32_t
new_temp(mir_spiller *s, unsigned size)
{
   util_vec_push(s->arena, &s->temps, (mir_spilled_temp){.is_memory_only = true});
   return mir_liveness_new_temp(s->live, s->file, size).value;
}

static void
store(mir_spiller *s, uint32_t id, uint32_t slot_owner)
{
   uint16_t place = s->temps.data[id].place;
   uint32_t rank = place ? s->ranks[place - 1] : RANK_UNNEEDED;
   mir_require(s, id, NULL);
   mir_instr *spill = mir_new_spill(s, id, slot_owner);
   util_vec_push(s->arena, &s->out, spill);
   mir_set_rank(s, id, rank);
}

/* Phis are assigned all at once. If one reads another whose slot this edge overwrites, it is given
 * a copy of that slot to read.
 */
static void
save_overwritten_sources(const edge *e)
{
   mir_spiller *s = e->s;
   for (uint32_t i = 0; i < e->succ->num_phis; i++) {
      mir_instr *phi = e->succ->phis[i];
      if (!mir_is_spiller_temp(s, phi->operands[0]))
         continue;
      mir_operand *src = &mir_srcs(phi)[e->slot];
      if (src->kind != MIR_OPERAND_TEMP || src->value == phi->operands[0].value)
         continue;

      const mir_spilled_temp *temp = &s->temps.data[src->value];
      if (temp->is_memory_only && temp->def_position - e->succ->position < e->succ->num_phis) {
         uint32_t copy = new_temp(s, src->size);
         store(s, src->value, copy);
         src->value = copy;
      }
   }
}

static void
store_constant(mir_spiller *s, mir_operand constant, uint32_t slot_owner)
{
   uint32_t id = new_temp(s, constant.size);
   mir_make_room(s, mir_footprint(s, id));
   mir_instr *copy = mir_new_copy(s->shader, mir_whole(s->shader, id), constant);
   mir_instr *spill = mir_new_spill(s, id, slot_owner);
   util_vec_push(s->arena, &s->out, copy);
   util_vec_push(s->arena, &s->out, spill);
}

/* The sources that are resident go first, since making room for the others may evict them. Even an
 * undefined one is stored, because a slot's life starts at its first store.
 */
static void
store_memory_phis(const edge *e)
{
   mir_spiller *s = e->s;
   mir_instr_vec later = {0};
   for (uint32_t i = 0; i < e->succ->num_phis; i++) {
      mir_instr *phi = e->succ->phis[i];
      if (!is_memory_phi(s, phi))
         continue;
      mir_operand src = mir_srcs(phi)[e->slot];
      uint32_t def = phi->operands[0].value;
      if (src.kind == MIR_OPERAND_TEMP && src.value == def)
         continue;
      if (src.kind == MIR_OPERAND_TEMP && s->temps.data[src.value].place)
         store(s, src.value, def);
      else
         util_vec_push(s->arena, &later, phi);
   }

   for (uint32_t i = 0; i < later.count; i++) {
      mir_operand def = later.data[i]->operands[0], src = mir_srcs(later.data[i])[e->slot];
      if (src.kind == MIR_OPERAND_TEMP)
         store(s, src.value, def.value);
      else
         store_constant(s, mir_const(src.value, def.size), def.value);
   }
}

/* Applies a step to each temp that must be resident at the end of the edge. */
static void
for_each_needed(const edge *e, void (*step)(mir_spiller *s, uint32_t id))
{
   for (uint32_t i = 0; i < e->succ->entry.count; i++)
      step(e->s, e->succ->entry.data[i]);

   for (uint32_t i = 0; i < e->succ->num_phis; i++) {
      mir_instr *phi = e->succ->phis[i];
      if (mir_is_spiller_temp(e->s, phi->operands[0]) && !is_memory_phi(e->s, phi) &&
          mir_srcs(phi)[e->slot].kind == MIR_OPERAND_TEMP)
         step(e->s, mir_srcs(phi)[e->slot].value);
   }
}

static void
prefer(mir_spiller *s, uint32_t id)
{
   mir_set_rank(s, id, RANK_NEEDED);
}

static void
pin(mir_spiller *s, uint32_t id)
{
   mir_set_rank(s, id, MIR_RANK_PINNED);
}

static void
require(mir_spiller *s, uint32_t id)
{
   mir_require(s, id, NULL);
}

void
mir_spill_edge(mir_spiller *s, uint32_t succ, uint32_t slot)
{
   mir_block_id pred = s->shader->blocks.data[succ].preds[s->graph].data[slot];
   mir_temp_list exit = s->blocks[pred.index].exit;
   edge e = {s, &s->blocks[succ], slot};

   mir_evict_all(s);
   for (uint32_t i = 0; i < exit.count; i++)
      mir_admit(s, exit.data[i], RANK_UNNEEDED);

   s->out.count = 0;
   for_each_needed(&e, prefer);
   save_overwritten_sources(&e);
   store_memory_phis(&e);
   for_each_needed(&e, pin);
   for_each_needed(&e, require);

   for (uint32_t i = 0; i < s->out.count; i++)
      mir_insert_last(s->shader, mir_get_block(s->shader, pred), s->graph, s->out.data[i]);
}
