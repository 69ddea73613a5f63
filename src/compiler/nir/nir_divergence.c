/* Which values and branches lanes may disagree on.
 *
 * Everything starts uniform, and a forward walk marks what is not. Only a loop's back edge, or a
 * block that turns out divergent after some of its breaks were passed, calls for another walk.
 */
#include "compiler/nir/nir.h"

/* After this many walks all loop phis and blocks are given up on, which keeps the time linear. */
#define MAX_HOPEFUL_WALKS 8

typedef struct frame {
   uint32_t construct;
   /* The depth of the innermost construct, this one included, at whose end lanes may be waiting. */
   uint32_t waiting_depth;
   uint32_t outermost_target; /* the least depth that a divergent break inside goes to */
} frame;

typedef struct divergence {
   nir_shader *shader;
   nir_instr *instrs;
   uint32_t *depth_of; /* for each block marker */
   UTIL_VEC(frame) frames;
   uint32_t last_uniform_break;
   bool walk_again;
} divergence;

static bool
is_divergent(const divergence *d, uint32_t id)
{
   return d->instrs[id].flags & NIR_FLAG_DIVERGENT;
}

/* Returns whether any phi changed. */
static bool
mark_phis(divergence *d, const nir_instr *edge, uint32_t merge, bool all)
{
   const nir_value *srcs = nir_srcs(d->shader, edge);
   unsigned first = edge->op == NIR_OP_BREAK;
   bool changed = false;
   for (unsigned i = first; i < edge->num_srcs; i++) {
      uint32_t phi = merge + 1 + i - first;
      if (!is_divergent(d, phi) && (all || is_divergent(d, srcs[i].id))) {
         d->instrs[phi].flags |= NIR_FLAG_DIVERGENT;
         changed = true;
      }
   }
   return changed;
}

static void
push_frame(divergence *d, uint32_t position, bool lanes_wait)
{
   uint32_t depth = d->frames.count;
   frame top = {position, lanes_wait ? depth : util_vec_last(&d->frames).waiting_depth, UINT32_MAX};
   d->depth_of[position] = depth;
   util_vec_push(&d->shader->job->scratch, &d->frames, top);
}

static frame
pop_frame(divergence *d)
{
   frame top = util_vec_pop(&d->frames);
   frame *outer = &util_vec_last(&d->frames);
   outer->outermost_target = MIN2(outer->outermost_target, top.outermost_target);
   return top;
}

static void
visit_break(divergence *d, nir_instr *instr, uint32_t position)
{
   uint32_t block = instr->imm;
   uint32_t depth = d->depth_of[block];
   frame *top = &util_vec_last(&d->frames);
   bool divergent =
      top->waiting_depth >= depth || is_divergent(d, nir_srcs(d->shader, instr)[0].id);
   mark_phis(d, instr, d->instrs[block].imm, divergent);
   if (!divergent) {
      d->last_uniform_break = position;
      return;
   }

   instr->flags |= NIR_FLAG_DIVERGENT;
   top->outermost_target = MIN2(top->outermost_target, depth);
   if (is_divergent(d, block))
      return;

   d->instrs[block].flags |= NIR_FLAG_DIVERGENT;
   d->walk_again |= d->last_uniform_break > block;
   for (uint32_t i = depth; i < d->frames.count && d->frames.data[i].waiting_depth < depth; i++)
      d->frames.data[i].waiting_depth = depth;
}

static void
visit_marker(divergence *d, nir_instr *instr, uint32_t position, bool give_up)
{
   switch (instr->op) {
   case NIR_OP_IF:
      instr->flags |= d->instrs[instr->src[0].id].flags & NIR_FLAG_DIVERGENT;
      push_frame(d, position, is_divergent(d, position));
      break;
   case NIR_OP_BLOCK:
      instr->flags |= give_up ? NIR_FLAG_DIVERGENT : 0;
      push_frame(d, position, is_divergent(d, position));
      break;
   case NIR_OP_LOOP:
      mark_phis(d, instr, position, give_up);
      push_frame(d, position, false);
      break;
   case NIR_OP_ELSE:
      mark_phis(d, instr, instr->imm, is_divergent(d, util_vec_last(&d->frames).construct));
      break;
   case NIR_OP_END_IF:
   case NIR_OP_END_BLOCK:
      mark_phis(d, instr, position, is_divergent(d, pop_frame(d).construct));
      break;
   case NIR_OP_END_LOOP:
      d->walk_again |= mark_phis(d, instr, instr->imm, false);
      if (pop_frame(d).outermost_target < d->frames.count)
         d->instrs[instr->imm].flags |= NIR_FLAG_DIVERGENT;
      break;
   default: visit_break(d, instr, position); break;
   }
}

static unsigned
value_divergence(const divergence *d, const nir_instr *instr, unsigned properties)
{
   if (properties & NIR_PROP_DIVERGENT)
      return NIR_FLAG_DIVERGENT;
   if (properties & NIR_PROP_UNIFORM)
      return 0;
   if (instr->op == NIR_OP_REDUCE)
      return instr->aux && instr->aux < d->shader->info.subgroup_size ? NIR_FLAG_DIVERGENT : 0;

   const nir_value *srcs = nir_srcs(d->shader, instr);
   unsigned flags = 0;
   for (unsigned i = 0; i < instr->num_srcs; i++)
      flags |= d->instrs[srcs[i].id].flags;
   return flags & NIR_FLAG_DIVERGENT;
}

static void
walk(divergence *d, bool give_up)
{
   nir_instr *instrs = d->instrs;
   d->walk_again = false;
   d->last_uniform_break = 0;
   for (uint32_t i = 1, count = d->shader->code.instrs.count; i < count; i++) {
      nir_instr *instr = &instrs[i];
      unsigned properties = nir_op_infos[instr->op].properties;
      if (properties & NIR_PROP_ALU) {
         unsigned flags = instrs[instr->src[0].id].flags | instrs[instr->src[1].id].flags |
                          instrs[instr->src[2].id].flags;
         instr->flags |= flags & NIR_FLAG_DIVERGENT;
      } else if (properties & NIR_PROP_CONTROL) {
         visit_marker(d, instr, i, give_up);
      } else if (instr->num_results) {
         instr->flags |= value_divergence(d, instr, properties);
      }
   }
}

void
nir_analyze_divergence(nir_shader *shader)
{
   assert(!shader->has_regs);
   util_arena *scratch = &shader->job->scratch;
   util_arena_mark mark = util_arena_save(scratch);
   divergence d = {.shader = shader,
                   .instrs = shader->code.instrs.data,
                   .depth_of = util_new(scratch, uint32_t, shader->code.instrs.count)};
   util_vec_push(scratch, &d.frames, (frame){.outermost_target = UINT32_MAX});

   unsigned walks = 0;
   do {
      walk(&d, ++walks > MAX_HOPEFUL_WALKS);
   } while (d.walk_again);
   util_arena_restore(scratch, mark);
}
