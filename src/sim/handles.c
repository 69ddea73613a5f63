#include "sim/handles.h"

#include <stdlib.h>

#include "util/macros.h"

uint32_t
sim_handles_add(sim_handles *table, void *object)
{
   uint32_t slot = table->first_free;
   while (slot < table->count && table->objects[slot])
      slot++;

   if (slot == table->capacity) {
      uint32_t capacity = MAX2(table->capacity * 2, 16);
      void **objects = realloc(table->objects, capacity * sizeof(*objects));
      if (!objects)
         return 0;
      table->objects = objects;
      table->capacity = capacity;
   }
   table->objects[slot] = object;
   table->count = MAX2(table->count, slot + 1);
   table->first_free = slot + 1;
   return slot + 1;
}

void *
sim_handles_get(const sim_handles *table, uint32_t handle)
{
   return handle && handle <= table->count ? table->objects[handle - 1] : NULL;
}

void *
sim_handles_take(sim_handles *table, uint32_t handle)
{
   void *object = sim_handles_get(table, handle);
   if (object) {
      table->objects[handle - 1] = NULL;
      table->first_free = MIN2(table->first_free, handle - 1);
   }
   return object;
}

void
sim_handles_finish(sim_handles *table, void (*release)(void *object))
{
   for (uint32_t i = 0; i < table->count; i++) {
      if (table->objects[i])
         release(table->objects[i]);
   }
   free(table->objects);
}
