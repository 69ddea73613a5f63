/* Buffer objects and GPU address spaces.
 *
 * A device is a memfd, and each buffer is a range of it that is never reused. So a plain mmap of
 * the device at a buffer's offset works, as it does on a real render node.
 *
 * The device's lock guards all of this. A job runs on a copy of the address space, without it.
 */
#pragma once

#include "util/macros.h"

#define SIM_PAGE_SIZE 4096u
#define SIM_ADDRESS_BITS 48

typedef struct sim_heap {
   uint64_t end;  /* of the ranges given out so far */
   uint64_t used; /* bytes in live buffers */
} sim_heap;

typedef struct sim_bo {
   sim_heap *heap;
   uint8_t *data; /* followed by a readable page, so that decoders may look ahead */
   uint64_t offset, size;
   uint32_t references;
   bool always_resident;
   uint64_t listed_in; /* the last job whose buffer list named it */
   uint64_t last_use;  /* the last job that could reach it */
   uint64_t vendor[2]; /* what the kernel driver wants to remember */
} sim_bo;

/* Rounds the size up to pages. Returns NULL when out of memory. */
sim_bo *sim_bo_create(sim_heap *heap, int device_fd, uint64_t size);
void sim_bo_release(sim_bo *bo);

enum {
   SIM_READ = 1 << 0,
   SIM_WRITE = 1 << 1,
   SIM_EXECUTE = 1 << 2,
   SIM_RESIDENT = 1 << 3, /* set only in a job's copy */
};

typedef struct sim_mapping {
   uint64_t address, size;
   uint8_t *data;
   sim_bo *bo;
   unsigned access;
} sim_mapping;

/* Mappings are sorted and disjoint, and each holds a reference to its buffer. */
typedef struct sim_vm {
   sim_mapping *mappings;
   size_t count, capacity;
} sim_vm;

/* These return 0 or a negative errno. */
int sim_vm_map(sim_vm *vm, uint64_t address, uint64_t size, sim_bo *bo, uint64_t offset,
               unsigned access);
int sim_vm_unmap(sim_vm *vm, uint64_t address, const sim_bo *bo);
int sim_vm_clear(sim_vm *vm, uint64_t address, uint64_t size);
int sim_vm_copy_for_job(sim_vm *copy, const sim_vm *vm, uint64_t job);

void sim_vm_unmap_bo(sim_vm *vm, const sim_bo *bo);
void sim_vm_finish(sim_vm *vm);

/* Drops the sign extension that drivers give to addresses in the upper half. */
static inline uint64_t
sim_address(uint64_t address)
{
   return address & util_mask(SIM_ADDRESS_BITS);
}

/* The mapping that holds `address` and allows `access`, or NULL with the reason in `why`. */
const sim_mapping *sim_vm_find(const sim_vm *vm, uint64_t address, unsigned access,
                               const char **why);
