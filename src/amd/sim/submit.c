/* DRM_AMDGPU_CS: turns a submission into a job, and a fault in that job into a lost context.
 *
 * The sequence number that a driver gets back is the job's fence.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "amd/sim/cp.h"
#include "amd/sim/kernel.h"
#include "sim/syncobj.h"

#define MAX_IBS 192
#define MAX_COMPUTE_IBS 125
#define MAX_IB_DWORDS 0xfffffu

typedef struct cs_job {
   sim_job base;
   amdsim_context *context;
   uint64_t fence;
   sim_vm vm;
   sim_bo *user_fence_bo;
   uint32_t user_fence_offset;
   bool compute_ring, has_bo_list, has_signals, faulted;
   unsigned ib_count;
   amdsim_ib ibs[MAX_IBS];
} cs_job;

typedef struct cs_chunk {
   uint32_t id;
   const void *data;
   size_t size;
} cs_chunk;

static void
report_statistics(const sim_device *device, const cs_job *job, const amdsim_statistics *counts)
{
   const uint64_t *n = counts->instructions;
   char draws[32] = "";
   if (counts->draws)
      snprintf(draws, sizeof(draws), " draws=%" PRIu64, counts->draws);
   sim_report("submission=%" PRIu64 " route=%s dispatches=%" PRIu64 "%s waves=%" PRIu64
              " salu=%" PRIu64 " control=%" PRIu64 " smem=%" PRIu64 " valu=%" PRIu64 " lds=%" PRIu64
              " vmem=%" PRIu64,
              job->fence, device->preloaded ? "shim" : "direct", counts->dispatches, draws,
              counts->waves, n[AMDSIM_SALU], n[AMDSIM_CONTROL], n[AMDSIM_SMEM], n[AMDSIM_VALU],
              n[AMDSIM_LDS], n[AMDSIM_VMEM]);
}

static void
run_job(sim_device *device, sim_job *base)
{
   cs_job *job = (cs_job *)base;
   if (job->context->lost_at_fence)
      return;

   amdsim_kernel *kernel = device->vendor;
   amdsim_submission submission = {.device = device, .engine = kernel->engine, .vm = &job->vm};
   job->faulted = !amdsim_cp_run(&submission, job->compute_ring, job->ibs, job->ib_count);
   if (job->faulted)
      sim_report("gfx1030: device lost: %s", submission.fault);
   if (sim_setting("TEPUI_SIM_STATS", 0))
      report_statistics(device, job, &submission.statistics);
}

static void
retire_job(sim_device *device, sim_job *base)
{
   cs_job *job = (cs_job *)base;
   if (job->faulted)
      job->context->lost_at_fence = job->fence;
   if (job->user_fence_bo) {
      if (!job->context->lost_at_fence)
         memcpy(job->user_fence_bo->data + job->user_fence_offset, &job->fence, sizeof(job->fence));
      sim_bo_release(job->user_fence_bo);
   }
   amdsim_context_release(job->context);
   sim_vm_finish(&job->vm);
   free(job);
}

static cs_chunk
get_chunk(const struct drm_amdgpu_cs_in *request, uint32_t index)
{
   const uint64_t *pointers = sim_user_pointer(request->chunks);
   const struct drm_amdgpu_cs_chunk *chunk = sim_user_pointer(pointers[index]);
   return (cs_chunk){chunk->chunk_id, sim_user_pointer(chunk->chunk_data),
                     (size_t)chunk->length_dw * 4};
}

/* Calls `visit` on the entries of every binary and timeline chunk of the two given kinds. */
static int
visit_syncobjs(sim_device *device, const struct drm_amdgpu_cs_in *request, uint32_t binary_id,
               uint32_t timeline_id, int (*visit)(sim_device *, struct drm_amdgpu_cs_chunk_syncobj))
{
   for (uint32_t i = 0; i < request->num_chunks; i++) {
      cs_chunk chunk = get_chunk(request, i);
      if (chunk.id != binary_id && chunk.id != timeline_id)
         continue;

      size_t step = chunk.id == binary_id ? sizeof(struct drm_amdgpu_cs_chunk_sem)
                                          : sizeof(struct drm_amdgpu_cs_chunk_syncobj);
      for (size_t at = 0; at + step <= chunk.size; at += step) {
         struct drm_amdgpu_cs_chunk_syncobj entry = {0};
         memcpy(&entry, (const char *)chunk.data + at, step);
         int error = visit(device, entry);
         if (error)
            return error;
      }
   }
   return 0;
}

