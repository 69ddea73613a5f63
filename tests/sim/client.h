/* The least that a driver must do to use the simulated amdgpu device. Failures give -errno. */
#pragma once

#include <amdgpu_drm.h>

#include "sim/sim.h"
#include "util/macros.h"

#define CLIENT_READ AMDGPU_VM_PAGE_READABLE
#define CLIENT_WRITE (CLIENT_READ | AMDGPU_VM_PAGE_WRITEABLE)
#define CLIENT_EXECUTE (CLIENT_READ | AMDGPU_VM_PAGE_EXECUTABLE)

typedef struct client_buffer {
   uint32_t handle;
   size_t size;
   uint32_t *words; /* NULL if it could not be made */
} client_buffer;

typedef struct client_job {
   uint32_t context, ring_type;
   uint64_t address;
   uint32_t dwords;
   struct drm_amdgpu_cs_chunk_syncobj wait, signal; /* unused while the handle is 0 */
} client_job;

int client_ioctl(int fd, unsigned long request, void *argument);
uint32_t client_create_context(int fd);
client_buffer client_create_buffer(int fd, size_t size, bool resident);
int client_map(int fd, client_buffer buffer, uint64_t address, uint32_t flags);
int client_submit(int fd, client_job job);
int client_wait_idle(int fd, uint32_t context);
