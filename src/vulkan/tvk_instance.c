/* The loader's way in, and instances. An instance costs almost nothing unless a GPU was asked for.
 */
#include <stdlib.h>

#include "util/debug.h"
#include "vulkan/tvk_device.h"

#define LOADER_INTERFACE_VERSION 5

static void *
default_allocate(void *data, size_t size, size_t alignment, VkSystemAllocationScope scope)
{
   return malloc(size);
}

static void
default_free(void *data, void *memory)
{
   free(memory);
}

const VkAllocationCallbacks tvk_default_allocator = {
   .pfnAllocation = default_allocate,
   .pfnFree = default_free,
};

static int
compare_name_to_command(const void *name, const void *command)
{
   return strcmp(name, ((const tvk_command *)command)->name);
}

static const tvk_command *
find_command(const char *name)
{
   return bsearch(name, tvk_commands, ARRAY_SIZE(tvk_commands), sizeof(tvk_commands[0]),
                  compare_name_to_command);
}

static bool
instance_has(VkInstance instance, const tvk_command *command)
{
   return command->providers & (instance->extensions | ~tvk_instance_extensions());
}

PFN_vkVoidFunction
tvk_GetInstanceProcAddr(VkInstance instance, const char *name)
{
   const tvk_command *command = find_command(name);
   if (!command)
      return NULL;
   bool offered = instance ? instance_has(instance, command) : command->level == TVK_LEVEL_GLOBAL;
   return offered ? command->function : NULL;
}

PFN_vkVoidFunction
tvk_GetDeviceProcAddr(VkDevice device, const char *name)
{
   const tvk_command *command = find_command(name);
   bool offered =
      command && command->level == TVK_LEVEL_DEVICE && (device->extensions & command->providers);
   return offered ? command->function : NULL;
}

/* Declared as the loader's header declares them, which it does only along with all prototypes. */
PUBLIC VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version);
PUBLIC PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name);
PUBLIC PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *name);

VkResult
vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version)
{
   *version = MIN2(*version, LOADER_INTERFACE_VERSION);
   return VK_SUCCESS;
}

PFN_vkVoidFunction
vk_icdGetInstanceProcAddr(VkInstance instance, const char *name)
{
   return tvk_GetInstanceProcAddr(instance, name);
}

PFN_vkVoidFunction
vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *name)
{
   const tvk_command *command = find_command(name);
   return command && command->level == TVK_LEVEL_PHYSICAL_DEVICE
             ? tvk_GetInstanceProcAddr(instance, name)
             : NULL;
}

VkResult
tvk_EnumerateInstanceVersion(uint32_t *version)
{
   *version = TVK_API_VERSION;
   return VK_SUCCESS;
}

VkResult
tvk_EnumerateInstanceLayerProperties(uint32_t *count, VkLayerProperties *layers)
{
   *count = 0;
   return VK_SUCCESS;
}

VkResult
tvk_EnumerateDeviceLayerProperties(VkPhysicalDevice physical, uint32_t *count,
                                   VkLayerProperties *layers)
{
   *count = 0;
   return VK_SUCCESS;
}

tvk_extension_set
tvk_instance_extensions(void)
{
   tvk_extension_set offered = 0;
   for (unsigned i = 0; i < TVK_EXTENSION_COUNT; i++)
      offered |= tvk_extensions[i].for_device ? 0 : TVK_EXTENSION_BIT(i);
   return offered;
}

static VkResult
list_extensions(tvk_extension_set offered, const char *layer, uint32_t *count,
                VkExtensionProperties *list)
{
   if (layer)
      return VK_ERROR_LAYER_NOT_PRESENT;

   uint32_t available = 0;
   for (unsigned i = 0; i < TVK_EXTENSION_COUNT; i++) {
      if (!(offered >> i & 1))
         continue;
      if (list && available < *count)
         list[available] = tvk_extensions[i].properties;
      available++;
   }
   VkResult result;
   tvk_list_size(available, count, list, &result);
   return result;
}

VkResult
tvk_EnumerateInstanceExtensionProperties(const char *layer, uint32_t *count,
                                         VkExtensionProperties *list)
{
   return list_extensions(tvk_instance_extensions(), layer, count, list);
}

VkResult
tvk_EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer,
                                       uint32_t *count, VkExtensionProperties *list)
{
   return list_extensions(tvk_device_extensions(&physical->gpu), layer, count, list);
}

