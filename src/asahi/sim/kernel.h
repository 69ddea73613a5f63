/* What the simulated asahi kernel driver remembers. The device's lock guards it. */
#pragma once

#include "asahi/sim/launch.h"
#include "asahi/sim/uapi.h"

#define AGXSIM_MAX_COMMANDS 64
#define AGXSIM_MAX_ATTACHMENTS 16

typedef struct agxsim_queue {
   uint64_t usc_base;
   uint32_t references;
   bool lost;
} agxsim_queue;

/* A range of a buffer that takes timestamps. It holds a reference to the buffer. */
typedef struct agxsim_object {
   sim_bo *bo;
   uint64_t offset, size;
} agxsim_object;

typedef struct agxsim_kernel {
   uint32_t vm, last_vm; /* the one address space, or 0 */
   uint64_t kernel_start, kernel_end;
   uint64_t object_bytes; /* of the firmware's addresses that timestamp buffers take */
   sim_handles queues, objects;
   agxsim_engine engine; /* belongs to the job thread */
} agxsim_kernel;

void agxsim_queue_release(void *queue);

/* Structures may grow: a short one is padded with zeros, and a long one must end in them. */
bool agxsim_read_structure(void *to, size_t size, const void *from, size_t given);

int agxsim_ioctl_submit(sim_device *device, void *argument);
