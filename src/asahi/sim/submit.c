/* The SUBMIT ioctl: turns a list of commands into a job, and a fault in it into a lost queue. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "asahi/sim/kernel.h"
#include "asahi/sim/stream.h"
#include "sim/syncobj.h"

#define MAX_TIMESTAMPS 4
#define MAX_FRAMEBUFFER_SIZE 16384
#define MAX_LAYERS 2048

typedef struct command {
   bool renders;
   union {
      asahi_compute compute;
      asahi_render render;
   };
   agxsim_object timestamps[MAX_TIMESTAMPS]; /* pairs of a start and an end */
} command;

typedef struct submit_job {
   sim_job base;
   agxsim_queue *queue;
   uint64_t fence;
   sim_vm vm;
   bool faulted;
   unsigned count, render_count;
   command commands[AGXSIM_MAX_COMMANDS];
} submit_job;

static void
write_timestamps(const command *c, bool at_end)
{
   int64_t now = sim_now_ns();
   for (unsigned i = at_end; i < MAX_TIMESTAMPS; i += 2) {
      if (c->timestamps[i].bo)
         memcpy(c->timestamps[i].bo->data + c->timestamps[i].offset, &now, sizeof(now));
   }
}

static void
report_statistics(const sim_device *device, const submit_job *job, const agxsim_statistics *counts)
{
   const uint64_t *n = counts->instructions;
   sim_report("submission=%" PRIu64 " route=%s dispatches=%" PRIu64 " waves=%" PRIu64
              " alu=%" PRIu64 " control=%" PRIu64 " device=%" PRIu64 " local=%" PRIu64
              " stack=%" PRIu64 " preshader=%" PRIu64 " helper=%" PRIu64 " draws=%" PRIu64
              " partial_renders=%" PRIu64 " texture=%" PRIu64 " graphics=%" PRIu64,
              job->fence, device->preloaded ? "shim" : "direct", counts->dispatches, counts->waves,
              n[AGXSIM_ALU], n[AGXSIM_CONTROL], n[AGXSIM_DEVICE], n[AGXSIM_LOCAL], n[AGXSIM_STACK],
              n[AGXSIM_IN_PRESHADER], n[AGXSIM_IN_HELPER], counts->draws, counts->partial_renders,
              n[AGXSIM_TEXTURE], n[AGXSIM_GRAPHICS]);
}

static void
run_job(sim_device *device, sim_job *base)
{
   submit_job *job = (submit_job *)base;
   if (job->queue->lost)
      return;

   agxsim_kernel *kernel = device->vendor;
   agxsim_submission submission = {
      .engine = &kernel->engine,
      .pool = device->pool,
      .debugger = device->debugger,
      .vm = &job->vm,
      .usc_base = job->queue->usc_base,
   };
   for (unsigned i = 0; i < job->count && !job->faulted; i++) {
      const command *c = &job->commands[i];
      write_timestamps(c, false);
      job->faulted = c->renders ? !agxsim_run_render(&submission, &c->render)
                                : !agxsim_run_compute(&submission, &c->compute);
      if (job->faulted)
         sim_report("g13: device lost: %s", submission.fault);
      else
         write_timestamps(c, true);
   }
   if (sim_setting("TEPUI_SIM_STATS", 0))
      report_statistics(device, job, &submission.statistics);
}

static void
visit_timestamp_buffers(submit_job *job, void (*visit)(sim_bo *bo))
{
   for (unsigned i = 0; i < job->count; i++) {
      for (unsigned end = 0; end < MAX_TIMESTAMPS; end++) {
         if (job->commands[i].timestamps[end].bo)
            visit(job->commands[i].timestamps[end].bo);
      }
   }
}

static void
retain_buffer(sim_bo *bo)
{
   bo->references++;
}

static void
retire_job(sim_device *device, sim_job *base)
{
   submit_job *job = (submit_job *)base;
   job->queue->lost |= job->faulted;
   visit_timestamp_buffers(job, sim_bo_release);
   agxsim_queue_release(job->queue);
   sim_vm_finish(&job->vm);
   free(job);
}

static int
find_timestamp(const agxsim_kernel *kernel, asahi_timestamp name, agxsim_object *place)
{
   if (!name.object)
      return 0;
   const agxsim_object *object = sim_handles_get(&kernel->objects, name.object);
   if (!object)
      return -ENOENT;
   if (name.offset > object->size - sizeof(uint64_t))
      return -EINVAL;
   *place = (agxsim_object){object->bo, object->offset + name.offset, sizeof(uint64_t)};
   return 0;
}

static bool
is_valid_render(const asahi_render *render)
{
   const uint32_t flags = ASAHI_RENDER_VERTEX_STACKS | ASAHI_RENDER_EMPTY_TILES |
                          ASAHI_RENDER_ONE_CLUSTER | ASAHI_RENDER_ABSOLUTE_BIAS;
   unsigned width = render->tile_width, height = render->tile_height;
   return !(render->flags & ~flags) && render->width - 1u < MAX_FRAMEBUFFER_SIZE &&
          render->height - 1u < MAX_FRAMEBUFFER_SIZE && render->layers - 1u < MAX_LAYERS &&
          (width == 32 || width == 16) && (height == width || height == 16) &&
          (render->samples == 1 || render->samples == 2 || render->samples == 4);
}

