/* The pixel stage: starts a wave for each batch of quads, and takes its exports through the depth
 * and colour blocks.
 */
#include <stdio.h>

#include "amd/sim/draw.h"

/* The bits of SPI_PS_INPUT_ENA, in the order of their VGPRs. */
enum {
   INPUT_PERSPECTIVE_SAMPLE,
   INPUT_PULL_MODEL = 3,
   INPUT_LINEAR_SAMPLE,
   INPUT_LINE_STIPPLE = 7,
   INPUT_X,
   INPUT_Y,
   INPUT_Z,
   INPUT_W,
   INPUT_FRONT_FACE,
   INPUT_ANCILLARY,
   INPUT_COVERAGE,
   INPUT_FIXED_POSITION,
   INPUT_COUNT,
};

#define PERSPECTIVE_INPUTS 0x0fu
#define INTERPOLATED_INPUTS 0xffu

typedef uint32_t lane_words[SIM_MAX_LANES];

static unsigned
input_vgprs(unsigned input)
{
   return input == INPUT_PULL_MODEL ? 3 : input < INPUT_LINE_STIPPLE ? 2 : 1;
}

/* NULL stands for the centres, which are all that one sample has. */
static const sim_positions *
locate(const sim_fragments *fragments, sim_location location, sim_positions *positions)
{
   if (location == SIM_AT_CENTRE || fragments->samples == 1)
      return NULL;
   sim_fragments_positions(fragments, location, positions);
   return positions;
}

static void
load_position(const amdsim_draw *draw, const sim_fragments *fragments, unsigned input,
              uint32_t *values)
{
   static const sim_location locations[4] = {SIM_AT_CENTRE, SIM_AT_CENTROID, SIM_AT_SAMPLE};
   sim_positions room;
   const sim_positions *at =
      locate(fragments, locations[sim_bits(draw->barycentric_control, 16, 2)], &room);
   if (input == INPUT_Z) {
      sim_fragments_depth(fragments, at, values);
   } else if (input == INPUT_W) {
      sim_fragments_evaluate(fragments, &fragments->primitive->inverse_w, at, values);
      for (unsigned lane = 0; lane < 4 * fragments->quad_count; lane++)
         values[lane] = util_float_bits(1 / util_bits_float(values[lane]));
   } else {
      sim_fragments_evaluate(fragments, &(sim_plane){input == INPUT_X, input == INPUT_Y}, at,
                             values);
   }
}

static uint32_t
integer_input(const amdsim_draw *draw, const sim_fragments *fragments, unsigned input,
              unsigned lane)
{
   const sim_primitive *primitive = fragments->primitive;
   switch (input) {
   case INPUT_FRONT_FACE:
      return sim_bits(draw->barycentric_control, 24, 1)
                ? primitive->front_facing
                : util_float_bits(primitive->front_facing ? 1 : -1);
   case INPUT_ANCILLARY: return fragments->sample << 8 | primitive->layer << 16;
   /* It is the whole pixel's, even when each sample is shaded. */
   case INPUT_COVERAGE:
      return draw->coverage_after_test || !fragments->coverage[lane]
                ? fragments->coverage[lane]
                : fragments->rasterized[lane] & draw->draw.raster.sample_mask;
   default:
      return (fragments->x[lane / 4] + lane % 2) | (fragments->y[lane / 4] + lane / 2 % 2) << 16;
   }
}

static void
load_input(const amdsim_draw *draw, const sim_fragments *fragments, unsigned input,
           lane_words *vgprs)
{
   static const sim_location locations[] = {SIM_AT_SAMPLE, SIM_AT_CENTRE, SIM_AT_CENTROID};
   const sim_primitive *primitive = fragments->primitive;
   sim_positions room;
   if (input == INPUT_PULL_MODEL) {
      for (unsigned i = 0; i < 3; i++) {
         sim_fragments_evaluate(
            fragments, i < 2 ? &primitive->perspective[i] : &primitive->inverse_w, NULL, vgprs[i]);
      }
   } else if (input < INPUT_LINE_STIPPLE) {
      sim_fragments_barycentrics(fragments, input < INPUT_LINEAR_SAMPLE,
                                 locate(fragments, locations[input % 4], &room), vgprs[0],
                                 vgprs[1]);
   } else if (input <= INPUT_W) {
      load_position(draw, fragments, input, vgprs[0]);
   } else {
      for (unsigned lane = 0; lane < 4 * fragments->quad_count; lane++)
         vgprs[0][lane] = integer_input(draw, fragments, input, lane);
   }
}

