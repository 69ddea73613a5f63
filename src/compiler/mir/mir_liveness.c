/* Liveness: one backward walk sets kill flags, drops dead code and measures demand.
 *
 * A back edge needs its header's set before the walk gets there. In SSA, a walk that ignores back
 * edges finds all of that set except what the enclosing loop's header adds (Boissinot et al. 2011),
 * so each outermost loop gets one such survey first. Nothing is iterated, whatever the nesting.
 */
#include "compiler/mir/mir_liveness.h"

#include "util/bitset.h"

typedef struct insertion {
   uint32_t before;
   mir_instr *instr;
} insertion;

typedef struct walk {
   mir_liveness *live;
   mir_shader *shader;
   mir_live_temp *temps;
   mir_set sets[MIR_GRAPH_COUNT]; /* what was live at the last boundary */
   UTIL_VEC(uint32_t) touched;    /* temps that may have changed since */
   uint32_t pressure[MIR_MAX_FILES], peak[MIR_MAX_FILES];
   uint64_t read_regs[UTIL_BITSET_WORDS(MIR_MAX_REGS + 64)]; /* outside the files */
   UTIL_VEC(insertion) insertions;                           /* from the block's end */
} walk;

#define CONSTRAINTS (MIR_OPERAND_FIXED | MIR_OPERAND_TIED | MIR_OPERAND_EARLY)

static void
describe_new_temps(mir_liveness *live)
{
   const mir_shader *shader = live->shader;
   util_vec_reserve(live->arena, &live->temps, shader->temps.count - live->temps.count);

   for (uint32_t id = live->temps.count; id < shader->temps.count; id++) {
      unsigned file = shader->temps.data[id].file, size = shader->temps.data[id].size;
      if (size > 1) {
         size = (unsigned)util_align(size, mir_alignment(&shader->target->files[file], size));
         live->largest_footprint[file] = (uint8_t)MAX2(live->largest_footprint[file], size);
      }
      live->temps.data[id] = (mir_live_temp){.footprint = (uint8_t)size, .file = (uint8_t)file};
   }
   live->temps.count = shader->temps.count;
}

mir_operand
mir_liveness_new_temp(mir_liveness *live, unsigned file, unsigned size)
{
   mir_operand temp = mir_new_temp(live->shader, file, size);
   describe_new_temps(live);
   return temp;
}

static ALWAYS_INLINE void
add_pressure(walk *w, unsigned file, unsigned units)
{
   w->pressure[file] += units;
   w->peak[file] = MAX2(w->peak[file], w->pressure[file]);
}

/* Says whether the temp was dead after this use. */
static ALWAYS_INLINE bool
use(walk *w, uint32_t id)
{
   mir_live_temp *temp = &w->temps[id];
   if (temp->is_live)
      return false;

   temp->is_live = true;
   add_pressure(w, temp->file, temp->footprint);
   util_vec_push(w->live->arena, &w->touched, id);
   return true;
}

static ALWAYS_INLINE void
define(walk *w, uint32_t id)
{
   mir_live_temp *temp = &w->temps[id];
   if (!temp->is_live)
      return;

   temp->is_live = false;
   w->pressure[temp->file] -= temp->footprint;
   if (temp->in_set)
      util_vec_push(w->live->arena, &w->touched, id);
}

/* Brings the sets up to date with the temps. */
static void
record_sets(walk *w, mir_set sets[MIR_GRAPH_COUNT])
{
   mir_liveness *live = w->live;
   for (uint32_t i = 0; i < w->touched.count; i++) {
      mir_live_temp *temp = &w->temps[w->touched.data[i]];
      if (temp->is_live == temp->in_set)
         continue;

      mir_graph graph = w->shader->target->files[temp->file].graph;
      if (!temp->member) {
         temp->member = live->members[graph].count;
         util_vec_push(live->arena, &live->members[graph], w->touched.data[i]);
      }
      temp->in_set = temp->is_live;
      mir_set_builder_add(live->arena, &live->builders[graph], temp->member);
   }
   w->touched.count = 0;

   for (unsigned graph = 0; graph < MIR_GRAPH_COUNT; graph++) {
      if (live->builders[graph].words.count)
         w->sets[graph] = mir_set_toggle(live->arena, w->sets[graph], &live->builders[graph]);
      sets[graph] = w->sets[graph];
   }
}

