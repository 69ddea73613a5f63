#include "util/text.h"

#include <stdio.h>

void
util_text_append(util_text *text, const char *string)
{
   size_t length = strlen(string);
   util_vec_reserve(text->arena, &text->chars, length + 1);
   memcpy(text->chars.data + text->chars.count, string, length + 1);
   text->chars.count += (uint32_t)length;
}

void
util_text_vprintf(util_text *text, const char *format, va_list args)
{
   util_vec_reserve(text->arena, &text->chars, 128);
   size_t room = text->chars.capacity - text->chars.count;

   va_list again;
   va_copy(again, args);
   int length = vsnprintf(text->chars.data + text->chars.count, room, format, args);
   if (length > 0 && (size_t)length >= room) {
      util_vec_reserve(text->arena, &text->chars, (size_t)length + 1);
      vsnprintf(text->chars.data + text->chars.count, (size_t)length + 1, format, again);
   }
   va_end(again);
   text->chars.count += (uint32_t)MAX2(length, 0);
}

void
util_text_printf(util_text *text, const char *format, ...)
{
   va_list args;
   va_start(args, format);
   util_text_vprintf(text, format, args);
   va_end(args);
}
