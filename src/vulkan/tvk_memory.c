/* Device memory, buffers and buffer views. All mappable memory is coherent. */
#include <inttypes.h>

#include "vulkan/tvk_device.h"

VkResult
tvk_AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                   const VkAllocationCallbacks *allocator, VkDeviceMemory *out)
{
   if (info->allocationSize > util_align(TVK_MAX_ALLOCATION_SIZE, TVK_BUFFER_ALIGNMENT))
      return tvk_fail(device->instance, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                      "vkAllocateMemory: %" PRIu64 " bytes is more than maxMemoryAllocationSize",
                      info->allocationSize);

   VkDeviceMemory memory = tvk_new_object(device, allocator, sizeof(*memory));
   if (!memory)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   util_error error;
   uint32_t flags = tvk_memory_type_flags(device->physical, info->memoryTypeIndex);
   memory->bo = hal_bo_create(device->hal, info->allocationSize, flags, &error);
   if (!memory->bo) {
      tvk_free_object(device, allocator, memory);
      return tvk_fail_to_create(device, "vkAllocateMemory", &error);
   }
   *out = memory;
   return VK_SUCCESS;
}

void
tvk_FreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *allocator)
{
   if (!memory)
      return;
   hal_bo_destroy(device->hal, memory->bo);
   tvk_free_object(device, allocator, memory);
}

VkResult
tvk_MapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
              VkMemoryMapFlags flags, void **data)
{
   util_error error;
   if (!hal_bo_map(device->hal, memory->bo, &error))
      return tvk_fail(device->instance, VK_ERROR_MEMORY_MAP_FAILED, "vkMapMemory: %s",
                      error.message);
   *data = (char *)memory->bo->map + offset;
   return VK_SUCCESS;
}

void
tvk_UnmapMemory(VkDevice device, VkDeviceMemory memory)
{
   hal_bo_unmap(memory->bo);
}

VkResult
tvk_FlushMappedMemoryRanges(VkDevice device, uint32_t count, const VkMappedMemoryRange *ranges)
{
   return VK_SUCCESS;
}

VkResult
tvk_InvalidateMappedMemoryRanges(VkDevice device, uint32_t count, const VkMappedMemoryRange *ranges)
{
   return VK_SUCCESS;
}

void
tvk_GetDeviceMemoryCommitment(VkDevice device, VkDeviceMemory memory, VkDeviceSize *bytes)
{
   *bytes = memory->bo->size;
}

VkResult
tvk_CreateBuffer(VkDevice device, const VkBufferCreateInfo *info,
                 const VkAllocationCallbacks *allocator, VkBuffer *out)
{
   if (info->size > TVK_MAX_ALLOCATION_SIZE)
      return tvk_fail(device->instance, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                      "vkCreateBuffer: %" PRIu64 " bytes is more than maxBufferSize", info->size);

   VkBuffer buffer = tvk_new_object(device, allocator, sizeof(*buffer));
   if (!buffer)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   buffer->size = info->size;
   *out = buffer;
   return VK_SUCCESS;
}

void
tvk_DestroyBuffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
   tvk_free_object(device, allocator, buffer);
}

void
tvk_describe_requirements(VkDevice device, uint64_t size, uint32_t alignment,
                          VkMemoryRequirements2 *requirements)
{
   requirements->memoryRequirements = (VkMemoryRequirements){
      .size = util_align(size, alignment),
      .alignment = alignment,
      .memoryTypeBits = (uint32_t)util_mask(device->physical->memory.memoryTypeCount),
   };
   VkMemoryDedicatedRequirements *dedicated =
      tvk_find(requirements->pNext, MEMORY_DEDICATED_REQUIREMENTS);
   if (dedicated)
      dedicated->prefersDedicatedAllocation = dedicated->requiresDedicatedAllocation = VK_FALSE;
}

void
tvk_GetBufferMemoryRequirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements *out)
{
   VkMemoryRequirements2 requirements = {0};
   tvk_describe_requirements(device, buffer->size, TVK_BUFFER_ALIGNMENT, &requirements);
   *out = requirements.memoryRequirements;
}

void
tvk_GetBufferMemoryRequirements2(VkDevice device, const VkBufferMemoryRequirementsInfo2 *info,
                                 VkMemoryRequirements2 *requirements)
{
   tvk_describe_requirements(device, info->buffer->size, TVK_BUFFER_ALIGNMENT, requirements);
}

void
tvk_GetDeviceBufferMemoryRequirements(VkDevice device, const VkDeviceBufferMemoryRequirements *info,
                                      VkMemoryRequirements2 *requirements)
{
   tvk_describe_requirements(device, info->pCreateInfo->size, TVK_BUFFER_ALIGNMENT, requirements);
}

VkResult
tvk_BindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset)
{
   buffer->address = memory->bo->address + offset;
   return VK_SUCCESS;
}

VkResult
tvk_BindBufferMemory2(VkDevice device, uint32_t count, const VkBindBufferMemoryInfo *infos)
{
   for (uint32_t i = 0; i < count; i++)
      tvk_BindBufferMemory(device, infos[i].buffer, infos[i].memory, infos[i].memoryOffset);
   return VK_SUCCESS;
}

VkDeviceAddress
tvk_GetBufferDeviceAddress(VkDevice device, const VkBufferDeviceAddressInfo *info)
{
   return info->buffer->address;
}

/* Zero asks for no particular address, and bufferDeviceAddressCaptureReplay is not offered. */
uint64_t
tvk_GetBufferOpaqueCaptureAddress(VkDevice device, const VkBufferDeviceAddressInfo *info)
{
   return 0;
}

uint64_t
tvk_GetDeviceMemoryOpaqueCaptureAddress(VkDevice device,
                                        const VkDeviceMemoryOpaqueCaptureAddressInfo *info)
{
   return 0;
}

VkResult
tvk_CreateBufferView(VkDevice device, const VkBufferViewCreateInfo *info,
                     const VkAllocationCallbacks *allocator, VkBufferView *out)
{
   const hal_gpu *gpu = &device->hal->gpu;
   util_format format = tvk_format(info->format);
   if (!(hal_format_uses(gpu, format) & HAL_FORMAT_TEXEL_LOAD))
      return tvk_fail(device->instance, VK_ERROR_FORMAT_NOT_SUPPORTED,
                      "vkCreateBufferView: format %d is not one for texel buffers", info->format);

   VkBufferView view = tvk_new_object(device, allocator, sizeof(*view));
   if (!view)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   uint64_t size = tvk_buffer_range(info->buffer, info->offset, info->range);
   hal_write_texel_buffer_descriptor(gpu, info->buffer->address + info->offset,
                                     (uint32_t)(size / util_format_bytes(format)), format,
                                     view->descriptor);
   *out = view;
   return VK_SUCCESS;
}

void
tvk_DestroyBufferView(VkDevice device, VkBufferView view, const VkAllocationCallbacks *allocator)
{
   tvk_free_object(device, allocator, view);
}
