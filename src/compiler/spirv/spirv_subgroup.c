/* Subgroup operations. A ballot is 64 bits in NIR and four words in SPIR-V. */
#include "compiler/spirv/spirv_private.h"

#define BOOL_SHAPE SPV_SHAPE(SPV_TYPE_BOOL, 1, 1)
#define BALLOT_SHAPE SPV_SHAPE(SPV_TYPE_INT, 32, 4)
#define MAX_LANES 64

/* One bit for each lane that a subgroup has. */
static nir_value
all_lanes(nir_builder *b)
{
   nir_value absent = nir_ineg(b, nir_subgroup_size(b));
   return nir_ushr(b, nir_imm_int(b, UINT64_MAX, 64), absent);
}

nir_value
spv_subgroup_mask(spv_translator *t, SpvBuiltIn builtin)
{
   nir_builder *b = t->b;
   bool skips_own = builtin == SpvBuiltInSubgroupGtMask || builtin == SpvBuiltInSubgroupLeMask;
   uint64_t bits = builtin == SpvBuiltInSubgroupEqMask ? 1 : UINT64_MAX << skips_own;
   nir_value lane = nir_lane_id(b);
   nir_value mask = nir_ishl(b, nir_imm_int(b, bits, 64), lane);
   if (builtin == SpvBuiltInSubgroupLeMask || builtin == SpvBuiltInSubgroupLtMask)
      return nir_inot(b, mask);
   return builtin == SpvBuiltInSubgroupEqMask ? mask : nir_iand(b, mask, all_lanes(b));
}

static void
ballot(spv_translator *t, const uint32_t *w, uint32_t condition)
{
   nir_value mask = nir_ballot(t->b, spv_condition(t, condition)), words[4];
   spv_regroup_bits(t->b, &mask, 1, 32, words);
   words[2] = words[3] = nir_imm_int(t->b, 0, 32);
   spv_set_shaped(t, w, BALLOT_SHAPE, words);
}

static nir_value
ballot_operand(spv_translator *t, uint32_t id)
{
   const nir_value *words = spv_shaped(t, id, BALLOT_SHAPE);
   return nir_pack(t->b, words[0], words[1]);
}

/* Without the bits beyond the subgroup, which a fresh ballot never has. */
static nir_value
trimmed_ballot(spv_translator *t, uint32_t id)
{
   nir_value mask = ballot_operand(t, id);
   return nir_def(t->b, mask)->op == NIR_OP_BALLOT ? mask : nir_iand(t->b, mask, all_lanes(t->b));
}

static nir_value
bit_of(nir_builder *b, nir_value mask, nir_value lane)
{
   return nir_iand_imm(b, nir_u2u(b, nir_ushr(b, mask, lane), 32), 1);
}

static void
set_bool(spv_translator *t, const uint32_t *w, nir_value value)
{
   spv_set_shaped(t, w, BOOL_SHAPE, &value);
}

static void
set_count(spv_translator *t, const uint32_t *w, nir_value value)
{
   unsigned bit_size = spv_number_type(t, w[1], SPV_TYPE_INT)->bit_size;
   value = bit_size == 32 ? value : nir_u2u(t->b, value, bit_size);
   spv_set_shaped(t, w, SPV_SHAPE(SPV_TYPE_INT, bit_size, 1), &value);
}

static nir_value
count_bits(spv_translator *t, const uint32_t *w)
{
   nir_builder *b = t->b;
   if (w[4] == SpvGroupOperationReduce)
      return nir_bit_count(b, trimmed_ballot(t, w[5]));
   if (w[4] > SpvGroupOperationExclusiveScan)
      spv_fail(t, "a ballot cannot be counted with group operation %u", w[4]);

   nir_value mask = ballot_operand(t, w[5]);
   nir_value below = nir_count_lanes_below(b, mask);
   if (w[4] == SpvGroupOperationExclusiveScan)
      return below;
   return nir_iadd(b, below, bit_of(b, mask, nir_lane_id(b)));
}

