/* The two walks over NIR, which hand each instruction to the file that selects it. */
#include "asahi/compiler/agx_select_ops.h"

/* Uniform units that the preamble leaves for constants. */
#define LITERAL_RESERVE 64

void
agx_fail_unsupported(const agx_selector *s, const nir_instr *instr)
{
   nir_fail_unsupported(s->nir, instr, "g13");
}

static void
select_instr(agx_selector *s, const nir_instr *instr, unsigned properties)
{
   if (!(properties & NIR_PROP_ALU)) {
      if (!agx_select_memory(s, instr) && !agx_select_subgroup(s, instr) &&
          !agx_select_system(s, instr) && !agx_select_graphics(s, instr))
         agx_fail_unsupported(s, instr);
   } else if ((properties & NIR_PROP_FLOAT) && instr->bit_size != 1) {
      agx_select_float(s, instr);
   } else if (!agx_select_sum(s, instr) && !agx_select_choice(s, instr)) {
      agx_select_bits(s, instr);
   }
}

static nir_hoisting
classify(const nir_instr *instr, const void *data)
{
   const agx_selector *s = data;
   switch (instr->op) {
   case NIR_OP_FNEG:
   case NIR_OP_FABS:
   case NIR_OP_UNPACK_HIGH: return NIR_HOIST_FREE;
   case NIR_OP_U2U:
      return instr->bit_size >= 16 && instr->bit_size < agx_nir(s, instr->src[0])->bit_size
                ? NIR_HOIST_FREE
                : NIR_HOIST_WORTHWHILE;
   case NIR_OP_LOAD_ROOT: return NIR_HOIST_FREE;
   default:
      return instr->num_srcs && nir_op_has(instr->op, NIR_PROP_ALU | NIR_PROP_READS) &&
                   nir_op_infos[instr->op].num_srcs != NIR_VARIADIC
                ? NIR_HOIST_WORTHWHILE
                : NIR_HOIST_NEVER;
   }
}

static void
select_main(agx_selector *s)
{
   const nir_instr *instrs = s->nir->code.instrs.data;
   s->mir = s->program->mir;
   s->role = NIR_ROLE_MAIN;
   util_vec_reserve(&s->job->arena, &s->mir->temps, s->nir->code.instrs.count * 2);

   agx_flow_begin(s);
   agx_select_begin(s);
   for (uint32_t position = 1; position < s->nir->code.instrs.count; position++) {
      const nir_instr *instr = &instrs[position];
      unsigned properties = nir_op_infos[instr->op].properties;
      s->current.id = position;
      if (properties & NIR_PROP_CONTROL)
         position = agx_select_marker(s, instr);
      else if ((s->roles[position] & NIR_ROLE_MAIN) && instr->op > NIR_OP_RESULT &&
               instr->op != NIR_OP_PHI)
         select_instr(s, instr, properties);
   }
   if (agx_flow_is_reachable(s))
      agx_select_end(s);
}

static void
store_uniform(agx_selector *s, nir_value value, unsigned unit)
{
   mir_operand data = agx_reg(s, value);
   mir_instr *store = agx_emit(s, AGX_OP_UNIFORM_STORE, 0, 1, &data);
   store->imm[0] = AGX_MASK((uint32_t)util_mask(data.size));
   store->imm[1] = unit;
}

static void
select_preamble(agx_selector *s, const nir_preamble *plan, unsigned first_unit)
{
   uint16_t *units = util_new(&s->job->scratch, uint16_t, s->nir->code.instrs.count);
   for (uint32_t i = 0; i < plan->stored.count; i++)
      units[plan->stored.data[i].value.id] = (uint16_t)(first_unit + plan->stored.data[i].unit);

   s->mir = s->program->preamble = mir_shader_create(s->job, &agx_mir_target);
   s->role = NIR_ROLE_PREAMBLE;
   s->block = mir_add_block(s->mir, 0);

   for (s->current.id = 1; s->current.id < s->nir->code.instrs.count; s->current.id++) {
      unsigned roles = s->roles[s->current.id];
      if (!(roles & NIR_ROLE_PREAMBLE))
         continue;
      const nir_instr *instr = agx_nir(s, s->current);
      if (instr->op > NIR_OP_RESULT)
         select_instr(s, instr, nir_op_infos[instr->op].properties);
      if (roles & NIR_ROLE_STORED)
         store_uniform(s, s->current, units[s->current.id]);
   }
}

static void
place_stored_values(const agx_selector *s, const nir_preamble *plan, unsigned first_unit)
{
   for (uint32_t i = 0; i < plan->stored.count; i++) {
      nir_stored_value stored = plan->stored.data[i];
      s->values[stored.value.id] =
         agx_uniform(first_unit + stored.unit, agx_units(agx_nir(s, stored.value)->bit_size));
   }
}

agx_flow *
agx_select(agx_program *program, const nir_shader *nir, bool with_preamble)
{
   util_job *job = program->job;
   util_arena_mark mark = util_arena_save(&job->scratch);
   uint32_t count = nir->code.instrs.count;
   agx_selector s = {.job = job, .nir = nir, .program = program, .uses = nir_count_uses(nir)};

   agx_shader_info *info = &program->info;
   unsigned first_unit = (unsigned)util_align(info->uniforms, 4);
   unsigned room = with_preamble ? AGX_NUM_UNIFORMS - LITERAL_RESERVE - first_unit : 0;
   nir_preamble plan = nir_plan_preamble(nir, s.uses, room, classify, &s);
   info->uniforms = info->first_literal = (uint16_t)util_align(first_unit + plan.num_units, 4);
   s.roles = plan.roles;
   s.values = util_znew(&job->scratch, mir_operand, count);

   place_stored_values(&s, &plan, first_unit);
   select_main(&s);
   if (plan.stored.count)
      select_preamble(&s, &plan, first_unit);
   util_arena_restore(&job->scratch, mark);
   return s.flow;
}
