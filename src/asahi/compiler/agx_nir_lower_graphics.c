/* Lowers vertex fetch, interpolation, fragment system values and outputs. */
#include "asahi/compiler/agx_nir.h"

/* What the drivers advertise, as HAL_MAX_POINT_SIZE. The GPU would go on to twice that. */
#define MAX_POINT_SIZE 255.875

static _Noreturn void
refuse(const nir_builder *b, const char *what)
{
   util_job_fail(b->shader->job, UTIL_ERROR_UNSUPPORTED, "%s is not supported on g13", what);
}

static bool
is_packed(util_format format)
{
   return util_format_channel_bits(format, 0) % 8;
}

static bool
is_signed(util_format format)
{
   util_format_number number = util_format_get_number(format);
   return number == UTIL_NUMBER_SNORM || number == UTIL_NUMBER_SSCALED ||
          number == UTIL_NUMBER_SINT;
}

/* The format with which a load gives floats, or AGX_FORMAT_I8 if there is none. */
static agx_format
converting_format(util_format format)
{
   unsigned bits = util_format_channel_bits(format, 0);
   if (bits != 8 && bits != 16)
      return AGX_FORMAT_I8;
   switch (util_format_get_number(format)) {
   case UTIL_NUMBER_UNORM: return bits == 8 ? AGX_FORMAT_UNORM8 : AGX_FORMAT_UNORM16;
   case UTIL_NUMBER_SNORM: return bits == 8 ? AGX_FORMAT_SNORM8 : AGX_FORMAT_SNORM16;
   case UTIL_NUMBER_FLOAT: return AGX_FORMAT_F16;
   default: return AGX_FORMAT_I8;
   }
}

/* Loads the whole element, and returns its first channel; a packed one is one channel. Unless
 * `exists` is NULL the load is robust, and that gets whether the buffer holds any element at all.
 */
static nir_value
fetch_element(nir_builder *b, const shader_vertex_attribute *attribute, nir_value *exists)
{
   util_format format = attribute->format;
   unsigned total = util_format_bytes(format);
   unsigned bytes = is_packed(format) ? total : util_format_channel_bits(format, 0) / 8;
   if (attribute->stride % bytes || util_format_get_number(format) == UTIL_NUMBER_SRGB)
      refuse(b,
             "a vertex attribute in sRGB, or whose stride is no multiple of its channels' size,");

   nir_value table = nir_load_root(b, offsetof(shader_root, vertex_buffers_address), 64);
   nir_value place = nir_imm_int(b, attribute->buffer * sizeof(agx_buffer_descriptor) / 4, 32);
   nir_value buffer = agx_nir_load(b, table, place, AGX_FORMAT_I32, 32, 3,
                                   NIR_FLAG_READ_ONLY | NIR_FLAG_CAN_SPECULATE);
   nir_value base = nir_iadd_imm(b, agx_nir_pair(b, buffer), attribute->offset);

   nir_value element;
   if (attribute->per_instance) {
      nir_value first = nir_load_root(b, offsetof(shader_root, base_instance), 32);
      element = nir_iadd(b, nir_instance_id(b), first);
   } else {
      element = nir_vertex_index(b);
   }
   if (exists) {
      nir_value end = nir_imm_int(b, attribute->offset + total, 32);
      nir_value room = nir_usub_sat(b, nir_nth(buffer, 2), end);
      nir_value last = nir_udiv(b, room, nir_imm_int(b, MAX2(attribute->stride, 1), 32));
      element = nir_umin(b, element, last);
      *exists = nir_uge(b, nir_nth(buffer, 2), end);
      base = nir_select(b, *exists, base, table);
   }

   agx_format converting = converting_format(format);
   nir_value index = nir_imul_imm(b, element, attribute->stride / bytes);
   return agx_nir_load(b, base, index, converting ? converting : (agx_format)util_log2(bytes),
                       converting ? 32 : bytes * 8, total / bytes, NIR_FLAG_READ_ONLY);
}

