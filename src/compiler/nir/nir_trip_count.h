/* What unrolling needs to know of a loop: how often it runs, and what depends on the trip. */
#pragma once

#include "compiler/nir/nir_rebuild.h"

typedef struct nir_trip_count {
   uint32_t entries; /* into the body; 0 if that is unknown or above the limit */
   uint32_t exit;    /* the position of the marker that ends the last entry, if any does */
} nir_trip_count;

/* For a loop of the old code. Values from before it count as the rebuild has mapped them so far. */
nir_trip_count nir_count_trips(nir_rebuilder *r, uint32_t loop, uint32_t limit);

/* By the position of each loop: whether its trip decides an index into a private array, or how long
 * a loop in it runs that does so.
 */
const bool *nir_find_array_walks(const nir_code *code, util_arena *arena);
