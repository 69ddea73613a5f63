/* Pixel threads. After r0 come a register that describes each 16 channels' quads, and then for each
 * 16 their barycentrics, depth, w, position offsets and coverage. The constants and the attributes'
 * plane equations start at a register that the state names.
 */
#include <stdio.h>

#include "intel/sim/draw.h"
#include "intel/sim/message.h"

#define GROUP_CHANNELS 16
#define BARYCENTRIC_MODES 6
#define FIRST_LINEAR_MODE 3
#define SWIZZLED_ATTRIBUTES 16
#define ALL_COMPONENTS 3

enum {
   FORCE_OFF = 1,
   FORCE_ON = 2,
   TESTS_NORMAL = 0,
   TESTS_BEFORE_SHADER = 2,
   COVERAGE_NONE = 0,
   COVERAGE_AFTER_TESTS = 3,
   LOCATION_CENTROID = 2,
   LOCATION_SAMPLE = 3,
};

enum {
   CONSTANT_0000,
   CONSTANT_0001,
   CONSTANT_1111,
   CONSTANT_PRIMITIVE_ID,
};

enum {
   INTERPOLATE_SHARED_OFFSET,
   INTERPOLATE_SAMPLE,
   INTERPOLATE_CENTROID,
   INTERPOLATE_OWN_OFFSETS,
};

static void
prepare_attribute(intelsim_draw *draw, unsigned index, intelsim_attribute *attribute)
{
   intelsim_streamer *s = draw->streamer;
   const uint32_t *setup = draw->state->packets[PACKET_SBE];
   uint32_t detail = index;
   if (index < SWIZZLED_ATTRIBUTES && sim_bits(setup[1], 21, 1))
      detail = intelsim_require_packet(s, PACKET_SBE_SWIZ)[1 + index / 2] >> index % 2 * 16;
   if (sim_bits(detail, 6, 2) ||
       sim_bits(setup[4 + index / 16], index % 16 * 2, 2) != ALL_COMPONENTS)
      intelsim_refuse(s, "attribute %u is partial or two-sided, which is not simulated", index);

   *attribute = (intelsim_attribute){
      .source = 8 * sim_bits(setup[1], 5, 6) + 4 * sim_bits(detail, 0, 5),
      .overridden = (uint8_t)sim_bits(detail, 12, 4),
      .constant = (uint8_t)sim_bits(detail, 9, 2),
      .flat = sim_bits(setup[3], index, 1),
      .sprite = sim_bits(setup[2], index, 1),
   };
   if (sim_bits(setup[1], 16, 4) && sim_bits(setup[1], 0, 5) == index) {
      attribute->overridden = (uint8_t)sim_bits(setup[1], 16, 4);
      attribute->constant = CONSTANT_PRIMITIVE_ID;
   }
   bool is_read = sim_bits(detail, 0, 5) < 2 * sim_bits(setup[1], 11, 5);
   if (!is_read && attribute->overridden != 0xf && !attribute->sprite)
      intelsim_refuse(s, "attribute %u is beyond what 3DSTATE_SBE reads of the URB", index);
   if (attribute->source + 4 > MAX_ENTRY_DWORDS)
      intelsim_refuse(s, "attribute %u is beyond any URB entry", index);
   draw->shared.varying_count = MAX2(draw->shared.varying_count, attribute->source + 4);
}

static void
prepare_attributes(intelsim_draw *draw, bool enabled)
{
   intelsim_pixel_stage *stage = &draw->pixel;
   uint32_t setup = intelsim_require_packet(draw->streamer, PACKET_SBE)[1];
   stage->attribute_count = enabled ? sim_bits(setup, 22, 6) : 0;
   stage->flips_sprites = sim_bits(setup, 20, 1);
   if (stage->attribute_count > MAX_ATTRIBUTES || (stage->attribute_count && setup >> 28 != 3))
      intelsim_refuse(draw->streamer,
                      "3DSTATE_SBE needs at most 32 attributes, and a forced range");
   for (unsigned i = 0; i < stage->attribute_count; i++)
      prepare_attribute(draw, i, &stage->attributes[i]);
}

static unsigned
payload_registers(const intelsim_pixel_stage *stage, unsigned width)
{
   unsigned vectors = 2 * (unsigned)__builtin_popcount(stage->barycentrics) + stage->reads_depth +
                      stage->reads_w + (stage->coverage_mode != COVERAGE_NONE);
   return 1 + DIV_ROUND_UP(width, GROUP_CHANNELS) * (1 + (stage->offset_mode != 0)) +
          vectors * width / 8;
}

