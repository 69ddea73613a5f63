/* The SPIR-V front end. docs/spirv.md lists what it accepts.
 *
 * Modules are untrusted. Every function here fails through the job, with a message of the form
 * "word N: cause", to which " (FILE:LINE)" is added where the module has OpLine. A module is
 * four-byte aligned, of either byte order, and is never written to.
 */
#pragma once

#include "compiler/compiler.h"
#include "util/shader_checks.h"

/* The entry point must have the stage's name and its execution model. Specialisation constants
 * that the module lacks are ignored. Scratch memory is restored on return.
 */
nir_shader *spirv_to_nir(util_job *job, const compiler_stage *stage, const nir_options *options,
                         bool keep_positions);

typedef UTIL_VEC(check_site) check_site_vec;

typedef struct spirv_checks {
   uint32_t flags;      /* check_flags */
   bool robust_buffers; /* the program may access beyond them */

   /* The results, in the job's arena. */
   check_site_vec sites;
   uint32_t cleared_shared_size;
} spirv_checks;

/* The same, with positions, and with code that needs the passes of nir/nir_checks.h. */
nir_shader *spirv_to_checked_nir(util_job *job, const compiler_stage *stage,
                                 const nir_options *options, spirv_checks *checks);

typedef struct spirv_entry_point {
   const char *name;
   shader_stage stage; /* SHADER_STAGE_COUNT for a stage that Tepui does not compile */
   const char *model;  /* SPIR-V's name for the stage, such as "GLCompute" */
} spirv_entry_point;

typedef enum spirv_scalar_kind {
   SPIRV_SCALAR_BOOL,
   SPIRV_SCALAR_INT,
   SPIRV_SCALAR_UINT,
   SPIRV_SCALAR_FLOAT,
} spirv_scalar_kind;

typedef struct spirv_spec_constant {
   uint32_t id; /* its SpecId */
   spirv_scalar_kind kind;
   uint32_t size; /* in bytes; a boolean has four */
   uint64_t default_value;
} spirv_spec_constant;

/* Both return the length of a list that they make in the job's arena, in the module's order. They
 * check the module's framing and declarations, but not its code. A module without an entry point
 * is refused.
 */
uint32_t spirv_list_entry_points(util_job *job, const void *spirv, size_t size,
                                 const spirv_entry_point **list);
uint32_t spirv_list_spec_constants(util_job *job, const void *spirv, size_t size,
                                   const spirv_spec_constant **list);
