/* The encoder's choice of encoding, and the rules that it checks. test_isa.py judges the bits. */
#include "amd/machine_code.h"

#define INSTR(op, ...) ADD(new_program(1), 0, op, __VA_ARGS__)
#define ONE 0x3f800000
#define PI 0x40490fdb

static const char *
encoded(const mir_instr *instr)
{
   uint32_t words[AMD_MAX_INSTR_WORDS];
   EXPECT(!amd_check_instr(instr, 64));
   return listing_of(words, (size_t)(amd_encode(instr, words) - words) * 4);
}

static mir_instr *
with(mir_instr *instr, uint32_t modifiers)
{
   instr->imm[0] = modifiers;
   return instr;
}

static const char *
problem(const mir_instr *instr)
{
   const char *text = amd_check_instr(instr, 64);
   return text ? text : "none";
}

TEST(encode, a_scalar_second_source_is_swapped_if_the_opcode_has_a_mirror)
{
   EXPECT_STRING(encoded(INSTR(V_ADD_F32, V(0), V(1), S(2))), "v_add_f32_e32 v0, s2, v1\n");
   EXPECT_STRING(encoded(INSTR(V_SUB_F32, V(0), V(1), K(ONE))), "v_subrev_f32_e32 v0, 1.0, v1\n");
   EXPECT_STRING(encoded(INSTR(V_CMP_NGE_F32, VCC, V(1), S(2))), "v_cmp_nle_f32_e32 vcc, s2, v1\n");
   EXPECT_STRING(encoded(INSTR(V_LSHLREV_B32, V(0), V(1), S(2))), "v_lshlrev_b32_e64 v0, v1, s2\n");
}

TEST(encode, modifiers_and_masks_outside_vcc_need_vop3)
{
   EXPECT_STRING(
      encoded(with(INSTR(V_MUL_F32, V(0), V(1), V(2)), AMD_NEG(0) | AMD_ABS(1) | AMD_OMOD_DIV2)),
      "v_mul_f32_e64 v0, -v1, |v2| div:2\n");
   EXPECT_STRING(encoded(INSTR(V_CNDMASK_B32, V(0), V(1), V(2), VCC)),
                 "v_cndmask_b32_e32 v0, v1, v2, vcc\n");
   EXPECT_STRING(encoded(INSTR(V_CNDMASK_B32, V(0), V(1), V(2), SS(4, 2))),
                 "v_cndmask_b32_e64 v0, v1, v2, s[4:5]\n");
   EXPECT_STRING(encoded(INSTR(V_ADD_CO_CI_U32, V(0), SS(4, 2), V(1), V(2), VCC)),
                 "v_add_co_ci_u32_e64 v0, s[4:5], v1, v2, vcc\n");
}

TEST(encode, multiply_add_takes_a_two_word_form_only_when_it_must)
{
   EXPECT_STRING(encoded(INSTR(V_FMA_F32, V(0), V(1), S(2), V(0))), "v_fmac_f32_e32 v0, s2, v1\n");
   EXPECT_STRING(encoded(INSTR(V_FMA_F32, V(0), V(1), S(2), K(PI))),
                 "v_fmaak_f32 v0, s2, v1, 0x40490fdb\n");
   EXPECT_STRING(encoded(INSTR(V_FMA_F32, V(0), K(PI), V(1), V(2))),
                 "v_fmamk_f32 v0, v1, 0x40490fdb, v2\n");
   EXPECT_STRING(encoded(INSTR(V_FMA_F32, V(0), V(1), K(PI), S(2))),
                 "v_fma_f32 v0, v1, 0x40490fdb, s2\n");
   EXPECT_STRING(encoded(with(INSTR(V_FMA_F32, V(0), V(1), V(2), V(0)), AMD_NEG(2))),
                 "v_fma_f32 v0, v1, v2, -v0\n");
   EXPECT_STRING(encoded(with(INSTR(V_DOT4_I32_I8, V(0), V(1), V(2), V(0)), AMD_PACKED)),
                 "v_dot4c_i32_i8 v0, v1, v2\n");
}

