/* Inputs, outputs and built-ins. Each scalar of such a variable has a slot that locates it. */
#include "compiler/spirv/spirv_private.h"

#define MAX_IO_SCALARS (SHADER_SLOT_COUNT * 4)
#define MAX_DISTANCES 8
#define NO_BUILTIN ((uint32_t)SpvBuiltInMax)

typedef struct slot_writer {
   spv_io_slot *next;
   uint32_t location;
   bool has_location;
   bool output;
} slot_writer;

static uint32_t
location_limit(const spv_translator *t, bool output)
{
   if (t->shader->info.stage == SHADER_STAGE_COMPUTE)
      return 0;
   if (output && t->shader->info.stage == SHADER_STAGE_FRAGMENT)
      return SHADER_MAX_COLOR_TARGETS;
   static_assert(SHADER_MAX_VERTEX_ATTRIBUTES == SHADER_MAX_VARYINGS, "one limit serves both");
   return SHADER_MAX_VARYINGS;
}

/* A vector starts a new location. A 64-bit scalar takes two components, and any other takes one. */
static void
assign_vector(spv_translator *t, slot_writer *out, const spv_type *type,
              const spv_decorations *decorations)
{
   uint32_t width = type->bit_size == 64 ? 2 : 1;
   uint32_t end = decorations->component + type->num_scalars * width;
   uint32_t limit = location_limit(t, out->output);
   if (type->bit_size < 16)
      spv_fail(t, "an input or output cannot hold booleans or 8-bit integers");
   if (decorations->component > 3 || end > 4 * width)
      spv_fail(t, "component %u leaves no room for the variable", decorations->component);
   if (out->location >= limit || out->location + DIV_ROUND_UP(end, 4) > limit)
      spv_refuse(t, "location %u is beyond the %u that this stage has", out->location, limit);

   uint32_t slot = out->location;
   if (decorations->index && out->output && t->shader->info.stage == SHADER_STAGE_FRAGMENT) {
      if (slot != 0 || end > 4)
         spv_refuse(t, "only location 0 can have a second source for blending");
      slot = SHADER_SLOT_DUAL_SOURCE;
   }
   for (uint32_t i = 0; i < type->num_scalars; i++) {
      *out->next++ =
         (spv_io_slot){.builtin = NO_BUILTIN,
                       .location = slot * 4 + decorations->component + i * width,
                       .flags = decorations->flags | (type->base != SPV_TYPE_FLOAT ? SPV_FLAT : 0),
                       .bit_size = type->bit_size};
   }
   out->location += DIV_ROUND_UP(end, 4);
}

static NOINLINE void
assign_composite(spv_translator *t, slot_writer *out, spv_type *type,
                 const spv_decorations *decorations)
{
   spv_leaf_walk walk;
   spv_begin_leaves(&walk, (spv_leaf){type}, true);
   for (spv_leaf leaf; spv_next_leaf(t, &walk, &leaf);) {
      spv_decorations inner = *decorations;
      inner.flags |= leaf.member ? leaf.member->flags : 0;
      bool is_matrix = leaf.type->kind == SPV_TYPE_MATRIX;
      for (uint32_t i = 0; i < (is_matrix ? leaf.type->length : 1); i++)
         assign_vector(t, out, is_matrix ? leaf.type->element : leaf.type, &inner);
   }
}

static void
assign(spv_translator *t, slot_writer *out, spv_type *type, const spv_decorations *decorations)
{
   if (decorations->flags & SPV_HAS_BUILTIN) {
      const uint8_t *sizes = spv_scalar_sizes(t, type);
      if (decorations->builtin == NO_BUILTIN)
         spv_refuse(t, "unknown built-in %u", decorations->builtin);
      for (uint32_t i = 0; i < type->num_scalars; i++)
         *out->next++ = (spv_io_slot){decorations->builtin, i, decorations->flags, sizes[i]};
      return;
   }

   if (decorations->flags & SPV_PER_VERTEX)
      spv_refuse(t, "per-vertex inputs of fragment shaders are not supported");
   if (decorations->flags & SPV_HAS_LOCATION) {
      out->location = decorations->location;
      out->has_location = true;
   }
   if (!out->has_location)
      spv_fail(t, "an input or output has neither a Location nor a BuiltIn");

   if (type->shape)
      assign_vector(t, out, type, decorations);
   else
      assign_composite(t, out, type, decorations);
}

