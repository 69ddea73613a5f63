/* Liveness and use counts, in one backward walk.
 *
 * The walk meets every use before its definition, except what a loop carries back to its phis.
 * Those values it has already passed as dead, and revives from a stack.
 */
#include "compiler/nir/nir.h"

#define MAX_SUM_DISTANCE 192

typedef struct use_counter {
   const nir_shader *shader;
   const nir_instr *instrs;
   uint32_t *uses;
   /* For a block, its first break; for a break, the next one to that block; 0 at the end. */
   uint32_t *break_links;
   uint32_t position;
   UTIL_VEC(uint32_t) revived;
} use_counter;

static void
keep_live(use_counter *c, uint32_t id, uint32_t new_uses)
{
   if (!c->uses[id] && id > c->position)
      util_vec_push(&c->shader->job->scratch, &c->revived, id);
   c->uses[id] = new_uses;
}

static void
use_late(use_counter *c, nir_value value)
{
   keep_live(c, value.id, c->uses[value.id] + 1);
}

static void
revive_arg(use_counter *c, uint32_t edge, unsigned index)
{
   const nir_instr *marker = &c->instrs[edge];
   if (!(marker->flags & NIR_FLAG_UNREACHABLE))
      use_late(c, nir_srcs(c->shader, marker)[index + (marker->op == NIR_OP_BREAK)]);
}

static void
link_break(use_counter *c, uint32_t position)
{
   uint32_t block = c->instrs[position].imm;
   c->break_links[position] = c->break_links[block];
   c->break_links[block] = position;
}

/* Keeps all the control flow of a block that the walk skipped. */
static void
revive_block(use_counter *c, uint32_t begin)
{
   for (uint32_t i = begin; i <= c->instrs[begin].imm; i++) {
      const nir_instr *instr = &c->instrs[i];
      if (!nir_op_has(instr->op, NIR_PROP_CONTROL))
         continue;
      c->uses[i] = NIR_USES_KEPT;
      if (instr->op == NIR_OP_BLOCK)
         c->break_links[i] = 0;
      if (instr->op == NIR_OP_BREAK)
         link_break(c, i);
      if (instr->op == NIR_OP_IF || instr->op == NIR_OP_BREAK)
         use_late(c, nir_srcs(c->shader, instr)[0]);
   }
}

static void
keep_if(use_counter *c, uint32_t begin)
{
   uint32_t else_marker = c->instrs[begin].imm;
   c->uses[begin] = c->uses[else_marker] = c->uses[c->instrs[else_marker].imm] = NIR_USES_KEPT;
   use_late(c, c->instrs[begin].src[0]);
}

static void
revive_phi(use_counter *c, uint32_t position)
{
   unsigned index = c->instrs[position].imm;
   uint32_t marker = nir_phi_marker(&c->instrs[position], position);
   uint32_t other = c->instrs[marker].imm;
   revive_arg(c, marker, index);

   if (c->instrs[marker].op == NIR_OP_LOOP) {
      revive_arg(c, other, index);
   } else if (c->instrs[marker].op == NIR_OP_END_IF) {
      if (!c->uses[other])
         keep_if(c, other);
      revive_arg(c, c->instrs[other].imm, index);
   } else {
      if (!c->uses[other])
         revive_block(c, other);
      for (uint32_t edge = c->break_links[other]; edge; edge = c->break_links[edge])
         revive_arg(c, edge, index);
   }
}

static void
visit_loop(use_counter *c, uint32_t position)
{
   c->uses[position] = NIR_USES_KEPT;
   for (uint32_t phi = position + 1; phi <= position + c->instrs[position].num_srcs; phi++) {
      if (c->uses[phi])
         util_vec_push(&c->shader->job->scratch, &c->revived, phi);
   }

   while (c->revived.count) {
      uint32_t id = util_vec_pop(&c->revived);
      const nir_instr *instr = &c->instrs[id];
      if (instr->op == NIR_OP_PHI) {
         revive_phi(c, id);
      } else if (instr->op == NIR_OP_RESULT) {
         keep_live(c, instr->src[0].id, c->uses[instr->src[0].id] | NIR_USES_KEPT);
      } else {
         const nir_value *srcs = nir_srcs(c->shader, instr);
         for (unsigned i = 0; i < instr->num_srcs; i++)
            use_late(c, srcs[i]);
      }
   }
}

