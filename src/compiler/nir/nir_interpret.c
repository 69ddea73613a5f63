/* The interpreter's control flow and arithmetic. */
#include "compiler/nir/nir_interpret_state.h"

void
nir_interpret_fail(const nir_interpreter *in, const char *cause)
{
   uint32_t position = in->subgroup->position;
   util_job_fail(in->shader->job, UTIL_ERROR_INVALID,
                 "instruction %u (%s), in subgroup %u of workgroup (%u, %u, %u): %s", position,
                 nir_op_infos[in->shader->code.instrs.data[position].op].name, in->subgroup->index,
                 in->workgroup_id[0], in->workgroup_id[1], in->workgroup_id[2], cause);
}

static void
run_alu(const nir_interpreter *in, const nir_instr *instr)
{
   const uint64_t *x = nir_interpret_row(in, instr->src[0]);
   const uint64_t *y = nir_interpret_row(in, instr->src[1]);
   const uint64_t *z = nir_interpret_row(in, instr->src[2]);
   unsigned src_bits = nir_instr_of(in->shader, instr->src[0])->bit_size;
   uint64_t *result = nir_interpret_result(in, 0);
   NIR_FOR_EACH_LANE (lane, in->subgroup->active) {
      uint64_t src[3] = {x[lane], y[lane], z[lane]};
      result[lane] = nir_eval(instr->op, instr->bit_size, src_bits, src);
   }
}

static uint64_t
lanes_where(const nir_interpreter *in, const uint64_t *condition)
{
   uint64_t mask = 0;
   NIR_FOR_EACH_LANE (lane, in->subgroup->active)
      mask |= condition[lane] << lane;
   return mask;
}

/* Sends lanes along an edge. All arguments are read before any phi is written. */
static void
send(const nir_interpreter *in, const nir_instr *edge, uint64_t lanes, uint32_t merge)
{
   unsigned first = edge->op == NIR_OP_BREAK, count = edge->num_srcs - first;
   const nir_instr *phis = &in->shader->code.instrs.data[merge + 1];
   NIR_FOR_EACH_LANE (lane, lanes) {
      for (unsigned k = 0; k < count; k++) {
         if (phis[k].op == NIR_OP_PHI)
            in->arguments[k] = nir_interpret_source(in, edge, first + k)[lane];
      }
      for (unsigned k = 0; k < count; k++) {
         if (phis[k].op == NIR_OP_PHI)
            nir_interpret_row(in, (nir_value){merge + 1 + k})[lane] = in->arguments[k];
      }
   }
   in->subgroup->waiting[merge] |= lanes;
   in->subgroup->active &= ~lanes;
}

static void
resume(nir_subgroup *subgroup, uint32_t marker)
{
   subgroup->position = marker;
   subgroup->active = subgroup->waiting[marker];
   subgroup->waiting[marker] = 0;
}

static void
run_marker(const nir_interpreter *in, const nir_instr *instr)
{
   nir_subgroup *subgroup = in->subgroup;
   uint32_t here = subgroup->position;
   uint64_t taken;

   switch (instr->op) {
   case NIR_OP_BLOCK: break;
   case NIR_OP_IF:
      taken = lanes_where(in, nir_interpret_source(in, instr, 0));
      subgroup->waiting[instr->imm] = subgroup->active & ~taken;
      subgroup->active = taken;
      break;
   case NIR_OP_BREAK:
      taken = lanes_where(in, nir_interpret_source(in, instr, 0));
      send(in, instr, taken, in->shader->code.instrs.data[instr->imm].imm);
      break;
   case NIR_OP_ELSE:
      send(in, instr, subgroup->active, instr->imm);
      resume(subgroup, here);
      break;
   case NIR_OP_END_LOOP:
      if (subgroup->active) {
         send(in, instr, subgroup->active, instr->imm);
         resume(subgroup, instr->imm);
      }
      break;
   default:
      send(in, instr, subgroup->active, here);
      resume(subgroup, here);
      break;
   }
}

/* Returns false for an opcode that it does not know. */
static bool
run_instr(nir_interpreter *in, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_NOP:
   case NIR_OP_CONST:
   case NIR_OP_UNDEF:
   case NIR_OP_RESULT:
   case NIR_OP_PHI:
   case NIR_OP_BARRIER: return true;
   default: break;
   }

   if (nir_op_has(instr->op, NIR_PROP_ALU))
      run_alu(in, instr);
   else if (nir_op_has(instr->op, NIR_PROP_CONTROL))
      run_marker(in, instr);
   else
      return nir_interpret_memory(in, instr) || nir_interpret_lanes(in, instr) ||
             nir_interpret_graphics(in, instr) || nir_interpret_image(in, instr);
   return true;
}

