/* Reductions of every size from 32-bit ones, and shuffles across a whole subgroup. */
#include "compiler/nir/nir_subgroups.h"

#include "compiler/nir/nir_lower_system_values.h"

uint64_t
nir_reduction_identity(nir_op op, unsigned bit_size)
{
   uint64_t all = util_mask(bit_size), sign = all ^ all >> 1;
   uint64_t infinity = bit_size == 16 ? 0x7c00 : 0x7f800000;
   switch (op) {
   case NIR_OP_IMUL: return 1;
   case NIR_OP_IAND:
   case NIR_OP_UMIN: return all;
   case NIR_OP_IMIN: return all >> 1;
   case NIR_OP_IMAX: return sign;
   case NIR_OP_FMUL: return bit_size == 16 ? 0x3c00 : 0x3f800000;
   case NIR_OP_FMIN: return infinity;
   case NIR_OP_FMAX: return sign | infinity;
   default: return 0;
   }
}

/* The same kind of reduction, of another value. */
static nir_value
reduce_word(nir_builder *b, const nir_instr *old, nir_value x)
{
   nir_instr instr = *old;
   instr.bit_size = 32;
   return nir_emit(b, &instr, &x);
}

static nir_value
reduce_boolean(nir_builder *b, const nir_instr *old, nir_value x)
{
   bool is_whole = old->op == NIR_OP_REDUCE && !old->aux;
   if (is_whole && old->imm == NIR_OP_IAND)
      return nir_vote_all(b, x);
   if (is_whole && old->imm == NIR_OP_IOR)
      return nir_vote_any(b, x);
   if (is_whole && old->imm == NIR_OP_IXOR)
      return nir_ine_imm(b, nir_iand_imm(b, nir_bit_count(b, nir_ballot(b, x)), 1), 0);
   return nir_ine_imm(b, reduce_word(b, old, nir_b2i(b, x, 32)), 0);
}

static bool
is_min_or_max(nir_op op)
{
   return op == NIR_OP_IMIN || op == NIR_OP_IMAX || op == NIR_OP_UMIN || op == NIR_OP_UMAX;
}

/* At the top of a word, a number keeps its order, and the word's identity becomes its own. */
static nir_value
reduce_narrow(nir_builder *b, const nir_instr *old, nir_value x)
{
   unsigned shift = is_min_or_max(old->imm) ? 32 - old->bit_size : 0;
   nir_value word = reduce_word(b, old, nir_ishl_imm(b, nir_u2u(b, x, 32), shift));
   return nir_u2u(b, nir_ushr_imm(b, word, shift), old->bit_size);
}

/* In pieces of 24 bits, which leave room for the carries. */
static nir_value
add_wide(nir_builder *b, const nir_instr *old, nir_value x)
{
   nir_value total = nir_imm_int(b, 0, 64);
   for (unsigned shift = 0; shift < 64; shift += 24) {
      nir_value piece = nir_iand_imm(b, nir_u2u(b, nir_ushr_imm(b, x, shift), 32), 0xffffff);
      nir_value sum = nir_u2u(b, reduce_word(b, old, piece), 64);
      total = nir_iadd(b, total, nir_ishl_imm(b, sum, shift));
   }
   return total;
}

static nir_value
counts_for_this_lane(nir_builder *b, const nir_instr *old, nir_value lane)
{
   if (old->op == NIR_OP_REDUCE && !old->aux)
      return nir_imm_bool(b, true);

   nir_value self = nir_lane_id(b);
   if (old->op == NIR_OP_REDUCE)
      return nir_ult_imm(b, nir_ixor(b, lane, self), old->aux);
   return old->op == NIR_OP_INCLUSIVE_SCAN ? nir_uge(b, self, lane) : nir_ult(b, lane, self);
}

nir_value
nir_reduce_lane_by_lane(nir_builder *b, const nir_instr *old, nir_value x)
{
   nir_value state[2], phis[2], result;
   state[0] = nir_ballot(b, nir_imm_bool(b, true));
   state[1] = nir_imm_int(b, nir_reduction_identity(old->imm, old->bit_size), old->bit_size);

   nir_block done = nir_begin_block(b);
   nir_begin_loop(b, state, 2, phis);
   nir_value lanes = phis[0], so_far = phis[1];
   nir_break_if(b, done, nir_ieq_imm(b, lanes, 0), &so_far, 1);

   nir_value lane = nir_find_lsb(b, lanes);
   nir_value theirs = nir_read_lane(b, x, lane);
   nir_value combined = nir_alu(b, old->imm, old->bit_size, so_far, theirs, NIR_NONE);
   state[0] = nir_iand(b, lanes, nir_iadd_imm(b, lanes, UINT64_MAX));
   state[1] = nir_select(b, counts_for_this_lane(b, old, lane), combined, so_far);
   nir_end_loop(b, state, 2);
   nir_end_block(b, &so_far, 1, &result);
   return result;
}

