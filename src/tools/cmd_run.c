/* `tepui run`: one verdict for each script. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/cli.h"
#include "tools/isolate.h"
#include "tools/locate.h"
#include "tools/run/runner.h"

enum {
   OPTION_SYSTEM = 256,
   OPTION_IMAGE,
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
   cli_set_variable("VK_DRIVER_FILES", manifest);
   cli_set_variable("VK_ICD_FILENAMES", manifest);
   cli_set_variable("NODEVICE_SELECT", "1");
   cli_set_variable("TEPUI_SIM", target);
   return CLI_SUCCESS;
}

/* Keeps the verdict on one line, whatever the file's name or the message holds. */
static void
print_on_line(const char *text)
{
   for (; *text; text++)
      putchar((unsigned char)*text < ' ' ? ' ' : *text);
}

static void
print_verdict(runner_verdict verdict, const char *path, const char *reason)
{
   fputs(verdict == RUNNER_PASS ? "PASS " : verdict == RUNNER_FAIL ? "FAIL " : "SKIP ", stdout);
   print_on_line(path);
   if (verdict != RUNNER_PASS) {
      fputs(": ", stdout);
      print_on_line(reason);
   }
   putchar('\n');
   fflush(stdout);
}

typedef struct batch {
   char **paths; /* those still to run; NULL ends them */
   const char *image_path;
   bool verbose;
   bool failed;
} batch;

static cli_status
run_here(void *data)
{
   volatile batch *b = data;
   runner state = {.job = util_job_create(),
                   .context = cli_context(),
                   .verbose = b->verbose,
                   .image_path = b->image_path};
   if (!state.job)
      return cli_fail("out of memory");

   for (; *b->paths; b->paths++) {
      const char *reason;
      runner_verdict verdict = runner_run(&state, *b->paths, &reason);
      b->failed |= verdict == RUNNER_FAIL;
      print_verdict(verdict, *b->paths, reason);
   }
   runner_finish(&state);
   util_job_destroy(state.job);
   return b->failed ? CLI_FAILURE : CLI_SUCCESS;
}

/* Vulkan lets a driver crash on a faulty script. A child process does the work, and shares `b`, so
 * that another can go on from the next script.
 */
static cli_status
run_in_children(batch *b)
{
   while (*b->paths) {
      const char *death;
      if (isolate_run(run_here, b, &death) != CLI_SUCCESS)
         b->failed = true;

      char reason[128];
      snprintf(reason, sizeof(reason), "the process died: %s", death ? death : "it exited early");
      if (*b->paths) {
         b->failed = true;
         print_verdict(RUNNER_FAIL, *b->paths++, reason);
      } else if (death) {
         cli_fail("after the last script, %s", reason);
      }
   }
   return b->failed ? CLI_FAILURE : CLI_SUCCESS;
}

/* A single script runs in this process, where a debugger finds it. */
static cli_status
run_files(char **paths, const char *image_path, bool verbose)
{
   batch *b = isolate_share(sizeof(*b));
   *b = (batch){paths, image_path, verbose};
   return paths[1] ? run_in_children(b) : run_here(b);
}

static cli_status
run(int argc, char **argv)
{
   static const struct option options[] = {
      {"help", no_argument, NULL, 'h'},
      {"target", required_argument, NULL, 't'},
      {"system", no_argument, NULL, OPTION_SYSTEM},
      {"image", required_argument, NULL, OPTION_IMAGE},
      {"verbose", no_argument, NULL, 'v'},
      {0},
   };
   const cli_command *command = &cli_run_command;
   const char *target = NULL, *image_path = NULL;
   bool use_system = false, verbose = false;
   for (int option; (option = cli_next_option(command, argc, argv, ":ht:v", options)) != -1;) {
      if (option == 't')
         target = optarg;
      if (option == OPTION_IMAGE)
         image_path = optarg;
      use_system |= option == OPTION_SYSTEM;
      verbose |= option == 'v';
   }

   if (use_system == (target != NULL))
      cli_usage_error(command, "give either -t or --system");
   if (target)
      cli_find_target(command, target);
   if (optind == argc)
      cli_usage_error(command, "name a script to run");
   if (image_path && argc - optind > 1)
      cli_usage_error(command, "--image takes the picture of one script");
   if (target && use_our_driver(target) != CLI_SUCCESS)
      return CLI_FAILURE;

   /* A VkResult cannot say why our driver refused a shader, but its log does. */
   if (getenv("TEPUI_SIM"))
      cli_append_to_variable("TEPUI_DEBUG", ',', "log");
   return run_files(argv + optind, image_path, verbose);
}

const cli_command cli_run_command = {
   .name = "run",
   .summary = "run .shader_test scripts through Vulkan",
   .usage = "(-t TARGET | --system) [--image OUT.png] [-v] FILE.shader_test...",
   .help = "Runs scripts in vkrunner's format, and prints a line for each that starts with PASS,\n"
           "FAIL or SKIP. The exit status is 1 if any failed.\n\n"
           "  -t, --target TARGET   use Tepui's driver on that simulated GPU\n"
           "      --system          use what the Vulkan loader offers, a GPU before a CPU\n"
           "      --image OUT.png   save the framebuffer, as it is at the end or at a wrong probe\n"
           "  -v, --verbose         name the device on standard error\n",
   .run = run,
};
