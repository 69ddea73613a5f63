#include "sim/syncobj.h"

#include <drm.h>
#include <errno.h>
#include <linux/sync_file.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define WAIT_FOR_SUBMIT_NS (5 * SIM_NS_PER_SECOND)
#define WAIT_HAS_DEADLINE (1u << 3) /* a hint, newer than Debian 12's header */
#define WAIT_FLAGS                                                                                 \
   (DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT |                     \
    DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE | WAIT_HAS_DEADLINE)
#define NO_FENCE UINT64_MAX
#define SYNC_FILE_MAGIC UINT64_C(0x636e797369757074)

typedef struct sync_point {
   uint64_t point, fence;
} sync_point;

/* Neither points nor fences ever decrease along the array. A binary object has only point 0. */
typedef struct syncobj {
   sync_point *points;
   size_t count, capacity;
} syncobj;

/* A sync file is a memfd that holds this. */
typedef struct sync_file {
   uint64_t magic, device_inode, fence;
} sync_file;

void
sim_syncobj_free(void *object)
{
   free(((syncobj *)object)->points);
   free(object);
}

static size_t
count_signalled(const sim_device *device, const syncobj *object)
{
   size_t count = 0;
   while (count < object->count && object->points[count].fence <= device->finished)
      count++;
   return count;
}

/* The last signalled point stands for all those before it. */
static void
drop_old_points(const sim_device *device, syncobj *object)
{
   size_t signalled = count_signalled(device, object);
   if (signalled > 1) {
      object->count -= signalled - 1;
      memmove(object->points, &object->points[signalled - 1], object->count * sizeof(sync_point));
   }
}

static bool
make_room(syncobj *object)
{
   if (object->count < object->capacity)
      return true;
   size_t capacity = MAX2(object->capacity * 2, 4);
   sync_point *points = realloc(object->points, capacity * sizeof(*points));
   if (!points)
      return false;
   object->points = points;
   object->capacity = capacity;
   return true;
}

int
sim_syncobj_set_fence(sim_device *device, uint32_t handle, uint64_t point, uint64_t fence)
{
   syncobj *object = sim_handles_get(&device->syncobjs, handle);
   if (!object)
      return -ENOENT;
   if (point == 0)
      object->count = 0;
   drop_old_points(device, object);

   sync_point last = object->count ? object->points[object->count - 1] : (sync_point){0};
   /* As on Linux, a point that is given again is found with its newer fence. A submission
    * cannot fail once its job is queued, so without room the new point also stands for the last.
    */
   if (object->count && (point == last.point || !make_room(object)))
      object->count--;
   object->points[object->count++] = (sync_point){MAX2(point, last.point), MAX2(fence, last.fence)};
   pthread_cond_broadcast(&device->changed);
   return 0;
}

static uint64_t
fence_at(const syncobj *object, uint64_t point)
{
   if (point == 0 && object->count)
      return object->points[object->count - 1].fence;
   for (size_t i = 0; i < object->count; i++) {
      if (object->points[i].point >= point)
         return object->points[i].fence;
   }
   return NO_FENCE;
}

int
sim_syncobj_find_fence(sim_device *device, uint32_t handle, uint64_t point, uint32_t flags,
                       uint64_t *fence)
{
   int64_t deadline = sim_now_ns() + WAIT_FOR_SUBMIT_NS;
   do {
      const syncobj *object = sim_handles_get(&device->syncobjs, handle);
      if (!object)
         return -ENOENT;
      *fence = fence_at(object, point);
      if (*fence != NO_FENCE)
         return 0;
      if (!(flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT))
         return -EINVAL;
   } while (sim_queue_wait_for_change(device, deadline));
   return -ETIME;
}

static int
create(sim_device *device, struct drm_syncobj_create *request)
{
   if (request->flags & ~DRM_SYNCOBJ_CREATE_SIGNALED)
      return -EINVAL;
   syncobj *object = calloc(1, sizeof(*object));
   request->handle = object && make_room(object) ? sim_handles_add(&device->syncobjs, object) : 0;
   if (!request->handle) {
      if (object)
         sim_syncobj_free(object);
      return -ENOMEM;
   }
   return request->flags ? sim_syncobj_set_fence(device, request->handle, 0, 0) : 0;
}

