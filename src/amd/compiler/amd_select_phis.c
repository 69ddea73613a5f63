/* The values that cross edges.
 *
 * A number that comes out of a divergent construct is a VGPR phi on the logical graph. A boolean is
 * a lane mask, which no phi can merge lane by lane: each edge adds its own lanes to a mask
 * variable. All lanes take a loop's back edge together, so plain phis do for its header.
 */
#include "amd/compiler/amd_flow.h"

static nir_value
phi_of(const amd_frame *frame, uint32_t index)
{
   return (nir_value){frame->end + 1 + index};
}

/* Whether the phi's mask has to be put together from the lanes of each edge. */
static bool
merges_lanes(const amd_selector *s, const amd_frame *frame, uint32_t index)
{
   nir_value phi = phi_of(frame, index);
   return frame->divergent && amd_is_live(s, phi) && amd_nir(s, phi)->bit_size == 1;
}

static bool
is_false(const amd_selector *s, nir_value value)
{
   return amd_is_const_equal(s, value, 0) || amd_nir(s, value)->op == NIR_OP_UNDEF;
}

static mir_operand
get_argument(amd_selector *s, nir_value value)
{
   const nir_instr *instr = amd_nir(s, value);
   if (instr->op == NIR_OP_UNDEF)
      return mir_undef(instr->bit_size == 1 ? s->mask_size : instr->bit_size == 64 ? 2 : 1);
   return amd_get(s, value);
}

mir_operand
amd_get_edge_lanes(amd_selector *s, amd_edge_lanes *lanes)
{
   if (nir_is_none(lanes->condition))
      return amd_exec(s);
   if (lanes->mask.kind == MIR_OPERAND_UNDEF)
      lanes->mask = amd_get_active_mask(s, lanes->condition);
   return lanes->mask;
}

static void
merge_boolean(amd_selector *s, amd_mask_var *var, nir_value value, amd_edge_lanes *lanes)
{
   if (is_false(s, value))
      return;

   mir_operand bits;
   if (amd_is_const(s, value) || nir_same(value, lanes->condition))
      bits = amd_get_edge_lanes(s, lanes);
   else if (nir_is_none(lanes->condition))
      bits = amd_get_active_mask(s, value);
   else
      bits = amd_salu(s, AMD_MASK_OP(s, AND), amd_get_edge_lanes(s, lanes), amd_get(s, value));
   amd_mask_var_add(s, var, bits);
}

/* An else's boolean that is known before the `if` is merged there, so the arm can stay empty. */
static bool
is_known_before(const amd_selector *s, const amd_frame *frame, nir_value value)
{
   return value.id < frame->start || amd_is_const(s, value) || is_false(s, value);
}

mir_operand *
amd_pass_arguments(amd_selector *s, amd_frame *frame, const nir_value *args, amd_edge_lanes *lanes)
{
   bool ends_else = amd_marker_at(s, s->current.id)->op == NIR_OP_END_IF;
   mir_operand *operands = util_new(&s->job->scratch, mir_operand, frame->num_phis);
   for (uint32_t i = 0; i < frame->num_phis; i++) {
      if (!merges_lanes(s, frame, i))
         operands[i] = amd_is_live(s, phi_of(frame, i)) ? get_argument(s, args[i]) : amd_none();
      else if (!ends_else || !is_known_before(s, frame, args[i]))
         merge_boolean(s, &frame->booleans[i], args[i], lanes);
   }
   return operands;
}

static mir_instr *
add_phi(amd_selector *s, nir_value value, bool in_vgprs, uint32_t num_srcs)
{
   unsigned bits = amd_nir(s, value)->bit_size;
   unsigned size = bits == 1 ? s->mask_size : bits == 64 ? 2 : 1;
   mir_instr *phi = mir_new_instr(s->mir, MIR_OP_PHI, 1, num_srcs);
   phi->flags = MIR_INSTR_PURE;
   phi->position = value.id;
   phi->operands[0] = in_vgprs && bits != 1 ? amd_new_vgpr(s, size) : amd_new_sgpr(s, size);
   mir_append(s->mir, s->block, phi);
   amd_define(s, value, phi->operands[0]);
   return phi;
}

static void
define_as_argument(amd_selector *s, nir_value phi, mir_operand arg)
{
   amd_define(s, phi, arg.kind == MIR_OPERAND_UNDEF ? mir_const(0, arg.size) : arg);
}

/* In a uniform frame the logical and the linear edges are the same, so a phi can be in SGPRs. */
static void
merge_value(amd_selector *s, const amd_frame *frame, uint32_t index)
{
   nir_value value = phi_of(frame, index);
   const amd_arrival *arrivals = frame->arrivals.data;
   uint32_t count = frame->arrivals.count;
   if (count == 1 && !frame->divergent) {
      const nir_instr *edge = amd_marker_at(s, arrivals[0].marker);
      nir_value arg = nir_srcs(s->nir, edge)[index + (edge->op == NIR_OP_BREAK)];
      s->values[value.id] = s->values[arg.id];
      if (s->values[arg.id].home.kind == MIR_OPERAND_UNDEF)
         define_as_argument(s, value, arrivals[0].args[index]);
      return;
   }

   bool in_vgprs = frame->divergent;
   for (uint32_t i = 0; i < count; i++)
      in_vgprs |= amd_is_vgpr(arrivals[i].args[index]);
   mir_instr *phi = add_phi(s, value, in_vgprs, count);
   for (uint32_t i = 0; i < count; i++)
      mir_srcs(phi)[i] = arrivals[i].args[index];
}

