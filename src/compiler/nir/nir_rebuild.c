/* Emitting a shader's live code again through the builder. */
#include "compiler/nir/nir_rebuild.h"

#include "compiler/nir/nir_builder_state.h"

void
nir_rebuild_begin(nir_rebuilder *r, nir_shader *shader, uint32_t extra_slots)
{
   util_arena *scratch = &shader->job->scratch;
   uint32_t count = shader->code.instrs.count;
   *r = (nir_rebuilder){
      .old = shader->code,
      /* Registers tie the two arms to their order. */
      .swaps_arms = !shader->has_regs,
      .mark = util_arena_save(scratch),
   };
   r->uses = nir_count_uses(shader);
   r->map = util_znew(scratch, nir_value, (size_t)count + extra_slots);

   shader->code = shader->spare;
   shader->spare = r->old;
   r->b = nir_builder_create(shader, count);
   r->b->state->rebuilder = r;
}

void
nir_rebuild_end(nir_rebuilder *r)
{
   nir_shader *shader = r->b->shader;
   nir_builder_finish(r->b);
   util_arena_restore(&shader->job->scratch, r->mark);
}

nir_value
nir_rebuild_constant(nir_rebuilder *r, nir_value old)
{
   const nir_instr *instr = nir_rebuild_old(r, old.id);
   /* Anything else that has no value was defined where the new code does not reach. */
   if (instr->op != NIR_OP_CONST)
      return nir_undef(r->b, instr->bit_size);
   return r->map[old.id] = nir_imm_int(r->b, nir_const_bits(instr), instr->bit_size);
}

uint32_t
nir_results_read(const nir_builder *b, const nir_instr *old)
{
   const nir_rebuilder *r = b->state->rebuilder;
   const uint32_t *uses = r->uses + (old - r->old.instrs.data);
   uint32_t read = 0;
   for (unsigned i = 0; i < old->num_results; i++)
      read |= (uint32_t)((uses[i] & ~NIR_USES_KEPT) != 0) << i;
   return read;
}

static ALWAYS_INLINE void
copy_alu(nir_rebuilder *r, const nir_instr *old, nir_value *dst)
{
   nir_builder *b = r->b;
   nir_value src[3];
   src[0] = nir_rebuild_map(r, old->src[0]);
   src[1] = nir_rebuild_map(r, old->src[1]);
   src[2] = nir_rebuild_map(r, old->src[2]);

   if (r->lower) {
      b->exact = old->flags & NIR_FLAG_EXACT;
      bool lowered = r->lower(b, old, src, dst);
      b->exact = false;
      if (lowered)
         return;
   }
   *dst = nir_alu_flags(b, old->op, old->bit_size, old->flags & ~NIR_FLAG_DIVERGENT, src[0], src[1],
                        src[2]);
}

static void
copy_intrinsic(nir_rebuilder *r, const nir_instr *old, nir_value *dst)
{
   nir_builder *b = r->b;
   nir_value src[32];
   assert(old->num_srcs <= ARRAY_SIZE(src));
   const nir_value *old_srcs = nir_code_srcs(&r->old, old);
   src[0] = NIR_NONE;
   for (unsigned i = 0; i < old->num_srcs; i++)
      src[i] = nir_rebuild_map(r, old_srcs[i]);

   if (r->lower && r->lower(b, old, src, dst))
      return;

   if (old->op == NIR_OP_LOAD_REG) {
      *dst = nir_load_reg(b, (nir_reg){old->imm});
   } else if (old->op == NIR_OP_STORE_REG) {
      nir_store_reg(b, (nir_reg){old->imm}, src[0]);
   } else {
      nir_emit_into(b, old, src, dst);
   }
}

/* The loop gives this phi nothing but the value that it starts with. */
static bool
is_invariant(const nir_rebuilder *r, uint32_t loop, unsigned index)
{
   const nir_instr *begin = nir_rebuild_old(r, loop);
   const nir_instr *end = nir_rebuild_old(r, begin->imm);
   if (end->flags & NIR_FLAG_UNREACHABLE)
      return true;
   nir_value next = nir_code_srcs(&r->old, end)[index];
   return next.id == loop + 1 + index || nir_same(next, nir_code_srcs(&r->old, begin)[index]);
}

