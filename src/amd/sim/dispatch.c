/* A worker runs one workgroup at a time. Its waves take turns, each until it ends, reaches a
 * barrier or has run a slice of instructions, so that a wave may spin on another.
 */
#include "amd/sim/dispatch.h"

#include <stdarg.h>
#include <stdio.h>

#include "amd/sim/launch.h"

#define MAX_INVOCATIONS 1024
#define COMPUTE_USER_SGPRS 16
#define MAX_WORKGROUPS (UINT64_C(1) << 48)

enum {
   INITIATOR_ENABLE = 1 << 0,
   INITIATOR_PARTIAL_GROUPS = 1 << 1,
   INITIATOR_START_AT_ZERO = 1 << 2,
   INITIATOR_SIZE_IN_THREADS = 1 << 5,
   INITIATOR_ORDER_MODE = 1 << 6,
   INITIATOR_TUNNEL = 1 << 13,
   INITIATOR_WAVE32 = 1 << 15,
   INITIATOR_KNOWN = INITIATOR_ENABLE | INITIATOR_PARTIAL_GROUPS | INITIATOR_START_AT_ZERO |
                     INITIATOR_SIZE_IN_THREADS | INITIATOR_ORDER_MODE | INITIATOR_TUNNEL |
                     INITIATOR_WAVE32,
};

#define RSRC1_REFUSED (1u << 20 | 1u << 26)              /* PRIV, FP16_OVFL */
#define RSRC2_REFUSED (1u << 6 | 3u << 13 | 0x7fu << 24) /* traps and exceptions */

typedef struct dispatch {
   amdsim_submission *submission;
   const amdsim_registers *registers;
   amdsim_launch launch;
   uint32_t rsrc1, rsrc2;
   unsigned wave_size;

   uint32_t start[3], count[3];
   uint32_t full_size[3], last_size[3]; /* of a workgroup, and of the last one along an axis */
   unsigned waves_per_group, max_workers;
} dispatch;

PRINTFLIKE(2, 3) static bool refuse(const dispatch *d, const char *format, ...)
{
   char *message = d->submission->fault;
   int length = snprintf(message, SIM_MESSAGE_SIZE, "dispatch: ");
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(message + length, SIM_MESSAGE_SIZE - (size_t)length, format, arguments);
   va_end(arguments);
   return false;
}

static bool
need_register(const dispatch *d, uint32_t address, const char *name, uint32_t *value)
{
   return amdsim_register_read(d->registers, address, value) ||
          refuse(d, "%s (0x%x) was not written in this submission", name, address);
}

static bool
read_program(dispatch *d)
{
   uint32_t low = 0, high = 0, rsrc3 = 0;
   if (!need_register(d, COMPUTE_PGM_LO, "COMPUTE_PGM_LO", &low) ||
       !need_register(d, COMPUTE_PGM_HI, "COMPUTE_PGM_HI", &high) ||
       !need_register(d, COMPUTE_PGM_RSRC1, "COMPUTE_PGM_RSRC1", &d->rsrc1) ||
       !need_register(d, COMPUTE_PGM_RSRC2, "COMPUTE_PGM_RSRC2", &d->rsrc2))
      return false;
   amdsim_register_read(d->registers, COMPUTE_PGM_RSRC3, &rsrc3);

   amdsim_launch *launch = &d->launch;
   amdsim_launch_init(launch, d->submission, STAGE_COMPUTE, d->wave_size, d->rsrc1);
   launch->user_sgprs = sim_bits(d->rsrc2, 1, 5);
   for (unsigned i = 0; i < COMPUTE_USER_SGPRS; i++) {
      launch->user_data[i] = POISON_SGPR;
      amdsim_register_read(d->registers, COMPUTE_USER_DATA_0 + 4 * i, &launch->user_data[i]);
   }
   uint32_t borders[2] = {0};
   amdsim_register_read(d->registers, TA_CS_BC_BASE_ADDR, &borders[0]);
   amdsim_register_read(d->registers, TA_CS_BC_BASE_ADDR + 4, &borders[1]);
   launch->border_colors = (borders[0] | (uint64_t)borders[1] << 32) << 8;

   launch->entry = sim_address((low | (uint64_t)high << 32) << 8);
   launch->vgprs += d->wave_size == 32 ? 0 : sim_bits(rsrc3, 0, 4) * 8;
   launch->spans_two_cus = sim_bits(d->rsrc1, 29, 1);
   launch->lds_size = sim_bits(d->rsrc2, 15, 9) * 512;

   if ((d->rsrc1 & RSRC1_REFUSED) || (d->rsrc2 & RSRC2_REFUSED))
      return refuse(d, "RSRC1 0x%08x or RSRC2 0x%08x has a mode that is not simulated", d->rsrc1,
                    d->rsrc2);
   if (launch->vgprs > MAX_VGPRS)
      return refuse(d, "%u VGPRs are more than a wave can have", launch->vgprs);
   if (launch->lds_size > MAX_LDS_SIZE)
      return refuse(d, "%u bytes of LDS are more than a workgroup can have", launch->lds_size);
   if (launch->user_sgprs > COMPUTE_USER_SGPRS)
      return refuse(d, "%u user SGPRs are more than there are", launch->user_sgprs);
   return true;
}

