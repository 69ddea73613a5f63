/* The MI commands: registers, memory, arithmetic, predication and jumps. */
#include <time.h>

#include "intel/sim/streamer.h"

#define HANG_NS (10 * SIM_NS_PER_SECOND)
#define POLL_NS 100000

enum {
   RENDER_BASE = 0x2000,
   PREDICATE_RESULT_2 = 0x23bc,
   PREDICATE_SOURCES = 0x2400,
   GENERAL_REGISTERS = 0x2600,
   AUX_INVALIDATE = 0x4208,
};

static const struct {
   uint16_t first, last;
} known_registers[] = {
   {INTELSIM_INVOCATIONS, INTELSIM_INVOCATIONS + 4},
   {INTELSIM_DEPTH_COUNT, INTELSIM_DEPTH_COUNT + 4},
   {INTELSIM_DRAW_PARAMETERS, INTELSIM_DRAW_PARAMETERS + 16},
   {INTELSIM_EXTENDED_PARAMETERS, INTELSIM_EXTENDED_PARAMETERS + 8},
   {INTELSIM_STREAM_OFFSETS, INTELSIM_STREAM_OFFSETS + 12},
   {INTELSIM_TIMESTAMP, INTELSIM_TIMESTAMP + 4},
   {PREDICATE_RESULT_2, PREDICATE_RESULT_2},
   {PREDICATE_SOURCES, INTELSIM_PREDICATE_RESULT},
   {INTELSIM_DISPATCH_SIZE, INTELSIM_DISPATCH_SIZE + 8},
   {GENERAL_REGISTERS, GENERAL_REGISTERS + 0x7c},
   /* The rest hold their values and have no effect. */
   {0x2090, 0x2090}, /* 3D_CHICKEN3 */
   {0x20d8, 0x20d8}, /* CS_DEBUG_MODE2 */
   {0x2300, 0x234c}, /* the statistics of drawing */
   {0x2580, 0x2580}, /* CS_CHICKEN1 */
   {0x4200, 0x4208}, /* the compression table */
   {0x6204, 0x6208}, /* CHICKEN_RASTER_1 and 2 */
   {0x6604, 0x6604}, /* FF_MODE2 */
   {0x7000, 0x7018}, /* cache modes and workarounds of drawing */
   {0x7300, 0x7304}, /* COMMON_SLICE_CHICKEN4 and 3 */
   {0xb134, 0xb134}, /* L3ALLOC */
   {0xb158, 0xb158}, /* L3SQCREG5 */
   {0xe18c, 0xe194}, /* the sampler's modes */
};

/* `relative_bit` is the header's flag for an offset from the engine's own registers. */
static uint32_t *
find_register(intelsim_streamer *s, uint32_t offset, unsigned relative_bit)
{
   offset += sim_bits(s->dwords[0], relative_bit, 1) ? RENDER_BASE : 0;
   uint32_t *registers = s->state->registers;
   if (offset == INTELSIM_TIMESTAMP) {
      uint64_t now = intelsim_timestamp();
      memcpy(&registers[offset / 4], &now, sizeof(now));
   }
   registers[AUX_INVALIDATE / 4] = 0; /* an invalidation is over at once */

   for (size_t i = 0; i < ARRAY_SIZE(known_registers); i++) {
      if (offset >= known_registers[i].first && offset <= known_registers[i].last && !(offset % 4))
         return &registers[offset / 4];
   }
   intelsim_refuse(s, "unknown register 0x%x", offset);
}

static uint64_t
address_at(intelsim_streamer *s, unsigned dword)
{
   if (sim_bits(s->dwords[0], 22, 1))
      intelsim_refuse(s, "only the kernel may use the global address space");
   if (s->dwords[dword] % 4)
      intelsim_refuse(s, "the address is not aligned to 4 bytes");
   return intelsim_qword(&s->dwords[dword]);
}

static bool
predicate(const intelsim_streamer *s)
{
   return s->state->registers[INTELSIM_PREDICATE_RESULT / 4] & 1;
}

static void
load_register_imm(intelsim_streamer *s)
{
   if (s->length % 2 == 0 || sim_bits(s->dwords[0], 8, 4))
      intelsim_refuse(s, "needs whole pairs of a register and a value");
   for (unsigned i = 1; i < s->length; i += 2)
      *find_register(s, s->dwords[i], 19) = s->dwords[i + 1];
}

static void
load_register_mem(intelsim_streamer *s)
{
   intelsim_read_memory(s, address_at(s, 2), find_register(s, s->dwords[1], 19), 4);
}

