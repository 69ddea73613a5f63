/* The walk over NIR, which hands each live instruction to the file that selects it. */
#include "amd/compiler/amd_select_ops.h"

void
amd_fail_unsupported(const amd_selector *s, const nir_instr *instr)
{
   nir_fail_unsupported(s->nir, instr, "gfx1030");
}

static void
select_alu(amd_selector *s, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_SELECT: amd_select_select(s, instr); return;
   case NIR_OP_B2I:
   case NIR_OP_B2F: amd_select_from_bool(s, instr); return;
   case NIR_OP_I2I:
   case NIR_OP_U2U:
   case NIR_OP_UNPACK_HIGH: amd_select_resize(s, instr); return;
   case NIR_OP_PACK: amd_select_pack(s, instr); return;
   default: break;
   }

   unsigned src_bits = amd_nir(s, instr->src[0])->bit_size;
   if (src_bits == 1)
      amd_select_logic(s, instr);
   else if (instr->bit_size == 1)
      amd_select_comparison(s, instr);
   else if (amd_pair_role_of(s, s->current))
      amd_select_pair(s);
   else if (nir_op_has(instr->op, NIR_PROP_FLOAT))
      amd_select_float(s, instr);
   else if (src_bits == 64)
      amd_select_int64(s, instr);
   else
      amd_select_int(s, instr);
}

static void
select_other(amd_selector *s, const nir_instr *instr)
{
   if (instr->op == NIR_OP_BARRIER)
      amd_select_barrier(s, instr);
   else if (!amd_select_memory(s, instr) && !amd_select_subgroup(s, instr) &&
            !amd_select_abi(s, instr) && !amd_select_graphics(s, instr) &&
            !amd_select_image(s, instr))
      amd_fail_unsupported(s, instr);
}

void
amd_select(amd_program *program, const nir_shader *nir)
{
   util_job *job = program->job;
   util_arena_mark mark = util_arena_save(&job->scratch);
   uint32_t count = nir->code.instrs.count;
   amd_selector s = {
      .job = job,
      .nir = nir,
      .program = program,
      .mir = program->mir,
      .uses = nir_count_uses(nir),
      .mask_size = amd_mask_size(program),
   };
   s.values = util_znew(&job->scratch, amd_value, count);
   s.copies = amd_copy_cache_create(&job->scratch);
   util_vec_reserve(&job->arena, &s.mir->temps, count + 32);

   amd_find_pairs(&s);
   amd_flow_begin(&s);
   amd_select_begin(&s);
   amd_load_descriptors_early(&s);
   for (uint32_t position = 1; position < count; position++) {
      const nir_instr *instr = &nir->code.instrs.data[position];
      unsigned properties = nir_op_infos[instr->op].properties;
      s.current.id = position;

      if (properties & NIR_PROP_CONTROL)
         position = amd_select_marker(&s, instr);
      else if (!s.uses[position] || instr->op <= NIR_OP_RESULT || instr->op == NIR_OP_PHI)
         continue;
      else if (properties & NIR_PROP_ALU)
         select_alu(&s, instr);
      else
         select_other(&s, instr);
   }

   if (amd_flow_is_reachable(&s)) {
      amd_select_end(&s);
      amd_emit(&s, AMD_OP_S_ENDPGM, 0, 0, NULL)->flags |= MIR_INSTR_EXIT;
   }
   util_arena_restore(&job->scratch, mark);
}
