/* 3DPRIMITIVE: assembly, clipping, set-up and rasterisation state. Each draw is a pass of its own.
 */
#include <math.h>

#include "intel/sim/draw.h"

#define MAX_VERTICES (UINT64_C(1) << 32)

/* In the order of the command's dwords. */
typedef struct parameters {
   uint32_t count, first, instance_count, first_instance, base_vertex, extended[3];
} parameters;

enum {
   CULL_BOTH,
   CULL_NONE,
   CULL_FRONT,
   CULL_BACK,
};

enum {
   CLIP_NORMAL = 0,
   CLIP_REJECT_ALL = 3,
};

void
intelsim_read_dynamic_state(intelsim_streamer *s, uint32_t offset, void *to, size_t size)
{
   const intelsim_heap *heap = &s->state->heaps.dynamic;
   if (!heap->set || offset + size > heap->size)
      intelsim_refuse(s, "offset 0x%x is outside the dynamic state", offset);
   intelsim_read_memory(s, heap->base + offset, to, size);
}

eu_launch
intelsim_stage_launch(intelsim_draw *draw, intelsim_stage stage)
{
   intelsim_streamer *s = draw->streamer;
   bool pixels = stage == STAGE_PIXEL;
   const uint32_t *shader = draw->state->packets[pixels ? PACKET_PS : PACKET_VS];
   const uint32_t *table =
      draw->state->packets[pixels ? PACKET_PS_BINDING_TABLE : PACKET_VS_BINDING_TABLE];
   if (sim_bits(shader[3], 16, 1) || shader[3] >> 31)
      intelsim_refuse(s, "the alternate float mode and single program flow are not simulated");
   if (!s->state->heaps.instruction.set)
      intelsim_refuse(s, "the instructions have no base address");

   eu_launch launch = intelsim_new_launch(s, stage);
   launch.draw = draw;
   launch.scratch = shader[4];
   launch.binding_table = table[1] & (s->dg2 ? 0x1fffe0 : 0xffe0);
   launch.samplers = draw->state->packets[pixels ? PACKET_PS_SAMPLERS : PACKET_VS_SAMPLERS][1];
   if (pixels) {
      launch.control = sim_bits(shader[3], 14, 2) << CONTROL_ROUNDING_SHIFT |
                       (sim_bits(shader[3], 26, 1) ? CONTROL_FLOAT_DENORMALS : 0);
   }
   return launch;
}

void
intelsim_load_constants(intelsim_draw *draw, intelsim_stage stage, intelsim_pushed *pushed)
{
   const intelsim_constants *constants = &draw->state->constants[stage];
   intelsim_packet space =
      stage == STAGE_PIXEL ? PACKET_PS_CONSTANT_SPACE : PACKET_VS_CONSTANT_SPACE;
   unsigned room = sim_bits(draw->state->packets[space][1], 0, 6) * 1024 / REG_SIZE;
   for (unsigned i = 0; i < INTELSIM_CONSTANT_BUFFERS; i++) {
      unsigned count = constants->registers[i];
      if (pushed->registers + count > MIN2(room, MAX_CONSTANT_REGISTERS))
         intelsim_refuse(draw->streamer, "a stage pushes more constants than it has room for");
      intelsim_read_memory(draw->streamer, constants->addresses[i],
                           &pushed->data[(size_t)pushed->registers * REG_SIZE],
                           (size_t)count * REG_SIZE);
      pushed->registers += count;
   }
}

static parameters
read_parameters(intelsim_streamer *s)
{
   bool extended = sim_bits(s->dwords[0], 11, 1);
   if (s->length != (extended ? 10 : 7) || sim_bits(s->dwords[1], 9, 1))
      intelsim_refuse(s, "has the wrong length, or an end offset, which is not simulated");

   parameters p = {0};
   if (!sim_bits(s->dwords[0], 10, 1)) {
      memcpy(&p, &s->dwords[2], (s->length - 2) * sizeof(uint32_t));
      return p;
   }
   const uint32_t *r = &s->state->registers[INTELSIM_DRAW_PARAMETERS / 4];
   p = (parameters){r[1], r[0], r[2], r[3], r[4]};
   if (extended)
      memcpy(p.extended, &s->state->registers[INTELSIM_EXTENDED_PARAMETERS / 4],
             sizeof(p.extended));
   return p;
}

