/* Which devices are offered, how they reach the kernel, their options, refusals and loss. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <xf86drm.h>

#include "harness/test_folder.h"
#include "util/text.h"
#include "vulkan/client.h"

static atomic_uint libdrm_listings, libdrm_ioctls, libdrm_submissions;
static uint32_t submit_ioctl;

static void *
libdrm_function(const char *name)
{
   void *library = dlopen("libdrm.so.2", RTLD_NOW | RTLD_NOLOAD);
   void *function = dlsym(library, name);
   dlclose(library);
   return function;
}

/* The driver's calls to libdrm find these first. */
PUBLIC int
drmGetDevices2(uint32_t flags, drmDevicePtr devices[], int max_devices)
{
   libdrm_listings++;
   return ((int (*)(uint32_t, drmDevicePtr *, int))libdrm_function("drmGetDevices2"))(
      flags, devices, max_devices);
}

PUBLIC int
drmIoctl(int fd, unsigned long request, void *arg)
{
   libdrm_ioctls++;
   libdrm_submissions += _IOC_NR(request) == DRM_COMMAND_BASE + submit_ioctl;
   return ((int (*)(int, unsigned long, void *))libdrm_function("drmIoctl"))(fd, request, arg);
}

TEST(device, goes_through_libdrm_exactly_when_the_shim_is_preloaded)
{
   const char *preload = getenv("LD_PRELOAD");
   bool shim = preload && strstr(preload, "libtepui_drm_shim");
   libdrm_listings = libdrm_ioctls = libdrm_submissions = 0;
   submit_ioctl = client_find_chip()->submit_ioctl;

   client *c = client_open(0);
   client_kernel kernel = client_kernel_create(c, 1, "void main() { data[0] = 3; }");
   client_kernel_run(c, &kernel, 1);
   EXPECT_EQ(kernel.data.words[0], 3);
   EXPECT_EQ(libdrm_listings > 0, shim);
   EXPECT_EQ(libdrm_submissions > 0, shim);

   /* Further pipelines cost no call to the kernel. */
   unsigned before = libdrm_ioctls;
   for (unsigned i = 0; i < 20; i++)
      client_kernel_build(c, &kernel, VK_NULL_HANDLE);
   EXPECT_EQ(libdrm_ioctls, before);
   client_close(c);
}

/* Returns the driver's message. */
static const char *
expect_no_device(const char *target)
{
   const client_chip *chip = client_find_chip();
   setenv("TEPUI_SIM", target, 1);
   client *c = client_open_instance(0);
   setenv("TEPUI_SIM", chip->target, 1);
   uint32_t count = 0;
   vkEnumeratePhysicalDevices(c->instance, &count, NULL);
   client_close(c);
   EXPECT_EQ(count, 0);
   return c->driver_message;
}

TEST(device, none_is_offered_unless_asked_for)
{
   unsetenv("TEPUI_REAL_GPU");
   libdrm_listings = 0;
   EXPECT_STRING(expect_no_device(""), "");
   EXPECT_CONTAINS(expect_no_device("gfx9999"), "no simulated GPU \"gfx9999\"");
   EXPECT_EQ(libdrm_listings, 0);
}

TEST(device, is_the_real_chip_and_claims_no_conformance)
{
   client *c = client_open(0);
   VkPhysicalDeviceDriverProperties driver = {STRUCTURE(PHYSICAL_DEVICE_DRIVER_PROPERTIES)};
   VkPhysicalDeviceVulkan12Properties core = {STRUCTURE(PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES),
                                              &driver};
   VkPhysicalDeviceProperties2 all = {STRUCTURE(PHYSICAL_DEVICE_PROPERTIES_2), &core};
   core.conformanceVersion.major = 9;
   vkGetPhysicalDeviceProperties2(c->physical, &all);
   const client_chip *chip = client_find_chip();
   EXPECT_EQ(all.properties.vendorID, chip->vendor);
   EXPECT_EQ(all.properties.deviceID, chip->device);
   EXPECT_EQ(all.properties.deviceType, chip->type);
   EXPECT_EQ(VK_API_VERSION_MINOR(all.properties.apiVersion), 2);
   EXPECT_STRING(driver.driverName, "Tepui");
   EXPECT(core.roundingModeIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL ||
          core.shaderRoundingModeRTEFloat16 == core.shaderRoundingModeRTEFloat64);
   EXPECT(core.denormBehaviorIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL ||
          core.shaderDenormPreserveFloat16 == core.shaderDenormPreserveFloat64);
   EXPECT_STRING(core.driverName, "Tepui");
   EXPECT(memcmp(&core.conformanceVersion, &(VkConformanceVersion){0},
                 sizeof(VkConformanceVersion)) == 0);
   client_close(c);
}

