#include "harness/test.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct test_case {
   const char *name;
   void (*body)(void);
} test_case;

static test_case cases[4096];
static size_t num_cases;
static util_job *current_job;

void
test_register(const char *name, void (*body)(void))
{
   if (num_cases == ARRAY_SIZE(cases))
      abort();
   cases[num_cases++] = (test_case){name, body};
}

util_job *
test_job(void)
{
   return current_job;
}

void
test_fail(const char *file, int line, const char *format, ...)
{
   va_list args;
   va_start(args, format);
   vprintf(format, args);
   va_end(args);
   putchar('\n');
   util_job_fail(current_job, UTIL_ERROR_INTERNAL, "%s:%d", file, line);
}

void
test_expect_eq(const char *file, int line, const char *what, uint64_t got, uint64_t want)
{
   if (got != want)
      test_fail(file, line, "%s is 0x%" PRIx64 ", not 0x%" PRIx64, what, got, want);
}

void
test_expect_string(const char *file, int line, const char *got, const char *want)
{
   if (strcmp(got, want) != 0)
      test_fail(file, line, "--- got\n%s\n--- expected\n%s", got, want);
}

void
test_expect_contains(const char *file, int line, const char *text, const char *part)
{
   if (!strstr(text, part))
      test_fail(file, line, "--- got\n%s\n--- expected to contain\n%s", text, part);
}

static void
run_case(util_job *job, void *data)
{
   const test_case *test = data;
   test->body();
}

static bool
is_selected(const char *name, int argc, char **argv)
{
   for (int i = 1; i < argc; i++) {
      if (strstr(name, argv[i]))
         return true;
   }
   return argc == 1;
}

int
main(int argc, char **argv)
{
   setvbuf(stdout, NULL, _IOLBF, 0);
   current_job = util_job_create();
   if (!current_job)
      return 1;

   bool failed = false;
   for (size_t i = 0; i < num_cases; i++) {
      if (!is_selected(cases[i].name, argc, argv))
         continue;
      if (util_job_run(current_job, run_case, &cases[i])) {
         printf("PASS %s\n", cases[i].name);
      } else {
         printf("FAIL %s: %s\n", cases[i].name, current_job->error.message);
         failed = true;
      }
      util_job_reset(current_job);
   }
   util_job_destroy(current_job);
   return failed;
}
