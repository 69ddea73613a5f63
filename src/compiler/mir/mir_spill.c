/* Spilling, after Braun and Hack (2009), with two departures.
 *
 * A temp that is ever filled is stored once, straight after its definition. So an eviction costs
 * no code, and a store is never in a deeper loop than the value's own.
 *
 * A fill defines the same temp again, and no phis are made: assignment reconciles the registers at
 * merges, as it does for split ranges. Only the residents are tracked from block to block, so the
 * time for a block is bounded by the limit, however much is live.
 */
#include <stdlib.h>

#include "compiler/mir/mir_spiller.h"

/* How far into a loop to look for values to fill before it. */
#define LOOP_LOOKAHEAD 512
/* A loop this deep keeps nothing that it does not use. That costs few fills, and keeps the
 * residents, which every block pays for, from growing with the depth.
 */
#define DEEP_LOOP 8

typedef struct candidate {
   uint32_t temp, rank;
   bool is_phi;
} candidate;

typedef struct candidates {
   UTIL_VEC(candidate) list;
   uint32_t pressure;
} candidates;

static void
add_candidate(mir_spiller *s, candidates *c, uint32_t index, uint32_t id, bool is_phi)
{
   uint32_t rank = mir_rank(s, id, s->blocks[index].position);
   util_vec_push(s->arena, &c->list, (candidate){id, rank, is_phi});
   c->pressure += mir_footprint(s, id);
   s->temps.data[id].voter = index;
   s->temps.data[id].votes = UINT32_MAX;
}

/* The live temps that every predecessor so far holds. */
static void
add_common_residents(mir_spiller *s, candidates *c, uint32_t index)
{
   const mir_block_vec *preds = &s->shader->blocks.data[index].preds[s->graph];
   mir_temp_list exit = {0};
   uint32_t num_voters = 0;

   for (uint32_t i = 0; i < preds->count; i++) {
      if (preds->data[i].index >= index)
         continue;
      exit = s->blocks[preds->data[i].index].exit;
      for (uint32_t j = 0; j < exit.count; j++) {
         mir_spilled_temp *temp = &s->temps.data[exit.data[j]];
         temp->votes = temp->voter == index ? temp->votes + 1 : 1;
         temp->voter = index;
      }
      num_voters++;
   }
   for (uint32_t j = 0; j < exit.count; j++) {
      uint32_t id = exit.data[j];
      if (s->temps.data[id].votes == num_voters && mir_is_live_in(s->live, index, s->graph, id))
         add_candidate(s, c, index, id, false);
   }
}

static void
add_loop_uses(mir_spiller *s, candidates *c, uint32_t header)
{
   unsigned budget = LOOP_LOOKAHEAD;
   for (uint32_t b = header; b < s->live->blocks[header].loop_end && budget; b++) {
      const mir_block *block = &s->shader->blocks.data[b];
      budget--;
      for (uint32_t i = mir_count_phis(block); i < block->instrs.count && budget; i++, budget--) {
         mir_instr *instr = block->instrs.data[i];
         for (unsigned j = 0; j < instr->num_srcs; j++) {
            mir_operand src = mir_srcs(instr)[j];
            if (!mir_is_spiller_temp(s, src))
               continue;
            const mir_spilled_temp *temp = &s->temps.data[src.value];
            bool is_known = temp->voter == header && temp->votes == UINT32_MAX;
            if (!is_known && mir_is_live_in(s->live, header, s->graph, src.value))
               add_candidate(s, c, header, src.value, false);
         }
      }
   }
}

/* Counts the units of a set's temps that are in this file but not resident, and gives those temps
 * to the builder if there is one.
 */
static uint32_t
find_absent(mir_spiller *s, mir_set set, mir_set_builder *builder)
{
   uint32_t units = 0;
   mir_set_difference all = mir_set_compare(set, (mir_set){0});
   for (uint32_t member; mir_set_next(&all, &member);) {
      uint32_t id = s->live->members[s->graph].data[member];
      if (s->live->temps.data[id].file != s->file || s->temps.data[id].place)
         continue;
      units += mir_footprint(s, id);
      if (builder)
         mir_set_builder_add(s->arena, builder, member);
   }
   return units;
}

