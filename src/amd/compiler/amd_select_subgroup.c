/* Subgroup operations. NIR has already turned reductions into 32-bit or float ones, and shuffles
 * into ones that stay within 32 lanes.
 */
#include "amd/compiler/amd_passes.h"
#include "amd/compiler/amd_select_ops.h"
#include "compiler/nir/nir_subgroups.h"

static mir_operand
count_lanes_below(amd_selector *s, mir_operand low, mir_operand high)
{
   mir_operand count = amd_valu2(s, AMD_OP_V_MBCNT_LO_U32_B32, low, amd_imm(0));
   return s->mask_size == 2 ? amd_valu2(s, AMD_OP_V_MBCNT_HI_U32_B32, high, count) : count;
}

static mir_operand
select_ballot(amd_selector *s, nir_value condition)
{
   mir_operand mask = amd_get_active_mask(s, condition);
   return s->mask_size == 2 ? mask : amd_pair(s, mask, amd_imm(0));
}

static void
select_vote(amd_selector *s, const nir_instr *instr)
{
   bool all = instr->op == NIR_OP_VOTE_ALL;
   mir_operand operands[] = {mir_reg(AMD_REG_NULL, s->mask_size), amd_exec(s),
                             amd_get(s, instr->src[0])};
   amd_emit(s, all ? AMD_MASK_OP(s, ANDN2) : AMD_MASK_OP(s, AND), 1, 2, operands);
   amd_define_from_scc(s, all);
}

static mir_operand
select_elect(amd_selector *s)
{
   mir_operand first = amd_salu1(s, AMD_MASK_OP(s, FF1_I32), amd_exec(s));
   return amd_salu(s, AMD_MASK_OP(s, LSHL), mir_const(1, s->mask_size), first);
}

static mir_operand
move_by_dpp(amd_selector *s, mir_operand x, uint32_t pattern)
{
   uint32_t control = pattern | AMD_DPP_BOUND_ZERO | AMD_DPP_ALL;
   return amd_emit_valu(s, AMD_OP_V_MOV_B32, &x, AMD_DPP16, control)->operands[0];
}

/* Each lane reads from the other row of 16; the scalars hold a four-bit choice for each. */
static mir_operand
exchange_rows(amd_selector *s, mir_operand x, unsigned mask)
{
   mir_operand low = amd_to_sgpr(s, amd_imm(0x76543210 ^ mask * 0x11111111));
   mir_operand high = amd_imm(0xfedcba98 ^ mask * 0x11111111);
   mir_operand srcs[] = {x, low, high};
   return amd_emit_valu(s, AMD_OP_V_PERMLANEX16_B32, srcs, AMD_OPSEL(1), 0)->operands[0];
}

/* Moves one VGPR between lanes. */
static mir_operand
move_word(amd_selector *s, const nir_instr *instr, mir_operand x, mir_operand lane)
{
   switch (instr->op) {
   case NIR_OP_READ_FIRST_LANE: return amd_valu1(s, AMD_OP_V_READFIRSTLANE_B32, x);
   case NIR_OP_QUAD_SWIZZLE: return move_by_dpp(s, x, instr->imm & 0xff);
   case NIR_OP_SHUFFLE_XOR:
      if (instr->imm & 16)
         return exchange_rows(s, x, instr->imm & 15);
      return move_by_dpp(s, x, AMD_DPP_ROW_XMASK(instr->imm & 15));
   default:
      if (!amd_is_vgpr(lane))
         return amd_valu2(s, AMD_OP_V_READLANE_B32, x, lane);
      mir_operand result = amd_new_vgpr(s, 1);
      amd_emit(s, AMD_OP_DS_BPERMUTE_B32, 1, 2, (mir_operand[]){result, lane, x});
      return result;
   }
}

/* A scalar lane number, or the byte address that ds_bpermute takes. */
static mir_operand
get_lane(amd_selector *s, const nir_instr *instr)
{
   if (instr->num_srcs < 2)
      return amd_none();
   if (instr->op != NIR_OP_READ_LANE && amd_is_divergent(s, instr->src[1])) {
      mir_operand lane = amd_get(s, instr->src[1]);
      return amd_valu2(s, AMD_OP_V_LSHLREV_B32, amd_imm(2), lane);
   }
   mir_operand lane = amd_get_scalar(s, instr->src[1]);
   return lane.kind == MIR_OPERAND_CONST ? amd_imm(lane.value % s->program->wave_size) : lane;
}

static void
move_boolean(amd_selector *s, const nir_instr *instr, mir_operand lane)
{
   mir_operand mask = amd_get(s, instr->src[0]);
   mir_operand word = amd_valu3(s, AMD_OP_V_CNDMASK_B32, amd_imm(0), amd_imm(1), mask);
   word = move_word(s, instr, word, lane);
   if (amd_is_vgpr(word)) {
      amd_define(s, s->current, amd_valu2(s, AMD_OP_V_CMP_NE_U32, amd_imm(0), word));
   } else {
      amd_salu(s, AMD_OP_S_CMP_LG_U32, word, amd_imm(0));
      amd_define_from_scc(s, false);
   }
}

static void
select_move(amd_selector *s, const nir_instr *instr)
{
   mir_operand lane = get_lane(s, instr);
   if (instr->bit_size == 1) {
      move_boolean(s, instr, lane);
      return;
   }

   amd_bytes words[2];
   for (unsigned i = 0; i < (instr->bit_size == 64 ? 2 : 1); i++) {
      words[i] = amd_get_bytes(s, instr->src[0], i);
      if (amd_is_vgpr(words[i].operand))
         words[i].operand = move_word(s, instr, words[i].operand, lane);
   }
   if (instr->bit_size == 64)
      amd_define(s, s->current, amd_pair(s, words[0].operand, words[1].operand));
   else
      amd_define_bytes(s, s->current, words[0]);
}

