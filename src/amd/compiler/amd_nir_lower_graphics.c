/* Lowers vertex attributes, derivatives, fragment system values and 16-bit inputs and outputs. */
#include "amd/compiler/amd_nir.h"

#include "amd/compiler/amd_compiler.h"
#include "amd/compiler/amd_format.h"
#include "amd/isa/amd_isa.h"
#include "compiler/nir/nir_stage_io.h"

static nir_value
vertex_index(nir_builder *b)
{
   nir_value first = nir_load_root(b, offsetof(shader_root, first_vertex), 32);
   return nir_iadd(b, nir_amd_vertex_id(b), first);
}

/* The format of a fetch of this many channels. Whole words need none. */
static unsigned
fetch_format(util_format format, unsigned channels)
{
   unsigned bits = util_format_channel_bits(format, 0);
   if (bits == 32)
      return 0;
   return amd_buffer_format(bits % 8 ? format : amd_first_channels(format, channels));
}

/* The size that Vulkan makes an attribute's address a multiple of. */
static unsigned
attribute_alignment(util_format format)
{
   unsigned bits = util_format_channel_bits(format, 0);
   return bits % 8 ? 4 : bits / 8;
}

/* A typed fetch must be aligned to its whole element, so small channels may have to be fetched in
 * parts. Each attribute of a buffer proves something about the buffer's own alignment.
 */
static unsigned
channels_per_fetch(const shader_graphics_state *state, const shader_vertex_attribute *attribute)
{
   unsigned channels = util_format_channels(attribute->format);
   unsigned bytes = attribute_alignment(attribute->format);
   if (bytes == 4)
      return channels;

   unsigned known = 1;
   for (unsigned i = 0; i < SHADER_MAX_VERTEX_ATTRIBUTES; i++) {
      const shader_vertex_attribute *other = &state->attributes[i];
      unsigned alignment = other->format ? attribute_alignment(other->format) : 1;
      if (other->buffer == attribute->buffer && !(other->offset & (alignment - 1)))
         known = MAX2(known, alignment);
   }
   unsigned count = channels == 3 ? 1 : channels;
   while (count > 1 && ((known | attribute->offset | attribute->stride) & (count * bytes - 1)))
      count /= 2;
   return count;
}

static nir_value
fetch_channel(nir_builder *b, const shader_graphics_state *state,
              const shader_vertex_attribute *attribute, unsigned channel)
{
   nir_value table = nir_load_root(b, offsetof(shader_root, vertex_buffers_address), 64);
   nir_value zero = nir_imm_int(b, 0, 32);
   nir_instr load = {.op = NIR_OP_LOAD_DESCRIPTOR,
                     .bit_size = NIR_HANDLE_BITS,
                     .num_srcs = 2,
                     .num_results = 1,
                     .aux = AMD_BUFFER_DESCRIPTOR_BYTES / 4,
                     .imm = attribute->buffer * AMD_BUFFER_DESCRIPTOR_BYTES};
   nir_value buffer = nir_emit(b, &load, (nir_value[]){table, zero});

   nir_value index;
   if (attribute->per_instance) {
      nir_value base = nir_load_root(b, offsetof(shader_root, base_instance), 32);
      index = nir_iadd(b, nir_instance_id(b), base);
   } else {
      index = vertex_index(b);
   }

   unsigned count = channels_per_fetch(state, attribute);
   uint32_t offset =
      attribute->offset + (channel - channel % count) * attribute_alignment(attribute->format);
   nir_instr fetch = {.op = NIR_OP_AMD_FETCH_VERTEX,
                      .bit_size = 32,
                      .num_srcs = 2,
                      .num_results = (uint8_t)count,
                      .aux = (uint8_t)fetch_format(attribute->format, count),
                      .imm = offset};
   nir_value first = nir_emit(b, &fetch, (nir_value[]){buffer, index});
   return nir_nth(first, channel % count);
}

static nir_value
load_attribute(nir_builder *b, const shader_graphics_state *state, const nir_instr *old)
{
   const shader_vertex_attribute *attribute = &state->attributes[old->imm / 4];
   util_format format = attribute->format;
   unsigned channel = util_format_stored_channel(format, old->imm % 4);
   if (!util_format_channel_bits(format, channel))
      return nir_missing_channel(b, format, channel, old->bit_size);
   if (!amd_is_vertex_format(format)) {
      util_job_fail(b->shader->job, UTIL_ERROR_UNSUPPORTED,
                    "vertex attribute %u has a format that the hardware cannot fetch",
                    old->imm / 4);
   }

   nir_value value = fetch_channel(b, state, attribute, channel);
   return nir_fit_attribute(b, value, format, old->bit_size);
}

