/* What drirc files and the environment set for both drivers; docs/vulkan.md describes each. */
#pragma once

#include "util/drirc.h"

typedef struct util_driver_options {
   uint32_t subgroup_size;
   uint32_t robust_buffers;
   uint32_t zero_memory;
   uint32_t disk_cache_mb;
} util_driver_options;

/* Of the query, the caller gives `warn` and what the API says of the application. */
util_driver_options util_driver_options_load(util_drirc_query query);