/* The packet's size is where the range of workgroups ends, not how long it is. */
static bool
read_axis(dispatch *d, unsigned axis, uint32_t end, uint32_t initiator)
{
   uint32_t threads = 0;
   if (!need_register(d, COMPUTE_NUM_THREAD_X + 4 * axis, "COMPUTE_NUM_THREAD", &threads) ||
       (!(initiator & INITIATOR_START_AT_ZERO) &&
        !need_register(d, COMPUTE_START_X + 4 * axis, "COMPUTE_START", &d->start[axis])))
      return false;

   uint32_t full = sim_bits(threads, 0, 16), last = 0;
   if (initiator & INITIATOR_PARTIAL_GROUPS)
      last = sim_bits(threads, 16, 16);
   if (!full || last > full)
      return refuse(d, "COMPUTE_NUM_THREAD_%c is 0x%x", 'X' + axis, threads);
   if (initiator & INITIATOR_SIZE_IN_THREADS) {
      last = end % full;
      end = end / full + (last != 0);
   }
   d->full_size[axis] = full;
   d->last_size[axis] = last ? last : full;
   d->count[axis] = end > d->start[axis] ? end - d->start[axis] : 0;
   return true;
}

/* Each wave that can be running has a slot of its own in the scratch ring. */
static bool
read_scratch(dispatch *d)
{
   uint32_t ring = 0;
   if (sim_bits(d->rsrc2, 0, 1))
      amdsim_register_read(d->registers, COMPUTE_TMPRING_SIZE, &ring);
   d->launch.scratch_size = sim_bits(ring, 12, 13) * 1024;
   d->max_workers =
      d->launch.scratch_size ? sim_bits(ring, 0, 12) / d->waves_per_group : UINT32_MAX;
   return d->max_workers || refuse(d, "the scratch ring holds %u waves, but a workgroup has %u",
                                   sim_bits(ring, 0, 12), d->waves_per_group);
}

static bool
read_state(dispatch *d, const uint32_t size[3], uint32_t initiator)
{
   if (!(initiator & INITIATOR_ENABLE) || (initiator & ~INITIATOR_KNOWN))
      return refuse(d, "initiator 0x%x is not simulated", initiator);
   d->wave_size = initiator & INITIATOR_WAVE32 ? 32 : 64;

   uint64_t invocations = 1;
   for (unsigned axis = 0; axis < 3; axis++) {
      if (!read_axis(d, axis, size[axis], initiator))
         return false;
      invocations *= d->full_size[axis];
   }
   if (invocations > MAX_INVOCATIONS)
      return refuse(d, "a workgroup cannot have %" PRIu64 " invocations", invocations);
   d->waves_per_group = DIV_ROUND_UP((unsigned)invocations, d->wave_size);
   return read_program(d) && read_scratch(d);
}

static void
set_initial_sgprs(const dispatch *d, amdsim_wave *wave)
{
   const amdsim_group *group = wave->group;
   unsigned next = d->launch.user_sgprs;
   for (unsigned axis = 0; axis < 3; axis++) {
      if (sim_bits(d->rsrc2, 7 + axis, 1))
         wave->sgprs[next++] = group->id[axis];
   }
   /* The wave's index is there twice: as its ordered append term, and in a field of its own. */
   if (sim_bits(d->rsrc2, 10, 1)) {
      wave->sgprs[next++] =
         group->wave_count | wave->index << 6 | wave->index << 20 | (wave->index ? 0 : 1u << 31);
   }
   if (sim_bits(d->rsrc2, 0, 1))
      wave->sgprs[next] = wave->scratch_offset;
}

