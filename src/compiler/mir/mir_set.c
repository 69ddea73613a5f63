#include "compiler/mir/mir_set.h"

#include <stdlib.h>

void
mir_set_builder_add(util_arena *arena, mir_set_builder *builder, uint32_t member)
{
   uint32_t index = member / 64;
   while (builder->dense.count <= index)
      util_vec_push(arena, &builder->dense, 0);

   if (!builder->dense.data[index])
      util_vec_push(arena, &builder->words, (mir_set_word){.index = index});
   builder->dense.data[index] |= UINT64_C(1) << (member % 64);
}

static int
compare_words(const void *a, const void *b)
{
   return ((const mir_set_word *)a)->index < ((const mir_set_word *)b)->index ? -1 : 1;
}

static void
sort_words(mir_set_word *words, uint32_t count)
{
   if (count > 16) {
      qsort(words, count, sizeof(*words), compare_words);
      return;
   }
   for (uint32_t i = 1; i < count; i++) {
      mir_set_word word = words[i];
      uint32_t j = i;
      for (; j && words[j - 1].index > word.index; j--)
         words[j] = words[j - 1];
      words[j] = word;
   }
}

mir_set
mir_set_toggle(util_arena *arena, mir_set set, mir_set_builder *builder)
{
   mir_set changes = {builder->words.data, builder->words.count};
   if (!changes.count)
      return set;

   sort_words(builder->words.data, changes.count);
   for (uint32_t i = 0; i < changes.count; i++) {
      mir_set_word *word = &builder->words.data[i];
      word->bits = builder->dense.data[word->index];
      builder->dense.data[word->index] = 0;
   }
   builder->words.count = 0;

   mir_set_word *words = util_new(arena, mir_set_word, set.count + changes.count);
   uint32_t count = 0;
   while (set.count || changes.count) {
      uint64_t old, changed;
      uint32_t index = mir_set_take_words(&set, &changes, &old, &changed);
      if (old != changed)
         words[count++] = (mir_set_word){old ^ changed, index};
   }
   return (mir_set){words, count};
}

mir_set
mir_set_union(util_arena *arena, mir_set a, mir_set b)
{
   if (a.words == b.words || !b.count)
      return a;
   if (!a.count)
      return b;

   /* Usually one holds the other, and nothing need be allocated. */
   uint64_t only_a = 0, only_b = 0, a_bits, b_bits;
   uint32_t count = 0;
   for (mir_set x = a, y = b; x.count || y.count; count++) {
      mir_set_take_words(&x, &y, &a_bits, &b_bits);
      only_a |= a_bits & ~b_bits;
      only_b |= b_bits & ~a_bits;
   }
   if (!only_a || !only_b)
      return only_b ? b : a;

   mir_set_word *words = util_new(arena, mir_set_word, count);
   for (uint32_t i = 0; i < count; i++) {
      words[i].index = mir_set_take_words(&a, &b, &a_bits, &b_bits);
      words[i].bits = a_bits | b_bits;
   }
   return (mir_set){words, count};
}

bool
mir_set_contains(mir_set set, uint32_t member)
{
   uint32_t low = 0, high = set.count;
   while (low < high) {
      uint32_t middle = (low + high) / 2;
      if (set.words[middle].index == member / 64)
         return (set.words[middle].bits >> (member % 64)) & 1;
      if (set.words[middle].index < member / 64)
         low = middle + 1;
      else
         high = middle;
   }
   return false;
}
