/* The simulator has no caches, so no result shows a missing flush. These tests read the commands
 * that a barrier records, and expect the bits that Mesa's drivers set for the same caches.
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

typedef struct barrier_case {
   VkPipelineStageFlags from_stage, to_stage;
   VkAccessFlags from, to;
   uint32_t count, words[12];
} barrier_case;

static const hal_cmd *
record(client *c, const barrier_case *sides)
{
   VkCommandBuffer cmd = client_begin(c);
   const VkMemoryBarrier barrier = {STRUCTURE(MEMORY_BARRIER), NULL, sides->from, sides->to};
   vkCmdPipelineBarrier(cmd, sides->from_stage, sides->to_stage, 0, 1, &barrier, 0, NULL, 0, NULL);
   return &cmd->stream;
}

static void
check_amd(client *c)
{
   static const barrier_case cases[] = {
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
   for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
      const hal_cmd *stream = record(c, &cases[i]);
      EXPECT_EQ(stream->num_words, cases[i].count);
      client_expect_words(__FILE__, __LINE__, stream->words, cases[i].words, cases[i].count);
   }
}

/* The first two of each PIPE_CONTROL's six words. */
static void
check_intel(client *c, bool dg2)
{
   const uint32_t plain = 0x7a000004, data_port = plain | (dg2 ? 0xa00 : 0x200);
   const uint32_t wait = 0x104000, flush_l3 = wait | 0x20, invalidate = 0x100408;
   const VkPipelineStageFlags compute = STAGE(COMPUTE_SHADER);
   const VkAccessFlags write = ACCESS(SHADER_WRITE);
   const barrier_case cases[] = {
      {compute, compute, write, ACCESS(UNIFORM_READ), 2, {data_port, wait, plain, invalidate}},
      {compute, STAGE(TRANSFER), write, ACCESS(TRANSFER_READ), 1, {data_port, wait}},
      {compute,
       STAGE(DRAW_INDIRECT),
       write,
       ACCESS(INDIRECT_COMMAND_READ),
       2,
       {data_port, flush_l3, plain, invalidate}},
      {compute, STAGE(HOST), write, ACCESS(HOST_READ), 1, {data_port, flush_l3}},
      {STAGE(HOST),
       compute,
       ACCESS(HOST_WRITE),
       ACCESS(SHADER_READ),
       2,
       {data_port, flush_l3, plain, invalidate}},
      {STAGE(TRANSFER), STAGE(TRANSFER), ACCESS(TRANSFER_WRITE), ACCESS(TRANSFER_READ), 0, {0}},
   };
   for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
      const hal_cmd *stream = record(c, &cases[i]);
      EXPECT_EQ(stream->num_words, cases[i].count * 6);
      for (size_t j = 0; j < cases[i].count; j++)
         client_expect_words(__FILE__, __LINE__, stream->words + j * 6, cases[i].words + j * 2, 2);
   }
}

/* Each launch brings its own. */
static void
check_apple(client *c)
{
   client_kernel kernel = client_kernel_create(c, 1, "void main() { data[0] = 1; }");
   VkCommandBuffer cmd = client_begin(c);
   client_kernel_bind(cmd, &kernel);
   vkCmdDispatch(cmd, 5, 6, 7);
   client_barrier(cmd, STAGE(COMPUTE_SHADER), STAGE(COMPUTE_SHADER));
   EXPECT_EQ(cmd->stream.num_words, 9);
   EXPECT_WORDS(cmd->stream.words + 2, 5, 6, 7, 1, 1, 1, 0x600fffff);
}

TEST(barrier, waits_and_flushes_for_what_is_on_each_side)
{
   const client_chip *chip = client_find_chip();
   client *c = client_open(0);
   if (chip->vendor == VENDOR_AMD)
      check_amd(c);
   else if (chip->vendor == VENDOR_INTEL)
      check_intel(c, strcmp(chip->target, "dg2") == 0);
   else
      check_apple(c);
   client_close(c);
}
