/* Cuts the text that a module holds into lines, numbered as its #line directives number them. No
 * file is opened: a module must not be able to put this machine's files into a report.
 */
#include <search.h>
#include <stdlib.h>

#include "tools/analyze/findings.h"

typedef struct named_file {
   const char *name;
   uint32_t number;
   bool was_read;
} named_file;

typedef struct ordered_line {
   source_line line;
   uint32_t order;
} ordered_line;

typedef struct reader {
   findings *f;
   void *tree; /* of named_file */
   UTIL_VEC(ordered_line) lines;
} reader;

static int
compare_names(const void *left, const void *right)
{
   return strcmp(((const named_file *)left)->name, ((const named_file *)right)->name);
}

static named_file *
find_file(reader *r, const char *name)
{
   named_file *file = util_new(cli_arena(), named_file, 1);
   *file = (named_file){name, r->f->files.count};
   named_file **found = (named_file **)tsearch(file, &r->tree, compare_names);
   if (!found)
      util_job_fail(cli_arena()->job, UTIL_ERROR_MEMORY, "out of memory");
   if (*found == file)
      util_vec_push(cli_arena(), &r->f->files, name);
   return *found;
}

static char *
skip_blanks(char *text)
{
   return text + strspn(text, " \t");
}

/* If this is `#line N` or `#line N "name"`, says where the next line is. */
static bool
follow_directive(reader *r, char *text, source_place *next)
{
   text = skip_blanks(text);
   if (*text != '#' || strncmp(skip_blanks(text + 1), "line", 4) != 0)
      return false;
   char *digits = skip_blanks(text + 1) + 4, *end;
   unsigned long line = strtoul(digits, &end, 0);
   if (end == digits)
      return false;

   next->line = (uint32_t)line;
   char *name = skip_blanks(end), *quote = *name == '"' ? strchr(name + 1, '"') : NULL;
   if (quote) {
      *quote = '\0';
      next->file = find_file(r, name + 1)->number;
   }
   return true;
}

static void
read_text(reader *r, uint32_t file, const char *whole)
{
   source_place place = {file, 1};
   for (char *rest = util_memdup(cli_arena(), whole, strlen(whole) + 1); rest && *rest;) {
      char *text = strsep(&rest, "\n");
      for (size_t end = strlen(text); end && strchr(" \t\r", text[end - 1]); end--)
         text[end - 1] = '\0';
      if (follow_directive(r, text, &place))
         continue;
      if (place.line)
         util_vec_push(cli_arena(), &r->lines, (ordered_line){{place, text}, r->lines.count});
      place.line++;
   }
}

int
source_compare_places(const void *left, const void *right)
{
   const source_place *a = left, *b = right;
   if (a->file != b->file)
      return a->file < b->file ? -1 : 1;
   return (a->line > b->line) - (a->line < b->line);
}

static int
compare_ordered(const void *left, const void *right)
{
   const ordered_line *a = left, *b = right;
   int order = source_compare_places(a, b);
   return order ? order : a->order < b->order ? -1 : 1;
}

/* Where two lines have one number, the first is usually from a prelude. */
static void
keep_last_lines(reader *r)
{
   const ordered_line *lines = r->lines.data;
   if (lines)
      qsort(r->lines.data, r->lines.count, sizeof(*lines), compare_ordered);
   for (uint32_t i = 0; i < r->lines.count; i++) {
      if (i + 1 == r->lines.count || source_compare_places(&lines[i], &lines[i + 1]))
         util_vec_push(cli_arena(), &r->f->source, lines[i].line);
   }
}

static void
leave_in_arena(void *file)
{
}

void
findings_read_sources(findings *f)
{
   reader r = {f};
   for (target_findings *t = f->targets; t < f->targets + f->num_targets; t++) {
      uint32_t count = t->analysis ? t->analysis->num_files : 0;
      t->file_numbers = util_new(cli_arena(), uint32_t, count);
      for (uint32_t i = 0; i < count; i++) {
         tepui_source_file source = t->analysis->files[i];
         named_file *file = find_file(&r, source.name);
         t->file_numbers[i] = file->number;
         if (source.text && !file->was_read)
            read_text(&r, file->number, source.text);
         file->was_read |= source.text != NULL;
      }
   }
   tdestroy(r.tree, leave_in_arena);
   keep_last_lines(&r);
}

const char *
source_text(const findings *f, source_place place)
{
   const source_line *line = f->source.count ? bsearch(&place, f->source.data, f->source.count,
                                                       sizeof(*line), source_compare_places)
                                             : NULL;
   return line ? line->text : "";
}
