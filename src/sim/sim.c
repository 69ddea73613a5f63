/* The simulated GPUs of this build, and the way to them without the shim. */
#include "sim/sim.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sim/device.h"

#if TEPUI_WITH_ASAHI
#include "asahi/sim/g13.h"
#endif
#if TEPUI_WITH_AMD
#include "amd/sim/navi21.h"
#endif
#if TEPUI_WITH_INTEL
#include "intel/sim/gpus.h"
#endif

static const sim_gpu *const gpus[] = {
#if TEPUI_WITH_AMD
   &amdsim_navi21,
#endif
#if TEPUI_WITH_INTEL
   &intelsim_tgl,  &intelsim_dg2,
#endif
#if TEPUI_WITH_ASAHI
   &agxsim_g13,
#endif
   NULL,
};

const sim_gpu *
sim_gpu_by_target(const char *target)
{
   const sim_gpu *const *gpu = gpus;
   while (*gpu && strcmp((*gpu)->identity.target, target) != 0)
      gpu++;
   return *gpu;
}

const sim_gpu_identity *
sim_find_gpu(const char *target)
{
   const sim_gpu *gpu = sim_gpu_by_target(target);
   return gpu ? &gpu->identity : NULL;
}

static int
open_target(const char *target)
{
   const sim_gpu *gpu = sim_gpu_by_target(target);
   if (!gpu) {
      errno = ENODEV;
      return -1;
   }
   return sim_device_open(gpu, false);
}

static int
call_device(int fd, unsigned long request, void *argument)
{
   sim_device *device = sim_device_of_fd(fd);
   if (!device) {
      errno = EBADF;
      return -1;
   }
   return sim_device_ioctl(device, fd, request, argument);
}

static void *
map_device(int fd, uint64_t offset, size_t size)
{
   return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
}

static void
close_device(int fd)
{
   sim_device *device = sim_device_of_fd(fd);
   close(fd);
   if (device)
      sim_device_descriptor_closed(device);
}

const util_drm_ops sim_drm_ops = {open_target, call_device, map_device, close_device};
