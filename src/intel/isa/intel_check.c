/* The hardware's rules for one instruction: regions, types, and the shape of a send. */
#include "intel/isa/intel_encoding.h"

#define REQUIRE(condition, rule)                                                                   \
   do {                                                                                            \
      if (!(condition))                                                                            \
         return rule;                                                                              \
   } while (0)

static bool
is_scalar(intel_reg reg)
{
   return reg.file == INTEL_REG_IMM || (!reg.vstride && !reg.hstride);
}

/* The bytes between channels if they are evenly spaced, or else 0. */
static unsigned
byte_stride(intel_reg reg)
{
   unsigned stride = reg.width <= 1                           ? reg.vstride
                     : reg.vstride == reg.width * reg.hstride ? reg.hstride
                                                              : 0;
   return stride * intel_type_size(reg.type);
}

/* Bytes and vector immediates are computed as words. */
static unsigned
execution_size(const intel_instr *instr)
{
   unsigned size = 2;
   for (unsigned i = 0; i < intel_num_srcs(instr); i++) {
      intel_reg src = instr->src[i];
      size = MAX2(size, src.type == INTEL_TYPE_VF ? 4 : intel_type_size(src.type));
   }
   return size;
}

static const char *
check_extent(intel_reg reg, unsigned last_element)
{
   unsigned size = intel_type_size(reg.type);
   unsigned end = reg.value + (last_element + 1) * size;
   REQUIRE(reg.value % size == 0, "an operand is not aligned to its type");
   REQUIRE(end <= INTEL_NUM_GRFS * INTEL_GRF_BYTES, "an operand lies beyond r127");
   REQUIRE((end - 1) / INTEL_GRF_BYTES - reg.value / INTEL_GRF_BYTES < 2,
           "an operand spans more than two registers");
   return NULL;
}

static const char *
check_region(const intel_instr *instr, intel_reg reg)
{
   unsigned width = MAX2(reg.width, 1u), size = intel_type_size(reg.type);
   if (intel_num_srcs(instr) == 3) {
      width = MIN2(width, instr->exec_size);
   } else {
      REQUIRE(width <= instr->exec_size, "a region is wider than the execution size");
      REQUIRE(width > 1 || !reg.hstride, "a region of width 1 has a horizontal stride");
      REQUIRE(width == 1 || !is_scalar(reg), "a scalar region is wider than 1");
      REQUIRE(instr->exec_size > 1 || !reg.vstride, "a single channel has a vertical stride");
      REQUIRE(width != instr->exec_size || !reg.hstride || reg.vstride == width * reg.hstride,
              "the vertical stride of a single row is not its length");
      for (unsigned row = 0; row < instr->exec_size / width; row++) {
         unsigned first = reg.value + row * reg.vstride * size;
         unsigned last = first + (width - 1) * reg.hstride * size;
         REQUIRE(first / INTEL_GRF_BYTES == last / INTEL_GRF_BYTES, "a row crosses a register");
      }
   }
   REQUIRE(!reg.vstride || util_is_power_of_two(reg.vstride), "a stride is not a power of two");
   return check_extent(reg,
                       (instr->exec_size / width - 1) * reg.vstride + (width - 1) * reg.hstride);
}

