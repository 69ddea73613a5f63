/* A seeded generator (SplitMix64) whose sequence is the same on every machine. */
#pragma once

#include <stdint.h>

typedef struct util_random {
   uint64_t state;
} util_random;

static inline uint64_t
util_random_next(util_random *random)
{
   uint64_t z = random->state += UINT64_C(0x9e3779b97f4a7c15);
   z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
   z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
   return z ^ (z >> 31);
}

/* From 0 to limit - 1. */
static inline uint32_t
util_random_below(util_random *random, uint32_t limit)
{
   return (uint32_t)(((util_random_next(random) >> 32) * limit) >> 32);
}
