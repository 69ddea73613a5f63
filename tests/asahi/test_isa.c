/* The encoder, the decoder and the printer. bench/applegpu-disasm vouches for the samples. */
#include <stdio.h>

#include "asahi/isa/agx_decode.h"
#include "harness/test.h"
#include "util/random.h"

static unsigned
encode_again(const agx_decoded *decoded, uint8_t bytes[16])
{
   mir_instr *instr = util_alloc(&test_job()->arena, sizeof(*instr) + sizeof(decoded->operands));
   *instr = (mir_instr){.op = decoded->op, .imm = {decoded->imm[0], decoded->imm[1]}};
   memcpy(instr->operands, decoded->operands, sizeof(decoded->operands));
   return agx_encode(instr, bytes);
}

static const char *
listing(const void *code, size_t size)
{
   util_text text = util_text_create(&test_job()->arena);
   agx_disassemble(test_job(), code, size, 32, &text);
   return util_text_string(&text);
}

static unsigned
hex_digit(char digit)
{
   return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

static agx_op
check_sample(const char *digits, const char *want)
{
   uint8_t bytes[16], again[16];
   size_t size = strlen(digits) / 2;
   for (size_t i = 0; i < size; i++)
      bytes[i] = (uint8_t)(hex_digit(digits[2 * i]) << 4 | hex_digit(digits[2 * i + 1]));

   agx_decoded instr;
   EXPECT(!agx_decode(bytes, size - 1, &instr));
   EXPECT(agx_decode(bytes, size, &instr));
   util_text text = util_text_create(&test_job()->arena);
   agx_print_instr(&instr, 0, &text);
   EXPECT_STRING(util_text_string(&text), want);
   EXPECT_EQ(encode_again(&instr, again), size);
   EXPECT(!memcmp(bytes, again, size));
   return instr.op;
}

TEST(isa, each_opcode_has_a_sample_that_prints_and_encodes_as_recorded)
{
   FILE *file = fopen(SAMPLES, "r");
   EXPECT(file);
   bool has_sample[AGX_OP_COUNT] = {false};
   char digits[2 * AGX_MAX_INSTR_BYTES + 1], text[200];
   while (fscanf(file, "%24s %199[^\n]", digits, text) == 2)
      has_sample[check_sample(digits, text)] = true;
   fclose(file);
   for (unsigned op = MIR_OP_FIRST_TARGET; op < AGX_OP_COUNT; op++) {
      if (!has_sample[op])
         FAIL("%s has no sample", agx_op_infos[op].name);
   }
}

TEST(isa, small_floats_are_exactly_the_256_codes)
{
   for (int code = 0; code < 256; code++) {
      int exponent = code >> 4 & 7, fraction = code & 15;
      float value = (float)(exponent ? (16 + fraction) << (exponent - 1) : fraction) / 64;
      uint32_t bits = util_float_bits(code & 0x80 ? -value : value);
      EXPECT_EQ(agx_small_float(bits), code);
      EXPECT_EQ(agx_small_float(bits + 1), -1);
   }
   const float others[] = {32, 1.0f / 128, 3.0f / 128, 33.0f / 64, 16.5f, __builtin_inff()};
   for (unsigned i = 0; i < ARRAY_SIZE(others); i++)
      EXPECT_EQ(agx_small_float(util_float_bits(others[i])), -1);
}

TEST(isa, what_is_no_instruction_is_shown_as_data)
{
   EXPECT_STRING(listing("\x88\x01\x88\x00\x0e", 5),
                 "   .short 0x0188 ; unknown\n   stop\n   .byte 0x0e ; not a whole instruction\n");
}

TEST(isa, any_bytes_can_be_listed)
{
   uint8_t code[20000];
   util_random random = {1};
   for (unsigned i = 0; i < sizeof(code); i++) {
      uint64_t sparse = util_random_next(&random);
      code[i] = (uint8_t)(sparse & sparse >> 8);
   }
   EXPECT_CONTAINS(listing(code, sizeof(code)), "cmpsel");
}
