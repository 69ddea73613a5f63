/* What the selection of inputs, outputs and messages shares. */
#pragma once

#include "intel/compiler/intel_select.h"
#include "intel/compiler/intel_send.h"

#define INTEL_NUM_BARYCENTRIC_MODES 6

typedef enum intel_memo_kind {
   INTEL_MEMO_OFFSET,
   INTEL_MEMO_SCRATCH,
   INTEL_MEMO_SURFACE,
   INTEL_MEMO_SAMPLER,
} intel_memo_kind;

/* Something emitted earlier that later instructions may use again while its scope is open. */
typedef struct intel_memo {
   uint32_t key[3];
   uint32_t scope, position;
   intel_arg value;
} intel_memo;

typedef struct intel_abi {
   /* For each number that `pushed_words` may hold, its index there plus one, or 0. */
   uint8_t pushed_at[256];
   /* The push constants that a dg2 compute thread loads as it starts, after its inline data. */
   unsigned first_fetched, fetched_grfs;
   intel_arg set_surfaces[SHADER_MAX_SETS]; /* as intel_surface.base */
   intel_arg scratch_base, barrier_header;
   intel_memo memos[64];
   unsigned num_samplers; /* in intel_shader_info */
   struct intel_windows *windows;

   unsigned first_input_grf; /* attributes, plane equations, or tgl's per-thread register */
   intel_arg outputs[SHADER_SLOT_COUNT][4];

   /* A fragment shader's payload. */
   uint8_t barycentric_grfs[INTEL_NUM_BARYCENTRIC_MODES];
   uint8_t depth_grf, w_grf, coverage_grf;
   uint8_t attribute_of[SHADER_SLOT_COUNT + 1];
} intel_abi;

static inline bool
intel_is_read(const intel_selector *s, nir_value value)
{
   return s->uses[value.id] & ~NIR_USES_KEPT;
}

static inline bool
intel_is_written(const intel_arg output[4])
{
   return intel_is_given(output[0]) || intel_is_given(output[1]) || intel_is_given(output[2]) ||
          intel_is_given(output[3]);
}

/* intel_nir_lower_image.c */

bool intel_lower_image(nir_builder *b, intel_gen gen, const nir_instr *old, const nir_value *src,
                       nir_value *dst);
/* `src` are an image instruction's. */
bool intel_offsets_fit_header(const nir_shader *shader, const nir_value *src);

/* intel_push.c */

void intel_choose_pushed_words(intel_selector *s);
/* The set of a descriptor whose place in it is a constant, or -1. */
int intel_fixed_descriptor_set(const intel_selector *s, nir_value handle, uint32_t *offset);
/* For a message with no controls. Returns a zeroed argument if the header is not pushed. */
intel_arg intel_pushed_sampler_header(const intel_selector *s, nir_value sampler);
/* Lays out the pushed words from `grf` on, and returns the register after them. */
unsigned intel_place_pushed_words(intel_selector *s, unsigned grf);
/* Returns a zeroed argument if the word is not pushed. */
intel_arg intel_pushed_word(const intel_selector *s, unsigned word);
/* Whether it loads a set's address, whose high word matters only for reading a size from it. */
bool intel_reads_only_set_offset(const intel_selector *s, const nir_instr *load);

/* intel_abi.c */

/* The entry for this key. If its value is not given, the caller is to fill that in. */
intel_memo *intel_find_memo(intel_selector *s, uint32_t a, uint32_t b, intel_memo_kind kind);

/* intel_select_constants.c */

/* To be called for every live load of a buffer, before any is selected. */
void intel_survey_load(intel_selector *s, nir_value load);
/* Gives the dwords that `wanted` has of the current load, if it is of the kind that is merged. */
bool intel_load_constants(intel_selector *s, uint32_t wanted, intel_arg *words);

/* intel_select_memory.c */

intel_surface intel_get_surface(intel_selector *s, nir_value handle);
/* Where a descriptor lies in the heap, less its instruction's immediate. */
intel_arg intel_descriptor_base(intel_selector *s, nir_value handle);
intel_arg intel_load_descriptor_size(intel_selector *s, nir_value handle);
/* Keeps a fragment shader's helpers from writing. */
void intel_guard_write(intel_selector *s, intel_memory_send *send);
/* `operands` are the data and what to compare. */
void intel_describe_atomic(intel_selector *s, const nir_instr *instr, const nir_value operands[2],
                           intel_memory_send *send);
bool intel_select_memory(intel_selector *s, const nir_instr *instr);

/* intel_select_image.c */

/* What a sampler message's header holds besides the sampler's address. */
uint32_t intel_sampler_controls(const intel_selector *s, const nir_instr *sample);
bool intel_select_image(intel_selector *s, const nir_instr *instr);

/* intel_select_vertex.c and intel_select_fragment.c */

void intel_begin_vertex(intel_selector *s);
bool intel_select_vertex(intel_selector *s, const nir_instr *instr);
void intel_end_vertex(intel_selector *s);

void intel_begin_fragment(intel_selector *s);
bool intel_select_fragment(intel_selector *s, const nir_instr *instr);
void intel_end_fragment(intel_selector *s);
