/* GPGPU_WALKER and COMPUTE_WALKER: build each thread's payload, and run the workgroups. */
#include "intel/sim/launch.h"

#define MAX_WORKGROUPS (UINT64_C(1) << 32)

typedef struct walk {
   intelsim_streamer *streamer;
   eu_launch launch;
   uint32_t start[3], count[3];
   unsigned width;
   uint32_t last_mask;

   /* On tgl: sizes in the CURBE, which has the common data and then each thread's own. */
   unsigned common_registers, own_registers;
   /* On dg2. */
   uint32_t indirect_data, local_size[3];
   unsigned local_ids; /* a mask of axes */
   const uint32_t *inline_data;
} walk;

static void
write_tgl_payload(const walk *w, eu_thread *thread)
{
   const intelsim_state *state = w->streamer->state;
   uint8_t *r0 = eu_register(thread, 0);
   eu_set_dword(r0, 2, (thread->group->worker + 1) << 24);

   size_t common = (size_t)w->common_registers * REG_SIZE,
          own = (size_t)w->own_registers * REG_SIZE;
   memcpy(r0 + REG_SIZE, state->curbe, common);
   memcpy(r0 + REG_SIZE + common, &state->curbe[common + thread->index * own], own);
}

static void
write_dg2_payload(const walk *w, eu_thread *thread)
{
   uint8_t *r0 = eu_register(thread, 0), *next = r0 + REG_SIZE;
   eu_set_dword(r0, 0, w->indirect_data);
   eu_set_dword(r0, 2, w->launch.thread_count << 24 | thread->index);

   for (unsigned axis = 0, below = 1; axis < 3; below *= w->local_size[axis++]) {
      if (!(w->local_ids >> axis & 1))
         continue;
      for (size_t i = 0; i < w->width; i++) {
         uint16_t id =
            (uint16_t)(((size_t)thread->index * w->width + i) / below % w->local_size[axis]);
         memcpy(next + 2 * i, &id, sizeof(id));
      }
      next += MAX2(2 * w->width, REG_SIZE);
   }
   if (w->inline_data)
      memcpy(next, w->inline_data, REG_SIZE);
}

static void
start_thread(const walk *w, eu_group *group, unsigned index)
{
   uint32_t mask = index + 1 == w->launch.thread_count ? w->last_mask : UINT32_MAX;
   eu_thread *thread = intelsim_start_thread(group, index, mask & (uint32_t)util_mask(w->width));
   uint8_t *r0 = eu_register(thread, 0);
   eu_set_dword(r0, 1, group->id[0]);
   eu_set_dword(r0, 6, group->id[1]);
   eu_set_dword(r0, 7, group->id[2]);
   if (w->launch.dg2)
      write_dg2_payload(w, thread);
   else
      write_tgl_payload(w, thread);
}

static bool
run_group(void *context, unsigned worker, uint64_t index)
{
   const walk *w = context;
   eu_group *group = intelsim_begin_group(w->streamer->engine, worker, &w->launch);
   if (!group)
      return false;

   for (unsigned axis = 0; axis < 3; index /= w->count[axis++])
      group->id[axis] = w->start[axis] + (uint32_t)(index % w->count[axis]);
   eu_fill(group->slm, w->launch.slm_size, POISON_SLM);
   for (unsigned i = 0; i < w->launch.thread_count; i++)
      start_thread(w, group, i);
   return intelsim_run_group(group);
}

static void
count_invocations(const walk *w, uint64_t groups)
{
   uint32_t *counter = &w->streamer->state->registers[INTELSIM_INVOCATIONS / 4];
   unsigned last = (unsigned)__builtin_popcountll(w->last_mask & util_mask(w->width));
   uint64_t total =
      intelsim_qword(counter) + groups * ((w->launch.thread_count - 1) * w->width + last);
   memcpy(counter, &total, sizeof(total));
}

/* The dimensions are where the ids end, not how many there are. */
static void
run_walk(walk *w, const uint32_t dimensions[3])
{
   intelsim_streamer *s = w->streamer;
   const uint32_t *registers = s->state->registers;
   if (sim_bits(s->dwords[0], 8, 1) && !(registers[INTELSIM_PREDICATE_RESULT / 4] & 1))
      return;
   if (sim_bits(s->dwords[0], 10, 1))
      dimensions = &registers[INTELSIM_DISPATCH_SIZE / 4];

   uint64_t count = 1;
   for (unsigned axis = 0; axis < 3; axis++) {
      w->count[axis] = dimensions[axis] - MIN2(w->start[axis], dimensions[axis]);
      count = MIN2(count * w->count[axis], MAX_WORKGROUPS);
   }
   if (count == MAX_WORKGROUPS)
      intelsim_refuse(s, "hang: %u x %u x %u workgroups", w->count[0], w->count[1], w->count[2]);

   unsigned workers = MIN2(s->state->max_threads / w->launch.thread_count, SIM_MAX_WORKERS);
   int failed = sim_pool_run(w->launch.pool, workers, count, run_group, w);
   s->statistics.dispatches++;
   intelsim_note_work(s);
   count_invocations(w, count);
   intelsim_end_launch(s, failed);
}

