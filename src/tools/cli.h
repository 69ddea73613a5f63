/* What the subcommands of `tepui` share. Data goes to stdout and messages to stderr. */
#pragma once

#include <getopt.h>

#include "tepui/tepui.h"
#include "util/job.h"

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

extern const cli_command cli_targets_command, cli_compile_command, cli_disasm_command,
   cli_stats_command, cli_report_command, cli_analyze_command, cli_run_command, cli_sim_command;

cli_status cli_run(const cli_command *command, int argc, char **argv);

/* For the main thread, while a command runs. Running out of memory ends the command. */
util_arena *cli_arena(void);
tepui_context *cli_context(void);

/* Prints one message, and returns CLI_FAILURE. */
cli_status cli_fail(const char *format, ...) PRINTFLIKE(1, 2);

/* Ends the command with a message and CLI_USAGE, as those below do when an argument is wrong. */
_Noreturn void cli_usage_error(const cli_command *command, const char *format, ...)
   PRINTFLIKE(2, 3);

/* As getopt_long, but it answers -h and --help. `letters` starts with ":h", or with "+:h" to stop
 * at the first operand.
 */
int cli_next_option(const cli_command *command, int argc, char **argv, const char *letters,
                    const struct option *options);
const char *cli_only_operand(const cli_command *command, int argc, char **argv);
uint32_t cli_parse_count(const cli_command *command, const char *option, const char *text);
const tepui_target *cli_find_target(const cli_command *command, const char *name);
void cli_check_subgroup_size(const cli_command *command, const tepui_target *target, size_t size);

void cli_set_variable(const char *name, const char *value);
void cli_append_to_variable(const char *name, char separator, const char *value);

/* An output's path is NULL or "-" for stdout. A file is replaced whole or not at all. */
bool cli_is_stdout(const char *path);
cli_status cli_write_output(const char *path, const void *data, size_t size);

/* Fails if writing to `output` would destroy `input`. */
cli_status cli_check_distinct(const char *input, const char *output);

/* Flushes stdout, and turns `status` into a failure if any of it was lost. */
cli_status cli_finish(cli_status status);
