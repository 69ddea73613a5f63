/* The registers of the clipper, the set-up unit and the scan converter. */
#include <math.h>

#include "amd/sim/draw.h"

#define SIZE_ONE 8.0f   /* sizes are halved, with four fraction bits */
#define SLOPE_ONE 16.0f /* a depth slope is per sixteenth of a pixel */

/* Cuts the rectangle down to that of a pair of registers, whose corners have 15 bits. */
static void
apply_scissor(const amdsim_draw *draw, uint32_t address, sim_rect *rect)
{
   uint32_t first = amdsim_state(draw, address), end = amdsim_state(draw, address + 4);
   rect->x0 = MAX2(rect->x0, (int32_t)sim_bits(first, 0, 15));
   rect->y0 = MAX2(rect->y0, (int32_t)sim_bits(first, 16, 15));
   rect->x1 = MIN2(rect->x1, (int32_t)sim_bits(end, 0, 15));
   rect->y1 = MIN2(rect->y1, (int32_t)sim_bits(end, 16, 15));
}

static void
read_viewport(amdsim_draw *draw, uint32_t index, sim_viewport *viewport)
{
   for (uint32_t axis = 0; axis < 3; axis++) {
      uint32_t address = PA_CL_VPORT_XSCALE + 24 * index + 8 * axis;
      viewport->scale[axis] = amdsim_float_state(draw, address);
      viewport->offset[axis] = amdsim_float_state(draw, address + 4);
   }
   bool clamps = !sim_bits(amdsim_state(draw, DB_RENDER_OVERRIDE), 16, 1);
   uint32_t range = PA_SC_VPORT_ZMIN_0 + 8 * index;
   viewport->min_depth = clamps ? amdsim_float_state(draw, range) : -INFINITY;
   viewport->max_depth = clamps ? amdsim_float_state(draw, range + 4) : INFINITY;

   sim_rect *scissor = &viewport->scissor;
   *scissor = (sim_rect){0, 0, SIM_MAX_EXTENT, SIM_MAX_EXTENT};
   apply_scissor(draw, PA_SC_SCREEN_SCISSOR_TL, scissor);
   apply_scissor(draw, PA_SC_WINDOW_SCISSOR_TL, scissor);
   apply_scissor(draw, PA_SC_GENERIC_SCISSOR_TL, scissor);
   if (sim_bits(amdsim_state(draw, PA_SC_MODE_CNTL_0), 1, 1))
      apply_scissor(draw, PA_SC_VPORT_SCISSOR_0_TL + 8 * index, scissor);
   draw->pass.width = MAX2(draw->pass.width, (uint32_t)MAX2(scissor->x1, 1));
   draw->pass.height = MAX2(draw->pass.height, (uint32_t)MAX2(scissor->y1, 1));
}

static sim_depth_bias
read_bias(const amdsim_draw *draw, bool enabled, uint32_t address)
{
   uint32_t format = amdsim_state(draw, PA_SU_POLY_OFFSET_DB_FMT_CNTL);
   if (!enabled || !draw->depth_stencil.depth.surface)
      return (sim_depth_bias){0};

   unsigned bits = sim_bits(0u - format, 0, 8);
   bool is_float = sim_bits(format, 8, 1);
   if (is_float ? bits != 23 : !bits || bits > 24)
      amdsim_packet_fault(draw->cp, "PA_SU_POLY_OFFSET_DB_FMT_CNTL 0x%x is not simulated", format);
   return (sim_depth_bias){
      .slope = amdsim_float_state(draw, address) / SLOPE_ONE,
      .constant = amdsim_float_state(draw, address + 4),
      .clamp = amdsim_float_state(draw, PA_SU_POLY_OFFSET_CLAMP),
      .bits = is_float ? 0 : bits,
   };
}

static sim_face_state
read_face(const amdsim_draw *draw, uint32_t control, unsigned back)
{
   static const sim_polygon_mode modes[] = {SIM_CORNERS, SIM_OUTLINE, SIM_FILL};
   unsigned mode = sim_bits(control, 3, 1) ? sim_bits(control, 5 + 3 * back, 3) : 2;
   if (mode >= ARRAY_SIZE(modes))
      amdsim_packet_fault(draw->cp, "PA_SU_SC_MODE_CNTL has the reserved polygon mode %u", mode);
   return (sim_face_state){
      .cull = sim_bits(control, back, 1),
      .mode = modes[mode],
      .bias = read_bias(draw, sim_bits(control, 11 + back, 1),
                        back ? PA_SU_POLY_OFFSET_BACK_SCALE : PA_SU_POLY_OFFSET_FRONT_SCALE),
   };
}