static void
start_wave(const dispatch *d, amdsim_group *group, unsigned index, const uint32_t size[3])
{
   unsigned first = index * d->wave_size, axes = MIN2(sim_bits(d->rsrc2, 11, 2) + 1, 3);
   unsigned lanes = MIN2(size[0] * size[1] * size[2] - first, d->wave_size);
   amdsim_wave *wave =
      amdsim_start_wave(group, index, group->worker * d->waves_per_group + index, util_mask(lanes));
   set_initial_sgprs(d, wave);

   uint32_t id[3] = {first % size[0], first / size[0] % size[1], first / size[0] / size[1]};
   for (unsigned lane = 0; lane < lanes; lane++) {
      for (unsigned axis = 0; axis < axes; axis++)
         wave->vgprs[axis][lane / ROW_LANES][lane % ROW_LANES] = id[axis];
      for (unsigned axis = 0; axis < 3 && ++id[axis] == size[axis]; axis++)
         id[axis] = 0;
   }
}

static void
start_group(const dispatch *d, amdsim_group *group, uint64_t index)
{
   uint32_t size[3];
   for (unsigned axis = 0; axis < 3; axis++) {
      uint32_t position = (uint32_t)(index % d->count[axis]);
      index /= d->count[axis];
      group->id[axis] = d->start[axis] + position;
      size[axis] = position + 1 == d->count[axis] ? d->last_size[axis] : d->full_size[axis];
   }
   unsigned invocations = size[0] * size[1] * size[2];

   group->wave_count = DIV_ROUND_UP(invocations, d->launch.wave_size);
   group->statistics.invocations += invocations;
   amdsim_fill(group->lds, d->launch.lds_size / 4, POISON_LDS);
   for (unsigned i = 0; i < group->wave_count; i++)
      start_wave(d, group, i, size);
}

/* A barrier waits only for waves that have not ended. */
static void
run_waves(amdsim_group *group)
{
   for (;;) {
      bool running = false, waiting = false;
      for (unsigned i = 0; i < group->wave_count; i++) {
         amdsim_wave_run(&group->waves[i], AMDSIM_SLICE);
         running |= group->waves[i].state == WAVE_RUNNING;
         waiting |= group->waves[i].state == WAVE_AT_BARRIER;
      }
      if (!running && group->watch)
         sim_watch_settle(group->watch);
      if (running ? sim_pool_abandoned(group->launch.pool, group->worker) : !waiting)
         return;
      for (unsigned i = 0; !running && i < group->wave_count; i++) {
         if (group->waves[i].state == WAVE_AT_BARRIER)
            group->waves[i].state = WAVE_RUNNING;
      }
   }
}

static bool
run_guarded(amdsim_group *group)
{
   if (setjmp(group->on_fault))
      return false;
   run_waves(group);
   return true;
}

static bool
run_group(void *context, unsigned worker, uint64_t index)
{
   const dispatch *d = context;
   amdsim_group *group = amdsim_begin_group(d->submission->engine, worker, &d->launch);
   if (!group)
      return false;
   start_group(d, group, index);
   return run_guarded(group);
}

bool
amdsim_dispatch(amdsim_submission *submission, const amdsim_registers *registers,
                const uint32_t size[3], uint32_t initiator)
{
   amdsim_engine *engine = submission->engine;
   dispatch d = {.submission = submission, .registers = registers};
   if (!read_state(&d, size, initiator))
      return false;

   uint64_t count = (uint64_t)d.count[0] * d.count[1];
   if (d.count[2] && count > MAX_WORKGROUPS / d.count[2])
      return refuse(&d, "hang: %u x %u x %u workgroups", d.count[0], d.count[1], d.count[2]);
   int failed = sim_pool_run(d.launch.pool, d.max_workers, count * d.count[2], run_group, &d);

   submission->statistics.dispatches++;
   amdsim_collect_statistics(submission);
   if (failed < 0)
      return true;
   if (!engine->groups[failed])
      return refuse(&d, "the host is out of memory");
   memcpy(submission->fault, engine->groups[failed]->fault, sizeof(submission->fault));
   return false;
}