static const char *
check_source(intel_gen gen, const intel_instr *instr, unsigned index)
{
   intel_reg src = instr->src[index], dst = instr->dst;
   unsigned count = intel_num_srcs(instr), size = intel_type_size(src.type);
   bool is_float = intel_type_is_float(src.type);
   REQUIRE(size < 8, "neither chip has 64-bit types");
   REQUIRE(!intel_is_null(src), "a source is null");
   REQUIRE(!intel_op_has(instr->op, is_float ? INTEL_PROP_INTEGER : INTEL_PROP_FLOAT),
           "the opcode does not take that type");
   REQUIRE(is_float == intel_type_is_float(instr->src[0].type), "integer and float sources mix");
   REQUIRE(!(src.negate || src.abs) ||
              (src.file != INTEL_REG_IMM && !intel_op_has(instr->op, INTEL_PROP_NO_MODIFIERS)),
           "a source cannot have a modifier");
   REQUIRE(!src.abs || !intel_op_has(instr->op, INTEL_PROP_LOGIC), "logic has no absolute value");

   if (src.file == INTEL_REG_IMM) {
      REQUIRE(count == 3 ? index != 1 : index == count - 1, "that source cannot be an immediate");
      REQUIRE(count < 3 || size == 2, "three-source immediates have 16 bits");
      return NULL;
   }
   REQUIRE(index == 0 || size > 1, "only the first source may be a byte");
   REQUIRE(count < 3 || src.file != INTEL_REG_INDIRECT, "three sources cannot be indirect");
   REQUIRE(count < 3 || src.vstride <= (index == 2 && !src.hstride ? 4 : 16),
           "three sources cannot have that stride");
   if (gen == INTEL_DG2 && src.file == INTEL_REG_INDIRECT)
      REQUIRE(!is_float || src.vstride != INTEL_VSTRIDE_PER_ROW, "dg2 cannot gather floats");
   if (src.file != INTEL_REG_GRF)
      return NULL;

   if (gen == INTEL_DG2 && intel_type_is_float(dst.type) && !is_scalar(src) &&
       instr->exec_size > 1 && !intel_is_null(dst)) {
      REQUIRE(byte_stride(src) == intel_dst_stride(dst) * intel_type_size(dst.type) &&
                 src.value % INTEL_GRF_BYTES == dst.value % INTEL_GRF_BYTES,
              "on dg2 a float's channels must keep their positions");
   }
   return check_region(instr, src);
}

static const char *
check_destination(intel_gen gen, const intel_instr *instr)
{
   intel_reg dst = instr->dst, src = instr->src[0];
   unsigned size = intel_type_size(dst.type), stride = intel_dst_stride(dst);
   unsigned computed = execution_size(instr);
   REQUIRE(size < 8, "neither chip has 64-bit types");
   REQUIRE(dst.file != INTEL_REG_IMM, "the destination is an immediate");
   REQUIRE(stride <= (intel_num_srcs(instr) == 3 ? 2 : 4), "the destination's stride is too large");
   REQUIRE(intel_num_srcs(instr) < 3 ||
              intel_type_is_float(dst.type) == intel_type_is_float(src.type),
           "three sources cannot convert between integer and float");
   if (dst.file != INTEL_REG_GRF)
      return NULL;

   REQUIRE(gen == INTEL_DG2 || intel_num_srcs(instr) < 3 || dst.value % 8 == 0,
           "on tgl the result of three sources is aligned to 8 bytes");

   bool copies_bytes = instr->op == INTEL_OP_MOV && size == 1 && src.file != INTEL_REG_IMM &&
                       intel_type_size(src.type) == 1 && !src.negate && !src.abs &&
                       !instr->saturate;
   bool packs_halves = dst.type == INTEL_TYPE_HF && src.type == INTEL_TYPE_F && stride == 1;
   if (instr->exec_size > 1 && !copies_bytes && !packs_halves) {
      if (size < computed) {
         REQUIRE(stride * size == computed, "narrowing needs the stride of the wider type");
         REQUIRE(dst.value % computed <= (size == 1), "a narrowed result is not aligned");
      }
      if ((dst.type == INTEL_TYPE_HF) != (src.type == INTEL_TYPE_HF) &&
          intel_type_is_float(dst.type) != intel_type_is_float(src.type))
         REQUIRE(stride * size == 4, "between integer and half, results are a dword apart");
   }
   return check_extent(dst, (instr->exec_size - 1u) * stride);
}