/* Only covered pixels start active: a shader that needs helper lanes turns them on itself. */
static bool
run_shader(const amdsim_draw *draw, amdsim_group *group, const sim_fragments *fragments)
{
   const amdsim_program *program = &draw->pixel;
   group->primitive = fragments->primitive;
   group->exports.launched = sim_fragments_lanes(fragments);
   group->statistics.pixels += (unsigned)__builtin_popcountll(group->exports.launched);

   amdsim_wave *wave = amdsim_start_wave(group, 0, group->worker, group->exports.launched);
   wave->sgprs[program->launch.user_sgprs] = AMDSIM_PRIMITIVE_MASK;
   if (program->gets_scratch_offset)
      wave->sgprs[program->launch.user_sgprs + 1] = wave->scratch_offset;

   lane_words *vgprs = (lane_words *)wave->vgprs;
   for (uint64_t left = draw->inputs_placed; left;) {
      unsigned input = util_take_bit(&left);
      /* Drivers enable the stipple coordinate only as the cheapest input that avoids a hang. */
      if ((draw->inputs_enabled >> input & 1) && input != INPUT_LINE_STIPPLE)
         load_input(draw, fragments, input, vgprs);
      vgprs += input_vgprs(input);
   }
   return amdsim_run_lone_wave(group);
}

/* Scaling by 2^112 moves the exponent's bias, and makes denormals normal. */
static ALWAYS_INLINE uint32_t
widen_half(uint32_t half)
{
   uint32_t magnitude = (half & 0x7fff) << 13;
   uint32_t finite = util_float_bits(util_bits_float(magnitude) * 0x1p112f);
   return (half & 0x8000) << 16 | (magnitude >= 0x0f800000 ? magnitude | 0x7f800000 : finite);
}

VECTORISED static void
widen(amdsim_export_format format, const uint32_t *restrict pairs, unsigned shift,
      uint32_t *restrict values)
{
   if (format == EXPORT_FLOAT16) {
      for (unsigned lane = 0; lane < SIM_MAX_LANES; lane++)
         values[lane] = widen_half(pairs[lane] >> shift);
      return;
   }
   for (unsigned lane = 0; lane < SIM_MAX_LANES; lane++) {
      uint16_t bits = (uint16_t)(pairs[lane] >> shift);
      int32_t value = format == EXPORT_SNORM16 || format == EXPORT_SINT16 ? (int16_t)bits : bits;
      values[lane] = format == EXPORT_UNORM16   ? util_float_bits((float)value / UINT16_MAX)
                     : format == EXPORT_SNORM16 ? util_float_bits((float)value / INT16_MAX)
                                                : (uint32_t)value;
   }
}

/* An export as four channels of 32 bits. Those that its format lacks are NULL. */
typedef struct unpacked {
   const uint32_t *channels[4];
   lane_words room[4];
} unpacked;

static bool
is_compressed(amdsim_export_format format)
{
   return format >= EXPORT_FLOAT16 && format <= EXPORT_SINT16;
}

static void
unpack(const amdsim_exports *exports, unsigned target, amdsim_export_format format, unpacked *out)
{
   static const uint8_t narrow[] = {
      0, [EXPORT_32_R] = 0x1, [EXPORT_32_GR] = 0x3, [EXPORT_32_AR] = 0x9};
   unsigned present = format < ARRAY_SIZE(narrow) ? narrow[format] : 0xf;
   for (unsigned i = 0; i < 4; i++) {
      unsigned source = is_compressed(format) ? i / 2 : format == EXPORT_32_AR ? i != 0 : i;
      out->channels[i] = out->room[i];
      if (!(present >> i & 1))
         out->channels[i] = NULL;
      else if (!(exports->channels[target] >> source & 1))
         amdsim_fill(out->room[i], SIM_MAX_LANES, POISON_VGPR);
      else if (is_compressed(format))
         widen(format, exports->values[target][source], i % 2 * 16, out->room[i]);
      else
         out->channels[i] = exports->values[target][source];
   }
}

