/* Runs a vector ALU instruction: everything before and after its kernel. */
#include "amd/sim/valu.h"

#include <fenv.h>

#include "util/half.h"

#define SIGN_32 0x80000000u
#define EXPONENT_32 0x7f800000u
#define EXPONENT_16 0x7c00u
#define EXPONENT_64_HIGH 0x7ff00000u

enum {
   ROUND_EVEN,
   ROUND_UP,
   ROUND_DOWN,
   ROUND_ZERO
};
enum {
   KEEP_INPUT = 1 << 0,
   KEEP_OUTPUT = 1 << 1
};

/* The MODE register as one instruction sees it. */
typedef struct float_mode {
   unsigned denormals_32, denormals_16_64;
   unsigned rounding; /* for the destination's type */
   bool clamp_nan, ieee;
} float_mode;

static ALWAYS_INLINE float_mode
get_float_mode(uint32_t mode, const valu_op *op)
{
   float_mode result = {
      .denormals_32 = sim_bits(mode, MODE_DENORMALS_32, 2),
      .denormals_16_64 = sim_bits(mode, MODE_DENORMALS_16_64, 2),
      .clamp_nan = sim_bits(mode, MODE_DX10_CLAMP, 1),
      .ieee = sim_bits(mode, MODE_IEEE, 1),
   };
   if (op->dst == F32)
      result.rounding = sim_bits(mode, MODE_ROUND_32, 2);
   else if (op->dst == F16 || op->dst == V2F16 || op->dst == F64)
      result.rounding = sim_bits(mode, MODE_ROUND_16_64, 2);

   if (op->flags & KEEPS_DENORMALS)
      result.denormals_32 = result.denormals_16_64 = KEEP_INPUT | KEEP_OUTPUT;
   if (op->flags & FLUSHES_DENORMALS)
      result.denormals_32 = 0;
   return result;
}

/* These two are util/half.h without branches, so that they vectorise. */
static ALWAYS_INLINE uint32_t
widen_half(uint32_t half)
{
   uint32_t magnitude = half & 0x7fff;
   uint32_t normal = (magnitude << 13) + (magnitude >= EXPONENT_16 ? 224u << 23 : 112u << 23);
   uint32_t denormal = util_float_bits((float)(int32_t)magnitude * 0x1p-24f);
   return (half & 0x8000) << 16 | (magnitude < 0x400 ? denormal : normal);
}

