/* Logical sends: messages with named operands, and their lowering to payloads and descriptors.
 *
 * A lowering reads a const message, whose operands are values, and only ever emits new instructions
 * that define new temps. So no operand can be overwritten while another still refers to it, even
 * when one value fills several.
 */
#pragma once

#include "intel/compiler/intel_program.h"

/* In a fragment shader f1.1 has the pixels that are neither helpers nor discarded. */
#define INTEL_LIVE_FLAG 3

/* Where r0 names the thread's scratch space. */
#define INTEL_SCRATCH_WORD 5
#define INTEL_SCRATCH_MASK 0xfffffc00u

#define INTEL_MAX_PARAMETERS 12

/* A bindless surface: its extended descriptor is `base`, a scalar, plus `offset`. */
typedef struct intel_surface {
   intel_arg base;
   uint32_t offset;
} intel_surface;

typedef enum intel_memory_space {
   INTEL_SPACE_BUFFER,
   INTEL_SPACE_SHARED,
   INTEL_SPACE_GLOBAL,
   INTEL_SPACE_SCRATCH, /* `surface.base` is what intel_scratch_base gave */
   INTEL_SPACE_IMAGE,
} intel_memory_space;

typedef enum intel_memory_op {
   INTEL_MEMORY_LOAD,
   INTEL_MEMORY_STORE,
   INTEL_MEMORY_ATOMIC,
} intel_memory_op;

/* An access by each lane to one byte, two bytes, one to four dwords, or a texel. */
typedef struct intel_memory_send {
   intel_memory_op op;
   intel_memory_space space;
   unsigned atomic; /* nir_atomic_op */
   unsigned bytes;  /* of each element */
   bool coherent;
   uint8_t predicate, flag; /* as in intel_instr */

   intel_surface surface;
   /* An offset, the two words of an address, or coordinates. On tgl, scratch dwords are counted in
    * dwords.
    */
   intel_arg address[4];
   intel_arg data[4]; /* what to compare comes first */
   unsigned num_addresses, num_data, num_results;
} intel_memory_send;

/* A load of dwords by the whole thread. tgl has it only for uniform buffers. */
typedef struct intel_block_send {
   intel_memory_space space;
   intel_surface surface;
   intel_arg address[2]; /* scalars */
   uint32_t offset;      /* added to the low word; on tgl both are multiples of 16 */
   unsigned num_results; /* as intel_block_size gives; whole registers of results come back */
} intel_block_send;

typedef enum intel_sampler_op {
   INTEL_SAMPLE, /* with a bias if there is a `lod` */
   INTEL_SAMPLE_LOD,
   INTEL_SAMPLE_GRAD,
   INTEL_SAMPLE_GATHER,
   INTEL_SAMPLE_QUERY_LOD,
   INTEL_SAMPLE_FETCH,
   INTEL_SAMPLE_FETCH_SAMPLE, /* `lod` is the sample */
   INTEL_SAMPLE_SIZE,         /* of level 0 */
} intel_sampler_op;

/* Operands that are left out are zeroed. */
typedef struct intel_sampler_send {
   intel_sampler_op op;
   intel_surface image;
   intel_arg header; /* from intel_sampler_header, if there is a sampler */
   intel_arg coords[4], ddx[3], ddy[3];
   intel_arg lod, compare, min_lod;
   intel_arg offsets[2]; /* of a gather, if the header cannot hold them */
   unsigned num_coords, num_results;
   bool is_cube;
} intel_sampler_send;

typedef struct intel_urb_send {
   intel_arg handles;
   intel_arg data[8]; /* one slot or two */
   unsigned slot, num_slots;
   bool last;
} intel_urb_send;

typedef struct intel_target_send {
   intel_arg color[4], second_color[4];
   intel_arg first_alpha; /* target 0's, for alpha to coverage */
   intel_arg depth, stencil, sample_mask;
   unsigned target;
   bool dual_source, null_target, live_only, last;
} intel_target_send;

typedef enum intel_fence {
   INTEL_FENCE_SHARED = 1 << 0,
   INTEL_FENCE_BUFFERS = 1 << 1,
   INTEL_FENCE_IMAGES = 1 << 2,
   INTEL_FENCE_DEVICE_SCOPE = 1 << 3,
   INTEL_FENCE_KEEPS_CACHE = 1 << 4,
} intel_fence;

static inline bool
intel_is_given(intel_arg x)
{
   return x.reg.file != INTEL_REG_ARF;
}

/* The whole of a payload register, as a header. */
static inline intel_arg
intel_payload_grf(unsigned grf)
{
   return intel_fixed(intel_grf(grf * INTEL_GRF_BYTES, INTEL_TYPE_UD, 0));
}

static inline intel_arg
intel_payload_lanes(unsigned grf)
{
   return intel_fixed(intel_grf(grf * INTEL_GRF_BYTES, INTEL_TYPE_UD, 1));
}

static inline intel_arg
intel_payload_word(unsigned grf, unsigned word, intel_type type)
{
   return intel_fixed(intel_grf(grf * INTEL_GRF_BYTES + word * 4, type, 0));
}

/* intel_send.c: what the families share. */

