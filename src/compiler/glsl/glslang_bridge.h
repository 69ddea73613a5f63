/* The C face of glslang. Its own C interface, in version 12, can neither name a source nor search
 * folders for an #include.
 *
 * Nothing may jump out of a callback: C++ destructors are waiting above it.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "compiler/shader_enums.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct glslang_bridge_file {
   const char *name;
   const char *text;
   size_t size;
} glslang_bridge_file;

typedef struct glslang_bridge_input {
   shader_stage stage;
   uint32_t vulkan_minor;
   bool keeps_positions;
   const char *preamble;
   const glslang_bridge_file *files;
   uint32_t num_files;

   /* `includer` is NULL for <name>. On failure, file->text says why. */
   bool (*include)(void *data, const char *name, const char *includer, size_t depth,
                   glslang_bridge_file *file);
   /* One of these two is called, unless memory runs out. Their arguments do not outlive them. */
   void (*succeed)(void *data, const uint32_t *words, size_t num_words);
   void (*fail)(void *data, const char *log);
   void *data;
} glslang_bridge_input;

void glslang_bridge_compile(const glslang_bridge_input *input);

#ifdef __cplusplus
}
#endif
