#include "compiler/compiler_defaults.h"

#include <stdlib.h>

#include "compiler/nir/nir.h"

static int
compare_resources(const void *left, const void *right)
{
   const nir_resource_info *a = left;
   const nir_resource_info *b = right;
   if (a->set != b->set)
      return a->set < b->set ? -1 : 1;
   if (a->binding != b->binding)
      return a->binding < b->binding ? -1 : 1;
   return (int)a->type - (int)b->type;
}

/* Resources come sorted, so a binding's sampler comes just before its image. */
static void
add_to_binding(shader_binding *binding, const nir_resource_info *resource)
{
   if (binding->type == SHADER_DESCRIPTOR_SAMPLER &&
       resource->type == SHADER_DESCRIPTOR_SAMPLED_IMAGE)
      binding->type = SHADER_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
   else if (binding->type == SHADER_DESCRIPTOR_NONE)
      binding->type = resource->type;
   binding->binding = resource->binding;
   binding->count = MAX2(binding->count, MAX2(resource->count, 1));
}

static void
place_bindings(const compiler_target *target, shader_binding *bindings, uint32_t count)
{
   uint32_t offset = 0;
   for (uint32_t i = 0; i < count; i++) {
      bindings[i].stride = target->descriptor_sizes[bindings[i].type];
      bindings[i].offset = offset;
      offset += bindings[i].stride * bindings[i].count;
   }
}

const shader_layout *
compiler_default_layout(const compiler_target *target, nir_shader *const *shaders,
                        uint32_t num_shaders)
{
   util_job *job = shaders[0]->job;
   UTIL_VEC(nir_resource_info) all = {0};
   for (uint32_t i = 0; i < num_shaders; i++) {
      for (uint32_t k = 0; k < shaders[i]->resources.count; k++)
         util_vec_push(&job->arena, &all, shaders[i]->resources.data[k]);
   }
   if (all.count)
      qsort(all.data, all.count, sizeof(*all.data), compare_resources);

   shader_layout *layout = util_znew(&job->arena, shader_layout, 1);
   shader_binding *bindings = util_znew(&job->arena, shader_binding, all.count);
   for (uint32_t i = 0; i < all.count;) {
      uint32_t set = all.data[i].set;
      if (set >= SHADER_MAX_SETS)
         util_job_fail(job, UTIL_ERROR_UNSUPPORTED, "descriptor set %u: the last is %u", set,
                       SHADER_MAX_SETS - 1);

      uint32_t count = 0;
      for (; i < all.count && all.data[i].set == set; i++) {
         count += !count || bindings[count - 1].binding != all.data[i].binding;
         add_to_binding(&bindings[count - 1], &all.data[i]);
      }
      place_bindings(target, bindings, count);
      layout->sets[set] = (shader_set_layout){.bindings = bindings, .num_bindings = count};
      bindings += count;
   }
   return layout;
}

const shader_graphics_state *
compiler_default_graphics(util_job *job)
{
   const util_format format = UTIL_FORMAT(32_32_32_32, FLOAT);
   shader_graphics_state *state = util_znew(&job->arena, shader_graphics_state, 1);
   for (uint32_t i = 0; i < SHADER_MAX_VERTEX_ATTRIBUTES; i++) {
      state->attributes[i] = (shader_vertex_attribute){
         .offset = 16 * i, .stride = 16 * SHADER_MAX_VERTEX_ATTRIBUTES, .format = format};
   }
   for (uint32_t i = 0; i < SHADER_MAX_COLOR_TARGETS; i++) {
      state->color_formats[i] = format;
      state->color_write_masks[i] = 0xf;
   }
   state->samples = 1;
   return state;
}
