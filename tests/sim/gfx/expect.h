#pragma once

#include <math.h>

#include "harness/test.h"

static inline void
expect_near(const char *file, int line, const char *what, double got, double want, double tolerance)
{
   if (!(fabs(got - want) <= tolerance))
      test_fail(file, line, "%s is %.9g, not %.9g", what, got, want);
}

#define EXPECT_NEAR(got, want, tolerance)                                                          \
   expect_near(__FILE__, __LINE__, #got, got, want, tolerance)
