/* Expands reductions and scans, after allocation.
 *
 * They run with every lane on, in whole-wave VGPRs where the inactive lanes hold the identity. DPP
 * combines the lanes of a row of 16, v_permlanex16 two rows, and v_readlane the halves of wave64.
 */
#include "amd/compiler/amd_passes.h"

typedef struct reduction {
   amd_program *program;
   mir_block_id block;
   uint32_t position;
   unsigned op;
   mir_operand identity;
   mir_operand sum, other, spare; /* whole-wave VGPRs */
   mir_operand scalar;
} reduction;

unsigned
amd_reduction_vgprs(unsigned op)
{
   return amd_op_has(op, AMD_PROP_DPP) ? 2 : 3;
}

static mir_instr *
emit(reduction *r, unsigned op, mir_operand def, mir_operand x, mir_operand y, mir_operand z)
{
   unsigned num_srcs = amd_op_infos[op].num_srcs;
   mir_instr *instr = mir_new_instr(r->program->mir, op, 1, num_srcs);
   memcpy(instr->operands, (mir_operand[]){def, x, y, z}, (1 + num_srcs) * sizeof(mir_operand));
   instr->position = r->position;
   mir_append(r->program->mir, r->block, instr);
   return instr;
}

static mir_instr *
emit2(reduction *r, unsigned op, mir_operand def, mir_operand x, mir_operand y)
{
   return emit(r, op, def, x, y, mir_undef(1));
}

static mir_instr *
emit1(reduction *r, unsigned op, mir_operand def, mir_operand x)
{
   return emit2(r, op, def, x, mir_undef(1));
}

static void
set_dpp(mir_instr *instr, uint32_t control)
{
   instr->imm[0] = AMD_DPP16;
   instr->imm[1] = control;
}

/* Lanes that the DPP control leaves out keep the identity. */
static void
move_by_dpp(reduction *r, mir_operand to, mir_operand from, uint32_t control)
{
   emit1(r, AMD_OP_V_MOV_B32, to, r->identity);
   set_dpp(emit1(r, AMD_OP_V_MOV_B32, to, from), control);
}

static void
combine_by_dpp(reduction *r, mir_operand from, uint32_t control)
{
   if (amd_op_has(r->op, AMD_PROP_DPP)) {
      set_dpp(emit2(r, r->op, r->sum, from, r->sum), control);
   } else {
      move_by_dpp(r, r->spare, from, control);
      emit2(r, r->op, r->sum, r->spare, r->sum);
   }
}

static void
fetch_end_of_other_row(reduction *r)
{
   mir_operand last = mir_const(UINT32_MAX, 1);
   emit(r, AMD_OP_V_PERMLANEX16_B32, r->other, r->sum, last, last);
}

static void
read_lane(reduction *r, mir_operand to, unsigned lane)
{
   emit2(r, AMD_OP_V_READLANE_B32, to, r->sum, mir_const(lane, 1));
}

/* Each lane gets its cluster's result, except that only the upper half of 64 lanes does. */
static void
reduce(reduction *r, unsigned cluster_size)
{
   static const uint32_t patterns[] = {AMD_DPP_QUAD(1, 0, 3, 2), AMD_DPP_QUAD(2, 3, 0, 1),
                                       AMD_DPP_ROW_HALF_MIRROR, AMD_DPP_ROW_MIRROR};
   for (unsigned i = 0; i < ARRAY_SIZE(patterns) && 2u << i <= cluster_size; i++)
      combine_by_dpp(r, r->sum, patterns[i] | AMD_DPP_ALL);

   if (cluster_size >= 32) {
      fetch_end_of_other_row(r);
      emit2(r, r->op, r->sum, r->other, r->sum);
   }
   if (cluster_size == 64) {
      read_lane(r, r->scalar, 0);
      emit2(r, r->op, r->sum, r->scalar, r->sum);
   }
}

