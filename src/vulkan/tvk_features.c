/* What the driver says that it can do: features, properties and limits. */
#include <stdio.h>

#include "hal/hal_request.h"
#include "vulkan/tvk_image.h"

#define DRIVER_VERSION                                                                             \
   VK_MAKE_API_VERSION(0, TEPUI_VERSION_MAJOR, TEPUI_VERSION_MINOR, TEPUI_VERSION_PATCH)

#define SHADER_STAGES                                                                              \
   (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT)

static bool
has(const hal_gpu *gpu, hal_feature feature)
{
   return (gpu->features & feature) != 0;
}

tvk_extension_set
tvk_device_extensions(const hal_gpu *gpu)
{
   static const struct {
      tvk_extension extension;
      hal_feature needs;
   } optional[] = {
      {TVK_EXT_depth_clip_enable, HAL_FEATURE_DEPTH_CLAMP},
      {TVK_EXT_line_rasterization, HAL_FEATURE_BRESENHAM_LINES},
      {TVK_EXT_provoking_vertex, HAL_FEATURE_LAST_VERTEX_PROVOKES},
      {TVK_KHR_draw_indirect_count, HAL_FEATURE_INDIRECT_COUNT},
      {TVK_KHR_shader_atomic_int64, HAL_FEATURE_INT64_ATOMICS},
   };
   tvk_extension_set offered =
      ~tvk_instance_extensions() & (TVK_EXTENSION_BIT(TVK_EXTENSION_COUNT) - 1);
   for (size_t i = 0; i < ARRAY_SIZE(optional); i++) {
      if (!has(gpu, optional[i].needs))
         offered &= ~TVK_EXTENSION_BIT(optional[i].extension);
   }
   return offered;
}

static bool
has_bc_formats(const hal_gpu *gpu)
{
   for (VkFormat format = VK_FORMAT_BC1_RGB_UNORM_BLOCK; format <= VK_FORMAT_BC7_SRGB_BLOCK;
        format++) {
      if (!(hal_format_uses(gpu, tvk_format(format)) & HAL_FORMAT_SAMPLED))
         return false;
   }
   return true;
}

static bool
has_extended_storage_formats(const hal_gpu *gpu)
{
   static const VkFormat formats[] = {
      VK_FORMAT_R16G16_SFLOAT,
      VK_FORMAT_B10G11R11_UFLOAT_PACK32,
      VK_FORMAT_R16_SFLOAT,
      VK_FORMAT_R16G16B16A16_UNORM,
      VK_FORMAT_A2B10G10R10_UNORM_PACK32,
      VK_FORMAT_R16G16_UNORM,
      VK_FORMAT_R8G8_UNORM,
      VK_FORMAT_R16_UNORM,
      VK_FORMAT_R8_UNORM,
      VK_FORMAT_R16G16B16A16_SNORM,
      VK_FORMAT_R16G16_SNORM,
      VK_FORMAT_R8G8_SNORM,
      VK_FORMAT_R16_SNORM,
      VK_FORMAT_R8_SNORM,
      VK_FORMAT_R16G16_SINT,
      VK_FORMAT_R8G8_SINT,
      VK_FORMAT_R16_SINT,
      VK_FORMAT_R8_SINT,
      VK_FORMAT_A2B10G10R10_UINT_PACK32,
      VK_FORMAT_R16G16_UINT,
      VK_FORMAT_R8G8_UINT,
      VK_FORMAT_R16_UINT,
      VK_FORMAT_R8_UINT,
   };
   for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
      if (!(hal_format_uses(gpu, tvk_format(formats[i])) & HAL_FORMAT_STORAGE))
         return false;
   }
   return true;
}

