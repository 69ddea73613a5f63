/* `tepui targets`. */
#include <stdio.h>

#include "tools/cli.h"

static cli_status
targets(int argc, char **argv)
{
   static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
   cli_next_option(&cli_targets_command, argc, argv, ":h", options);
   if (optind < argc)
      cli_usage_error(&cli_targets_command, "unexpected '%s'", argv[optind]);

   for (uint32_t i = 0; tepui_target_at(i); i++) {
      const tepui_target *target = tepui_target_at(i);
      printf("%-9s %s\n", tepui_target_name(target), tepui_target_description(target));
   }
   return CLI_SUCCESS;
}

const cli_command cli_targets_command = {
   .name = "targets",
   .summary = "list the GPUs that this build knows",
   .usage = "",
   .help = "Prints one target a line: the name that -t takes, then a description.\n",
   .run = targets,
};
