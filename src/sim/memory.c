#include "sim/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_BO_SIZE (UINT64_C(1) << 36)

sim_bo *
sim_bo_create(sim_heap *heap, int device_fd, uint64_t size)
{
   if (size > MAX_BO_SIZE)
      return NULL;
   size = util_align(size, SIM_PAGE_SIZE);

   /* Offset zero stays unused, because drivers take it to mean "not mapped". */
   uint64_t host_page = (uint64_t)sysconf(_SC_PAGESIZE);
   uint64_t offset = util_align(heap->end + 1, host_page);
   uint64_t end = offset + size + SIM_PAGE_SIZE;
   sim_bo *bo = malloc(sizeof(*bo));
   void *data = MAP_FAILED;
   if (bo && ftruncate(device_fd, (off_t)end) == 0)
      data = mmap(NULL, end - offset, PROT_READ | PROT_WRITE, MAP_SHARED, device_fd, (off_t)offset);
   if (data == MAP_FAILED) {
      free(bo);
      return NULL;
   }

   heap->end = end;
   heap->used += size;
   *bo = (sim_bo){.heap = heap, .data = data, .offset = offset, .size = size, .references = 1};
   return bo;
}

void
sim_bo_release(sim_bo *bo)
{
   if (--bo->references)
      return;
   bo->heap->used -= bo->size;
   madvise(bo->data, bo->size + SIM_PAGE_SIZE, MADV_REMOVE);
   munmap(bo->data, bo->size + SIM_PAGE_SIZE);
   free(bo);
}

static size_t
first_ending_after(const sim_vm *vm, uint64_t address)
{
   size_t low = 0, high = vm->count;
   while (low < high) {
      size_t middle = low + (high - low) / 2;
      if (vm->mappings[middle].address + vm->mappings[middle].size > address)
         high = middle;
      else
         low = middle + 1;
   }
   return low;
}

static int
insert_mapping(sim_vm *vm, size_t at, sim_mapping mapping)
{
   if (vm->count == vm->capacity) {
      size_t capacity = MAX2(vm->capacity * 2, 16);
      sim_mapping *mappings = realloc(vm->mappings, capacity * sizeof(*mappings));
      if (!mappings)
         return -ENOMEM;
      vm->mappings = mappings;
      vm->capacity = capacity;
   }
   memmove(&vm->mappings[at + 1], &vm->mappings[at], (vm->count - at) * sizeof(mapping));
   vm->mappings[at] = mapping;
   vm->count++;
   mapping.bo->references++;
   return 0;
}

static void
remove_mapping(sim_vm *vm, size_t at)
{
   sim_bo_release(vm->mappings[at].bo);
   vm->count--;
   memmove(&vm->mappings[at], &vm->mappings[at + 1], (vm->count - at) * sizeof(sim_mapping));
}

int
sim_vm_map(sim_vm *vm, uint64_t address, uint64_t size, sim_bo *bo, uint64_t offset,
           unsigned access)
{
   if (!size || (address | size | offset) % SIM_PAGE_SIZE || offset > bo->size ||
       size > bo->size - offset)
      return -EINVAL;

   size_t at = first_ending_after(vm, address);
   if (at < vm->count && vm->mappings[at].address < address + size)
      return -EINVAL;
   return insert_mapping(vm, at, (sim_mapping){address, size, bo->data + offset, bo, access});
}

int
sim_vm_unmap(sim_vm *vm, uint64_t address, const sim_bo *bo)
{
   size_t at = first_ending_after(vm, address);
   if (at == vm->count || vm->mappings[at].address != address || vm->mappings[at].bo != bo)
      return -ENOENT;
   remove_mapping(vm, at);
   return 0;
}

/* Afterwards no mapping has bytes on both sides of `address`. */
static int
split_at(sim_vm *vm, uint64_t address)
{
   size_t at = first_ending_after(vm, address);
   if (at == vm->count || vm->mappings[at].address >= address)
      return 0;

   sim_mapping upper = vm->mappings[at];
   uint64_t lower_size = address - upper.address;
   upper.address = address;
   upper.data += lower_size;
   upper.size -= lower_size;
   int error = insert_mapping(vm, at + 1, upper);
   if (!error)
      vm->mappings[at].size = lower_size;
   return error;
}

int
sim_vm_clear(sim_vm *vm, uint64_t address, uint64_t size)
{
   if ((address | size) % SIM_PAGE_SIZE)
      return -EINVAL;
   if (split_at(vm, address) || split_at(vm, address + size))
      return -ENOMEM;

   size_t at = first_ending_after(vm, address);
   while (at < vm->count && vm->mappings[at].address < address + size)
      remove_mapping(vm, at);
   return 0;
}

void
sim_vm_unmap_bo(sim_vm *vm, const sim_bo *bo)
{
   for (size_t at = vm->count; at-- > 0 && bo->references > 1;) {
      if (vm->mappings[at].bo == bo)
         remove_mapping(vm, at);
   }
}

int
sim_vm_copy_for_job(sim_vm *copy, const sim_vm *vm, uint64_t job)
{
   sim_mapping *mappings = calloc(vm->count + 1, sizeof(*mappings));
   if (!mappings)
      return -ENOMEM;

   for (size_t i = 0; i < vm->count; i++) {
      sim_bo *bo = vm->mappings[i].bo;
      mappings[i] = vm->mappings[i];
      bo->references++;
      if (bo->always_resident || bo->listed_in == job) {
         mappings[i].access |= SIM_RESIDENT;
         bo->last_use = job;
      }
   }
   *copy = (sim_vm){mappings, vm->count, vm->count + 1};
   return 0;
}

void
sim_vm_finish(sim_vm *vm)
{
   for (size_t i = 0; i < vm->count; i++)
      sim_bo_release(vm->mappings[i].bo);
   free(vm->mappings);
}

const sim_mapping *
sim_vm_find(const sim_vm *vm, uint64_t address, unsigned access, const char **why)
{
   size_t at = first_ending_after(vm, address);
   if (at == vm->count || vm->mappings[at].address > address) {
      *why = "is not mapped";
      return NULL;
   }

   unsigned missing = (access | SIM_RESIDENT) & ~vm->mappings[at].access;
   if (!missing)
      return &vm->mappings[at];

   if (missing & SIM_RESIDENT)
      *why = "is in a buffer that the submission does not list";
   else if (missing & SIM_WRITE)
      *why = "is read-only";
   else
      *why = missing & SIM_EXECUTE ? "is not executable" : "is not readable";
   return NULL;
}
