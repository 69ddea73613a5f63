#include "util/ranges.h"

#include <stdlib.h>

void
util_ranges_finish(util_ranges *ranges)
{
   free(ranges->holes);
   *ranges = (util_ranges){0};
}

static bool
allow_another_hole(util_ranges *ranges)
{
   if (ranges->max_holes == ranges->capacity) {
      size_t capacity = MAX2(ranges->capacity * 2, 16);
      util_range *holes = realloc(ranges->holes, capacity * sizeof(*holes));
      if (!holes)
         return false;
      ranges->holes = holes;
      ranges->capacity = capacity;
   }
   ranges->max_holes++;
   return true;
}

/* Puts `count` holes in place of the `old_count` at `index`. */
static void
replace_holes(util_ranges *ranges, size_t index, size_t old_count, const util_range *holes,
              size_t count)
{
   util_range *place = ranges->holes + index;
   if (count != old_count)
      memmove(place + count, place + old_count,
              (ranges->num_holes - index - old_count) * sizeof(*place));
   memcpy(place, holes, count * sizeof(*place));
   ranges->num_holes = ranges->num_holes - old_count + count;
}

static void
open_hole(util_ranges *ranges, util_range hole)
{
   const util_range *holes = ranges->holes;
   size_t first = 0, end = ranges->num_holes;
   while (first < end) {
      size_t middle = first + (end - first) / 2;
      if (holes[middle].start < hole.start)
         first = middle + 1;
      else
         end = middle;
   }

   if (end < ranges->num_holes && holes[end].start == hole.start + hole.size)
      hole.size += holes[end++].size;
   if (first > 0 && holes[first - 1].start + holes[first - 1].size == hole.start) {
      first--;
      hole = (util_range){holes[first].start, holes[first].size + hole.size};
   }
   replace_holes(ranges, first, end - first, &hole, 1);
}

bool
util_ranges_add(util_ranges *ranges, uint64_t start, uint64_t size)
{
   if (!allow_another_hole(ranges))
      return false;
   open_hole(ranges, (util_range){start, size});
   return true;
}

bool
util_ranges_take(util_ranges *ranges, uint64_t size, uint64_t alignment, uint64_t *start)
{
   for (size_t i = 0; i < ranges->num_holes; i++) {
      util_range hole = ranges->holes[i];
      uint64_t skipped = util_align(hole.start, alignment) - hole.start;
      if (skipped > hole.size || size > hole.size - skipped)
         continue;
      if (!allow_another_hole(ranges))
         return false;

      *start = hole.start + skipped;
      util_range rest[2];
      size_t count = 0;
      if (skipped)
         rest[count++] = (util_range){hole.start, skipped};
      if (skipped + size < hole.size)
         rest[count++] = (util_range){*start + size, hole.size - skipped - size};
      replace_holes(ranges, i, 1, rest, count);
      return true;
   }
   return false;
}

void
util_ranges_give(util_ranges *ranges, uint64_t start, uint64_t size)
{
   open_hole(ranges, (util_range){start, size});
   ranges->max_holes--;
}