static nir_value
decode_channel(nir_builder *b, nir_value element, util_format format, unsigned channel)
{
   unsigned bits = util_format_channel_bits(format, channel);
   if (bits == 32 || converting_format(format))
      return nir_nth(element, channel);

   nir_value value = nir_nth(element, channel);
   if (is_packed(format)) {
      unsigned below = 0;
      for (unsigned i = 0; i < channel; i++)
         below += util_format_channel_bits(format, i);
      nir_value word = nir_u2u(b, element, 32), offset = nir_imm_int(b, below, 32);
      value = nir_alu(b, is_signed(format) ? NIR_OP_IBFE : NIR_OP_UBFE, 32, word, offset,
                      nir_imm_int(b, bits, 32));
   }
   value = is_signed(format) ? nir_i2i(b, value, 32) : nir_u2u(b, value, 32);

   switch (util_format_get_number(format)) {
   case UTIL_NUMBER_UNORM:
      return nir_fmul_imm(b, nir_u2f(b, value, 32), 1.0 / (double)util_mask(bits));
   case UTIL_NUMBER_SNORM:
      value = nir_fmul_imm(b, nir_i2f(b, value, 32), 1.0 / (double)util_mask(bits - 1));
      return nir_fmax(b, value, nir_imm_float(b, -1, 32));
   case UTIL_NUMBER_USCALED: return nir_u2f(b, value, 32);
   case UTIL_NUMBER_SSCALED: return nir_i2f(b, value, 32);
   case UTIL_NUMBER_FLOAT: /* a half without its sign and its last bits */
      return nir_f2f(b, nir_u2u(b, nir_ishl_imm(b, value, 15 - bits), 16), 32);
   default: return value;
   }
}

static nir_value
load_attribute(nir_builder *b, const compiler_backend_input *input, const nir_instr *old)
{
   const shader_vertex_attribute *attribute = &input->graphics->attributes[old->imm / 4];
   util_format format = attribute->format;
   unsigned channel = util_format_stored_channel(format, old->imm % 4);
   if (!util_format_channel_bits(format, channel))
      return nir_missing_channel(b, format, channel, old->bit_size);

   bool is_robust = input->flags & COMPILER_ROBUST_BUFFERS;
   nir_value exists = NIR_NONE;
   nir_value element = fetch_element(b, attribute, is_robust ? &exists : NULL);
   nir_value value = decode_channel(b, element, format, channel);
   if (is_robust)
      value = nir_select(b, exists, value, nir_imm_int(b, 0, nir_bit_size(b, value)));
   return nir_fit_attribute(b, value, format, old->bit_size);
}

static nir_value
iterate(nir_builder *b, uint32_t location, unsigned how, nir_value sample)
{
   nir_instr instr = {.op = NIR_OP_AGX_ITERATE,
                      .bit_size = 32,
                      .num_srcs = 1,
                      .num_results = 1,
                      .aux = (uint8_t)how,
                      .imm = location};
   return nir_emit(b, &instr, &sample);
}

static nir_value
iterate_at_center(nir_builder *b, uint32_t location, agx_shading shading)
{
   return iterate(b, location, AGX_ITERATION(AGX_AT_CENTER, shading), nir_imm_int(b, 0, 16));
}

/* Before its division by 1 / W, a varying is a plane. Derivatives would give its slopes only where
 * the whole quad is active.
 */
static nir_value
iterate_at_offset(nir_builder *b, uint32_t location, agx_shading shading, const nir_value *offset)
{
   nir_value value = iterate_at_center(b, location, shading);
   for (unsigned axis = 0; axis < 2; axis++) {
      nir_value slope = iterate(b, location, AGX_ITERATION(axis, shading) | AGX_ITERATION_SLOPE,
                                nir_imm_int(b, 0, 16));
      value = nir_ffma(b, slope, offset[axis], value);
   }
   return value;
}

