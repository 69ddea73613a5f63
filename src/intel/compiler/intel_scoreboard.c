/* Software scoreboard annotation, in one walk over the final code.
 *
 * In-order results are awaited by distance. A branch waits for all of them, so distances are only
 * ever counted along straight code. Sends and math hold a token. Tokens pass along forward
 * branches, and a backward branch waits for those that its loop took, so no block is seen twice.
 *
 * The hardware may skip an instruction that has no active channel, and its waits with it. So a
 * masked instruction waits for a token only if the owner ran under the same mask.
 */
#include "intel/compiler/intel_scoreboard.h"

/* A producer further back than this has left its pipe. */
#define PIPE_DEPTH 10
#define MAX_DISTANCE 7
/* Neither chip has an instruction for the long pipe, and tgl has only the first of these. */
#define NUM_PIPES 2

enum {
   SLOT_ADDRESS = INTEL_NUM_GRFS,
   SLOT_ACC,
   NUM_SLOTS
};

__extension__ typedef unsigned __int128 grf_set;

typedef struct token_sets {
   grf_set reads[INTEL_NUM_TOKENS], writes[INTEL_NUM_TOKENS];
   uint32_t busy; /* the other tokens' sets mean nothing */
} token_sets;

/* For each pipe, a position in it. */
typedef struct stamp {
   uint32_t at[NUM_PIPES];
} stamp;

/* The busy tokens of one forward branch. */
typedef struct arrival {
   struct arrival *next;
   uint32_t busy;
   uint64_t sets[][4]; /* reads, then writes */
} arrival;

struct intel_scoreboard {
   util_job *job;
   intel_gen gen;
   arrival **arrivals; /* for each instruction */

   stamp issued, retired;
   stamp written[NUM_SLOTS], read[NUM_SLOTS];
   bool after_control_write;

   token_sets tokens;
   grf_set all_reads, all_writes;
   uint32_t taken_at[INTEL_NUM_TOKENS];
   uint32_t owner_mask[INTEL_NUM_TOKENS]; /* a mask_name */
   uint32_t epoch;
   unsigned next_token;
};

/* What one instruction touches, and what it must wait for. */
typedef struct needs {
   grf_set reads, writes;
   stamp producer;
   unsigned pipe;
   bool in_order;
} needs;

intel_scoreboard *
intel_scoreboard_create(util_job *job, intel_gen gen, uint32_t num_instrs)
{
   /* The arena aligns to less than a grf_set needs. */
   char *memory = util_zalloc(&job->scratch, sizeof(intel_scoreboard) + _Alignof(grf_set));
   intel_scoreboard *board = (void *)(memory + (-(uintptr_t)memory & (_Alignof(grf_set) - 1)));
   board->job = job;
   board->gen = gen;
   board->arrivals = util_znew(&job->scratch, arrival *, num_instrs + 1);
   return board;
}

static ALWAYS_INLINE unsigned
source_bytes(intel_reg reg, unsigned exec_size)
{
   unsigned last = (exec_size - 1) * reg.vstride;
   if (unlikely(reg.width > 1)) {
      unsigned width = MIN2(reg.width, exec_size);
      last = ((exec_size >> util_log2(width)) - 1) * reg.vstride + (width - 1) * reg.hstride;
   }
   return (last + 1) << (reg.type & 3);
}

static ALWAYS_INLINE void
raise_to(stamp *to, stamp from)
{
   for (unsigned pipe = 0; pipe < NUM_PIPES; pipe++)
      to->at[pipe] = MAX2(to->at[pipe], from.at[pipe]);
}

static ALWAYS_INLINE void
read_slot(intel_scoreboard *board, needs *n, unsigned slot)
{
   raise_to(&n->producer, board->written[slot]);
   if (n->in_order)
      board->read[slot].at[n->pipe] = board->issued.at[n->pipe] + 1;
}

static ALWAYS_INLINE void
write_slot(intel_scoreboard *board, needs *n, unsigned slot)
{
   /* A pipe reads its sources in order. */
   stamp readers = board->read[slot];
   if (n->in_order)
      readers.at[n->pipe] = 0;
   raise_to(&n->producer, readers);
   raise_to(&n->producer, board->written[slot]);
   if (n->in_order)
      board->written[slot].at[n->pipe] = board->issued.at[n->pipe] + 1;
}