/* Counts the arguments that go to live phis of the merge at `merge`. */
static void
use_args(use_counter *c, const nir_instr *edge, uint32_t merge)
{
   const nir_value *srcs = nir_srcs(c->shader, edge);
   unsigned first = edge->op == NIR_OP_BREAK;
   for (unsigned i = first; i < edge->num_srcs; i++)
      c->uses[srcs[i].id] += c->uses[merge + 1 + i - first] != 0;
}

/* Returns whether the marker is known to matter. May move c->position over a dead block. */
static bool
visit_marker(use_counter *c, const nir_instr *marker, uint32_t next_live)
{
   /* With registers, a value may leave a construct without a phi. */
   bool keep_all = c->shader->has_regs;
   uint32_t position = c->position;

   switch (marker->op) {
   case NIR_OP_END_IF: use_args(c, marker, position); return false;
   case NIR_OP_ELSE: use_args(c, marker, marker->imm); return false;
   case NIR_OP_IF: {
      uint32_t end = c->instrs[marker->imm].imm;
      if (!keep_all && !c->uses[end] && next_live > end)
         return false;
      keep_if(c, position);
      return true;
   }
   case NIR_OP_END_BLOCK:
      if (!keep_all && !c->uses[position] &&
          !(c->instrs[marker->imm].flags & NIR_FLAG_HAS_EFFECTS)) {
         c->position = marker->imm;
         return false;
      }
      c->break_links[marker->imm] = 0;
      use_args(c, marker, position);
      break;
   case NIR_OP_BREAK:
      link_break(c, position);
      c->uses[nir_srcs(c->shader, marker)[0].id]++;
      use_args(c, marker, c->instrs[marker->imm].imm);
      break;
   case NIR_OP_LOOP: visit_loop(c, position); break;
   default: break;
   }
   c->uses[position] = NIR_USES_KEPT;
   return true;
}

uint32_t *
nir_count_uses(const nir_shader *shader)
{
   util_arena *scratch = &shader->job->scratch;
   uint32_t count = shader->code.instrs.count;
   const nir_instr *instrs = shader->code.instrs.data;
   uint32_t *uses = util_znew(scratch, uint32_t, count);
   use_counter c = {.shader = shader,
                    .instrs = instrs,
                    .uses = uses,
                    .break_links = util_new(scratch, uint32_t, count)};

   uint32_t next_live = count;
   for (uint32_t i = count - 1; i > 0; i--) {
      const nir_instr *instr = &instrs[i];
      unsigned properties = nir_op_infos[instr->op].properties;

      if (likely(properties & NIR_PROP_ALU)) {
         if (!uses[i])
            continue;
         uses[instr->src[0].id]++;
         if (instr->num_srcs > 1)
            uses[instr->src[1].id]++;
         if (instr->num_srcs > 2)
            uses[instr->src[2].id]++;
      } else if (instr->op <= NIR_OP_UNDEF) {
         continue;
      } else if (properties & NIR_PROP_CONTROL) {
         c.position = i;
         bool matters = visit_marker(&c, instr, next_live);
         i = c.position;
         if (!matters)
            continue;
      } else {
         if (nir_instr_must_stay(instr))
            uses[i] |= NIR_USES_KEPT;
         if (!uses[i])
            continue;
         if (instr->op == NIR_OP_PHI) {
            uses[nir_phi_marker(instr, i)] = NIR_USES_KEPT;
         } else if (instr->op == NIR_OP_RESULT) {
            uses[instr->src[0].id] |= NIR_USES_KEPT;
         } else {
            const nir_value *srcs = nir_srcs(shader, instr);
            for (unsigned s = 0; s < instr->num_srcs; s++)
               uses[srcs[s].id]++;
         }
      }
      next_live = i;
   }
   uses[0] = 0; /* absent sources were counted here */
   return uses;
}

bool
nir_is_only_summed(const nir_shader *shader, const uint32_t *uses, nir_value value)
{
   const nir_instr *instrs = shader->code.instrs.data;
   uint32_t left = uses[value.id], negation = 0;
   uint32_t end = MIN2(shader->code.instrs.count, value.id + MAX_SUM_DISTANCE);
   for (uint32_t i = value.id + 1; left && i < end; i++) {
      const nir_instr *instr = &instrs[i];
      if (instr->op == NIR_OP_FNEG && nir_same(instr->src[0], value) && uses[i]) {
         negation = i;
         left += uses[i] - 1;
      } else if (instr->op == NIR_OP_FADD && uses[i]) {
         for (unsigned s = 0; s < 2; s++)
            left -= nir_same(instr->src[s], value) || instr->src[s].id == negation;
      }
   }
   return !left;
}
