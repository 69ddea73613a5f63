/* The hardware layers on kernels that behave as the simulated ones never do. */
#include <amdgpu_drm.h>
#include <errno.h>
#include <i915_drm.h>

#include "asahi/hal/agx_kernel.h"
#include "harness/test.h"
#include "sim/host.h"
#include "stand_in.h"

static void
expect_declined(const char *target, uint16_t pci_device, stand_in_filter *filter, const char *why)
{
   hal_gpu gpu;
   util_error error = {0};
   EXPECT(!stand_in_describe(target, pci_device, filter, &gpu, &error));
   EXPECT_EQ(error.kind, UTIL_ERROR_UNSUPPORTED);
   EXPECT_CONTAINS(error.message, why);
}

static int
raise_major_version(int fd, unsigned long request, void *argument)
{
   int result = stand_in_forward(fd, request, argument);
   if (request == DRM_IOCTL_VERSION)
      ((struct drm_version *)argument)->version_major++;
   return result;
}

static int
rename_driver(int fd, unsigned long request, void *argument)
{
   int result = stand_in_forward(fd, request, argument);
   if (request == DRM_IOCTL_VERSION)
      memcpy(((struct drm_version *)argument)->name, "xe", sizeof("xe"));
   return result;
}

static int
lack_capabilities(int fd, unsigned long request, void *argument)
{
   return request == DRM_IOCTL_GET_CAP ? 0 : stand_in_forward(fd, request, argument);
}

TEST(kernel, unknown_interface_is_declined)
{
   for (const char *const *target = stand_in_targets; *target; target++) {
      expect_declined(*target, 0, raise_major_version, "has interface version");
      expect_declined(*target, 0, rename_driver, "the kernel driver is xe");
      expect_declined(*target, 0, lack_capabilities, "no timeline sync objects");
   }
}

static unsigned refusals_left;
static int refusal;

static int
refuse_submissions(int fd, unsigned long request, void *argument)
{
   bool submits = request == DRM_IOCTL_AMDGPU_CS || request == DRM_IOCTL_I915_GEM_EXECBUFFER2;
   if (!submits || !refusals_left)
      return stand_in_forward(fd, request, argument);
   refusals_left--;
   return refusal;
}

TEST(kernel, submission_is_repeated_only_for_lack_of_memory)
{
   for (const char *const *target = stand_in_targets; *target; target++) {
      if (strcmp(*target, "g13") == 0)
         continue;
      util_error error;
      hal_device *device = stand_in_open(*target, refuse_submissions);
      refusal = ENOMEM;
      refusals_left = 3;
      EXPECT(stand_in_run(device, NULL, &error));
      EXPECT_EQ(refusals_left, 0);

      refusal = EIO;
      refusals_left = 3;
      EXPECT(!stand_in_run(device, NULL, &error));
      EXPECT_EQ(refusals_left, 2);
      EXPECT(hal_device_check_lost(device));
      hal_device_close(device);
   }
}

#if TEPUI_WITH_AMD
static int
be_navi22(int fd, unsigned long request, void *argument)
{
   const struct drm_amdgpu_info *info = argument;
   int result = stand_in_forward(fd, request, argument);
   if (request == DRM_IOCTL_AMDGPU_INFO && info->query == AMDGPU_INFO_DEV_INFO) {
      struct drm_amdgpu_info_device *chip = sim_user_pointer(info->return_pointer);
      chip->external_rev = 0x32;
   }
   return result;
}

static int
be_old_amdgpu(int fd, unsigned long request, void *argument)
{
   int result = stand_in_forward(fd, request, argument);
   if (request == DRM_IOCTL_VERSION)
      ((struct drm_version *)argument)->version_minor = 39;
   return result;
}

TEST(amdgpu, another_chip_or_an_old_kernel_is_declined)
{
   expect_declined("gfx1030", 0x73df, be_navi22, "73df is not a gfx1030");
   expect_declined("gfx1030", 0, be_old_amdgpu, "3.39 is older");
}

