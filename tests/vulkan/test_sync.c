/* Fences, semaphores, events and queries. */
#include "vulkan/client.h"

#define TRANSFER VK_PIPELINE_STAGE_TRANSFER_BIT
#define MILLISECOND UINT64_C(1000000)

typedef struct step {
   VkSemaphore wait, signal;
   uint64_t wait_value, signal_value;
   VkFence fence;
} step;

/* Submits a copy of word `index` to the next word. */
static void
submit_step(client *c, const client_buffer *buffer, size_t index, step s)
{
   VkCommandBuffer cmd = client_begin(c);
   client_barrier(cmd, TRANSFER, TRANSFER);
   vkCmdCopyBuffer(cmd, buffer->buffer, buffer->buffer, 1,
                   &(VkBufferCopy){4 * index, 4 * index + 4, 4});
   client_end(cmd);

   uint32_t waits = s.wait != NULL, signals = s.signal != NULL;
   const VkTimelineSemaphoreSubmitInfo values = {STRUCTURE(TIMELINE_SEMAPHORE_SUBMIT_INFO),
                                                 NULL,
                                                 waits,
                                                 &s.wait_value,
                                                 signals,
                                                 &s.signal_value};
   const VkSubmitInfo info = {STRUCTURE(SUBMIT_INFO),
                              &values,
                              waits,
                              &s.wait,
                              &(VkPipelineStageFlags){TRANSFER},
                              1,
                              &cmd,
                              signals,
                              &s.signal};
   EXPECT_OK(vkQueueSubmit(c->queue, 1, &info, s.fence));
}

static VkResult
wait_timelines(client *c, VkSemaphoreWaitFlags flags, uint32_t count, const VkSemaphore *semaphores,
               const uint64_t *values, uint64_t timeout)
{
   const VkSemaphoreWaitInfo info = {
      STRUCTURE(SEMAPHORE_WAIT_INFO), NULL, flags, count, semaphores, values};
   return vkWaitSemaphores(c->device, &info, timeout);
}

static void
signal_timeline(client *c, VkSemaphore semaphore, uint64_t value)
{
   const VkSemaphoreSignalInfo info = {STRUCTURE(SEMAPHORE_SIGNAL_INFO), NULL, semaphore, value};
   EXPECT_OK(vkSignalSemaphore(c->device, &info));
}

static uint64_t
read_timeline(client *c, VkSemaphore semaphore)
{
   uint64_t value;
   EXPECT_OK(vkGetSemaphoreCounterValue(c->device, semaphore, &value));
   return value;
}

TEST(sync, fences_are_signalled_reset_and_used_again)
{
   client *c = client_open(0);
   VkFence fences[] = {client_fence(c, 0), client_fence(c, VK_FENCE_CREATE_SIGNALED_BIT)};
   EXPECT_EQ(vkGetFenceStatus(c->device, fences[0]), VK_NOT_READY);
   EXPECT_OK(vkGetFenceStatus(c->device, fences[1]));
   EXPECT_OK(vkWaitForFences(c->device, 2, fences, VK_FALSE, CLIENT_TIMEOUT));
   EXPECT_EQ(vkWaitForFences(c->device, 2, fences, VK_TRUE, MILLISECOND), VK_TIMEOUT);

   for (unsigned round = 0; round < 3; round++) {
      EXPECT_OK(vkResetFences(c->device, 2, fences));
      EXPECT_EQ(vkWaitForFences(c->device, 2, fences, VK_FALSE, 0), VK_TIMEOUT);
      EXPECT_OK(vkQueueSubmit(c->queue, 0, NULL, fences[round % 2]));
      EXPECT_OK(vkWaitForFences(c->device, 2, fences, VK_FALSE, CLIENT_TIMEOUT));
      EXPECT_OK(vkGetFenceStatus(c->device, fences[round % 2]));
      EXPECT_EQ(vkGetFenceStatus(c->device, fences[1 - round % 2]), VK_NOT_READY);
   }
   client_close(c);
}

TEST(sync, a_binary_semaphore_is_used_over_and_over)
{
   client *c = client_open(0);
   client_buffer buffer = client_buffer_create(c, 64);
   buffer.words[0] = 5;
   VkSemaphore semaphore;
   CLIENT_CREATE(c, Semaphore, &semaphore, STRUCTURE(SEMAPHORE_CREATE_INFO));
   for (size_t i = 0; i < 6; i += 2) {
      submit_step(c, &buffer, i, (step){.signal = semaphore});
      submit_step(c, &buffer, i + 1, (step){.wait = semaphore});
   }
   EXPECT_OK(vkDeviceWaitIdle(c->device));
   EXPECT_WORDS(buffer.words + 6, 5, CLIENT_POISON);
   client_close(c);
}