static nir_value
reduce_wide(nir_builder *b, const nir_instr *old, nir_value x)
{
   if (old->imm == NIR_OP_IADD)
      return add_wide(b, old, x);
   if (old->imm == NIR_OP_IMUL || is_min_or_max(old->imm))
      return nir_reduce_lane_by_lane(b, old, x);

   nir_value low = reduce_word(b, old, nir_u2u(b, x, 32));
   nir_value high = reduce_word(b, old, nir_unpack_high(b, x));
   return nir_pack(b, low, high);
}

bool
nir_lower_reduction(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   if (!nir_is_unusual_reduction(old))
      return false;

   if (old->bit_size == 1)
      dst[0] = reduce_boolean(b, old, src[0]);
   else if (old->bit_size < 32)
      dst[0] = reduce_narrow(b, old, src[0]);
   else
      dst[0] = reduce_wide(b, old, src[0]);
   return true;
}

nir_value
nir_build_wide_shuffle(nir_builder *b, nir_value x, nir_value lane, unsigned span)
{
   nir_value distance = nir_ixor(b, lane, nir_lane_id(b));
   nir_value state[2], phis[2], result;
   state[0] = nir_ballot(b, nir_ine_imm(b, nir_iand_imm(b, distance, ~(span - 1)), 0));
   state[1] = nir_shuffle(b, x, lane);

   nir_block done = nir_begin_block(b);
   nir_begin_loop(b, state, 2, phis);
   nir_value waiting = phis[0], so_far = phis[1];
   nir_break_if(b, done, nir_ieq_imm(b, waiting, 0), &so_far, 1);

   nir_value source = nir_read_lane(b, lane, nir_find_lsb(b, waiting));
   nir_value served = nir_ieq(b, lane, source);
   state[0] = nir_iand(b, waiting, nir_inot(b, nir_ballot(b, served)));
   state[1] = nir_select(b, served, nir_read_lane(b, x, source), so_far);
   nir_end_loop(b, state, 2);
   nir_end_block(b, &so_far, 1, &result);
   return result;
}

static nir_value
exchange_word(nir_builder *b, nir_value word, nir_value own, nir_value theirs, uint32_t base)
{
   nir_instr store = {
      .op = NIR_OP_STORE_SHARED, .flags = NIR_FLAG_VOLATILE, .num_srcs = 2, .aux = 2, .imm = base};
   nir_instr load = {.op = NIR_OP_LOAD_SHARED,
                     .bit_size = 32,
                     .flags = NIR_FLAG_VOLATILE,
                     .num_srcs = 1,
                     .num_results = 1,
                     .aux = 2,
                     .imm = base};
   nir_emit(b, &store, (nir_value[]){own, word});
   return nir_emit(b, &load, &theirs);
}

nir_value
nir_build_shuffle_in_memory(nir_builder *b, nir_value x, nir_value lane, uint32_t base)
{
   unsigned bits = nir_bit_size(b, x);
   nir_value index = nir_lower_system_value(b, &(nir_instr){.op = NIR_OP_LOCAL_INDEX}, false);
   nir_value lane_bits = nir_imm_int(b, b->shader->info.subgroup_size - 1, 32);
   nir_value own = nir_ishl_imm(b, index, 2);
   nir_value theirs = nir_ishl_imm(b, nir_bit_select(b, lane_bits, lane, index), 2);

   if (bits == 1)
      return nir_ine_imm(b, exchange_word(b, nir_b2i(b, x, 32), own, theirs, base), 0);
   nir_value low = exchange_word(b, nir_u2u(b, x, 32), own, theirs, base);
   if (bits < 64)
      return nir_u2u(b, low, bits);
   return nir_pack(b, low, exchange_word(b, nir_unpack_high(b, x), own, theirs, base));
}
