/* Hands batches to the kernel's render engine, one to a call. */
#include <i915_drm.h>
#include <stdlib.h>

#include "intel/hal/intel_device.h"

typedef struct intel_request {
   struct drm_i915_gem_exec_object2 *objects; /* one for each of the device's buffers */
   struct drm_i915_gem_exec_fence *fences;
   uint64_t *values;
   uint32_t num_fences;
} intel_request;

static bool
end_stream(hal_cmd *cmd, util_error *error)
{
   if (hal_cmd_end(cmd))
      return true;
   *error = cmd->error;
   return false;
}

static bool
create_context(intel_device *device, util_error *error)
{
   intel_cmd_preamble(&device->preamble);
   intel_cmd_barrier(&device->idle, HAL_BARRIER_WAIT_SHADERS);
   if (!end_stream(&device->preamble, error) || !end_stream(&device->idle, error))
      return false;

   I915_DEFINE_CONTEXT_PARAM_ENGINES(engines, 1) = {.engines = {{I915_ENGINE_CLASS_RENDER, 0}}};
   struct drm_i915_gem_context_create_ext_setparam set_engines = {
      .base.name = I915_CONTEXT_CREATE_EXT_SETPARAM,
      .param = {.param = I915_CONTEXT_PARAM_ENGINES,
                .size = sizeof(engines),
                .value = (uintptr_t)&engines},
   };
   struct drm_i915_gem_context_create_ext create = {
      .flags = I915_CONTEXT_CREATE_FLAGS_USE_EXTENSIONS, .extensions = (uintptr_t)&set_engines};
   if (!hal_ioctl(&device->base, DRM_IOCTL_I915_GEM_CONTEXT_CREATE_EXT, &create, error))
      return false;
   device->context = create.ctx_id;

   /* After a reset the kernel would go on without the preamble's state. */
   struct drm_i915_gem_context_param no_recovery = {.ctx_id = create.ctx_id,
                                                    .param = I915_CONTEXT_PARAM_RECOVERABLE};
   return hal_ioctl(&device->base, DRM_IOCTL_I915_GEM_CONTEXT_SETPARAM, &no_recovery, error);
}

/* Point 0 is always reached, and the kernel would misread it. */
static void
add_points(intel_request *request, const hal_point *points, uint32_t count, uint32_t flags)
{
   for (uint32_t i = 0; i < count; i++) {
      if (!points[i].value)
         continue;
      request->values[request->num_fences] = points[i].value;
      request->fences[request->num_fences++] =
         (struct drm_i915_gem_exec_fence){points[i].timeline.handle, flags};
   }
}

/* The buffer that holds the batch goes last. Returns its address. */
static uint64_t
list_buffers(const hal_device *device, uint64_t batch, struct drm_i915_gem_exec_object2 *objects)
{
   uint32_t count = 0, last = device->num_bos - 1;
   for (uint32_t i = 0; i < device->num_bos; i++) {
      const hal_bo *bo = device->bos[i];
      objects[batch - bo->address < bo->size ? last : count++] = (struct drm_i915_gem_exec_object2){
         .handle = bo->handle,
         .offset = bo->address,
         .flags = EXEC_OBJECT_PINNED | EXEC_OBJECT_SUPPORTS_48B_ADDRESS | EXEC_OBJECT_ASYNC,
      };
   }
   return objects[last].offset;
}

/* The request's fences go with this batch only. */
static bool
run_batch(intel_device *device, intel_request *request, const hal_cmd *cmd, util_error *error)
{
   struct drm_i915_gem_execbuffer_ext_timeline_fences timelines = {
      .base.name = DRM_I915_GEM_EXECBUFFER_EXT_TIMELINE_FENCES,
      .fence_count = request->num_fences,
      .handles_ptr = (uintptr_t)request->fences,
      .values_ptr = (uintptr_t)request->values,
   };
   request->num_fences = 0;

   uint64_t start = list_buffers(&device->base, cmd->entry_address, request->objects);
   struct drm_i915_gem_execbuffer2 execute = {
      .buffers_ptr = (uintptr_t)request->objects,
      .buffer_count = device->base.num_bos,
      .batch_start_offset = (uint32_t)(cmd->entry_address - start),
      .batch_len = cmd->entry_words * 4,
      .cliprects_ptr = (uintptr_t)&timelines,
      .flags = I915_EXEC_NO_RELOC | I915_EXEC_HANDLE_LUT | I915_EXEC_USE_EXTENSIONS,
      .rsvd1 = device->context,
   };
   return hal_submit_ioctl(&device->base, DRM_IOCTL_I915_GEM_EXECBUFFER2, &execute, error);
}

/* The first batch waits, and the last one signals. */
static bool
run_batches(intel_device *device, intel_request *request, const hal_submission *submission,
            util_error *error)
{
   add_points(request, submission->waits, submission->num_waits, I915_EXEC_FENCE_WAIT);
   const hal_cmd *held = NULL;
   for (uint32_t i = 0; i < submission->num_cmds; i++) {
      if (!submission->cmds[i]->entry_words)
         continue;
      if (held && !run_batch(device, request, held, error))
         return false;
      held = submission->cmds[i];
   }
   add_points(request, submission->signals, submission->num_signals, I915_EXEC_FENCE_SIGNAL);
   return run_batch(device, request, held ? held : &device->idle, error);
}

bool
intel_submit(hal_device *base, const hal_submission *submission, util_error *error)
{
   intel_device *device = intel_device_from_hal(base);
   bool first = !device->context;
   if (first && !create_context(device, error))
      return false;

   pthread_rwlock_rdlock(&base->bo_lock);
   size_t num_points = (size_t)submission->num_waits + submission->num_signals + 1;
   intel_request request = {
      .objects = calloc(base->num_bos, sizeof(*request.objects)),
      .fences = calloc(num_points, sizeof(*request.fences)),
      .values = calloc(num_points, sizeof(*request.values)),
   };
   bool sent = request.objects && request.fences && request.values
                  ? (!first || run_batch(device, &request, &device->preamble, error)) &&
                       run_batches(device, &request, submission, error)
                  : hal_out_of_memory(error);
   pthread_rwlock_unlock(&base->bo_lock);
   free(request.objects);
   free(request.fences);
   free(request.values);
   return sent;
}
