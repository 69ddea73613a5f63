/* A simulated kernel whose answers a test may change, to play a machine that is not simulated. */
#pragma once

#include "hal/hal_backend.h"

/* Sees each ioctl in place of the simulator, and gives 0 or an errno. */
typedef int stand_in_filter(int fd, unsigned long request, void *argument);

/* Passes an ioctl on to the simulator. It is also the filter that changes nothing. */
int stand_in_forward(int fd, unsigned long request, void *argument);

/* The targets of this build, then NULL. */
extern const char *const stand_in_targets[];

/* Describes the target's GPU through the filter, and under another PCI id unless that is zero. */
bool stand_in_describe(const char *target, uint16_t pci_device, stand_in_filter *filter,
                       hal_gpu *gpu, util_error *error);
hal_device *stand_in_open(const char *target, stand_in_filter *filter);

/* Submits the stream, if there is one, and waits for it. */
bool stand_in_run(hal_device *device, hal_cmd *cmd, util_error *error);
