/* Turns shader modules into pipelines. With no cache in play this is one copy of each module, the
 * compile in a pooled job, and one copy of the code into mapped memory: no hash and no ioctl.
 */
#include "vulkan/tvk_pipeline.h"

#include "util/clock.h"
#include "vulkan/tvk_descriptor.h"

VkResult
tvk_CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                       const VkAllocationCallbacks *allocator, VkShaderModule *out)
{
   VkShaderModule module =
      tvk_alloc(tvk_allocator(device, allocator), sizeof(*module) + info->codeSize,
                VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
   if (!module)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   pthread_mutex_init(&module->hash_lock, NULL);
   module->hashed = false;
   module->size = info->codeSize;
   memcpy(module->words, info->pCode, info->codeSize);
   *out = module;
   return VK_SUCCESS;
}

void
tvk_DestroyShaderModule(VkDevice device, VkShaderModule module,
                        const VkAllocationCallbacks *allocator)
{
   if (!module)
      return;
   pthread_mutex_destroy(&module->hash_lock);
   tvk_free_object(device, allocator, module);
}

typedef struct pipeline_build {
   VkDevice device;
   VkPipelineCache cache;
   const tvk_pipeline_info *info;
   const VkAllocationCallbacks *allocator;
   VkPipeline pipeline;
   tvk_cache_hit hit;
   VkResult result; /* of what does not fail through the job */
} pipeline_build;

static uint64_t
read_constant(const VkSpecializationInfo *info, const VkSpecializationMapEntry *entry)
{
   union {
      uint8_t u8;
      uint16_t u16;
      uint32_t u32;
      uint64_t u64;
   } value = {.u64 = 0};
   memcpy(&value, (const char *)info->pData + entry->offset, MIN2(entry->size, sizeof(value)));
   switch (entry->size) {
   case 1: return value.u8;
   case 2: return value.u16;
   case 4: return value.u32;
   default: return value.u64;
   }
}

static void
convert_constants(util_job *job, const VkSpecializationInfo *info, compiler_stage *stage)
{
   shader_spec_constant *constants =
      util_new(&job->arena, shader_spec_constant, info->mapEntryCount);
   for (uint32_t i = 0; i < info->mapEntryCount; i++) {
      const VkSpecializationMapEntry *entry = &info->pMapEntries[i];
      if (entry->offset > info->dataSize || entry->size > info->dataSize - entry->offset)
         util_job_fail(job, UTIL_ERROR_INVALID, "specialisation constant %u lies outside its data",
                       entry->constantID);
      constants[i] = (shader_spec_constant){entry->constantID, read_constant(info, entry)};
   }
   stage->spec_constants = constants;
   stage->num_spec_constants = info->mapEntryCount;
}

static compiler_stage
convert_stage(util_job *job, VkDevice device, const VkPipelineShaderStageCreateInfo *info)
{
   const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *required =
      tvk_find(info->pNext, PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
   compiler_stage stage = {
      .stage = info->stage == VK_SHADER_STAGE_VERTEX_BIT     ? SHADER_STAGE_VERTEX
               : info->stage == VK_SHADER_STAGE_FRAGMENT_BIT ? SHADER_STAGE_FRAGMENT
                                                             : SHADER_STAGE_COMPUTE,
      .spirv = info->module->words,
      .spirv_size = info->module->size,
      .entry_point = info->pName,
      .required_subgroup_size =
         required ? required->requiredSubgroupSize : device->instance->options.subgroup_size,
      .varying_subgroup_size =
         info->flags & VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT,
      .full_subgroups = info->flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT,
   };
   if (info->pSpecializationInfo)
      convert_constants(job, info->pSpecializationInfo, &stage);
   return stage;
}

static void
make_request(util_job *job, const pipeline_build *build, compiler_request *request)
{
   const tvk_pipeline_info *info = build->info;
   *request = (compiler_request){
      .num_stages = info->num_stages,
      .layout = &info->layout->shader_layout,
      .graphics = info->graphics,
      .flags = build->device->compiler_flags,
      .checks = build->device->hal->checks,
   };
   if (info->flags & VK_PIPELINE_CREATE_DISPATCH_BASE_BIT)
      request->flags |= COMPILER_DISPATCH_BASE;
   if (info->flags & VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR)
      request->flags |= COMPILER_KEEP_NIR;
   for (uint32_t i = 0; i < info->num_stages; i++)
      request->stages[i] = convert_stage(job, build->device, info->stages[i]);
}

VkResult
tvk_pipeline_fail(VkDevice device, const tvk_pipeline_info *info, const util_error *error)
{
   VkResult result = error->kind == UTIL_ERROR_MEMORY        ? VK_ERROR_OUT_OF_HOST_MEMORY
                     : error->kind == UTIL_ERROR_UNSUPPORTED ? VK_ERROR_FEATURE_NOT_PRESENT
                                                             : VK_ERROR_UNKNOWN;
   return tvk_fail(device->instance, result, "%s: %s", info->command, error->message);
}

static VkResult
obtain_binaries(util_job *job, pipeline_build *build, const compiler_request *request,
                compiler_binary *binaries)
{
   VkDevice device = build->device;
   /* Caches do not hold NIR. */
   bool cached = device->caching && (build->cache || device->disk_cache) &&
                 !(request->flags & COMPILER_KEEP_NIR);
   util_hash key;
   if (cached) {
      key = tvk_cache_key(device, build->info, request);
      build->hit = tvk_cache_load(device, build->cache, job, &key, binaries, request->num_stages);
      if (build->hit != TVK_CACHE_MISS)
         return VK_SUCCESS;
   }

   if (build->info->flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT)
      return VK_PIPELINE_COMPILE_REQUIRED;
   if (!compiler_compile(job, device->hal->gpu.target, request, binaries))
      return tvk_pipeline_fail(device, build->info, &job->error);
   if (cached)
      tvk_cache_store(device, build->cache, job, &key, binaries, request->num_stages);
   return VK_SUCCESS;
}

static char *
keep_text(util_job *job, const pipeline_build *build, const char *text)
{
   size_t size = strlen(text) + 1;
   char *copy = tvk_new_object(build->device, build->allocator, size);
   if (!copy)
      util_job_fail(job, UTIL_ERROR_MEMORY, "out of memory");
   return memcpy(copy, text, size);
}

static void
keep_listings(util_job *job, const pipeline_build *build, const compiler_binary *binary,
              char **listings)
{
   util_text assembly = util_text_create(&job->arena);
   build->device->hal->gpu.target->disassemble(job, binary->image, binary->info.stats.code_size,
                                               binary->info.subgroup_size, &assembly);
   listings[TVK_LISTING_NIR] = keep_text(job, build, binary->nir_text);
   listings[TVK_LISTING_ASSEMBLY] = keep_text(job, build, util_text_string(&assembly));
}

static void
build_pipeline(util_job *job, void *data)
{
   pipeline_build *build = data;
   compiler_request request;
   compiler_binary binaries[TVK_MAX_STAGES];
   make_request(job, build, &request);
   build->result = obtain_binaries(job, build, &request, binaries);

   VkPipeline pipeline = build->pipeline;
   for (uint32_t i = 0; i < request.num_stages && build->result == VK_SUCCESS; i++) {
      if (hal_shader_create(build->device->hal, &binaries[i], &pipeline->shaders[i], &job->error))
         pipeline->num_shaders++;
      else
         build->result = tvk_fail_to_create(build->device, build->info->command, &job->error);
      if (request.flags & COMPILER_KEEP_NIR)
         keep_listings(job, build, &binaries[i], pipeline->listings[i]);
   }
}

/* Stages are compiled together, so they have no feedback of their own. */
static void
give_feedback(const VkPipelineCreationFeedbackCreateInfo *feedback, const pipeline_build *build,
              uint64_t duration)
{
   VkPipelineCreationFeedbackFlags flags = VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT;
   if (build->hit == TVK_CACHE_HIT_APPLICATION)
      flags |= VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT;
   *feedback->pPipelineCreationFeedback = (VkPipelineCreationFeedback){flags, duration};
   for (uint32_t i = 0; i < feedback->pipelineStageCreationFeedbackCount; i++)
      feedback->pPipelineStageCreationFeedbacks[i] = (VkPipelineCreationFeedback){0};
}

VkResult
tvk_pipeline_create(VkDevice device, VkPipelineCache cache, const tvk_pipeline_info *info,
                    const VkAllocationCallbacks *allocator, VkPipeline *out)
{
   const VkPipelineCreationFeedbackCreateInfo *feedback =
      tvk_find(info->chain, PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
   uint64_t start = feedback ? util_now_ns() : 0;

   pipeline_build build = {device, cache, info, allocator, .result = VK_ERROR_OUT_OF_HOST_MEMORY};
   build.pipeline = tvk_new_object(device, allocator, sizeof(*build.pipeline));
   util_job *job = build.pipeline ? util_job_pool_take(&device->jobs) : NULL;
   if (job) {
      if (!util_job_run(job, build_pipeline, &build))
         build.result = tvk_pipeline_fail(device, info, &job->error);
      util_job_pool_give(&device->jobs, job);
   }
   if (build.result != VK_SUCCESS) {
      tvk_DestroyPipeline(device, build.pipeline, allocator);
      return build.result;
   }

   if (feedback)
      give_feedback(feedback, &build, util_now_ns() - start);
   *out = build.pipeline;
   return VK_SUCCESS;
}

bool
tvk_pipeline_merge_result(VkResult *all, VkResult result, VkPipelineCreateFlags flags)
{
   if (result == VK_SUCCESS)
      return true;
   if (*all >= VK_SUCCESS)
      *all = result;
   return !(flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT);
}

VkResult
tvk_CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                           const VkComputePipelineCreateInfo *infos,
                           const VkAllocationCallbacks *allocator, VkPipeline *out)
{
   memset((void *)out, 0, count * sizeof(VkPipeline));
   VkResult all = VK_SUCCESS;
   for (uint32_t i = 0; i < count; i++) {
      const tvk_pipeline_info info = {
         .command = "vkCreateComputePipelines",
         .chain = infos[i].pNext,
         .flags = infos[i].flags,
         .layout = infos[i].layout,
         .stages = {&infos[i].stage},
         .num_stages = 1,
      };
      VkResult result = tvk_pipeline_create(device, cache, &info, allocator, &out[i]);
      if (!tvk_pipeline_merge_result(&all, result, info.flags))
         break;
   }
   return all;
}

void
tvk_DestroyPipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks *allocator)
{
   if (!pipeline)
      return;
   for (uint32_t i = 0; i < TVK_MAX_STAGES; i++) {
      hal_shader_destroy(device->hal, &pipeline->shaders[i]);
      for (uint32_t j = 0; j < TVK_LISTING_COUNT; j++)
         tvk_free_object(device, allocator, pipeline->listings[i][j]);
   }
   tvk_free_object(device, allocator, pipeline);
}
