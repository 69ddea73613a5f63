/* Finds races: two accesses to the same bytes by different invocations, of which one writes and
 * one is not atomic, with nothing to order them. Whether they came out in the right order here
 * does not matter, and neither does running in step within a wave.
 *
 * Order is kept as single clocks, not vectors of them. That is exact for barriers. For atomics it
 * errs towards silence: a fence and then an atomic write publish the earlier accesses to anyone
 * who has made an atomic read, of whatever address.
 */
#include <stdlib.h>

#include "sim/check/debugger.h"

#define PAGE_CELLS 1024
#define PAGE_BUCKETS 8191 /* a prime, since buffers lie a power of two apart */
#define MAX_PAGES 32768
#define MAX_PARTIES (1u << 26)

typedef struct race_page {
   struct race_page *next;
   uint64_t index;
   race_cell cells[PAGE_CELLS];
} race_page;

/* An access that is being checked. */
typedef struct race_query {
   watch *w;
   const check_site *sites;
   race_access access;
   unsigned flags, subgroup_shift;
   uint32_t value;
} race_query;

void
race_note_barrier(watch *w)
{
   w->order.barrier = ++w->order.now;
   w->backlog.written = w->backlog.read = w->backlog.count = 0;
}

void
race_begin_group(watch *w)
{
   if (w->order.now > INT32_MAX)
      memset(&w->order, 0, sizeof(w->order));
   w->party = 0;
   w->has_turn = w->has_acquired = false;
   race_note_barrier(w);
}

void
race_note_subgroup_barrier(watch *w, const sim_probe *probe)
{
   race_order *order = &w->order;
   order->subgroups[probe->wave].barrier = ++order->now;
   FOR_PROBE_LANES (lane, probe) {
      order->invocations[watch_first_invocation(w, probe) + lane].acquired =
         order->subgroups[probe->wave].acquired;
   }
}

void
race_note_fence(watch *w, const sim_probe *probe, const check_site *site)
{
   race_order *order = &w->order;
   order->now++;
   if (site->flags & CHECK_DEVICE_FENCE)
      order->device_fence = order->now;
   FOR_PROBE_LANES (lane, probe)
      order->invocations[watch_first_invocation(w, probe) + lane].fence = order->now;
}

static void
note_atomic(watch *w, const sim_probe *probe, unsigned flags)
{
   race_order *order = &w->order;
   if (flags & CHECK_WRITES)
      order->subgroups[probe->wave].released = order->subgroups[probe->wave].barrier;
   if (flags & CHECK_READS)
      order->subgroups[probe->wave].acquired = order->now;
   FOR_PROBE_LANES (lane, probe) {
      unsigned invocation = watch_first_invocation(w, probe) + (unsigned)lane;
      if (flags & CHECK_WRITES)
         order->invocations[invocation].released = order->invocations[invocation].fence;
      if (flags & CHECK_READS)
         order->invocations[invocation].acquired = order->now;
   }
}

static ALWAYS_INLINE bool
is_ordered_in_group(const race_query *q, race_access old)
{
   const race_order *order = &q->w->order;
   if (old.clock < order->barrier || old.invocation == q->access.invocation)
      return true;

   unsigned subgroup = old.invocation >> q->subgroup_shift;
   if (subgroup == (unsigned)q->access.invocation >> q->subgroup_shift &&
       old.clock < order->subgroups[subgroup].barrier)
      return true;
   return order->invocations[q->access.invocation].acquired >= order->barrier &&
          (old.clock < order->invocations[old.invocation].released ||
           old.clock < order->subgroups[subgroup].released);
}

static bool
was_published(const race_query *q, race_access old)
{
   return q->w->has_acquired && old.clock < q->w->debugger->memory.parties[old.party].released;
}

/* What another workgroup wrote may lie in a cache, unless both accesses are coherent. */
static bool
is_ordered_across_groups(const race_query *q, race_access old)
{
   if (!old.party || q->w->debugger->memory.parties[old.party].launch != q->w->launch)
      return true;
   unsigned old_flags = q->sites[old.site].flags;
   bool must_see = (old_flags & CHECK_WRITES) && (q->flags & CHECK_READS);
   return was_published(q, old) && (!must_see || (old_flags & q->flags & CHECK_COHERENT));
}

static ALWAYS_INLINE bool
is_ordered(const race_query *q, race_access old)
{
   return old.party == q->access.party ? is_ordered_in_group(q, old)
                                       : is_ordered_across_groups(q, old);
}

static NOINLINE void
report(const race_query *q, race_access old)
{
   watch *w = q->w;
   report_actor earlier = report_own_actor(w, old.site, old.invocation);
   const char *why = "no barrier lies between them";
   if (old.party != q->access.party) {
      unsigned lane = w->shader->invocations ? 0 : old.invocation;
      earlier.id = w->debugger->memory.parties[old.party + lane].id;
      why = was_published(q, old) ? "they are not both coherent" : "nothing orders them";
   } else if (!w->shader->invocations) {
      why = "nothing orders them";
   }
   report_race(w, earlier, report_own_actor(w, q->access.site, q->access.invocation), why);
}

