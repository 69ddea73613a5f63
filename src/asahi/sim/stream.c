/* The compute data master (CDM), which walks a control stream of launches. */
#include "asahi/sim/stream.h"

#include "asahi/sim/reader.h"

#define MAX_WORKGROUPS (UINT64_C(1) << 32)
#define FULL_BARRIER 0xfffffu

enum {
   LAUNCH,
   LINK,
   TERMINATE,
   BARRIER,
   RETURN
};
enum {
   DIRECT,
   INDIRECT_GROUPS,
   INDIRECT_THREADS
};

/* How many threads fit in a core's register file. */
static unsigned
max_threads(unsigned halves)
{
   static const struct {
      uint16_t halves, threads;
   } steps[] = {{104, 1024}, {112, 896}, {128, 832}, {136, 768}, {144, 704},
                {160, 640},  {184, 576}, {208, 512}, {232, 448}, {256, 384}};
   unsigned i = 0;
   while (steps[i].halves < halves)
      i++;
   return steps[i].threads;
}

static void
read_sizes(agxsim_reader *r, agxsim_launch *launch, unsigned mode)
{
   uint32_t sizes[6] = {0};
   if (mode == DIRECT) {
      for (unsigned axis = 0; axis < 3; axis++)
         sizes[axis] = agxsim_next_word(r);
   } else {
      agxsim_read_memory(r, "the indirect size", agxsim_next_address(r, "the indirect address"),
                         sizes, mode == INDIRECT_THREADS ? 24 : 12);
   }
   for (unsigned axis = 0; axis < 3; axis++) {
      launch->group_size[axis] = mode == INDIRECT_THREADS ? sizes[3 + axis] : agxsim_next_word(r);
      launch->threads[axis] =
         (uint64_t)sizes[axis] * (mode == INDIRECT_GROUPS ? launch->group_size[axis] : 1);
   }
}

static void
count_groups(agxsim_reader *r, agxsim_launch *launch)
{
   const uint32_t *size = launch->group_size;
   unsigned halves = launch->programs[AGXSIM_MAIN].halves, limit = max_threads(halves);
   double threads = (double)size[0] * size[1] * size[2];
   if (threads < 1 || threads > limit) {
      agxsim_refuse(r, "a workgroup is %u x %u x %u, but %u register halves allow 1 to %u threads",
                    size[0], size[1], size[2], halves, limit);
   }

   uint32_t *groups = launch->groups;
   for (unsigned axis = 0; axis < 3; axis++)
      groups[axis] = (uint32_t)DIV_ROUND_UP(launch->threads[axis], size[axis]);
   if ((double)groups[0] * groups[1] * groups[2] > MAX_WORKGROUPS)
      agxsim_refuse(r, "hang: %u x %u x %u workgroups", groups[0], groups[1], groups[2]);
}

static void
run_launch(agxsim_reader *r, const asahi_compute *command, uint32_t header)
{
   agxsim_expect_bits(r, "the launch word", header, 0x1800fffe, 0);
   unsigned mode = sim_bits(header, 27, 2);
   if (mode > INDIRECT_THREADS)
      agxsim_refuse(r, "unknown launch mode %u", mode);
   uint32_t usc_words = agxsim_next_word(r);

   agxsim_launch launch = {.stage = AGXSIM_COMPUTE};
   read_sizes(r, &launch, mode);
   agxsim_read_usc(r, &launch, header, usc_words, &command->helper);
   count_groups(r, &launch);
   if (!agxsim_run_launch(r->submission, &launch))
      longjmp(r->on_fault, 1);
}

static void
walk(agxsim_reader *r, const asahi_compute *command)
{
   for (unsigned n = 0; n < AGXSIM_MAX_BLOCKS; n++) {
      uint32_t header = agxsim_begin_block(r);
      switch (header >> 29) {
      case LAUNCH: run_launch(r, command, header); break;
      case LINK: agxsim_follow_link(r, header); break;
      case BARRIER: agxsim_expect_bits(r, "the barrier", header, 0xe0000000, FULL_BARRIER); break;
      case TERMINATE: agxsim_expect_bits(r, "the terminator", header, 0xe0000000, 0); return;
      case RETURN:
         agxsim_expect_bits(r, "the return", header, 0xe0000000, 0);
         agxsim_return(r);
         break;
      default: agxsim_refuse(r, "unknown block type %u", header >> 29);
      }
   }
   agxsim_refuse(r, "hang: no end after %u blocks", AGXSIM_MAX_BLOCKS);
}

bool
agxsim_run_compute(agxsim_submission *submission, const asahi_compute *command)
{
   agxsim_reader r = {
      .submission = submission, .next = command->stream, .end = command->stream_end};
   submission->sampler_heap = command->sampler_heap;
   submission->sampler_count = command->sampler_count;
   if (setjmp(r.on_fault))
      return false;
   walk(&r, command);
   return true;
}