void
tvk_init_features(const hal_gpu *gpu, tvk_features *features)
{
   *features = (tvk_features){
      /* The API */
      .robustBufferAccess = true,
      .bufferDeviceAddress = true,
      .timelineSemaphore = true,
      .hostQueryReset = true,
      .maintenance4 = true,
      .pipelineCreationCacheControl = true,
      .pipelineExecutableInfo = true,

      /* Types and layouts in shaders */
      .shaderSubgroupUniformControlFlow = true,
      .workgroupMemoryExplicitLayout = true,
      .workgroupMemoryExplicitLayoutScalarBlockLayout = true,
      .workgroupMemoryExplicitLayout8BitAccess = true,
      .workgroupMemoryExplicitLayout16BitAccess = true,
      .shaderInt8 = true,
      .shaderInt16 = true,
      .shaderInt64 = true,
      .shaderFloat16 = true,
      .storageBuffer8BitAccess = true,
      .uniformAndStorageBuffer8BitAccess = true,
      .storagePushConstant8 = true,
      .storageBuffer16BitAccess = true,
      .uniformAndStorageBuffer16BitAccess = true,
      .storagePushConstant16 = true,
      .scalarBlockLayout = true,
      .uniformBufferStandardLayout = true,

      /* Operations in shaders */
      .shaderBufferInt64Atomics = has(gpu, HAL_FEATURE_INT64_ATOMICS),
      .shaderSharedInt64Atomics = has(gpu, HAL_FEATURE_INT64_ATOMICS),
      .shaderIntegerDotProduct = true,
      .shaderSubgroupExtendedTypes = true,
      .subgroupBroadcastDynamicId = true,
      .subgroupSizeControl = true,
      .computeFullSubgroups = true,
      .shaderZeroInitializeWorkgroupMemory = true,
      .vulkanMemoryModel = true,
      .vulkanMemoryModelDeviceScope = true,
      .shaderStorageImageExtendedFormats = has_extended_storage_formats(gpu),
      .shaderStorageImageReadWithoutFormat = true,
      .shaderStorageImageWriteWithoutFormat = true,

      /* Descriptor arrays */
      .shaderUniformBufferArrayDynamicIndexing = true,
      .shaderStorageBufferArrayDynamicIndexing = true,
      .shaderSampledImageArrayDynamicIndexing = true,
      .shaderStorageImageArrayDynamicIndexing = true,
      .shaderUniformTexelBufferArrayDynamicIndexing = true,
      .shaderStorageTexelBufferArrayDynamicIndexing = true,
      .shaderInputAttachmentArrayDynamicIndexing = true,
      .shaderUniformBufferArrayNonUniformIndexing = true,
      .shaderStorageBufferArrayNonUniformIndexing = true,
      .shaderSampledImageArrayNonUniformIndexing = true,
      .shaderStorageImageArrayNonUniformIndexing = true,
      .shaderUniformTexelBufferArrayNonUniformIndexing = true,
      .shaderStorageTexelBufferArrayNonUniformIndexing = true,
      .descriptorIndexing = true,
      .descriptorBindingUniformBufferUpdateAfterBind = true,
      .descriptorBindingStorageBufferUpdateAfterBind = true,
      .descriptorBindingSampledImageUpdateAfterBind = true,
      .descriptorBindingStorageImageUpdateAfterBind = true,
      .descriptorBindingUniformTexelBufferUpdateAfterBind = true,
      .descriptorBindingStorageTexelBufferUpdateAfterBind = true,
      .descriptorBindingUpdateUnusedWhilePending = true,
      .descriptorBindingPartiallyBound = true,
      .descriptorBindingVariableDescriptorCount = true,
      .runtimeDescriptorArray = true,

      /* Drawing */
      .multiview = true,
      .imagelessFramebuffer = true,
      .dynamicRendering = true,
      .separateDepthStencilLayouts = true,
      .fullDrawIndexUint32 = true,
      .multiDrawIndirect = true,
      .drawIndirectFirstInstance = true,
      .independentBlend = true,
      .occlusionQueryPrecise = true,
      .samplerMirrorClampToEdge = true,
      .fragmentStoresAndAtomics = true,
      .shaderDrawParameters = true,
      .shaderDemoteToHelperInvocation = true,
      .shaderTerminateInvocation = true,
      .textureCompressionBC = has_bc_formats(gpu),
      .fillModeNonSolid = has(gpu, HAL_FEATURE_POLYGON_MODES),
      .wideLines = has(gpu, HAL_FEATURE_WIDE_LINES),
      .largePoints = has(gpu, HAL_FEATURE_LARGE_POINTS),
      .logicOp = has(gpu, HAL_FEATURE_LOGIC_OP),
      .shaderClipDistance = has(gpu, HAL_FEATURE_CLIP_DISTANCE),
      .shaderCullDistance = has(gpu, HAL_FEATURE_CULL_DISTANCE),
      .depthClamp = has(gpu, HAL_FEATURE_DEPTH_CLAMP),
      .depthClipEnable = has(gpu, HAL_FEATURE_DEPTH_CLAMP),
      .depthBiasClamp = has(gpu, HAL_FEATURE_DEPTH_BIAS_CLAMP),
      .depthBounds = has(gpu, HAL_FEATURE_DEPTH_BOUNDS),
      .imageCubeArray = has(gpu, HAL_FEATURE_CUBE_ARRAYS),
      .samplerAnisotropy = has(gpu, HAL_FEATURE_ANISOTROPY),
      .shaderImageGatherExtended = has(gpu, HAL_FEATURE_GATHER_OFFSETS),
      .vertexPipelineStoresAndAtomics = has(gpu, HAL_FEATURE_VERTEX_STORES),
      .sampleRateShading = has(gpu, HAL_FEATURE_SAMPLE_SHADING),
      .dualSrcBlend = has(gpu, HAL_FEATURE_DUAL_SOURCE_BLEND),
      .alphaToOne = has(gpu, HAL_FEATURE_ALPHA_TO_ONE),
      .drawIndirectCount = has(gpu, HAL_FEATURE_INDIRECT_COUNT),
      .provokingVertexLast = has(gpu, HAL_FEATURE_LAST_VERTEX_PROVOKES),
      .bresenhamLines = has(gpu, HAL_FEATURE_BRESENHAM_LINES),
      .shaderOutputLayer = has(gpu, HAL_FEATURE_LAYER_OUTPUT),
      .shaderResourceMinLod = has(gpu, HAL_FEATURE_MIN_LOD),
   };
}

