/* Pipeline caches, and the way to the disk cache behind them. Both map a key to a pipeline's
 * binaries, packed in a row. An entry never changes, and stays until its cache is destroyed.
 */
#include <zlib.h>

#include "compiler/compiler_pack.h"
#include "hal/hal_request.h"
#include "vulkan/tvk_pipeline.h"

/* This and the bytes after it are an entry in vkGetPipelineCacheData's output. */
typedef struct entry_header {
   uint32_t checksum; /* CRC-32 of the rest */
   uint32_t size;
   util_hash key;
} entry_header;

typedef struct cache_entry {
   struct cache_entry *next; /* in its bucket */
   entry_header header;
   uint8_t data[];
} cache_entry;

struct VkPipelineCache_T {
   VkAllocationCallbacks allocator;
   pthread_mutex_t lock;
   cache_entry **buckets;
   uint32_t num_buckets, num_entries;
};

static util_hash
hash_module(VkShaderModule module)
{
   pthread_mutex_lock(&module->hash_lock);
   if (!module->hashed)
      module->hash = util_hash_data(module->words, module->size);
   module->hashed = true;
   pthread_mutex_unlock(&module->hash_lock);
   return module->hash;
}

util_hash
tvk_cache_key(VkDevice device, const tvk_pipeline_info *info, const compiler_request *request)
{
   util_hash modules[TVK_MAX_STAGES];
   for (uint32_t i = 0; i < request->num_stages; i++)
      modules[i] = hash_module(info->stages[i]->module);
   return hal_request_key(&device->hal->gpu, request, modules);
}

static cache_entry **
bucket_of(VkPipelineCache cache, const util_hash *key)
{
   uint32_t bits;
   memcpy(&bits, key->bytes, sizeof(bits));
   return &cache->buckets[bits & (cache->num_buckets - 1)];
}

static const cache_entry *
find_entry(VkPipelineCache cache, const util_hash *key)
{
   const cache_entry *entry = cache->num_buckets ? *bucket_of(cache, key) : NULL;
   while (entry && !util_hash_equal(&entry->header.key, key))
      entry = entry->next;
   return entry;
}

static void
link_entry(VkPipelineCache cache, cache_entry *entry)
{
   cache_entry **bucket = bucket_of(cache, &entry->header.key);
   entry->next = *bucket;
   *bucket = entry;
}

static bool
grow_table(VkPipelineCache cache)
{
   cache_entry **old = cache->buckets;
   uint32_t old_count = cache->num_buckets, count = MAX2(old_count * 2, 64);
   void *buckets = tvk_zalloc(&cache->allocator, count * sizeof(cache_entry *),
                              VK_SYSTEM_ALLOCATION_SCOPE_CACHE);
   if (!buckets)
      return false;

   cache->buckets = (cache_entry **)buckets;
   cache->num_buckets = count;
   for (uint32_t i = 0; i < old_count; i++) {
      for (cache_entry *entry = old[i], *next; entry; entry = next) {
         next = entry->next;
         link_entry(cache, entry);
      }
   }
   tvk_free(&cache->allocator, (void *)old);
   return true;
}

static uint32_t
entry_checksum(const entry_header *header, const uint8_t *data)
{
   uLong sum = crc32_z(header->size, header->key.bytes, sizeof(header->key.bytes));
   return (uint32_t)crc32_z(sum, data, header->size);
}

/* A cache need not keep what it is given, so running out of memory here is no failure. */
static void
add_entry(VkPipelineCache cache, const util_hash *key, const uint8_t *data, size_t size)
{
   pthread_mutex_lock(&cache->lock);
   cache_entry *entry = NULL;
   if (size <= UINT32_MAX && !find_entry(cache, key) &&
       (cache->num_entries < cache->num_buckets || grow_table(cache)))
      entry = tvk_alloc(&cache->allocator, sizeof(*entry) + size, VK_SYSTEM_ALLOCATION_SCOPE_CACHE);
   if (entry) {
      entry->header = (entry_header){.size = (uint32_t)size, .key = *key};
      memcpy(entry->data, data, size);
      link_entry(cache, entry);
      cache->num_entries++;
   }
   pthread_mutex_unlock(&cache->lock);
}

tvk_cache_hit
tvk_cache_load(VkDevice device, VkPipelineCache cache, util_job *job, const util_hash *key,
               compiler_binary *binaries, uint32_t count)
{
   if (cache) {
      pthread_mutex_lock(&cache->lock);
      const cache_entry *entry = find_entry(cache, key);
      pthread_mutex_unlock(&cache->lock);
      if (entry && compiler_unpack(entry->data, entry->header.size, binaries, count))
         return TVK_CACHE_HIT_APPLICATION;
   }

   size_t size;
   const uint8_t *data =
      device->disk_cache ? util_disk_cache_get(device->disk_cache, key, &job->arena, &size) : NULL;
   if (!data || !compiler_unpack(data, size, binaries, count))
      return TVK_CACHE_MISS;
   if (cache)
      add_entry(cache, key, data, size);
   return TVK_CACHE_HIT_DISK;
}

