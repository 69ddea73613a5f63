/* The driver's messages, and the callbacks of VK_EXT_debug_utils and VK_EXT_debug_report that hear
 * them.
 */
#include <stdio.h>

#include "vulkan/tvk_device.h"

/* One of the two callbacks is set. */
struct tvk_listener {
   tvk_listener *next;
   VkAllocationCallbacks allocator;
   VkDebugUtilsMessengerCreateInfoEXT utils;
   VkDebugReportCallbackCreateInfoEXT report;
};

static VkResult
add_listener(VkInstance instance, const VkAllocationCallbacks *allocator, tvk_listener settings,
             tvk_listener **out)
{
   settings.allocator = allocator ? *allocator : instance->allocator;
   *out = tvk_alloc(&settings.allocator, sizeof(settings), VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
   if (!*out)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   pthread_mutex_lock(&instance->listener_lock);
   settings.next = instance->listeners;
   **out = settings;
   instance->listeners = *out;
   pthread_mutex_unlock(&instance->listener_lock);
   return VK_SUCCESS;
}

static void
remove_listener(VkInstance instance, tvk_listener *listener)
{
   if (!listener)
      return;
   pthread_mutex_lock(&instance->listener_lock);
   tvk_listener **link = &instance->listeners;
   while (*link != listener)
      link = &(*link)->next;
   *link = listener->next;
   pthread_mutex_unlock(&instance->listener_lock);
   tvk_free(&listener->allocator, listener);
}

VkResult
tvk_CreateDebugUtilsMessengerEXT(VkInstance instance,
                                 const VkDebugUtilsMessengerCreateInfoEXT *info,
                                 const VkAllocationCallbacks *allocator,
                                 VkDebugUtilsMessengerEXT *out)
{
   tvk_listener *listener;
   VkResult result = add_listener(instance, allocator, (tvk_listener){.utils = *info}, &listener);
   *out = (VkDebugUtilsMessengerEXT)listener;
   return result;
}

VkResult
tvk_CreateDebugReportCallbackEXT(VkInstance instance,
                                 const VkDebugReportCallbackCreateInfoEXT *info,
                                 const VkAllocationCallbacks *allocator,
                                 VkDebugReportCallbackEXT *out)
{
   tvk_listener *listener;
   VkResult result = add_listener(instance, allocator, (tvk_listener){.report = *info}, &listener);
   *out = (VkDebugReportCallbackEXT)listener;
   return result;
}

void
tvk_DestroyDebugUtilsMessengerEXT(VkInstance instance, VkDebugUtilsMessengerEXT messenger,
                                  const VkAllocationCallbacks *allocator)
{
   remove_listener(instance, (tvk_listener *)messenger);
}

void
tvk_DestroyDebugReportCallbackEXT(VkInstance instance, VkDebugReportCallbackEXT callback,
                                  const VkAllocationCallbacks *allocator)
{
   remove_listener(instance, (tvk_listener *)callback);
}

VkResult
tvk_add_creation_listeners(VkInstance instance, const void *chain)
{
   VkResult result = VK_SUCCESS;
   VkDebugUtilsMessengerEXT messenger;
   VkDebugReportCallbackEXT callback;
   for (const VkBaseInStructure *item = chain; item && result == VK_SUCCESS; item = item->pNext) {
      if (item->sType == VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT)
         result = tvk_CreateDebugUtilsMessengerEXT(instance, (const void *)item, NULL, &messenger);
      if (item->sType == VK_STRUCTURE_TYPE_DEBUG_REPORT_CALLBACK_CREATE_INFO_EXT)
         result = tvk_CreateDebugReportCallbackEXT(instance, (const void *)item, NULL, &callback);
   }
   return result;
}

void
tvk_remove_listeners(VkInstance instance)
{
   while (instance->listeners)
      remove_listener(instance, instance->listeners);
}

/* The loader gives the application's own messages to its callbacks, so a driver that did so too
 * would repeat them.
 */
void
tvk_SubmitDebugUtilsMessageEXT(VkInstance instance, VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                               VkDebugUtilsMessageTypeFlagsEXT types,
                               const VkDebugUtilsMessengerCallbackDataEXT *data)
{
}

void
tvk_DebugReportMessageEXT(VkInstance instance, VkDebugReportFlagsEXT flags,
                          VkDebugReportObjectTypeEXT type, uint64_t object, size_t location,
                          int32_t code, const char *prefix, const char *message)
{
}

/* Names and tags are for layers: our messages name commands, not objects. */
VkResult
tvk_SetDebugUtilsObjectNameEXT(VkDevice device, const VkDebugUtilsObjectNameInfoEXT *info)
{
   return VK_SUCCESS;
}

VkResult
tvk_SetDebugUtilsObjectTagEXT(VkDevice device, const VkDebugUtilsObjectTagInfoEXT *info)
{
   return VK_SUCCESS;
}

static void
tell_listener(const tvk_listener *listener, bool is_error, const char *message)
{
   VkDebugUtilsMessageSeverityFlagBitsEXT severity =
      is_error ? VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT
               : VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT;
   const VkDebugUtilsMessageTypeFlagsEXT type = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT;
   const VkDebugUtilsMessengerCallbackDataEXT data = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT,
      .pMessageIdName = "Tepui",
      .pMessage = message,
   };
   if ((listener->utils.messageSeverity & severity) && (listener->utils.messageType & type))
      listener->utils.pfnUserCallback(severity, type, &data, listener->utils.pUserData);

   VkDebugReportFlagsEXT flag =
      is_error ? VK_DEBUG_REPORT_ERROR_BIT_EXT : VK_DEBUG_REPORT_WARNING_BIT_EXT;
   if (listener->report.flags & flag)
      listener->report.pfnCallback(flag, VK_DEBUG_REPORT_OBJECT_TYPE_UNKNOWN_EXT, 0, 0, 0,
                                   data.pMessageIdName, message, listener->report.pUserData);
}

static PRINTFLIKE(3, 0) void send_message(VkInstance instance, bool is_error, const char *format,
                                          va_list args)
{
   char message[2048];
   vsnprintf(message, sizeof(message), format, args);
   if (instance->log)
      fprintf(stderr, "tepui: %s\n", message);

   pthread_mutex_lock(&instance->listener_lock);
   for (const tvk_listener *listener = instance->listeners; listener; listener = listener->next)
      tell_listener(listener, is_error, message);
   pthread_mutex_unlock(&instance->listener_lock);
}

void
tvk_warn(VkInstance instance, const char *format, ...)
{
   va_list args;
   va_start(args, format);
   send_message(instance, false, format, args);
   va_end(args);
}

VkResult
tvk_fail(VkInstance instance, VkResult result, const char *format, ...)
{
   va_list args;
   va_start(args, format);
   send_message(instance, true, format, args);
   va_end(args);
   return result;
}

VkResult
tvk_fail_to_create(VkDevice device, const char *command, const util_error *error)
{
   /* Creating an object has no other result to report a kernel's refusal with. */
   return tvk_fail(device->instance, VK_ERROR_OUT_OF_DEVICE_MEMORY, "%s: %s", command,
                   error->message);
}

VkResult
tvk_device_lost(VkDevice device, const util_error *error)
{
   device->hal->lost = true;
   if (atomic_exchange(&device->loss_reported, true))
      return VK_ERROR_DEVICE_LOST;
   return tvk_fail(device->instance, VK_ERROR_DEVICE_LOST, "the device is lost: %s",
                   error ? error->message : "its work faulted or hung, and the GPU was reset");
}
