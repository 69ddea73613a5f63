/* Command pools, and the life of their command buffers. */
#include "vulkan/tvk_cmd.h"

struct VkCommandPool_T {
   VkAllocationCallbacks allocator;
   VkCommandBuffer buffers;
};

VkResult
tvk_CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo *info,
                      const VkAllocationCallbacks *allocator, VkCommandPool *out)
{
   VkCommandPool pool = tvk_new_object(device, allocator, sizeof(*pool));
   if (!pool)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   pool->allocator = *tvk_allocator(device, allocator);
   *out = pool;
   return VK_SUCCESS;
}

static void
release_host_memory(VkCommandBuffer cmd)
{
   tvk_cmd_free_steps(cmd);
   tvk_free(&cmd->device->allocator, cmd->rendering.attachments);
   cmd->rendering.attachments = NULL;
}

static void
free_command_buffer(VkCommandPool pool, VkCommandBuffer cmd)
{
   *cmd->link = cmd->next;
   if (cmd->next)
      cmd->next->link = cmd->link;
   release_host_memory(cmd);
   hal_cmd_finish(&cmd->stream);
   tvk_free(&pool->allocator, cmd);
}

void
tvk_DestroyCommandPool(VkDevice device, VkCommandPool pool, const VkAllocationCallbacks *allocator)
{
   if (!pool)
      return;
   while (pool->buffers)
      free_command_buffer(pool, pool->buffers);
   tvk_free_object(device, allocator, pool);
}

VkResult
tvk_ResetCommandPool(VkDevice device, VkCommandPool pool, VkCommandPoolResetFlags flags)
{
   bool release = flags & VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT;
   for (VkCommandBuffer cmd = pool->buffers; cmd; cmd = cmd->next)
      tvk_ResetCommandBuffer(cmd, release ? VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT : 0);
   return VK_SUCCESS;
}

/* A pool keeps no memory beyond what its command buffers hold. */
void
tvk_TrimCommandPool(VkDevice device, VkCommandPool pool, VkCommandPoolTrimFlags flags)
{
}

static VkCommandBuffer
create_command_buffer(VkDevice device, VkCommandPool pool, VkCommandBufferLevel level)
{
   VkCommandBuffer cmd = tvk_new_object(device, &pool->allocator, sizeof(*cmd));
   if (!cmd)
      return NULL;
   set_loader_magic_value(cmd);
   cmd->device = device;
   cmd->secondary = level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
   hal_cmd_init(&cmd->stream, device->hal);

   cmd->next = pool->buffers;
   cmd->link = &pool->buffers;
   if (cmd->next)
      cmd->next->link = &cmd->next;
   pool->buffers = cmd;
   return cmd;
}

VkResult
tvk_AllocateCommandBuffers(VkDevice device, const VkCommandBufferAllocateInfo *info,
                           VkCommandBuffer *out)
{
   for (uint32_t i = 0; i < info->commandBufferCount; i++) {
      out[i] = create_command_buffer(device, info->commandPool, info->level);
      if (!out[i]) {
         tvk_FreeCommandBuffers(device, info->commandPool, i, out);
         memset((void *)out, 0, info->commandBufferCount * sizeof(VkCommandBuffer));
         return VK_ERROR_OUT_OF_HOST_MEMORY;
      }
   }
   return VK_SUCCESS;
}

void
tvk_FreeCommandBuffers(VkDevice device, VkCommandPool pool, uint32_t count,
                       const VkCommandBuffer *buffers)
{
   for (uint32_t i = 0; i < count; i++) {
      if (buffers[i])
         free_command_buffer(pool, buffers[i]);
   }
}

VkResult
tvk_ResetCommandBuffer(VkCommandBuffer cmd, VkCommandBufferResetFlags flags)
{
   if (flags & VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT)
      hal_cmd_finish(&cmd->stream);
   hal_cmd_reset(&cmd->stream);
   cmd->compute_pipeline = VK_NULL_HANDLE;
   cmd->compute_root = cmd->graphics_root = (shader_root){0};
   cmd->draw_state = (hal_draw_state){0};
   release_host_memory(cmd);
   return VK_SUCCESS;
}

VkResult
tvk_BeginCommandBuffer(VkCommandBuffer cmd, const VkCommandBufferBeginInfo *info)
{
   cmd->continues_pass =
      cmd->secondary && (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT);
   return tvk_ResetCommandBuffer(cmd, 0);
}

VkResult
tvk_EndCommandBuffer(VkCommandBuffer cmd)
{
   /* A secondary's commands are copied into primaries, and never run from where they are. */
   if (!cmd->secondary)
      hal_cmd_end(&cmd->stream);

   const util_error *error = &cmd->stream.error;
   if (error->kind == UTIL_OK)
      return VK_SUCCESS;
   VkResult result = error->kind == UTIL_ERROR_UNSUPPORTED ? VK_ERROR_FEATURE_NOT_PRESENT
                                                           : VK_ERROR_OUT_OF_DEVICE_MEMORY;
   return tvk_fail(cmd->device->instance, result, "%s", error->message);
}
