/* Arithmetic on the four lanes of a quad, as the compiler's portable vectors. A comparison gives a
 * mask: all ones in the lanes where it holds.
 */
#pragma once

#include "sim/gfx/surface.h"

typedef float quad_float __attribute__((vector_size(16)));
typedef int32_t quad_int __attribute__((vector_size(16)));
typedef uint32_t quad_word __attribute__((vector_size(16)));

static ALWAYS_INLINE quad_float
quad_splat(float value)
{
   return (quad_float){value, value, value, value};
}

static ALWAYS_INLINE quad_int
quad_splat_int(int32_t value)
{
   return (quad_int){value, value, value, value};
}

/* From any array of 32-bit lanes. */
static ALWAYS_INLINE quad_float
quad_load(const void *lanes, unsigned quad)
{
   quad_float value;
   memcpy(&value, (const char *)lanes + quad * sizeof(value), sizeof(value));
   return value;
}

static ALWAYS_INLINE quad_float
quad_load_or(const void *lanes, unsigned quad, float absent)
{
   return lanes ? quad_load(lanes, quad) : quad_splat(absent);
}

static ALWAYS_INLINE void
quad_store(void *lanes, unsigned quad, quad_float value)
{
   memcpy((char *)lanes + quad * sizeof(value), &value, sizeof(value));
}

static ALWAYS_INLINE quad_int
quad_select_int(quad_int mask, quad_int if_set, quad_int if_clear)
{
   return (mask & if_set) | (~mask & if_clear);
}

static ALWAYS_INLINE quad_float
quad_select(quad_int mask, quad_float if_set, quad_float if_clear)
{
   return (quad_float)quad_select_int(mask, (quad_int)if_set, (quad_int)if_clear);
}

/* These two give `b` if either is NaN. */
static ALWAYS_INLINE quad_float
quad_min(quad_float a, quad_float b)
{
#ifdef __SSE__
   return __builtin_ia32_minps(a, b);
#else
   return quad_select(a < b, a, b);
#endif
}

static ALWAYS_INLINE quad_float
quad_max(quad_float a, quad_float b)
{
#ifdef __SSE__
   return __builtin_ia32_maxps(a, b);
#else
   return quad_select(a > b, a, b);
#endif
}

/* NaN becomes `low`. */
static ALWAYS_INLINE quad_float
quad_clamp(quad_float value, float low, float high)
{
   return quad_min(quad_max(value, quad_splat(low)), quad_splat(high));
}

static ALWAYS_INLINE quad_int
quad_clamp_int(quad_int value, int32_t low, int32_t high)
{
   value = quad_select_int(value < low, quad_splat_int(low), value);
   return quad_select_int(value > high, quad_splat_int(high), value);
}

static ALWAYS_INLINE quad_float
quad_to_float(quad_int value)
{
   return __builtin_convertvector(value, quad_float);
}

/* These two take values that fit an integer. */
static ALWAYS_INLINE quad_int
quad_floor(quad_float value)
{
   quad_int truncated = __builtin_convertvector(value, quad_int);
   return truncated + (quad_to_float(truncated) > value);
}

static ALWAYS_INLINE quad_int
quad_round_even(quad_float value)
{
#ifdef __SSE2__
   return __builtin_ia32_cvtps2dq(value);
#else
   for (unsigned i = 0; i < 4; i++)
      value[i] = __builtin_rintf(value[i]);
   return __builtin_convertvector(value, quad_int);
#endif
}

/* A mask as four bits, and back. */
static ALWAYS_INLINE unsigned
quad_bits(quad_int mask)
{
#ifdef __SSE__
   return (unsigned)__builtin_ia32_movmskps((quad_float)mask);
#else
   return (unsigned)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
#endif
}

static ALWAYS_INLINE quad_int
quad_mask(uint64_t lanes, unsigned quad)
{
   return (quad_splat_int((int32_t)(lanes >> 4 * quad & 0xf)) & (quad_int){1, 2, 4, 8}) != 0;
}

static ALWAYS_INLINE quad_int
quad_compare(sim_compare compare, quad_float a, quad_float b)
{
   switch (compare) {
   case SIM_COMPARE_NEVER: return quad_splat_int(0);
   case SIM_COMPARE_LESS: return a < b;
   case SIM_COMPARE_EQUAL: return a == b;
   case SIM_COMPARE_LESS_EQUAL: return a <= b;
   case SIM_COMPARE_GREATER: return a > b;
   case SIM_COMPARE_NOT_EQUAL: return a != b;
   case SIM_COMPARE_GREATER_EQUAL: return a >= b;
   default: return quad_splat_int(-1);
   }
}

/* How many quads it takes to reach the last of these lanes. */
static inline unsigned
quad_count_for(uint64_t lanes)
{
   return lanes ? util_log2(lanes) / 4 + 1 : 0;
}