typedef enum intel_packing {
   INTEL_PACK_DWORDS,  /* a dword for each lane, part after part */
   INTEL_PACK_WORDS,   /* the same with 16 bits; each part takes one register */
   INTEL_PACK_ADDRESS, /* two parts make a quadword for each lane */
   INTEL_PACK_HEADER,  /* one register, as it is */
} intel_packing;

typedef struct intel_payload {
   intel_packing packing;
   unsigned count;
   intel_arg parts[INTEL_MAX_PARAMETERS];
} intel_payload;

/* A message whose layout is known. Lengths are added to its descriptors when it is emitted. */
typedef struct intel_message {
   intel_instr how; /* SFID, descriptors, predicate, EOT */
   intel_surface surface;
   intel_payload payloads[2];
   unsigned num_results;
   bool has_effects;
   /* It takes only eight lanes, so it may be sent several times. Those for the upper eight of
    * sixteen have `upper_desc` added to their descriptor.
    */
   bool eight_lanes;
   uint32_t upper_desc;
} intel_message;

void intel_add_parts(intel_payload *payload, const intel_arg *parts, unsigned count);
void intel_emit_message(intel_program *p, const intel_message *message, intel_arg *results);

/* One send, whose operands are ready. */
void intel_emit_send(intel_program *p, intel_instr how, intel_arg dst, intel_arg first,
                     intel_arg second, intel_surface surface, bool has_effects);
/* Copies a dword for each lane from groups of eight that lie `spacing` bytes apart. */
intel_arg intel_gather_groups(intel_program *p, intel_arg first, unsigned spacing);

/* A register of the uniform file with `fill` in its first `count` dwords. */
mir_operand intel_new_header(intel_program *p, intel_arg fill, unsigned count);
/* Sets one dword to `op` of one or two scalars. */
mir_operand intel_set_header(intel_program *p, mir_operand header, unsigned word, intel_op op,
                             intel_arg x, intel_arg y);
mir_operand intel_copy_r0(intel_program *p);

static inline intel_arg
intel_whole(mir_operand temp)
{
   return intel_region(temp, 0, INTEL_TYPE_UD, 0);
}

/* intel_send_hdc.c, for tgl, and intel_send_lsc.c, for dg2 */

void intel_lower_hdc(intel_program *p, const intel_memory_send *send, intel_arg *results);
void intel_lower_hdc_block(intel_program *p, const intel_block_send *send, intel_arg *results);
void intel_lower_hdc_fence(intel_program *p, unsigned fences);
void intel_prepare_hdc_spills(intel_program *p);
void intel_generate_hdc_spill(intel_program *p, intel_instr send, bool is_fill, uint32_t offset);

void intel_lower_lsc(intel_program *p, const intel_memory_send *send, intel_arg *results);
void intel_lower_lsc_block(intel_program *p, const intel_block_send *send, intel_arg *results);
/* The same, into registers that no temp uses. */
void intel_fetch_lsc_block(intel_program *p, const intel_block_send *send, unsigned grf);
void intel_lower_lsc_fence(intel_program *p, unsigned fences);
void intel_prepare_lsc_spills(intel_program *p);
void intel_generate_lsc_spill(intel_program *p, intel_instr send, bool is_fill, uint32_t offset);

/* intel_send_memory.c: these choose between the two. */

void intel_lower_memory(intel_program *p, const intel_memory_send *send, intel_arg *results);
/* The least block that holds `count` dwords, which is at most 32. */
unsigned intel_block_size(const intel_program *p, unsigned count);
void intel_lower_block(intel_program *p, const intel_block_send *send, intel_arg *results);
/* Returns once the fences have been passed. */
void intel_lower_fence(intel_program *p, unsigned fences);
intel_arg intel_scratch_base(intel_program *p);

/* intel_send_gateway.c */

intel_arg intel_barrier_header(intel_program *p);
/* `when` gives a predicate, or none. */
void intel_lower_barrier(intel_program *p, intel_arg header, const intel_instr *when);
void intel_lower_thread_end(intel_program *p);

/* intel_send_sampler.c */

#define INTEL_SAMPLER_ADDRESS_WORD 3 /* of a header */

/* A header's `controls`. Texel offsets are -8 to 7. */
#define INTEL_TEXEL_OFFSET(axis, texels) (((texels)&15) << (8 - 4 * (axis)))
#define INTEL_GATHER_COMPONENT(component) ((uint32_t)(component) << 16)

/* The sampler state lies `offset` bytes after `base` in the heap. */
intel_arg intel_sampler_header(intel_program *p, intel_arg base, uint32_t offset,
                               uint32_t controls);
void intel_lower_sampler(intel_program *p, const intel_sampler_send *send, intel_arg *results);

/* intel_send_stage.c */

void intel_lower_urb_write(intel_program *p, const intel_urb_send *send);
void intel_lower_target_write(intel_program *p, const intel_target_send *send);
/* The offsets are in sixteenths of a pixel. Gives the two barycentric coordinates. */
void intel_lower_interpolator(intel_program *p, const intel_arg offsets[2], bool perspective,
                              intel_arg results[2]);
