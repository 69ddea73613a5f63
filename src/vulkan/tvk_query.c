/* Query pools. The command stream writes each result and then its flag before it goes on, so no
 * command ever has to wait for one. An occlusion query's counters follow its slot.
 */
#include <time.h>

#include "vulkan/tvk_cmd.h"

#define POLL_NANOSECONDS 100000

typedef struct query_slot {
   _Atomic uint64_t value;
   _Atomic uint64_t available;
} query_slot;

struct VkQueryPool_T {
   hal_block slots;
   uint64_t stride;
};

static query_slot *
slot_map(VkQueryPool pool, uint32_t query)
{
   return (query_slot *)(pool->slots.map + query * pool->stride);
}

static uint64_t
value_address(VkQueryPool pool, uint32_t query)
{
   return pool->slots.address + query * pool->stride;
}

static uint64_t
flag_address(VkQueryPool pool, uint32_t query)
{
   return value_address(pool, query) + offsetof(query_slot, available);
}

VkResult
tvk_CreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo *info,
                    const VkAllocationCallbacks *allocator, VkQueryPool *out)
{
   if (info->queryType != VK_QUERY_TYPE_TIMESTAMP && info->queryType != VK_QUERY_TYPE_OCCLUSION)
      return tvk_fail(device->instance, VK_ERROR_FEATURE_NOT_PRESENT,
                      "vkCreateQueryPool: query type %d is not supported", info->queryType);

   VkQueryPool pool = tvk_new_object(device, allocator, sizeof(*pool));
   if (!pool)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   pool->stride = info->queryType == VK_QUERY_TYPE_OCCLUSION
                     ? hal_occlusion_query_size(&device->hal->gpu)
                     : sizeof(query_slot);
   util_error error;
   if (!hal_block_create(device->hal, HAL_HEAP_SIGNALS, info->queryCount * pool->stride,
                         &pool->slots, &error)) {
      tvk_free_object(device, allocator, pool);
      return tvk_fail_to_create(device, "vkCreateQueryPool", &error);
   }
   tvk_ResetQueryPool(device, pool, 0, info->queryCount);
   *out = pool;
   return VK_SUCCESS;
}

void
tvk_DestroyQueryPool(VkDevice device, VkQueryPool pool, const VkAllocationCallbacks *allocator)
{
   if (!pool)
      return;
   hal_block_destroy(device->hal, &pool->slots);
   tvk_free_object(device, allocator, pool);
}

void
tvk_ResetQueryPool(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count)
{
   memset(slot_map(pool, first), 0, count * pool->stride);
}

static uint32_t
result_size(VkQueryResultFlags flags)
{
   return flags & VK_QUERY_RESULT_64_BIT ? sizeof(uint64_t) : sizeof(uint32_t);
}

static void
store_result(char *place, uint64_t value, VkQueryResultFlags flags)
{
   uint32_t low = (uint32_t)value;
   memcpy(place, flags & VK_QUERY_RESULT_64_BIT ? (void *)&value : &low, result_size(flags));
}

VkResult
tvk_GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                        size_t size, void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
   VkResult result = VK_SUCCESS;
   for (uint32_t i = 0; i < count; i++) {
      query_slot *slot = slot_map(pool, first + i);
      while ((flags & VK_QUERY_RESULT_WAIT_BIT) && !slot->available &&
             !hal_device_check_lost(device->hal))
         nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);

      bool available = slot->available != 0;
      char *place = (char *)data + i * stride;
      if (available || (flags & VK_QUERY_RESULT_PARTIAL_BIT))
         store_result(place, slot->value, flags);
      if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
         store_result(place + result_size(flags), available, flags);
      if (!available)
         result = VK_NOT_READY;
   }
   return hal_device_check_lost(device->hal) ? tvk_device_lost(device, NULL) : result;
}

void
tvk_CmdResetQueryPool(VkCommandBuffer cmd, VkQueryPool pool, uint32_t first, uint32_t count)
{
   hal_cmd_fill(&cmd->stream, value_address(pool, first), count * pool->stride, 0);
}

typedef struct query_arguments {
   VkQueryPool pool;
   uint32_t query;
   VkPipelineStageFlags stage;
} query_arguments;

/* Under multiview a query takes a slot for each view. The first has the result, and the rest keep
 * the zero that their reset left.
 */
static void
make_available(hal_cmd *stream, const query_arguments *at)
{
   const uint32_t views = stream->in_pass ? MAX2(stream->pass.view_mask, 1) : 1;
   for (int i = 0; i < __builtin_popcount(views); i++)
      hal_cmd_write_word(stream, flag_address(at->pool, at->query + (uint32_t)i), 1);
}

static void
timestamp_step(hal_cmd *stream, void *arguments)
{
   const query_arguments *at = arguments;
   if (!stream->in_pass)
      tvk_wait_for_stages(stream, at->stage);
   hal_cmd_write_timestamp(stream, value_address(at->pool, at->query));
   make_available(stream, at);
}

static void
begin_step(hal_cmd *stream, void *arguments)
{
   const query_arguments *at = arguments;
   hal_cmd_begin_occlusion(stream, value_address(at->pool, at->query));
}

static void
end_step(hal_cmd *stream, void *arguments)
{
   hal_cmd_end_occlusion(stream);
   make_available(stream, arguments);
}

void
tvk_CmdWriteTimestamp(VkCommandBuffer cmd, VkPipelineStageFlagBits stage, VkQueryPool pool,
                      uint32_t query)
{
   tvk_cmd_step(cmd, timestamp_step, &(query_arguments){pool, query, stage},
                sizeof(query_arguments));
}

void
tvk_CmdBeginQuery(VkCommandBuffer cmd, VkQueryPool pool, uint32_t query, VkQueryControlFlags flags)
{
   tvk_cmd_step(cmd, begin_step, &(query_arguments){pool, query}, sizeof(query_arguments));
}

void
tvk_CmdEndQuery(VkCommandBuffer cmd, VkQueryPool pool, uint32_t query)
{
   tvk_cmd_step(cmd, end_step, &(query_arguments){pool, query}, sizeof(query_arguments));
}

void
tvk_CmdCopyQueryPoolResults(VkCommandBuffer cmd, VkQueryPool pool, uint32_t first, uint32_t count,
                            VkBuffer buffer, VkDeviceSize offset, VkDeviceSize stride,
                            VkQueryResultFlags flags)
{
   uint32_t size = result_size(flags);
   for (uint32_t i = 0; i < count; i++) {
      uint64_t place = buffer->address + offset + i * stride;
      uint64_t value = value_address(pool, first + i), flag = flag_address(pool, first + i);
      if (flags & (VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_PARTIAL_BIT))
         hal_cmd_copy(&cmd->stream, place, value, size);
      else
         hal_cmd_copy_if(&cmd->stream, flag, place, value, size);
      if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
         hal_cmd_copy(&cmd->stream, place + size, flag, size);
   }
}
