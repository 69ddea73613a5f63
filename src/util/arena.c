#include "util/arena.h"

#include <stdlib.h>

#include "util/job.h"

#define MIN_CHUNK_SIZE ((size_t)256 << 10)

struct util_arena_chunk {
   util_arena_chunk *next;
   size_t size;
   char data[];
};

/* Takes the smallest spare chunk that is large enough. */
static util_arena_chunk *
take_spare(util_arena *arena, size_t size)
{
   util_arena_chunk **best = NULL;
   for (util_arena_chunk **link = &arena->spare; *link; link = &(*link)->next) {
      if ((*link)->size > size && (!best || (*link)->size < (*best)->size))
         best = link;
   }
   if (!best)
      return NULL;

   util_arena_chunk *chunk = *best;
   *best = chunk->next;
   return chunk;
}

void
util_arena_add_chunk(util_arena *arena, size_t size)
{
   util_arena_chunk *chunk = take_spare(arena, size);
   if (!chunk) {
      /* Growing by half keeps the chunks few, however large the shader. */
      size_t grown = arena->used ? arena->used->size + arena->used->size / 2 : MIN_CHUNK_SIZE;
      size_t chunk_size = MAX2(size + 8, MIN2(grown, (size_t)32 << 20));
      chunk = malloc(sizeof(*chunk) + chunk_size);
      if (!chunk)
         util_job_fail(arena->job, UTIL_ERROR_MEMORY, "out of memory");
      chunk->size = chunk_size;
      ASAN_POISON_MEMORY_REGION(chunk->data, chunk_size);
   }
   chunk->next = arena->used;
   arena->used = chunk;
   arena->next = chunk->data;
   arena->end = chunk->data + chunk->size;
}

void *
util_memdup(util_arena *arena, const void *data, size_t size)
{
   void *copy = util_alloc(arena, size);
   return size ? memcpy(copy, data, size) : copy;
}

void
util_arena_restore(util_arena *arena, util_arena_mark mark)
{
   while (arena->used != mark.chunk) {
      util_arena_chunk *chunk = arena->used;
      arena->used = chunk->next;
      chunk->next = arena->spare;
      arena->spare = chunk;
      ASAN_POISON_MEMORY_REGION(chunk->data, chunk->size);
   }
   arena->next = mark.next;
   arena->end = mark.chunk ? mark.chunk->data + mark.chunk->size : NULL;
   ASAN_POISON_MEMORY_REGION(arena->next, (size_t)(arena->end - arena->next));
}

void
util_arena_reset(util_arena *arena, size_t keep)
{
   util_arena_restore(arena, (util_arena_mark){0});
   for (util_arena_chunk **link = &arena->spare; *link;) {
      util_arena_chunk *chunk = *link;
      if (chunk->size <= keep) {
         keep -= chunk->size;
         link = &chunk->next;
      } else {
         *link = chunk->next;
         free(chunk);
      }
   }
}

void *
util_vec_grow(util_arena *arena, void *data, uint32_t count, uint32_t *capacity, size_t needed,
              size_t element_size)
{
   size_t grown = MAX2(MAX2(needed, (size_t)*capacity * 2), 8);
   if (grown > UINT32_MAX)
      util_job_fail(arena->job, UTIL_ERROR_MEMORY, "out of memory");

   void *moved = util_alloc(arena, grown * element_size);
   if (count)
      memcpy(moved, data, count * element_size);
   *capacity = (uint32_t)grown;
   return moved;
}
