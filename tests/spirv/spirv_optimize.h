/* spirv-opt, whose library has no C interface in Debian 12. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Runs the passes of -O. Returns words from malloc, or NULL, and updates the count. */
uint32_t *spirv_optimize(const uint32_t *words, size_t *num_words);

#ifdef __cplusplus
}
#endif
