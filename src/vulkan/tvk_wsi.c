/* Surfaces, and what can be presented to them. Frames are copied, so every answer but the window's
 * size is the same for all surfaces.
 */
#include "vulkan/tvk_wsi.h"

#define MIN_IMAGES 2

/* Both have the bytes of a wsi_frame. */
static const VkSurfaceFormatKHR surface_formats[] = {
   {VK_FORMAT_B8G8R8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
   {VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
};

VkResult
tvk_fail_surface(VkInstance instance, const char *command, const util_error *error)
{
   VkResult result =
      error->kind == UTIL_ERROR_MEMORY ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_ERROR_SURFACE_LOST_KHR;
   return tvk_fail(instance, result, "%s: %s", command, error->message);
}

static VkResult
create_surface(VkInstance instance, wsi_native native, const VkAllocationCallbacks *allocator,
               VkSurfaceKHR *out)
{
   VkSurfaceKHR surface = tvk_alloc(allocator ? allocator : &instance->allocator, sizeof(*surface),
                                    VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
   if (!surface)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   surface->native = native;
   *out = surface;
   return VK_SUCCESS;
}

VkResult
tvk_CreateHeadlessSurfaceEXT(VkInstance instance, const VkHeadlessSurfaceCreateInfoEXT *info,
                             const VkAllocationCallbacks *allocator, VkSurfaceKHR *out)
{
   return create_surface(instance, (wsi_native){WSI_HEADLESS}, allocator, out);
}

VkResult
tvk_CreateXcbSurfaceKHR(VkInstance instance, const VkXcbSurfaceCreateInfoKHR *info,
                        const VkAllocationCallbacks *allocator, VkSurfaceKHR *out)
{
   wsi_native native = {WSI_XCB, info->connection, .x11_window = info->window};
   return create_surface(instance, native, allocator, out);
}

VkResult
tvk_CreateXlibSurfaceKHR(VkInstance instance, const VkXlibSurfaceCreateInfoKHR *info,
                         const VkAllocationCallbacks *allocator, VkSurfaceKHR *out)
{
   wsi_native native = {WSI_XLIB, info->dpy, .x11_window = (uint32_t)info->window};
   return create_surface(instance, native, allocator, out);
}

VkResult
tvk_CreateWaylandSurfaceKHR(VkInstance instance, const VkWaylandSurfaceCreateInfoKHR *info,
                            const VkAllocationCallbacks *allocator, VkSurfaceKHR *out)
{
   wsi_native native = {WSI_WAYLAND, info->display, .wayland_surface = info->surface};
   return create_surface(instance, native, allocator, out);
}

void
tvk_DestroySurfaceKHR(VkInstance instance, VkSurfaceKHR surface,
                      const VkAllocationCallbacks *allocator)
{
   tvk_free(allocator ? allocator : &instance->allocator, surface);
}

VkBool32
tvk_GetPhysicalDeviceXcbPresentationSupportKHR(VkPhysicalDevice physical, uint32_t family,
                                               xcb_connection_t *connection, xcb_visualid_t visual)
{
   return wsi_x11_visual_is_usable(&(wsi_native){WSI_XCB, connection}, visual);
}

VkBool32
tvk_GetPhysicalDeviceXlibPresentationSupportKHR(VkPhysicalDevice physical, uint32_t family,
                                                Display *display, VisualID visual)
{
   return wsi_x11_visual_is_usable(&(wsi_native){WSI_XLIB, display}, (uint32_t)visual);
}

VkBool32
tvk_GetPhysicalDeviceWaylandPresentationSupportKHR(VkPhysicalDevice physical, uint32_t family,
                                                   struct wl_display *display)
{
   return VK_TRUE;
}

/* The extent is UINT32_MAX each way where the swapchain decides it. */
static bool
measure(VkSurfaceKHR surface, VkExtent2D *extent, util_error *error)
{
   wsi_window *window = wsi_window_create(&surface->native, error);
   if (!window)
      return false;
   wsi_size size;
   bool exists = wsi_window_size(window, &size);
   wsi_window_destroy(window);
   *extent =
      size.width ? (VkExtent2D){size.width, size.height} : (VkExtent2D){UINT32_MAX, UINT32_MAX};
   return exists || util_error_set(error, UTIL_ERROR_SYSTEM, "the window is gone");
}

VkResult
tvk_GetPhysicalDeviceSurfaceSupportKHR(VkPhysicalDevice physical, uint32_t family,
                                       VkSurfaceKHR surface, VkBool32 *supported)
{
   util_error error;
   VkExtent2D extent;
   bool usable = measure(surface, &extent, &error);
   *supported = usable;
   if (usable || error.kind == UTIL_ERROR_UNSUPPORTED)
      return VK_SUCCESS;
   return tvk_fail_surface(physical->instance, "vkGetPhysicalDeviceSurfaceSupportKHR", &error);
}

VkResult
tvk_GetPhysicalDeviceSurfaceCapabilitiesKHR(VkPhysicalDevice physical, VkSurfaceKHR surface,
                                            VkSurfaceCapabilitiesKHR *capabilities)
{
   util_error error;
   VkExtent2D extent;
   if (!measure(surface, &extent, &error))
      return tvk_fail_surface(physical->instance, "vkGetPhysicalDeviceSurfaceCapabilitiesKHR",
                              &error);

   bool any_size = extent.width == UINT32_MAX;
   uint32_t largest = physical->properties.limits.maxImageDimension2D;
   *capabilities = (VkSurfaceCapabilitiesKHR){
      .minImageCount = MIN_IMAGES,
      .currentExtent = extent,
      .minImageExtent = any_size ? (VkExtent2D){1, 1} : extent,
      .maxImageExtent = any_size ? (VkExtent2D){largest, largest} : extent,
      .maxImageArrayLayers = 1,
      .supportedTransforms = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
      .currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
      .supportedCompositeAlpha =
         VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR | (any_size ? VK_COMPOSITE_ALPHA_PRE_MULTIPLIED_BIT_KHR
                                                       : VK_COMPOSITE_ALPHA_INHERIT_BIT_KHR),
      .supportedUsageFlags = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                             VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                             VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
   };
   return VK_SUCCESS;
}

VkResult
tvk_GetPhysicalDeviceSurfaceCapabilities2KHR(VkPhysicalDevice physical,
                                             const VkPhysicalDeviceSurfaceInfo2KHR *info,
                                             VkSurfaceCapabilities2KHR *out)
{
   return tvk_GetPhysicalDeviceSurfaceCapabilitiesKHR(physical, info->surface,
                                                      &out->surfaceCapabilities);
}

VkResult
tvk_GetPhysicalDeviceSurfaceFormatsKHR(VkPhysicalDevice physical, VkSurfaceKHR surface,
                                       uint32_t *count, VkSurfaceFormatKHR *formats)
{
   VkResult result;
   uint32_t size = tvk_list_size(ARRAY_SIZE(surface_formats), count, formats, &result);
   for (uint32_t i = 0; i < size; i++)
      formats[i] = surface_formats[i];
   return result;
}

VkResult
tvk_GetPhysicalDeviceSurfaceFormats2KHR(VkPhysicalDevice physical,
                                        const VkPhysicalDeviceSurfaceInfo2KHR *info,
                                        uint32_t *count, VkSurfaceFormat2KHR *formats)
{
   VkResult result;
   uint32_t size = tvk_list_size(ARRAY_SIZE(surface_formats), count, formats, &result);
   for (uint32_t i = 0; i < size; i++)
      formats[i].surfaceFormat = surface_formats[i];
   return result;
}

VkResult
tvk_GetPhysicalDeviceSurfacePresentModesKHR(VkPhysicalDevice physical, VkSurfaceKHR surface,
                                            uint32_t *count, VkPresentModeKHR *modes)
{
   static const VkPresentModeKHR all[] = {VK_PRESENT_MODE_FIFO_KHR, VK_PRESENT_MODE_MAILBOX_KHR,
                                          VK_PRESENT_MODE_IMMEDIATE_KHR};
   VkResult result;
   uint32_t size = tvk_list_size(ARRAY_SIZE(all), count, modes, &result);
   for (uint32_t i = 0; i < size; i++)
      modes[i] = all[i];
   return result;
}

VkResult
tvk_GetPhysicalDevicePresentRectanglesKHR(VkPhysicalDevice physical, VkSurfaceKHR surface,
                                          uint32_t *count, VkRect2D *rectangles)
{
   VkResult result;
   if (tvk_list_size(1, count, rectangles, &result)) {
      util_error error;
      rectangles[0] = (VkRect2D){0};
      measure(surface, &rectangles[0].extent, &error); /* a lost window has an empty one */
   }
   return result;
}

VkResult
tvk_GetDeviceGroupPresentCapabilitiesKHR(VkDevice device, VkDeviceGroupPresentCapabilitiesKHR *out)
{
   *out =
      (VkDeviceGroupPresentCapabilitiesKHR){out->sType, out->pNext, .presentMask = {1},
                                            .modes = VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR};
   return VK_SUCCESS;
}

VkResult
tvk_GetDeviceGroupSurfacePresentModesKHR(VkDevice device, VkSurfaceKHR surface,
                                         VkDeviceGroupPresentModeFlagsKHR *modes)
{
   *modes = VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR;
   return VK_SUCCESS;
}
