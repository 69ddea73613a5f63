/* Fixed-function state: rasterisation, the viewport, the depth and stencil tests, and blending. */
#include "intel/hal/intel_graphics.h"

/* Window coordinates must stay within 16384 pixels of the middle of the largest target. */
#define GUARD_BAND_LOW (-8192.0f)
#define GUARD_BAND_HIGH 24576.0f

#define CLIP_STATISTICS (1u << 10)
#define CLIP_CULLS_EARLY (1u << 18)
#define CLIP_LINEAR_BARYCENTRICS (1u << 8)
#define CLIP_TO_GUARD_BAND (1u << 26)
#define CLIP_REJECTS_OUTSIDE_VIEWPORT (1u << 28)
#define CLIP_DEPTH_FROM_ZERO (1u << 30)
#define CLIP_ENABLE (1u << 31)
#define CLIP_ALL_POINT_SIZES (1u << 17 | 0x7ffu << 6)
#define LINEAR_BARYCENTRIC_MODES (7u << 3)

#define SETUP_TRANSFORMS (1u << 1)
#define SETUP_STATISTICS (1u << 10)
#define SETUP_POINTS_OF_ONE_PIXEL (1u << 11 | 8u)
#define SETUP_TRUE_LINE_DISTANCE (1u << 14)

/* Which vertex provokes, as the clipper's fields for strips, lines and fans. */
#define PROVOKING_FIRST (0u << 4 | 0u << 2 | 1u)
#define PROVOKING_LAST (2u << 4 | 1u << 2 | 2u)

#define RASTER_CLIPS_DEPTH (1u << 0 | 1u << 26)
#define RASTER_SCISSOR (1u << 1)
#define RASTER_DEPTH_BIAS (7u << 7)
#define RASTER_BY_SAMPLES (1u << 12 | 2u << 22)
#define RASTER_COUNTER_CLOCKWISE (1u << 21)

#define FETCH_RESTARTS (1u << 8)
#define FETCH_DISTRIBUTES (1u << 12)
#define STREAMOUT_FORCES_RENDERING (3u << 23)
#define STREAMOUT_DISCARDS (1u << 30)

#define DEPTH_WRITE (1u << 0)
#define DEPTH_TEST (1u << 1)
#define STENCIL_WRITE (1u << 2)
#define STENCIL_TEST (1u << 3)
#define STENCIL_TWO_SIDED (1u << 4)

#define BLEND_ALPHA_TO_ONE (1u << 29)
#define BLEND_SEPARATE_ALPHA (1u << 30)
#define BLEND_ALPHA_TO_COVERAGE (1u << 31)
#define ENTRY_BLENDS (1u << 31)
#define ENTRY_CLAMPS_TO_FORMAT (3u | 2u << 2)
#define ENTRY_LOGIC (1u << 31)
#define HINT_SEPARATE_ALPHA (1u << 7)
#define HINT_BLENDS (1u << 29)
#define HINT_WRITES_TARGET (1u << 30)
#define POINTER_VALID 1u

/* Wide points and lines may reach into the viewport from outside. */
static void
emit_clip_and_setup(hal_cmd *cmd, const hal_draw_state *state)
{
   const hal_raster *raster = &state->raster;
   const hal_shader *fragment = state->program.fragment;
   uint32_t provoking = raster->last_vertex_provokes ? PROVOKING_LAST : PROVOKING_FIRST;
   bool linear = fragment && (intel_get_shader_info(&fragment->info).fs.barycentrics &
                              LINEAR_BARYCENTRIC_MODES);
   intel_emit(cmd, CLIP, CLIP_STATISTICS | CLIP_CULLS_EARLY,
              CLIP_ENABLE | CLIP_DEPTH_FROM_ZERO | CLIP_TO_GUARD_BAND | provoking |
                 (hal_drawn_as(raster) == HAL_POLYGON_FILL ? CLIP_REJECTS_OUTSIDE_VIEWPORT : 0) |
                 (linear ? CLIP_LINEAR_BARYCENTRICS : 0),
              CLIP_ALL_POINT_SIZES);

   bool sized = intel_get_shader_info(&state->program.vertex->info).vs.writes_point_size;
   uint32_t width = hal_fixed_point(raster->line_width, 0, HAL_MAX_LINE_WIDTH, 18, 7);
   intel_emit(cmd, SETUP, width << 12 | SETUP_STATISTICS | SETUP_TRANSFORMS, 0,
              provoking << 25 | SETUP_TRUE_LINE_DISTANCE | (sized ? 0 : SETUP_POINTS_OF_ONE_PIXEL));
}

