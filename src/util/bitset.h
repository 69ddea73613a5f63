/* Fixed-size bit sets, as arrays of 64-bit words. */
#pragma once

#include "util/macros.h"

#define UTIL_BITSET_WORDS(bits) DIV_ROUND_UP((size_t)(bits), 64)

static inline bool
util_bitset_test(const uint64_t *set, uint32_t bit)
{
   return (set[bit / 64] >> (bit % 64)) & 1;
}

static inline void
util_bitset_set(uint64_t *set, uint32_t bit)
{
   set[bit / 64] |= UINT64_C(1) << (bit % 64);
}

static inline void
util_bitset_clear(uint64_t *set, uint32_t bit)
{
   set[bit / 64] &= ~(UINT64_C(1) << (bit % 64));
}