/* A width that is alone, and always 8, has kernel 0. Otherwise 32 has kernel 1, and 16 kernel 2. */
static void
prepare_widths(intelsim_draw *draw, const uint32_t *shader)
{
   static const uint8_t pointers[] = {1, 8, 10};
   intelsim_pixel_stage *stage = &draw->pixel;
   unsigned enabled = sim_bits(shader[6], 0, PIXEL_WIDTHS);
   if (!enabled)
      intelsim_refuse(draw->streamer, "the pixel shader has no width enabled");
   FOR_CHANNELS(i, enabled)
   {
      unsigned kernel = i && !util_is_power_of_two(enabled) ? PIXEL_WIDTHS - (unsigned)i : 0;
      unsigned first = sim_bits(shader[7], 16 - 8 * kernel, 7);
      unsigned data = stage->pushed.registers + 2 * stage->attribute_count;
      if (data && (first < payload_registers(stage, 8u << i) || first + data > GRF_COUNT))
         intelsim_refuse(draw->streamer, "a pixel thread's payload does not fit its registers");
      stage->widths[i].enabled = true;
      stage->widths[i].first_register = first;
      stage->widths[i].launch = intelsim_stage_launch(draw, STAGE_PIXEL);
      stage->widths[i].launch.entry = shader[pointers[kernel]] & ~63u;
      draw->shared.max_quads = 2u << i;
   }
}

/* The hardware starts no thread whose results it believes that nothing needs. */
static bool
dispatches_threads(const intelsim_draw *draw, uint32_t windower, uint32_t extra, uint32_t blend)
{
   const intelsim_pixel_stage *stage = &draw->pixel;
   unsigned force = sim_bits(windower, 19, 2);
   if (!(extra >> 31) || force)
      return extra >> 31 && force == FORCE_ON;
   bool colors = sim_bits(blend, 30, 1) && !sim_bits(extra, 30, 1);
   bool masks = stage->kills || stage->writes_mask || blend >> 31;
   return colors || masks || sim_bits(extra, 2, 1) ||
          (draw->output.tests && (stage->writes_depth || stage->writes_stencil));
}

/* The rectangle counts blocks of the control surface. */
static void
prepare_fast_clear(intelsim_draw *draw)
{
   sim_raster_state *raster = &draw->shared.raster;
   if (raster->samples == 1)
      intelsim_refuse(draw->streamer, "fast clears are not simulated: ANV needs INTEL_DEBUG=nofc");
   draw->pixel.fast_clear = true;
   raster->viewports[0].scale[0] = raster->samples == 8 ? 2 : 8;
   raster->viewports[0].scale[1] = 2;
}

static void
prepare_shader(intelsim_draw *draw, uint32_t windower, uint32_t extra)
{
   const uint32_t coarse_or_planes = 1u << 4 | 0x1fu << 18;
   intelsim_streamer *s = draw->streamer;
   intelsim_pixel_stage *stage = &draw->pixel;
   const uint32_t *shader = intelsim_require_packet(s, PACKET_PS);
   stage->barycentrics = sim_bits(windower, 11, BARYCENTRIC_MODES);
   stage->depth_location = sim_bits(windower, 17, 2);
   stage->coverage_mode = sim_bits(extra, 0, 2);
   stage->pulls_barycentrics = sim_bits(extra, 3, 1);
   stage->per_sample = draw->shared.raster.per_sample = sim_bits(extra, 6, 1);
   stage->reads_w = sim_bits(extra, 23, 1);
   stage->reads_depth = sim_bits(extra, 24, 1);
   stage->runs_helpers = sim_bits(shader[3], 30, 1);
   stage->offset_mode = sim_bits(shader[6], 3, 2);
   if ((extra & coarse_or_planes) || sim_bits(shader[6], 6, 2))
      intelsim_refuse(s, "coarse pixels, plane coefficients and resolves are not simulated");
   if (stage->barycentrics >> FIRST_LINEAR_MODE &&
       !sim_bits(draw->state->packets[PACKET_CLIP][2], 8, 1))
      intelsim_refuse(s, "linear barycentrics must be enabled in 3DSTATE_CLIP too");

   if (sim_bits(shader[6], 8, 1))
      prepare_fast_clear(draw);
   if (sim_bits(shader[6], 11, 1))
      intelsim_load_constants(draw, STAGE_PIXEL, &stage->pushed);
   prepare_attributes(draw, sim_bits(extra, 8, 1));
   prepare_widths(draw, shader);
   intelsim_prepare_blending(draw);
}

