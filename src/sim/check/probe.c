/* Runs probes: counts who comes to a barrier, and keeps track of initialised workgroup memory. */
#include "sim/check/debugger.h"

static uint32_t
site_number(const watch *w, uint32_t value)
{
   uint32_t site = value & (uint32_t)util_mask(CHECK_SITE_BITS);
   return site < w->shader->info.num_sites ? site : 0;
}

void
sim_watch_settle(sim_watch *base)
{
   watch *w = (watch *)base;
   if (!w->num_arrived)
      return;

   if (w->num_arrived < w->shader->invocations && (w->debugger->checks & CHECK_BARRIERS)) {
      unsigned absent = 0;
      while (w->arrived[absent])
         absent++;
      report_barrier(w, report_own_actor(w, w->barrier_site, absent), w->num_arrived);
   }
   w->num_arrived = 0;
   memset(w->arrived, 0, w->shader->invocations);
   race_note_barrier(w);
}

/* A back end may drop the barrier of a workgroup that is one wave, and lanes may skip one that
 * their wave runs. So a barrier is over when all have come, or when one that has come goes on.
 */
static void
arrive(watch *w, const sim_probe *probe, uint32_t site)
{
   if (site != w->barrier_site)
      sim_watch_settle(&w->base);
   w->barrier_site = site;
   FOR_PROBE_LANES (lane, probe) {
      w->arrived[watch_first_invocation(w, probe) + lane] = true;
      w->num_arrived++;
   }
   if (w->num_arrived == w->shader->invocations)
      sim_watch_settle(&w->base);
}

static bool
has_arrived(const watch *w, const sim_probe *probe)
{
   bool any = false;
   FOR_PROBE_LANES (lane, probe)
      any |= w->arrived[watch_first_invocation(w, probe) + lane];
   return any;
}

static ALWAYS_INLINE void
track_lanes(watch *w, const sim_probe *probe, const check_site *site, unsigned bytes)
{
   const uint64_t all_set = UINT64_C(0x0101010101010101) & util_mask(8 * bytes);
   const uint64_t size = w->shader->info.shared_size;
   const unsigned flags = site->flags;
   for (uint64_t components = site->components; components;) {
      unsigned component = util_take_bit(&components);
      FOR_PROBE_LANES (lane, probe) {
         uint64_t offset = (uint32_t)probe->address[lane] + (uint64_t)component * bytes, state = 0;
         if (offset + bytes > size)
            continue;
         memcpy(&state, &w->is_initialized[offset], bytes);
         probe->result[lane] |= (uint32_t)(state != all_set) << component;
         if (!(flags & CHECK_WRITES))
            continue;
         if (probe->value[lane] >> CHECK_SITE_BITS >> component & 1)
            memset(&w->is_initialized[offset], false, bytes);
         else if (flags & CHECK_REPLACES)
            memset(&w->is_initialized[offset], true, bytes);
      }
   }
}

static void
track_initialization(watch *w, const sim_probe *probe, const check_site *site)
{
   switch (site->component_bytes) {
   case 1: track_lanes(w, probe, site, 1); break;
   case 2: track_lanes(w, probe, site, 2); break;
   case 4: track_lanes(w, probe, site, 4); break;
   default: track_lanes(w, probe, site, 8); break;
   }
}

static void
note_identities(watch *w, const sim_probe *probe)
{
   FOR_PROBE_LANES (lane, probe) {
      uint32_t *identity = w->identities[probe->first_lane + lane];
      identity[0] = (uint32_t)probe->address[lane];
      identity[1] = probe->expected[lane];
   }
}

static void
report_faults(watch *w, const sim_probe *probe, uint32_t site)
{
   FOR_PROBE_LANES (lane, probe) {
      report_actor actor =
         report_own_actor(w, site, watch_first_invocation(w, probe) + (unsigned)lane);
      report_fault(w, actor, (uint32_t)probe->address[lane], probe->expected[lane]);
   }
}

void
sim_watch_probe(sim_watch *base, const sim_probe *probe)
{
   watch *w = (watch *)base;
   const check_shader *info = &w->shader->info;
   FOR_PROBE_LANES (lane, probe)
      probe->result[lane] = 0;
   unsigned limit = w->shader->invocations ? w->shader->invocations : MAX_LANES;
   if (!info->num_sites || watch_first_invocation(w, probe) + util_log2(probe->lanes) >= limit)
      return;
   if (w->num_arrived && has_arrived(w, probe))
      sim_watch_settle(base);

   uint32_t number = site_number(w, probe->value[__builtin_ctz(probe->lanes)]);
   const check_site *site = &info->sites[number];
   switch (site->event) {
   case CHECK_EVENT_NONE: break;
   case CHECK_EVENT_SHARED_ACCESS:
      if (info->checks & CHECK_RACES)
         race_check_shared(w, probe, number);
      if (info->checks & CHECK_UNINITIALIZED)
         track_initialization(w, probe, site);
      break;
   case CHECK_EVENT_DEVICE_ACCESS: race_check_device(w, probe, number); break;
   case CHECK_EVENT_FENCE: race_note_fence(w, probe, site); break;
   case CHECK_EVENT_BARRIER: arrive(w, probe, number); break;
   case CHECK_EVENT_SUBGROUP_BARRIER: race_note_subgroup_barrier(w, probe); break;
   case CHECK_EVENT_IDENTITY: note_identities(w, probe); break;
   default: report_faults(w, probe, number); break;
   }
}
