#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/test.h"
#include "harness/test_folder.h"
#include "util/disk_cache.h"

#define BLOCK UINT64_C(4096)

static util_hash
key(unsigned number)
{
   return util_hash_data(&number, sizeof(number));
}

static util_disk_cache *
open_cache(const char *folder, unsigned build, uint64_t max_bytes)
{
   util_hash id = key(build);
   return util_disk_cache_open(folder, &id, max_bytes);
}

static void
put(util_disk_cache *cache, unsigned number, const char *text)
{
   util_hash name = key(number);
   util_disk_cache_put(cache, &name, text, strlen(text) + 1);
}

static const char *
get(util_disk_cache *cache, unsigned number)
{
   util_hash name = key(number);
   size_t size;
   const char *text = util_disk_cache_get(cache, &name, &test_job()->arena, &size);
   EXPECT(!text || size == strlen(text) + 1);
   return text ? text : "miss";
}

/* Returns how many entries there are, and copies the paths of the first two. */
static size_t
list_entries(const char *folder, const char *paths[2])
{
   glob_t found = {0};
   glob(test_folder_path(folder, "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]*"), 0, NULL, &found);
   size_t count = found.gl_pathc;
   for (size_t i = 0; i < MIN2(count, 2); i++)
      paths[i] = util_memdup(&test_job()->arena, found.gl_pathv[i], strlen(found.gl_pathv[i]) + 1);
   globfree(&found);
   return count;
}

TEST(disk_cache, an_entry_is_found_by_its_own_build_only)
{
   const char *parent = test_folder_create(), *folder = test_folder_path(parent, "not/made/yet");
   util_disk_cache *writer = open_cache(folder, 1, 1 << 20);
   util_disk_cache *reader = open_cache(folder, 1, 1 << 20),
                   *other = open_cache(folder, 2, 1 << 20);
   EXPECT_STRING(get(reader, 7), "miss");
   put(writer, 7, "seven");
   EXPECT_STRING(get(reader, 7), "seven");
   EXPECT_STRING(get(reader, 8), "miss");
   EXPECT_STRING(get(other, 7), "miss");
   util_disk_cache_close(writer);
   util_disk_cache_close(reader);
   util_disk_cache_close(other);
   test_folder_remove(parent);
}

TEST(disk_cache, any_changed_byte_or_cut_is_a_miss_until_it_is_written_again)
{
   const char *folder = test_folder_create(), *paths[2] = {"", ""};
   util_disk_cache *cache = open_cache(folder, 1, 1 << 20);
   put(cache, 1, "some compiled code");
   EXPECT_EQ(list_entries(folder, paths), 1);

   int fd = open(paths[0], O_RDWR);
   uint8_t bytes[256];
   ssize_t size = read(fd, bytes, sizeof(bytes));
   for (ssize_t i = 0; i < size; i++) {
      EXPECT_EQ(pwrite(fd, &(uint8_t){bytes[i] ^ 0x10}, 1, i), 1);
      EXPECT_STRING(get(cache, 1), "miss");
      EXPECT_EQ(pwrite(fd, &bytes[i], 1, i), 1);
   }
   EXPECT_STRING(get(cache, 1), "some compiled code");
   while (size--) {
      EXPECT_EQ(ftruncate(fd, size), 0);
      EXPECT_STRING(get(cache, 1), "miss");
   }
   close(fd);

   put(cache, 1, "some compiled code");
   EXPECT_STRING(get(cache, 1), "some compiled code");
   util_disk_cache_close(cache);
   test_folder_remove(folder);
}

TEST(disk_cache, an_entry_under_another_name_is_a_miss)
{
   const char *folder = test_folder_create(), *paths[2] = {"", ""};
   util_disk_cache *cache = open_cache(folder, 1, 1 << 20);
   put(cache, 1, "one");
   put(cache, 2, "two");
   EXPECT_EQ(list_entries(folder, paths), 2);
   EXPECT_EQ(rename(paths[0], paths[1]), 0);
   EXPECT_STRING(get(cache, 1), "miss");
   EXPECT_STRING(get(cache, 2), "miss");
   util_disk_cache_close(cache);
   test_folder_remove(folder);
}

TEST(disk_cache, the_limit_removes_the_least_recently_used_and_no_other_file)
{
   const char *folder = test_folder_create(), *paths[2];
   test_folder_write(folder, "notes.txt", "mine");
   util_disk_cache *cache = open_cache(folder, 1, 8 * BLOCK);
   for (unsigned i = 0; i < 20; i++) {
      put(cache, i, "code");
      usleep(11000); /* file times move in ticks of up to 10 ms */
      EXPECT_STRING(get(cache, 0), "code");
      EXPECT(list_entries(folder, paths) <= 8);
   }
   EXPECT_STRING(get(cache, 1), "miss");
   EXPECT_STRING(get(cache, 18), "code");
   EXPECT_STRING(get(cache, 19), "code");
   EXPECT_EQ(access(test_folder_path(folder, "notes.txt"), F_OK), 0);
   util_disk_cache_close(cache);
   test_folder_remove(folder);
}

TEST(disk_cache, a_folder_that_cannot_be_made_holds_nothing)
{
   const char *parent = test_folder_create();
   test_folder_write(parent, "file", "");
   util_disk_cache *cache = open_cache(test_folder_path(parent, "file/cache"), 1, 1 << 20);
   put(cache, 1, "one");
   EXPECT_STRING(get(cache, 1), "miss");
   util_disk_cache_close(cache);
   test_folder_remove(parent);
}
