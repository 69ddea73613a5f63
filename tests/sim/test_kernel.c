/* The simulated kernel driver, through its ioctls. */
#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

#include "client.h"
#include "harness/test.h"
#include "sim/host.h"

#define ADDRESS 0x400000
#define FLAG_WORD 512
#define WAIT_FOR_SUBMIT DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT
#define SOON (SIM_NS_PER_SECOND / 100)
#define PATIENTLY (60 * SIM_NS_PER_SECOND)

/* Its job waits until the host sets the flag word. */
typedef struct fixture {
   int fd;
   client_buffer buffer;
   client_job job;
   uint32_t timeline;
} fixture;

static uint32_t
create_syncobj(int fd)
{
   struct drm_syncobj_create create = {0};
   EXPECT_EQ(client_ioctl(fd, DRM_IOCTL_SYNCOBJ_CREATE, &create), 0);
   return create.handle;
}

static fixture
open_fixture(void)
{
   const uint32_t wait_reg_mem[] = {0xc0053c00, 0x13, ADDRESS + 4 * FLAG_WORD, 0, 1, ~0u, 4};
   fixture f = {.fd = sim_drm_ops.open("gfx1030")};
   f.buffer = client_create_buffer(f.fd, 8192, true);
   EXPECT(f.buffer.words);
   EXPECT_EQ(client_map(f.fd, f.buffer, ADDRESS, CLIENT_WRITE), 0);
   memcpy(f.buffer.words, wait_reg_mem, sizeof(wait_reg_mem));
   f.timeline = create_syncobj(f.fd);
   f.job = (client_job){
      .context = client_create_context(f.fd),
      .address = ADDRESS,
      .dwords = ARRAY_SIZE(wait_reg_mem),
      .signal = {.handle = f.timeline, .point = 5},
   };
   return f;
}

static void
release_job(const fixture *f)
{
   atomic_store((_Atomic uint32_t *)&f->buffer.words[FLAG_WORD], 1);
}

static int
wait_for(int fd, uint32_t handle, uint64_t point, uint32_t flags, int64_t time)
{
   struct drm_syncobj_timeline_wait wait = {(uintptr_t)&handle, (uintptr_t)&point,
                                            sim_now_ns() + time, 1, flags};
   return client_ioctl(fd, DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT, &wait);
}

static uint64_t
query(const fixture *f, uint32_t flags)
{
   uint64_t point = UINT64_MAX;
   struct drm_syncobj_timeline_array array = {(uintptr_t)&f->timeline, (uintptr_t)&point, 1, flags};
   EXPECT_EQ(client_ioctl(f->fd, DRM_IOCTL_SYNCOBJ_QUERY, &array), 0);
   return point;
}

static uint64_t
reset_flags(int fd, uint32_t context)
{
   union drm_amdgpu_ctx state = {.in = {.op = AMDGPU_CTX_OP_QUERY_STATE2, .ctx_id = context}};
   EXPECT_EQ(client_ioctl(fd, DRM_IOCTL_AMDGPU_CTX, &state), 0);
   return state.out.state.flags;
}

TEST(kernel, unknown_target_has_no_device)
{
   EXPECT(!sim_find_gpu("gfx1031"));
   EXPECT_EQ(sim_drm_ops.open("gfx1031"), -1);
   EXPECT_EQ(sim_find_gpu("gfx1030")->pci_device, 0x73bf);
}

TEST(kernel, device_lives_until_its_last_descriptor_closes)
{
   fixture f = open_fixture();
   int copy = dup(f.fd);
   sim_drm_ops.close(f.fd);
   EXPECT_EQ(reset_flags(copy, f.job.context), 0);
   sim_drm_ops.close(copy);
   EXPECT_EQ(client_submit(copy, f.job), -EBADF);
}

TEST(kernel, mappings_cannot_overlap_until_the_range_is_cleared)
{
   fixture f = open_fixture();
   client_buffer page = client_create_buffer(f.fd, 100, true);
   EXPECT_EQ(client_map(f.fd, page, ADDRESS + 4096, CLIENT_READ), -EINVAL);
   EXPECT_EQ(client_map(f.fd, page, 2 * ADDRESS + 8, CLIENT_READ), -EINVAL);
   EXPECT_EQ(client_map(f.fd, page, UINT64_C(1) << 47, CLIENT_READ), -EINVAL);

   struct drm_amdgpu_gem_va clear = {
      .operation = AMDGPU_VA_OP_CLEAR, .va_address = ADDRESS + 4096, .map_size = 4096};
   EXPECT_EQ(client_ioctl(f.fd, DRM_IOCTL_AMDGPU_GEM_VA, &clear), 0);
   EXPECT_EQ(client_map(f.fd, page, ADDRESS + 4096, CLIENT_READ), 0);
   EXPECT_EQ(client_map(f.fd, page, ADDRESS, CLIENT_READ), -EINVAL);
   sim_drm_ops.close(f.fd);
}