static unsigned
combining_op(const amd_selector *s, const nir_instr *instr)
{
   static const uint16_t ops[NIR_OP_COUNT][2] = {
      [NIR_OP_IADD] = {AMD_OP_V_ADD_NC_U32},
      [NIR_OP_IMUL] = {AMD_OP_V_MUL_LO_U32},
      [NIR_OP_IAND] = {AMD_OP_V_AND_B32},
      [NIR_OP_IOR] = {AMD_OP_V_OR_B32},
      [NIR_OP_IXOR] = {AMD_OP_V_XOR_B32},
      [NIR_OP_IMIN] = {AMD_OP_V_MIN_I32},
      [NIR_OP_IMAX] = {AMD_OP_V_MAX_I32},
      [NIR_OP_UMIN] = {AMD_OP_V_MIN_U32},
      [NIR_OP_UMAX] = {AMD_OP_V_MAX_U32},
      [NIR_OP_FADD] = {AMD_OP_V_ADD_F32, AMD_OP_V_ADD_F16},
      [NIR_OP_FMUL] = {AMD_OP_V_MUL_F32, AMD_OP_V_MUL_F16},
      [NIR_OP_FMIN] = {AMD_OP_V_MIN_F32, AMD_OP_V_MIN_F16},
      [NIR_OP_FMAX] = {AMD_OP_V_MAX_F32, AMD_OP_V_MAX_F16},
   };
   bool has_size = instr->bit_size == 16 || instr->bit_size == 32;
   if (!has_size || !ops[instr->imm][instr->bit_size == 16])
      amd_fail_unsupported(s, instr);
   return ops[instr->imm][instr->bit_size == 16];
}

/* A sum of one value over the active lanes, or over those below, is a product. */
static bool
sum_uniform(amd_selector *s, const nir_instr *instr, unsigned cluster_size, mir_operand *result)
{
   mir_operand x = amd_get(s, instr->src[0]);
   if (instr->imm != NIR_OP_IADD || amd_is_vgpr(x) || cluster_size < s->program->wave_size)
      return false;

   mir_operand count;
   if (instr->op == NIR_OP_REDUCE) {
      count = amd_salu1(s, AMD_MASK_OP(s, BCNT1_I32), amd_exec(s));
   } else {
      count = count_lanes_below(s, mir_reg(AMD_REG_EXEC, 1), mir_reg(AMD_REG_EXEC + 1, 1));
      count = amd_add(s, count, amd_imm(instr->op == NIR_OP_INCLUSIVE_SCAN));
   }
   *result =
      amd_is_imm(x, 1) ? count : amd_binary(s, AMD_OP_S_MUL_I32, AMD_OP_V_MUL_LO_U32, x, count);
   return true;
}

static mir_operand
select_reduction(amd_selector *s, const nir_instr *instr)
{
   unsigned op = combining_op(s, instr), wave_size = s->program->wave_size;
   bool reduces = instr->op == NIR_OP_REDUCE;
   unsigned cluster_size = reduces && instr->aux ? MIN2(instr->aux, wave_size) : wave_size;
   mir_operand result;
   if (cluster_size == 1)
      return amd_get(s, instr->src[0]);
   if (sum_uniform(s, instr, cluster_size, &result))
      return result;

   unsigned pseudo = reduces                              ? AMD_OP_P_REDUCE
                     : instr->op == NIR_OP_INCLUSIVE_SCAN ? AMD_OP_P_INCLUSIVE_SCAN
                                                          : AMD_OP_P_EXCLUSIVE_SCAN;
   mir_operand x = amd_get_vgpr(s, instr->src[0]);
   result = reduces && cluster_size == wave_size ? amd_new_sgpr(s, 1) : amd_new_vgpr(s, 1);
   mir_instr *reduction = amd_emit(s, pseudo, 1, 1, (mir_operand[]){result, x});
   reduction->imm[0] = AMD_REDUCTION(op, cluster_size);
   reduction->imm[1] = (uint32_t)nir_reduction_identity(instr->imm, instr->bit_size);
   s->program->num_wave_vgprs = MAX2(s->program->num_wave_vgprs, amd_reduction_vgprs(op));
   return result;
}

bool
amd_select_subgroup(amd_selector *s, const nir_instr *instr)
{
   mir_operand result;
   switch (instr->op) {
   case NIR_OP_SUBGROUP_SIZE: result = amd_imm(s->program->wave_size); break;
   case NIR_OP_LANE_ID:
      result = count_lanes_below(s, amd_imm(UINT32_MAX), amd_imm(UINT32_MAX));
      break;
   case NIR_OP_COUNT_LANES_BELOW:
      result =
         count_lanes_below(s, amd_get_half(s, instr->src[0], 0), amd_get_half(s, instr->src[0], 1));
      break;
   case NIR_OP_BALLOT: result = select_ballot(s, instr->src[0]); break;
   case NIR_OP_ELECT: result = select_elect(s); break;
   case NIR_OP_REDUCE:
   case NIR_OP_INCLUSIVE_SCAN:
   case NIR_OP_EXCLUSIVE_SCAN: result = select_reduction(s, instr); break;
   case NIR_OP_VOTE_ANY:
   case NIR_OP_VOTE_ALL: select_vote(s, instr); return true;
   case NIR_OP_READ_FIRST_LANE:
   case NIR_OP_READ_LANE:
   case NIR_OP_SHUFFLE:
   case NIR_OP_SHUFFLE_XOR:
   case NIR_OP_QUAD_SWIZZLE: select_move(s, instr); return true;
   default: return false;
   }
   amd_define(s, s->current, result);
   return true;
}
