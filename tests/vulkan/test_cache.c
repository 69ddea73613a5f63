/* Pipeline caches and the disk cache. A pipeline that can be made without compiling was cached. */
#include <stdlib.h>
#include <unistd.h>

#include "harness/test_folder.h"
#include "vulkan/client.h"

#define SOURCE "layout(constant_id = 0) const uint value = 1; void main() { data[0] = value; }"

typedef struct cache_data {
   uint8_t *bytes;
   size_t size;
} cache_data;

/* With a NULL folder, there is no disk cache. */
static client *
open_caching(const char *setting, const char *folder)
{
   setenv("TEPUI_CACHE", setting, 1);
   setenv("TEPUI_CACHE_DIR", folder ? folder : "", 1);
   setenv("TEPUI_DISK_CACHE_MB", folder ? "1" : "0", 1);
   client *c = client_open(0);
   setenv("TEPUI_CACHE", "0", 1);
   return c;
}

static VkPipelineCache
create_cache(client *c, cache_data data)
{
   VkPipelineCache cache;
   CLIENT_CREATE(c, PipelineCache, &cache, STRUCTURE(PIPELINE_CACHE_CREATE_INFO),
                 .initialDataSize = data.size, .pInitialData = data.bytes);
   return cache;
}

static cache_data
export_cache(client *c, VkPipelineCache cache)
{
   cache_data data = {0};
   EXPECT_OK(vkGetPipelineCacheData(c->device, cache, &data.size, NULL));
   data.bytes = util_alloc(&test_job()->arena, data.size);
   EXPECT_OK(vkGetPipelineCacheData(c->device, cache, &data.size, data.bytes));
   return data;
}

static bool
is_cached(client *c, VkPipelineCache cache, VkComputePipelineCreateInfo info)
{
   info.flags |= VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
   VkPipeline pipeline;
   VkResult result = vkCreateComputePipelines(c->device, cache, 1, &info, NULL, &pipeline);
   EXPECT_EQ(result, pipeline ? VK_SUCCESS : VK_PIPELINE_COMPILE_REQUIRED);
   vkDestroyPipeline(c->device, pipeline, NULL);
   return result == VK_SUCCESS;
}

static void
specialise(client_kernel *kernel, uint32_t value)
{
   static const VkSpecializationMapEntry entry = {0, 0, sizeof(value)};
   VkSpecializationInfo *info = util_new(&test_job()->arena, VkSpecializationInfo, 1);
   *info = (VkSpecializationInfo){1, &entry, sizeof(value),
                                  util_memdup(&test_job()->arena, &value, sizeof(value))};
   kernel->info.stage.pSpecializationInfo = info;
}

TEST(cache, all_that_shapes_the_code_is_in_the_key)
{
   client *c = open_caching("1", NULL);
   VkPipelineCache cache = create_cache(c, (cache_data){0});
   client_kernel kernel = client_kernel_describe(c, 1, SOURCE);
   EXPECT(!is_cached(c, cache, kernel.info));
   client_kernel_build(c, &kernel, cache);
   EXPECT(is_cached(c, cache, client_kernel_describe(c, 1, SOURCE).info));
   EXPECT(!is_cached(c, VK_NULL_HANDLE, kernel.info));
   EXPECT(!is_cached(c, cache, client_kernel_describe(c, 1, "void main() { data[0] = 2; }").info));

   client_kernel other = kernel;
   specialise(&other, 2);
   EXPECT(!is_cached(c, cache, other.info));

   other = kernel;
   other.info.flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT;
   EXPECT(!is_cached(c, cache, other.info));

   other = kernel;
   other.info.stage.pNext = &(VkPipelineShaderStageRequiredSubgroupSizeCreateInfo){
      STRUCTURE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO), NULL, 32};
   EXPECT(!is_cached(c, cache, other.info));

   other = kernel;
   const VkDescriptorSetLayoutBinding dynamic = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, 1,
                                                 VK_SHADER_STAGE_ALL};
   VkDescriptorSetLayout layout = client_set_layout(c, &dynamic, 1);
   other.info.layout = client_pipeline_layout(c, &layout, 1);
   EXPECT(!is_cached(c, cache, other.info));
   client_close(c);
}

