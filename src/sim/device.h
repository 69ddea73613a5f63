/* An open render node: the part of a kernel driver that every vendor has.
 *
 * Jobs run on one thread in the order of submission. A job can only depend on earlier ones, so
 * that order satisfies every dependency, and a fence is just a job's number: it has signalled once
 * `finished` reaches it. Fence 0 has always signalled.
 */
#pragma once

#include <stdatomic.h>
#include <sys/types.h>

#include "sim/check/watch.h"
#include "sim/handles.h"
#include "sim/host.h"
#include "sim/memory.h"
#include "sim/pool.h"
#include "sim/sim.h"

typedef struct sim_device sim_device;

/* A vendor's job starts with this. */
typedef struct sim_job {
   struct sim_job *next;
   void (*run)(sim_device *device, struct sim_job *job);    /* without the lock */
   void (*retire)(sim_device *device, struct sim_job *job); /* with it; frees the job */
} sim_job;

typedef struct sim_gpu {
   sim_gpu_identity identity;
   uint8_t pci_revision;
   const char *driver_name, *driver_description;
   int driver_major, driver_minor;

   /* Makes and frees sim_device::vendor. */
   void *(*create)(void);
   void (*destroy)(void *vendor);
   /* Called with the lock held. Returns 0 or a negative errno; ENOTTY for an unknown request. */
   int (*ioctl)(sim_device *device, int fd, unsigned long request, void *argument);
} sim_gpu;

struct sim_device {
   sim_device *next;
   const sim_gpu *gpu;
   void *vendor;
   uint64_t file_system, inode; /* these recognise duplicates of the descriptor */
   pid_t owner;                 /* a forked child shares the memory, and must not free it */
   bool preloaded;              /* opened through the shim */

   pthread_mutex_t lock;
   pthread_cond_t changed; /* a job was added or finished, or a syncobj got a fence */

   sim_heap heap;
   sim_vm vm;
   sim_handles bos, syncobjs;

   pthread_t thread;
   bool thread_started;
   atomic_bool closing;
   sim_job *first_job, *last_job;
   uint64_t submitted, finished;
   sim_pool *pool;
   sim_debugger *debugger; /* NULL unless shaders are checked or profiled */
};

/* NULL if this build does not simulate `target`. */
const sim_gpu *sim_gpu_by_target(const char *target);

/* Returns a descriptor, or -1 with errno set. */
int sim_device_open(const sim_gpu *gpu, bool preloaded);
/* NULL if the descriptor is something else. */
sim_device *sim_device_of_fd(int fd);
/* As ioctl(2). */
int sim_device_ioctl(sim_device *device, int fd, unsigned long request, void *argument);
/* Call after closing a descriptor of the device. Destroys it if that was the last. */
void sim_device_descriptor_closed(sim_device *device);

/* The rest need the lock. Deadlines are on the clock of sim_now_ns; negative means never. */

/* Starts the job thread if need be. Once this has succeeded, sim_queue_submit cannot fail. */
bool sim_queue_start(sim_device *device);
/* Returns the job's fence, which is `submitted` + 1. */
uint64_t sim_queue_submit(sim_device *device, sim_job *job);
/* These return false once the deadline has passed. */
bool sim_queue_wait_for_change(sim_device *device, int64_t deadline);
bool sim_queue_wait(sim_device *device, uint64_t fence, int64_t deadline);
/* Runs the jobs that are left. Takes the lock itself. */
void sim_queue_stop(sim_device *device);
