/* Buffer objects, their GPU addresses, and the heaps that are cut from them. */
#include <drm.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "hal/hal_backend.h"
#include "util/shader_checks.h"

#define BLOCK_ALIGNMENT 256
#define MIN_SLAB_SIZE ((uint64_t)1 << 20)
#define MAX_SLAB_DOUBLINGS 4
#define MAX_SHARED_BLOCK_SIZE (MIN_SLAB_SIZE / 2)

/* An unmapped page follows each buffer, so that running off its end faults. */
static uint64_t
address_span(const hal_device *device, const hal_bo *bo)
{
   return bo->size + device->gpu.page_size;
}

static util_ranges *
zone_addresses(hal_device *device, const hal_bo *bo)
{
   hal_zone zone = bo->flags & HAL_MEMORY_NEAR          ? HAL_ZONE_NEAR
                   : bo->flags & HAL_MEMORY_DESCRIPTORS ? HAL_ZONE_DESCRIPTORS
                                                        : HAL_ZONE_ANY;
   return &device->addresses[device->gpu.addresses[zone].size ? zone : HAL_ZONE_ANY];
}

static bool
take_address(hal_device *device, hal_bo *bo)
{
   /* A GPU's TLB covers aligned runs of pages with one entry. */
   uint64_t alignment = (uint64_t)1 << MIN2(util_log2(bo->size), 21);
   alignment = MAX2(alignment, device->gpu.bo_alignment);
   pthread_rwlock_wrlock(&device->bo_lock);
   bool taken = util_ranges_take(zone_addresses(device, bo), address_span(device, bo), alignment,
                                 &bo->address);
   pthread_rwlock_unlock(&device->bo_lock);
   return taken;
}

/* An address that the kernel may still map is never used again. */
static void
release_bo(hal_device *device, hal_bo *bo, bool bound)
{
   const hal_backend *backend = device->gpu.backend;
   bool unbound = !bound || !backend->bo_unbind || backend->bo_unbind(device, bo);
   bool closed = !bo->handle || hal_ioctl(device, DRM_IOCTL_GEM_CLOSE,
                                          &(struct drm_gem_close){.handle = bo->handle}, NULL);
   if (unbound && closed) {
      pthread_rwlock_wrlock(&device->bo_lock);
      util_ranges_give(zone_addresses(device, bo), bo->address, address_span(device, bo));
      pthread_rwlock_unlock(&device->bo_lock);
   }
   free(bo);
}

static bool
make_resident(hal_device *device, hal_bo *bo, util_error *error)
{
   pthread_rwlock_wrlock(&device->bo_lock);
   if (device->num_bos == device->bo_capacity) {
      uint32_t capacity = MAX2(device->bo_capacity * 2, 64);
      void *grown = realloc((void *)device->bos, capacity * sizeof(hal_bo *));
      if (grown) {
         device->bos = (hal_bo **)grown;
         device->bo_capacity = capacity;
      }
   }
   bool listed = device->num_bos < device->bo_capacity;
   if (listed) {
      bo->index = device->num_bos++;
      device->bos[bo->index] = bo;
   }
   pthread_rwlock_unlock(&device->bo_lock);
   return listed || hal_out_of_memory(error);
}

hal_bo *
hal_bo_create(hal_device *device, uint64_t size, uint32_t flags, util_error *error)
{
   hal_bo *bo = size <= device->gpu.addresses[HAL_ZONE_ANY].size ? malloc(sizeof(*bo)) : NULL;
   if (bo)
      *bo = (hal_bo){.size = util_align(MAX2(size, 1), device->gpu.page_size), .flags = flags};
   if (!bo || !take_address(device, bo)) {
      util_error_set(error, UTIL_ERROR_MEMORY, "no room for a buffer of %" PRIu64 " bytes", size);
      free(bo);
      return NULL;
   }

   bool bound = device->gpu.backend->bo_create(device, bo, flags, error);
   if (bound && make_resident(device, bo, error))
      return bo;
   release_bo(device, bo, bound);
   return NULL;
}

void
hal_bo_destroy(hal_device *device, hal_bo *bo)
{
   if (!bo)
      return;

   pthread_rwlock_wrlock(&device->bo_lock);
   hal_bo *last = device->bos[--device->num_bos];
   last->index = bo->index;
   device->bos[bo->index] = last;
   pthread_rwlock_unlock(&device->bo_lock);

   hal_bo_unmap(bo);
   release_bo(device, bo, true);
}

bool
hal_bo_map(hal_device *device, hal_bo *bo, util_error *error)
{
   if (bo->map)
      return true;

   uint64_t offset;
   if (!device->gpu.backend->bo_map_offset(device, bo, &offset, error))
      return false;
   void *map = device->gpu.drm->mmap(device->fd, offset, bo->size);
   if (map == MAP_FAILED)
      return util_error_set(error, UTIL_ERROR_MEMORY, "cannot map %" PRIu64 " bytes: %m", bo->size);
   bo->map = map;
   return true;
}

void
hal_bo_unmap(hal_bo *bo)
{
   if (bo->map)
      munmap(bo->map, bo->size);
   bo->map = NULL;
}

uint64_t
hal_cmd_scratch(hal_cmd *cmd, unsigned size_class, uint64_t size, uint32_t flags)
{
   assert(size_class < HAL_SCRATCH_SIZES);
   hal_device *device = cmd->device;
   hal_bo **bo = &device->scratch[size_class];
   pthread_mutex_lock(&device->scratch_lock);
   if (!*bo)
      *bo = hal_bo_create(device, size, HAL_MEMORY_LOCAL | flags, &cmd->error);
   uint64_t address = *bo ? (*bo)->address : 0;
   pthread_mutex_unlock(&device->scratch_lock);
   return address;
}

