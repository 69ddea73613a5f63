/* Surfaces and swapchains. A surface only names the application's window; each swapchain opens it
 * for itself, so nothing but a swapchain uses the connection after the call that it was passed to.
 */
#pragma once

#include "vulkan/tvk_device.h"
#include "wsi/wsi.h"

struct VkSurfaceKHR_T {
   wsi_native native;
};

/* For a failure in src/wsi. */
VkResult tvk_fail_surface(VkInstance instance, const char *command, const util_error *error);

/* Each image of a swapchain lies at the start of its own memory. */
VkDeviceMemory tvk_swapchain_memory(VkSwapchainKHR swapchain, uint32_t image_index);
