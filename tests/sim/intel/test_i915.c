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

static int
execute(int fd, struct drm_i915_gem_exec_object2 object, struct drm_i915_gem_execbuffer2 request)
{
   request.buffers_ptr = (uintptr_t)&object;
   request.buffer_count = 1;
   return client_ioctl(fd, DRM_IOCTL_I915_GEM_EXECBUFFER2, &request);
}

TEST(i915, a_buffers_flags_and_alignment_are_checked)
{
   static const struct {
      uint64_t flags, alignment;
      int on_tgl, on_dg2;
   } rows[] = {
      {EXEC_OBJECT_ASYNC, 0x10000, 0, 0},
      {EXEC_OBJECT_WRITE, 0, -EINVAL, -EINVAL},
      {EXEC_OBJECT_NEEDS_GTT, 0, -EINVAL, -EINVAL},
      {EXEC_OBJECT_CAPTURE, 0, 0, -EINVAL},
      {EXEC_OBJECT_CAPTURE << 1, 0, -EINVAL, -EINVAL},
      {0, 0x3000, -EINVAL, -EINVAL},
      {0, 0x20000, -EINVAL, -EINVAL},
   };
   for (int dg2 = 0; dg2 < 2; dg2++) {
      int fd = sim_drm_ops.open(dg2 ? "dg2" : "tgl");
      const client_buffer batch = make_batch(fd, 0x30000);
      for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
         struct drm_i915_gem_exec_object2 object = batch.object;
         object.flags |= rows[i].flags;
         object.alignment = rows[i].alignment;
         EXPECT_EQ(client_run(fd, &object, 1, 0), dg2 ? rows[i].on_dg2 : rows[i].on_tgl);
      }
      sim_drm_ops.close(fd);
   }
}

TEST(i915, local_memory_is_pinned_at_whole_large_pages)
{
   int fd = sim_drm_ops.open("dg2");
   struct drm_i915_gem_memory_class_instance local = {I915_MEMORY_CLASS_DEVICE};
   struct drm_i915_gem_create_ext_memory_regions regions = {.num_regions = 1,
                                                            .regions = (uintptr_t)&local};
   struct drm_i915_gem_create_ext create = {.size = 1, .extensions = (uintptr_t)&regions};
   EXPECT_EQ(client_ioctl(fd, DRM_IOCTL_I915_GEM_CREATE_EXT, &create), 0);
   struct drm_i915_gem_exec_object2 objects[] = {
      {.handle = create.handle, .offset = 0x101000, .flags = EXEC_OBJECT_PINNED},
      make_batch(fd, 0x1000).object};
   EXPECT_EQ(client_run(fd, objects, 2, 0), -EINVAL);
   objects[0].offset = 0x110000;
   EXPECT_EQ(client_run(fd, objects, 2, 0), 0);
   sim_drm_ops.close(fd);
}

TEST(i915, a_submissions_fences_and_old_fields_are_checked)
{
   int fd = sim_drm_ops.open("tgl");
   const struct drm_i915_gem_exec_object2 batch = make_batch(fd, 0x10000).object;
   EXPECT_EQ(execute(fd, batch, (struct drm_i915_gem_execbuffer2){.DR1 = 1}), -EINVAL);
   EXPECT_EQ(execute(fd, batch, (struct drm_i915_gem_execbuffer2){.num_cliprects = 1}), -EINVAL);

   struct drm_syncobj_create timeline = {0};
   EXPECT_EQ(client_ioctl(fd, DRM_IOCTL_SYNCOBJ_CREATE, &timeline), 0);
   const uint64_t point = 1;
   struct drm_i915_gem_exec_fence fence = {timeline.handle};
   const struct drm_i915_gem_execbuffer_ext_timeline_fences list = {
      .fence_count = 1, .handles_ptr = (uintptr_t)&fence, .values_ptr = (uintptr_t)&point};
   const struct drm_i915_gem_execbuffer2 request = {.flags = I915_EXEC_USE_EXTENSIONS,
                                                    .cliprects_ptr = (uintptr_t)&list};
   for (fence.flags = I915_EXEC_FENCE_WAIT; fence.flags <= 4; fence.flags++)
      EXPECT_EQ(execute(fd, batch, request), fence.flags == I915_EXEC_FENCE_SIGNAL ? 0 : -EINVAL);
   sim_drm_ops.close(fd);
}

TEST(i915, a_contexts_engines_are_set_once_and_before_it_runs)
{
   int fd = sim_drm_ops.open("tgl");
   struct drm_i915_gem_context_create_ext create = {.flags = 4};
   EXPECT_EQ(client_ioctl(fd, DRM_IOCTL_I915_GEM_CONTEXT_CREATE_EXT, &create), -EINVAL);
   create.flags = 0;
   EXPECT_EQ(client_ioctl(fd, DRM_IOCTL_I915_GEM_CONTEXT_CREATE_EXT, &create), 0);

   I915_DEFINE_CONTEXT_PARAM_ENGINES(engines, 1) = {0};
   struct drm_i915_gem_context_param param = {create.ctx_id, sizeof(engines),
                                              I915_CONTEXT_PARAM_ENGINES, (uintptr_t)&engines};
   EXPECT_EQ(client_ioctl(fd, DRM_IOCTL_I915_GEM_CONTEXT_SETPARAM, &param), 0);
   EXPECT_EQ(client_ioctl(fd, DRM_IOCTL_I915_GEM_CONTEXT_SETPARAM, &param), -EINVAL);
   const struct drm_i915_gem_exec_object2 batch = make_batch(fd, 0x10000).object;
   EXPECT_EQ(client_run(fd, &batch, 1, 0), 0);
   param.ctx_id = 0;
   EXPECT_EQ(client_ioctl(fd, DRM_IOCTL_I915_GEM_CONTEXT_SETPARAM, &param), -EINVAL);
   param.param = I915_CONTEXT_PARAM_RECOVERABLE; /* which has no size */
   EXPECT_EQ(client_ioctl(fd, DRM_IOCTL_I915_GEM_CONTEXT_SETPARAM, &param), -EINVAL);
   sim_drm_ops.close(fd);
}

TEST(i915, a_query_needs_a_cleared_answer)
{
   int fd = sim_drm_ops.open("dg2");
   uint64_t answer[64] = {0};
   struct drm_i915_query_item item = {DRM_I915_QUERY_MEMORY_REGIONS, sizeof(answer),
                                      .data_ptr = (uintptr_t)answer};
   struct drm_i915_query query = {.num_items = 1, .items_ptr = (uintptr_t)&item};
   EXPECT_EQ(client_ioctl(fd, DRM_IOCTL_I915_QUERY, &query), 0);
   EXPECT(item.length > 0);
   EXPECT_EQ(client_ioctl(fd, DRM_IOCTL_I915_QUERY, &query), 0);
   EXPECT_EQ(item.length, -EINVAL);
   sim_drm_ops.close(fd);
}
