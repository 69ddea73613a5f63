/* Instruction selection: NIR text in, assembly out. The generator's tests check the results. */
#include "compiler/compiler_defaults.h"
#include "compiler/nir/nir_text.h"
#include "machine_code.h"

/* x, y and z are divergent; a, b and c are uniform. The second of the two waves is not full. */
#define PROLOGUE                                                                                   \
   "workgroup_size 8 4 3\n"                                                                        \
   "subgroup_size 64\n"                                                                            \
   "shared_size 4096\n"                                                                            \
   "%x = local_id 0\n%y = local_id 1\n%z = local_id 2\n"                                           \
   "%a = workgroup_id 0\n%b = workgroup_id 1\n%c = workgroup_id 2\n"                               \
   "%buffer = root_descriptor offset=384 0\n"

#define STORE(value) "store_shared align=4 %x, " value "\n"

static const shader_binding bindings[] = {
   {.binding = 0, .count = 1, .offset = 0, .stride = 16},
   {.binding = 1, .count = 8, .offset = 16, .stride = 16},
};

static const char *
compile_with(const char *body, uint32_t flags)
{
   util_text text = util_text_create(&test_job()->arena);
   util_text_printf(&text, "%s%s", PROLOGUE, body);
   nir_shader *shader = nir_parse(test_job(), text.chars.data, amd_target_gfx1030.nir_options);
   compiler_backend_input input = {
      .stage = &(compiler_stage){.stage = SHADER_STAGE_COMPUTE},
      .layout = &(shader_layout){.sets[0] = {bindings, ARRAY_SIZE(bindings)}},
      .graphics = compiler_default_graphics(test_job()),
      .flags = COMPILER_VALIDATE | flags,
      .debug = &(compiler_debug){0},
   };
   compiler_binary binary;
   amd_target_gfx1030.compile(shader, &input, &binary);
   return listing_of(binary.image, binary.info.stats.code_size);
}

static const char *
compile(const char *body)
{
   return compile_with(body, 0);
}

/* The mnemonics alone, without labels, encoding suffixes or s_endpgm. */
static const char *
opcodes(const char *listing)
{
   util_text text = util_text_create(&test_job()->arena);
   for (const char *line = listing; *line; line = strchr(line, '\n') + 1) {
      int length = (int)strcspn(line, " \n");
      if (line[length - 1] == ':' || !strncmp(line, "s_endpgm", 8))
         continue;
      if (!strncmp(line + length - 4, "_e32", 4) || !strncmp(line + length - 4, "_e64", 4))
         length -= 4;
      util_text_printf(&text, "%s%.*s", text.chars.count ? " " : "", length, line);
   }
   return text.chars.data;
}

#define EXPECT_OPCODES(body, want) EXPECT_STRING(opcodes(compile(body)), want)

TEST(select, a_product_fuses_with_a_sum_unless_it_is_exact)
{
   EXPECT_OPCODES("%p = fmul.32 %y, %z\n%s = fadd.32 %p, %x\n" STORE("%s"),
                  "v_fma_f32 ds_write_b32");
   EXPECT_OPCODES("%p = fmul.32 exact %x, %y\n%s = fadd.32 %p, %z\n" STORE("%s"),
                  "v_mul_f32 v_add_f32 ds_write_b32");
}

TEST(select, a_sum_of_products_starts_from_what_it_is_added_to)
{
#define DOT_PLUS(flag)                                                                             \
   "%p = fmul.32 %y, %a\n%q = fmul.32 %z, %b\n%d = fadd.32 " flag                                  \
   " %p, %q\n%s = fadd.32 %x, %d\n" STORE("%s")
   EXPECT_OPCODES(DOT_PLUS(""), "v_fma_f32 v_fmac_f32 ds_write_b32");
   EXPECT_OPCODES(DOT_PLUS("exact"), "v_mul_f32 v_mul_f32 v_add_f32 v_add_f32 ds_write_b32");
   EXPECT_OPCODES(
      "%p = udot_4x8.32 %y, %a, 0\n%q = udot_4x8.32 %z, %b, 0\n%d = iadd.32 %p, %q\n" STORE("%d"),
      "v_dot4_u32_u8 v_dot4_u32_u8 ds_write_b32");
}

TEST(select, signs_and_saturation_are_modifiers)
{
   const char *code = compile("%n = fneg.32 %x\n%m = fabs.32 %y\n%p = fmul.32 %n, %m\n"
                              "%s = fsat.32 %p\n" STORE("%s"));
   EXPECT_STRING(opcodes(code), "v_mul_f32 ds_write_b32");
   EXPECT_CONTAINS(code, "-v0, |v1| clamp");
}

