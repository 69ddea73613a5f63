/* The GPU that scripts run on, and a logical device with just what one script requires.
 *
 * Functions here fail through the job: with UTIL_ERROR_UNSUPPORTED if the GPU lacks something, and
 * with UTIL_ERROR_SYSTEM if a Vulkan call fails.
 */
#pragma once

#include <vulkan/vulkan_core.h>

#include "tools/run/script.h"

typedef struct run_gpu {
   VkInstance instance;
   VkPhysicalDevice physical;
   VkPhysicalDeviceProperties properties;
   VkPhysicalDeviceMemoryProperties memory;
   uint32_t version; /* that the instance and the GPU both have */
   uint32_t queue_family;
   bool draws; /* that family has graphics too */
   bool is_ours;
} run_gpu;

void run_check(util_job *job, VkResult result, const char *call);
#define RUN_VK(job, function, ...) run_check(job, function(__VA_ARGS__), #function)

/* Close it even if opening failed. */
void run_gpu_open(util_job *job, run_gpu *gpu);
void run_gpu_close(run_gpu *gpu);

/* Fails on a name that Vulkan does not have, so that a typing mistake is not a quiet skip. */
void run_check_requirement_names(util_job *job, const script *s);

VkDevice run_create_device(util_job *job, const run_gpu *gpu, const script *s);
