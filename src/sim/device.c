/* The list of open devices, and the ioctls of the DRM core. */
#include "sim/device.h"

#include <dirent.h>
#include <drm.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/syncobj.h"

/* Descriptors belong to the process, so the list that gives them meaning does too. */
static pthread_mutex_t devices_lock = PTHREAD_MUTEX_INITIALIZER;
static sim_device *devices;

static void
release_bo(void *bo)
{
   sim_bo_release(bo);
}

static void
destroy_device(sim_device *device)
{
   sim_queue_stop(device);
   sim_pool_destroy(device->pool);
   sim_debugger_destroy(device->debugger);
   if (device->vendor)
      device->gpu->destroy(device->vendor);
   sim_vm_finish(&device->vm);
   sim_handles_finish(&device->bos, release_bo);
   sim_handles_finish(&device->syncobjs, sim_syncobj_free);
   pthread_cond_destroy(&device->changed);
   pthread_mutex_destroy(&device->lock);
   free(device);
}

static sim_device *
create_device(const sim_gpu *gpu)
{
   sim_device *device = calloc(1, sizeof(*device));
   if (!device)
      return NULL;

   pthread_condattr_t monotonic;
   pthread_condattr_init(&monotonic);
   pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
   pthread_cond_init(&device->changed, &monotonic);
   pthread_condattr_destroy(&monotonic);
   pthread_mutex_init(&device->lock, NULL);

   device->gpu = gpu;
   device->pool = sim_pool_create();
   device->vendor = gpu->create();
   if (!device->pool || !device->vendor) {
      destroy_device(device);
      return NULL;
   }
   return device;
}

int
sim_device_open(const sim_gpu *gpu, bool preloaded)
{
   int fd = memfd_create("tepui-sim", MFD_CLOEXEC);
   if (fd < 0)
      return -1;

   struct stat file;
   sim_device *device = fstat(fd, &file) == 0 ? create_device(gpu) : NULL;
   if (!device) {
      close(fd);
      errno = ENOMEM;
      return -1;
   }
   device->file_system = file.st_dev;
   device->inode = file.st_ino;
   device->owner = getpid();
   device->preloaded = preloaded;

   pthread_mutex_lock(&devices_lock);
   device->next = devices;
   devices = device;
   pthread_mutex_unlock(&devices_lock);
   return fd;
}

static sim_device *
find_device(uint64_t file_system, uint64_t inode)
{
   pthread_mutex_lock(&devices_lock);
   sim_device *device = devices;
   while (device && (device->inode != inode || device->file_system != file_system))
      device = device->next;
   pthread_mutex_unlock(&devices_lock);
   return device;
}

sim_device *
sim_device_of_fd(int fd)
{
   /* The shim calls this for every file that is closed, also from signal handlers and after fork.
    * Only a file without a name can be ours, so the others never get as far as the lock.
    */
   struct stat file;
   if (fstatat(fd, "", &file, AT_EMPTY_PATH) || !S_ISREG(file.st_mode) || file.st_nlink)
      return NULL;
   return find_device(file.st_dev, file.st_ino);
}

/* Asking the kernel spares us from following dup, dup2, dup3 and fcntl. */
static bool
has_descriptor(const sim_device *device)
{
   DIR *descriptors = opendir("/proc/self/fd");
   if (!descriptors)
      return true;

   bool found = false;
   for (const struct dirent *entry; !found && (entry = readdir(descriptors));) {
      struct stat file;
      found = fstatat(dirfd(descriptors), entry->d_name, &file, 0) == 0 &&
              file.st_ino == device->inode && file.st_dev == device->file_system;
   }
   closedir(descriptors);
   return found;
}

void
sim_device_descriptor_closed(sim_device *device)
{
   pthread_mutex_lock(&devices_lock);
   sim_device **link = &devices;
   while (*link && *link != device)
      link = &(*link)->next;
   bool last = *link && device->owner == getpid() && !has_descriptor(device);
   if (last)
      *link = device->next;
   pthread_mutex_unlock(&devices_lock);

   if (last)
      destroy_device(device);
}

static void
return_string(char *buffer, __kernel_size_t *size, const char *text)
{
   size_t length = strlen(text);
   if (buffer)
      memcpy(buffer, text, MIN2(*size, length));
   *size = length;
}

static int
get_version(const sim_gpu *gpu, struct drm_version *version)
{
   version->version_major = gpu->driver_major;
   version->version_minor = gpu->driver_minor;
   version->version_patchlevel = 0;
   return_string(version->name, &version->name_len, gpu->driver_name);
   return_string(version->date, &version->date_len, "0");
   return_string(version->desc, &version->desc_len, gpu->driver_description);
   return 0;
}

static int
get_capability(struct drm_get_cap *cap)
{
   switch (cap->capability) {
   case DRM_CAP_SYNCOBJ:
   case DRM_CAP_SYNCOBJ_TIMELINE:
   case DRM_CAP_TIMESTAMP_MONOTONIC: cap->value = 1; return 0;
   case DRM_CAP_PRIME:
   case DRM_CAP_ADDFB2_MODIFIERS: cap->value = 0; return 0;
   default: return -EINVAL;
   }
}

static int
close_bo(sim_device *device, const struct drm_gem_close *request)
{
   sim_bo *bo = sim_handles_take(&device->bos, request->handle);
   if (!bo)
      return -EINVAL;
   sim_vm_unmap_bo(&device->vm, bo);
   sim_bo_release(bo);
   return 0;
}

static int
route_ioctl(sim_device *device, int fd, unsigned long request, void *argument)
{
   if (!argument)
      return -EFAULT;
   if (_IOC_TYPE(request) == CHECK_IOCTL_TYPE)
      return sim_debugger_ioctl(device, request, argument);
   if (_IOC_NR(request) >= DRM_COMMAND_BASE && _IOC_NR(request) < DRM_COMMAND_END)
      return device->gpu->ioctl(device, fd, request, argument);

   /* Structures grow between kernel versions, so only the number identifies a request. */
   switch (_IOC_NR(request)) {
   case _IOC_NR(DRM_IOCTL_VERSION): return get_version(device->gpu, argument);
   case _IOC_NR(DRM_IOCTL_GET_CAP): return get_capability(argument);
   case _IOC_NR(DRM_IOCTL_GEM_CLOSE): return close_bo(device, argument);
   case _IOC_NR(DRM_IOCTL_GET_CLIENT): return -EACCES; /* as on any render node */
   default: return sim_syncobj_ioctl(device, request, argument);
   }
}

int
sim_device_ioctl(sim_device *device, int fd, unsigned long request, void *argument)
{
   if (_IOC_TYPE(request) != DRM_IOCTL_BASE && _IOC_TYPE(request) != CHECK_IOCTL_TYPE) {
      errno = ENOTTY;
      return -1;
   }

   pthread_mutex_lock(&device->lock);
   int result = route_ioctl(device, fd, request, argument);
   pthread_mutex_unlock(&device->lock);

   if (result == -ENOTTY)
      sim_report("DRM ioctl 0x%02x is not simulated", (unsigned)_IOC_NR(request));
   if (result)
      errno = -result;
   return result ? -1 : 0;
}
