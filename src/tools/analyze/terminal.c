/* The findings as plain text, with the targets side by side. */
#include <inttypes.h>
#include <stdlib.h>

#include "tools/analyze/findings.h"
#include "tools/analyze/utf8.h"

#define LABEL_WIDTH 22
#define CELL_WIDTH 16
#define COST_WIDTH 9
#define SOURCE_WIDTH 56
#define LINES_FROM_EACH_TARGET 4
#define MAX_LIVE_GROUPS 6
#define MAX_BRANCHES 8
#define REGISTER_BYTES 4.0

typedef struct printer {
   const findings *f;
   util_text *out;
   const target_findings *targets[FINDINGS_MAX_TARGETS]; /* that compiled */
   uint32_t count;
} printer;

typedef UTIL_VEC(source_place) place_list;

/* Control characters would be commands to the terminal. */
static void
print_text(const printer *p, const char *text, size_t limit)
{
   for (; *text && limit; limit--) {
      char bytes[UTF8_MAX_BYTES + 1];
      uint32_t code = utf8_take(&text, bytes);
      util_text_append(p->out, code == '\t' ? " " : utf8_is_control(code) ? "?" : bytes);
   }
   util_text_append(p->out, *text ? "..." : "");
}

static void
print_place(const printer *p, source_place place)
{
   if (!place.line) {
      util_text_append(p->out, "no line");
   } else if (p->f->files.count == 1) {
      util_text_printf(p->out, "line %u", place.line);
   } else {
      print_text(p, p->f->files.data[place.file], SIZE_MAX);
      util_text_printf(p->out, ":%u", place.line);
   }
}

static void
print_source(const printer *p, source_place place)
{
   const char *text = source_text(p->f, place);
   print_place(p, place);
   util_text_append(p->out, *text ? ": " : "");
   print_text(p, text + strspn(text, " \t"), SOURCE_WIDTH);
   util_text_append(p->out, "\n");
}

typedef void cell_writer(const tepui_analysis *a, uint64_t stat, util_text *cell);

static void
write_number(const tepui_analysis *a, uint64_t stat, util_text *cell)
{
   util_text_printf(cell, "%" PRIu64, stat);
}

static void
write_registers(const tepui_analysis *a, uint64_t stat, util_text *cell)
{
   util_text_printf(cell, "%" PRIu64 " %s", stat, a->register_name);
}

static void
write_waves(const tepui_analysis *a, uint64_t stat, util_text *cell)
{
   util_text_printf(cell, "%" PRIu64 " of %u", stat, a->max_waves);
}

static void
write_limit(const tepui_analysis *a, uint64_t stat, util_text *cell)
{
   util_text_append(cell, findings_limit_name(a->limit));
}

static void
write_next_step(const tepui_analysis *a, uint64_t stat, util_text *cell)
{
   if (a->registers_for_more_waves)
      write_registers(a, a->registers_for_more_waves, cell);
   else
      util_text_append(cell, "-");
}

static void
write_bound(const tepui_analysis *a, uint64_t stat, util_text *cell)
{
   util_text_append(cell, findings_resource_name(a->bound));
}

static void
print_table(const printer *p)
{
   static const struct {
      const char *label;
      cell_writer *write;
      tepui_stat stat;
   } rows[] = {
      {"subgroup size", write_number, TEPUI_STAT_SUBGROUP_SIZE},
      {"instructions", write_number, TEPUI_STAT_INSTRUCTIONS},
      {"registers", write_registers, TEPUI_STAT_REGISTERS},
      {"spills", write_number, TEPUI_STAT_SPILLS},
      {"scratch bytes", write_number, TEPUI_STAT_SCRATCH_SIZE},
      {"occupancy", write_waves, TEPUI_STAT_WAVES},
      {"  limited by", write_limit},
      {"  next step at", write_next_step},
      {"latency, cycles", write_number, TEPUI_STAT_LATENCY},
      {"cycles per invocation", write_number, TEPUI_STAT_INVERSE_THROUGHPUT},
      {"  bound by", write_bound},
   };
   util_text_printf(p->out, "\n%*s", LABEL_WIDTH, "");
   for (uint32_t i = 0; i < p->count; i++)
      util_text_printf(p->out, "%*s", CELL_WIDTH, tepui_target_name(p->targets[i]->target));
   for (size_t row = 0; row < ARRAY_SIZE(rows); row++) {
      util_text_printf(p->out, "\n%-*s", LABEL_WIDTH, rows[row].label);
      for (uint32_t i = 0; i < p->count; i++) {
         const tepui_analysis *a = p->targets[i]->analysis;
         util_text cell = util_text_create(cli_arena());
         rows[row].write(a, tepui_shader_stat(a->shader, rows[row].stat), &cell);
         util_text_printf(p->out, "%*s", CELL_WIDTH, util_text_string(&cell));
      }
   }
   util_text_append(p->out, "\n");
}

static line_cost
find_line(const target_findings *t, source_place place)
{
   const line_cost *line =
      bsearch(&place, t->lines.data, t->lines.count, sizeof(*line), source_compare_places);
   return line ? *line : (line_cost){place};
}