/* Brings the temps up to date with a set. */
static void
load_set(walk *w, unsigned graph, mir_set set)
{
   mir_set_difference changes = mir_set_compare(w->sets[graph], set);
   for (uint32_t member; mir_set_next(&changes, &member);) {
      mir_live_temp *temp = &w->temps[w->live->members[graph].data[member]];
      temp->is_live = temp->in_set = !temp->in_set;
      w->pressure[temp->file] += temp->is_live ? temp->footprint : -temp->footprint;
   }
   w->sets[graph] = set;
}

static void
start_at_end(walk *w, const mir_block *block, mir_live_block *info, bool is_final)
{
   mir_liveness *live = w->live;
   for (unsigned graph = 0; graph < MIR_GRAPH_COUNT; graph++) {
      if (!info->on_graph[graph])
         continue;
      mir_set out = {0};
      for (uint32_t i = 0; i < block->succs[graph].count; i++) {
         mir_set in = live->blocks[block->succs[graph].data[i].index].in[graph];
         out = i ? mir_set_union(live->arena, out, in) : in;
      }
      load_set(w, graph, out);
   }
   memcpy(w->peak, w->pressure, sizeof(w->peak));
   memset(w->read_regs, 0, sizeof(w->read_regs));

   for (uint32_t i = 0; i < info->phi_uses.count; i++) {
      mir_link link = info->phi_uses.data[i];
      bool was_dropped = link.instr->operands[0].flags & MIR_OPERAND_KILL;
      if (!was_dropped && use(w, mir_srcs(link.instr)[link.src].value) && is_final)
         util_vec_push(live->arena, &live->links, link);
   }
   record_sets(w, info->out);
}

static ALWAYS_INLINE void
mark_regs(walk *w, mir_instr *instr, mir_operand operand, bool is_read)
{
   for (int reg = operand.reg; reg < operand.reg + operand.size; reg++) {
      if (!is_read && util_bitset_test(w->read_regs, reg))
         instr->flags |= MIR_INSTR_FEEDS_REG;
      if (is_read)
         util_bitset_set(w->read_regs, reg);
      else
         util_bitset_clear(w->read_regs, reg);
   }
}

static ALWAYS_INLINE bool
is_dead(const walk *w, const mir_instr *instr)
{
   for (unsigned i = 0; i < instr->num_defs; i++) {
      mir_operand def = instr->operands[i];
      if (def.kind == MIR_OPERAND_TEMP && w->temps[def.value].is_live)
         return false;
      for (unsigned unit = 0; def.kind == MIR_OPERAND_REG && unit < def.size; unit++) {
         if (instr->op == MIR_OP_COPY || util_bitset_test(w->read_regs, def.reg + unit))
            return false;
      }
   }
   if (instr->op < MIR_OP_FIRST_TARGET)
      return instr->op != MIR_OP_INPUT && instr->op != MIR_OP_SPILL;
   return instr->flags & MIR_INSTR_PURE;
}

/* Whether a tied or fixed source is a temp that the instruction may have to itself. */
static bool
can_take_source(const walk *w, mir_instr *instr, const mir_operand *src, unsigned file)
{
   if (src->kind != MIR_OPERAND_TEMP || src->file != file || w->temps[src->value].is_live ||
       src->size != w->shader->temps.data[src->value].size)
      return false;

   for (unsigned i = 0; i < instr->num_srcs; i++) {
      const mir_operand *other = &mir_srcs(instr)[i];
      if (other != src && other->kind == MIR_OPERAND_TEMP && other->value == src->value)
         return false;
   }
   return true;
}

/* Leaves each tied or fixed source a whole temp that dies here and appears once. */
static void
isolate_sources(walk *w, mir_instr *instr, uint32_t place)
{
   for (unsigned i = 0; i < instr->num_srcs; i++) {
      mir_operand *src = &mir_srcs(instr)[i];
      bool is_tied = (src->flags & MIR_OPERAND_TIED) && instr->operands[0].kind == MIR_OPERAND_TEMP;
      bool is_fixed = (src->flags & MIR_OPERAND_FIXED) && src->kind == MIR_OPERAND_TEMP;
      unsigned file = is_tied ? instr->operands[0].file : src->file;
      if (!(is_tied || is_fixed) || can_take_source(w, instr, src, file))
         continue;

      mir_operand temp = mir_liveness_new_temp(w->live, file, src->size);
      w->temps = w->live->temps.data;
      mir_instr *copy = mir_new_copy(w->shader, temp, *src);
      mir_place_beside(copy, instr);
      util_vec_push(w->live->arena, &w->insertions, (insertion){place, copy});
      temp.flags = src->flags;
      temp.reg = src->reg;
      *src = temp;
   }
}

