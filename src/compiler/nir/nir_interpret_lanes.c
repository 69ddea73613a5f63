/* The interpreter's system values and subgroup operations. */
#include <math.h>

#include "compiler/nir/nir_interpret_state.h"
#include "util/half.h"

static uint64_t
system_value(const nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   const uint32_t *size = in->shader->info.workgroup_size;
   uint64_t index = (uint64_t)in->subgroup->index * in->width + lane;
   switch (instr->op) {
   case NIR_OP_WORKGROUP_ID: return in->workgroup_id[instr->imm];
   case NIR_OP_NUM_WORKGROUPS: return in->dispatch->num_workgroups[instr->imm];
   case NIR_OP_SUBGROUP_SIZE: return in->width;
   case NIR_OP_SUBGROUP_ID: return in->subgroup->index;
   case NIR_OP_NUM_SUBGROUPS: return in->num_subgroups;
   case NIR_OP_LOCAL_INDEX: return index;
   case NIR_OP_LANE_ID: return lane;
   default:
      for (unsigned axis = 0; axis < instr->imm; axis++)
         index /= size[axis];
      return index % size[instr->imm];
   }
}

static uint64_t
vote(const nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   const uint64_t *condition = nir_interpret_source(in, instr, 0);
   uint64_t active = in->subgroup->active, ballot = 0;
   NIR_FOR_EACH_LANE (other, active)
      ballot |= condition[other] << other;

   switch (instr->op) {
   case NIR_OP_VOTE_ANY: return ballot != 0;
   case NIR_OP_VOTE_ALL: return ballot == active;
   case NIR_OP_ELECT: return (active & util_mask((unsigned)lane)) == 0;
   default: return ballot;
   }
}

static uint64_t
count_lanes_below(const nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   uint64_t mask = nir_interpret_source(in, instr, 0)[lane];
   return (uint64_t)__builtin_popcountll(mask & util_mask((unsigned)lane));
}

static uint64_t
read_other_lane(const nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   uint64_t active = in->subgroup->active, other;
   switch (instr->op) {
   case NIR_OP_READ_FIRST_LANE: other = (uint64_t)__builtin_ctzll(active); break;
   case NIR_OP_SHUFFLE_XOR: other = lane ^ instr->imm; break;
   case NIR_OP_QUAD_SWIZZLE: other = lane - lane % 4 + ((instr->imm >> (lane % 4 * 2)) & 3); break;
   default: other = nir_interpret_source(in, instr, 1)[lane]; break;
   }
   bool is_active = other < 64 && ((active >> other) & 1);
   return is_active ? nir_interpret_source(in, instr, 0)[other] : NIR_UNDEFINED_BITS;
}

static uint64_t
float_bits(float value, unsigned bits)
{
   return bits == 16 ? util_half_round_even(value) : util_float_bits(value);
}

static uint64_t
identity(nir_op op, unsigned bits)
{
   switch (op) {
   case NIR_OP_IMUL: return 1;
   case NIR_OP_IAND:
   case NIR_OP_UMIN: return util_mask(bits);
   case NIR_OP_IMIN: return util_mask(bits - 1);
   case NIR_OP_IMAX: return util_mask(bits - 1) + 1;
   case NIR_OP_FMUL: return float_bits(1.0f, bits);
   case NIR_OP_FMIN: return float_bits(INFINITY, bits);
   case NIR_OP_FMAX: return float_bits(-INFINITY, bits);
   default: return 0;
   }
}

/* One pass over each cluster, in the order of the lanes. */
static void
combine_lanes(const nir_interpreter *in, const nir_instr *instr)
{
   const uint64_t *x = nir_interpret_source(in, instr, 0);
   uint64_t *result = nir_interpret_result(in, 0);
   unsigned bits = instr->bit_size, cluster = instr->aux ? instr->aux : 64;

   for (unsigned start = 0; start < in->width; start += cluster) {
      uint64_t lanes = in->subgroup->active & util_mask(cluster) << start;
      uint64_t total = identity(instr->imm, bits);
      NIR_FOR_EACH_LANE (lane, lanes) {
         uint64_t before = total;
         bool is_first = (lanes & util_mask((unsigned)lane)) == 0;
         total =
            is_first ? x[lane] : nir_eval(instr->imm, bits, bits, (uint64_t[3]){total, x[lane]});
         result[lane] = instr->op == NIR_OP_EXCLUSIVE_SCAN ? before : total;
      }
      NIR_FOR_EACH_LANE (lane, instr->op == NIR_OP_REDUCE ? lanes : 0)
         result[lane] = total;
   }
}

bool
nir_interpret_lanes(const nir_interpreter *in, const nir_instr *instr)
{
   uint64_t (*compute)(const nir_interpreter *, const nir_instr *, uint64_t);
   switch (instr->op) {
   case NIR_OP_WORKGROUP_ID:
   case NIR_OP_NUM_WORKGROUPS:
   case NIR_OP_SUBGROUP_SIZE:
   case NIR_OP_SUBGROUP_ID:
   case NIR_OP_NUM_SUBGROUPS:
   case NIR_OP_LOCAL_INDEX:
   case NIR_OP_LOCAL_ID:
   case NIR_OP_LANE_ID: compute = system_value; break;
   case NIR_OP_BALLOT:
   case NIR_OP_VOTE_ANY:
   case NIR_OP_VOTE_ALL:
   case NIR_OP_ELECT: compute = vote; break;
   case NIR_OP_COUNT_LANES_BELOW: compute = count_lanes_below; break;
   case NIR_OP_READ_FIRST_LANE:
   case NIR_OP_READ_LANE:
   case NIR_OP_SHUFFLE:
   case NIR_OP_SHUFFLE_XOR:
   case NIR_OP_QUAD_SWIZZLE: compute = read_other_lane; break;
   case NIR_OP_REDUCE:
   case NIR_OP_INCLUSIVE_SCAN:
   case NIR_OP_EXCLUSIVE_SCAN: combine_lanes(in, instr); return true;
   default: return false;
   }

   NIR_FOR_EACH_LANE (lane, in->subgroup->active)
      nir_interpret_result(in, 0)[lane] = compute(in, instr, lane) & util_mask(instr->bit_size);
   return true;
}