TEST(select, a_value_with_another_user_is_not_clamped)
{
   EXPECT_OPCODES("%p = fmul.32 %y, %z\n%s = fsat.32 %p\n" STORE("%s") STORE("%p"),
                  "v_mul_f32 v_max_f32 ds_write_b32 ds_write_b32");
}

TEST(select, halves_are_widened_by_fma_mix)
{
   const char *code = compile("%h = unpack_high.16 %y\n%w = f2f.32 %h\n"
                              "%s = ffma.32 %w, %x, %z\n" STORE("%s"));
   EXPECT_STRING(opcodes(code), "v_fma_mix_f32 ds_write_b32");
   EXPECT_CONTAINS(code, "op_sel:[1,0,0] op_sel_hi:[1,0,0]");
}

TEST(select, two_halves_are_computed_side_by_side)
{
   EXPECT_OPCODES("%p = fmul.32 %y, %z\n%q = ffma.32 %y, %z, %x\n%l = f2f.16 %p\n%h = f2f.16 %q\n"
                  "%s = pack.32 %l, %h\n" STORE("%s"),
                  "v_fma_mixlo_f16 v_fma_mixhi_f16 ds_write_b32");
   EXPECT_OPCODES("%l = f2f.16 %y\n%h = f2f.16 %z\n%s = pack.32 %l, %h\n" STORE("%s"),
                  "v_cvt_f16_f32 v_cvt_f16_f32_sdwa ds_write_b32");
}

#define HALVES                                                                                     \
   "%yl = u2u.16 %y\n%yh = unpack_high.16 %y\n%zl = u2u.16 %z\n%zh = unpack_high.16 %z\n"

TEST(select, like_operations_on_halves_are_packed_unless_one_is_read_alone)
{
#define PRODUCTS                                                                                   \
   HALVES "%l = fmul.16 %yl, %zh\n%h = fmul.16 %zh, %yh\n%s = pack.32 %l, %h\n" STORE("%s")
   EXPECT_OPCODES(PRODUCTS, "v_pk_mul_f16 ds_write_b32");
   EXPECT_CONTAINS(compile(PRODUCTS), "op_sel:[0,1]");
   EXPECT(!strstr(compile(PRODUCTS "store_shared align=2 %x, %l\n"), "v_pk_"));
}

TEST(select, two_sums_go_round_a_loop_in_one_register)
{
   const char *code = compile(
      HALVES
      "block b0\nloop (%a, %yl, %zh)\n%i = phi.32\n%l = phi.16\n%h = phi.16\n"
      "%done = ieq %i, 0\nbreak b0, %done (%h)\n%m = ffma.16 %yl, %zl, %l\n%n = ffma.16 %yh, %m, "
      "%h\n"
      "%next = isub.32 %i, %b\nend_loop (%next, %m, %n)\nend_block unreachable\n%r = phi.16\n"
      "store_shared align=2 %x, %r\n");
   EXPECT(!strstr(code, "v_pk_")); /* the second needs the first */

   code = compile(HALVES "block b0\nloop (%a, %yl, %zh)\n%i = phi.32\n%l = phi.16\n%h = phi.16\n"
                         "%done = ieq %i, 0\nbreak b0, %done (%l, %h)\n%m = ffma.16 %yl, %zl, "
                         "%l\n%n = ffma.16 %yh, %zl, %h\n"
                         "%next = isub.32 %i, %b\nend_loop (%next, %m, %n)\nend_block "
                         "unreachable\n%q = phi.16\n%r = phi.16\n"
                         "store_shared align=4 %x, %q, %r\n");
   EXPECT_STRING(
      opcodes(code),
      "v_perm_b32 s_cmp_eq_u32 s_cbranch_scc1 v_pk_fma_f16 s_sub_i32 s_branch ds_write_b32");
}

TEST(select, a_byte_is_read_in_place)
{
   const char *code = compile("%f = ubfe.32 %y, 16, 8\n%s = isub.32 %z, %f\n" STORE("%s"));
   EXPECT_STRING(opcodes(code), "v_sub_nc_u32_sdwa ds_write_b32");
   EXPECT_CONTAINS(code, "src1_sel:BYTE_2");
}

TEST(select, integer_operations_combine_on_either_unit)
{
   EXPECT_OPCODES("%s = ishl.32 %y, 2\n%t = iadd.32 %s, %a\n" STORE("%t"),
                  "v_lshl_add_u32 ds_write_b32");
   EXPECT_OPCODES("%s = ishl.32 %b, 2\n%t = iadd.32 %s, %a\n" STORE("%t"),
                  "s_lshl2_add_u32 v_mov_b32 ds_write_b32");
}