static nir_value
interpolate(nir_builder *b, const shader_graphics_state *state, nir_value where, uint32_t location)
{
   const unsigned samples = state->samples;
   nir_instr barycentric = *nir_def(b, where);
   bool is_linear = barycentric.imm & NIR_INTERPOLATE_NO_PERSPECTIVE;
   agx_shading shading = is_linear ? AGX_SHADING_LINEAR : AGX_SHADING_PERSPECTIVE;
   if (barycentric.op == NIR_OP_BARYCENTRIC_AT_OFFSET) {
      nir_value value = iterate_at_offset(b, location, shading, barycentric.src);
      if (is_linear)
         return value;
      return nir_fdiv(
         b, value,
         iterate_at_offset(b, SHADER_SLOT_POSITION * 4 + 3, AGX_SHADING_LINEAR, barycentric.src));
   }

   /* With one sample, every location is the centre. */
   agx_location at = AGX_AT_CENTER;
   nir_value sample = nir_imm_int(b, 0, 16);
   if (samples > 1 && barycentric.op == NIR_OP_BARYCENTRIC_AT_SAMPLE) {
      at = AGX_AT_SAMPLE;
      sample = nir_u2u(b, barycentric.src[0], 16);
   } else if (nir_shades_samples(b->shader, state)) {
      at = AGX_AT_SAMPLE;
      sample = nir_u2u(b, nir_sample_id(b), 16);
   } else if (samples > 1 && (barycentric.imm & NIR_INTERPOLATE_CENTROID)) {
      at = AGX_AT_CENTROID;
   }
   return iterate(b, location,
                  AGX_ITERATION(at, shading) | (is_linear ? 0 : AGX_ITERATION_PROJECTED), sample);
}

static nir_value
sample_position(nir_builder *b, const shader_graphics_state *state, unsigned axis)
{
   if (!nir_shades_samples(b->shader, state))
      return nir_imm_float(b, 0.5, 32);
   nir_value sixteenths = nir_sample_location(b, state->samples, nir_sample_id(b), axis);
   return nir_fmul_imm(b, nir_u2f(b, sixteenths, 32), 1.0 / 16);
}

static nir_value
frag_coord(nir_builder *b, const shader_graphics_state *state, unsigned axis)
{
   uint32_t location = SHADER_SLOT_POSITION * 4 + axis;
   if (axis >= 2 && nir_shades_samples(b->shader, state))
      return iterate(b, location, AGX_ITERATION(AGX_AT_SAMPLE, AGX_SHADING_LINEAR),
                     nir_u2u(b, nir_sample_id(b), 16));
   if (axis >= 2)
      return iterate_at_center(b, location, AGX_SHADING_LINEAR);
   nir_value pixel = nir_u2f(b, nir_agx_special(b, AGX_SR_GLOBAL_ID + axis, 16), 32);
   return nir_fadd(b, pixel, sample_position(b, state, axis));
}

static nir_value
sample_mask_in(nir_builder *b, const shader_graphics_state *state)
{
   nir_value mask = nir_u2u(b, nir_agx_special(b, AGX_SR_SAMPLE_MASK_IN, 16), 32);
   mask = nir_iand_imm(b, mask, ~(uint32_t)state->dropped_samples);
   if (!nir_shades_samples(b->shader, state))
      return mask;
   nir_value sample = nir_sample_id(b);
   return nir_iand(b, mask, nir_ishl(b, nir_imm_int(b, 1, 32), sample));
}

static nir_value
load_flat(nir_builder *b, const nir_instr *old)
{
   if (old->imm / 4 == SHADER_SLOT_LAYER)
      return nir_workgroup_id(b, 2);
   if (old->imm / 4 == SHADER_SLOT_PRIMITIVE_ID || old->imm / 4 == SHADER_SLOT_VIEWPORT)
      refuse(b, "reading PrimitiveId or ViewportIndex");
   nir_value word = iterate_at_center(b, old->imm, AGX_SHADING_FLAT);
   return old->bit_size == 16 ? nir_narrow_flat_varying(b, word) : word;
}

static nir_value
lower_fragment_input(nir_builder *b, const shader_graphics_state *state, const nir_instr *old,
                     const nir_value *src)
{
   switch (old->op) {
   case NIR_OP_LOAD_INPUT: return load_flat(b, old);
   case NIR_OP_LOAD_INTERPOLATED: {
      nir_value value = interpolate(b, state, src[0], old->imm);
      return old->bit_size == 16 ? nir_f2f(b, value, 16) : value;
   }
   case NIR_OP_POINT_COORD:
      return iterate_at_center(b, AGX_SLOT_POINT_COORD * 4 + old->imm, AGX_SHADING_LINEAR);
   case NIR_OP_FRAG_COORD: return frag_coord(b, state, old->imm);
   case NIR_OP_SAMPLE_POSITION: return sample_position(b, state, old->imm);
   case NIR_OP_SAMPLE_ID:
      return nir_shades_samples(b->shader, state) ? NIR_NONE : nir_imm_int(b, 0, 32);
   case NIR_OP_SAMPLE_MASK_IN: return sample_mask_in(b, state);
   case NIR_OP_FRONT_FACING: return nir_ieq_imm(b, nir_agx_special(b, AGX_SR_BACK_FACING, 16), 0);
   default: return NIR_NONE;
   }
}

