/* Each expansion against nir_eval of the opcode that it replaces, on edge and random values. */
#include <math.h>

#include "compiler/nir/nir_builder.h"
#include "compiler/nir/nir_validate.h"
#include "nir/nir_test.h"
#include "util/half.h"
#include "util/random.h"

typedef struct operation {
   nir_op op;
   unsigned size, src_size;
   uint64_t bound;    /* on the first source; 0 for none */
   uint64_t constant; /* the second source; 0 to leave it unknown */
} operation;

static util_random rng;

static unsigned
source_size(operation o, unsigned src)
{
   if (o.op == NIR_OP_SELECT)
      return src == 0 ? 1 : o.size;
   bool counts =
      o.op == NIR_OP_ISHL || o.op == NIR_OP_ISHR || o.op == NIR_OP_USHR || o.op == NIR_OP_FLDEXP;
   return counts && src == 1 ? 32 : o.src_size;
}

/* Source i is a load with immediate i, and the result goes to a store. */
static nir_shader *
build(operation o, const nir_options *options)
{
   nir_shader *shader = nir_shader_create(test_job(), SHADER_STAGE_COMPUTE, options);
   shader->lowers_alu = true;
   nir_builder *b = nir_builder_create(shader, 64);
   b->exact = true;
   nir_value src[3] = {0};
   for (unsigned i = 0; i < nir_op_infos[o.op].num_srcs; i++) {
      nir_var input = nir_add_var(shader, (nir_var_info){2, (uint8_t)source_size(o, i), NULL});
      src[i] = nir_load_var(b, input, nir_lane_id(b));
   }
   if (o.bound)
      src[0] = nir_iand_imm(b, src[0], o.bound);
   if (o.constant)
      src[1] = nir_imm_int(b, o.constant, source_size(o, 1));

   nir_value result = nir_alu(b, o.op, o.size, src[0], src[1], src[2]);
   nir_var output = nir_add_var(shader, (nir_var_info){2, (uint8_t)o.size, NULL});
   nir_store_var(b, output, nir_lane_id(b), result);
   nir_builder_finish(b);
   nir_validate(shader, "expansion");
   return shader;
}

/* Reciprocals come out `rcp_error` ulps off, as a GPU's may. */
static uint64_t
run(const nir_shader *shader, uint64_t *values, const uint64_t src[3], int rcp_error)
{
   for (uint32_t i = 0; i < shader->code.instrs.count; i++) {
      const nir_instr *instr = &shader->code.instrs.data[i];
      if (instr->op == NIR_OP_STORE_VAR)
         return values[instr->src[1].id];
      values[i] = instr->op == NIR_OP_CONST      ? nir_const_bits(instr)
                  : instr->op == NIR_OP_LOAD_VAR ? src[instr->imm]
                                                 : 0;
      if (!nir_op_has(instr->op, NIR_PROP_ALU))
         continue;
      uint64_t args[3] = {values[instr->src[0].id], values[instr->src[1].id],
                          values[instr->src[2].id]};
      unsigned src_size = nir_instr_of(shader, instr->src[0])->bit_size;
      values[i] = nir_eval(instr->op, instr->bit_size, src_size, args) +
                  (instr->op == NIR_OP_FRCP ? (uint64_t)rcp_error : 0);
   }
   FAIL("no result");
}

static uint64_t
random_bits(unsigned size)
{
   uint64_t any = util_random_next(&rng), bit = UINT64_C(1) << util_random_below(&rng, size);
   uint64_t nearby = (uint64_t)util_random_below(&rng, 5) - 2;
   uint64_t choices[] = {any,          any,    any % bit, -(any % bit),      bit + nearby,
                         nearby - bit, nearby, any * bit, any * bit + nearby};
   return choices[util_random_below(&rng, ARRAY_SIZE(choices))] & util_mask(size);
}

static double
as_float(uint64_t bits, unsigned size)
{
   return size == 16 ? util_half_to_float((uint16_t)bits) : util_bits_float((uint32_t)bits);
}

static bool
is_division(nir_op op)
{
   return op == NIR_OP_UDIV || op == NIR_OP_UMOD || op == NIR_OP_IDIV || op == NIR_OP_IREM ||
          op == NIR_OP_IMOD;
}

