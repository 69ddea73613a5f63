/* DRM_I915_GEM_EXECBUFFER2: turns a submission into a job, and a fault into a lost context.
 *
 * A job's address space is exactly the buffers that it lists, each at its pinned address.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "intel/sim/kernel.h"
#include "sim/syncobj.h"
#include "sim/trace.h"

#define KNOWN_FLAGS                                                                                \
   (I915_EXEC_RING_MASK | I915_EXEC_NO_RELOC | I915_EXEC_HANDLE_LUT | I915_EXEC_BATCH_FIRST |      \
    I915_EXEC_FENCE_ARRAY | I915_EXEC_USE_EXTENSIONS)

#define REFUSED_OBJECT_FLAGS ((uint64_t)__EXEC_OBJECT_UNKNOWN_FLAGS | EXEC_OBJECT_NEEDS_GTT)

typedef struct batch_job {
   sim_job base;
   intelsim_context *context;
   intelsim_state *state;
   uint64_t fence, start;
   sim_vm vm;
   bool faulted;
} batch_job;

typedef struct fence_list {
   const struct drm_i915_gem_exec_fence *entries;
   const uint64_t *points; /* NULL if all are binary */
   uint64_t count;
} fence_list;

static void
report_statistics(const sim_device *device, const batch_job *job, const intelsim_statistics *counts)
{
   const uint64_t *n = counts->instructions;
   sim_report("submission=%" PRIu64 " route=%s dispatches=%" PRIu64 " threads=%" PRIu64
              " alu=%" PRIu64 " math=%" PRIu64 " control=%" PRIu64 " sync=%" PRIu64 " send=%" PRIu64
              " draws=%" PRIu64,
              job->fence, device->preloaded ? "shim" : "direct", counts->dispatches,
              counts->threads, n[INTELSIM_ALU], n[INTELSIM_MATH], n[INTELSIM_CONTROL],
              n[INTELSIM_SYNC], n[INTELSIM_SEND], counts->draws);
}

static void
run_job(sim_device *device, sim_job *base)
{
   batch_job *job = (batch_job *)base;
   if (job->context->lost)
      return;

   const intelsim_kernel *kernel = device->vendor;
   intelsim_streamer streamer = {
      .device = device,
      .engine = kernel->engine,
      .dg2 = kernel->dg2,
      .tracing = sim_is_tracing(),
      .errata = sim_setting("TEPUI_SIM_ERRATA", 0),
      .vm = &job->vm,
      .state = job->state,
   };
   job->faulted = !intelsim_run_batch(&streamer, job->start);
   if (job->faulted)
      sim_report("%s: device lost: %s", device->gpu->identity.target, streamer.fault);
   if (sim_setting("TEPUI_SIM_STATS", 0))
      report_statistics(device, job, &streamer.statistics);
}

static void
retire_job(sim_device *device, sim_job *base)
{
   (void)device;
   batch_job *job = (batch_job *)base;
   job->context->lost |= job->faulted;
   intelsim_context_release(job->context);
   sim_vm_finish(&job->vm);
   free(job);
}

static int
find_fences(const struct drm_i915_gem_execbuffer2 *request, fence_list *list)
{
   *list = (fence_list){0};
   if (request->flags & I915_EXEC_USE_EXTENSIONS) {
      const struct drm_i915_gem_execbuffer_ext_timeline_fences *timeline =
         sim_user_pointer(request->cliprects_ptr);
      if ((request->flags & I915_EXEC_FENCE_ARRAY) || request->num_cliprects)
         return -EINVAL;
      if (!timeline)
         return 0;
      if (timeline->base.name != DRM_I915_GEM_EXECBUFFER_EXT_TIMELINE_FENCES ||
          timeline->base.next_extension)
         return -EINVAL;
      *list = (fence_list){sim_user_pointer(timeline->handles_ptr),
                           sim_user_pointer(timeline->values_ptr), timeline->fence_count};
   } else if (request->flags & I915_EXEC_FENCE_ARRAY) {
      *list = (fence_list){sim_user_pointer(request->cliprects_ptr), NULL, request->num_cliprects};
   } else if (request->num_cliprects || request->cliprects_ptr) {
      return -EINVAL;
   }
   return 0;
}

/* Jobs run in order, so a fence to wait for only has to exist. */
static int
check_fences(sim_device *device, fence_list list)
{
   for (uint64_t i = 0; i < list.count; i++) {
      struct drm_i915_gem_exec_fence entry = list.entries[i];
      uint64_t fence, point = list.points ? list.points[i] : 0;
      const uint32_t both = I915_EXEC_FENCE_WAIT | I915_EXEC_FENCE_SIGNAL;
      if ((entry.flags & ~both) || (point && entry.flags == both))
         return -EINVAL;
      if (!sim_handles_get(&device->syncobjs, entry.handle))
         return -ENOENT;
      if (entry.flags == I915_EXEC_FENCE_WAIT &&
          sim_syncobj_find_fence(device, entry.handle, point, 0, &fence))
         return -EINVAL;
   }
   return 0;
}

