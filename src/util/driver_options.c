#include "util/driver_options.h"

#include <errno.h>

#define DEFAULT_DISK_CACHE_MB 256

util_driver_options
util_driver_options_load(util_drirc_query query)
{
   util_driver_options values = {.disk_cache_mb = DEFAULT_DISK_CACHE_MB};
   const util_drirc_option options[] = {
      {"tepui_subgroup_size", 128, &values.subgroup_size},
      {"tepui_robust_buffers", 1, &values.robust_buffers},
      {"tepui_zero_memory", 1, &values.zero_memory},
      {"tepui_disk_cache_mb", UINT32_MAX, &values.disk_cache_mb},
   };
   query.client.driver = "tepui";
   query.client.executable = program_invocation_short_name;
   query.options = options;
   query.num_options = ARRAY_SIZE(options);
   util_drirc_load(&query);
   return values;
}