TEST(device, offers_64_bit_atomics_only_where_they_compile)
{
   client *c = client_open(0);
   VkPhysicalDeviceVulkan12Features core = {STRUCTURE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)};
   vkGetPhysicalDeviceFeatures2(
      c->physical, &(VkPhysicalDeviceFeatures2){STRUCTURE(PHYSICAL_DEVICE_FEATURES_2), &core});
   uint32_t vendor = client_find_chip()->vendor;
   EXPECT_EQ(core.shaderBufferInt64Atomics, vendor == VENDOR_AMD);
   EXPECT_EQ(core.shaderSharedInt64Atomics, vendor == VENDOR_AMD);

   VkExtensionProperties list[64];
   uint32_t count = ARRAY_SIZE(list), listed = 0;
   EXPECT_OK(vkEnumerateDeviceExtensionProperties(c->physical, NULL, &count, list));
   for (uint32_t i = 0; i < count; i++)
      listed += strcmp(list[i].extensionName, "VK_KHR_shader_atomic_int64") == 0;
   EXPECT_EQ(listed, core.shaderBufferInt64Atomics);
   client_close(c);
}

TEST(device, has_room_for_a_set_as_large_as_its_limit)
{
   client *c = client_open(CLIENT_UNVALIDATED); /* the layer wants every element written */
   VkPhysicalDeviceVulkan11Properties core = {STRUCTURE(PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES)};
   vkGetPhysicalDeviceProperties2(
      c->physical, &(VkPhysicalDeviceProperties2){STRUCTURE(PHYSICAL_DEVICE_PROPERTIES_2), &core});
   const uint32_t count = core.maxPerSetDescriptors;
   EXPECT(count >= 500000); /* the least that descriptor indexing allows */

   const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
   CLIENT_CREATE(c, DescriptorPool, &c->descriptor_pool, STRUCTURE(DESCRIPTOR_POOL_CREATE_INFO),
                 .maxSets = 1, .poolSizeCount = 1,
                 .pPoolSizes = &(VkDescriptorPoolSize){type, count});
   const VkDescriptorSetLayoutBinding binding = {0, type, count, VK_SHADER_STAGE_COMPUTE_BIT};
   VkDescriptorSetLayout layout = client_set_layout(c, &binding, 1);
   VkDescriptorSet set = client_set(c, layout);
   client_buffer buffer = client_buffer_create(c, 4);
   client_write_buffers(c, set, 0, count - 1, type, &(VkDescriptorBufferInfo){buffer.buffer, 0, 4},
                        1);

   util_text source = util_text_create(&test_job()->arena);
   util_text_printf(&source,
                    "layout(binding = 0) buffer Word { uint word; } words[%u];\n"
                    "void main() { words[%u].word = 9; }",
                    count, count - 1);
   VkPipelineLayout whole = client_pipeline_layout(c, &layout, 1);
   VkCommandBuffer cmd = client_begin(c);
   vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE,
                     client_compute_pipeline(c, whole, util_text_string(&source)));
   vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, whole, 0, 1, &set, 0, NULL);
   vkCmdDispatch(cmd, 1, 1, 1);
   client_run(c, cmd);
   EXPECT_EQ(buffer.words[0], 9);
   client_close(c);
}

static const float priority = 1;
static const VkDeviceQueueCreateInfo one_queue = {STRUCTURE(DEVICE_QUEUE_CREATE_INFO),
                                                  .queueCount = 1, .pQueuePriorities = &priority};

TEST(device, has_only_the_features_and_commands_that_it_offers)
{
   client *c = client_open(CLIENT_UNVALIDATED);
   VkDeviceCreateInfo info = {
      STRUCTURE(DEVICE_CREATE_INFO), .queueCreateInfoCount = 1, .pQueueCreateInfos = &one_queue,
      .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.shaderFloat64 = VK_TRUE}};
   VkDevice device;
   EXPECT_EQ(vkCreateDevice(c->physical, &info, NULL, &device), VK_ERROR_FEATURE_NOT_PRESENT);
   EXPECT_CONTAINS(c->driver_message, "shaderFloat64");

   info.pEnabledFeatures = NULL;
   info.pNext = &(VkPhysicalDeviceVulkan11Features){STRUCTURE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES),
                                                    .protectedMemory = VK_TRUE};
   EXPECT_EQ(vkCreateDevice(c->physical, &info, NULL, &device), VK_ERROR_FEATURE_NOT_PRESENT);
   EXPECT_CONTAINS(c->driver_message, "protectedMemory");

   EXPECT(vkGetDeviceProcAddr(c->device, "vkCmdDrawIndexedIndirectCount"));
   EXPECT(vkGetDeviceProcAddr(c->device, "vkGetDeviceBufferMemoryRequirementsKHR"));
   EXPECT(!vkGetDeviceProcAddr(c->device, "vkWaitSemaphoresKHR")); /* not enabled */
   EXPECT(!vkGetDeviceProcAddr(c->device, "vkCmdPipelineBarrier2"));
   client_close(c);
}

