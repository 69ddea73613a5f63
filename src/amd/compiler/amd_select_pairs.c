/* Two 16-bit operations in one packed instruction.
 *
 * Pairing starts from two values that want to share a register: the halves of a `pack`, or what two
 * neighbouring phis of a loop get from its back edge. It goes up through their sources for as long
 * as those are alike and have no other user. So nothing reads the first of a pair before the second
 * is computed, and both are selected there.
 */
#include "amd/compiler/amd_select_ops.h"

#define MAX_TREE_PAIRS 256
/* Between the two of a pair, in NIR instructions: the first one's sources live that much longer. */
#define MAX_DISTANCE 64
/* Savings are counted in this fraction of an instruction. */
#define ONE_INSTR 16
#define MAX_INLINE_INTEGER 64

typedef struct pair {
   nir_value low, high;
} pair;

/* An instruction as the packed opcodes see it. A sum may have absorbed a product. */
typedef struct operation {
   unsigned op;
   nir_value srcs[3];
   nir_value absorbed;
} operation;

static operation
describe(const amd_selector *s, nir_value value)
{
   const nir_instr *instr = amd_nir(s, value);
   operation o = {AMD_OP_NONE, {instr->src[0], instr->src[1], instr->src[2]}};
   switch (instr->bit_size == 16 ? instr->op : NIR_OP_NOP) {
   case NIR_OP_FFMA: o.op = AMD_OP_V_PK_FMA_F16; break;
   case NIR_OP_FMUL: o.op = AMD_OP_V_PK_MUL_F16; break;
   case NIR_OP_FMIN: o.op = AMD_OP_V_PK_MIN_F16; break;
   case NIR_OP_FMAX: o.op = AMD_OP_V_PK_MAX_F16; break;
   case NIR_OP_IADD: o.op = AMD_OP_V_PK_ADD_U16; break;
   case NIR_OP_ISUB: o.op = AMD_OP_V_PK_SUB_U16; break;
   case NIR_OP_IMUL: o.op = AMD_OP_V_PK_MUL_LO_U16; break;
   case NIR_OP_IMIN: o.op = AMD_OP_V_PK_MIN_I16; break;
   case NIR_OP_IMAX: o.op = AMD_OP_V_PK_MAX_I16; break;
   case NIR_OP_UMIN: o.op = AMD_OP_V_PK_MIN_U16; break;
   case NIR_OP_UMAX: o.op = AMD_OP_V_PK_MAX_U16; break;
   case NIR_OP_FADD:
      o.op = AMD_OP_V_PK_ADD_F16;
      for (unsigned i = 2; i--;) {
         const nir_instr *product = amd_match(s, instr->src[i], NIR_OP_FMUL);
         if (product && !((instr->flags | product->flags) & NIR_FLAG_EXACT)) {
            return (operation){AMD_OP_V_PK_FMA_F16,
                               {product->src[0], product->src[1], instr->src[!i]},
                               instr->src[i]};
         }
      }
      break;
   default: break;
   }
   return o;
}

static nir_value
word_of(const amd_selector *s, nir_value value)
{
   const nir_instr *instr = amd_nir(s, value);
   if (instr->op == NIR_OP_FNEG)
      instr = amd_nir(s, value = instr->src[0]);
   bool is_half = (instr->op == NIR_OP_U2U || instr->op == NIR_OP_UNPACK_HIGH) &&
                  amd_nir(s, instr->src[0])->bit_size == 32;
   return is_half ? instr->src[0] : value;
}

static bool
share_a_register(const amd_selector *s, nir_value x, nir_value y)
{
   return nir_same(word_of(s, x), word_of(s, y)) || (amd_is_const(s, x) && amd_is_const(s, y));
}

static void
describe_pair(const amd_selector *s, pair p, operation *low, operation *high)
{
   *low = describe(s, p.low);
   *high = describe(s, p.high);

   if (low->op == AMD_OP_V_PK_SUB_U16)
      return;

   /* The others commute, and NIR orders their sources by position. */
   nir_value x = high->srcs[0], y = high->srcs[1];
   if (share_a_register(s, low->srcs[0], y) + share_a_register(s, low->srcs[1], x) >
       share_a_register(s, low->srcs[0], x) + share_a_register(s, low->srcs[1], y)) {
      high->srcs[0] = y;
      high->srcs[1] = x;
   }
}