/* Runs to the end, or until just after a barrier. */
static void
run_subgroup(nir_interpreter *in, nir_subgroup *subgroup)
{
   const nir_instr_vec *instrs = &in->shader->code.instrs;
   in->subgroup = subgroup;
   while (subgroup->position < instrs->count) {
      const nir_instr *instr = &instrs->data[subgroup->position];
      if (++in->steps > in->dispatch->budget)
         nir_interpret_fail(in, "the instruction budget is spent");
      if (!run_instr(in, instr))
         nir_interpret_fail(in, "the interpreter does not have this opcode");

      bool waits = instr->op == NIR_OP_BARRIER && (instr->imm & NIR_BARRIER_WORKGROUP);
      if (waits && subgroup->active != subgroup->lanes)
         nir_interpret_fail(in, "only some lanes reach this barrier");
      subgroup->position =
         subgroup->active ? subgroup->position + 1 : in->arm_ends[subgroup->position];
      if (waits)
         return;
   }
}

static void
restart_subgroup(const nir_interpreter *in, nir_subgroup *subgroup)
{
   const nir_shader *shader = in->shader;
   size_t row_size = in->width * sizeof(uint64_t);
   subgroup->position = 0;
   subgroup->active = subgroup->lanes;
   memset(subgroup->regs, NIR_UNDEFINED_BYTE, shader->reg_sizes.count * row_size);
   memset(subgroup->elements, NIR_UNDEFINED_BYTE,
          in->first_elements[shader->vars.count] * row_size);
   memset(subgroup->scratch, NIR_UNDEFINED_BYTE, (size_t)shader->info.scratch_size * in->width);
}

static void
run_workgroup(nir_interpreter *in, nir_subgroup *subgroups)
{
   memset(in->shared, NIR_UNDEFINED_BYTE, in->shader->info.shared_size);
   for (uint32_t i = 0; i < in->num_subgroups; i++)
      restart_subgroup(in, &subgroups[i]);

   while (subgroups[0].position < in->shader->code.instrs.count) {
      for (uint32_t i = 0; i < in->num_subgroups; i++) {
         run_subgroup(in, &subgroups[i]);
         if (subgroups[i].position != subgroups[0].position) {
            in->subgroup = &subgroups[subgroups[i].position < subgroups[0].position ? i : 0];
            in->subgroup->position--;
            nir_interpret_fail(in, "only some subgroups reach this barrier");
         }
      }
   }
}

static nir_subgroup
create_subgroup(const nir_interpreter *in, uint32_t index, uint32_t invocations)
{
   const nir_shader *shader = in->shader;
   util_arena *arena = &shader->job->scratch;
   size_t width = in->width, count = shader->code.instrs.count;
   nir_subgroup subgroup = {.index = index};
   subgroup.lanes = util_mask(MIN2(in->width, invocations - index * in->width));
   subgroup.waiting = util_znew(arena, uint64_t, count);
   subgroup.values = util_new(arena, uint64_t, count * width);
   subgroup.regs = util_new(arena, uint64_t, shader->reg_sizes.count * width);
   subgroup.elements = util_new(arena, uint64_t, in->first_elements[shader->vars.count] * width);
   subgroup.scratch = util_new(arena, uint8_t, shader->info.scratch_size * width);

   for (size_t i = 0; i < count; i++) {
      const nir_instr *instr = &shader->code.instrs.data[i];
      uint64_t bits = instr->op == NIR_OP_CONST ? nir_const_bits(instr) : NIR_UNDEFINED_BITS;
      for (size_t lane = 0; lane < width; lane++)
         subgroup.values[i * width + lane] = bits & util_mask(instr->bit_size);
   }
   return subgroup;
}

/* An opening marker lies in the arm that it opens, and a closing one in the arm around it. */
static uint32_t *
find_arm_ends(const nir_shader *shader)
{
   const nir_instr *instrs = shader->code.instrs.data;
   uint32_t count = shader->code.instrs.count;
   uint32_t *ends = util_new(&shader->job->scratch, uint32_t, count);
   UTIL_VEC(uint32_t) open = {0};
   util_vec_push(&shader->job->scratch, &open, count);

   for (uint32_t i = 0; i < count; i++) {
      unsigned op = instrs[i].op;
      open.count -= util_vec_last(&open) == i;
      if (op == NIR_OP_IF || op == NIR_OP_ELSE || op == NIR_OP_BLOCK || op == NIR_OP_LOOP)
         util_vec_push(&shader->job->scratch, &open, instrs[i].imm);
      ends[i] = util_vec_last(&open);
   }
   return ends;
}

