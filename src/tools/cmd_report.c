/* `tepui report`: what changed between two files from `tepui stats`. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "tools/cli.h"
#include "tools/report.h"
#include "util/text.h"

#define TIME_METRIC "compile_us"

enum {
   OPTION_FAIL_IF = 256,
   OPTION_FAIL_IF_HURT,
   OPTION_MARKDOWN,
};

static const cli_command *const command = &cli_report_command;

static int
compare_rows(const void *left, const void *right)
{
   const shader_row *a = left, *b = right;
   int order = strcmp(a->name, b->name);
   return order ? order : a->row.line < b->row.line ? -1 : 1;
}

static const char *
field(const stats_table *table, csv_row row, const char *column)
{
   int index = csv_find_column(&table->csv, column);
   return index < 0 ? "" : row.fields[index];
}

/* A spreadsheet capitalises a word that is typed again. */
static const char *
keyword(const stats_table *table, csv_row row, const char *column)
{
   const char *text = field(table, row, column);
   char *word = util_memdup(cli_arena(), text, strlen(text) + 1);
   for (char *at = word; *at; at++)
      *at = (char)tolower((unsigned char)*at);
   return word;
}

static const char *
name_row(const stats_table *table, csv_row row)
{
   util_text name = util_text_create(cli_arena());
   const char *entry = field(table, row, "entry");
   bool is_usual = !*entry || !strcmp(entry, "main");
   util_text_printf(&name, "%s (%s%s%s, %s)", field(table, row, "shader"),
                    keyword(table, row, "stage"), is_usual ? "" : " ", is_usual ? "" : entry,
                    keyword(table, row, "target"));
   return util_text_string(&name);
}

static cli_status
read_table(stats_table *table)
{
   util_error error;
   if (!csv_read(cli_arena(), table->path, &table->csv, &error))
      return cli_fail("%s: %s", table->path, error.message);

   static const char *const needed[] = {"shader", "stage", "target", "status"};
   for (size_t i = 0; i < ARRAY_SIZE(needed); i++) {
      if (csv_find_column(&table->csv, needed[i]) < 0) {
         return cli_fail("%s: line %u: the first row must be the header, but has no column '%s'",
                         table->path, table->csv.header_line, needed[i]);
      }
   }

   uint32_t count = table->csv.rows.count;
   table->rows = util_new(cli_arena(), shader_row, count);
   for (uint32_t i = 0; i < count; i++) {
      csv_row row = table->csv.rows.data[i];
      table->rows[i] = (shader_row){name_row(table, row), keyword(table, row, "status"), row};
   }
   qsort(table->rows, count, sizeof(*table->rows), compare_rows);

   for (uint32_t i = 1; i < count; i++) {
      if (!strcmp(table->rows[i - 1].name, table->rows[i].name)) {
         return cli_fail("%s: line %u: %s is also on line %u", table->path, table->rows[i].row.line,
                         table->rows[i].name, table->rows[i - 1].row.line);
      }
   }
   return CLI_SUCCESS;
}

static void
add_metric(comparison *c, const char *name)
{
   metric m = {
      name, {csv_find_column(&c->tables[0].csv, name), csv_find_column(&c->tables[1].csv, name)}};
   if (m.columns[0] >= 0 && m.columns[1] >= 0)
      util_vec_push(cli_arena(), &c->metrics, m);
}

static bool
read_number(const stats_table *table, csv_row row, int column, double *value)
{
   const char *text = row.fields[column];
   char *digits = util_memdup(cli_arena(), text, strlen(text) + 1);
   char *mark = strpbrk(digits, ".,");
   bool is_time = column == csv_find_column(&table->csv, TIME_METRIC);
   /* Where a point parts thousands, a comma is the decimal mark and cannot part fields. */
   bool is_fraction = is_time && mark && *mark == '.' && table->csv.separator == ',';
   if (mark && !is_fraction && strspn(mark + 1, "0123456789") == 3) {
      cli_fail("%s: line %u: %s is '%s', which is ambiguous; save it without thousands separators",
               table->path, row.line, table->csv.header[column], text);
      return false;
   }
   if (mark)
      *mark = '.';

   char *end;
   *value = strtod(digits, &end);
   if (end != digits && !*end && *value >= 0 && *value < 1e15 &&
       (is_time || *value == floor(*value)))
      return true;
   cli_fail("%s: line %u: %s is '%s', not a count", table->path, row.line,
            table->csv.header[column], text);
   return false;
}

static bool
more_is_better(const metric *m)
{
   return !strcmp(m->name, "waves") || !strcmp(m->name, "occupancy") ||
          !strcmp(m->name, "subgroup_size");
}

static bool
add_pair(comparison *c, const shader_row *before, const shader_row *after)
{
   bool changed = false;
   for (uint32_t i = 0; i < c->metrics.count; i++) {
      metric *m = &c->metrics.data[i];
      change it = {before->name};
      if (!read_number(&c->tables[0], before->row, m->columns[0], &it.before) ||
          !read_number(&c->tables[1], after->row, m->columns[1], &it.after))
         return false;

      m->total.before += it.before;
      m->total.after += it.after;
      if (it.before != it.after && strcmp(m->name, TIME_METRIC) != 0) {
         change_list *list = (it.after > it.before) == more_is_better(m) ? &m->helped : &m->hurt;
         util_vec_push(cli_arena(), list, it);
         changed = true;
      }
   }
   c->num_pairs++;
   c->num_changed += changed;
   return true;
}

/* The next row that compiled, or NULL. */
static const shader_row *
next_compiled(const stats_table *table, uint32_t *index)
{
   while (*index < table->csv.rows.count && strcmp(table->rows[*index].status, "ok") != 0)
      ++*index;
   return *index < table->csv.rows.count ? &table->rows[*index] : NULL;
}