TEST(kernel, point_is_available_at_submission_and_signalled_at_the_end)
{
   fixture f = open_fixture();
   EXPECT_EQ(wait_for(f.fd, f.timeline, 5, 0, SOON), -EINVAL);
   EXPECT_EQ(wait_for(f.fd, f.timeline, 5, WAIT_FOR_SUBMIT, SOON), -ETIME);

   EXPECT_EQ(client_submit(f.fd, f.job), 0);
   EXPECT_EQ(wait_for(f.fd, f.timeline, 5, DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE, 0), 0);
   EXPECT_EQ(wait_for(f.fd, f.timeline, 3, 0, SOON), -ETIME);
   EXPECT_EQ(query(&f, 0), 0);
   EXPECT_EQ(query(&f, DRM_SYNCOBJ_QUERY_FLAGS_LAST_SUBMITTED), 5);

   release_job(&f);
   EXPECT_EQ(wait_for(f.fd, f.timeline, 3, 0, PATIENTLY), 0);
   EXPECT_EQ(query(&f, 0), 5);
   sim_drm_ops.close(f.fd);
}

TEST(kernel, host_signal_comes_after_earlier_points)
{
   fixture f = open_fixture();
   uint64_t point = 9;
   struct drm_syncobj_timeline_array signal = {(uintptr_t)&f.timeline, (uintptr_t)&point, 1};
   EXPECT_EQ(client_submit(f.fd, f.job), 0);
   EXPECT_EQ(client_ioctl(f.fd, DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL, &signal), 0);
   EXPECT_EQ(query(&f, 0), 0);
   release_job(&f);
   EXPECT_EQ(client_wait_idle(f.fd, f.job.context), 0);
   EXPECT_EQ(query(&f, 0), 9);
   sim_drm_ops.close(f.fd);
}

static void *
submit_later(void *argument)
{
   const fixture *f = argument;
   usleep(20000);
   client_submit(f->fd, f->job);
   return NULL;
}

TEST(kernel, submission_can_wait_for_one_from_another_thread)
{
   fixture f = open_fixture();
   release_job(&f);
   client_job second = f.job;
   second.wait = f.job.signal;
   second.signal.point = 6;
   EXPECT_EQ(client_submit(f.fd, second), -EINVAL);

   pthread_t thread;
   EXPECT(sim_start_thread(&thread, submit_later, &f));
   second.wait.flags = WAIT_FOR_SUBMIT;
   int submitted = client_submit(f.fd, second);
   pthread_join(thread, NULL);
   EXPECT_EQ(submitted, 0);
   EXPECT_EQ(wait_for(f.fd, f.timeline, 6, 0, PATIENTLY), 0);
   sim_drm_ops.close(f.fd);
}

TEST(kernel, host_can_wait_for_a_submission_from_another_thread)
{
   fixture f = open_fixture();
   release_job(&f);
   pthread_t thread;
   EXPECT(sim_start_thread(&thread, submit_later, &f));
   int waited = wait_for(f.fd, f.timeline, 5, WAIT_FOR_SUBMIT, PATIENTLY);
   pthread_join(thread, NULL);
   EXPECT_EQ(waited, 0);
   sim_drm_ops.close(f.fd);
}

TEST(kernel, fence_travels_through_a_transfer_and_a_sync_file)
{
   fixture f = open_fixture();
   uint32_t binary = create_syncobj(f.fd), imported = create_syncobj(f.fd);
   EXPECT_EQ(client_submit(f.fd, f.job), 0);
   struct drm_syncobj_transfer transfer = {f.timeline, binary, 5, 0};
   EXPECT_EQ(client_ioctl(f.fd, DRM_IOCTL_SYNCOBJ_TRANSFER, &transfer), 0);
   struct drm_syncobj_handle file = {binary, DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE};
   EXPECT_EQ(client_ioctl(f.fd, DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, &file), 0);
   file.handle = imported;
   EXPECT_EQ(client_ioctl(f.fd, DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE, &file), 0);
   close(file.fd);

   EXPECT_EQ(wait_for(f.fd, imported, 0, 0, SOON), -ETIME);
   release_job(&f);
   EXPECT_EQ(wait_for(f.fd, imported, 0, 0, PATIENTLY), 0);
   struct drm_syncobj_array reset = {(uintptr_t)&imported, 1};
   EXPECT_EQ(client_ioctl(f.fd, DRM_IOCTL_SYNCOBJ_RESET, &reset), 0);
   EXPECT_EQ(wait_for(f.fd, imported, 0, 0, 0), -EINVAL);
   sim_drm_ops.close(f.fd);
}

TEST(kernel, fault_signals_the_fence_and_loses_only_its_context)
{
   fixture f = open_fixture();
   release_job(&f);
   client_job bad = f.job;
   bad.context = client_create_context(f.fd);
   bad.address = 2 * (uint64_t)ADDRESS;
   EXPECT_EQ(client_submit(f.fd, bad), 0);
   EXPECT_EQ(wait_for(f.fd, f.timeline, 5, 0, PATIENTLY), 0);
   EXPECT_EQ(reset_flags(f.fd, bad.context), AMDGPU_CTX_QUERY2_FLAGS_RESET);
   EXPECT_EQ(client_submit(f.fd, bad), -ECANCELED);

   EXPECT_EQ(client_submit(f.fd, f.job), 0);
   EXPECT_EQ(client_wait_idle(f.fd, f.job.context), 0);
   EXPECT_EQ(reset_flags(f.fd, f.job.context), 0);
   sim_drm_ops.close(f.fd);
}

