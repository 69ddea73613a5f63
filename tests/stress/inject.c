#include "stress/inject.h"

#include <dirent.h>
#include <drm.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "sim/device.h"
#include "util/job.h"

#define MAX_POINTERS 4096

typedef struct pointer_set {
   const void *items[MAX_POINTERS];
   size_t count;
} pointer_set;

/* While this is false no lock is taken, since one would hide races from ThreadSanitizer. */
static atomic_bool active;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
   inject_plan plan;
   uint32_t calls;
   pointer_set allocations, mappings, arena_users;
   atomic_int sync_objects;
   int files;
   util_error fault;
} state;

static bool
is_active(void)
{
   return atomic_load_explicit(&active, memory_order_relaxed);
}

/* Returns whether it was there before. */
static bool
set_membership(pointer_set *set, const void *pointer, bool member)
{
   if (!is_active() || !pointer)
      return false;
   pthread_mutex_lock(&lock);
   size_t at = 0;
   while (at < set->count && set->items[at] != pointer)
      at++;
   bool found = at < set->count;
   if (found && !member)
      set->items[at] = set->items[--set->count];
   if (!found && member) {
      assert(set->count < MAX_POINTERS);
      set->items[set->count++] = pointer;
   }
   pthread_mutex_unlock(&lock);
   return found;
}

static bool
fails(inject_kind kind)
{
   if (!is_active() || kind != state.plan.kind)
      return false;
   pthread_mutex_lock(&lock);
   uint32_t call = ++state.calls, first = state.plan.call;
   bool failing = first && (call == first || (call > first && state.plan.lasting));
   pthread_mutex_unlock(&lock);
   if (failing)
      errno = kind == INJECT_KERNEL ? state.plan.error : ENOMEM;
   return failing;
}

static int
count_files(void)
{
   int count = 0;
   DIR *files = opendir("/proc/self/fd");
   while (files && readdir(files))
      count++;
   if (files)
      closedir(files);
   return count;
}

void
inject_begin(inject_plan plan)
{
   memset(&state, 0, sizeof(state));
   state.plan = plan;
   state.files = count_files();
   active = true;
}

void
inject_relent(void)
{
   pthread_mutex_lock(&lock);
   state.plan.lasting = false;
   pthread_mutex_unlock(&lock);
}

inject_outcome
inject_end(void)
{
   active = false;
   const char *leaked = state.allocations.count        ? "memory"
                        : state.mappings.count         ? "a mapping"
                        : state.sync_objects           ? "a sync object"
                        : count_files() != state.files ? "a file descriptor"
                                                       : NULL;
   return (inject_outcome){state.calls, leaked, state.fault.kind ? state.fault.message : NULL};
}

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names */
#define WRAP(type, name, ...)                                                                      \
   type __real_##name(__VA_ARGS__);                                                                \
   type __wrap_##name(__VA_ARGS__);                                                                \
   type __wrap_##name(__VA_ARGS__)

static void *
track(void *memory)
{
   set_membership(&state.allocations, memory, true);
   return memory;
}

WRAP(void *, malloc, size_t size)
{
   return fails(INJECT_MEMORY) ? NULL : track(__real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
   return fails(INJECT_MEMORY) ? NULL : track(__real_calloc(count, size));
}

WRAP(void *, realloc, void *old, size_t size)
{
   if (fails(INJECT_MEMORY))
      return NULL;
   set_membership(&state.allocations, old, false);
   return track(__real_realloc(old, size));
}

WRAP(void *, reallocarray, void *old, size_t count, size_t size)
{
   return __wrap_realloc(old, count * size);
}

WRAP(char *, strdup, const char *text)
{
   return fails(INJECT_MEMORY) ? NULL : track(__real_strdup(text));
}

WRAP(int, memfd_create, const char *name, unsigned flags)
{
   return fails(INJECT_MEMORY) ? -1 : __real_memfd_create(name, flags);
}

WRAP(void, free, void *memory)
{
   set_membership(&state.allocations, memory, false);
   __real_free(memory);
}

/* Meson asks for 64-bit offsets, which renames mmap. */
WRAP(void *, mmap64, void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
   void *map = fails(INJECT_MEMORY) ? MAP_FAILED
                                    : __real_mmap64(address, size, protection, flags, fd, offset);
   if (map != MAP_FAILED && !(flags & MAP_FIXED))
      set_membership(&state.mappings, map, true);
   return map;
}

WRAP(int, munmap, void *address, size_t size)
{
   set_membership(&state.mappings, address, false);
   return __real_munmap(address, size);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
     void *(*body)(void *), void *data)
{
   return fails(INJECT_MEMORY) ? EAGAIN : __real_pthread_create(thread, attributes, body, data);
}

WRAP(int, sim_device_open, const sim_gpu *gpu, bool preloaded)
{
   return fails(INJECT_KERNEL) ? -1 : __real_sim_device_open(gpu, preloaded);
}

WRAP(int, sim_device_ioctl, sim_device *device, int fd, unsigned long request, void *argument)
{
   int result = fails(INJECT_KERNEL) ? -1 : __real_sim_device_ioctl(device, fd, request, argument);
   if (is_active()) {
      state.sync_objects += request == DRM_IOCTL_SYNCOBJ_CREATE && result == 0;
      state.sync_objects -= request == DRM_IOCTL_SYNCOBJ_DESTROY;
   }
   return result;
}

WRAP(void, sim_report, const char *format, ...)
{
   util_error report;
   va_list args;
   va_start(args, format);
   util_error_vset(&report, UTIL_ERROR_INTERNAL, format, args);
   va_end(args);
   if (!is_active()) {
      __real_sim_report("%s", report.message);
   } else if (!strstr(report.message, "out of memory")) {
      pthread_mutex_lock(&lock);
      state.fault = report;
      pthread_mutex_unlock(&lock);
   }
}

/* An arena calls malloc only when its chunk is full, and that may be at any allocation. To see each
 * one, these wrappers keep the arena looking full, and show it its real end only for a moment.
 */
static bool
watches_arenas(void)
{
   return is_active() && state.plan.kind == INJECT_ARENA;
}

WRAP(void, util_arena_restore, util_arena *arena, util_arena_mark mark)
{
   __real_util_arena_restore(arena, mark);
   if (watches_arenas())
      arena->end = arena->next;
}

static void
enter_arena(util_arena *arena, const void *caller)
{
   if (!watches_arenas())
      return;
   if (!set_membership(&state.arena_users, caller, true) && fails(INJECT_ARENA))
      util_job_fail(arena->job, UTIL_ERROR_MEMORY, "out of memory");
   __real_util_arena_restore(arena, util_arena_save(arena));
}

static void *
leave_arena(util_arena *arena, size_t room, void *result)
{
   if (watches_arenas())
      arena->end = arena->next + room;
   return result;
}

WRAP(void, util_arena_add_chunk, util_arena *arena, size_t size)
{
   enter_arena(arena, __builtin_return_address(0));
   if (size >= (size_t)(arena->end - arena->next))
      __real_util_arena_add_chunk(arena, size);
   leave_arena(arena, size, NULL);
}

WRAP(void *, util_memdup, util_arena *arena, const void *data, size_t size)
{
   enter_arena(arena, __builtin_return_address(0));
   return leave_arena(arena, 0, __real_util_memdup(arena, data, size));
}

WRAP(void *, util_vec_grow, util_arena *arena, void *data, uint32_t count, uint32_t *capacity,
     size_t needed, size_t element_size)
{
   enter_arena(arena, __builtin_return_address(0));
   return leave_arena(arena, 0,
                      __real_util_vec_grow(arena, data, count, capacity, needed, element_size));
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