spv_io_slot *
spv_assign_slots(spv_translator *t, spv_type *type, const spv_decorations *decorations, bool output)
{
   if (type->num_scalars > MAX_IO_SCALARS)
      spv_refuse(t, "an input or output has more than %u scalars", MAX_IO_SCALARS);

   spv_charge(t, type->num_scalars + type->length);
   spv_io_slot *slots = util_new(t->arena, spv_io_slot, type->num_scalars);
   slot_writer out = {slots, decorations->location, decorations->flags & SPV_HAS_LOCATION, output};
   if (type->kind != SPV_TYPE_STRUCT) {
      assign(t, &out, type, decorations);
      return slots;
   }

   for (uint32_t i = 0; i < type->length; i++) {
      spv_decorations member = type->members[i].decorations;
      member.flags |= decorations->flags & ~(uint32_t)(SPV_HAS_LOCATION | SPV_HAS_BUILTIN);
      assign(t, &out, type->members[i].type, &member);
   }
   return slots;
}

static nir_value
interpolate(spv_translator *t, uint32_t location, uint32_t flags, unsigned bit_size, nir_op at,
            const nir_value *position)
{
   nir_builder *b = t->b;
   uint32_t mode = flags & SPV_NO_PERSPECTIVE ? NIR_INTERPOLATE_NO_PERSPECTIVE : 0;
   nir_value barycentric;
   if (at == NIR_OP_BARYCENTRIC_AT_SAMPLE) {
      barycentric = nir_barycentric_at_sample(b, position[0], mode);
   } else if (at == NIR_OP_BARYCENTRIC_AT_OFFSET) {
      barycentric = nir_barycentric_at_offset(b, position[0], position[1], mode);
   } else if (at == NIR_OP_NOP && (flags & SPV_SAMPLE)) {
      t->shader->info.sample_shading = true;
      barycentric = nir_barycentric(b, mode | NIR_INTERPOLATE_SAMPLE);
   } else {
      bool centroid = at == NIR_OP_BARYCENTRIC || (flags & SPV_CENTROID);
      barycentric = nir_barycentric(b, mode | (centroid ? NIR_INTERPOLATE_CENTROID : 0));
   }
   return nir_load_interpolated(b, barycentric, location, bit_size);
}

/* Cull distances follow the clip distances that the entry point declares. */
static uint32_t
count_clip_inputs(spv_translator *t)
{
   unsigned first;
   spv_string(t, t->entry_point, 3, &first);
   spv_charge(t, spv_length(t->entry_point));
   for (unsigned i = first; i < spv_length(t->entry_point); i++) {
      spv_decorations decorations;
      spv_gather_decorations(t, spv_peek(t, t->entry_point[i]), &decorations, NULL, 0);
      if ((decorations.flags & SPV_HAS_BUILTIN) && decorations.builtin == SpvBuiltInClipDistance)
         return MIN2(spv_pointer_of(t, t->entry_point[i])->type->num_scalars, MAX_DISTANCES);
   }
   return 0;
}

static nir_value
load_distance(spv_translator *t, uint32_t index, nir_op at, const nir_value *position)
{
   if (index >= MAX_DISTANCES)
      return NIR_NONE;
   return interpolate(t, SHADER_SLOT_CLIP_CULL0 * 4 + index, 0, 32, at, position);
}

/* These return NIR_NONE for a built-in that the stage lacks, or a scalar that it lacks. */
static nir_value
load_fragment_builtin(spv_translator *t, const spv_io_slot *slot, nir_op at,
                      const nir_value *position)
{
   nir_builder *b = t->b;
   uint32_t index = slot->location;
   switch (slot->builtin) {
   case SpvBuiltInFragCoord: return index < 4 ? nir_frag_coord(b, index) : NIR_NONE;
   case SpvBuiltInPointCoord:
      if (index == 1 && t->stage->opengl)
         return nir_fadd_imm(b, nir_fneg(b, nir_point_coord(b, 1)), 1);
      return index < 2 ? nir_point_coord(b, index) : NIR_NONE;
   case SpvBuiltInFrontFacing: return nir_front_facing(b);
   case SpvBuiltInHelperInvocation: return nir_is_helper(b);
   case SpvBuiltInSampleId: t->shader->info.sample_shading = true; return nir_sample_id(b);
   case SpvBuiltInSamplePosition:
      t->shader->info.sample_shading = true;
      return index < 2 ? nir_sample_position(b, index) : NIR_NONE;
   case SpvBuiltInSampleMask: return index ? nir_imm_int(b, 0, 32) : nir_sample_mask_in(b);
   case SpvBuiltInPrimitiveId: return nir_load_input(b, SHADER_SLOT_PRIMITIVE_ID * 4, 32);
   case SpvBuiltInLayer: return nir_load_input(b, SHADER_SLOT_LAYER * 4, 32);
   case SpvBuiltInViewportIndex: return nir_load_input(b, SHADER_SLOT_VIEWPORT * 4, 32);
   case SpvBuiltInViewIndex: return nir_view_index(b);
   case SpvBuiltInClipDistance: return load_distance(t, index, at, position);
   case SpvBuiltInCullDistance: return load_distance(t, count_clip_inputs(t) + index, at, position);
   default: return NIR_NONE;
   }
}

