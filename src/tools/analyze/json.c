/* The findings as JSON, which docs/analyze.md describes. No `<` is written as it is, so the same
 * text can stand inside the page's script element.
 */
#include <inttypes.h>

#include "tools/analyze/findings.h"
#include "tools/analyze/utf8.h"

#define FORMAT_VERSION 1

static void
write_string(util_text *out, const char *key, const char *text)
{
   util_text_printf(out, "\"%s\":%s", key, text ? "\"" : "null");
   if (!text)
      return;
   while (*text) {
      char bytes[UTF8_MAX_BYTES + 1];
      uint32_t code = utf8_take(&text, bytes);
      if (code == '"' || code == '\\')
         util_text_printf(out, "\\%s", bytes);
      else if (utf8_is_control(code) || code == '<')
         util_text_printf(out, "\\u%04x", code);
      else
         util_text_append(out, bytes);
   }
   util_text_append(out, "\"");
}

static void
add_string(util_text *out, const char *key, const char *text)
{
   util_text_append(out, ",");
   write_string(out, key, text);
}

static void
begin_item(util_text *out, uint32_t index)
{
   util_text_append(out, index ? ",\n{" : "\n{");
}

static void
write_place(util_text *out, source_place place)
{
   if (place.line)
      util_text_printf(out, "\"file\":%u,\"line\":%u", place.file, place.line);
   else
      util_text_append(out, "\"file\":null,\"line\":null");
}

static void
add_optional(util_text *out, const char *key, uint32_t value, uint32_t none)
{
   if (value == none)
      util_text_printf(out, ",\"%s\":null", key);
   else
      util_text_printf(out, ",\"%s\":%u", key, value);
}

static void
add_files(util_text *out, const findings *f)
{
   util_text_append(out, ",\n\"files\":[");
   for (uint32_t file = 0, next = 0; file < f->files.count; file++) {
      begin_item(out, file);
      write_string(out, "name", f->files.data[file]);
      util_text_append(out, ",\"lines\":[");
      for (uint32_t i = 0; next < f->source.count && f->source.data[next].place.file == file; i++) {
         const source_line *line = &f->source.data[next++];
         begin_item(out, i);
         util_text_printf(out, "\"line\":%u", line->place.line);
         add_string(out, "text", line->text);
         util_text_append(out, "}");
      }
      util_text_append(out, "]}");
   }
   util_text_append(out, "]");
}

static void
add_summary(util_text *out, const tepui_analysis *a)
{
   util_text_append(out, ",\n\"stats\":{");
   for (tepui_stat stat = 0; tepui_stat_name(stat); stat++) {
      util_text_printf(out, "%s\"%s\":%" PRIu64, stat ? "," : "", tepui_stat_name(stat),
                       tepui_shader_stat(a->shader, stat));
   }
   util_text_append(out, "},\n\"cycles\":{");
   for (tepui_resource r = 0; r < TEPUI_RESOURCE_COUNT; r++)
      util_text_printf(out, "%s\"%s\":%" PRIu64, r ? "," : "", findings_resource_name(r),
                       a->cycles[r]);
   util_text_append(out, "}");
   add_string(out, "bound", findings_resource_name(a->bound));
   add_string(out, "register_name", a->register_name);

   util_text_printf(out, ",\n\"occupancy\":{\"max_waves\":%u", a->max_waves);
   add_string(out, "limit", findings_limit_name(a->limit));
   add_optional(out, "registers_for_more_waves", a->registers_for_more_waves, 0);
   util_text_append(out, "}");
}

static void
add_pressure(util_text *out, const target_findings *t)
{
   util_text_printf(out, ",\n\"pressure\":{\"budget\":%u,\"peak\":%u,",
                    t->analysis->pressure_budget, t->analysis->peak_pressure);
   write_place(out, source_place_of(t, t->analysis->peak_position));
   util_text_append(out, ",\"live\":[");
   for (uint32_t i = 0; i < t->live.count; i++) {
      begin_item(out, i);
      write_place(out, t->live.data[i].place);
      add_string(out, "name", t->live.data[i].name);
      util_text_printf(out, ",\"bytes\":%u}", t->live.data[i].bytes);
   }
   util_text_append(out, "]}");
}

