/* The spiller's model of a register file: which temps are in it, and which to evict next.
 *
 * Distances are taken in layout order rather than along edges. That needs no table for each block,
 * and differs only between the arms of a branch.
 */
#include "compiler/mir/mir_spiller.h"

static void
note_use(mir_spiller *s, mir_operand src, uint32_t position)
{
   if (!mir_is_spiller_temp(s, src))
      return;
   uint32_t index = s->temps.data[src.value].end_use++;
   if (s->uses)
      s->uses[index] = position;
}

/* Counts the uses, or records them once there is an array for it. */
static void
scan_uses(mir_spiller *s)
{
   uint32_t position = 1;
   for (uint32_t b = 0; b < s->shader->blocks.count; b++, position++) {
      const mir_block *block = &s->shader->blocks.data[b];
      s->blocks[b].position = position;

      for (uint32_t i = 0; i < block->instrs.count; i++, position++) {
         mir_instr *instr = block->instrs.data[i];
         for (unsigned j = 0; j < instr->num_defs; j++) {
            if (mir_is_spiller_temp(s, instr->operands[j])) {
               s->temps.data[instr->operands[j].value].def = instr;
               s->temps.data[instr->operands[j].value].def_position = position;
            }
         }
         for (unsigned j = 0; instr->op != MIR_OP_PHI && j < instr->num_srcs; j++)
            note_use(s, mir_srcs(instr)[j], position);
      }
      for (uint32_t i = 0; i < s->live->blocks[b].phi_uses.count; i++) {
         mir_link link = s->live->blocks[b].phi_uses.data[i];
         note_use(s, mir_srcs(link.instr)[link.src], position);
      }
   }
   s->blocks[s->shader->blocks.count].position = position;
}

void
mir_find_uses(mir_spiller *s)
{
   scan_uses(s);
   uint32_t total = 0;
   for (uint32_t id = 0; id < s->temps.count; id++) {
      mir_spilled_temp *temp = &s->temps.data[id];
      uint32_t count = temp->end_use;
      temp->first_use = temp->next_use = temp->end_use = total;
      total += count;
   }
   s->uses = util_new(s->arena, uint32_t, total);
   scan_uses(s);
}

static bool
is_constant(const mir_instr *def)
{
   if (!def || def->num_defs != 1 || (def->op != MIR_OP_COPY && def->op != MIR_OP_COLLECT))
      return false;

   for (unsigned i = 1; i <= def->num_srcs; i++) {
      if (def->operands[i].kind == MIR_OPERAND_TEMP || def->operands[i].kind == MIR_OPERAND_REG)
         return false;
   }
   return true;
}

/* Where a use that a loop has passed will come again, as if the loop were unrolled; or `next`. */
static uint32_t
wrap_use(const mir_spiller *s, const mir_spilled_temp *temp, uint32_t header, uint32_t next)
{
   uint32_t start = s->blocks[header].position;
   uint32_t end = s->blocks[s->live->blocks[header].loop_end].position;
   uint32_t last = temp->next_use > temp->first_use ? s->uses[temp->next_use - 1] : 0;
   return next >= end && temp->def_position < start && last >= start ? end + last - start : next;
}

uint32_t
mir_rank(mir_spiller *s, uint32_t id, uint32_t position)
{
   mir_spilled_temp *temp = &s->temps.data[id];
   while (temp->next_use < temp->end_use && s->uses[temp->next_use] < position)
      temp->next_use++;

   const uint32_t never = MIR_RANK_FAR / 2;
   uint32_t next = temp->next_use < temp->end_use ? s->uses[temp->next_use] : never;
   uint32_t rank = next;
   if (s->loops.count) {
      uint32_t inner = util_vec_last(&s->loops);
      rank = wrap_use(s, temp, inner, next);
      if (rank == next && next >= s->blocks[s->live->blocks[inner].loop_end].position)
         rank = MIR_RANK_FAR + wrap_use(s, temp, s->loops.data[0], next);
   }

   /* A constant comes back with one move and no memory, so it goes unless it is needed soon. */
   if (is_constant(temp->def) && rank < never)
      rank += MIN2(rank - position, never / 16) * 8;
   return rank;
}

