/* Adds instructions up by line, and live values by variable. */
#include "tools/analyze/findings.h"

#include <stdlib.h>

static void
add_up_lines(target_findings *t)
{
   const tepui_analysis *a = t->analysis;
   line_cost *parts = util_new(cli_arena(), line_cost, a->num_instructions);
   uint32_t count = 0;
   for (const tepui_block *b = a->blocks; b < a->blocks + a->num_blocks && !b->is_preamble; b++) {
      for (const tepui_instruction *i = a->instructions + b->first; i < a->instructions + b->end;
           i++) {
         parts[count++] = (line_cost){
            source_place_of(t, i->position), 1, i->pressure, i->branching, i->latency, i->cost};
      }
   }
   qsort(parts, count, sizeof(*parts), source_compare_places);

   for (uint32_t i = 0; i < count; i++) {
      if (!i || source_compare_places(&parts[i - 1], &parts[i]))
         util_vec_push(cli_arena(), &t->lines, (line_cost){parts[i].place});
      line_cost *line = &util_vec_last(&t->lines);
      line->instructions++;
      line->pressure = MAX2(line->pressure, parts[i].pressure);
      line->branching = MAX2(line->branching, parts[i].branching);
      line->latency += parts[i].latency;
      line->cost += parts[i].cost;
   }
}

static int
compare_by_name(const void *left, const void *right)
{
   const live_group *a = left, *b = right;
   int order = a->name && b->name ? strcmp(a->name, b->name) : !a->name - !b->name;
   return order ? order : source_compare_places(&a->place, &b->place);
}

static int
compare_by_size(const void *left, const void *right)
{
   const live_group *a = left, *b = right;
   return a->bytes == b->bytes ? compare_by_name(a, b) : a->bytes > b->bytes ? -1 : 1;
}

static bool
is_same_group(const live_group *a, const live_group *b)
{
   return a->name && b->name ? !strcmp(a->name, b->name) : !compare_by_name(a, b);
}

static void
group_live_values(target_findings *t)
{
   uint32_t count = t->analysis->num_live_values;
   live_group *values = util_new(cli_arena(), live_group, count);
   for (uint32_t i = 0; i < count; i++) {
      tepui_live_value value = t->analysis->live_values[i];
      values[i] = (live_group){value.name, source_place_of(t, value.position), value.bytes};
   }
   qsort(values, count, sizeof(*values), compare_by_name);

   for (uint32_t i = 0; i < count; i++) {
      if (i && is_same_group(&values[i - 1], &values[i]))
         util_vec_last(&t->live).bytes += values[i].bytes;
      else
         util_vec_push(cli_arena(), &t->live, values[i]);
   }
   if (count)
      qsort(t->live.data, t->live.count, sizeof(*values), compare_by_size);
}

void
findings_gather(findings *f)
{
   findings_read_sources(f);
   for (target_findings *t = f->targets; t < f->targets + f->num_targets; t++) {
      if (t->analysis) {
         f->stage = tepui_shader_stage(t->analysis->shader);
         add_up_lines(t);
         group_live_values(t);
      }
   }
}

const char *
findings_resource_name(tepui_resource resource)
{
   static const char *const names[TEPUI_RESOURCE_COUNT] = {
      [TEPUI_RESOURCE_ALU] = "arithmetic",       [TEPUI_RESOURCE_COMPLEX] = "complex pipe",
      [TEPUI_RESOURCE_SCALAR] = "scalar unit",   [TEPUI_RESOURCE_CONTROL] = "control",
      [TEPUI_RESOURCE_SHARED] = "shared memory", [TEPUI_RESOURCE_MEMORY] = "memory",
      [TEPUI_RESOURCE_SAMPLER] = "sampler",      [TEPUI_RESOURCE_VARYING] = "varyings",
      [TEPUI_RESOURCE_LATENCY] = "latency",
   };
   return names[resource];
}

const char *
findings_limit_name(tepui_limit limit)
{
   static const char *const names[] = {
      [TEPUI_LIMIT_NONE] = "nothing",
      [TEPUI_LIMIT_REGISTERS] = "registers",
      [TEPUI_LIMIT_SHARED_MEMORY] = "shared memory",
      [TEPUI_LIMIT_WORKGROUP_SIZE] = "workgroup size",
      [TEPUI_LIMIT_NARROWED] = "narrowed SIMD",
   };
   return names[limit];
}

const char *
findings_branching_name(tepui_branching branching)
{
   static const char *const names[] = {NULL, "uniform", "divergent"};
   return names[branching];
}
