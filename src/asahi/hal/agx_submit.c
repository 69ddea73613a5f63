/* Hands control streams to the kernel's queue, one compute command to a call. */
#include <stdlib.h>

#include "asahi/hal/agx_device.h"

#define HELPER_PRESENT 1u

typedef struct agx_request {
   agx_kernel_compute command; /* held back until it is known whether it is the last */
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

static agx_kernel_timestamp
find_timestamp(hal_device *device, uint64_t address)
{
   agx_kernel_timestamp timestamp = {0};
   pthread_rwlock_rdlock(&device->bo_lock);
   for (uint32_t i = 0; address && i < device->num_bos && !timestamp.object; i++) {
      const hal_bo *bo = device->bos[i];
      if (address - bo->address < bo->size)
         timestamp = (agx_kernel_timestamp){bo->vendor_handle, (uint32_t)(address - bo->address)};
   }
   pthread_rwlock_unlock(&device->bo_lock);
   return timestamp;
}

static agx_kernel_compute
describe_command(agx_device *device, const hal_cmd *cmd, const agx_segment *segment)
{
   uint64_t start = cmd->entry_address + segment->offset;
   const hal_bo *stacks =
      cmd->scratch_size ? device->base.scratch[agx_stack_class(cmd->scratch_size)] : NULL;
   uint32_t helper = agx_usc_offset(&device->base, device->stack_helper.address);
   return (agx_kernel_compute){
      .type = AGX_COMMAND_COMPUTE,
      .record_size = AGX_COMPUTE_RECORD_SIZE,
      .stream_start = start,
      .stream_end = start + segment->num_words * 4,
      .num_samplers = 1,
      .sampler_heap = device->fetch_sampler.address,
      .helper_code = stacks ? helper | HELPER_PRESENT : 0,
      .helper_data = stacks ? stacks->address : 0,
      .at_end = find_timestamp(&device->base, segment->timestamp_address),
   };
}

/* The device's own timeline is signalled first, so that whoever sees another can trust it. */
static bool
send_command(agx_device *device, agx_request *request, const hal_point *signals,
             uint32_t num_signals, util_error *error)
{
   add_points(request, &(hal_point){device->commands_retired, ++device->commands_submitted}, 1);
   add_points(request, signals, num_signals);
   agx_kernel_submit submit = {
      .syncs = (uintptr_t)request->syncs,
      .commands = (uintptr_t)&request->command,
      .queue = device->queue,
      .num_waits = request->num_waits,
      .num_signals = request->num_syncs - request->num_waits,
      .commands_size = sizeof(request->command),
   };
   request->num_syncs = request->num_waits = 0;
   return hal_ioctl(&device->base, AGX_IOCTL_SUBMIT, &submit, error);
}

static bool
add_stream(agx_device *device, agx_request *request, const hal_cmd *cmd, util_error *error)
{
   for (agx_segment segment = {0}; cmd->entry_words && agx_next_segment(cmd, &segment);) {
      if (request->command.stream_start && !send_command(device, request, NULL, 0, error))
         return false;
      request->command = describe_command(device, cmd, &segment);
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
   sent = sent && (request.command.stream_start || add_idle_stream(device, &request, error)) &&
          send_command(device, &request, submission->signals, submission->num_signals, error);
   free(request.syncs);
   return sent;
}
