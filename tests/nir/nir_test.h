/* Tests of passes: NIR text in, NIR text out. The syntax is in nir_text.h.
 *
 * Both sides are compared as the printer writes them, so names and spacing are free. Dead code
 * that a pass leaves behind is ignored. The validator checks the input and the output.
 */
#pragma once

#include "compiler/nir/nir_text.h"
#include "harness/test.h"

typedef void nir_test_pass(nir_shader *shader);

/* `options` may be NULL. */
nir_shader *nir_test_parse(const char *text, const nir_options *options);

/* The text of the live code. */
const char *nir_test_print(const nir_shader *shader);

/* Clears the flags of nir_analyze_divergence, which the text would show. */
void nir_test_forget_divergence(nir_shader *shader);

/* How many live instructions have this opcode. */
unsigned nir_test_count(const nir_shader *shader, nir_op op);

void nir_test_expect_shader(const char *file, int line, const nir_shader *shader,
                            const char *expected);
void nir_test_expect_pass(const char *file, int line, nir_test_pass *pass, const char *before,
                          const char *after);

#define expect_shader(shader, expected) nir_test_expect_shader(__FILE__, __LINE__, shader, expected)
#define expect_pass(pass, before, after)                                                           \
   nir_test_expect_pass(__FILE__, __LINE__, pass, before, after)
#define expect_unchanged(pass, text) expect_pass(pass, text, text)