static int
signal_fences(sim_device *device, fence_list list, uint64_t fence)
{
   int error = 0;
   for (uint64_t i = 0; !error && i < list.count; i++) {
      uint64_t point = list.points ? list.points[i] : 0;
      if (list.entries[i].flags & I915_EXEC_FENCE_SIGNAL)
         error = sim_syncobj_set_fence(device, list.entries[i].handle, point, fence);
   }
   return error;
}

static int
pin_buffer(const sim_device *device, batch_job *job, const struct drm_i915_gem_exec_object2 *object)
{
   sim_bo *bo = sim_handles_get(&device->bos, object->handle);
   if (!bo)
      return -ENOENT;
   uint64_t address = sim_address(object->offset);
   unsigned reach = object->flags & EXEC_OBJECT_SUPPORTS_48B_ADDRESS ? SIM_ADDRESS_BITS : 32;
   if (!(object->flags & EXEC_OBJECT_PINNED) || object->relocation_count ||
       (uint64_t)util_sign_extend(address, SIM_ADDRESS_BITS) != object->offset ||
       address + bo->size > UINT64_C(1) << reach)
      return -EINVAL;
   if ((object->flags & REFUSED_OBJECT_FLAGS) || (object->alignment & (object->alignment - 1)) ||
       address % MAX2(object->alignment, bo->vendor[INTELSIM_BO_PAGE_SIZE]))
      return -EINVAL;
   /* A discrete card's buffers can be dumped after a hang only if the context then stays dead. */
   const intelsim_kernel *kernel = device->vendor;
   if ((object->flags & EXEC_OBJECT_CAPTURE) && kernel->dg2 && !job->context->unrecoverable)
      return -EINVAL;
   return sim_vm_map(&job->vm, address, bo->size, bo, 0,
                     SIM_READ | SIM_WRITE | SIM_EXECUTE | SIM_RESIDENT);
}

static int
pin_buffers(const sim_device *device, batch_job *job,
            const struct drm_i915_gem_execbuffer2 *request)
{
   const struct drm_i915_gem_exec_object2 *objects = sim_user_pointer(request->buffers_ptr);
   for (uint32_t i = 0; i < request->buffer_count; i++) {
      int error = pin_buffer(device, job, &objects[i]);
      if (error)
         return error;
   }

   const struct drm_i915_gem_exec_object2 *batch =
      &objects[request->flags & I915_EXEC_BATCH_FIRST ? 0 : request->buffer_count - 1];
   const sim_bo *bo = sim_handles_get(&device->bos, batch->handle);
   if ((batch->flags & EXEC_OBJECT_WRITE) ||
       (request->batch_start_offset | request->batch_len) % 8 ||
       (uint64_t)request->batch_start_offset + MAX2(request->batch_len, 1) > bo->size)
      return -EINVAL;
   job->start = sim_address(batch->offset) + request->batch_start_offset;
   return 0;
}

static int
choose_engine(const intelsim_kernel *kernel, batch_job *job,
              const struct drm_i915_gem_execbuffer2 *request)
{
   intelsim_context *context = intelsim_find_context(kernel, (uint32_t)request->rsvd1);
   if (!context)
      return -ENOENT;
   if (context->lost)
      return -EIO;
   context->in_use = true;

   unsigned ring = request->flags & I915_EXEC_RING_MASK;
   if (context->has_engine_map ? ring >= context->engine_count : ring > I915_EXEC_RENDER)
      return -EINVAL;
   intelsim_state **state = &context->states[context->has_engine_map ? ring : 0];
   if (!*state)
      *state = calloc(1, sizeof(**state));
   job->context = context;
   job->state = *state;
   return *state ? 0 : -ENOMEM;
}

int
intelsim_ioctl_execbuffer(sim_device *device, const struct drm_i915_gem_execbuffer2 *request)
{
   fence_list fences;
   if (!request->buffer_count || (request->flags & ~(uint64_t)KNOWN_FLAGS) || request->DR1 ||
       request->DR4 || find_fences(request, &fences))
      return -EINVAL;
   int error = check_fences(device, fences);
   if (error)
      return error;

   batch_job *job = calloc(1, sizeof(*job));
   if (!job)
      return -ENOMEM;
   job->base = (sim_job){.run = run_job, .retire = retire_job};
   job->fence = device->submitted + 1;
   error = choose_engine(device->vendor, job, request);
   if (!error)
      error = pin_buffers(device, job, request);
   if (!error && !sim_queue_start(device))
      error = -ENOMEM;
   if (error) {
      sim_vm_finish(&job->vm);
      free(job);
      return error;
   }

   job->context->references++;
   for (size_t i = 0; i < job->vm.count; i++)
      job->vm.mappings[i].bo->last_use = job->fence;
   return signal_fences(device, fences, sim_queue_submit(device, &job->base));
}