TEST(sync, the_host_reads_signals_and_waits_for_timelines)
{
   const uint64_t large = UINT64_C(1) << 40;
   client *c = client_open(0);
   VkSemaphore both[] = {client_timeline(c, 0), client_timeline(c, large)};
   EXPECT_EQ(read_timeline(c, both[0]), 0);
   EXPECT_EQ(read_timeline(c, both[1]), large);
   EXPECT_OK(wait_timelines(c, 0, 2, both, (uint64_t[]){0, large - 1}, 0));
   EXPECT_EQ(wait_timelines(c, 0, 2, both, (uint64_t[]){1, large}, MILLISECOND), VK_TIMEOUT);
   EXPECT_OK(wait_timelines(c, VK_SEMAPHORE_WAIT_ANY_BIT, 2, both, (uint64_t[]){1, large}, 0));
   signal_timeline(c, both[0], 3);
   EXPECT_OK(wait_timelines(c, 0, 2, both, (uint64_t[]){2, large}, 0));
   EXPECT_EQ(read_timeline(c, both[0]), 3);
   client_close(c);
}

TEST(sync, work_that_waits_before_its_signal_holds_back_all_after_it)
{
   client *c = client_open(0);
   client_buffer buffer = client_buffer_create(c, 64);
   VkSemaphore gate = client_timeline(c, 0), progress = client_timeline(c, 0);
   VkFence fence = client_fence(c, 0);
   submit_step(c, &buffer, 0, (step){gate, progress, 5, 1});
   submit_step(c, &buffer, 1, (step){progress, progress, 1, 2});
   submit_step(c, &buffer, 2, (step){gate, progress, 9, 3});
   submit_step(c, &buffer, 3, (step){.fence = fence});

   signal_timeline(c, gate, 4);
   EXPECT_EQ(wait_timelines(c, 0, 1, &progress, &(uint64_t){1}, 20 * MILLISECOND), VK_TIMEOUT);
   buffer.words[0] = 11;
   signal_timeline(c, gate, 5);
   EXPECT_OK(wait_timelines(c, 0, 1, &progress, &(uint64_t){2}, CLIENT_TIMEOUT));
   EXPECT_EQ(vkWaitForFences(c->device, 1, &fence, VK_TRUE, 20 * MILLISECOND), VK_TIMEOUT);
   EXPECT_WORDS(buffer.words, 11, 11, 11, CLIENT_POISON);

   signal_timeline(c, gate, 10);
   EXPECT_OK(vkWaitForFences(c->device, 1, &fence, VK_TRUE, CLIENT_TIMEOUT));
   EXPECT_EQ(read_timeline(c, progress), 3);
   submit_step(c, &buffer, 4, (step){0});
   EXPECT_OK(vkQueueWaitIdle(c->queue));
   EXPECT_WORDS(buffer.words, 11, 11, 11, 11, 11, 11, CLIENT_POISON);
   client_close(c);
}

TEST(sync, events_pass_between_the_host_and_the_device)
{
   const VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
   client *c = client_open(0);
   client_kernel kernel = client_kernel_create(c, 2, "void main() { data[0] += 1; }");
   VkEvent from_host, from_device;
   CLIENT_CREATE(c, Event, &from_host, STRUCTURE(EVENT_CREATE_INFO));
   CLIENT_CREATE(c, Event, &from_device, STRUCTURE(EVENT_CREATE_INFO));
   EXPECT_EQ(vkGetEventStatus(c->device, from_host), VK_EVENT_RESET);
   kernel.data.words[0] = 6;
   EXPECT_OK(vkSetEvent(c->device, from_host));
   EXPECT_EQ(vkGetEventStatus(c->device, from_host), VK_EVENT_SET);

   VkCommandBuffer cmd = client_begin(c);
   VkMemoryBarrier barrier = {STRUCTURE(MEMORY_BARRIER), NULL, VK_ACCESS_HOST_WRITE_BIT,
                              VK_ACCESS_SHADER_READ_BIT};
   vkCmdWaitEvents(cmd, 1, &from_host, VK_PIPELINE_STAGE_HOST_BIT, compute, 1, &barrier, 0, NULL, 0,
                   NULL);
   client_kernel_bind(cmd, &kernel);
   vkCmdDispatch(cmd, 1, 1, 1);
   vkCmdSetEvent(cmd, from_device, compute);
   barrier.srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT;
   barrier.dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT;
   vkCmdWaitEvents(cmd, 1, &from_device, compute, TRANSFER, 1, &barrier, 0, NULL, 0, NULL);
   vkCmdCopyBuffer(cmd, kernel.data.buffer, kernel.data.buffer, 1, &(VkBufferCopy){0, 4, 4});
   vkCmdResetEvent(cmd, from_host, TRANSFER);
   client_run(c, cmd);

   EXPECT_WORDS(kernel.data.words, 7, 7);
   EXPECT_EQ(vkGetEventStatus(c->device, from_host), VK_EVENT_RESET);
   EXPECT_EQ(vkGetEventStatus(c->device, from_device), VK_EVENT_SET);
   client_close(c);
}

