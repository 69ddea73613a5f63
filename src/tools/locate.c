#include "tools/locate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool
locate(const char *relative, char path[PATH_MAX])
{
   char folder[PATH_MAX], candidate[PATH_MAX];
   if (!realpath("/proc/self/exe", folder))
      return false;
   *strrchr(folder, '/') = '\0';

   return snprintf(candidate, PATH_MAX, "%s/%s", folder, relative) < PATH_MAX &&
          realpath(candidate, path);
}

bool
locate_shim(char path[PATH_MAX])
{
   return locate(TEPUI_BIN_TO_LIB "/libtepui_drm_shim.so", path) ||
          locate("../sim/libtepui_drm_shim.so", path);
}

bool
locate_vulkan_manifest(char path[PATH_MAX])
{
   return locate(TEPUI_BIN_TO_DATA "/vulkan/icd.d/tepui_icd." TEPUI_CPU ".json", path) ||
          locate(TEPUI_BIN_TO_DATA "/vulkan/icd.d/tepui_icd.json", path) ||
          locate("../vulkan/tepui_icd.json", path);
}
