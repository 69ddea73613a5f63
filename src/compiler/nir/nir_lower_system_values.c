/* Expands the system values that no hardware supplies as Vulkan defines them. */
#include "compiler/nir/nir_lower_system_values.h"

#include "compiler/pipeline_state.h"

static nir_value
load_num_workgroups(nir_builder *b, unsigned axis)
{
   nir_value address = nir_load_root(b, offsetof(shader_root, num_workgroups_address), 64);
   nir_instr load = {.op = NIR_OP_LOAD_GLOBAL,
                     .bit_size = 32,
                     .flags = NIR_FLAG_READ_ONLY,
                     .num_srcs = 1,
                     .num_results = 1,
                     .aux = 2,
                     .imm = axis * 4};
   return nir_emit(b, &load, &address);
}

static nir_value
add_dispatch_base(nir_builder *b, unsigned axis)
{
   nir_value base =
      nir_load_root(b, offsetof(shader_root, base_workgroup) + axis * sizeof(uint32_t), 32);
   return nir_iadd(b, nir_workgroup_id(b, axis), base);
}

static nir_value
local_id(nir_builder *b, unsigned axis)
{
   return b->shader->info.workgroup_size[axis] == 1 ? nir_imm_int(b, 0, 32) : nir_local_id(b, axis);
}

static nir_value
local_index(nir_builder *b)
{
   nir_value index = local_id(b, 2);
   for (unsigned axis = 2; axis--;) {
      nir_value scaled = nir_imul_imm(b, index, b->shader->info.workgroup_size[axis]);
      index = nir_iadd_no_wrap(b, scaled, local_id(b, axis));
   }
   return index;
}

/* Subgroups are filled in order of local index. */
static nir_value
subgroup_id(nir_builder *b)
{
   const nir_shader_info *info = &b->shader->info;
   if (nir_count_invocations(b->shader) <= info->subgroup_size)
      return nir_imm_int(b, 0, 32);
   return nir_ushr_imm(b, nir_read_first_lane(b, local_index(b)), util_log2(info->subgroup_size));
}

nir_value
nir_lower_system_value(nir_builder *b, const nir_instr *old, bool dispatch_base)
{
   switch (old->op) {
   case NIR_OP_NUM_WORKGROUPS: return load_num_workgroups(b, old->imm);
   case NIR_OP_WORKGROUP_ID: return dispatch_base ? add_dispatch_base(b, old->imm) : NIR_NONE;
   case NIR_OP_LOCAL_ID: return local_id(b, old->imm);
   case NIR_OP_LOCAL_INDEX: return local_index(b);
   case NIR_OP_SUBGROUP_ID: return subgroup_id(b);
   case NIR_OP_FIRST_VERTEX: return nir_load_root(b, offsetof(shader_root, first_vertex), 32);
   case NIR_OP_BASE_INSTANCE: return nir_load_root(b, offsetof(shader_root, base_instance), 32);
   case NIR_OP_DRAW_INDEX: return nir_load_root(b, offsetof(shader_root, draw_index), 32);
   case NIR_OP_VIEW_INDEX: return nir_load_root(b, offsetof(shader_root, view_index), 32);
   default: return NIR_NONE;
   }
}