static const spv_id *
data_operand(spv_translator *t, uint32_t id)
{
   const spv_id *value = spv_value(t, id);
   if (!value->type->shape)
      spv_fail(t, "id %u is not a scalar or a vector", id);
   return value;
}

static nir_value
all_equal(spv_translator *t, uint32_t id)
{
   nir_builder *b = t->b;
   const spv_id *value = spv_numbers(t, id, data_operand(t, id)->type->base);
   nir_op equals = value->type->base == SPV_TYPE_FLOAT ? NIR_OP_FEQ : NIR_OP_IEQ;
   nir_value same = nir_imm_bool(b, true);
   b->exact = true;
   for (uint32_t i = 0; i < value->type->num_scalars; i++) {
      nir_value x = value->scalars[i];
      same = nir_iand(b, same, nir_alu(b, equals, 1, x, nir_read_first_lane(b, x), NIR_NONE));
   }
   return nir_vote_all(b, same);
}

/* Applies one lane-moving opcode to each component. `lane` is NIR_NONE if it takes none. */
static void
move(spv_translator *t, const uint32_t *w, uint32_t id, nir_op op, nir_value lane, uint32_t imm)
{
   const spv_id *value = data_operand(t, id);
   nir_instr instr = {.op = (uint16_t)op,
                      .bit_size = value->type->bit_size,
                      .num_srcs = nir_is_none(lane) ? 1 : 2,
                      .num_results = 1,
                      .imm = imm};
   nir_value dst[4];
   for (uint32_t i = 0; i < value->type->num_scalars; i++)
      dst[i] = nir_emit(t->b, &instr, (nir_value[]){value->scalars[i], lane, NIR_NONE});
   spv_set_shaped(t, w, value->type->shape, dst);
}

static uint32_t
cluster_size(spv_translator *t, uint32_t id)
{
   uint32_t size = spv_constant_uint(t, id);
   if (!util_is_power_of_two(size))
      spv_fail(t, "the cluster size %u is not a power of two", size);
   return MIN2(size, MAX_LANES);
}

/* The lane in this lane's cluster that has the low bits of `lane`. */
static nir_value
within_cluster(nir_builder *b, nir_value size, nir_value lane)
{
   nir_value low_bits = nir_iadd_imm(b, size, UINT64_MAX);
   return nir_bit_select(b, low_bits, lane, nir_lane_id(b));
}

/* Helper lanes take part in a quad's operations, but need not in a shuffle. */
static void
broadcast_with_helpers(spv_translator *t, const uint32_t *w, nir_value lane)
{
   nir_builder *b = t->b;
   const spv_id *value = data_operand(t, w[4]);
   nir_value dst[4];
   for (uint32_t i = 0; i < value->type->num_scalars; i++) {
      dst[i] = nir_quad_swizzle(b, value->scalars[i], 0);
      for (unsigned from = 1; from < 4; from++) {
         nir_value theirs = nir_quad_swizzle(b, value->scalars[i], from * 0x55);
         dst[i] = nir_select(b, nir_ieq_imm(b, lane, from), theirs, dst[i]);
      }
   }
   spv_set_shaped(t, w, value->type->shape, dst);
}

