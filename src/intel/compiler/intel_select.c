/* The walk over NIR, which hands each live instruction to the file that selects it. */
#include "intel/compiler/intel_select_ops.h"

/* Fields of cr0.0. */
#define ROUND_TO_ZERO (3u << 4)
#define KEEP_DENORMS_32 (1u << 7)
#define KEEP_DENORMS_16 (1u << 10)

void
intel_fail_unsupported(const intel_selector *s, const nir_instr *instr)
{
   nir_fail_unsupported(s->nir, instr, s->program->gen == INTEL_TGL ? "tgl" : "dg2");
}

static void
set_float_mode(intel_selector *s)
{
   const nir_shader_info *info = &s->nir->info;
   uint32_t mode = (info->round_to_zero ? ROUND_TO_ZERO : 0) |
                   (info->preserve_denorms & 32 ? KEEP_DENORMS_32 : 0) |
                   (info->preserve_denorms & 16 ? KEEP_DENORMS_16 : 0);
   if (!mode)
      return;

   intel_arg control = intel_fixed(intel_arf_reg(INTEL_ARF_CONTROL, 0, INTEL_TYPE_UD, 0));
   intel_emit(s->program, &(intel_instr){.op = INTEL_OP_OR}, control,
              (intel_arg[]){control, intel_ud(mode)}, 2);
}

static void
select_alu(intel_selector *s, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_SELECT: intel_select_select(s, instr); break;
   case NIR_OP_I2I:
   case NIR_OP_U2U:
   case NIR_OP_UNPACK_HIGH: intel_select_resize(s, instr); break;
   case NIR_OP_PACK: intel_select_pack(s, instr); break;
   default:
      if (nir_op_infos[instr->op].size == 1)
         intel_select_comparison(s, instr);
      else if (nir_op_has(instr->op, NIR_PROP_FLOAT))
         intel_select_float(s, instr);
      else
         intel_select_int(s, instr);
   }
}

void
intel_select(intel_program *program, const nir_shader *nir, const uint32_t *uses)
{
   util_job *job = program->job;
   util_arena_mark mark = util_arena_save(&job->scratch);
   uint32_t count = nir->code.instrs.count;
   intel_selector s = {
      .job = job,
      .nir = nir,
      .program = program,
      .uses = uses,
      .values = util_new(&job->scratch, intel_value, count),
      .num_flags = INTEL_NUM_FLAGS - (program->stage == SHADER_STAGE_FRAGMENT),
   };

   intel_flow_begin(&s);
   set_float_mode(&s);
   intel_select_begin(&s);
   for (uint32_t position = 1; position < count; position++) {
      const nir_instr *instr = &nir->code.instrs.data[position];
      unsigned properties = nir_op_infos[instr->op].properties;
      s.current.id = program->position = position;

      if (properties & NIR_PROP_CONTROL)
         position = intel_select_marker(&s, instr);
      else if (!uses[position] || instr->op <= NIR_OP_RESULT || instr->op == NIR_OP_PHI)
         continue;
      else if (properties & NIR_PROP_ALU)
         select_alu(&s, instr);
      else if (!intel_select_subgroup(&s, instr) && !intel_select_intrinsic(&s, instr))
         intel_fail_unsupported(&s, instr);
   }
   intel_flow_end(&s);
   intel_select_end(&s);
   util_arena_restore(&job->scratch, mark);
}