static void
check_stages(intelsim_streamer *s)
{
   static const struct {
      intelsim_packet packet;
      uint8_t dword, bit;
   } stages[] = {{PACKET_HS, 2, 31}, {PACKET_TE, 1, 0}, {PACKET_DS, 7, 0}, {PACKET_GS, 7, 0}};
   if (s->state->gpgpu)
      intelsim_refuse(s, "the 3D pipeline is not selected");
   bool enabled = s->state->render.packets[PACKET_MESH_CONTROL][1] >> 31;
   for (size_t i = 0; i < ARRAY_SIZE(stages); i++) {
      const uint32_t *dwords = intelsim_require_packet(s, stages[i].packet);
      enabled |= sim_bits(dwords[stages[i].dword], stages[i].bit, 1);
   }
   if (enabled)
      intelsim_refuse(s, "tessellation, geometry and mesh shaders are not simulated");
}

static sim_topology
read_topology(intelsim_streamer *s)
{
   unsigned code = sim_bits(intelsim_require_packet(s, PACKET_VF_TOPOLOGY)[1], 0, 6);
   switch (code) {
   case 1: return SIM_POINTS;
   case 2: return SIM_LINES;
   case 3: return SIM_LINE_STRIP;
   case 4: return SIM_TRIANGLES;
   case 5: return SIM_TRIANGLE_STRIP;
   case 6: return SIM_TRIANGLE_FAN;
   case 15: return SIM_RECTANGLES;
   case 16: return SIM_LINE_LOOP;
   default: intelsim_refuse(s, "topology %u is not simulated", code);
   }
}

static sim_provoking
read_provoking(intelsim_streamer *s, sim_topology topology)
{
   uint32_t selects = s->state->render.packets[PACKET_SF][3];
   bool lines = topology == SIM_LINES || topology == SIM_LINE_STRIP || topology == SIM_LINE_LOOP;
   unsigned vertex = sim_bits(selects, lines ? 27 : topology == SIM_TRIANGLE_FAN ? 25 : 29, 2);
   if (topology == SIM_TRIANGLE_FAN && vertex < 2)
      return vertex ? SIM_PROVOKING_FIRST : SIM_PROVOKING_HUB;
   if (vertex && vertex != (lines ? 1 : 2))
      intelsim_refuse(s, "provoking vertex %u is not simulated", vertex);
   return vertex ? SIM_PROVOKING_LAST : SIM_PROVOKING_FIRST;
}

static sim_assembly
read_assembly(intelsim_streamer *s, const parameters *p)
{
   sim_assembly assembly = {.topology = read_topology(s),
                            .count = p->count,
                            .instance_count = p->instance_count,
                            .base_vertex = p->first};
   assembly.provoking = read_provoking(s, assembly.topology);
   if ((uint64_t)p->count * p->instance_count >= MAX_VERTICES)
      intelsim_refuse(s, "hang: %u instances of %u vertices", p->instance_count, p->count);
   if (!sim_bits(s->dwords[1], 8, 1))
      return assembly;

   const uint32_t *buffer = intelsim_require_packet(s, PACKET_INDEX_BUFFER);
   const uint32_t *fetch = intelsim_require_packet(s, PACKET_VF);
   assembly.base_vertex = p->base_vertex;
   assembly.index_size = 1u << sim_bits(buffer[1], 8, 2);
   assembly.restart = sim_bits(fetch[0], 8, 1);
   assembly.restart_index = fetch[1];
   if (assembly.index_size > 4 || buffer[2] % assembly.index_size)
      intelsim_refuse(s, "the index buffer has a reserved format, or is misaligned");

   uint64_t skipped = (uint64_t)p->first * assembly.index_size;
   uint64_t size = buffer[4] - MIN2(skipped, buffer[4]);
   if (size)
      assembly.indices = intelsim_find_range(s, intelsim_qword(&buffer[2]) + skipped, &size);
   assembly.index_limit = size / assembly.index_size;
   return assembly;
}