void
mir_admit(mir_spiller *s, uint32_t id, uint32_t rank)
{
   assert(!s->temps.data[id].place);
   s->pressure += mir_footprint(s, id);
   assert(s->pressure <= s->limit);
   s->residents[s->num_residents] = id;
   s->ranks[s->num_residents] = rank;
   s->temps.data[id].place = (uint16_t)++s->num_residents;
}

void
mir_evict(mir_spiller *s, uint32_t id)
{
   unsigned index = s->temps.data[id].place - 1u, last = --s->num_residents;
   s->residents[index] = s->residents[last];
   s->ranks[index] = s->ranks[last];
   s->temps.data[s->residents[index]].place = (uint16_t)(index + 1);
   s->temps.data[id].place = 0;
   s->pressure -= mir_footprint(s, id);
}

void
mir_evict_all(mir_spiller *s)
{
   for (unsigned i = 0; i < s->num_residents; i++)
      s->temps.data[s->residents[i]].place = 0;
   s->num_residents = s->pressure = 0;
}

void
mir_make_room(mir_spiller *s, unsigned units)
{
   while (s->pressure + units > s->limit) {
      uint32_t highest = MIR_RANK_PINNED;
      unsigned victim = 0;
      for (unsigned i = 0; i < s->num_residents; i++) {
         if (unlikely(s->ranks[i] > highest)) {
            highest = s->ranks[i];
            victim = i;
         }
      }
      if (highest == MIR_RANK_PINNED) {
         util_job_fail(s->shader->job, UTIL_ERROR_UNSUPPORTED,
                       "one instruction needs more than the %u registers of file '%s'", s->limit,
                       s->shader->target->files[s->file].prefix);
      }
      mir_evict(s, s->residents[victim]);
   }
}

void
mir_set_rank(mir_spiller *s, uint32_t id, uint32_t rank)
{
   if (s->temps.data[id].place)
      s->ranks[s->temps.data[id].place - 1] = rank;
}

static mir_instr *
new_fill(mir_spiller *s, uint32_t id)
{
   mir_spilled_temp *temp = &s->temps.data[id];
   mir_instr *fill;
   if (is_constant(temp->def)) {
      fill = mir_new_instr(s->shader, temp->def->op, 1, temp->def->num_srcs);
      memcpy(mir_srcs(fill), mir_srcs(temp->def), fill->num_srcs * sizeof(mir_operand));
   } else {
      fill = mir_new_instr(s->shader, MIR_OP_FILL, 1, 0);
      fill->imm[0] = id;
      temp->is_filled = true;
   }
   fill->operands[0] = mir_whole(s->shader, id);
   return fill;
}

void
mir_require(mir_spiller *s, uint32_t id, const mir_instr *beside)
{
   if (s->temps.data[id].place) {
      mir_set_rank(s, id, MIR_RANK_PINNED);
      return;
   }
   mir_make_room(s, mir_footprint(s, id));
   mir_admit(s, id, MIR_RANK_PINNED);

   mir_instr *fill = new_fill(s, id);
   if (beside)
      mir_place_beside(fill, beside);
   util_vec_push(s->arena, &s->out, fill);
}

mir_instr *
mir_new_spill(mir_spiller *s, uint32_t id, uint32_t slot_owner)
{
   mir_instr *spill = mir_new_instr(s->shader, MIR_OP_SPILL, 0, 1);
   spill->operands[0] = mir_whole(s->shader, id);
   spill->imm[0] = slot_owner;
   return spill;
}

mir_temp_list
mir_list_residents(mir_spiller *s)
{
   size_t size = s->num_residents * sizeof(uint32_t);
   return (mir_temp_list){util_memdup(s->arena, s->residents, size), s->num_residents};
}
