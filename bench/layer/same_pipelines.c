/* A Vulkan layer under which a program builds the same compute pipelines on any driver.
 *
 * Programs choose shaders and constants by what a device says about itself, so the layer gives
 * every device one anonymous description, and requires subgroups of $TEPUI_BENCH_WIDTH lanes. It
 * prints a digest of each module and pipeline, by which the caller checks that this was enough.
 * It serves one instance and one device at a time.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <vulkan/vk_layer.h>

#include "util/macros.h"

#define SHARED_MEMORY_BYTES 32768
#define FNV_START UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

/* The layer below. Once an object is made, asking the loader for these would give our own. */
static struct {
   PFN_vkGetInstanceProcAddr vkGetInstanceProcAddr;
   PFN_vkGetDeviceProcAddr vkGetDeviceProcAddr;
   PFN_vkCreateInstance vkCreateInstance;
   PFN_vkCreateDevice vkCreateDevice;
   PFN_vkGetPhysicalDeviceProperties vkGetPhysicalDeviceProperties;
   PFN_vkGetPhysicalDeviceProperties2 vkGetPhysicalDeviceProperties2;
   PFN_vkEnumerateDeviceExtensionProperties vkEnumerateDeviceExtensionProperties;
   PFN_vkCreateShaderModule vkCreateShaderModule;
   PFN_vkCreateComputePipelines vkCreateComputePipelines;
} below;

#define LOAD(kind, object, name)                                                                   \
   (below.name = (PFN_##name)below.vkGet##kind##ProcAddr(object, #name))

/* These change how a program compiles its shaders, and not every driver has them. */
static const char *const hidden_extensions[] = {
   "VK_EXT_pipeline_robustness", "VK_KHR_cooperative_matrix",    "VK_NV_cooperative_matrix2",
   "VK_KHR_shader_bfloat16",     "VK_EXT_shader_64bit_indexing", "VK_AMD_shader_core_properties2",
};

static uint32_t
width(void)
{
   const char *text = getenv("TEPUI_BENCH_WIDTH");
   return text ? (uint32_t)strtoul(text, NULL, 10) : 32;
}

static uint64_t
digest(uint64_t hash, const void *data, size_t size)
{
   for (size_t i = 0; i < size; i++)
      hash = (hash ^ ((const uint8_t *)data)[i]) * FNV_PRIME;
   return hash;
}

static void
describe_core(VkPhysicalDeviceProperties *properties)
{
   properties->vendorID = VK_VENDOR_ID_MESA;
   properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
   properties->limits.maxComputeSharedMemorySize = SHARED_MEMORY_BYTES;
}

static void
describe_extension(VkBaseOutStructure *any)
{
   switch (any->sType) {
   case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES:
      ((VkPhysicalDeviceSubgroupProperties *)any)->subgroupSize = width();
      break;
   case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES:
      ((VkPhysicalDeviceVulkan11Properties *)any)->subgroupSize = width();
      break;
   case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES: {
      VkPhysicalDeviceSubgroupSizeControlProperties *control = (void *)any;
      control->minSubgroupSize = control->maxSubgroupSize = width();
      control->requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT;
      break;
   }
   case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES:
      ((VkPhysicalDeviceDriverProperties *)any)->driverID = VK_DRIVER_ID_MESA_LLVMPIPE;
      break;
   case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES: {
      VkPhysicalDeviceVulkan12Properties *core = (void *)any;
      core->driverID = VK_DRIVER_ID_MESA_LLVMPIPE;
      core->shaderRoundingModeRTEFloat16 = VK_FALSE;
      break;
   }
   case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_PROPERTIES:
      ((VkPhysicalDeviceShaderIntegerDotProductProperties *)any)
         ->integerDotProduct4x8BitPackedSignedAccelerated = VK_TRUE;
      break;
   default: break;
   }
}

static void
get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties)
{
   below.vkGetPhysicalDeviceProperties(physical, properties);
   describe_core(properties);
}

static void
get_properties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
   below.vkGetPhysicalDeviceProperties2(physical, properties);
   describe_core(&properties->properties);
   for (VkBaseOutStructure *next = properties->pNext; next; next = next->pNext)
      describe_extension(next);
}

/* A hidden extension is renamed, which keeps the count as it is. */
static VkResult
list_extensions(VkPhysicalDevice physical, const char *layer, uint32_t *count,
                VkExtensionProperties *extensions)
{
   VkResult result = below.vkEnumerateDeviceExtensionProperties(physical, layer, count, extensions);
   for (uint32_t i = 0; extensions && result >= VK_SUCCESS && i < *count; i++) {
      for (size_t h = 0; h < ARRAY_SIZE(hidden_extensions); h++) {
         if (!strcmp(extensions[i].extensionName, hidden_extensions[h]))
            extensions[i].extensionName[0] = '_';
      }
   }
   return result;
}

static VkResult
create_module(VkDevice device, const VkShaderModuleCreateInfo *info,
              const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
   fprintf(stderr, "tepui layer: module %016" PRIx64 "\n",
           digest(FNV_START, info->pCode, info->codeSize));
   return below.vkCreateShaderModule(device, info, allocator, module);
}