static void
unpack_color(const amdsim_draw *draw, const amdsim_group *group, unsigned index, unpacked *out)
{
   unpack(&group->exports, EXPORT_MRT0 + index, sim_bits(draw->color_formats, 4 * index, 4), out);
}

static bool
check_reach(amdsim_group *group, const char *target, bool within_memory)
{
   if (!within_memory) {
      snprintf(group->fault, sizeof(group->fault),
               "pixel (%u,%u) of the %s target is past the end of its buffer", group->id[0],
               group->id[1], target);
   }
   return within_memory;
}

/* The render backends take turns in a pattern of screen tiles. */
static unsigned
backend_of(const sim_fragments *fragments)
{
   unsigned backend = fragments->x[0] / SIM_TILE_SIZE % 4 + fragments->y[0] / SIM_TILE_SIZE % 4 * 4;
   return AMDSIM_ENABLED_BACKENDS >> backend & 1 ? backend : backend % 4;
}

static bool
test(const amdsim_draw *draw, amdsim_group *group, sim_fragments *fragments, const uint32_t *depth,
     const uint32_t *reference)
{
   if (draw->tests &&
       !check_reach(group, "depth or stencil",
                    sim_test_depth_stencil(&draw->depth_stencil, fragments, depth, reference)))
      return false;
   if (draw->counts_samples)
      group->statistics.passed_samples[backend_of(fragments)] += sim_fragments_count(fragments);
   return true;
}

/* MRTZ holds the depth, the stencil reference, the sample mask and an alpha, in that order. */
static bool
finish_coverage(const amdsim_draw *draw, amdsim_group *group, sim_fragments *fragments)
{
   unpacked z, color;
   unpack(&group->exports, EXPORT_MRTZ, draw->depth_format, &z);
   if (draw->pixel.interface.may_discard)
      sim_fragments_keep(fragments, group->exports.valid);
   if (draw->exports_mask)
      sim_fragments_mask(fragments, z.channels[2]);
   if (draw->alpha_to_coverage) {
      unpack_color(draw, group, 0, &color);
      const uint32_t *alpha = (draw->exports_coverage_alpha ? &z : &color)->channels[3];
      if (alpha)
         sim_fragments_alpha_to_coverage(fragments, alpha);
   }
   return draw->tests_early ||
          test(draw, group, fragments, draw->exports_depth ? z.channels[0] : NULL,
               draw->exports_stencil ? z.channels[1] : NULL);
}

static bool
write_colors(const amdsim_draw *draw, amdsim_group *group, const sim_fragments *fragments)
{
   for (const amdsim_color *color = draw->colors; color < draw->colors + draw->color_count;
        color++) {
      unpacked first, second;
      unpack_color(draw, group, color->export, &first);
      if (color->dual_source)
         unpack_color(draw, group, 1, &second);
      if (!check_reach(group, "colour",
                       sim_write_color(&color->state, fragments, first.channels,
                                       color->dual_source ? second.channels : NULL)))
         return false;
   }
   return true;
}

static bool
shade_fragments(void *context, unsigned worker, sim_fragments *fragments)
{
   const amdsim_draw *draw = context;
   amdsim_group *group = amdsim_begin_group(draw->engine, worker, &draw->pixel.launch);
   if (!group)
      return false;
   group->id[0] = fragments->x[0];
   group->id[1] = fragments->y[0];

   if (draw->resolves) {
      return check_reach(group, "resolved",
                         sim_resolve_color(&draw->colors[0].state.target,
                                           &draw->colors[1].state.target, fragments));
   }
   if (draw->tests_early && !test(draw, group, fragments, NULL, NULL))
      return false;
   if (!draw->runs_pixel_shader ||
       (draw->tests_early && draw->tests && !sim_fragments_compact(fragments)))
      return true;
   return run_shader(draw, group, fragments) && finish_coverage(draw, group, fragments) &&
          write_colors(draw, group, fragments);
}

