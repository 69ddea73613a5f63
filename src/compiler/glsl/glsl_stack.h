/* glslang recurses once for each operator of a long expression, which takes as little as two bytes
 * of source. It gets a thread with a stack to match, whatever the caller's is.
 */
#pragma once

#include <stddef.h>

/* Returns once `work` has. If no thread can be made, `work` does not run. */
void glsl_run_on_deep_stack(size_t source_size, void *(*work)(void *), void *data);