TEST(select, only_small_factors_use_the_24_bit_multiplier)
{
   EXPECT_OPCODES("%p = imul.32 %y, %z\n%s = iadd.32 %p, %a\n" STORE("%s"),
                  "v_mad_u32_u24 ds_write_b32");
   EXPECT_OPCODES("%p = imul.32 %y, %b\n%s = iadd.32 %p, %a\n" STORE("%s"),
                  "v_mul_lo_u32 v_add_nc_u32 ds_write_b32");
}

TEST(select, a_third_scalar_source_is_copied)
{
   EXPECT_OPCODES("%s = ffma.32 %a, %b, %c\n" STORE("%s"), "v_mov_b32 v_fma_f32 ds_write_b32");
}

TEST(select, a_uniform_select_needs_no_lane_mask)
{
   EXPECT_OPCODES("%t = ult %a, %b\n%s = select.32 %t, %c, 5\n" STORE("%s"),
                  "s_cmp_lt_u32 s_cselect_b32 v_mov_b32 ds_write_b32");
}

TEST(select, a_comparison_is_repeated_if_scc_has_changed)
{
   EXPECT_OPCODES("%t = ult %a, %b\n%d = ixor.32 %c, %a\n%s = select.32 %t, %d, 5\n" STORE("%s"),
                  "s_xor_b32 s_cmp_lt_u32 s_cselect_b32 v_mov_b32 ds_write_b32");
}

#define BALLOT "%m = ballot %t\n%low = u2u.32 %m\n" STORE("%low")

TEST(select, a_ballot_takes_a_fresh_comparison_as_it_is)
{
   EXPECT_OPCODES("%t = ult %y, %a\n" BALLOT, "v_cmp_lt_u32 v_mov_b32 ds_write_b32");
}

TEST(select, a_ballot_masks_a_comparison_from_before_exec_changed)
{
   const char *code = compile("%t = ult %y, %a\n%u = ult %z, %b\nif %u\n" BALLOT "else\nend_if\n");
   EXPECT_CONTAINS(opcodes(code), "s_cbranch_execz s_and_b64 v_mov_b32");
}

TEST(select, a_uniform_condition_is_added_as_a_carry)
{
   EXPECT_OPCODES("%t = ult %a, %b\n%n = b2i.32 %t\n%s = iadd.32 %c, %n\n" STORE("%s"),
                  "s_cmp_lt_u32 s_addc_u32 v_mov_b32 ds_write_b32");
}

TEST(flow, a_uniform_if_is_a_branch)
{
   EXPECT_OPCODES("%t = ult %a, %b\nif %t\n" STORE("%y") "else\nend_if\n",
                  "s_cmp_lt_u32 s_cbranch_scc0 ds_write_b32");
}

TEST(flow, a_uniform_branch_takes_the_answer_that_is_there)
{
   EXPECT_OPCODES("%m = iand.32 %a, %b\n%t = ieq %m, 0\nif %t\n" STORE("%y") "else\nend_if\n",
                  "s_and_b32 s_cbranch_scc1 ds_write_b32");
   EXPECT_OPCODES("%t = flt %a, 1.0\nif %t\n" STORE("%y") "else\nend_if\n",
                  "v_cmp_lt_f32 s_cbranch_vccz ds_write_b32");
}

TEST(select, like_operations_on_short_integers_are_packed)
{
   EXPECT_OPCODES("%yl = u2u.16 %y\n%yh = unpack_high.16 %y\n%zl = u2u.16 %z\n"
                  "%zh = unpack_high.16 %z\n%l = isub.16 %yl, %zl\n%h = isub.16 %yh, %zh\n"
                  "%p = pack.32 %l, %h\n" STORE("%p"),
                  "v_pk_sub_u16 ds_write_b32");
}

TEST(flow, an_empty_else_costs_nothing_and_the_saved_mask_is_reused)
{
   EXPECT_OPCODES("%t = ult %y, %a\nif %t\n" STORE("%y") "else\nend_if\n"
                                                         "%u = ult %z, %a\nif %u\n" STORE(
                                                            "%z") "else\nend_if\n",
                  "v_cmp_gt_u32 s_and_saveexec_b64 s_cbranch_execz ds_write_b32 s_mov_b64 "
                  "v_cmpx_gt_u32 s_cbranch_execz ds_write_b32");
}

TEST(flow, a_break_without_copies_is_one_comparison)
{
   EXPECT_OPCODES(
      "block b0\nloop (0)\n%i = phi.32\n%done = uge %i, %y\nbreak b0, %done\n" STORE(
         "%z") "%next = iadd.32 %i, 1\nend_loop (%next)\nend_block unreachable\n" STORE("%y"),
      "s_mov_b64 s_mov_b32 v_cmpx_lt_u32 s_cbranch_execz ds_write_b32 s_add_i32 "
      "s_branch s_mov_b64 ds_write_b32");
}

