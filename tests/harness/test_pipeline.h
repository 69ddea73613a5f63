/* Compiling GLSL under a chosen pipeline state, and looking at the listing. */
#pragma once

#include "compiler/compiler.h"
#include "harness/test.h"

/* `text` follows a #version line. The state and the layout may be NULL, for the defaults. On
 * failure the test's job says why.
 */
bool test_compile_glsl(const compiler_target *target, shader_stage stage, const char *text,
                       const shader_graphics_state *state, const shader_layout *layout,
                       compiler_binary *binary);

unsigned count_in(const char *text, const char *part);

/* Fails unless the parts appear in this order. */
void expect_in_order(const char *file, int line, const char *text, const char *const *parts);
#define EXPECT_IN_ORDER(text, ...)                                                                 \
   expect_in_order(__FILE__, __LINE__, text, (const char *[]){__VA_ARGS__, NULL})