static nir_value
load_vertex_builtin(nir_builder *b, const spv_io_slot *slot)
{
   switch (slot->builtin) {
   case SpvBuiltInVertexIndex: return nir_vertex_index(b);
   case SpvBuiltInInstanceIndex: {
      nir_value instance = nir_instance_id(b);
      return nir_iadd(b, instance, nir_base_instance(b));
   }
   case SpvBuiltInBaseVertex: return nir_first_vertex(b);
   case SpvBuiltInBaseInstance: return nir_base_instance(b);
   case SpvBuiltInDrawIndex: return nir_draw_index(b);
   case SpvBuiltInViewIndex: return nir_view_index(b);
   default: return NIR_NONE;
   }
}

static nir_value
local_id(nir_builder *b, uint32_t axis)
{
   return b->shader->info.workgroup_size[axis] == 1 ? nir_imm_int(b, 0, 32) : nir_local_id(b, axis);
}

static nir_value
load_compute_builtin(nir_builder *b, const spv_io_slot *slot)
{
   const uint32_t *size = b->shader->info.workgroup_size;
   uint32_t axis = slot->location;
   if (axis >= 3)
      return NIR_NONE;

   switch (slot->builtin) {
   case SpvBuiltInLocalInvocationId: return local_id(b, axis);
   case SpvBuiltInWorkgroupId: return nir_workgroup_id(b, axis);
   case SpvBuiltInNumWorkgroups: return nir_num_workgroups(b, axis);
   case SpvBuiltInWorkgroupSize: return nir_imm_int(b, size[axis], 32);
   case SpvBuiltInGlobalInvocationId: {
      nir_value first = nir_imul_imm(b, nir_workgroup_id(b, axis), size[axis]);
      return nir_iadd(b, first, local_id(b, axis));
   }
   case SpvBuiltInLocalInvocationIndex:
      return size[1] == 1 && size[2] == 1 ? local_id(b, 0) : nir_local_index(b);
   case SpvBuiltInSubgroupId: return nir_subgroup_id(b);
   case SpvBuiltInNumSubgroups: return nir_num_subgroups(b);
   default: return NIR_NONE;
   }
}

static nir_value
load_subgroup_mask(spv_translator *t, const spv_io_slot *slot)
{
   nir_value mask = spv_subgroup_mask(t, slot->builtin);
   if (slot->bit_size == 64)
      return mask;
   if (slot->location >= 2)
      return nir_imm_int(t->b, 0, 32);
   return slot->location ? nir_unpack_high(t->b, mask) : nir_u2u(t->b, mask, 32);
}

static nir_value
load_builtin(spv_translator *t, const spv_io_slot *slot, nir_op at, const nir_value *position)
{
   switch (slot->builtin) {
   case SpvBuiltInSubgroupSize: return nir_subgroup_size(t->b);
   case SpvBuiltInSubgroupLocalInvocationId: return nir_lane_id(t->b);
   case SpvBuiltInDeviceIndex: return nir_imm_int(t->b, 0, 32);
   case SpvBuiltInSubgroupEqMask:
   case SpvBuiltInSubgroupGeMask:
   case SpvBuiltInSubgroupGtMask:
   case SpvBuiltInSubgroupLeMask:
   case SpvBuiltInSubgroupLtMask: return load_subgroup_mask(t, slot);
   default: break;
   }
   switch (t->shader->info.stage) {
   case SHADER_STAGE_VERTEX: return load_vertex_builtin(t->b, slot);
   case SHADER_STAGE_FRAGMENT: return load_fragment_builtin(t, slot, at, position);
   default: return load_compute_builtin(t->b, slot);
   }
}

nir_value
spv_load_input(spv_translator *t, const spv_io_slot *slot, nir_op at, const nir_value *position)
{
   nir_builder *b = t->b;
   if (slot->builtin != NO_BUILTIN) {
      nir_value value = load_builtin(t, slot, at, position);
      if (nir_is_none(value) || nir_bit_size(b, value) != slot->bit_size) {
         spv_refuse(t, "built-in %s is not supported as an input of this type in this stage",
                    spv_name(t, spv_builtin_name, slot->builtin));
      }
      return value;
   }

   if (slot->bit_size == 64) {
      nir_value low = nir_load_input(b, slot->location, 32);
      return nir_pack(b, low, nir_load_input(b, slot->location + 1, 32));
   }
   if (t->shader->info.stage == SHADER_STAGE_VERTEX || (slot->flags & SPV_FLAT))
      return nir_load_input(b, slot->location, slot->bit_size);
   return interpolate(t, slot->location, slot->flags, slot->bit_size, at, position);
}

