/* Hands control streams to the kernel's queue, one command to a call. */
#include <stdlib.h>

#include "asahi/hal/agx_device.h"

typedef struct agx_request {
   agx_kernel_command command; /* held back until it is known whether it is the last */
   agx_kernel_sync *syncs;
   uint32_t num_syncs, num_waits;
} agx_request;

/* Point 0 is always reached, and the kernel would misread it. */
static void
add_points(agx_request *request, const hal_point *points, uint32_t count)
{
   for (uint32_t i = 0; i < count; i++) {
      if (points[i].value)
         request->syncs[request->num_syncs++] =
            (agx_kernel_sync){AGX_SYNC_TIMELINE, points[i].timeline.handle, points[i].value};
   }
}

static hal_bo *
find_bo(hal_device *device, uint64_t address)
{
   hal_bo *found = NULL;
   pthread_rwlock_rdlock(&device->bo_lock);
   for (uint32_t i = 0; i < device->num_bos && !found; i++) {
      if (address - device->bos[i]->address < device->bos[i]->size)
         found = device->bos[i];
   }
   pthread_rwlock_unlock(&device->bo_lock);
   return found;
}

/* The firmware writes timestamps, and so needs their memory in its own address space. All processes
 * share 64 MiB of that, so a buffer is put there only once a timestamp goes to it.
 */
static bool
name_timestamp(hal_device *device, uint64_t address, agx_kernel_timestamp *name, util_error *error)
{
   hal_bo *bo = find_bo(device, address);
   if (!bo)
      return util_error_set(error, UTIL_ERROR_INVALID, "a timestamp's memory has been freed");
   if (!bo->vendor_handle) {
      agx_kernel_bind_object bind = {AGX_OBJECT_BIND, AGX_OBJECT_TIMESTAMPS, bo->handle,
                                     .size = bo->size};
      if (!hal_ioctl(device, AGX_IOCTL_GEM_BIND_OBJECT, &bind, error))
         return false;
      bo->vendor_handle = bind.object;
   }
   *name = (agx_kernel_timestamp){bo->vendor_handle, (uint32_t)(address - bo->address)};
   return true;
}

static agx_kernel_command
describe_command(agx_device *device, const hal_cmd *cmd, const agx_segment *segment)
{
   if (segment->renders) {
      agx_kernel_command command = {AGX_COMMAND_RENDER, sizeof(command.render)};
      memcpy(&command.render, cmd->words + segment->first_word, sizeof(command.render));
      return command;
   }
   uint64_t start = cmd->entry_address + segment->offset;
   const agx_kernel_compute compute = {
      .stream_start = start,
      .stream_end = start + segment->num_words * 4,
      .num_samplers = AGX_MAX_SAMPLERS,
      .sampler_heap = device->sampler_heap.address,
      .helper = agx_stack_helper(&device->base, SHADER_STAGE_COMPUTE, cmd->scratch_size),
   };
   return (agx_kernel_command){AGX_COMMAND_COMPUTE, sizeof(compute), .compute = compute};
}

/* The device's own timeline is signalled first, so that whoever sees another can trust it. */
static bool
send_command(agx_device *device, agx_request *request, const hal_point *signals,
             uint32_t num_signals, util_error *error)
{
   if (request->command.type == AGX_COMMAND_COMPUTE)
      add_points(request, &(hal_point){device->commands_retired, ++device->commands_submitted}, 1);
   add_points(request, signals, num_signals);
   agx_kernel_submit submit = {
      .syncs = (uintptr_t)request->syncs,
      .commands = (uintptr_t)&request->command,
      .queue = device->queue,
      .num_waits = request->num_waits,
      .num_signals = request->num_syncs - request->num_waits,
      .commands_size = offsetof(agx_kernel_command, compute) + request->command.record_size,
   };
   request->num_syncs = request->num_waits = 0;
   return hal_ioctl(&device->base, AGX_IOCTL_SUBMIT, &submit, error);
}

static bool
add_stream(agx_device *device, agx_request *request, const hal_cmd *cmd, util_error *error)
{
   for (agx_segment segment = {0}; cmd->entry_words && agx_next_segment(cmd, &segment);) {
      if (request->command.record_size && !send_command(device, request, NULL, 0, error))
         return false;
      request->command = describe_command(device, cmd, &segment);
      if (segment.timestamp_address && !name_timestamp(&device->base, segment.timestamp_address,
                                                       &request->command.compute.at_end, error))
         return false;
   }
   return true;
}

/* The kernel takes no submission without a command. */
static bool
add_idle_stream(agx_device *device, agx_request *request, util_error *error)
{
   if (!device->idle.entry_words)
      agx_cmd_end(&device->idle);
   if (device->idle.error.kind == UTIL_OK)
      return add_stream(device, request, &device->idle, error);
   *error = device->idle.error;
   return false;
}

/* The first command waits, and the last one signals. */
bool
agx_submit(hal_device *base, const hal_submission *submission, util_error *error)
{
   agx_device *device = agx_device_from_hal(base);
   size_t num_points = (size_t)submission->num_waits + submission->num_signals + 1;
   agx_request request = {.syncs = calloc(num_points, sizeof(*request.syncs))};
   if (!request.syncs)
      return hal_out_of_memory(error);
   add_points(&request, submission->waits, submission->num_waits);
   request.num_waits = request.num_syncs;

   bool sent = true;
   for (uint32_t i = 0; sent && i < submission->num_cmds; i++)
      sent = add_stream(device, &request, submission->cmds[i], error);
   sent = sent && (request.command.record_size || add_idle_stream(device, &request, error)) &&
          send_command(device, &request, submission->signals, submission->num_signals, error);
   free(request.syncs);
   return sent;
}