static void
emit_raster(hal_cmd *cmd, const hal_raster *raster, uint32_t samples)
{
   static const uint32_t cull_modes[2][2] = {{1, 3}, {2, 0}};
   bool diamonds =
      hal_drawn_as(raster) == HAL_POLYGON_LINE && (raster->bresenham_lines || samples == 1);
   intel_emit(cmd, RASTER,
              RASTER_SCISSOR | (raster->no_depth_clip ? 0 : RASTER_CLIPS_DEPTH) |
                 (uint32_t)raster->polygon_mode << 3 | (uint32_t)raster->polygon_mode << 5 |
                 (raster->depth_bias ? RASTER_DEPTH_BIAS : 0) | (diamonds ? 0 : RASTER_BY_SAMPLES) |
                 cull_modes[raster->cull_front][raster->cull_back] << 16 |
                 (raster->front_clockwise ? 0 : RASTER_COUNTER_CLOCKWISE),
              util_float_bits(raster->bias_constant), util_float_bits(raster->bias_slope),
              util_float_bits(raster->bias_clamp));
   intel_emit(cmd, VF_TOPOLOGY, raster->topology + 1u);
}

/* With no pixel shader and no test, primitives would stop here uncounted (Wa_18022508906). */
static void
emit_stream_output(hal_cmd *cmd, const hal_draw_state *state)
{
   uint32_t counts = state->occlusion_counters ? STREAMOUT_FORCES_RENDERING : 0;
   intel_emit(cmd, STREAMOUT, state->raster.discard ? STREAMOUT_DISCARDS : counts, 0, 0, 0);
}

/* Gen12.5 shares batches of vertices among its geometry units, in no fixed order. */
void
intel_cmd_vertex_fetch(hal_cmd *cmd, bool restarts, uint32_t restart_index)
{
   const uint32_t free_order = 1u << 4, no_threshold = 1u << 2, lists_restart = 1u << 3;
   const uint32_t list_batches = 2u | 1u << 8 | 2u << 16, strip_batches = 3u | 1u << 8 | 31u << 16;
   bool dg2 = intel_is_dg2(&cmd->device->gpu);
   if (dg2) /* Wa_16012775297 */
      hal_cmd_emit(cmd, &(uint32_t){VF_STATISTICS}, 1);
   intel_emit(cmd, VERTEX_FETCH | (restarts ? FETCH_RESTARTS : 0) | (dg2 ? FETCH_DISTRIBUTES : 0),
              restart_index);
   if (dg2) {
      intel_emit(cmd, VERTEX_DISTRIBUTION,
                 free_order | no_threshold | (restarts ? lists_restart : 0), list_batches,
                 strip_batches);
   }
}

/* The transform and the depth range are only ever sent together. On Gen12.5 a new range needs a
 * stall (Wa_18020335297), so a viewport that the pass already has is not sent again.
 */
static bool
prepare_for_viewport(hal_cmd *cmd, const hal_viewport *v, bool clamps)
{
   intel_pass_state *pass = intel_pass_state_of(cmd);
   uint32_t words[ARRAY_SIZE(pass->viewport)];
   memcpy(words, v, sizeof(words));
   if (pass->has_viewport && pass->clamps_depth == clamps &&
       memcmp(pass->viewport, words, sizeof(words)) == 0)
      return false;
   if (pass->has_viewport && intel_is_dg2(&cmd->device->gpu))
      intel_emit(cmd, PIPE_CONTROL, PIPE_STALL_STREAMER, 0, 0, 0, 0);
   pass->has_viewport = true;
   pass->clamps_depth = clamps;
   memcpy(pass->viewport, words, sizeof(words));
   return true;
}

static void
emit_viewport(hal_cmd *cmd, const hal_viewport *v, bool clamps)
{
   struct {
      float scale[3], offset[3], reserved[2];
      float guard_band[2][2], pixels[2][2];
   } state = {
      .scale = {v->width / 2, v->height / 2, v->max_depth - v->min_depth},
      .offset = {v->x + v->width / 2, v->y + v->height / 2, v->min_depth},
   };
   for (unsigned axis = 0; axis < 2; axis++) {
      float scale = state.scale[axis], middle = state.offset[axis];
      float low = scale != 0 ? (GUARD_BAND_LOW - middle) / scale : 0;
      float high = scale != 0 ? (GUARD_BAND_HIGH - middle) / scale : 0;
      state.guard_band[axis][0] = fminf(low, high);
      state.guard_band[axis][1] = fmaxf(low, high);
      state.pixels[axis][0] = middle - fabsf(scale);
      state.pixels[axis][1] = middle + fabsf(scale) - 1;
   }
   const hal_depth_limits limits = hal_find_depth_limits(v, clamps);
   const float range[2] = {limits.low, limits.high};
   intel_emit(cmd, VIEWPORT_POINTERS_SF_CLIP, intel_upload_state(cmd, &state, sizeof(state)));
   intel_emit(cmd, VIEWPORT_POINTERS_CC, intel_upload_state(cmd, range, sizeof(range)));
}