void
tvk_cache_store(VkDevice device, VkPipelineCache cache, util_job *job, const util_hash *key,
                const compiler_binary *binaries, uint32_t count)
{
   size_t size;
   const uint8_t *data = compiler_pack(&job->arena, binaries, count, &size);
   if (cache)
      add_entry(cache, key, data, size);
   if (device->disk_cache)
      util_disk_cache_put(device->disk_cache, key, data, size);
}

static VkPipelineCacheHeaderVersionOne
data_header(VkDevice device)
{
   const tvk_properties *properties = &device->physical->properties;
   VkPipelineCacheHeaderVersionOne header = {
      .headerSize = sizeof(header),
      .headerVersion = VK_PIPELINE_CACHE_HEADER_VERSION_ONE,
      .vendorID = properties->vendorID,
      .deviceID = properties->deviceID,
   };
   memcpy(header.pipelineCacheUUID, properties->pipelineCacheUUID, VK_UUID_SIZE);
   return header;
}

/* Takes the entries before the first that is damaged, and none from another build. */
static void
import_data(VkDevice device, VkPipelineCache cache, const uint8_t *data, size_t size)
{
   VkPipelineCacheHeaderVersionOne expected = data_header(device);
   if (size < sizeof(expected) || memcmp(data, &expected, sizeof(expected)) != 0)
      return;

   entry_header header;
   for (size_t at = sizeof(expected); size - at >= sizeof(header); at += header.size) {
      memcpy(&header, data + at, sizeof(header));
      at += sizeof(header);
      if (header.size > size - at || header.checksum != entry_checksum(&header, data + at))
         return;
      add_entry(cache, &header.key, data + at, header.size);
   }
}

VkResult
tvk_CreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo *info,
                        const VkAllocationCallbacks *allocator, VkPipelineCache *out)
{
   VkPipelineCache cache = tvk_new_object(device, allocator, sizeof(*cache));
   if (!cache)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   cache->allocator = *tvk_allocator(device, allocator);
   pthread_mutex_init(&cache->lock, NULL);
   if (device->caching)
      import_data(device, cache, info->pInitialData, info->initialDataSize);
   *out = cache;
   return VK_SUCCESS;
}

void
tvk_DestroyPipelineCache(VkDevice device, VkPipelineCache cache,
                         const VkAllocationCallbacks *allocator)
{
   if (!cache)
      return;
   for (uint32_t i = 0; i < cache->num_buckets; i++) {
      for (cache_entry *entry = cache->buckets[i], *next; entry; entry = next) {
         next = entry->next;
         tvk_free(&cache->allocator, entry);
      }
   }
   tvk_free(&cache->allocator, (void *)cache->buckets);
   pthread_mutex_destroy(&cache->lock);
   tvk_free_object(device, allocator, cache);
}

static void
export_entry(const cache_entry *entry, uint8_t *out)
{
   entry_header header = entry->header;
   header.checksum = entry_checksum(&header, entry->data);
   memcpy(mempcpy(out, &header, sizeof(header)), entry->data, header.size);
}

VkResult
tvk_GetPipelineCacheData(VkDevice device, VkPipelineCache cache, size_t *size, void *data)
{
   VkPipelineCacheHeaderVersionOne header = data_header(device);
   size_t room = data ? *size : SIZE_MAX;
   *size = 0;
   if (room < sizeof(header))
      return VK_INCOMPLETE;
   if (data)
      memcpy(data, &header, sizeof(header));
   *size = sizeof(header);

   VkResult result = VK_SUCCESS;
   pthread_mutex_lock(&cache->lock);
   for (uint32_t i = 0; i < cache->num_buckets; i++) {
      for (const cache_entry *entry = cache->buckets[i]; entry; entry = entry->next) {
         size_t bytes = sizeof(entry_header) + entry->header.size;
         if (bytes > room - *size) {
            result = VK_INCOMPLETE;
            continue;
         }
         if (data)
            export_entry(entry, (uint8_t *)data + *size);
         *size += bytes;
      }
   }
   pthread_mutex_unlock(&cache->lock);
   return result;
}

VkResult
tvk_MergePipelineCaches(VkDevice device, VkPipelineCache cache, uint32_t count,
                        const VkPipelineCache *sources)
{
   for (uint32_t s = 0; s < count; s++) {
      VkPipelineCache source = sources[s];
      pthread_mutex_lock(&source->lock);
      for (uint32_t i = 0; i < source->num_buckets; i++) {
         for (const cache_entry *entry = source->buckets[i]; entry; entry = entry->next)
            add_entry(cache, &entry->header.key, entry->data, entry->header.size);
      }
      pthread_mutex_unlock(&source->lock);
   }
   return VK_SUCCESS;
}
