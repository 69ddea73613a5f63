/* The compiler as drivers and the public API see it: SPIR-V in, machine code out. */
#pragma once

#include "compiler/pipeline_state.h"
#include "util/job.h"
#include "util/text.h"

typedef struct check_shader check_shader;
typedef struct compiler_analysis compiler_analysis;
typedef struct compiler_lines compiler_lines;
typedef struct cost_model cost_model;
typedef struct nir_shader nir_shader;
typedef struct nir_options nir_options;
typedef struct nir_builder nir_builder;
typedef struct nir_instr nir_instr;
typedef struct nir_value nir_value;

typedef struct shader_spec_constant {
   uint32_t id;
   uint64_t value; /* the bits, zero-extended */
} shader_spec_constant;

typedef struct compiler_stage {
   shader_stage stage;
   const void *spirv; /* four-byte aligned, of either byte order */
   size_t spirv_size; /* in bytes */
   const char *entry_point;
   const shader_spec_constant *spec_constants;
   uint32_t num_spec_constants;

   /* For a driver's own shaders: if not NULL, it emits the code, in place of the SPIR-V. */
   void (*build)(nir_builder *b, const void *data);
   const void *build_data;

   uint32_t required_subgroup_size; /* or 0 */
   bool varying_subgroup_size;      /* it need not be the advertised one */
   bool full_subgroups;

   /* The module comes from our GLSL ES linker. Its depth is clipped to [-w, w], and gl_PointCoord
    * starts at the last row. Its uniforms are one run of bytes: it reads the first
    * SHADER_MAX_PUSH_CONSTANT_BYTES as push constants, and any byte from a uniform buffer that
    * holds the whole run, if that is longer. Its textures are one array of combined descriptors.
    */
   bool opengl;
} compiler_stage;

/* gl_PointSize is clamped to this, whatever the GPU's own limit is. */
#define COMPILER_OPENGL_MAX_POINT_SIZE 255

/* Both are in set 0. */
#define COMPILER_OPENGL_CONSTANTS_BINDING 0
#define COMPILER_OPENGL_TEXTURES_BINDING 1

typedef enum compiler_flags {
   COMPILER_ROBUST_BUFFERS = 1 << 0,
   COMPILER_KEEP_NIR = 1 << 1,       /* fill compiler_binary.nir_text */
   COMPILER_VALIDATE = 1 << 2,       /* check the IR after each pass, and the allocation */
   COMPILER_KEEP_OUTPUTS = 1 << 3,   /* a vertex shader alone keeps its varyings */
   COMPILER_DISPATCH_BASE = 1 << 4,  /* add shader_root.base_workgroup to the workgroup id */
   COMPILER_KEEP_POSITIONS = 1 << 8, /* fill compiler_binary.lines */
   COMPILER_ANALYZE = 1 << 9,        /* that, and compiler_binary.analysis */
} compiler_flags;

/* For tests of the compiler itself. */
typedef struct compiler_debug {
   /* Caps on the allocator's per-lane and uniform files, in 32-bit registers; 0 for none. */
   uint32_t max_registers, max_scalar_registers;
   /* Called after the front end and after each pass over NIR. */
   void (*after_pass)(const nir_shader *shader, const char *pass, void *data);
   void *data;
} compiler_debug;

typedef struct compiler_request {
   /* One compute stage; or a vertex stage, a fragment stage, or both in that order. */
   compiler_stage stages[2];
   uint32_t num_stages;
   /* NULL asks for the default that docs/architecture.md describes, made from what the shaders use.
    */
   const shader_layout *layout;
   const shader_graphics_state *graphics;
   uint32_t flags; /* compiler_flags */
   compiler_debug debug;
   /* The check_flags of util/shader_checks.h. Such code runs only on a simulator. */
   uint32_t checks;
} compiler_request;