static const char *
check_opcode(intel_gen gen, const intel_instr *instr)
{
   const intel_reg *src = instr->src;
   bool is_integer = !intel_type_is_float(src[0].type);
   switch (instr->op) {
   case INTEL_OP_MUL:
      REQUIRE(!is_integer || intel_type_size(src[1].type) < 4,
              "neither chip multiplies by 32 bits");
      break;
   case INTEL_OP_MAD:
      REQUIRE(!is_integer || intel_type_size(src[2].type) < 4,
              "neither chip multiplies by 32 bits");
      break;
   case INTEL_OP_MATH:
      REQUIRE(!instr->condition, "math has no conditional modifier");
      REQUIRE(is_integer == (instr->function > INTEL_MATH_COS), "math does not take that type");
      REQUIRE(!is_integer || gen == INTEL_TGL, "dg2 does not divide integers");
      break;
   case INTEL_OP_SEL:
      REQUIRE(!instr->predicate != !instr->condition, "sel takes a predicate or a condition");
      break;
   case INTEL_OP_CSEL: REQUIRE(!instr->predicate, "csel has no predicate"); FALLTHROUGH;
   case INTEL_OP_CMP: REQUIRE(instr->condition, "a comparison has no condition"); break;
   case INTEL_OP_BFN:
      REQUIRE(instr->condition <= INTEL_COND_EQ || instr->condition == INTEL_COND_GT ||
                 instr->condition == INTEL_COND_LT,
              "bfn cannot have that condition");
      break;
   default: break;
   }
   return NULL;
}

static const char *
check_send(intel_gen gen, const intel_instr *instr)
{
   const intel_reg regs[3] = {instr->src[0], instr->src[1], instr->dst};
   unsigned lengths[3] = {intel_payload_length(instr, 0), intel_payload_length(instr, 1),
                          intel_result_length(instr)};
   unsigned first[3];
   REQUIRE(gen == INTEL_DG2 || instr->function < INTEL_SFID_TGM, "tgl has no LSC");
   REQUIRE(regs[0].file == INTEL_REG_GRF, "a send has no payload");
   REQUIRE(lengths[0] || instr->desc_in_a0, "a send's first payload is empty");
   REQUIRE(!instr->eot || !lengths[2], "the end of a thread returns nothing");

   for (unsigned i = 0; i < 3; i++) {
      first[i] = regs[i].value / INTEL_GRF_BYTES;
      if (intel_is_null(regs[i])) {
         REQUIRE(!lengths[i] || i == 2, "a null payload has a length");
         continue;
      }
      REQUIRE(regs[i].file == INTEL_REG_GRF && regs[i].value % INTEL_GRF_BYTES == 0,
              "a send takes whole general registers");
      REQUIRE(first[i] + lengths[i] <= INTEL_NUM_GRFS, "a message lies beyond r127");
      REQUIRE(!instr->eot || first[i] >= INTEL_FIRST_EOT_GRF, "a last payload lies below r112");
   }
   REQUIRE(!lengths[1] || first[0] + lengths[0] <= first[1] || first[1] + lengths[1] <= first[0],
           "a send's payloads overlap");
   return NULL;
}

const char *
intel_check(intel_gen gen, const intel_instr *instr)
{
   REQUIRE(gen == INTEL_DG2 || !intel_op_has(instr->op, INTEL_PROP_DG2), "tgl lacks the opcode");
   if (instr->op == INTEL_OP_NOP || instr->op == INTEL_OP_SYNC)
      return NULL;
   REQUIRE(util_is_power_of_two(instr->exec_size) && instr->group + instr->exec_size <= 32 &&
              instr->group % MAX2(instr->exec_size, 4) == 0,
           "the channel group is not a multiple of the execution size");
   if (intel_op_has(instr->op, INTEL_PROP_BRANCH))
      return NULL;
   if (intel_op_has(instr->op, INTEL_PROP_SEND))
      return check_send(gen, instr);

   const char *broken = check_opcode(gen, instr);
   for (unsigned i = 0; !broken && i < intel_num_srcs(instr); i++)
      broken = check_source(gen, instr, i);
   return broken ? broken : check_destination(gen, instr);
}
