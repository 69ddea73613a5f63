/* Cache entries, through the Vulkan driver: a file of the disk cache, or a pipeline cache's data.
 *
 * Both name the build that wrote them, so an input is not an entry but a change to a good one. A
 * changed entry must be a miss. Half the inputs mend the checksums to reach what lies behind them;
 * those may give another pipeline, but no bad access.
 */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "fuzz/fuzz.h"
#include "util/hash.h"
#include "vulkan/tvk_api.h"

#define STRUCTURE(name) .sType = VK_STRUCTURE_TYPE_##name
#define MAX_BYTES 4096

enum {
   CHANGE_FILE = 1 << 0,
   CHANGE_MENDS_CHECKSUMS = 1 << 1,
};

/* Bytes to XOR follow. */
typedef struct change {
   uint16_t flags;
   uint16_t size; /* is XORed too */
} change;

/* The start of an entry, in either cache. */
typedef struct entry_header {
   uint32_t checksum, size;
   util_hash key;
} entry_header;

typedef struct bytes {
   size_t size;
   uint8_t data[MAX_BYTES];
} bytes;

/* clang-format off */
static const uint32_t empty_shader[] = {
   0x07230203, 0x00010000, 0, 5, 0,
   0x00020011, 1,                       /* OpCapability Shader */
   0x0003000e, 0, 1,                    /* OpMemoryModel Logical GLSL450 */
   0x0005000f, 5, 1, 0x6e69616d, 0,     /* OpEntryPoint GLCompute %1 "main" */
   0x00060010, 1, 17, 1, 1, 1,          /* OpExecutionMode %1 LocalSize 1 1 1 */
   0x00020013, 2, 0x00030021, 3, 2,     /* %2 = OpTypeVoid, %3 = OpTypeFunction %2 */
   0x00050036, 2, 1, 0, 3,              /* %1 = OpFunction %2 None %3 */
   0x000200f8, 4, 0x000100fd, 0x00010038, /* OpLabel, OpReturn, OpFunctionEnd */
};
/* clang-format on */

static struct {
   char folder[256];
   glob_t entry;
   int entry_fd;
   VkInstance instance;
   VkDevice device;
   VkComputePipelineCreateInfo info;
   bytes good_file, good_data;
} client;

static VkPipelineCache
create_cache(const void *data, size_t size)
{
   const VkPipelineCacheCreateInfo info = {STRUCTURE(PIPELINE_CACHE_CREATE_INFO),
                                           .initialDataSize = size, .pInitialData = data};
   VkPipelineCache cache;
   FUZZ_EXPECT(tvk_CreatePipelineCache(client.device, &info, NULL, &cache) == VK_SUCCESS);
   return cache;
}

/* Returns whether that gave a pipeline, and what the cache then held. */
static bool
create_pipeline(const void *data, size_t size, bytes *after)
{
   VkPipelineCache given = create_cache(data, size), merged = create_cache(NULL, 0);
   VkPipeline pipeline;
   VkResult result =
      tvk_CreateComputePipelines(client.device, given, 1, &client.info, NULL, &pipeline);
   FUZZ_EXPECT(result == (pipeline ? VK_SUCCESS : VK_PIPELINE_COMPILE_REQUIRED));
   tvk_DestroyPipeline(client.device, pipeline, NULL);

   after->size = sizeof(after->data);
   FUZZ_EXPECT(tvk_MergePipelineCaches(client.device, merged, 1, &given) == VK_SUCCESS);
   FUZZ_EXPECT(tvk_GetPipelineCacheData(client.device, merged, &after->size, after->data) >= 0);
   tvk_DestroyPipelineCache(client.device, given, NULL);
   tvk_DestroyPipelineCache(client.device, merged, NULL);
   return result == VK_SUCCESS;
}

static void
open_device(void)
{
   const char *temporary = getenv("TMPDIR");
   snprintf(client.folder, sizeof(client.folder), "%s/tepui-XXXXXX",
            temporary ? temporary : "/tmp");
   FUZZ_EXPECT(mkdtemp(client.folder));
   setenv("TEPUI_CACHE", "1", true);
   setenv("TEPUI_CACHE_DIR", client.folder, true);
   setenv("TEPUI_SIM", FIRST_TARGET, false);

   const VkInstanceCreateInfo instance = {STRUCTURE(INSTANCE_CREATE_INFO)};
   VkPhysicalDevice physical = NULL;
   FUZZ_EXPECT(tvk_CreateInstance(&instance, NULL, &client.instance) == VK_SUCCESS);
   tvk_EnumeratePhysicalDevices(client.instance, &(uint32_t){1}, &physical);
   FUZZ_EXPECT(physical);
   const VkDeviceCreateInfo device = {STRUCTURE(DEVICE_CREATE_INFO)};
   FUZZ_EXPECT(tvk_CreateDevice(physical, &device, NULL, &client.device) == VK_SUCCESS);
}

