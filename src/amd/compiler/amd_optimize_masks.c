/* Peepholes on lane masks, after allocation, when it is known which blocks stayed empty.
 *
 * Selection never reads the SCC that a write to EXEC leaves, so such a write can be changed freely.
 */
#include "amd/compiler/amd_passes.h"

typedef struct optimizer {
   mir_shader *mir;
   bool wide;
   uint32_t *first_code; /* for each block, the first one on its way that is not empty */
   bool *needs_exec;     /* whether the block reads the EXEC that it starts with */
} optimizer;

#define MASK_OP(o, name) ((o)->wide ? AMD_OP_S_##name##_B64 : AMD_OP_S_##name##_B32)

static bool
has_reg(mir_operand operand)
{
   return operand.kind == MIR_OPERAND_TEMP || operand.kind == MIR_OPERAND_REG;
}

static bool
is_reg(mir_operand operand, unsigned reg)
{
   return has_reg(operand) && operand.reg == reg;
}

static bool
overlaps(mir_operand operand, unsigned reg, unsigned size)
{
   return has_reg(operand) && operand.reg < reg + size &&
          reg < (unsigned)operand.reg + operand.size;
}

static void
remove_instr(mir_block *block, uint32_t index)
{
   mir_instr **instrs = block->instrs.data;
   memmove(instrs + index, instrs + index + 1, (--block->instrs.count - index) * sizeof(*instrs));
}

static bool
reads_exec(mir_instr *instr)
{
   if (instr->op == AMD_OP_S_ENDPGM || instr->op == AMD_OP_P_MEMORY_WAIT)
      return false;
   if (!amd_op_has(instr->op, AMD_PROP_SALU | AMD_PROP_BRANCH) ||
       amd_op_has(instr->op, AMD_PROP_READS_EXEC))
      return true;
   for (unsigned i = 0; i < instr->num_srcs; i++) {
      if (overlaps(mir_srcs(instr)[i], AMD_REG_EXEC, 2))
         return true;
   }
   return false;
}

static bool
is_flow_write(const mir_instr *instr)
{
   return (instr->flags & (MIR_INSTR_ENTRY | MIR_INSTR_EXIT)) && instr->num_defs &&
          is_reg(instr->operands[0], AMD_REG_EXEC);
}

static uint32_t
first_code(const optimizer *o, uint32_t from, mir_block_id to)
{
   return to.index > from ? o->first_code[to.index] : to.index;
}

static void
drop_pointless_branch(optimizer *o, uint32_t index)
{
   mir_block *block = &o->mir->blocks.data[index];
   mir_block_vec *succs = &block->succs[MIR_LINEAR];
   if (succs->count != 2 ||
       first_code(o, index, succs->data[0]) != first_code(o, index, succs->data[1]))
      return;

   mir_block_vec *preds = &mir_get_block(o->mir, util_vec_pop(succs))->preds[MIR_LINEAR];
   uint32_t i = preds->count - 1;
   while (preds->data[i].index != index)
      i--;
   preds->data[i] = preds->data[--preds->count];
   block->instrs.count--;
}

/* An empty else: "m = exec; exec = x & ~exec" and then "exec |= m" is "exec |= x". */
static void
shorten_else(optimizer *o, uint32_t index)
{
   mir_block *block = &o->mir->blocks.data[index];
   if (block->succs[MIR_LINEAR].count != 1 || !block->instrs.count)
      return;
   mir_instr *invert = util_vec_last(&block->instrs);
   if (invert->op != MASK_OP(o, ANDN2_SAVEEXEC))
      return;

   mir_block *merge = &o->mir->blocks.data[first_code(o, index, block->succs[MIR_LINEAR].data[0])];
   mir_instr *restore = merge->instrs.count ? merge->instrs.data[0] : NULL;
   if (!restore || restore->op != MASK_OP(o, OR) || !is_flow_write(restore) ||
       mir_srcs(restore)[1].value != invert->operands[0].value ||
       !is_reg(mir_srcs(restore)[1], invert->operands[0].reg))
      return;

   mir_srcs(restore)[1] = mir_srcs(invert)[0];
   block->instrs.count--;
}

/* A break without copies: its lanes need not be switched on before they are switched off. */
static void
shorten_break(optimizer *o, mir_block *block)
{
   if (block->instrs.count < 2)
      return;
   mir_instr *narrow = block->instrs.data[0], *leave = block->instrs.data[1];
   if (narrow->op != MASK_OP(o, AND_SAVEEXEC) || !(narrow->flags & MIR_INSTR_ENTRY) ||
       leave->op != MASK_OP(o, ANDN2) || !is_flow_write(leave))
      return;

   mir_srcs(leave)[0] = leave->operands[0];
   mir_srcs(leave)[1] = mir_srcs(narrow)[0];
   remove_instr(block, 0);
}

