/* Where machine code came from: the table that COMPILER_KEEP_POSITIONS asks for. It lives in the
 * job's arena, and points into nothing else.
 */
#pragma once

#include "compiler/compiler.h"

typedef struct compiler_source_file {
   const char *name; /* "" if the module gives none */
   const char *text; /* NULL unless the module holds it */
} compiler_source_file;

typedef struct compiler_line {
   uint32_t offset; /* in the image; the entry reaches to the next one's */
   uint32_t file;   /* an index in `files` */
   uint32_t line;   /* from 1; 0 for code that comes from no line */
} compiler_line;

struct compiler_lines {
   const compiler_line *entries; /* by rising offset */
   const compiler_source_file *files;
   uint32_t num_entries, num_files;
};

/* The entry that covers an offset, or one whose line is 0. */
static inline compiler_line
compiler_find_line(const compiler_lines *lines, uint32_t offset)
{
   uint32_t low = 0, high = lines->num_entries;
   while (low < high) {
      uint32_t middle = (low + high) / 2;
      if (lines->entries[middle].offset <= offset)
         low = middle + 1;
      else
         high = middle;
   }
   return low ? lines->entries[low - 1] : (compiler_line){0};
}
