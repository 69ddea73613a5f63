#include "tools/run/values.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/half.h"

const char *const value_comparison_names[VALUE_COMPARISON_COUNT] = {
   [VALUE_EQUAL] = "==",         [VALUE_NEAR] = "~=",       [VALUE_NOT_EQUAL] = "!=",
   [VALUE_LESS] = "<",           [VALUE_LESS_EQUAL] = "<=", [VALUE_GREATER] = ">",
   [VALUE_GREATER_EQUAL] = ">=",
};

static const struct {
   const char *scalar;
   const char *prefix; /* of vec and mat */
   value_base base;
   uint8_t bytes;
} component_types[] = {
   {"float", "", VALUE_FLOAT, 4},        {"double", "d", VALUE_FLOAT, 8},
   {"int", "i", VALUE_INT, 4},           {"uint", "u", VALUE_UINT, 4},
   {"float16_t", "f16", VALUE_FLOAT, 2}, {"float32_t", "f32", VALUE_FLOAT, 4},
   {"float64_t", "f64", VALUE_FLOAT, 8}, {"int8_t", "i8", VALUE_INT, 1},
   {"uint8_t", "u8", VALUE_UINT, 1},     {"int16_t", "i16", VALUE_INT, 2},
   {"uint16_t", "u16", VALUE_UINT, 2},   {"int32_t", "i32", VALUE_INT, 4},
   {"uint32_t", "u32", VALUE_UINT, 4},   {"int64_t", "i64", VALUE_INT, 8},
   {"uint64_t", "u64", VALUE_UINT, 8},
};

static bool
is_dimension(char digit)
{
   return digit >= '2' && digit <= '4';
}

/* "vecN", "matN" or "matCxR". */
static bool
parse_shape(const char *shape, value_type *type)
{
   bool matrix = type->base == VALUE_FLOAT && !strncmp(shape, "mat", 3);
   if ((!matrix && strncmp(shape, "vec", 3) != 0) || !is_dimension(shape[3]))
      return false;

   type->rows = (uint8_t)(shape[3] - '0');
   type->columns = matrix ? type->rows : 1;
   if (matrix && shape[4] == 'x' && is_dimension(shape[5])) {
      type->rows = (uint8_t)(shape[5] - '0');
      return !shape[6];
   }
   return !shape[4];
}

bool
value_parse_type(const char *name, value_type *type)
{
   for (size_t i = 0; i < ARRAY_SIZE(component_types); i++) {
      *type = (value_type){component_types[i].base, component_types[i].bytes, 1, 1};
      size_t length = strlen(component_types[i].prefix);
      if (!strcmp(name, component_types[i].scalar) ||
          (!strncmp(name, component_types[i].prefix, length) && parse_shape(name + length, type)))
         return true;
   }
   return false;
}

double
value_as_double(unsigned bytes, uint64_t bits)
{
   if (bytes < 8)
      return bytes == 4 ? util_bits_float((uint32_t)bits) : util_half_to_float((uint16_t)bits);
   double value;
   memcpy(&value, &bits, sizeof(value));
   return value;
}

static bool
parse_float(unsigned bytes, const char *word, uint64_t *bits)
{
   char *end;
   double value = strtod(word, &end);
   if (bytes == 8)
      memcpy(bits, &value, sizeof(value));
   else
      *bits = bytes == 4 ? util_float_bits(strtof(word, NULL)) : util_half_round_even(value);

   /* Infinity must be asked for by name, not reached by overflow. */
   bool overflow = isinf(value_as_double(bytes, *bits)) && !strcasestr(word, "inf");
   return end != word && !*end && !overflow;
}

bool
value_parse(value_type type, const char *word, uint64_t *bits)
{
   bool pattern = !strncasecmp(word, "0x", 2) && !strpbrk(word, ".pP");
   if (type.base == VALUE_FLOAT && !pattern)
      return parse_float(type.bytes, word, bits);

   bool negative = word[0] == '-';
   const char *digits = word + (negative || word[0] == '+');
   if (*digits < '0' || *digits > '9')
      return false;

   char *end;
   errno = 0;
   uint64_t magnitude = strtoull(digits, &end, 0);
   uint64_t mask = util_mask(type.bytes * 8u);
   uint64_t largest = negative                             ? mask / 2 + 1
                      : type.base == VALUE_INT && !pattern ? mask / 2
                                                           : mask;
   *bits = (negative ? -magnitude : magnitude) & mask;
   return !errno && !*end && magnitude <= largest;
}

void
value_print(value_type type, uint64_t bits, char text[VALUE_TEXT_SIZE])
{
   int length;
   if (type.base == VALUE_FLOAT)
      length = snprintf(text, 32, "%.*g", type.bytes * 2 + 1, value_as_double(type.bytes, bits));
   else if (type.base == VALUE_INT)
      length = snprintf(text, 32, "%" PRId64, util_sign_extend(bits, type.bytes * 8u));
   else
      length = snprintf(text, 32, "%" PRIu64, bits);
   snprintf(text + length, 32, " (0x%" PRIx64 ")", bits);
}

uint64_t
value_offset(value_type type, value_layout layout, uint32_t component)
{
   /* Memory holds a list of vectors: a matrix's columns or rows, or the array's elements. */
   bool by_rows = layout.row_major && type.columns > 1;
   unsigned length = by_rows ? type.columns : type.rows;
   unsigned vectors = by_rows ? type.rows : type.columns;
   uint64_t stride = (uint64_t)(length == 3 ? 4 : length) * type.bytes;
   if (layout.std140)
      stride = util_align(stride, 16);

   uint64_t row = component % type.rows;
   uint64_t column = component / type.rows % type.columns;
   uint64_t element = component / type.rows / type.columns;
   uint64_t vector = element * vectors + (by_rows ? row : column);
   return vector * stride + (by_rows ? column : row) * type.bytes;
}

bool
value_is_near(const value_tolerance *tolerance, unsigned row, double observed, double expected)
{
   double limit = tolerance->limits[row];
   if (tolerance->percent)
      limit = fabs(expected) * limit / 100;
   return observed == expected || (isfinite(expected) && fabs(observed - expected) <= limit);
}

bool
value_compare(value_type type, value_comparison comparison, const value_tolerance *tolerance,
              uint32_t component, uint64_t observed, uint64_t expected)
{
   bool equal = observed == expected, near = equal;
   bool less = observed<expected, greater = observed> expected;

   if (type.base == VALUE_INT) {
      less =
         util_sign_extend(observed, type.bytes * 8u) < util_sign_extend(expected, type.bytes * 8u);
      greater = !less && !equal;
   } else if (type.base == VALUE_FLOAT) {
      double a = value_as_double(type.bytes, observed), b = value_as_double(type.bytes, expected);
      equal = a == b;
      less = a < b;
      greater = a > b;
      near = value_is_near(tolerance, component % type.rows, a, b);
   }

   switch (comparison) {
   case VALUE_EQUAL: return equal;
   case VALUE_NEAR: return near;
   case VALUE_NOT_EQUAL: return !equal;
   case VALUE_LESS: return less;
   case VALUE_LESS_EQUAL: return less || equal;
   case VALUE_GREATER: return greater;
   default: return greater || equal;
   }
}
