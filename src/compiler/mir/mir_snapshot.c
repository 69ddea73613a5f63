/* Taking the snapshot, and the checks that need only look at one block. */
#include "compiler/mir/mir_snapshot.h"

#include "compiler/mir/mir_print.h"

void
mir_check_fail(const mir_shader *shader, uint32_t block, const mir_instr *instr,
               const char *problem)
{
   util_text text = util_text_create(&shader->job->scratch);
   if (instr) {
      util_text_append(&text, ": ");
      mir_print_instr(shader, instr, &text);
   }
   util_job_fail(shader->job, UTIL_ERROR_INTERNAL, "register allocation: in b%u, %s%s", block,
                 problem, util_text_string(&text));
}

mir_value
mir_value_of(const mir_snapshot *snapshot, mir_operand operand, unsigned unit)
{
   if (operand.kind == MIR_OPERAND_CONST)
      return MIR_VALUE_IS_CONST | (uint64_t)operand.value << 8 | unit;
   if (operand.kind != MIR_OPERAND_TEMP || operand.value >= snapshot->num_temps)
      return 0;
   return snapshot->temps[operand.value].units[operand.offset + unit];
}

static void
copy_units(mir_snapshot *s, mir_operand def, unsigned to, mir_operand src, unsigned from,
           unsigned count)
{
   for (unsigned i = 0; def.kind == MIR_OPERAND_TEMP && src.kind != MIR_OPERAND_REG && i < count;
        i++)
      s->temps[def.value].units[to + i] = mir_value_of(s, src, from + i);
}

static void
trace_values(mir_snapshot *s, const mir_instr *instr, uint32_t block)
{
   const mir_operand *defs = instr->operands, *srcs = defs + instr->num_defs;
   unsigned offset = 0;

   switch (instr->op) {
   case MIR_OP_PHI:
      if (instr->num_srcs < 2)
         copy_units(s, defs[0], 0, instr->num_srcs ? srcs[0] : mir_undef(1), 0, defs[0].size);
      s->temps[defs[0].value].phi = instr;
      s->temps[defs[0].value].block = block;
      break;
   case MIR_OP_COPY:
      for (unsigned i = 0; i < instr->num_defs; i++)
         copy_units(s, defs[i], 0, srcs[i], 0, defs[i].size);
      break;
   case MIR_OP_COLLECT:
      for (unsigned i = 0; i < instr->num_srcs; offset += srcs[i++].size)
         copy_units(s, defs[0], offset, srcs[i], 0, srcs[i].size);
      break;
   case MIR_OP_SPLIT:
      for (unsigned i = 0; i < instr->num_defs; offset += defs[i++].size)
         copy_units(s, defs[i], 0, srcs[0], offset, defs[i].size);
      break;
   default: break;
   }
}

static void
check_operand_shapes(const mir_shader *shader, uint32_t block, const mir_instr *instr)
{
   unsigned defined = 0, read = 0;
   for (unsigned i = 0; i < instr->num_defs + instr->num_srcs; i++) {
      mir_operand operand = instr->operands[i];
      *(i < instr->num_defs ? &defined : &read) += operand.size;
      if (instr->op == MIR_OP_PHI && operand.kind == MIR_OPERAND_TEMP &&
          operand.size != instr->operands[0].size)
         mir_check_fail(shader, block, instr, "a phi's source has the wrong size");
      if (operand.kind != MIR_OPERAND_TEMP)
         continue;

      const mir_temp_info *info = &shader->temps.data[operand.value];
      if (operand.file != info->file || operand.offset + operand.size > info->size ||
          (i < instr->num_defs && operand.size != info->size))
         mir_check_fail(shader, block, instr, "an operand does not fit its temp");
   }
   if (instr->op >= MIR_OP_COPY && instr->op <= MIR_OP_SPLIT && defined != read)
      mir_check_fail(shader, block, instr, "sources and definitions differ in size");
}

