/* Selection and control flow: NIR text in, mnemonics out. */
#include "asahi/compiler/agx_compiler.h"
#include "asahi/isa/agx_decode.h"
#include "compiler/nir/nir_text.h"
#include "harness/test.h"

/* x, y and z are divergent, and u is pushed. */
#define PROLOGUE                                                                                   \
   "workgroup_size 8 4 3\n"                                                                        \
   "subgroup_size 32\n"                                                                            \
   "shared_size 4096\n"                                                                            \
   "%x = local_id 0\n%y = local_id 1\n%z = local_id 2\n"                                           \
   "%u = load_root.32 offset=0 align=4 0\n"

#define STORE(value) "store_shared align=4 %x, " value "\n"

static compiler_binary
compile(const char *body)
{
   util_text text = util_text_create(&test_job()->arena);
   util_text_printf(&text, "%s%s", PROLOGUE, body);
   nir_shader *shader = nir_parse(test_job(), text.chars.data, agx_target_g13.nir_options);
   compiler_backend_input input = {.stage = &(compiler_stage){.stage = SHADER_STAGE_COMPUTE},
                                   .flags = COMPILER_VALIDATE};
   compiler_binary binary = {0};
   agx_target_g13.compile(shader, &input, &binary);
   return binary;
}

/* The main program's, without get_sr and stop, and with threadgroup_store as "store". */
static const char *
mnemonics(const char *body)
{
   compiler_binary binary = compile(body);
   util_text text = util_text_create(&test_job()->arena);
   agx_decoded instr = {0};
   for (size_t size = 0; agx_decode(binary.image + size, binary.image_size - size, &instr) &&
                         instr.op != AGX_OP_STOP;
        size += instr.size) {
      const char *name =
         instr.op == AGX_OP_THREADGROUP_STORE ? "store" : agx_op_infos[instr.op].name;
      if (instr.op != AGX_OP_GET_SR)
         util_text_printf(&text, "%s%s", text.chars.count ? " " : "", name);
   }
   return text.chars.data;
}

#define EXPECT_CODE(body, want) EXPECT_STRING(mnemonics(body), want)

TEST(select, a_product_fuses_with_a_sum_unless_it_is_exact)
{
   EXPECT_CODE("%p = fmul.32 %y, %z\n%s = fadd.32 %p, %x\n" STORE("%s"), "fmadd32 store");
   EXPECT_CODE("%p = fmul.32 exact %y, %z\n%s = fadd.32 %p, %x\n" STORE("%s"),
               "fmul32 fadd32 store");
}

TEST(select, signs_widening_and_clamping_are_modifiers)
{
   EXPECT_CODE("%h = u2u.16 %y\n%w = f2f.32 %h\n%a = fabs.32 %w\n%n = fneg.32 %a\n"
               "%p = fmul.32 %n, %z\n%s = fsat.32 %p\n" STORE("%s"),
               "fmul32 store");
}

TEST(select, a_result_that_is_also_read_unclamped_is_clamped_apart)
{
   EXPECT_CODE("%p = fmul.32 %y, %z\n%s = fsat.32 %p\n" STORE("%s") STORE("%p"),
               "fmul32 fadd32 store store");
}

TEST(select, a_result_is_rounded_straight_to_a_half_unless_it_is_exact)
{
   EXPECT_CODE("%p = fmul.32 %y, %z\n%h = f2f.16 %p\nstore_shared align=2 %x, %h\n",
               "fmul32 store");
   EXPECT_CODE("%p = fmul.32 exact %y, %z\n%h = f2f.16 %p\nstore_shared align=2 %x, %h\n",
               "fmul32 fadd32 store");
}

TEST(select, an_exact_minimum_orders_the_zeros)
{
   EXPECT_CODE("%m = fmin.32 %y, %z\n" STORE("%m"), "fcmpsel store");
   EXPECT_CODE("%m = fmin.32 exact %y, 2.0\n" STORE("%m"), "fcmpsel store");
   EXPECT_CODE("%m = fmin.32 exact %y, %z\n" STORE("%m"), "fcmpsel bitop fcmpsel store");
}

TEST(select, a_comparison_joins_its_select)
{
   EXPECT_CODE("%c = fge %y, %z\n%s = select.32 %c, %u, 1000\n" STORE("%s"), "fcmpsel store");
}

TEST(select, shifts_and_products_join_a_sum)
{
   EXPECT_CODE("%t = ishl.32 %y, 4\n%s = iadd.32 %t, %z\n" STORE("%s"), "iadd store");
   EXPECT_CODE("%t = ishl.32 %y, 9\n%s = iadd.32 %t, %z\n" STORE("%s"), "imadd store");
   EXPECT_CODE("%t = imul.32 %y, %u\n%s = isub.32 %t, %z\n" STORE("%s"), "imsub store");
}