static amdsim_attribute
read_attribute(const amdsim_draw *draw, unsigned index, uint32_t shared)
{
   static const uint8_t constants[4] = {0x0, 0x8, 0x7, 0xf};
   uint32_t control = amdsim_state(draw, SPI_PS_INPUT_CNTL_0 + 4 * index);
   amdsim_check_bits(draw->cp, "SPI_PS_INPUT_CNTL (16-bit attributes or wrapping)", control,
                     ~0x2073fu, 0);
   bool flat = sim_bits(control, 10, 1) && sim_bits(shared, 0, 1);
   amdsim_attribute attribute = {
      .kind = sim_bits(control, 5, 1) ? flat ? ATTRIBUTE_PER_VERTEX : ATTRIBUTE_CONSTANT
              : flat                  ? ATTRIBUTE_FLAT
                                      : ATTRIBUTE_SMOOTH,
      .parameter = (uint8_t)sim_bits(control, 0, 5),
      .ones = constants[sim_bits(control, 8, 2)],
      .is_sprite = sim_bits(control, 17, 1) && sim_bits(shared, 1, 1),
   };
   if (attribute.kind != ATTRIBUTE_CONSTANT &&
       attribute.parameter * 4u >= draw->draw.varying_count) {
      amdsim_packet_fault(draw->cp, "attribute %u is parameter %u, which is not exported", index,
                          attribute.parameter);
   }
   return attribute;
}

static void
read_inputs(amdsim_draw *draw)
{
   amdsim_interface *interface = &draw->pixel.interface;
   uint32_t enabled = draw->inputs_enabled = amdsim_state(draw, SPI_PS_INPUT_ENA);
   draw->inputs_placed = sim_bits(amdsim_state(draw, SPI_PS_INPUT_ADDR), 0, INPUT_COUNT);
   draw->barycentric_control = amdsim_state(draw, SPI_BARYC_CNTL);
   amdsim_check_bits(draw->cp, "SPI_PS_INPUT_ENA (not in SPI_PS_INPUT_ADDR)", enabled,
                     ~draw->inputs_placed, 0);
   if (!(enabled & (enabled >> INPUT_W & 1 ? PERSPECTIVE_INPUTS : INTERPOLATED_INPUTS)))
      amdsim_packet_fault(draw->cp, "SPI_PS_INPUT_ENA 0x%x lacks barycentrics: a hang", enabled);

   unsigned vgprs = 0;
   for (uint64_t left = draw->inputs_placed & util_mask(util_log2(enabled) + 1); left;)
      vgprs += input_vgprs(util_take_bit(&left));
   if (vgprs > draw->pixel.launch.private_vgprs)
      amdsim_packet_fault(draw->cp, "the pixel shader has no room for %u input VGPRs", vgprs);

   interface->sprite_control = amdsim_state(draw, SPI_INTERP_CONTROL_0);
   interface->attribute_count = sim_bits(amdsim_state(draw, SPI_PS_IN_CONTROL), 0, 6);
   if (interface->attribute_count > AMDSIM_MAX_ATTRIBUTES)
      amdsim_packet_fault(draw->cp, "NUM_INTERP is %u", interface->attribute_count);
   for (unsigned i = 0; i < interface->attribute_count; i++)
      interface->attributes[i] = read_attribute(draw, i, interface->sprite_control);
}

/* RADV lowers the shading rate where every pixel of a primitive gets the same result anyway. */
static void
check_shading_rate(const amdsim_draw *draw)
{
   const amdsim_interface *interface = &draw->pixel.interface;
   bool varies = draw->inputs_enabled &
                 ~(INTERPOLATED_INPUTS | 1u << INPUT_FRONT_FACE | 1u << INPUT_ANCILLARY);
   for (unsigned i = 0; i < interface->attribute_count; i++)
      varies |=
         interface->attributes[i].kind == ATTRIBUTE_SMOOTH || interface->attributes[i].is_sprite;
   if (varies) {
      amdsim_check_bits(draw->cp, "DB_VRS_OVERRIDE_CNTL (coarse shading)",
                        amdsim_state(draw, DB_VRS_OVERRIDE_CNTL), 0xf0, 0);
   }
}