/* The words are the first and the last pixel, each with y above x. */
static void
restrict_to_words(sim_rect *rect, const uint32_t corners[2])
{
   rect->x0 = MAX2(rect->x0, (int32_t)(corners[0] & 0xffff));
   rect->y0 = MAX2(rect->y0, (int32_t)(corners[0] >> 16));
   rect->x1 = MIN2(rect->x1, (int32_t)(corners[1] & 0xffff) + 1);
   rect->y1 = MIN2(rect->y1, (int32_t)(corners[1] >> 16) + 1);
}

static int32_t
to_pixel(float value)
{
   return value > 0 ? (int32_t)MIN2(value, SIM_MAX_EXTENT) : 0;
}

static void
read_transform(intelsim_streamer *s, unsigned index, sim_viewport *viewport)
{
   struct {
      float scale[3], offset[3], reserved[2], guard_band[4];
      float first_x, last_x, first_y, last_y;
   } state;
   uint32_t pointer = intelsim_require_packet(s, PACKET_VIEWPORT_POINTER)[1] & ~63u;
   intelsim_read_dynamic_state(s, pointer + index * (uint32_t)sizeof(state), &state, sizeof(state));
   memcpy(viewport->scale, state.scale, sizeof(state.scale));
   memcpy(viewport->offset, state.offset, sizeof(state.offset));
   viewport->scissor =
      (sim_rect){to_pixel(state.first_x), to_pixel(state.first_y),
                 to_pixel(ceilf(state.last_x) + 1), to_pixel(ceilf(state.last_y) + 1)};
}

static sim_viewport
read_viewport(intelsim_streamer *s, unsigned index)
{
   sim_viewport viewport = {.scale = {1, 1, 1}, .scissor = {0, 0, SIM_MAX_EXTENT, SIM_MAX_EXTENT}};
   if (sim_bits(intelsim_require_packet(s, PACKET_SF)[1], 1, 1))
      read_transform(s, index, &viewport);

   const uint32_t *rectangle = intelsim_require_packet(s, PACKET_DRAWING_RECTANGLE);
   if (rectangle[3])
      intelsim_refuse(s, "an origin for the drawing rectangle is not simulated");
   restrict_to_words(&viewport.scissor, &rectangle[1]);
   if (sim_bits(intelsim_require_packet(s, PACKET_RASTER)[1], 1, 1)) {
      uint32_t corners[2], pointer = intelsim_require_packet(s, PACKET_SCISSOR_POINTER)[1] & ~31u;
      intelsim_read_dynamic_state(s, pointer + 8 * index, corners, sizeof(corners));
      restrict_to_words(&viewport.scissor, corners);
   }

   float range[2];
   uint32_t pointer = intelsim_require_packet(s, PACKET_DEPTH_RANGE_POINTER)[1] & ~31u;
   intelsim_read_dynamic_state(s, pointer + 8 * index, range, sizeof(range));
   viewport.min_depth = range[0];
   viewport.max_depth = range[1];
   return viewport;
}

static void
read_clipping(intelsim_streamer *s, sim_raster_state *r)
{
   const uint32_t *clip = intelsim_require_packet(s, PACKET_CLIP);
   uint32_t raster = intelsim_require_packet(s, PACKET_RASTER)[1];
   uint32_t distances = s->state->render.packets[PACKET_VS][8];
   unsigned mode = clip[2] >> 31 ? sim_bits(clip[2], 13, 3) : CLIP_NORMAL;
   r->discard = mode == CLIP_REJECT_ALL;
   r->skip_clipping = !(clip[2] >> 31) || mode != CLIP_NORMAL;
   r->skip_divide = sim_bits(clip[2], 9, 1);
   r->depth_minus_one = !sim_bits(clip[2], 30, 1);
   r->clip_near = sim_bits(raster, 0, 1);
   r->clip_far = sim_bits(raster, 26, 1);
   r->clip_mask = (uint8_t)(sim_bits(clip[1], 17, 1) ? clip[2] >> 16 : distances >> 8);
   r->cull_mask = (uint8_t)(sim_bits(clip[1], 20, 1) ? clip[1] : distances);
   r->min_point_size = (float)sim_bits(clip[3], 17, 11) / 8;
   r->max_point_size = (float)sim_bits(clip[3], 6, 11) / 8;

   r->viewport_count = sim_bits(clip[3], 0, 4) + 1;
   for (unsigned i = 0; i < r->viewport_count; i++)
      r->viewports[i] = read_viewport(s, i);
}

