/* What the subcommands of `tepui` share. Data goes to stdout and messages to stderr. */
#pragma once

#include <getopt.h>

#include "util/macros.h"

typedef enum cli_status {
   CLI_SUCCESS = 0,
   CLI_FAILURE = 1, /* bad input, or a failed check */
   CLI_USAGE = 2,
} cli_status;

typedef struct cli_command {
   const char *name;
   const char *summary;
   const char *usage; /* what follows the name */
   const char *help;
   /* argv[0] is the subcommand's name. */
   cli_status (*run)(int argc, char **argv);
} cli_command;

extern const cli_command cli_run_command, cli_sim_command;

/* Each prints one message and returns the status that goes with it. */
cli_status cli_fail(const char *format, ...) PRINTFLIKE(1, 2);
cli_status cli_usage_error(const cli_command *command, const char *format, ...) PRINTFLIKE(2, 3);

/* As getopt_long, but it answers -h and --help, and refuses unknown options, by exiting. `letters`
 * starts with ":h", or with "+:h" to stop at the first operand.
 */
int cli_next_option(const cli_command *command, int argc, char **argv, const char *letters,
                    const struct option *options);

/* Flushes stdout, and turns `status` into a failure if any of it was lost. */
cli_status cli_finish(cli_status status);
