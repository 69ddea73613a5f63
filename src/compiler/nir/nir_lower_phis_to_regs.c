/* Takes merges out of SSA: each edge stores its arguments, and each phi becomes a load.
 *
 * An argument is always a value, even when that value was read from a register. So all of an edge's
 * stores see the state from before the edge, and merges can be lowered in any order, or twice.
 */
#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_rebuild.h"

typedef struct phi_lowering {
   nir_rebuilder r; /* first, so that its callbacks can find the rest */
   nir_value only_marker;
   nir_reg *regs; /* for each phi */
} phi_lowering;

static bool
is_chosen(const phi_lowering *l, uint32_t merge)
{
   return nir_is_none(l->only_marker) || l->only_marker.id == merge;
}

/* Lanes that do not take a conditional break store too. That is harmless: the register is read only
 * at the merge, and they store again on the edge that they do take.
 */
static void
store_args(nir_rebuilder *r, uint32_t construct)
{
   phi_lowering *l = (phi_lowering *)r;
   uint32_t merge = nir_construct_merge(r->old.instrs.data, construct);
   if (!is_chosen(l, merge))
      return;

   for (unsigned phi = 0, arg = 0; arg < r->args.count; phi++) {
      if (nir_rebuild_keeps_phi(r, construct, phi))
         nir_store_reg(r->b, l->regs[merge + 1 + phi], r->args.data[arg++]);
   }
   r->args.count = 0;
}

static void
load_phis(nir_rebuilder *r, uint32_t construct, const nir_value *extra)
{
   phi_lowering *l = (phi_lowering *)r;
   uint32_t merge = nir_construct_merge(r->old.instrs.data, construct);
   unsigned count = is_chosen(l, merge) ? nir_count_phis(&r->old, merge) : 0;
   for (unsigned phi = 0; phi < count; phi++) {
      if (nir_rebuild_keeps_phi(r, construct, phi))
         r->map[merge + 1 + phi] = nir_load_reg(r->b, l->regs[merge + 1 + phi]);
   }
}

void
nir_lower_phis_to_regs(nir_shader *shader, nir_value marker)
{
   if (!shader->has_op[NIR_OP_PHI])
      return;

   phi_lowering l = {.only_marker = marker};
   nir_rebuilder *r = &l.r;
   nir_rebuild_begin(r, shader, 0);
   r->on_edge = store_args;
   r->on_merge = load_phis;

   l.regs = util_new(&shader->job->scratch, nir_reg, r->old.instrs.count);
   for (uint32_t i = 1; i < r->old.instrs.count; i++) {
      const nir_instr *instr = nir_rebuild_old(r, i);
      if (instr->op == NIR_OP_PHI && is_chosen(&l, nir_phi_marker(instr, i)))
         l.regs[i] = nir_add_reg(shader, instr->bit_size);
   }

   nir_rebuild_rest(r, 1);
   nir_rebuild_end(r);
}
