/* An open GPU: its life, its loss, and the calls that only pass on to the vendor. */
#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "hal/hal_private.h"
#include "util/shader_checks.h"

#define MEMORY_RETRIES 10
#define FIRST_RETRY_NS 1000000L /* each waits twice as long as the last */

bool
hal_call_kernel(const hal_gpu *gpu, int fd, unsigned long request, const char *name, void *argument,
                util_error *error)
{
   if (gpu->drm->ioctl(fd, request, argument) == 0)
      return true;

   int cause = errno;
   bool is_full = cause == ENOMEM || cause == ENOSPC || cause == E2BIG;
   if (error)
      util_error_set(error, is_full ? UTIL_ERROR_MEMORY : UTIL_ERROR_SYSTEM, "%s: %s failed: %m",
                     gpu->path, name);
   errno = cause;
   return false;
}

bool
hal_call_kernel_patiently(const hal_device *device, unsigned long request, const char *name,
                          void *argument, util_error *error)
{
   for (unsigned retry = 0;; retry++) {
      util_error refusal;
      if (hal_call_kernel(&device->gpu, device->fd, request, name, argument, &refusal))
         return true;
      if (errno != ENOMEM || retry == MEMORY_RETRIES) {
         *error = refusal;
         return false;
      }
      nanosleep(&(struct timespec){.tv_nsec = FIRST_RETRY_NS << retry}, NULL);
   }
}

static bool
add_zones(hal_device *device, const hal_gpu *gpu)
{
   for (unsigned i = 0; i < HAL_ZONE_COUNT; i++) {
      const util_range *zone = &gpu->addresses[i];
      if (zone->size && !util_ranges_add(&device->addresses[i], zone->start, zone->size))
         return false;
   }
   return true;
}

static void
free_device(hal_device *device)
{
   for (unsigned i = 0; device && i < HAL_ZONE_COUNT; i++)
      util_ranges_finish(&device->addresses[i]);
   free(device);
}

hal_device *
hal_device_open(const hal_gpu *gpu, util_error *error)
{
   hal_device *device = calloc(1, gpu->backend->device_size);
   if (!device || !add_zones(device, gpu)) {
      free_device(device);
      hal_out_of_memory(error);
      return NULL;
   }

   /* A file of its own gives the device an address space of its own. */
   device->fd = gpu->drm->open(gpu->path);
   if (device->fd < 0) {
      util_error_set(error, UTIL_ERROR_SYSTEM, "%s: cannot open the GPU: %m", gpu->path);
      free_device(device);
      return NULL;
   }

   device->gpu = *gpu;
   if (gpu->simulated && gpu->drm->ioctl(device->fd, CHECK_IOCTL_START, &device->checks))
      device->checks = 0;
   pthread_rwlock_init(&device->bo_lock, NULL);
   pthread_mutex_init(&device->meta_lock, NULL);
   pthread_mutex_init(&device->scratch_lock, NULL);
   for (unsigned i = 0; i < HAL_HEAP_COUNT; i++)
      hal_heap_init(&device->heaps[i]);
   if (gpu->backend->device_init(device, error))
      return device;
   hal_device_close(device);
   return NULL;
}

void
hal_device_close(hal_device *device)
{
   device->gpu.backend->device_finish(device);
   hal_meta_finish(device);
   for (unsigned i = 0; i < HAL_SCRATCH_SIZES; i++)
      hal_bo_destroy(device, device->scratch[i]);
   for (unsigned i = 0; i < HAL_HEAP_COUNT; i++)
      hal_heap_finish(device, &device->heaps[i]);
   device->gpu.drm->close(device->fd);
   pthread_rwlock_destroy(&device->bo_lock);
   pthread_mutex_destroy(&device->meta_lock);
   pthread_mutex_destroy(&device->scratch_lock);
   free((void *)device->bos);
   free_device(device);
}

bool
hal_device_check_lost(hal_device *device)
{
   if (!device->lost && device->gpu.backend->device_check_lost(device))
      device->lost = true;
   return device->lost;
}

bool
hal_submit(hal_device *device, const hal_submission *submission, util_error *error)
{
   if (device->lost)
      return util_error_set(error, UTIL_ERROR_SYSTEM, "the GPU was lost before this submission");
   if (device->gpu.backend->submit(device, submission, error))
      return true;
   device->lost = true;
   return false;
}

void
hal_write_buffer_descriptor(const hal_gpu *gpu, shader_descriptor_type type, uint64_t address,
                            uint32_t size, void *out)
{
   if (type == SHADER_DESCRIPTOR_UNIFORM_BUFFER && gpu->uniform_read_size)
      size = (uint32_t)util_align(size, gpu->uniform_read_size);
   gpu->backend->write_buffer_descriptor(gpu, address, size, out);
}

void
hal_write_dynamic_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t size, void *out)
{
   gpu->backend->write_dynamic_buffer_descriptor(gpu, address, size, out);
}

void
hal_write_texel_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t elements,
                                  util_format format, void *out)
{
   gpu->backend->write_texel_buffer_descriptor(gpu, address, elements, format, out);
}

bool
hal_write_sampler_descriptor(hal_device *device, const hal_sampler *sampler, void *out,
                             util_error *error)
{
   return device->gpu.backend->write_sampler_descriptor(device, sampler, out, error);
}

void
hal_release_sampler_descriptor(hal_device *device, const void *descriptor)
{
   if (device->gpu.backend->release_sampler_descriptor)
      device->gpu.backend->release_sampler_descriptor(device, descriptor);
}
