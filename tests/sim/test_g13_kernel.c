/* The simulated asahi ioctls: what they accept, what they refuse, and what follows a fault. */
#include "g13_client.h"
#include "harness/test.h"

#define PAGE ((uint64_t)ASAHI_PAGE_SIZE)
#define LINK 0x20000000u
#define TERMINATE 0x40000000u

/* Puts a stream of one word at the USC base. */
static g13_buffer
make_stream(g13_client client, uint32_t word)
{
   g13_buffer buffer = g13_create_buffer(client, PAGE);
   memcpy(buffer.bytes, &word, sizeof(word));
   EXPECT_EQ(g13_bind(client, (asahi_bind){G13_READ_WRITE, buffer.handle, 0, PAGE, G13_USC_BASE}),
             0);
   return buffer;
}

TEST(g13_kernel, parameters_are_cut_to_the_size_asked_for)
{
   g13_client client = g13_open();
   asahi_params params = {0};
   asahi_get_params request = {.pointer = (uintptr_t)&params, .size = 16};
   EXPECT_EQ(G13_CALL(client.fd, ASAHI_GET_PARAMS, &request), 0);
   EXPECT_EQ(params.generation, 13);
   EXPECT_EQ(params.chip, 0);
   sim_drm_ops.close(client.fd);
}

TEST(g13_kernel, padding_and_unknown_flags_are_refused)
{
   g13_client client = g13_open();
   int fd = client.fd;
   EXPECT_EQ(G13_CALL(fd, ASAHI_GET_PARAMS, &(asahi_get_params){.pad = 1}), -EINVAL);
   EXPECT_EQ(G13_CALL(fd, ASAHI_GET_TIME, &(asahi_get_time){.flags = 1}), -EINVAL);
   EXPECT_EQ(G13_CALL(fd, ASAHI_GEM_CREATE, (&(asahi_gem_create){PAGE, .pad = 1})), -EINVAL);
   EXPECT_EQ(G13_CALL(fd, ASAHI_GEM_CREATE, (&(asahi_gem_create){PAGE, .flags = 4})), -EINVAL);
   EXPECT_EQ(G13_CALL(fd, ASAHI_QUEUE_DESTROY, (&(asahi_destroy){client.queue, 1})), -EINVAL);
   EXPECT_EQ(G13_CALL(fd, ASAHI_QUEUE_DESTROY, &(asahi_destroy){client.queue}), 0);
   EXPECT_EQ(G13_CALL(fd, ASAHI_QUEUE_DESTROY, &(asahi_destroy){client.queue}), -ENOENT);
   sim_drm_ops.close(fd);
}

TEST(g13_kernel, a_request_must_have_its_size_and_direction)
{
   g13_client client = g13_open();
   asahi_gem_create create = {.size = PAGE};
   const unsigned number = DRM_COMMAND_BASE + ASAHI_GEM_CREATE;
   EXPECT_EQ(g13_ioctl(client.fd, DRM_IOW(number, asahi_gem_create), &create), -EINVAL);
   EXPECT_EQ(g13_ioctl(client.fd, DRM_IOWR(number, uint64_t), &create), -EINVAL);
   sim_drm_ops.close(client.fd);
}

TEST(g13_kernel, bindings_are_whole_pages_of_the_buffer_outside_the_kernels_range)
{
   g13_client client = g13_open();
   uint32_t bo = g13_create_buffer(client, PAGE).handle, read = ASAHI_BIND_READ;
   EXPECT_EQ(g13_bind(client, (asahi_bind){read, bo, 0, PAGE, PAGE + 4096}), -EINVAL);
   EXPECT_EQ(g13_bind(client, (asahi_bind){read, bo, 0, PAGE, 0}), -EINVAL);
   EXPECT_EQ(g13_bind(client, (asahi_bind){read, bo, 0, PAGE, G13_KERNEL_START}), -EINVAL);
   EXPECT_EQ(g13_bind(client, (asahi_bind){read, bo, 0, 2 * PAGE, PAGE}), -EINVAL);
   EXPECT_EQ(g13_bind(client, (asahi_bind){0, bo, 0, PAGE, PAGE}), -EINVAL);
   EXPECT_EQ(g13_bind(client, (asahi_bind){read, bo + 1, 0, PAGE, PAGE}), -ENOENT);
   EXPECT_EQ(g13_bind(client, (asahi_bind){ASAHI_BIND_UNBIND, bo, 0, PAGE, PAGE}), -EINVAL);
   sim_drm_ops.close(client.fd);
}

