/* `tepui sim`: becomes another program, with the DRM shim preloaded. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim/sim.h"
#include "tools/cli.h"
#include "tools/locate.h"

static cli_status
prepare_environment(const char *target)
{
   char shim[PATH_MAX], manifest[PATH_MAX];
   if (!locate_shim(shim))
      return cli_fail("cannot find libtepui_drm_shim.so, which is installed with this command");
   if (strpbrk(shim, ": "))
      return cli_fail("%s: the dynamic linker cannot preload a path with a space or colon", shim);

   bool drivers_chosen = getenv("VK_DRIVER_FILES") || getenv("VK_ICD_FILENAMES");
   bool add_driver = !drivers_chosen && locate_vulkan_manifest(manifest);
   if (add_driver)
      cli_append_to_variable("VK_ADD_DRIVER_FILES", ':', manifest);
   /* Last, because a sanitizer's runtime insists on the first place. */
   cli_append_to_variable("LD_PRELOAD", ':', shim);
   cli_set_variable("TEPUI_SIM", target);
   /* RADV would otherwise use NGG, compression and a DMA ring, which are not simulated. */
   if (strcmp(target, "gfx1030") == 0 && !getenv("RADV_DEBUG"))
      cli_set_variable("RADV_DEBUG", "nongg,nodcc,nohiz,nofastclears,nobinning,nofmask,nodma");
   /* ANV and Honeykrisp would compress images. */
   if ((strcmp(target, "tgl") == 0 || strcmp(target, "dg2") == 0) && !getenv("INTEL_DEBUG"))
      cli_set_variable("INTEL_DEBUG", "noccs,nohiz,nofc");
   if (strcmp(target, "g13") == 0 && !getenv("ASAHI_MESA_DEBUG"))
      cli_set_variable("ASAHI_MESA_DEBUG", "nocompress");
   return CLI_SUCCESS;
}

static cli_status
sim(int argc, char **argv)
{
   static const struct option options[] = {
      {"help", no_argument, NULL, 'h'},
      {"target", required_argument, NULL, 't'},
      {0},
   };
   const cli_command *command = &cli_sim_command;
   const char *target = NULL;
   while (cli_next_option(command, argc, argv, "+:ht:", options) != -1)
      target = optarg;

   if (!target || !sim_find_gpu(target))
      cli_find_target(command, target);
   if (optind == argc)
      cli_usage_error(command, "name a command to run");
   cli_status status = prepare_environment(target);
   if (status != CLI_SUCCESS)
      return status;

   execvp(argv[optind], argv + optind);
   return cli_fail("cannot run %s: %s", argv[optind], strerror(errno));
}

const cli_command cli_sim_command = {
   .name = "sim",
   .summary = "run any program with a simulated GPU",
   .usage = "-t TARGET -- COMMAND...",
   .help =
      "Runs COMMAND with a simulated GPU at a DRM render node, for whichever driver finds it.\n"
      "Tepui's Vulkan driver is added to the system's, unless VK_DRIVER_FILES or\n"
      "VK_ICD_FILENAMES chooses drivers. The exit status is COMMAND's.\n\n"
      "  -t, --target TARGET   the GPU to simulate; see 'tepui targets'\n",
   .run = sim,
};