static void
check_color_format(const amdsim_draw *draw, const amdsim_color *color)
{
   amdsim_export_format format = sim_bits(draw->color_formats, 4 * color->export, 4);
   bool gives_integers = format == EXPORT_UINT16 || format == EXPORT_SINT16;
   if (format == EXPORT_ZERO ||
       (is_compressed(format) && gives_integers != sim_format_is_integer(&color->surface.format)) ||
       (color->dual_source && sim_bits(draw->color_formats, 4, 4) != format)) {
      amdsim_packet_fault(draw->cp, "SPI_SHADER_COL_FORMAT 0x%x does not suit the target of MRT%u",
                          draw->color_formats, color->export);
   }
}

static void
read_exports(amdsim_draw *draw)
{
   amdsim_interface *interface = &draw->pixel.interface;
   draw->color_formats = amdsim_state(draw, SPI_SHADER_COL_FORMAT);
   draw->depth_format = sim_bits(amdsim_state(draw, SPI_SHADER_Z_FORMAT), 0, 4);
   for (unsigned target = EXPORT_MRT0; target <= EXPORT_MRTZ; target++) {
      unsigned format =
         target == EXPORT_MRTZ ? draw->depth_format : sim_bits(draw->color_formats, 4 * target, 4);
      if (format > EXPORT_32_ABGR)
         amdsim_packet_fault(draw->cp, "export format %u is reserved", format);
      if (format && target != EXPORT_MRTZ && interface->allowed != util_mask(target))
         amdsim_packet_fault(draw->cp, "SPI_SHADER_COL_FORMAT has a hole: a hang");
      interface->allowed |= (uint64_t)(format != EXPORT_ZERO) << target;
      interface->compressed |= (uint64_t)is_compressed(format) << target;
   }
   if (interface->allowed)
      interface->allowed |= 1u << EXPORT_NULL;
   else if (interface->may_discard)
      amdsim_packet_fault(draw->cp, "with no export format, the hardware misses discards");

   for (unsigned i = 0; i < draw->color_count; i++)
      check_color_format(draw, &draw->colors[i]);
   unsigned format = draw->depth_format;
   if ((draw->exports_depth && (format == EXPORT_ZERO || is_compressed(format))) ||
       (draw->exports_stencil && format != EXPORT_32_GR && format < EXPORT_FLOAT16) ||
       (draw->exports_coverage_alpha && format < EXPORT_32_AR) ||
       (draw->exports_mask && format < EXPORT_FLOAT16))
      amdsim_packet_fault(draw->cp, "SPI_SHADER_Z_FORMAT %u lacks what the depth block takes",
                          format);
}

void
amdsim_read_pixel_stage(amdsim_draw *draw)
{
   uint32_t control = amdsim_state(draw, DB_SHADER_CONTROL);
   draw->exports_depth = sim_bits(control, 0, 1);
   draw->exports_stencil = sim_bits(control, 1, 1);
   draw->pixel.interface.may_discard = sim_bits(control, 6, 1);
   draw->exports_coverage_alpha = sim_bits(control, 7, 1);
   draw->exports_mask = sim_bits(control, 8, 1);
   draw->alpha_to_coverage =
      sim_bits(amdsim_state(draw, DB_ALPHA_TO_MASK), 0, 1) && !sim_bits(control, 11, 1);
   draw->coverage_after_test = sim_bits(control, 23, 1);

   /* The depth block runs a shader only for what it can see of it, unless EXEC_ON_NOOP is set. */
   bool affects_tests = draw->exports_depth || draw->exports_stencil || draw->exports_mask ||
                        draw->pixel.interface.may_discard || draw->alpha_to_coverage;
   draw->runs_pixel_shader = !draw->draw.raster.discard && !draw->resolves &&
                             (draw->color_count || affects_tests || sim_bits(control, 10, 1));
   draw->tests_early = !draw->runs_pixel_shader || sim_bits(control, 12, 1) ||
                       (sim_bits(control, 4, 1) && !affects_tests);

   bool wave32 = sim_bits(amdsim_state(draw, SPI_PS_IN_CONTROL), 15, 1);
   draw->draw.max_quads = wave32 ? SIM_MAX_QUADS / 2 : SIM_MAX_QUADS;
   draw->draw.shade_fragments = shade_fragments;
   if (!draw->runs_pixel_shader)
      return;
   amdsim_read_program(draw, &draw->pixel, STAGE_PIXEL, SPI_SHADER_PGM_LO_PS, wave32);
   read_inputs(draw);
   check_shading_rate(draw);
   read_exports(draw);
}
