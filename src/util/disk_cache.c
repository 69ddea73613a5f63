/* Each entry is a file named by the hash of its build and key. Writers take turns by locking the
 * file `size`, which holds the folder's total; readers take no lock.
 */
#include "util/disk_cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define MAX_ENTRY_BYTES ((size_t)256 << 20)
#define DISK_BLOCK_BYTES 4096
#define LOCK_ATTEMPTS 100
#define LOCK_RETRY_MICROSECONDS 200
#define TOTAL_FILE "size"
#define INCOMING_FILE "incoming"

struct util_disk_cache {
   util_hash build;
   uint64_t max_bytes;
   char folder[PATH_MAX];
};

/* A zlib stream follows. */
typedef struct entry_header {
   uint32_t checksum; /* CRC-32 of the rest of the file */
   uint32_t size;     /* once inflated */
   util_hash name;
} entry_header;

typedef struct entry_file {
   char name[UTIL_HASH_TEXT_SIZE];
   struct timespec used;
   uint64_t bytes;
} entry_file;

bool
util_caches_enabled(void)
{
   const char *setting = getenv("TEPUI_CACHE");
   return !setting || strcmp(setting, "0") != 0;
}

static bool
find_default_folder(char folder[PATH_MAX])
{
   static const char *const places[][2] = {
      {"TEPUI_CACHE_DIR", ""},
      {"XDG_CACHE_HOME", "/tepui"},
      {"HOME", "/.cache/tepui"},
   };
   for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
      const char *base = secure_getenv(places[i][0]);
      if (base && base[0])
         return snprintf(folder, PATH_MAX, "%s%s", base, places[i][1]) < PATH_MAX;
   }
   return false;
}

util_disk_cache *
util_disk_cache_open(const char *folder, const util_hash *build, uint64_t max_bytes)
{
   util_disk_cache *cache = malloc(sizeof(*cache));
   if (!cache)
      return NULL;
   cache->build = *build;
   cache->max_bytes = max_bytes;
   if (folder ? snprintf(cache->folder, PATH_MAX, "%s", folder) < PATH_MAX
              : find_default_folder(cache->folder))
      return cache;
   free(cache);
   return NULL;
}

void
util_disk_cache_close(util_disk_cache *cache)
{
   free(cache);
}

static util_hash
entry_name(const util_disk_cache *cache, const util_hash *key)
{
   const util_hash parts[] = {cache->build, *key};
   return util_hash_data(parts, sizeof(parts));
}

static uint32_t
entry_checksum(const uint8_t *file, size_t file_size)
{
   return (uint32_t)crc32_z(0, file + sizeof(uint32_t), file_size - sizeof(uint32_t));
}

static void *
unpack_entry(const uint8_t *file, size_t file_size, const util_hash *name, util_arena *arena,
             size_t *size)
{
   entry_header header;
   memcpy(&header, file, sizeof(header));
   if (header.checksum != entry_checksum(file, file_size) || !util_hash_equal(&header.name, name) ||
       header.size > MAX_ENTRY_BYTES)
      return NULL;

   uLongf inflated = header.size;
   uint8_t *data = util_alloc(arena, header.size);
   if (uncompress(data, &inflated, file + sizeof(header), file_size - sizeof(header)) != Z_OK ||
       inflated != header.size)
      return NULL;
   *size = header.size;
   return data;
}

void *
util_disk_cache_get(const util_disk_cache *cache, const util_hash *key, util_arena *arena,
                    size_t *size)
{
   util_hash name = entry_name(cache, key);
   char text[UTIL_HASH_TEXT_SIZE], path[PATH_MAX + UTIL_HASH_TEXT_SIZE];
   util_hash_format(&name, text);
   snprintf(path, sizeof(path), "%s/%s", cache->folder, text);

   /* The arena may fail the job, so no file is open while it is used. */
   struct stat status;
   if (stat(path, &status) != 0 || (size_t)status.st_size <= sizeof(entry_header) ||
       (size_t)status.st_size > 2 * MAX_ENTRY_BYTES)
      return NULL;
   size_t file_size = (size_t)status.st_size;
   uint8_t *file = util_alloc(arena, file_size);

   int fd = open(path, O_RDONLY | O_CLOEXEC);
   if (fd < 0)
      return NULL;
   bool whole = read(fd, file, file_size) == status.st_size;
   futimens(fd, NULL);
   close(fd);
   return whole ? unpack_entry(file, file_size, &name, arena, size) : NULL;
}

