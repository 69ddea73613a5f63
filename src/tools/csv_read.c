/* Reading CSV. Fields are cut out of the file's text in place. */
#include <ctype.h>

#include "tools/csv.h"
#include "util/file.h"

typedef struct reader {
   util_arena *arena;
   util_error *error;
   char *next;
   char ends[4]; /* the separator, and the line ends */
   uint32_t line;
   UTIL_VEC(const char *) fields;
} reader;

/* Leaves `next` after the closing quote, and returns where the text ends. */
static char *
unquote(reader *r)
{
   uint32_t first_line = r->line;
   char *out = r->next++;
   for (; *r->next != '"' || r->next[1] == '"'; r->next++) {
      if (!*r->next) {
         util_error_set(r->error, UTIL_ERROR_INVALID, "line %u: a quote is never closed",
                        first_line);
         return NULL;
      }
      r->line += *r->next == '\n';
      r->next += *r->next == '"';
      *out++ = *r->next;
   }
   r->next++;
   return out;
}

static bool
read_record(reader *r)
{
   r->fields.count = 0;
   char after;
   do {
      r->next += strspn(r->next, " ");
      char *field = r->next;
      char *end;
      if (*field == '"') {
         if (!(end = unquote(r)))
            return false;
         r->next += strspn(r->next, " ");
      } else {
         end = r->next += strcspn(field, r->ends);
         while (end > field && end[-1] == ' ')
            end--;
      }

      after = *r->next;
      if (!strchr(r->ends, after))
         return util_error_set(r->error, UTIL_ERROR_INVALID, "line %u: text after a closing quote",
                               r->line);
      r->next += after == '\r' && r->next[1] == '\n' ? 2 : after != '\0';
      *end = '\0';
      util_vec_push(r->arena, &r->fields, field);
   } while (after == r->ends[0]);
   r->line++;
   return true;
}

static bool
is_blank(const reader *r)
{
   for (uint32_t i = 0; i < r->fields.count; i++) {
      if (*r->fields.data[i])
         return false;
   }
   return true;
}

/* As where the files of several shards were joined. */
static bool
repeats_header(const reader *r, const csv_table *table)
{
   for (uint32_t i = 0; i < table->num_columns; i++) {
      if (strcmp(r->fields.data[i], table->header[i]) != 0)
         return false;
   }
   return true;
}

bool
csv_read(util_arena *arena, const char *path, csv_table *table, util_error *error)
{
   size_t size;
   char *contents = util_file_read(arena, path, &size, error);
   const char *text = contents ? util_file_as_text(contents, &size, error) : NULL;
   if (!text)
      return false;

   const char *separator = strpbrk(text, ",;\t");
   reader r = {.arena = arena,
               .error = error,
               .next = contents + (text - contents),
               .ends = {separator ? *separator : ',', '\r', '\n'},
               .line = 1};
   /* Excel's way to name the separator, on a line before the header. */
   if (!strncmp(text, "sep=", 4) && separator == text + 4) {
      r.next += strlen("sep=");
      if (!read_record(&r))
         return false;
   }
   *table = (csv_table){.separator = r.ends[0]};
   while (*r.next) {
      uint32_t line = r.line;
      if (!read_record(&r))
         return false;
      if (is_blank(&r))
         continue;

      const char **fields = util_memdup(arena, r.fields.data, r.fields.count * sizeof(*fields));
      if (!table->header) {
         table->header = fields;
         table->num_columns = r.fields.count;
         table->header_line = line;
      } else if (r.fields.count != table->num_columns) {
         return util_error_set(error, UTIL_ERROR_INVALID,
                               "line %u: %u fields, but the header, on line %u, has %u", line,
                               r.fields.count, table->header_line, table->num_columns);
      } else if (!repeats_header(&r, table)) {
         util_vec_push(arena, &table->rows, (csv_row){fields, line});
      }
   }
   return table->header || util_error_set(error, UTIL_ERROR_INVALID, "the file is empty");
}

static bool
is_titled(const char *title, const char *name)
{
   for (; *title && *name; title++, name++) {
      if ((*title == ' ' ? '_' : tolower((unsigned char)*title)) != *name)
         return false;
   }
   return *title == *name;
}

int
csv_find_column(const csv_table *table, const char *name)
{
   for (uint32_t i = 0; i < table->num_columns; i++) {
      if (is_titled(table->header[i], name))
         return (int)i;
   }
   return -1;
}