static int
add_command(const agxsim_kernel *kernel, submit_job *job, asahi_command_header header,
            const uint8_t *body)
{
   /* A barrier counts the earlier commands of its kind that must have finished. */
   if (job->count == AGXSIM_MAX_COMMANDS ||
       (header.render_barrier != ASAHI_NO_BARRIER && header.render_barrier > job->render_count) ||
       (header.compute_barrier != ASAHI_NO_BARRIER &&
        header.compute_barrier > job->count - job->render_count))
      return -EINVAL;

   command *c = &job->commands[job->count++];
   c->renders = header.type == ASAHI_RENDER;
   job->render_count += c->renders;
   if (!agxsim_read_structure(&c->render, c->renders ? sizeof(c->render) : sizeof(c->compute), body,
                              header.size) ||
       (c->renders ? !is_valid_render(&c->render) : c->compute.flags))
      return -EINVAL;

   const asahi_timestamp *names = c->renders ? c->render.timestamps : c->compute.timestamps;
   int error = 0;
   for (unsigned i = 0; !error && i < (c->renders ? MAX_TIMESTAMPS : 2); i++)
      error = find_timestamp(kernel, names[i], &c->timestamps[i]);
   return error;
}

/* Attachments are hints to the firmware. */
static int
check_attachments(asahi_command_header header, const uint8_t *body)
{
   asahi_attachment attachment;
   if (header.render_barrier != ASAHI_NO_BARRIER || header.compute_barrier != ASAHI_NO_BARRIER ||
       header.size % sizeof(attachment) ||
       header.size / sizeof(attachment) > AGXSIM_MAX_ATTACHMENTS)
      return -EINVAL;
   for (size_t at = 0; at < header.size; at += sizeof(attachment)) {
      memcpy(&attachment, body + at, sizeof(attachment));
      if (attachment.pad || attachment.flags)
         return -EINVAL;
   }
   return 0;
}

static int
add_commands(const agxsim_kernel *kernel, submit_job *job, const uint8_t *bytes, size_t size)
{
   int error = 0;
   for (size_t at = 0; !error && at < size;) {
      asahi_command_header header;
      if (size - at < sizeof(header))
         return -EINVAL;
      memcpy(&header, bytes + at, sizeof(header));
      at += sizeof(header);
      if (size - at < header.size || header.type > ASAHI_COMPUTE_ATTACHMENTS)
         return -EINVAL;
      error = header.type <= ASAHI_COMPUTE ? add_command(kernel, job, header, bytes + at)
                                           : check_attachments(header, bytes + at);
      at += header.size;
   }
   return !error && !job->count ? -EINVAL : error;
}

/* Jobs run in order, so a fence to wait for only has to exist. */
static int
check_syncs(sim_device *device, const asahi_submit *request)
{
   const asahi_sync *syncs = sim_user_pointer(request->syncs);
   int error = 0;
   for (size_t i = 0; !error && i < (size_t)request->wait_count + request->signal_count; i++) {
      uint64_t fence;
      if (!syncs)
         error = -EFAULT;
      else if (syncs[i].is_timeline > 1 || (!syncs[i].is_timeline && syncs[i].point))
         error = -EINVAL;
      else if (i < request->wait_count)
         error = sim_syncobj_find_fence(device, syncs[i].handle, syncs[i].point, 0, &fence);
      else if (!sim_handles_get(&device->syncobjs, syncs[i].handle))
         error = -ENOENT;
   }
   return error;
}

/* Takes no reference unless it succeeds. */
static int
fill_job(sim_device *device, submit_job *job, const asahi_submit *request)
{
   const agxsim_kernel *kernel = device->vendor;
   job->base = (sim_job){.run = run_job, .retire = retire_job};
   job->fence = device->submitted + 1;
   job->queue = sim_handles_get(&kernel->queues, request->queue);
   if (!job->queue)
      return -ENOENT;
   if (job->queue->lost)
      return -ECANCELED;

   int error =
      add_commands(kernel, job, sim_user_pointer(request->commands), request->commands_size);
   if (error)
      return error;
   if (!sim_queue_start(device) || sim_vm_copy_for_job(&job->vm, &device->vm, job->fence))
      return -ENOMEM;
   job->queue->references++;
   visit_timestamp_buffers(job, retain_buffer);
   return 0;
}

int
agxsim_ioctl_submit(sim_device *device, void *argument)
{
   const asahi_submit *request = argument;
   if (request->flags || request->pad || !request->commands)
      return -EINVAL;
   int error = check_syncs(device, request);
   if (error)
      return error;

   submit_job *job = calloc(1, sizeof(*job));
   error = job ? fill_job(device, job, request) : -ENOMEM;
   if (error) {
      free(job);
      return error;
   }

   uint64_t fence = sim_queue_submit(device, &job->base);
   const asahi_sync *syncs = sim_user_pointer(request->syncs);
   for (size_t i = 0; !error && i < request->signal_count; i++) {
      const asahi_sync *sync = &syncs[request->wait_count + i];
      error = sim_syncobj_set_fence(device, sync->handle, sync->point, fence);
   }
   return error;
}
