/* TEPUI_DEBUG, which is a list of words with commas between. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "util/macros.h"

static inline bool
util_debug_asks_for(const char *word)
{
   for (const char *list = getenv("TEPUI_DEBUG"); list && *list;) {
      size_t length = strcspn(list, ",");
      if (length == strlen(word) && strncmp(list, word, length) == 0)
         return true;
      list += length + (list[length] == ',');
   }
   return false;
}

/* For a driver's message that the application may have no way to show. */
static inline void
util_debug_log(const char *message)
{
   if (util_debug_asks_for("log"))
      fprintf(stderr, "tepui: %s\n", message);
}