static int
compare_costs(const void *left, const void *right)
{
   const line_cost *a = left, *b = right;
   return a->cost == b->cost ? source_compare_places(a, b) : a->cost > b->cost ? -1 : 1;
}

static void
sort_and_merge(place_list *places)
{
   if (!places->count)
      return;
   qsort(places->data, places->count, sizeof(source_place), source_compare_places);
   uint32_t kept = 1;
   for (uint32_t i = 1; i < places->count; i++) {
      if (source_compare_places(&places->data[kept - 1], &places->data[i]))
         places->data[kept++] = places->data[i];
   }
   places->count = kept;
}

static void
print_heading(const printer *p, const char *title, int width)
{
   util_text_printf(p->out, "\n%s\n", title);
   for (uint32_t i = 0; i < p->count; i++)
      util_text_printf(p->out, "%*s", width, tepui_target_name(p->targets[i]->target));
   util_text_append(p->out, "\n");
}

static void
print_costly_lines(const printer *p)
{
   place_list places = {0};
   for (uint32_t i = 0; i < p->count; i++) {
      uint32_t count = p->targets[i]->lines.count;
      line_cost *lines =
         util_memdup(cli_arena(), p->targets[i]->lines.data, count * sizeof(*lines));
      qsort(lines, count, sizeof(*lines), compare_costs);
      for (uint32_t k = 0; k < MIN2(count, LINES_FROM_EACH_TARGET) && lines[k].cost > 0; k++)
         util_vec_push(cli_arena(), &places, lines[k].place);
   }
   sort_and_merge(&places);

   print_heading(p, "The costliest lines, in cycles per invocation:", COST_WIDTH);
   for (uint32_t k = 0; k < places.count; k++) {
      for (uint32_t i = 0; i < p->count; i++)
         util_text_printf(p->out, " %*.0f", COST_WIDTH - 1,
                          find_line(p->targets[i], places.data[k]).cost);
      util_text_append(p->out, "   ");
      print_source(p, places.data[k]);
   }
}

static void
print_live_values(const printer *p, const target_findings *t)
{
   uint32_t rest = t->analysis->peak_pressure;
   for (uint32_t i = 0; i < MIN2(t->live.count, MAX_LIVE_GROUPS); i++) {
      const live_group *group = &t->live.data[i];
      util_text_printf(p->out, "%s%g ", i ? ", " : "    live: ", group->bytes / REGISTER_BYTES);
      util_text_append(p->out, group->name ? "in " : "from ");
      if (group->name)
         print_text(p, group->name, SOURCE_WIDTH);
      else
         print_place(p, group->place);
      rest -= group->bytes;
   }
   if (rest)
      util_text_printf(p->out, ", %g more", rest / REGISTER_BYTES);
   util_text_append(p->out, t->live.count ? "\n" : "");
}

static void
print_pressure(const printer *p)
{
   util_text_append(p->out, "\nPeak register pressure, in 32-bit values for each lane:\n");
   for (uint32_t i = 0; i < p->count; i++) {
      const target_findings *t = p->targets[i];
      source_place place = source_place_of(t, t->analysis->peak_position);
      util_text_printf(p->out, "  %s: %g%s", tepui_target_name(t->target),
                       t->analysis->peak_pressure / REGISTER_BYTES, place.line ? " at " : "\n");
      if (place.line)
         print_source(p, place);
      if (p->f->files.count)
         print_live_values(p, t);
   }
}

static void
print_divergent_branches(const printer *p)
{
   place_list places = {0};
   for (uint32_t i = 0; i < p->count; i++) {
      const line_cost *lines = p->targets[i]->lines.data;
      for (uint32_t k = 0; k < p->targets[i]->lines.count; k++) {
         if (lines[k].branching == TEPUI_BRANCHING_DIVERGENT)
            util_vec_push(cli_arena(), &places, lines[k].place);
      }
   }
   sort_and_merge(&places);

   util_text_append(p->out, places.count ? "\nBranches where lanes may diverge:\n" : "");
   for (uint32_t k = 0; k < MIN2(places.count, MAX_BRANCHES); k++) {
      util_text_append(p->out, "  ");
      print_source(p, places.data[k]);
   }
   if (places.count > MAX_BRANCHES)
      util_text_printf(p->out, "  and %u more\n", places.count - MAX_BRANCHES);
}

void
findings_write_terminal(const findings *f, util_text *out)
{
   printer p = {f, out};
   for (uint32_t i = 0; i < f->num_targets; i++) {
      if (f->targets[i].analysis)
         p.targets[p.count++] = &f->targets[i];
   }
   print_text(&p, f->path, SIZE_MAX);
   util_text_append(out, ": ");
   print_text(&p, f->entry_point, SIZE_MAX);
   util_text_printf(out, " (%s). Cycles are static estimates.\n", tepui_stage_name(f->stage));

   print_table(&p);
   if (f->files.count)
      print_costly_lines(&p);
   print_pressure(&p);
   if (f->files.count)
      print_divergent_branches(&p);
   else
      util_text_append(out,
                       "\nThe module has no line numbers. Analyse its GLSL, or make it with -g.\n");
}
