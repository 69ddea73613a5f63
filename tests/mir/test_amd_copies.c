/* What RDNA2 makes of copies, spills and fills. test_spills.py runs such code. */
#include "amd/compiler/amd_allocate.h"
#include "amd/machine_code.h"

static const char *
lower(amd_program *program, mir_instr *instr, amd_spill_layout layout)
{
   mir_append(program->mir, (mir_block_id){0}, instr);
   amd_lower_copies(program, &layout);
   ADD_BARE(program, 0, S_ENDPGM);
   return finish_to_listing(program);
}

/* The operands are the definitions, then the sources. */
static const char *
lower_copy(const mir_operand *operands, size_t size)
{
   amd_program *program = new_program(1);
   unsigned count = (unsigned)(size / sizeof(mir_operand) / 2);
   mir_instr *copy = mir_new_instr(program->mir, MIR_OP_COPY, count, count);
   memcpy(copy->operands, operands, size);
   return lower(program, copy, (amd_spill_layout){0});
}

#define COPY(...) lower_copy((mir_operand[]){__VA_ARGS__}, sizeof((mir_operand[]){__VA_ARGS__}))

static const char *
lower_access(mir_op op, mir_operand temp, uint32_t slot, amd_spill_layout layout)
{
   amd_program *program = new_program(1);
   program->num_wave_vgprs = 4;
   mir_instr *instr = mir_new_instr(program->mir, op, op == MIR_OP_FILL, op == MIR_OP_SPILL);
   temp.file = temp.reg >= AMD_REG_V0 ? AMD_FILE_VGPR : AMD_FILE_SGPR;
   instr->operands[0] = temp;
   instr->imm[0] = slot;
   return lower(program, instr, layout);
}

TEST(amd_copies, only_aligned_scalars_move_in_pairs)
{
   EXPECT_STRING(COPY(SS(0, 2), SS(2, 2), SS(4, 2), SS(7, 2)), "s_mov_b64 s[0:1], s[4:5]\n"
                                                               "s_mov_b32 s2, s7\n"
                                                               "s_mov_b32 s3, s8\n"
                                                               "s_endpgm\n");
}

TEST(amd_copies, a_vector_that_moves_up_by_one_goes_from_its_top)
{
   EXPECT_STRING(COPY(VV(1, 2), VV(0, 2)), "v_mov_b32_e32 v2, v1\n"
                                           "v_mov_b32_e32 v1, v0\n"
                                           "s_endpgm\n");
}

TEST(amd_copies, a_wide_constant_is_sign_extended)
{
   EXPECT_STRING(
      COPY(SS(0, 2), SS(2, 2), VV(1, 2), mir_const(-1u, 2), mir_const(-100u, 2), mir_const(0, 2)),
      "s_mov_b64 s[0:1], -1\n"
      "s_movk_i32 s2, 0xff9c\n"
      "s_mov_b32 s3, -1\n"
      "v_lshrrev_b64 v[1:2], 0, 0\n"
      "s_endpgm\n");
}

TEST(amd_copies, swaps_leave_scc_alone)
{
   EXPECT_STRING(COPY(S(0), S(1), V(0), V(1), S(1), S(0), V(1), V(0)), "s_mov_b32 s104, s0\n"
                                                                       "s_mov_b32 s0, s1\n"
                                                                       "s_mov_b32 s1, s104\n"
                                                                       "v_swap_b32 v0, v1\n"
                                                                       "s_endpgm\n");
}

TEST(amd_copies, a_slot_beyond_the_offset_field_gets_a_scalar_address)
{
   amd_spill_layout layout = {.vgpr_offset = 2040};
   EXPECT_STRING(lower_access(MIR_OP_SPILL, V(3), 1, layout),
                 "scratch_store_dword off, v3, off offset:2044\n"
                 "s_endpgm\n");
   EXPECT_STRING(lower_access(MIR_OP_FILL, VV(3, 5), 0, layout),
                 "s_movk_i32 s104, 0x7f8\n"
                 "scratch_load_dwordx4 v[3:6], off, s104\n"
                 "scratch_load_dword v7, off, s104 offset:16\n"
                 "s_endpgm\n");
}

TEST(amd_copies, scalar_slots_run_on_into_the_next_whole_wave_vgpr)
{
   amd_spill_layout layout = {.first_wave_vgpr = 1, .num_lane_vgprs = 2};
   EXPECT_STRING(lower_access(MIR_OP_SPILL, SS(4, 2), 63, layout), "v_writelane_b32 v33, s4, 63\n"
                                                                   "v_writelane_b32 v34, s5, 0\n"
                                                                   "s_endpgm\n");
}