static ALWAYS_INLINE void
touch_grfs(intel_scoreboard *board, needs *n, unsigned byte, unsigned size, bool writes)
{
   unsigned first = byte / INTEL_GRF_BYTES;
   unsigned end = MIN2(DIV_ROUND_UP(byte + size, INTEL_GRF_BYTES), INTEL_NUM_GRFS);
   if (first >= end)
      return;
   *(writes ? &n->writes : &n->reads) |= (grf_set)((1u << (end - first)) - 1) << first;
   for (unsigned grf = first; grf < end; grf++)
      writes ? write_slot(board, n, grf) : read_slot(board, n, grf);
}

/* An indirect operand may be any register. */
static NOINLINE void
touch_indirect(intel_scoreboard *board, needs *n, bool writes)
{
   read_slot(board, n, SLOT_ADDRESS);
   for (unsigned grf = 0; grf < INTEL_NUM_GRFS; grf += 16)
      touch_grfs(board, n, grf * INTEL_GRF_BYTES, 16 * INTEL_GRF_BYTES, writes);
}

/* Within a pipe the hardware orders the accumulator's uses. */
static void
touch_accumulator(intel_scoreboard *board, needs *n)
{
   stamp others = board->written[SLOT_ACC];
   others.at[n->pipe] = 0;
   raise_to(&n->producer, others);
   board->written[SLOT_ACC].at[n->pipe] = board->issued.at[n->pipe] + 1;
}

static void
touch_arf(intel_scoreboard *board, needs *n, intel_reg reg, bool writes)
{
   switch (reg.value / INTEL_GRF_BYTES & 0xf0) {
   case INTEL_ARF_ADDRESS:
      writes ? write_slot(board, n, SLOT_ADDRESS) : read_slot(board, n, SLOT_ADDRESS);
      break;
   case INTEL_ARF_ACC:
      if (!writes)
         raise_to(&n->producer, board->written[SLOT_ACC]);
      touch_accumulator(board, n);
      break;
   case INTEL_ARF_STATE:
   case INTEL_ARF_CONTROL:
      n->producer = board->issued;
      board->after_control_write = writes;
      break;
   default: break;
   }
}

static ALWAYS_INLINE void
touch(intel_scoreboard *board, needs *n, intel_reg reg, unsigned size, bool writes)
{
   if (likely(reg.file == INTEL_REG_GRF))
      touch_grfs(board, n, reg.value, size, writes);
   else if (reg.file == INTEL_REG_INDIRECT)
      touch_indirect(board, n, writes);
   else if (reg.file == INTEL_REG_ARF && !intel_is_null(reg))
      touch_arf(board, n, reg, writes);
}

static ALWAYS_INLINE void
touch_operands(intel_scoreboard *board, needs *n, const intel_instr *instr)
{
   unsigned properties = intel_op_infos[instr->op].properties;
   if (properties & INTEL_PROP_SEND) {
      for (unsigned i = 0; i < 2; i++)
         touch(board, n, instr->src[i], intel_payload_length(instr, i) * INTEL_GRF_BYTES, false);
      if (instr->desc_in_a0 || instr->ex_desc_in_a0)
         read_slot(board, n, SLOT_ADDRESS);
   } else {
      for (unsigned i = 0, count = intel_num_srcs(instr); i < count; i++)
         touch(board, n, instr->src[i], source_bytes(instr->src[i], instr->exec_size), false);
      if (unlikely(instr->acc_write ||
                   (properties & (INTEL_PROP_READS_ACC | INTEL_PROP_WRITES_ACC))))
         touch_accumulator(board, n);
   }
   touch(board, n, instr->dst, intel_written_bytes(instr), true);
}

static void
summarize_tokens(intel_scoreboard *board)
{
   board->all_reads = board->all_writes = 0;
   for (uint64_t left = board->tokens.busy; left;) {
      unsigned token = util_take_bit(&left);
      board->all_reads |= board->tokens.reads[token];
      board->all_writes |= board->tokens.writes[token];
   }
}

static void
add_to_token(intel_scoreboard *board, unsigned token, grf_set reads, grf_set writes)
{
   token_sets *tokens = &board->tokens;
   if (!(tokens->busy & 1u << token))
      tokens->reads[token] = tokens->writes[token] = 0;
   tokens->busy |= 1u << token;
   tokens->reads[token] |= reads;
   tokens->writes[token] |= writes;
   board->all_reads |= reads;
   board->all_writes |= writes;
}

