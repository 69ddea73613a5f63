/* What the files of the checker share. */
#pragma once

#include "sim/check/watch.h"
#include "sim/device.h"

#define MAX_INVOCATIONS 1024
#define MAX_SUBGROUPS 128
#define MAX_LANES 64
#define MAX_SHARED_BYTES 65536
#define MAX_COMPONENTS 4
#define PROBE_LANES 32
#define RECENT_REPORTS 64
#define MAX_DEFERRED_READS 8192

#define FOR_PROBE_LANES(lane, probe)                                                               \
   for (uint64_t left_ = (probe)->lanes, lane; left_ && (lane = util_take_bit(&left_), true);)

typedef struct watched_shader {
   struct watched_shader *next;
   check_shader info;
   uint64_t number;      /* from 1, and never reused */
   uint32_t invocations; /* of a workgroup; 0 outside compute */
   /* The logarithms of the smallest accesses, which are the units that races are looked for in. */
   unsigned shared_shift, device_shift;
   sim_tally *tallies[SIM_MAX_WORKERS];
} watched_shader;

/* An access to memory. `clock` is its worker's, which each barrier and fence moves on. */
typedef struct race_access {
   uint32_t clock; /* 0 for no access */
   uint32_t party; /* an index in race_memory.parties; 0 in workgroup memory */
   unsigned site : CHECK_SITE_BITS;
   unsigned invocation : 32 - CHECK_SITE_BITS;
} race_access;

/* What has happened to a unit of memory: the last plain write, and two of the reads and atomics. */
typedef struct race_cell {
   race_access write, others[2];
   uint32_t value; /* a hash of what was written */
} race_cell;

/* A workgroup that has touched a buffer. A vertex or pixel wave has one for each lane in a row. */
typedef struct race_party {
   uint64_t launch;
   uint32_t id[3];
   uint32_t released; /* accesses before this clock have been published to other workgroups */
} race_party;

/* The cells of buffers. */
typedef struct race_memory {
   pthread_mutex_t lock;
   struct race_page **buckets;
   uint32_t num_pages;
   race_party *parties;
   uint32_t num_parties, party_capacity;
   uint64_t launch;     /* the last to join */
   uint32_t generation; /* how often all was forgotten */
   bool has_run_out;
} race_memory;

/* The lanes of one probe in workgroup memory. */
typedef struct shared_access {
   uint32_t site, clock, first_invocation, lanes;
   uint32_t start, end; /* of all the bytes that they touch */
   uint32_t offsets[PROBE_LANES];
} shared_access;

/* Since the last barrier. Most reads meet no write before the next, and need never be looked at.
 * A mask has a bit for each 64th of workgroup memory.
 */
typedef struct race_backlog {
   uint64_t written, read;
   uint32_t count;
   shared_access reads[MAX_DEFERRED_READS];
} race_backlog;

/* Each field is a clock: what came before it is ordered, fenced or published. Values that an
 * earlier workgroup left are before `barrier`, and so mean nothing.
 */
typedef struct race_order {
   uint32_t now, barrier, device_fence;
   struct {
      uint32_t barrier, released, acquired;
   } subgroups[MAX_SUBGROUPS];
   struct {
      uint32_t fence, released, acquired;
   } invocations[MAX_INVOCATIONS];
   race_cell shared[MAX_SHARED_BYTES];
} race_order;

typedef struct watch {
   sim_watch base;
   sim_debugger *debugger;
   const watched_shader *shader;
   unsigned worker;
   uint64_t launch;
   const uint32_t *id;
   uint32_t identities[MAX_LANES][3]; /* outside compute */

   /* The barrier that invocations are gathering at. */
   uint32_t barrier_site, num_arrived;
   bool arrived[MAX_INVOCATIONS];

   uint32_t party, generation; /* the party is 0 until it touches a buffer */
   bool has_turn, has_acquired;
   race_order order;
   race_backlog backlog;

   bool is_initialized[MAX_SHARED_BYTES];
   uint64_t recent_shader, recent_reports[RECENT_REPORTS];
} watch;

struct sim_debugger {
   uint32_t checks;
   sim_pool *pool;
   char *log_path, *profile_path;
   watch *watches[SIM_MAX_WORKERS];
   race_memory memory;

   pthread_mutex_t lock; /* guards the rest */
   watched_shader *shaders;
   uint64_t shaders_added;
   struct reported_place *reported;
};

/* The index in its workgroup of the probe's lane 0. */
static inline unsigned
watch_first_invocation(const watch *w, const sim_probe *probe)
{
   return probe->wave * w->shader->info.subgroup_size + probe->first_lane;
}

static inline unsigned
access_bytes(const check_site *site)
{
   return (unsigned)site->components * site->component_bytes;
}

/* races.c */
void race_begin_group(watch *w);
void race_note_barrier(watch *w);
void race_note_subgroup_barrier(watch *w, const sim_probe *probe);
void race_note_fence(watch *w, const sim_probe *probe, const check_site *site);
void race_check_shared(watch *w, const sim_probe *probe, const shared_access *access);
void race_check_device(watch *w, const sim_probe *probe, uint32_t site);
void race_forget_buffers(race_memory *memory);

/* report.c */
typedef struct report_actor {
   uint32_t site, invocation;
   const uint32_t *id; /* its workgroup, its vertex and instance, or its pixel */
} report_actor;

report_actor report_own_actor(const watch *w, uint32_t site, unsigned invocation);
void report_race(watch *w, report_actor earlier, report_actor later, const char *why);
/* For the events from CHECK_EVENT_BAD_INDEX on. */
void report_fault(watch *w, report_actor actor, uint32_t first, uint32_t second);
/* `absent` is an invocation that did not come to the barrier at its site. */
void report_barrier(watch *w, report_actor absent, unsigned arrived);
void report_profile(sim_debugger *debugger, const watched_shader *shader);
void report_finish(sim_debugger *debugger);
