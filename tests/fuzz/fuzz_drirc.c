/* Any drirc file leaves each option within its range. */
#include "fuzz/fuzz.h"
#include "util/drirc.h"

static void
check_warning(void *data, const char *message)
{
   const char *path = data;
   FUZZ_EXPECT(strncmp(message, path, strlen(path)) == 0);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   uint32_t values[3] = {0};
   const util_drirc_option options[] = {
      {"tepui_robust_buffers", 1, &values[0]},
      {"tepui_subgroup_size", 128, &values[1]},
      {"tepui_disk_cache_mb", UINT32_MAX, &values[2]},
   };
   const char *path = fuzz_file(0, data, size);
   const util_drirc_query query = {
      .client = {"tepui", "game", "A Game", size % 2 ? "Engine" : NULL, 3, 7},
      .options = options,
      .num_options = ARRAY_SIZE(options),
      .warn = check_warning,
      .data = (void *)path,
   };
   util_drirc_read_file(&query, path);
   for (size_t i = 0; i < ARRAY_SIZE(options); i++)
      FUZZ_EXPECT(values[i] <= options[i].max);
   return 0;
}
