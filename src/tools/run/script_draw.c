/* The commands that need a framebuffer: clear, draw, and probes of pixels. */
#include <math.h>
#include <stdlib.h>

#include "tools/run/script_parser.h"

#define RESTART_INDEX UINT16_MAX

static void
add_drawing_command(script_parser *p, script_command command)
{
   p->script->draws = true;
   script_add_command(p, command);
}

static void
take_reals(script_parser *p, double *numbers, unsigned count)
{
   for (unsigned i = 0; i < count; i++)
      numbers[i] = script_take_real(p, "a number");
}

void
script_parse_clear(script_parser *p)
{
   if (script_accept(p, "color")) {
      take_reals(p, p->clear.color, 4);
   } else if (script_accept(p, "depth")) {
      double depth = script_take_real(p, "a depth");
      if (depth < 0 || depth > 1)
         script_fail(p, "the depth %g is not between 0 and 1", depth);
      p->clear.depth_stencil.depth = (float)depth;
   } else if (script_accept(p, "stencil")) {
      p->clear.depth_stencil.stencil = script_take_number(p, "a stencil value");
   } else {
      add_drawing_command(p, (script_command){.op = SCRIPT_CLEAR, .clear = p->clear});
   }
}

/* Consecutive draws with the same state share a pipeline. */
static void
add_draw(script_parser *p, script_draw draw, VkPrimitiveTopology topology, bool rectangle)
{
   script *s = p->script;
   const script_pipeline *last = s->pipelines.count ? &util_vec_last(&s->pipelines) : NULL;
   if (!last || p->pipeline_changed || last->assembly.topology != topology ||
       last->rectangle != rectangle) {
      p->pipeline.line = p->line;
      p->pipeline.rectangle = rectangle;
      p->pipeline.assembly.topology = topology;
      util_vec_push(&p->job->arena, &s->pipelines, p->pipeline);
      p->pipeline_changed = false;
   }
   draw.pipeline = s->pipelines.count - 1;
   add_drawing_command(p, (script_command){.op = SCRIPT_DRAW, .draw = draw});
}

static void
parse_rectangle(script_parser *p)
{
   script *s = p->script;
   bool in_pixels = script_accept(p, "ortho");
   bool patch = script_accept(p, "patch");
   double area[4];
   take_reals(p, area, 4);

   script_rectangle rectangle = {0};
   for (unsigned corner = 0; corner < 4; corner++) {
      for (unsigned axis = 0; axis < 2; axis++) {
         double place = area[axis] + (corner >> axis & 1 ? area[axis + 2] : 0);
         if (in_pixels)
            place = place * 2 / (axis ? s->height : s->width) - 1;
         rectangle.corners[corner][axis] = (float)place;
      }
   }
   script_draw draw = {.rectangle = s->rectangles.count, .count = 4, .instances = 1};
   util_vec_push(&p->job->arena, &s->rectangles, rectangle);
   add_draw(p, draw,
            patch ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, true);
}

static void
parse_arrays(script_parser *p)
{
   script_draw draw = {.indexed = script_accept(p, "indexed"), .instances = 1};
   bool instanced = script_accept(p, "instanced");
   draw.indexed |= script_accept(p, "indexed");

   VkPrimitiveTopology topology = script_take_topology(p);
   draw.first_vertex = script_take_number(p, "the first vertex");
   draw.count = script_take_number(p, "a number of vertices");
   if (instanced)
      draw.instances = script_take_number(p, "a number of instances");
   add_draw(p, draw, topology, false);
}

void
script_parse_draw(script_parser *p)
{
   if (script_accept(p, "rect"))
      parse_rectangle(p);
   else if (script_accept(p, "arrays"))
      parse_arrays(p);
   else
      script_fail(p, "expected rect or arrays after 'draw'");
}

/* "(A, B, ...)" */
static void
take_tuple(script_parser *p, double *numbers, unsigned count)
{
   for (unsigned i = 0; i <= count; i++) {
      bool valid = !script_at_end(p) && *p->rest++ == (i == 0 ? '(' : i < count ? ',' : ')');
      if (valid && i < count) {
         const char *start = p->rest;
         numbers[i] = strtod(start, &p->rest);
         valid = p->rest != start && !isnan(numbers[i]);
      }
      if (!valid)
         script_fail(p, "expected %u numbers in brackets, with commas between them", count);
   }
}

void
script_parse_pixel_probe(script_parser *p, bool relative)
{
   bool all = !relative && script_accept(p, "all");
   script_pixel_probe probe = {
      .relative = relative || all,
      .area = {0, 0, 1, 1},
      .one_pixel = !all && !script_accept(p, "rect"),
   };
   if (script_at_end(p) || strncmp(p->rest, "rgb", 3) != 0)
      script_fail(p, "expected ssbo, all, rect, rgb or rgba after 'probe'");
   probe.num_components = p->rest[3] == 'a' ? 4 : 3;
   p->rest += probe.num_components;

   if (all) {
      take_reals(p, probe.color, probe.num_components);
   } else {
      take_tuple(p, probe.area, probe.one_pixel ? 2 : 4);
      take_tuple(p, probe.color, probe.num_components);
   }
   add_drawing_command(
      p, (script_command){.op = SCRIPT_PROBE_PIXELS, .tolerance = p->tolerance, .pixels = probe});
}

/* One more than the highest vertex, counted from the draw's first. */
static uint32_t
vertices_needed(script_parser *p, const script_draw *draw, bool restarts)
{
   const script *s = p->script;
   if (!draw->indexed)
      return draw->count;
   if (!s->indices.count || draw->count > s->indices.count)
      script_fail(p, "the draw reads past the script's %u indices", s->indices.count);

   uint32_t needed = 0;
   for (uint32_t i = 0; i < draw->count; i++) {
      if (!restarts || s->indices.data[i] != RESTART_INDEX)
         needed = MAX2(needed, s->indices.data[i] + 1u);
   }
   return needed;
}

void
script_check_draws(script_parser *p)
{
   const script *s = p->script;
   for (uint32_t i = 0; i < s->commands.count; i++) {
      if (s->commands.data[i].op != SCRIPT_DRAW)
         continue;
      const script_draw *draw = &s->commands.data[i].draw;
      const script_pipeline *pipeline = &s->pipelines.data[draw->pipeline];
      p->line = s->commands.data[i].line;
      if (pipeline->assembly.topology > VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN &&
          !s->foreign_stage_line)
         script_fail(p, "that topology needs a geometry or tessellation shader");

      uint64_t needed = vertices_needed(p, draw, pipeline->assembly.primitiveRestartEnable);
      if (!pipeline->rectangle && s->vertices.attributes.count &&
          (!s->vertices.count || draw->first_vertex + needed > s->vertices.count))
         script_fail(p, "the draw reads past the script's %u vertices", s->vertices.count);
   }
}