static void
make_good_entries(void)
{
   client.info = (VkComputePipelineCreateInfo){
      STRUCTURE(COMPUTE_PIPELINE_CREATE_INFO),
      .stage = {STRUCTURE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .pName = "main"}};
   const VkShaderModuleCreateInfo module = {STRUCTURE(SHADER_MODULE_CREATE_INFO),
                                            .codeSize = sizeof(empty_shader),
                                            .pCode = empty_shader};
   const VkPipelineLayoutCreateInfo layout = {STRUCTURE(PIPELINE_LAYOUT_CREATE_INFO)};
   FUZZ_EXPECT(!tvk_CreateShaderModule(client.device, &module, NULL, &client.info.stage.module));
   FUZZ_EXPECT(!tvk_CreatePipelineLayout(client.device, &layout, NULL, &client.info.layout));
   FUZZ_EXPECT(create_pipeline(NULL, 0, &client.good_data));
   client.info.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;

   char pattern[sizeof(client.folder) + 16];
   snprintf(pattern, sizeof(pattern), "%s/[0-9a-f]*", client.folder);
   FUZZ_EXPECT(glob(pattern, 0, NULL, &client.entry) == 0);
   client.entry_fd = open(client.entry.gl_pathv[0], O_RDWR | O_CLOEXEC);
   ssize_t size = read(client.entry_fd, client.good_file.data, MAX_BYTES);
   FUZZ_EXPECT(size > 0 && size < MAX_BYTES);
   client.good_file.size = (size_t)size;
}

static void
mend_file(bytes *file)
{
   if (file->size < sizeof(entry_header))
      return;
   uint32_t sum = (uint32_t)crc32_z(0, file->data + sizeof(sum), file->size - sizeof(sum));
   memcpy(file->data, &sum, sizeof(sum));
}

static void
mend_data(bytes *all)
{
   entry_header header;
   for (size_t at = sizeof(VkPipelineCacheHeaderVersionOne); at + sizeof(header) <= all->size;
        at += sizeof(header) + header.size) {
      memcpy(&header, all->data + at, sizeof(header));
      if (header.size > all->size - at - sizeof(header))
         return;
      uLong sum = crc32_z(header.size, header.key.bytes, sizeof(header.key.bytes));
      header.checksum = (uint32_t)crc32_z(sum, all->data + at + sizeof(header), header.size);
      memcpy(all->data + at, &header, sizeof(header));
   }
}

static bool
same_bytes(const bytes *a, const bytes *b)
{
   return a->size == b->size && memcmp(a->data, b->data, a->size) == 0;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   if (!client.device) {
      open_device();
      make_good_entries();
   }
   change how;
   if (size < sizeof(how))
      return 0;
   memcpy(&how, data, sizeof(how));

   bool on_disk = how.flags & CHANGE_FILE, mended = how.flags & CHANGE_MENDS_CHECKSUMS;
   const bytes *good = on_disk ? &client.good_file : &client.good_data;
   bytes changed = *good, after;
   changed.size = (good->size ^ how.size) % MAX_BYTES;
   for (size_t i = 0; i < MIN2(size - sizeof(how), changed.size); i++)
      changed.data[i] ^= data[sizeof(how) + i];
   if (mended)
      (on_disk ? mend_file : mend_data)(&changed);

   size_t file_size = on_disk ? changed.size : 0, data_size = on_disk ? 0 : changed.size;
   FUZZ_EXPECT(pwrite(client.entry_fd, changed.data, file_size, 0) == (ssize_t)file_size);
   FUZZ_EXPECT(ftruncate(client.entry_fd, (off_t)file_size) == 0);
   bool hit =
      create_pipeline(util_memdup(&fuzz_job()->arena, changed.data, data_size), data_size, &after);

   FUZZ_EXPECT(hit || !same_bytes(&changed, good));
   FUZZ_EXPECT(!hit || mended || same_bytes(&after, &client.good_data));
   return 0;
}