unsigned
mir_fixed_slack(const mir_liveness *live, const mir_instr *instr, unsigned file)
{
   /* Packing round a fixed operand can leave a gap on each side, and it shares with nothing. */
   unsigned largest = MAX2(live->largest_footprint[file], 1);
   unsigned gaps = largest - 1 + mir_alignment(&live->shader->target->files[file], largest) - 1;
   unsigned slack = 0;
   for (unsigned i = 0; instr->op != MIR_OP_INPUT && i < instr->num_defs + instr->num_srcs; i++) {
      mir_operand operand = instr->operands[i];
      if (operand.kind == MIR_OPERAND_TEMP && operand.file == file &&
          (operand.flags & MIR_OPERAND_FIXED))
         slack += operand.size + gaps;
   }
   return slack;
}

/* Called with the sources live, and with `after` as the pressure that the definitions made. */
static void
measure_constraints(walk *w, const mir_instr *instr, const uint32_t *after)
{
   uint32_t before[MIR_MAX_FILES];
   memcpy(before, w->pressure, sizeof(before));
   unsigned fixed_files = 0;

   for (unsigned i = 0; i < instr->num_defs + instr->num_srcs; i++) {
      mir_operand operand = instr->operands[i];
      if (operand.kind != MIR_OPERAND_TEMP)
         continue;
      if ((operand.flags & (MIR_OPERAND_EARLY | MIR_OPERAND_TIED)) == MIR_OPERAND_EARLY)
         before[operand.file] += w->temps[operand.value].footprint;
      if (operand.flags & MIR_OPERAND_FIXED) {
         unsigned first = w->shader->target->files[operand.file].first_reg;
         w->peak[operand.file] = MAX2(w->peak[operand.file], operand.reg + operand.size - first);
         fixed_files |= 1u << operand.file;
      }
   }
   for (unsigned file = 0; file < w->shader->target->num_files; file++) {
      unsigned slack = fixed_files >> file & 1 ? mir_fixed_slack(w->live, instr, file) : 0;
      w->peak[file] = MAX2(w->peak[file], MAX2(before[file], after[file]) + slack);
   }
}

static ALWAYS_INLINE void
set_kill(mir_operand *operand, bool kill)
{
   operand->flags = (operand->flags & ~MIR_OPERAND_KILL) | (kill ? MIR_OPERAND_KILL : 0);
}

/* An unread definition still takes a register for a moment, unless it is a copy's. */
static ALWAYS_INLINE void
flag_definitions(walk *w, mir_instr *instr)
{
   for (unsigned i = 0; i < instr->num_defs; i++) {
      mir_operand *def = &instr->operands[i];
      if (def->kind != MIR_OPERAND_TEMP)
         continue;
      set_kill(def, !w->temps[def->value].is_live);
      if (unlikely(def->flags & MIR_OPERAND_KILL) && !mir_is_pseudo_copy(instr))
         use(w, def->value);
   }
}

static ALWAYS_INLINE void
pass_operands(walk *w, mir_instr *instr)
{
   unsigned num_defs = instr->num_defs;
   unsigned count = num_defs + (instr->op == MIR_OP_PHI ? 0 : instr->num_srcs);
   mir_operand *operands = instr->operands;

   for (unsigned i = 0; i < num_defs; i++) {
      if (operands[i].kind == MIR_OPERAND_TEMP)
         define(w, operands[i].value);
      else if (operands[i].kind == MIR_OPERAND_REG)
         mark_regs(w, instr, operands[i], false);
   }
   for (unsigned i = num_defs; i < count; i++) {
      if (operands[i].kind == MIR_OPERAND_TEMP)
         set_kill(&operands[i], use(w, operands[i].value));
      else if (operands[i].kind == MIR_OPERAND_REG)
         mark_regs(w, instr, operands[i], true);
   }
}

static void
add_link(walk *w, mir_instr *instr)
{
   util_vec_push(w->live->arena, &w->live->links, (mir_link){.instr = instr});
}

static NOINLINE void
pass_constrained(walk *w, mir_instr *instr, uint32_t place)
{
   uint32_t first_copy = w->insertions.count;
   isolate_sources(w, instr, place);

   uint32_t after[MIR_MAX_FILES];
   flag_definitions(w, instr);
   memcpy(after, w->pressure, sizeof(after));
   pass_operands(w, instr);
   measure_constraints(w, instr, after);
   add_link(w, instr);

   for (uint32_t i = first_copy; i < w->insertions.count; i++) {
      pass_operands(w, w->insertions.data[i].instr);
      add_link(w, w->insertions.data[i].instr);
   }
}

