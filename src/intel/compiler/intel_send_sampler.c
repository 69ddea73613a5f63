/* Sampler messages: the order of their parameters, and the header that names a bindless sampler. */
#include "intel/compiler/intel_send.h"

#define BTI_BINDLESS 252
/* A message has at most 11 registers, so only eight lanes can have more parameters than this. */
#define MAX_WIDE_PARAMETERS 5

enum {
   SAMPLE = 0,
   SAMPLE_BIAS = 1,
   SAMPLE_LOD = 2,
   SAMPLE_COMPARE = 3,
   SAMPLE_GRAD = 4,
   SAMPLE_BIAS_COMPARE = 5,
   SAMPLE_LOD_COMPARE = 6,
   FETCH = 7,
   GATHER = 8,
   QUERY_LOD = 9,
   QUERY_SIZE = 10,
   GATHER_COMPARE = 16,
   GATHER_OFFSET = 17,
   GATHER_OFFSET_COMPARE = 18,
   SAMPLE_GRAD_COMPARE = 20,
   SAMPLE_LOD_ZERO = 24,
   SAMPLE_LOD_ZERO_COMPARE = 25,
   FETCH_LOD_ZERO = 26,
   FETCH_SAMPLE = 28,
};

enum {
   TYPE_SHIFT = 12,
   EIGHT_LANES = 1 << 17,
   SIXTEEN_LANES = 2 << 17,
   HALF_PARAMETERS = 1 << 29,
};

intel_arg
intel_sampler_header(intel_program *p, intel_arg base, uint32_t offset, uint32_t controls)
{
   mir_operand header = intel_new_header(p, intel_ud(0), 8);
   if (controls)
      header = intel_set_header(p, header, 2, INTEL_OP_MOV, intel_ud(controls), (intel_arg){0});
   return intel_whole(intel_set_header(p, header, INTEL_SAMPLER_ADDRESS_WORD, INTEL_OP_ADD, base,
                                       intel_ud(offset)));
}

static void
add(intel_payload *payload, intel_arg x)
{
   intel_add_parts(payload, &x, 1);
}

static bool
add_if_given(intel_payload *payload, intel_arg x)
{
   if (intel_is_given(x))
      add(payload, x);
   return intel_is_given(x);
}

static bool
is_zero(intel_arg x)
{
   return !intel_is_given(x) || (intel_is_constant(x) && !x.reg.value);
}

/* Coordinates `first` to `end`, with zeros for those that the image lacks. */
static void
add_coords(intel_payload *payload, const intel_sampler_send *send, unsigned first, unsigned end)
{
   for (unsigned i = first; i < end; i++)
      add(payload, i < send->num_coords ? send->coords[i] : intel_ud(0));
}

static unsigned
arrange_fetch(const intel_program *p, const intel_sampler_send *send, intel_payload *payload)
{
   if (send->op == INTEL_SAMPLE_FETCH_SAMPLE) {
      /* Images are not compressed, so the 64 bits of their control surface are zero. */
      payload->packing = p->gen == INTEL_DG2 ? INTEL_PACK_WORDS : INTEL_PACK_DWORDS;
      add(payload, send->lod);
      for (unsigned i = 0; i < (p->gen == INTEL_DG2 ? 4 : 2); i++)
         add(payload, intel_ud(0));
   } else if (!is_zero(send->lod)) {
      add_coords(payload, send, 0, 2);
      add(payload, send->lod);
      add_coords(payload, send, 2, send->num_coords);
      return FETCH;
   }
   add_coords(payload, send, 0, send->num_coords);
   return send->op == INTEL_SAMPLE_FETCH ? FETCH_LOD_ZERO : FETCH_SAMPLE;
}

/* Returns the message's type. Parameters left off the end count as zero. */
static unsigned
arrange(const intel_program *p, const intel_sampler_send *send, intel_payload *payload)
{
   bool compares = add_if_given(payload, send->compare), has_lod;
   switch (send->op) {
   case INTEL_SAMPLE:
      has_lod = add_if_given(payload, send->lod);
      add_coords(payload, send, 0, intel_is_given(send->min_lod) ? 4 : send->num_coords);
      add_if_given(payload, send->min_lod);
      if (has_lod)
         return compares ? SAMPLE_BIAS_COMPARE : SAMPLE_BIAS;
      return compares ? SAMPLE_COMPARE : SAMPLE;
   case INTEL_SAMPLE_LOD:
      has_lod = !is_zero(send->lod) && add_if_given(payload, send->lod);
      add_coords(payload, send, 0, send->num_coords);
      if (has_lod)
         return compares ? SAMPLE_LOD_COMPARE : SAMPLE_LOD;
      return compares ? SAMPLE_LOD_ZERO_COMPARE : SAMPLE_LOD_ZERO;
   case INTEL_SAMPLE_GRAD:
      for (unsigned i = 0; i < send->num_coords; i++) {
         add(payload, send->coords[i]);
         add_if_given(payload, send->ddx[i]);
         add_if_given(payload, send->ddy[i]);
      }
      return compares ? SAMPLE_GRAD_COMPARE : SAMPLE_GRAD;
   case INTEL_SAMPLE_GATHER:
      add_coords(payload, send, 0, 2);
      add_if_given(payload, send->offsets[0]);
      add_if_given(payload, send->offsets[1]);
      add_coords(payload, send, 2, send->num_coords);
      if (intel_is_given(send->offsets[0]))
         return compares ? GATHER_OFFSET_COMPARE : GATHER_OFFSET;
      return compares ? GATHER_COMPARE : GATHER;
   case INTEL_SAMPLE_QUERY_LOD: add_coords(payload, send, 0, send->num_coords); return QUERY_LOD;
   case INTEL_SAMPLE_SIZE: add(payload, intel_ud(0)); return QUERY_SIZE;
   default: return arrange_fetch(p, send, payload);
   }
}

void
intel_lower_sampler(intel_program *p, const intel_sampler_send *send, intel_arg *results)
{
   bool has_header = intel_is_given(send->header);
   intel_message m = {
      .how = {.function = INTEL_SFID_SAMPLER, .desc = BTI_BINDLESS},
      .surface = send->image,
      .num_results = send->num_results,
   };
   if (has_header) {
      m.how.desc |= INTEL_DESC_HEADER;
      m.payloads[0] = (intel_payload){INTEL_PACK_HEADER, 1, {send->header}};
   }

   intel_payload *parameters = &m.payloads[has_header];
   m.how.desc |= arrange(p, send, parameters) << TYPE_SHIFT;
   /* Erratum 14012688258: on dg2 a cube's parameters must all be there. */
   bool may_shorten =
      parameters->packing == INTEL_PACK_DWORDS && !(send->is_cube && p->gen == INTEL_DG2);
   while (may_shorten && parameters->count > 1 && is_zero(parameters->parts[parameters->count - 1]))
      parameters->count--;
   m.eight_lanes = parameters->packing == INTEL_PACK_WORDS
                      ? p->width > 16
                      : parameters->count > MAX_WIDE_PARAMETERS || send->op == INTEL_SAMPLE_GRAD;
   m.how.desc |= (m.eight_lanes || p->width == 8 ? EIGHT_LANES : SIXTEEN_LANES) |
                 (parameters->packing == INTEL_PACK_WORDS ? HALF_PARAMETERS : 0);
   intel_emit_message(p, &m, results);
}
