/* From sets and bindings to where their descriptors are. */
#include "compiler/nir/nir_builder.h"
#include "compiler/nir/nir_passes.h"

static const shader_binding *
find_binding(const shader_layout *layout, const nir_resource_info *resource)
{
   if (resource->set >= SHADER_MAX_SETS)
      return NULL;

   const shader_set_layout *set = &layout->sets[resource->set];
   uint32_t low = 0;
   uint32_t high = set->num_bindings;
   while (low < high) {
      uint32_t middle = (low + high) / 2;
      if (set->bindings[middle].binding == resource->binding)
         return &set->bindings[middle];
      if (set->bindings[middle].binding < resource->binding)
         low = middle + 1;
      else
         high = middle;
   }
   return NULL;
}

static bool
provides(shader_descriptor_type bound, shader_descriptor_type wanted)
{
   if (bound == SHADER_DESCRIPTOR_COMBINED_IMAGE_SAMPLER)
      return wanted == SHADER_DESCRIPTOR_SAMPLED_IMAGE || wanted == SHADER_DESCRIPTOR_SAMPLER;
   return bound == wanted;
}

nir_value
nir_lower_resource(nir_builder *b, const nir_resource_layout *where, uint32_t id, nir_value index)
{
   const nir_resource_info *resource = &b->shader->resources.data[id];
   const shader_binding *binding = find_binding(where->layout, resource);
   if (!binding || !provides(binding->type, resource->type)) {
      util_job_fail(b->shader->job, UTIL_ERROR_INVALID,
                    "set %u, binding %u: the pipeline layout has %s", resource->set,
                    resource->binding, binding ? "another type of descriptor" : "no descriptor");
   }

   bool is_constant = resource->type == SHADER_DESCRIPTOR_UNIFORM_BUFFER ||
                      resource->type == SHADER_DESCRIPTOR_SAMPLED_IMAGE;
   nir_instr load = {.bit_size = NIR_HANDLE_BITS,
                     .flags = is_constant ? NIR_FLAG_READ_ONLY : 0,
                     .num_results = 1,
                     .aux = (uint8_t)(where->descriptor_sizes[resource->type] / 4),
                     .imm = binding->offset};
   if (binding->type != resource->type && resource->type == SHADER_DESCRIPTOR_SAMPLER)
      load.imm += where->descriptor_sizes[SHADER_DESCRIPTOR_SAMPLED_IMAGE];

   nir_value offset = nir_imul_imm(b, index, binding->stride);
   if (nir_is_const(b, offset)) {
      load.imm += (uint32_t)nir_const_value(b, offset);
      offset = nir_imm_int(b, 0, 32);
   }

   if (binding->dynamic) {
      uint32_t first = where->layout->sets[resource->set].first_dynamic_buffer;
      load.op = NIR_OP_ROOT_DESCRIPTOR;
      load.num_srcs = 1;
      load.imm +=
         offsetof(shader_root, dynamic_buffers) + first * SHADER_BUFFER_DESCRIPTOR_WORDS * 4;
      return nir_emit(b, &load, &offset);
   }

   nir_value address =
      nir_load_root(b, offsetof(shader_root, set_addresses) + resource->set * 8, 64);
   load.op = NIR_OP_LOAD_DESCRIPTOR;
   load.num_srcs = 2;
   return nir_emit(b, &load, (nir_value[]){address, offset});
}