static ALWAYS_INLINE bool
is_constrained(const mir_instr *instr)
{
   unsigned flags = 0;
   for (unsigned i = 0; i < instr->num_defs + instr->num_srcs; i++)
      flags |= instr->operands[i].flags;
   return flags & CONSTRAINTS;
}

static void
apply_insertions(walk *w, mir_instr_vec *instrs)
{
   util_vec_reserve(&w->shader->job->arena, instrs, w->insertions.count);
   uint32_t from = instrs->count;
   uint32_t to = instrs->count += w->insertions.count;

   for (uint32_t i = 0; i < w->insertions.count; i++) {
      while (from > w->insertions.data[i].before)
         instrs->data[--to] = instrs->data[--from];
      instrs->data[--to] = w->insertions.data[i].instr;
   }
   w->insertions.count = 0;
}

static void
close_gaps(mir_instr_vec *instrs)
{
   uint32_t count = 0;
   for (uint32_t i = 0; i < instrs->count; i++) {
      instrs->data[count] = instrs->data[i];
      count += instrs->data[i] != NULL;
   }
   instrs->count = count;
}

static ALWAYS_INLINE void
walk_block(walk *w, uint32_t index, bool is_final)
{
   mir_block *block = &w->shader->blocks.data[index];
   mir_live_block *info = &w->live->blocks[index];
   start_at_end(w, block, info, is_final);

   bool has_gaps = false;
   for (uint32_t i = block->instrs.count; i--;) {
      mir_instr *instr = block->instrs.data[i];
      if (unlikely(is_dead(w, instr))) {
         if (instr->op == MIR_OP_PHI)
            instr->operands[0].flags |= MIR_OPERAND_KILL;
         block->instrs.data[i] = NULL;
         has_gaps = true;
      } else if (!is_final) {
         pass_operands(w, instr);
      } else if (unlikely(is_constrained(instr))) {
         pass_constrained(w, instr, i);
      } else {
         flag_definitions(w, instr);
         pass_operands(w, instr);
         if (mir_is_pseudo_copy(instr))
            add_link(w, instr);
      }
   }
   if (w->insertions.count)
      apply_insertions(w, &block->instrs);
   if (has_gaps)
      close_gaps(&block->instrs);

   record_sets(w, info->in);
   for (unsigned file = 0; is_final && file < MIR_MAX_FILES; file++) {
      info->entry_pressure[file] = w->pressure[file];
      info->demand[file] = w->peak[file];
      w->live->demand[file] = MAX2(w->live->demand[file], w->peak[file]);
   }
}

/* Finds the set at every header of an outermost loop. */
static void
survey_loop(walk *w, uint32_t first, uint32_t end)
{
   mir_liveness *live = w->live;
   for (uint32_t index = end; index-- > first;)
      walk_block(w, index, false);

   UTIL_VEC(const mir_live_block *) open = {0};
   for (uint32_t index = first; index < end; index++) {
      mir_live_block *info = &live->blocks[index];
      if (!info->loop_end)
         continue;
      while (open.count && util_vec_last(&open)->loop_end <= index)
         open.count--;
      for (unsigned graph = 0; graph < MIR_GRAPH_COUNT; graph++) {
         if (open.count && util_vec_last(&open)->on_graph[graph]) {
            mir_set outer = util_vec_last(&open)->in[graph];
            info->in[graph] = mir_set_union(live->arena, info->in[graph], outer);
         }
      }
      util_vec_push(live->arena, &open, info);
   }
}

static bool
touches_graph(const mir_shader *shader, const mir_block *block, mir_graph graph)
{
   if (block->preds[graph].count || block->succs[graph].count)
      return true;

   for (uint32_t i = 0; i < block->instrs.count; i++) {
      const mir_instr *instr = block->instrs.data[i];
      for (unsigned j = 0; j < instr->num_defs + instr->num_srcs; j++) {
         mir_operand operand = instr->operands[j];
         if (operand.kind == MIR_OPERAND_TEMP && mir_graph_of(shader, operand) == graph)
            return true;
      }
   }
   return false;
}

