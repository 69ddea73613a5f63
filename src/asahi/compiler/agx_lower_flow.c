/* Completes the control flow that agx_flow.h describes, once registers are assigned.
 *
 * Code runs whether or not any lane does, so a forward jump is only a saving. One is added where
 * the code that it would skip costs more than the jump.
 */
#include "asahi/compiler/agx_flow.h"
#include "asahi/compiler/agx_passes.h"
#include "compiler/mir/mir_edit.h"

/* In arithmetic instructions. All lanes take a break less often than they skip an arm. */
#define COST_OF_ACCESS 10
#define WORTH_SKIPPING_ARM 40
#define WORTH_SKIPPING_AFTER_BREAK 120

typedef struct lowering {
   mir_shader *mir;
   const agx_flow *flow;
   uint32_t *cost_before; /* each block */
} lowering;

static mir_instr *
new_instr(mir_shader *mir, unsigned op, uint32_t modifiers, const mir_operand *operands)
{
   unsigned num_defs = agx_op_infos[op].num_defs, num_srcs = agx_op_infos[op].num_srcs;
   mir_instr *instr = mir_new_instr(mir, op, num_defs, num_srcs);
   for (unsigned i = 0; operands && i < num_defs + num_srcs; i++)
      instr->operands[i] = operands[i];
   instr->imm[0] = modifiers;
   return instr;
}

static mir_instr *
append(const lowering *l, uint32_t index, unsigned op, uint32_t modifiers,
       const mir_operand *operands)
{
   mir_instr *instr = new_instr(l->mir, op, modifiers, operands);
   instr->position = l->flow->blocks.data[index].position;
   util_vec_push(&l->mir->job->arena, &l->mir->blocks.data[index].instrs, instr);
   return instr;
}

static void
prepend(const lowering *l, uint32_t index, mir_instr *instr)
{
   mir_insert_first(l->mir, &l->mir->blocks.data[index], MIR_LOGICAL, instr);
}

static void
jump(const lowering *l, uint32_t from, unsigned op, uint32_t to)
{
   append(l, from, op, 0, NULL)->imm[1] = to;
   mir_add_edge(l->mir, MIR_LINEAR, (mir_block_id){from}, (mir_block_id){to});
}

static uint32_t
region_end(const lowering *l, uint32_t index)
{
   return l->flow->region_ends.data[l->flow->blocks.data[index].region];
}

/* Lets the end of block `from` skip the blocks from `first` to just before `end`. */
static void
skip(const lowering *l, uint32_t from, uint32_t first, uint32_t end, unsigned threshold)
{
   if (l->cost_before[end] - l->cost_before[first] >= threshold)
      jump(l, from, AGX_OP_JMP_EXEC_NONE, end);
}

static bool
is_empty_arm(const lowering *l, uint32_t first, uint32_t end)
{
   const agx_flow_block *block = &l->flow->blocks.data[first];
   return end == first + 1 && !l->mir->blocks.data[first].instrs.count &&
          block->exit == AGX_EXIT_NONE;
}

static mir_instr *
branch_of(const lowering *l, uint32_t index)
{
   return util_vec_last(&l->mir->blocks.data[index].instrs);
}

static void
lower_if(const lowering *l, uint32_t index)
{
   uint32_t middle = l->flow->region_ends.data[l->flow->blocks.data[index].arm];
   uint32_t end = region_end(l, middle);
   if (is_empty_arm(l, index + 1, middle)) {
      branch_of(l, index)->imm[1] ^= AGX_COND_NOT;
      skip(l, index, middle, end, WORTH_SKIPPING_ARM);
      return;
   }

   skip(l, index, index + 1, middle, WORTH_SKIPPING_ARM);
   if (is_empty_arm(l, middle + 1, end))
      return;
   mir_operand zeros[] = {mir_const(0, 1), mir_const(0, 1)};
   append(l, middle, AGX_OP_ELSE_FCMP, AGX_NEST(1), zeros);
   skip(l, middle, middle, end, WORTH_SKIPPING_ARM);
}

/* It takes effect at the next instruction that changes the mask. */
static void
set_counter(const lowering *l, uint32_t index, unsigned levels)
{
   append(l, index, AGX_OP_MOV_IMM16, 0,
          (mir_operand[]){mir_reg(AGX_REG_NESTING, 1), mir_const(levels, 1)});
}