TEST(select, a_shift_count_is_masked_unless_it_is_known_to_be_small)
{
   EXPECT_CODE("%s = ushr.32 %y, %z\n" STORE("%s"), "bfeil store");
   EXPECT_CODE("%s = ushr.32 %y, %u\n" STORE("%s"), "bitop bfeil store");
}

TEST(select, a_global_id_is_a_special_register)
{
   EXPECT_CODE("%g = workgroup_id 2\n%t = imul.32 %g, 3\n%s = iadd.32 %t, %z\n" STORE("%s"),
               "store");
   EXPECT_CODE("%g = workgroup_id 2\n%t = imul.32 %g, 5\n%s = iadd.32 %t, %z\n" STORE("%s"),
               "imadd store");
}

TEST(select, uniform_arithmetic_moves_to_the_preamble)
{
   const char *body = "%r = frcp.32 %u\n%q = fmul.32 %r, 3.3\n%s = fmul.32 %q, %y\n" STORE("%s");
   EXPECT_CODE(body, "fmul32 store");
   compiler_binary binary = compile(body);
   EXPECT(binary.info.stats.preamble_instructions >= 3);
}

TEST(select, a_preamble_that_would_spill_is_given_up)
{
   util_text text = util_text_create(&test_job()->arena);
   util_text_printf(&text, "%%v0 = frcp.32 %%u\n");
   for (unsigned i = 1; i < 200; i++)
      util_text_printf(&text, "%%v%u = fexp2.32 %%v%u\n", i, i - 1);
   util_text_printf(&text, "%%s199 = frcp.32 %%v199\n");
   for (unsigned i = 199; i--;)
      util_text_printf(&text, "%%s%u = fadd.32 %%s%u, %%v%u\n", i, i + 1, i);
   util_text_printf(&text, "%s", STORE("%s0"));
   compiler_binary binary = compile(text.chars.data);
   EXPECT_EQ(agx_get_shader_info(&binary.info).preamble_registers, 0);
   EXPECT(binary.info.stats.spills);
}

static void
compile_with_controls(util_job *job, void *controls)
{
   compile(controls);
}

TEST(select, float_controls_that_the_hardware_lacks_are_refused)
{
   static char controls[][24] = {"preserve_denorms 32\n", "flush_denorms 16\n",
                                 "round_to_zero 32\n"};
   for (unsigned i = 0; i < ARRAY_SIZE(controls); i++) {
      EXPECT(!util_job_run(test_job(), compile_with_controls, controls[i]));
      EXPECT_CONTAINS(test_job()->error.message, "g13 cannot");
   }
}

#define IF "%c = ult %y, 2\nif %c\n"

TEST(flow, an_empty_arm_has_no_else)
{
   EXPECT_CODE(IF STORE("%y") "else\nend_if\n", "mov_imm if_icmp store pop_exec");
   EXPECT_CODE(IF "else\n" STORE("%y") "end_if\n", "mov_imm if_icmp store pop_exec");
   EXPECT_CODE(IF STORE("%y") "else\n" STORE("%z") "end_if\n",
               "mov_imm if_icmp store else_fcmp store pop_exec");
}

#define LOOP(before_store)                                                                         \
   "block b0\nloop (%y)\n%i = phi.32\n%done = uge %i, 9\nbreak b0, %done\n" before_store STORE(    \
      "%i") "%next = iadd.32 %i, 1\nend_loop (%next)\nend_block unreachable\n"

TEST(flow, a_break_from_one_level_is_one_instruction)
{
   EXPECT_CODE(LOOP(""), "mov_imm while_icmp store iadd jmp_exec_any pop_exec");
}

TEST(flow, a_break_from_several_levels_sets_the_counter)
{
   EXPECT_CODE(
      LOOP("%c = ult %z, 2\nif %c\n%d = ieq %i, %z\nbreak b0, %d\n" STORE("%z") "else\nend_if\n"),
      "mov_imm while_icmp if_icmp icmpsel pop_exec store pop_exec store iadd jmp_exec_any "
      "pop_exec");
}

TEST(flow, a_barrier_is_jumped_over)
{
   EXPECT_CODE("%c = ult %u, 2\nif %c\nbarrier workgroup\nelse\nend_if\n",
               "mov_imm if_icmp jmp_exec_none threadgroup_barrier pop_exec");
}

TEST(subgroup, a_shuffle_under_control_flow_clears_its_index)
{
   EXPECT_CODE("%s = read_lane.32 %z, %u\n" STORE("%s"), "bitop simd_shuffle store");
   EXPECT_CODE(IF "%s = read_lane.32 %z, %u\n" STORE("%s") "else\nend_if\n",
               "mov_imm if_icmp bitop simd_shuffle mov_imm store pop_exec");
}