static void
record_phi_uses(mir_liveness *live, uint32_t index)
{
   const mir_block *block = &live->shader->blocks.data[index];
   uint32_t num_phis = mir_count_phis(block);
   for (uint32_t i = 0; i < num_phis; i++) {
      mir_instr *phi = block->instrs.data[i];
      const mir_block_vec *preds = &block->preds[mir_graph_of(live->shader, phi->operands[0])];
      set_kill(&phi->operands[0], false);

      for (uint32_t src = 0; src < phi->num_srcs; src++) {
         uint32_t pred = preds->data[src].index;
         if (mir_srcs(phi)[src].kind == MIR_OPERAND_TEMP) {
            util_vec_push(live->arena, &live->blocks[pred].phi_uses,
                          (mir_link){phi, src, pred >= index});
         }
      }
   }
}

static void
refuse_critical_edges(const mir_shader *shader, uint32_t index)
{
   const mir_block_vec *preds = &shader->blocks.data[index].preds[MIR_LOGICAL];
   for (uint32_t i = 0; preds->count > 1 && i < preds->count; i++) {
      if (mir_get_block(shader, preds->data[i])->succs[MIR_LOGICAL].count > 1) {
         util_job_fail(shader->job, UTIL_ERROR_INTERNAL,
                       "MIR: the logical edge from b%u to b%u is critical", preds->data[i].index,
                       index);
      }
   }
}

static void
describe_blocks(mir_liveness *live)
{
   for (uint32_t index = 0; index < live->shader->blocks.count; index++) {
      const mir_block *block = &live->shader->blocks.data[index];
      mir_live_block *info = &live->blocks[index];
      info->loop_end = 0;

      for (unsigned graph = 0; graph < MIR_GRAPH_COUNT; graph++) {
         info->on_graph[graph] = !index || touches_graph(live->shader, block, (mir_graph)graph);
         for (uint32_t i = 0; i < block->preds[graph].count; i++) {
            uint32_t pred = block->preds[graph].data[i].index;
            if (pred >= index)
               info->loop_end = MAX2(info->loop_end, pred + 1);
         }
      }
      refuse_critical_edges(live->shader, index);
      record_phi_uses(live, index);
   }
}

static void
require_definitions(const mir_liveness *live)
{
   for (unsigned graph = 0; graph < MIR_GRAPH_COUNT; graph++) {
      mir_set_difference all = mir_set_compare(live->blocks[0].in[graph], (mir_set){0});
      uint32_t member;
      if (mir_set_next(&all, &member)) {
         util_job_fail(live->shader->job, UTIL_ERROR_INTERNAL,
                       "MIR: a %s path reaches a use of %%%u without its definition",
                       graph == MIR_LOGICAL ? "logical" : "linear",
                       live->members[graph].data[member]);
      }
   }
}

static void
walk_shader(mir_liveness *live, bool trust_headers)
{
   uint32_t count = live->shader->blocks.count;
   describe_blocks(live);

   UTIL_VEC(uint32_t) loops = {0};
   for (uint32_t index = 0; !trust_headers && index < count;) {
      if (live->blocks[index].loop_end)
         util_vec_push(live->arena, &loops, index);
      index = MAX2(index + 1, live->blocks[index].loop_end);
   }

   walk w = {.live = live, .shader = live->shader, .temps = live->temps.data};
   for (uint32_t end = count; end; end--) {
      if (loops.count && live->blocks[util_vec_last(&loops)].loop_end == end)
         survey_loop(&w, util_vec_pop(&loops), end);
      walk_block(&w, end - 1, true);
   }
   require_definitions(live);
}

mir_liveness *
mir_analyze_liveness(mir_shader *shader)
{
   mir_simplify_phis(shader);

   util_arena *arena = &shader->job->scratch;
   mir_liveness *live = util_znew(arena, mir_liveness, 1);
   live->shader = shader;
   live->arena = arena;
   live->blocks = util_znew(arena, mir_live_block, shader->blocks.count);
   for (unsigned graph = 0; graph < MIR_GRAPH_COUNT; graph++)
      util_vec_push(arena, &live->members[graph], 0);
   describe_new_temps(live);

   walk_shader(live, false);
   return live;
}

void
mir_refresh_liveness(mir_liveness *live)
{
   for (uint32_t index = 0; index < live->shader->blocks.count; index++)
      live->blocks[index].phi_uses.count = 0;
   live->links.count = 0;
   memset(live->demand, 0, sizeof(live->demand));
   walk_shader(live, true);
}

unsigned
mir_demand(const mir_liveness *live, unsigned file)
{
   return live->demand[file];
}
