/* Hands out ranges of a numbered space, such as GPU addresses. It never touches that space, and
 * takes no lock. All zeros is an empty one.
 */
#pragma once

#include "util/macros.h"

typedef struct util_range {
   uint64_t start, size;
} util_range;

typedef struct util_ranges {
   util_range *holes; /* sorted, and never adjacent */
   size_t num_holes, capacity;
   /* Ranges taken plus spans added. The holes never outnumber these, and room is kept for as many,
    * so that giving a range back cannot fail.
    */
   size_t max_holes;
} util_ranges;

void util_ranges_finish(util_ranges *ranges);

/* Adds a span to the space. False when out of memory. */
bool util_ranges_add(util_ranges *ranges, uint64_t start, uint64_t size);

/* Takes the lowest fit. `size` is not zero, and `alignment` is a power of two. */
bool util_ranges_take(util_ranges *ranges, uint64_t size, uint64_t alignment, uint64_t *start);
void util_ranges_give(util_ranges *ranges, uint64_t start, uint64_t size);
