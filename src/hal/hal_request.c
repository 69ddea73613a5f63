#include "hal/hal_request.h"

bool
hal_has_subgroup_size(const hal_gpu *gpu, uint32_t size)
{
   return util_is_power_of_two(size) && size >= gpu->target->min_subgroup_size &&
          size <= gpu->target->max_subgroup_size;
}

static void
hash_stage(util_hasher *hasher, const compiler_stage *stage)
{
   const uint32_t settings[] = {stage->stage,
                                stage->required_subgroup_size,
                                stage->varying_subgroup_size,
                                stage->full_subgroups,
                                stage->opengl,
                                stage->num_spec_constants};
   util_hasher_add(hasher, settings, sizeof(settings));
   util_hasher_add_string(hasher, stage->entry_point);
   for (uint32_t i = 0; i < stage->num_spec_constants; i++) {
      util_hasher_add_number(hasher, stage->spec_constants[i].id);
      util_hasher_add_number(hasher, stage->spec_constants[i].value);
   }
}

util_hash
hal_request_key(const hal_gpu *gpu, const compiler_request *request, const util_hash *modules)
{
   util_hasher hasher;
   util_hasher_init(&hasher);
   util_hasher_add_string(&hasher, gpu->target->name);
   util_hasher_add_number(&hasher, request->flags);
   util_hasher_add_number(&hasher, request->num_stages);
   util_hasher_add(&hasher, modules, request->num_stages * sizeof(*modules));
   for (uint32_t i = 0; i < request->num_stages; i++)
      hash_stage(&hasher, &request->stages[i]);
   for (uint32_t i = 0; i < SHADER_MAX_SETS; i++) {
      const shader_set_layout *set = &request->layout->sets[i];
      util_hasher_add_number(&hasher, set->num_bindings);
      util_hasher_add(&hasher, set->bindings, set->num_bindings * sizeof(shader_binding));
   }
   if (request->graphics)
      util_hasher_add(&hasher, request->graphics, sizeof(*request->graphics));
   return util_hasher_finish(&hasher);
}