static sim_face_state
read_face(intelsim_draw *draw, bool front)
{
   const uint32_t *raster = draw->state->packets[PACKET_RASTER];
   const sim_surface *depth = draw->output.depth_stencil.depth.surface;
   unsigned cull = sim_bits(raster[1], 16, 2), mode = sim_bits(raster[1], front ? 5 : 3, 2);
   if (mode > SIM_CORNERS)
      intelsim_refuse(draw->streamer, "a face has a reserved fill mode");

   sim_face_state face = {cull == CULL_BOTH || cull == (front ? CULL_FRONT : CULL_BACK), mode};
   if (sim_bits(raster[1], 9 - mode, 1)) {
      face.bias = (sim_depth_bias){
         util_bits_float(raster[2]), util_bits_float(raster[3]), util_bits_float(raster[4]),
         depth && depth->format.number == SIM_UNORM ? depth->format.bits[0] : 0};
   }
   return face;
}

/* A position is a byte with x above y. Two samples start at byte 28, and one at byte 30. */
static void
read_samples(intelsim_streamer *s, sim_raster_state *r)
{
   static const uint8_t starts[SIM_MAX_SAMPLES + 1] = {[1] = 30, [2] = 28, [4] = 24, [8] = 20};
   uint32_t multisample = intelsim_require_packet(s, PACKET_MULTISAMPLE)[1];
   const uint8_t *pattern = (const uint8_t *)&intelsim_require_packet(s, PACKET_SAMPLE_PATTERN)[1];
   r->samples = 1u << sim_bits(multisample, 1, 3);
   if (r->samples > SIM_MAX_SAMPLES || sim_bits(multisample, 4, 2))
      intelsim_refuse(s, "16 samples, and pixels at their corners, are not simulated");
   for (unsigned i = 0; i < r->samples; i++) {
      uint8_t position = pattern[i < 4 ? starts[r->samples] + i : 16 + i - 4];
      r->sample_positions[i][0] = position >> 4;
      r->sample_positions[i][1] = position & 15;
   }
   r->sample_mask = (uint8_t)intelsim_require_packet(s, PACKET_SAMPLE_MASK)[1];
}

static void
read_rasterisation(intelsim_draw *draw)
{
   const uint32_t smooth_or_forced = 1u << 2 | 3u << 13 | 7u << 18 | 1u << 24, stipples = 3u << 3;
   intelsim_streamer *s = draw->streamer;
   sim_raster_state *r = &draw->shared.raster;
   const uint32_t *setup = intelsim_require_packet(s, PACKET_SF);
   uint32_t raster = intelsim_require_packet(s, PACKET_RASTER)[1];
   if ((raster & smooth_or_forced) || sim_bits(setup[3], 12, 2) ||
       (intelsim_require_packet(s, PACKET_WM)[1] & stipples)) {
      intelsim_refuse(s, "smooth, stippled and conservative rasterisation, forced sample counts "
                         "and 4 bits of precision are not simulated");
   }
   read_clipping(s, r);
   read_samples(s, r);
   intelsim_prepare_depth_stencil(draw);

   r->front_is_clockwise = !sim_bits(raster, 21, 1);
   r->front = read_face(draw, true);
   r->back = read_face(draw, false);
   r->rectangular_lines = sim_bits(raster, 12, 1);
   r->centre_coverage = !r->rectangular_lines;
   r->line_width = sim_bits(setup[1], 12, 18) ? (float)sim_bits(setup[1], 12, 18) / 128 : 1;
   r->last_pixel = setup[3] >> 31;
   r->vertex_point_size = !sim_bits(setup[3], 11, 1);
   r->point_size = (float)sim_bits(setup[3], 0, 11) / 8;
}

static sim_draw_status
render(intelsim_draw *draw, sim_renderer *renderer)
{
   const sim_raster_state *r = &draw->shared.raster;
   sim_pass pass = {.pool = draw->streamer->device->pool, .max_workers = SIM_MAX_WORKERS};
   for (unsigned i = 0; i < r->viewport_count; i++) {
      pass.width = MAX2(pass.width, (uint32_t)r->viewports[i].scissor.x1);
      pass.height = MAX2(pass.height, (uint32_t)r->viewports[i].scissor.y1);
   }

   sim_renderer_begin(renderer, &pass);
   uint32_t replicas = draw->state->packets[PACKET_REPLICATION][1] >> 16;
   for (draw->replica = 0; draw->replica < draw->positions; draw->replica++) {
      if (draw->positions > 1 && !(replicas >> draw->replica & 1))
         continue;
      sim_draw_status status = sim_renderer_draw(renderer, &draw->shared);
      if (status != SIM_DRAW_OK)
         return status;
   }
   return sim_renderer_end(renderer);
}

