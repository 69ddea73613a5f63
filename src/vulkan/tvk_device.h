/* The objects that the whole Vulkan driver uses, and its helpers for memory and messages.
 *
 * Each object is the structure that its handle points to, so handles need no conversion.
 */
#pragma once

#include "vulkan/tvk_api.h"

#include <vulkan/vk_icd.h>

#include "hal/hal.h"
#include "util/disk_cache.h"
#include "util/driver_options.h"

static_assert(VK_USE_64_BIT_PTR_DEFINES, "handles are pointers only on 64-bit hosts");

#define TVK_API_VERSION VK_MAKE_API_VERSION(0, 1, 2, VK_HEADER_VERSION)
#define TVK_BUFFER_ALIGNMENT 16
#define TVK_MAX_ALLOCATION_SIZE UINT64_C(0xfffffffc)
#define TVK_MAX_SET_DESCRIPTORS (1u << 20)

struct VkPhysicalDevice_T {
   VK_LOADER_DATA loader;
   VkInstance instance;
   hal_gpu gpu;
   util_hash build;
   bool has_build_id; /* without one, cached code might be another build's */
   tvk_features features;
   tvk_properties properties;
   VkPhysicalDeviceMemoryProperties memory;
};

typedef struct tvk_listener tvk_listener;

struct VkInstance_T {
   VK_LOADER_DATA loader;
   VkAllocationCallbacks allocator;
   tvk_extension_set extensions;
   util_driver_options options;
   bool log, validate; /* from TEPUI_DEBUG */

   pthread_mutex_t listener_lock;
   tvk_listener *listeners;

   util_error discovery_error;
   uint32_t num_physical_devices;
   struct VkPhysicalDevice_T physical_devices[];
};

typedef struct tvk_batch tvk_batch;

struct VkQueue_T {
   VK_LOADER_DATA loader;
   VkDevice device;
   hal_point idle; /* reached when all batches so far have run */

   /* Batches held back, oldest first, and the thread that submits them. */
   pthread_mutex_t lock;
   pthread_cond_t changed;
   tvk_batch *first_held, *last_held;
   pthread_t thread;
   bool has_thread, stopping;
};

struct VkDevice_T {
   VK_LOADER_DATA loader;
   VkInstance instance;
   VkPhysicalDevice physical;
   VkAllocationCallbacks allocator;
   tvk_extension_set extensions; /* its own and its instance's */
   hal_device *hal;
   struct VkQueue_T queue;
   atomic_bool loss_reported;

   uint32_t compiler_flags;
   util_job_pool jobs;
   bool caching;
   util_disk_cache *disk_cache; /* or NULL */
};

struct VkDeviceMemory_T {
   hal_bo *bo;
};

struct VkBuffer_T {
   uint64_t address, size;
};

struct VkBufferView_T {
   uint32_t descriptor[HAL_MAX_DESCRIPTOR_WORDS];
};

struct VkSampler_T {
   uint32_t descriptor[HAL_MAX_DESCRIPTOR_WORDS];
};

static inline uint64_t
tvk_buffer_range(VkBuffer buffer, uint64_t offset, uint64_t range)
{
   return range == VK_WHOLE_SIZE ? buffer->size - offset : range;
}

/* ---- Structure chains and lists ---- */

#define tvk_find(chain, type) tvk_find_structure(chain, VK_STRUCTURE_TYPE_##type)

static inline void *
tvk_find_structure(const void *chain, VkStructureType type)
{
   VkBaseOutStructure *structure = (VkBaseOutStructure *)chain;
   while (structure && structure->sType != type)
      structure = structure->pNext;
   return structure;
}

/* For a query that returns a list of `available` items. Sets *count, and returns how many items to
 * write.
 */
static inline uint32_t
tvk_list_size(uint32_t available, uint32_t *count, const void *items, VkResult *result)
{
   *count = items ? MIN2(*count, available) : available;
   *result = *count < available ? VK_INCOMPLETE : VK_SUCCESS;
   return items ? *count : 0;
}

/* ---- Host memory ---- */

extern const VkAllocationCallbacks tvk_default_allocator;

/* `allocator` is the one passed to a command, and may be NULL. */
static inline const VkAllocationCallbacks *
tvk_allocator(VkDevice device, const VkAllocationCallbacks *allocator)
{
   return allocator ? allocator : &device->allocator;
}

static inline void *
tvk_alloc(const VkAllocationCallbacks *allocator, size_t size, VkSystemAllocationScope scope)
{
   return allocator->pfnAllocation(allocator->pUserData, size, _Alignof(max_align_t), scope);
}

static inline void *
tvk_zalloc(const VkAllocationCallbacks *allocator, size_t size, VkSystemAllocationScope scope)
{
   void *memory = tvk_alloc(allocator, size, scope);
   return memory ? memset(memory, 0, size) : NULL;
}

static inline void
tvk_free(const VkAllocationCallbacks *allocator, void *memory)
{
   if (memory)
      allocator->pfnFree(allocator->pUserData, memory);
}

/* Zeroed. */
static inline void *
tvk_new_object(VkDevice device, const VkAllocationCallbacks *allocator, size_t size)
{
   return tvk_zalloc(tvk_allocator(device, allocator), size, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
}

static inline void
tvk_free_object(VkDevice device, const VkAllocationCallbacks *allocator, void *object)
{
   tvk_free(tvk_allocator(device, allocator), object);
}

/* ---- Messages: to the application's callbacks, and to stderr under TEPUI_DEBUG=log ---- */

void tvk_warn(VkInstance instance, const char *format, ...) PRINTFLIKE(2, 3);
/* Returns `result`. */
VkResult tvk_fail(VkInstance instance, VkResult result, const char *format, ...) PRINTFLIKE(3, 4);
/* For a failure of the hardware layer to make something. */
VkResult tvk_fail_to_create(VkDevice device, const char *command, const util_error *error);
/* Says why the first time. `error` may be NULL. */
VkResult tvk_device_lost(VkDevice device, const util_error *error);

/* The callbacks that are chained to vkCreateInstance hear only what is said during that call. */
VkResult tvk_add_creation_listeners(VkInstance instance, const void *chain);
void tvk_remove_listeners(VkInstance instance);

/* ---- Between files ---- */

/* Those on offer. */
tvk_extension_set tvk_instance_extensions(void);
tvk_extension_set tvk_device_extensions(const hal_gpu *gpu);

/* Sets the bits of the named extensions in `enabled`. */
VkResult tvk_enable_extensions(VkInstance instance, tvk_extension_set offered,
                               const char *const *names, uint32_t count,
                               tvk_extension_set *enabled);

void tvk_physical_device_init(VkPhysicalDevice physical, VkInstance instance, const hal_gpu *gpu);
void tvk_init_features(const hal_gpu *gpu, tvk_features *features);
void tvk_init_properties(VkPhysicalDevice physical);
uint32_t tvk_memory_type_flags(VkPhysicalDevice physical, uint32_t type); /* hal_memory_flags */

void tvk_describe_requirements(VkDevice device, uint64_t size, uint32_t alignment,
                               VkMemoryRequirements2 *requirements);

/* UTIL_FORMAT_NONE for a format that no GPU here has. */
util_format tvk_format(VkFormat format);

VkResult tvk_queue_init(VkQueue queue, VkDevice device);
void tvk_queue_finish(VkQueue queue);