static int
compare_candidates(const void *left, const void *right)
{
   const candidate *a = left, *b = right;
   return (a->rank != b->rank ? a->rank < b->rank : a->temp < b->temp) ? -1 : 1;
}

/* Drops the candidates that are needed last until the rest fit, and until the loop that starts
 * here has gained `excess` units from values that it does not use.
 */
static void
trim_candidates(mir_spiller *s, candidates *c, int64_t excess)
{
   if (c->pressure <= s->limit && excess <= 0)
      return;

   if (c->list.count)
      qsort(c->list.data, c->list.count, sizeof(candidate), compare_candidates);
   for (uint32_t i = c->list.count; i--;) {
      candidate it = c->list.data[i];
      if (c->pressure > s->limit || (excess > 0 && it.rank >= MIR_RANK_FAR && !it.is_phi)) {
         c->pressure -= mir_footprint(s, it.temp);
         excess -= mir_footprint(s, it.temp);
         s->temps.data[it.temp].is_memory_only |= it.is_phi;
         c->list.data[i] = util_vec_last(&c->list);
         c->list.count--;
      }
   }
}

static void
choose_entry(mir_spiller *s, candidates *c, uint32_t index)
{
   mir_spilled_block *info = &s->blocks[index];
   c->list.count = c->pressure = 0;
   mir_evict_all(s);
   add_common_residents(s, c, index);

   int64_t excess = 0;
   if (s->live->blocks[index].loop_end) {
      add_loop_uses(s, c, index);
      uint32_t left_out = find_absent(s, s->live->blocks[index].in[s->graph], NULL) - c->pressure;
      excess =
         s->loops.count > DEEP_LOOP ? s->limit : (int64_t)info->loop_demand - left_out - s->limit;
   }
   for (uint32_t i = 0; i < info->num_phis; i++) {
      if (mir_is_spiller_temp(s, info->phis[i]->operands[0]))
         add_candidate(s, c, index, info->phis[i]->operands[0].value, true);
   }
   trim_candidates(s, c, excess);
}

static void
admit_candidates(mir_spiller *s, const candidates *c, bool phis)
{
   for (uint32_t i = 0; i < c->list.count; i++) {
      if (c->list.data[i].is_phi == phis)
         mir_admit(s, c->list.data[i].temp, c->list.data[i].rank);
   }
}

static void
enter_block(mir_spiller *s, candidates *c, uint32_t index)
{
   mir_spilled_block *info = &s->blocks[index];
   mir_live_block *live = &s->live->blocks[index];
   const mir_block_vec *preds = &s->shader->blocks.data[index].preds[s->graph];

   choose_entry(s, c, index);
   admit_candidates(s, c, false);
   if (live->loop_end) {
      /* What the next liveness analysis takes on trust. */
      mir_set_builder *builder = &s->live->builders[s->graph];
      find_absent(s, live->in[s->graph], builder);
      live->in[s->graph] = mir_set_toggle(s->arena, live->in[s->graph], builder);
   }
   if (live->loop_end || info->num_phis) {
      info->entry = mir_list_residents(s);
      for (uint32_t slot = 0; slot < preds->count; slot++) {
         if (preds->data[slot].index < index)
            mir_spill_edge(s, index, slot);
      }
      mir_evict_all(s);
      admit_candidates(s, c, false);
   }
   admit_candidates(s, c, true);
}

/* The room that an instruction needs beyond what its sources take. */
static unsigned
extra_units(const mir_spiller *s, mir_instr *instr)
{
   unsigned defined = 0, early = 0, freed = 0;
   for (unsigned i = 0; i < instr->num_defs + instr->num_srcs; i++) {
      mir_operand operand = instr->operands[i];
      if (!mir_is_spiller_temp(s, operand))
         continue;
      unsigned units = mir_footprint(s, operand.value);
      bool dies = operand.flags & MIR_OPERAND_KILL;
      if (i >= instr->num_defs)
         freed += dies ? units : 0;
      else if (!dies || !mir_is_pseudo_copy(instr))
         defined += units;
      if ((operand.flags & (MIR_OPERAND_EARLY | MIR_OPERAND_TIED)) == MIR_OPERAND_EARLY)
         early += units;
   }
   return MAX2(early + freed, defined) - freed + mir_fixed_slack(s->live, instr, s->file);
}

