/* Follows undefined values through a shader, as it runs.
 *
 * Phis first become registers, so that a shadow only ever crosses control flow in a register or an
 * array that mirrors its value's. Only "suspect" values, which may be undefined, get one at all.
 */
#include "compiler/nir/nir_checks.h"
#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_rebuild.h"

/* Scratch memory is scarce. A long array's mirror has a byte for each element, in which any shadow
 * becomes 1. The longest arrays have none.
 */
#define MAX_FULLY_MIRRORED_LENGTH 256
#define MAX_MIRRORED_LENGTH 16384

typedef struct place {
   bool is_suspect;
   uint32_t mirror;
} place;

typedef struct tracker {
   nir_rebuilder r;
   bool *is_suspect;   /* by old value */
   nir_value *shadows; /* the same, for those that are suspect */
   place *regs, *vars;
} tracker;

static place *
place_of(const tracker *t, const nir_instr *instr)
{
   bool is_reg = instr->op == NIR_OP_LOAD_REG || instr->op == NIR_OP_STORE_REG;
   return is_reg ? &t->regs[instr->imm] : &t->vars[instr->imm];
}

static bool
gives_suspect(const tracker *t, const nir_instr *instr, const nir_value *srcs)
{
   switch (instr->op) {
   case NIR_OP_LOAD_REG:
   case NIR_OP_LOAD_VAR: return place_of(t, instr)->is_suspect;
   case NIR_OP_SET_SHADOW:
      return instr->imm == NIR_SHADOW_ANY_TIME ||
             (instr->imm == NIR_SHADOW_IF_IT_WAS && t->is_suspect[srcs[0].id]);
   case NIR_OP_GET_SHADOW:
   case NIR_OP_PROBE: return false;
   default: break;
   }
   bool any = false;
   for (unsigned i = 0; instr->num_results && i < instr->num_srcs; i++)
      any |= t->is_suspect[srcs[i].id];
   return any;
}

/* Returns whether a register or an array became suspect, which earlier code may have read. */
static bool
spread_suspicion(tracker *t, const nir_shader *shader)
{
   bool changed = false;
   for (uint32_t i = 1; i < shader->code.instrs.count; i++) {
      const nir_instr *instr = &shader->code.instrs.data[i];
      const nir_value *srcs = nir_srcs(shader, instr);
      t->is_suspect[i] = gives_suspect(t, instr, srcs);

      bool is_followed = instr->op == NIR_OP_STORE_REG ||
                         (instr->op == NIR_OP_STORE_VAR &&
                          shader->vars.data[instr->imm].length <= MAX_MIRRORED_LENGTH);
      if (is_followed && t->is_suspect[srcs[instr->num_srcs - 1].id]) {
         changed |= !place_of(t, instr)->is_suspect;
         place_of(t, instr)->is_suspect = true;
      }
   }
   return changed;
}

static const nir_value *
old_srcs(const tracker *t, const nir_instr *old)
{
   return nir_code_srcs(&t->r.old, old);
}

static bool
prune(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   const tracker *t = b->data;
   if (old->op == NIR_OP_PROBE) {
      *dst = nir_probe(b, old->imm, src[0], src + 1);
      return true;
   }
   if (old->op == NIR_OP_PROBE_IF_USED && nir_is_const(b, src[1]) && !nir_const_value(b, src[1])) {
      *dst = src[0];
      return true;
   }

   bool is_needless = old->op == NIR_OP_GET_SHADOW ||
                      (old->op == NIR_OP_SET_SHADOW && old->imm != NIR_SHADOW_ANY_TIME);
   if (!is_needless || t->is_suspect[old_srcs(t, old)[0].id])
      return false;
   *dst = old->op == NIR_OP_GET_SHADOW ? nir_imm_int(b, 0, 32) : src[0];
   return true;
}

