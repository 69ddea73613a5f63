/* Programs, and their variants: one for each pipeline state that a draw has needed. */
#include <stdlib.h>

#include "compiler/compiler_pack.h"
#include "gallium/drivers/tepui/tgal_private.h"
#include "hal/hal_request.h"

static_assert(COMPILER_OPENGL_CONSTANTS_BINDING < COMPILER_OPENGL_TEXTURES_BINDING,
              "bindings are sorted");

void
tgal_init_layout(tgal_screen *screen)
{
   const uint16_t *sizes = screen->device->gpu.target->descriptor_sizes;
   screen->bindings[0] = (shader_binding){
      .binding = COMPILER_OPENGL_CONSTANTS_BINDING,
      .count = 1,
      .stride = SHADER_BUFFER_DESCRIPTOR_WORDS * sizeof(uint32_t),
      .type = SHADER_DESCRIPTOR_UNIFORM_BUFFER,
      .dynamic = true,
   };
   screen->bindings[1] = (shader_binding){
      .binding = COMPILER_OPENGL_TEXTURES_BINDING,
      .count = PIPE_MAX_TEXTURES,
      .stride = sizes[SHADER_DESCRIPTOR_COMBINED_IMAGE_SAMPLER],
      .type = SHADER_DESCRIPTOR_COMBINED_IMAGE_SAMPLER,
   };
   screen->layout.sets[0] = (shader_set_layout){screen->bindings, ARRAY_SIZE(screen->bindings)};
}

pipe_program *
tgal_program_create(pipe_screen *screen, const pipe_program_info *info, util_error *error)
{
   tgal_program *program = calloc(1, sizeof(*program) + info->vertex_size + info->fragment_size);
   if (!program) {
      tgal_out_of_memory(error);
      return NULL;
   }
   program->base = (pipe_program){.references = 1, .screen = screen};
   program->info = *info;
   program->info.vertex = memcpy(program->words, info->vertex, info->vertex_size);
   program->info.fragment =
      memcpy((char *)program->words + info->vertex_size, info->fragment, info->fragment_size);
   pthread_mutex_init(&program->lock, NULL);
   return &program->base;
}

static void
destroy_variant(hal_device *device, tgal_variant *variant)
{
   hal_shader_destroy(device, &variant->vertex);
   hal_shader_destroy(device, &variant->fragment);
   free(variant);
}

void
tgal_program_destroy(pipe_program *base)
{
   tgal_program *program = (tgal_program *)base;
   for (tgal_variant *variant; (variant = program->variants);) {
      program->variants = variant->next;
      destroy_variant(((tgal_screen *)base->screen)->device, variant);
   }
   pthread_mutex_destroy(&program->lock);
   free(program);
}

typedef struct variant_build {
   const tgal_screen *screen;
   const pipe_program_info *info;
   tgal_variant *variant;
} variant_build;

static compiler_stage
describe_stage(const tgal_screen *screen, shader_stage stage, const uint32_t *words, size_t size)
{
   return (compiler_stage){
      stage,         words, size, "main", .required_subgroup_size = screen->options.subgroup_size,
      .opengl = true};
}

static util_hash
cache_key(const hal_gpu *gpu, const compiler_request *request)
{
   util_hash modules[2];
   for (size_t i = 0; i < ARRAY_SIZE(modules); i++)
      modules[i] = util_hash_data(request->stages[i].spirv, request->stages[i].spirv_size);
   return hal_request_key(gpu, request, modules);
}

static void
load_or_compile(util_job *job, const tgal_screen *screen, const compiler_request *request,
                compiler_binary *binaries)
{
   const compiler_target *target = screen->device->gpu.target;
   const util_disk_cache *cache = screen->base.disk_cache;
   const util_hash key = cache ? cache_key(&screen->device->gpu, request) : (util_hash){0};
   size_t size;
   const uint8_t *data = cache ? util_disk_cache_get(cache, &key, &job->arena, &size) : NULL;
   if (data && compiler_unpack(data, size, binaries, request->num_stages))
      return;

   if (!compiler_compile(job, target, request, binaries)) {
      const util_error cause = job->error;
      util_job_fail(job, cause.kind, "the program: %s", cause.message);
   }
   if (cache) {
      data = compiler_pack(&job->arena, binaries, request->num_stages, &size);
      util_disk_cache_put(cache, &key, data, size);
   }
}

static void
build_variant(util_job *job, void *data)
{
   const variant_build *build = data;
   const tgal_screen *screen = build->screen;
   const pipe_program_info *info = build->info;
   const compiler_request request = {
      .stages = {describe_stage(screen, SHADER_STAGE_VERTEX, info->vertex, info->vertex_size),
                 describe_stage(screen, SHADER_STAGE_FRAGMENT, info->fragment,
                                info->fragment_size)},
      .num_stages = 2,
      .layout = &screen->layout,
      .graphics = &build->variant->state,
      .flags = screen->compiler_flags,
      .checks = screen->device->checks,
   };
   compiler_binary binaries[2];
   load_or_compile(job, screen, &request, binaries);

   util_error error;
   if (!hal_shader_create(screen->device, &binaries[0], &build->variant->vertex, &error) ||
       !hal_shader_create(screen->device, &binaries[1], &build->variant->fragment, &error))
      util_job_fail(job, error.kind, "%s", error.message);
}

static tgal_variant *
create_variant(const tgal_program *program, const shader_graphics_state *state, util_error *error)
{
   tgal_screen *screen = (tgal_screen *)program->base.screen;
   tgal_variant *variant = calloc(1, sizeof(*variant));
   util_job *job = variant ? util_job_pool_take(&screen->jobs) : NULL;
   if (!job) {
      free(variant);
      tgal_out_of_memory(error);
      return NULL;
   }
   variant->state = *state;
   if (!util_job_run(job, build_variant, &(variant_build){screen, &program->info, variant})) {
      *error = job->error;
      destroy_variant(screen->device, variant);
      variant = NULL;
   }
   util_job_pool_give(&screen->jobs, job);
   return variant;
}

const tgal_variant *
tgal_program_variant(tgal_program *program, const shader_graphics_state *state, util_error *error)
{
   pthread_mutex_lock(&program->lock);
   tgal_variant **link = &program->variants;
   while (*link && memcmp(&(*link)->state, state, sizeof(*state)) != 0)
      link = &(*link)->next;

   /* The latest comes first. */
   tgal_variant *variant = *link ? *link : create_variant(program, state, error);
   if (variant) {
      *link = variant->next;
      variant->next = program->variants;
      program->variants = variant;
   }
   pthread_mutex_unlock(&program->lock);
   return variant;
}