static bool
is_defined(operation o, const uint64_t src[3])
{
   double x = as_float(src[0], o.src_size);
   switch (o.op) {
   case NIR_OP_F2U: return x >= 0 && x < ldexp(1, (int)o.size);
   case NIR_OP_F2I: return fabs(x) < ldexp(1, (int)o.size - 1);
   case NIR_OP_FNEG:
   case NIR_OP_FABS:
   case NIR_OP_FCEIL:
   case NIR_OP_FFREXP_SIGNIFICAND:
   case NIR_OP_F2F_RTZ:
   case NIR_OP_FSIGN: return !isnan(x);
   default: return !is_division(o.op) || src[1] != 0;
   }
}

static void
choose_sources(operation o, uint64_t src[3])
{
   for (unsigned i = 0; i < nir_op_infos[o.op].num_srcs; i++)
      src[i] = random_bits(source_size(o, i));
   if (o.constant)
      src[1] = o.constant & util_mask(source_size(o, 1));
   if (o.bound)
      src[0] = (util_random_below(&rng, 4) ? src[0] : UINT64_MAX) & o.bound;
   /* Division goes wrong first beside a multiple of the divisor. */
   if (is_division(o.op) && src[1] && util_random_below(&rng, 2)) {
      src[0] -= src[0] % src[1] + util_random_below(&rng, 2);
      src[0] &= o.bound ? o.bound : util_mask(o.size);
   }
}

static void
expect_nothing_lacking(const nir_shader *shader)
{
   for (uint32_t i = 0; i < shader->code.instrs.count; i++) {
      const nir_instr *instr = &shader->code.instrs.data[i];
      if (!nir_op_has(instr->op, NIR_PROP_ALU))
         continue;
      unsigned size = MAX2(instr->bit_size, nir_instr_of(shader, instr->src[0])->bit_size);
      if (shader->options->lower_sizes[instr->op] & size)
         FAIL("%s of %u bits remains", nir_op_infos[instr->op].name, size);
   }
}

static void
check(operation o, const nir_options *options, unsigned trials)
{
   const nir_shader *shader = build(o, options);
   expect_nothing_lacking(shader);
   uint64_t *values = util_znew(&test_job()->arena, uint64_t, shader->code.instrs.count);
   for (unsigned trial = 0; trial < trials; trial++) {
      uint64_t src[3] = {0};
      choose_sources(o, src);
      if (!is_defined(o, src))
         continue;
      uint64_t want = nir_eval(o.op, o.size, source_size(o, 0), src);
      uint64_t got = run(shader, values, src, is_division(o.op) ? (int)(trial % 3) - 1 : 0);
      if (got != want) {
         FAIL("%s%s.%u of %#" PRIx64 ", %#" PRIx64 ", %#" PRIx64 " gives %#" PRIx64
              ", not %#" PRIx64,
              nir_test_print(shader), nir_op_infos[o.op].name, o.size, src[0], src[1], src[2], got,
              want);
      }
   }
}

