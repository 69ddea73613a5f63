/* Three register models, each with what makes one vendor's hard. */
#pragma once

#include "compiler/mir/mir_schedule.h"

enum {
   TEST_OP_PURE = MIR_OP_FIRST_TARGET,
   TEST_OP_EFFECT,
   TEST_OP_BRANCH,
   TEST_OP_LOAD, /* these two touch the same memory */
   TEST_OP_STORE,
};

typedef struct test_target {
   mir_target mir;
   const char *sizes[MIR_MAX_FILES]; /* for each file: likely sizes, as characters */
   bool has_fixed_operands;
} test_target;

mir_traits test_describe(const mir_instr *instr);

/* Aligned scalar tuples on the linear graph (file 0, "s"), unaligned vectors on the logical ("v").
 */
extern const test_target test_amd_like;
/* Large temps, a tiny flag file, and operands in fixed registers. */
extern const test_target test_intel_like;
/* One file of 16-bit units ("h"), in which every vector is aligned. */
extern const test_target test_agx_like;
