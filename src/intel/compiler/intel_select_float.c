/* Float arithmetic and conversions. */
#include "intel/compiler/intel_select_ops.h"

/* A product with several users goes away if all of them add. */
#define MAX_FUSED_USES 4

/* The hardware's `mad` takes the addend first, and an immediate only at either end. */
static intel_arg
multiply_add(intel_selector *s, intel_arg x, intel_arg y, intel_arg addend)
{
   bool swap = intel_is_constant(x);
   return intel_alu3(s->program, INTEL_OP_MAD, addend.reg.type, addend, swap ? y : x, swap ? x : y);
}

static bool
fuse_product(intel_selector *s, const nir_instr *sum, unsigned index, uint32_t max_uses,
             intel_arg *result)
{
   nir_value value = sum->src[index];
   bool negate = intel_nir(s, value)->op == NIR_OP_FNEG;
   if (negate)
      value = intel_nir(s, value)->src[0];

   const nir_instr *product = intel_nir(s, value);
   if (product->op != NIR_OP_FMUL || (product->flags & NIR_FLAG_EXACT) ||
       s->uses[value.id] > max_uses || ((product->flags ^ sum->flags) & NIR_FLAG_DIVERGENT))
      return false;
   if (s->uses[value.id] > 1 && !nir_is_only_summed(s->nir, s->uses, value))
      return false;

   intel_arg x = intel_get_float(s, product->src[0]);
   intel_arg y = intel_get_float(s, product->src[1]);
   intel_arg addend = intel_get_float(s, sum->src[!index]);
   if ((intel_is_constant(y) || intel_is_constant(addend)) && s->uses[value.id] > 1)
      return false;
   *result = multiply_add(s, negate ? intel_negate(x) : x, y, addend);
   return true;
}

static intel_arg
binary(intel_selector *s, const nir_instr *instr, intel_op op, intel_condition condition)
{
   intel_arg srcs[2];
   for (unsigned i = 0; i < 2; i++)
      srcs[i] = intel_get_float(s, instr->src[i]);
   return intel_alu(s->program, (intel_instr){.op = op, .condition = condition}, srcs[0].reg.type,
                    srcs, 2);
}

/* tgl can take a derivative's two ends straight from their lanes. */
static bool
fuse_swizzles(intel_selector *s, const nir_instr *sum, intel_arg *result)
{
   intel_arg srcs[2];
   if (s->program->gen != INTEL_TGL || sum->bit_size != 32 || !s->nir->has_op[NIR_OP_QUAD_SWIZZLE])
      return false;
   for (unsigned i = 0; i < 2; i++) {
      bool negate = intel_nir(s, sum->src[i])->op == NIR_OP_FNEG;
      nir_value value = negate ? intel_nir(s, sum->src[i])->src[0] : sum->src[i];
      if (value.id < s->block_start || !intel_get_quad_region(s, intel_nir(s, value), &srcs[i]))
         return false;
      srcs[i].reg.type = INTEL_TYPE_F;
      srcs[i] = negate ? intel_negate(srcs[i]) : srcs[i];
   }
   *result = intel_alu(s->program, (intel_instr){.op = INTEL_OP_ADD}, INTEL_TYPE_F, srcs, 2);
   return true;
}

static intel_arg
select_add(intel_selector *s, const nir_instr *instr)
{
   intel_arg result;
   if (fuse_swizzles(s, instr, &result))
      return result;
   if (!(instr->flags & NIR_FLAG_EXACT) &&
       (fuse_product(s, instr, 1, 1, &result) || fuse_product(s, instr, 0, 1, &result) ||
        fuse_product(s, instr, 1, MAX_FUSED_USES, &result) ||
        fuse_product(s, instr, 0, MAX_FUSED_USES, &result)))
      return result;
   return binary(s, instr, INTEL_OP_ADD, INTEL_COND_NONE);
}

static intel_arg
select_fma(intel_selector *s, const nir_instr *instr)
{
   intel_arg x = intel_get_float(s, instr->src[0]);
   intel_arg y = intel_get_float(s, instr->src[1]);
   return multiply_add(s, x, y, intel_get_float(s, instr->src[2]));
}

static intel_arg
unary(intel_selector *s, const nir_instr *instr, intel_op op, unsigned function)
{
   intel_arg x = intel_get_float(s, instr->src[0]);
   return intel_alu(s->program, (intel_instr){.op = op, .function = (uint8_t)function},
                    intel_float_type(instr->bit_size), &x, 1);
}

