/* What a driver needs to reach a simulated GPU without the preloaded shim. */
#pragma once

#include <stdbool.h>

#include "util/drm_ops.h"

typedef struct sim_gpu_identity {
   const char *target; /* as in TEPUI_SIM */
   uint16_t pci_vendor, pci_device;
   const char *compatible; /* in the device tree, for a platform device; NULL for one on PCI */
} sim_gpu_identity;

/* NULL if this build does not simulate `target`. */
const sim_gpu_identity *sim_find_gpu(const char *target);

/* Its `open` takes a target's name in place of a path. */
extern const util_drm_ops sim_drm_ops;
