#include "tools/run/device.h"

#include "tools/run/registry.h"

#define NEWEST_VERSION VK_API_VERSION_1_3
#define NO_QUEUE_FAMILY UINT32_MAX
#define OUR_PREFERENCE 3

void
run_check(util_job *job, VkResult result, const char *call)
{
   if (result == VK_ERROR_DEVICE_LOST)
      util_job_fail(job, UTIL_ERROR_SYSTEM, "the device was lost (in %s)", call);
   if (result != VK_SUCCESS)
      util_job_fail(job, UTIL_ERROR_SYSTEM, "%s gave %s", call, registry_result_name(result));
}

static uint32_t
find_queue_family(VkPhysicalDevice physical, VkQueueFlags wanted)
{
   VkQueueFamilyProperties families[16];
   uint32_t count = ARRAY_SIZE(families);
   vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
   for (uint32_t i = 0; i < count; i++) {
      if ((families[i].queueFlags & wanted) == wanted)
         return i;
   }
   return NO_QUEUE_FAMILY;
}

/* A GPU before a CPU. Several drivers may offer one simulated GPU, and ours comes first. */
static unsigned
preference(VkPhysicalDevice physical)
{
   if (find_queue_family(physical, VK_QUEUE_COMPUTE_BIT) == NO_QUEUE_FAMILY)
      return 0;

   VkPhysicalDeviceDriverProperties driver = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
   VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
   vkGetPhysicalDeviceProperties(physical, &all.properties);
   if (all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
      return 1;
   if (all.properties.apiVersion >= VK_API_VERSION_1_2)
      vkGetPhysicalDeviceProperties2(physical, &all);
   return strcasestr(driver.driverName, "tepui") ? OUR_PREFERENCE : 2;
}

void
run_gpu_open(util_job *job, run_gpu *gpu)
{
   VkApplicationInfo application = {
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
      .pApplicationName = "tepui run",
      .apiVersion = NEWEST_VERSION,
   };
   VkInstanceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .pApplicationInfo = &application,
   };
   RUN_VK(job, vkCreateInstance, &info, NULL, &gpu->instance);

   VkPhysicalDevice offered[32];
   uint32_t count = ARRAY_SIZE(offered);
   if (vkEnumeratePhysicalDevices(gpu->instance, &count, offered) < 0)
      count = 0;
   unsigned best = 0;
   for (uint32_t i = 0; i < count; i++) {
      unsigned rank = preference(offered[i]);
      if (rank > best)
         gpu->physical = offered[i];
      best = MAX2(best, rank);
   }
   if (!best)
      util_job_fail(job, UTIL_ERROR_SYSTEM, "the Vulkan loader offers no device that can compute");

   gpu->is_ours = best == OUR_PREFERENCE;
   vkGetPhysicalDeviceProperties(gpu->physical, &gpu->properties);
   vkGetPhysicalDeviceMemoryProperties(gpu->physical, &gpu->memory);
   gpu->queue_family =
      find_queue_family(gpu->physical, VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT);
   gpu->draws = gpu->queue_family != NO_QUEUE_FAMILY;
   if (!gpu->draws)
      gpu->queue_family = find_queue_family(gpu->physical, VK_QUEUE_COMPUTE_BIT);
   gpu->version = MIN2(gpu->properties.apiVersion, NEWEST_VERSION);
}

void
run_gpu_close(run_gpu *gpu)
{
   if (gpu->instance)
      vkDestroyInstance(gpu->instance, NULL);
   *gpu = (run_gpu){0};
}

typedef struct device_request {
   util_job *job;
   const run_gpu *gpu;
   VkExtensionProperties *offered;
   uint32_t num_offered;
   UTIL_VEC(const char *) extensions;
   VkPhysicalDeviceFeatures2 features; /* and the structures chained to it */
} device_request;

static bool
is_extension_name(const char *name)
{
   return !strncmp(name, "VK_", 3);
}

void
run_check_requirement_names(util_job *job, const script *s)
{
   for (uint32_t i = 0; i < s->requirements.count; i++) {
      const script_requirement *wanted = &s->requirements.data[i];
      const registry_feature *feature = registry_features;
      while (feature->name && strcmp(feature->name, wanted->name) != 0)
         feature++;
      if (!feature->name && !is_extension_name(wanted->name)) {
         util_job_fail(job, UTIL_ERROR_INVALID, "line %u: '%.80s' is not a feature or an extension",
                       wanted->line, wanted->name);
      }
   }
}

static _Noreturn void
lacks(const device_request *request, const char *what)
{
   util_job_fail(request->job, UTIL_ERROR_UNSUPPORTED, "%s lacks %s",
                 request->gpu->properties.deviceName, what);
}

static bool
offers_extension(const device_request *request, const char *name)
{
   for (uint32_t i = 0; i < request->num_offered; i++) {
      if (!strcmp(request->offered[i].extensionName, name))
         return true;
   }
   return false;
}

static bool
has_enabled(const device_request *request, const char *name)
{
   for (uint32_t i = 0; i < request->extensions.count; i++) {
      if (!strcmp(request->extensions.data[i], name))
         return true;
   }
   return false;
}

