/* A Vulkan client for tests, on whichever driver the loader offers. It runs under the Khronos
 * validation layer, whose first message fails the test when the client closes.
 */
#pragma once

#include <vulkan/vulkan_core.h>

#include "harness/test.h"

#define EXPECT_OK(call) EXPECT_EQ(call, VK_SUCCESS)
#define STRUCTURE(name) .sType = VK_STRUCTURE_TYPE_##name

/* Long enough for any work here, in nanoseconds. */
#define CLIENT_TIMEOUT UINT64_C(60000000000)
/* What a new buffer is filled with. */
#define CLIENT_POISON 0xcdcdcdcdu

typedef enum client_flags {
   CLIENT_ROBUST = 1 << 0,
   CLIENT_UNVALIDATED = 1 << 1, /* for tests of what the driver does with invalid use */
} client_flags;

typedef void (*client_destructor)(VkDevice, void *, const VkAllocationCallbacks *);

typedef struct client_object {
   client_destructor destroy;
   void *handle;
} client_object;

typedef struct client {
   VkInstance instance;
   VkDebugUtilsMessengerEXT messenger;
   VkPhysicalDevice physical;
   VkDevice device;
   VkPhysicalDeviceFeatures features;
   VkPhysicalDeviceVulkan12Features features_1_2;
   VkQueue queue;
   VkCommandPool command_pool;
   VkDescriptorPool descriptor_pool;
   UTIL_VEC(client_object) objects;

   /* The first from the validation layer, and the latest from the driver. */
   char validation_message[2048], driver_message[2048];
} client;

/* What tests expect of a simulated GPU. */
typedef struct client_chip {
   const char *target;
   uint32_t vendor, device;
   VkPhysicalDeviceType type;
   uint32_t min_subgroup_size, max_subgroup_size;
   uint32_t submit_ioctl;    /* counted from DRM_COMMAND_BASE */
   const char *ends_program; /* in the assembly */
} client_chip;

#define VENDOR_AMD 0x1002
#define VENDOR_APPLE 0x106b
#define VENDOR_INTEL 0x8086

/* The one that TEPUI_SIM names. */
const client_chip *client_find_chip(void);

/* The instance alone, for an application named "tepui-test". */
client *client_open_instance(uint32_t flags);
/* With the first device, and all of its features but robust access. */
client *client_open(uint32_t flags);
void client_close(client *c);

bool client_has_extension(const client *c, const char *name);

void client_own(client *c, void (*destroy)(void), void *handle);
/* Destroys all but the first `keep` objects. */
void client_release(client *c, size_t keep);

/* Calls vkCreate`type` with an initialiser for its info. The client destroys the object. */
#define CLIENT_CREATE(c, type, handle, ...)                                                        \
   do {                                                                                            \
      EXPECT_OK(vkCreate##type((c)->device, &(Vk##type##CreateInfo){__VA_ARGS__}, NULL, handle));  \
      client_own(c, (void (*)(void))vkDestroy##type, *(handle));                                   \
   } while (0)

#define CLIENT_FUNCTION(c, name) ((PFN_##name)vkGetDeviceProcAddr((c)->device, #name))
#define CLIENT_INSTANCE_FUNCTION(c, name) ((PFN_##name)vkGetInstanceProcAddr((c)->instance, #name))

typedef struct client_buffer {
   VkBuffer buffer;
   VkDeviceAddress address;
   union { /* NULL if the memory cannot be mapped */
      uint32_t *words;
      uint8_t *bytes;
   };
} client_buffer;

/* For every use. It starts some way into its memory. */
client_buffer client_buffer_of_type(client *c, VkDeviceSize size, uint32_t memory_type);
client_buffer client_buffer_create(client *c, VkDeviceSize size);
client_buffer client_buffer_for(client *c, VkDeviceSize size, VkBufferUsageFlags usage);

void client_expect_words(const char *file, int line, const uint32_t *got, const uint32_t *want,
                         size_t count);
#define EXPECT_WORDS(got, ...)                                                                     \
   client_expect_words(__FILE__, __LINE__, got, (const uint32_t[]){__VA_ARGS__},                   \
                       sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

/* ---- Commands ---- */

VkCommandBuffer client_begin(client *c);
VkCommandBuffer client_begin_secondary(client *c);
/* Makes writes in one stage visible to reads and writes in another. */
void client_barrier(VkCommandBuffer cmd, VkPipelineStageFlags from, VkPipelineStageFlags to);
/* Ends it after a barrier to the host. */
void client_end(VkCommandBuffer cmd);
void client_submit(client *c, VkCommandBuffer cmd, VkFence fence);
/* Ends, submits and waits. */
void client_run(client *c, VkCommandBuffer cmd);

VkFence client_fence(client *c, VkFenceCreateFlags flags);
VkSemaphore client_timeline(client *c, uint64_t value);

/* ---- Shaders ---- */

/* `source` is GLSL 4.50 without its version line. */
VkPipelineShaderStageCreateInfo client_stage(client *c, VkShaderStageFlagBits stage,
                                             const char *source);

VkDescriptorSetLayout client_set_layout(client *c, const VkDescriptorSetLayoutBinding *bindings,
                                        uint32_t count);
/* With 128 bytes of push constants for compute shaders. */
VkPipelineLayout client_pipeline_layout(client *c, const VkDescriptorSetLayout *sets,
                                        uint32_t count);
VkDescriptorSet client_set(client *c, VkDescriptorSetLayout layout);
void client_write_buffers(client *c, VkDescriptorSet set, uint32_t binding, uint32_t element,
                          VkDescriptorType type, const VkDescriptorBufferInfo *buffers,
                          uint32_t count);

VkPipeline client_compute_pipeline(client *c, VkPipelineLayout layout, const char *source);

/* A compute shader whose `uint data[]` is a buffer. Adjust `info` before building it. */
typedef struct client_kernel {
   VkComputePipelineCreateInfo info;
   VkPipeline pipeline;
   VkDescriptorSet set;
   client_buffer data;
} client_kernel;

client_kernel client_kernel_describe(client *c, uint32_t words, const char *source);
void client_kernel_build(client *c, client_kernel *kernel, VkPipelineCache cache);
client_kernel client_kernel_create(client *c, uint32_t words, const char *source);
void client_kernel_bind(VkCommandBuffer cmd, const client_kernel *kernel);
void client_kernel_push(VkCommandBuffer cmd, const client_kernel *kernel, uint32_t word);
void client_kernel_run(client *c, const client_kernel *kernel, uint32_t workgroups);
