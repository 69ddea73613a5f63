/* The simulator has no caches, so no result shows a missing flush. These tests read the PM4 that a
 * barrier records, and expect the bits that RADV sets for the same caches on GFX10.
 */
#include "vulkan/client.h"

#include "vulkan/tvk_cmd.h"

#define WAIT_FOR_SHADERS 0xc0004600, 0x407
#define CACHE_CONTROL(bits) 0xc0065800, 0, 0xffffffff, 0xffffff, 0, 0, 10, (bits)
#define SYNC_PREFETCHER 0xc0004200, 0

#define INVALIDATE_SHADER_CACHES 0x380
#define WRITE_BACK_L2 0x8030
#define INVALIDATE_L2 0xc030

#define STAGE(name) VK_PIPELINE_STAGE_##name##_BIT
#define ACCESS(name) VK_ACCESS_##name##_BIT

TEST(barrier, waits_and_flushes_for_what_is_on_each_side)
{
   static const struct {
      VkPipelineStageFlags from_stage, to_stage;
      VkAccessFlags from, to;
      uint32_t count, words[12];
   } cases[] = {
      {STAGE(COMPUTE_SHADER),
       STAGE(COMPUTE_SHADER),
       ACCESS(SHADER_WRITE),
       ACCESS(UNIFORM_READ),
       10,
       {WAIT_FOR_SHADERS, CACHE_CONTROL(INVALIDATE_SHADER_CACHES)}},
      {STAGE(COMPUTE_SHADER),
       STAGE(TRANSFER),
       ACCESS(SHADER_WRITE),
       ACCESS(TRANSFER_READ),
       2,
       {WAIT_FOR_SHADERS}},
      {STAGE(ALL_COMMANDS), STAGE(COMPUTE_SHADER), 0, 0, 2, {WAIT_FOR_SHADERS}},
      {STAGE(COMPUTE_SHADER),
       STAGE(DRAW_INDIRECT),
       ACCESS(SHADER_WRITE),
       ACCESS(INDIRECT_COMMAND_READ),
       12,
       {WAIT_FOR_SHADERS, CACHE_CONTROL(INVALIDATE_SHADER_CACHES), SYNC_PREFETCHER}},
      {STAGE(COMPUTE_SHADER),
       STAGE(HOST),
       ACCESS(SHADER_WRITE),
       ACCESS(HOST_READ),
       10,
       {WAIT_FOR_SHADERS, CACHE_CONTROL(WRITE_BACK_L2)}},
      {STAGE(TRANSFER),
       STAGE(COMPUTE_SHADER),
       ACCESS(TRANSFER_WRITE),
       ACCESS(SHADER_READ),
       8,
       {CACHE_CONTROL(INVALIDATE_SHADER_CACHES)}},
      {STAGE(TRANSFER), STAGE(TRANSFER), ACCESS(TRANSFER_WRITE), ACCESS(TRANSFER_READ), 0, {0}},
      {STAGE(HOST),
       STAGE(COMPUTE_SHADER),
       ACCESS(HOST_WRITE),
       ACCESS(SHADER_READ),
       8,
       {CACHE_CONTROL(INVALIDATE_L2 | INVALIDATE_SHADER_CACHES)}},
   };
   client *c = client_open(0);
   for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
      VkCommandBuffer cmd = client_begin(c);
      const VkMemoryBarrier barrier = {STRUCTURE(MEMORY_BARRIER), NULL, cases[i].from, cases[i].to};
      vkCmdPipelineBarrier(cmd, cases[i].from_stage, cases[i].to_stage, 0, 1, &barrier, 0, NULL, 0,
                           NULL);
      EXPECT_EQ(cmd->stream.num_words, cases[i].count);
      client_expect_words(__FILE__, __LINE__, cmd->stream.words, cases[i].words, cases[i].count);
   }
   client_close(c);
}
