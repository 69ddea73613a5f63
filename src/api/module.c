/* Modules: a copy of the SPIR-V, with its entry points and specialisation constants. */
#include <stdlib.h>

#include "api/api.h"

typedef struct module_call {
   const void *spirv;
   size_t size;
   tepui_module **module;
} module_call;

static const tepui_spec_constant *
list_spec_constants(util_job *job, const void *spirv, size_t size, uint32_t *count)
{
   static const tepui_scalar_kind kinds[] = {
      [SPIRV_SCALAR_BOOL] = TEPUI_SCALAR_BOOL,
      [SPIRV_SCALAR_INT] = TEPUI_SCALAR_INT,
      [SPIRV_SCALAR_UINT] = TEPUI_SCALAR_UINT,
      [SPIRV_SCALAR_FLOAT] = TEPUI_SCALAR_FLOAT,
   };
   const spirv_spec_constant *found;
   *count = spirv_list_spec_constants(job, spirv, size, &found);

   tepui_spec_constant *list = util_new(&job->arena, tepui_spec_constant, *count);
   for (uint32_t i = 0; i < *count; i++) {
      list[i] = (tepui_spec_constant){found[i].id, kinds[found[i].kind], found[i].size,
                                      found[i].default_value};
   }
   return list;
}

static tepui_module *
copy_module(api_block *block, tepui_module module)
{
   tepui_module *copy = api_block_add(block, NULL, sizeof(module));
   module.spirv = api_block_add(block, module.spirv, module.size);
   module.spec_constants = api_block_add(block, module.spec_constants,
                                         module.num_spec_constants * sizeof(tepui_spec_constant));

   spirv_entry_point *entry_points =
      api_block_add(block, NULL, module.num_entry_points * sizeof(spirv_entry_point));
   for (uint32_t i = 0; i < module.num_entry_points; i++) {
      spirv_entry_point entry = module.entry_points[i];
      entry.name = api_block_add_string(block, entry.name);
      entry.model = api_block_add_string(block, entry.model);
      if (entry_points)
         entry_points[i] = entry;
   }
   module.entry_points = entry_points;
   if (copy)
      *copy = module;
   return copy;
}

static void
create(util_job *job, void *data)
{
   const module_call *call = data;
   api_require(job, call->module, "module");
   if (call->size)
      api_require(job, call->spirv, "spirv");

   tepui_module module = {.spirv = call->spirv, .size = call->size};
   if (!call->size || (uintptr_t)call->spirv % sizeof(uint32_t))
      module.spirv = util_memdup(&job->arena, call->spirv, call->size);
   module.num_entry_points =
      spirv_list_entry_points(job, module.spirv, module.size, &module.entry_points);
   module.spec_constants =
      list_spec_constants(job, module.spirv, module.size, &module.num_spec_constants);

   api_block block = {0};
   copy_module(&block, module);
   api_block_allocate(job, &block);
   *call->module = copy_module(&block, module);
}

tepui_status
tepui_module_create(tepui_context *context, const void *spirv, size_t size, tepui_module **module)
{
   if (module)
      *module = NULL;
   return api_call(context, create, &(module_call){spirv, size, module});
}

void
tepui_module_destroy(tepui_module *module)
{
   free(module);
}

uint32_t
tepui_module_entry_point_count(const tepui_module *module)
{
   return module->num_entry_points;
}

const char *
tepui_module_entry_point_name(const tepui_module *module, uint32_t index)
{
   return index < module->num_entry_points ? module->entry_points[index].name : NULL;
}

tepui_stage
tepui_module_entry_point_stage(const tepui_module *module, uint32_t index)
{
   return index < module->num_entry_points ? api_public_stage(module->entry_points[index].stage)
                                           : TEPUI_STAGE_NONE;
}

const tepui_spec_constant *
tepui_module_spec_constant(const tepui_module *module, uint32_t index)
{
   return index < module->num_spec_constants ? &module->spec_constants[index] : NULL;
}