void
intelsim_prepare_pixels(intelsim_draw *draw)
{
   intelsim_streamer *s = draw->streamer;
   intelsim_pixel_stage *stage = &draw->pixel;
   uint32_t windower = intelsim_require_packet(s, PACKET_WM)[1];
   uint32_t extra = intelsim_require_packet(s, PACKET_PS_EXTRA)[1];
   uint32_t blend = extra >> 31 ? intelsim_require_packet(s, PACKET_PS_BLEND)[1] : 0;
   stage->writes_stencil = sim_bits(extra, 5, 1);
   stage->writes_depth = sim_bits(extra, 26, 2);
   stage->kills = sim_bits(extra, 28, 1);
   stage->writes_mask = sim_bits(extra, 29, 1);
   stage->runs_shader = dispatches_threads(draw, windower, extra, blend);
   if (stage->runs_shader)
      prepare_shader(draw, windower, extra);
   else
      stage->widths[0].launch = intelsim_new_launch(s, STAGE_PIXEL);

   unsigned order = sim_bits(windower, 21, 2);
   bool waits = stage->kills || stage->writes_mask || stage->writes_depth ||
                stage->writes_stencil || draw->output.alpha_to_coverage;
   stage->tests_early =
      !stage->runs_shader || order == TESTS_BEFORE_SHADER || (order == TESTS_NORMAL && !waits);
}

/* NULL stands for the centres. */
static const sim_positions *
locate(const intelsim_pixel_stage *stage, const sim_fragments *fragments, sim_location location,
       sim_positions *positions)
{
   if (location == SIM_AT_CENTRE || fragments->samples == 1)
      return NULL;
   sim_fragments_positions(fragments, stage->per_sample ? SIM_AT_SAMPLE : location, positions);
   return positions;
}

static sim_location
decode_location(unsigned code)
{
   return code == LOCATION_SAMPLE     ? SIM_AT_SAMPLE
          : code == LOCATION_CENTROID ? SIM_AT_CENTROID
                                      : SIM_AT_CENTRE;
}

/* Writes a thread's payload, a value at a time. `next` is in the first 16 channels' part. */
typedef struct payload_writer {
   uint8_t *next;
   size_t channels, part_size;
} payload_writer;

/* Several values alternate by groups of eight channels. */
static void
put_vectors(payload_writer *w, uint32_t values[][SIM_MAX_LANES], size_t count)
{
   for (size_t first = 0; first < w->channels; first += 8) {
      uint8_t *part = w->next + first / GROUP_CHANNELS * w->part_size;
      for (size_t i = 0; i < count; i++)
         memcpy(part + (first / 8 % 2 * count + i) * REG_SIZE, &values[i][first], REG_SIZE);
   }
   w->next += count * MIN2(w->channels, GROUP_CHANNELS) * sizeof(uint32_t);
}

static void
put_offsets(payload_writer *w, const sim_positions *positions, unsigned lanes)
{
   for (size_t i = 0; i < lanes; i++) {
      uint8_t *pair = w->next + i / GROUP_CHANNELS * w->part_size + i % GROUP_CHANNELS * 2;
      pair[0] = positions ? (uint8_t)(positions->x[i] * 16) : 8;
      pair[1] = positions ? (uint8_t)(positions->y[i] * 16) : 8;
   }
   w->next += REG_SIZE;
}

static void
write_vectors(const intelsim_draw *draw, const sim_fragments *f, payload_writer *w)
{
   const intelsim_pixel_stage *stage = &draw->pixel;
   uint32_t values[2][SIM_MAX_LANES] = {0};
   unsigned lanes = 4 * f->quad_count;
   sim_positions storage;
   FOR_CHANNELS(mode, stage->barycentrics)
   {
      sim_fragments_barycentrics(f, mode < FIRST_LINEAR_MODE,
                                 locate(stage, f, mode % FIRST_LINEAR_MODE, &storage), values[0],
                                 values[1]);
      put_vectors(w, values, 2);
   }

   const sim_positions *at = locate(stage, f, decode_location(stage->depth_location), &storage);
   if (stage->reads_depth) {
      sim_fragments_depth(f, at, values[0]);
      put_vectors(w, values, 1);
   }
   if (stage->reads_w) {
      sim_fragments_evaluate(f, &f->primitive->inverse_w, at, values[0]);
      for (unsigned i = 0; i < lanes; i++)
         values[0][i] = util_float_bits(1 / util_bits_float(values[0][i]));
      put_vectors(w, values, 1);
   }
   if (stage->offset_mode)
      put_offsets(w, locate(stage, f, decode_location(stage->offset_mode), &storage), lanes);
   if (stage->coverage_mode != COVERAGE_NONE) {
      for (unsigned i = 0; i < lanes; i++) {
         values[0][i] = stage->coverage_mode == COVERAGE_AFTER_TESTS
                           ? f->coverage[i]
                           : f->rasterized[i] & draw->shared.raster.sample_mask;
      }
      put_vectors(w, values, 1);
   }
}

