/* Memory messages, for either generation. */
#include "intel/compiler/intel_send.h"

/* dg2 still has the typed messages of tgl, and they are the ones that ANV sends there. */
void
intel_lower_memory(intel_program *p, const intel_memory_send *send, intel_arg *results)
{
   bool hdc = p->gen == INTEL_TGL || send->space == INTEL_SPACE_IMAGE;
   (hdc ? intel_lower_hdc : intel_lower_lsc)(p, send, results);
}

unsigned
intel_block_size(const intel_program *p, unsigned count)
{
   if (count <= 4)
      return p->gen == INTEL_TGL ? 4 : count;
   return 2u << util_log2(count - 1);
}

void
intel_lower_block(intel_program *p, const intel_block_send *send, intel_arg *results)
{
   (p->gen == INTEL_TGL ? intel_lower_hdc_block : intel_lower_lsc_block)(p, send, results);
}

static void
wait_for_results(intel_program *p)
{
   intel_instr how = {.op = INTEL_OP_SYNC, .exec_size = 1, .no_mask = true};
   intel_emit(p, &how, intel_fixed(intel_null(INTEL_TYPE_UD)), NULL, 0)->flags &= ~MIR_INSTR_PURE;
}

/* A fence orders stores, but does not wait for earlier loads. */
void
intel_lower_fence(intel_program *p, unsigned fences)
{
   wait_for_results(p);
   (p->gen == INTEL_TGL ? intel_lower_hdc_fence : intel_lower_lsc_fence)(p, fences);
   wait_for_results(p);
}

/* tgl takes it in a header, dg2 as a surface. */
intel_arg
intel_scratch_base(intel_program *p)
{
   if (p->gen == INTEL_DG2) {
      return intel_alu2(p, INTEL_OP_AND, INTEL_TYPE_UD,
                        intel_payload_word(0, INTEL_SCRATCH_WORD, INTEL_TYPE_UD),
                        intel_ud(INTEL_SCRATCH_MASK));
   }
   mir_operand header = intel_copy_r0(p);
   return intel_whole(intel_set_header(p, header, 2, INTEL_OP_MOV, intel_ud(0), (intel_arg){0}));
}

void
intel_prepare_spills(intel_program *p)
{
   (p->gen == INTEL_TGL ? intel_prepare_hdc_spills : intel_prepare_lsc_spills)(p);
}

void
intel_generate_spill(intel_program *p, const intel_instr *how, bool is_fill, unsigned grf,
                     uint32_t offset)
{
   unsigned length = intel_unit_grfs(p);
   intel_instr send = {.op = INTEL_OP_SEND,
                       .exec_size = how->exec_size,
                       .group = how->group,
                       .predicate = how->predicate,
                       .flag = how->flag,
                       .invert = how->invert,
                       .no_mask = how->no_mask,
                       .desc = INTEL_DESC_LENGTHS(0, is_fill ? length : 0),
                       .ex_desc = INTEL_EX_DESC_LENGTH(is_fill ? 0 : length)};
   *(is_fill ? &send.dst : &send.src[1]) = intel_grf(grf * INTEL_GRF_BYTES, INTEL_TYPE_UD, 1);

   /* The lanes' dwords are interleaved. */
   uint32_t start = offset * p->width + how->group * 4u;
   (p->gen == INTEL_TGL ? intel_generate_hdc_spill : intel_generate_lsc_spill)(p, send, is_fill,
                                                                               start);
}
