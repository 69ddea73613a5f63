/* The state of the simulated amdgpu driver. Ioctl handlers run under the device's lock and return
 * 0 or a negative errno.
 */
#pragma once

#include <amdgpu_drm.h>

#include "amd/sim/dispatch.h"
#include "sim/device.h"

#define AMDSIM_PCI_DEVICE 0x73bf
#define AMDSIM_PCI_REVISION 0xc3
#define AMDSIM_COMPUTE_RINGS 4
#define AMDSIM_VRAM_SIZE (UINT64_C(16) << 30)
#define AMDSIM_GTT_SIZE (UINT64_C(16) << 30)

/* Indices into sim_bo::vendor. */
enum {
   AMDSIM_BO_DOMAINS,
   AMDSIM_BO_FLAGS
};

/* Usable addresses lie in [LOW_START, LOW_END) and [HIGH_START, HIGH_END). */
#define AMDSIM_VA_LOW_START UINT64_C(0x200000)
#define AMDSIM_VA_LOW_END UINT64_C(0x800000000000)
#define AMDSIM_VA_HIGH_START UINT64_C(0xffff800000000000)
#define AMDSIM_VA_HIGH_END UINT64_C(0xffffffffffe00000)

typedef struct amdsim_context {
   uint32_t references;    /* its handle and its unfinished jobs */
   uint64_t last_fence;    /* of its latest job */
   uint64_t lost_at_fence; /* of the job that faulted, or 0; only the job thread writes it */
} amdsim_context;

typedef struct amdsim_bo_list {
   uint32_t count;
   uint32_t handles[];
} amdsim_bo_list;

typedef struct amdsim_kernel {
   sim_handles contexts, bo_lists;
   amdsim_engine *engine;
} amdsim_kernel;

void amdsim_context_release(void *context);
int amdsim_read_bo_list(const sim_device *device, const struct drm_amdgpu_bo_list_in *request,
                        amdsim_bo_list **list);

int amdsim_ioctl_info(const sim_device *device, const struct drm_amdgpu_info *request);
int amdsim_ioctl_cs(sim_device *device, union drm_amdgpu_cs *request);
int amdsim_ioctl_wait_cs(sim_device *device, union drm_amdgpu_wait_cs *request);
