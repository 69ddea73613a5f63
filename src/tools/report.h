/* The comparison that `tepui report` makes, and its two forms. */
#pragma once

#include "tools/csv.h"

#define REPORT_MAX_NAMED 5

typedef struct shader_row {
   const char *name; /* all that rows are paired by */
   const char *status;
   csv_row row;
} shader_row;

typedef struct stats_table {
   const char *path;
   csv_table csv;
   shader_row *rows; /* sorted by name */
} stats_table;

typedef struct change {
   const char *name;
   double before, after;
} change;

typedef UTIL_VEC(change) change_list;

typedef struct metric {
   const char *name;
   int columns[2];
   change total;
   change_list helped, hurt; /* the latter with the worst first */
} metric;

typedef struct gate {
   const char *metric;
   double percent;   /* a rise, or if negative a fall */
   bool is_for_each; /* no shader may get worse, whatever the total does */
} gate;

typedef struct comparison {
   stats_table tables[2];
   UTIL_VEC(metric) metrics;
   UTIL_VEC(gate) gates;
   UTIL_VEC(const char *) only_in[2];
   uint32_t num_pairs, num_changed;
} comparison;

/* Infinite for a rise from zero. */
double report_percent(change it);

void report_print_text(const comparison *c);
void report_print_markdown(const comparison *c);