static void
scan(reduction *r)
{
   for (unsigned distance = 1; distance < 16; distance *= 2)
      combine_by_dpp(r, r->sum, AMD_DPP_ROW_SHR(distance) | AMD_DPP_ALL);

   fetch_end_of_other_row(r);
   combine_by_dpp(r, r->other, AMD_DPP_QUAD(0, 1, 2, 3) | AMD_DPP_MASKS(0xa, 0xf));
   if (r->program->wave_size == 64) {
      read_lane(r, r->scalar, 31);
      emit1(r, AMD_OP_V_MOV_B32, r->other, r->scalar);
      combine_by_dpp(r, r->other, AMD_DPP_QUAD(0, 1, 2, 3) | AMD_DPP_MASKS(0xc, 0xf));
   }
}

static void
shift_up_into_other(reduction *r)
{
   move_by_dpp(r, r->other, r->sum, AMD_DPP_ROW_SHR(1) | AMD_DPP_ALL);
   for (unsigned lane = 16; lane < r->program->wave_size; lane += 16) {
      read_lane(r, r->scalar, lane - 1);
      emit(r, AMD_OP_V_WRITELANE_B32, r->other, r->scalar, mir_const(lane, 1), r->other);
   }
}

static mir_operand
wave_vgpr(const amd_program *program, unsigned index)
{
   mir_operand vgpr = mir_reg(amd_wave_vgpr(program, index), 1);
   vgpr.file = AMD_FILE_VGPR;
   return vgpr;
}

static void
expand(amd_program *program, mir_block_id block, const mir_instr *instr)
{
   reduction r = {
      .program = program,
      .block = block,
      .position = instr->position,
      .op = instr->imm[0] & 0xffff,
      .identity = mir_const(instr->imm[1], 1),
      .sum = wave_vgpr(program, 0),
      .other = wave_vgpr(program, 1),
      .spare = wave_vgpr(program, 2),
      .scalar = mir_reg(AMD_REG_VCC, 1),
   };
   unsigned mask_size = amd_mask_size(program);
   bool wide = mask_size == 2;
   mir_operand def = instr->operands[0], src = instr->operands[instr->num_defs];
   mir_operand saved = mir_reg(AMD_REG_TEMP, mask_size);

   emit1(&r, wide ? AMD_OP_S_OR_SAVEEXEC_B64 : AMD_OP_S_OR_SAVEEXEC_B32, saved,
         mir_const(UINT32_MAX, mask_size));
   emit(&r, AMD_OP_V_CNDMASK_B32, r.sum, r.identity, src, saved);
   if (instr->op == AMD_OP_P_REDUCE)
      reduce(&r, instr->imm[0] >> 16);
   else
      scan(&r);
   if (instr->op == AMD_OP_P_EXCLUSIVE_SCAN)
      shift_up_into_other(&r);
   emit1(&r, wide ? AMD_OP_S_MOV_B64 : AMD_OP_S_MOV_B32, mir_reg(AMD_REG_EXEC, mask_size), saved);

   if (def.reg < AMD_REG_V0)
      read_lane(&r, def, program->wave_size - 1);
   else
      emit1(&r, AMD_OP_V_MOV_B32, def, instr->op == AMD_OP_P_EXCLUSIVE_SCAN ? r.other : r.sum);
}

static bool
is_reduction(const mir_instr *instr)
{
   return instr->op == AMD_OP_P_REDUCE || instr->op == AMD_OP_P_INCLUSIVE_SCAN ||
          instr->op == AMD_OP_P_EXCLUSIVE_SCAN;
}

void
amd_lower_reductions(amd_program *program)
{
   if (!program->num_wave_vgprs)
      return;

   mir_shader *mir = program->mir;
   for (mir_block_id id = {0}; id.index < mir->blocks.count; id.index++) {
      mir_block *block = mir_get_block(mir, id);
      mir_instr_vec old = block->instrs;
      block->instrs = (mir_instr_vec){0};
      util_vec_reserve(&program->job->arena, &block->instrs, old.count);
      for (uint32_t i = 0; i < old.count; i++) {
         if (is_reduction(old.data[i]))
            expand(program, id, old.data[i]);
         else
            util_vec_push(&program->job->arena, &block->instrs, old.data[i]);
      }
   }
}
