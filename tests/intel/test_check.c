/* Each of the validator's rules, on an instruction that breaks only that one. */
#include "harness/test.h"
#include "intel/isa/intel_encoding.h"

#define R(number, type, stride) intel_grf((number)*INTEL_GRF_BYTES, INTEL_TYPE_##type, stride)
#define ALU(name, size, ...)                                                                       \
   ((intel_instr){.op = INTEL_OP_##name, .exec_size = size, .dst = __VA_ARGS__})

static const char *
verdict(intel_gen gen, intel_instr instr)
{
   const char *broken = intel_check(gen, &instr);
   return broken ? broken : "legal";
}

static intel_reg
at_byte(intel_reg reg, unsigned byte)
{
   reg.value += byte;
   return reg;
}

TEST(check, regions)
{
   intel_reg rows = at_byte(R(4, UD, 8), 4);
   rows.width = 8;
   rows.hstride = 1;
   EXPECT_STRING(verdict(INTEL_TGL, ALU(MOV, 16, R(2, UD, 1), {R(4, UD, 1)})), "legal");
   EXPECT_CONTAINS(verdict(INTEL_TGL, ALU(MOV, 16, R(2, UD, 1), {R(4, UD, 2)})), "more than two");
   EXPECT_CONTAINS(verdict(INTEL_TGL, ALU(MOV, 16, R(127, UD, 1), {R(4, UD, 1)})), "beyond r127");
   EXPECT_CONTAINS(verdict(INTEL_TGL, ALU(MOV, 8, R(2, UD, 1), {rows})), "a row crosses");
   EXPECT_CONTAINS(verdict(INTEL_TGL, ALU(MOV, 4, R(2, UD, 1), {rows})),
                   "wider than the execution");
   EXPECT_CONTAINS(verdict(INTEL_TGL, ALU(MOV, 8, R(2, UW, 1), {R(4, UD, 1)})), "narrowing");
   EXPECT_CONTAINS(verdict(INTEL_TGL, ALU(NOT, 8, R(2, UB, 1), {R(4, UB, 1)})), "narrowing");
}

TEST(check, types)
{
   intel_reg d = R(2, D, 1), f = R(4, F, 1);
   EXPECT_CONTAINS(verdict(INTEL_TGL, ALU(MUL, 8, d, {d, d})), "by 32 bits");
   EXPECT_CONTAINS(verdict(INTEL_TGL, ALU(ADD, 8, f, {f, d})), "sources mix");
   EXPECT_CONTAINS(verdict(INTEL_TGL, ALU(ADD, 8, d, {d, R(4, B, 4)})), "may be a byte");
   EXPECT_CONTAINS(verdict(INTEL_TGL, ALU(MOV, 4, R(2, UQ, 1), {d})), "64-bit");
   EXPECT_CONTAINS(verdict(INTEL_TGL, ALU(AND, 8, f, {f, f})), "does not take that type");
   EXPECT_CONTAINS(verdict(INTEL_TGL, ALU(ADD, 8, d, {intel_imm(1, INTEL_TYPE_D), d})),
                   "immediate");
}

TEST(check, the_generations_differ)
{
   intel_reg d = R(2, D, 1), f = R(4, F, 0);
   intel_instr odd_result = ALU(MAD, 1, at_byte(f, 4), {f, f, f});
   intel_instr moved_channels = ALU(MOV, 8, R(2, F, 1), {R(4, F, 2)});
   EXPECT_CONTAINS(verdict(INTEL_TGL, odd_result), "aligned to 8 bytes");
   EXPECT_STRING(verdict(INTEL_DG2, odd_result), "legal");
   EXPECT_STRING(verdict(INTEL_TGL, moved_channels), "legal");
   EXPECT_CONTAINS(verdict(INTEL_DG2, moved_channels), "keep their positions");
   EXPECT_CONTAINS(verdict(INTEL_TGL, ALU(ADD3, 8, d, {d, d, d})), "tgl lacks");
}

TEST(check, sends)
{
   intel_instr send = ALU(SEND, 8, intel_null(INTEL_TYPE_UD), {R(110, UD, 1), R(112, UD, 1)});
   send.desc = INTEL_DESC_LENGTHS(2, 0);
   send.ex_desc = INTEL_EX_DESC_LENGTH(1);
   EXPECT_STRING(verdict(INTEL_TGL, send), "legal");
   send.eot = true;
   EXPECT_CONTAINS(verdict(INTEL_TGL, send), "below r112");
   send.eot = false;
   send.desc = INTEL_DESC_LENGTHS(3, 0);
   EXPECT_CONTAINS(verdict(INTEL_TGL, send), "overlap");
   send.function = INTEL_SFID_UGM;
   EXPECT_CONTAINS(verdict(INTEL_TGL, send), "no LSC");
}