static void
enable_extension(device_request *request, const char *name)
{
   if (!offers_extension(request, name))
      lacks(request, name);
   if (has_enabled(request, name))
      return;
   util_vec_push(&request->job->arena, &request->extensions, name);

   /* A dependency that is not offered has become part of core Vulkan. */
   for (const registry_dependency *row = registry_dependencies; row->extension; row++) {
      if (!strcmp(row->extension, name) && offers_extension(request, row->needs))
         enable_extension(request, row->needs);
   }
}

static VkBool32 *
feature_flag(util_job *job, VkPhysicalDeviceFeatures2 *chain, const registry_feature *feature)
{
   VkBaseOutStructure link;
   char *structure = (char *)chain;
   for (; structure; structure = (char *)link.pNext) {
      memcpy(&link, structure, sizeof(link));
      if (link.sType == feature->structure)
         break;
   }
   if (!structure) {
      link = (VkBaseOutStructure){feature->structure, chain->pNext};
      structure = memcpy(util_zalloc(&job->arena, feature->structure_size), &link, sizeof(link));
      chain->pNext = structure;
   }
   return (VkBool32 *)(structure + feature->offset);
}

static void
enable_feature(device_request *request, const char *name)
{
   const registry_feature *feature = registry_features;
   for (; feature->name; feature++) {
      if (!strcmp(feature->name, name) &&
          (feature->extension ? offers_extension(request, feature->extension)
                              : feature->version <= request->gpu->version))
         break;
   }
   if (!feature->name)
      lacks(request, name);

   VkPhysicalDeviceFeatures2 supported = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
   const VkBool32 *flag = feature_flag(request->job, &supported, feature);
   vkGetPhysicalDeviceFeatures2(request->gpu->physical, &supported);
   if (!*flag)
      lacks(request, name);

   *feature_flag(request->job, &request->features, feature) = VK_TRUE;
   if (feature->extension)
      enable_extension(request, feature->extension);
}

/* From Vulkan 1.2, VkDeviceCreateInfo's rules make these extensions and features go together. */
static void
enable_implied_features(device_request *request)
{
   static const char *const pairs[][2] = {
      {"VK_KHR_shader_draw_parameters", "shaderDrawParameters"},
      {"VK_KHR_draw_indirect_count", "drawIndirectCount"},
      {"VK_KHR_sampler_mirror_clamp_to_edge", "samplerMirrorClampToEdge"},
      {"VK_EXT_descriptor_indexing", "descriptorIndexing"},
      {"VK_EXT_sampler_filter_minmax", "samplerFilterMinmax"},
      {"VK_EXT_shader_viewport_index_layer", "shaderOutputViewportIndex"},
      {"VK_EXT_shader_viewport_index_layer", "shaderOutputLayer"},
   };
   for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
      if (request->gpu->version >= VK_API_VERSION_1_2 && has_enabled(request, pairs[i][0]))
         enable_feature(request, pairs[i][1]);
   }
}

static void
require_subgroup_size(device_request *request, uint32_t size)
{
   enable_feature(request, "subgroupSizeControl");

   VkPhysicalDeviceSubgroupSizeControlProperties sizes = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
   VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &sizes};
   vkGetPhysicalDeviceProperties2(request->gpu->physical, &all);
   if (size < sizes.minSubgroupSize || size > sizes.maxSubgroupSize ||
       !(sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT))
      lacks(request, "that subgroup size");
}

VkDevice
run_create_device(util_job *job, const run_gpu *gpu, const script *s)
{
   device_request request = {
      .job = job,
      .gpu = gpu,
      .features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2},
   };
   uint32_t version = VK_MAKE_API_VERSION(0, s->vulkan_major, s->vulkan_minor, s->vulkan_patch);
   if (version > gpu->properties.apiVersion) {
      util_job_fail(job, UTIL_ERROR_UNSUPPORTED, "%s lacks Vulkan %u.%u.%u",
                    gpu->properties.deviceName, s->vulkan_major, s->vulkan_minor, s->vulkan_patch);
   }

   if (s->draws && !gpu->draws)
      lacks(&request, "a graphics queue");

   uint32_t *count = &request.num_offered;
   RUN_VK(job, vkEnumerateDeviceExtensionProperties, gpu->physical, NULL, count, NULL);
   request.offered = util_new(&job->arena, VkExtensionProperties, *count);
   RUN_VK(job, vkEnumerateDeviceExtensionProperties, gpu->physical, NULL, count, request.offered);

   for (uint32_t i = 0; i < s->requirements.count; i++) {
      const char *name = s->requirements.data[i].name;
      if (is_extension_name(name))
         enable_extension(&request, name);
      else
         enable_feature(&request, name);
   }
   if (s->subgroup_size)
      require_subgroup_size(&request, s->subgroup_size);
   enable_implied_features(&request);

   VkDeviceQueueCreateInfo queue = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
      .queueFamilyIndex = gpu->queue_family,
      .queueCount = 1,
      .pQueuePriorities = &(const float){1},
   };
   VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = request.features.pNext,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = request.extensions.count,
      .ppEnabledExtensionNames = request.extensions.data,
      .pEnabledFeatures = &request.features.features,
   };
   VkDevice device;
   RUN_VK(job, vkCreateDevice, gpu->physical, &info, NULL, &device);
   return device;
}
