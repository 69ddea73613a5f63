/* Brings system values, inputs and outputs to the forms that the thread's payload and the messages
 * have. The width is not known yet, so nothing here depends on it.
 */
#include "compiler/nir/nir_lower_system_values.h"
#include "compiler/nir/nir_stage_io.h"
#include "intel/compiler/intel_abi.h"

static nir_value
local_id(nir_builder *b, unsigned axis)
{
   const uint32_t *size = b->shader->info.workgroup_size;
   if (size[axis] == 1)
      return nir_imm_int(b, 0, 32);

   uint32_t below = 1, above = 1;
   for (unsigned i = 0; i < 3; i++) {
      below *= i < axis ? size[i] : 1;
      above *= i > axis ? size[i] : 1;
   }
   nir_value id = nir_local_index(b);
   id = nir_udiv(b, id, nir_imm_int(b, below, 32));
   return above == 1 ? id : nir_umod(b, id, nir_imm_int(b, size[axis], 32));
}

static nir_value
lower_vertex_input(nir_builder *b, const shader_graphics_state *state, const nir_instr *old)
{
   if (old->op == NIR_OP_VERTEX_INDEX) {
      nir_value first = nir_load_root(b, offsetof(shader_root, first_vertex), 32);
      return nir_iadd(b, nir_vertex_index(b), first);
   }
   if (old->op != NIR_OP_LOAD_INPUT)
      return NIR_NONE;

   util_format format = state->attributes[old->imm / 4].format;
   if (!util_format_channel_bits(format, old->imm % 4))
      return nir_missing_channel(b, format, old->imm % 4, old->bit_size);
   nir_value value = nir_load_input(b, old->imm, 32);
   return nir_fit_attribute(b, value, format, old->bit_size);
}

static nir_value
derivative(nir_builder *b, nir_op op, nir_value x)
{
   nir_derivative_lanes lanes = nir_lanes_of_derivative(op);
   nir_value start = nir_quad_swizzle(b, x, lanes.from);
   return nir_fsub(b, nir_quad_swizzle(b, x, lanes.to), start);
}

/* The interpolator takes sixteenths of a pixel from its centre, -8 to 7. */
static nir_value
barycentric_at(nir_builder *b, const nir_instr *old, unsigned samples, const nir_value *src)
{
   nir_value offsets[2];
   for (unsigned axis = 0; axis < 2; axis++) {
      if (old->op == NIR_OP_BARYCENTRIC_AT_SAMPLE) {
         offsets[axis] = nir_iadd_imm(b, nir_sample_location(b, samples, src[0], axis), -8);
      } else {
         nir_value steps = nir_f2i(b, nir_fmul_imm(b, src[axis], 16), 32);
         offsets[axis] = nir_imin(b, steps, nir_imm_int(b, 7, 32));
      }
   }
   return nir_barycentric_at_offset(b, offsets[0], offsets[1], old->imm);
}

/* Where in its pixel an invocation is. */
static nir_value
position_in_pixel(nir_builder *b, const compiler_backend_input *input, unsigned axis)
{
   if (!nir_shades_samples(b->shader, input->graphics))
      return nir_imm_float(b, 0.5, 32);
   nir_value location = nir_sample_location(b, input->graphics->samples, nir_sample_id(b), axis);
   return nir_fmul_imm(b, nir_u2f(b, location, 32), 1.0 / 16);
}

/* The payload has the pixel's corner in integers, its depth, and w. */
static nir_value
frag_coord(nir_builder *b, const compiler_backend_input *input, unsigned axis)
{
   nir_value value = nir_frag_coord(b, axis);
   if (axis >= 2)
      return axis == 3 ? nir_frcp(b, value) : value;
   nir_value corner = nir_u2f(b, nir_iand_imm(b, value, UINT16_MAX), 32);
   return nir_fadd(b, corner, position_in_pixel(b, input, axis));
}