VkResult
tvk_enable_extensions(VkInstance instance, tvk_extension_set offered, const char *const *names,
                      uint32_t count, tvk_extension_set *enabled)
{
   for (uint32_t i = 0; i < count; i++) {
      unsigned found = 0;
      while (found < TVK_EXTENSION_COUNT &&
             strcmp(tvk_extensions[found].properties.extensionName, names[i]) != 0)
         found++;
      if (found == TVK_EXTENSION_COUNT || !(offered >> found & 1))
         return tvk_fail(instance, VK_ERROR_EXTENSION_NOT_PRESENT, "there is no %s extension %s",
                         offered == tvk_instance_extensions() ? "instance" : "device", names[i]);
      *enabled |= TVK_EXTENSION_BIT(found);
   }
   return VK_SUCCESS;
}

static void
warn_of_option(void *instance, const char *message)
{
   tvk_warn(instance, "%s", message);
}

static void
load_options(VkInstance instance, const VkApplicationInfo *application)
{
   util_drirc_query query = {.warn = warn_of_option, .data = instance};
   if (application) {
      query.client.application = application->pApplicationName;
      query.client.application_version = application->applicationVersion;
      query.client.engine = application->pEngineName;
      query.client.engine_version = application->engineVersion;
   }
   instance->options = util_driver_options_load(query);
}

VkResult
tvk_CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                   VkInstance *out)
{
   hal_gpu gpus[HAL_MAX_GPUS];
   util_error error;
   unsigned num_gpus = hal_find_gpus(gpus, &error);

   allocator = allocator ? allocator : &tvk_default_allocator;
   VkInstance instance =
      tvk_zalloc(allocator, sizeof(*instance) + num_gpus * sizeof(instance->physical_devices[0]),
                 VK_SYSTEM_ALLOCATION_SCOPE_INSTANCE);
   if (!instance)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   set_loader_magic_value(instance);
   instance->allocator = *allocator;
   instance->extensions = TVK_EXTENSION_BIT(TVK_CORE);
   instance->discovery_error = error;
   pthread_mutex_init(&instance->listener_lock, NULL);
   instance->log = util_debug_asks_for("log");
   instance->validate = util_debug_asks_for("validate");

   VkResult result = tvk_add_creation_listeners(instance, info->pNext);
   if (result == VK_SUCCESS)
      result =
         tvk_enable_extensions(instance, tvk_instance_extensions(), info->ppEnabledExtensionNames,
                               info->enabledExtensionCount, &instance->extensions);
   if (result != VK_SUCCESS) {
      tvk_DestroyInstance(instance, allocator);
      return result;
   }

   if (num_gpus)
      load_options(instance, info->pApplicationInfo);
   for (unsigned i = 0; i < num_gpus; i++)
      tvk_physical_device_init(&instance->physical_devices[i], instance, &gpus[i]);
   instance->num_physical_devices = num_gpus;

   tvk_remove_listeners(instance);
   *out = instance;
   return VK_SUCCESS;
}

void
tvk_DestroyInstance(VkInstance instance, const VkAllocationCallbacks *allocator)
{
   if (!instance)
      return;
   tvk_remove_listeners(instance);
   pthread_mutex_destroy(&instance->listener_lock);
   tvk_free(&instance->allocator, instance);
}

static uint32_t
count_physical_devices(VkInstance instance, uint32_t *count, const void *list, VkResult *result)
{
   if (!list && instance->discovery_error.kind != UTIL_OK)
      tvk_warn(instance, "%s", instance->discovery_error.message);
   return tvk_list_size(instance->num_physical_devices, count, list, result);
}

VkResult
tvk_EnumeratePhysicalDevices(VkInstance instance, uint32_t *count, VkPhysicalDevice *list)
{
   VkResult result;
   uint32_t written = count_physical_devices(instance, count, list, &result);
   for (uint32_t i = 0; i < written; i++)
      list[i] = &instance->physical_devices[i];
   return result;
}

VkResult
tvk_EnumeratePhysicalDeviceGroups(VkInstance instance, uint32_t *count,
                                  VkPhysicalDeviceGroupProperties *list)
{
   VkResult result;
   uint32_t written = count_physical_devices(instance, count, list, &result);
   for (uint32_t i = 0; i < written; i++) {
      list[i].physicalDeviceCount = 1;
      list[i].physicalDevices[0] = &instance->physical_devices[i];
      list[i].subsetAllocation = VK_FALSE;
   }
   return result;
}
