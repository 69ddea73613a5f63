/* Each thread's stack, and the driver's helper program that finds memory for it.
 *
 * The hardware runs the helper as one thread. It rings a doorbell for the next request, reads that
 * from special registers, maps up to four blocks of device memory, and rings again to answer. All
 * of this is inferred from the helper that Mesa supplies.
 */
#include <inttypes.h>

#include "asahi/sim/wave.h"

enum {
   ALLOCATE = 0,
   FREE = 1,
   END = 15
};
enum {
   NEXT_REQUEST = 32,
   GRANTED = 48,
   REFUSED = 49
};

#define MAX_BLOCK_CLASS 6

static void
run_helper(agxsim_group *group, agxsim_request request, agxsim_wave_state expected)
{
   agxsim_wave *helper = &group->helper;
   group->request = request;
   helper->state = WAVE_RUNNING;
   while (helper->state == WAVE_RUNNING)
      agxsim_wave_run(helper, UINT32_MAX);
   if (helper->state != expected)
      agxsim_fault(helper, expected == WAVE_ENDED ? "goes on when told to end" : "ends too early");
   if (request.client && !group->request.granted)
      agxsim_fault(helper, "did not grant request %u", request.op);
}

/* The low bits of the first block are a run of ones that gives the size of all. */
static uint64_t
block_address(const agxsim_stack *stack, unsigned block)
{
   return ((uint64_t)stack->blocks[block] << 8) & ~((uint64_t)stack->block_size * LANES - 1);
}

static void
adopt_blocks(agxsim_group *group, agxsim_stack *stack)
{
   unsigned ones = (unsigned)__builtin_ctzll(~(uint64_t)stack->blocks[0]), count = 0;
   while (count < STACK_BLOCKS && stack->blocks[count] & 1)
      count++;
   stack->block_size = ones && ones <= MAX_BLOCK_CLASS + 1 ? 32u << 2 * (ones - 1) : 0;
   stack->capacity = MIN2(stack->block_size * count, 16u << group->launch->stack_class);
   if (!stack->capacity)
      agxsim_fault(&group->helper, "mapped 0x%08x as a stack's first block", stack->blocks[0]);
}

static void
serve_waves(agxsim_group *group, uint32_t op)
{
   agxsim_wave_start(&group->helper, group, AGXSIM_HELPER, 0, 1);
   run_helper(group, (agxsim_request){.argument = group->launch->helper_data}, WAVE_WAITING);
   for (unsigned i = 0; i < group->wave_count; i++) {
      agxsim_wave *wave = &group->waves[i];
      run_helper(group, (agxsim_request){op, group->launch->stack_class, wave, false},
                 WAVE_WAITING);
      if (op == ALLOCATE)
         adopt_blocks(group, &wave->stack);
   }
   run_helper(group, (agxsim_request){.op = END}, WAVE_ENDED);
}

void
agxsim_allocate_stacks(agxsim_group *group)
{
   serve_waves(group, ALLOCATE);
}

void
agxsim_free_stacks(agxsim_group *group)
{
   serve_waves(group, FREE);
}

static void
run_doorbell(agxsim_wave *wave, const agxsim_instr *instr)
{
   if (instr->op == NEXT_REQUEST)
      wave->state = WAVE_WAITING;
   else
      wave->group->request.granted = instr->op == GRANTED;
}

static void
run_map(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_wave *client = wave->group->request.client;
   if (!client)
      agxsim_fault(wave, "serves no request");
   uint32_t *block = &client->stack.blocks[instr->immediate];
   agxsim_row row = {*block};
   if (instr->op) {
      agxsim_read(wave, instr->dst, row);
      *block = row[0];
   } else {
      agxsim_write(wave, instr->dst, row);
      *block = 0;
   }
}

/* No program can tell how the hardware lays threads out in a block. Here their words alternate. */
static uint8_t *
stack_memory(agxsim_wave *wave, unsigned lane, uint32_t offset, unsigned size, unsigned access)
{
   const agxsim_stack *stack = &wave->stack;
   uint64_t within = offset & (stack->block_size - 1);
   uint64_t block = block_address(stack, offset >> util_log2(stack->block_size));
   return agxsim_memory(wave, block + (within / 4 * LANES + lane) * 4 + within % 4, size, access);
}

