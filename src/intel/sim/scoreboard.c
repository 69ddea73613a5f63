/* Checks the software scoreboard, along the path that a thread really takes.
 *
 * An in-order pipe needs no wait to overwrite what it has itself read or written. All else does:
 * a distance for what ran in order, and a token for what did not.
 */
#include "intel/sim/thread.h"

static bool
overlap(eu_footprint a, eu_footprint b)
{
   if (a.reg == b.reg)
      return a.bytes & b.bytes;
   if (a.reg + 1 == b.reg)
      return a.bytes >> REG_SIZE & b.bytes;
   return b.reg + 1 == a.reg && (b.bytes >> REG_SIZE & a.bytes);
}

static unsigned
last_register(eu_footprint footprint)
{
   return footprint.reg + (footprint.bytes >> REG_SIZE != 0);
}

static bool
holds(const eu_registers *set, unsigned reg)
{
   return set->words[reg / 64] >> reg % 64 & 1;
}

static void
unite(eu_registers *set, const eu_registers *more)
{
   for (size_t i = 0; i < ARRAY_SIZE(set->words); i++)
      set->words[i] |= more->words[i];
}

static bool
meet(const eu_registers *a, const eu_registers *b)
{
   uint64_t common = 0;
   for (size_t i = 0; i < ARRAY_SIZE(a->words); i++)
      common |= a->words[i] & b->words[i];
   return common;
}

static void
finish(eu_pipe_state *pipe, uint64_t last)
{
   eu_registers reads = {0}, writes = {0};
   for (uint64_t n = last + 1; n <= pipe->issued; n++) {
      unite(&reads, &pipe->history[n % PIPE_HISTORY].uses.reads);
      unite(&writes, &pipe->history[n % PIPE_HISTORY].uses.writes);
   }
   pipe->finished = last;
   pipe->reads = reads;
   pipe->writes = writes;
}

static void
release_tokens(eu_scoreboard *board, uint32_t tokens, bool for_results)
{
   if (!(tokens & board->held))
      return;
   board->any = (eu_token){0};
   FOR_CHANNELS(t, board->held)
   {
      eu_token *token = &board->tokens[t];
      if (tokens >> t & 1) {
         token->reads = (eu_registers){0};
         if (for_results)
            token->writes = (eu_registers){0};
      }
      unite(&board->any.reads, &token->reads);
      unite(&board->any.writes, &token->writes);
   }
   if (for_results)
      board->held &= ~tokens;
}

void
intelsim_reset_scoreboard(eu_scoreboard *board)
{
   for (eu_pipe p = 0; p < PIPE_COUNT; p++)
      finish(&board->pipes[p], board->pipes[p].issued);
   release_tokens(board, UINT32_MAX, true);
}

void
intelsim_wait_for_tokens(eu_thread *thread, uint32_t tokens, bool for_results)
{
   release_tokens(&thread->scoreboard, tokens, for_results);
}

/* Taking a token waits for its last user. */
void
intelsim_wait_as_annotated(eu_thread *thread, const eu_annotation *annotation)
{
   for (unsigned p = 0; annotation->distance && p < PIPE_COUNT; p++) {
      eu_pipe_state *pipe = &thread->scoreboard.pipes[p];
      if ((annotation->pipes >> p & 1) && pipe->issued >= pipe->finished + annotation->distance)
         finish(pipe, pipe->issued + 1 - annotation->distance);
   }
   if (annotation->use != TOKEN_NONE)
      intelsim_wait_for_tokens(thread, 1u << annotation->token, annotation->use != TOKEN_WAIT_SRC);
}

static NOINLINE void
report_token(eu_thread *thread, unsigned reg, const char *verb)
{
   for (unsigned t = 0; t < TOKENS; t++) {
      const eu_token *token = &thread->scoreboard.tokens[t];
      bool writes = holds(&token->writes, reg);
      if (writes || (verb[0] == 'o' && holds(&token->reads, reg))) {
         intelsim_fault(thread,
                        "%s r%u while the instruction at +0x%x may still %s it: needs $%u.%s", verb,
                        reg, token->ip - thread->group->launch.entry, writes ? "write" : "read", t,
                        writes ? "dst" : "src");
      }
   }
}