static int
destroy(sim_device *device, const struct drm_syncobj_destroy *request)
{
   syncobj *object = request->pad ? NULL : sim_handles_take(&device->syncobjs, request->handle);
   if (!object)
      return -EINVAL;
   sim_syncobj_free(object);
   return 0;
}

/* Returns ETIME while the wait is not over. A fence stays in `fences` once it is found, since a
 * later reset must not affect a wait that has seen it.
 */
static int
poll_wait(sim_device *device, struct drm_syncobj_timeline_wait *request, uint64_t *fences)
{
   const uint32_t *handles = sim_user_pointer(request->handles);
   const uint64_t *points = sim_user_pointer(request->points);
   bool until_available = request->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE;
   bool may_be_absent = until_available || request->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT;

   uint32_t ready = 0;
   for (uint32_t i = 0; i < request->count_handles; i++) {
      if (fences[i] == NO_FENCE) {
         const syncobj *object = sim_handles_get(&device->syncobjs, handles[i]);
         if (!object)
            return -ENOENT;
         fences[i] = fence_at(object, points ? points[i] : 0);
      }
      if (fences[i] == NO_FENCE && !may_be_absent)
         return -EINVAL;
      if (until_available ? fences[i] != NO_FENCE : fences[i] <= device->finished) {
         if (!ready++)
            request->first_signaled = i;
      }
   }
   uint32_t needed = request->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL ? request->count_handles : 1;
   return ready >= needed ? 0 : -ETIME;
}

static int
wait_timeline(sim_device *device, struct drm_syncobj_timeline_wait *request)
{
   if (!request->count_handles || (request->flags & ~WAIT_FLAGS))
      return -EINVAL;
   uint64_t *fences = malloc(request->count_handles * sizeof(*fences));
   if (!fences)
      return -ENOMEM;
   for (uint32_t i = 0; i < request->count_handles; i++)
      fences[i] = NO_FENCE;

   int result;
   do {
      result = poll_wait(device, request, fences);
   } while (result == -ETIME && sim_queue_wait_for_change(device, MAX2(request->timeout_nsec, 0)));
   free(fences);
   return result;
}

static int
wait_binary(sim_device *device, struct drm_syncobj_wait *request)
{
   if (request->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE)
      return -EINVAL;
   struct drm_syncobj_timeline_wait timeline = {
      .handles = request->handles,
      .timeout_nsec = request->timeout_nsec,
      .count_handles = request->count_handles,
      .flags = request->flags,
   };
   int result = wait_timeline(device, &timeline);
   request->first_signaled = timeline.first_signaled;
   return result;
}

static int
check_handles(const sim_device *device, const uint32_t *handles, uint32_t count)
{
   for (uint32_t i = 0; i < count; i++) {
      if (!sim_handles_get(&device->syncobjs, handles[i]))
         return -ENOENT;
   }
   return count ? 0 : -EINVAL;
}

static int
reset(sim_device *device, const struct drm_syncobj_array *request)
{
   const uint32_t *handles = sim_user_pointer(request->handles);
   int error = request->pad ? -EINVAL : check_handles(device, handles, request->count_handles);
   for (uint32_t i = 0; !error && i < request->count_handles; i++)
      ((syncobj *)sim_handles_get(&device->syncobjs, handles[i]))->count = 0;
   return error;
}

static int
signal_points(sim_device *device, const uint32_t *handles, const uint64_t *points, uint32_t count)
{
   int error = check_handles(device, handles, count);
   for (uint32_t i = 0; !error && i < count; i++)
      error = sim_syncobj_set_fence(device, handles[i], points ? points[i] : 0, 0);
   return error;
}

static int
signal_binary(sim_device *device, const struct drm_syncobj_array *request)
{
   if (request->pad)
      return -EINVAL;
   return signal_points(device, sim_user_pointer(request->handles), NULL, request->count_handles);
}