void
amd_join_logical_edges(amd_selector *s, const amd_frame *frame)
{
   for (uint32_t i = 0; i < frame->arrivals.count; i++)
      mir_add_edge(s->mir, MIR_LOGICAL, frame->arrivals.data[i].from, s->block);

   for (uint32_t i = 0; i < frame->num_phis; i++) {
      if (merges_lanes(s, frame, i))
         amd_define(s, phi_of(frame, i), amd_mask_var_read(&frame->booleans[i]));
      else if (amd_is_live(s, phi_of(frame, i)))
         merge_value(s, frame, i);
   }
}

static mir_operand
else_boolean(amd_selector *s, const amd_frame *frame, nir_value condition, uint32_t index)
{
   const nir_instr *end = amd_marker_at(s, frame->end);
   if (amd_is_unreachable(end))
      return mir_const(0, s->mask_size);

   nir_value value = nir_srcs(s->nir, end)[index];
   if (!is_known_before(s, frame, value) || is_false(s, value) || nir_same(value, condition))
      return mir_const(0, s->mask_size);
   return amd_salu(s, AMD_MASK_OP(s, ANDN2), amd_get(s, value), amd_get(s, condition));
}

void
amd_create_booleans(amd_selector *s, amd_frame *frame, nir_value condition)
{
   frame->booleans = util_new(&s->job->scratch, amd_mask_var, frame->num_phis);
   for (uint32_t i = 0; i < frame->num_phis; i++) {
      if (!merges_lanes(s, frame, i))
         continue;
      mir_operand initial =
         nir_is_none(condition) ? mir_const(0, s->mask_size) : else_boolean(s, frame, condition, i);
      amd_mask_var_init(s, &frame->booleans[i], initial);
   }
}

/* A guess at whether a uniform value that has not been selected yet will be in VGPRs. */
static bool
expects_vgprs(const amd_selector *s, nir_value value, unsigned depth)
{
   const nir_instr *instr = amd_nir(s, value);
   if (instr->op == NIR_OP_F2I || instr->op == NIR_OP_F2U || !depth)
      return false;
   if (instr->op == NIR_OP_SELECT)
      return expects_vgprs(s, instr->src[1], depth - 1) ||
             expects_vgprs(s, instr->src[2], depth - 1);
   if (instr->op != NIR_OP_PHI)
      return nir_op_has(instr->op, NIR_PROP_FLOAT);

   const nir_instr *marker = amd_marker_at(s, nir_phi_marker(instr, value.id));
   if (marker->op != NIR_OP_END_IF)
      return false;
   const nir_instr *middle = amd_marker_at(s, amd_marker_at(s, marker->imm)->imm);
   return (middle->num_srcs && expects_vgprs(s, nir_srcs(s->nir, middle)[instr->imm], depth - 1)) ||
          (marker->num_srcs && expects_vgprs(s, nir_srcs(s->nir, marker)[instr->imm], depth - 1));
}

/* The upper of two paired phis shares the lower one's register. */
static bool
has_own_register(const amd_selector *s, nir_value phi)
{
   return amd_is_live(s, phi) && amd_pair_role_of(s, phi) != AMD_PAIR_HIGH;
}

static mir_operand
get_loop_argument(amd_selector *s, nir_value phi, const nir_value *value, bool in_vgprs)
{
   mir_operand arg = amd_pair_role_of(s, phi) == AMD_PAIR_LOW
                        ? amd_join_values(s, value[0], value[1])
                        : get_argument(s, value[0]);
   return amd_is_vgpr(arg) && !in_vgprs ? amd_to_sgpr(s, arg) : arg;
}

const bool *
amd_enter_loop(amd_selector *s, const nir_instr *loop)
{
   const nir_instr *end = amd_marker_at(s, loop->imm);
   const nir_value *args = nir_srcs(s->nir, loop);
   bool *in_vgprs = util_new(&s->job->scratch, bool, loop->num_srcs);

   for (uint32_t i = 0; i < loop->num_srcs; i++) {
      nir_value phi = nir_nth(s->current, 1 + i);
      if (!has_own_register(s, phi))
         continue;
      if (amd_is_unreachable(end)) {
         define_as_argument(s, phi, get_argument(s, args[i]));
      } else {
         in_vgprs[i] = amd_is_divergent(s, phi) || expects_vgprs(s, nir_srcs(s->nir, end)[i], 4);
         amd_define(s, phi, get_loop_argument(s, phi, &args[i], in_vgprs[i]));
      }
   }
   return in_vgprs;
}

void
amd_add_loop_phis(amd_selector *s, const nir_instr *loop, const bool *in_vgprs)
{
   for (uint32_t i = 0; i < loop->num_srcs; i++) {
      nir_value phi = nir_nth(s->current, 1 + i);
      mir_operand initial = s->values[phi.id].home;
      if (has_own_register(s, phi))
         mir_srcs(add_phi(s, phi, in_vgprs[i], 2))[0] = initial;
      else if (amd_is_live(s, phi))
         amd_define_bytes(s, phi, (amd_bytes){s->values[phi.id - 1].home, 2, 2});
   }
}

void
amd_close_loop_phis(amd_selector *s, const nir_instr *end)
{
   const nir_value *args = nir_srcs(s->nir, end);
   for (uint32_t i = 0; i < end->num_srcs; i++) {
      nir_value phi = {end->imm + 1 + i};
      if (!has_own_register(s, phi))
         continue;
      mir_operand home = s->values[phi.id].home;
      mir_operand arg = get_loop_argument(s, phi, &args[i], amd_is_vgpr(home));
      mir_srcs(s->mir->temps.data[home.value].def)[1] = arg;
   }
}
