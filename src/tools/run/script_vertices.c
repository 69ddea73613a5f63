/* The [vertex data] and [indices] sections. Attributes are interleaved, each aligned to the size of
 * its components.
 */
#include <stdio.h>

#include "tools/run/script_parser.h"

#define MAX_ATTRIBUTES 256

/* What one number of the section stands for. */
static value_type
number_type(const registry_format *format)
{
   if (format->packed)
      return (value_type){VALUE_UINT, format->bytes, 1, 1};

   registry_numeric numeric = format->numeric;
   bool is_signed =
      numeric == REGISTRY_SNORM || numeric == REGISTRY_SSCALED || numeric == REGISTRY_SINT;
   value_base base = numeric == REGISTRY_SFLOAT ? VALUE_FLOAT : is_signed ? VALUE_INT : VALUE_UINT;
   return (value_type){base, format->channels[0].bits / 8, 1, 1};
}

/* piglit's way to name a format, such as "ubyte" and "uvec3". */
static const registry_format *
find_opengl_format(script_parser *p, const char *stored, const char *glsl)
{
   static const struct {
      const char *name, *numeric;
      unsigned bits;
   } types[] = {
      {"byte", "SINT", 8},    {"ubyte", "UINT", 8},    {"short", "SINT", 16},
      {"ushort", "UINT", 16}, {"int", "SINT", 32},     {"uint", "UINT", 32},
      {"half", "SFLOAT", 16}, {"float", "SFLOAT", 32}, {"double", "SFLOAT", 64},
   };
   value_type shape;
   if (!value_parse_type(glsl, &shape) || shape.columns > 1)
      script_fail(p, "expected a scalar or vector type, not '%.40s'", glsl);

   for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
      if (strcmp(types[i].name, stored) != 0)
         continue;
      char name[32], *end = name;
      for (unsigned row = 0; row < shape.rows; row++)
         end += snprintf(end, sizeof("R64"), "%c%u", "RGBA"[row], types[i].bits);
      snprintf(end, sizeof("_SFLOAT"), "_%s", types[i].numeric);
      return script_find_format(p, name, VK_IMAGE_ASPECT_COLOR_BIT);
   }
   script_fail(p, "expected a type such as float or ubyte, not '%.40s'", stored);
}

/* "LOCATION/FORMAT" or "LOCATION/TYPE/GLSL_TYPE". */
static script_attribute
take_column(script_parser *p)
{
   char *rest = script_take_word(p, "a column");
   const char *location = strsep(&rest, "/");
   const char *format = strsep(&rest, "/");

   script_attribute attribute = {0};
   if (!format || !script_split_numbers(location, "", &attribute.location))
      script_fail(p, "expected a column such as 0/R32G32_SFLOAT, not '%.40s'", location);
   attribute.format = rest ? find_opengl_format(p, format, rest)
                           : script_find_format(p, format, VK_IMAGE_ASPECT_COLOR_BIT);
   return attribute;
}

static void
parse_columns(script_parser *p, script_vertices *vertices)
{
   bool taken[MAX_ATTRIBUTES] = {0};
   uint32_t widest = 1;
   while (!script_at_end(p)) {
      script_attribute attribute = take_column(p);
      if (attribute.location >= MAX_ATTRIBUTES || taken[attribute.location])
         script_fail(p, "location %u is too high or has two columns", attribute.location);
      taken[attribute.location] = true;

      uint32_t alignment = number_type(attribute.format).bytes;
      attribute.offset = (uint32_t)util_align(vertices->stride, alignment);
      vertices->stride = attribute.offset + attribute.format->bytes;
      widest = MAX2(widest, alignment);
      util_vec_push(&p->job->arena, &vertices->attributes, attribute);
   }
   vertices->stride = (uint32_t)util_align(vertices->stride, widest);
}

static void
take_attribute(script_parser *p, const registry_format *format, uint8_t *bytes)
{
   value_type type = number_type(format);
   for (unsigned at = 0; at < format->bytes; at += type.bytes) {
      const char *word = script_take_word(p, "a value");
      uint64_t bits;
      if (!value_parse(type, word, &bits))
         script_fail(p, "'%.40s' is not a number that fits %s", word, format->name);
      for (unsigned byte = 0; byte < type.bytes; byte++)
         bytes[at + byte] = (uint8_t)(bits >> byte * 8);
   }
}

void
script_parse_vertex_line(script_parser *p)
{
   script_vertices *vertices = &p->script->vertices;
   if (!vertices->attributes.count) {
      parse_columns(p, vertices);
      return;
   }

   uint32_t start = vertices->bytes.count;
   if (start > SCRIPT_MAX_BUFFER_SIZE - vertices->stride)
      script_fail(p, "a buffer can have at most %u bytes", SCRIPT_MAX_BUFFER_SIZE);
   for (uint32_t i = 0; i < vertices->stride; i++)
      util_vec_push(&p->job->arena, &vertices->bytes, 0);
   for (uint32_t i = 0; i < vertices->attributes.count; i++) {
      const script_attribute *attribute = &vertices->attributes.data[i];
      take_attribute(p, attribute->format, vertices->bytes.data + start + attribute->offset);
   }
   script_expect_end(p);
   vertices->count++;
}

void
script_parse_index_line(script_parser *p)
{
   while (!script_at_end(p)) {
      uint32_t index = script_take_number(p, "an index");
      if (index > UINT16_MAX)
         script_fail(p, "the index %u does not fit 16 bits", index);
      util_vec_push(&p->job->arena, &p->script->indices, (uint16_t)index);
   }
}