static const nir_op integer_ops[] = {
   NIR_OP_IADD, NIR_OP_ISUB, NIR_OP_IMUL, NIR_OP_IAND, NIR_OP_IOR,    NIR_OP_IXOR,
   NIR_OP_INOT, NIR_OP_ISHL, NIR_OP_ISHR, NIR_OP_USHR, NIR_OP_IEQ,    NIR_OP_INE,
   NIR_OP_ILT,  NIR_OP_IGE,  NIR_OP_ULT,  NIR_OP_UGE,  NIR_OP_SELECT,
};
static const nir_op derived_integer_ops[] = {
   NIR_OP_IMIN,      NIR_OP_IMAX,       NIR_OP_UMIN,        NIR_OP_UMAX,      NIR_OP_UADD_SAT,
   NIR_OP_USUB_SAT,  NIR_OP_IADD_SAT,   NIR_OP_UMUL_HIGH,   NIR_OP_IMUL_HIGH, NIR_OP_IABS,
   NIR_OP_ISIGN,     NIR_OP_BIT_COUNT,  NIR_OP_BIT_REVERSE, NIR_OP_FIND_LSB,  NIR_OP_UFIND_MSB,
   NIR_OP_IFIND_MSB, NIR_OP_BIT_SELECT, NIR_OP_UDIV,        NIR_OP_UMOD,      NIR_OP_IDIV,
   NIR_OP_IREM,      NIR_OP_IMOD,
};
static const nir_op word_ops[] = {
   NIR_OP_UBFE,      NIR_OP_IBFE,      NIR_OP_UDOT_4X8,  NIR_OP_SDOT_4X8,
   NIR_OP_SUDOT_4X8, NIR_OP_UDOT_2X16, NIR_OP_SDOT_2X16,
};
static const nir_op float_ops[] = {
   NIR_OP_FADD,  NIR_OP_FMUL,   NIR_OP_FMIN,   NIR_OP_FMAX,        NIR_OP_FNEG,
   NIR_OP_FABS,  NIR_OP_FFLOOR, NIR_OP_FTRUNC, NIR_OP_FROUND_EVEN, NIR_OP_FRCP,
   NIR_OP_FSQRT, NIR_OP_FEQ,    NIR_OP_FNEU,   NIR_OP_FLT,         NIR_OP_FGE,
};
static const nir_op derived_float_ops[] = {
   NIR_OP_FSIGN,           NIR_OP_FFRACT,
   NIR_OP_FCEIL,           NIR_OP_FSAT,
   NIR_OP_FLDEXP,          NIR_OP_FFREXP_SIGNIFICAND,
   NIR_OP_FFREXP_EXPONENT,
};
static const nir_op conversions[] = {NIR_OP_I2I, NIR_OP_B2I, NIR_OP_B2F, NIR_OP_I2F,
                                     NIR_OP_U2F, NIR_OP_F2I, NIR_OP_F2U};

#define FOR_EACH_OP(op, list) for (const nir_op *op = list; op < (list) + ARRAY_SIZE(list); op++)

static const nir_options *
lacking_everything(void)
{
   nir_options *options = util_znew(&test_job()->arena, nir_options, 1);
   FOR_EACH_OP (op, integer_ops)
      options->lower_sizes[*op] = 8 | 16 | 64;
   FOR_EACH_OP (op, conversions)
      options->lower_sizes[*op] = 8 | 16 | 64;
   FOR_EACH_OP (op, derived_integer_ops)
      options->lower_sizes[*op] = 8 | 16 | 32 | 64;
   FOR_EACH_OP (op, word_ops)
      options->lower_sizes[*op] = 32;
   FOR_EACH_OP (op, float_ops)
      options->lower_sizes[*op] = 16;
   FOR_EACH_OP (op, derived_float_ops)
      options->lower_sizes[*op] = 16 | 32;
   options->prefers_halves = true;
   options->lower_sizes[NIR_OP_F2F_RTZ] = 16 | 32;
   options->lower_sizes[NIR_OP_IEQ] |= 1;
   options->lower_sizes[NIR_OP_INE] |= 1;
   options->lower_sizes[NIR_OP_SELECT] |= 1;
   return options;
}

static const nir_options *
lacking_only(nir_op op, unsigned size)
{
   nir_options *options = util_znew(&test_job()->arena, nir_options, 1);
   options->lower_sizes[op] = (uint8_t)size;
   return options;
}

/* On a target that lacks only this, and on one that lacks all it may. */
static void
check_both(operation o)
{
   const nir_options *everything = lacking_everything();
   unsigned size = MAX2(o.size, source_size(o, 0));
   check(o, everything, 600);
   check(o, lacking_only(o.op, everything->lower_sizes[o.op] & size), 1500);
}

static void
check_sizes(nir_op op, unsigned least, unsigned most)
{
   unsigned fixed = nir_op_infos[op].size;
   for (unsigned size = least; size <= most; size *= 2)
      check_both((operation){op, fixed < NIR_SIZE_LIKE_FIRST ? fixed : size, size});
}

TEST(expand, integers)
{
   FOR_EACH_OP (op, integer_ops)
      check_sizes(*op, 8, 64);
   FOR_EACH_OP (op, derived_integer_ops)
      check_sizes(*op, 8, 64);
   FOR_EACH_OP (op, word_ops)
      check_sizes(*op, 32, 32);
}

TEST(expand, booleans)
{
   check_sizes(NIR_OP_IEQ, 1, 1);
   check_sizes(NIR_OP_INE, 1, 1);
   check_sizes(NIR_OP_SELECT, 1, 1);
}