static nir_value
lower_fragment_input(nir_builder *b, const compiler_backend_input *input, const nir_instr *old,
                     const nir_value *src)
{
   unsigned samples = MAX2(input->graphics->samples, 1);
   unsigned linear = old->imm & NIR_INTERPOLATE_NO_PERSPECTIVE;
   bool per_sample = nir_shades_samples(b->shader, input->graphics);

   switch (old->op) {
   case NIR_OP_BARYCENTRIC: return nir_barycentric(b, samples == 1 ? linear : old->imm);
   case NIR_OP_BARYCENTRIC_AT_SAMPLE:
      return samples == 1 ? nir_barycentric(b, linear) : barycentric_at(b, old, samples, src);
   case NIR_OP_BARYCENTRIC_AT_OFFSET: return barycentric_at(b, old, samples, src);
   case NIR_OP_DDX_COARSE:
   case NIR_OP_DDY_COARSE:
   case NIR_OP_DDX_FINE:
   case NIR_OP_DDY_FINE: return derivative(b, old->op, src[0]);
   case NIR_OP_LOAD_INPUT:
      if (old->imm / 4 == SHADER_SLOT_PRIMITIVE_ID)
         util_job_fail(b->shader->job, UTIL_ERROR_UNSUPPORTED, "PrimitiveId is not supported");
      return old->bit_size == 16 ? nir_narrow_flat_varying(b, nir_load_input(b, old->imm, 32))
                                 : NIR_NONE;
   case NIR_OP_LOAD_INTERPOLATED:
      return old->bit_size == 16 ? nir_f2f(b, nir_load_interpolated(b, src[0], old->imm, 32), 16)
                                 : NIR_NONE;
   case NIR_OP_POINT_COORD:
      return nir_load_interpolated(b, nir_barycentric(b, NIR_INTERPOLATE_CENTER),
                                   INTEL_SLOT_POINT_COORD * 4 + old->imm, 32);
   case NIR_OP_FRAG_COORD: return frag_coord(b, input, old->imm);
   case NIR_OP_SAMPLE_POSITION: return position_in_pixel(b, input, old->imm);
   case NIR_OP_SAMPLE_ID: return per_sample ? NIR_NONE : nir_imm_int(b, 0, 32);
   case NIR_OP_SAMPLE_MASK_IN: {
      if (!per_sample)
         return NIR_NONE;
      nir_value one = nir_imm_int(b, 1, 32);
      nir_value own = nir_ishl(b, one, nir_sample_id(b));
      return nir_iand(b, nir_sample_mask_in(b), own);
   }
   default: return NIR_NONE;
   }
}

static void
store_half(nir_builder *b, const shader_graphics_state *state, uint32_t location, nir_value value)
{
   unsigned target = location / 4 < SHADER_MAX_COLOR_TARGETS ? location / 4 : 0;
   util_format format = state->color_formats[target];
   if (b->shader->info.stage == SHADER_STAGE_VERTEX)
      value = nir_widen_varying(b, value);
   else if (util_format_is_integer(format))
      value = nir_fit_integer(b, value, format, 0);
   else
      value = nir_f2f(b, value, 32);
   nir_store_output(b, value, location);
}

bool
intel_lower_nir(nir_builder *b, intel_gen gen, const compiler_backend_input *input,
                const nir_instr *old, const nir_value *src, nir_value *dst)
{
   shader_stage stage = b->shader->info.stage;
   if (old->op == NIR_OP_LOCAL_INDEX || old->op == NIR_OP_SUBGROUP_ID)
      return false;
   if (old->op == NIR_OP_STORE_OUTPUT && nir_bit_size(b, src[0]) == 16) {
      store_half(b, input->graphics, old->imm, src[0]);
      return true;
   }

   nir_value value = old->op == NIR_OP_LOCAL_ID
                        ? local_id(b, old->imm)
                        : nir_lower_system_value(b, old, input->flags & COMPILER_DISPATCH_BASE);
   if (nir_is_none(value) && stage == SHADER_STAGE_VERTEX)
      value = lower_vertex_input(b, input->graphics, old);
   if (nir_is_none(value) && stage == SHADER_STAGE_FRAGMENT)
      value = lower_fragment_input(b, input, old, src);
   if (nir_is_none(value))
      return intel_lower_image(b, gen, old, src, dst);
   *dst = value;
   return true;
}