static void
shuffle(spv_translator *t, const uint32_t *w)
{
   nir_builder *b = t->b;
   nir_value lane = spv_uint32(t, w[5]);
   bool is_known = nir_is_const(b, lane);
   uint32_t known = is_known ? (uint32_t)nir_const_value(b, lane) % MAX_LANES : 0;
   switch (spv_opcode(w)) {
   case SpvOpGroupNonUniformShuffleXor:
      if (is_known) {
         move(t, w, w[4], NIR_OP_SHUFFLE_XOR, NIR_NONE, known);
         return;
      }
      lane = nir_ixor(b, nir_lane_id(b), lane);
      break;
   case SpvOpGroupNonUniformShuffleUp: lane = nir_isub(b, nir_lane_id(b), lane); break;
   case SpvOpGroupNonUniformShuffleDown: lane = nir_iadd(b, nir_lane_id(b), lane); break;
   case SpvOpGroupNonUniformQuadBroadcast:
      if (is_known) {
         move(t, w, w[4], NIR_OP_QUAD_SWIZZLE, NIR_NONE, known % 4 * 0x55);
         return;
      }
      if (t->shader->info.stage == SHADER_STAGE_FRAGMENT) {
         broadcast_with_helpers(t, w, lane);
         return;
      }
      lane = within_cluster(b, nir_imm_int(b, 4, 32), lane);
      break;
   case SpvOpGroupNonUniformRotateKHR: {
      nir_value size =
         spv_length(w) > 6 ? nir_imm_int(b, cluster_size(t, w[6]), 32) : nir_subgroup_size(b);
      lane = within_cluster(b, size, nir_iadd(b, nir_lane_id(b), lane));
      break;
   }
   default: break;
   }
   move(t, w, w[4], nir_is_const(b, lane) ? NIR_OP_READ_LANE : NIR_OP_SHUFFLE, lane, 0);
}

static void
quad_swap(spv_translator *t, const uint32_t *w)
{
   uint32_t direction = spv_constant_uint(t, w[5]);
   if (direction > 2)
      spv_fail(t, "a quad has no direction %u", direction);
   const uint32_t identity = 0xe4;
   move(t, w, w[4], NIR_OP_QUAD_SWIZZLE, NIR_NONE, identity ^ (direction + 1) * 0x55);
}

static void
arithmetic(spv_translator *t, const uint32_t *w)
{
   /* In the order of the opcodes. */
   static const struct {
      uint16_t op;
      uint8_t base;
   } rules[] = {
      {NIR_OP_IADD, SPV_TYPE_INT},   {NIR_OP_FADD, SPV_TYPE_FLOAT}, {NIR_OP_IMUL, SPV_TYPE_INT},
      {NIR_OP_FMUL, SPV_TYPE_FLOAT}, {NIR_OP_IMIN, SPV_TYPE_INT},   {NIR_OP_UMIN, SPV_TYPE_INT},
      {NIR_OP_FMIN, SPV_TYPE_FLOAT}, {NIR_OP_IMAX, SPV_TYPE_INT},   {NIR_OP_UMAX, SPV_TYPE_INT},
      {NIR_OP_FMAX, SPV_TYPE_FLOAT}, {NIR_OP_IAND, SPV_TYPE_INT},   {NIR_OP_IOR, SPV_TYPE_INT},
      {NIR_OP_IXOR, SPV_TYPE_INT},   {NIR_OP_IAND, SPV_TYPE_BOOL},  {NIR_OP_IOR, SPV_TYPE_BOOL},
      {NIR_OP_IXOR, SPV_TYPE_BOOL},
   };
   unsigned row = spv_opcode(w) - SpvOpGroupNonUniformIAdd;
   const spv_id *value = spv_numbers(t, w[5], rules[row].base);
   nir_instr instr = {.op = NIR_OP_REDUCE,
                      .bit_size = value->type->bit_size,
                      .num_srcs = 1,
                      .num_results = 1,
                      .imm = rules[row].op};
   switch (w[4]) {
   case SpvGroupOperationReduce: break;
   case SpvGroupOperationInclusiveScan: instr.op = NIR_OP_INCLUSIVE_SCAN; break;
   case SpvGroupOperationExclusiveScan: instr.op = NIR_OP_EXCLUSIVE_SCAN; break;
   case SpvGroupOperationClusteredReduce:
      instr.aux = (uint8_t)(cluster_size(t, spv_word(t, w, 6)) % MAX_LANES);
      break;
   default: spv_refuse(t, "group operation %u is not supported", w[4]);
   }

   nir_value dst[4];
   for (uint32_t i = 0; i < value->type->num_scalars; i++)
      dst[i] = instr.aux == 1 ? value->scalars[i] : nir_emit(t->b, &instr, &value->scalars[i]);
   spv_set_shaped(t, w, value->type->shape, dst);
}

