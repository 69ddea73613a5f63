/* One shader's analyses, gathered by source line for the three forms of `tepui analyze`. All of it
 * is in the command's arena. Text comes from the user, so each form must escape it.
 */
#pragma once

#include "tepui/analysis.h"
#include "tools/cli.h"
#include "util/text.h"

#define FINDINGS_MAX_TARGETS 8

/* As tepui_position, but in findings.files, where a name appears once. */
typedef struct source_place {
   uint32_t file, line;
} source_place;

typedef struct source_line {
   source_place place;
   const char *text;
} source_line;

typedef struct line_cost {
   source_place place;
   uint32_t instructions, pressure;
   tepui_branching branching;
   uint64_t latency;
   double cost;
} line_cost;

/* The live values of one variable, or those without a name from one line. */
typedef struct live_group {
   const char *name;
   source_place place; /* the first of them */
   uint32_t bytes;
} live_group;

typedef struct target_findings {
   const tepui_target *target;
   tepui_analysis *analysis;  /* NULL if the shader did not compile */
   const char *error;         /* why not */
   uint32_t *file_numbers;    /* in findings.files, for each of the analysis */
   UTIL_VEC(line_cost) lines; /* by place */
   UTIL_VEC(live_group) live; /* the largest first */
} target_findings;

typedef struct findings {
   const char *path, *entry_point;
   tepui_stage stage;
   target_findings targets[FINDINGS_MAX_TARGETS];
   uint32_t num_targets;
   UTIL_VEC(const char *) files;
   UTIL_VEC(source_line) source; /* by place */
} findings;

/* sources.c: fills `files`, `source` and each target's `file_numbers`. */
void findings_read_sources(findings *f);
/* For qsort and bsearch, on anything that starts with a source_place. */
int source_compare_places(const void *left, const void *right);
/* "" if the module does not hold that line. */
const char *source_text(const findings *f, source_place place);

static inline source_place
source_place_of(const target_findings *t, tepui_position position)
{
   return (source_place){position.line ? t->file_numbers[position.file] : 0, position.line};
}

/* findings.c: fills all that follows from the analyses. */
void findings_gather(findings *f);
const char *findings_resource_name(tepui_resource resource);
const char *findings_limit_name(tepui_limit limit);
const char *findings_branching_name(tepui_branching branching);

void findings_write_terminal(const findings *f, util_text *out);
void findings_write_json(const findings *f, util_text *out);
void findings_write_html(const findings *f, util_text *out);
