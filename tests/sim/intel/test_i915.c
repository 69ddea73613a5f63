/* What the simulated i915 driver refuses, as the real one does. */
#include <errno.h>

#include "client.h"
#include "harness/test.h"

#define BATCH_END 0x05000000
#define STORE_DWORD 0x10000002

static client_buffer
make_batch(int fd, uint64_t address)
{
   client_buffer batch = client_create_buffer(fd, 8192, address);
   EXPECT(batch.words);
   batch.words[0] = BATCH_END;
   return batch;
}

TEST(i915, buffers_are_pinned_at_canonical_addresses_that_do_not_overlap)
{
   int fd = sim_drm_ops.open("tgl");
   struct drm_i915_gem_exec_object2 objects[] = {make_batch(fd, 0x10000).object,
                                                 make_batch(fd, 0x11000).object};
   EXPECT_EQ(client_run(fd, objects, 2, 0), -EINVAL);
   objects[1].offset = 0xffff800000000000;
   EXPECT_EQ(client_run(fd, objects, 2, 0), -EINVAL);
   objects[1].flags |= EXEC_OBJECT_SUPPORTS_48B_ADDRESS;
   EXPECT_EQ(client_run(fd, objects, 2, 0), 0);
   EXPECT_EQ(client_run(fd, objects, 2, 8192), -EINVAL);
   objects[1].offset = 0x800000000000;
   EXPECT_EQ(client_run(fd, objects, 2, 0), -EINVAL);
   objects[0].flags = 0;
   EXPECT_EQ(client_run(fd, objects, 1, 0), -EINVAL);
   objects[0].handle = 99;
   EXPECT_EQ(client_run(fd, objects, 1, 0), -ENOENT);
   EXPECT(!client_is_lost(fd));
   sim_drm_ops.close(fd);
}

TEST(i915, writing_an_unlisted_buffer_loses_the_context)
{
   int fd = sim_drm_ops.open("dg2");
   client_buffer data = make_batch(fd, 0x10000), batch = make_batch(fd, 0x20000);
   memcpy(batch.words, (uint32_t[]){STORE_DWORD, 0x10004, 0, 77, BATCH_END}, 20);
   EXPECT_EQ(client_run(fd, (struct drm_i915_gem_exec_object2[]){data.object, batch.object}, 2, 0),
             0);
   EXPECT_EQ(data.words[1], 77);
   EXPECT(!client_is_lost(fd));
   EXPECT_EQ(client_run(fd, &batch.object, 1, 0), 0);
   EXPECT(client_is_lost(fd));
   EXPECT_EQ(client_run(fd, &batch.object, 1, 0), -EIO);
   sim_drm_ops.close(fd);
}

TEST(i915, only_the_discrete_card_has_local_memory)
{
   for (int dg2 = 0; dg2 < 2; dg2++) {
      int fd = sim_drm_ops.open(dg2 ? "dg2" : "tgl");
      struct drm_i915_gem_memory_class_instance local = {I915_MEMORY_CLASS_DEVICE};
      struct drm_i915_gem_create_ext_memory_regions regions = {
         .base.name = I915_GEM_CREATE_EXT_MEMORY_REGIONS,
         .num_regions = 1,
         .regions = (uintptr_t)&local,
      };
      struct drm_i915_gem_create_ext create = {.size = 1, .extensions = (uintptr_t)&regions};
      EXPECT_EQ(client_ioctl(fd, DRM_IOCTL_I915_GEM_CREATE_EXT, &create), dg2 ? 0 : -EINVAL);
      EXPECT_EQ(create.size, dg2 ? 0x10000 : 1);
      create.flags = I915_GEM_CREATE_EXT_FLAG_NEEDS_CPU_ACCESS;
      EXPECT_EQ(client_ioctl(fd, DRM_IOCTL_I915_GEM_CREATE_EXT, &create), -EINVAL);
      sim_drm_ops.close(fd);
   }
}