static ALWAYS_INLINE unsigned
distance(const race_query *q, race_access a, race_access b)
{
   if (a.party != b.party)
      return 2;
   return a.invocation >> q->subgroup_shift != b.invocation >> q->subgroup_shift;
}

/* Of accesses that are not ordered, the two kept are the farthest apart. Then whoever comes next,
 * and whatever barrier it has passed, one of them is likely to be out of its order if any is.
 */
static ALWAYS_INLINE void
remember(const race_query *q, race_access others[2])
{
   if (is_ordered(q, others[0]))
      others[0] = q->access;
   else if (is_ordered(q, others[1]) ||
            distance(q, others[0], q->access) > distance(q, others[0], others[1]))
      others[1] = q->access;
}

/* A loop around a compare-and-exchange starts with a plain read, and copes with any result. */
static ALWAYS_INLINE bool
conflicts(unsigned a, unsigned b)
{
   if (!((a | b) & CHECK_WRITES) || (a & b & CHECK_ATOMIC))
      return false;
   return !((a | b) & CHECK_COMPARES) || (a & b & CHECK_WRITES);
}

/* Plain writes of one value give the same result in any order, and are let pass. */
static ALWAYS_INLINE void
check_cell(const race_query *q, race_cell *cell)
{
   bool is_plain_write = (q->flags & (CHECK_WRITES | CHECK_ATOMIC)) == CHECK_WRITES;
   if (unlikely(!is_ordered(q, cell->write)) && !(is_plain_write && cell->value == q->value))
      report(q, cell->write);

   for (unsigned i = 0; i < 2; i++) {
      unsigned other = q->sites[cell->others[i].site].flags;
      if (conflicts(other, q->flags) && unlikely(!is_ordered(q, cell->others[i])))
         report(q, cell->others[i]);
   }

   if (is_plain_write) {
      cell->write = q->access;
      cell->value = q->value;
   } else {
      remember(q, cell->others);
   }
}

/* Workgroup memory's cells outlive shaders, so an old one's site may be beyond this table. */
static ALWAYS_INLINE void
check_shared_cell(const race_query *q, race_cell *cell)
{
   for (unsigned i = 0; i < 2; i++) {
      if (cell->others[i].clock < q->w->order.barrier)
         cell->others[i] = (race_access){0};
   }
   check_cell(q, cell);
}

static race_query
begin_query(watch *w, uint32_t site, uint32_t party)
{
   const check_shader *info = &w->shader->info;
   return (race_query){
      .w = w,
      .sites = info->sites,
      .access = {.clock = w->order.now, .party = party, .site = site},
      .flags = info->sites[site].flags,
      .subgroup_shift = util_log2(info->subgroup_size),
   };
}

/* `values` are those of a write, by lane; or NULL. */
static void
check_shared_lanes(watch *w, const shared_access *access, const uint32_t *values)
{
   race_query q = begin_query(w, access->site, 0);
   const unsigned shift = w->shader->shared_shift;
   const unsigned cells = access_bytes(&q.sites[access->site]) >> shift;
   q.access.clock = access->clock;
   FOR_PROBE_LANES (lane, access) {
      q.access.invocation = access->first_invocation + lane;
      q.value = values ? values[lane] : 0;
      for (unsigned i = 0; i < cells; i++)
         check_shared_cell(&q, &w->order.shared[(access->offsets[lane] >> shift) + i]);
   }
}

static void
catch_up(watch *w)
{
   race_backlog *backlog = &w->backlog;
   for (uint32_t i = 0; i < backlog->count; i++)
      check_shared_lanes(w, &backlog->reads[i], NULL);
   backlog->read = backlog->count = 0;
}

void
race_check_shared(watch *w, const sim_probe *probe, const shared_access *access)
{
   race_backlog *backlog = &w->backlog;
   unsigned flags = w->shader->info.sites[access->site].flags;
   unsigned shift = util_log2(w->shader->info.shared_size / 64 * 2 + 1);
   uint64_t parts =
      util_mask(((access->end - 1) >> shift) + 1) & ~util_mask(access->start >> shift);

   if (!(flags & (CHECK_WRITES | CHECK_ATOMIC)) && !(parts & backlog->written)) {
      if (backlog->count == MAX_DEFERRED_READS)
         catch_up(w);
      backlog->reads[backlog->count++] = *access;
      backlog->read |= parts;
      return;
   }

   if (flags & CHECK_WRITES) {
      if (parts & backlog->read)
         catch_up(w);
      backlog->written |= parts;
   }
   check_shared_lanes(w, access, probe->expected);
   if (flags & CHECK_ATOMIC)
      note_atomic(w, probe, flags);
}

void
race_forget_buffers(race_memory *memory)
{
   for (uint32_t i = 0; memory->num_pages && i < PAGE_BUCKETS; i++) {
      for (race_page *page; (page = memory->buckets[i]); memory->num_pages--) {
         memory->buckets[i] = page->next;
         free(page);
      }
   }
   free((void *)memory->buckets);
   free(memory->parties);
   memory->buckets = NULL;
   memory->parties = NULL;
   memory->num_parties = memory->party_capacity = 0;
   memory->generation++;
}

