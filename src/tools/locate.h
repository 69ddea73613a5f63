/* Finds the files that belong with this executable, in an installation or in a build tree. */
#pragma once

#include <limits.h>
#include <stdbool.h>

bool locate_shim(char path[PATH_MAX]);
bool locate_vulkan_manifest(char path[PATH_MAX]);
