/* Sparse sets of small integers. They never change once made, so blocks can share them. */
#pragma once

#include "util/arena.h"

typedef struct mir_set_word {
   uint64_t bits; /* never zero */
   uint32_t index;
} mir_set_word;

/* All zeros is empty. */
typedef struct mir_set {
   const mir_set_word *words; /* by rising index */
   uint32_t count;
} mir_set;

/* Collects members in any order. All zeros is ready for use. */
typedef struct mir_set_builder {
   UTIL_VEC(uint64_t) dense;
   UTIL_VEC(mir_set_word) words;
} mir_set_builder;

void mir_set_builder_add(util_arena *arena, mir_set_builder *builder, uint32_t member);

/* Returns the set with each collected member added or removed, and empties the builder. */
mir_set mir_set_toggle(util_arena *arena, mir_set set, mir_set_builder *builder);

mir_set mir_set_union(util_arena *arena, mir_set a, mir_set b);
bool mir_set_contains(mir_set set, uint32_t member);

/* Walks the members that only one of two sets has. */
typedef struct mir_set_difference {
   mir_set a, b;
   mir_set_word word;
} mir_set_difference;

static inline mir_set_difference
mir_set_compare(mir_set a, mir_set b)
{
   return a.words == b.words ? (mir_set_difference){0} : (mir_set_difference){a, b};
}

/* Takes the word with the lowest index from the front of either set, or of both. */
static inline uint32_t
mir_set_take_words(mir_set *a, mir_set *b, uint64_t *a_bits, uint64_t *b_bits)
{
   uint32_t a_index = a->count ? a->words->index : UINT32_MAX;
   uint32_t b_index = b->count ? b->words->index : UINT32_MAX;
   *a_bits = *b_bits = 0;
   if (a->count && a_index <= b_index) {
      *a_bits = a->words++->bits;
      a->count--;
   }
   if (b->count && b_index <= a_index) {
      *b_bits = b->words++->bits;
      b->count--;
   }
   return MIN2(a_index, b_index);
}

static inline bool
mir_set_next(mir_set_difference *walk, uint32_t *member)
{
   while (!walk->word.bits) {
      if (!walk->a.count && !walk->b.count)
         return false;
      uint64_t a_bits, b_bits;
      walk->word.index = mir_set_take_words(&walk->a, &walk->b, &a_bits, &b_bits);
      walk->word.bits = a_bits ^ b_bits;
   }
   *member = walk->word.index * 64 + util_take_bit(&walk->word.bits);
   return true;
}
