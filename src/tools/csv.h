/* CSV as RFC 4180 quotes it. */
#pragma once

#include <stdio.h>

#include "util/arena.h"
#include "util/error.h"

typedef struct csv_row {
   const char **fields; /* as many as the header has */
   uint32_t line;
} csv_row;

typedef struct csv_table {
   const char **header;
   uint32_t header_line;
   uint32_t num_columns;
   char separator;
   UTIL_VEC(csv_row) rows;
} csv_table;

/* Takes a file as spreadsheets save it: with a byte order mark, any line ends, blank lines, and
 * commas, semicolons or tabs between fields. A row that repeats the header is left out. An error
 * gives the line and the cause.
 */
bool csv_read(util_arena *arena, const char *path, csv_table *table, util_error *error);

/* The column's index, or -1. "Code Size" in a header is found as "code_size". */
int csv_find_column(const csv_table *table, const char *name);

/* Writes one field. Text that a spreadsheet would take for a formula gets an apostrophe first. */
void csv_write_text(FILE *out, const char *text);