static void
lower_conditional_break(const lowering *l, uint32_t index)
{
   mir_instr *branch = branch_of(l, index);
   uint32_t path = index + 1, levels = l->flow->blocks.data[path].levels;
   bool is_float = branch->op == AGX_OP_IF_FCMP;

   if (l->mir->blocks.data[path].instrs.count || levels > AGX_MAX_SMALL_CONST) {
      set_counter(l, path, levels + 1);
      append(l, path, AGX_OP_POP_EXEC, AGX_NEST(1), NULL);
   } else if (levels == 1) {
      branch->op = is_float ? AGX_OP_WHILE_FCMP : AGX_OP_WHILE_ICMP;
      branch->imm[1] ^= AGX_COND_NOT;
   } else {
      mir_operand counter = mir_reg(AGX_REG_NESTING, 1), picks[] = {mir_const(levels, 1), counter};
      bool swaps = branch->imm[1] & AGX_COND_NOT;
      mir_operand operands[] = {counter, branch->operands[0], branch->operands[1], picks[swaps],
                                picks[!swaps]};
      l->mir->blocks.data[index].instrs.count--;
      mir_instr *select = append(l, index, is_float ? AGX_OP_FCMPSEL : AGX_OP_ICMPSEL,
                                 branch->imm[0] & ~AGX_NEST(AGX_MAX_NEST), operands);
      select->imm[1] = branch->imm[1] & ~AGX_COND_NOT;
      append(l, index, AGX_OP_POP_EXEC, AGX_NEST(0), NULL);
   }
   skip(l, path, path + 1, region_end(l, path), WORTH_SKIPPING_AFTER_BREAK);
}

static void
lower_exit(const lowering *l, uint32_t index)
{
   const agx_flow_block *block = &l->flow->blocks.data[index];
   switch (block->exit) {
   case AGX_EXIT_IF: lower_if(l, index); break;
   case AGX_EXIT_BREAK_IF: lower_conditional_break(l, index); break;
   case AGX_EXIT_BREAK:
      /* The end of a level comes next, so a break from just that one has nothing to do. */
      if (block->levels > 1 && !(index && block[-1].exit == AGX_EXIT_BREAK_IF))
         set_counter(l, index, block->levels);
      break;
   case AGX_EXIT_REPEAT: jump(l, index, AGX_OP_JMP_EXEC_ANY, block->header); break;
   case AGX_EXIT_MAYBE_EMPTY:
      skip(l, index, index + 1, region_end(l, index), WORTH_SKIPPING_AFTER_BREAK);
      break;
   default: break;
   }
}

/* A subgroup with no lane running must not arrive at a barrier. */
static uint32_t
cost_of(const mir_block *block)
{
   uint32_t cost = block->instrs.count;
   for (uint32_t i = 0; i < block->instrs.count; i++) {
      unsigned op = block->instrs.data[i]->op;
      if (op == AGX_OP_THREADGROUP_BARRIER)
         cost += WORTH_SKIPPING_AFTER_BREAK;
      else if (op >= MIR_OP_FIRST_TARGET && agx_op_has(op, AGX_PROP_ASYNC))
         cost += COST_OF_ACCESS;
   }
   return cost;
}

void
agx_lower_flow(mir_shader *mir, const agx_flow *flow)
{
   uint32_t count = mir->blocks.count;
   if (count == 1)
      return;

   util_arena *scratch = &mir->job->scratch;
   util_arena_mark mark = util_arena_save(scratch);
   lowering l = {mir, flow, util_new(scratch, uint32_t, count + 1)};
   l.cost_before[0] = 0;
   for (uint32_t i = 0; i < count; i++) {
      l.cost_before[i + 1] = l.cost_before[i] + cost_of(&mir->blocks.data[i]);
      if (i)
         mir_add_edge(mir, MIR_LINEAR, (mir_block_id){i - 1}, (mir_block_id){i});
   }

   for (uint32_t i = 0; i < count; i++) {
      if (flow->blocks.data[i].ends_level)
         prepend(&l, i, new_instr(mir, AGX_OP_POP_EXEC, AGX_NEST(1), NULL));
      lower_exit(&l, i);
   }

   /* The shuffle index lies just above the counter. */
   unsigned units = flow->uses_shuffle_index ? 2 : 1;
   mir_operand clear[] = {mir_reg(AGX_REG_NESTING, units), mir_const(0, units)};
   prepend(&l, 0, new_instr(mir, units == 2 ? AGX_OP_MOV_IMM32 : AGX_OP_MOV_IMM16, 0, clear));
   util_arena_restore(scratch, mark);
}
