/* A failure and the sentence that explains it. */
#pragma once

#include <stdarg.h>

#include "util/macros.h"

typedef enum util_error_kind {
   UTIL_OK,
   UTIL_ERROR_INVALID,     /* the input breaks its format's rules */
   UTIL_ERROR_UNSUPPORTED, /* valid input that the target cannot run, or that passes a limit */
   UTIL_ERROR_MEMORY,
   UTIL_ERROR_SYSTEM,   /* a file or kernel call failed */
   UTIL_ERROR_INTERNAL, /* one of our own checks failed */
} util_error_kind;

typedef struct util_error {
   util_error_kind kind;
   char message[1024];
} util_error;

/* Both return false, so that `return util_error_set(...)` ends a function that failed. */
bool util_error_set(util_error *error, util_error_kind kind, const char *format, ...)
   PRINTFLIKE(3, 4);
bool util_error_vset(util_error *error, util_error_kind kind, const char *format, va_list args)
   PRINTFLIKE(3, 0);
