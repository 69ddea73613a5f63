#include "harness/test.h"
#include "util/random.h"
#include "util/ranges.h"

#define SPACE 512

/* The lowest aligned fit in a map of the used units, or SPACE. */
static uint64_t
model_fit(const bool *used, uint64_t size, uint64_t alignment)
{
   for (uint64_t start = 0; start + size <= SPACE; start += alignment) {
      if (!memchr(used + start, true, size))
         return start;
   }
   return SPACE;
}

TEST(ranges, random_use_matches_a_map_of_every_unit)
{
   util_ranges ranges = {0};
   EXPECT(util_ranges_add(&ranges, 0, SPACE));
   bool used[SPACE] = {0};
   util_range taken[40] = {0};
   util_random random = {1};

   for (unsigned step = 0; step < 20000; step++) {
      util_range *range = &taken[util_random_below(&random, ARRAY_SIZE(taken))];
      if (range->size) {
         util_ranges_give(&ranges, range->start, range->size);
         memset(used + range->start, false, range->size);
         range->size = 0;
         continue;
      }
      uint64_t size = 1 + util_random_below(&random, 48);
      uint64_t alignment = 1u << util_random_below(&random, 5);
      uint64_t start = SPACE;
      if (util_ranges_take(&ranges, size, alignment, &start))
         *range = (util_range){start, size};
      EXPECT_EQ(start, model_fit(used, size, alignment));
      memset(used + range->start, true, range->size);
      EXPECT(ranges.num_holes <= ranges.capacity);
   }
   util_ranges_finish(&ranges);
}

TEST(ranges, nothing_spans_the_gap_between_two_spans)
{
   util_ranges ranges = {0};
   uint64_t start;
   EXPECT(util_ranges_add(&ranges, 100, 10));
   EXPECT(util_ranges_add(&ranges, 89, 10));
   EXPECT(!util_ranges_take(&ranges, 11, 1, &start));
   EXPECT(!util_ranges_take(&ranges, UINT64_MAX, 1, &start));
   EXPECT(util_ranges_take(&ranges, 10, 1, &start));
   EXPECT_EQ(start, 89);
   util_ranges_finish(&ranges);
}
