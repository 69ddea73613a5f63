/* Scoreboard annotations, errata and branches: physical instructions in, the listing out. */
#include "harness/test.h"
#include "intel/compiler/intel_assemble.h"
#include "intel/compiler/intel_binary.h"

static intel_reg
reg(unsigned number, intel_type type)
{
   return intel_grf(number * INTEL_GRF_BYTES, type, 1);
}

static intel_instr
move(intel_type type, unsigned to, unsigned from)
{
   return (intel_instr){
      .op = INTEL_OP_MOV, .exec_size = 8, .dst = reg(to, type), .src = {reg(from, type)}};
}

#define MOVE(to, from) move(INTEL_TYPE_UD, to, from)
#define MOVE_FLOAT(to, from) move(INTEL_TYPE_F, to, from)

static intel_instr
load(unsigned to, unsigned address)
{
   intel_instr send = MOVE(to, address);
   send.op = INTEL_OP_SEND;
   send.function = INTEL_SFID_DC1;
   send.desc = INTEL_DESC_LENGTHS(1, 1);
   return send;
}

static intel_instr
load_from(unsigned surface_grf, uint32_t offset, unsigned to)
{
   intel_instr send = load(to, 1);
   send.ex_desc_in_a0 = true;
   send.ex_desc = offset;
   send.src[2] = intel_grf(surface_grf * INTEL_GRF_BYTES, INTEL_TYPE_UD, 0);
   return send;
}

static intel_instr
unmasked(intel_instr instr)
{
   instr.no_mask = true;
   return instr;
}

static intel_instr
branch(intel_op op, int32_t target)
{
   return (intel_instr){.op = op, .exec_size = 8, .jip = target, .uip = target};
}

static compiler_binary
assemble(intel_gen gen, unsigned width, intel_instr *instrs, uint32_t count)
{
   compiler_binary binary = {.info.subgroup_size = width};
   intel_assemble(test_job(), &(intel_code){gen, {instrs, count, count}}, true, &binary);
   return binary;
}

/* Each instruction's opcode, and its annotation in braces. */
static const char *
summarize(intel_gen gen, compiler_binary binary)
{
   util_arena *arena = &test_job()->arena;
   util_text out = util_text_create(arena);
   intel_instr instr;
   for (uint32_t at = 0, size = binary.info.stats.code_size; at < size;) {
      unsigned length = intel_decode(gen, binary.image + at, size - at, &instr);
      EXPECT(length);
      util_text line = util_text_create(arena);
      intel_print_instr(gen, &instr, at, &line);
      const char *options = strchr(util_text_string(&line), '{');
      util_text_printf(&out, "%s%s%s", at ? " " : "", intel_op_infos[instr.op].name,
                       options ? options : "");
      at += length;
   }
   return util_text_string(&out);
}

#define ASSEMBLE(gen, width, ...)                                                                  \
   assemble(gen, width, (intel_instr[]){__VA_ARGS__}, ARRAY_SIZE(((intel_instr[]){__VA_ARGS__})))
#define EXPECT_WAITS(gen, want, ...)                                                               \
   EXPECT_STRING(summarize(gen, ASSEMBLE(gen, 8, __VA_ARGS__)), want)

TEST(scoreboard, distances_count_in_one_pipe_on_tgl_and_in_each_on_dg2)
{
   EXPECT_WAITS(INTEL_TGL, "mov mov mov{@2}", MOVE(2, 1), MOVE_FLOAT(3, 1), MOVE(4, 2));
   EXPECT_WAITS(INTEL_DG2, "mov mov mov{I@1}", MOVE(2, 1), MOVE_FLOAT(3, 1), MOVE(4, 2));
}

TEST(scoreboard, overwriting_a_source_waits_only_across_pipes)
{
   EXPECT_WAITS(INTEL_TGL, "mov mov", MOVE_FLOAT(2, 1), MOVE(1, 3));
   EXPECT_WAITS(INTEL_DG2, "mov mov{F@1}", MOVE_FLOAT(2, 1), MOVE(1, 3));
   EXPECT_WAITS(INTEL_TGL, "mov send{@1,$0}", MOVE(2, 1), load(1, 3));
}

TEST(scoreboard, a_token_guards_the_payload_and_the_result_once)
{
   EXPECT_WAITS(INTEL_TGL, "send{$0} mov{$0.src} mov{$0.dst} mov", load(2, 1), MOVE(1, 5),
                MOVE(3, 2), MOVE(4, 2));
}

