#include "compiler/mir/mir_print.h"

static void
print_register(const mir_target *target, unsigned reg, unsigned size, util_text *out)
{
   const char *prefix = "reg";
   for (unsigned i = 0; i < target->num_files; i++) {
      const mir_file *file = &target->files[i];
      if (reg >= file->first_reg && reg < file->first_reg + file->num_regs) {
         prefix = file->prefix;
         reg -= file->first_reg;
         break;
      }
   }
   if (size == 1)
      util_text_printf(out, "%s%u", prefix, reg);
   else
      util_text_printf(out, "%s[%u:%u]", prefix, reg, reg + size - 1);
}

static void
print_temp(const mir_shader *shader, mir_operand operand, bool is_def, util_text *out)
{
   const mir_temp_info *info = &shader->temps.data[operand.value];
   util_text_printf(out, "%%%u", operand.value);
   if (operand.size != info->size)
      util_text_printf(out, "[%u:%u]", operand.offset, operand.offset + operand.size - 1);
   if (is_def && !shader->assigned)
      util_text_printf(out, ":%s%u", shader->target->files[info->file].prefix, info->size);

   if (shader->assigned || (operand.flags & MIR_OPERAND_FIXED)) {
      util_text_append(out, "@");
      print_register(shader->target, operand.reg, operand.size, out);
   }
   if (operand.flags & MIR_OPERAND_TIED)
      util_text_append(out, "(tied)");
   if (operand.flags & MIR_OPERAND_EARLY)
      util_text_append(out, "(early)");
   if (operand.flags & MIR_OPERAND_KILL)
      util_text_append(out, "(kill)");
}

static void
print_operands(const mir_shader *shader, const mir_operand *operands, unsigned count, bool are_defs,
               util_text *out)
{
   for (unsigned i = 0; i < count; i++) {
      util_text_append(out, i ? ", " : are_defs ? "" : " ");
      switch ((mir_operand_kind)operands[i].kind) {
      case MIR_OPERAND_UNDEF: util_text_append(out, "undef"); break;
      case MIR_OPERAND_TEMP: print_temp(shader, operands[i], are_defs, out); break;
      case MIR_OPERAND_CONST: util_text_printf(out, "0x%x", operands[i].value); break;
      case MIR_OPERAND_REG:
         print_register(shader->target, operands[i].reg, operands[i].size, out);
         break;
      }
   }
}

void
mir_print_instr(const mir_shader *shader, const mir_instr *instr, util_text *out)
{
   static const char *const names[MIR_OP_FIRST_TARGET] = {
      [MIR_OP_PHI] = "phi",         [MIR_OP_INPUT] = "input", [MIR_OP_COPY] = "copy",
      [MIR_OP_COLLECT] = "collect", [MIR_OP_SPLIT] = "split", [MIR_OP_SPILL] = "spill",
      [MIR_OP_FILL] = "fill",
   };

   if (instr->flags & MIR_INSTR_ENTRY)
      util_text_append(out, "entry ");
   if (instr->flags & MIR_INSTR_EXIT)
      util_text_append(out, "exit ");

   print_operands(shader, instr->operands, instr->num_defs, true, out);
   if (instr->num_defs)
      util_text_append(out, " = ");
   util_text_append(out, instr->op < MIR_OP_FIRST_TARGET ? names[instr->op]
                                                         : shader->target->op_name(instr->op));
   print_operands(shader, instr->operands + instr->num_defs, instr->num_srcs, false, out);

   if (instr->op == MIR_OP_SPILL || instr->op == MIR_OP_FILL)
      util_text_printf(out, " slot %u", instr->imm[0]);
   else if (instr->imm[0] || instr->imm[1])
      util_text_printf(out, " {0x%x, 0x%x}", instr->imm[0], instr->imm[1]);
}

static void
print_edges(const char *title, const mir_block_vec *edges, util_text *out)
{
   for (uint32_t i = 0; i < edges->count; i++)
      util_text_printf(out, "%s b%u", i ? "" : title, edges->data[i].index);
}

void
mir_print(const mir_shader *shader, util_text *out)
{
   for (uint32_t b = 0; b < shader->blocks.count; b++) {
      const mir_block *block = &shader->blocks.data[b];
      util_text_printf(out, "b%u:", b);
      if (block->loop_depth)
         util_text_printf(out, " depth %u", block->loop_depth);
      if (block->flags & MIR_BLOCK_LOOP_HEADER)
         util_text_append(out, " header");
      if (block->flags & MIR_BLOCK_ON_EDGE)
         util_text_append(out, " on-edge");
      print_edges(" logical from", &block->preds[MIR_LOGICAL], out);
      print_edges(" linear from", &block->preds[MIR_LINEAR], out);
      util_text_append(out, "\n");

      for (uint32_t i = 0; i < block->instrs.count; i++) {
         util_text_append(out, "   ");
         mir_print_instr(shader, block->instrs.data[i], out);
         util_text_append(out, "\n");
      }
   }
}