typedef struct compiler_stats {
   uint32_t instructions;
   uint32_t code_size; /* bytes of instructions, without padding or constant data */
   uint32_t registers, scalar_registers;
   uint32_t spills, scalar_spills; /* values stored */
   uint32_t fills;
   uint32_t splits; /* live ranges that the allocator moved */
   uint32_t copies;
   uint32_t branches;
   uint32_t sync_nops;             /* Intel's; `instructions` leaves them out */
   uint32_t preamble_instructions; /* run once for a draw or dispatch; not in `instructions` */
   uint32_t waves;                 /* subgroups that fit one SIMD unit */
   uint32_t occupancy;             /* the same in invocations */
   uint32_t latency, inverse_throughput; /* 0 until cost_add_statistics */
} compiler_stats;

/* Free of pointers, so that caches store it as it is. */
typedef struct compiler_shader_info {
   uint32_t stage; /* shader_stage */
   uint32_t subgroup_size;
   uint32_t workgroup_size[3];
   uint32_t shared_size;  /* bytes per workgroup */
   uint32_t scratch_size; /* bytes per invocation */
   uint32_t reads_root_memory;
   uint32_t reads_num_workgroups;
   compiler_stats stats;
   uint64_t vendor[32]; /* the back end's own structure, such as amd_shader_info */
} compiler_shader_info;

typedef struct compiler_binary {
   /* What to upload: instructions, padding and constant data. It can sit at any address that has
    * the target's code alignment.
    */
   const uint8_t *image;
   uint32_t image_size;
   compiler_shader_info info;
   const char *nir_text;
   const compiler_lines *lines;       /* see analysis/lines.h */
   const compiler_analysis *analysis; /* see analysis/analysis.h */
   const check_shader *checked;       /* NULL unless the request has `checks` */
} compiler_binary;

/* What a back end is given besides its NIR. The layout and the state are never NULL here. */
typedef struct compiler_backend_input {
   const compiler_stage *stage;
   const shader_layout *layout;
   const shader_graphics_state *graphics;
   uint32_t flags;
   const compiler_debug *debug;
   bool may_narrow; /* nothing depends on the subgroup size, so a smaller one would do as well */
   compiler_analysis *analysis; /* NULL unless positions are kept */
} compiler_backend_input;

typedef struct compiler_target {
   const char *name;
   const char *description;
   const nir_options *nir_options;
   uint32_t min_subgroup_size, max_subgroup_size;
   uint32_t subgroup_size; /* the advertised one */
   /* The invocations in which the vendor's Mesa driver counts occupancy; 0 for whole subgroups. */
   uint32_t occupancy_unit;
   uint32_t max_workgroup_invocations;
   uint32_t max_shared_size;
   uint32_t max_vertex_attributes; /* that always compile; 0 for SHADER_MAX_VERTEX_ATTRIBUTES */
   uint16_t descriptor_sizes[SHADER_DESCRIPTOR_TYPE_COUNT]; /* in bytes */
   const cost_model *cost;

   /* As a nir_lower_fn, but not shown arithmetic. It joins the last shared pass, which saves the
    * back end a rebuild of its own. It may be NULL.
    */
   bool (*lower)(nir_builder *b, const compiler_backend_input *input, const nir_instr *old,
                 const nir_value *src, nir_value *dst);

   /* These fail through the job. */
   void (*compile)(nir_shader *shader, const compiler_backend_input *input, compiler_binary *out);
   /* One instruction a line, in the syntax of the vendor's assembler. */
   void (*disassemble)(util_job *job, const uint8_t *code, size_t size, uint32_t subgroup_size,
                       util_text *out);
   /* Returns an ELF file in the job's arena. */
   const uint8_t *(*write_elf)(util_job *job, const compiler_binary *binary, const char *symbol,
                               size_t *size);
   /* Finds the instructions in such a file, or in one from the vendor's tools. */
   const uint8_t *(*read_elf)(util_job *job, const uint8_t *file, size_t file_size,
                              size_t *code_size, uint32_t *subgroup_size);
} compiler_target;

/* Fills one binary per stage, in the job's arena. On failure job->error says why. */
bool compiler_compile(util_job *job, const compiler_target *target, const compiler_request *request,
                      compiler_binary *binaries);
