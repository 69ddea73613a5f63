/* Swapchains on a headless surface, on whichever driver the loader offers. */
#include <vulkan/vulkan_core.h>

#include "harness/test.h"

#define EXPECT_OK(call) EXPECT_EQ(call, VK_SUCCESS)
#define STRUCTURE(name) .sType = VK_STRUCTURE_TYPE_##name
#define NUM_IMAGES 3

typedef struct fixture {
   VkInstance instance;
   VkPhysicalDevice physical;
   VkSurfaceKHR surface;
   VkDevice device;
   VkQueue queue;
} fixture;

static void
open_surface(fixture *f)
{
   static const char *const names[] = {"VK_KHR_surface", "VK_EXT_headless_surface"};
   VkApplicationInfo application = {STRUCTURE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_1};
   VkInstanceCreateInfo info = {STRUCTURE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application,
                                .enabledExtensionCount = ARRAY_SIZE(names),
                                .ppEnabledExtensionNames = names};
   EXPECT_OK(vkCreateInstance(&info, NULL, &f->instance));
   EXPECT_OK(vkEnumeratePhysicalDevices(f->instance, &(uint32_t){1}, &f->physical));

   PFN_vkCreateHeadlessSurfaceEXT create = (PFN_vkCreateHeadlessSurfaceEXT)vkGetInstanceProcAddr(
      f->instance, "vkCreateHeadlessSurfaceEXT");
   VkHeadlessSurfaceCreateInfoEXT surface = {STRUCTURE(HEADLESS_SURFACE_CREATE_INFO_EXT)};
   EXPECT_OK(create(f->instance, &surface, NULL, &f->surface));
}

static fixture
open_fixture(void)
{
   fixture f = {0};
   open_surface(&f);
   VkBool32 supported;
   EXPECT_OK(vkGetPhysicalDeviceSurfaceSupportKHR(f.physical, 0, f.surface, &supported));
   EXPECT(supported);

   VkDeviceQueueCreateInfo queue = {STRUCTURE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                    .pQueuePriorities = &(float){1}};
   VkDeviceCreateInfo info = {STRUCTURE(DEVICE_CREATE_INFO), .queueCreateInfoCount = 1,
                              .pQueueCreateInfos = &queue, .enabledExtensionCount = 1,
                              .ppEnabledExtensionNames = &(const char *){"VK_KHR_swapchain"}};
   EXPECT_OK(vkCreateDevice(f.physical, &info, NULL, &f.device));
   vkGetDeviceQueue(f.device, 0, 0, &f.queue);
   return f;
}

static void
close_fixture(const fixture *f)
{
   vkDestroyDevice(f->device, NULL);
   vkDestroySurfaceKHR(f->instance, f->surface, NULL);
   vkDestroyInstance(f->instance, NULL);
}

static VkSwapchainKHR
create_swapchain(const fixture *f, uint32_t width, VkSwapchainKHR old)
{
   VkSwapchainCreateInfoKHR info = {
      STRUCTURE(SWAPCHAIN_CREATE_INFO_KHR),
      .surface = f->surface,
      .minImageCount = NUM_IMAGES,
      .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
      .imageExtent = {width, 9},
      .imageArrayLayers = 1,
      .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
      .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
      .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
      .presentMode = VK_PRESENT_MODE_FIFO_KHR,
      .oldSwapchain = old,
   };
   VkSwapchainKHR chain;
   EXPECT_OK(vkCreateSwapchainKHR(f->device, &info, NULL, &chain));
   return chain;
}

static void
present(const fixture *f, VkSwapchainKHR chain, uint32_t index, VkSemaphore wait)
{
   VkResult result = VK_ERROR_UNKNOWN;
   VkPresentInfoKHR info = {STRUCTURE(PRESENT_INFO_KHR), .waitSemaphoreCount = wait != NULL,
                            .pWaitSemaphores = &wait,    .swapchainCount = 1,
                            .pSwapchains = &chain,       .pImageIndices = &index,
                            .pResults = &result};
   EXPECT_OK(vkQueuePresentKHR(f->queue, &info));
   EXPECT_OK(result);
}