/* If nothing else reads the source, the instruction that made it can clamp. */
static intel_arg
select_saturate(intel_selector *s, const nir_instr *instr)
{
   nir_value value = instr->src[0];
   intel_arg x = intel_get_float(s, value);
   const mir_instr *def = mir_look_through(s->program->mir, x.temp, 0);
   if (def && def->position == value.id && s->uses[value.id] == 1 && !x.reg.negate && !x.reg.abs &&
       nir_op_has(intel_nir(s, value)->op, NIR_PROP_FLOAT) && def->op >= MIR_OP_FIRST_TARGET &&
       intel_nir(s, value)->op != NIR_OP_FNEG && intel_nir(s, value)->op != NIR_OP_FABS) {
      intel_instr *template = &s->program->templates.data[def->imm[0]];
      if (template->dst.type == x.reg.type &&
          (!template->condition || template->op == INTEL_OP_SEL)) {
         template->saturate = true;
         return x;
      }
   }
   return intel_alu(s->program, (intel_instr){.op = INTEL_OP_MOV, .saturate = true}, x.reg.type, &x,
                    1);
}

static intel_arg
select_abs(intel_selector *s, const nir_instr *instr)
{
   intel_arg x = intel_in_register(s->program, intel_get_float(s, instr->src[0]));
   x.reg.abs = true;
   x.reg.negate = false;
   return x;
}

static intel_arg
from_integer(intel_selector *s, const nir_instr *instr)
{
   unsigned bits = intel_nir(s, instr->src[0])->bit_size;
   intel_arg x =
      instr->op == NIR_OP_I2F
         ? intel_get_source(s, instr->src[0], intel_signed_type(bits), INTEL_ACCEPTS_EXTENSION)
         : intel_get_source(s, instr->src[0], intel_unsigned_type(bits),
                            INTEL_ACCEPTS_ZERO_EXTENSION);
   return intel_alu1(s->program, INTEL_OP_MOV, intel_float_type(instr->bit_size), x);
}

static intel_arg
to_integer(intel_selector *s, const nir_instr *instr, intel_type type)
{
   return intel_alu1(s->program, INTEL_OP_MOV, type, intel_get_float(s, instr->src[0]));
}

static intel_arg
compute(intel_selector *s, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_FADD: return select_add(s, instr);
   case NIR_OP_FMUL: return binary(s, instr, INTEL_OP_MUL, INTEL_COND_NONE);
   case NIR_OP_FMIN: return binary(s, instr, INTEL_OP_SEL, INTEL_COND_LT);
   case NIR_OP_FMAX: return binary(s, instr, INTEL_OP_SEL, INTEL_COND_GE);
   case NIR_OP_FFMA: return select_fma(s, instr);
   case NIR_OP_FNEG: return intel_negate(intel_get_float(s, instr->src[0]));
   case NIR_OP_FABS: return select_abs(s, instr);
   case NIR_OP_FSAT: return select_saturate(s, instr);
   case NIR_OP_FFLOOR: return unary(s, instr, INTEL_OP_RNDD, 0);
   case NIR_OP_FTRUNC: return unary(s, instr, INTEL_OP_RNDZ, 0);
   case NIR_OP_FROUND_EVEN: return unary(s, instr, INTEL_OP_RNDE, 0);
   case NIR_OP_FFRACT: return unary(s, instr, INTEL_OP_FRC, 0);
   case NIR_OP_FRCP: return unary(s, instr, INTEL_OP_MATH, INTEL_MATH_INV);
   case NIR_OP_FRSQ: return unary(s, instr, INTEL_OP_MATH, INTEL_MATH_RSQ);
   case NIR_OP_FSQRT: return unary(s, instr, INTEL_OP_MATH, INTEL_MATH_SQRT);
   case NIR_OP_FEXP2: return unary(s, instr, INTEL_OP_MATH, INTEL_MATH_EXP);
   case NIR_OP_FLOG2: return unary(s, instr, INTEL_OP_MATH, INTEL_MATH_LOG);
   case NIR_OP_FSIN: return unary(s, instr, INTEL_OP_MATH, INTEL_MATH_SIN);
   case NIR_OP_FCOS: return unary(s, instr, INTEL_OP_MATH, INTEL_MATH_COS);
   case NIR_OP_F2F: return unary(s, instr, INTEL_OP_MOV, 0);
   case NIR_OP_F2I: return to_integer(s, instr, INTEL_TYPE_D);
   case NIR_OP_F2U: return to_integer(s, instr, INTEL_TYPE_UD);
   case NIR_OP_I2F:
   case NIR_OP_U2F: return from_integer(s, instr);
   default: intel_fail_unsupported(s, instr);
   }
}

void
intel_select_float(intel_selector *s, const nir_instr *instr)
{
   intel_define(s, s->current, compute(s, instr));
}