static void
write_cost(util_text *out, const line_cost *cost)
{
   write_place(out, cost->place);
   util_text_printf(out, ",\"cost\":%.7g,\"latency\":%" PRIu64 ",\"pressure\":%u", cost->cost,
                    cost->latency, cost->pressure);
   add_string(out, "branch", findings_branching_name(cost->branching));
}

static void
add_lines(util_text *out, const target_findings *t)
{
   util_text_append(out, ",\n\"lines\":[");
   for (uint32_t i = 0; i < t->lines.count; i++) {
      begin_item(out, i);
      write_cost(out, &t->lines.data[i]);
      util_text_printf(out, ",\"instructions\":%u}", t->lines.data[i].instructions);
   }
   util_text_append(out, "]");
}

static void
add_instructions(util_text *out, const target_findings *t)
{
   util_text_append(out, ",\n\"instructions\":[");
   for (uint32_t index = 0; index < t->analysis->num_instructions; index++) {
      const tepui_instruction *i = &t->analysis->instructions[index];
      begin_item(out, index);
      write_cost(out, &(line_cost){source_place_of(t, i->position), 1, i->pressure, i->branching,
                                   i->latency, i->cost});
      util_text_printf(out, ",\"offset\":%u", i->offset);
      add_string(out, "unit", findings_resource_name(i->unit));
      add_string(out, "text", i->text);
      util_text_append(out, "}");
   }
   util_text_append(out, "]");
}

static void
add_blocks(util_text *out, const tepui_analysis *a)
{
   util_text_append(out, ",\n\"blocks\":[");
   for (uint32_t i = 0; i < a->num_blocks; i++) {
      const tepui_block *block = &a->blocks[i];
      begin_item(out, i);
      write_string(out, "label", block->label);
      util_text_printf(out, ",\"first\":%u,\"end\":%u,\"loop_depth\":%u,\"preamble\":%s",
                       block->first, block->end, block->loop_depth,
                       block->is_preamble ? "true" : "false");
      add_optional(out, "next", block->next, TEPUI_NO_BLOCK);
      add_optional(out, "taken", block->taken, TEPUI_NO_BLOCK);
      util_text_append(out, "}");
   }
   util_text_append(out, "]");
}

static void
add_code(util_text *out, const tepui_shader *shader)
{
   const void *code;
   size_t size;
   if (tepui_shader_emit(cli_context(), shader, TEPUI_FORMAT_CODE, &code, &size) != TEPUI_OK)
      util_job_fail(cli_arena()->job, UTIL_ERROR_MEMORY, "%s", tepui_context_error(cli_context()));
   util_text_append(out, ",\n\"code\":\"");
   for (size_t i = 0; i < size; i++)
      util_text_printf(out, "%02x", ((const uint8_t *)code)[i]);
   util_text_append(out, "\"");
}

void
findings_write_json(const findings *f, util_text *out)
{
   util_text_printf(out, "{\"version\":%u", FORMAT_VERSION);
   add_string(out, "shader", f->path);
   add_string(out, "entry", f->entry_point);
   add_string(out, "stage", tepui_stage_name(f->stage));
   add_files(out, f);

   util_text_append(out, ",\n\"targets\":[");
   for (uint32_t i = 0; i < f->num_targets; i++) {
      const target_findings *t = &f->targets[i];
      begin_item(out, i);
      write_string(out, "name", tepui_target_name(t->target));
      add_string(out, "description", tepui_target_description(t->target));
      add_string(out, "error", t->error);
      if (t->analysis) {
         add_summary(out, t->analysis);
         add_pressure(out, t);
         add_lines(out, t);
         add_instructions(out, t);
         add_blocks(out, t->analysis);
         add_code(out, t->analysis->shader);
      }
      util_text_append(out, "}");
   }
   util_text_append(out, "]}\n");
}