/* Jobs run in order, so a fence to wait for only has to exist. */
static int
check_wait(sim_device *device, struct drm_amdgpu_cs_chunk_syncobj entry)
{
   uint64_t fence;
   return sim_syncobj_find_fence(device, entry.handle, entry.point, entry.flags, &fence);
}

static int
check_signal(sim_device *device, struct drm_amdgpu_cs_chunk_syncobj entry)
{
   return sim_handles_get(&device->syncobjs, entry.handle) ? 0 : -EINVAL;
}

static int
attach_signal(sim_device *device, struct drm_amdgpu_cs_chunk_syncobj entry)
{
   return sim_syncobj_set_fence(device, entry.handle, entry.point, device->submitted);
}

static int
add_ib(cs_job *job, cs_chunk chunk)
{
   const struct drm_amdgpu_cs_chunk_ib *ib = chunk.data;
   if (chunk.size < sizeof(*ib) || job->ib_count == MAX_IBS || ib->ip_type > AMDGPU_HW_IP_COMPUTE ||
       ib->ip_instance || (ib->flags & (AMDGPU_IB_FLAG_CE | AMDGPU_IB_FLAGS_SECURE)))
      return -EINVAL;

   bool compute = ib->ip_type == AMDGPU_HW_IP_COMPUTE;
   if (ib->ring >= (compute ? AMDSIM_COMPUTE_RINGS : 1) ||
       (job->ib_count && compute != job->compute_ring) ||
       (compute && job->ib_count == MAX_COMPUTE_IBS) || ib->ib_bytes / 4 > MAX_IB_DWORDS)
      return -EINVAL;
   job->compute_ring = compute;
   job->ibs[job->ib_count++] = (amdsim_ib){ib->va_start, ib->ib_bytes / 4};
   return 0;
}

static int
add_user_fence(const sim_device *device, cs_job *job, cs_chunk chunk)
{
   const struct drm_amdgpu_cs_chunk_fence *fence = chunk.data;
   sim_bo *bo = chunk.size >= sizeof(*fence) ? sim_handles_get(&device->bos, fence->handle) : NULL;
   if (!bo || job->user_fence_bo || bo->size != SIM_PAGE_SIZE ||
       bo->vendor[AMDSIM_BO_DOMAINS] != AMDGPU_GEM_DOMAIN_GTT ||
       fence->offset > SIM_PAGE_SIZE - sizeof(uint64_t))
      return -EINVAL;
   job->user_fence_bo = bo;
   job->user_fence_offset = fence->offset;
   return 0;
}

static int
make_resident(const sim_device *device, cs_job *job, const amdsim_bo_list *list)
{
   if (!list)
      return -ENOENT;
   if (job->has_bo_list)
      return -EINVAL;
   job->has_bo_list = true;
   for (uint32_t i = 0; i < list->count; i++) {
      sim_bo *bo = sim_handles_get(&device->bos, list->handles[i]);
      if (bo)
         bo->listed_in = job->fence;
   }
   return 0;
}

static int
add_bo_handles(const sim_device *device, cs_job *job, cs_chunk chunk)
{
   if (chunk.size < sizeof(struct drm_amdgpu_bo_list_in))
      return -EINVAL;
   amdsim_bo_list *list;
   int error = amdsim_read_bo_list(device, chunk.data, &list);
   if (error)
      return error;
   error = make_resident(device, job, list);
   free(list);
   return error;
}

