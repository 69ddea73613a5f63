/* Running part of a command in a child process, because it calls code that bad input can crash:
 * glslang, or a Vulkan driver.
 */
#pragma once

#include "tools/cli.h"

/* Zeroed memory that children share with this process, until it exits. */
void *isolate_share(size_t size);

/* Returns the status with which `work` ended. If a signal killed it, `death` names the signal and
 * the status is a failure; otherwise `death` is NULL.
 */
cli_status isolate_run(cli_status (*work)(void *data), void *data, const char **death);