static VkQueryPool
create_queries(client *c, VkQueryType type, uint32_t count)
{
   VkQueryPool pool;
   CLIENT_CREATE(c, QueryPool, &pool, STRUCTURE(QUERY_POOL_CREATE_INFO), .queryType = type,
                 .queryCount = count);
   vkResetQueryPool(c->device, pool, 0, count);
   return pool;
}

TEST(query, timestamps_rise_and_read_the_same_from_the_host_and_the_device)
{
   const VkQueryResultFlags flags = VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT;
   client *c = client_open(0);
   client_kernel kernel = client_kernel_create(c, 1, "void main() { atomicAdd(data[0], 1); }");
   client_buffer copy = client_buffer_create(c, 16);
   VkQueryPool pool = create_queries(c, VK_QUERY_TYPE_TIMESTAMP, 2);

   VkCommandBuffer cmd = client_begin(c);
   vkCmdWriteTimestamp(cmd, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
   client_kernel_bind(cmd, &kernel);
   vkCmdDispatch(cmd, 100, 1, 1);
   vkCmdWriteTimestamp(cmd, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 1);
   vkCmdCopyQueryPoolResults(cmd, pool, 0, 2, copy.buffer, 0, 8, flags);
   client_end(cmd);
   client_submit(c, cmd, VK_NULL_HANDLE);

   uint64_t times[2];
   EXPECT_OK(vkGetQueryPoolResults(c->device, pool, 0, 2, sizeof(times), times, 8, flags));
   EXPECT(times[0] < times[1]);
   EXPECT_OK(vkQueueWaitIdle(c->queue));
   EXPECT(memcmp(copy.bytes, times, sizeof(times)) == 0);

   vkResetQueryPool(c->device, pool, 1, 1);
   EXPECT_EQ(
      vkGetQueryPoolResults(c->device, pool, 0, 2, sizeof(times), times, 8, VK_QUERY_RESULT_64_BIT),
      VK_NOT_READY);
   client_close(c);
}

TEST(occlusion, an_unavailable_result_is_not_written)
{
   const VkQueryResultFlags flags = VK_QUERY_RESULT_WITH_AVAILABILITY_BIT;
   client *c = client_open(CLIENT_UNVALIDATED); /* the layer objects to reading an unused query */
   client_buffer copy = client_buffer_create(c, 32);
   VkQueryPool pool = create_queries(c, VK_QUERY_TYPE_OCCLUSION, 2);

   VkCommandBuffer cmd = client_begin(c);
   for (uint32_t query = 0; query < 2; query++) {
      vkCmdBeginQuery(cmd, pool, query, 0);
      vkCmdEndQuery(cmd, pool, query);
   }
   vkCmdResetQueryPool(cmd, pool, 0, 1);
   vkCmdCopyQueryPoolResults(cmd, pool, 0, 2, copy.buffer, 4, 12, flags);
   client_run(c, cmd);
   EXPECT_WORDS(copy.words, CLIENT_POISON, CLIENT_POISON, 0, CLIENT_POISON, 0, 1, CLIENT_POISON);

   uint32_t words[4] = {9, 9, 9, 9};
   EXPECT_EQ(vkGetQueryPoolResults(c->device, pool, 0, 2, sizeof(words), words, 8, flags),
             VK_NOT_READY);
   EXPECT_WORDS(words, 9, 0, 0, 1);
   client_close(c);
}

TEST(occlusion, conditional_copies_survive_the_cuts_in_a_long_command_buffer)
{
   enum {
      COUNT = 9000
   };
   client *c = client_open(CLIENT_UNVALIDATED);
   client_buffer copy = client_buffer_create(c, COUNT * sizeof(uint32_t));
   VkQueryPool pool = create_queries(c, VK_QUERY_TYPE_OCCLUSION, COUNT);
   VkCommandBuffer cmd = client_begin(c);
   vkCmdBeginQuery(cmd, pool, COUNT - 1, 0);
   vkCmdEndQuery(cmd, pool, COUNT - 1);
   vkCmdCopyQueryPoolResults(cmd, pool, 0, COUNT, copy.buffer, 0, 4, 0);
   client_run(c, cmd);
   for (uint32_t i = 0; i < COUNT; i++)
      EXPECT_EQ(copy.words[i], i == COUNT - 1 ? 0 : CLIENT_POISON);
   client_close(c);
}
