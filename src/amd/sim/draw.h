/* A draw: the registers decoded once, and then shared by the vertex and pixel callbacks.
 *
 * Decoding faults the packet. The callbacks run on any worker, and leave a fault in its workspace.
 */
#pragma once

#include "amd/sim/launch.h"
#include "amd/sim/packet.h"
#include "sim/gfx/output.h"

#define AMDSIM_COLOR_TARGETS 8

/* The formats of SPI_SHADER_COL_FORMAT and SPI_SHADER_Z_FORMAT. */
typedef enum amdsim_export_format {
   EXPORT_ZERO,
   EXPORT_32_R,
   EXPORT_32_GR,
   EXPORT_32_AR,
   EXPORT_FLOAT16,
   EXPORT_UNORM16,
   EXPORT_SNORM16,
   EXPORT_UINT16,
   EXPORT_SINT16,
   EXPORT_32_ABGR,
} amdsim_export_format;

typedef struct amdsim_color {
   sim_color_target state;
   sim_surface surface;
   unsigned export; /* the MRT that feeds it */
   bool dual_source;
} amdsim_color;

typedef struct amdsim_program {
   amdsim_launch launch;
   amdsim_interface interface;
   uint32_t rsrc1;
   bool gets_scratch_offset;
} amdsim_program;

typedef struct amdsim_draw {
   amdsim_processor *cp;
   amdsim_engine *engine;
   amdsim_tilings *tilings;
   sim_draw draw;
   sim_pass pass;

   amdsim_program vertex;
   uint32_t vertex_outputs; /* PA_CL_VS_OUT_CNTL */

   amdsim_program pixel;
   uint32_t inputs_enabled, inputs_placed, barycentric_control;
   uint32_t color_formats, depth_format;
   bool exports_depth, exports_stencil, exports_mask;
   bool alpha_to_coverage, exports_coverage_alpha;
   bool runs_pixel_shader, tests_early, coverage_after_test, counts_samples;

   sim_depth_stencil depth_stencil;
   sim_surface depth_surface, stencil_surface;
   bool tests;       /* depth or stencil has work to do */
   bool resolves;    /* from the first colour target to the second */
   uint32_t samples; /* of the targets, or 0 without any */
   unsigned color_count;
   amdsim_color colors[AMDSIM_COLOR_TARGETS];
} amdsim_draw;

/* What a packet adds to the registers. */
typedef struct amdsim_draw_call {
   uint32_t count;
   bool indexed;
   uint64_t index_address;
   uint32_t first_index, index_limit; /* the limit counts from the first */
} amdsim_draw_call;

void amdsim_run_draw(amdsim_processor *cp, const amdsim_draw_call *call);

/* Faults if the submission has not written the register. */
uint32_t amdsim_need_register(amdsim_processor *cp, uint32_t address);
/* Faults if the bits in `mask` are not `expected`. */
void amdsim_check_bits(amdsim_processor *cp, const char *name, uint32_t value, uint32_t mask,
                       uint32_t expected);

/* These fill in the draw, in this order. */
void amdsim_read_targets(amdsim_draw *draw);
void amdsim_read_raster(amdsim_draw *draw);
void amdsim_read_vertex_stage(amdsim_draw *draw);
void amdsim_read_pixel_stage(amdsim_draw *draw);

/* `registers` is the stage's SPI_SHADER_PGM_LO. */
void amdsim_read_program(amdsim_draw *draw, amdsim_program *program, amdsim_stage stage,
                         uint32_t registers, bool wave32);

static inline uint32_t
amdsim_state(const amdsim_draw *draw, uint32_t address)
{
   return amdsim_need_register(draw->cp, address);
}

static inline float
amdsim_float_state(const amdsim_draw *draw, uint32_t address)
{
   return util_bits_float(amdsim_state(draw, address));
}

/* An address in units of 256 bytes, whose upper bits are in a second register. */
static inline uint64_t
amdsim_address_state(const amdsim_draw *draw, uint32_t low, uint32_t high)
{
   return (amdsim_state(draw, low) | (uint64_t)sim_bits(amdsim_state(draw, high), 0, 8) << 32) << 8;
}