static nir_value
shadow_of(const tracker *t, const nir_instr *old, unsigned src)
{
   uint32_t id = old_srcs(t, old)[src].id;
   return t->is_suspect[id] ? t->shadows[id] : nir_imm_int(t->r.b, 0, 32);
}

static nir_value
join_sources(const tracker *t, const nir_instr *old, unsigned first)
{
   nir_value shadow = nir_imm_int(t->r.b, 0, 32);
   for (unsigned i = first; i < old->num_srcs; i++) {
      uint32_t id = old_srcs(t, old)[i].id;
      if (t->is_suspect[id])
         shadow = nir_is_const(t->r.b, shadow) && !nir_const_value(t->r.b, shadow)
                     ? t->shadows[id]
                     : nir_umax(t->r.b, shadow, t->shadows[id]);
   }
   return shadow;
}

/* A defined source with this value decides the result alone, as `false` does for `&&`. */
static nir_value
join_unless_absorbed(const tracker *t, const nir_instr *old, const nir_value *src,
                     uint64_t absorber)
{
   nir_builder *b = t->r.b;
   nir_value shadow = join_sources(t, old, 0), zero = nir_imm_int(b, 0, 32);
   for (unsigned i = 0; i < 2; i++) {
      if (!t->is_suspect[old_srcs(t, old)[!i].id])
         continue;
      nir_value is_defined = nir_ieq(b, shadow_of(t, old, i), zero);
      nir_value absorbs = nir_iand(b, is_defined, nir_ieq_imm(b, src[i], absorber));
      shadow = nir_select(b, absorbs, zero, shadow);
   }
   return shadow;
}

static nir_value
choose(const tracker *t, const nir_instr *old, nir_value condition)
{
   nir_builder *b = t->r.b;
   nir_value chosen = nir_select(b, condition, shadow_of(t, old, 1), shadow_of(t, old, 2));
   return t->is_suspect[old->src[0].id] ? nir_umax(b, chosen, shadow_of(t, old, 0)) : chosen;
}

/* The shadow goes between lanes as its value does. */
static nir_value
move_across_lanes(const tracker *t, const nir_instr *old, const nir_value *src, nir_op op)
{
   nir_builder *b = t->r.b;
   nir_instr instr = *old;
   instr.op = (uint16_t)op;
   instr.bit_size = 32;
   instr.flags = 0;
   if (op == NIR_OP_REDUCE || op == NIR_OP_INCLUSIVE_SCAN || op == NIR_OP_EXCLUSIVE_SCAN)
      instr.imm = NIR_OP_UMAX;

   nir_value srcs[2] = {shadow_of(t, old, 0), old->num_srcs > 1 ? src[1] : NIR_NONE};
   nir_value moved = nir_emit(b, &instr, srcs);
   return nir_umax(b, moved, join_sources(t, old, 1));
}

static nir_value
load_mirror(nir_builder *b, nir_var mirror, nir_value index)
{
   return nir_resize_int(b, nir_load_var(b, mirror, index), 32, false);
}

static void
store_mirror(nir_builder *b, nir_var mirror, nir_value index, nir_value shadow)
{
   if (b->shader->vars.data[mirror.id].bit_size == 8)
      shadow = nir_u2u(b, nir_b2i(b, nir_ine_imm(b, shadow, 0), 32), 8);
   nir_store_var(b, mirror, index, shadow);
}

