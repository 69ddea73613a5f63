/* Contexts, and the helpers of api.h. */
#include <stdlib.h>

#include "api/api.h"

/* No version of a structure will come near this; a larger size was never set. */
#define MAX_STRUCT_SIZE 4096

const char *
tepui_version(void)
{
   return TEPUI_VERSION;
}

tepui_context *
tepui_context_create(void)
{
   tepui_context *context = calloc(1, sizeof(*context));
   if (context)
      context->job = util_job_create();
   if (context && context->job)
      return context;
   free(context);
   return NULL;
}

void
tepui_context_destroy(tepui_context *context)
{
   if (!context)
      return;
   util_job_destroy(context->job);
   free(context->result);
   free(context);
}

const char *
tepui_context_error(const tepui_context *context)
{
   return context ? context->error.message : "there is no context";
}

tepui_status
api_call(tepui_context *context, void (*work)(util_job *job, void *data), void *data)
{
   static const tepui_status statuses[] = {
      [UTIL_OK] = TEPUI_OK,
      [UTIL_ERROR_INVALID] = TEPUI_ERROR_INVALID,
      [UTIL_ERROR_UNSUPPORTED] = TEPUI_ERROR_UNSUPPORTED,
      [UTIL_ERROR_MEMORY] = TEPUI_ERROR_MEMORY,
      [UTIL_ERROR_SYSTEM] = TEPUI_ERROR_SYSTEM,
      [UTIL_ERROR_INTERNAL] = TEPUI_ERROR_INTERNAL,
   };
   if (!context)
      return TEPUI_ERROR_INVALID;

   if (util_job_run(context->job, work, data)) {
      context->error.kind = UTIL_OK;
      context->error.message[0] = '\0';
   } else {
      context->error = context->job->error;
   }
   util_job_reset(context->job);
   return statuses[context->error.kind];
}

const void *
api_set_result(tepui_context *context, const void *data, size_t size)
{
   char *copy = malloc(size + 1);
   if (!copy)
      util_job_fail(context->job, UTIL_ERROR_MEMORY, "out of memory");
   memcpy(copy, data, size);
   copy[size] = '\0';

   free(context->result);
   context->result = copy;
   return copy;
}

void
api_require(util_job *job, const void *pointer, const char *name)
{
   if (!pointer)
      util_job_fail(job, UTIL_ERROR_INVALID, "'%s' is NULL", name);
}

void
api_read_struct(util_job *job, void *ours, size_t our_size, const void *theirs, const char *name)
{
   api_require(job, theirs, name);
   size_t size;
   memcpy(&size, theirs, sizeof(size));
   if (size < sizeof(size) || size > MAX_STRUCT_SIZE || size % sizeof(size))
      util_job_fail(job, UTIL_ERROR_INVALID, "'%s' has the struct_size %zu", name, size);

   for (size_t i = our_size; i < size; i++) {
      if (((const char *)theirs)[i]) {
         util_job_fail(job, UTIL_ERROR_UNSUPPORTED,
                       "'%s' sets a member that is newer than Tepui " TEPUI_VERSION, name);
      }
   }
   memset(ours, 0, our_size);
   memcpy(ours, theirs, MIN2(size, our_size));
}

void *
api_block_add(api_block *block, const void *data, size_t size)
{
   char *room = block->base ? block->base + block->size : NULL;
   block->size += util_align(size, 8);
   return room && data ? memcpy(room, data, size) : room;
}

const char *
api_block_add_string(api_block *block, const char *string)
{
   return string ? api_block_add(block, string, strlen(string) + 1) : NULL;
}

void
api_block_allocate(util_job *job, api_block *block)
{
   *block = (api_block){.base = malloc(block->size)};
   if (!block->base)
      util_job_fail(job, UTIL_ERROR_MEMORY, "out of memory");
}

static const tepui_stage public_stages[SHADER_STAGE_COUNT + 1] = {
   [SHADER_STAGE_VERTEX] = TEPUI_STAGE_VERTEX,
   [SHADER_STAGE_FRAGMENT] = TEPUI_STAGE_FRAGMENT,
   [SHADER_STAGE_COMPUTE] = TEPUI_STAGE_COMPUTE,
   [SHADER_STAGE_COUNT] = TEPUI_STAGE_NONE,
};

tepui_stage
api_public_stage(shader_stage stage)
{
   return public_stages[stage];
}

static shader_stage
find_stage(tepui_stage stage)
{
   shader_stage found = 0;
   while (found < SHADER_STAGE_COUNT && public_stages[found] != stage)
      found++;
   return found;
}

shader_stage
api_internal_stage(util_job *job, tepui_stage stage)
{
   shader_stage found = find_stage(stage);
   if (found == SHADER_STAGE_COUNT)
      util_job_fail(job, UTIL_ERROR_INVALID, "%d is not a stage", (int)stage);
   return found;
}

const char *
tepui_stage_name(tepui_stage stage)
{
   shader_stage found = find_stage(stage);
   return found < SHADER_STAGE_COUNT ? shader_stage_name(found) : NULL;
}