static const void *
find(const void *chain, VkStructureType type)
{
   const VkBaseInStructure *next = chain;
   while (next && next->sType != type)
      next = next->pNext;
   return next;
}

static VkResult
create_pipeline(VkDevice device, VkPipelineCache cache, VkComputePipelineCreateInfo info,
                const VkAllocationCallbacks *allocator, VkPipeline *pipeline)
{
   VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .pNext = (void *)info.stage.pNext,
      .requiredSubgroupSize = width(),
   };
   const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *own = find(size.pNext, size.sType);
   if (!own)
      info.stage.pNext = own = &size;

   const VkSpecializationInfo *constants = info.stage.pSpecializationInfo;
   fprintf(stderr, "tepui layer: pipeline %016" PRIx64 " width %u\n",
           constants ? digest(FNV_START, constants->pData, constants->dataSize) : 0,
           own->requiredSubgroupSize);
   return below.vkCreateComputePipelines(device, cache, 1, &info, allocator, pipeline);
}

static VkResult
create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                 const VkComputePipelineCreateInfo *infos, const VkAllocationCallbacks *allocator,
                 VkPipeline *pipelines)
{
   VkResult worst = VK_SUCCESS;
   for (uint32_t i = 0; i < count; i++) {
      VkResult result = create_pipeline(device, cache, infos[i], allocator, &pipelines[i]);
      worst = result == VK_SUCCESS ? worst : result;
   }
   return worst;
}

static VkResult
create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                VkInstance *instance)
{
   VkLayerInstanceCreateInfo *link = (void *)info->pNext;
   while (link->sType != VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO ||
          link->function != VK_LAYER_LINK_INFO)
      link = (void *)link->pNext;
   below.vkGetInstanceProcAddr = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
   link->u.pLayerInfo = link->u.pLayerInfo->pNext;

   LOAD(Instance, VK_NULL_HANDLE, vkCreateInstance);
   VkResult result = below.vkCreateInstance(info, allocator, instance);
   if (result != VK_SUCCESS)
      return result;
   LOAD(Instance, *instance, vkCreateDevice);
   LOAD(Instance, *instance, vkGetPhysicalDeviceProperties);
   LOAD(Instance, *instance, vkGetPhysicalDeviceProperties2);
   LOAD(Instance, *instance, vkEnumerateDeviceExtensionProperties);
   return result;
}

static VkResult
create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
              const VkAllocationCallbacks *allocator, VkDevice *device)
{
   VkLayerDeviceCreateInfo *link = (void *)info->pNext;
   while (link->sType != VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO ||
          link->function != VK_LAYER_LINK_INFO)
      link = (void *)link->pNext;
   below.vkGetDeviceProcAddr = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
   link->u.pLayerInfo = link->u.pLayerInfo->pNext;

   VkResult result = below.vkCreateDevice(physical, info, allocator, device);
   if (result != VK_SUCCESS)
      return result;
   LOAD(Device, *device, vkCreateShaderModule);
   LOAD(Device, *device, vkCreateComputePipelines);
   return result;
}

static PFN_vkVoidFunction get_instance_function(VkInstance instance, const char *name);
static PFN_vkVoidFunction get_device_function(VkDevice device, const char *name);

static PFN_vkVoidFunction
own_function(const char *name)
{
   static const struct {
      const char *name;
      PFN_vkVoidFunction function;
   } functions[] = {
      {"vkGetInstanceProcAddr", (PFN_vkVoidFunction)get_instance_function},
      {"vkGetDeviceProcAddr", (PFN_vkVoidFunction)get_device_function},
      {"vkCreateInstance", (PFN_vkVoidFunction)create_instance},
      {"vkCreateDevice", (PFN_vkVoidFunction)create_device},
      {"vkGetPhysicalDeviceProperties", (PFN_vkVoidFunction)get_properties},
      {"vkGetPhysicalDeviceProperties2", (PFN_vkVoidFunction)get_properties2},
      {"vkEnumerateDeviceExtensionProperties", (PFN_vkVoidFunction)list_extensions},
      {"vkCreateShaderModule", (PFN_vkVoidFunction)create_module},
      {"vkCreateComputePipelines", (PFN_vkVoidFunction)create_pipelines},
   };
   for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
      if (!strcmp(name, functions[i].name))
         return functions[i].function;
   }
   return NULL;
}

static PFN_vkVoidFunction
get_instance_function(VkInstance instance, const char *name)
{
   PFN_vkVoidFunction own = own_function(name);
   return own || !below.vkGetInstanceProcAddr ? own : below.vkGetInstanceProcAddr(instance, name);
}

static PFN_vkVoidFunction
get_device_function(VkDevice device, const char *name)
{
   PFN_vkVoidFunction own = own_function(name);
   return own ? own : below.vkGetDeviceProcAddr(device, name);
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
   pVersionStruct->loaderLayerInterfaceVersion = 2;
   pVersionStruct->pfnGetInstanceProcAddr = get_instance_function;
   pVersionStruct->pfnGetDeviceProcAddr = get_device_function;
   return VK_SUCCESS;
}
