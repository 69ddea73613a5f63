/* Parallel copies, spills and fills as machine instructions.
 *
 * They can stand between a comparison and its branch, so nothing here may write SCC. That rules
 * out swapping with s_xor and addressing with s_add; AMD_REG_TEMP serves for both.
 */
#include "amd/compiler/amd_allocate.h"

#include "compiler/mir/mir_edit.h"
#include "compiler/mir/mir_moves.h"

typedef struct lowering {
   amd_program *program;
   const amd_spill_layout *layout;
   const mir_instr *old;
   mir_instr_vec out;
} lowering;

static mir_instr *
emit(lowering *l, amd_op op, const mir_operand *operands)
{
   const amd_op_info *info = &amd_op_infos[op];
   mir_instr *instr = mir_new_instr(l->program->mir, op, info->num_defs, info->num_srcs);
   for (unsigned i = 0; i < instr->num_defs + instr->num_srcs; i++)
      instr->operands[i] = operands[i];
   mir_place_beside(instr, l->old);
   util_vec_push(&l->program->job->scratch, &l->out, instr);
   return instr;
}

static void
emit_move(lowering *l, mir_operand dst, mir_operand src)
{
   if (dst.reg < AMD_REG_V0)
      emit(l, dst.size == 2 ? AMD_OP_S_MOV_B64 : AMD_OP_S_MOV_B32, (mir_operand[]){dst, src});
   else if (dst.size == 2)
      emit(l, AMD_OP_V_LSHRREV_B64, (mir_operand[]){dst, mir_const(0, 1), src});
   else
      emit(l, AMD_OP_V_MOV_B32, (mir_operand[]){dst, src});
}

static void
emit_swap(lowering *l, mir_operand a, mir_operand b)
{
   if (a.reg >= AMD_REG_V0) {
      emit(l, AMD_OP_V_SWAP_B32, (mir_operand[]){a, b, b, a});
      return;
   }
   mir_operand temp = mir_reg(AMD_REG_TEMP, a.size);
   emit_move(l, temp, a);
   emit_move(l, a, b);
   emit_move(l, b, temp);
}

static uint32_t
constant_word(mir_move move)
{
   return move.src ? 0u - (move.value >> 31) : move.value;
}

static bool
starts_pair(unsigned reg)
{
   return reg >= AMD_REG_V0 || (reg % 2 == 0 && reg != AMD_REG_M0);
}

/* Whether one 64-bit instruction can do both. */
static bool
can_pair(mir_move low, mir_move high)
{
   if (low.kind != high.kind || low.dst + 1 != high.dst || !starts_pair(low.dst))
      return false;

   if (low.kind == MIR_MOVE_CONST) {
      int32_t value = (int32_t)constant_word(low);
      return value >= -16 && value <= 64 && constant_word(high) == (value < 0 ? UINT32_MAX : 0);
   }
   return low.src + 1 == high.src && starts_pair(low.src) &&
          (low.kind == MIR_MOVE_REG || low.dst < AMD_REG_V0);
}

static void
lower_copy(lowering *l, const mir_instr *copy)
{
   mir_move moves[MIR_MAX_REGS];
   unsigned count = mir_order_moves(copy, moves);
   uint32_t first = l->out.count;

   for (unsigned i = 0, size; i < count; i += size) {
      mir_move move = moves[i];
      size = i + 1 < count && can_pair(move, moves[i + 1]) ? 2 : 1;
      mir_operand dst = mir_reg(move.dst, size);
      switch (move.kind) {
      case MIR_MOVE_REG: emit_move(l, dst, mir_reg(move.src, size)); break;
      case MIR_MOVE_SWAP: emit_swap(l, dst, mir_reg(move.src, size)); break;
      case MIR_MOVE_CONST: emit_move(l, dst, mir_const(constant_word(move), size)); break;
      }
   }
   l->program->stats.copies += l->out.count - first;
}

static void
access_scratch(lowering *l, mir_operand data, mir_operand address, mir_operand base,
               uint32_t offset)
{
   static const amd_op loads[] = {AMD_OP_SCRATCH_LOAD_DWORD, AMD_OP_SCRATCH_LOAD_DWORDX2,
                                  AMD_OP_SCRATCH_LOAD_DWORDX3, AMD_OP_SCRATCH_LOAD_DWORDX4};
   static const amd_op stores[] = {AMD_OP_SCRATCH_STORE_DWORD, AMD_OP_SCRATCH_STORE_DWORDX2,
                                   AMD_OP_SCRATCH_STORE_DWORDX3, AMD_OP_SCRATCH_STORE_DWORDX4};

   mir_instr *instr = l->old->op == MIR_OP_FILL
                         ? emit(l, loads[data.size - 1], (mir_operand[]){data, address, base})
                         : emit(l, stores[data.size - 1], (mir_operand[]){address, base, data});
   instr->imm[0] = offset;
}