static nir_value
lower_vertex_input(nir_builder *b, const compiler_backend_input *input, const nir_instr *old)
{
   if (old->op == NIR_OP_VERTEX_INDEX)
      return vertex_index(b);
   return old->op == NIR_OP_LOAD_INPUT ? load_attribute(b, input->graphics, old) : NIR_NONE;
}

static nir_value
ancillary_field(nir_builder *b, unsigned offset, unsigned width)
{
   nir_value word = nir_amd_fragment_input(b, AMD_INPUT_ANCILLARY, 32);
   nir_value first = nir_imm_int(b, offset, 32);
   return nir_ubfe(b, word, first, nir_imm_int(b, width, 32));
}

static nir_value
sample_id(nir_builder *b)
{
   return ancillary_field(b, 8, 4);
}

static nir_value
barycentric(nir_builder *b, unsigned mode)
{
   static const uint8_t inputs[] = {
      [NIR_INTERPOLATE_CENTER] = AMD_INPUT_PERSPECTIVE_CENTER,
      [NIR_INTERPOLATE_CENTROID] = AMD_INPUT_PERSPECTIVE_CENTROID,
      [NIR_INTERPOLATE_SAMPLE] = AMD_INPUT_PERSPECTIVE_SAMPLE,
   };
   unsigned linear = mode & NIR_INTERPOLATE_NO_PERSPECTIVE ? AMD_INPUT_LINEAR_SAMPLE : 0;
   return nir_amd_fragment_input(b, inputs[mode & ~NIR_INTERPOLATE_NO_PERSPECTIVE] + linear, 64);
}

/* The two coarse derivatives of a value share their first step. */
static nir_value
derivative(nir_builder *b, nir_op op, nir_value x)
{
   nir_derivative_lanes lanes = nir_lanes_of_derivative(op);
   return nir_amd_quad_difference(b, x, nir_quad_swizzle(b, x, lanes.from), lanes.to);
}

/* Follows the slope of the coordinates across the quad, from the pixel's centre. */
static nir_value
barycentric_at_offset(nir_builder *b, unsigned mode, nir_value x, nir_value y)
{
   nir_value center = barycentric(b, mode & NIR_INTERPOLATE_NO_PERSPECTIVE);
   nir_value ij[2];
   for (unsigned i = 0; i < 2; i++) {
      nir_value start = i ? nir_unpack_high(b, center) : nir_u2u(b, center, 32);
      nir_value moved = nir_ffma(b, derivative(b, NIR_OP_DDX_COARSE, start), x, start);
      ij[i] = nir_ffma(b, derivative(b, NIR_OP_DDY_COARSE, start), y, moved);
   }
   return nir_pack(b, ij[0], ij[1]);
}

static nir_value
barycentric_at_sample(nir_builder *b, unsigned mode, unsigned samples, nir_value sample)
{
   nir_value offset[2];
   for (unsigned axis = 0; axis < 2; axis++) {
      nir_value digit = nir_sample_location(b, samples, sample, axis);
      offset[axis] = nir_fadd_imm(b, nir_fmul_imm(b, nir_u2f(b, digit, 32), 1.0 / 16), -0.5);
   }
   return barycentric_at_offset(b, mode, offset[0], offset[1]);
}

static nir_value
sample_mask_in(nir_builder *b, bool per_sample)
{
   nir_value coverage = nir_amd_fragment_input(b, AMD_INPUT_COVERAGE, 32);
   if (!per_sample)
      return coverage;
   nir_value one = nir_imm_int(b, 1, 32);
   return nir_iand(b, coverage, nir_ishl(b, one, sample_id(b)));
}

static nir_value
load_flat(nir_builder *b, const nir_instr *old)
{
   if (old->imm / 4 == SHADER_SLOT_LAYER)
      return ancillary_field(b, 16, 13);
   if (old->imm / 4 == SHADER_SLOT_PRIMITIVE_ID)
      util_job_fail(b->shader->job, UTIL_ERROR_UNSUPPORTED, "PrimitiveId is not supported");
   return old->bit_size == 16 ? nir_narrow_flat_varying(b, nir_load_input(b, old->imm, 32))
                              : NIR_NONE;
}