static void
run_out(race_memory *memory)
{
   if (!memory->has_run_out)
      sim_report("TEPUI_CHECK: there is no memory to follow all accesses to buffers");
   memory->has_run_out = true;
}

static race_page *
find_page(race_memory *memory, uint64_t index)
{
   race_page **bucket = &memory->buckets[index % PAGE_BUCKETS], *page = *bucket;
   while (page && page->index != index)
      page = page->next;
   if (page)
      return page;

   page = memory->num_pages < MAX_PAGES ? calloc(1, sizeof(*page)) : NULL;
   if (!page) {
      run_out(memory);
      return NULL;
   }
   page->index = index;
   page->next = *bucket;
   memory->num_pages++;
   return *bucket = page;
}

/* What other launches left is ignored, and dropped once it is much. Pixel waves of several draws
 * run at once, so one may find that it has to join again.
 */
static bool
join(watch *w, race_memory *memory)
{
   bool is_compute = w->shader->invocations;
   if (memory->launch != w->launch) {
      if (memory->num_pages > MAX_PAGES / 8 || memory->num_parties > MAX_PARTIES / 16)
         race_forget_buffers(memory);
      memory->launch = w->launch;
   }
   if (!memory->buckets)
      memory->buckets = (race_page **)calloc(PAGE_BUCKETS, sizeof(race_page *));

   uint32_t first = MAX2(memory->num_parties, 1);
   uint32_t end = first + (is_compute ? 1 : MAX_LANES);
   if (end > memory->party_capacity && end <= MAX_PARTIES) {
      race_party *grown = realloc(memory->parties, sizeof(race_party) * 2 * end);
      memory->parties = grown ? grown : memory->parties;
      memory->party_capacity = grown ? 2 * end : memory->party_capacity;
   }
   if (!memory->buckets || end > memory->party_capacity) {
      run_out(memory);
      return false;
   }
   memory->parties[first] = (race_party){w->launch, {w->id[0], w->id[1], w->id[2]}};
   memory->num_parties = end;
   w->party = first;
   w->generation = memory->generation;
   return true;
}

/* An earlier launch's site is in another shader's table. */
static void
check_device_cell(const race_query *q, race_cell *cell)
{
   const race_party *parties = q->w->debugger->memory.parties;
   for (unsigned i = 0; i < 2; i++) {
      if (cell->others[i].party && parties[cell->others[i].party].launch != q->w->launch)
         cell->others[i] = (race_access){0};
   }
   check_cell(q, cell);
}

static void
check_device_lanes(watch *w, race_memory *memory, const sim_probe *probe, uint32_t site)
{
   race_query q = begin_query(w, site, w->party);
   const unsigned shift = w->shader->device_shift;
   const unsigned cells = access_bytes(&q.sites[site]) >> shift;
   const uint64_t space = q.flags & CHECK_BY_ADDRESS ? UINT64_C(1) << CHECK_OPERAND_BITS : 0;
   race_page *page = NULL;
   FOR_PROBE_LANES (lane, probe) {
      unsigned invocation = watch_first_invocation(w, probe) + (unsigned)lane;
      uint64_t address = (probe->address[lane] & util_mask(CHECK_OPERAND_BITS)) | space;
      q.access.invocation = invocation;
      q.value = probe->expected[lane];
      if (!w->shader->invocations)
         memcpy(memory->parties[w->party + invocation].id, w->identities[invocation],
                sizeof(w->identities[0]));

      for (unsigned i = 0; i < cells; i++) {
         uint64_t cell = (address >> shift) + i;
         if (!page || page->index != cell / PAGE_CELLS)
            page = find_page(memory, cell / PAGE_CELLS);
         if (page)
            check_device_cell(&q, &page->cells[cell % PAGE_CELLS]);
      }
   }
}

void
race_check_device(watch *w, const sim_probe *probe, uint32_t site)
{
   race_memory *memory = &w->debugger->memory;
   unsigned flags = w->shader->info.sites[site].flags;

   /* The atomic itself will wait for earlier workgroups, and must be seen after theirs. */
   if ((flags & CHECK_ATOMIC) && !w->has_turn) {
      sim_pool_wait_for_turn(w->debugger->pool, w->worker);
      w->has_turn = true;
   }

   pthread_mutex_lock(&memory->lock);
   if ((w->party && w->generation == memory->generation) || join(w, memory)) {
      check_device_lanes(w, memory, probe, site);
      if ((flags & CHECK_ATOMIC) && (flags & CHECK_WRITES))
         memory->parties[w->party].released = w->order.device_fence;
   }
   pthread_mutex_unlock(&memory->lock);

   if (flags & CHECK_ATOMIC) {
      note_atomic(w, probe, flags);
      w->has_acquired |= (flags & CHECK_READS) != 0;
   }
}