/* A colour gets 32 bits, or a narrow integer's 16. Linking has dropped what nothing reads. */
static void
store_color(nir_builder *b, const shader_graphics_state *state, uint32_t location, nir_value value)
{
   bool is_second = location / 4 == SHADER_SLOT_DUAL_SOURCE;
   unsigned target = is_second ? 0 : location / 4;
   if (target >= SHADER_MAX_COLOR_TARGETS || (is_second && !state->dual_source_blend))
      return;
   util_format format = state->color_formats[target];
   unsigned bits = util_format_channel_bits(format, location % 4);
   if (util_format_is_integer(format))
      value = nir_u2u(b, nir_fit_integer(b, value, format, bits % 32), bits == 32 ? 32 : 16);
   else if (nir_bit_size(b, value) == 16)
      value = nir_f2f(b, value, 32);
   nir_store_output(b, value, location);
}

static bool
lower_fragment_output(nir_builder *b, const shader_graphics_state *state, uint32_t location,
                      nir_value value)
{
   switch (location / 4) {
   case SHADER_SLOT_FRAG_DEPTH: return b->shader->info.early_fragment_tests;
   case SHADER_SLOT_FRAG_STENCIL: refuse(b, "writing the stencil reference");
   case SHADER_SLOT_SAMPLE_MASK:
      nir_agx_kill_samples(b, nir_u2u(b, nir_inot(b, value), 16));
      return true;
   default: store_color(b, state, location, value); return true;
   }
}

/* The layer shares its word with the viewport, of which there is one. */
static bool
lower_vertex_output(nir_builder *b, const shader_graphics_state *state, uint32_t location,
                    nir_value value)
{
   if (b->shader->info.num_cull_distances)
      refuse(b, "CullDistance");
   if (state->view_mask && location == SHADER_SLOT_POSITION * 4)
      nir_store_output(b, nir_load_root(b, offsetof(shader_root, view_index), 32),
                       SHADER_SLOT_LAYER * 4);

   switch (location / 4) {
   case SHADER_SLOT_VIEWPORT: refuse(b, "writing ViewportIndex");
   case SHADER_SLOT_LAYER:
      if (state->view_mask)
         return true;
      value = nir_iand_imm(b, value, UINT16_MAX);
      break;
   case SHADER_SLOT_POINT_SIZE:
      value = nir_fmax(b, value, nir_imm_float(b, 1, 32));
      value = nir_fmin(b, value, nir_imm_float(b, MAX_POINT_SIZE, 32));
      break;
   default:
      if (nir_bit_size(b, value) == 32)
         return false;
      value = nir_widen_varying(b, value);
   }
   nir_store_output(b, value, location);
   return true;
}

bool
agx_lower_graphics(nir_builder *b, const compiler_backend_input *input, const nir_instr *old,
                   const nir_value *src, nir_value *dst)
{
   shader_stage stage = b->shader->info.stage;
   nir_value value = NIR_NONE;
   if (stage == SHADER_STAGE_VERTEX) {
      if (old->op == NIR_OP_STORE_OUTPUT)
         return lower_vertex_output(b, input->graphics, old->imm, src[0]);
      if (old->op == NIR_OP_LOAD_INPUT)
         value = load_attribute(b, input, old);
   } else if (stage == SHADER_STAGE_FRAGMENT) {
      if (old->op == NIR_OP_STORE_OUTPUT)
         return lower_fragment_output(b, input->graphics, old->imm, src[0]);
      if (old->op == NIR_OP_DEMOTE) {
         nir_value all = nir_imm_int(b, AGX_ALL_SAMPLES, 16);
         nir_agx_kill_samples(b, nir_select(b, src[0], all, nir_imm_int(b, 0, 16)));
         return true;
      }
      value = lower_fragment_input(b, input->graphics, old, src);
   }
   if (nir_is_none(value))
      return false;
   *dst = value;
   return true;
}
