/* The commands of the [test] section. */
#include <math.h>
#include <stdlib.h>

#include "tools/run/script_parser.h"

#define MAX_BUFFERS 4096

void
script_add_command(script_parser *p, script_command command)
{
   command.line = p->line;
   util_vec_push(&p->job->arena, &p->script->commands, command);
}

/* "[SET:]BINDING[.ELEMENT]". Returns the buffer's index, adding it on its first mention. */
static uint32_t
take_buffer(script_parser *p, bool uniform)
{
   const char *word = script_take_word(p, "a binding");
   uint32_t place[3] = {0};
   if (!(strchr(word, ':') ? script_split_numbers(word, ":.", place)
                           : script_split_numbers(word, ".", place + 1)))
      script_fail(p, "expected a binding such as 2, 1:2 or 1:2.0, not '%.40s'", word);
   if (place[2] >= MAX_BUFFERS || p->script->buffers.count >= MAX_BUFFERS)
      script_fail(p, "a script can have at most %u buffers", MAX_BUFFERS);

   for (uint32_t i = 0; i < p->script->buffers.count; i++) {
      const script_buffer *known = &p->script->buffers.data[i];
      if (known->set != place[0] || known->binding != place[1])
         continue;
      if (known->uniform != uniform)
         script_fail(p, "binding %u:%u is used as both a ubo and an ssbo", place[0], place[1]);
      if (known->element == place[2])
         return i;
   }
   util_vec_push(&p->job->arena, &p->script->buffers,
                 (script_buffer){place[0], place[1], place[2], uniform, 0});
   return p->script->buffers.count - 1;
}

static void
grow(script_parser *p, uint32_t *size, uint64_t needed)
{
   if (needed > SCRIPT_MAX_BUFFER_SIZE)
      script_fail(p, "a buffer can have at most %u bytes", SCRIPT_MAX_BUFFER_SIZE);
   *size = MAX2(*size, (uint32_t)needed);
}

static value_type
take_type(script_parser *p)
{
   const char *word = script_take_word(p, "a type");
   value_type type;
   if (!value_parse_type(word, &type))
      script_fail(p, "unknown type '%.40s'", word);
   return type;
}

/* Reads the rest of the line, and grows `size` to hold it. */
static void
take_components(script_parser *p, script_values *values, uint32_t *size)
{
   unsigned each = (unsigned)values->type.rows * values->type.columns;
   do {
      const char *word = script_take_word(p, "a value");
      uint64_t bits;
      if (!value_parse(values->type, word, &bits))
         script_fail(p, "'%.40s' is not a number that fits the type", word);
      util_vec_push(&p->job->arena, &values->components, bits);
   } while (!script_at_end(p) || values->components.count % each);

   uint64_t last = value_offset(values->type, values->layout, values->components.count - 1);
   grow(p, size, values->offset + last + values->type.bytes);
}

/* "TYPE OFFSET VALUE..." */
static script_values
take_values(script_parser *p, value_layout layout, uint32_t *size)
{
   script_values values = {.type = take_type(p), .layout = layout};
   values.offset = script_take_number(p, "an offset");
   take_components(p, &values, size);
   return values;
}

static void
parse_layout(script_parser *p, value_layout *layout)
{
   *layout = (value_layout){.std140 = layout == &p->ubo_layout};
   for (;;) {
      if (script_accept(p, "std140"))
         layout->std140 = true;
      else if (script_accept(p, "std430"))
         layout->std140 = false;
      else if (script_accept(p, "row_major"))
         layout->row_major = true;
      else if (script_accept(p, "column_major"))
         layout->row_major = false;
      else
         return;
   }
}

static void
parse_write(script_parser *p, uint32_t buffer, value_layout layout)
{
   script_values values = take_values(p, layout, &p->script->buffers.data[buffer].size);
   script_add_command(
      p, (script_command){.op = SCRIPT_WRITE_BUFFER, .buffer = buffer, .values = values});
}

static void
parse_buffer(script_parser *p, bool uniform)
{
   value_layout *layout = uniform ? &p->ubo_layout : &p->ssbo_layout;
   if (script_accept(p, "layout")) {
      parse_layout(p, layout);
      return;
   }
   uint32_t buffer = take_buffer(p, uniform);
   if (script_accept(p, "subdata"))
      parse_write(p, buffer, *layout);
   else
      grow(p, &p->script->buffers.data[buffer].size, script_take_number(p, "a size or 'subdata'"));
}

