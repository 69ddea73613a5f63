/* The registers of the fixed-function units: rasterisation, samples, tests and blending. */
#include "amd/hal/amd_graphics.h"

#define CLIP_ZERO_TO_ONE (1u << 19)
#define CLIP_KILL_ALL (1u << 22)
#define CLIP_LINEAR_ATTRIBUTES (1u << 24)
#define CLIP_NO_DEPTH (3u << 26)

#define SETUP_CLOCKWISE (1u << 2)
#define SETUP_POLYGON_MODES (1u << 3 | 1u << 24) /* and a polygon's pieces are kept together */
#define SETUP_BOTH_FACES_AS(type) ((type) << 5 | (type) << 8)
#define SETUP_BIAS_POLYGONS (3u << 11)
#define SETUP_BIAS_POINTS_AND_LINES (1u << 13)
#define SETUP_LAST_PROVOKES (1u << 19)

#define SCAN_MULTISAMPLE (1u << 0)
#define SCAN_SCISSOR (1u << 1)
#define SCAN_ALTERNATE_BACKENDS (1u << 5)
#define SCAN_WALK 0x760201bcu /* the order in which tiles are visited, as stock drivers have it */
#define SCAN_EACH_SAMPLE (1u << 16)
#define SCISSOR_NO_WINDOW_OFFSET (1u << 31)

#define EQAA_USUAL (1u << 16 | 1u << 17 | 1u << 18 | 1u << 20)
#define AA_COVERED_CENTROID_IS_CENTRE (1u << 29)
#define ALPHA_TO_MASK_DITHERED 0x18700u

#define COUNT_NOTHING 1u
#define COUNT_PASSES_EXACTLY (3u << 1 | 1u << 8 | 1u << 24 | 1u << 28)

#define BLEND_SEPARATE_ALPHA (1u << 29)
#define BLEND_ENABLE (1u << 30)
#define BLEND_NO_LOGIC (1u << 31)
#define BLEND_OPT_NOT_BLENDING (6u << 8 | 6u << 24)
#define COLOR_NO_DUAL_QUADS (1u << 0)
#define COLOR_MODE_NORMAL (1u << 4)
#define ROP_COPY 0xccu

#define GUARD_BAND_PIXELS 32767.0f /* what 16 signed bits before the point reach */
#define SUBPIXELS 16.0f

static void
emit_raster(hal_cmd *cmd, const hal_raster *raster)
{
   static const uint32_t topologies[] = {
      [HAL_TOPOLOGY_POINTS] = 1,       [HAL_TOPOLOGY_LINES] = 2,
      [HAL_TOPOLOGY_LINE_STRIP] = 3,   [HAL_TOPOLOGY_TRIANGLES] = 4,
      [HAL_TOPOLOGY_TRIANGLE_FAN] = 5, [HAL_TOPOLOGY_TRIANGLE_STRIP] = 6,
   };
   static const uint32_t polygon_modes[] = {
      [HAL_POLYGON_FILL] = SETUP_BOTH_FACES_AS(2u),
      [HAL_POLYGON_LINE] = SETUP_BOTH_FACES_AS(1u) | SETUP_POLYGON_MODES,
      [HAL_POLYGON_POINT] = SETUP_BOTH_FACES_AS(0u) | SETUP_POLYGON_MODES,
   };
   amd_set_uconfig_reg_indexed(cmd, VGT_PRIMITIVE_TYPE, 1, topologies[raster->topology]);

   uint32_t clip = CLIP_ZERO_TO_ONE | CLIP_LINEAR_ATTRIBUTES |
                   (raster->discard ? CLIP_KILL_ALL : 0) |
                   (raster->no_depth_clip ? CLIP_NO_DEPTH : 0);
   uint32_t setup = (uint32_t)raster->cull_front | (uint32_t)raster->cull_back << 1 |
                    (raster->front_clockwise ? SETUP_CLOCKWISE : 0) |
                    polygon_modes[raster->polygon_mode] |
                    (raster->depth_bias ? SETUP_BIAS_POLYGONS | SETUP_BIAS_POINTS_AND_LINES : 0) |
                    (raster->last_vertex_provokes ? SETUP_LAST_PROVOKES : 0);
   amd_set_context_regs(cmd, PA_CL_CLIP_CNTL, clip, setup);
   amd_set_context_regs(cmd, PA_SU_LINE_CNTL,
                        AMD_PIXEL_SIZE(fminf(fmaxf(raster->line_width, 1), HAL_MAX_LINE_WIDTH)));

   if (raster->depth_bias) {
      uint32_t slope = util_float_bits(raster->bias_slope * SUBPIXELS);
      uint32_t constant = util_float_bits(raster->bias_constant);
      amd_set_context_regs(cmd, PA_SU_POLY_OFFSET_CLAMP, util_float_bits(raster->bias_clamp), slope,
                           constant, slope, constant);
   }
}