TEST(expand, floats)
{
   FOR_EACH_OP (op, float_ops)
      check_sizes(*op, 16, 16);
   FOR_EACH_OP (op, derived_float_ops)
      check_sizes(*op, 16, 32);
   check_both((operation){NIR_OP_F2F_RTZ, 16, 32});
}

TEST(expand, conversions)
{
   for (unsigned integer = 8; integer <= 64; integer *= 2) {
      check_both((operation){NIR_OP_B2I, integer, 1});
      for (unsigned other = 8; other <= 64; other *= 2)
         check_both((operation){NIR_OP_I2I, integer, other});
      for (unsigned real = 16; real <= 32; real *= 2) {
         check_both((operation){NIR_OP_I2F, real, integer});
         check_both((operation){NIR_OP_U2F, real, integer});
         check_both((operation){NIR_OP_F2I, integer, real});
         check_both((operation){NIR_OP_F2U, integer, real});
      }
   }
   check_both((operation){NIR_OP_B2F, 16, 1});
}

TEST(expand, shifts_of_64_bits_by_each_constant)
{
   static const nir_op shifts[] = {NIR_OP_ISHL, NIR_OP_ISHR, NIR_OP_USHR};
   FOR_EACH_OP (op, shifts) {
      for (unsigned count = 1; count <= 64; count++)
         check((operation){*op, 64, 64, .constant = count}, lacking_everything(), 20);
   }
}

static const nir_op divisions[] = {NIR_OP_UDIV, NIR_OP_UMOD, NIR_OP_IDIV, NIR_OP_IREM, NIR_OP_IMOD};

TEST(expand, division_is_exact_with_an_inexact_reciprocal)
{
   FOR_EACH_OP (op, divisions) {
      check((operation){*op, 32, 32}, lacking_only(*op, 32), 20000);
      check((operation){*op, 64, 64}, lacking_only(*op, 64), 10000);
      for (unsigned bits = 16; bits <= 26; bits++)
         check((operation){*op, 32, 32, .bound = util_mask(bits)}, lacking_only(*op, 32), 2000);
   }
}

TEST(expand, division_by_constants)
{
   FOR_EACH_OP (op, divisions) {
      for (unsigned size = 8; size <= 64; size *= 2) {
         const nir_options *options = lacking_only(*op, size);
         for (unsigned i = 1; i < 200; i++) {
            operation o = {*op, size, size, .constant = i < 60 ? i : random_bits(size)};
            check(o, options, 100);
            o.bound = util_mask(size - util_random_below(&rng, size));
            check(o, options, 40);
         }
      }
   }
}

static unsigned
count_arithmetic(operation o)
{
   const nir_shader *shader = build(o, lacking_only(o.op, o.size));
   unsigned count = 0;
   for (unsigned op = 0; op < NIR_OP_COUNT; op++)
      count += nir_op_has(op, NIR_PROP_ALU) ? nir_test_count(shader, op) : 0;
   return count - (o.bound != 0);
}

TEST(expand, division_is_short)
{
   EXPECT_EQ(count_arithmetic((operation){NIR_OP_UDIV, 32, 32, .constant = 3}), 2);
   EXPECT_EQ(count_arithmetic((operation){NIR_OP_UDIV, 32, 32, .constant = 7}), 3);
   EXPECT_EQ(count_arithmetic((operation){NIR_OP_UDIV, 32, 32, 0xffff, 7}), 1);
   EXPECT_EQ(count_arithmetic((operation){NIR_OP_IDIV, 32, 32, .constant = 3}), 3);
   EXPECT_EQ(count_arithmetic((operation){NIR_OP_UMOD, 32, 32}), 15);
}

TEST(expand, sines_take_turns)
{
   const nir_shader *shader =
      build((operation){NIR_OP_FCOS, 32, 32}, lacking_only(NIR_OP_FCOS, 32));
   uint64_t values[32] = {0};
   uint64_t result = run(shader, values, (uint64_t[3]){util_float_bits(2.0f)}, 0);
   EXPECT_EQ(nir_test_count(shader, NIR_OP_FCOS_TURNS), 1);
   EXPECT(fabs(as_float(result, 32) - cos(2.0)) < 1e-6);
}