static VkBool32
keep_report(VkDebugReportFlagsEXT flags, VkDebugReportObjectTypeEXT type, uint64_t object,
            size_t location, int32_t code, const char *prefix, const char *message, void *kept)
{
   *(const char **)kept = util_memdup(&test_job()->arena, message, strlen(message) + 1);
   return VK_FALSE;
}

TEST(device, refuses_an_image_that_it_lacks_with_a_message)
{
   client *c = client_open(CLIENT_UNVALIDATED);
   const char *report = "";
   const VkDebugReportCallbackCreateInfoEXT listen = {
      STRUCTURE(DEBUG_REPORT_CALLBACK_CREATE_INFO_EXT), NULL, VK_DEBUG_REPORT_ERROR_BIT_EXT,
      keep_report, (void *)&report};
   VkDebugReportCallbackEXT callback;
   EXPECT_OK(CLIENT_INSTANCE_FUNCTION(c, vkCreateDebugReportCallbackEXT)(c->instance, &listen, NULL,
                                                                         &callback));

   VkImage image;
   const VkImageCreateInfo info = {STRUCTURE(IMAGE_CREATE_INFO), .imageType = VK_IMAGE_TYPE_2D,
                                   .format = VK_FORMAT_ASTC_4x4_UNORM_BLOCK, .extent = {1, 1, 1}};
   EXPECT_EQ(vkCreateImage(c->device, &info, NULL, &image), VK_ERROR_FEATURE_NOT_PRESENT);
   EXPECT_CONTAINS(c->driver_message, "vkCreateImage: format 157: ");
   EXPECT_STRING(report, c->driver_message);
   CLIENT_INSTANCE_FUNCTION(c, vkDestroyDebugReportCallbackEXT)(c->instance, callback, NULL);
   client_close(c);
}

TEST(device, refuses_a_storage_image_in_a_format_that_it_cannot_store)
{
   client *c = client_open(CLIENT_UNVALIDATED);
   VkImage image;
   const VkImageCreateInfo info = {STRUCTURE(IMAGE_CREATE_INFO),
                                   .imageType = VK_IMAGE_TYPE_2D,
                                   .format = VK_FORMAT_BC1_RGB_UNORM_BLOCK,
                                   .extent = {4, 4, 1},
                                   .mipLevels = 1,
                                   .arrayLayers = 1,
                                   .samples = VK_SAMPLE_COUNT_1_BIT,
                                   .usage = VK_IMAGE_USAGE_STORAGE_BIT};
   EXPECT_EQ(vkCreateImage(c->device, &info, NULL, &image), VK_ERROR_FEATURE_NOT_PRESENT);
   EXPECT_CONTAINS(c->driver_message, "a storage image cannot have this format");
   client_close(c);
}

TEST(device, is_lost_after_a_fault_and_no_wait_hangs)
{
   client *c = client_open(CLIENT_UNVALIDATED);
   client_kernel kernel =
      client_kernel_create(c, 2,
                           "#extension GL_EXT_buffer_reference_uvec2 : require\n"
                           "layout(buffer_reference) buffer Word { uint word; };\n"
                           "void main() { Word(uvec2(data[0], data[1])).word = 1; }");
   kernel.data.words[0] = 16;
   kernel.data.words[1] = 0;

   VkFence fence = client_fence(c, 0), never = client_fence(c, 0);
   VkCommandBuffer cmd = client_begin(c);
   client_kernel_bind(cmd, &kernel);
   vkCmdDispatch(cmd, 1, 1, 1);
   client_end(cmd);
   client_submit(c, cmd, fence);
   EXPECT_EQ(vkWaitForFences(c->device, 1, &fence, VK_TRUE, UINT64_MAX), VK_ERROR_DEVICE_LOST);
   EXPECT_CONTAINS(c->driver_message, "the device is lost");
   EXPECT_EQ(vkWaitForFences(c->device, 1, &never, VK_TRUE, UINT64_MAX), VK_ERROR_DEVICE_LOST);
   EXPECT_EQ(vkQueueSubmit(c->queue, 0, NULL, never), VK_ERROR_DEVICE_LOST);
   EXPECT_EQ(vkDeviceWaitIdle(c->device), VK_ERROR_DEVICE_LOST);
   client_close(c);

   c = client_open(0);
   kernel = client_kernel_create(c, 1, "void main() { data[0] = 4; }");
   client_kernel_run(c, &kernel, 1);
   EXPECT_EQ(kernel.data.words[0], 4);
   client_close(c);
}

