/* The Gen12 and Gen12.5 back end, and the interface between its code and the hardware layer. */
#pragma once

#include "compiler/compiler.h"

extern const compiler_target intel_target_tgl, intel_target_dg2;

/* Descriptors are the hardware's own, and shaders name them by address, with no binding table. All
 * sets lie in one heap, whose address is a multiple of 4 GiB and is the Bindless Surface State Base
 * Address and the Dynamic State Base Address. Each set is aligned to a descriptor.
 *
 * An image's or a buffer's descriptor is a RENDER_SURFACE_STATE, and a sampler's starts with a
 * SAMPLER_STATE. A combined one is an image's, then a sampler's. A uniform or storage buffer has
 * the RAW format. Its size is rounded up to 4 bytes; a uniform buffer's to 16, for block loads.
 */
#define INTEL_DESCRIPTOR_HEAP_BYTES (64u << 20)
#define INTEL_DESCRIPTOR_BYTES 64
/* The hardware ignores this word of a surface state. It holds a buffer's exact size, in bytes or in
 * texels, and an image's number of samples.
 */
#define INTEL_DESCRIPTOR_SIZE_WORD 15

/* A dynamic buffer has no surface state: shaders reach it by its address. */
typedef struct intel_dynamic_buffer {
   uint64_t address;
   uint32_t size, reserved;
} intel_dynamic_buffer;

/* Neither a shader's image nor an uploaded shader_root may cross a multiple of 4 GiB. */
#define INTEL_CODE_ALIGNMENT 64

/* The most scratch space that one thread can have. */
#define INTEL_TGL_MAX_SCRATCH (2u << 20)
#define INTEL_DG2_MAX_SCRATCH (256u << 10)

/* Pushed words fill whole registers, eight to each:
 *  - compute on tgl: cross-thread CURBE data. One per-thread register follows, whose first word is
 *    the thread's index in its workgroup;
 *  - compute on dg2: COMPUTE_WALKER's inline data, so at most eight words, and always emitted;
 *  - vertex and fragment: one constant buffer.
 * The hardware makes no local ids.
 */
#define INTEL_MAX_PUSHED_WORDS 64
#define INTEL_MAX_INLINE_WORDS 8
#define INTEL_MAX_LITERALS 7
#define INTEL_MAX_PUSHED_SAMPLERS 7
/* From an offset in the descriptor heap to an extended descriptor. */
#define INTEL_SURFACE_SHIFT 6

/* What `pushed_words` may hold, besides the index of a word of shader_root. */
enum {
   INTEL_WORD_LITERAL = 0xd0,     /* plus an index into `literals` */
   INTEL_WORD_SET_SURFACE = 0xd8, /* plus a set: the low word of its address, shifted */
   INTEL_WORD_SAMPLER = 0xe8,     /* plus an index into `samplers`: the low word of its address */
   INTEL_WORD_ZERO = 0xf0,
   /* The low and high word of the image's address plus `constant_data_offset`. */
   INTEL_WORD_CONSTANT_DATA = 0xfe,
};

static_assert(sizeof(shader_root) / 4 <= INTEL_WORD_LITERAL &&
                 INTEL_WORD_SET_SURFACE + SHADER_MAX_SETS <= INTEL_WORD_SAMPLER,
              "the kinds of pushed word do not overlap");

typedef struct intel_pushed_sampler {
   uint32_t offset : 28, set : 4;
} intel_pushed_sampler;

/* In fs.input_slots: the attribute that the rasteriser replaces with the point sprite's. */
#define INTEL_SLOT_POINT_COORD SHADER_SLOT_COUNT

typedef struct intel_shader_info {
   /* The hardware's per-thread scratch space: 0, or a power of two from 1024. On tgl the General
    * State Base Address is 0.
    */
   uint32_t scratch_bytes_per_thread;
   uint32_t constant_data_offset;

   uint32_t num_pushed_words;
   uint8_t pushed_words[INTEL_MAX_PUSHED_WORDS];
   uint32_t literals[INTEL_MAX_LITERALS];
   intel_pushed_sampler samplers[INTEL_MAX_PUSHED_SAMPLERS];
   uint32_t first_pushed_grf; /* Dispatch GRF Start Register */

   union {
      struct {
         uint32_t uses_barrier;
      } cs;
      struct {
         /* One vertex element for each location, in order. With `reads_ids` one more follows, with
          * VertexID in component 2 and InstanceID in component 3.
          */
         uint32_t attributes, reads_ids;
         uint32_t num_vue_slots;
         uint8_t vue_slots[SHADER_SLOT_COUNT]; /* where an output lies in the URB entry, or 0xff */
         uint8_t clip_distances, cull_distances; /* masks */
         bool writes_point_size;
      } vs;
      struct {
         uint32_t barycentrics; /* 3DSTATE_WM's Barycentric Interpolation Mode */
         uint32_t num_inputs, flat_inputs;
         uint8_t input_slots[SHADER_MAX_VARYINGS]; /* the slot of each attribute */
         /* Colour target i is entry i of the binding table. Entry 0 must exist. */
         bool reads_depth, reads_w, reads_coverage;
         bool shades_samples, pulls_barycentrics, kills, has_side_effects, early_tests;
         bool writes_depth, writes_stencil, writes_sample_mask;
      } fs;
   };
} intel_shader_info;

static_assert(sizeof(intel_shader_info) <= sizeof(((compiler_shader_info *)0)->vendor),
              "it is stored in compiler_shader_info");

static inline intel_shader_info
intel_get_shader_info(const compiler_shader_info *info)
{
   intel_shader_info intel;
   memcpy(&intel, info->vendor, sizeof(intel));
   return intel;
}
