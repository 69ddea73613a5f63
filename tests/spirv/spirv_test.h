/* Making modules from text, and running them in NIR's interpreter. */
#pragma once

#include "compiler/nir/nir.h"
#include "compiler/spirv/spirv.h"
#include "harness/test.h"

/* The arguments, which may hold commas, as a string. */
#define TEXT(...) #__VA_ARGS__

#define TEST_LANES 64
#define TEST_ADDRESS UINT64_C(0x700000000) /* of the buffer that spirv_test_run binds */

/* The source follows a version line that enables the extensions that tests use. */
compiler_stage spirv_test_glsl(shader_stage stage, const char *source);
compiler_stage spirv_test_assemble(const char *text);
/* As spirv-opt -O leaves it: with phis, merged returns and few variables. */
compiler_stage spirv_test_optimize(compiler_stage module);

/* A compute shader in assembly. `code` starts inside the first block of main, where %lane is the
 * invocation and %cell points at its word of %buffer. %0u to %4u, %true and some types are
 * declared.
 */
compiler_stage spirv_test_kernel(const char *declarations, const char *code);

/* Translates and validates. */
nir_shader *spirv_test_translate(compiler_stage module);
const char *spirv_test_print(compiler_stage module);
/* The message with which the module is refused. */
const char *spirv_test_refusal(compiler_stage module);

/* Runs one workgroup, in subgroups of 32. `data` is binding 0, and also the push constants. */
void spirv_test_run(compiler_stage module, void *data, size_t size);

/* Runs on words that start as their lane's number, and compares each with `expected`. */
void spirv_test_expect_lanes(compiler_stage module, uint32_t (*expected)(uint32_t lane));

/* A source that uses much of what its stage offers. */
const char *spirv_test_sample(shader_stage stage);
