/* `tepui report` on two CSV files, which a form feed parts. Without one, they are the same. */
#include <stdio.h>

#include "fuzz/fuzz.h"
#include "tools/cli.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   static FILE *nowhere;
   if (!nowhere)
      nowhere = fopen("/dev/null", "we");
   FUZZ_EXPECT(nowhere);

   const uint8_t *cut = size ? memchr(data, '\f', size) : NULL;
   const uint8_t *second = cut ? cut + 1 : data;
   const char *arguments[] = {
      "report",
      "--fail-if=instructions:+1",
      size % 2 ? "--markdown" : "--fail-if-hurt=registers",
      fuzz_file(0, data, cut ? (size_t)(cut - data) : size),
      fuzz_file(1, second, size - (size_t)(second - data)),
   };

   FILE *out = stdout, *err = stderr;
   stdout = stderr = nowhere;
   optind = 0;
   cli_run(&cli_report_command, ARRAY_SIZE(arguments), (char **)arguments);
   stdout = out;
   stderr = err;
   return 0;
}