TEST(flow, a_uniform_loop_is_skipped_when_no_lane_reaches_it)
{
   const char *code = compile("%t = ult %y, %a\nif %t\n%n = read_first_lane.32 %z\n"
                              "block b0\nloop (%n)\n%i = phi.32\n%done = ieq %i, 0\n"
                              "break b0, %done (%i)\n%next = isub.32 %i, %b\nend_loop (%next)\n"
                              "end_block unreachable\n%last = phi.32\nelse (%last)\nend_if (%z)\n"
                              "%r = phi.32\n" STORE("%r"));
   EXPECT_CONTAINS(opcodes(code), "s_cbranch_execz v_readfirstlane_b32");
}

TEST(flow, a_large_switch_keeps_no_mask_for_each_case)
{
   util_text text = util_text_create(&test_job()->arena);
   util_text_printf(&text, "%%any0 = ult %%z, %%a\n");
   for (unsigned i = 1; i <= 100; i++)
      util_text_printf(&text, "%%is%u = ieq %%y, %u\n%%any%u = ior.1 %%any%u, %%is%u\n", i, i, i,
                       i - 1, i);
   util_text_printf(&text, "if %%any100\n%selse\nend_if\n", STORE("%y"));
   for (unsigned i = 1; i <= 100; i++)
      util_text_printf(&text, "if %%is%u\n%selse\nend_if\n", i, STORE("%z"));
   EXPECT(!strstr(compile(text.chars.data), "v_writelane"));
}

TEST(memory, only_read_only_uniform_loads_are_scalar)
{
   EXPECT_CONTAINS(compile("%v = load_buffer.32 read_only align=4 %buffer, %a\n" STORE("%v")),
                   "s_buffer_load_dword ");
   EXPECT_OPCODES("%v = load_buffer.32 align=4 %buffer, %a\n" STORE("%v"),
                  "buffer_load_dword s_waitcnt ds_write_b32");
}

TEST(memory, a_descriptor_that_both_arms_need_is_loaded_once_unless_it_may_not_exist)
{
#define STORE_THROUGH(name, offset)                                                                \
   name " = load_descriptor offset=" #offset " words=4 %set, 0\nstore_buffer align=4 " name        \
        ", %x, %y\n"
#define IN_BOTH_ARMS(offset)                                                                       \
   "%set = load_root.64 offset=256 align=8 0\n%t = ult %a, %b\nif %t\n" STORE_THROUGH(             \
      "%d", offset) "else\n" STORE_THROUGH("%e", offset) "end_if\n"
   EXPECT_OPCODES(IN_BOTH_ARMS(0), "s_load_dwordx4 s_cmp_lt_u32 s_cbranch_scc0 s_waitcnt "
                                   "buffer_store_dword s_branch s_waitcnt buffer_store_dword");
   EXPECT_CONTAINS(opcodes(compile(IN_BOTH_ARMS(32))), "s_cbranch_scc0 s_load_dwordx4");
}

TEST(memory, a_robust_access_has_no_scalar_offset)
{
   const char *body = "store_buffer offset=8200 align=4 %buffer, %x, %y\n";
   EXPECT_CONTAINS(compile(body), "s_movk_i32 s");
   EXPECT_CONTAINS(compile_with(body, COMPILER_ROBUST_BUFFERS), "0x2000, v0");
}

TEST(memory, alignment_chooses_the_shared_instruction)
{
#define FOUR_WORDS(align) "store_shared align=" #align " %x, %y, %z, %y, %z\n"
   EXPECT_CONTAINS(compile(FOUR_WORDS(16)), "ds_write_b128");
   EXPECT_CONTAINS(compile(FOUR_WORDS(8)), "ds_write2_b64");
   EXPECT_OPCODES(FOUR_WORDS(4), "ds_write2_b32 ds_write2_b32");
   EXPECT_OPCODES("store_shared align=2 %x, %y\n", "ds_write_b16 ds_write_b16_d16_hi");
}

TEST(memory, a_barrier_waits_for_what_it_orders)
{
#define BOTH_STORES STORE("%y") "store_buffer align=4 %buffer, %x, %y\n"
   EXPECT_OPCODES(BOTH_STORES "barrier workgroup acquire release shared_memory scope_workgroup\n",
                  "ds_write_b32 buffer_store_dword s_waitcnt s_barrier");
   EXPECT_OPCODES(BOTH_STORES "barrier workgroup\n",
                  "ds_write_b32 buffer_store_dword s_waitcnt s_barrier");
   EXPECT_OPCODES(BOTH_STORES "barrier acquire release device_memory scope_device\n",
                  "ds_write_b32 buffer_store_dword s_waitcnt_vscnt buffer_gl1_inv buffer_gl0_inv");
}