static void
parse_push(script_parser *p)
{
   if (script_accept(p, "layout")) {
      parse_layout(p, &p->push_layout);
   } else if (script_accept(p, "ubo")) {
      parse_write(p, take_buffer(p, true), p->ubo_layout);
   } else {
      script_values values = take_values(p, p->push_layout, &p->script->push_constant_size);
      script_add_command(p, (script_command){.op = SCRIPT_PUSH, .values = values});
   }
}

static value_comparison
take_comparison(script_parser *p)
{
   for (unsigned i = 0; i < VALUE_COMPARISON_COUNT; i++) {
      if (script_accept(p, value_comparison_names[i]))
         return (value_comparison)i;
   }
   script_fail(p, "expected one of == != < <= > >= ~=");
}

static void
parse_buffer_probe(script_parser *p)
{
   script_command probe = {.op = SCRIPT_PROBE_BUFFER, .tolerance = p->tolerance};
   probe.values.layout = p->ssbo_layout;
   probe.values.type = take_type(p);
   probe.buffer = take_buffer(p, false);
   probe.values.offset = script_take_number(p, "an offset");
   probe.comparison = take_comparison(p);

   /* A probe does not grow its buffer, which would change what the shader sees. */
   uint32_t unused_size = 0;
   take_components(p, &probe.values, &unused_size);
   script_add_command(p, probe);
}

static void
parse_tolerance(script_parser *p)
{
   unsigned count = 0, percentages = 0;
   do {
      const char *word = script_take_word(p, "a tolerance");
      char *end;
      double limit = strtod(word, &end);
      if (end == word || (*end && strcmp(end, "%") != 0) || isnan(limit) || limit < 0)
         script_fail(p, "expected a tolerance such as 0.01 or 1%%, not '%.40s'", word);
      percentages += *end || script_accept(p, "%");
      for (unsigned row = count++; row < 4; row++)
         p->tolerance.limits[row] = limit;
   } while (count < 4 && !script_at_end(p));

   if ((count != 1 && count != 4) || (percentages && percentages != count))
      script_fail(p, "expected one tolerance or four, either all or none of them percentages");
   p->tolerance.percent = percentages;
}

static void
parse_compute(script_parser *p)
{
   if (script_accept(p, "entrypoint")) {
      p->pipeline.entry_points[SHADER_STAGE_COMPUTE] = script_take_word(p, "a name");
      return;
   }
   script_command dispatch = {.op = SCRIPT_DISPATCH,
                              .entry_point = p->pipeline.entry_points[SHADER_STAGE_COMPUTE]};
   for (unsigned i = 0; i < 3; i++)
      dispatch.workgroups[i] = script_take_number(p, "a number of workgroups");
   script_add_command(p, dispatch);
}

static void
parse_probe(script_parser *p)
{
   if (script_accept(p, "ssbo"))
      parse_buffer_probe(p);
   else
      script_parse_pixel_probe(p, false);
}

static void
parse_relative_probe(script_parser *p)
{
   if (!script_accept(p, "probe"))
      script_fail(p, "expected 'probe' after 'relative'");
   script_parse_pixel_probe(p, true);
}

void
script_parse_command(script_parser *p)
{
   if (script_accept(p, "ssbo"))
      parse_buffer(p, false);
   else if (script_accept(p, "ubo"))
      parse_buffer(p, true);
   else if (script_accept(p, "push") || script_accept(p, "uniform"))
      parse_push(p);
   else if (script_accept(p, "compute"))
      parse_compute(p);
   else if (script_accept(p, "tolerance"))
      parse_tolerance(p);
   else if (script_accept(p, "probe"))
      parse_probe(p);
   else if (script_accept(p, "relative"))
      parse_relative_probe(p);
   else if (script_accept(p, "clear"))
      script_parse_clear(p);
   else if (script_accept(p, "draw"))
      script_parse_draw(p);
   else if (!script_accept_state(p))
      script_fail(p, "unknown command '%.40s'", script_take_word(p, "a command"));
   script_expect_end(p);
}