/* Where descriptors have a zone of their own, one set may take half of it. */
static uint32_t
max_set_descriptors(const hal_gpu *gpu)
{
   uint64_t zone = gpu->addresses[HAL_ZONE_DESCRIPTORS].size;
   uint32_t size = gpu->target->descriptor_sizes[SHADER_DESCRIPTOR_STORAGE_BUFFER];
   return zone ? (uint32_t)MIN2(zone / 2 / size, TVK_MAX_SET_DESCRIPTORS) : TVK_MAX_SET_DESCRIPTORS;
}

static VkPhysicalDeviceLimits
describe_limits(const hal_gpu *gpu)
{
   const uint32_t invocations = gpu->target->max_workgroup_invocations;
   const uint32_t descriptors = max_set_descriptors(gpu);
   const VkSampleCountFlags samples = gpu->sample_counts;
   const bool gathers = has(gpu, HAL_FEATURE_GATHER_OFFSETS);
   const bool points = has(gpu, HAL_FEATURE_LARGE_POINTS), lines = has(gpu, HAL_FEATURE_WIDE_LINES);
   const bool interpolates = has(gpu, HAL_FEATURE_SAMPLE_SHADING);
   return (VkPhysicalDeviceLimits){
      .maxTexelBufferElements = 1u << 27,
      .maxUniformBufferRange = gpu->max_buffer_range,
      .maxStorageBufferRange = gpu->max_buffer_range,
      .maxPushConstantsSize = SHADER_MAX_PUSH_CONSTANT_BYTES,
      .maxMemoryAllocationCount = 65536,
      .maxSamplerAllocationCount = 65536,
      .bufferImageGranularity = 1,
      .minMemoryMapAlignment = 4096,
      .minTexelBufferOffsetAlignment = TVK_BUFFER_ALIGNMENT,
      .minUniformBufferOffsetAlignment = TVK_BUFFER_ALIGNMENT,
      .minStorageBufferOffsetAlignment = TVK_BUFFER_ALIGNMENT,
      .optimalBufferCopyOffsetAlignment = 1,
      .optimalBufferCopyRowPitchAlignment = 1,
      .nonCoherentAtomSize = 64,
      .timestampComputeAndGraphics = true,
      .timestampPeriod = gpu->timestamp_period,
      .discreteQueuePriorities = 2,

      .maxBoundDescriptorSets = SHADER_MAX_SETS,
      .maxPerStageDescriptorSamplers = descriptors,
      .maxPerStageDescriptorUniformBuffers = descriptors,
      .maxPerStageDescriptorStorageBuffers = descriptors,
      .maxPerStageDescriptorSampledImages = descriptors,
      .maxPerStageDescriptorStorageImages = descriptors,
      .maxPerStageDescriptorInputAttachments = descriptors,
      .maxPerStageResources = descriptors,
      .maxDescriptorSetSamplers = descriptors,
      .maxDescriptorSetUniformBuffers = descriptors,
      .maxDescriptorSetStorageBuffers = descriptors,
      .maxDescriptorSetSampledImages = descriptors,
      .maxDescriptorSetStorageImages = descriptors,
      .maxDescriptorSetInputAttachments = descriptors,
      .maxDescriptorSetUniformBuffersDynamic = SHADER_MAX_DYNAMIC_BUFFERS / 2,
      .maxDescriptorSetStorageBuffersDynamic = SHADER_MAX_DYNAMIC_BUFFERS / 2,

      .maxComputeSharedMemorySize = gpu->target->max_shared_size,
      .maxComputeWorkGroupCount = {INT32_MAX, 65535, 65535},
      .maxComputeWorkGroupInvocations = invocations,
      .maxComputeWorkGroupSize = {invocations, invocations, invocations},

      .maxVertexInputAttributes = gpu->target->max_vertex_attributes
                                     ? gpu->target->max_vertex_attributes
                                     : SHADER_MAX_VERTEX_ATTRIBUTES,
      .maxVertexInputBindings = SHADER_MAX_VERTEX_BUFFERS,
      .maxVertexInputAttributeOffset = 2047,
      .maxVertexInputBindingStride = 2048,
      .maxVertexOutputComponents = 4 * SHADER_MAX_VARYINGS,
      .maxFragmentInputComponents = 4 * SHADER_MAX_VARYINGS,
      .maxFragmentOutputAttachments = SHADER_MAX_COLOR_TARGETS,
      .maxFragmentCombinedOutputResources = descriptors,
      .maxColorAttachments = SHADER_MAX_COLOR_TARGETS,
      .maxClipDistances = 8,
      .maxCullDistances = 8,
      .maxCombinedClipAndCullDistances = 8,
      .minTexelOffset = -8,
      .maxTexelOffset = 7,
      .minTexelGatherOffset = gathers ? -32 : -8,
      .maxTexelGatherOffset = gathers ? 31 : 7,
      .maxSampleMaskWords = 1,

      .maxImageDimension1D = HAL_MAX_IMAGE_SIZE,
      .maxImageDimension2D = HAL_MAX_IMAGE_SIZE,
      .maxImageDimension3D = HAL_MAX_IMAGE_SIZE_3D,
      .maxImageDimensionCube = HAL_MAX_IMAGE_SIZE,
      .maxImageArrayLayers = HAL_MAX_IMAGE_LAYERS,
      .subPixelPrecisionBits = 8,
      .viewportSubPixelBits = 8,
      .subTexelPrecisionBits = 8,
      .mipmapPrecisionBits = 4,
      .maxDrawIndexedIndexValue = UINT32_MAX,
      .maxDrawIndirectCount = UINT16_MAX,
      .maxSamplerLodBias = 15,
      .maxSamplerAnisotropy = has(gpu, HAL_FEATURE_ANISOTROPY) ? 16 : 1,
      .maxViewports = 1,
      .maxViewportDimensions = {HAL_MAX_IMAGE_SIZE, HAL_MAX_IMAGE_SIZE},
      .viewportBoundsRange = {-2 * HAL_MAX_IMAGE_SIZE, 2 * HAL_MAX_IMAGE_SIZE - 1},
      .maxFramebufferWidth = HAL_MAX_IMAGE_SIZE,
      .maxFramebufferHeight = HAL_MAX_IMAGE_SIZE,
      .maxFramebufferLayers = HAL_MAX_IMAGE_LAYERS,
      .framebufferColorSampleCounts = samples,
      .framebufferDepthSampleCounts = samples,
      .framebufferStencilSampleCounts = samples,
      .framebufferNoAttachmentsSampleCounts = samples,
      .sampledImageColorSampleCounts = samples,
      .sampledImageIntegerSampleCounts = samples,
      .sampledImageDepthSampleCounts = samples,
      .sampledImageStencilSampleCounts = samples,
      .storageImageSampleCounts = VK_SAMPLE_COUNT_1_BIT,
      .pointSizeRange = {1, points ? HAL_MAX_POINT_SIZE : 1},
      .pointSizeGranularity = points ? 0.125f : 0,
      .lineWidthRange = {1, lines ? HAL_MAX_LINE_WIDTH : 1},
      .lineWidthGranularity = lines ? 0.125f : 0,
      .standardSampleLocations = true,
      .minInterpolationOffset = interpolates ? -0.5f : 0,
      .maxInterpolationOffset = interpolates ? 0.4375f : 0,
      .subPixelInterpolationOffsetBits = interpolates ? 4 : 0,
      .maxFragmentDualSrcAttachments = has(gpu, HAL_FEATURE_DUAL_SOURCE_BLEND),
   };
}

