#include "stand_in.h"

#include <errno.h>

#include "harness/test.h"
#include "sim/sim.h"

const char *const stand_in_targets[] = {
#if TEPUI_WITH_AMD
   "gfx1030",
#endif
#if TEPUI_WITH_INTEL
   "tgl",     "dg2",
#endif
#if TEPUI_WITH_ASAHI
   "g13",
#endif
   NULL,
};

static stand_in_filter *current_filter;

int
stand_in_forward(int fd, unsigned long request, void *argument)
{
   return sim_drm_ops.ioctl(fd, request, argument) ? errno : 0;
}

static int
call_filter(int fd, unsigned long request, void *argument)
{
   errno = current_filter(fd, request, argument);
   return errno ? -1 : 0;
}

bool
stand_in_describe(const char *target, uint16_t pci_device, stand_in_filter *filter, hal_gpu *gpu,
                  util_error *error)
{
   static util_drm_ops ops;
   ops = sim_drm_ops;
   ops.ioctl = call_filter;
   current_filter = filter;

   const sim_gpu_identity *identity = sim_find_gpu(target);
   *gpu = (hal_gpu){.drm = &ops,
                    .simulated = true,
                    .pci_vendor = identity->pci_vendor,
                    .pci_device = pci_device ? pci_device : identity->pci_device};
   return hal_describe_gpu(gpu, target, error);
}

hal_device *
stand_in_open(const char *target, stand_in_filter *filter)
{
   hal_gpu gpu;
   util_error error = {0};
   hal_device *device =
      stand_in_describe(target, 0, filter, &gpu, &error) ? hal_device_open(&gpu, &error) : NULL;
   if (!device)
      FAIL("%s", error.message);
   return device;
}

bool
stand_in_run(hal_device *device, hal_cmd *cmd, util_error *error)
{
   hal_point done = {.value = 1};
   EXPECT(hal_timeline_create(device, 0, &done.timeline, error));
   EXPECT(!cmd || hal_cmd_end(cmd));
   const hal_submission submission = {
      .cmds = &cmd, .num_cmds = cmd != NULL, .signals = &done, .num_signals = 1};
   bool ran = hal_submit(device, &submission, error) &&
              hal_wait(device, &done, 1, HAL_WAIT_ALL, UINT64_MAX, error) == HAL_WAIT_DONE;
   hal_timeline_destroy(device, done.timeline);
   return ran;
}
