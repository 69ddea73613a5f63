/* Layout, branches, the image, register values and ELF files. */
#include "amd/machine_code.h"

#include "amd/compiler/amd_elf.h"

static void
add_moves(amd_program *p, unsigned block, unsigned count)
{
   while (count--)
      ADD(p, block, V_MOV_B32, V(block), V(9));
}

/* Block 0 branches over block 1 to block 2. */
static amd_program *
skip_over(unsigned num_moves, uint32_t flags)
{
   amd_program *p = new_program(3);
   ADD_BARE(p, 0, S_CBRANCH_EXECZ)->imm[1] = flags;
   add_moves(p, 1, num_moves);
   ADD_BARE(p, 2, S_ENDPGM);
   add_edge(p, 0, 1);
   add_edge(p, 0, 2);
   add_edge(p, 1, 2);
   return p;
}

TEST(assemble, only_an_optional_branch_over_little_is_dropped)
{
   EXPECT_EQ(finish(skip_over(2, AMD_BRANCH_OPTIONAL)).info.stats.branches, 0);
   EXPECT_EQ(finish(skip_over(20, AMD_BRANCH_OPTIONAL)).info.stats.branches, 1);
   EXPECT_STRING(finish_to_listing(skip_over(1, 0)), "s_cbranch_execz L8\n"
                                                     "v_mov_b32_e32 v1, v9\n"
                                                     "L8:\n"
                                                     "s_endpgm\n");
   EXPECT_STRING(finish_to_listing(skip_over(0, 0)), "s_endpgm\n");

   amd_program *p = skip_over(0, AMD_BRANCH_OPTIONAL);
   ADD(p, 1, S_LOAD_DWORD, S(8), SS(0, 2), OFF);
   EXPECT_EQ(finish(p).info.stats.branches, 1);
}

TEST(assemble, a_loop_exit_and_an_empty_latch_become_one_branch)
{
   amd_program *p = new_program(4);
   add_moves(p, 1, 1);
   ADD_BARE(p, 1, S_CBRANCH_SCC1);
   ADD_BARE(p, 3, S_ENDPGM);
   add_edge(p, 0, 1);
   add_edge(p, 1, 2);
   add_edge(p, 1, 3);
   add_edge(p, 2, 1);
   EXPECT_STRING(finish_to_listing(p), "L0:\n"
                                       "v_mov_b32_e32 v1, v9\n"
                                       "s_cbranch_scc0 L0\n"
                                       "s_endpgm\n");
}

TEST(assemble, an_empty_endless_loop_stays)
{
   amd_program *p = new_program(3);
   add_edge(p, 0, 1);
   add_edge(p, 1, 2);
   add_edge(p, 2, 1);
   EXPECT_STRING(finish_to_listing(p), "L0:\ns_branch L0\n");
}

TEST(assemble, a_branch_becomes_long_one_word_beyond_its_reach)
{
   EXPECT_CONTAINS(finish_to_listing(skip_over(32767, 0)), "s_cbranch_execz L20000\n");
   /* s_getpc gives byte 8, and s_endpgm is at 24 + 4 * 32768. */
   EXPECT_CONTAINS(finish_to_listing(skip_over(32768, 0)), "s_cbranch_execnz L18\n"
                                                           "s_getpc_b64 s[104:105]\n"
                                                           "s_add_u32 s104, s104, 0x20010\n"
                                                           "s_addc_u32 s105, s105, 0\n"
                                                           "s_setpc_b64 s[104:105]\n"
                                                           "L18:\n");
}

TEST(assemble, a_long_branch_backwards_borrows_from_the_high_word)
{
   amd_program *p = new_program(2);
   add_moves(p, 1, 32768);
   add_edge(p, 0, 1);
   add_edge(p, 1, 1);
   EXPECT_CONTAINS(finish_to_listing(p), "s_add_u32 s104, s104, 0xfffdfffc\n"
                                         "s_addc_u32 s105, s105, -1\n");
}

TEST(assemble, constant_data_follows_the_prefetch_padding)
{
   amd_program *p = new_program(1);
   p->constant_data = (const uint8_t *)"abcdefgh";
   p->constant_data_size = 8;
   ADD(p, 0, P_CONSTANT_ADDRESS, SS(2, 2))->imm[0] = 4;
   ADD_BARE(p, 0, S_ENDPGM);

   compiler_binary binary = finish(p);
   const uint32_t *words = (const uint32_t *)binary.image;
   EXPECT_EQ(binary.info.stats.instructions, 4);
   EXPECT(!memcmp(binary.image + 4 + words[2], "efgh", 4));
   for (unsigned i = 0; i < 3 * 64 / 4; i++)
      EXPECT_EQ(words[binary.info.stats.code_size / 4 + i], 0xbf9f0000);
}