TEST(device, takes_its_subgroup_size_from_drirc)
{
   const char *folder = test_folder_create();
   setenv("DRIRC_CONFIGDIR", folder, 1);
   const client_chip *chip = client_find_chip();
   for (uint32_t size = chip->min_subgroup_size / 2; size <= chip->max_subgroup_size; size *= 2) {
      util_text text = util_text_create(&test_job()->arena);
      util_text_printf(&text,
                       "<driconf><device driver='tepui'>"
                       "<application application_name_match='^tepui-test$'>"
                       "<option name='tepui_subgroup_size' value='%u'/>"
                       "</application></device></driconf>",
                       size);
      test_folder_write(folder, "test.conf", util_text_string(&text));
      client *c = client_open(0);
      client_kernel kernel =
         client_kernel_create(c, 1,
                              "#extension GL_KHR_shader_subgroup_basic : require\n"
                              "void main() { data[0] = gl_SubgroupSize; }");
      client_kernel_run(c, &kernel, 1);
      if (size >= chip->min_subgroup_size)
         EXPECT_EQ(kernel.data.words[0], size);
      else
         EXPECT_CONTAINS(c->driver_message, " has no subgroups of ");
      client_close(c);
   }
   test_folder_remove(folder);
}

/* An allocator that counts, and fails after a set number of allocations. */
typedef struct budget {
   int left, live;
} budget;

static void *
budget_allocate(void *data, size_t size, size_t alignment, VkSystemAllocationScope scope)
{
   budget *b = data;
   if (b->left-- <= 0)
      return NULL;
   b->live++;
   return aligned_alloc(alignment, util_align(size, alignment));
}

static void *
budget_reallocate(void *data, void *old, size_t size, size_t alignment,
                  VkSystemAllocationScope scope)
{
   return old ? NULL : budget_allocate(data, size, alignment, scope);
}

static void
budget_free(void *data, void *memory)
{
   ((budget *)data)->live -= memory != NULL;
   free(memory);
}

/* Makes some objects that take several allocations, and destroys whatever was made. */
static bool
make_objects(client *c, const client_kernel *kernel, const VkAllocationCallbacks *allocator)
{
   VkDevice device = c->device;
   VkComputePipelineCreateInfo pipeline_info = kernel->info;
   pipeline_info.flags = VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
   const VkCommandPoolCreateInfo pool_info = {STRUCTURE(COMMAND_POOL_CREATE_INFO)};
   VkCommandBufferAllocateInfo buffers = {STRUCTURE(COMMAND_BUFFER_ALLOCATE_INFO),
                                          .commandBufferCount = 3};
   VkCommandBuffer cmds[3];
   VkPipeline pipeline = VK_NULL_HANDLE;
   VkFence fence = VK_NULL_HANDLE;

   VkResult result =
      vkCreateComputePipelines(device, NULL, 1, &pipeline_info, allocator, &pipeline);
   if (result == VK_SUCCESS)
      result = vkCreateFence(device, &(VkFenceCreateInfo){STRUCTURE(FENCE_CREATE_INFO)}, allocator,
                             &fence);
   if (result == VK_SUCCESS)
      result = vkCreateCommandPool(device, &pool_info, allocator, &buffers.commandPool);
   if (result == VK_SUCCESS)
      result = vkAllocateCommandBuffers(device, &buffers, cmds);

   vkDestroyCommandPool(device, buffers.commandPool, allocator);
   vkDestroyFence(device, fence, allocator);
   vkDestroyPipeline(device, pipeline, allocator);
   EXPECT(result == VK_SUCCESS || result == VK_ERROR_OUT_OF_HOST_MEMORY);
   return result == VK_SUCCESS;
}

TEST(device, uses_the_applications_allocator_and_survives_its_failure)
{
   client *c = client_open(0);
   client_kernel kernel = client_kernel_describe(c, 1, "void main() { data[0] = 1; }");
   int allowed = 0;
   for (bool made = false; !made; allowed++) {
      budget b = {.left = allowed};
      made = make_objects(
         c, &kernel, &(VkAllocationCallbacks){&b, budget_allocate, budget_reallocate, budget_free});
      EXPECT_EQ(b.live, 0);
   }
   EXPECT(allowed > 6); /* one for each object, at least */
   client_close(c);
}