static nir_value
lower_fragment_input(nir_builder *b, const compiler_backend_input *input, const nir_instr *old,
                     const nir_value *src)
{
   unsigned samples = MAX2(input->graphics->samples, 1);
   unsigned linear = old->imm & NIR_INTERPOLATE_NO_PERSPECTIVE;

   switch (old->op) {
   case NIR_OP_BARYCENTRIC:
      /* With one sample, every location is the centre. */
      return barycentric(b, samples == 1 ? linear : old->imm);
   case NIR_OP_BARYCENTRIC_AT_OFFSET: return barycentric_at_offset(b, linear, src[0], src[1]);
   case NIR_OP_BARYCENTRIC_AT_SAMPLE:
      return samples == 1 ? barycentric(b, linear)
                          : barycentric_at_sample(b, linear, samples, src[0]);
   case NIR_OP_DDX_COARSE:
   case NIR_OP_DDY_COARSE:
   case NIR_OP_DDX_FINE:
   case NIR_OP_DDY_FINE: return derivative(b, old->op, src[0]);
   case NIR_OP_LOAD_INPUT: return load_flat(b, old);
   case NIR_OP_LOAD_INTERPOLATED:
      return old->bit_size == 16 ? nir_f2f(b, nir_load_interpolated(b, src[0], old->imm, 32), 16)
                                 : NIR_NONE;
   case NIR_OP_POINT_COORD:
      return nir_load_interpolated(b, barycentric(b, NIR_INTERPOLATE_CENTER),
                                   AMD_SLOT_POINT_COORD * 4 + old->imm, 32);
   case NIR_OP_FRAG_COORD: {
      nir_value value = nir_amd_fragment_input(b, AMD_INPUT_POSITION + old->imm, 32);
      return old->imm == 3 ? nir_frcp(b, value) : value;
   }
   case NIR_OP_SAMPLE_POSITION:
      return nir_ffract(b, nir_amd_fragment_input(b, AMD_INPUT_POSITION + old->imm, 32));
   case NIR_OP_SAMPLE_ID: return sample_id(b);
   case NIR_OP_SAMPLE_MASK_IN:
      return sample_mask_in(b, nir_shades_samples(b->shader, input->graphics));
   case NIR_OP_FRONT_FACING:
      return nir_ine_imm(b, nir_amd_fragment_input(b, AMD_INPUT_FRONT_FACE, 32), 0);
   default: return NIR_NONE;
   }
}

/* Drops what the target does not keep, and gives the rest 32 bits and the target's range. */
static void
store_color(nir_builder *b, const shader_graphics_state *state, uint32_t location, nir_value value)
{
   bool second_source = location / 4 == SHADER_SLOT_DUAL_SOURCE;
   unsigned target = second_source ? 0 : location / 4, channel = location % 4;
   if (target >= SHADER_MAX_COLOR_TARGETS ||
       (state->dual_source_blend ? target != 0 : second_source))
      return;

   util_format format = state->color_formats[target];
   unsigned bits = util_format_channel_bits(format, channel);
   bool is_written = bits && (state->color_write_masks[target] >> channel & 1);
   bool is_blended = format && (state->dual_source_blend || state->blend_reads_alpha >> target & 1);
   bool gives_coverage = state->alpha_to_coverage && target == 0;
   if (!is_written && !(channel == 3 && (is_blended || gives_coverage)))
      return;

   /* The packing instructions saturate to 16 bits, and the colour block then cuts. */
   if (util_format_is_integer(format))
      value = nir_fit_integer(b, value, format, bits < 16 ? bits : 0);
   else if (nir_bit_size(b, value) == 16)
      value = nir_f2f(b, value, 32);
   if (channel == 3 && state->alpha_to_one && !util_format_is_integer(format)) {
      if (gives_coverage && !second_source)
         nir_store_output(b, value, AMD_COVERAGE_ALPHA);
      value = nir_imm_float(b, 1, 32);
   }
   nir_store_output(b, value, second_source ? 4 + channel : location);
}

static bool
lower_output(nir_builder *b, const compiler_backend_input *input, uint32_t location,
             nir_value value)
{
   unsigned slot = location / 4;
   if (b->shader->info.stage == SHADER_STAGE_VERTEX) {
      if (nir_bit_size(b, value) == 32)
         return false;
      nir_store_output(b, nir_widen_varying(b, value), location);
      return true;
   }
   if (slot >= SHADER_SLOT_POSITION && slot != SHADER_SLOT_DUAL_SOURCE)
      return false;
   store_color(b, input->graphics, location, value);
   return true;
}

bool
amd_lower_graphics(nir_builder *b, const compiler_backend_input *input, const nir_instr *old,
                   const nir_value *src, nir_value *dst)
{
   shader_stage stage = b->shader->info.stage;
   if (stage == SHADER_STAGE_COMPUTE)
      return false;
   if (old->op == NIR_OP_STORE_OUTPUT)
      return lower_output(b, input, old->imm, src[0]);

   nir_value value = stage == SHADER_STAGE_VERTEX ? lower_vertex_input(b, input, old)
                                                  : lower_fragment_input(b, input, old, src);
   if (nir_is_none(value))
      return false;
   *dst = value;
   return true;
}