static void
drop_unread_writes(optimizer *o, uint32_t index)
{
   mir_block *block = &o->mir->blocks.data[index];
   bool needed = false;
   for (uint32_t i = 0; i < block->succs[MIR_LINEAR].count; i++) {
      uint32_t succ = block->succs[MIR_LINEAR].data[i].index;
      needed |= succ <= index || o->needs_exec[succ];
   }

   for (uint32_t i = block->instrs.count; i--;) {
      mir_instr *instr = block->instrs.data[i];
      if (!is_flow_write(instr))
         needed = needed || reads_exec(instr);
      else if (needed)
         needed = reads_exec(instr);
      else
         remove_instr(block, i);
   }
   o->needs_exec[index] = needed;
}

/* The instruction before the one at `index`, which for a break is in the block before. */
static mir_instr *
previous_instr(const optimizer *o, const mir_block *block, uint32_t index)
{
   if (!index && block->preds[MIR_LINEAR].count == 1) {
      block = mir_get_block(o->mir, block->preds[MIR_LINEAR].data[0]);
      index = block->succs[MIR_LINEAR].count == 1 ? block->instrs.count : 0;
   }
   return index ? block->instrs.data[index - 1] : NULL;
}

static bool
compare_into_exec(mir_instr *compare, bool invert)
{
   unsigned op = invert ? amd_op_infos[compare->op].inverse : compare->op;
   if (op == AMD_OP_NONE)
      return false;
   compare->op = (uint16_t)amd_find_op(AMD_FORMAT_VOPC, amd_op_infos[op].code + 0x10u);
   compare->num_defs = 0;
   memmove(compare->operands, compare->operands + 1, compare->num_srcs * sizeof(mir_operand));
   return true;
}

/* A mask that is made only to narrow EXEC before a branch is computed there directly. */
static void
compute_into_exec(optimizer *o, mir_block *block)
{
   if (block->instrs.count < 2 || util_vec_last(&block->instrs)->op != AMD_OP_S_CBRANCH_EXECZ)
      return;
   uint32_t index = block->instrs.count - 2;
   mir_instr *narrow = block->instrs.data[index];
   if (!is_flow_write(narrow))
      return;

   bool copies = narrow->op == MASK_OP(o, MOV), inverts = narrow->op == MASK_OP(o, ANDN2);
   bool narrows =
      (inverts || narrow->op == MASK_OP(o, AND)) && is_reg(mir_srcs(narrow)[0], AMD_REG_EXEC);
   mir_instr *def = previous_instr(o, block, index);
   if ((!copies && !narrows) || !def || !def->num_defs)
      return;
   mir_operand mask = mir_srcs(narrow)[narrows];
   if (!(mask.flags & MIR_OPERAND_KILL) || def->operands[0].kind != MIR_OPERAND_TEMP ||
       def->operands[0].value != mask.value || !is_reg(mask, def->operands[0].reg))
      return;

   amd_format format = amd_op_infos[def->op].format;
   if (format == AMD_FORMAT_VOPC && compare_into_exec(def, inverts)) {
      remove_instr(block, index);
   } else if (format == AMD_FORMAT_SOP2 && copies && def->operands[0].size == mask.size) {
      def->operands[0] = narrow->operands[0];
      remove_instr(block, index);
   }
}

/* A lane mask, from its definition to its latest use, while nothing else has touched VCC. */
typedef struct candidate {
   mir_operand *operands[6];
   unsigned count;
} candidate;

static void
move_to_vcc(candidate *c)
{
   for (unsigned i = 0; i < c->count; i++)
      *c->operands[i] = mir_reg(AMD_REG_VCC, c->operands[i]->size);
   c->count = 0;
}

static void
follow_candidate(candidate *c, mir_instr *instr)
{
   mir_operand mask = *c->operands[0];
   bool usable = amd_op_has(instr->op, AMD_PROP_SALU | AMD_PROP_VALU), ends = false;
   bool overwritten = false;
   for (unsigned i = 0; i < instr->num_defs + instr->num_srcs; i++) {
      mir_operand *operand = &instr->operands[i];
      if (overlaps(*operand, AMD_REG_VCC, 2)) {
         c->count = 0;
         return;
      }
      if (!overlaps(*operand, mask.reg, mask.size))
         continue;

      if (i < instr->num_defs) {
         overwritten = true;
      } else if (usable && operand->kind == MIR_OPERAND_TEMP && operand->value == mask.value &&
                 operand->size == mask.size && c->count < ARRAY_SIZE(c->operands)) {
         c->operands[c->count++] = operand;
         ends |= operand->flags & MIR_OPERAND_KILL;
      } else {
         c->count = 0;
         return;
      }
   }
   if (ends)
      move_to_vcc(c);
   else if (overwritten)
      c->count = 0;
}