static void
emit_scissor(hal_cmd *cmd, const hal_rect *rect)
{
   uint32_t first = (uint32_t)rect->y << 16 | (uint32_t)rect->x;
   const uint32_t corners[2] = {first, first + ((rect->height - 1) << 16 | (rect->width - 1))};
   intel_emit(cmd, SCISSOR_STATE_POINTERS, intel_upload_state(cmd, corners, sizeof(corners)));
}

static uint32_t
stencil_operations(const hal_stencil_face *face)
{
   static const uint32_t codes[] = {
      [HAL_STENCIL_KEEP] = 0,
      [HAL_STENCIL_ZERO] = 1,
      [HAL_STENCIL_REPLACE] = 2,
      [HAL_STENCIL_INCREMENT_CLAMP] = 3,
      [HAL_STENCIL_DECREMENT_CLAMP] = 4,
      [HAL_STENCIL_INCREMENT_WRAP] = 5,
      [HAL_STENCIL_DECREMENT_WRAP] = 6,
      [HAL_STENCIL_INVERT] = 7,
   };
   return codes[face->fail] << 6 | codes[face->depth_fail] << 3 | codes[face->pass];
}

static void
emit_depth_stencil(hal_cmd *cmd, const hal_depth_stencil *state)
{
   const hal_stencil_face *front = &state->front, *back = &state->back;
   uint32_t tests = STENCIL_TWO_SIDED;
   if (state->depth_test) {
      tests |= DEPTH_TEST | (state->depth_write ? DEPTH_WRITE : 0) |
               intel_compare_code(state->depth_compare) << 5;
   }
   if (state->stencil_test) {
      tests |= STENCIL_TEST | (front->write_mask || back->write_mask ? STENCIL_WRITE : 0) |
               intel_compare_code(front->compare) << 8 | stencil_operations(front) << 23 |
               intel_compare_code(back->compare) << 20 | stencil_operations(back) << 11;
   }

   intel_pass_state *pass = intel_pass_state_of(cmd);
   bool writes = tests & (DEPTH_WRITE | STENCIL_WRITE);
   if (intel_is_dg2(&cmd->device->gpu) && writes != pass->writes_depth_or_stencil)
      intel_emit(cmd, PIPE_CONTROL, PIPE_STALL_PIXELS, 0, 0, 0, 0); /* Wa_18019816803 */
   pass->writes_depth_or_stencil = writes;
   intel_emit(cmd, WM_DEPTH_STENCIL, tests,
              (uint32_t)front->compare_mask << 24 | (uint32_t)front->write_mask << 16 |
                 (uint32_t)back->compare_mask << 8 | back->write_mask,
              (uint32_t)front->reference << 8 | back->reference);
   intel_emit(cmd, DEPTH_BOUNDS, state->bounds_test, util_float_bits(state->min_bound),
              util_float_bits(state->max_bound));
}

/* The source's factor above the target's. Bit 4 of a factor takes it from one. */
static uint32_t
blend_factors(const shader_blend_equation *equation)
{
   static const uint32_t codes[] = {
      [SHADER_BLEND_ONE] = 0x01,
      [SHADER_BLEND_ZERO] = 0x11,
      [SHADER_BLEND_SOURCE_COLOR] = 0x02,
      [SHADER_BLEND_ONE_MINUS_SOURCE_COLOR] = 0x12,
      [SHADER_BLEND_SOURCE_ALPHA] = 0x03,
      [SHADER_BLEND_ONE_MINUS_SOURCE_ALPHA] = 0x13,
      [SHADER_BLEND_TARGET_ALPHA] = 0x04,
      [SHADER_BLEND_ONE_MINUS_TARGET_ALPHA] = 0x14,
      [SHADER_BLEND_TARGET_COLOR] = 0x05,
      [SHADER_BLEND_ONE_MINUS_TARGET_COLOR] = 0x15,
      [SHADER_BLEND_CONSTANT_COLOR] = 0x07,
      [SHADER_BLEND_ONE_MINUS_CONSTANT_COLOR] = 0x17,
      [SHADER_BLEND_CONSTANT_ALPHA] = 0x08,
      [SHADER_BLEND_ONE_MINUS_CONSTANT_ALPHA] = 0x18,
      [SHADER_BLEND_SECOND_COLOR] = 0x09,
      [SHADER_BLEND_ONE_MINUS_SECOND_COLOR] = 0x19,
      [SHADER_BLEND_SECOND_ALPHA] = 0x0a,
      [SHADER_BLEND_ONE_MINUS_SECOND_ALPHA] = 0x1a,
      [SHADER_BLEND_SOURCE_ALPHA_SATURATE] = 0x06,
   };
   return codes[equation->source] << 5 | codes[equation->target];
}

