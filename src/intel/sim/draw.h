/* One 3DPRIMITIVE, decoded. The streamer's thread fills it in; workers only read it. */
#pragma once

#include "intel/sim/launch.h"
#include "sim/gfx/output.h"

#define VERTEX_CHANNELS 8
#define MAX_ENTRY_DWORDS 512 /* of a vertex in the URB */
#define MAX_ATTRIBUTES 32
#define MAX_TARGETS 8
#define MAX_CONSTANT_REGISTERS 64
#define PIXEL_WIDTHS 3 /* 8, 16 and 32 */

#define DEPTH_OVERRUN "the depth or stencil buffer runs past the end of its memory"

typedef struct intelsim_pushed {
   unsigned registers;
   uint8_t data[MAX_CONSTANT_REGISTERS * REG_SIZE];
} intelsim_pushed;

typedef struct intelsim_element {
   intelsim_format format;
   const uint8_t *data; /* NULL if it reads as zero */
   uint64_t size;       /* from `data` to the buffer's end */
   uint32_t pitch, step;
   bool per_instance;
   uint8_t controls[4];
} intelsim_element;

typedef struct intelsim_vertex_stage {
   unsigned element_count, entry_dwords;
   intelsim_element elements[INTELSIM_VERTEX_ELEMENTS];
   bool runs_shader, streams_out;
   eu_launch launch;
   intelsim_pushed pushed;
   unsigned first_register, read_start, read_dwords;
} intelsim_vertex_stage;

typedef struct intelsim_attribute {
   uint32_t source;              /* the first dword in sim_vertex::varyings */
   uint8_t overridden, constant; /* a mask of components, and what replaces them */
   bool flat, sprite;
} intelsim_attribute;

typedef struct intelsim_pixel_stage {
   bool runs_shader, tests_early, runs_helpers, fast_clear;
   bool kills, writes_mask, writes_depth, writes_stencil, pulls_barycentrics, per_sample;
   bool reads_depth, reads_w, flips_sprites;
   unsigned barycentrics, coverage_mode, offset_mode, depth_location;
   struct {
      bool enabled;
      unsigned first_register;
      eu_launch launch;
   } widths[PIXEL_WIDTHS];
   intelsim_pushed pushed;
   unsigned attribute_count;
   intelsim_attribute attributes[MAX_ATTRIBUTES];
} intelsim_pixel_stage;

typedef struct intelsim_output_stage {
   bool tests; /* there is a depth or stencil test to make */
   sim_depth_stencil depth_stencil;
   intelsim_image depth, stencil;

   bool alpha_to_coverage, alpha_to_one, separate_alpha;
   uint32_t blend_offset; /* of BLEND_STATE */
} intelsim_output_stage;

typedef struct intelsim_draw {
   intelsim_streamer *streamer;
   const intelsim_3d_state *state;
   sim_draw shared;
   uint32_t first_instance, extended[3];
   unsigned replica, positions; /* primitive replication draws each vertex at several positions */

   intelsim_vertex_stage vertex;
   intelsim_pixel_stage pixel;
   intelsim_output_stage output;
   /* The one exception: each worker counts in a cache line of its own. */
   struct {
      _Alignas(64) uint64_t count;
   } passed_samples[SIM_MAX_WORKERS];
} intelsim_draw;

/* The URB entries of a vertex thread. */
typedef struct intelsim_vertices {
   uint32_t entries[VERTEX_CHANNELS][MAX_ENTRY_DWORDS];
} intelsim_vertices;

/* The quads of a pixel thread. */
typedef struct intelsim_pixels {
   sim_fragments *fragments;
   uint32_t finished; /* channels whose first write has been through the late tests */
   uint32_t passed_samples;
} intelsim_pixels;

/* primitive.c. These do not return on a fault. */
void intelsim_read_dynamic_state(intelsim_streamer *streamer, uint32_t offset, void *to,
                                 size_t size);
/* Reads what 3DSTATE_VS and 3DSTATE_PS have in common, but not where the code is. */
eu_launch intelsim_stage_launch(intelsim_draw *draw, intelsim_stage stage);
void intelsim_load_constants(intelsim_draw *draw, intelsim_stage stage, intelsim_pushed *pushed);

/* vertex.c */
void intelsim_prepare_vertices(intelsim_draw *draw);
bool intelsim_shade_vertices(void *context, const sim_vertex_batch *batch);

/* pixel.c */
void intelsim_prepare_pixels(intelsim_draw *draw);
bool intelsim_shade_pixels(void *context, unsigned worker, sim_fragments *fragments);

/* output.c */
void intelsim_prepare_depth_stencil(intelsim_draw *draw);
void intelsim_prepare_blending(intelsim_draw *draw);