/* Comparisons, selects and carries have half-size encodings that use VCC. */
static void
use_vcc(mir_block *block)
{
   candidate c = {.count = 0};
   for (uint32_t i = 0; i < block->instrs.count; i++) {
      mir_instr *instr = block->instrs.data[i];
      if (c.count)
         follow_candidate(&c, instr);

      const amd_op_info *info = &amd_op_infos[instr->op];
      if (info->num_defs && info->def_types[info->num_defs - 1] == AMD_TYPE_MASK) {
         c.operands[0] = &instr->operands[info->num_defs - 1];
         c.count = c.operands[0]->kind == MIR_OPERAND_TEMP;
         if (c.count && (c.operands[0]->flags & MIR_OPERAND_KILL))
            move_to_vcc(&c);
      }
   }
}

static bool
sets_scc_if_not_zero(unsigned op)
{
   switch (op) {
   case AMD_OP_S_AND_B32:
   case AMD_OP_S_OR_B32:
   case AMD_OP_S_XOR_B32:
   case AMD_OP_S_ANDN2_B32:
   case AMD_OP_S_ORN2_B32:
   case AMD_OP_S_LSHL_B32:
   case AMD_OP_S_LSHR_B32:
   case AMD_OP_S_ASHR_I32:
   case AMD_OP_S_BFE_U32:
   case AMD_OP_S_BFE_I32: return true;
   default: return false;
   }
}

/* Drops the test before a uniform branch, if the instruction before it has answered already: in
 * SCC, or in VCC, where a comparison leaves zeros for inactive lanes.
 */
static void
shorten_test(const optimizer *o, mir_block *block)
{
   if (block->instrs.count < 3)
      return;
   mir_instr **last = block->instrs.data + block->instrs.count - 1;
   mir_instr *branch = last[0], *test = last[-1], *def = last[-2];
   if ((branch->op != AMD_OP_S_CBRANCH_SCC0 && branch->op != AMD_OP_S_CBRANCH_SCC1) ||
       !def->num_defs || test->num_srcs < 2 || !is_reg(mir_srcs(test)[0], def->operands[0].reg))
      return;

   mir_operand other = mir_srcs(test)[1];
   bool is_equal = test->op == AMD_OP_S_CMP_EQ_U32;
   if (test->op == MASK_OP(o, AND) && is_reg(test->operands[0], AMD_REG_NULL) &&
       is_reg(other, AMD_REG_EXEC) && is_reg(def->operands[0], AMD_REG_VCC) &&
       amd_op_infos[def->op].format == AMD_FORMAT_VOPC) {
      branch->op =
         branch->op == AMD_OP_S_CBRANCH_SCC0 ? AMD_OP_S_CBRANCH_VCCZ : AMD_OP_S_CBRANCH_VCCNZ;
   } else if ((is_equal || test->op == AMD_OP_S_CMP_LG_U32) && other.kind == MIR_OPERAND_CONST &&
              !other.value && sets_scc_if_not_zero(def->op)) {
      branch->op = is_equal ? amd_op_infos[branch->op].inverse : branch->op;
   } else {
      return;
   }
   remove_instr(block, block->instrs.count - 2);
}

void
amd_optimize_masks(amd_program *program)
{
   util_arena *scratch = &program->job->scratch;
   util_arena_mark mark = util_arena_save(scratch);
   mir_shader *mir = program->mir;
   optimizer o = {.mir = mir, .wide = program->wave_size == 64};
   o.first_code = util_new(scratch, uint32_t, mir->blocks.count);
   o.needs_exec = util_new(scratch, bool, mir->blocks.count);

   for (uint32_t index = mir->blocks.count; index--;) {
      mir_block *block = &mir->blocks.data[index];
      drop_pointless_branch(&o, index);
      shorten_else(&o, index);
      shorten_break(&o, block);
      drop_unread_writes(&o, index);

      const mir_block_vec *succs = &block->succs[MIR_LINEAR];
      bool is_empty = !block->instrs.count && succs->count == 1;
      o.first_code[index] = is_empty ? first_code(&o, index, succs->data[0]) : index;
   }

   for (uint32_t index = mir->blocks.count; index--;) {
      compute_into_exec(&o, &mir->blocks.data[index]);
      use_vcc(&mir->blocks.data[index]);
      shorten_test(&o, &mir->blocks.data[index]);
   }
   util_arena_restore(scratch, mark);
}