static void
depart(intel_scoreboard *board, uint32_t target)
{
   size_t count = (size_t)__builtin_popcount(board->tokens.busy);
   arrival *a = util_alloc(&board->job->scratch, sizeof(*a) + count * sizeof(a->sets[0]));
   a->next = board->arrivals[target];
   a->busy = board->tokens.busy;
   board->arrivals[target] = a;
   for (uint64_t left = a->busy, i = 0; left; i++) {
      unsigned token = util_take_bit(&left);
      memcpy(&a->sets[i][0], &board->tokens.reads[token], sizeof(grf_set));
      memcpy(&a->sets[i][2], &board->tokens.writes[token], sizeof(grf_set));
   }
}

static void
arrive(intel_scoreboard *board, uint32_t index)
{
   board->epoch++;
   for (const arrival *a = board->arrivals[index]; a; a = a->next) {
      for (uint64_t left = a->busy, i = 0; left; i++) {
         grf_set sets[2];
         memcpy(sets, a->sets[i], sizeof(sets));
         add_to_token(board, util_take_bit(&left), sets[0], sets[1]);
      }
   }
   board->arrivals[index] = NULL;
}

/* Equal for two masked instructions that have the same channels. */
static uint32_t
mask_name(const intel_scoreboard *board, const intel_instr *instr)
{
   return board->epoch << 12 | (uint32_t)instr->group << 6 | instr->exec_size;
}

static intel_swsb
finish_token(intel_scoreboard *board, unsigned token, bool result)
{
   board->tokens.reads[token] = 0;
   if (result || !board->tokens.writes[token])
      board->tokens.busy &= ~(1u << token);
   return (intel_swsb){.token = token, .use = result ? INTEL_TOKEN_DST : INTEL_TOKEN_SRC};
}

/* Waits for the tokens taken from `since` on that the sets conflict with. */
static unsigned
wait_for_tokens(intel_scoreboard *board, grf_set reads, grf_set writes, uint32_t since,
                intel_swsb *waits)
{
   unsigned count = 0;
   for (uint64_t left = board->tokens.busy; left;) {
      unsigned token = util_take_bit(&left);
      bool result = board->tokens.writes[token] & (reads | writes);
      if ((result || (board->tokens.reads[token] & writes)) && board->taken_at[token] >= since)
         waits[count++] = finish_token(board, token, result);
   }
   summarize_tokens(board);
   return count;
}

/* Taking a busy token stalls until it is free, so free ones go first. */
static unsigned
take_token(intel_scoreboard *board, uint32_t index, const intel_instr *instr, const needs *n)
{
   uint32_t free = (~board->tokens.busy & 0xffff) * 0x10001 >> board->next_token;
   unsigned token = (board->next_token + (free ? __builtin_ctz(free) : 0)) % INTEL_NUM_TOKENS;
   board->next_token = (token + 1) % INTEL_NUM_TOKENS;
   board->taken_at[token] = index;
   board->owner_mask[token] = free && !instr->no_mask ? mask_name(board, instr) : 0;
   add_to_token(board, token, n->reads, n->writes);
   return token;
}

static ALWAYS_INLINE intel_swsb
wait_for_producer(intel_scoreboard *board, stamp producer, bool is_certain)
{
   intel_swsb wait = {0};
   for (unsigned pipe = 0; pipe < NUM_PIPES; pipe++) {
      unsigned distance = board->issued.at[pipe] + 1 - producer.at[pipe];
      if (producer.at[pipe] <= board->retired.at[pipe] || distance > PIPE_DEPTH)
         continue;
      distance = MIN2(distance, MAX_DISTANCE);
      wait.pipe = wait.distance ? INTEL_PIPE_ALL : INTEL_PIPE_FLOAT + pipe;
      wait.distance = wait.distance ? MIN2(wait.distance, distance) : distance;
      if (is_certain)
         board->retired.at[pipe] = producer.at[pipe];
   }
   if (board->gen == INTEL_TGL)
      wait.pipe = INTEL_PIPE_INFERRED;
   return wait;
}