TEST(assemble, scratch_is_set_up_and_the_system_sgprs_move_back)
{
   amd_program *p = new_program(1);
   p->info.num_user_sgprs = 3;
   p->num_system_sgprs = 2;
   p->scratch_size = 20;
   ADD_BARE(p, 0, S_ENDPGM);

   EXPECT_STRING(finish_to_listing(p), "s_add_u32 s3, s3, s7\n"
                                       "s_addc_u32 s4, s4, 0\n"
                                       "s_setreg_b32 hwreg(20, 0, 32), s3\n"
                                       "s_setreg_b32 hwreg(21, 0, 32), s4\n"
                                       "s_mov_b32 s3, s5\n"
                                       "s_mov_b32 s4, s6\n"
                                       "s_endpgm\n");
   EXPECT_EQ(p->info.user_sgpr_root_words[3], SHADER_ROOT_WORD(scratch_address));
   EXPECT_EQ(p->info.scratch_bytes_per_wave, 2048);
   EXPECT_EQ(p->info.rsrc2, 5 << 1 | 1);
}

static void
finish_in_job(util_job *job, void *program)
{
   finish(program);
}

static const char *
outcome_of_move(mir_operand def)
{
   amd_program *p = new_program(1);
   add_instr(p, 0, def.reg < AMD_REG_V0 ? AMD_OP_S_MOV_B32 : AMD_OP_V_MOV_B32,
             (mir_operand[]){def, K(0)}, 2);
   return util_job_run(test_job(), finish_in_job, p) ? "accepted" : test_job()->error.message;
}

/* As when a count misses a live range that splitting has moved. */
TEST(assemble, a_register_count_that_misses_encoded_code_is_caught)
{
   EXPECT_STRING(outcome_of_move(V(31)), "accepted");
   EXPECT_CONTAINS(outcome_of_move(V(32)), "`v_mov_b32_e32 v32, 0` is beyond the 32 VGPRs");
   EXPECT_CONTAINS(outcome_of_move(S(32)), "`s_mov_b32 s32, 0` is beyond");
}

TEST(occupancy, registers_and_shared_memory_both_limit_it)
{
   amd_program *p = new_program(1);
   memcpy(p->workgroup_size, (uint32_t[]){256, 1, 1}, sizeof(p->workgroup_size));
   EXPECT_EQ(amd_waves_per_simd(p, 32), 16);
   EXPECT_EQ(amd_waves_per_simd(p, 33), 12);
   EXPECT_EQ(amd_max_vgprs(p, 12), 40);
   p->shared_size = 32768;
   EXPECT_EQ(amd_waves_per_simd(p, 32), 4);
   p->workgroup_size[0] = 1024;
   EXPECT_EQ(amd_max_vgprs(p, 1), 128);
}

typedef struct elf_case {
   const uint8_t *file, *code;
   size_t size, code_size;
   uint32_t wave_size;
} elf_case;

static void
read_elf(util_job *job, void *data)
{
   elf_case *c = data;
   c->code = amd_read_elf(job, c->file, c->size, &c->code_size, &c->wave_size);
}

TEST(elf, a_written_file_reads_back_and_no_damage_leads_outside_it)
{
   compiler_binary binary = finish(skip_over(1, 0));
   elf_case c = {0};
   c.file = amd_write_elf(test_job(), &binary, "main", &c.size);
   read_elf(test_job(), &c);
   EXPECT_EQ(c.code_size, 12);
   EXPECT_EQ(c.wave_size, 64);
   EXPECT(!memcmp(c.code, binary.image, binary.image_size));

   for (size_t at = 0; at < c.size; at++) {
      uint8_t *copy = util_memdup(&test_job()->arena, c.file, c.size);
      copy[at] ^= 0xff;
      elf_case damaged = {.file = copy, .size = c.size}, cut = {.file = c.file, .size = at};
      if (util_job_run(test_job(), read_elf, &damaged))
         EXPECT(damaged.code >= copy && damaged.code + damaged.code_size <= copy + c.size);
      if (util_job_run(test_job(), read_elf, &cut))
         EXPECT(cut.code + cut.code_size <= c.file + at);
   }
}
