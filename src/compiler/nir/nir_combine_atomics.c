/* Where all lanes of a subgroup update one address, one lane does it for them all:
 *
 *    old = atomic(p, x)    becomes    if elect { first = atomic(p, reduce(x)) }
 *                                     old = read_first_lane(first) + exclusive_scan(x)
 */
#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_rebuild.h"

typedef struct combiner {
   nir_rebuilder r;
   bool *is_chosen; /* by position */
} combiner;

static const nir_op combining_ops[NIR_ATOMIC_COMPARE_EXCHANGE + 1] = {
   [NIR_ATOMIC_ADD] = NIR_OP_IADD,  [NIR_ATOMIC_IMIN] = NIR_OP_IMIN,
   [NIR_ATOMIC_UMIN] = NIR_OP_UMIN, [NIR_ATOMIC_IMAX] = NIR_OP_IMAX,
   [NIR_ATOMIC_UMAX] = NIR_OP_UMAX, [NIR_ATOMIC_AND] = NIR_OP_IAND,
   [NIR_ATOMIC_OR] = NIR_OP_IOR,    [NIR_ATOMIC_XOR] = NIR_OP_IXOR,
};

static bool
is_divergent(const nir_instr *instrs, nir_value value)
{
   return instrs[value.id].flags & NIR_FLAG_DIVERGENT;
}

static unsigned
data_src(const nir_instr *atomic)
{
   return atomic->op == NIR_OP_ATOMIC_BUFFER ? 2 : 1;
}

static bool
is_lane_number(const nir_instr *instrs, const nir_instr *instr)
{
   if (instr->op == NIR_OP_IADD && !is_divergent(instrs, instr->src[0]))
      instr = &instrs[instr->src[1].id];
   else if (instr->op == NIR_OP_IADD && !is_divergent(instrs, instr->src[1]))
      instr = &instrs[instr->src[0].id];
   return instr->op == NIR_OP_LANE_ID || instr->op == NIR_OP_LOCAL_INDEX ||
          instr->op == NIR_OP_LOCAL_ID;
}

/* Whether the condition looks like the author's own way of picking a lane. */
static bool
picks_a_lane(const nir_instr *instrs, nir_value condition)
{
   const nir_instr *instr = &instrs[condition.id];
   if (instr->op != NIR_OP_IEQ)
      return instr->op == NIR_OP_ELECT;
   unsigned varying = is_divergent(instrs, instr->src[1]);
   return !is_divergent(instrs, instr->src[!varying]) &&
          is_lane_number(instrs, &instrs[instr->src[varying].id]);
}

static bool
can_combine(const nir_shader *shader, const nir_instr *instr)
{
   if (instr->op != NIR_OP_ATOMIC_BUFFER && instr->op != NIR_OP_ATOMIC_GLOBAL &&
       instr->op != NIR_OP_ATOMIC_SHARED)
      return false;
   const nir_value *srcs = nir_srcs(shader, instr);
   for (unsigned i = 0; i < data_src(instr); i++) {
      if (is_divergent(shader->code.instrs.data, srcs[i]))
         return false;
   }
   return instr->bit_size == 32 && combining_ops[instr->aux] != NIR_OP_NOP &&
          !(instr->flags & NIR_FLAG_VOLATILE);
}

static bool
choose(const nir_shader *shader, bool *is_chosen)
{
   const nir_instr *instrs = shader->code.instrs.data;
   bool any = false;
   for (uint32_t i = 1; i < shader->code.instrs.count; i++) {
      if (instrs[i].op == NIR_OP_IF && picks_a_lane(instrs, instrs[i].src[0]))
         i = instrs[i].imm;
      else
         any |= is_chosen[i] = can_combine(shader, &instrs[i]);
   }
   return any;
}

/* What `count` lanes that all bring `x` add up to. */
static nir_value
repeat(nir_builder *b, nir_op op, nir_value x, nir_value count)
{
   return nir_imul(b, x, op == NIR_OP_IXOR ? nir_iand_imm(b, count, 1) : count);
}

static nir_value
across_lanes(nir_builder *b, nir_op kind, nir_op op, nir_value x)
{
   nir_instr instr = {
      .op = (uint16_t)kind, .bit_size = 32, .num_srcs = 1, .num_results = 1, .imm = op};
   return nir_emit(b, &instr, &x);
}

static nir_value
total_of(nir_builder *b, nir_op op, nir_value x, bool is_uniform)
{
   if (!is_uniform)
      return across_lanes(b, NIR_OP_REDUCE, op, x);
   if (op != NIR_OP_IADD && op != NIR_OP_IXOR)
      return x;
   nir_value lanes = nir_ballot(b, nir_imm_bool(b, true));
   if (b->shader->info.subgroup_size <= 32)
      lanes = nir_u2u(b, lanes, 32);
   return repeat(b, op, x, nir_bit_count(b, lanes));
}

/* What the lane's own atomic would have returned, had the lanes gone in order. */
static nir_value
own_result(nir_builder *b, nir_op op, nir_value first, nir_value x, bool is_uniform)
{
   nir_value earlier = x;
   if (!is_uniform) {
      earlier = across_lanes(b, NIR_OP_EXCLUSIVE_SCAN, op, x);
   } else if (op == NIR_OP_IADD || op == NIR_OP_IXOR) {
      nir_value lanes = nir_ballot(b, nir_imm_bool(b, true));
      earlier = repeat(b, op, x, nir_count_lanes_below(b, lanes));
   } else {
      nir_value is_first = nir_elect(b);
      return nir_select(b, is_first, first, nir_alu(b, op, 32, first, x, NIR_NONE));
   }
   return nir_alu(b, op, 32, first, earlier, NIR_NONE);
}

static bool
combine(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   const combiner *c = b->data;
   if (!c->is_chosen[old - c->r.old.instrs.data])
      return false;

   nir_op op = combining_ops[old->aux];
   unsigned data = data_src(old);
   bool is_uniform = !is_divergent(c->r.old.instrs.data, nir_code_srcs(&c->r.old, old)[data]);
   nir_value srcs[4] = {src[0], src[1]};
   srcs[data] = total_of(b, op, src[data], is_uniform);

   nir_begin_if(b, nir_elect(b));
   nir_value first = nir_emit(b, old, srcs);
   nir_begin_else(b, &first, 1);
   first = nir_undef(b, 32);
   nir_end_if(b, &first, 1, &first);
   *dst = own_result(b, op, nir_read_first_lane(b, first), src[data], is_uniform);
   return true;
}

/* A helper lane's atomic has no effect, so fragment shaders are left as they are. */
void
nir_combine_atomics(nir_shader *shader)
{
   const bool *has = shader->has_op;
   if (shader->info.stage != SHADER_STAGE_COMPUTE || nir_count_invocations(shader) == 1 ||
       !(has[NIR_OP_ATOMIC_BUFFER] || has[NIR_OP_ATOMIC_GLOBAL] || has[NIR_OP_ATOMIC_SHARED]))
      return;

   util_arena *scratch = &shader->job->scratch;
   util_arena_mark mark = util_arena_save(scratch);
   nir_analyze_divergence(shader);
   combiner c = {.is_chosen = util_znew(scratch, bool, shader->code.instrs.count)};
   if (choose(shader, c.is_chosen)) {
      shader->had[NIR_ATOMICS_COMBINED] = true;
      nir_rebuild_begin(&c.r, shader, 0);
      c.r.lower = combine;
      c.r.b->data = &c;
      nir_rebuild_rest(&c.r, 1);
      nir_rebuild_end(&c.r);
   }
   util_arena_restore(scratch, mark);
}
