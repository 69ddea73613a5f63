/* A comparison as plain text, and as Markdown for a pull request or a CI summary. */
#include <math.h>

#include "tools/report.h"

double
report_percent(change it)
{
   return it.before == it.after ? 0
          : it.before == 0      ? INFINITY
                                : (it.after - it.before) * 100 / it.before;
}

static void
print_change(const char *indent, const char *label, change it)
{
   printf("%s%s: %.0f -> %.0f ", indent, label, it.before, it.after);
   if (isinf(report_percent(it)))
      puts("(from zero)");
   else
      printf("(%+.2f%%)\n", report_percent(it));
}

static change
sum(const change_list *list, change total)
{
   for (uint32_t i = 0; i < list->count; i++) {
      total.before += list->data[i].before;
      total.after += list->data[i].after;
   }
   return total;
}

static void
print_part(const char *what, const change_list *list)
{
   char label[32];
   snprintf(label, sizeof(label), "%s %u", what, list->count);
   if (list->count)
      print_change("  ", label, sum(list, (change){0}));
   else
      printf("  %s\n", label);
}

static void
print_metric(const metric *m)
{
   print_change("", m->name, m->total);
   if (!m->helped.count && !m->hurt.count)
      return;

   print_change("  ", "in those that changed", sum(&m->hurt, sum(&m->helped, (change){0})));
   print_part("helped", &m->helped);
   print_part("hurt", &m->hurt);
   for (uint32_t i = 0; i < MIN2(m->hurt.count, REPORT_MAX_NAMED); i++)
      print_change("    ", m->hurt.data[i].name, m->hurt.data[i]);
}

void
report_print_text(const comparison *c)
{
   printf("%u of %u shaders changed\n", c->num_changed, c->num_pairs);
   for (unsigned side = 0; side < 2; side++) {
      if (c->only_in[side].count)
         printf("%u compiled only in %s\n", c->only_in[side].count, c->tables[side].path);
      for (uint32_t i = 0; i < MIN2(c->only_in[side].count, REPORT_MAX_NAMED); i++)
         printf("  %s\n", c->only_in[side].data[i]);
   }
   putchar('\n');
   for (uint32_t i = 0; i < c->metrics.count; i++)
      print_metric(&c->metrics.data[i]);
}

/* A code span shows anything as it is, if its fence is longer than any run of backticks in it. */
static void
print_code(const char *text)
{
   size_t fence = 1;
   for (const char *at = text; *at; at += MAX2(strspn(at, "`"), 1))
      fence = MAX2(fence, strspn(at, "`") + 1);
   const char *padding = fence > 1 ? " " : "";

   for (size_t i = 0; i < fence; i++)
      putchar('`');
   fputs(padding, stdout);
   for (; *text; text++)
      putchar((unsigned char)*text < ' ' ? ' ' : *text);
   fputs(padding, stdout);
   for (size_t i = 0; i < fence; i++)
      putchar('`');
}

static void
print_table(const comparison *c)
{
   puts("\n| Metric | Before | After | Change | Helped | Hurt |\n|---|--:|--:|--:|--:|--:|");
   for (const metric *m = c->metrics.data; m < c->metrics.data + c->metrics.count; m++) {
      if (!m->helped.count && !m->hurt.count)
         continue;
      printf("| `%s` | %.0f | %.0f | ", m->name, m->total.before, m->total.after);
      if (isinf(report_percent(m->total)))
         fputs("from zero", stdout);
      else
         printf("%+.2f%%", report_percent(m->total));
      printf(" | %u | %u |\n", m->helped.count, m->hurt.count);
   }
}

void
report_print_markdown(const comparison *c)
{
   printf("**%u of %u shaders changed**\n", c->num_changed, c->num_pairs);
   if (c->num_changed)
      print_table(c);

   for (unsigned side = 0; side < 2; side++) {
      if (c->only_in[side].count)
         printf("\n%u compiled only %s:\n\n", c->only_in[side].count, side ? "after" : "before");
      for (uint32_t i = 0; i < MIN2(c->only_in[side].count, REPORT_MAX_NAMED); i++) {
         fputs("- ", stdout);
         print_code(c->only_in[side].data[i]);
         putchar('\n');
      }
   }
   for (uint32_t k = 0; k < c->metrics.count; k++) {
      const metric *m = &c->metrics.data[k];
      if (m->hurt.count)
         printf("\nHurt most in `%s`:\n\n", m->name);
      for (uint32_t i = 0; i < MIN2(m->hurt.count, REPORT_MAX_NAMED); i++) {
         fputs("- ", stdout);
         print_code(m->hurt.data[i].name);
         print_change("", "", m->hurt.data[i]);
      }
   }
}