bool
nir_rebuild_keeps_phi(const nir_rebuilder *r, uint32_t construct, unsigned index)
{
   uint32_t merge = nir_construct_merge(r->old.instrs.data, construct);
   return r->uses[merge + 1 + index] && (merge != construct || !is_invariant(r, construct, index));
}

void
nir_rebuild_edge(nir_rebuilder *r, uint32_t edge, uint32_t construct)
{
   const nir_instr *marker = nir_rebuild_old(r, edge);
   const nir_value *old_args = nir_code_srcs(&r->old, marker) + (marker->op == NIR_OP_BREAK);
   unsigned count = nir_count_phis(&r->old, nir_construct_merge(r->old.instrs.data, construct));
   bool taken = !r->b->unreachable && !(marker->flags & NIR_FLAG_UNREACHABLE);

   r->args.count = 0;
   util_vec_reserve(&r->b->shader->job->scratch, &r->args, count);
   for (unsigned i = 0; i < count; i++) {
      if (nir_rebuild_keeps_phi(r, construct, i))
         r->args.data[r->args.count++] = taken ? nir_rebuild_map(r, old_args[i]) : NIR_NONE;
   }
   if (r->on_edge)
      r->on_edge(r, construct);
}

void
nir_rebuild_merge(nir_rebuilder *r, uint32_t construct)
{
   uint32_t merge = nir_construct_merge(r->old.instrs.data, construct);
   unsigned count = nir_count_phis(&r->old, merge);
   unsigned taken = 0;
   for (unsigned i = 0; i < count && taken < r->args.count; i++) {
      if (nir_rebuild_keeps_phi(r, construct, i))
         r->map[merge + 1 + i] = r->args.data[taken++];
   }
   if (r->on_merge)
      r->on_merge(r, construct, taken < r->args.count ? r->args.data + taken : NULL);
}

/* An arm that never ends goes first, where the builder can move the other out of the `if`. */
static bool
is_swapped(const nir_rebuilder *r, uint32_t construct)
{
   const nir_instr *else_marker = nir_rebuild_old(r, nir_rebuild_old(r, construct)->imm);
   const nir_instr *end = nir_rebuild_old(r, else_marker->imm);
   return r->swaps_arms && (end->flags & ~else_marker->flags & NIR_FLAG_UNREACHABLE);
}

static uint32_t
end_arm(nir_rebuilder *r, uint32_t position)
{
   const nir_instr *instrs = r->old.instrs.data;
   bool is_else = instrs[position].op == NIR_OP_ELSE;
   uint32_t end = is_else ? instrs[position].imm : position;
   uint32_t construct = instrs[end].imm;

   nir_rebuild_edge(r, position, construct);
   if (is_else != is_swapped(r, construct)) {
      nir_begin_else(r->b, r->args.data, r->args.count);
      return is_else ? position + 1 : construct + 1;
   }
   nir_end_if(r->b, r->args.data, r->args.count, r->args.data);
   nir_rebuild_merge(r, construct);
   return end + 1;
}

static void
begin_loop(nir_rebuilder *r, uint32_t position)
{
   const nir_instr *loop = nir_rebuild_old(r, position);
   for (unsigned i = 0; i < loop->num_srcs; i++) {
      if (r->uses[position + 1 + i])
         r->map[position + 1 + i] = nir_rebuild_map(r, nir_code_srcs(&r->old, loop)[i]);
   }
   nir_rebuild_edge(r, position, position);
   nir_begin_loop(r->b, r->args.data, r->args.count, r->args.data);
   nir_set_loop_hint(r->b, loop->aux);
   nir_rebuild_merge(r, position);
}

