#include "compiler/glsl/glsl_stack.h"

#include <pthread.h>

#include "util/macros.h"

#define MIN_STACK_SIZE ((size_t)32 << 20)
#define MAX_STACK_SIZE ((size_t)512 << 20)
#define STACK_PER_SOURCE_BYTE 512

void
glsl_run_on_deep_stack(size_t source_size, void *(*work)(void *), void *data)
{
   size_t size = MIN2(MIN_STACK_SIZE + source_size * STACK_PER_SOURCE_BYTE, MAX_STACK_SIZE);
   pthread_attr_t attributes;
   pthread_t thread;
   if (pthread_attr_init(&attributes) != 0)
      return;
   if (pthread_attr_setstacksize(&attributes, size) == 0 &&
       pthread_create(&thread, &attributes, work, data) == 0)
      pthread_join(thread, NULL);
   pthread_attr_destroy(&attributes);
}