/* Registers are only a filter: what counts is whether bytes overlap. */
static NOINLINE void
search_pipe(eu_thread *thread, eu_pipe p, eu_footprint footprint, bool writing)
{
   const eu_launch *launch = &thread->group->launch;
   const eu_pipe_state *pipe = &thread->scoreboard.pipes[p];
   for (uint64_t n = pipe->issued; n > pipe->finished; n--) {
      const eu_issued *earlier = &pipe->history[n % PIPE_HISTORY];
      bool writes = overlap(earlier->uses.dst, footprint), reads = false;
      for (size_t i = 0; writing && i < ARRAY_SIZE(earlier->uses.src); i++)
         reads |= overlap(earlier->uses.src[i], footprint);
      if (!writes && !reads)
         continue;

      const char *pipe_name = !launch->dg2 ? "" : p == PIPE_FLOAT ? "F" : "I";
      intelsim_fault(thread, "%s r%u while the instruction at +0x%x may still %s it: needs %s@%u",
                     writing ? "overwrites" : "reads", footprint.reg, earlier->ip - launch->entry,
                     writes ? "write" : "read", pipe_name, (unsigned)MIN2(pipe->issued + 1 - n, 7));
   }
}

void
intelsim_check_read(eu_thread *thread, eu_footprint footprint)
{
   const eu_scoreboard *board = &thread->scoreboard;
   for (unsigned reg = footprint.reg; footprint.bytes && reg <= last_register(footprint); reg++) {
      if (unlikely(holds(&board->any.writes, reg)))
         report_token(thread, reg, "reads");
      for (eu_pipe p = 0; p < PIPE_COUNT; p++) {
         if (unlikely(holds(&board->pipes[p].writes, reg)))
            search_pipe(thread, p, footprint, false);
      }
   }
}

void
intelsim_check_write(eu_thread *thread, eu_footprint footprint)
{
   const eu_scoreboard *board = &thread->scoreboard;
   for (unsigned reg = footprint.reg; footprint.bytes && reg <= last_register(footprint); reg++) {
      if (unlikely(holds(&board->any.writes, reg) || holds(&board->any.reads, reg)))
         report_token(thread, reg, "overwrites");
      for (eu_pipe p = 0; p < PIPE_COUNT; p++) {
         const eu_pipe_state *pipe = &board->pipes[p];
         if (p != thread->instr->pipe && (holds(&pipe->writes, reg) || holds(&pipe->reads, reg)))
            search_pipe(thread, p, footprint, true);
      }
   }
}

static NOINLINE void
check_footprints(eu_thread *thread, const eu_uses *uses)
{
   for (eu_pipe p = 0; p < PIPE_COUNT; p++)
      finish(&thread->scoreboard.pipes[p], thread->scoreboard.pipes[p].finished);
   for (size_t i = 0; i < ARRAY_SIZE(uses->src); i++)
      intelsim_check_read(thread, uses->src[i]);
   intelsim_check_write(thread, uses->dst);
}

/* Most instructions share no register with anything in flight. */
void
intelsim_check_uses(eu_thread *thread, const eu_uses *uses)
{
   const eu_scoreboard *board = &thread->scoreboard;
   eu_registers unreadable = board->any.writes, unwritable = board->any.writes;
   unite(&unwritable, &board->any.reads);
   for (eu_pipe p = 0; p < PIPE_COUNT; p++) {
      unite(&unreadable, &board->pipes[p].writes);
      if (p != thread->instr->pipe) {
         unite(&unwritable, &board->pipes[p].writes);
         unite(&unwritable, &board->pipes[p].reads);
      }
   }
   if (meet(&unreadable, &uses->reads) || meet(&unwritable, &uses->writes))
      check_footprints(thread, uses);
}

void
intelsim_issue(eu_thread *thread, const eu_instr *instr, bool has_channels)
{
   eu_pipe_state *pipe = &thread->scoreboard.pipes[instr->pipe];
   uint64_t number = ++pipe->issued;
   if (number > pipe->finished + PIPE_DEPTH)
      pipe->finished = number - PIPE_DEPTH;

   eu_issued *record = &pipe->history[number % PIPE_HISTORY];
   static const eu_uses nothing;
   const eu_uses *uses = has_channels ? &instr->uses : &nothing;
   record->ip = thread->ip;
   record->uses = *uses;
   unite(&pipe->reads, &uses->reads);
   unite(&pipe->writes, &uses->writes);
}

void
intelsim_claim(eu_thread *thread, unsigned first, unsigned count, bool writes)
{
   const eu_annotation *annotation = &thread->instr->annotation;
   if (annotation->use != TOKEN_SET)
      intelsim_fault(thread, "runs out of order but takes no token");

   eu_token *token = &thread->scoreboard.tokens[annotation->token], *any = &thread->scoreboard.any;
   token->ip = thread->ip;
   thread->scoreboard.held |= 1u << annotation->token;
   for (unsigned reg = first; reg < first + count; reg++) {
      (writes ? &token->writes : &token->reads)->words[reg / 64] |= UINT64_C(1) << reg % 64;
      (writes ? &any->writes : &any->reads)->words[reg / 64] |= UINT64_C(1) << reg % 64;
   }
}
