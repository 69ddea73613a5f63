/* A render command while it runs: the state that its stream has set, and its draws. */
#pragma once

#include "asahi/sim/reader.h"
#include "sim/gfx/draw.h"
#include "sim/gfx/output.h"

#define AGXSIM_MAX_OUTPUTS 256
#define AGXSIM_MAX_COEFFICIENTS 256

typedef enum agxsim_source {
   SOURCE_NONE, /* reads as poison */
   SOURCE_VARYING,
   SOURCE_INVERSE_W,
   SOURCE_DEPTH,
   SOURCE_POINT_S,
   SOURCE_POINT_T,
   SOURCE_PRIMITIVE_ID,
} agxsim_source;

typedef enum agxsim_shading {
   SHADING_PERSPECTIVE,
   SHADING_FLAT,
   SHADING_LINEAR,
} agxsim_shading;

/* What a coefficient register is loaded from. */
typedef struct agxsim_coefficient {
   uint8_t source, shading, varying;
} agxsim_coefficient;

/* Where a vertex shader's outputs are. The position is first, then the varyings. 0 is absent. */
typedef struct agxsim_outputs {
   unsigned count, varying_count, point_size, layer_and_viewport, distances, distance_count;
   bool has_layer, has_viewport;
} agxsim_outputs;

/* Lasts until the pass ends. */
typedef struct agxsim_draw {
   struct agxsim_pass *pass;
   uint64_t number;
   agxsim_launch *fragment; /* NULL if only the tests run */
   agxsim_outputs outputs;
   bool is_translucent;       /* the shader may read the tile */
   bool is_punch_through;     /* the shader starts the tests */
   bool is_first_of_fan;      /* flat values come from the second vertex */
   sim_depth_stencil tests;   /* without their targets, which are each worker's */
   uint64_t *visible_samples; /* the occlusion query's count, or NULL */
   bool counts_exactly;
   unsigned coefficient_count;
   agxsim_coefficient coefficients[AGXSIM_MAX_COEFFICIENTS];
} agxsim_draw;

/* The parts of a PPP state update, by their bits in its header. */
enum {
   PPP_CONTROL,
   PPP_CONTROL_2,
   PPP_FRONT,
   PPP_FRONT_2,
   PPP_FRONT_STENCIL,
   PPP_BACK,
   PPP_BACK_2,
   PPP_BACK_STENCIL,
   PPP_BIAS_AND_SCISSOR,
   PPP_REGIONS = 10,
   PPP_VIEWPORTS,
   PPP_W_CLAMP = 16,
   PPP_OUTPUT_SELECT,
   PPP_COUNTS_32,
   PPP_COUNTS_16,
   PPP_CULL = 21,
   PPP_CULL_2,
   PPP_SHADER,
   PPP_OCCLUSION,
   PPP_OCCLUSION_2,
   PPP_OUTPUT_UNKNOWN,
   PPP_OUTPUT_SIZE,
   PPP_VARYINGS_2,
   PPP_PART_COUNT,
};

typedef struct agxsim_ppp {
   uint32_t present;
   uint32_t words[PPP_PART_COUNT][4];
   unsigned viewport_count;
   uint32_t regions[SIM_MAX_VIEWPORTS][2];
   float viewports[SIM_MAX_VIEWPORTS][3][2]; /* the offset and the scale of each axis */
} agxsim_ppp;

/* The parts of a VDM state update, likewise. */
enum {
   VDM_RESTART_INDEX,
   VDM_COUNTS,
   VDM_USC_WORDS,
   VDM_OUTPUTS,
   VDM_CONTROL = 5,
   VDM_PART_COUNT,
};

typedef struct agxsim_pass {
   agxsim_reader reader;
   const asahi_render *command;
   struct agxsim_block *blocks; /* all that agxsim_pass_allocate has given */

   agxsim_ppp ppp;
   uint32_t vdm[VDM_PART_COUNT], vdm_present;
   bool has_new_vertex_shader;
   agxsim_launch vertex;
   agxsim_launch *fragment; /* NULL until a draw needs the current one */

   agxsim_launch *tile_programs[ASAHI_TILE_PROGRAMS]; /* NULL until read */
   sim_surface depth, stencil;                        /* in memory; without data if absent */
} agxsim_pass;

/* Zeroed memory that lasts as long as the pass. */
void *agxsim_pass_allocate(agxsim_pass *pass, size_t size);

/* Reads a program of any stage but compute, and runs its preshader. */
void agxsim_load_program(agxsim_pass *pass, agxsim_launch *launch, agxsim_stage stage,
                         uint32_t counts, uint32_t usc_words);

/* Ends the command unless the status is SIM_DRAW_OK. */
void agxsim_check_status(agxsim_pass *pass, sim_draw_status status);

void agxsim_walk_draws(agxsim_pass *pass);

void agxsim_update_ppp(agxsim_pass *pass, uint64_t address, unsigned word_count);
/* Decodes the current state for a draw, whose topology is set. */
void agxsim_decode_ppp(agxsim_pass *pass, sim_draw *out, agxsim_draw *draw);

/* The callbacks of a sim_draw, whose context is an agxsim_draw. */
bool agxsim_shade_vertices(void *context, const sim_vertex_batch *batch);
bool agxsim_shade_fragments(void *context, unsigned worker, sim_fragments *fragments);