static uint32_t
begin_construct(nir_rebuilder *r, uint32_t position)
{
   const nir_instr *marker = nir_rebuild_old(r, position);
   if (!nir_rebuild_wants(r, position))
      return nir_construct_end(r->old.instrs.data, position) + 1;

   if (marker->op == NIR_OP_BLOCK) {
      r->map[position].id = nir_begin_block(r->b).depth;
   } else if (marker->op == NIR_OP_LOOP) {
      begin_loop(r, position);
   } else if (is_swapped(r, position)) {
      nir_begin_if(r->b, nir_inot(r->b, nir_rebuild_map(r, marker->src[0])));
      return marker->imm + 1;
   } else {
      nir_begin_if(r->b, nir_rebuild_map(r, marker->src[0]));
   }
   return position + 1;
}

static uint32_t
copy_marker(nir_rebuilder *r, uint32_t position)
{
   nir_builder *b = r->b;
   const nir_instr *marker = nir_rebuild_old(r, position);
   switch (marker->op) {
   case NIR_OP_ELSE:
   case NIR_OP_END_IF: return end_arm(r, position);
   case NIR_OP_BREAK:
      if (!b->unreachable) {
         nir_value condition = nir_rebuild_map(r, nir_code_srcs(&r->old, marker)[0]);
         nir_rebuild_edge(r, position, marker->imm);
         nir_break_if(b, (nir_block){r->map[marker->imm].id}, condition, r->args.data,
                      r->args.count);
      }
      return position + 1;
   case NIR_OP_END_BLOCK:
      nir_rebuild_edge(r, position, marker->imm);
      nir_end_block(b, r->args.data, r->args.count, r->args.data);
      nir_rebuild_merge(r, marker->imm);
      return position + 1;
   case NIR_OP_END_LOOP:
      nir_rebuild_edge(r, position, marker->imm);
      nir_end_loop(b, r->args.data, r->args.count);
      return position + 1;
   default: return begin_construct(r, position);
   }
}

static ALWAYS_INLINE void
take_position(nir_rebuilder *r, uint32_t position)
{
   if (unlikely(r->old.positions.count))
      r->b->position = r->old.positions.data[position];
}

/* Goes on to the first instruction that is neither arithmetic, a constant nor a later result. */
static ALWAYS_INLINE uint32_t
copy_arithmetic(nir_rebuilder *r, uint32_t position)
{
   const nir_instr *instrs = r->old.instrs.data;
   for (uint32_t count = r->old.instrs.count; position < count; position++) {
      const nir_instr *old = &instrs[position];
      if (old->op <= NIR_OP_RESULT)
         continue;
      if (!nir_op_has(old->op, NIR_PROP_ALU))
         break;
      if (nir_rebuild_wants(r, position)) {
         take_position(r, position);
         copy_alu(r, old, &r->map[position]);
      }
   }
   return position;
}

static ALWAYS_INLINE uint32_t
step(nir_rebuilder *r, uint32_t position)
{
   const nir_instr *old = nir_rebuild_old(r, position);
   unsigned properties = nir_op_infos[old->op].properties;
   take_position(r, position);

   if (properties & NIR_PROP_CONTROL) {
      position = copy_marker(r, position);
   } else if (!(properties & NIR_PROP_ALU)) {
      if (old->op > NIR_OP_RESULT && old->op != NIR_OP_PHI && nir_rebuild_wants(r, position))
         copy_intrinsic(r, old, &r->map[position]);
      position++;
   }
   return copy_arithmetic(r, position);
}

uint32_t
nir_rebuild_step(nir_rebuilder *r, uint32_t position)
{
   return step(r, position);
}

void
nir_rebuild_rest(nir_rebuilder *r, uint32_t position)
{
   while (position < r->old.instrs.count)
      position = step(r, position);
}

void
nir_rebuild(nir_shader *shader, nir_lower_fn *lower, void *data)
{
   nir_rebuilder r;
   nir_rebuild_begin(&r, shader, 0);
   r.lower = lower;
   r.b->data = data;
   nir_rebuild_rest(&r, 1);
   nir_rebuild_end(&r);
}