/* Vulkan's standard positions, as signed sixteenths from the centre: a digit for x, then y. */
static void
emit_sample_positions(hal_cmd *cmd, uint32_t samples)
{
   uint32_t positions = samples == 4 ? 0x622ae6aeu : 0,
            nearest_first = samples == 4 ? 0x32103210 : 0;
   amd_set_context_regs(cmd, PA_SC_CENTROID_PRIORITY_0, nearest_first, nearest_first);
   for (uint32_t pixel = 0; pixel < 4; pixel++)
      amd_set_context_regs(cmd, PA_SC_AA_SAMPLE_LOCS_PIXEL_X0Y0_0 + 16 * pixel, positions);
}

static void
emit_multisampling(hal_cmd *cmd, const hal_draw_state *state)
{
   const shader_graphics_state *compiled = state->program.state;
   const hal_shader *fragment = state->program.fragment;
   /* Such lines cover whole pixels, however many samples those have. */
   bool whole_pixels =
      state->raster.bresenham_lines && hal_drawn_as(&state->raster) == HAL_POLYGON_LINE;
   uint32_t samples = whole_pixels ? 1 : MAX2(compiled->samples, 1), log = util_log2(samples);
   bool each_sample = log && fragment && amd_get_shader_info(&fragment->info).ps.shades_samples;
   const uint32_t farthest_sample = 6;

   amd_set_context_regs(cmd, PA_SC_MODE_CNTL_0,
                        SCAN_SCISSOR | SCAN_ALTERNATE_BACKENDS | (log ? SCAN_MULTISAMPLE : 0),
                        SCAN_WALK | (each_sample ? SCAN_EACH_SAMPLE : 0));
   amd_set_context_regs(cmd, DB_EQAA,
                        EQAA_USUAL | log | (each_sample ? log << 4 : 0) | log << 8 | log << 12);
   amd_set_context_regs(
      cmd, PA_SC_AA_CONFIG,
      log ? log | farthest_sample << 13 | log << 20 | AA_COVERED_CENTROID_IS_CENTRE : 0);
   emit_sample_positions(cmd, samples);

   uint32_t mask = (uint16_t)~compiled->dropped_samples * 0x10001u;
   amd_set_context_regs(cmd, PA_SC_AA_MASK_X0Y0_X1Y0, mask, mask);
   amd_set_context_regs(cmd, DB_ALPHA_TO_MASK,
                        ALPHA_TO_MASK_DITHERED | compiled->alpha_to_coverage);
}

/* Primitives are clipped only at the guard band, and dropped once they are wholly out of sight.
 * Both limits are in units of the viewport's half size.
 */
static void
emit_guard_band(hal_cmd *cmd, const hal_raster *raster, const float scale[2], const float centre[2])
{
   const hal_polygon_mode shape = hal_drawn_as(raster);
   float reach = shape == HAL_POLYGON_POINT  ? HAL_MAX_POINT_SIZE / 2
                 : shape == HAL_POLYGON_LINE ? HAL_MAX_LINE_WIDTH / 2
                                             : 0;
   uint32_t clip[2], drop[2];
   for (unsigned axis = 0; axis < 2; axis++) {
      float half = fmaxf(fabsf(scale[axis]), 0.5f);
      float band = fmaxf((GUARD_BAND_PIXELS - fabsf(centre[axis])) / half, 1);
      clip[axis] = util_float_bits(band);
      drop[axis] = util_float_bits(fminf(1 + reach / half, band));
   }
   amd_set_context_regs(cmd, PA_CL_GB_VERT_CLIP_ADJ, clip[1], drop[1], clip[0], drop[0]);
}

/* Within the guard band, only the scissor keeps a primitive in the viewport. */
static void
emit_scissor(hal_cmd *cmd, hal_rect scissor, const float scale[2], const float centre[2])
{
   const float first[2] = {(float)scissor.x, (float)scissor.y};
   const float end[2] = {first[0] + (float)scissor.width, first[1] + (float)scissor.height};
   uint32_t corners[2] = {SCISSOR_NO_WINDOW_OFFSET, 0};
   for (unsigned axis = 0; axis < 2; axis++) {
      float half = fabsf(scale[axis]);
      const float edges[2] = {floorf(centre[axis] - half), ceilf(centre[axis] + half)};
      for (unsigned i = 0; i < 2; i++)
         corners[i] |= (uint32_t)fminf(fmaxf(edges[i], first[axis]), end[axis]) << 16 * axis;
   }
   amd_set_context_regs(cmd, PA_SC_VPORT_SCISSOR_0_TL, corners[0], corners[1]);
}

