#include "compiler/nir/nir_checks.h"

static nir_value
emit_atomic(nir_builder *b, uint32_t site, const nir_value operands[4])
{
   nir_value high = nir_ior_imm(b, operands[1], CHECK_PROBE_TAG << (CHECK_OPERAND_BITS - 32));
   nir_value address = nir_pack(b, operands[0], high);
   nir_value value = nir_ior_imm(b, nir_ishl_imm(b, operands[3], CHECK_SITE_BITS), site);
   nir_instr atomic = {.op = NIR_OP_ATOMIC_GLOBAL,
                       .bit_size = 32,
                       .num_srcs = 3,
                       .num_results = 1,
                       .aux = NIR_ATOMIC_COMPARE_EXCHANGE};
   return nir_emit(b, &atomic, (nir_value[]){address, value, operands[2]});
}

/* A simulator knows which invocation of a workgroup a lane is, but not which vertex or pixel. */
static void
tell_identity(nir_builder *b)
{
   nir_value zero = nir_imm_int(b, 0, 32), operands[4] = {zero, zero, zero, zero};
   if (b->shader->info.stage == SHADER_STAGE_VERTEX) {
      operands[0] = nir_vertex_index(b);
      nir_value first = nir_base_instance(b);
      operands[2] = nir_iadd(b, nir_instance_id(b), first);
   } else {
      operands[0] = nir_f2u(b, nir_frag_coord(b, 0), 32);
      operands[2] = nir_f2u(b, nir_frag_coord(b, 1), 32);
   }
   emit_atomic(b, CHECK_IDENTITY_SITE, operands);
}

static nir_value
emit_probe(nir_builder *b, uint32_t site, nir_value condition, const nir_value operands[4])
{
   nir_begin_if(b, condition);
   if (b->shader->info.stage != SHADER_STAGE_COMPUTE)
      tell_identity(b);
   nir_value result = emit_atomic(b, site, operands);
   nir_begin_else(b, &result, 1);
   result = nir_imm_int(b, 0, 32);
   nir_end_if(b, &result, 1, &result);
   return result;
}

/* The reads of an unrolled loop then share one address. */
static void
split_offset(nir_builder *b, nir_value operands[4])
{
   const nir_instr *sum = nir_def(b, operands[0]);
   if (sum->op == NIR_OP_IADD && nir_is_const(b, sum->src[1])) {
      operands[0] = sum->src[0];
      operands[2] = sum->src[1];
   }
}

static bool
lower(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   if (old->op == NIR_OP_PROBE) {
      const check_site *site = (const check_site *)b->data + old->imm;
      nir_value operands[4] = {src[1], src[2], src[3], src[4]};
      if (site->event == CHECK_EVENT_SHARED_ACCESS && !(site->flags & CHECK_WRITES))
         split_offset(b, operands);
      *dst = emit_probe(b, old->imm, src[0], operands);
   } else if (old->op == NIR_OP_PROBE_IF_USED) {
      nir_value zero = nir_imm_int(b, 0, 32);
      emit_probe(b, old->imm, nir_ine(b, src[1], zero), (nir_value[]){zero, zero, src[1], zero});
      *dst = src[0];
   } else {
      return false;
   }
   return true;
}

void
nir_lower_probes(nir_shader *shader, const check_site *sites)
{
   if (shader->has_op[NIR_OP_PROBE] || shader->has_op[NIR_OP_PROBE_IF_USED])
      nir_rebuild(shader, lower, (void *)sites);
}
