/* Batches: what they hold, their submission, and their reuse once they have run. */
#include <stdlib.h>

#include "gallium/drivers/tepui/tgal_private.h"

#define MAX_WEIGHT ((uint64_t)32 << 20)
#define MAX_BATCHES_IN_FLIGHT 8

struct pipe_fence {
   hal_point point;
};

hal_cmd *
tgal_stream(tgal_context *context)
{
   if (likely(context->batch))
      return &context->batch->cmd;

   tgal_screen *screen = context->screen;
   if (screen->device->lost) {
      util_error error;
      util_error_set(&error, UTIL_ERROR_SYSTEM, "the GPU was lost");
      tgal_fail(context, &error);
      return NULL;
   }
   pthread_mutex_lock(&screen->lock);
   tgal_batch *batch = screen->idle;
   if (batch)
      screen->idle = batch->next;
   pthread_mutex_unlock(&screen->lock);
   if (!batch && (batch = calloc(1, sizeof(*batch))))
      hal_cmd_init(&batch->cmd, screen->device);
   if (!batch) {
      tgal_out_of_memory(&context->base.error);
      return NULL;
   }

   batch->id = ++screen->last_batch_id;
   context->batch = batch;
   /* Their copies were in the last batch's memory. */
   context->dirty |= TGAL_DIRTY_CONSTANTS | TGAL_DIRTY_TEXTURES;
   return &batch->cmd;
}

/* Returns whether the batch needs a reference. Listing an object twice does no harm. */
static bool
list_once(tgal_batch *batch, tgal_pointers *list, void *object, atomic_uint_fast64_t *last_id)
{
   if (likely(atomic_load_explicit(last_id, memory_order_relaxed) == batch->id))
      return false;
   if (list->count == list->capacity) {
      uint32_t capacity = MAX2(list->capacity * 2, 32);
      void **grown = (void **)reallocarray((void *)list->data, capacity, sizeof(void *));
      if (!grown)
         return tgal_out_of_memory(&batch->cmd.error);
      *list = (tgal_pointers){grown, list->count, capacity};
   }
   list->data[list->count++] = object;
   atomic_store_explicit(last_id, batch->id, memory_order_relaxed);
   return true;
}

void
tgal_use_memory(tgal_context *context, tgal_memory *memory)
{
   tgal_batch *batch = context->batch;
   if (list_once(batch, &batch->memories, memory, &memory->last_batch_id))
      memory->references++;
}

void
tgal_use_program(tgal_context *context, tgal_program *program)
{
   tgal_batch *batch = context->batch;
   if (list_once(batch, &batch->programs, program, &program->last_batch_id))
      program->base.references++;
}

void
tgal_add_weight(tgal_context *context, uint64_t weight)
{
   if (context->batch && (context->batch->weight += weight) > MAX_WEIGHT)
      tgal_flush(&context->base, NULL);
}

/* This and the next two need the screen's lock. */
static void
make_idle(tgal_screen *screen, tgal_batch *batch)
{
   for (uint32_t i = 0; i < batch->memories.count; i++)
      tgal_memory_release(screen, batch->memories.data[i]);
   for (uint32_t i = 0; i < batch->programs.count; i++)
      pipe_program_assign(&(pipe_program *){batch->programs.data[i]}, NULL);
   batch->memories.count = batch->programs.count = 0;
   batch->weight = 0;
   hal_cmd_reset(&batch->cmd);
   batch->next = screen->idle;
   screen->idle = batch;
}

/* A device that counts as lost because a call failed may still be running its batches, so they keep
 * their memory until the screen goes.
 */
static void
retire_finished(tgal_screen *screen)
{
   uint64_t reached;
   util_error error;
   if (!screen->oldest || screen->device->lost ||
       !hal_timeline_read(screen->device, screen->timeline, &reached, &error))
      return;
   while (screen->oldest && screen->oldest->point <= reached) {
      tgal_batch *batch = screen->oldest;
      screen->oldest = batch->next;
      make_idle(screen, batch);
   }
}

