/* A bump allocator. It never returns NULL: running out of memory fails the job that owns it. */
#pragma once

#include "util/macros.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define UTIL_ARENA_GAP 16 /* poisoned bytes between allocations */
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define UTIL_ARENA_GAP 0
#endif

typedef struct util_job util_job;
typedef struct util_arena_chunk util_arena_chunk;

typedef struct util_arena {
   char *next, *end;
   util_arena_chunk *used;  /* newest first */
   util_arena_chunk *spare; /* released, and kept because their pages are already mapped */
   util_job *job;
} util_arena;

typedef struct util_arena_mark {
   util_arena_chunk *chunk;
   char *next;
} util_arena_mark;

void util_arena_add_chunk(util_arena *arena, size_t size);

/* Uninitialised, and aligned to 8 bytes. */
static inline void *
util_alloc(util_arena *arena, size_t size)
{
   size_t room = util_align(size, 8) + UTIL_ARENA_GAP;
   if (unlikely(room >= (size_t)(arena->end - arena->next)))
      util_arena_add_chunk(arena, room);

   void *memory = arena->next;
   arena->next += room;
   ASAN_UNPOISON_MEMORY_REGION(memory, size);
   return memory;
}

static inline void *
util_zalloc(util_arena *arena, size_t size)
{
   return memset(util_alloc(arena, size), 0, size);
}

#define util_new(arena, type, count) ((type *)util_alloc(arena, sizeof(type) * (size_t)(count)))
#define util_znew(arena, type, count) ((type *)util_zalloc(arena, sizeof(type) * (size_t)(count)))

void *util_memdup(util_arena *arena, const void *data, size_t size);

static inline util_arena_mark
util_arena_save(const util_arena *arena)
{
   return (util_arena_mark){arena->used, arena->next};
}

/* Frees all that was allocated since the mark. A zeroed mark frees everything. */
void util_arena_restore(util_arena *arena, util_arena_mark mark);

/* Frees everything, and gives all but about `keep` bytes back to the system. */
void util_arena_reset(util_arena *arena, size_t keep);

/* A growing array in an arena; all zeros is empty. Growing moves the elements. */
#define UTIL_VEC(type)                                                                             \
   struct {                                                                                        \
      type *data;                                                                                  \
      uint32_t count, capacity;                                                                    \
   }

void *util_vec_grow(util_arena *arena, void *data, uint32_t count, uint32_t *capacity,
                    size_t needed, size_t element_size);

/* Makes room for `more` further elements. */
#define util_vec_reserve(arena, vec, more)                                                         \
   (unlikely((size_t)(vec)->count + (more) > (vec)->capacity)                                      \
       ? (void)((vec)->data = util_vec_grow(arena, (vec)->data, (vec)->count, &(vec)->capacity,    \
                                            (size_t)(vec)->count + (more), sizeof(*(vec)->data)))  \
       : (void)0)

/* The value must not read or change the vector's count. */
#define util_vec_push(arena, vec, ...)                                                             \
   (util_vec_reserve(arena, vec, 1), (void)((vec)->data[(vec)->count] = (__VA_ARGS__)),            \
    (void)(vec)->count++)

#define util_vec_last(vec) ((vec)->data[(vec)->count - 1])
#define util_vec_pop(vec) ((vec)->data[--(vec)->count])
