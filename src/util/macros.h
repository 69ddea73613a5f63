/* Compiler attributes and small arithmetic helpers. */
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN2(a, b) ((a) < (b) ? (a) : (b))
#define MAX2(a, b) ((a) > (b) ? (a) : (b))
#define DIV_ROUND_UP(value, divisor) (((value) + (divisor)-1) / (divisor))

#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)

#define PUBLIC __attribute__((visibility("default")))
#define PRINTFLIKE(format_index, first) __attribute__((format(printf, format_index, first)))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define FALLTHROUGH __attribute__((fallthrough))
/* For a variable that only assertions read. */
#define ASSERTED __attribute__((unused))

/* `alignment` is a power of two. */
static inline uint64_t
util_align(uint64_t value, uint64_t alignment)
{
   return (value + alignment - 1) & ~(alignment - 1);
}

static inline bool
util_is_power_of_two(uint64_t value)
{
   return value && !(value & (value - 1));
}

/* Rounds down; `value` is not zero. */
static inline unsigned
util_log2(uint64_t value)
{
   return 63 - (unsigned)__builtin_clzll(value);
}

/* The low `bits` bits set, for 0 to 64. */
static inline uint64_t
util_mask(unsigned bits)
{
   return bits >= 64 ? ~UINT64_C(0) : (UINT64_C(1) << bits) - 1;
}

static inline int64_t
util_sign_extend(uint64_t value, unsigned bits)
{
   return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

/* Clears the lowest set bit of a non-zero mask and returns its position. */
static inline unsigned
util_take_bit(uint64_t *mask)
{
   unsigned bit = (unsigned)__builtin_ctzll(*mask);
   *mask &= *mask - 1;
   return bit;
}

static inline uint32_t
util_float_bits(float value)
{
   uint32_t bits;
   memcpy(&bits, &value, sizeof(bits));
   return bits;
}

static inline float
util_bits_float(uint32_t bits)
{
   float value;
   memcpy(&value, &bits, sizeof(value));
   return value;
}