static unsigned
annotate_branch(intel_scoreboard *board, uint32_t index, intel_instr *instr, intel_swsb *waits)
{
   uint32_t targets[2] = {(uint32_t)instr->jip, (uint32_t)instr->uip};
   if (!intel_op_has(instr->op, INTEL_PROP_HAS_UIP))
      targets[1] = targets[0];

   /* A `cont` passes over the waits before its `while`. Anything else that jumps to a branch has no
    * channels left that could go back.
    */
   unsigned count = 0;
   uint32_t first = instr->op == INTEL_OP_CONT ? 0 : MIN2(targets[0], targets[1]);
   if (first <= index)
      count = wait_for_tokens(board, 0, ~(grf_set)0, first, waits);
   if (board->arrivals[index])
      arrive(board, index);

   for (unsigned i = 0; i < 1u + (targets[0] != targets[1]); i++) {
      if (targets[i] > index)
         depart(board, targets[i]);
   }
   board->epoch++;
   instr->swsb = wait_for_producer(board, board->issued, true);
   return count;
}

/* With a token there is no room to name a pipe: a send waits for all, and the sources choose for
 * anything else.
 */
static bool
can_join_token(const intel_scoreboard *board, const intel_instr *instr, intel_swsb wait)
{
   if (!wait.distance || board->gen == INTEL_TGL || intel_op_has(instr->op, INTEL_PROP_SEND))
      return true;
   return wait.pipe ==
          (intel_type_is_float(instr->src[0].type) ? INTEL_PIPE_FLOAT : INTEL_PIPE_INT);
}

static void
take_over_wait(intel_scoreboard *board, intel_instr *instr, intel_swsb *waits, unsigned *count)
{
   for (unsigned i = 0; i < *count; i++) {
      intel_swsb wait = waits[i];
      if ((instr->no_mask || board->owner_mask[wait.token] == mask_name(board, instr)) &&
          (!instr->swsb.distance ||
           (wait.use == INTEL_TOKEN_DST && can_join_token(board, instr, instr->swsb)))) {
         instr->swsb.token = wait.token;
         instr->swsb.use = wait.use;
         waits[i] = waits[--*count];
         return;
      }
   }
}

bool
intel_has_used_accumulator(const intel_scoreboard *board)
{
   return board->written[SLOT_ACC].at[0] || board->written[SLOT_ACC].at[1];
}

unsigned
intel_annotate(intel_scoreboard *board, uint32_t index, intel_instr *instr,
               intel_swsb waits[INTEL_MAX_WAITS])
{
   if (intel_op_has(instr->op, INTEL_PROP_BRANCH))
      return annotate_branch(board, index, instr, waits);
   if (board->arrivals[index])
      arrive(board, index);
   if (unlikely(instr->op == INTEL_OP_SYNC))
      return instr->function ? 0 : wait_for_tokens(board, ~(grf_set)0, 0, 0, waits);

   needs n = {
      .pipe = board->gen == INTEL_DG2 && !intel_type_is_float(instr->dst.type),
      .in_order = instr->op != INTEL_OP_MATH && !intel_op_has(instr->op, INTEL_PROP_SEND),
   };
   if (unlikely(board->after_control_write)) {
      n.producer = board->issued;
      board->after_control_write = false;
   }
   touch_operands(board, &n, instr);
   instr->swsb = wait_for_producer(board, n.producer, instr->no_mask);

   unsigned count = 0;
   if ((board->all_writes & (n.reads | n.writes)) || (board->all_reads & n.writes))
      count = wait_for_tokens(board, n.reads, n.writes, 0, waits);

   /* Erratum 14013672992: a thread ends only once its pipes are empty. */
   if (unlikely(instr->eot))
      instr->swsb = (intel_swsb){
         .distance = 1, .pipe = board->gen == INTEL_TGL ? INTEL_PIPE_INFERRED : INTEL_PIPE_ALL};
   if (n.in_order)
      board->issued.at[n.pipe]++;
   if (n.in_order || instr->eot) {
      if (count && n.in_order)
         take_over_wait(board, instr, waits, &count);
      return count;
   }

   if (!can_join_token(board, instr, instr->swsb)) {
      waits[count++] = instr->swsb;
      instr->swsb = (intel_swsb){0};
   }
   instr->swsb.token = take_token(board, index, instr, &n);
   instr->swsb.use = INTEL_TOKEN_SET;
   return count;
}