/* The hardware's truth table is Vulkan's backwards. Floats and sRGB colours are only copied. */
static uint32_t
logic_operation(const shader_graphics_state *state, util_format format)
{
   util_format_number number = util_format_get_number(format);
   if (!state->logic_op_enable || number == UTIL_NUMBER_FLOAT || number == UTIL_NUMBER_SRGB)
      return 0;
   return ENTRY_LOGIC | hal_reverse_logic_op(state->logic_op) << 27;
}

/* The channels that an entry leaves alone are in the order blue, green, red, alpha. */
static void
emit_blending(hal_cmd *cmd, const hal_program *program)
{
   const shader_graphics_state *state = program->state;
   uint32_t coverage = state->alpha_to_coverage && program->fragment ? BLEND_ALPHA_TO_COVERAGE : 0;
   uint32_t hint = coverage | HINT_SEPARATE_ALPHA;
   uint32_t words[1 + 2 * SHADER_MAX_COLOR_TARGETS] = {
      coverage | BLEND_SEPARATE_ALPHA | (state->alpha_to_one ? BLEND_ALPHA_TO_ONE : 0)};
   for (unsigned i = 0; i < SHADER_MAX_COLOR_TARGETS; i++) {
      const shader_blend *blend = &state->blends[i];
      uint32_t written =
         state->color_formats[i] && program->fragment ? state->color_write_masks[i] : 0;
      uint32_t *entry = &words[1 + 2 * i];
      entry[0] = ((written & 0xa) | (written & 1) << 2 | (written >> 2 & 1)) ^ 0xf;
      entry[1] = ENTRY_CLAMPS_TO_FORMAT | logic_operation(state, state->color_formats[i]);
      hint |= written ? HINT_WRITES_TARGET : 0;
      if (!(state->blend_enables >> i & 1) || state->logic_op_enable)
         continue;
      uint32_t color = blend_factors(&blend->color), alpha = blend_factors(&blend->alpha);
      entry[0] |=
         ENTRY_BLENDS | (color << 3 | blend->color.op) << 18 | (alpha << 3 | blend->alpha.op) << 5;
      hint |= i ? 0 : HINT_BLENDS | color << 9 | alpha << 19;
   }
   intel_emit(cmd, PS_BLEND, hint);
   intel_emit(cmd, BLEND_STATE_POINTERS,
              intel_upload_state(cmd, words, sizeof(words)) | POINTER_VALID);
}

static void
emit_blend_constants(hal_cmd *cmd, const float color[4])
{
   const float state[6] = {0, 0, color[0], color[1], color[2], color[3]};
   intel_emit(cmd, CC_STATE_POINTERS,
              intel_upload_state(cmd, state, sizeof(state)) | POINTER_VALID);
}

void
intel_cmd_draw_state(hal_cmd *cmd, const hal_draw_state *state, uint32_t dirty)
{
   const hal_program *program = &state->program;
   uint32_t samples = MAX2(program->state->samples, 1);
   if (dirty & HAL_DIRTY_PROGRAM) {
      intel_cmd_vertex_stage(cmd, program);
      intel_cmd_pixel_stage(cmd, program);
      emit_blending(cmd, program);
      intel_emit(cmd, MULTISAMPLE, util_log2(samples) << 1);
      intel_emit(cmd, SAMPLE_MASK, (uint32_t)util_mask(samples) & ~program->state->dropped_samples);
   }
   if (dirty & (HAL_DIRTY_PROGRAM | HAL_DIRTY_VERTEX_BUFFERS))
      intel_cmd_vertex_buffers(cmd, state);
   if (dirty & (HAL_DIRTY_PROGRAM | HAL_DIRTY_OCCLUSION))
      intel_cmd_windower(cmd, state);
   if (dirty & (HAL_DIRTY_PROGRAM | HAL_DIRTY_RASTER)) {
      emit_clip_and_setup(cmd, state);
      emit_raster(cmd, &state->raster, samples);
   }
   if (dirty & (HAL_DIRTY_RASTER | HAL_DIRTY_OCCLUSION))
      emit_stream_output(cmd, state);
   if ((dirty & (HAL_DIRTY_VIEWPORT | HAL_DIRTY_RASTER)) &&
       prepare_for_viewport(cmd, &state->viewport, state->raster.depth_clamp))
      emit_viewport(cmd, &state->viewport, state->raster.depth_clamp);
   if (dirty & HAL_DIRTY_SCISSOR)
      emit_scissor(cmd, &state->scissor);
   if (dirty & HAL_DIRTY_DEPTH_STENCIL)
      emit_depth_stencil(cmd, &state->depth_stencil);
   if (dirty & HAL_DIRTY_BLEND_CONSTANTS)
      emit_blend_constants(cmd, state->blend_constants);
}