static bool
submit(tgal_screen *screen, tgal_batch *batch, util_error *error)
{
   hal_cmd *cmd = &batch->cmd;
   hal_point done = {screen->timeline, screen->submitted + 1};
   hal_submission submission = {.cmds = &cmd, .signals = &done, .num_cmds = 1, .num_signals = 1};
   if (!hal_cmd_end(cmd)) {
      *error = cmd->error;
      make_idle(screen, batch);
      return false;
   }

   /* A failure loses the device, but a part of the batch may have gone to the GPU. */
   bool submitted = hal_submit(screen->device, &submission, error);
   batch->point = screen->submitted = done.value;
   batch->next = NULL;
   *(screen->oldest ? &screen->newest->next : &screen->oldest) = batch;
   screen->newest = batch;
   return submitted;
}

void
tgal_retire(tgal_screen *screen)
{
   pthread_mutex_lock(&screen->lock);
   retire_finished(screen);
   pthread_mutex_unlock(&screen->lock);
}

static hal_wait_result
wait_for(tgal_screen *screen, uint64_t value, uint64_t timeout, util_error *error)
{
   hal_point point = {screen->timeline, value};
   hal_wait_result result = hal_wait(screen->device, &point, 1, HAL_WAIT_ALL, timeout, error);
   if (result == HAL_WAIT_LOST)
      util_error_set(error, UTIL_ERROR_SYSTEM, "the GPU was lost");
   tgal_retire(screen);
   return result;
}

/* Returns the last point that any context has submitted. */
static uint64_t
flush(tgal_context *context)
{
   tgal_screen *screen = context->screen;
   if (context->batch || context->pending_clear.attachments)
      tgal_leave_pass(context);

   util_error error;
   pthread_mutex_lock(&screen->lock);
   if (context->batch && !submit(screen, context->batch, &error))
      tgal_fail(context, &error);
   context->batch = NULL;
   retire_finished(screen);
   uint64_t last = screen->submitted;
   bool is_ahead = screen->oldest && last - screen->oldest->point >= MAX_BATCHES_IN_FLIGHT;
   pthread_mutex_unlock(&screen->lock);

   if (is_ahead && wait_for(screen, last - MAX_BATCHES_IN_FLIGHT, UINT64_MAX, &error))
      tgal_fail(context, &error);
   return last;
}

void
tgal_flush(pipe_context *pipe, pipe_fence **fence)
{
   tgal_context *context = (tgal_context *)pipe;
   uint64_t last = flush(context);
   if (fence && (*fence = malloc(sizeof(**fence))))
      (*fence)->point = (hal_point){context->screen->timeline, last};
   else if (fence)
      tgal_out_of_memory(&pipe->error);
}

bool
tgal_finish(tgal_context *context)
{
   util_error error;
   return wait_for(context->screen, flush(context), UINT64_MAX, &error) == HAL_WAIT_DONE ||
          tgal_fail(context, &error);
}

bool
tgal_fence_wait(pipe_screen *screen, pipe_fence *fence, uint64_t timeout)
{
   util_error error;
   return wait_for((tgal_screen *)screen, fence->point.value, timeout, &error) !=
          HAL_WAIT_TIMED_OUT;
}

void
tgal_fence_destroy(pipe_screen *screen, pipe_fence *fence)
{
   free(fence);
}

void
tgal_destroy_batches(tgal_screen *screen)
{
   for (tgal_batch *batch; (batch = screen->oldest);) {
      screen->oldest = batch->next;
      make_idle(screen, batch);
   }
   for (tgal_batch *batch; (batch = screen->idle);) {
      screen->idle = batch->next;
      hal_cmd_finish(&batch->cmd);
      free((void *)batch->memories.data);
      free((void *)batch->programs.data);
      free(batch);
   }
}