TEST(scoreboard, a_masked_instruction_does_not_wait_for_an_unmasked_send)
{
   EXPECT_WAITS(INTEL_TGL, "send{$0} sync{$0.dst} mov", unmasked(load(2, 1)), MOVE(3, 2));
}

TEST(scoreboard, a_wait_in_one_arm_does_not_count_after_the_merge)
{
   EXPECT_WAITS(INTEL_TGL, "send{$0} if sync{$0.dst} mov endif{@1} sync{$0.dst} mov", load(2, 1),
                branch(INTEL_OP_IF, 3), MOVE(3, 2), branch(INTEL_OP_ENDIF, 4), MOVE(4, 2));
}

TEST(scoreboard, a_loop_waits_only_for_its_own_sends_before_going_back)
{
   EXPECT_WAITS(INTEL_TGL, "send{$0} mov send{@1,$1} sync{$1.dst} while{@1}", load(9, 8),
                MOVE(1, 2), load(2, 1), branch(INTEL_OP_WHILE, 1));
}

TEST(assemble, a_surface_is_named_again_only_if_it_changed)
{
   EXPECT_WAITS(INTEL_TGL,
                "add send{@1,$0} send{@1,$1} add{@1} send{@1,$2} mov add{@1} send{@1,$3}",
                load_from(7, 0x1000, 2), load_from(7, 0x1000, 3), load_from(7, 0x2000, 4),
                MOVE(7, 6), load_from(7, 0x2000, 5));
}

TEST(assemble, a_first_instruction_that_may_have_no_channel_gets_one_before_it)
{
   EXPECT_EQ(ASSEMBLE(INTEL_DG2, 16, MOVE(2, 1)).info.stats.instructions, 2);
   EXPECT_EQ(ASSEMBLE(INTEL_DG2, 8, MOVE(2, 1)).info.stats.instructions, 1);
}

TEST(assemble, branches_reach_over_compacted_instructions_and_waits)
{
   compiler_binary binary = ASSEMBLE(INTEL_TGL, 8, unmasked(load(2, 1)), branch(INTEL_OP_IF, 3),
                                     MOVE_FLOAT(3, 2), branch(INTEL_OP_ENDIF, 4));
   util_text text = util_text_create(&test_job()->arena);
   intel_disassemble(test_job(), INTEL_TGL, binary.image, binary.info.stats.code_size, &text);
   EXPECT_CONTAINS(util_text_string(&text), "if (8|M0) L48 L48\n");
   EXPECT_CONTAINS(util_text_string(&text), "L48:\n    endif (8|M0) L64");
   EXPECT_EQ(binary.info.stats.instructions, 4);
   EXPECT_EQ(binary.info.stats.sync_nops, 1);
}

TEST(disassemble, random_bytes_give_a_line_for_each_instruction_or_gap)
{
   uint8_t bytes[40003];
   uint32_t state = 1;
   for (size_t i = 0; i < sizeof(bytes); i++)
      bytes[i] = (uint8_t)((state = state * 1664525 + 1013904223) >> 24);
   for (intel_gen gen = INTEL_TGL; gen <= INTEL_DG2; gen++) {
      util_text text = util_text_create(&test_job()->arena);
      intel_disassemble(test_job(), gen, bytes, sizeof(bytes), &text);
      size_t lines = 0;
      for (uint32_t i = 0; i < text.chars.count; i++)
         lines += text.chars.data[i] == '\n';
      EXPECT(lines >= sizeof(bytes) / 16);
      EXPECT_CONTAINS(util_text_string(&text), "// unknown: ");
   }
}

TEST(elf, a_written_file_reads_back)
{
   compiler_binary binary = ASSEMBLE(INTEL_DG2, 16, unmasked(MOVE(2, 1)));
   size_t size, code_size;
   uint32_t width;
   const uint8_t *file = intel_write_elf(test_job(), INTEL_DG2, &binary, "main", &size);
   const uint8_t *code = intel_read_elf(test_job(), INTEL_DG2, file, size, &code_size, &width);
   EXPECT_EQ(code_size, binary.info.stats.code_size);
   EXPECT_EQ(width, 16);
   EXPECT(memcmp(code, binary.image, code_size) == 0);
}
