/* The least that a driver must do to use the simulated asahi device. Failures give -errno. */
#pragma once

#include <errno.h>

#include "asahi/sim/uapi.h"
#include "sim/sim.h"
#include "util/macros.h"

#define G13_USC_BASE (UINT64_C(1) << 32)
#define G13_KERNEL_START UINT64_C(0x7000000000)
#define G13_KERNEL_END UINT64_C(0x7800000000)
#define G13_READ_WRITE (ASAHI_BIND_READ | ASAHI_BIND_WRITE)

#define G13_CALL(fd, number, argument)                                                             \
   g13_ioctl(fd, DRM_IOWR(DRM_COMMAND_BASE + (number), __typeof__(*(argument))), argument)

typedef struct g13_client {
   int fd;
   uint32_t vm, queue;
} g13_client;

typedef struct g13_buffer {
   uint32_t handle;
   uint8_t *bytes;
} g13_buffer;

typedef struct g13_command {
   asahi_command_header header;
   asahi_compute compute;
} g13_command;

static inline int
g13_ioctl(int fd, unsigned long request, void *argument)
{
   return sim_drm_ops.ioctl(fd, request, argument) ? -errno : 0;
}

/* The queue is 0 if anything failed. */
static inline g13_client
g13_open(void)
{
   int fd = sim_drm_ops.open("g13");
   asahi_vm_create vm = {G13_KERNEL_START, G13_KERNEL_END};
   G13_CALL(fd, ASAHI_VM_CREATE, &vm);
   asahi_queue_create queue = {.vm = vm.vm, .usc_base = G13_USC_BASE};
   G13_CALL(fd, ASAHI_QUEUE_CREATE, &queue);
   return (g13_client){fd, vm.vm, queue.queue};
}

static inline g13_buffer
g13_create_buffer(g13_client client, size_t size)
{
   asahi_gem_create create = {.size = size};
   G13_CALL(client.fd, ASAHI_GEM_CREATE, &create);
   asahi_mmap_offset map = {.handle = create.handle};
   if (G13_CALL(client.fd, ASAHI_GEM_MMAP_OFFSET, &map))
      return (g13_buffer){0};
   return (g13_buffer){create.handle, sim_drm_ops.mmap(client.fd, map.offset, size)};
}

static inline int
g13_bind(g13_client client, asahi_bind bind)
{
   asahi_vm_bind request = {client.vm, 1, sizeof(bind), 0, (uintptr_t)&bind};
   return G13_CALL(client.fd, ASAHI_VM_BIND, &request);
}

/* Returns the name of the buffer's first page as a place for timestamps, or 0. */
static inline uint32_t
g13_bind_timestamps(g13_client client, g13_buffer buffer)
{
   asahi_bind_object request = {
      .flags = ASAHI_OBJECT_TIMESTAMPS, .handle = buffer.handle, .size = ASAHI_PAGE_SIZE};
   G13_CALL(client.fd, ASAHI_GEM_BIND_OBJECT, &request);
   return request.object;
}

static inline g13_command
g13_compute(uint64_t stream, uint64_t size)
{
   return (g13_command){{ASAHI_COMPUTE, sizeof(asahi_compute)},
                        {.stream = stream, .stream_end = stream + size}};
}

/* Submits, and waits for the end. */
static inline int
g13_run(g13_client client, const void *commands, uint32_t size)
{
   struct drm_syncobj_create create = {0};
   g13_ioctl(client.fd, DRM_IOCTL_SYNCOBJ_CREATE, &create);
   asahi_sync signal = {.handle = create.handle};
   asahi_submit submit = {.syncs = (uintptr_t)&signal,
                          .commands = (uintptr_t)commands,
                          .queue = client.queue,
                          .signal_count = 1,
                          .commands_size = size};
   struct drm_syncobj_wait wait = {(uintptr_t)&create.handle, INT64_MAX, 1};
   int error = G13_CALL(client.fd, ASAHI_SUBMIT, &submit);
   return error ? error : g13_ioctl(client.fd, DRM_IOCTL_SYNCOBJ_WAIT, &wait);
}