static int
open_or_make_folder(const char *folder)
{
   int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
   if (fd >= 0 || errno != ENOENT)
      return fd;

   char path[PATH_MAX];
   for (size_t i = 0; folder[i]; i++) {
      path[i] = folder[i];
      path[i + 1] = '\0';
      if (folder[i + 1] == '/' || folder[i + 1] == '\0')
         mkdir(path, 0700);
   }
   return open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* The folder may hold the user's own files too, and those are never counted or removed. */
static bool
is_entry_name(const char *name)
{
   size_t digits = strspn(name, "0123456789abcdef");
   return digits == UTIL_HASH_TEXT_SIZE - 1 && name[digits] == '\0';
}

static size_t
list_entries(DIR *listing, entry_file **files)
{
   size_t count = 0, capacity = 0;
   for (struct dirent *item; (item = readdir(listing));) {
      struct stat status;
      if (!is_entry_name(item->d_name) ||
          fstatat(dirfd(listing), item->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
         continue;
      if (count == capacity) {
         capacity = MAX2(capacity * 2, 256);
         entry_file *grown = realloc(*files, capacity * sizeof(*grown));
         if (!grown)
            break;
         *files = grown;
      }
      entry_file *file = &(*files)[count++];
      memcpy(file->name, item->d_name, sizeof(file->name));
      file->used = status.st_mtim;
      file->bytes = util_align((uint64_t)status.st_size, DISK_BLOCK_BYTES);
   }
   return count;
}

static int
compare_newest_first(const void *left, const void *right)
{
   const struct timespec *a = &((const entry_file *)left)->used;
   const struct timespec *b = &((const entry_file *)right)->used;
   if (a->tv_sec != b->tv_sec)
      return a->tv_sec > b->tv_sec ? -1 : 1;
   return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

/* Keeps the newest entries that fit the budget, and returns their size. */
static uint64_t
trim_folder(const char *folder, uint64_t budget)
{
   DIR *listing = opendir(folder);
   if (!listing)
      return 0;

   entry_file *files = NULL;
   size_t count = list_entries(listing, &files);
   if (count)
      qsort(files, count, sizeof(*files), compare_newest_first);

   uint64_t total = 0;
   for (size_t i = 0; i < count; i++) {
      if (total + files[i].bytes <= budget)
         total += files[i].bytes;
      else
         unlinkat(dirfd(listing), files[i].name, 0);
   }
   free(files);
   closedir(listing);
   return total;
}

/* Trimming leaves a quarter of the limit free, so that few writes pay for listing the folder. */
static bool
make_room(const util_disk_cache *cache, int total_fd, uint64_t bytes)
{
   uint64_t total;
   uint64_t limit = cache->max_bytes - bytes;
   if (pread(total_fd, &total, sizeof(total), 0) != sizeof(total) || total > limit)
      total = trim_folder(cache->folder, limit - limit / 4);
   total += bytes;
   return pwrite(total_fd, &total, sizeof(total), 0) == sizeof(total);
}

static void
publish_file(int folder_fd, const util_hash *name, const uint8_t *file, size_t size)
{
   /* What has that name may be anything, even a pipe that would never open. */
   unlinkat(folder_fd, INCOMING_FILE, 0);
   int fd = openat(folder_fd, INCOMING_FILE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
   if (fd < 0)
      return;
   bool written = write(fd, file, size) == (ssize_t)size;

   char text[UTIL_HASH_TEXT_SIZE];
   util_hash_format(name, text);
   if (close(fd) != 0 || !written || renameat(folder_fd, INCOMING_FILE, folder_fd, text) != 0)
      unlinkat(folder_fd, INCOMING_FILE, 0);
}

/* Gives up after a while: the writer that holds the lock may have been stopped. */
static bool
take_turn(int total_fd)
{
   for (unsigned attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
      if (flock(total_fd, LOCK_EX | LOCK_NB) == 0)
         return true;
      if (errno != EWOULDBLOCK)
         break;
      usleep(LOCK_RETRY_MICROSECONDS);
   }
   return false;
}

static void
store_file(const util_disk_cache *cache, const util_hash *name, const uint8_t *file, size_t size)
{
   uint64_t bytes = util_align(size, DISK_BLOCK_BYTES);
   int folder_fd = bytes <= cache->max_bytes ? open_or_make_folder(cache->folder) : -1;
   if (folder_fd < 0)
      return;

   int total_fd = openat(folder_fd, TOTAL_FILE, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
   if (total_fd >= 0) {
      if (take_turn(total_fd) && make_room(cache, total_fd, bytes))
         publish_file(folder_fd, name, file, size);
      close(total_fd);
   }
   close(folder_fd);
}

void
util_disk_cache_put(const util_disk_cache *cache, const util_hash *key, const void *data,
                    size_t size)
{
   if (size > MAX_ENTRY_BYTES)
      return;

   entry_header header = {.size = (uint32_t)size, .name = entry_name(cache, key)};
   uLongf packed_size = compressBound(size);
   uint8_t *file = malloc(sizeof(header) + packed_size);
   if (file && compress2(file + sizeof(header), &packed_size, data, size, Z_BEST_SPEED) == Z_OK) {
      size_t file_size = sizeof(header) + packed_size;
      memcpy(file, &header, sizeof(header));
      header.checksum = entry_checksum(file, file_size);
      memcpy(file, &header, sizeof(header));
      store_file(cache, &header.name, file, file_size);
   }
   free(file);
}
