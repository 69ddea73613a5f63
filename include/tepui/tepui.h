/* Tepui's shader compiler: SPIR-V or GLSL in, GPU machine code out.
 *
 * Compatibility. Later versions only add: functions, enumerators, and members at the end of a
 * structure that starts with `struct_size`. Zero such a structure, set `struct_size` to its sizeof,
 * and fill in what you need; zero always asks for the default.
 *
 * Threads. A context serves one thread at a time. Targets, modules and shaders never change, belong
 * to no context, and can be shared between threads.
 *
 * Failure. The library never prints and never exits. A function that fails returns a status other
 * than TEPUI_OK, clears its results, and leaves a message in the context.
 */
#ifndef TEPUI_TEPUI_H
#define TEPUI_TEPUI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define TEPUI_API __attribute__((visibility("default")))
#else
#define TEPUI_API
#endif

typedef struct tepui_context tepui_context;
typedef struct tepui_target tepui_target;
typedef struct tepui_module tepui_module;
typedef struct tepui_shader tepui_shader;

typedef enum tepui_status {
   TEPUI_OK = 0,
   TEPUI_ERROR_INVALID = 1,     /* the input or an argument breaks the rules */
   TEPUI_ERROR_UNSUPPORTED = 2, /* valid, but the target cannot run it or it passes a limit */
   TEPUI_ERROR_MEMORY = 3,
   TEPUI_ERROR_SYSTEM = 4,   /* a file could not be read */
   TEPUI_ERROR_INTERNAL = 5, /* one of the compiler's checks on itself failed */
} tepui_status;

typedef enum tepui_stage {
   TEPUI_STAGE_NONE = 0, /* also an entry point's stage, if Tepui does not compile that stage */
   TEPUI_STAGE_VERTEX = 1,
   TEPUI_STAGE_FRAGMENT = 2,
   TEPUI_STAGE_COMPUTE = 3,
} tepui_stage;

/* Such as "0.1.0". */
TEPUI_API const char *tepui_version(void);

/* "vert", "frag" or "comp"; NULL for anything else. */
TEPUI_API const char *tepui_stage_name(tepui_stage stage);

/* ---- Contexts: working memory, which later calls reuse ---- */

/* NULL when out of memory. */
TEPUI_API tepui_context *tepui_context_create(void);
TEPUI_API void tepui_context_destroy(tepui_context *context);

/* Why the last call with this context failed; "" if it did not. */
TEPUI_API const char *tepui_context_error(const tepui_context *context);

/* ---- Targets: the GPUs that this build compiles for ---- */

/* Both return NULL if there is no such target. */
TEPUI_API const tepui_target *tepui_target_at(uint32_t index);
TEPUI_API const tepui_target *tepui_target_find(const char *name);

TEPUI_API const char *tepui_target_name(const tepui_target *target);
TEPUI_API const char *tepui_target_description(const tepui_target *target);
TEPUI_API uint32_t tepui_target_min_subgroup_size(const tepui_target *target);
TEPUI_API uint32_t tepui_target_max_subgroup_size(const tepui_target *target);

/* ---- GLSL ---- */

typedef struct tepui_glsl_source {
   size_t struct_size;
   const char *name; /* for messages; #include "x" looks beside it first */
   const char *text; /* UTF-8 */
   size_t size;
   size_t lines_before; /* added to line numbers, for text taken from a longer file */
} tepui_glsl_source;

typedef enum tepui_glsl_flags {
   TEPUI_GLSL_POSITIONS = 1 << 0, /* put line numbers and the sources' text in the module */
} tepui_glsl_flags;

typedef struct tepui_glsl_options {
   size_t struct_size;
   tepui_stage stage;
   uint32_t vulkan_version; /* as VK_MAKE_API_VERSION gives it; the default is 1.2 */
   const tepui_glsl_source *const *sources; /* linked into one module */
   size_t num_sources;
   const char *const *include_folders;
   size_t num_include_folders;
   const char *const *defines; /* "NAME" or "NAME=VALUE" */
   size_t num_defines;
   size_t flags; /* tepui_glsl_flags */
} tepui_glsl_options;

/* The result belongs to the context, and lasts until the next call with it returns. `size` is in
 * bytes. A message about a source starts with its name, and its line where that is known.
 */
TEPUI_API tepui_status tepui_glsl_to_spirv(tepui_context *context,
                                           const tepui_glsl_options *options,
                                           const uint32_t **spirv, size_t *size);

/* ---- Modules: SPIR-V, and what it declares ---- */

/* Copies `spirv`, which can have any alignment and either byte order. */
TEPUI_API tepui_status tepui_module_create(tepui_context *context, const void *spirv, size_t size,
                                           tepui_module **module);
TEPUI_API void tepui_module_destroy(tepui_module *module);

/* In the module's order. Past the end, these give NULL and TEPUI_STAGE_NONE. */
TEPUI_API uint32_t tepui_module_entry_point_count(const tepui_module *module);
TEPUI_API const char *tepui_module_entry_point_name(const tepui_module *module, uint32_t index);
TEPUI_API tepui_stage tepui_module_entry_point_stage(const tepui_module *module, uint32_t index);

typedef enum tepui_scalar_kind {
   TEPUI_SCALAR_BOOL = 0,
   TEPUI_SCALAR_INT = 1,
   TEPUI_SCALAR_UINT = 2,
   TEPUI_SCALAR_FLOAT = 3,
} tepui_scalar_kind;

