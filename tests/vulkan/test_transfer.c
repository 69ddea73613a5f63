/* Memory, transfers, and the ways that command buffers are put together. */
#include "vulkan/client.h"

#define TRANSFER VK_PIPELINE_STAGE_TRANSFER_BIT

TEST(transfer, copies_take_any_alignment_and_touch_nothing_else)
{
   enum {
      SLOT = 64,
      CASES = 4 * 4 * 9
   };
   client *c = client_open(0);
   client_buffer from = client_buffer_create(c, SLOT),
                 to = client_buffer_create(c, (size_t)CASES * SLOT);
   for (unsigned i = 0; i < SLOT; i++)
      from.bytes[i] = (uint8_t)i;

   VkBufferCopy regions[CASES];
   uint8_t expected[CASES * SLOT];
   memcpy(expected, to.bytes, sizeof(expected));
   for (size_t i = 0; i < CASES; i++) {
      regions[i] = (VkBufferCopy){i % 4, i * SLOT + i / 4 % 4, 1 + i / 16 * 5};
      memcpy(expected + regions[i].dstOffset, from.bytes + regions[i].srcOffset, regions[i].size);
   }
   VkCommandBuffer cmd = client_begin(c);
   vkCmdCopyBuffer(cmd, from.buffer, to.buffer, CASES, regions);
   client_run(c, cmd);
   EXPECT(memcmp(to.bytes, expected, sizeof(expected)) == 0);
   client_close(c);
}

TEST(transfer, a_fill_to_the_end_stops_at_the_last_whole_word)
{
   client *c = client_open(0);
   client_buffer buffer = client_buffer_create(c, 27);
   uint32_t update[] = {1, 2};
   VkCommandBuffer cmd = client_begin(c);
   vkCmdUpdateBuffer(cmd, buffer.buffer, 4, sizeof(update), update);
   update[0] = 99; /* the command has its own copy */
   vkCmdFillBuffer(cmd, buffer.buffer, 16, VK_WHOLE_SIZE, 0x12345678);
   client_run(c, cmd);
   EXPECT_WORDS(buffer.words, CLIENT_POISON, 1, 2, CLIENT_POISON, 0x12345678, 0x12345678);
   EXPECT_EQ(buffer.bytes[24], CLIENT_POISON & 0xff);
   client_close(c);
}

TEST(memory, data_passes_through_every_type)
{
   client *c = client_open(0);
   VkPhysicalDeviceMemoryProperties memory;
   vkGetPhysicalDeviceMemoryProperties(c->physical, &memory);
   for (uint32_t type = 0; type < memory.memoryTypeCount; type++) {
      client_buffer middle = client_buffer_of_type(c, 8, type), end = client_buffer_create(c, 8);
      VkCommandBuffer cmd = client_begin(c);
      vkCmdUpdateBuffer(cmd, middle.buffer, 0, 8, (uint32_t[]){7, type});
      client_barrier(cmd, TRANSFER, TRANSFER);
      vkCmdCopyBuffer(cmd, middle.buffer, end.buffer, 1, &(VkBufferCopy){0, 0, 8});
      client_run(c, cmd);
      EXPECT_WORDS(end.words, 7, type);
      if (middle.words)
         EXPECT_WORDS(middle.words, 7, type);
   }
   client_close(c);
}

TEST(transfer, a_large_one_is_split_where_one_packet_is_not_enough)
{
   const size_t words = (1u << 24) + 100, size = words * 4;
   client *c = client_open(0);
   client_buffer from = client_buffer_create(c, size + 4), to = client_buffer_create(c, size + 8);
   from.words[words] = 5;
   VkCommandBuffer cmd = client_begin(c);
   vkCmdFillBuffer(cmd, from.buffer, 0, size, 3);
   client_barrier(cmd, TRANSFER, TRANSFER);
   vkCmdCopyBuffer(cmd, from.buffer, to.buffer, 1, &(VkBufferCopy){0, 0, size + 4});
   client_run(c, cmd);
   EXPECT(memcmp(to.words, to.words + 1, size - 4) == 0);
   EXPECT_WORDS(to.words + words - 1, 3, 5, CLIENT_POISON);
   client_close(c);
}

TEST(commands, a_long_buffer_runs_whole_and_can_be_run_again_and_reused)
{
   enum {
      COUNT = 20000
   };
   client *c = client_open(0);
   client_buffer buffer = client_buffer_create(c, COUNT * sizeof(uint32_t));
   VkCommandBuffer cmd = client_begin(c);
   for (uint32_t i = 0; i < COUNT; i++)
      vkCmdUpdateBuffer(cmd, buffer.buffer, i * sizeof(i), sizeof(i), &i);
   client_end(cmd);
   for (unsigned run = 0; run < 2; run++) {
      memset(buffer.words, 0xff, COUNT * sizeof(uint32_t));
      client_submit(c, cmd, VK_NULL_HANDLE);
      EXPECT_OK(vkQueueWaitIdle(c->queue));
      for (uint32_t i = 0; i < COUNT; i++)
         EXPECT_EQ(buffer.words[i], i);
   }

   buffer.words[1] = 77;
   EXPECT_OK(
      vkBeginCommandBuffer(cmd, &(VkCommandBufferBeginInfo){STRUCTURE(COMMAND_BUFFER_BEGIN_INFO)}));
   vkCmdFillBuffer(cmd, buffer.buffer, 0, 4, 9);
   client_run(c, cmd);
   EXPECT_WORDS(buffer.words, 9, 77);
   client_close(c);
}

TEST(commands, many_buffers_in_one_submission_run_in_order)
{
   enum {
      COUNT = 100
   };
   client *c = client_open(0);
   client_buffer buffer = client_buffer_create(c, (COUNT + 1) * sizeof(uint32_t));
   buffer.words[0] = 42;

   VkCommandBuffer cmds[COUNT + 1];
   for (size_t i = 0; i < COUNT; i++) {
      cmds[i] = client_begin(c);
      client_barrier(cmds[i], TRANSFER, TRANSFER);
      vkCmdCopyBuffer(cmds[i], buffer.buffer, buffer.buffer, 1,
                      &(VkBufferCopy){4 * i, 4 * i + 4, 4});
      client_end(cmds[i]);
   }
   cmds[COUNT] = client_begin(c); /* an empty one */
   EXPECT_OK(vkEndCommandBuffer(cmds[COUNT]));

   VkFence fence = client_fence(c, 0);
   const VkSubmitInfo info = {STRUCTURE(SUBMIT_INFO), .commandBufferCount = COUNT + 1,
                              .pCommandBuffers = cmds};
   EXPECT_OK(vkQueueSubmit(c->queue, 1, &info, fence));
   EXPECT_OK(vkWaitForFences(c->device, 1, &fence, VK_TRUE, CLIENT_TIMEOUT));
   EXPECT_EQ(buffer.words[COUNT], 42);
   client_close(c);
}