const mir_snapshot *
mir_take_snapshot(const mir_shader *shader)
{
   util_arena *arena = &shader->job->scratch;
   mir_snapshot *s = util_new(arena, mir_snapshot, 1);
   s->num_temps = shader->temps.count;
   s->num_blocks = shader->blocks.count;
   s->temps = util_znew(arena, mir_snapshot_temp, s->num_temps);
   s->blocks = util_new(arena, mir_snapshot_block, s->num_blocks);

   for (uint32_t id = 1; id < s->num_temps; id++) {
      s->temps[id].units = util_new(arena, mir_value, shader->temps.data[id].size);
      for (unsigned unit = 0; unit < shader->temps.data[id].size; unit++)
         s->temps[id].units[unit] = MIR_VALUE_IS_TEMP | (uint64_t)id << 8 | unit;
   }
   for (uint32_t b = 0; b < s->num_blocks; b++) {
      const mir_instr_vec *instrs = &shader->blocks.data[b].instrs;
      s->blocks[b].count = instrs->count;
      s->blocks[b].instrs = util_new(arena, mir_snapshot_instr, instrs->count);
      for (uint32_t i = 0; i < instrs->count; i++) {
         const mir_instr *instr = instrs->data[i];
         size_t size = sizeof(*instr) + (instr->num_defs + instr->num_srcs) * sizeof(mir_operand);
         const mir_instr *copy = util_memdup(arena, instr, size);
         s->blocks[b].instrs[i] = (mir_snapshot_instr){instr, copy};
         check_operand_shapes(shader, b, instr);
         trace_values(s, copy, b);
      }
   }
   return s;
}

static const char *
check_bounds(const mir_shader *shader, const mir_instr *instr)
{
   for (unsigned i = 0; i < instr->num_defs + instr->num_srcs; i++) {
      mir_operand operand = instr->operands[i];
      if (operand.kind != MIR_OPERAND_TEMP)
         continue;
      const mir_file *file = &shader->target->files[operand.file];
      unsigned end = operand.reg + operand.size;
      if (operand.reg < file->first_reg || end > file->first_reg + file->num_regs)
         return "a register is outside its file";
      if (end > file->first_reg + shader->files[operand.file].high_water)
         return "a register is above the high-water mark";
      if ((instr->op == MIR_OP_SPILL || instr->op == MIR_OP_FILL) &&
          instr->imm[0] + operand.size > shader->files[operand.file].spill_slots)
         return "a slot is above the count";
   }
   return NULL;
}

static bool
overlap(mir_operand a, mir_operand b)
{
   return a.kind == MIR_OPERAND_TEMP && b.kind == MIR_OPERAND_TEMP && a.reg < b.reg + b.size &&
          b.reg < a.reg + a.size;
}

static const char *
check_operand(const mir_shader *shader, const mir_instr *instr, const mir_instr *old, unsigned i)
{
   mir_operand now = instr->operands[i], was = old->operands[i], first = instr->operands[0];
   bool is_def = i < instr->num_defs;
   if (!is_def && (was.flags & MIR_OPERAND_TIED) && first.kind == MIR_OPERAND_TEMP)
      return now.kind == MIR_OPERAND_TEMP && now.reg == first.reg ? NULL : "a tie is broken";
   if (now.kind != was.kind || now.size != was.size || now.file != was.file)
      return "an operand has changed";
   if (was.kind != MIR_OPERAND_TEMP)
      return now.value == was.value && now.reg == was.reg ? NULL : "an operand has changed";

   const mir_file *file = &shader->target->files[was.file];
   if (was.flags & MIR_OPERAND_FIXED) {
      if (now.reg != was.reg)
         return "a fixed operand is elsewhere";
   } else if ((now.reg - file->first_reg - now.offset) & (mir_alignment(file, now.size) - 1)) {
      return "an operand is not aligned";
   }

   for (unsigned j = i + 1; is_def && j < instr->num_defs + instr->num_srcs; j++) {
      bool is_own_tie = !i && (old->operands[j].flags & MIR_OPERAND_TIED);
      bool must_differ = j < instr->num_defs || ((was.flags & MIR_OPERAND_EARLY) && !is_own_tie);
      if (must_differ && overlap(now, instr->operands[j]))
         return "a definition overlaps an operand that it may not";
   }
   return NULL;
}