static void
load_register_reg(intelsim_streamer *s)
{
   uint32_t value = *find_register(s, s->dwords[1], 18);
   *find_register(s, s->dwords[2], 19) = value;
}

static void
store_register_mem(intelsim_streamer *s)
{
   if (!sim_bits(s->dwords[0], 21, 1) || predicate(s))
      intelsim_write_memory(s, address_at(s, 2), find_register(s, s->dwords[1], 19), 4);
}

static void
store_data_imm(intelsim_streamer *s)
{
   bool qwords = sim_bits(s->dwords[0], 21, 1);
   if (s->length < 4 || sim_bits(s->dwords[0], 8, 2))
      intelsim_refuse(s, "needs from 1 to 254 dwords of data");
   if (qwords && (s->length % 2 == 0 || s->dwords[1] % 8))
      intelsim_refuse(s, "needs whole, aligned qwords");
   intelsim_write_memory(s, address_at(s, 1), &s->dwords[3], (s->length - 3) * sizeof(uint32_t));
}

static void
copy_mem_mem(intelsim_streamer *s)
{
   uint32_t value;
   intelsim_read_memory(s, address_at(s, 3), &value, sizeof(value));
   intelsim_write_memory(s, address_at(s, 1), &value, sizeof(value));
}

typedef struct calculator {
   uint64_t sources[2], result;
   bool carry;
} calculator;

static uint64_t
read_operand(intelsim_streamer *s, const calculator *c, unsigned operand)
{
   if (operand < 16)
      return intelsim_qword(&s->state->registers[GENERAL_REGISTERS / 4 + 2 * operand]);
   switch (operand) {
   case 0x31: return c->result;
   case 0x32: return c->result ? 0 : UINT64_MAX;
   case 0x33: return c->carry ? UINT64_MAX : 0;
   default: intelsim_refuse(s, "unknown operand 0x%x", operand);
   }
}

static void
write_operand(intelsim_streamer *s, calculator *c, unsigned operand, uint64_t value)
{
   if (operand < 16)
      memcpy(&s->state->registers[GENERAL_REGISTERS / 4 + 2 * operand], &value, sizeof(value));
   else if (operand == 0x20 || operand == 0x21)
      c->sources[operand - 0x20] = value;
   else
      intelsim_refuse(s, "unknown operand 0x%x", operand);
}

static uint64_t
shift_amount(intelsim_streamer *s, uint64_t amount)
{
   if (!s->dg2 || amount > 32 || (amount & (amount - 1)))
      intelsim_refuse(s, "only dg2 shifts, and only by a power of two up to 32");
   return amount;
}

static void
calculate(intelsim_streamer *s, calculator *c, uint32_t word)
{
   unsigned first = sim_bits(word, 10, 10), second = sim_bits(word, 0, 10);
   uint64_t a = c->sources[0], b = c->sources[1];
   switch (word >> 20) {
   case 0x000: break;
   case 0x080:
   case 0x180: write_operand(s, c, first, read_operand(s, c, second)); break;
   case 0x480:
   case 0x580: write_operand(s, c, first, ~read_operand(s, c, second)); break;
   case 0x081: write_operand(s, c, first, 0); break;
   case 0x481: write_operand(s, c, first, UINT64_MAX); break;
   case 0x100: c->carry = __builtin_add_overflow(a, b, &c->result); break;
   case 0x101: c->carry = __builtin_sub_overflow(a, b, &c->result); break;
   case 0x102: c->result = a & b; break;
   case 0x103: c->result = a | b; break;
   case 0x104: c->result = a ^ b; break;
   case 0x105: c->result = a << shift_amount(s, b); break;
   case 0x106: c->result = a >> shift_amount(s, b); break;
   case 0x107: c->result = (uint64_t)((int64_t)a >> shift_amount(s, b)); break;
   default: intelsim_refuse(s, "unknown operation 0x%x", word >> 20);
   }
}

static void
math(intelsim_streamer *s)
{
   calculator c = {0};
   for (unsigned i = 1; i < s->length; i++)
      calculate(s, &c, s->dwords[i]);
}

static void
compute_predicate(intelsim_streamer *s)
{
   const uint32_t *sources = &s->state->registers[PREDICATE_SOURCES / 4];
   unsigned comparison = sim_bits(s->dwords[0], 0, 2), load = sim_bits(s->dwords[0], 6, 2);
   if (comparison == 3 || load < 2)
      intelsim_refuse(s, "DELTAS_EQUAL and KEEP are not simulated");

   bool equal = intelsim_qword(sources) == intelsim_qword(sources + 2);
   bool value = (comparison == 2 ? equal : comparison == 0) != (load == 3), old = predicate(s);
   const bool combined[] = {value, old && value, old || value, old != value};
   s->state->registers[INTELSIM_PREDICATE_RESULT / 4] = combined[sim_bits(s->dwords[0], 3, 2)];
}

