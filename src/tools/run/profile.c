#include "tools/run/profile.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tools/analyze/utf8.h"
#include "util/file.h"

#define MAX_SOURCE_CHARACTERS 64

typedef struct row {
   uint64_t instructions, lanes;
   uint32_t subgroup_size, line;
   const char *stage, *file;
} row;

typedef UTIL_VEC(row) row_vec;
typedef UTIL_VEC(const char *) line_vec;

static uint64_t
take_number(char **text)
{
   const char *field = strsep(text, "\t");
   return field ? strtoull(field, NULL, 10) : 0;
}

static int
compare_shaders(const row *a, const row *b)
{
   int order = -strcmp(a->stage, b->stage);
   return order ? order
                : (a->subgroup_size > b->subgroup_size) - (a->subgroup_size < b->subgroup_size);
}

/* Code without a line comes last. */
static int
compare_rows(const void *left, const void *right)
{
   const row *a = left, *b = right;
   int order = compare_shaders(a, b);
   order = order ? order : !a->line - !b->line;
   order = order ? order : strcmp(a->file, b->file);
   return order ? order : (a->line > b->line) - (a->line < b->line);
}

static row_vec
read_rows(util_job *job, char *text)
{
   row_vec rows = {0};
   for (char *line; (line = strsep(&text, "\n"));) {
      row r;
      r.instructions = take_number(&line);
      r.lanes = take_number(&line);
      r.subgroup_size = (uint32_t)take_number(&line);
      r.line = (uint32_t)take_number(&line);
      r.stage = strsep(&line, "\t");
      r.file = line;
      if (r.file && r.instructions && r.subgroup_size)
         util_vec_push(&job->arena, &rows, r);
   }
   if (rows.count)
      qsort(rows.data, rows.count, sizeof(row), compare_rows);

   uint32_t kept = 0;
   for (uint32_t i = 0; i < rows.count; i++) {
      if (kept && !compare_rows(&rows.data[kept - 1], &rows.data[i])) {
         rows.data[kept - 1].instructions += rows.data[i].instructions;
         rows.data[kept - 1].lanes += rows.data[i].lanes;
      } else {
         rows.data[kept++] = rows.data[i];
      }
   }
   rows.count = kept;
   return rows;
}

/* No other file is opened: a module must not be able to put this machine's files into a report. */
static line_vec
read_script(util_job *job, const char *path)
{
   util_error error;
   size_t size;
   line_vec lines = {0};
   for (char *at = util_file_read(&job->arena, path, &size, &error); at && *at;) {
      util_vec_push(&job->arena, &lines, at + strspn(at, " \t"));
      char *end = at + strcspn(at, "\r\n");
      at = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
      *end = '\0';
   }
   return lines;
}

static void
append_cut(util_text *out, const char *text, size_t limit)
{
   for (; *text && limit; limit--) {
      char bytes[UTF8_MAX_BYTES + 1];
      util_text_append(out, utf8_is_control(utf8_take(&text, bytes)) ? " " : bytes);
   }
   util_text_append(out, *text ? "..." : "");
}

static double
active_percent(const row *r)
{
   return 100.0 * (double)r->lanes / (double)r->instructions / r->subgroup_size;
}

static void
append_row(util_text *out, const row *r, const row *total, const char *path, line_vec source)
{
   util_text_printf(out, "  %12" PRIu64 "  %5.1f%%  %5.1f%%  ", r->instructions,
                    100.0 * (double)r->instructions / (double)total->instructions,
                    active_percent(r));
   if (!r->line) {
      util_text_append(out, "      (no line)");
   } else if (!strcmp(r->file, path) && r->line <= source.count) {
      util_text_printf(out, "%4u  ", r->line);
      append_cut(out, source.data[r->line - 1], MAX_SOURCE_CHARACTERS);
   } else {
      util_text_printf(out, "%4u  (in ", r->line);
      append_cut(out, r->file, SIZE_MAX);
      util_text_append(out, ")");
   }
   util_text_append(out, "\n");
}

void
run_format_profile(util_job *job, char *text, const char *script_path, const char *device,
                   util_text *out)
{
   row_vec rows = read_rows(job, text);
   line_vec source = rows.count ? read_script(job, script_path) : (line_vec){0};
   for (uint32_t first = 0, end; first < rows.count; first = end) {
      row total = rows.data[first];
      for (end = first + 1; end < rows.count && !compare_shaders(&total, &rows.data[end]); end++) {
         total.instructions += rows.data[end].instructions;
         total.lanes += rows.data[end].lanes;
      }
      util_text_printf(
         out,
         "  %s shader on %s, subgroups of %u: %" PRIu64 " instructions, %.1f%% of lanes active\n"
         "  instructions   share   lanes  line\n",
         total.stage, device, total.subgroup_size, total.instructions, active_percent(&total));
      for (uint32_t i = first; i < end; i++)
         append_row(out, &rows.data[i], &total, script_path, source);
   }
}
