/* What differs in a module for OpenGL; see compiler_stage.opengl.
 *
 * Its uniforms are loose variables, which may mix numbers and textures. The numbers lie packed from
 * the variable's Offset on, and the textures are counted in order from its Location on. A pointer
 * into one follows both, the second in `descriptor_index`.
 */
#include "compiler/spirv/spirv_private.h"

void
spv_declare_loose_uniform(spv_translator *t, spv_pointer *p, const spv_decorations *decorations)
{
   if (!(decorations->flags & SPV_HAS_OFFSET) || p->type->packed_size == SPV_UNSIZED)
      spv_fail(t, "a uniform outside a block needs a size and an Offset");

   uint64_t end = (uint64_t)decorations->offset + p->type->packed_size;
   p->space = end <= SHADER_MAX_PUSH_CONSTANT_BYTES ? SPV_SPACE_PUSH : SPV_SPACE_BUFFER;
   p->packed = true;
   p->offset = decorations->offset;
   p->variable->resource = (nir_resource_info){.binding = COMPILER_OPENGL_CONSTANTS_BINDING,
                                               .count = 1,
                                               .type = SHADER_DESCRIPTOR_UNIFORM_BUFFER};
   if (p->type->num_textures) {
      p->descriptor_index = nir_imm_int(t->b, decorations->location, 32);
      spv_point_at_texture(t, p);
   }
}

bool
spv_is_unlinked_output(spv_translator *t, const uint32_t *w)
{
   if (w[3] != SpvStorageClassOutput)
      return false;
   spv_decorations decorations;
   spv_gather_decorations(t, spv_peek(t, w[2]), &decorations, NULL, 0);
   return !(decorations.flags & (SPV_HAS_LOCATION | SPV_HAS_BUILTIN));
}

void
spv_index_textures(spv_translator *t, spv_pointer *p, nir_value index)
{
   nir_builder *b = t->b;
   const spv_type *type = p->type;
   if (!p->packed || nir_is_none(p->descriptor_index) || nir_bit_size(b, index) != 32)
      spv_fail(t, "textures must be in a uniform, and have 32-bit indices");

   if (type->kind == SPV_TYPE_ARRAY) {
      nir_value element = nir_umin(b, index, nir_imm_int(b, type->length - 1, 32));
      nir_value skipped = nir_imul_imm(b, element, type->element->num_textures);
      p->descriptor_index = nir_iadd(b, p->descriptor_index, skipped);
   } else if (nir_is_const(b, index) && nir_const_value(b, index) < type->length) {
      uint32_t skipped = type->members[nir_const_value(b, index)].first_texture;
      p->descriptor_index = nir_iadd_imm(b, p->descriptor_index, skipped);
   }
}

void
spv_point_at_texture(spv_translator *t, spv_pointer *p)
{
   if (p->type->kind != SPV_TYPE_SAMPLED_IMAGE || !p->packed)
      return;

   spv_variable *texture = util_new(t->arena, spv_variable, 1);
   *texture = (spv_variable){.type = p->type,
                             .resource = {.binding = COMPILER_OPENGL_TEXTURES_BINDING,
                                          .type = SHADER_DESCRIPTOR_SAMPLED_IMAGE}};
   *p = (spv_pointer){.type = p->type,
                      .variable = texture,
                      .space = SPV_SPACE_DESCRIPTOR,
                      .descriptor_index = p->descriptor_index};
}

static void
convert_depth(nir_builder *b, nir_reg position)
{
   nir_reg z_reg = {position.id + 2};
   nir_value z = nir_load_reg(b, z_reg);
   nir_value w = nir_load_reg(b, (nir_reg){position.id + 3});
   nir_store_reg(b, z_reg, nir_fmul_imm(b, nir_fadd(b, z, w), 0.5));
}

static void
clamp_point_size(nir_builder *b, nir_reg reg)
{
   nir_value size = nir_load_reg(b, reg);
   size = nir_fmax(b, size, nir_imm_float(b, 1, 32));
   nir_store_reg(b, reg, nir_fmin(b, size, nir_imm_float(b, COMPILER_OPENGL_MAX_POINT_SIZE, 32)));
}

void
spv_convert_outputs(spv_translator *t)
{
   t->b->exact = t->all_exact;
   for (uint32_t i = 0; i < t->outputs.count; i++) {
      const spv_variable *output = t->outputs.data[i];
      uint32_t shape = output->type->shape;
      if (shape == SPV_SHAPE(SPV_TYPE_FLOAT, 32, 4) &&
          output->slots[0].builtin == SpvBuiltInPosition)
         convert_depth(t->b, output->first_reg);
      if (shape == SPV_SHAPE(SPV_TYPE_FLOAT, 32, 1) &&
          output->slots[0].builtin == SpvBuiltInPointSize)
         clamp_point_size(t->b, output->first_reg);
   }
}
