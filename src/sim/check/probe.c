/* Runs probes: counts who comes to a barrier, and keeps track of initialised workgroup memory. */
#include "sim/check/debugger.h"

/* Searching so many is quicker than looking at each lane. */
#define MAX_SEARCHED_BYTES 2048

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
track_lanes(watch *w, const sim_probe *probe, const shared_access *access, unsigned bytes)
{
   const check_site site = w->shader->info.sites[access->site];
   const uint64_t all_set = UINT64_C(0x0101010101010101) & util_mask(8 * bytes);
   const uint32_t origin = access->site >> CHECK_ORIGIN_BITS ? CHECK_NO_ORIGIN : access->site;
   for (unsigned component = 0; component < site.components; component++) {
      const uint32_t answer = site.components == 1 ? origin : 1u << component;
      FOR_PROBE_LANES (lane, access) {
         bool *flags = &w->is_initialized[access->offsets[lane] + component * bytes];
         uint64_t state = 0;
         memcpy(&state, flags, bytes);
         if (state != all_set)
            probe->result[lane] |= answer;
         if (!(site.flags & CHECK_WRITES))
            continue;
         if (probe->value[lane] >> CHECK_SITE_BITS >> component & 1)
            memset(flags, false, bytes);
         else if (site.flags & CHECK_REPLACES)
            memset(flags, true, bytes);
      }
   }
}

static void
track_initialization(watch *w, const sim_probe *probe, const shared_access *access)
{
   const check_site *site = &w->shader->info.sites[access->site];
   uint32_t span = access->end - access->start;
   if (!(site->flags & CHECK_WRITES) && span <= MAX_SEARCHED_BYTES &&
       !memchr(&w->is_initialized[access->start], false, span))
      return;
   switch (site->component_bytes) {
   case 1: track_lanes(w, probe, access, 1); break;
   case 2: track_lanes(w, probe, access, 2); break;
   case 4: track_lanes(w, probe, access, 4); break;
   case 8: track_lanes(w, probe, access, 8); break;
   default: break;
   }
}

static ALWAYS_INLINE void
gather_all(shared_access *restrict access, const uint64_t *restrict address, uint32_t constant,
           unsigned count)
{
   uint32_t least = UINT32_MAX, most = 0;
   for (unsigned lane = 0; lane < count; lane++) {
      uint32_t offset = access->offsets[lane] = (uint32_t)address[lane] + constant;
      least = MIN2(least, offset);
      most = MAX2(most, offset);
   }
   access->start = least;
   access->end = most;
}

/* Leaves out the lanes that stray beyond workgroup memory. */
VECTORISED static void
gather_offsets(shared_access *access, const sim_probe *probe, uint32_t constant, uint32_t last)
{
   access->end = UINT32_MAX;
   if (probe->lanes == UINT32_MAX)
      gather_all(access, probe->address, constant, PROBE_LANES);
   else if (probe->lanes == UINT16_MAX)
      gather_all(access, probe->address, constant, PROBE_LANES / 2);
   access->lanes = probe->lanes;
   if (access->end <= last)
      return;

   access->start = UINT32_MAX;
   access->end = 0;
   FOR_PROBE_LANES (lane, probe) {
      uint32_t offset = access->offsets[lane] = (uint32_t)probe->address[lane] + constant;
      if (offset > last) {
         access->lanes &= ~(1u << lane);
      } else {
         access->start = MIN2(access->start, offset);
         access->end = MAX2(access->end, offset);
      }
   }
}

static void
access_shared(watch *w, const sim_probe *probe, uint32_t number)
{
   const check_shader *info = &w->shader->info;
   const check_site *site = &info->sites[number];
   if (!access_bytes(site) || access_bytes(site) > info->shared_size)
      return;

   shared_access access;
   access.site = number;
   access.clock = w->order.now;
   access.first_invocation = watch_first_invocation(w, probe);
   uint32_t constant =
      site->flags & CHECK_WRITES ? 0 : probe->expected[__builtin_ctz(probe->lanes)];
   gather_offsets(&access, probe, constant, info->shared_size - access_bytes(site));
   access.end += access_bytes(site);
   if (access.lanes && (info->checks & CHECK_RACES))
      race_check_shared(w, probe, &access);
   if (access.lanes && (info->checks & CHECK_UNINITIALIZED))
      track_initialization(w, probe, &access);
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
   if (probe->lanes & (probe->lanes + 1)) {
      FOR_PROBE_LANES (lane, probe)
         probe->result[lane] = 0;
   } else {
      memset(probe->result, 0, (util_log2(probe->lanes) + 1) * sizeof(*probe->result));
   }
   unsigned limit = w->shader->invocations ? w->shader->invocations : MAX_LANES;
   if (!info->num_sites || watch_first_invocation(w, probe) + util_log2(probe->lanes) >= limit)
      return;
   if (w->num_arrived && has_arrived(w, probe))
      sim_watch_settle(base);

   uint32_t number = site_number(w, probe->value[__builtin_ctz(probe->lanes)]);
   const check_site *site = &info->sites[number];
   switch (site->event) {
   case CHECK_EVENT_NONE: break;
   case CHECK_EVENT_SHARED_ACCESS: access_shared(w, probe, number); break;
   case CHECK_EVENT_DEVICE_ACCESS: race_check_device(w, probe, number); break;
   case CHECK_EVENT_FENCE: race_note_fence(w, probe, site); break;
   case CHECK_EVENT_BARRIER: arrive(w, probe, number); break;
   case CHECK_EVENT_SUBGROUP_BARRIER: race_note_subgroup_barrier(w, probe); break;
   case CHECK_EVENT_IDENTITY: note_identities(w, probe); break;
   default: report_faults(w, probe, number); break;
   }
}
