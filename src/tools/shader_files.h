/* Finds the shader files under a list of paths. */
#pragma once

#include "util/arena.h"

typedef UTIL_VEC(const char *) shader_files;

/* Sorted bytewise, each path once. Inside a folder, only files named like shaders are taken. What
 * is named directly, or cannot be read, is always listed, so that its failure gets reported.
 * `paths` ends with NULL.
 */
shader_files shader_files_find(util_arena *arena, char *const *paths);