static bool
pair_rows(comparison *c)
{
   for (uint32_t at[2] = {0, 0};;) {
      const shader_row *before = next_compiled(&c->tables[0], &at[0]);
      const shader_row *after = next_compiled(&c->tables[1], &at[1]);
      if (!before && !after)
         return true;

      int order = !before ? 1 : !after ? -1 : strcmp(before->name, after->name);
      if (order)
         util_vec_push(cli_arena(), &c->only_in[order > 0], (order < 0 ? before : after)->name);
      else if (!add_pair(c, before, after))
         return false;
      at[0] += order <= 0;
      at[1] += order >= 0;
   }
}

static int
compare_harm(const void *left, const void *right)
{
   const change *a = left, *b = right;
   double x = fabs(report_percent(*a)), y = fabs(report_percent(*b));
   return x != y ? (x > y ? -1 : 1) : strcmp(a->name, b->name);
}

static void
rank_harm(comparison *c)
{
   for (uint32_t i = 0; i < c->metrics.count; i++) {
      change_list *hurt = &c->metrics.data[i].hurt;
      if (hurt->count)
         qsort(hurt->data, hurt->count, sizeof(change), compare_harm);
   }
}

static cli_status
check_each(const metric *m)
{
   for (uint32_t i = 0; i < m->hurt.count; i++) {
      change it = m->hurt.data[i];
      cli_fail("%s: %s went from %.0f to %.0f", it.name, m->name, it.before, it.after);
   }
   return m->hurt.count ? CLI_FAILURE : CLI_SUCCESS;
}

static cli_status
check_gate(const comparison *c, gate g)
{
   for (uint32_t i = 0; i < c->metrics.count; i++) {
      if (strcmp(c->metrics.data[i].name, g.metric) != 0)
         continue;
      if (g.is_for_each && c->num_pairs)
         return check_each(&c->metrics.data[i]);
      double moved = report_percent(c->metrics.data[i].total);
      if (signbit(g.percent) ? moved < g.percent : moved > g.percent)
         return cli_fail("%s changed by %+.2f%%, beyond %+g%%", g.metric, moved, g.percent);
      return c->num_pairs ? CLI_SUCCESS
                          : cli_fail("%s: no shader compiled in both files", g.metric);
   }
   return cli_fail("--fail-if%s: the files do not both have a metric '%s'",
                   g.is_for_each ? "-hurt" : "", g.metric);
}

static gate
parse_gate(const char *text)
{
   char *name = util_memdup(cli_arena(), text, strlen(text) + 1);
   char *colon = strchr(name, ':');
   char *end = NULL;
   double limit = colon ? strtod(colon + 1, &end) : 0;
   if (!colon || colon == name || end == colon + 1 || end[*end == '%'] || !isfinite(limit))
      cli_usage_error(command, "--fail-if takes METRIC:+PERCENT, not '%s'", text);
   *colon = '\0';
   return (gate){name, limit};
}

static cli_status
report(int argc, char **argv)
{
   static const struct option options[] = {
      {"fail-if", required_argument, NULL, OPTION_FAIL_IF},
      {"fail-if-hurt", required_argument, NULL, OPTION_FAIL_IF_HURT},
      {"markdown", no_argument, NULL, OPTION_MARKDOWN},
      {"help", no_argument, NULL, 'h'},
      {0},
   };
   comparison c = {0};
   void (*print)(const comparison *) = report_print_text;
   for (int option; (option = cli_next_option(command, argc, argv, ":h", options)) != -1;) {
      if (option == OPTION_MARKDOWN)
         print = report_print_markdown;
      else if (option == OPTION_FAIL_IF)
         util_vec_push(cli_arena(), &c.gates, parse_gate(optarg));
      else if (strcmp(optarg, TIME_METRIC) != 0)
         util_vec_push(cli_arena(), &c.gates, (gate){optarg, .is_for_each = true});
      else
         cli_usage_error(command, "--fail-if-hurt: " TIME_METRIC " differs on every run");
   }
   if (argc - optind != 2)
      cli_usage_error(command, "it takes two files");

   for (int side = 0; side < 2; side++) {
      c.tables[side].path = argv[optind + side];
      if (read_table(&c.tables[side]) != CLI_SUCCESS)
         return CLI_FAILURE;
   }
   for (tepui_stat stat = 0; tepui_stat_name(stat); stat++)
      add_metric(&c, tepui_stat_name(stat));
   add_metric(&c, TIME_METRIC);
   if (!pair_rows(&c))
      return CLI_FAILURE;
   rank_harm(&c);
   print(&c);

   cli_status status = CLI_SUCCESS;
   for (uint32_t i = 0; i < c.gates.count; i++) {
      if (check_gate(&c, c.gates.data[i]) != CLI_SUCCESS)
         status = CLI_FAILURE;
   }
   return status;
}

const cli_command cli_report_command = {
   .name = "report",
   .summary = "compare two files of statistics",
   .usage = "BEFORE.csv AFTER.csv [--fail-if METRIC:+PERCENT]...\n"
            "                    [--fail-if-hurt METRIC]... [--markdown]",
   .help = "Pairs the rows of two files from 'tepui stats', and shows how each metric changed.\n\n"
           "      --fail-if METRIC:+PERCENT   fail if the total over all shaders rose by more;\n"
           "                                  with -PERCENT, if it fell by more\n"
           "      --fail-if-hurt METRIC       fail if any one shader got worse\n"
           "      --markdown                  print Markdown, for a pull request or a CI summary\n",
   .run = report,
};
