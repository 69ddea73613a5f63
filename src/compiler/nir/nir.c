/* Making a shader and its tables. */
#include "compiler/nir/nir.h"

nir_shader *
nir_shader_create(util_job *job, shader_stage stage, const nir_options *options)
{
   static const nir_options lowers_nothing;
   nir_shader *shader = util_znew(&job->arena, nir_shader, 1);
   shader->job = job;
   shader->options = options ? options : &lowers_nothing;
   shader->info = (nir_shader_info){.stage = stage, .workgroup_size = {1, 1, 1}};
   return shader;
}

nir_reg
nir_add_reg(nir_shader *shader, unsigned bit_size)
{
   if (shader->reg_sizes.count == NIR_MAX_INSTRS) {
      util_job_fail(shader->job, UTIL_ERROR_UNSUPPORTED,
                    "the shader has more than %u private scalars", NIR_MAX_INSTRS);
   }
   util_vec_push(&shader->job->arena, &shader->reg_sizes, (uint8_t)bit_size);
   return (nir_reg){shader->reg_sizes.count - 1};
}

nir_var
nir_add_var(nir_shader *shader, nir_var_info info)
{
   util_vec_push(&shader->job->arena, &shader->vars, info);
   return (nir_var){shader->vars.count - 1};
}

uint32_t
nir_add_resource(nir_shader *shader, nir_resource_info info)
{
   util_vec_push(&shader->job->arena, &shader->resources, info);
   return shader->resources.count - 1;
}

void
nir_fail_unsupported(const nir_shader *shader, const nir_instr *instr, const char *target)
{
   util_job_fail(shader->job, UTIL_ERROR_UNSUPPORTED, "%s has no %u-bit %s in a %s shader", target,
                 instr->bit_size, nir_op_infos[instr->op].name,
                 shader_stage_name(shader->info.stage));
}
