/* Compiling GLSL for gfx1030 under a chosen pipeline state, and looking at the result. */
#pragma once

#include "amd/machine_code.h"
#include "harness/test_pipeline.h"

typedef struct compiled {
   const char *code; /* the listing, or the error */
   compiler_shader_info info;
   amd_shader_info amd;
} compiled;

/* `text` follows a #version line. The state and the layout may be NULL, for the defaults. */
compiled compile_glsl(shader_stage stage, const char *text, const shader_graphics_state *state,
                      const shader_layout *layout);
