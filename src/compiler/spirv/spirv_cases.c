/* Orders the cases of a switch. The module's order of blocks does not tell what falls into what:
 * glslang puts the default's block first even if another case falls into it.
 */
#include "compiler/spirv/spirv_cases.h"

#include <stdlib.h>

#define NO_CASE UINT32_MAX

typedef struct case_list {
   spv_translator *t;
   const spv_id *function;
   uint32_t merge;
   spv_case *cases; /* in the order of their blocks */
   uint32_t count;
} case_list;

/* Of the first case of each block. */
typedef struct chain_link {
   uint32_t next;
   bool is_fallen_into, is_placed;
} chain_link;

static int
compare_cases(const void *first, const void *second)
{
   const spv_case *x = first, *y = second;
   if (x->word != y->word)
      return x->word < y->word ? -1 : 1;
   return (x->literal > y->literal) - (x->literal < y->literal);
}

static spv_id *
label_of(const case_list *list, uint32_t id)
{
   return spv_find_label(list->t, list->function, id);
}

static void
read_cases(case_list *list, const uint32_t *w, nir_value selector)
{
   nir_builder *b = list->t->b;
   unsigned bit_size = nir_bit_size(b, selector), step = bit_size == 64 ? 3 : 2;
   bool is_constant = nir_is_const(b, selector);
   list->cases[list->count++] = (spv_case){label_of(list, w[2])->word, w[2], .is_default = true};
   for (unsigned i = 3; i < spv_length(w); i += step) {
      uint32_t label = spv_word(list->t, w, i + step - 1);
      uint64_t literal = (w[i] | (step == 3 ? (uint64_t)w[i + 1] << 32 : 0)) & util_mask(bit_size);
      spv_case c = {label_of(list, label)->word, label, literal};
      if (!is_constant && label != w[2]) {
         list->cases[list->count++] = c;
      } else if (is_constant && literal == nir_const_value(b, selector)) {
         list->cases[0] = c;
         list->cases[0].is_default = true;
      }
   }
}

/* The first case whose block this is. */
static uint32_t
find_case(const case_list *list, uint32_t id)
{
   uint32_t word = label_of(list, id)->word, low = 0, high = list->count;
   while (low < high) {
      uint32_t middle = low + (high - low) / 2;
      if (list->cases[middle].word < word)
         low = middle + 1;
      else
         high = middle;
   }
   return low < list->count && list->cases[low].word == word ? low : NO_CASE;
}

/* A label has a link while it is the exit of an open loop or switch. */
static bool
leaves_switch(const case_list *list, uint32_t id)
{
   return id == list->merge || label_of(list, id)->link;
}

/* The block that comes after this one and any construct that it heads, or 0. */
static uint32_t
next_block(const case_list *list, uint32_t id)
{
   const uint32_t *w = list->t->words + label_of(list, id)->word;
   for (;;) {
      spv_charge(list->t, 1);
      w += spv_length(w);
      switch (spv_opcode(w)) {
      case SpvOpSelectionMerge:
      case SpvOpLoopMerge:
      case SpvOpBranch: return w[1];
      case SpvOpBranchConditional: return leaves_switch(list, w[2]) ? w[3] : w[2];
      case SpvOpLabel:
      case SpvOpFunctionEnd: return 0;
      default: break;
      }
   }
}

/* Only a block outside all inner constructs may fall through. */
static uint32_t
find_fall_through(const case_list *list, uint32_t index)
{
   uint32_t id = list->cases[index].label;
   if (leaves_switch(list, id))
      return NO_CASE;
   /* Blocks follow their dominators, so the walk cannot go round in a circle. */
   for (uint32_t next; (next = next_block(list, id)) && !leaves_switch(list, next); id = next) {
      uint32_t found = find_case(list, next);
      if (found != NO_CASE || label_of(list, next)->word <= label_of(list, id)->word)
         return found;
   }
   return NO_CASE;
}

static bool
starts_block(const case_list *list, uint32_t index)
{
   return index == 0 || list->cases[index].label != list->cases[index - 1].label;
}

static spv_case *
place_chain(const case_list *list, chain_link *links, uint32_t index, spv_case *out)
{
   for (; index != NO_CASE && !links[index].is_placed; index = links[index].next) {
      links[index].is_placed = true;
      for (uint32_t i = index; i == index || (i < list->count && !starts_block(list, i)); i++)
         *out++ = list->cases[i];
   }
   return out;
}

static spv_case *
order_by_fall_through(const case_list *list)
{
   chain_link *links = util_znew(list->t->arena, chain_link, list->count);
   for (uint32_t i = 0; i < list->count; i++) {
      links[i].next = starts_block(list, i) ? find_fall_through(list, i) : NO_CASE;
      if (links[i].next != NO_CASE)
         links[links[i].next].is_fallen_into = true;
   }

   /* The second round is for cases that fall in a circle, which translation then refuses. */
   spv_case *ordered = util_new(list->t->arena, spv_case, list->count), *out = ordered;
   for (unsigned round = 0; round < 2; round++) {
      for (uint32_t i = 0; i < list->count; i++) {
         if (starts_block(list, i) && (round || !links[i].is_fallen_into))
            out = place_chain(list, links, i, out);
      }
   }
   return ordered;
}

spv_case *
spv_list_cases(spv_translator *t, const spv_id *function, const uint32_t *w, nir_value selector,
               uint32_t merge, uint32_t *count)
{
   case_list list = {t, function, merge, util_new(t->arena, spv_case, spv_length(w) / 2)};
   read_cases(&list, w, selector);
   *count = list.count;
   if (list.count == 1)
      return list.cases;
   qsort(list.cases, list.count, sizeof(*list.cases), compare_cases);
   return order_by_fall_through(&list);
}