static void
lay_out_memory(nir_interpreter *in)
{
   const nir_shader *shader = in->shader;
   util_arena *arena = &shader->job->scratch;
   in->shared = util_new(arena, uint8_t, shader->info.shared_size);
   in->first_elements = util_znew(arena, uint32_t, shader->vars.count + 1);
   for (uint32_t i = 0; i < shader->vars.count; i++) {
      const nir_var_info *var = &shader->vars.data[i];
      in->first_elements[i + 1] = in->first_elements[i] + (var->constants ? 0 : var->length);
   }

   /* Descriptors are known by their addresses alone, so the sets need no memory. */
   for (uint64_t set = 0; set < SHADER_MAX_SETS; set++)
      in->root.set_addresses[set] = (set + 1) << 56;
   in->root.num_workgroups_address = (uint64_t)(SHADER_MAX_SETS + 1) << 56;
   if (in->dispatch->push_constant_size) {
      memcpy(in->root.push_constants, in->dispatch->push_constants,
             MIN2(in->dispatch->push_constant_size, sizeof(in->root.push_constants)));
   }
}

static nir_interpreter
create_interpreter(const nir_shader *shader, const nir_dispatch *dispatch)
{
   nir_interpreter in = {.shader = shader, .dispatch = dispatch};
   in.width = shader->info.subgroup_size ? shader->info.subgroup_size : dispatch->subgroup_size;
   assert(in.width >= 1 && in.width <= 64 && "a ballot has 64 bits");
   in.arm_ends = find_arm_ends(shader);
   in.arguments = util_new(&shader->job->scratch, uint64_t, MAX2(shader->code.operands.count, 3));
   lay_out_memory(&in);
   return in;
}

uint64_t
nir_interpret(const nir_shader *shader, const nir_dispatch *dispatch)
{
   util_arena *arena = &shader->job->scratch;
   util_arena_mark mark = util_arena_save(arena);
   uint32_t invocations = nir_count_invocations(shader);

   nir_interpreter in = create_interpreter(shader, dispatch);
   in.num_subgroups = DIV_ROUND_UP(invocations, in.width);

   nir_subgroup *subgroups = util_new(arena, nir_subgroup, in.num_subgroups);
   for (uint32_t i = 0; i < in.num_subgroups; i++)
      subgroups[i] = create_subgroup(&in, i, invocations);

   uint32_t *id = in.workgroup_id;
   for (id[2] = 0; id[2] < dispatch->num_workgroups[2]; id[2]++) {
      for (id[1] = 0; id[1] < dispatch->num_workgroups[1]; id[1]++) {
         for (id[0] = 0; id[0] < dispatch->num_workgroups[0]; id[0]++)
            run_workgroup(&in, subgroups);
      }
   }
   util_arena_restore(arena, mark);
   return in.steps;
}

uint64_t
nir_interpret_stage(const nir_shader *shader, const nir_dispatch *dispatch,
                    nir_invocation *invocations, uint32_t count)
{
   util_arena_mark mark = util_arena_save(&shader->job->scratch);
   nir_interpreter in = create_interpreter(shader, dispatch);
   nir_subgroup subgroup = create_subgroup(&in, 0, in.width);

   for (uint32_t first = 0; first < count; first += in.width, subgroup.index++) {
      in.invocations = &invocations[first];
      subgroup.lanes = util_mask(MIN2(in.width, count - first));
      subgroup.helpers = 0;
      NIR_FOR_EACH_LANE (lane, subgroup.lanes)
         subgroup.helpers |= (uint64_t)in.invocations[lane].is_helper << lane;

      restart_subgroup(&in, &subgroup);
      run_subgroup(&in, &subgroup);
      NIR_FOR_EACH_LANE (lane, subgroup.helpers)
         in.invocations[lane].is_helper = true;
   }
   util_arena_restore(&shader->job->scratch, mark);
   return in.steps;
}

/* Runs each instruction for a subgroup of no lanes. */
bool
nir_can_interpret(const nir_shader *shader)
{
   uint64_t no_values;
   nir_subgroup empty = {.values = &no_values};
   nir_interpreter in = {.shader = shader, .subgroup = &empty};
   for (uint32_t i = 0; i < shader->code.instrs.count; i++) {
      const nir_instr *instr = &shader->code.instrs.data[i];
      if (!nir_op_has(instr->op, NIR_PROP_CONTROL) && !run_instr(&in, instr))
         return false;
   }
   return true;
}