static void
describe_quads(const sim_fragments *f, unsigned first_quad, uint32_t lit, uint8_t *reg)
{
   const sim_primitive *primitive = f->primitive;
   memset(reg, 0, REG_SIZE);
   eu_set_dword(reg, 0, f->sample * 0x1111);
   eu_set_dword(reg, 1,
                (uint32_t)!primitive->front_facing << 15 | (primitive->layer & 0x7ff) << 16 |
                   primitive->viewport << 27);
   for (unsigned quad = first_quad; quad < MIN2(first_quad + 4, f->quad_count); quad++)
      eu_set_dword(reg, 2 + quad - first_quad, f->x[quad] | (uint32_t)f->y[quad] << 16);
   eu_set_dword(reg, 7, sim_bits(lit, 4 * first_quad, GROUP_CHANNELS) * 0x10001);
}

/* A plane is the change towards the second vertex, that towards the third, a gap, and the start. */
static void
write_plane(const intelsim_pixel_stage *stage, const intelsim_attribute *attribute,
            const sim_primitive *primitive, unsigned c, uint32_t plane[4])
{
   const uint32_t one = util_float_bits(1);
   bool is_point = primitive->shape == SIM_SHAPE_POINT;
   plane[0] = plane[1] = plane[2] = 0;
   if (attribute->sprite && is_point) {
      bool flipped = c == 1 && stage->flips_sprites;
      if (c < 2)
         plane[c] = flipped ? util_float_bits(-1) : one;
      plane[3] = c == 3 || flipped ? one : 0;
   } else if (attribute->overridden >> c & 1) {
      const uint32_t constants[] = {[CONSTANT_0001] = c == 3 ? one : 0,
                                    [CONSTANT_1111] = one,
                                    [CONSTANT_PRIMITIVE_ID] = primitive->id};
      plane[3] = constants[attribute->constant];
   } else if (attribute->flat || is_point) {
      plane[3] = primitive->provoking->varyings[attribute->source + c];
   } else {
      plane[3] = primitive->vertices[0]->varyings[attribute->source + c];
      for (unsigned i = 0; i < 2; i++) {
         uint32_t value = primitive->vertices[1 + i]->varyings[attribute->source + c];
         plane[i] = util_float_bits(util_bits_float(value) - util_bits_float(plane[3]));
      }
   }
}

static void
write_payload(const intelsim_draw *draw, unsigned size, const sim_fragments *f, uint32_t lit,
              eu_thread *thread)
{
   const intelsim_pixel_stage *stage = &draw->pixel;
   unsigned width = 8u << size, parts = DIV_ROUND_UP(width, GROUP_CHANNELS);
   for (unsigned part = 0; part < parts; part++)
      describe_quads(f, 4 * part, lit, eu_register(thread, 1 + part));
   payload_writer writer = {eu_register(thread, 1 + parts), width,
                            (size_t)(payload_registers(stage, GROUP_CHANNELS) - 2) * REG_SIZE};
   write_vectors(draw, f, &writer);

   uint8_t *next = eu_register(thread, stage->widths[size].first_register);
   memcpy(next, stage->pushed.data, (size_t)stage->pushed.registers * REG_SIZE);
   next += (size_t)stage->pushed.registers * REG_SIZE;
   for (unsigned i = 0; i < 4 * stage->attribute_count; i++) {
      uint32_t plane[4];
      write_plane(stage, &stage->attributes[i / 4], f->primitive, i % 4, plane);
      memcpy(next + i * sizeof(plane), plane, sizeof(plane));
   }
}

