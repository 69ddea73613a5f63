/* Text that grows in an arena. */
#pragma once

#include <stdarg.h>

#include "util/arena.h"

typedef struct util_text {
   util_arena *arena;
   UTIL_VEC(char) chars; /* the count leaves out the final NUL */
} util_text;

static inline util_text
util_text_create(util_arena *arena)
{
   return (util_text){.arena = arena};
}

static inline const char *
util_text_string(const util_text *text)
{
   return text->chars.data ? text->chars.data : "";
}

void util_text_append(util_text *text, const char *string);
void util_text_printf(util_text *text, const char *format, ...) PRINTFLIKE(2, 3);
void util_text_vprintf(util_text *text, const char *format, va_list args) PRINTFLIKE(2, 0);