/* Made only by the library, so later versions may add members. */
typedef struct tepui_spec_constant {
   uint32_t id;
   tepui_scalar_kind kind;
   uint32_t size; /* in bytes; a boolean has four */
   uint64_t default_bits;
} tepui_spec_constant;

/* In the module's order; NULL past the end. It lasts as long as the module. */
TEPUI_API const tepui_spec_constant *tepui_module_spec_constant(const tepui_module *module,
                                                                uint32_t index);

/* ---- Compiling ---- */

typedef enum tepui_compile_flags {
   TEPUI_COMPILE_KEEP_NIR = 1 << 0,       /* allow TEPUI_FORMAT_NIR */
   TEPUI_COMPILE_VALIDATE = 1 << 1,       /* check each pass and the register allocation; slow */
   TEPUI_COMPILE_ROBUST_BUFFERS = 1 << 2, /* as Vulkan's robustBufferAccess */
} tepui_compile_flags;

typedef struct tepui_compile_options {
   size_t struct_size;
   const char *entry_point; /* the default is "main" */
   tepui_stage stage;       /* needed only if several entry points have that name */
   uint32_t flags;          /* tepui_compile_flags */

   /* Each value is a constant's bits, zero-extended. Ids that the module lacks are ignored. */
   const uint32_t *spec_ids;
   const uint64_t *spec_values;
   size_t num_spec_values;

   /* Given the shader's NIR, as text, after the front end and after each pass. */
   void (*after_pass)(void *user_data, const char *pass, const char *nir);
   void *user_data;

   size_t subgroup_size; /* by default the compiler chooses */
} tepui_compile_options;

/* Compiles one entry point. `options` may be NULL. A vertex or fragment shader gets a default
 * pipeline state and keeps all its outputs.
 */
TEPUI_API tepui_status tepui_compile(tepui_context *context, const tepui_target *target,
                                     const tepui_module *module,
                                     const tepui_compile_options *options, tepui_shader **shader);
TEPUI_API void tepui_shader_destroy(tepui_shader *shader);

/* ---- Compiled shaders ---- */

typedef enum tepui_stat {
   TEPUI_STAT_INSTRUCTIONS = 0,
   TEPUI_STAT_CODE_SIZE = 1, /* bytes of instructions */
   TEPUI_STAT_REGISTERS = 2, /* for each lane */
   TEPUI_STAT_SPILLS = 3,
   TEPUI_STAT_SCALAR_REGISTERS = 4,
   TEPUI_STAT_SCALAR_SPILLS = 5,
   TEPUI_STAT_FILLS = 6,
   TEPUI_STAT_SPLITS = 7, /* live ranges that the allocator moved */
   TEPUI_STAT_COPIES = 8,
   TEPUI_STAT_BRANCHES = 9,
   TEPUI_STAT_WAVES = 10, /* subgroups that fit one SIMD unit */
   TEPUI_STAT_SUBGROUP_SIZE = 11,
   TEPUI_STAT_SHARED_SIZE = 12,           /* bytes for each workgroup */
   TEPUI_STAT_SCRATCH_SIZE = 13,          /* bytes for each invocation */
   TEPUI_STAT_PREAMBLE_INSTRUCTIONS = 14, /* run once for a draw or dispatch, and counted apart */
   TEPUI_STAT_SYNC_NOPS = 15,             /* Intel's sync.nop, also counted apart */
   TEPUI_STAT_OCCUPANCY = 16,             /* invocations that fit one SIMD unit */
   /* Two static estimates, worked out each time that they are asked for; 0 if memory runs out. */
   TEPUI_STAT_LATENCY = 17,            /* cycles for one subgroup that runs alone */
   TEPUI_STAT_INVERSE_THROUGHPUT = 18, /* cycles of one ALU lane for each invocation, when full */
} tepui_stat;

/* Such as "code_size". Statistics are numbered from 0; past the last, these give NULL and 0. */
TEPUI_API const char *tepui_stat_name(tepui_stat stat);
TEPUI_API uint64_t tepui_shader_stat(const tepui_shader *shader, tepui_stat stat);

TEPUI_API tepui_stage tepui_shader_stage(const tepui_shader *shader);

typedef enum tepui_format {
   TEPUI_FORMAT_ELF = 0,
   TEPUI_FORMAT_CODE = 1,     /* the instructions alone, without constant data */
   TEPUI_FORMAT_ASSEMBLY = 2, /* text, in the syntax of the vendor's assembler */
   TEPUI_FORMAT_NIR = 3,      /* text; needs TEPUI_COMPILE_KEEP_NIR */
} tepui_format;

/* The results of these two belong to the context, and last until the next call with it returns. A
 * NUL follows them, which `size` leaves out.
 */
TEPUI_API tepui_status tepui_shader_emit(tepui_context *context, const tepui_shader *shader,
                                         tepui_format format, const void **data, size_t *size);

/* `code` is an ELF file or bare instructions. A `subgroup_size` of 0 means the ELF file's, or else
 * the target's usual one.
 */
TEPUI_API tepui_status tepui_disassemble(tepui_context *context, const tepui_target *target,
                                         const void *code, size_t size, uint32_t subgroup_size,
                                         const char **text);

#ifdef __cplusplus
}
#endif

#endif