TEST(amdgpu, submission_gives_up_if_memory_never_comes)
{
   util_error error;
   hal_device *device = stand_in_open("gfx1030", refuse_submissions);
   refusal = ENOMEM;
   refusals_left = UINT32_MAX;
   EXPECT(!stand_in_run(device, NULL, &error));
   EXPECT_EQ(error.kind, UTIL_ERROR_MEMORY);
   EXPECT_CONTAINS(error.message, "DRM_IOCTL_AMDGPU_CS");
   hal_device_close(device);
}
#endif

#if TEPUI_WITH_INTEL
TEST(i915, only_known_chips_are_taken)
{
   static const uint16_t others[] = {0x46a6, 0x9a41, 0x5698, 0x56c0, 0x7d55};
   for (size_t i = 0; i < ARRAY_SIZE(others); i++)
      expect_declined("dg2", others[i], stand_in_forward, "is neither Tiger Lake nor DG2");

   hal_gpu gpu;
   util_error error;
   EXPECT(stand_in_describe("dg2", 0x56a5, stand_in_forward, &gpu, &error));
   EXPECT(stand_in_describe("tgl", 0x9a60, stand_in_forward, &gpu, &error));
}
#endif

#if TEPUI_WITH_ASAHI
static int
be_m1_pro(int fd, unsigned long request, void *argument)
{
   const agx_kernel_get_parameters *get = argument;
   int result = stand_in_forward(fd, request, argument);
   if (request == AGX_IOCTL_GET_PARAMS)
      ((agx_kernel_parameters *)sim_user_pointer(get->pointer))->variant = 'S';
   return result;
}

TEST(asahi, another_chip_is_declined)
{
   expect_declined("g13", 0, be_m1_pro, "G13S is not a G13G");
}

static unsigned object_calls;

static int
count_object_calls(int fd, unsigned long request, void *argument)
{
   object_calls += request == AGX_IOCTL_GEM_BIND_OBJECT;
   return stand_in_forward(fd, request, argument);
}

TEST(asahi, only_memory_that_gets_a_timestamp_is_shown_to_the_firmware)
{
   util_error error;
   hal_device *device = stand_in_open("g13", count_object_calls);
   hal_cmd cmd;
   hal_cmd_init(&cmd, device);
   uint64_t address;
   const uint64_t *times = hal_cmd_allocate_writable(&cmd, 16, &address);
   EXPECT(stand_in_run(device, NULL, &error));
   EXPECT_EQ(object_calls, 0);

   hal_cmd_write_timestamp(&cmd, address);
   hal_cmd_write_timestamp(&cmd, address + 8);
   EXPECT(stand_in_run(device, &cmd, &error));
   EXPECT_EQ(object_calls, 1);
   EXPECT(times[0] && times[1] >= times[0]);
   hal_cmd_finish(&cmd);
   hal_device_close(device);
}

static bool
write_sampler(hal_device *device, unsigned number, uint64_t *descriptor)
{
   const hal_sampler sampler = {.min_lod = (float)(number % 64) / 8,
                                .max_lod = 8 + (float)(number >> 6) / 8};
   util_error error;
   return hal_write_sampler_descriptor(device, &sampler, descriptor, &error);
}

TEST(asahi, a_samplers_place_is_free_once_its_last_user_has_gone)
{
   hal_device *device = stand_in_open("g13", stand_in_forward);
   uint64_t first, twin, other;
   EXPECT(write_sampler(device, 0, &first) && write_sampler(device, 0, &twin));
   EXPECT_EQ(twin, first);
   unsigned count = 1;
   while (write_sampler(device, count, &other))
      count++;
   EXPECT_EQ(count, 1023);

   hal_release_sampler_descriptor(device, &twin);
   EXPECT(!write_sampler(device, count, &other));
   hal_release_sampler_descriptor(device, &first);
   EXPECT(write_sampler(device, count, &other));
   EXPECT_EQ(other, first);
   EXPECT(!write_sampler(device, 0, &other));
   hal_device_close(device);
}
#endif
