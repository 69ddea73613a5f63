/* Opens the device under test. */
#include "bench.h"

static bool
has_extension(VkPhysicalDevice gpu, const char *name)
{
   VkExtensionProperties list[512];
   uint32_t count = ARRAY_SIZE(list);
   vkEnumerateDeviceExtensionProperties(gpu, NULL, &count, list);
   while (count--)
      if (!strcmp(list[count].extensionName, name))
         return true;
   return false;
}

static VkPhysicalDevice
pick_gpu(const char *name, VkPhysicalDeviceProperties *properties)
{
   VkApplicationInfo app = {
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
      .apiVersion = VK_API_VERSION_1_3,
   };
   VkInstanceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .pApplicationInfo = &app,
   };
   VkInstance instance;
   if (vkCreateInstance(&info, NULL, &instance))
      bench_die("no Vulkan instance", "");

   VkPhysicalDevice gpus[16];
   uint32_t count = ARRAY_SIZE(gpus);
   if (vkEnumeratePhysicalDevices(instance, &count, gpus) < 0)
      count = 0;
   for (uint32_t i = 0; i < count; i++) {
      vkGetPhysicalDeviceProperties(gpus[i], properties);
      if (strcasestr(properties->deviceName, name))
         return gpus[i];
   }
   bench_die("no Vulkan device ", name);
}

/* Turns on every core feature the device has, except robust access. */
bench_device
bench_open_device(const char *name)
{
   VkPhysicalDeviceProperties properties;
   VkPhysicalDevice gpu = pick_gpu(name, &properties);
   fprintf(stderr, "pipeline-bench: %s, driver %u.%u.%u\n", properties.deviceName,
           VK_VERSION_MAJOR(properties.driverVersion), VK_VERSION_MINOR(properties.driverVersion),
           VK_VERSION_PATCH(properties.driverVersion));

   VkPhysicalDeviceVulkan13Features v13 = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
   };
   VkPhysicalDeviceVulkan12Features v12 = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .pNext = properties.apiVersion >= VK_API_VERSION_1_3 ? &v13 : NULL,
   };
   VkPhysicalDeviceVulkan11Features v11 = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
      .pNext = &v12,
   };
   VkPhysicalDeviceFeatures2 features = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
      .pNext = properties.apiVersion >= VK_API_VERSION_1_2 ? &v11 : NULL,
   };
   vkGetPhysicalDeviceFeatures2(gpu, &features);
   features.features.robustBufferAccess = v13.robustImageAccess = VK_FALSE;

   bench_device device;
   device.has_float64 = features.features.shaderFloat64;
   device.has_int64 = features.features.shaderInt64;
   device.has_float16 = v12.shaderFloat16;

   const char *extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
   VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
      .pNext = features.pNext,
      .pipelineExecutableInfo = VK_TRUE,
   };
   device.has_statistics = has_extension(gpu, extension);
   if (device.has_statistics)
      features.pNext = &statistics;

   VkDeviceQueueCreateInfo queue = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
      .queueCount = 1,
      .pQueuePriorities = &(float){1},
   };
   VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &features,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = device.has_statistics,
      .ppEnabledExtensionNames = &extension,
   };
   if (vkCreateDevice(gpu, &info, NULL, &device.handle))
      bench_die("cannot create a device on ", properties.deviceName);
   return device;
}