/* Takes the narrowest thread that holds the quads. */
static bool
run_thread(intelsim_draw *draw, unsigned worker, intelsim_pixels *pixels)
{
   const intelsim_pixel_stage *stage = &draw->pixel;
   const sim_fragments *f = pixels->fragments;
   unsigned size = 0;
   while (!stage->widths[size].enabled || 2u << size < f->quad_count)
      size++;
   eu_group *group =
      intelsim_begin_group(draw->streamer->engine, worker, &stage->widths[size].launch);
   if (!group)
      return false;

   uint32_t lit = (uint32_t)sim_fragments_lanes(f), quads = (uint32_t)util_mask(4 * f->quad_count);
   eu_thread *thread = intelsim_start_thread(group, 0, stage->runs_helpers ? quads : lit);
   eu_set_dword(eu_register(thread, REG_STATE), STATE_DISPATCH_MASK, lit);
   eu_set_dword(eu_register(thread, REG_STATE), STATE_VECTOR_MASK, quads);
   write_payload(draw, size, f, lit, thread);
   group->id[0] = f->x[0];
   group->id[1] = f->y[0];
   group->pixels = pixels;
   bool ok = intelsim_run_group(group);
   group->pixels = NULL;
   return ok;
}

static bool
report_overrun(const intelsim_draw *draw, unsigned worker)
{
   eu_group *group =
      intelsim_begin_group(draw->streamer->engine, worker, &draw->pixel.widths[0].launch);
   if (group)
      snprintf(group->fault, sizeof(group->fault), DEPTH_OVERRUN);
   return false;
}

bool
intelsim_shade_pixels(void *context, unsigned worker, sim_fragments *fragments)
{
   intelsim_draw *draw = context;
   intelsim_pixels pixels = {fragments};
   if (draw->pixel.tests_early) {
      if (draw->output.tests) {
         if (!sim_test_depth_stencil(&draw->output.depth_stencil, fragments, NULL, NULL))
            return report_overrun(draw, worker);
         if (!sim_fragments_compact(fragments))
            return true;
      }
      pixels.passed_samples = sim_fragments_count(fragments);
   }
   bool ok = !draw->pixel.runs_shader || run_thread(draw, worker, &pixels);
   draw->passed_samples[worker].count += pixels.passed_samples;
   return ok;
}

/* Offsets are signed sixteenths of a pixel from its centre. */
static float
offset_position(uint32_t offset)
{
   return 0.5f + (float)util_sign_extend(offset, 4) / 16;
}

static void
interpolation_positions(eu_message *m, const sim_fragments *f, size_t first, sim_positions *at)
{
   unsigned mode = sim_bits(m->descriptor, 12, 2), sample = sim_bits(m->descriptor, 4, 4);
   sim_fragments_positions(f, mode == INTERPOLATE_CENTROID ? SIM_AT_CENTROID : SIM_AT_CENTRE, at);
   for (size_t i = 0; mode != INTERPOLATE_CENTROID && i < m->channels; i++) {
      float *x = &at->x[first + i], *y = &at->y[first + i];
      if (mode == INTERPOLATE_SAMPLE) {
         *x = (float)f->sample_positions[sample % f->samples][0] / 16;
         *y = (float)f->sample_positions[sample % f->samples][1] / 16;
      } else if (mode == INTERPOLATE_SHARED_OFFSET) {
         *x = offset_position(m->descriptor);
         *y = offset_position(m->descriptor >> 4);
      } else {
         *x = offset_position(eu_payload(m, 0)[i]);
         *y = offset_position(eu_payload(m, m->channels / 8)[i]);
      }
   }
}

void
intelsim_interpolate(eu_message *m)
{
   const eu_group *group = m->thread->group;
   if (group->launch.stage != STAGE_PIXEL || !group->launch.draw->pixel.pulls_barycentrics)
      intelsim_fault(m->thread, "3DSTATE_PS_EXTRA does not say that the shader interpolates");
   size_t first = (size_t)sim_bits(m->descriptor, 11, 1) * GROUP_CHANNELS;
   if (m->channels != 8u << sim_bits(m->descriptor, 16, 1) || sim_bits(m->descriptor, 15, 1) ||
       first != m->thread->instr->first_channel)
      intelsim_fault(m->thread, "interpolator message 0x%08x is for other channels", m->descriptor);
   bool has_offsets = sim_bits(m->descriptor, 12, 2) == INTERPOLATE_OWN_OFFSETS;
   intelsim_expect_lengths(m, has_offsets ? m->channels / 4 : 1, m->channels / 4);

   const sim_fragments *f = group->pixels->fragments;
   sim_positions at;
   uint32_t values[2][SIM_MAX_LANES] = {0};
   interpolation_positions(m, f, first, &at);
   sim_fragments_barycentrics(f, !sim_bits(m->descriptor, 14, 1), &at, values[0], values[1]);
   FOR_CHANNELS(i, m->enabled)
   {
      for (size_t axis = 0; axis < 2; axis++)
         eu_set_dword(m->response, (i / 8 * 2 + axis) * 8 + i % 8, values[axis][first + i]);
   }
}
