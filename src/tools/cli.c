#include "tools/cli.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "util/file.h"
#include "util/text.h"

static util_job *main_job;
static tepui_context *main_context;

typedef struct invocation {
   const cli_command *command;
   int argc;
   char **argv;
   cli_status status;
} invocation;

static void
invoke(util_job *job, void *data)
{
   invocation *call = data;
   call->status = call->command->run(call->argc, call->argv);
}

cli_status
cli_run(const cli_command *command, int argc, char **argv)
{
   invocation call = {command, argc, argv};
   main_job = util_job_create();
   main_context = tepui_context_create();
   if (!main_job || !main_context)
      call.status = cli_fail("out of memory");
   else if (!util_job_run(main_job, invoke, &call))
      call.status = cli_fail("%s", main_job->error.message);
   tepui_context_destroy(main_context);
   util_job_destroy(main_job);
   return cli_finish(call.status);
}

util_arena *
cli_arena(void)
{
   return &main_job->arena;
}

tepui_context *
cli_context(void)
{
   return main_context;
}

cli_status
cli_fail(const char *format, ...)
{
   va_list args;
   va_start(args, format);
   fputs("tepui: ", stderr);
   vfprintf(stderr, format, args);
   fputc('\n', stderr);
   va_end(args);
   return CLI_FAILURE;
}

void
cli_usage_error(const cli_command *command, const char *format, ...)
{
   util_error error;
   va_list args;
   va_start(args, format);
   util_error_vset(&error, UTIL_ERROR_INVALID, format, args);
   va_end(args);

   cli_fail("%s\nusage: tepui %s %s\nSee 'tepui %s --help'.", error.message, command->name,
            command->usage, command->name);
   exit(CLI_USAGE);
}

int
cli_next_option(const cli_command *command, int argc, char **argv, const char *letters,
                const struct option *options)
{
   int option = getopt_long(argc, argv, letters, options, NULL);
   switch (option) {
   case 'h':
      printf("usage: tepui %s %s\n\n%s", command->name, command->usage, command->help);
      exit(cli_finish(CLI_SUCCESS));
   case ':': cli_usage_error(command, "%s needs a value", argv[optind - 1]);
   case '?':
      if (optopt && strncmp(argv[optind - 1], "--", 2) != 0)
         cli_usage_error(command, "unknown option -%c", optopt);
      cli_usage_error(command, "unknown option %s", argv[optind - 1]);
   default: return option;
   }
}

const char *
cli_only_operand(const cli_command *command, int argc, char **argv)
{
   if (optind == argc)
      cli_usage_error(command, "name a file");
   if (optind + 1 < argc)
      cli_usage_error(command, "one file at a time: '%s' is a second", argv[optind + 1]);
   return argv[optind];
}

uint32_t
cli_parse_count(const cli_command *command, const char *option, const char *text)
{
   unsigned long long count = strtoull(text, NULL, 10);
   if (text[strspn(text, "0123456789")] || !count || count > UINT32_MAX)
      cli_usage_error(command, "%s takes a number from 1 up, not '%s'", option, text);
   return (uint32_t)count;
}

const tepui_target *
cli_find_target(const cli_command *command, const char *name)
{
   const tepui_target *target = tepui_target_find(name);
   if (target)
      return target;

   util_text known = util_text_create(cli_arena());
   for (uint32_t i = 0; tepui_target_at(i); i++)
      util_text_printf(&known, "%s%s", i ? ", " : "", tepui_target_name(tepui_target_at(i)));
   const char *list = known.chars.count ? util_text_string(&known) : "none";
   if (!name)
      cli_usage_error(command, "name a target with -t; this build has %s", list);
   cli_usage_error(command, "unknown target '%s'; this build has %s", name, list);
}

void
cli_check_subgroup_size(const cli_command *command, const tepui_target *target, size_t size)
{
   uint32_t least = tepui_target_min_subgroup_size(target);
   uint32_t most = tepui_target_max_subgroup_size(target);
   if (size && (!util_is_power_of_two(size) || size < least || size > most)) {
      cli_usage_error(command, "a subgroup of %s has a power of two from %u to %u lanes, not %zu",
                      tepui_target_name(target), least, most, size);
   }
}

void
cli_set_variable(const char *name, const char *value)
{
   if (setenv(name, value, true) != 0)
      util_job_fail(main_job, UTIL_ERROR_MEMORY, "out of memory");
}

void
cli_append_to_variable(const char *name, char separator, const char *value)
{
   util_text list = util_text_create(cli_arena());
   const char *old = getenv(name);
   if (old && *old)
      util_text_printf(&list, "%s%c", old, separator);
   util_text_append(&list, value);
   cli_set_variable(name, util_text_string(&list));
}

bool
cli_is_stdout(const char *path)
{
   return !path || !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

cli_status
cli_write_output(const char *path, const void *data, size_t size)
{
   util_error error;
   if (cli_is_stdout(path))
      fwrite(data, 1, size, stdout);
   else if (!util_file_write(path, data, size, &error))
      return cli_fail("%s: %s", path, error.message);
   return CLI_SUCCESS;
}

cli_status
cli_check_distinct(const char *input, const char *output)
{
   struct stat in, out;
   if (!cli_is_stdout(output) && stat(output, &out) == 0 && S_ISREG(out.st_mode) &&
       stat(input, &in) == 0 && in.st_dev == out.st_dev && in.st_ino == out.st_ino)
      return cli_fail("%s: the output would replace this input", input);
   return CLI_SUCCESS;
}

cli_status
cli_finish(cli_status status)
{
   if (fflush(stdout) != 0 || ferror(stdout))
      return cli_fail("cannot write to standard output: %s", strerror(errno));
   return status;
}