static void
translate_scoped(spv_translator *t, const uint32_t *w)
{
   nir_builder *b = t->b;
   if (spv_constant_uint(t, w[3]) != SpvScopeSubgroup)
      spv_fail(t, "%s must have the Subgroup scope", spv_op_name(spv_opcode(w)));

   switch (spv_opcode(w)) {
   case SpvOpGroupNonUniformElect: set_bool(t, w, nir_elect(b)); break;
   case SpvOpGroupNonUniformAll: set_bool(t, w, nir_vote_all(b, spv_condition(t, w[4]))); break;
   case SpvOpGroupNonUniformAny: set_bool(t, w, nir_vote_any(b, spv_condition(t, w[4]))); break;
   case SpvOpGroupNonUniformAllEqual: set_bool(t, w, all_equal(t, w[4])); break;
   case SpvOpGroupNonUniformBroadcast:
      move(t, w, w[4], NIR_OP_READ_LANE, spv_uint32(t, w[5]), 0);
      break;
   case SpvOpGroupNonUniformBroadcastFirst:
      move(t, w, w[4], NIR_OP_READ_FIRST_LANE, NIR_NONE, 0);
      break;
   case SpvOpGroupNonUniformBallot: ballot(t, w, w[4]); break;
   case SpvOpGroupNonUniformInverseBallot:
   case SpvOpGroupNonUniformBallotBitExtract: {
      bool is_own = spv_opcode(w) == SpvOpGroupNonUniformInverseBallot;
      nir_value lane = is_own ? nir_lane_id(b) : spv_uint32(t, w[5]);
      set_bool(t, w, nir_ine_imm(b, bit_of(b, ballot_operand(t, w[4]), lane), 0));
      break;
   }
   case SpvOpGroupNonUniformBallotBitCount: set_count(t, w, count_bits(t, w)); break;
   case SpvOpGroupNonUniformBallotFindLSB:
      set_count(t, w, nir_find_lsb(b, ballot_operand(t, w[4])));
      break;
   case SpvOpGroupNonUniformBallotFindMSB:
      set_count(t, w, nir_ufind_msb(b, trimmed_ballot(t, w[4])));
      break;
   case SpvOpGroupNonUniformShuffle:
   case SpvOpGroupNonUniformShuffleXor:
   case SpvOpGroupNonUniformShuffleUp:
   case SpvOpGroupNonUniformShuffleDown:
   case SpvOpGroupNonUniformQuadBroadcast:
   case SpvOpGroupNonUniformRotateKHR: shuffle(t, w); break;
   case SpvOpGroupNonUniformQuadSwap: quad_swap(t, w); break;
   default: arithmetic(t, w); break;
   }
}

bool
spv_translate_subgroup(spv_translator *t, const uint32_t *w)
{
   nir_builder *b = t->b;
   SpvOp op = spv_opcode(w);
   if ((op >= SpvOpGroupNonUniformElect && op <= SpvOpGroupNonUniformQuadSwap) ||
       op == SpvOpGroupNonUniformRotateKHR) {
      translate_scoped(t, w);
      return true;
   }

   /* The extensions that came before them have no scope. */
   switch (op) {
   case SpvOpSubgroupBallotKHR: ballot(t, w, w[3]); break;
   case SpvOpSubgroupFirstInvocationKHR:
      move(t, w, w[3], NIR_OP_READ_FIRST_LANE, NIR_NONE, 0);
      break;
   case SpvOpSubgroupReadInvocationKHR:
      move(t, w, w[3], NIR_OP_READ_LANE, spv_uint32(t, w[4]), 0);
      break;
   case SpvOpSubgroupAllKHR: set_bool(t, w, nir_vote_all(b, spv_condition(t, w[3]))); break;
   case SpvOpSubgroupAnyKHR: set_bool(t, w, nir_vote_any(b, spv_condition(t, w[3]))); break;
   case SpvOpSubgroupAllEqualKHR: set_bool(t, w, all_equal(t, w[3])); break;
   default: return false;
   }
   return true;
}
