/* The preloaded library that shows the GPU named by TEPUI_SIM as the machine's only render node.
 *
 * It replaces the C library calls through which libdrm finds and uses a device, and passes on
 * everything else. Without TEPUI_SIM it passes on everything.
 */

/* Each function is defined under both its plain and its large-file name, so neither may be
 * redirected to the other or wrapped in an inline.
 */
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#undef _FORTIFY_SOURCE

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/sync_file.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "sim/device.h"
#include "sim/syncobj.h"

#define NODE_MAJOR 226
#define NODE_MINOR 128
#define NODE_FOLDER "/dev/dri"
#define NODE_NAME "renderD128"
#define SYSFS_DEVICE "/sys/dev/char/226:128/device"
#define PCI_SLOT "0000:03:00.0"
#define PCI_DEVICE "/sys/devices/pci0000:00/" PCI_SLOT
#define PLATFORM_DEVICE "/sys/devices/platform/soc/gpu"
#define MAX_LISTINGS 16

/* The definition that this library hides. */
#define NEXT(name)                                                                                 \
   ({                                                                                              \
      static void *_Atomic next;                                                                   \
      if (!next)                                                                                   \
         next = dlsym(RTLD_NEXT, #name);                                                           \
      (__typeof__(&(name)))next;                                                                   \
   })

char *__realpath_chk(const char *path, char *resolved, size_t size);
int __open_2(const char *path, int flags);
int __open64_2(const char *path, int flags);

/* An open listing of NODE_FOLDER. The stream is a real one, so that its address is unique. */
typedef struct listing {
   DIR *_Atomic stream;
   bool at_end;
   struct dirent entry;
   struct dirent64 entry64;
} listing;

static listing listings[MAX_LISTINGS];

/* Our own drivers look this up, to learn that libdrm leads to a simulator. */
PUBLIC const bool tepui_drm_shim_loaded = true;

static const sim_gpu *
simulated_gpu(void)
{
   const char *target = getenv("TEPUI_SIM");
   return target ? sim_gpu_by_target(target) : NULL;
}

/* What follows `folder` in a path that we simulate, or NULL. */
static const char *
inside(const char *path, const char *folder)
{
   size_t length = strlen(folder);
   if (!path || strncmp(path, folder, length) != 0 || (path[length] && path[length] != '/') ||
       !simulated_gpu())
      return NULL;
   return path + length + (path[length] == '/');
}

static bool
is_path(const char *path, const char *simulated)
{
   const char *rest = inside(path, simulated);
   return rest && !*rest;
}

static bool
is_node(const char *path)
{
   return is_path(path, NODE_FOLDER "/" NODE_NAME);
}

static bool
is_folder(const char *path)
{
   return is_path(path, NODE_FOLDER) || is_path(path, SYSFS_DEVICE) ||
          is_path(path, SYSFS_DEVICE "/drm");
}

/* Real GPUs are hidden, so that no program reaches one by accident. */
static bool
is_hidden(const char *path)
{
   if (!inside(path, NODE_FOLDER))
      return false;
   errno = ENOENT;
   return true;
}

static FILE *
open_attribute(const char *name)
{
   const sim_gpu *gpu = simulated_gpu();
   char text[128];
   if (gpu->identity.compatible && !strcmp(name, "uevent"))
      snprintf(text, sizeof(text), "OF_FULLNAME=/soc/gpu\nOF_COMPATIBLE_0=%s\nOF_COMPATIBLE_N=1\n",
               gpu->identity.compatible);
   else if (!strcmp(name, "uevent"))
      snprintf(text, sizeof(text), "PCI_SLOT_NAME=%s\n", PCI_SLOT);
   else if (!strcmp(name, "vendor") || !strcmp(name, "subsystem_vendor"))
      snprintf(text, sizeof(text), "0x%04x\n", gpu->identity.pci_vendor);
   else if (!strcmp(name, "device") || !strcmp(name, "subsystem_device"))
      snprintf(text, sizeof(text), "0x%04x\n", gpu->identity.pci_device);
   else if (!strcmp(name, "revision"))
      snprintf(text, sizeof(text), "0x%02x\n", gpu->pci_revision);
   else {
      errno = ENOENT;
      return NULL;
   }

   FILE *file = fmemopen(NULL, sizeof(text), "w+");
   if (file) {
      fputs(text, file);
      rewind(file);
   }
   return file;
}

/* Where SYSFS_DEVICE leads. */
static const char *
device_folder(void)
{
   const sim_gpu *gpu = simulated_gpu();
   return gpu && gpu->identity.compatible ? PLATFORM_DEVICE : PCI_DEVICE;
}

static const char *
attribute_name(const char *path)
{
   const char *name = inside(path, SYSFS_DEVICE);
   return name ? name : inside(path, device_folder());
}

static listing *
find_listing(const DIR *stream)
{
   for (unsigned i = 0; i < MAX_LISTINGS; i++) {
      if (listings[i].stream == stream)
         return &listings[i];
   }
   return NULL;
}

#define DEFINE_OPEN(name, checked_name)                                                            \
   PUBLIC int name(const char *path, int flags, ...)                                               \
   {                                                                                               \
      if (is_node(path))                                                                           \
         return sim_device_open(simulated_gpu(), true);                                            \
      va_list arguments;                                                                           \
      va_start(arguments, flags);                                                                  \
      bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;                        \
      mode_t mode = creates ? va_arg(arguments, mode_t) : 0;                                       \
      va_end(arguments);                                                                           \
      return is_hidden(path) ? -1 : NEXT(name)(path, flags, mode);                                 \
   }                                                                                               \
   PUBLIC int checked_name(const char *path, int flags)                                            \
   {                                                                                               \
      return inside(path, NODE_FOLDER) ? name(path, flags) : NEXT(checked_name)(path, flags);      \
   }

#define DEFINE_FOPEN(name)                                                                         \
   PUBLIC FILE *name(const char *path, const char *mode)                                           \
   {                                                                                               \
      const char *attribute = attribute_name(path);                                                \
      return attribute ? open_attribute(attribute) : NEXT(name)(path, mode);                       \
   }

#define DEFINE_STAT(name, fd_name)                                                                 \
   PUBLIC int name(const char *path, struct name *status)                                          \
   {                                                                                               \
      if (is_node(path))                                                                           \
         *status =                                                                                 \
            (struct name){.st_mode = S_IFCHR | 0666, .st_rdev = makedev(NODE_MAJOR, NODE_MINOR)};  \
      else if (is_folder(path))                                                                    \
         *status = (struct name){.st_mode = S_IFDIR | 0755};                                       \
      else                                                                                         \
         return is_hidden(path) ? -1 : NEXT(name)(path, status);                                   \
      return 0;                                                                                    \
   }                                                                                               \
   PUBLIC int fd_name(int fd, struct name *status)                                                 \
   {                                                                                               \
      int result = NEXT(fd_name)(fd, status);                                                      \
      if (result == 0 && !status->st_nlink && sim_device_of_fd(fd)) {                              \
         status->st_mode = S_IFCHR | 0666;                                                         \
         status->st_rdev = makedev(NODE_MAJOR, NODE_MINOR);                                        \
      }                                                                                            \
      return result;                                                                               \
   }

#define DEFINE_READDIR(name, type, field)                                                          \
   PUBLIC struct type *name(DIR *stream)                                                           \
   {                                                                                               \
      listing *list = find_listing(stream);                                                        \
      if (!list)                                                                                   \
         return NEXT(name)(stream);                                                                \
      if (list->at_end)                                                                            \
         return NULL;                                                                              \
      list->at_end = true;                                                                         \
      list->field = (struct type){.d_ino = 1, .d_type = DT_CHR, .d_name = NODE_NAME};              \
      return &list->field;                                                                         \
   }

DEFINE_OPEN(open, __open_2)
DEFINE_OPEN(open64, __open64_2)
DEFINE_FOPEN(fopen)
DEFINE_FOPEN(fopen64)
DEFINE_STAT(stat, fstat)
DEFINE_STAT(stat64, fstat64)
DEFINE_READDIR(readdir, dirent, entry)
DEFINE_READDIR(readdir64, dirent64, entry64)

PUBLIC DIR *
opendir(const char *path)
{
   if (!is_path(path, NODE_FOLDER) && !is_path(path, SYSFS_DEVICE "/drm"))
      return NEXT(opendir)(path);

   DIR *stream = NEXT(opendir)("/");
   if (!stream)
      return NULL;
   for (unsigned i = 0; i < MAX_LISTINGS; i++) {
      DIR *unused = NULL;
      if (atomic_compare_exchange_strong(&listings[i].stream, &unused, stream)) {
         listings[i].at_end = false;
         return stream;
      }
   }
   closedir(stream);
   errno = EMFILE;
   return NULL;
}

PUBLIC int
closedir(DIR *stream)
{
   listing *list = find_listing(stream);
   if (list)
      list->stream = NULL;
   return NEXT(closedir)(stream);
}

PUBLIC int
access(const char *path, int mode)
{
   if (is_node(path) || is_folder(path))
      return 0;
   return is_hidden(path) ? -1 : NEXT(access)(path, mode);
}

PUBLIC ssize_t
readlink(const char *path, char *target, size_t size)
{
   const char *attribute = attribute_name(path);
   if (!attribute || strcmp(attribute, "subsystem") != 0)
      return NEXT(readlink)(path, target, size);

   const char *bus =
      simulated_gpu()->identity.compatible ? "../../../bus/platform" : "../../../bus/pci";
   size_t length = MIN2(size, strlen(bus));
   memcpy(target, bus, length);
   return (ssize_t)length;
}

PUBLIC char *
realpath(const char *path, char *resolved)
{
   if (!is_path(path, SYSFS_DEVICE))
      return NEXT(realpath)(path, resolved);
   const char *folder = device_folder();
   return resolved ? memcpy(resolved, folder, strlen(folder) + 1) : strdup(folder);
}

PUBLIC char *
__realpath_chk(const char *path, char *resolved, size_t size)
{
   if (is_path(path, SYSFS_DEVICE) && size >= PATH_MAX)
      return realpath(path, resolved);
   return NEXT(__realpath_chk)(path, resolved, size);
}

PUBLIC int
ioctl(int fd, unsigned long request, ...)
{
   va_list arguments;
   va_start(arguments, request);
   void *argument = va_arg(arguments, void *);
   va_end(arguments);

   sim_device *device = sim_device_of_fd(fd);
   if (device)
      return sim_device_ioctl(device, fd, request, argument);

   int result = request == SYNC_IOC_MERGE ? sim_sync_file_merge(fd, argument) : -ENOTTY;
   if (result == -ENOTTY)
      return NEXT(ioctl)(fd, request, argument);
   if (result)
      errno = -result;
   return result ? -1 : 0;
}

PUBLIC int
close(int fd)
{
   sim_device *device = sim_device_of_fd(fd);
   int result = NEXT(close)(fd);
   if (device)
      sim_device_descriptor_closed(device);
   return result;
}

__attribute__((constructor)) static void
check_target(void)
{
   const char *target = getenv("TEPUI_SIM");
   if (target && *target && !sim_gpu_by_target(target))
      sim_report("TEPUI_SIM=%s names no GPU that this build simulates", target);
}