static void
describe_identity(VkPhysicalDevice physical, tvk_properties *properties)
{
   const hal_gpu *gpu = &physical->gpu;
   properties->apiVersion = TVK_API_VERSION;
   properties->driverVersion = DRIVER_VERSION;
   properties->vendorID = gpu->pci_vendor;
   properties->deviceID = gpu->pci_device;
   properties->deviceType = gpu->integrated ? VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU
                                            : VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
   snprintf(properties->deviceName, sizeof(properties->deviceName), "%s (Tepui %s%s)", gpu->name,
            gpu->target->name, gpu->simulated ? ", simulated" : "");

   /* Khronos has given Tepui no driver id, so that stays zero, as the conformance version does. */
   snprintf(properties->driverName, sizeof(properties->driverName), "Tepui");
   snprintf(properties->driverInfo, sizeof(properties->driverInfo), "Tepui %s", TEPUI_VERSION);

   util_hasher hasher;
   util_hasher_init(&hasher);
   util_hasher_add_string(&hasher, gpu->path);
   util_hasher_add_number(&hasher, gpu->pci_device);
   memcpy(properties->deviceUUID, util_hasher_finish(&hasher).bytes, VK_UUID_SIZE);
   memcpy(properties->driverUUID, physical->build.bytes, VK_UUID_SIZE);
   memcpy(properties->pipelineCacheUUID, physical->build.bytes, VK_UUID_SIZE);
}

