/* The vectorised short cut against the general path, on random instructions. */
#include <math.h>

#include "harness/test.h"
#include "intel/sim/alu.h"
#include "util/random.h"

#define INSTRUCTIONS 20000
#define USED_REGISTERS 8
#define PICK(random, array) (array)[util_random_below(random, ARRAY_SIZE(array))]

static uint32_t
random_dword(util_random *random)
{
   static const uint32_t edges[] = {0,          1,          0xffff,     0x8000,
                                    0x7fffffff, 0x80000000, 0x80000001, 0xffffffff,
                                    0x3f800000, 0x00800000, 0x7f800000, 0xff800000};
   return util_random_below(random, 2) ? PICK(random, edges) : (uint32_t)util_random_next(random);
}

static eu_operand
random_operand(util_random *random, unsigned channels, bool is_float, bool is_source)
{
   static const eu_type integers[] = {TYPE_UD, TYPE_D, TYPE_UW, TYPE_W};
   static const uint8_t strides[] = {0, 1, 1, 2};
   eu_operand operand = {.file = FILE_REGISTER, .width = 1};
   operand.type = is_float ? TYPE_F : PICK(random, integers);
   operand.vertical = PICK(random, strides);
   if (util_random_below(random, 4) == 0) {
      operand.file = is_source ? FILE_IMMEDIATE : FILE_NULL;
      operand.immediate = random_dword(random);
      return operand;
   }
   unsigned size = type_size(operand.type);
   operand.offset = (int32_t)(util_random_below(random, USED_REGISTERS - 2) * REG_SIZE);
   operand.offset += (int32_t)(util_random_below(random, 4) / 3 * size);
   operand.negate = is_source && util_random_below(random, 4) == 0;
   operand.absolute = is_source && util_random_below(random, 8) == 0;
   for (unsigned i = 0; i < channels; i++)
      operand.elements[i] = (uint8_t)(i * operand.vertical * size);
   return operand;
}

static eu_instr
random_instruction(util_random *random)
{
   static const eu_opcode opcodes[] = {OP_MOV, OP_MAD, OP_CMP, OP_CMP, OP_ADD, OP_MUL,
                                       OP_AND, OP_OR,  OP_XOR, OP_SHL, OP_SHR};
   static const eu_opcode_info numeric = {.flags = TAKES_INTEGERS | TAKES_FLOATS},
                               shift = {.flags = TAKES_INTEGERS},
                               logic = {.flags = TAKES_INTEGERS | IS_LOGIC};
   eu_instr instr = {.opcode = PICK(random, opcodes)};
   instr.info = instr.opcode == OP_SHL || instr.opcode == OP_SHR   ? &shift
                : instr.opcode >= OP_AND && instr.opcode <= OP_XOR ? &logic
                                                                   : &numeric;
   instr.sources = instr.opcode == OP_MOV ? 1 : instr.opcode == OP_MAD ? 3 : 2;
   instr.size = (uint8_t)(1u << util_random_below(random, 5));
   instr.on_floats = util_random_below(random, 3) == 0;
   instr.saturate = util_random_below(random, 8) == 0;
   instr.flag = (uint8_t)util_random_below(random, 4);
   if (instr.opcode == OP_CMP)
      instr.condition = COND_EQ + util_random_below(random, COND_LE);
   bool converts = util_random_below(random, 8) == 0;
   instr.dst = random_operand(random, instr.size, instr.on_floats != converts, false);
   for (unsigned i = 0; i < instr.sources; i++)
      instr.src[i] = random_operand(random, instr.size, instr.on_floats, true);
   return instr;
}

static void
expect_same_registers(const eu_instr *instr, const eu_thread *fast, const eu_thread *general)
{
   for (size_t i = 0; i < sizeof(fast->registers) / sizeof(uint32_t); i++) {
      uint32_t got = eu_dword(fast->registers, i), want = eu_dword(general->registers, i);
      bool both_nan = isnan(util_bits_float(got)) && isnan(util_bits_float(want));
      if (got != want && !(both_nan && instr->on_floats && instr->opcode != OP_CMP))
         FAIL("opcode 0x%x leaves 0x%08x in dword %zu, not 0x%08x", instr->opcode, got, i, want);
   }
}

TEST(packed, gives_the_bits_of_the_general_path)
{
   static eu_thread fast, general;
   util_random random = {1};
   for (unsigned done = 0; done < INSTRUCTIONS;) {
      eu_instr instr = random_instruction(&random);
      if (intelsim_check_operands(&instr, false))
         continue;
      intelsim_prepare_packed(&instr);
      if (!instr.is_packed)
         continue;
      done++;

      for (size_t i = 0; i < (size_t)USED_REGISTERS * REG_SIZE / sizeof(uint32_t); i++)
         eu_set_dword(fast.registers, i, random_dword(&random));
      eu_set_dword(eu_register(&fast, REG_CONTROL), 0, done % 2 ? CONTROL_FLOAT_DENORMALS : 0);
      memcpy(general.registers, fast.registers, sizeof(fast.registers));
      fast.instr = general.instr = &instr;

      uint32_t enabled = (uint32_t)(util_random_next(&random) & util_mask(instr.size));
      intelsim_run_arithmetic(&fast, &instr, enabled, UINT32_MAX);
      instr.is_packed = false;
      intelsim_run_arithmetic(&general, &instr, enabled, UINT32_MAX);
      expect_same_registers(&instr, &fast, &general);
   }
}
