"""What the driver advertises, against what Vulkan 1.2 demands and what the manual says."""

import pathlib
import sys
import unittest

import support

sys.path.insert(0, str(pathlib.Path(__file__).parent))
import capabilities  # noqa: E402

FEATURES = """
    robustBufferAccess multiview shaderDrawParameters subgroupBroadcastDynamicId
    imagelessFramebuffer uniformBufferStandardLayout shaderSubgroupExtendedTypes
    separateDepthStencilLayouts hostQueryReset timelineSemaphore
""".split()

# That descriptorIndexing promises.
INDEXING_FEATURES = """
    shaderSampledImageArrayDynamicIndexing shaderStorageBufferArrayDynamicIndexing
    shaderUniformTexelBufferArrayDynamicIndexing shaderStorageTexelBufferArrayDynamicIndexing
    shaderSampledImageArrayNonUniformIndexing shaderStorageBufferArrayNonUniformIndexing
    shaderUniformTexelBufferArrayNonUniformIndexing descriptorBindingSampledImageUpdateAfterBind
    descriptorBindingStorageImageUpdateAfterBind descriptorBindingStorageBufferUpdateAfterBind
    descriptorBindingUniformTexelBufferUpdateAfterBind descriptorBindingPartiallyBound
    descriptorBindingStorageTexelBufferUpdateAfterBind descriptorBindingUpdateUnusedWhilePending
    runtimeDescriptorArray
""".split()

# The uses are the letters of docs/vulkan-support.md.
FORMATS = {
    "SF": "B4G4R4A4_UNORM_PACK16 E5B9G9R9_UFLOAT_PACK32",
    "SFt": "B10G11R11_UFLOAT_PACK32",
    "SFCB": "R5G6B5_UNORM_PACK16 A1R5G5B5_UNORM_PACK16 R8G8B8A8_SRGB B8G8R8A8_SRGB"
            " A8B8G8R8_SRGB_PACK32",
    "SFCBvt": "R8_UNORM R8G8_UNORM B8G8R8A8_UNORM A2B10G10R10_UNORM_PACK32 R16_SFLOAT"
              " R16G16_SFLOAT",
    "SFvt": "R8_SNORM R8G8_SNORM",
    "SCvt": "R8_UINT R8_SINT R8G8_UINT R8G8_SINT R16_UINT R16_SINT R16G16_UINT R16G16_SINT",
    "SCt": "A2B10G10R10_UINT_PACK32",
    "SFCBWvtw": "R8G8B8A8_UNORM R16G16B16A16_SFLOAT",
    "SFCBvtw": "A8B8G8R8_UNORM_PACK32",
    "SFWvtw": "R8G8B8A8_SNORM",
    "SFvtw": "A8B8G8R8_SNORM_PACK32",
    "SCvtw": "A8B8G8R8_UINT_PACK32 A8B8G8R8_SINT_PACK32",
    "SCWvtw": "R8G8B8A8_UINT R8G8B8A8_SINT R16G16B16A16_UINT R16G16B16A16_SINT R32_SFLOAT"
              " R32G32_UINT R32G32_SINT R32G32_SFLOAT R32G32B32A32_UINT R32G32B32A32_SINT"
              " R32G32B32A32_SFLOAT",
    "SCWAvtwa": "R32_UINT R32_SINT",
    "v": "R16_UNORM R16_SNORM R16G16_UNORM R16G16_SNORM R16G16B16A16_UNORM R16G16B16A16_SNORM"
         " R32G32B32_UINT R32G32B32_SINT R32G32B32_SFLOAT",
    "SD": "D16_UNORM D32_SFLOAT",
    "D": "D32_SFLOAT_S8_UINT",  # or else D24_UNORM_S8_UINT, which no GPU here offers
}

LEAST_LIMITS = {
    "maxImageDimension2D": 4096, "maxImageDimension3D": 256, "maxImageArrayLayers": 256,
    "maxTexelBufferElements": 65536, "maxSamplerAllocationCount": 4000,
    "maxVertexInputAttributes": 16, "maxVertexInputBindings": 16, "maxVertexOutputComponents": 64,
    "maxFragmentInputComponents": 64, "maxFragmentOutputAttachments": 4, "maxColorAttachments": 4,
    "maxComputeSharedMemorySize": 16384, "maxComputeWorkGroupInvocations": 128,
    "maxFramebufferLayers": 256, "maxSamplerLodBias": 2, "maxDescriptorSetUniformBuffersDynamic": 8,
}


class CapabilitiesTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        env = support.clean_environment() | support.preload_environment()
        env["ASAN_OPTIONS"] = "detect_leaks=0:exitcode=99"
        cls.gpus = {t: capabilities.ask(support.BUILD, t, env) for t in support.targets()}

    def test_mandatory_features_are_offered(self):
        for target, gpu in self.gpus.items():
            wanted = {*FEATURES, "descriptorIndexing", *INDEXING_FEATURES, "textureCompressionBC"}
            self.assertEqual(wanted - gpu.features, set(), target)

    def test_mandatory_formats_have_their_uses(self):
        lacking = [(target, name, uses) for target, gpu in self.gpus.items()
                   for uses, names in FORMATS.items() for name in names.split()
                   if not set(uses) <= set(gpu.uses(name))]
        self.assertEqual(lacking, [])

    def test_limits_reach_vulkans_least(self):
        for target, gpu in self.gpus.items():
            for name, least in LEAST_LIMITS.items():
                self.assertGreaterEqual(gpu.limits[name], least, (target, name))

    @unittest.skipUnless(len(support.targets()) == 4, "built without some vendor")
    def test_the_manual_says_what_the_driver_does(self):
        manual = (support.ROOT / "docs" / "vulkan-support.md").read_text()
        self.assertEqual(manual.splitlines(), capabilities.page(self.gpus).splitlines(),
                         "run: bin/vulkan-support build > docs/vulkan-support.md")