static uint32_t
choose_subgroup_size(VkInstance instance, const hal_gpu *gpu)
{
   const compiler_target *target = gpu->target;
   uint32_t size = instance->options.subgroup_size;
   if (!size)
      return target->subgroup_size;
   if (hal_has_subgroup_size(gpu, size))
      return size;
   tvk_warn(instance, "tepui_subgroup_size: %s has no subgroups of %u", target->name, size);
   instance->options.subgroup_size = 0;
   return target->subgroup_size;
}

static void
describe_shaders(VkPhysicalDevice physical, tvk_properties *properties)
{
   const hal_gpu *gpu = &physical->gpu;
   const compiler_target *target = gpu->target;
   properties->subgroupSize = choose_subgroup_size(physical->instance, gpu);
   properties->minSubgroupSize = target->min_subgroup_size;
   properties->maxSubgroupSize = target->max_subgroup_size;
   properties->maxComputeWorkgroupSubgroups =
      gpu->max_workgroup_subgroups ? gpu->max_workgroup_subgroups
                                   : target->max_workgroup_invocations / target->min_subgroup_size;
   properties->requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT;
   properties->subgroupSupportedStages = SHADER_STAGES;
   properties->subgroupSupportedOperations =
      VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
      VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
      VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT |
      VK_SUBGROUP_FEATURE_CLUSTERED_BIT | VK_SUBGROUP_FEATURE_QUAD_BIT;

   /* Sizes that are tied must offer the same modes, and 64-bit floats offer none. */
   properties->denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
   properties->roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
   properties->shaderSignedZeroInfNanPreserveFloat16 = true;
   properties->shaderSignedZeroInfNanPreserveFloat32 = true;
   properties->shaderDenormPreserveFloat16 = true;
   properties->shaderDenormPreserveFloat32 = has(gpu, HAL_FEATURE_FLOAT32_DENORMALS);
   properties->shaderRoundingModeRTEFloat16 = true;
   properties->shaderRoundingModeRTEFloat32 = true;

   properties->integerDotProduct4x8BitPackedUnsignedAccelerated =
      has(gpu, HAL_FEATURE_FAST_DOT_4X8);
   properties->integerDotProduct4x8BitPackedSignedAccelerated = has(gpu, HAL_FEATURE_FAST_DOT_4X8);
}