TEST(cache, exported_and_merged_entries_run_on_another_device)
{
   enum {
      COUNT = 70
   };
   client *c = open_caching("1", NULL);
   VkPipelineCache halves[] = {create_cache(c, (cache_data){0}), create_cache(c, (cache_data){0})};
   client_kernel kernel = client_kernel_describe(c, 1, SOURCE);
   for (uint32_t i = 0; i < COUNT; i++) {
      specialise(&kernel, i);
      client_kernel_build(c, &kernel, halves[i % 2]);
   }
   EXPECT_OK(vkMergePipelineCaches(c->device, halves[0], 1, &halves[1]));
   cache_data data = export_cache(c, halves[0]);
   client_close(c);

   c = open_caching("1", NULL);
   VkPipelineCache cache = create_cache(c, data);
   VkPipelineCreationFeedback feedback, stage_feedback;
   kernel = client_kernel_describe(c, 1, SOURCE);
   kernel.info.pNext = &(VkPipelineCreationFeedbackCreateInfo){
      STRUCTURE(PIPELINE_CREATION_FEEDBACK_CREATE_INFO), NULL, &feedback, 1, &stage_feedback};
   for (uint32_t i = 0; i <= COUNT; i++) {
      specialise(&kernel, i);
      client_kernel_build(c, &kernel, cache);
      bool hit = feedback.flags & VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT;
      EXPECT_EQ(hit, i < COUNT);
      client_kernel_run(c, &kernel, 1);
      EXPECT_EQ(kernel.data.words[0], i);
   }
   client_close(c);
}

TEST(cache, damaged_or_cut_data_is_a_miss)
{
   client *c = open_caching("1", NULL);
   VkPipelineCache cache = create_cache(c, (cache_data){0});
   client_kernel kernel = client_kernel_describe(c, 1, SOURCE);
   client_kernel_build(c, &kernel, cache);
   cache_data data = export_cache(c, cache);
   for (size_t i = 0; i < data.size; i += 3) {
      data.bytes[i] ^= 1;
      EXPECT(!is_cached(c, create_cache(c, data), kernel.info));
      data.bytes[i] ^= 1;
      EXPECT(!is_cached(c, create_cache(c, (cache_data){data.bytes, i}), kernel.info));
   }
   EXPECT(is_cached(c, create_cache(c, data), kernel.info));

   data.size--;
   EXPECT_EQ(vkGetPipelineCacheData(c->device, cache, &data.size, data.bytes), VK_INCOMPLETE);
   EXPECT_EQ(data.size, sizeof(VkPipelineCacheHeaderVersionOne));
   client_close(c);
}

TEST(cache, the_disk_serves_a_later_instance)
{
   const char *folder = test_folder_create();
   for (unsigned run = 0; run < 2; run++) {
      client *c = open_caching("1", folder);
      client_kernel kernel = client_kernel_describe(c, 1, SOURCE);
      EXPECT_EQ(is_cached(c, VK_NULL_HANDLE, kernel.info), run == 1);
      client_kernel_build(c, &kernel, VK_NULL_HANDLE);
      client_kernel_run(c, &kernel, 1);
      EXPECT_EQ(kernel.data.words[0], 1);
      client_close(c);
   }
   test_folder_remove(folder);
}

TEST(cache, when_turned_off_nothing_is_read_or_written)
{
   const char *full = test_folder_create(), *empty = test_folder_create();
   client *c = open_caching("1", full);
   VkPipelineCache cache = create_cache(c, (cache_data){0});
   client_kernel kernel = client_kernel_describe(c, 1, SOURCE);
   client_kernel_build(c, &kernel, cache);
   cache_data data = export_cache(c, cache);
   client_close(c);

   for (unsigned run = 0; run < 2; run++) {
      c = open_caching("0", run ? empty : full);
      cache = create_cache(c, data);
      kernel = client_kernel_describe(c, 1, SOURCE);
      client_kernel_build(c, &kernel, cache);
      EXPECT(!is_cached(c, cache, kernel.info));
      EXPECT_EQ(export_cache(c, cache).size, sizeof(VkPipelineCacheHeaderVersionOne));
      client_close(c);
   }
   EXPECT_EQ(rmdir(empty), 0);
   test_folder_remove(full);
}