static void
acquire_all_and_give_one_back(const fixture *f)
{
   VkSwapchainKHR chain = create_swapchain(f, 17, VK_NULL_HANDLE);
   VkFence fence;
   EXPECT_OK(
      vkCreateFence(f->device, &(VkFenceCreateInfo){STRUCTURE(FENCE_CREATE_INFO)}, NULL, &fence));

   /* Since Vulkan 1.1 this comes with swapchains, without VK_KHR_device_group. */
   PFN_vkAcquireNextImage2KHR acquire =
      (PFN_vkAcquireNextImage2KHR)vkGetDeviceProcAddr(f->device, "vkAcquireNextImage2KHR");
   EXPECT(acquire);
   const VkAcquireNextImageInfoKHR next = {STRUCTURE(ACQUIRE_NEXT_IMAGE_INFO_KHR),
                                           .swapchain = chain, .fence = fence, .deviceMask = 1};
   uint32_t index, seen = 0;
   for (unsigned i = 0; i < NUM_IMAGES; i++) {
      EXPECT_OK(acquire(f->device, &next, &index));
      EXPECT_OK(vkGetFenceStatus(f->device, fence));
      EXPECT_OK(vkResetFences(f->device, 1, &fence));
      seen |= 1u << index;
   }
   EXPECT_EQ(seen, util_mask(NUM_IMAGES));
   EXPECT_EQ(vkAcquireNextImageKHR(f->device, chain, 0, VK_NULL_HANDLE, fence, &index),
             VK_NOT_READY);
   EXPECT_EQ(vkAcquireNextImageKHR(f->device, chain, 1, VK_NULL_HANDLE, fence, &index), VK_TIMEOUT);
   EXPECT_EQ(vkGetFenceStatus(f->device, fence), VK_NOT_READY);

   present(f, chain, 1, VK_NULL_HANDLE);
   EXPECT_OK(vkAcquireNextImageKHR(f->device, chain, 0, VK_NULL_HANDLE, fence, &index));
   EXPECT_EQ(index, 1);
   vkDestroyFence(f->device, fence, NULL);
   vkDestroySwapchainKHR(f->device, chain, NULL);
}

TEST(swapchain, an_image_is_acquired_only_once_until_it_is_presented)
{
   fixture f = open_fixture();
   acquire_all_and_give_one_back(&f);
   close_fixture(&f);
}

static void
present_while_growing(const fixture *f)
{
   VkSemaphore acquired;
   VkSemaphoreCreateInfo info = {STRUCTURE(SEMAPHORE_CREATE_INFO)};
   EXPECT_OK(vkCreateSemaphore(f->device, &info, NULL, &acquired));

   VkSwapchainKHR chain = create_swapchain(f, 1, VK_NULL_HANDLE);
   for (uint32_t width = 2; width < 100; width *= 3) {
      uint32_t index;
      EXPECT_OK(vkAcquireNextImageKHR(f->device, chain, 0, acquired, VK_NULL_HANDLE, &index));
      VkSwapchainKHR next = create_swapchain(f, width, chain);
      present(f, chain, index, acquired);
      vkDestroySwapchainKHR(f->device, chain, NULL);
      chain = next;
   }
   vkDestroySwapchainKHR(f->device, chain, NULL);
   vkDestroySemaphore(f->device, acquired, NULL);
}

TEST(swapchain, a_retired_one_still_presents_what_was_acquired)
{
   fixture f = open_fixture();
   VkSurfaceCapabilitiesKHR capabilities;
   EXPECT_OK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(f.physical, f.surface, &capabilities));
   EXPECT_EQ(capabilities.currentExtent.width, UINT32_MAX);
   present_while_growing(&f);
   close_fixture(&f);
}
