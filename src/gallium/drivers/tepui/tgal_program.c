/* Programs, and their variants: one for each pipeline state that a draw has needed. */
#include <stdlib.h>

#include "gallium/drivers/tepui/tgal_private.h"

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

static bool
compile(const tgal_program *program, tgal_variant *variant, util_job *job, util_error *error)
{
   const tgal_screen *screen = (const tgal_screen *)program->base.screen;
   const pipe_program_info *info = &program->info;
   const compiler_request request = {
      .stages = {{SHADER_STAGE_VERTEX, info->vertex, info->vertex_size, "main", .opengl = true},
                 {SHADER_STAGE_FRAGMENT, info->fragment, info->fragment_size, "main",
                  .opengl = true}},
      .num_stages = 2,
      .layout = &screen->layout,
      .graphics = &variant->state,
      .flags = screen->compiler_flags,
   };
   compiler_binary binaries[2];
   if (!compiler_compile(job, screen->device->gpu.target, &request, binaries))
      return util_error_set(error, job->error.kind, "the program: %s", job->error.message);
   return hal_shader_create(screen->device, &binaries[0], &variant->vertex, error) &&
          hal_shader_create(screen->device, &binaries[1], &variant->fragment, error);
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
   if (!compile(program, variant, job, error)) {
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
