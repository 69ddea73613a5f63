/* Render target writes that depend on the pipeline's state. */
#include "compiler/nir/nir_builder.h"
#include "harness/test.h"
#include "intel/compiler/intel_compiler.h"

static void
write_slots(nir_builder *b, const void *data)
{
   const unsigned *slots = data;
   for (unsigned i = 0; i < 8; i++)
      nir_store_output(b, nir_imm_float(b, i, 32), slots[i / 4] * 4 + i % 4);
}

static const char *
listing(shader_graphics_state state, unsigned second_slot)
{
   unsigned slots[2] = {0, second_slot};
   for (unsigned i = 0; i < 2; i++) {
      state.color_formats[i] = UTIL_FORMAT(32_32_32_32, FLOAT);
      state.color_write_masks[i] = 0xf;
   }
   compiler_request request = {
      .stages = {{.stage = SHADER_STAGE_FRAGMENT, .build = write_slots, .build_data = slots}},
      .num_stages = 1,
      .graphics = &state,
      .flags = COMPILER_VALIDATE,
   };
   compiler_binary binary;
   if (!compiler_compile(test_job(), &intel_target_tgl, &request, &binary))
      FAIL("%s", test_job()->error.message);
   util_text text = util_text_create(&test_job()->arena);
   intel_target_tgl.disassemble(test_job(), binary.image, binary.info.stats.code_size, 0, &text);
   return util_text_string(&text);
}

/* The descriptor is the one that ANV uses. */
TEST(targets, two_sources_go_in_one_message_of_eight_registers)
{
   const char *code = listing((shader_graphics_state){.samples = 1, .dual_source_blend = true},
                              SHADER_SLOT_DUAL_SOURCE);
   EXPECT_CONTAINS(code, "sendc.rc (8|M0)");
   EXPECT_CONTAINS(code, " 0x0 0x10031200 {EOT");
}

TEST(targets, with_alpha_to_coverage_later_targets_carry_the_first_alpha)
{
   const char *code = listing((shader_graphics_state){.samples = 4, .alpha_to_coverage = true}, 1);
   EXPECT_CONTAINS(code, " 0x0 0x10030000 {");
   EXPECT_CONTAINS(code, " 0x9000 0x14031001 {EOT");
}
