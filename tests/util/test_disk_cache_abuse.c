/* The disk cache with writers that are killed, a disk that fills, and other processes. A reader
 * gets the right bytes or a miss, and the next writer succeeds.
 */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/test.h"
#include "harness/test_folder.h"
#include "util/disk_cache.h"
#include "util/random.h"

#define BLOCK 4096
#define LIMIT (UINT64_C(16) * BLOCK)

/* ---- The linker wraps each call that changes the folder ---- */

typedef enum mishap {
   MISHAP_KILL,
   MISHAP_FULL_DISK
} mishap;

static struct {
   mishap kind;
   unsigned first_step, steps; /* from 1; with 0 nothing happens */
} plan;

static bool
step_fails(void)
{
   if (!plan.first_step || ++plan.steps < plan.first_step)
      return false;
   if (plan.kind == MISHAP_KILL)
      raise(SIGKILL);
   errno = ENOSPC;
   return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names */
#define WRAP(type, name, ...)                                                                      \
   type __real_##name(__VA_ARGS__);                                                                \
   type __wrap_##name(__VA_ARGS__);                                                                \
   type __wrap_##name(__VA_ARGS__)

WRAP(int, openat64, int folder, const char *name, int flags, mode_t mode)
{
   return step_fails() ? -1 : __real_openat64(folder, name, flags, mode);
}

WRAP(ssize_t, pwrite64, int fd, const void *data, size_t size, off_t offset)
{
   return step_fails() ? -1 : __real_pwrite64(fd, data, size, offset);
}

/* There is a step in the middle too. */
WRAP(ssize_t, write, int fd, const char *data, size_t size)
{
   ssize_t half = step_fails() ? -1 : __real_write(fd, data, size / 2);
   if (half < 0 || step_fails())
      return half;
   return half + __real_write(fd, data + half, size - (size_t)half);
}

WRAP(int, renameat, int from_folder, const char *from, int to_folder, const char *to)
{
   return step_fails() ? -1 : __real_renameat(from_folder, from, to_folder, to);
}

WRAP(int, unlinkat, int folder, const char *name, int flags)
{
   if (plan.kind == MISHAP_KILL)
      step_fails();
   return __real_unlinkat(folder, name, flags);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

/* ---- Entries: bytes that follow from a number, and take two blocks ---- */

typedef struct entry {
   util_hash key;
   uint8_t bytes[6000];
} entry;

static entry
make_entry(unsigned number)
{
   entry made = {util_hash_data(&number, sizeof(number))};
   util_random random = {number};
   for (size_t i = 0; i < sizeof(made.bytes); i++)
      made.bytes[i] = (uint8_t)util_random_below(&random, 256);
   return made;
}

static void
put(const util_disk_cache *cache, unsigned number)
{
   entry made = make_entry(number);
   util_disk_cache_put(cache, &made.key, made.bytes, sizeof(made.bytes));
}

typedef enum lookup {
   MISS,
   HIT,
   WRONG
} lookup;

static lookup
get(const util_disk_cache *cache, unsigned number)
{
   entry made = make_entry(number);
   size_t size;
   const void *data = util_disk_cache_get(cache, &made.key, &test_job()->arena, &size);
   if (!data)
      return MISS;
   return size == sizeof(made.bytes) && memcmp(data, made.bytes, size) == 0 ? HIT : WRONG;
}

static util_disk_cache *
open_cache(const char *folder)
{
   return util_disk_cache_open(folder, &(util_hash){0}, LIMIT);
}

/* Checks that the entries are whole and within the limit. */
static void
check_and_remove(util_disk_cache *cache, const char *folder, unsigned num_keys)
{
   size_t hits = 0;
   for (unsigned i = 0; i < num_keys; i++) {
      EXPECT(get(cache, i) != WRONG);
      hits += get(cache, i) == HIT;
   }
   glob_t found = {0};
   glob(test_folder_path(folder, "[0-9a-f]*"), 0, NULL, &found);
   size_t files = found.gl_pathc;
   globfree(&found);
   EXPECT_EQ(files, hits);
   EXPECT(hits > 0 && hits * 2 * BLOCK <= LIMIT);
   util_disk_cache_close(cache);
   test_folder_remove(folder);
}

static int
wait_for(pid_t child)
{
   int status;
   EXPECT_EQ(waitpid(child, &status, 0), child);
   return status;
}

/* The cache is full, so the writer also removes entries. Returns whether it got to that step. */
static bool
write_with_mishap(mishap kind, unsigned step)
{
   const char *folder = test_folder_create();
   util_disk_cache *cache = open_cache(folder);
   for (unsigned i = 0; i < 8; i++)
      put(cache, i);

   pid_t child = fork();
   if (child == 0) {
      plan.kind = kind;
      plan.first_step = step;
      put(cache, 8);
      _exit(plan.steps >= step);
   }
   int status = wait_for(child);
   if (status != 0) {
      EXPECT_EQ(status, kind == MISHAP_KILL ? W_EXITCODE(0, SIGKILL) : W_EXITCODE(1, 0));
      EXPECT(kind == MISHAP_KILL || access(test_folder_path(folder, "incoming"), F_OK) != 0);
   }
   EXPECT_EQ(get(cache, 8), status == 0 ? HIT : MISS);
   put(cache, 9);
   EXPECT_EQ(get(cache, 9), HIT);
   check_and_remove(cache, folder, 10);
   return status != 0;
}

static unsigned
count_steps(mishap kind)
{
   unsigned steps = 0;
   while (write_with_mishap(kind, steps + 1))
      steps++;
   return steps;
}

TEST(disk_cache, a_writer_may_be_killed_at_any_step)
{
   EXPECT(count_steps(MISHAP_KILL) >= 7);
}

TEST(disk_cache, the_disk_may_fill_at_any_step)
{
   EXPECT(count_steps(MISHAP_FULL_DISK) >= 6);
}

TEST(disk_cache, eight_processes_share_one_that_overflows)
{
   const unsigned num_keys = 12;
   const char *folder = test_folder_create();
   util_disk_cache *cache = open_cache(folder);
   pid_t children[8];
   for (unsigned i = 0; i < ARRAY_SIZE(children); i++) {
      children[i] = fork();
      if (children[i] != 0)
         continue;
      util_random random = {i};
      for (unsigned round = 0; round < 30; round++) {
         put(cache, util_random_below(&random, num_keys));
         if (get(cache, util_random_below(&random, num_keys)) == WRONG)
            _exit(1);
      }
      _exit(0);
   }
   for (unsigned i = 0; i < ARRAY_SIZE(children); i++)
      EXPECT_EQ(wait_for(children[i]), 0);
   check_and_remove(cache, folder, num_keys);
}

TEST(disk_cache, a_stopped_writer_holds_up_nobody)
{
   const char *folder = test_folder_create();
   util_disk_cache *cache = open_cache(folder);
   put(cache, 0);
   int lock = open(test_folder_path(folder, "size"), O_RDWR);
   EXPECT_EQ(flock(lock, LOCK_EX), 0);
   put(cache, 1);
   EXPECT_EQ(get(cache, 0), HIT);
   EXPECT_EQ(get(cache, 1), MISS);
   close(lock);
   check_and_remove(cache, folder, 2);
}

TEST(disk_cache, its_own_files_may_be_damaged)
{
   const char *folder = test_folder_create(), *incoming = test_folder_path(folder, "incoming");
   util_disk_cache *cache = open_cache(folder);
   test_folder_write(folder, "size", "cut");
   EXPECT_EQ(mkfifo(incoming, 0600), 0);
   put(cache, 0);
   test_folder_write(folder, "size", "not a number");
   EXPECT_EQ(symlink("elsewhere", incoming), 0);
   put(cache, 1);
   EXPECT_EQ(get(cache, 0), HIT);
   EXPECT_EQ(get(cache, 1), HIT);
   EXPECT(access(test_folder_path(folder, "elsewhere"), F_OK) != 0);
   check_and_remove(cache, folder, 2);
}
