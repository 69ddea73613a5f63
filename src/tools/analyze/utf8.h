/* Reading text from a module, which may hold any bytes. */
#pragma once

#include "util/macros.h"

#define UTF8_MAX_BYTES 4

/* Takes one character, and leaves it in `bytes` as a string. A bad byte becomes U+FFFD. */
static inline uint32_t
utf8_take(const char **text, char bytes[UTF8_MAX_BYTES + 1])
{
   static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
   const uint8_t *at = (const uint8_t *)*text;
   unsigned length = at[0] < 0xc0 ? 1 : at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
   uint32_t code = length == 1 ? at[0] : at[0] & (0xffu >> length);
   unsigned read = 1;
   for (; read < length && (at[read] & 0xc0) == 0x80; read++)
      code = code << 6 | (at[read] & 0x3f);

   bool is_surrogate = code >= 0xd800 && code < 0xe000;
   if (read < length || code < least[length] || code > (length == 1 ? 0x7f : 0x10ffff) ||
       is_surrogate) {
      ++*text;
      memcpy(bytes, "\xef\xbf\xbd", UTF8_MAX_BYTES);
      return 0xfffd;
   }
   memcpy(bytes, at, length);
   bytes[length] = '\0';
   *text += length;
   return code;
}

static inline bool
utf8_is_control(uint32_t code)
{
   return code < 0x20 || (code >= 0x7f && code < 0xa0);
}
