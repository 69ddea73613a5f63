/* Where waits go, and for how much. */
#include "amd/machine_code.h"

static void
load(amd_program *p, unsigned block, unsigned vgpr)
{
   ADD(p, block, GLOBAL_LOAD_DWORD, V(vgpr), VV(30, 2), OFF);
}

static void
use(amd_program *p, unsigned block, mir_operand operand)
{
   ADD(p, block, V_MOV_B32, V(29), operand);
}

/* Each wait, with the first word of the instruction after it. */
static const char *
waits_of(amd_program *p)
{
   ADD_BARE(p, p->mir->blocks.count - 1, S_ENDPGM);
   util_text text = util_text_create(&test_job()->arena);
   for (const char *at = finish_to_listing(p); (at = strstr(at, "s_waitcnt"));) {
      const char *next = strchr(at, '\n') + 1;
      util_text_printf(&text, "%.*s: %.*s\n", (int)(next - at - 1), at, (int)strcspn(next, " \n"),
                       next);
      at = next;
   }
   return util_text_string(&text);
}

TEST(waits, vector_loads_are_waited_for_in_order_and_once)
{
   amd_program *p = new_program(1);
   for (unsigned i = 0; i < 3; i++)
      load(p, 0, i);
   use(p, 0, V(1));
   use(p, 0, V(0));
   ADD(p, 0, V_NOT_B32, V(2), V(5));
   EXPECT_STRING(waits_of(p), "s_waitcnt vmcnt(1): v_mov_b32_e32\n"
                              "s_waitcnt vmcnt(0): v_not_b32_e32\n");
}

TEST(waits, a_count_beyond_the_field_is_cut_to_the_largest_that_waits)
{
   amd_program *p = new_program(1);
   load(p, 0, 0);
   for (unsigned i = 0; i < 70; i++)
      load(p, 0, 1);
   use(p, 0, V(0));
   EXPECT_STRING(waits_of(p), "s_waitcnt vmcnt(62): v_mov_b32_e32\n");
}

TEST(waits, scalar_loads_are_waited_for_all_at_once)
{
   amd_program *p = new_program(1);
   ADD(p, 0, S_LOAD_DWORDX4, SS(4, 4), SS(0, 2), OFF);
   ADD(p, 0, S_LOAD_DWORD, S(8), SS(0, 2), OFF);
   ADD(p, 0, DS_READ_B32, V(0), V(1));
   use(p, 0, S(7));
   use(p, 0, S(8));
   use(p, 0, V(0));
   EXPECT_STRING(waits_of(p), "s_waitcnt lgkmcnt(0): v_mov_b32_e32\n");
}

TEST(waits, a_scalar_load_does_not_count_as_a_later_shared_access)
{
   amd_program *p = new_program(1);
   ADD(p, 0, DS_READ_B32, V(0), V(1));
   ADD(p, 0, DS_WRITE_B32, V(1), V(2));
   ADD(p, 0, S_LOAD_DWORD, S(8), SS(0, 2), OFF);
   use(p, 0, V(0));
   ADD(p, 0, S_NOT_B32, S(9), S(8));
   EXPECT_STRING(waits_of(p), "s_waitcnt lgkmcnt(1): v_mov_b32_e32\n"
                              "s_waitcnt lgkmcnt(0): s_not_b32\n");
}

TEST(waits, a_load_overwrites_another_only_on_the_same_path)
{
   amd_program *p = new_program(1);
   load(p, 0, 0);
   load(p, 0, 0);
   ADD(p, 0, IMAGE_SAMPLE_LZ, V(0), SS(8, 8), SS(4, 4), OFF, V(1))->imm[0] = 1;
   EXPECT_STRING(waits_of(p), "s_waitcnt vmcnt(0): image_sample_lz\n");
}

TEST(waits, an_export_holds_its_sources_and_exec)
{
   amd_program *p = new_program(1);
   ADD(p, 0, EXP, V(0), V(1), OFF, OFF);
   use(p, 0, V(0));
   ADD(p, 0, V_NOT_B32, V(1), V(5));
   ADD(p, 0, EXP, V(0), V(1), OFF, OFF);
   ADD(p, 0, S_MOV_B64, SS(AMD_REG_EXEC, 2), VCC);
   EXPECT_STRING(waits_of(p), "s_waitcnt expcnt(0): v_not_b32_e32\n"
                              "s_waitcnt expcnt(0): s_mov_b64\n");
}

TEST(waits, a_memory_wait_names_only_what_may_be_in_flight)
{
   amd_program *p = new_program(1);
   ADD(p, 0, GLOBAL_STORE_DWORD, VV(30, 2), OFF, V(0));
   for (unsigned i = 0; i < 2; i++) {
      ADD_BARE(p, 0, P_MEMORY_WAIT)->imm[0] = AMD_WAIT_LOADS | AMD_WAIT_STORES | AMD_WAIT_SHARED;
      ADD_BARE(p, 0, S_BARRIER);
      ADD(p, 0, DS_WRITE_B32, V(1), V(2));
   }
   EXPECT_STRING(waits_of(p), "s_waitcnt_vscnt null, 0x0: s_barrier\n"
                              "s_waitcnt lgkmcnt(0): s_barrier\n");
}

TEST(waits, a_merge_takes_the_path_with_the_fewest_later_loads)
{
   amd_program *p = new_program(4);
   load(p, 0, 0);
   ADD_BARE(p, 0, S_CBRANCH_SCC0);
   load(p, 1, 1);
   load(p, 1, 2);
   load(p, 2, 3);
   use(p, 3, V(0));
   add_edge(p, 0, 1);
   add_edge(p, 0, 2);
   add_edge(p, 1, 3);
   add_edge(p, 2, 3);
   EXPECT_STRING(waits_of(p), "s_waitcnt vmcnt(1): v_mov_b32_e32\n");
}

TEST(waits, a_load_at_the_end_of_a_loop_is_waited_for_at_its_start)
{
   amd_program *p = new_program(3);
   use(p, 1, V(0));
   ADD(p, 1, S_NOT_B32, S(9), S(8));
   load(p, 1, 0);
   load(p, 1, 1);
   ADD(p, 1, S_LOAD_DWORD, S(8), SS(0, 2), OFF);
   ADD_BARE(p, 1, S_CBRANCH_SCC0);
   add_edge(p, 0, 1);
   add_edge(p, 1, 2);
   add_edge(p, 1, 1);
   EXPECT_STRING(waits_of(p), "s_waitcnt vmcnt(1): v_mov_b32_e32\n"
                              "s_waitcnt lgkmcnt(0): s_not_b32\n");
}