TEST(encode, a_short_scalar_literal_moves_into_the_instruction)
{
   EXPECT_STRING(encoded(INSTR(S_MOV_B32, S(0), K(-1000))), "s_movk_i32 s0, 0xfc18\n");
   EXPECT_STRING(encoded(INSTR(S_MOV_B32, S(0), K(0x8000))), "s_mov_b32 s0, 0x8000\n");
   EXPECT_STRING(encoded(INSTR(S_ADD_I32, S(1), K(100), S(1))), "s_addk_i32 s1, 0x64\n");
   EXPECT_STRING(encoded(INSTR(S_ADD_I32, S(0), S(1), K(100))), "s_add_i32 s0, s1, 0x64\n");
   EXPECT_STRING(encoded(INSTR(S_CMP_LT_U32, K(0x8000), S(1))), "s_cmpk_gt_u32 s1, 0x8000\n");
   EXPECT_STRING(encoded(INSTR(S_CMP_LT_U32, S(1), K(-100))), "s_cmp_lt_u32 s1, 0xffffff9c\n");
   EXPECT_STRING(encoded(INSTR(S_CMP_LT_I32, S(1), K(0x8000))), "s_cmp_lt_i32 s1, 0x8000\n");
}

TEST(encode, the_source_type_decides_which_constants_are_inline)
{
   EXPECT_STRING(encoded(INSTR(V_ADD_F16, V(0), K(0xc400), V(1))), "v_add_f16_e32 v0, -4.0, v1\n");
   EXPECT_STRING(encoded(INSTR(V_ADD_F32, V(0), K(0xc400), V(1))),
                 "v_add_f32_e32 v0, 0xc400, v1\n");
   EXPECT_STRING(encoded(INSTR(V_ADD_NC_U16, V(0), K(0xffff), V(1))), "v_add_nc_u16 v0, -1, v1\n");
   EXPECT_STRING(encoded(INSTR(S_MOV_B64, SS(0, 2), mir_const(ONE, 2))),
                 "s_mov_b64 s[0:1], 0x3f800000\n");
}

TEST(encode, scattered_image_addresses_get_extra_words_only_if_they_are_not_in_a_row)
{
   uint32_t flags = 1 | AMD_IMAGE_DIM(AMD_DIM_2D);
   EXPECT_CONTAINS(encoded(with(INSTR(IMAGE_LOAD, V(0), SS(8, 8), OFF, OFF, V(4), V(5)), flags)),
                   " v[4:5], ");
   EXPECT_CONTAINS(encoded(with(INSTR(IMAGE_LOAD, V(0), SS(8, 8), OFF, OFF, V(5), V(4)), flags)),
                   " [v5, v4], ");
}

TEST(check, limits_on_scalar_sources)
{
   EXPECT_STRING(problem(INSTR(V_FMA_F32, V(0), S(1), S(2), S(1))), "none");
   EXPECT_CONTAINS(problem(INSTR(V_FMA_F32, V(0), S(1), S(2), K(PI))), "too many scalar");
   EXPECT_CONTAINS(problem(INSTR(V_CNDMASK_B32, V(0), S(1), S(2), VCC)), "too many scalar");
   EXPECT_CONTAINS(problem(INSTR(V_LSHLREV_B64, VV(0, 2), S(1), SS(2, 2))), "too many scalar");
   EXPECT_CONTAINS(problem(INSTR(S_ADD_U32, S(0), K(100), K(101))), "two literals");
   EXPECT_CONTAINS(problem(INSTR(S_MOV_B64, SS(0, 2), mir_const(-100u, 2))), "negative literal");
}

TEST(check, registers_and_offsets)
{
   EXPECT_CONTAINS(problem(INSTR(S_MOV_B64, SS(1, 2), VCC)), "misaligned");
   EXPECT_CONTAINS(problem(INSTR(V_CMP_EQ_U32, S(0), V(0), V(1))), "wrong size");
   EXPECT_CONTAINS(problem(INSTR(V_FMAC_F32, V(0), V(1), V(2), V(3))), "last source");
   EXPECT_CONTAINS(problem(with(INSTR(GLOBAL_LOAD_DWORD, V(0), VV(2, 2), OFF), 2048)),
                   "out of range");
}

TEST(disassemble, unknown_and_cut_off_words_are_shown_as_data)
{
   static const uint32_t words[] = {0xffffffff, 0xbf810000, 0x7e0002ff, 0x12345678};
   EXPECT_STRING(listing_of(words, 13), ".long 0xffffffff ; unknown\n"
                                        "s_endpgm\n"
                                        ".long 0x7e0002ff ; unknown\n"
                                        ".byte 0x78 ; not a whole word\n");
}