/* Shaders read descriptors straight from their sets, so updating one after binding costs nothing.
 */
static void
describe_descriptors(const hal_gpu *gpu, tvk_properties *properties)
{
   const uint32_t descriptors = max_set_descriptors(gpu);
   properties->maxPerSetDescriptors = descriptors;
   properties->robustBufferAccessUpdateAfterBind = true;
   properties->maxUpdateAfterBindDescriptorsInAllPools =
      gpu->addresses[HAL_ZONE_DESCRIPTORS].size ? descriptors : UINT32_MAX;
   properties->maxPerStageDescriptorUpdateAfterBindSamplers = descriptors;
   properties->maxPerStageDescriptorUpdateAfterBindUniformBuffers = descriptors;
   properties->maxPerStageDescriptorUpdateAfterBindStorageBuffers = descriptors;
   properties->maxPerStageDescriptorUpdateAfterBindSampledImages = descriptors;
   properties->maxPerStageDescriptorUpdateAfterBindStorageImages = descriptors;
   properties->maxPerStageDescriptorUpdateAfterBindInputAttachments = descriptors;
   properties->maxPerStageUpdateAfterBindResources = descriptors;
   properties->maxDescriptorSetUpdateAfterBindSamplers = descriptors;
   properties->maxDescriptorSetUpdateAfterBindUniformBuffers = descriptors;
   properties->maxDescriptorSetUpdateAfterBindStorageBuffers = descriptors;
   properties->maxDescriptorSetUpdateAfterBindSampledImages = descriptors;
   properties->maxDescriptorSetUpdateAfterBindStorageImages = descriptors;
   properties->maxDescriptorSetUpdateAfterBindInputAttachments = descriptors;
   properties->maxDescriptorSetUpdateAfterBindUniformBuffersDynamic =
      properties->limits.maxDescriptorSetUniformBuffersDynamic;
   properties->maxDescriptorSetUpdateAfterBindStorageBuffersDynamic =
      properties->limits.maxDescriptorSetStorageBuffersDynamic;
}

void
tvk_init_properties(VkPhysicalDevice physical)
{
   tvk_properties *properties = &physical->properties;
   *properties = (tvk_properties){
      .limits = describe_limits(&physical->gpu),
      .maxMemoryAllocationSize = TVK_MAX_ALLOCATION_SIZE,
      .maxBufferSize = TVK_MAX_ALLOCATION_SIZE,
      .maxTimelineSemaphoreValueDifference = UINT64_MAX,
      .pointClippingBehavior = VK_POINT_CLIPPING_BEHAVIOR_ALL_CLIP_PLANES,
      .maxMultiviewViewCount = 8,
      .maxMultiviewInstanceIndex = INT32_MAX,
      .supportedDepthResolveModes = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
      .supportedStencilResolveModes = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
      .framebufferIntegerColorSampleCounts = physical->gpu.sample_counts,
      .independentResolveNone = true,
      .independentResolve = true,
      .provokingVertexModePerPipeline = true,
      .lineSubPixelPrecisionBits = 4,
   };
   describe_identity(physical, properties);
   describe_shaders(physical, properties);
   describe_descriptors(&physical->gpu, properties);
}
