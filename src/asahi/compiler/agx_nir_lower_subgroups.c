/* The hardware reduces a subgroup or a quad, and has exclusive scans. It cannot multiply integers
 * that way, and Mesa does not use its float minimum and maximum, so neither is used here.
 */
#include "asahi/compiler/agx_passes.h"
#include "compiler/nir/nir_subgroups.h"

#define QUAD_SIZE 4

static bool
is_reduction(const nir_instr *instr)
{
   return instr->op == NIR_OP_REDUCE || instr->op == NIR_OP_INCLUSIVE_SCAN ||
          instr->op == NIR_OP_EXCLUSIVE_SCAN;
}

static bool
has_other_clusters(const nir_instr *instr)
{
   return instr->op == NIR_OP_REDUCE && instr->aux && instr->aux != QUAD_SIZE &&
          instr->aux < AGX_SUBGROUP_SIZE;
}

static bool
is_float_extreme(const nir_instr *instr)
{
   return instr->imm == NIR_OP_FMIN || instr->imm == NIR_OP_FMAX;
}

static bool
needs_lowering(const nir_instr *instr)
{
   if (!is_reduction(instr))
      return instr->op == NIR_OP_READ_FIRST_LANE;
   return nir_is_unusual_reduction(instr) || instr->op == NIR_OP_INCLUSIVE_SCAN ||
          instr->imm == NIR_OP_IMUL || is_float_extreme(instr) || has_other_clusters(instr);
}

/* Each cluster in turn is reduced with the other lanes at the identity. */
static nir_value
reduce_clusters(nir_builder *b, nir_instr instr, nir_value x)
{
   unsigned cluster = instr.aux, group = cluster < QUAD_SIZE ? QUAD_SIZE : AGX_SUBGROUP_SIZE;
   if (cluster == 1)
      return x;
   instr.aux = group == QUAD_SIZE ? QUAD_SIZE : 0;
   nir_value identity =
      nir_imm_int(b, nir_reduction_identity(instr.imm, instr.bit_size), instr.bit_size);
   nir_value own = nir_iand_imm(b, nir_lane_id(b), group - cluster);

   nir_value result = NIR_NONE;
   for (unsigned first = 0; first < group; first += cluster) {
      nir_value is_own = nir_ieq_imm(b, own, first);
      nir_value part = nir_select(b, is_own, x, identity);
      nir_value total = nir_emit(b, &instr, &part);
      result = first ? nir_select(b, is_own, total, result) : total;
   }
   return result;
}

static nir_value
reduce(nir_builder *b, nir_instr instr, nir_value x)
{
   if (has_other_clusters(&instr))
      return reduce_clusters(b, instr, x);
   if (instr.op != NIR_OP_INCLUSIVE_SCAN)
      return nir_emit(b, &instr, &x);
   instr.op = NIR_OP_EXCLUSIVE_SCAN;
   nir_value below = nir_emit(b, &instr, &x);
   return nir_alu_flags(b, instr.imm, instr.bit_size, 0, below, x, NIR_NONE);
}

/* Between a float and the signed integer that has its place in the order, either way. */
static nir_value
flip_negative(nir_builder *b, nir_value x)
{
   return nir_ixor(b, x, nir_ushr_imm(b, nir_ishr_imm(b, x, 31), 1));
}

static nir_value
reduce_float_extreme(nir_builder *b, nir_instr instr, nir_value x)
{
   unsigned bit_size = instr.bit_size;
   nir_value infinity = nir_imm_int(b, nir_reduction_identity(instr.imm, 32), 32);
   nir_value wide = bit_size == 32 ? x : nir_f2f(b, x, 32);
   nir_value is_number = nir_alu_flags(b, NIR_OP_FEQ, 1, NIR_FLAG_EXACT, wide, wide, NIR_NONE);
   nir_value key = flip_negative(b, nir_select(b, is_number, wide, infinity));

   instr.imm = instr.imm == NIR_OP_FMIN ? NIR_OP_IMIN : NIR_OP_IMAX;
   instr.bit_size = 32;
   key = reduce(b, instr, key);
   if (instr.op == NIR_OP_EXCLUSIVE_SCAN)
      key = nir_alu(b, instr.imm, 32, key, flip_negative(b, infinity), NIR_NONE);
   wide = flip_negative(b, key);
   return bit_size == 32 ? wide : nir_f2f(b, wide, bit_size);
}

static bool
lower(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   if (!needs_lowering(old))
      return false;

   if (old->op == NIR_OP_READ_FIRST_LANE) {
      nir_value first = nir_u2u(b, nir_ballot(b, nir_elect(b)), 32);
      dst[0] = nir_read_lane(b, src[0], nir_ufind_msb(b, first));
   } else if (old->imm == NIR_OP_IMUL) {
      dst[0] = nir_reduce_lane_by_lane(b, old, src[0]);
   } else if (is_float_extreme(old)) {
      dst[0] = reduce_float_extreme(b, *old, src[0]);
   } else if (!nir_lower_reduction(b, old, src, dst)) {
      dst[0] = reduce(b, *old, src[0]);
   }
   return true;
}

static bool
has_work(const nir_shader *shader)
{
   const bool *has = shader->has_op;
   if (!has[NIR_OP_REDUCE] && !has[NIR_OP_EXCLUSIVE_SCAN])
      return has[NIR_OP_INCLUSIVE_SCAN] || has[NIR_OP_READ_FIRST_LANE];

   for (uint32_t i = 1; i < shader->code.instrs.count; i++) {
      if (needs_lowering(&shader->code.instrs.data[i]))
         return true;
   }
   return false;
}

void
agx_lower_subgroups(nir_shader *shader)
{
   /* The first round leaves reductions of 32 bits, which may need the second. */
   for (unsigned round = 0; round < 2 && has_work(shader); round++)
      nir_rebuild(shader, lower, NULL);
}