static void
emit_viewport(hal_cmd *cmd, const hal_draw_state *state)
{
   const hal_viewport *viewport = &state->viewport;
   const float scale[2] = {viewport->width / 2, viewport->height / 2};
   const float centre[2] = {viewport->x + scale[0], viewport->y + scale[1]};
   amd_set_context_regs(cmd, PA_CL_VPORT_XSCALE, util_float_bits(scale[0]),
                        util_float_bits(centre[0]), util_float_bits(scale[1]),
                        util_float_bits(centre[1]),
                        util_float_bits(viewport->max_depth - viewport->min_depth),
                        util_float_bits(viewport->min_depth));

   const hal_depth_limits limits = hal_find_depth_limits(viewport, state->raster.depth_clamp);
   amd_set_context_regs(cmd, PA_SC_VPORT_ZMIN_0, util_float_bits(limits.low),
                        util_float_bits(limits.high));
   emit_guard_band(cmd, &state->raster, scale, centre);
   emit_scissor(cmd, state->scissor, scale, centre);
}

static uint32_t
stencil_ops(const hal_stencil_face *face)
{
   static const uint32_t ops[] = {
      [HAL_STENCIL_KEEP] = 0,
      [HAL_STENCIL_ZERO] = 1,
      [HAL_STENCIL_REPLACE] = 3,
      [HAL_STENCIL_INCREMENT_CLAMP] = 5,
      [HAL_STENCIL_DECREMENT_CLAMP] = 6,
      [HAL_STENCIL_INVERT] = 7,
      [HAL_STENCIL_INCREMENT_WRAP] = 8,
      [HAL_STENCIL_DECREMENT_WRAP] = 9,
   };
   return ops[face->fail] | ops[face->pass] << 4 | ops[face->depth_fail] << 8;
}

static uint32_t
stencil_values(const hal_stencil_face *face)
{
   const uint32_t step = 1;
   return face->reference | (uint32_t)face->compare_mask << 8 | (uint32_t)face->write_mask << 16 |
          step << 24;
}

static void
emit_depth_stencil(hal_cmd *cmd, const hal_depth_stencil *tests)
{
   const uint32_t two_sided = 1u << 7;
   uint32_t control = (uint32_t)tests->depth_test << 1 | (uint32_t)tests->depth_write << 2 |
                      (uint32_t)tests->bounds_test << 3 | (uint32_t)tests->depth_compare << 4;
   if (tests->stencil_test) {
      control |=
         1 | two_sided | (uint32_t)tests->front.compare << 8 | (uint32_t)tests->back.compare << 20;
      amd_set_context_regs(cmd, DB_STENCIL_CONTROL,
                           stencil_ops(&tests->front) | stencil_ops(&tests->back) << 12,
                           stencil_values(&tests->front), stencil_values(&tests->back));
   }
   if (tests->bounds_test) {
      amd_set_context_regs(cmd, DB_DEPTH_BOUNDS_MIN, util_float_bits(tests->min_bound),
                           util_float_bits(tests->max_bound));
   }
   amd_set_context_regs(cmd, DB_DEPTH_CONTROL, control);
}

void
amd_emit_fixed_state(hal_cmd *cmd, const hal_draw_state *state, uint32_t dirty)
{
   if (dirty & HAL_DIRTY_RASTER)
      emit_raster(cmd, &state->raster);
   if (dirty & (HAL_DIRTY_PROGRAM | HAL_DIRTY_RASTER))
      emit_multisampling(cmd, state);
   if (dirty & (HAL_DIRTY_VIEWPORT | HAL_DIRTY_SCISSOR | HAL_DIRTY_RASTER))
      emit_viewport(cmd, state);
   if (dirty & HAL_DIRTY_DEPTH_STENCIL)
      emit_depth_stencil(cmd, &state->depth_stencil);

   if (dirty & HAL_DIRTY_BLEND_CONSTANTS) {
      const float *constants = state->blend_constants;
      amd_set_context_regs(cmd, CB_BLEND_RED, util_float_bits(constants[0]),
                           util_float_bits(constants[1]), util_float_bits(constants[2]),
                           util_float_bits(constants[3]));
   }
   if (dirty & (HAL_DIRTY_OCCLUSION | HAL_DIRTY_PROGRAM)) {
      uint32_t rate = util_log2(MAX2(state->program.state->samples, 1)) << 4;
      amd_set_context_regs(cmd, DB_COUNT_CONTROL,
                           state->occlusion_counters ? COUNT_PASSES_EXACTLY | rate : COUNT_NOTHING);
   }
}

