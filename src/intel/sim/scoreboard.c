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

void
intelsim_reset_scoreboard(eu_scoreboard *board)
{
   for (eu_pipe p = 0; p < PIPE_COUNT; p++)
      board->pipes[p].finished = board->pipes[p].issued;
   memset(board->tokens, 0, sizeof(board->tokens));
   board->any = (eu_token){0};
}

void
intelsim_wait_for_tokens(eu_thread *thread, uint32_t tokens, bool for_results)
{
   eu_scoreboard *board = &thread->scoreboard;
   board->any = (eu_token){0};
   for (unsigned t = 0; t < TOKENS; t++) {
      eu_token *token = &board->tokens[t];
      if (tokens >> t & 1) {
         token->reads = (eu_registers){0};
         if (for_results)
            token->writes = (eu_registers){0};
      }
      for (size_t i = 0; i < ARRAY_SIZE(token->reads.words); i++) {
         board->any.reads.words[i] |= token->reads.words[i];
         board->any.writes.words[i] |= token->writes.words[i];
      }
   }
}

/* Taking a token waits for its last user. */
void
intelsim_wait_as_annotated(eu_thread *thread, const eu_annotation *annotation)
{
   for (unsigned p = 0; annotation->distance && p < PIPE_COUNT; p++) {
      eu_pipe_state *pipe = &thread->scoreboard.pipes[p];
      if ((annotation->pipes >> p & 1) && pipe->issued >= pipe->finished + annotation->distance)
         pipe->finished = pipe->issued + 1 - annotation->distance;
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
      bool writes = overlap(earlier->dst, footprint), reads = false;
      for (size_t i = 0; writing && i < ARRAY_SIZE(earlier->src); i++)
         reads |= overlap(earlier->src[i], footprint);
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
         if (unlikely(board->pipes[p].last_write[reg] > board->pipes[p].finished))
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
         if (p != thread->instr->pipe &&
             MAX2(pipe->last_write[reg], pipe->last_read[reg]) > pipe->finished)
            search_pipe(thread, p, footprint, true);
      }
   }
}

static void
stamp(uint64_t *last_use, eu_footprint footprint, uint64_t number)
{
   if (footprint.bytes)
      last_use[footprint.reg] = last_use[last_register(footprint)] = number;
}

void
intelsim_issue(eu_thread *thread, const eu_instr *instr, bool has_channels)
{
   eu_pipe_state *pipe = &thread->scoreboard.pipes[instr->pipe];
   uint64_t number = ++pipe->issued;
   if (number > pipe->finished + PIPE_DEPTH)
      pipe->finished = number - PIPE_DEPTH;

   eu_issued *record = &pipe->history[number % PIPE_HISTORY];
   *record = (eu_issued){.ip = thread->ip};
   if (!has_channels)
      return;
   record->dst = instr->dst.footprint;
   stamp(pipe->last_write, record->dst, number);
   for (unsigned i = 0; i < instr->sources; i++) {
      record->src[i] = instr->src[i].footprint;
      stamp(pipe->last_read, record->src[i], number);
   }
}

void
intelsim_claim(eu_thread *thread, unsigned first, unsigned count, bool writes)
{
   const eu_annotation *annotation = &thread->instr->annotation;
   if (annotation->use != TOKEN_SET)
      intelsim_fault(thread, "runs out of order but takes no token");

   eu_token *token = &thread->scoreboard.tokens[annotation->token], *any = &thread->scoreboard.any;
   token->ip = thread->ip;
   for (unsigned reg = first; reg < first + count; reg++) {
      (writes ? &token->writes : &token->reads)->words[reg / 64] |= UINT64_C(1) << reg % 64;
      (writes ? &any->writes : &any->reads)->words[reg / 64] |= UINT64_C(1) << reg % 64;
   }
}
