/* HARNESS [-runs=N] FILE...: stands in for libFuzzer, with no coverage to guide it. It gives the
 * harness each file, and then N changed copies in all, the same ones each time.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "fuzz/fuzz.h"
#include "util/file.h"
#include "util/random.h"

#define ROOM_TO_GROW 256

typedef struct replay {
   const char *path;
   uint32_t runs;
} replay;

static util_random generator;

size_t
LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size)
{
   if (!size)
      return 0;
   size_t at = util_random_below(&generator, (uint32_t)size);
   size_t other = util_random_below(&generator, (uint32_t)size);
   size_t length = 1 + util_random_below(&generator, (uint32_t)MIN2(size - at, 16));
   switch (util_random_below(&generator, 6)) {
   case 0: data[at] ^= 1 << other % 8; return size;
   case 1: data[at] = (uint8_t)util_random_below(&generator, 256); return size;
   case 2: data[at] = data[other]; return size;
   case 3: return at;
   case 4: memmove(data + at, data + at + length, size - at - length); return size - length;
   default:
      length = MIN2(length, max_size - size);
      memmove(data + at + length, data + at, size - at);
      return size + length;
   }
}

__attribute__((weak)) size_t
LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
   return LLVMFuzzerMutate(data, size, max_size);
}

static void
replay_file(util_job *job, void *data)
{
   const replay *r = data;
   util_error error;
   size_t size;
   const char *contents = util_file_read(&job->arena, r->path, &size, &error);
   if (!contents)
      util_job_fail(job, error.kind, "%s", error.message);

   for (uint32_t run = 0; run <= r->runs; run++) {
      util_arena_mark mark = util_arena_save(&job->arena);
      uint8_t *changed = memcpy(util_alloc(&job->arena, size + ROOM_TO_GROW), contents, size);
      size_t new_size = size;
      generator = (util_random){size << 32 | run};
      for (uint32_t i = 0; run && i <= run % 3; i++) {
         unsigned seed = util_random_below(&generator, UINT32_MAX);
         new_size = LLVMFuzzerCustomMutator(changed, new_size, size + ROOM_TO_GROW, seed);
      }
      /* The copy has nothing after it to hide a read past the end. */
      LLVMFuzzerTestOneInput(util_memdup(&job->arena, changed, new_size), new_size);
      util_arena_restore(&job->arena, mark);
   }
}

int
main(int argc, char **argv)
{
   static const char option[] = "-runs=";
   bool mutates = argc > 1 && strncmp(argv[1], option, strlen(option)) == 0;
   uint32_t runs = mutates ? (uint32_t)strtoul(argv[1] + strlen(option), NULL, 10) : 0;
   int first = 1 + mutates;

   util_job *job = util_job_create();
   FUZZ_EXPECT(job);
   for (int i = first; i < argc; i++) {
      dprintf(STDERR_FILENO, "Running: %s\n", argv[i]);
      if (!util_job_run(job, replay_file, &(replay){argv[i], runs / (uint32_t)(argc - first)}))
         fuzz_fail("%s: %s", argv[i], job->error.message);
      util_job_reset(job);
   }
   util_job_destroy(job);
   return EXIT_SUCCESS;
}