static void
set_predicate(intelsim_streamer *s)
{
   bool second = s->state->registers[PREDICATE_RESULT_2 / 4] & 1;
   const bool skips[] = {false, !second, second, !predicate(s), predicate(s)};
   unsigned mode = sim_bits(s->dwords[0], 0, 4);
   if (mode >= ARRAY_SIZE(skips) && mode != 15)
      intelsim_refuse(s, "unknown mode %u", mode);
   s->skipping = mode == 15 || skips[mode];
}

static bool
semaphore_passes(intelsim_streamer *s)
{
   uint32_t value, wanted = s->dwords[1];
   if (sim_bits(s->dwords[0], 16, 1))
      value = *find_register(s, s->dwords[2], 19);
   else
      intelsim_read_memory(s, address_at(s, 2), &value, sizeof(value));

   switch (sim_bits(s->dwords[0], 12, 3)) {
   case 0: return value > wanted;
   case 1: return value >= wanted;
   case 2: return value < wanted;
   case 3: return value <= wanted;
   case 4: return value == wanted;
   case 5: return value != wanted;
   default: intelsim_refuse(s, "unknown comparison");
   }
}

static void
semaphore_wait(intelsim_streamer *s)
{
   if (s->length != 4 && s->length != 5)
      intelsim_refuse(s, "has %u dwords, not 4 or 5", s->length);
   int64_t deadline = sim_now_ns() + HANG_NS;
   while (!semaphore_passes(s)) {
      if (!sim_bits(s->dwords[0], 15, 1) || s->device->closing || sim_now_ns() > deadline)
         intelsim_refuse(s, "hang: the awaited value does not come");
      nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
   }
}

/* On dg2 the predicate is that of MI_SET_PREDICATE, which has skipped us if it is false. */
static void
batch_buffer_start(intelsim_streamer *s)
{
   if (!sim_bits(s->dwords[0], 8, 1))
      intelsim_refuse(s, "only the kernel may use the global address space");
   if (sim_bits(s->dwords[0], 15, 1) && !s->dg2)
      intelsim_refuse(s, "predicated jumps are not simulated on tgl");
   if (sim_bits(s->dwords[0], 22, 1) && !s->second_level) {
      s->second_level = true;
      s->return_address = s->next;
   }
   s->next = sim_address(intelsim_qword(&s->dwords[1])) & ~UINT64_C(3);
}

static void
batch_buffer_end(intelsim_streamer *s)
{
   s->ended = !s->second_level;
   s->second_level = false;
   s->next = s->return_address;
}

static const intelsim_command commands[] = {
   {0x00, 1, INTELSIM_BOTH, "MI_NOOP", NULL},
   {0x01, 1, INTELSIM_BOTH, "MI_SET_PREDICATE", set_predicate},
   {0x05, 1, INTELSIM_BOTH, "MI_ARB_CHECK", NULL},
   {0x0a, 1, INTELSIM_BOTH, "MI_BATCH_BUFFER_END", batch_buffer_end},
   {0x0c, 1, INTELSIM_BOTH, "MI_PREDICATE", compute_predicate},
   {0x1a, 0, INTELSIM_BOTH, "MI_MATH", math},
   {0x1c, 0, INTELSIM_BOTH, "MI_SEMAPHORE_WAIT", semaphore_wait},
   {0x20, 0, INTELSIM_BOTH, "MI_STORE_DATA_IMM", store_data_imm},
   {0x22, 0, INTELSIM_BOTH, "MI_LOAD_REGISTER_IMM", load_register_imm},
   {0x24, 4, INTELSIM_BOTH, "MI_STORE_REGISTER_MEM", store_register_mem},
   {0x29, 4, INTELSIM_BOTH, "MI_LOAD_REGISTER_MEM", load_register_mem},
   {0x2a, 3, INTELSIM_BOTH, "MI_LOAD_REGISTER_REG", load_register_reg},
   {0x2e, 5, INTELSIM_BOTH, "MI_COPY_MEM_MEM", copy_mem_mem},
   {0x31, 3, INTELSIM_BOTH, "MI_BATCH_BUFFER_START", batch_buffer_start},
};

const intelsim_command *
intelsim_find_mi_command(unsigned opcode)
{
   for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
      if (commands[i].opcode == opcode)
         return &commands[i];
   }
   return NULL;
}
