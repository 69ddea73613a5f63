/* The C library can take gigabytes, or hours, to compile a regular expression of a dozen bytes. */
#pragma once

#include "util/macros.h"

/* Whether regcomp and regexec are sure to be quick with this extended expression, which need not
 * be well formed. They are not if it has a back-reference, repeats what can be empty, or is large
 * once its repetitions are written out.
 */
bool util_pattern_is_cheap(const char *pattern);