static ALWAYS_INLINE uint32_t
narrow_to_even(uint32_t bits)
{
   uint32_t magnitude = bits & ~SIGN_32;
   /* The last place of a float in [0.5, 1) is that of a denormal half, so the sum is rounded. */
   uint32_t denormal = util_float_bits(util_bits_float(magnitude) + 0.5f) & 0x7ff;
   uint32_t normal = (magnitude - (112u << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
   uint32_t half = magnitude < 113u << 23 ? denormal : MIN2(normal, EXPONENT_16);
   half = magnitude > EXPONENT_32 ? 0x7e00 | (magnitude >> 13 & 0x3ff) : half;
   return (bits >> 16 & 0x8000) | half;
}

static uint32_t
narrow_directed(float value, unsigned rounding)
{
   uint16_t half = util_half_round_zero(value);
   bool away = rounding == (value < 0 ? ROUND_DOWN : ROUND_UP);
   return half + (away && !isnan(value) && util_half_to_float(half) != value);
}

static ALWAYS_INLINE void
flush_denormals(uint32_t *row, uint32_t exponent, uint32_t sign)
{
   FOR_LANES (i)
      row[i] &= row[i] & exponent ? UINT32_MAX : sign;
}

static ALWAYS_INLINE void
flush_denormal_doubles(uint32_t *restrict low, uint32_t *restrict high)
{
   FOR_LANES (i)
      low[i] = high[i] & EXPONENT_64_HIGH ? low[i] : 0;
   flush_denormals(high, EXPONENT_64_HIGH, SIGN_32);
}

static ALWAYS_INLINE void
modify_sign(uint32_t *row, uint32_t sign, bool abs, bool neg)
{
   if (!abs && !neg)
      return;
   uint32_t kept = abs ? ~sign : UINT32_MAX, flipped = neg ? sign : 0;
   FOR_LANES (i)
      row[i] = (row[i] & kept) ^ flipped;
}

static ALWAYS_INLINE void
extract_field(uint32_t *row, unsigned shift, unsigned width, bool sign_extend)
{
   unsigned left = 32 - shift - width, right = 32 - width;
   if (sign_extend) {
      FOR_LANES (i)
         row[i] = (uint32_t)((int32_t)(row[i] << left) >> right);
   } else {
      FOR_LANES (i)
         row[i] = row[i] << left >> right;
   }
}

static ALWAYS_INLINE void
broadcast(uint32_t *row, uint32_t value)
{
   FOR_LANES (i)
      row[i] = value;
}

static ALWAYS_INLINE void
widen_halves(uint32_t *row, bool abs, bool neg, const float_mode *mode)
{
   modify_sign(row, 0x8000, abs, neg);
   if (!(mode->denormals_16_64 & KEEP_INPUT))
      flush_denormals(row, EXPONENT_16, 0x8000);
   FOR_LANES (i)
      row[i] = widen_half(row[i]);
}

static ALWAYS_INLINE void
read_whole_vgpr(amdsim_wave *wave, const amdsim_operand *src, const float_mode *mode, unsigned half,
                uint32_t *restrict row)
{
   const uint32_t *restrict vgpr = amdsim_vgpr(wave, src->reg, half);
   if (src->type == B32 || (mode->denormals_32 & KEEP_INPUT)) {
      amdsim_copy_row(row, vgpr);
      return;
   }
   FOR_LANES (i)
      row[i] = vgpr[i] & (vgpr[i] & EXPONENT_32 ? UINT32_MAX : SIGN_32);
}

static ALWAYS_INLINE void
read_source(amdsim_wave *wave, const amdsim_operand *src, unsigned half, valu_lanes *x, unsigned n)
{
   bool wide = src->type == B64 || src->type == I64 || src->type == F64;
   if (src->kind == OPERAND_VGPR) {
      amdsim_copy_row(x->low[n], amdsim_vgpr(wave, src->reg, half));
      if (wide)
         amdsim_copy_row(x->high[n], amdsim_vgpr(wave, src->reg + 1, half));
      return;
   }

   uint64_t value = amdsim_read_scalar(wave, src);
   if (src->type == MASK) {
      uint32_t bits = (uint32_t)(value >> half * ROW_LANES);
      FOR_LANES (i)
         x->low[n][i] = bits >> i & 1;
      return;
   }
   broadcast(x->low[n], (uint32_t)value);
   if (wide)
      broadcast(x->high[n], (uint32_t)(value >> 32));
}

static ALWAYS_INLINE void
convert_source(const amdsim_operand *src, const float_mode *mode, valu_lanes *x, unsigned n)
{
   uint32_t *low = x->low[n];
   if (src->type >= V2U16 && src->type <= V2F16) {
      amdsim_copy_row(x->high[n], low);
      extract_field(x->high[n], src->shift_high, 16, src->type == V2I16);
      extract_field(low, src->shift, 16, src->type == V2I16);
   } else if (src->width) {
      extract_field(low, src->shift, src->width, src->sign_extend);
   }

   switch (src->type) {
   case B32:
   case F32:
      modify_sign(low, SIGN_32, src->abs, src->neg);
      if (src->type == F32 && !(mode->denormals_32 & KEEP_INPUT))
         flush_denormals(low, EXPONENT_32, SIGN_32);
      break;
   case F64:
      modify_sign(x->high[n], SIGN_32, src->abs, src->neg);
      if (!(mode->denormals_16_64 & KEEP_INPUT))
         flush_denormal_doubles(low, x->high[n]);
      break;
   case U16:
   case I16:
   case H16:
      extract_field(low, 0, 16, src->type == I16);
      modify_sign(low, 0x8000, src->abs, src->neg);
      break;
   case V2F16: widen_halves(x->high[n], false, src->neg_high, mode); FALLTHROUGH;
   case F16: widen_halves(low, src->abs, src->neg, mode); break;
   default: break;
   }
}

/* The hardware ignores omod unless the result's denormals are flushed and IEEE mode is off. */
static ALWAYS_INLINE float
output_scale(const valu_controls *controls, const float_mode *mode, unsigned denormals)
{
   static const float scales[] = {1.0f, 2.0f, 4.0f, 0.5f};
   return mode->ieee || (denormals & KEEP_OUTPUT) ? 1.0f : scales[controls->omod];
}

static ALWAYS_INLINE void
scale_and_clamp(uint32_t *row, float scale, bool clamp, bool clamp_nan)
{
   if (scale != 1.0f) {
      FOR_LANES (i) {
         float value = util_bits_float(row[i]) * scale;
         row[i] = value == 0 ? 0 : util_float_bits(value);
      }
   }
   if (clamp) {
      FOR_LANES (i) {
         float value = util_bits_float(row[i]);
         uint32_t clamped = value > 0 ? util_float_bits(MIN2(value, 1.0f)) : 0;
         row[i] = isnan(value) && !clamp_nan ? row[i] : clamped;
      }
   }
}

static void
finish_doubles(valu_lanes *x, const valu_controls *controls, const float_mode *mode)
{
   double scale = output_scale(controls, mode, mode->denormals_16_64);
   FOR_LANES (i) {
      double value = valu_bits_double(valu_join(x->result[i], x->result_high[i]));
      if (scale != 1.0)
         value = value == 0 ? 0 : value * scale;
      if (controls->clamp && (mode->clamp_nan || !isnan(value)))
         value = value > 0 ? MIN2(value, 1.0) : 0;
      valu_set_64(x, i, valu_double_bits(value));
   }
   if (!(mode->denormals_16_64 & KEEP_OUTPUT))
      flush_denormal_doubles(x->result, x->result_high);
}

static ALWAYS_INLINE void
finish_halves(uint32_t *row, const valu_controls *controls, const float_mode *mode)
{
   scale_and_clamp(row, output_scale(controls, mode, mode->denormals_16_64), controls->clamp,
                   mode->clamp_nan);
   if (likely(mode->rounding == ROUND_EVEN)) {
      FOR_LANES (i)
         row[i] = narrow_to_even(row[i]);
   } else {
      FOR_LANES (i)
         row[i] = narrow_directed(util_bits_float(row[i]), mode->rounding);
   }
   if (!(mode->denormals_16_64 & KEEP_OUTPUT))
      flush_denormals(row, EXPONENT_16, 0x8000);
}

static void
finish_packed_halves(uint32_t *row, const valu_controls *controls, const float_mode *mode)
{
   if (!controls->clamp && (mode->denormals_16_64 & KEEP_OUTPUT))
      return;

   amdsim_row high;
   FOR_LANES (i) {
      high[i] = widen_half(row[i] >> 16);
      row[i] = widen_half(row[i]);
   }
   finish_halves(row, controls, mode);
   finish_halves(high, controls, mode);
   FOR_LANES (i)
      row[i] |= high[i] << 16;
}

static ALWAYS_INLINE void
run_kernel(const amdsim_instr *instr, const float_mode *mode, valu_lanes *x)
{
   static const int host_rounding[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
   const valu_op *op = instr->op;
   if (unlikely(mode->rounding))
      fesetround(host_rounding[mode->rounding]);
   op->kernel(x);
   if (unlikely(mode->rounding))
      fesetround(FE_TONEAREST);

   switch (op->dst) {
   case F32:
      scale_and_clamp(x->result, output_scale(&instr->valu, mode, mode->denormals_32),
                      instr->valu.clamp, mode->clamp_nan);
      if (!(mode->denormals_32 & KEEP_OUTPUT))
         flush_denormals(x->result, EXPONENT_32, SIGN_32);
      break;
   case F16:
   case V2F16: finish_halves(x->result, &instr->valu, mode); break;
   case H32: finish_packed_halves(x->result, &instr->valu, mode); break;
   case F64: finish_doubles(x, &instr->valu, mode); break;
   case U16:
   case V2U16: extract_field(x->result, 0, 16, false); break;
   default: break;
   }
}

/* A packed operation runs its kernel a second time, on the upper values. */
static ALWAYS_INLINE void
compute(const amdsim_instr *instr, const float_mode *mode, valu_lanes *x)
{
   unsigned dst = ((const valu_op *)instr->op)->dst;
   for (bool upper = false;; upper = true) {
      run_kernel(instr, mode, x);
      if (upper)
         break;
      if (dst != V2F16 && dst != V2U16)
         return;
      amdsim_copy_row(x->result_high, x->result);
      for (unsigned n = 0; n < ARRAY_SIZE(x->high); n++)
         amdsim_copy_row(x->low[n], x->high[n]);
   }
   FOR_LANES (i)
      x->result[i] = x->result[i] << 16 | x->result_high[i];
}

static ALWAYS_INLINE void
write_result(amdsim_wave *wave, const amdsim_instr *instr, unsigned half, uint32_t lanes,
             valu_lanes *x)
{
   const amdsim_operand *dst = &instr->dst;
   uint32_t *row = amdsim_vgpr(wave, dst->reg, half);
   if (dst->width) {
      uint32_t kept = instr->valu.preserve ? ~((uint32_t)util_mask(dst->width) << dst->shift) : 0;
      unsigned shift = dst->shift;
      extract_field(x->result, 0, dst->width, dst->sign_extend);
      FOR_LANES (i)
         x->result[i] = x->result[i] << shift | (row[i] & kept);
   }
   amdsim_write_row(row, x->result, lanes);
   if (dst->dwords == 2)
      amdsim_write_row(amdsim_vgpr(wave, dst->reg + 1, half), x->result_high, lanes);
}

static ALWAYS_INLINE uint32_t
pack_flags(const valu_lanes *x)
{
   uint32_t flags = 0;
   FOR_LANES (i)
      flags |= x->flag[i] << i;
   return flags;
}

VECTORISED static void
execute(amdsim_wave *wave, const amdsim_instr *instr)
{
   const float_mode mode = get_float_mode(wave->mode, instr->op);
   valu_lanes *x = &wave->group->lanes;
   x->clamp = instr->valu.clamp;
   x->condition = instr->valu.condition;

   uint64_t flags = 0;
   for (unsigned half = 0; half < amdsim_halves(wave); half++) {
      uint32_t lanes = amdsim_active_lanes(wave, half);
      if (!lanes)
         continue;

      x->first_lane = half * ROW_LANES;
      for (unsigned n = 0; n < ARRAY_SIZE(instr->src) && instr->src[n].type; n++) {
         if (instr->src[n].whole_vgpr) {
            read_whole_vgpr(wave, &instr->src[n], &mode, half, x->low[n]);
            continue;
         }
         read_source(wave, &instr->src[n], half, x, n);
         if (n == 0 && instr->valu.dpp)
            lanes = amdsim_apply_dpp(instr, half, lanes, x->low[0]);
         if (instr->src[n].type != MASK)
            convert_source(&instr->src[n], &mode, x, n);
      }
      compute(instr, &mode, x);

      if (instr->dst.kind)
         write_result(wave, instr, half, lanes, x);
      if (instr->scalar_dst.kind)
         flags |= (uint64_t)(pack_flags(x) & lanes) << x->first_lane;
   }
   amdsim_write_scalar(wave, &instr->scalar_dst, flags);
}

void
amdsim_execute_valu(amdsim_wave *wave, const amdsim_instr *instr)
{
   execute(wave, instr);
}