/* Each pixel of a quad has registers of its own. Offsets are signed sixteenths from the centre. */
static void
read_sample_positions(const amdsim_draw *draw, sim_raster_state *raster)
{
   for (uint32_t i = 0; i < raster->samples; i++) {
      uint32_t address = PA_SC_AA_SAMPLE_LOCS + i / 4 * 4;
      uint32_t word = amdsim_state(draw, address), shift = i % 4 * 8;
      for (uint32_t pixel = 1; pixel < 4; pixel++) {
         amdsim_check_bits(draw->cp, "PA_SC_AA_SAMPLE_LOCS (unlike the first pixel's)",
                           amdsim_state(draw, address + 16 * pixel), 0xffu << shift, word);
      }
      for (unsigned axis = 0; axis < 2; axis++)
         raster->sample_positions[i][axis] = (uint8_t)(sim_bits(word, shift + 4 * axis, 4) ^ 8);
   }
}

static void
read_samples(amdsim_draw *draw, sim_raster_state *raster)
{
   uint32_t samples = 1u << sim_bits(amdsim_state(draw, PA_SC_AA_CONFIG), 0, 3);
   if (samples > 1 && (samples > SIM_MAX_SAMPLES || (draw->samples && draw->samples != samples))) {
      amdsim_packet_fault(draw->cp, "rasterising %u samples into targets with %u is not simulated",
                          samples, draw->samples);
   }
   sim_standard_samples(raster, MAX2(samples, draw->samples));
   raster->centre_coverage = samples == 1 || !sim_bits(amdsim_state(draw, PA_SC_MODE_CNTL_0), 0, 1);
   raster->per_sample = samples > 1 && sim_bits(amdsim_state(draw, PA_SC_MODE_CNTL_1), 16, 1) &&
                        sim_bits(amdsim_state(draw, DB_EQAA), 4, 3);
   if (samples > 1)
      read_sample_positions(draw, raster);

   uint32_t mask = sim_bits(amdsim_state(draw, PA_SC_AA_MASK), 0, raster->samples);
   for (uint32_t row = 0; row < 2; row++) {
      amdsim_check_bits(draw->cp, "PA_SC_AA_MASK (unlike the first pixel's)",
                        amdsim_state(draw, PA_SC_AA_MASK + 4 * row),
                        (uint32_t)util_mask(raster->samples) * 0x10001, mask * 0x10001);
   }
   raster->sample_mask = (uint8_t)mask;
}

static void
read_points_and_lines(const amdsim_draw *draw, sim_raster_state *raster)
{
   uint32_t size = amdsim_state(draw, PA_SU_POINT_SIZE);
   uint32_t limits = amdsim_state(draw, PA_SU_POINT_MINMAX);
   amdsim_check_bits(draw->cp, "PA_SU_POINT_SIZE (not square)", size, 0xffff, size >> 16);
   raster->point_size = (float)(size >> 16) / SIZE_ONE;
   raster->min_point_size = (float)sim_bits(limits, 0, 16) / SIZE_ONE;
   raster->max_point_size = (float)(limits >> 16) / SIZE_ONE;

   uint32_t line = amdsim_state(draw, PA_SC_LINE_CNTL);
   raster->line_width = (float)sim_bits(amdsim_state(draw, PA_SU_LINE_CNTL), 0, 16) / SIZE_ONE;
   raster->last_pixel = sim_bits(line, 10, 1);
   raster->rectangular_lines = sim_bits(line, 11, 1) || !raster->centre_coverage;
}

void
amdsim_read_raster(amdsim_draw *draw)
{
   sim_raster_state *raster = &draw->draw.raster;
   uint32_t clip = amdsim_state(draw, PA_CL_CLIP_CNTL);
   raster->skip_clipping = sim_bits(clip, 16, 1);
   raster->depth_minus_one = !sim_bits(clip, 19, 1);
   raster->discard = sim_bits(clip, 22, 1);
   raster->clip_near = !sim_bits(clip, 26, 1);
   raster->clip_far = !sim_bits(clip, 27, 1);

   uint32_t outputs = amdsim_state(draw, PA_CL_VS_OUT_CNTL);
   raster->clip_mask = (uint8_t)outputs;
   raster->cull_mask = (uint8_t)(outputs >> 8);
   raster->vertex_point_size = sim_bits(outputs, 16, 1);
   raster->viewport_count = sim_bits(outputs, 19, 1) ? SIM_MAX_VIEWPORTS : 1;
   for (uint32_t i = 0; i < raster->viewport_count; i++)
      read_viewport(draw, i, &raster->viewports[i]);

   uint32_t control = amdsim_state(draw, PA_SU_SC_MODE_CNTL);
   raster->front_is_clockwise = sim_bits(control, 2, 1);
   raster->front = read_face(draw, control, 0);
   raster->back = read_face(draw, control, 1);
   raster->point_line_bias =
      read_bias(draw, sim_bits(control, 13, 1), PA_SU_POLY_OFFSET_FRONT_SCALE);

   read_samples(draw, raster);
   read_points_and_lines(draw, raster);
}