static void
spill_instr(mir_spiller *s, mir_instr *instr, uint32_t position)
{
   const mir_operand *srcs = mir_srcs(instr);
   for (unsigned i = 0; i < instr->num_srcs; i++) {
      if (mir_is_spiller_temp(s, srcs[i]))
         mir_set_rank(s, srcs[i].value, MIR_RANK_PINNED);
   }
   for (unsigned i = 0; i < instr->num_srcs; i++) {
      if (mir_is_spiller_temp(s, srcs[i]))
         mir_require(s, srcs[i].value, instr);
   }
   mir_make_room(s, extra_units(s, instr));

   for (unsigned i = 0; i < instr->num_srcs; i++) {
      if (mir_is_spiller_temp(s, srcs[i]) && (srcs[i].flags & MIR_OPERAND_KILL))
         mir_evict(s, srcs[i].value);
      else if (mir_is_spiller_temp(s, srcs[i]))
         mir_set_rank(s, srcs[i].value, mir_rank(s, srcs[i].value, position + 1));
   }
   for (unsigned i = 0; i < instr->num_defs; i++) {
      mir_operand def = instr->operands[i];
      if (mir_is_spiller_temp(s, def) && !(def.flags & MIR_OPERAND_KILL))
         mir_admit(s, def.value, mir_rank(s, def.value, position + 1));
   }
}

/* The old array stays intact, since the block's record of its phis points into it. */
static void
replace_instrs(mir_spiller *s, mir_block *block)
{
   size_t size = s->out.count * sizeof(mir_instr *);
   block->instrs.data = util_memdup(&s->shader->job->arena, s->out.data, size);
   block->instrs.count = block->instrs.capacity = s->out.count;
}

static void
spill_block(mir_spiller *s, candidates *c, uint32_t index)
{
   mir_block *block = &s->shader->blocks.data[index];
   mir_spilled_block *info = &s->blocks[index];
   info->phis = block->instrs.data;
   info->num_phis = mir_count_phis(block);
   enter_block(s, c, index);

   s->out.count = 0;
   for (uint32_t i = 0; i < block->instrs.count; i++) {
      mir_instr *instr = block->instrs.data[i];
      if (i >= info->num_phis)
         spill_instr(s, instr, info->position + i);
      else if (s->temps.data[instr->operands[0].value].is_memory_only)
         continue;
      util_vec_push(s->arena, &s->out, instr);
   }
   replace_instrs(s, block);
   info->exit = mir_list_residents(s);
}

/* Called once the last block of a loop is done. */
static void
close_loop(mir_spiller *s, uint32_t header)
{
   const mir_block_vec *preds = &s->shader->blocks.data[header].preds[s->graph];
   for (uint32_t slot = 0; slot < preds->count; slot++) {
      if (preds->data[slot].index >= header)
         mir_spill_edge(s, header, slot);
   }
}

static bool
loop_ends_at(const mir_spiller *s, uint32_t index)
{
   return s->loops.count && s->live->blocks[util_vec_last(&s->loops)].loop_end <= index + 1;
}

static void
measure_loops(mir_spiller *s)
{
   for (uint32_t index = 0; index < s->shader->blocks.count; index++) {
      if (s->live->blocks[index].loop_end)
         util_vec_push(s->arena, &s->loops, index);

      uint32_t demand = s->live->blocks[index].demand[s->file];
      while (s->loops.count) {
         mir_spilled_block *header = &s->blocks[util_vec_last(&s->loops)];
         demand = header->loop_demand = MAX2(header->loop_demand, demand);
         if (!loop_ends_at(s, index))
            break;
         s->loops.count--;
      }
   }
}

static void
store_definitions(mir_spiller *s, const mir_instr *instr, uint16_t section)
{
   for (unsigned i = 0; i < instr->num_defs; i++) {
      mir_operand def = instr->operands[i];
      if (!mir_is_spiller_temp(s, def) || !s->temps.data[def.value].is_filled ||
          s->temps.data[def.value].def != instr)
         continue;
      mir_instr *spill = mir_new_spill(s, def.value, def.value);
      mir_place_beside(spill, instr);
      spill->flags |= section;
      util_vec_push(s->arena, &s->out, spill);
   }
}