/* Reads what the two walkers and their interface descriptors have in common. */
static walk
begin_walk(intelsim_streamer *s, const uint32_t descriptor[INTELSIM_DESCRIPTOR_DWORDS])
{
   const intelsim_state *state = s->state;
   uint32_t group = descriptor[s->dg2 ? 5 : 6];
   unsigned slm = sim_bits(group, 16, 5), simd = s->dwords[4] >> 30;
   unsigned threads = sim_bits(group, 0, 10), limit = s->dg2 ? MAX_GROUP_THREADS : 64;
   if (!state->gpgpu || !state->has_front_end || !state->heaps.instruction.set)
      intelsim_refuse(s, "needs the GPGPU pipeline, its front end's state and base addresses");
   if (slm > 7 || simd > 2)
      intelsim_refuse(s, "has a reserved size of shared memory or SIMD width");
   if (!threads || threads > MIN2(limit, state->max_threads))
      intelsim_refuse(s, "a workgroup cannot have %u threads", threads);
   if (sim_bits(descriptor[2], 16, 1) || sim_bits(descriptor[2], 18, 1))
      intelsim_refuse(s, "the alternate float mode and single program flow are not simulated");

   eu_launch launch = intelsim_new_launch(s, STAGE_COMPUTE);
   launch.has_barrier = s->dg2 ? sim_bits(group, 28, 3) : sim_bits(group, 21, 1);
   launch.entry = descriptor[0] & ~63u;
   launch.samplers = descriptor[3] & ~31u;
   launch.binding_table = descriptor[4] & (s->dg2 ? 0x1fffe0 : 0xffe0);
   launch.slm_size = slm ? 512u << slm : 0;
   launch.thread_count = threads;
   launch.scratch = (uint32_t)state->scratch;
   launch.control = sim_bits(group, 22, 2) << CONTROL_ROUNDING_SHIFT;
   return (walk){s, launch, .width = 8u << simd};
}

void
intelsim_gpgpu_walker(intelsim_streamer *s)
{
   const uint32_t *dwords = s->dwords;
   if (dwords[1] >= s->state->descriptor_count)
      intelsim_refuse(s, "interface descriptor %u was not loaded", dwords[1]);
   const uint32_t *descriptor = s->state->descriptors[dwords[1]];
   walk w = begin_walk(s, descriptor);
   if (sim_bits(dwords[4], 0, 22) + 1 != w.launch.thread_count || dwords[14] != UINT32_MAX)
      intelsim_refuse(s, "needs one row of as many threads as the interface descriptor has");
   if (dwords[2] || sim_bits(descriptor[5], 0, 16))
      intelsim_refuse(s, "indirect data and offsets into the CURBE are not simulated");

   w.last_mask = dwords[13];
   w.common_registers = sim_bits(descriptor[7], 0, 8);
   w.own_registers = descriptor[5] >> 16;
   unsigned needed = (w.common_registers + w.launch.thread_count * w.own_registers) * REG_SIZE;
   if (w.common_registers + w.own_registers >= GRF_COUNT || needed > s->state->curbe_size)
      intelsim_refuse(s, "needs %u bytes of constants, and has %u", needed, s->state->curbe_size);
   memcpy(w.start, (uint32_t[]){dwords[5], dwords[8], dwords[11]}, sizeof(w.start));
   run_walk(&w, (uint32_t[]){dwords[7], dwords[10], dwords[12]});
}

void
intelsim_compute_walker(intelsim_streamer *s)
{
   const uint32_t *dwords = s->dwords;
   walk w = begin_walk(s, &dwords[18]);
   w.last_mask = dwords[5];
   w.indirect_data = dwords[3] & ~63u;
   w.local_ids = sim_bits(dwords[4], 29, 1) ? sim_bits(dwords[4], 26, 3) : 0;
   w.inline_data = sim_bits(dwords[4], 25, 1) ? &dwords[31] : NULL;
   if (sim_bits(dwords[0], 9, 1) || (w.local_ids && sim_bits(dwords[4], 19, 6)))
      intelsim_refuse(s, "partitions, and local ids in another order than XYZ, are not simulated");
   for (unsigned axis = 0; axis < 3; axis++) {
      w.start[axis] = dwords[10 + axis];
      w.local_size[axis] = sim_bits(dwords[6], 10 * axis, 10) + 1;
   }
   run_walk(&w, &dwords[7]);
   intelsim_post_sync(s, sim_bits(dwords[26], 0, 2), &dwords[27]);
}
