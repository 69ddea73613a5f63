#include "tools/csv.h"

#include <stdbool.h>
#include <string.h>

void
csv_write_text(FILE *out, const char *text)
{
   char first = text[strspn(text, " ")];
   bool formula = first && strchr("=+-@\t\r\n", first);
   /* Some locales' spreadsheets split at a semicolon or a tab. */
   bool quoted = strpbrk(text, ",\"\r\n;\t");

   if (quoted)
      fputc('"', out);
   if (formula)
      fputc('\'', out);
   for (; *text; text++) {
      if (*text == '"')
         fputc('"', out);
      fputc(*text, out);
   }
   if (quoted)
      fputc('"', out);
}