static void
lower_vgpr_access(lowering *l, mir_operand temp, uint32_t slot)
{
   uint32_t offset = l->layout->vgpr_offset + slot * 4;
   mir_operand base = mir_undef(1);
   if (offset + (temp.size - 1) * 4 > AMD_MAX_FLAT_OFFSET) {
      base = mir_reg(AMD_REG_TEMP, 1);
      emit_move(l, base, mir_const(offset, 1));
      offset = 0;
   }
   for (unsigned done = 0; done < temp.size; done += 4) {
      mir_operand data = mir_reg(temp.reg + done, MIN2(temp.size - done, 4));
      access_scratch(l, data, mir_undef(1), base, offset + done * 4);
   }
}

static mir_operand
spill_vgpr(const lowering *l, unsigned index)
{
   return mir_reg(amd_wave_vgpr(l->program, l->layout->first_wave_vgpr + index), 1);
}

static void
access_lane(lowering *l, mir_operand sgpr, mir_operand vgpr, unsigned lane)
{
   if (l->old->op == MIR_OP_FILL)
      emit(l, AMD_OP_V_READLANE_B32, (mir_operand[]){sgpr, vgpr, mir_const(lane, 1)});
   else
      emit(l, AMD_OP_V_WRITELANE_B32, (mir_operand[]){vgpr, sgpr, mir_const(lane, 1), vgpr});
}

/* Only the slot's own lane is switched on, so the other lanes of its word keep their slots. */
static void
access_sgpr_in_memory(lowering *l, mir_operand sgpr, uint32_t slot)
{
   unsigned mask_size = amd_mask_size(l->program), lane = slot % AMD_SGPRS_PER_SCRATCH_WORD;
   mir_operand exec = mir_reg(AMD_REG_EXEC, mask_size), saved = mir_reg(AMD_REG_TEMP, mask_size);
   mir_operand data = spill_vgpr(l, l->layout->num_lane_vgprs);
   mir_operand address = spill_vgpr(l, l->layout->num_lane_vgprs + 1);
   uint32_t offset = l->layout->sgpr_offset + slot / AMD_SGPRS_PER_SCRATCH_WORD * 4;

   emit_move(l, saved, exec);
   emit(l, mask_size == 2 ? AMD_OP_S_BFM_B64 : AMD_OP_S_BFM_B32,
        (mir_operand[]){exec, mir_const(1, 1), mir_const(lane, 1)});
   emit_move(l, address, mir_const(offset, 1));
   if (l->old->op == MIR_OP_SPILL)
      access_lane(l, sgpr, data, lane);
   access_scratch(l, data, address, mir_undef(1), 0);
   if (l->old->op == MIR_OP_FILL)
      access_lane(l, sgpr, data, lane);
   emit_move(l, exec, saved);
}

static void
lower_sgpr_access(lowering *l, mir_operand temp, uint32_t slot)
{
   unsigned wave_size = l->program->wave_size;
   uint32_t in_lanes = l->layout->num_lane_vgprs * wave_size;
   for (unsigned unit = 0; unit < temp.size; unit++, slot++) {
      mir_operand sgpr = mir_reg(temp.reg + unit, 1);
      if (slot < in_lanes)
         access_lane(l, sgpr, spill_vgpr(l, slot / wave_size), slot % wave_size);
      else
         access_sgpr_in_memory(l, sgpr, slot - in_lanes);
   }
}

static bool
needs_lowering(const mir_instr *instr)
{
   return instr->op < MIR_OP_FIRST_TARGET && instr->op != MIR_OP_INPUT;
}

static void
lower_block(lowering *l, mir_instr_vec *instrs)
{
   uint32_t first = 0;
   while (first < instrs->count && !needs_lowering(instrs->data[first]))
      first++;
   if (first == instrs->count)
      return;

   l->out.count = 0;
   for (uint32_t i = first; i < instrs->count; i++) {
      mir_instr *instr = instrs->data[i];
      l->old = instr;
      if (!needs_lowering(instr))
         util_vec_push(&l->program->job->scratch, &l->out, instr);
      else if (instr->op == MIR_OP_COPY)
         lower_copy(l, instr);
      else if (instr->operands[0].file == AMD_FILE_VGPR)
         lower_vgpr_access(l, instr->operands[0], instr->imm[0]);
      else
         lower_sgpr_access(l, instr->operands[0], instr->imm[0]);
   }

   instrs->count = first;
   util_vec_reserve(&l->program->job->arena, instrs, l->out.count);
   for (uint32_t i = 0; i < l->out.count; i++)
      instrs->data[instrs->count++] = l->out.data[i];
}

void
amd_lower_copies(amd_program *program, const amd_spill_layout *layout)
{
   util_arena_mark mark = util_arena_save(&program->job->scratch);
   lowering l = {.program = program, .layout = layout};
   for (uint32_t b = 0; b < program->mir->blocks.count; b++)
      lower_block(&l, &program->mir->blocks.data[b].instrs);
   util_arena_restore(&program->job->scratch, mark);
}
