/* The program that hands out stacks. Each core runs it as one thread, which rings for a request,
 * maps or unmaps the blocks of the subgroup that asked, and rings again with its answer.
 */
#include "asahi/hal/agx_code.h"
#include "asahi/hal/agx_stack.h"

enum {
   RING_FOR_REQUEST = 32,
   RING_GRANTED = 48,
   RING_REFUSED = 49,
};

enum {
   REQUEST_ALLOCATE = 0,
   REQUEST_FREE = 1,
   REQUEST_END = 15,
};

#define JUMP_OFFSET_BYTE 2
#define SKIP_DOORBELL_BYTES 6

#define WORD(number) mir_reg(2 * (number), 2)
#define TABLE mir_reg(4, 4)
#define REQUEST WORD(4)
#define IN_USE WORD(5)
#define NOW_IN_USE WORD(6)
#define INDEX WORD(7)
#define FIRST_BLOCK 8
#define BLOCKS mir_reg(2 * FIRST_BLOCK, 2 * AGX_STACK_BLOCKS)

static void
ring(agx_code *w, unsigned bell)
{
   agx_code_emit(w, AGX_OP_JMP_IF_SKIPPING_DOORBELL, 0, SKIP_DOORBELL_BYTES, NULL);
   agx_code_emit(w, AGX_OP_DOORBELL, 0, bell, NULL);
}

static void
access_table(agx_code *w, agx_op op, mir_operand data, mir_operand index, unsigned shift)
{
   uint32_t channels = AGX_FORMAT(AGX_FORMAT_I32) | AGX_WIDE | AGX_MASK(util_mask(data.size / 2));
   AGX_EMIT(w, op, channels, shift, data, TABLE, index);
   agx_code_emit(w, AGX_OP_WAIT, 0, 0, NULL);
}

/* Returns the place of the jump that skips the body. */
static uint32_t
begin_if(agx_code *w, mir_operand value, agx_cond cond, uint32_t constant)
{
   AGX_EMIT(w, AGX_OP_IF_ICMP, AGX_NEST(1), cond, value, mir_const(constant, 2));
   uint32_t jump = w->size;
   agx_code_emit(w, AGX_OP_JMP_EXEC_NONE, 0, 0, NULL);
   return jump;
}

static void
end_if(agx_code *w, uint32_t jump)
{
   uint32_t distance = w->size - jump;
   memcpy(w->bytes + jump + JUMP_OFFSET_BYTE, &distance, sizeof(distance));
   agx_code_emit(w, AGX_OP_POP_EXEC, AGX_NEST(1), 0, NULL);
}

/* The stacks in use are the first in the table. One that comes back goes in the last place. */
static void
grant(agx_code *w)
{
   access_table(w, AGX_OP_DEVICE_STORE, NOW_IN_USE, mir_const(0, 2), 0);

   uint32_t allocates = begin_if(w, REQUEST, AGX_COND_EQ, REQUEST_ALLOCATE);
   access_table(w, AGX_OP_DEVICE_LOAD, BLOCKS, NOW_IN_USE, 2);
   for (unsigned i = 0; i < AGX_STACK_BLOCKS; i++)
      AGX_EMIT(w, AGX_OP_STACK_MAP, 0, i, WORD(FIRST_BLOCK + i));
   end_if(w, allocates);

   uint32_t frees = begin_if(w, REQUEST, AGX_COND_EQ, REQUEST_FREE);
   for (unsigned i = 0; i < AGX_STACK_BLOCKS; i++)
      AGX_EMIT(w, AGX_OP_STACK_UNMAP, 0, i, WORD(FIRST_BLOCK + i));
   access_table(w, AGX_OP_DEVICE_STORE, BLOCKS, IN_USE, 2);
   end_if(w, frees);

   ring(w, RING_GRANTED);
}

/* An unknown request, a full table and an empty one all give a count that is too large. */
static void
serve(agx_code *w)
{
   access_table(w, AGX_OP_DEVICE_LOAD, IN_USE, mir_const(0, 2), 0);
   AGX_EMIT(w, AGX_OP_IADD, 0, 0, INDEX, IN_USE, mir_const(1, 2));
   AGX_EMIT(w, AGX_OP_ICMPSEL, 0, AGX_COND_EQ, NOW_IN_USE, REQUEST, mir_const(REQUEST_ALLOCATE, 2),
            INDEX, mir_const(AGX_STACKS_PER_CORE + 1, 2));
   AGX_EMIT(w, AGX_OP_ISUB, 0, 0, INDEX, IN_USE, mir_const(1, 2));
   AGX_EMIT(w, AGX_OP_ICMPSEL, 0, AGX_COND_EQ, NOW_IN_USE, REQUEST, mir_const(REQUEST_FREE, 2),
            INDEX, NOW_IN_USE);

   uint32_t refuses = begin_if(w, NOW_IN_USE, AGX_COND_UGT, AGX_STACKS_PER_CORE);
   ring(w, RING_REFUSED);
   end_if(w, refuses);
   uint32_t grants = begin_if(w, NOW_IN_USE, AGX_COND_UGT | AGX_COND_NOT, AGX_STACKS_PER_CORE);
   grant(w);
   end_if(w, grants);
}

void
agx_write_stack_helper(uint8_t code[AGX_MAX_HELPER_BYTES])
{
   /* What Honeykrisp's helper runs before it ends. */
   static const uint8_t exit_fence[] = {0x96, 0x33, 0x9a, 0x03, 0x99};
   agx_code w = {code, .capacity = AGX_MAX_HELPER_BYTES};

   AGX_EMIT(&w, AGX_OP_MOV_IMM16, 0, 0, mir_reg(AGX_REG_NESTING, 1), mir_const(0, 1));
   AGX_EMIT(&w, AGX_OP_GET_SR, 0, AGX_SR_HELPER_ARGUMENT, WORD(2));
   AGX_EMIT(&w, AGX_OP_GET_SR, 0, AGX_SR_HELPER_ARGUMENT + 1, WORD(3));
   AGX_EMIT(&w, AGX_OP_GET_SR, 0, AGX_SR_CORE, INDEX);
   AGX_EMIT(&w, AGX_OP_MOV_IMM32, 0, 0, IN_USE, mir_const(sizeof(agx_core_stacks), 2));
   AGX_EMIT(&w, AGX_OP_IMADD, 0, 0, TABLE, INDEX, IN_USE, TABLE);

   uint32_t loop = w.size;
   ring(&w, RING_FOR_REQUEST);
   AGX_EMIT(&w, AGX_OP_GET_SR, 0, AGX_SR_HELPER_REQUEST, REQUEST);
   uint32_t goes_on = begin_if(&w, REQUEST, AGX_COND_EQ | AGX_COND_NOT, REQUEST_END);
   serve(&w);
   agx_code_emit(&w, AGX_OP_JMP_EXEC_ANY, 0, loop - w.size, NULL);
   end_if(&w, goes_on);

   for (unsigned i = 0; i < ARRAY_SIZE(exit_fence); i++)
      agx_code_emit(&w, AGX_OP_MEMORY_BARRIER, 0, exit_fence[i], NULL);
   agx_code_emit(&w, AGX_OP_STOP, 0, 0, NULL);
   while (w.size + AGX_ENCODER_ROOM <= AGX_MAX_HELPER_BYTES)
      agx_code_emit(&w, AGX_OP_TRAP, 0, 0, NULL);
}