static uint32_t
builtin_output_location(spv_translator *t, const spv_io_slot *slot)
{
   static const struct {
      uint16_t builtin;
      uint8_t stage, slot, count;
   } outputs[] = {
      {SpvBuiltInPosition, SHADER_STAGE_VERTEX, SHADER_SLOT_POSITION, 4},
      {SpvBuiltInPointSize, SHADER_STAGE_VERTEX, SHADER_SLOT_POINT_SIZE, 1},
      {SpvBuiltInClipDistance, SHADER_STAGE_VERTEX, SHADER_SLOT_CLIP_CULL0, MAX_DISTANCES},
      {SpvBuiltInCullDistance, SHADER_STAGE_VERTEX, SHADER_SLOT_CLIP_CULL0, MAX_DISTANCES},
      {SpvBuiltInLayer, SHADER_STAGE_VERTEX, SHADER_SLOT_LAYER, 1},
      {SpvBuiltInViewportIndex, SHADER_STAGE_VERTEX, SHADER_SLOT_VIEWPORT, 1},
      {SpvBuiltInFragDepth, SHADER_STAGE_FRAGMENT, SHADER_SLOT_FRAG_DEPTH, 1},
      {SpvBuiltInFragStencilRefEXT, SHADER_STAGE_FRAGMENT, SHADER_SLOT_FRAG_STENCIL, 1},
      {SpvBuiltInSampleMask, SHADER_STAGE_FRAGMENT, SHADER_SLOT_SAMPLE_MASK, 1},
   };
   const nir_shader_info *info = &t->shader->info;
   uint32_t index = slot->location;
   if (slot->builtin == SpvBuiltInCullDistance)
      index += info->num_clip_distances;

   for (unsigned i = 0; i < ARRAY_SIZE(outputs); i++) {
      if (outputs[i].builtin == slot->builtin && outputs[i].stage == info->stage &&
          index < outputs[i].count && slot->bit_size == 32)
         return outputs[i].slot * 4u + index;
   }
   spv_refuse(t, "built-in %s is not supported as an output of this type in this stage",
              spv_name(t, spv_builtin_name, slot->builtin));
}

/* An array of distances counts, at its whole length, if any element is written. */
static void
count_distances(spv_translator *t, const spv_variable *variable)
{
   nir_shader_info *info = &t->shader->info;
   bool written = false;
   for (uint32_t i = 0; i < variable->type->num_scalars; i++) {
      const spv_io_slot *slot = &variable->slots[i];
      written = slot->written || (written && slot->location);
      if (written && slot->builtin == SpvBuiltInClipDistance)
         info->num_clip_distances = (uint8_t)(slot->location + 1);
      else if (written && slot->builtin == SpvBuiltInCullDistance)
         info->num_cull_distances = (uint8_t)(slot->location + 1);
   }
   if (info->num_clip_distances + info->num_cull_distances > MAX_DISTANCES)
      spv_refuse(t, "the shader has more than %u clip and cull distances", MAX_DISTANCES);
}

static void
store_output(spv_translator *t, uint8_t *stored, uint32_t location, nir_value value)
{
   if (stored[location / 4] & (1 << location % 4))
      spv_fail(t, "two outputs share component %u of location %u", location % 4, location / 4);
   stored[location / 4] |= (uint8_t)(1 << location % 4);
   nir_store_output(t->b, value, location);
}

void
spv_store_outputs(spv_translator *t)
{
   nir_builder *b = t->b;
   for (uint32_t i = 0; i < t->outputs.count; i++)
      count_distances(t, t->outputs.data[i]);

   uint8_t stored[SHADER_SLOT_COUNT] = {0};
   for (uint32_t i = 0; i < t->outputs.count; i++) {
      const spv_variable *variable = t->outputs.data[i];
      for (uint32_t k = 0; k < variable->type->num_scalars; k++) {
         const spv_io_slot *slot = &variable->slots[k];
         if (!slot->written)
            continue;

         bool is_builtin = slot->builtin != NO_BUILTIN;
         uint32_t location = is_builtin ? builtin_output_location(t, slot) : slot->location;
         nir_value value = nir_load_reg(b, (nir_reg){variable->first_reg.id + k});
         if (slot->bit_size == 64) {
            store_output(t, stored, location + 1, nir_unpack_high(b, value));
            value = nir_u2u(b, value, 32);
         }
         store_output(t, stored, location, value);
      }
   }
}
