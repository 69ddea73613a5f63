/* `tepui run`: one verdict for each script. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/cli.h"
#include "tools/locate.h"
#include "tools/run/batch.h"
#include "util/shader_checks.h"

enum {
   OPTION_SYSTEM = 256,
   OPTION_IMAGE,
   OPTION_JUNIT,
   OPTION_PROFILE,
};

static cli_status
use_our_driver(void)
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
   return CLI_SUCCESS;
}

/* `--junit *.shader_test` would overwrite the first. */
static bool
is_script(const char *path)
{
   const char *dot = strrchr(path, '.');
   return dot && !strcmp(dot, ".shader_test");
}

static void
choose_devices(const char *target, run_batch *batch)
{
   UTIL_VEC(run_device) devices = {0};
   bool wants_all = target && !strcmp(target, "all");
   for (uint32_t i = 0; wants_all && tepui_target_at(i); i++) {
      const tepui_target *each = tepui_target_at(i);
      for (uint32_t size = tepui_target_min_subgroup_size(each);
           size <= tepui_target_max_subgroup_size(each); size *= 2) {
         run_device device = {tepui_target_name(each), size};
         snprintf(device.name, sizeof(device.name), "%s/%u", device.target, size);
         util_vec_push(cli_arena(), &devices, device);
      }
   }
   if (!devices.count) {
      run_device device = {target ? tepui_target_name(cli_find_target(&cli_run_command, target))
                                  : NULL};
      snprintf(device.name, sizeof(device.name), "%s", target ? device.target : "system");
      util_vec_push(cli_arena(), &devices, device);
   }
   batch->devices = devices.data;
   batch->num_devices = devices.count;
}

static cli_status
run(int argc, char **argv)
{
   static const struct option options[] = {
      {"help", no_argument, NULL, 'h'},
      {"target", required_argument, NULL, 't'},
      {"system", no_argument, NULL, OPTION_SYSTEM},
      {"image", required_argument, NULL, OPTION_IMAGE},
      {"junit", required_argument, NULL, OPTION_JUNIT},
      {"profile", no_argument, NULL, OPTION_PROFILE},
      {"verbose", no_argument, NULL, 'v'},
      {0},
   };
   const cli_command *command = &cli_run_command;
   const char *target = NULL;
   bool use_system = false;
   run_batch batch = {0};
   for (int option; (option = cli_next_option(command, argc, argv, ":ht:v", options)) != -1;) {
      if (option == 't')
         target = optarg;
      if (option == OPTION_IMAGE)
         batch.image_path = optarg;
      if (option == OPTION_JUNIT)
         batch.junit_path = optarg;
      use_system |= option == OPTION_SYSTEM;
      batch.profiles |= option == OPTION_PROFILE;
      batch.verbose |= option == 'v';
   }
   batch.paths = argv + optind;
   batch.num_paths = (uint32_t)(argc - optind);

   if (use_system == (target != NULL))
      cli_usage_error(command, "give either -t or --system");
   choose_devices(target, &batch);
   if (!batch.num_paths)
      cli_usage_error(command, "name a script to run");
   if (batch.image_path && (batch.num_paths > 1 || batch.num_devices > 1))
      cli_usage_error(command, "--image takes the picture of one script, on one target");
   if (batch.junit_path && (cli_is_stdout(batch.junit_path) || is_script(batch.junit_path)))
      cli_usage_error(command, "--junit needs the name of an XML file to write");
   for (uint32_t i = 0; batch.junit_path && i < batch.num_paths; i++) {
      if (cli_check_distinct(batch.paths[i], batch.junit_path) != CLI_SUCCESS)
         return CLI_FAILURE;
   }

   uint32_t checks;
   util_error error;
   if (!check_parse_names(getenv("TEPUI_CHECK"), &checks, &error))
      cli_usage_error(command, "%s", error.message);
   batch.checks = checks;
   if (target && use_our_driver() != CLI_SUCCESS)
      return CLI_FAILURE;

   /* A VkResult cannot say why our driver refused a shader, but its log does. */
   if (target || getenv("TEPUI_SIM"))
      cli_append_to_variable("TEPUI_DEBUG", ',', "log");
   return run_batch_execute(&batch);
}

const cli_command cli_run_command = {
   .name = "run",
   .summary = "run .shader_test scripts through Vulkan",
   .usage = "(-t TARGET | -t all | --system) [OPTION]... FILE.shader_test...",
   .help = "Runs scripts in vkrunner's format, and prints a line for each that starts with PASS,\n"
           "FAIL or SKIP. The exit status is 1 if any failed. With TEPUI_CHECK=all, a race, an\n"
           "uninitialised value, an access out of bounds or a divergent barrier fails a script.\n\n"
           "  -t, --target TARGET   use Tepui's driver on that simulated GPU; with 'all', use\n"
           "                        every target and subgroup size, and show where they differ\n"
           "      --system          use what the Vulkan loader offers, a GPU before a CPU\n"
           "      --profile         count the instructions and active lanes of each source line\n"
           "      --junit OUT.xml   also write the verdicts for a CI system\n"
           "      --image OUT.png   save the framebuffer, as it is at the end or at a wrong probe\n"
           "  -v, --verbose         name the device on standard error\n",
   .run = run,
};
