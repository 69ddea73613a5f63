/* What a shader costs on a target, and which of its source lines that comes from.
 *
 * Lines come from a module's OpLine or NonSemantic.Shader.DebugInfo.100 instructions; for GLSL, see
 * TEPUI_GLSL_POSITIONS. Cycles are static estimates that no hardware has checked.
 *
 * Later versions may add members at the end of tepui_analysis. The other structures stay as they
 * are.
 */
#ifndef TEPUI_ANALYSIS_H
#define TEPUI_ANALYSIS_H

#include "tepui.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Both strings are the module's bytes, which need not be valid UTF-8. */
typedef struct tepui_source_file {
   const char *name;
   const char *text; /* NULL unless the module holds it */
} tepui_source_file;

typedef struct tepui_position {
   uint32_t file; /* an index in `files`, unless the line is 0 */
   uint32_t line; /* from 1; 0 for code that comes from no line */
} tepui_position;

/* What an instruction keeps busy, or what a shader's speed depends on. */
typedef enum tepui_resource {
   TEPUI_RESOURCE_ALU = 0,
   TEPUI_RESOURCE_COMPLEX = 1, /* transcendentals, and whatever else has a pipe of its own */
   TEPUI_RESOURCE_SCALAR = 2,
   TEPUI_RESOURCE_CONTROL = 3,
   TEPUI_RESOURCE_SHARED = 4, /* workgroup memory */
   TEPUI_RESOURCE_MEMORY = 5,
   TEPUI_RESOURCE_SAMPLER = 6,
   TEPUI_RESOURCE_VARYING = 7,
   TEPUI_RESOURCE_LATENCY = 8, /* waiting that the other subgroups do not hide */
} tepui_resource;

#define TEPUI_RESOURCE_COUNT 9

typedef enum tepui_branching {
   TEPUI_BRANCHING_NONE = 0,
   TEPUI_BRANCHING_UNIFORM = 1,   /* all lanes of a subgroup go the same way */
   TEPUI_BRANCHING_DIVERGENT = 2, /* they may not */
} tepui_branching;

typedef struct tepui_instruction {
   const char *text;
   uint32_t offset; /* in bytes */
   tepui_position position;
   tepui_resource unit;
   tepui_branching branching; /* of the `if`, `break` or loop that it is code for */
   uint32_t pressure;         /* bytes live in each lane, before spilling */
   uint64_t latency;          /* its part of TEPUI_STAT_LATENCY */
   double cost;               /* its part of TEPUI_STAT_INVERSE_THROUGHPUT */
} tepui_instruction;

#define TEPUI_NO_BLOCK UINT32_MAX

typedef struct tepui_block {
   const char *label;    /* as branches name it */
   uint32_t first, end;  /* its instructions */
   uint32_t next, taken; /* where it falls through and where it branches; or TEPUI_NO_BLOCK */
   uint32_t loop_depth;
   uint32_t is_preamble; /* it runs once for a draw or dispatch, and costs nothing here */
} tepui_block;

typedef struct tepui_live_value {
   const char *name; /* of the variable that first held it, or NULL */
   tepui_position position;
   uint32_t bytes; /* in each lane */
} tepui_live_value;

typedef enum tepui_limit {
   TEPUI_LIMIT_NONE = 0,
   TEPUI_LIMIT_REGISTERS = 1,
   TEPUI_LIMIT_SHARED_MEMORY = 2,
   TEPUI_LIMIT_WORKGROUP_SIZE = 3, /* only whole workgroups fit */
   TEPUI_LIMIT_NARROWED = 4,       /* subgroups were made smaller, for lack of registers */
} tepui_limit;

typedef struct tepui_analysis {
   const tepui_shader *shader; /* the same as tepui_compile gives; it belongs to the analysis */
   const tepui_source_file *files;
   const tepui_instruction *instructions;
   const tepui_block *blocks;
   const tepui_live_value *live_values; /* at the peak of pressure */
   uint32_t num_files, num_instructions, num_blocks, num_live_values;

   /* The inverse throughput that each resource would allow. `bound` has the largest. */
   uint64_t cycles[TEPUI_RESOURCE_COUNT];
   tepui_resource bound;

   const char *register_name; /* what TEPUI_STAT_REGISTERS counts, such as "VGPRs" */
   uint32_t max_waves;        /* the most that TEPUI_STAT_WAVES can be */
   tepui_limit limit;
   uint32_t registers_for_more_waves; /* or 0 if no number of registers would give more */

   /* In bytes for each lane. Above the budget, a shader loses occupancy or spills. */
   uint32_t pressure_budget, peak_pressure;
   tepui_position peak_position;
} tepui_analysis;

/* Compiles as tepui_compile does, to the same code. The result belongs to no context. */
TEPUI_API tepui_status tepui_analyze(tepui_context *context, const tepui_target *target,
                                     const tepui_module *module,
                                     const tepui_compile_options *options,
                                     tepui_analysis **analysis);
TEPUI_API void tepui_analysis_destroy(tepui_analysis *analysis);

#ifdef __cplusplus
}
#endif

#endif