static uint8_t *
locate_stack(agxsim_wave *wave, unsigned lane, uint64_t offset, unsigned size, unsigned access)
{
   if (offset >= wave->stack.size)
      agxsim_fault(wave, "accesses byte %" PRId64 " of %u on the stack", offset, wave->stack.size);
   return stack_memory(wave, lane, (uint32_t)offset, size, access);
}

/* Unlike the index of a device access, this one counts bytes. */
static void
run_transfer(agxsim_wave *wave, const agxsim_instr *instr)
{
   uint64_t offset[LANES];
   agxsim_read_wide(wave, instr->src[1], offset);
   agxsim_transfer(wave, instr, offset, locate_stack);
}

static void
run_adjust(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_stack *stack = &wave->stack;
   int64_t size = stack->size + 4 * util_sign_extend((uint32_t)instr->src[1].value, 16);
   if (size < 0 || size > stack->capacity)
      agxsim_fault(wave, "makes the stack %" PRId64 " bytes, of %u", size, stack->capacity);
   for (uint32_t offset = stack->size; offset < size; offset += 4) {
      void *words = stack_memory(wave, 0, offset, 4 * LANES, SIM_WRITE);
      agxsim_poison(words, 2 * (size_t)LANES, AGXSIM_POISON_STACK);
   }
   stack->size = (uint32_t)size;
}

static void
decode_adjust(agxsim_decoder *d)
{
   agxsim_begin_either(d, "stack_adjust", run_adjust, 6, 47);
   agxsim_expect(d, 16, 1, 1);
   agxsim_expect(d, 24, 3, 5);
   agxsim_expect(d, 36, 3, 2);
   d->instr->src[1] = agxsim_take_index(d);
}

static void
decode_transfer(agxsim_decoder *d, bool stores)
{
   agxsim_begin_either(d, stores ? "stack_store" : "stack_load", run_transfer, 6, 47);
   agxsim_take_data(d, agxsim_take_split(d, 8, 2, 50, 2), stores);
   agxsim_expect(d, 44, 3, 4);
   d->instr->src[1] = agxsim_take_index(d);
}

static void
decode_map(agxsim_decoder *d)
{
   agxsim_instr *instr = d->instr;
   instr->op = agxsim_take(d, 16, 1);
   agxsim_begin(d, instr->op ? "stack_map" : "stack_unmap", run_map, 8);
   agxsim_expect(d, 24, 3, 5);
   agxsim_expect(d, 42, 6, 0x30);
   agxsim_expect(d, 48, 8, 0x10);
   instr->immediate = (int32_t)agxsim_take(d, 20, 2);
   instr->dst = agxsim_register(d, agxsim_take_split(d, 10, 6, 40, 2), 2, 1);
}

static void
decode_doorbell(agxsim_decoder *d)
{
   agxsim_begin(d, "doorbell", run_doorbell, 2);
   unsigned bell = d->instr->op = agxsim_take(d, 8, 8);
   if (bell != NEXT_REQUEST && bell != GRANTED && bell != REFUSED)
      agxsim_fault(d->wave, "rings the unknown bell %u", bell);
}

bool
agxsim_decode_stack(agxsim_decoder *d)
{
   unsigned opcode = d->bytes[0];
   if (opcode == 0xb5 && d->bytes[2] & 1)
      decode_adjust(d);
   else if (opcode == 0x35 || opcode == 0xb5)
      decode_transfer(d, opcode == 0xb5);
   else if (opcode == 0x75)
      decode_map(d);
   else if (opcode == 0x28)
      decode_doorbell(d);
   else
      return false;

   if ((opcode == 0x75 || opcode == 0x28) && d->wave->role != AGXSIM_HELPER)
      agxsim_fault(d->wave, "is outside the helper program");
   agxsim_take(d, 6, 2);
   d->instr->unit = AGXSIM_STACK;
   return true;
}
