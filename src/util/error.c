#include "util/error.h"

#include <stdio.h>

bool
util_error_vset(util_error *error, util_error_kind kind, const char *format, va_list args)
{
   /* An argument may be the old message, when a caller adds context to it. */
   char message[sizeof(error->message)];
   vsnprintf(message, sizeof(message), format, args);
   memcpy(error->message, message, strlen(message) + 1);
   error->kind = kind;
   return false;
}

bool
util_error_set(util_error *error, util_error_kind kind, const char *format, ...)
{
   va_list args;
   va_start(args, format);
   util_error_vset(error, kind, format, args);
   va_end(args);
   return false;
}
