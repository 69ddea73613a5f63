/* Finds GPUs, and chooses the way to their kernel driver: libdrm, or the simulator library.
 *
 * TEPUI_SIM never reaches a real GPU: libdrm is used for it only behind the preloaded shim.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

#include "hal/hal_backend.h"
#include "sim/sim.h"

#if TEPUI_WITH_AMD
#include "amd/hal/amd_hal.h"
#endif
#if TEPUI_WITH_ASAHI
#include "asahi/hal/agx_hal.h"
#endif
#if TEPUI_WITH_INTEL
#include "intel/hal/intel_hal.h"
#endif

#define MAX_DRM_DEVICES 64

static const hal_backend *const backends[] = {
#if TEPUI_WITH_AMD
   &amd_hal_backend,
#endif
#if TEPUI_WITH_ASAHI
   &agx_hal_backend,
#endif
#if TEPUI_WITH_INTEL
   &intel_hal_backend,
#endif
   NULL,
};

static int
libdrm_open(const char *path)
{
   return open(path, O_RDWR | O_CLOEXEC);
}

static void *
libdrm_mmap(int fd, uint64_t offset, size_t size)
{
   return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
}

static void
libdrm_close(int fd)
{
   close(fd);
}

static const util_drm_ops libdrm_ops = {libdrm_open, drmIoctl, libdrm_mmap, libdrm_close};

static const hal_backend *
find_backend(uint16_t pci_vendor)
{
   const hal_backend *const *backend = backends;
   while (*backend && (*backend)->pci_vendor != pci_vendor)
      backend++;
   return *backend;
}

static bool
describe_open_gpu(hal_gpu *gpu, int fd, util_error *error)
{
   char name[32] = "";
   struct drm_version version = {.name = name, .name_len = sizeof(name) - 1};
   struct drm_get_cap timelines = {.capability = DRM_CAP_SYNCOBJ_TIMELINE};
   if (!hal_call_kernel(gpu, fd, DRM_IOCTL_VERSION, "DRM_IOCTL_VERSION", &version, error) ||
       !hal_call_kernel(gpu, fd, DRM_IOCTL_GET_CAP, "DRM_IOCTL_GET_CAP", &timelines, error))
      return false;

   if (strcmp(name, gpu->backend->kernel_driver) != 0)
      return util_error_set(error, UTIL_ERROR_UNSUPPORTED, "%s: the kernel driver is %s, not %s",
                            gpu->path, name, gpu->backend->kernel_driver);
   if (version.version_major != gpu->backend->kernel_major_version)
      return util_error_set(error, UTIL_ERROR_UNSUPPORTED,
                            "%s: %s has interface version %d, not %d", gpu->path, name,
                            version.version_major, gpu->backend->kernel_major_version);
   if (!timelines.value)
      return util_error_set(error, UTIL_ERROR_UNSUPPORTED,
                            "%s: the kernel has no timeline sync objects", gpu->path);
   return gpu->backend->describe(gpu, fd, (unsigned)version.version_minor, error);
}

bool
hal_describe_gpu(hal_gpu *gpu, const char *path, util_error *error)
{
   gpu->backend = find_backend(gpu->pci_vendor);
   if (!gpu->backend ||
       snprintf(gpu->path, sizeof(gpu->path), "%s", path) >= (int)sizeof(gpu->path))
      return false;

   int fd = gpu->drm->open(path);
   if (fd < 0)
      return util_error_set(error, UTIL_ERROR_SYSTEM, "%s: cannot open the GPU: %m", path);
   bool described = describe_open_gpu(gpu, fd, error);
   gpu->drm->close(fd);
   return described;
}

/* A platform device takes its vendor's PCI id, and its back end supplies the other. */
static uint16_t
platform_vendor(const char *compatible)
{
   for (const hal_backend *const *backend = backends; *backend; backend++) {
      const char *prefix = (*backend)->platform_prefix;
      if (prefix && strncmp(compatible, prefix, strlen(prefix)) == 0)
         return (*backend)->pci_vendor;
   }
   return 0;
}

static void
identify(const drmDevice *device, hal_gpu *gpu)
{
   if (device->bustype == DRM_BUS_PCI) {
      gpu->pci_vendor = device->deviceinfo.pci->vendor_id;
      gpu->pci_device = device->deviceinfo.pci->device_id;
   } else if (device->bustype == DRM_BUS_PLATFORM) {
      char **name = device->deviceinfo.platform->compatible;
      for (; name && *name && !gpu->pci_vendor; name++)
         gpu->pci_vendor = platform_vendor(*name);
   }
}

static bool
is_simulated(const hal_gpu *gpu, const sim_gpu_identity *identity)
{
   return gpu->pci_vendor == identity->pci_vendor &&
          (identity->compatible || gpu->pci_device == identity->pci_device);
}

/* With `simulated`, takes only the GPU that the shim offers. */
static unsigned
find_render_nodes(hal_gpu *gpus, const sim_gpu_identity *simulated, util_error *error)
{
   drmDevicePtr devices[MAX_DRM_DEVICES];
   int num_devices = drmGetDevices2(0, devices, MAX_DRM_DEVICES);
   num_devices = MIN2(MAX2(num_devices, 0), MAX_DRM_DEVICES);

   unsigned count = 0;
   for (int i = 0; i < num_devices && count < (simulated ? 1 : HAL_MAX_GPUS); i++) {
      const drmDevice *device = devices[i];
      hal_gpu *gpu = &gpus[count];
      *gpu = (hal_gpu){.drm = &libdrm_ops, .simulated = simulated != NULL};
      identify(device, gpu);
      if ((device->available_nodes & 1 << DRM_NODE_RENDER) &&
          (!simulated || is_simulated(gpu, simulated)))
         count += hal_describe_gpu(gpu, device->nodes[DRM_NODE_RENDER], error);
   }
   drmFreeDevices(devices, num_devices);

   if (!count && error->kind == UTIL_OK)
      util_error_set(error, UTIL_ERROR_UNSUPPORTED, "libdrm lists no GPU that Tepui supports");
   return count;
}

static unsigned
find_simulated_gpu(hal_gpu *gpu, const char *target, util_error *error)
{
   const sim_gpu_identity *identity = sim_find_gpu(target);
   if (!identity) {
      util_error_set(error, UTIL_ERROR_INVALID,
                     "TEPUI_SIM: there is no simulated GPU \"%s\"; `tepui targets` lists them",
                     target);
      return 0;
   }
   if (dlsym(RTLD_DEFAULT, "tepui_drm_shim_loaded"))
      return find_render_nodes(gpu, identity, error);

   *gpu = (hal_gpu){.drm = &sim_drm_ops,
                    .simulated = true,
                    .pci_vendor = identity->pci_vendor,
                    .pci_device = identity->pci_device};
   return hal_describe_gpu(gpu, target, error);
}

unsigned
hal_find_gpus(hal_gpu gpus[HAL_MAX_GPUS], util_error *error)
{
   error->kind = UTIL_OK;
   const char *target = getenv("TEPUI_SIM");
   if (target && target[0])
      return find_simulated_gpu(gpus, target, error);

   const char *real = getenv("TEPUI_REAL_GPU");
   return real && strcmp(real, "1") == 0 ? find_render_nodes(gpus, NULL, error) : 0;
}