static int
add_chunk(const sim_device *device, cs_job *job, cs_chunk chunk)
{
   switch (chunk.id) {
   case AMDGPU_CHUNK_ID_IB: return add_ib(job, chunk);
   case AMDGPU_CHUNK_ID_FENCE: return add_user_fence(device, job, chunk);
   case AMDGPU_CHUNK_ID_BO_HANDLES: return add_bo_handles(device, job, chunk);
   case AMDGPU_CHUNK_ID_DEPENDENCIES:
   case AMDGPU_CHUNK_ID_SCHEDULED_DEPENDENCIES:
   case AMDGPU_CHUNK_ID_SYNCOBJ_IN:
   case AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT: return 0;
   case AMDGPU_CHUNK_ID_SYNCOBJ_OUT:
   case AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL:
      if (job->has_signals)
         return -EINVAL;
      job->has_signals = true;
      return 0;
   default: return -EINVAL;
   }
}

/* Takes no reference unless it succeeds. */
static int
fill_job(sim_device *device, cs_job *job, const struct drm_amdgpu_cs_in *request)
{
   const amdsim_kernel *kernel = device->vendor;
   job->base = (sim_job){.run = run_job, .retire = retire_job};
   job->fence = device->submitted + 1;
   job->context = sim_handles_get(&kernel->contexts, request->ctx_id);
   if (!job->context || request->flags)
      return -EINVAL;
   if (job->context->lost_at_fence)
      return -ECANCELED;

   int error = 0;
   if (request->bo_list_handle)
      error =
         make_resident(device, job, sim_handles_get(&kernel->bo_lists, request->bo_list_handle));
   for (uint32_t i = 0; !error && i < request->num_chunks; i++)
      error = add_chunk(device, job, get_chunk(request, i));
   if (error)
      return error;
   if (!job->ib_count)
      return -EINVAL;
   if (!sim_queue_start(device) || sim_vm_copy_for_job(&job->vm, &device->vm, job->fence))
      return -ENOMEM;

   job->context->references++;
   job->context->last_fence = job->fence;
   if (job->user_fence_bo)
      job->user_fence_bo->references++;
   return 0;
}

int
amdsim_ioctl_cs(sim_device *device, union drm_amdgpu_cs *request)
{
   /* Waits come first, because they can drop the lock and let another job in. */
   const struct drm_amdgpu_cs_in in = request->in;
   int error = visit_syncobjs(device, &in, AMDGPU_CHUNK_ID_SYNCOBJ_IN,
                              AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT, check_wait);
   if (!error) {
      error = visit_syncobjs(device, &in, AMDGPU_CHUNK_ID_SYNCOBJ_OUT,
                             AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL, check_signal);
   }
   if (error)
      return error;

   cs_job *job = calloc(1, sizeof(*job));
   error = job ? fill_job(device, job, &in) : -ENOMEM;
   if (error) {
      free(job);
      return error;
   }
   request->out.handle = sim_queue_submit(device, &job->base);
   return visit_syncobjs(device, &in, AMDGPU_CHUNK_ID_SYNCOBJ_OUT,
                         AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL, attach_signal);
}

int
amdsim_ioctl_wait_cs(sim_device *device, union drm_amdgpu_wait_cs *request)
{
   const amdsim_kernel *kernel = device->vendor;
   amdsim_context *context = sim_handles_get(&kernel->contexts, request->in.ctx_id);
   if (!context)
      return -EINVAL;
   uint64_t fence = request->in.handle == UINT64_MAX ? context->last_fence : request->in.handle;
   if (fence > context->last_fence)
      return -EINVAL;

   context->references++;
   bool finished = sim_queue_wait(device, fence, (int64_t)request->in.timeout);
   bool cancelled = context->lost_at_fence && fence >= context->lost_at_fence;
   amdsim_context_release(context);
   request->out.status = !finished;
   return finished && cancelled ? -ECANCELED : 0;
}
