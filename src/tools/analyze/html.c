/* The page is fixed text around the JSON. Its script makes all else, and never parses markup. */
#include "tools/analyze/findings.h"

/* From page/index.html, by page/bundle.py. */
extern const char analyze_page_start[], analyze_page_end[];

void
findings_write_html(const findings *f, util_text *out)
{
   util_text_append(out, analyze_page_start);
   findings_write_json(f, out);
   util_text_append(out, analyze_page_end);
}