void
hal_heap_init(hal_heap *heap)
{
   pthread_mutex_init(&heap->lock, NULL);
}

void
hal_heap_finish(hal_device *device, hal_heap *heap)
{
   for (uint32_t i = 0; i < heap->num_slabs; i++)
      hal_bo_destroy(device, heap->slabs[i]);
   free((void *)heap->slabs);
   util_ranges_finish(&heap->free);
   pthread_mutex_destroy(&heap->lock);
}

/* Has `size` bytes to hand out, and after them what the GPU may prefetch. */
static hal_bo *
create_heap_bo(hal_device *device, hal_heap_kind kind, uint64_t size, util_error *error)
{
   static const uint32_t flags[HAL_HEAP_COUNT] = {
      [HAL_HEAP_CODE] = HAL_MEMORY_LOCAL | HAL_MEMORY_GPU_READ_ONLY | HAL_MEMORY_NEAR,
      [HAL_HEAP_UPLOAD] = HAL_MEMORY_GPU_READ_ONLY | HAL_MEMORY_NEAR,
      [HAL_HEAP_SIGNALS] = HAL_MEMORY_HOST_CACHED | HAL_MEMORY_GPU_UNCACHED,
      [HAL_HEAP_DESCRIPTORS] = HAL_MEMORY_GPU_READ_ONLY | HAL_MEMORY_DESCRIPTORS,
   };
   hal_bo *bo = hal_bo_create(device, size + device->gpu.code_prefetch,
                              flags[kind] | HAL_MEMORY_MAPPABLE, error);
   if (bo && !hal_bo_map(device, bo, error)) {
      hal_bo_destroy(device, bo);
      return NULL;
   }
   return bo;
}

static bool
add_slab(hal_device *device, hal_heap_kind kind, util_error *error)
{
   hal_heap *heap = &device->heaps[kind];
   void *slabs = realloc((void *)heap->slabs, (heap->num_slabs + 1) * sizeof(hal_bo *));
   if (!slabs)
      return hal_out_of_memory(error);
   heap->slabs = (hal_bo **)slabs;

   uint64_t size = (MIN_SLAB_SIZE << MIN2(heap->num_slabs, MAX_SLAB_DOUBLINGS)) -
                   util_align(device->gpu.code_prefetch, BLOCK_ALIGNMENT);
   hal_bo *slab = create_heap_bo(device, kind, size, error);
   if (!slab)
      return false;
   if (!util_ranges_add(&heap->free, slab->address, size)) {
      hal_bo_destroy(device, slab);
      return hal_out_of_memory(error);
   }
   heap->slabs[heap->num_slabs++] = slab;
   return true;
}

static bool
cut_block(hal_device *device, hal_block *block, util_error *error)
{
   hal_heap *heap = &device->heaps[block->heap];
   if (!util_ranges_take(&heap->free, block->size, BLOCK_ALIGNMENT, &block->address)) {
      if (!add_slab(device, block->heap, error))
         return false;
      if (!util_ranges_take(&heap->free, block->size, BLOCK_ALIGNMENT, &block->address))
         return hal_out_of_memory(error);
   }

   hal_bo *const *slab = &heap->slabs[heap->num_slabs - 1];
   while (block->address - (*slab)->address >= (*slab)->size)
      slab--;
   block->map = (uint8_t *)(*slab)->map + (block->address - (*slab)->address);
   return true;
}

bool
hal_block_create(hal_device *device, hal_heap_kind kind, uint64_t size, hal_block *block,
                 util_error *error)
{
   assert(device->gpu.code_alignment <= BLOCK_ALIGNMENT);
   *block = (hal_block){.size = util_align(MAX2(size, 1), BLOCK_ALIGNMENT), .heap = kind};
   if (size > MAX_SHARED_BLOCK_SIZE) {
      block->own_bo = create_heap_bo(device, kind, block->size, error);
      if (!block->own_bo)
         return false;
      block->address = block->own_bo->address;
      block->map = block->own_bo->map;
      return true;
   }

   pthread_mutex_lock(&device->heaps[kind].lock);
   bool cut = cut_block(device, block, error);
   pthread_mutex_unlock(&device->heaps[kind].lock);
   return cut;
}

void
hal_block_destroy(hal_device *device, hal_block *block)
{
   if (block->own_bo) {
      hal_bo_destroy(device, block->own_bo);
   } else if (block->map) {
      hal_heap *heap = &device->heaps[block->heap];
      pthread_mutex_lock(&heap->lock);
      util_ranges_give(&heap->free, block->address, block->size);
      pthread_mutex_unlock(&heap->lock);
   }
   *block = (hal_block){0};
}

bool
hal_shader_create(hal_device *device, const compiler_binary *binary, hal_shader *shader,
                  util_error *error)
{
   if (!hal_block_create(device, HAL_HEAP_CODE, binary->image_size, &shader->code, error))
      return false;
   memcpy(shader->code.map, binary->image, binary->image_size);
   shader->info = binary->info;
   if (!binary->checked)
      return true;

   check_shader checked = *binary->checked;
   checked.address = shader->code.address;
   if (hal_call_kernel(&device->gpu, device->fd, CHECK_IOCTL_ADD_SHADER, "describing a shader",
                       &checked, error))
      return true;
   hal_block_destroy(device, &shader->code);
   return false;
}

void
hal_shader_destroy(hal_device *device, hal_shader *shader)
{
   if (device->checks && shader->code.size)
      device->gpu.drm->ioctl(device->fd, CHECK_IOCTL_REMOVE_SHADER, &shader->code.address);
   hal_block_destroy(device, &shader->code);
}