TEST(g13_kernel, a_single_page_repeats_and_unbinding_cuts_a_hole)
{
   g13_client client = g13_open();
   asahi_bind bind = {ASAHI_BIND_READ | ASAHI_BIND_SINGLE_PAGE,
                      make_stream(client, TERMINATE).handle, 0, 3 * PAGE, G13_USC_BASE};
   EXPECT_EQ(g13_bind(client, bind), 0);
   EXPECT_EQ(g13_bind(client, (asahi_bind){ASAHI_BIND_UNBIND, 0, 0, PAGE, G13_USC_BASE + PAGE}), 0);

   g13_command last = g13_compute(G13_USC_BASE + 2 * PAGE, 8);
   g13_command hole = g13_compute(G13_USC_BASE + PAGE, 8);
   EXPECT_EQ(g13_run(client, &last, sizeof(last)), 0);
   EXPECT_EQ(g13_run(client, &hole, sizeof(hole)), 0);
   EXPECT_EQ(g13_run(client, &last, sizeof(last)), -ECANCELED);
   sim_drm_ops.close(client.fd);
}

TEST(g13_kernel, malformed_commands_are_refused)
{
   g13_client client = g13_open();
   make_stream(client, TERMINATE);
   const g13_command good = g13_compute(G13_USC_BASE, 8);
   g13_command bad[] = {good, good, good, good};
   bad[0].header.type = 5;
   bad[1].header.compute_barrier = 1;
   bad[2].header.size += 8;
   bad[3].compute.flags = 1;
   for (unsigned i = 0; i < ARRAY_SIZE(bad); i++)
      EXPECT_EQ(g13_run(client, &bad[i], sizeof(good)), -EINVAL);
   EXPECT_EQ(g13_run(client, &good, 0), -EINVAL);

   g13_command pair[] = {good, bad[1]};
   EXPECT_EQ(g13_run(client, pair, sizeof(pair)), 0);
   sim_drm_ops.close(client.fd);
}

TEST(g13_kernel, timestamps_are_on_the_clock_of_get_time)
{
   g13_client client = g13_open();
   make_stream(client, TERMINATE);
   g13_buffer buffer = g13_create_buffer(client, PAGE);
   uint32_t object = g13_bind_timestamps(client, buffer);
   g13_command command = g13_compute(G13_USC_BASE, 8);
   command.compute.timestamps[0] = (asahi_timestamp){object, 0};
   command.compute.timestamps[1] = (asahi_timestamp){object, PAGE - 4};
   EXPECT_EQ(g13_run(client, &command, sizeof(command)), -EINVAL);

   asahi_get_time before = {0}, after = {0};
   uint64_t times[2];
   command.compute.timestamps[1].offset = 8;
   EXPECT_EQ(G13_CALL(client.fd, ASAHI_GET_TIME, &before), 0);
   EXPECT_EQ(g13_run(client, &command, sizeof(command)), 0);
   EXPECT_EQ(G13_CALL(client.fd, ASAHI_GET_TIME, &after), 0);
   memcpy(times, buffer.bytes, sizeof(times));
   EXPECT(before.time <= times[0] && times[0] <= times[1] && times[1] <= after.time);
   sim_drm_ops.close(client.fd);
}

/* Honeykrisp signals point 1 of a queue's timeline from the host, and again by its first job. */
TEST(g13_kernel, a_timeline_point_given_twice_waits_for_the_later_fence)
{
   g13_client client = g13_open();
   g13_buffer buffer = make_stream(client, LINK | G13_USC_BASE >> 32);
   struct drm_syncobj_create timeline = {0};
   uint64_t point = 1;
   EXPECT_EQ(g13_ioctl(client.fd, DRM_IOCTL_SYNCOBJ_CREATE, &timeline), 0);
   struct drm_syncobj_timeline_array signal = {(uintptr_t)&timeline.handle, (uintptr_t)&point, 1};
   EXPECT_EQ(g13_ioctl(client.fd, DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL, &signal), 0);

   /* The stream links to itself until the link is replaced. */
   g13_command command = g13_compute(G13_USC_BASE, 8);
   asahi_sync sync = {1, timeline.handle, point};
   asahi_submit submit = {(uintptr_t)&sync, (uintptr_t)&command, .queue = client.queue,
                          .signal_count = 1, .commands_size = sizeof(command)};
   EXPECT_EQ(G13_CALL(client.fd, ASAHI_SUBMIT, &submit), 0);
   struct drm_syncobj_timeline_wait wait = {signal.handles, signal.points, .count_handles = 1};
   EXPECT_EQ(g13_ioctl(client.fd, DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT, &wait), -ETIME);
   __atomic_store_n((uint32_t *)buffer.bytes, TERMINATE, __ATOMIC_RELEASE);
   wait.timeout_nsec = INT64_MAX;
   EXPECT_EQ(g13_ioctl(client.fd, DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT, &wait), 0);
   sim_drm_ops.close(client.fd);
}