static int
create_buffer(int fd, uint64_t size, uint64_t flags)
{
   union drm_amdgpu_gem_create create = {.in = {size, 0, AMDGPU_GEM_DOMAIN_VRAM, flags}};
   return client_ioctl(fd, DRM_IOCTL_AMDGPU_GEM_CREATE, &create);
}

TEST(kernel, unknown_flags_and_a_buffer_as_large_as_its_heap_are_refused)
{
   fixture f = open_fixture();
   EXPECT_EQ(create_buffer(f.fd, 4096, AMDGPU_GEM_CREATE_VRAM_CLEARED), 0);
   EXPECT_EQ(create_buffer(f.fd, 4096, AMDGPU_GEM_CREATE_VRAM_CONTIGUOUS), -EINVAL);
   EXPECT_EQ(create_buffer(f.fd, UINT64_C(16) << 30, 0), -ENOMEM);
   EXPECT_EQ(client_map(f.fd, f.buffer, 2 * ADDRESS, CLIENT_READ | 1u << 20), -EINVAL);
   EXPECT_EQ(client_map(f.fd, f.buffer, 2 * ADDRESS, CLIENT_READ | AMDGPU_VM_PAGE_PRT), -EINVAL);
   union drm_amdgpu_ctx context = {.in = {.op = AMDGPU_CTX_OP_ALLOC_CTX, .flags = 1}};
   EXPECT_EQ(client_ioctl(f.fd, DRM_IOCTL_AMDGPU_CTX, &context), -EINVAL);

   uint64_t point = 1;
   struct drm_syncobj_timeline_array array = {(uintptr_t)&f.timeline, (uintptr_t)&point, 1, 2};
   EXPECT_EQ(client_ioctl(f.fd, DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL, &array), -EINVAL);
   EXPECT_EQ(client_ioctl(f.fd, DRM_IOCTL_SYNCOBJ_QUERY, &array), -EINVAL);
   EXPECT_EQ(wait_for(f.fd, f.timeline, 5, WAIT_FOR_SUBMIT | 1u << 8, 0), -EINVAL);
   struct drm_syncobj_destroy destroy = {f.timeline, .pad = 1};
   EXPECT_EQ(client_ioctl(f.fd, DRM_IOCTL_SYNCOBJ_DESTROY, &destroy), -EINVAL);
   sim_drm_ops.close(f.fd);
}

static int
submit_with(const fixture *f, struct drm_amdgpu_cs_chunk extra, uint32_t times)
{
   struct drm_amdgpu_cs_chunk_ib ib = {.va_start = ADDRESS, .ib_bytes = f->job.dwords * 4};
   const struct drm_amdgpu_cs_chunk stream = {AMDGPU_CHUNK_ID_IB, sizeof(ib) / 4, (uintptr_t)&ib};
   const uint64_t pointers[] = {(uintptr_t)&stream, (uintptr_t)&extra, (uintptr_t)&extra};
   union drm_amdgpu_cs cs = {
      .in = {.ctx_id = f->job.context, .num_chunks = 1 + times, .chunks = (uintptr_t)pointers}};
   return client_ioctl(f->fd, DRM_IOCTL_AMDGPU_CS, &cs);
}

TEST(kernel, submission_has_one_chunk_of_most_kinds_and_streams_of_limited_length)
{
   fixture f = open_fixture();
   release_job(&f);
   struct drm_amdgpu_bo_list_in list = {0};
   struct drm_amdgpu_cs_chunk_syncobj signal = {f.timeline, 0, 9};
   struct drm_amdgpu_cs_chunk_fence fence = {client_create_buffer(f.fd, 4096, true).handle};
   const struct drm_amdgpu_cs_chunk chunks[] = {
      {AMDGPU_CHUNK_ID_FENCE, sizeof(fence) / 4, (uintptr_t)&fence},
      {AMDGPU_CHUNK_ID_BO_HANDLES, sizeof(list) / 4, (uintptr_t)&list},
      {AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL, sizeof(signal) / 4, (uintptr_t)&signal},
   };
   for (size_t i = 0; i < ARRAY_SIZE(chunks); i++) {
      EXPECT_EQ(submit_with(&f, chunks[i], 1), 0);
      EXPECT_EQ(submit_with(&f, chunks[i], 2), -EINVAL);
   }

   union drm_amdgpu_gem_create in_video_memory = {.in = {4096, 0, AMDGPU_GEM_DOMAIN_VRAM}};
   EXPECT_EQ(client_ioctl(f.fd, DRM_IOCTL_AMDGPU_GEM_CREATE, &in_video_memory), 0);
   fence.handle = in_video_memory.out.handle;
   EXPECT_EQ(submit_with(&f, chunks[0], 1), -EINVAL);
   f.job.dwords = 1 << 20;
   EXPECT_EQ(client_submit(f.fd, f.job), -EINVAL);
   sim_drm_ops.close(f.fd);
}
