#include "tools/spec_values.h"

#include <ctype.h>
#include <stdlib.h>

#include "tools/run/values.h"
#include "util/text.h"

void
spec_values_add(const cli_command *command, spec_values *values, const char *argument)
{
   char *equals;
   unsigned long long id = strtoull(argument, &equals, 10);
   if (!isdigit((unsigned char)argument[0]) || id > UINT32_MAX || equals[0] != '=' || !equals[1])
      cli_usage_error(command, "--spec takes ID=VALUE, such as 0=64, not '%s'", argument);

   for (uint32_t i = 0; i < values->ids.count; i++) {
      if (values->ids.data[i] == id) {
         values->texts.data[i] = equals + 1;
         return;
      }
   }
   util_vec_push(cli_arena(), &values->ids, (uint32_t)id);
   util_vec_push(cli_arena(), &values->texts, equals + 1);
}

static bool
parse_integer(value_type type, const char *text, uint64_t *bits)
{
   /* Scripts read a leading zero as octal. On a command line it is more likely padding. */
   const char *digits = text + (text[0] == '-' || text[0] == '+');
   while (digits[0] == '0' && isdigit((unsigned char)digits[1]))
      digits++;
   util_text plain = util_text_create(cli_arena());
   util_text_printf(&plain, "%s%s", text[0] == '-' ? "-" : "", digits);

   return isdigit((unsigned char)digits[0]) && (type.base == VALUE_INT || text[0] != '-') &&
          value_parse(type, util_text_string(&plain), bits);
}

static bool
parse_value(const tepui_spec_constant *constant, const char *text, uint64_t *bits)
{
   value_type type = {VALUE_FLOAT, (uint8_t)constant->size, 1, 1};
   switch (constant->kind) {
   case TEPUI_SCALAR_BOOL:
      *bits = !strcasecmp(text, "true") || !strcmp(text, "1");
      return *bits || !strcasecmp(text, "false") || !strcmp(text, "0");
   case TEPUI_SCALAR_FLOAT: return value_parse(type, text, bits);
   default:
      type.base = constant->kind == TEPUI_SCALAR_INT ? VALUE_INT : VALUE_UINT;
      return parse_integer(type, text, bits);
   }
}

static const tepui_spec_constant *
find_constant(const tepui_module *module, uint32_t id, util_error *error)
{
   util_text others = util_text_create(cli_arena());
   for (uint32_t i = 0; tepui_module_spec_constant(module, i); i++) {
      const tepui_spec_constant *constant = tepui_module_spec_constant(module, i);
      if (constant->id == id)
         return constant;
      util_text_printf(&others, "%s%u", i ? ", " : "", constant->id);
   }
   util_error_set(error, UTIL_ERROR_INVALID, "no specialisation constant %u; the module has %s", id,
                  others.chars.count ? util_text_string(&others) : "none");
   return NULL;
}

static bool
refuse_value(const tepui_spec_constant *constant, const char *text, util_error *error)
{
   if (constant->kind == TEPUI_SCALAR_BOOL) {
      return util_error_set(error, UTIL_ERROR_INVALID,
                            "specialisation constant %u takes true or false, not '%s'",
                            constant->id, text);
   }
   const char *kind = constant->kind == TEPUI_SCALAR_FLOAT ? "a float"
                      : constant->kind == TEPUI_SCALAR_INT ? "a signed integer"
                                                           : "an unsigned integer";
   return util_error_set(error, UTIL_ERROR_INVALID,
                         "specialisation constant %u takes %s of %u bits, not '%s'", constant->id,
                         kind, constant->size * 8, text);
}

bool
spec_values_apply(const spec_values *values, const tepui_module *module,
                  tepui_compile_options *options, util_error *error)
{
   uint64_t *bits = util_new(cli_arena(), uint64_t, values->ids.count);
   for (uint32_t i = 0; i < values->ids.count; i++) {
      const tepui_spec_constant *constant = find_constant(module, values->ids.data[i], error);
      if (!constant)
         return false;
      if (!parse_value(constant, values->texts.data[i], &bits[i]))
         return refuse_value(constant, values->texts.data[i], error);
   }
   options->spec_ids = values->ids.data;
   options->spec_values = bits;
   options->num_spec_values = values->ids.count;
   return true;
}