static bool
is_float(const amd_selector *s, nir_value value)
{
   return nir_op_has(amd_nir(s, value)->op, NIR_PROP_FLOAT);
}

/* Uniform integers are better off on the scalar unit. */
static bool
is_vector_work(const amd_selector *s, nir_value value)
{
   return is_float(s, value) || (amd_nir(s, value)->flags & NIR_FLAG_DIVERGENT);
}

static bool
can_pair(const amd_selector *s, pair p, uint32_t after)
{
   uint32_t first = MIN2(p.low.id, p.high.id), second = MAX2(p.low.id, p.high.id);
   if (first == second || first <= after || second - first > MAX_DISTANCE || s->uses[first] != 1 ||
       s->uses[second] != 1 || !is_vector_work(s, p.low) || !is_vector_work(s, p.high))
      return false;
   unsigned op = describe(s, p.low).op;
   return op != AMD_OP_NONE && op == describe(s, p.high).op &&
          amd_pair_role_of(s, p.low) == AMD_PAIR_NONE &&
          amd_pair_role_of(s, p.high) == AMD_PAIR_NONE;
}

/* Two sources in different registers have to be joined, but their other users may share that. */
static int
joining_cost(const amd_selector *s, pair p)
{
   if (share_a_register(s, p.low, p.high))
      return 0;
   uint32_t users = MIN2(amd_count_uses(s, p.low), amd_count_uses(s, p.high));
   return (int)DIV_ROUND_UP(ONE_INSTR, users);
}

static void
record(amd_selector *s, pair p)
{
   if (!s->pairings)
      s->pairings = util_znew(&s->job->scratch, amd_pairing, s->nir->code.instrs.count);
   s->pairings[p.low.id] = (amd_pairing){p.high, AMD_PAIR_LOW};
   s->pairings[p.high.id] = (amd_pairing){p.low, AMD_PAIR_HIGH};
}

/* Pairs the tree above `root` if that saves more than `overhead`. `phis` need no joining. */
static bool
pair_tree(amd_selector *s, pair root, pair phis, uint32_t after, int overhead)
{
   if (!can_pair(s, root, after))
      return false;

   pair tree[MAX_TREE_PAIRS];
   unsigned count = 1;
   int saving = 0;
   tree[0] = root;
   for (unsigned next = 0; next < count; next++) {
      operation low, high;
      describe_pair(s, tree[next], &low, &high);
      saving += ONE_INSTR;
      for (unsigned i = 0; i < amd_op_infos[low.op].num_srcs; i++) {
         pair srcs = {low.srcs[i], high.srcs[i]};
         if (count < MAX_TREE_PAIRS && can_pair(s, srcs, after))
            tree[count++] = srcs;
         else if (!nir_same(srcs.low, phis.low) || !nir_same(srcs.high, phis.high))
            saving -= joining_cost(s, srcs);
      }
   }
   if (saving <= overhead)
      return false;

   for (unsigned i = 0; i < count; i++) {
      record(s, tree[i]);
      s->pairings[describe(s, tree[i].low).absorbed.id].role = AMD_PAIR_ABSORBED;
      s->pairings[describe(s, tree[i].high).absorbed.id].role = AMD_PAIR_ABSORBED;
   }
   return true;
}

static void
pair_loop_phis(amd_selector *s, const nir_instr *end)
{
   const nir_value *args = nir_srcs(s->nir, end);
   for (uint32_t i = 0; i + 1 < end->num_srcs; i++) {
      pair phis = {{end->imm + 1 + i}, {end->imm + 2 + i}};
      if (amd_nir(s, phis.low)->bit_size == 16 && s->uses[phis.low.id] && s->uses[phis.high.id] &&
          pair_tree(s, (pair){args[i], args[i + 1]}, phis, end->imm, ONE_INSTR / 2)) {
         record(s, phis);
         i++;
      }
   }
}

