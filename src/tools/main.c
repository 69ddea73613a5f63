/* The `tepui` command: picks a subcommand. */
#include <stdio.h>

#include "tools/cli.h"

static const cli_command *const commands[] = {
   &cli_targets_command, &cli_compile_command, &cli_disasm_command, &cli_stats_command,
   &cli_report_command,  &cli_analyze_command, &cli_run_command,    &cli_sim_command,
};

static void
print_overview(FILE *out)
{
   fputs("usage: tepui COMMAND [ARGUMENT]...\n\n"
         "Compiles shaders for GPUs, and runs them on simulated ones.\n\n",
         out);
   for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
      fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
   fputs("\nSee 'tepui COMMAND --help'.\n", out);
}

int
main(int argc, char **argv)
{
   if (argc < 2) {
      print_overview(stderr);
      return CLI_USAGE;
   }
   if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")) {
      print_overview(stdout);
      return cli_finish(CLI_SUCCESS);
   }
   if (!strcmp(argv[1], "--version")) {
      printf("tepui %s\n", tepui_version());
      return cli_finish(CLI_SUCCESS);
   }
   for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
      if (!strcmp(argv[1], commands[i]->name))
         return cli_run(commands[i], argc - 1, argv + 1);
   }
   cli_fail("unknown command '%s'", argv[1]);
   print_overview(stderr);
   return CLI_USAGE;
}