static uint32_t
blend_equation(shader_blend_equation equation)
{
   static const uint8_t factors[] = {
      [SHADER_BLEND_ZERO] = 0,
      [SHADER_BLEND_ONE] = 1,
      [SHADER_BLEND_SOURCE_COLOR] = 2,
      [SHADER_BLEND_ONE_MINUS_SOURCE_COLOR] = 3,
      [SHADER_BLEND_SOURCE_ALPHA] = 4,
      [SHADER_BLEND_ONE_MINUS_SOURCE_ALPHA] = 5,
      [SHADER_BLEND_TARGET_ALPHA] = 6,
      [SHADER_BLEND_ONE_MINUS_TARGET_ALPHA] = 7,
      [SHADER_BLEND_TARGET_COLOR] = 8,
      [SHADER_BLEND_ONE_MINUS_TARGET_COLOR] = 9,
      [SHADER_BLEND_SOURCE_ALPHA_SATURATE] = 10,
      [SHADER_BLEND_CONSTANT_COLOR] = 13,
      [SHADER_BLEND_ONE_MINUS_CONSTANT_COLOR] = 14,
      [SHADER_BLEND_SECOND_COLOR] = 15,
      [SHADER_BLEND_ONE_MINUS_SECOND_COLOR] = 16,
      [SHADER_BLEND_SECOND_ALPHA] = 17,
      [SHADER_BLEND_ONE_MINUS_SECOND_ALPHA] = 18,
      [SHADER_BLEND_CONSTANT_ALPHA] = 19,
      [SHADER_BLEND_ONE_MINUS_CONSTANT_ALPHA] = 20,
   };
   static const uint8_t ops[] = {
      [SHADER_BLEND_ADD] = 0, [SHADER_BLEND_SUBTRACT] = 1,         [SHADER_BLEND_MIN] = 2,
      [SHADER_BLEND_MAX] = 3, [SHADER_BLEND_REVERSE_SUBTRACT] = 4,
   };
   return factors[equation.source] | (uint32_t)ops[equation.op] << 5 |
          (uint32_t)factors[equation.target] << 8;
}

/* The hardware lists the four cases in the opposite order, and twice: it has a third input. */
static uint32_t
raster_op(uint32_t cases)
{
   const uint32_t table = hal_reverse_logic_op(cases);
   return table | table << 4;
}

void
amd_emit_blending(hal_cmd *cmd, const shader_graphics_state *state, uint32_t shader_mask)
{
   /* The options for skipping work come first, and the controls follow them. */
   uint32_t words[2 * SHADER_MAX_COLOR_TARGETS], target_mask = 0;
   for (unsigned i = 0; i < SHADER_MAX_COLOR_TARGETS; i++) {
      util_format_number number = util_format_get_number(state->color_formats[i]);
      bool is_target = state->color_formats[i] && !(i && state->dual_source_blend);
      uint32_t channels =
         is_target && (shader_mask >> 4 * i & 15) ? state->color_write_masks[i] : 0;
      bool blends = channels && (state->blend_enables >> i & 1) && !state->logic_op_enable;
      uint32_t control = 0;
      if (blends) {
         control = BLEND_ENABLE | BLEND_SEPARATE_ALPHA | blend_equation(state->blends[i].color) |
                   blend_equation(state->blends[i].alpha) << 16;
      } else if (state->logic_op_enable && number >= UTIL_NUMBER_FLOAT) {
         control = BLEND_NO_LOGIC;
      }
      words[i] = blends ? 0 : BLEND_OPT_NOT_BLENDING;
      words[SHADER_MAX_COLOR_TARGETS + i] = control;
      target_mask |= channels << 4 * i;
   }
   amd_set_reg_array(cmd, SX_MRT0_BLEND_OPT, words, ARRAY_SIZE(words));
   amd_set_context_regs(cmd, CB_TARGET_MASK, target_mask, shader_mask);

   bool one_quad = state->logic_op_enable || state->dual_source_blend;
   amd_set_context_regs(cmd, CB_COLOR_CONTROL,
                        (one_quad ? COLOR_NO_DUAL_QUADS : 0) |
                           (target_mask ? COLOR_MODE_NORMAL : 0) |
                           (state->logic_op_enable ? raster_op(state->logic_op) : ROP_COPY) << 16);
}
