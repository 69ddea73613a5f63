/* `tepui run`: one verdict for each script. */
#include <stdio.h>
#include <stdlib.h>

#include "tools/cli.h"
#include "tools/locate.h"
#include "tools/run/runner.h"

enum {
   OPTION_SYSTEM = 256
};

static cli_status
use_our_driver(const char *target)
{
   char manifest[PATH_MAX];
   if (!locate_vulkan_manifest(manifest))
      return cli_fail("cannot find Tepui's Vulkan driver, which is installed with this command");

   unsetenv("VK_ADD_DRIVER_FILES");
   unsetenv("VK_LOADER_DRIVERS_SELECT");
   unsetenv("VK_LOADER_DRIVERS_DISABLE");
   /* Loaders know one name or the other. Mesa's device selection layer would have nothing to
    * choose between, yet would ask the display server.
    */
   if (setenv("VK_DRIVER_FILES", manifest, true) || setenv("VK_ICD_FILENAMES", manifest, true) ||
       setenv("NODEVICE_SELECT", "1", true) || setenv("TEPUI_SIM", target, true))
      return cli_fail("out of memory");
   return CLI_SUCCESS;
}

/* Keeps the verdict on one line, whatever the file's name or the message holds. */
static void
print_on_line(const char *text)
{
   for (; *text; text++)
      putchar((unsigned char)*text < ' ' ? ' ' : *text);
}

static cli_status
run_files(char **paths, int count, bool verbose)
{
   static const char *const words[] = {
      [RUNNER_PASS] = "PASS ", [RUNNER_FAIL] = "FAIL ", [RUNNER_SKIP] = "SKIP "};

   runner state = {.job = util_job_create(), .verbose = verbose};
   if (!state.job)
      return cli_fail("out of memory");

   cli_status status = CLI_SUCCESS;
   for (int i = 0; i < count; i++) {
      const char *reason;
      runner_verdict verdict = runner_run(&state, paths[i], &reason);
      if (verdict == RUNNER_FAIL)
         status = CLI_FAILURE;

      fputs(words[verdict], stdout);
      print_on_line(paths[i]);
      if (verdict != RUNNER_PASS) {
         fputs(": ", stdout);
         print_on_line(reason);
      }
      putchar('\n');
      fflush(stdout);
   }
   runner_finish(&state);
   util_job_destroy(state.job);
   return status;
}

static cli_status
run(int argc, char **argv)
{
   static const struct option options[] = {
      {"help", no_argument, NULL, 'h'},
      {"target", required_argument, NULL, 't'},
      {"system", no_argument, NULL, OPTION_SYSTEM},
      {"verbose", no_argument, NULL, 'v'},
      {0},
   };
   const cli_command *command = &cli_run_command;
   const char *target = NULL;
   bool use_system = false, verbose = false;
   for (int option; (option = cli_next_option(command, argc, argv, ":ht:v", options)) != -1;) {
      if (option == 't')
         target = optarg;
      use_system |= option == OPTION_SYSTEM;
      verbose |= option == 'v';
   }

   if (use_system == (target != NULL))
      return cli_usage_error(command, "give either -t or --system");
   if (optind == argc)
      return cli_usage_error(command, "name a script to run");
   cli_status status = target ? use_our_driver(target) : CLI_SUCCESS;
   return status == CLI_SUCCESS ? run_files(argv + optind, argc - optind, verbose) : status;
}

const cli_command cli_run_command = {
   .name = "run",
   .summary = "run .shader_test scripts through Vulkan",
   .usage = "(-t TARGET | --system) [-v] FILE.shader_test...",
   .help = "Runs scripts in vkrunner's format, and prints a line for each that starts with PASS,\n"
           "FAIL or SKIP. The exit status is 1 if any failed. Scripts that draw are skipped.\n\n"
           "  -t, --target TARGET   use Tepui's driver on that simulated GPU\n"
           "      --system          use what the Vulkan loader offers, a GPU before a CPU\n"
           "  -v, --verbose         name the device on standard error\n",
   .run = run,
};
