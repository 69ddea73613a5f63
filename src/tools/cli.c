#include "tools/cli.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void PRINTFLIKE(1, 0) print_message(const char *format, va_list args)
{
   flockfile(stderr);
   fputs("tepui: ", stderr);
   vfprintf(stderr, format, args);
   fputc('\n', stderr);
   funlockfile(stderr);
}

cli_status
cli_fail(const char *format, ...)
{
   va_list args;
   va_start(args, format);
   print_message(format, args);
   va_end(args);
   return CLI_FAILURE;
}

cli_status
cli_usage_error(const cli_command *command, const char *format, ...)
{
   va_list args;
   va_start(args, format);
   print_message(format, args);
   va_end(args);
   fprintf(stderr, "usage: tepui %s %s\nSee 'tepui %s --help'.\n", command->name, command->usage,
           command->name);
   return CLI_USAGE;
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
   case ':': exit(cli_usage_error(command, "%s needs a value", argv[optind - 1]));
   case '?':
      if (optopt && strncmp(argv[optind - 1], "--", 2) != 0)
         exit(cli_usage_error(command, "unknown option -%c", optopt));
      exit(cli_usage_error(command, "unknown option %s", argv[optind - 1]));
   default: return option;
   }
}

cli_status
cli_finish(cli_status status)
{
   if (fflush(stdout) != 0 || ferror(stdout))
      return cli_fail("cannot write to standard output: %s", strerror(errno));
   return status;
}
