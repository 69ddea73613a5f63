/* Instrumentation for TEPUI_CHECK. It is added here because only the front end knows a user's
 * variables, and the lengths of arrays. Everything but spv_checks_begin needs t->checks.
 */
#pragma once

#include "compiler/nir/nir_checks.h"
#include "compiler/spirv/spirv_private.h"

/* One step of the way to what a pointer points at. Trail 0 is the empty one. */
typedef struct spv_trail {
   const char *name;
   uint32_t buffer;     /* the variable's number among buffers, from 1; or 0 */
   uint32_t last_index; /* the nearest trail, this one included, whose index awaits an access */

   const char *array; /* the name of what `index` is into */
   nir_value index;
   uint32_t earlier_index;
   uint32_t length;        /* 0 for a runtime array */
   uint32_t start, stride; /* of that, in bytes */
} spv_trail;

typedef struct spv_checked_buffer {
   uint32_t set, binding;
   uint32_t first_key;
   bool is_written;
} spv_checked_buffer;

/* A variable that exists from the shader's start. */
typedef struct spv_checked_global {
   const spv_pointer *pointer;
   uint32_t output_site; /* for an output: where it is first written */
} spv_checked_global;

typedef struct spv_buffer_read {
   uint32_t site, buffer;
} spv_buffer_read;

struct spv_checks {
   spirv_checks *out;
   uint32_t flags; /* check_flags */
   UTIL_VEC(spv_trail) trails;
   UTIL_VEC(spv_checked_buffer) buffers; /* the first stands for all memory reached by address */
   UTIL_VEC(spv_buffer_read) buffer_reads;
   uint32_t next_key;
   UTIL_VEC(spv_checked_global) globals;
   nir_value undefined[7]; /* by the logarithm of the size */
};

/* spirv_checks.c */
void spv_checks_begin(spv_translator *t, spirv_checks *out);
/* After the builder has finished. */
void spv_checks_end(spv_translator *t);
/* At the current instruction. */
uint32_t spv_add_site(spv_translator *t, check_site site);
void spv_check_variable(spv_translator *t, spv_pointer *p, const uint32_t *w);
/* These stand in for spv_load and spv_store. */
void spv_checked_load(spv_translator *t, const spv_pointer *p, spv_access access, nir_value *dst);
void spv_checked_store(spv_translator *t, const spv_pointer *p, spv_access access,
                       const nir_value *src);

static inline const spv_trail *
spv_trail_of(const spv_translator *t, const spv_pointer *p)
{
   return &t->checks->trails.data[p->trail];
}

/* Scalars that are neighbours in memory, and are accessed together. */
typedef struct spv_run {
   const spv_pointer *pointer;
   uint32_t offset; /* in place of the pointer's constant one */
   unsigned count, bit_size;
   unsigned flags; /* check_site_flags */
   spv_access access;
   unsigned alignment; /* in bytes */
} spv_run;

/* Call before a write or an atomic, and after a read. Returns the probe's result, for
 * spv_mark_loaded. `data` is NULL for a read.
 */
nir_value spv_check_run(spv_translator *t, const spv_run *run, const nir_value *data);
/* `flags` are nir_barrier_flags. */
void spv_check_barrier(spv_translator *t, unsigned flags, bool waits_for_subgroup);

/* spirv_check_bounds.c */
/* One step of an access chain, before `p` takes it. Returns the index to use. */
nir_value spv_check_step(spv_translator *t, spv_pointer *p, nir_value index);
/* For a pointer that no longer follows from its access chain. */
void spv_forget_indices(spv_translator *t, spv_pointer *p);
nir_value spv_check_component(spv_translator *t, nir_value index, uint32_t length);
/* Brackets an access. One that could fault is skipped if an index is wrong, and gives zeros. */
bool spv_begin_guard(spv_translator *t, const spv_pointer *p);
void spv_end_guard(spv_translator *t, const spv_pointer *p, nir_value *results, unsigned count);
/* Returns whether the run lies within its buffer. */
nir_value spv_check_range(spv_translator *t, const spv_run *run);
void spv_check_texel(spv_translator *t, const spv_pointer *image, const nir_instr *access,
                     const nir_value *srcs);

/* spirv_check_values.c */
nir_value spv_undefined(spv_translator *t, unsigned bit_size);
void spv_fill_undefined(spv_translator *t, const spv_pointer *p);
void spv_fill_globals(spv_translator *t);
/* Reports an undefined value as `event`. Returns the value, which counts as defined from here. */
nir_value spv_require_defined(spv_translator *t, nir_value value, check_event event,
                              const char *name);
/* An undefined value remembers where it was first read, and where it was given to an output. */
void spv_mark_read(spv_translator *t, const spv_pointer *p, nir_value *values);
const nir_value *spv_mark_written(spv_translator *t, const spv_pointer *p, const nir_value *values);
nir_value spv_mark_loaded(spv_translator *t, const spv_pointer *p, nir_value value,
                          nir_value result, unsigned index, unsigned count);
void spv_check_outputs(spv_translator *t);
