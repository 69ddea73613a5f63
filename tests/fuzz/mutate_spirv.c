/* libFuzzer's own mutations seldom leave a module's framing whole. These change one operand or one
 * instruction, and so reach the optimiser and the back ends.
 */
#include "fuzz/fuzz.h"
#include "util/random.h"

#define HEADER_WORDS 5
#define GENERATOR_WORD 2
#define BOUND_WORD 3
#define MAX_INSTRUCTIONS 4096

typedef struct module {
   uint32_t *words;
   uint32_t num_words, max_words;
   uint32_t starts[MAX_INSTRUCTIONS];
   uint32_t num_instructions;
} module;

static uint32_t
length_at(const module *m, uint32_t start)
{
   return m->words[start] >> 16;
}

static void
find_instructions(module *m)
{
   m->num_instructions = 0;
   for (uint32_t at = HEADER_WORDS; at < m->num_words && m->num_instructions < MAX_INSTRUCTIONS;
        at += length_at(m, at)) {
      if (!length_at(m, at) || length_at(m, at) > m->num_words - at)
         break;
      m->starts[m->num_instructions++] = at;
   }
}

/* Puts `added` words, whose values mean nothing yet, in the place of `removed`. */
static bool
splice(module *m, uint32_t at, uint32_t removed, uint32_t added)
{
   if (m->num_words - removed + added > m->max_words)
      return false;
   memmove(m->words + at + added, m->words + at + removed,
           (m->num_words - at - removed) * sizeof(uint32_t));
   m->num_words += added - removed;
   return true;
}

static void
move_instruction(module *m, uint32_t from, uint32_t to, bool keep_original)
{
   uint32_t length = length_at(m, from);
   if (!splice(m, to, 0, length))
      return;
   from += from >= to ? length : 0;
   memcpy(m->words + to, m->words + from, length * sizeof(uint32_t));
   if (!keep_original)
      splice(m, from, length, 0);
}

static void
mutate(module *m, util_random *random)
{
   static const uint32_t edges[] = {0,  1,   2,     3,          4,          8,         16,
                                    64, 255, 65536, 0x7fffffff, 0x80000000, UINT32_MAX};
   uint32_t start = m->starts[util_random_below(random, m->num_instructions)];
   uint32_t other = m->starts[util_random_below(random, m->num_instructions)];
   uint32_t length = length_at(m, start);
   uint32_t place = length > 1 ? 1 + util_random_below(random, length - 1) : 0;
   uint32_t *word = &m->words[start + place];
   uint32_t operand = m->words[other + MIN2(place, length_at(m, other) - 1)];

   switch (util_random_below(random, 14)) {
   case 0: *word = edges[util_random_below(random, ARRAY_SIZE(edges))]; break;
   case 1: *word += util_random_below(random, 9) - 4; break;
   case 2: *word = util_random_below(random, MAX2(m->words[BOUND_WORD], 1)); break;
   case 3: LLVMFuzzerMutate((uint8_t *)word, sizeof(*word), sizeof(*word)); break;
   case 4: m->words[start] = length << 16 | (m->words[other] & 0xffff); break;
   case 5: m->words[start] += util_random_below(random, 17) - 8; break;
   case 6: m->words[start] = length << 16 | util_random_below(random, 404); break;
   case 7: splice(m, start, length, 0); break;
   case 8: move_instruction(m, start, other, util_random_below(random, 2)); break;
   case 9:
      if (splice(m, start + length, 0, 1)) {
         m->words[start + length] = operand;
         m->words[start] += 1 << 16;
      }
      break;
   case 10:
      if (place && splice(m, start + place, 1, 0))
         m->words[start] -= 1 << 16;
      break;
   case 11: m->words[GENERATOR_WORD] = util_random_below(random, 1 << 24); break;
   default: *word = operand; break;
   }
}

size_t
LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
   static module m;
   util_random random = {seed};
   m.words = (uint32_t *)data;
   m.num_words = (uint32_t)(size / sizeof(uint32_t));
   m.max_words = (uint32_t)(max_size / sizeof(uint32_t));
   find_instructions(&m);
   if (!m.num_instructions || size > max_size || util_random_below(&random, 16) == 0)
      return LLVMFuzzerMutate(data, size, max_size);
   mutate(&m, &random);
   return m.num_words * sizeof(uint32_t);
}