static void
insert_stores(mir_spiller *s, mir_block *block)
{
   uint32_t first = mir_first_place(block, s->graph);
   s->out.count = 0;
   for (uint32_t i = 0; i < first; i++)
      util_vec_push(s->arena, &s->out, block->instrs.data[i]);
   for (uint32_t i = 0; i < first; i++)
      store_definitions(s, block->instrs.data[i], s->graph == MIR_LINEAR ? MIR_INSTR_ENTRY : 0);

   for (uint32_t i = first; i < block->instrs.count; i++) {
      util_vec_push(s->arena, &s->out, block->instrs.data[i]);
      store_definitions(s, block->instrs.data[i], 0);
   }
   if (s->out.count != block->instrs.count)
      replace_instrs(s, block);
}

void
mir_spill(mir_liveness *live, unsigned file, unsigned limit)
{
   if (live->demand[file] <= limit)
      return;

   mir_shader *shader = live->shader;
   mir_spiller s = {.shader = shader, .live = live, .arena = live->arena, .file = file};
   s.limit = limit;
   s.graph = shader->target->files[file].graph;
   if (s.graph == MIR_LINEAR)
      mir_open_edge_blocks(live);

   s.blocks = util_znew(s.arena, mir_spilled_block, shader->blocks.count + 1);
   s.temps.data = util_znew(s.arena, mir_spilled_temp, shader->temps.count);
   s.temps.count = s.temps.capacity = shader->temps.count;
   mir_find_uses(&s);
   measure_loops(&s);

   candidates c = {0};
   for (uint32_t index = 0; index < shader->blocks.count; index++) {
      if (live->blocks[index].loop_end)
         util_vec_push(s.arena, &s.loops, index);
      if (live->blocks[index].on_graph[s.graph])
         spill_block(&s, &c, index);
      while (loop_ends_at(&s, index))
         close_loop(&s, util_vec_pop(&s.loops));
   }
   for (uint32_t index = 0; index < shader->blocks.count; index++)
      insert_stores(&s, &shader->blocks.data[index]);

   mir_refresh_liveness(live);
   mir_assign_slots(live, file);
}

static unsigned
least_for_instr(const mir_liveness *live, const mir_instr *instr, unsigned file)
{
   unsigned count = instr->op == MIR_OP_PHI ? 1 : instr->num_defs + instr->num_srcs;
   unsigned units = mir_fixed_slack(live, instr, file), fixed_end = 0;

   for (unsigned i = 0; i < count; i++) {
      mir_operand operand = instr->operands[i];
      if (operand.kind != MIR_OPERAND_TEMP || operand.file != file)
         continue;
      bool is_repeat = false;
      for (unsigned j = instr->num_defs; j < i; j++)
         is_repeat |= instr->operands[j].kind == MIR_OPERAND_TEMP &&
                      instr->operands[j].value == operand.value;
      units += is_repeat ? 0 : live->temps.data[operand.value].footprint;

      if (operand.flags & MIR_OPERAND_FIXED) {
         unsigned first = live->shader->target->files[file].first_reg;
         fixed_end = MAX2(fixed_end, operand.reg + operand.size - first);
      }
   }
   return MAX2(units, fixed_end);
}

unsigned
mir_least_demand(const mir_liveness *live, unsigned file)
{
   unsigned least = 0;
   for (uint32_t b = 0; b < live->shader->blocks.count; b++) {
      const mir_block *block = &live->shader->blocks.data[b];
      for (uint32_t i = 0; i < block->instrs.count; i++) {
         unsigned units = least_for_instr(live, block->instrs.data[i], file);
         least = MAX2(least, units);
      }
   }
   return MIN2(least, live->demand[file]);
}

unsigned
mir_cap_limit(const mir_liveness *live, unsigned file, unsigned limit, unsigned cap)
{
   if (!cap || cap >= limit)
      return limit;

   unsigned alignment = live->shader->target->files[file].max_alignment;
   unsigned least = (unsigned)util_align(mir_least_demand(live, file), alignment);
   return MIN2(limit, MAX2(least, cap - cap % alignment));
}
