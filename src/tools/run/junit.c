#include "tools/run/junit.h"

#include "tools/analyze/utf8.h"
#include "util/text.h"

/* Serves for attributes and for content. XML has no way to write most control characters. */
static void
append_escaped(util_text *xml, const char *text)
{
   while (*text) {
      char bytes[UTF8_MAX_BYTES + 1];
      uint32_t code = utf8_take(&text, bytes);
      if (code < 0x80 && strchr("<>&\"\n\t", (int)code))
         util_text_printf(xml, "&#%u;", code);
      else
         util_text_append(xml, utf8_is_control(code) || (code | 1) == 0xffff ? " " : bytes);
   }
}

static void
append_case(util_text *xml, const char *script, const run_device *device,
            const run_outcome *outcome)
{
   util_text_printf(xml, "    <testcase classname=\"%s\" name=\"", device->name);
   append_escaped(xml, script);
   util_text_printf(xml, "\" time=\"%.3f\"", outcome->seconds);
   if (outcome->verdict == RUN_PASS) {
      util_text_append(xml, "/>\n");
      return;
   }

   const char *element = outcome->verdict == RUN_FAIL ? "failure" : "skipped";
   util_text_printf(xml, ">\n      <%s message=\"", element);
   append_escaped(xml, outcome->reason);
   util_text_append(xml, "\">");
   append_escaped(xml, *outcome->reports ? outcome->reports : outcome->reason);
   util_text_printf(xml, "</%s>\n    </testcase>\n", element);
}

static void
append_totals(util_text *xml, const run_outcome *outcomes, uint32_t count, size_t stride)
{
   uint32_t failures = 0, skipped = 0;
   double seconds = 0;
   for (uint32_t i = 0; i < count; i++) {
      const run_outcome *outcome = &outcomes[i * stride];
      failures += outcome->verdict == RUN_FAIL;
      skipped += outcome->verdict == RUN_SKIP;
      seconds += outcome->seconds;
   }
   util_text_printf(xml,
                    " tests=\"%u\" failures=\"%u\" errors=\"0\" skipped=\"%u\" time=\"%.3f\">\n",
                    count, failures, skipped, seconds);
}

cli_status
junit_write(const char *path, char *const *scripts, uint32_t num_scripts, const run_device *devices,
            uint32_t num_devices, const run_outcome *outcomes)
{
   util_text xml = util_text_create(cli_arena());
   util_text_append(&xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
   util_text_append(&xml, "<testsuites name=\"tepui run\"");
   append_totals(&xml, outcomes, num_scripts * num_devices, 1);
   for (uint32_t device = 0; device < num_devices; device++) {
      util_text_printf(&xml, "  <testsuite name=\"%s\"", devices[device].name);
      append_totals(&xml, &outcomes[device], num_scripts, num_devices);
      for (size_t i = 0; i < num_scripts; i++)
         append_case(&xml, scripts[i], &devices[device], &outcomes[i * num_devices + device]);
      util_text_append(&xml, "  </testsuite>\n");
   }
   util_text_append(&xml, "</testsuites>\n");
   return cli_write_output(path, xml.chars.data, xml.chars.count);
}