static bool
uses_logical_file(const mir_shader *shader, const mir_instr *instr)
{
   for (unsigned i = 0; i < instr->num_defs + instr->num_srcs; i++) {
      mir_operand operand = instr->operands[i];
      if (operand.kind == MIR_OPERAND_TEMP &&
          shader->target->files[operand.file].graph == MIR_LOGICAL)
         return true;
   }
   return false;
}

/* Per-lane code must run under the block's own lane mask, and nothing may follow a branch. */
static void
check_sections(const mir_shader *shader, uint32_t index, const mir_instr **originals)
{
   const mir_block *block = &shader->blocks.data[index];
   bool has_lane_code = false, has_exited = false;

   for (uint32_t i = 0; i < block->instrs.count; i++) {
      const mir_instr *instr = block->instrs.data[i];
      unsigned flags = originals[i] ? originals[i]->flags : 0;
      bool is_lane_code = instr->op != MIR_OP_INPUT && uses_logical_file(shader, instr);
      has_lane_code |= is_lane_code;
      has_exited |= flags & MIR_INSTR_EXIT;
      if (((flags & MIR_INSTR_ENTRY) && has_lane_code) || (has_exited && is_lane_code))
         mir_check_fail(shader, index, instr, "per-lane code is outside the block's lane mask");
   }
   if (block->succs[MIR_LINEAR].count > 1 &&
       (!block->instrs.count || !originals[block->instrs.count - 1]))
      mir_check_fail(shader, index, NULL, "the branch is not last");
}

static void
skip_dropped(const mir_shader *shader, uint32_t index, mir_snapshot_block *old,
             const mir_instr *until)
{
   for (; old->count && old->instrs->identity != until; old->count--, old->instrs++) {
      const mir_instr *dropped = old->instrs->copy;
      if (dropped->op >= MIR_OP_FIRST_TARGET && !(dropped->flags & MIR_INSTR_PURE) &&
          !(old->instrs->identity->flags & MIR_INSTR_HOISTED))
         mir_check_fail(shader, index, dropped, "an instruction is missing");
   }
}

/* Instructions keep their order, except that a hoisted one may come sooner. */
static const mir_instr *
find_original(const mir_shader *shader, uint32_t index, mir_snapshot_block *old,
              const mir_instr *instr)
{
   if (instr->flags & MIR_INSTR_HOISTED) {
      for (uint32_t i = 0; i < old->count; i++) {
         if (old->instrs[i].identity == instr)
            return old->instrs[i].copy;
      }
      return NULL;
   }

   skip_dropped(shader, index, old, instr);
   if (!old->count)
      return NULL;
   old->count--;
   return old->instrs++->copy;
}

const mir_instr **
mir_check_block_form(const mir_snapshot *before, const mir_shader *shader, uint32_t index)
{
   const mir_instr_vec *instrs = &shader->blocks.data[index].instrs;
   const mir_instr **originals = util_znew(&shader->job->scratch, const mir_instr *, instrs->count);
   mir_snapshot_block old =
      index < before->num_blocks ? before->blocks[index] : (mir_snapshot_block){0};

   for (uint32_t i = 0; i < instrs->count; i++) {
      const mir_instr *instr = instrs->data[i];
      const char *problem = check_bounds(shader, instr);
      if (instr->op != MIR_OP_COPY && instr->op != MIR_OP_SPILL && instr->op != MIR_OP_FILL) {
         originals[i] = find_original(shader, index, &old, instr);
         if (!originals[i] || (instr->op < MIR_OP_FIRST_TARGET && instr->op != MIR_OP_INPUT))
            mir_check_fail(shader, index, instr, "an instruction does not belong here");
         for (unsigned j = 0; !problem && j < instr->num_defs + instr->num_srcs; j++)
            problem = check_operand(shader, instr, originals[i], j);
      }
      if (problem)
         mir_check_fail(shader, index, instr, problem);
   }
   skip_dropped(shader, index, &old, NULL);
   check_sections(shader, index, originals);
   return originals;
}