static int
signal_timeline(sim_device *device, const struct drm_syncobj_timeline_array *request)
{
   if (request->flags)
      return -EINVAL;
   return signal_points(device, sim_user_pointer(request->handles),
                        sim_user_pointer(request->points), request->count_handles);
}

static int
query(const sim_device *device, const struct drm_syncobj_timeline_array *request)
{
   const uint32_t *handles = sim_user_pointer(request->handles);
   uint64_t *points = sim_user_pointer(request->points);
   if (request->flags & ~DRM_SYNCOBJ_QUERY_FLAGS_LAST_SUBMITTED)
      return -EINVAL;
   int error = check_handles(device, handles, request->count_handles);
   for (uint32_t i = 0; !error && i < request->count_handles; i++) {
      const syncobj *object = sim_handles_get(&device->syncobjs, handles[i]);
      size_t count = request->flags & DRM_SYNCOBJ_QUERY_FLAGS_LAST_SUBMITTED
                        ? object->count
                        : count_signalled(device, object);
      points[i] = count ? object->points[count - 1].point : 0;
   }
   return error;
}

static int
transfer(sim_device *device, const struct drm_syncobj_transfer *request)
{
   if (request->pad)
      return -EINVAL;
   uint64_t fence;
   int error = sim_syncobj_find_fence(device, request->src_handle, request->src_point,
                                      request->flags, &fence);
   if (error)
      return error;
   return sim_syncobj_set_fence(device, request->dst_handle, request->dst_point, fence);
}

static int
write_sync_file(sync_file content, int *fd)
{
   *fd = memfd_create("tepui-sync-file", MFD_CLOEXEC);
   if (*fd < 0)
      return -errno;
   if (write(*fd, &content, sizeof(content)) == sizeof(content))
      return 0;
   close(*fd);
   return -ENOMEM;
}

static bool
read_sync_file(int fd, sync_file *content)
{
   return pread(fd, content, sizeof(*content), 0) == sizeof(*content) &&
          content->magic == SYNC_FILE_MAGIC;
}

static int
export_sync_file(sim_device *device, struct drm_syncobj_handle *request)
{
   if (request->flags != DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE)
      return -ENOTTY;
   sync_file content = {.magic = SYNC_FILE_MAGIC, .device_inode = device->inode};
   int error = sim_syncobj_find_fence(device, request->handle, 0, 0, &content.fence);
   return error ? error : write_sync_file(content, &request->fd);
}

static int
import_sync_file(sim_device *device, const struct drm_syncobj_handle *request)
{
   if (request->flags != DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE)
      return -ENOTTY;
   sync_file content;
   if (!read_sync_file(request->fd, &content) || content.device_inode != device->inode)
      return -EINVAL;
   return sim_syncobj_set_fence(device, request->handle, 0, content.fence);
}

int
sim_sync_file_merge(int fd, void *argument)
{
   struct sync_merge_data *request = argument;
   sync_file first, second;
   if (!read_sync_file(fd, &first))
      return -ENOTTY;
   if (!read_sync_file(request->fd2, &second) || first.device_inode != second.device_inode)
      return -EINVAL;
   return write_sync_file(first.fence > second.fence ? first : second, &request->fence);
}

int
sim_syncobj_ioctl(sim_device *device, unsigned long request, void *argument)
{
   switch (_IOC_NR(request)) {
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE): return create(device, argument);
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_DESTROY): return destroy(device, argument);
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_WAIT): return wait_binary(device, argument);
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT): return wait_timeline(device, argument);
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_RESET): return reset(device, argument);
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_SIGNAL): return signal_binary(device, argument);
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL): return signal_timeline(device, argument);
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_QUERY): return query(device, argument);
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_TRANSFER): return transfer(device, argument);
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD): return export_sync_file(device, argument);
   case _IOC_NR(DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE): return import_sync_file(device, argument);
   default: return -ENOTTY;
   }
}
