/* Hands command streams to the kernel's graphics ring. */
#include <amdgpu_drm.h>
#include <stdlib.h>

#include "amd/hal/amd_device.h"

/* Streams in one call: each takes room in the kernel's ring. */
#define MAX_STREAMS 32

typedef struct amd_request {
   struct drm_amdgpu_cs_chunk chunks[MAX_STREAMS + 4]; /* with preamble, buffers, waits, signals */
   struct drm_amdgpu_cs_chunk_ib ibs[MAX_STREAMS + 1];
   uint32_t num_chunks, num_ibs;
} amd_request;

static bool
create_context(amd_device *device, util_error *error)
{
   hal_cmd_reset(&device->preamble); /* an earlier attempt may have failed at any point */
   amd_cmd_preamble(&device->preamble);
   if (!hal_cmd_end(&device->preamble)) {
      *error = device->preamble.error;
      return false;
   }

   union drm_amdgpu_ctx context = {
      .in = {.op = AMDGPU_CTX_OP_ALLOC_CTX, .priority = AMDGPU_CTX_PRIORITY_NORMAL}};
   if (!hal_ioctl(&device->base, DRM_IOCTL_AMDGPU_CTX, &context, error))
      return false;
   device->context = context.out.alloc.ctx_id;
   return true;
}

static void
add_chunk(amd_request *request, uint32_t id, const void *data, size_t size)
{
   request->chunks[request->num_chunks++] = (struct drm_amdgpu_cs_chunk){
      .chunk_id = id,
      .length_dw = (uint32_t)(size / 4),
      .chunk_data = (uintptr_t)data,
   };
}

static void
add_stream(amd_request *request, const hal_cmd *cmd)
{
   if (!cmd->entry_words)
      return;
   struct drm_amdgpu_cs_chunk_ib *ib = &request->ibs[request->num_ibs++];
   *ib = (struct drm_amdgpu_cs_chunk_ib){
      .va_start = cmd->entry_address,
      .ib_bytes = cmd->entry_words * 4,
      .ip_type = AMDGPU_HW_IP_GFX,
   };
   add_chunk(request, AMDGPU_CHUNK_ID_IB, ib, sizeof(*ib));
}

/* `room` has space for them all. Point 0 is always reached, and the kernel would misread it. */
static void
add_points(amd_request *request, uint32_t id, const hal_point *points, uint32_t count,
           struct drm_amdgpu_cs_chunk_syncobj *room)
{
   uint32_t used = 0;
   for (uint32_t i = 0; i < count; i++) {
      if (points[i].value)
         room[used++] = (struct drm_amdgpu_cs_chunk_syncobj){.handle = points[i].timeline.handle,
                                                             .point = points[i].value};
   }
   if (used)
      add_chunk(request, id, room, used * sizeof(*room));
}

/* The caller holds the lock on the device's buffers. */
static bool
send_request(amd_device *device, amd_request *request, util_error *error)
{
   hal_device *base = &device->base;
   struct drm_amdgpu_bo_list_entry *entries = calloc(base->num_bos, sizeof(*entries));
   if (!entries)
      return hal_out_of_memory(error);
   for (uint32_t i = 0; i < base->num_bos; i++)
      entries[i].bo_handle = base->bos[i]->handle;

   /* As a chunk, the list has no operation and no handle. */
   struct drm_amdgpu_bo_list_in list = {
      .operation = UINT32_MAX,
      .list_handle = UINT32_MAX,
      .bo_number = base->num_bos,
      .bo_info_size = sizeof(*entries),
      .bo_info_ptr = (uintptr_t)entries,
   };
   add_chunk(request, AMDGPU_CHUNK_ID_BO_HANDLES, &list, sizeof(list));

   uint64_t pointers[ARRAY_SIZE(request->chunks)];
   for (uint32_t i = 0; i < request->num_chunks; i++)
      pointers[i] = (uintptr_t)&request->chunks[i];
   union drm_amdgpu_cs cs = {.in = {.ctx_id = device->context,
                                    .num_chunks = request->num_chunks,
                                    .chunks = (uintptr_t)pointers}};
   bool sent = hal_submit_ioctl(base, DRM_IOCTL_AMDGPU_CS, &cs, error);
   free(entries);
   return sent;
}

/* The first call waits, and the last one signals. */
static bool
submit_in_parts(amd_device *device, const hal_submission *submission,
                struct drm_amdgpu_cs_chunk_syncobj *points, util_error *error)
{
   uint32_t next = 0;
   bool sent;
   do {
      amd_request request = {0};
      if (next == 0)
         add_points(&request, AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT, submission->waits,
                    submission->num_waits, points);
      add_stream(&request, &device->preamble);
      while (next < submission->num_cmds && request.num_ibs < ARRAY_SIZE(request.ibs))
         add_stream(&request, submission->cmds[next++]);
      if (next == submission->num_cmds)
         add_points(&request, AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL, submission->signals,
                    submission->num_signals, points + submission->num_waits);

      pthread_rwlock_rdlock(&device->base.bo_lock);
      sent = send_request(device, &request, error);
      pthread_rwlock_unlock(&device->base.bo_lock);
   } while (sent && next < submission->num_cmds);
   return sent;
}

bool
amd_submit(hal_device *base, const hal_submission *submission, util_error *error)
{
   amd_device *device = amd_device_from_hal(base);
   if (!device->context && !create_context(device, error))
      return false;

   size_t num_points = (size_t)submission->num_waits + submission->num_signals;
   struct drm_amdgpu_cs_chunk_syncobj *points = calloc(num_points + 1, sizeof(*points));
   if (!points)
      return hal_out_of_memory(error);
   bool sent = submit_in_parts(device, submission, points, error);
   free(points);
   return sent;
}