static nir_value
compute_shadow(const tracker *t, const nir_instr *old, const nir_value *src)
{
   nir_builder *b = t->r.b;
   switch (old->op) {
   case NIR_OP_SET_SHADOW: return src[1];
   case NIR_OP_LOAD_REG: return nir_load_reg(b, (nir_reg){place_of(t, old)->mirror});
   case NIR_OP_LOAD_VAR: return load_mirror(b, (nir_var){place_of(t, old)->mirror}, src[0]);
   case NIR_OP_SELECT: return choose(t, old, src[0]);
   case NIR_OP_IAND:
   case NIR_OP_IMUL: return join_unless_absorbed(t, old, src, 0);
   case NIR_OP_IOR: return join_unless_absorbed(t, old, src, UINT64_MAX);
   case NIR_OP_BALLOT:
   case NIR_OP_VOTE_ANY:
   case NIR_OP_VOTE_ALL: return move_across_lanes(t, old, src, NIR_OP_REDUCE);
   case NIR_OP_READ_FIRST_LANE:
   case NIR_OP_READ_LANE:
   case NIR_OP_SHUFFLE:
   case NIR_OP_SHUFFLE_XOR:
   case NIR_OP_QUAD_SWIZZLE:
   case NIR_OP_REDUCE:
   case NIR_OP_INCLUSIVE_SCAN:
   case NIR_OP_EXCLUSIVE_SCAN: return move_across_lanes(t, old, src, old->op);
   default: return join_sources(t, old, 0);
   }
}

static bool
track(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   tracker *t = b->data;
   uint32_t position = (uint32_t)(old - t->r.old.instrs.data);
   if (t->is_suspect[position]) {
      nir_value shadow = compute_shadow(t, old, src);
      for (unsigned i = 0; i < old->num_results; i++)
         t->shadows[position + i] = shadow;
   }

   switch (old->op) {
   case NIR_OP_SET_SHADOW: *dst = src[0]; return true;
   case NIR_OP_GET_SHADOW: *dst = shadow_of(t, old, 0); return true;
   case NIR_OP_STORE_REG:
      if (place_of(t, old)->is_suspect)
         nir_store_reg(b, (nir_reg){place_of(t, old)->mirror}, shadow_of(t, old, 0));
      return false;
   case NIR_OP_STORE_VAR:
      if (place_of(t, old)->is_suspect)
         store_mirror(b, (nir_var){place_of(t, old)->mirror}, src[0], shadow_of(t, old, 1));
      return false;
   default: return prune(b, old, src, dst);
   }
}

static void
add_mirrors(tracker *t, nir_shader *shader)
{
   for (uint32_t i = 0, count = shader->reg_sizes.count; i < count; i++) {
      if (t->regs[i].is_suspect)
         t->regs[i].mirror = nir_add_reg(shader, 32).id;
   }
   for (uint32_t i = 0, count = shader->vars.count; i < count; i++) {
      uint32_t length = shader->vars.data[i].length;
      nir_var_info mirror = {length, length <= MAX_FULLY_MIRRORED_LENGTH ? 32 : 8};
      if (t->vars[i].is_suspect)
         t->vars[i].mirror = nir_add_var(shader, mirror).id;
   }
}

static void
run(nir_shader *shader, nir_lower_fn *lower)
{
   if (!shader->has_op[NIR_OP_SET_SHADOW] && !shader->has_op[NIR_OP_GET_SHADOW])
      return;
   nir_lower_phis_to_regs(shader, NIR_NONE);

   util_arena *scratch = &shader->job->scratch;
   util_arena_mark mark = util_arena_save(scratch);
   tracker t = {
      .is_suspect = util_znew(scratch, bool, shader->code.instrs.count),
      .shadows = util_znew(scratch, nir_value, shader->code.instrs.count),
      .regs = util_znew(scratch, place, shader->reg_sizes.count),
      .vars = util_znew(scratch, place, shader->vars.count),
   };
   while (spread_suspicion(&t, shader))
      continue;
   if (lower == track)
      add_mirrors(&t, shader);

   nir_rebuild_begin(&t.r, shader, 0);
   t.r.lower = lower;
   t.r.b->data = &t;
   nir_rebuild_rest(&t.r, 1);
   nir_rebuild_end(&t.r);
   util_arena_restore(scratch, mark);
   nir_lower_regs_to_ssa(shader);
}

void
nir_prune_shadows(nir_shader *shader)
{
   run(shader, prune);
}

void
nir_lower_shadows(nir_shader *shader)
{
   run(shader, track);
}