void
amd_find_pairs(amd_selector *s)
{
   if (!s->nir->has_op[NIR_OP_PACK] && !s->nir->has_op[NIR_OP_LOOP])
      return;

   /* A pair does not reach back past a marker, so nothing sinks into a loop. */
   uint32_t last_marker = 0;
   for (uint32_t position = 1; position < s->nir->code.instrs.count; position++) {
      const nir_instr *instr = &s->nir->code.instrs.data[position];
      if (instr->op == NIR_OP_PACK && instr->bit_size == 32 && s->uses[position])
         pair_tree(s, (pair){instr->src[0], instr->src[1]}, (pair){0}, last_marker, -ONE_INSTR / 2);
      else if (instr->op == NIR_OP_END_LOOP && s->uses[position])
         pair_loop_phis(s, instr);
      if (nir_op_has(instr->op, NIR_PROP_CONTROL))
         last_marker = position;
   }
}

mir_operand
amd_join_values(amd_selector *s, nir_value low, nir_value high)
{
   mir_operand joined, key = amd_imm(low.id);
   if (amd_recall_copy(s, key, AMD_COPY_JOINED + high.id, &joined))
      return joined;
   joined = amd_join_bytes(s, amd_get_bytes(s, low, 0), amd_get_bytes(s, high, 0)).operand;
   return amd_remember_copy(s, key, AMD_COPY_JOINED + high.id, joined);
}

static nir_value
skip_negation(const amd_selector *s, nir_value value, uint32_t modifier, uint32_t *modifiers)
{
   const nir_instr *instr = amd_nir(s, value);
   if (instr->op != NIR_OP_FNEG)
      return value;
   *modifiers |= modifier;
   return instr->src[0];
}

static mir_operand
get_source(amd_selector *s, pair p, unsigned index, uint32_t *modifiers)
{
   bool of_floats = is_float(s, s->current);
   if (of_floats) {
      p.low = skip_negation(s, p.low, AMD_NEG(index), modifiers);
      p.high = skip_negation(s, p.high, AMD_NEG_HI(index), modifiers);
   }
   amd_bytes low = amd_get_bytes(s, p.low, 0), high = amd_get_bytes(s, p.high, 0);

   mir_operand operand = low.operand;
   if (amd_same_operand(low.operand, high.operand)) {
      *modifiers |= (low.byte ? AMD_OPSEL(index) : 0) | (high.byte ? AMD_OPSEL_HI(index) : 0);
      if (operand.kind == MIR_OPERAND_CONST && !low.byte && !high.byte &&
          (of_floats ? amd_is_inline_constant(operand.value & 0xffff, AMD_TYPE_F16X2)
                     : operand.value <= MAX_INLINE_INTEGER))
         return amd_imm(operand.value & 0xffff);
   } else {
      *modifiers |= AMD_OPSEL_HI(index);
      operand = amd_join_values(s, p.low, p.high);
   }
   return operand.kind == MIR_OPERAND_CONST ? amd_to_sgpr(s, operand) : operand;
}

void
amd_select_pair(amd_selector *s)
{
   amd_pairing pairing = s->pairings[s->current.id];
   if (pairing.role == AMD_PAIR_ABSORBED || pairing.partner.id > s->current.id)
      return;

   bool is_low = pairing.role == AMD_PAIR_LOW;
   pair p = {is_low ? s->current : pairing.partner, is_low ? pairing.partner : s->current};
   operation low, high;
   describe_pair(s, p, &low, &high);

   mir_operand srcs[3];
   uint32_t modifiers = amd_op_infos[low.op].num_srcs == 2 ? AMD_OPSEL_HI(2) : 0;
   for (unsigned i = 0; i < amd_op_infos[low.op].num_srcs; i++)
      srcs[i] = get_source(s, (pair){low.srcs[i], high.srcs[i]}, i, &modifiers);
   mir_operand result = amd_emit_valu(s, low.op, srcs, modifiers, 0)->operands[0];
   amd_define(s, p.low, result);
   amd_define_bytes(s, p.high, (amd_bytes){result, 2, 2});
}
