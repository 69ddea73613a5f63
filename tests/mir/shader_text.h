/* Tests as text. The input is a short form of what mir_print writes:
 *
 *    b2 logical 0 1 linear 1       a block and its predecessors; `from` gives both graphs'
 *    %3:v2@4 = op %1[1], %2! 7     a definition has a file and a size; `@` fixes a register,
 *                                  `!` ties an operand, and `^` makes a definition early
 *
 * Temps are numbered from 1 in the order of their definitions. `op` is pure, and `use` is not.
 */
#pragma once

#include "targets.h"

mir_shader *test_parse(const test_target *target, const char *text);

/* Spills, assigns and checks. A limit of 0 is the file's demand. */
void test_allocate(mir_shader *shader, unsigned first_limit, unsigned second_limit);

const char *test_print(const mir_shader *shader);
unsigned test_count(const mir_shader *shader, uint32_t first_block, uint32_t end_block,
                    unsigned op);
