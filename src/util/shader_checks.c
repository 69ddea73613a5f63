#include "util/shader_checks.h"

static const struct {
   const char *name;
   uint32_t flags;
} names[] = {
   {"all", CHECK_ALL},
   {"1", CHECK_ALL},
   {"none", 0},
   {"0", 0},
   {"", 0},
   {"races", CHECK_RACES},
   {"race", CHECK_RACES},
   {"uninitialised", CHECK_UNINITIALIZED},
   {"uninitialized", CHECK_UNINITIALIZED},
   {"uninit", CHECK_UNINITIALIZED},
   {"bounds", CHECK_BOUNDS},
   {"barriers", CHECK_BARRIERS},
   {"barrier", CHECK_BARRIERS},
};

static bool
add_name(const char *name, size_t length, uint32_t *flags)
{
   for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
      if (strlen(names[i].name) == length && !strncmp(names[i].name, name, length)) {
         *flags |= names[i].flags;
         return true;
      }
   }
   return false;
}

bool
check_parse_names(const char *list, uint32_t *flags, util_error *error)
{
   bool known = true;
   *flags = 0;
   while (list && *list) {
      size_t length = strcspn(list, ", ");
      if (!add_name(list, length, flags)) {
         known = false;
         util_error_set(error, UTIL_ERROR_INVALID,
                        "TEPUI_CHECK: there is no check '%.*s'; there are races, uninitialised, "
                        "bounds, barriers and all",
                        (int)MIN2(length, 40), list);
      }
      list += length + (list[length] != '\0');
   }
   return known;
}