static void
run_draw(intelsim_draw *draw)
{
   intelsim_streamer *s = draw->streamer;
   if (!s->engine->renderer)
      s->engine->renderer = sim_renderer_create();
   sim_renderer *renderer = s->engine->renderer;
   sim_draw_status status = renderer ? render(draw, renderer) : SIM_DRAW_NO_MEMORY;
   if (status == SIM_DRAW_NO_MEMORY)
      intelsim_refuse(s, "the host is out of memory");

   uint32_t *counter = &s->state->registers[INTELSIM_DEPTH_COUNT / 4];
   uint64_t total = intelsim_qword(counter);
   for (unsigned i = 0; i < SIM_MAX_WORKERS; i++)
      total += draw->passed_samples[i].count;
   if (draw->state->packets[PACKET_WM][1] >> 31)
      memcpy(counter, &total, sizeof(total));
   s->statistics.draws++;
   intelsim_end_launch(s, status == SIM_DRAW_OK ? -1
                          : status == SIM_DRAW_VERTEX_FAULT
                             ? 0
                             : (int)sim_renderer_failed_worker(renderer));
}

/* Stream output passes primitives on only if it is forced to, or sees a use for them. */
static bool
reaches_clipper(intelsim_streamer *s)
{
   enum {
      FORCE_OFF = 2,
      FORCE_ON = 3
   };
   const uint32_t depth_and_stencil = 1u << 0 | 1u << 1 | 1u << 3;
   uint32_t control = intelsim_require_packet(s, PACKET_STREAMOUT)[1];
   unsigned force = sim_bits(control, 23, 2);
   if (force >= FORCE_OFF || sim_bits(control, 30, 1))
      return force == FORCE_ON;
   return intelsim_require_packet(s, PACKET_PS_EXTRA)[1] >> 31 ||
          (intelsim_require_packet(s, PACKET_DEPTH_STENCIL)[1] & depth_and_stencil);
}

static void
check_depth_range_change(intelsim_streamer *s)
{
   uint32_t clip = s->state->render.packets[PACKET_CLIP][2];
   s->drawing = sim_bits(clip, 31, 1) && sim_bits(clip, 13, 3) != CLIP_REJECT_ALL;
   if (s->errata && s->dg2 && s->drawing && s->owes_empty_draw)
      intelsim_refuse(s, "the depth range has changed with no stall before, and no draw that the "
                         "clipper rejects after (erratum 18020335297)");
   s->owes_empty_draw = false;
}

void
intelsim_primitive(intelsim_streamer *s)
{
   parameters p = read_parameters(s);
   check_stages(s);
   bool passes = s->state->registers[INTELSIM_PREDICATE_RESULT / 4] & 1;
   if ((sim_bits(s->dwords[0], 8, 1) && !passes) || !p.count || !p.instance_count)
      return;

   intelsim_draw draw = {
      .streamer = s,
      .state = &s->state->render,
      .shared = {.assembly = read_assembly(s, &p),
                 .max_vertices = VERTEX_CHANNELS,
                 .max_quads = SIM_MAX_QUADS,
                 .context = &draw,
                 .shade_vertices = intelsim_shade_vertices,
                 .shade_fragments = intelsim_shade_pixels},
      .first_instance = p.first_instance,
      .extended = {p.extended[0], p.extended[1], p.extended[2]},
      .positions = sim_bits(s->state->render.packets[PACKET_REPLICATION][1], 0, 4) + 1,
   };
   intelsim_prepare_vertices(&draw);
   if (!reaches_clipper(s)) {
      draw.shared.raster = (sim_raster_state){.discard = true, .viewport_count = 1, .samples = 1};
   } else {
      read_rasterisation(&draw);
      intelsim_prepare_pixels(&draw);
   }
   check_depth_range_change(s);
   intelsim_note_work(s);
   run_draw(&draw);
}
