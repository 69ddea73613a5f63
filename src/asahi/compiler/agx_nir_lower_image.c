/* Lowers image operations to the texture unit's operands. The hardware is given a 1D image as a 2D
 * one of one row, a texel buffer as a 2D one too, and a cube that is not sampled as an array.
 */
#include "asahi/compiler/agx_nir.h"

#define TEXEL_BUFFER_SHIFT 14
static_assert(AGX_TEXEL_BUFFER_WIDTH == 1 << TEXEL_BUFFER_SHIFT, "a row's length");

typedef struct image {
   nir_builder *b;
   const nir_instr *old;
   const nir_value *src;
   unsigned dim; /* of nir_image_info */
   bool is_arrayed, is_multisampled;
   nir_value operands[AGX_TEXTURE_SRC_COUNT];
   uint32_t parameter;
} image;

typedef enum extent {
   EXTENT_WIDTH,
   EXTENT_HEIGHT,
   EXTENT_DEPTH,
   EXTENT_LEVELS,
   EXTENT_SAMPLES,
   EXTENT_ELEMENTS,
} extent;

static nir_value
load_extent(const image *im, extent which)
{
   nir_builder *b = im->b;
   nir_value sizes = agx_nir_load_descriptor(b, im->src[NIR_IMAGE_SRC_IMAGE],
                                             offsetof(agx_image_descriptor, size), 2);
   nir_value rest = nir_nth(sizes, 1);
   switch (which) {
   case EXTENT_WIDTH: return nir_iand_imm(b, sizes, 0xffff);
   case EXTENT_HEIGHT: return nir_ushr_imm(b, sizes, 16);
   case EXTENT_DEPTH: return nir_iand_imm(b, rest, 0xffff);
   case EXTENT_LEVELS: return nir_iand_imm(b, nir_ushr_imm(b, rest, 16), 0xff);
   case EXTENT_SAMPLES: return nir_ushr_imm(b, rest, 24);
   default: return sizes;
   }
}

static void
lower_size(const image *im, nir_value *dst)
{
   nir_builder *b = im->b;
   nir_value level = im->src[NIR_IMAGE_SRC_LOD];
   unsigned axes = im->dim == NIR_IMAGE_CUBE ? 2 : nir_image_axes(im->dim);
   for (unsigned i = 0; i < im->old->num_results; i++) {
      dst[i] = load_extent(im, im->dim == NIR_IMAGE_BUFFER ? EXTENT_ELEMENTS
                               : i < axes                  ? (extent)i
                                                           : EXTENT_DEPTH);
      if (i < axes && !nir_is_none(level)) {
         nir_value halved = nir_ushr(b, dst[i], level);
         dst[i] = nir_umax(b, halved, nir_imm_int(b, 1, 32));
      }
   }
}

static void
set_descriptor(image *im, uint32_t offset)
{
   nir_instr descriptor = *nir_def(im->b, im->src[NIR_IMAGE_SRC_IMAGE]);
   im->operands[AGX_TEXTURE_HEAP] = descriptor.src[0];
   im->operands[AGX_TEXTURE_OFFSET] =
      nir_iadd_imm(im->b, descriptor.src[1], descriptor.imm + offset);
}

static void
set_element(image *im, nir_value element)
{
   im->operands[AGX_TEXTURE_COORD] = nir_iand_imm(im->b, element, AGX_TEXEL_BUFFER_WIDTH - 1);
   im->operands[AGX_TEXTURE_COORD + 1] = nir_ushr_imm(im->b, element, TEXEL_BUFFER_SHIFT);
   im->parameter |= AGX_DIM(AGX_DIM_2D);
}

static void
set_texel_coordinates(image *im)
{
   nir_builder *b = im->b;
   const nir_value *from = im->src + NIR_IMAGE_SRC_COORD;
   nir_value *to = im->operands + AGX_TEXTURE_COORD;
   if (im->dim == NIR_IMAGE_BUFFER) {
      /* The last row goes on beyond the buffer, so what is outside moves off the image. */
      nir_value within = nir_ult(b, from[0], load_extent(im, EXTENT_ELEMENTS));
      set_element(im, nir_select(b, within, from[0], nir_imm_int(b, UINT32_MAX, 32)));
      return;
   }

   bool has_layer = im->is_arrayed || im->dim == NIR_IMAGE_CUBE;
   to[0] = from[0];
   to[1] = im->dim == NIR_IMAGE_1D ? nir_imm_int(b, 0, 32) : from[1];
   if (im->dim == NIR_IMAGE_3D)
      to[2] = from[2];
   if (im->is_multisampled)
      to[2] = nir_u2u(b, im->src[NIR_IMAGE_SRC_LOD], 16);
   if (has_layer)
      to[3] = nir_u2u(b, from[im->dim == NIR_IMAGE_1D ? 1 : 2], 16);

   agx_dim flat = has_layer ? AGX_DIM_2D_ARRAY : AGX_DIM_2D;
   agx_dim multisampled = has_layer ? AGX_DIM_2D_MS_ARRAY : AGX_DIM_2D_MS;
   im->parameter |= AGX_DIM(im->dim == NIR_IMAGE_3D ? AGX_DIM_3D
                            : im->is_multisampled   ? multisampled
                                                    : flat);
}

static void
set_sample_coordinates(image *im)
{
   nir_builder *b = im->b;
   const nir_value *from = im->src + NIR_IMAGE_SRC_COORD;
   nir_value *to = im->operands + AGX_TEXTURE_COORD;
   unsigned axes = nir_image_axes(im->dim);
   memcpy(to, from, axes * sizeof(*to));
   if (axes == 1)
      to[1] = nir_imm_float(b, 0.5, 32);

   /* The hardware neither rounds nor clamps a layer. */
   if (im->is_arrayed && im->old->op == NIR_OP_IMAGE_QUERY_LOD) {
      to[3] = nir_imm_int(b, 0, 16);
   } else if (im->is_arrayed) {
      nir_value last = nir_u2f(b, nir_iadd_imm(b, load_extent(im, EXTENT_DEPTH), UINT32_MAX), 32);
      nir_value layer = nir_fmax(b, from[axes], nir_imm_float(b, 0, 32));
      to[3] = nir_u2u(b, nir_f2u(b, nir_fround_even(b, nir_fmin(b, layer, last)), 32), 16);
   }
   agx_dim plain = im->dim == NIR_IMAGE_CUBE ? AGX_DIM_CUBE
                   : im->dim == NIR_IMAGE_3D ? AGX_DIM_3D
                                             : AGX_DIM_2D;
   im->parameter |= AGX_DIM(plain + im->is_arrayed);
}

static void
set_gradients(image *im, nir_value bias)
{
   nir_builder *b = im->b;
   nir_value scale = nir_fexp2(b, bias);
   for (unsigned i = 0; i < 2 * MAX2(nir_image_axes(im->dim), 2); i++) {
      nir_value slope = im->src[(i % 2 ? NIR_IMAGE_SRC_DDY : NIR_IMAGE_SRC_DDX) + i / 2];
      im->operands[AGX_TEXTURE_LEVEL + i] =
         nir_is_none(slope) ? nir_imm_float(b, 0, 32) : nir_fmul(b, slope, scale);
   }
}

/* No source says what gradients mean to a cube, so they become a level. The direction over its
 * major component is the place on the face, and the quotient rule gives how fast that moves.
 */
static nir_value
cube_level(const image *im)
{
   nir_builder *b = im->b;
   const nir_value *direction = im->src + NIR_IMAGE_SRC_COORD;
   const nir_value *slopes[2] = {im->src + NIR_IMAGE_SRC_DDX, im->src + NIR_IMAGE_SRC_DDY};
   nir_value major = direction[0], major_slopes[2] = {slopes[0][0], slopes[1][0]};
   for (unsigned axis = 1; axis < 3; axis++) {
      nir_value length = nir_fabs(b, direction[axis]);
      nir_value is_major = nir_fge(b, length, nir_fabs(b, major));
      major = nir_select(b, is_major, direction[axis], major);
      for (unsigned i = 0; i < 2; i++)
         major_slopes[i] = nir_select(b, is_major, slopes[i][axis], major_slopes[i]);
   }

   nir_value inverse = nir_frcp(b, major), squares[2];
   for (unsigned i = 0; i < 2; i++) {
      nir_value shrink = nir_fneg(b, nir_fmul(b, major_slopes[i], inverse));
      squares[i] = nir_imm_float(b, 0, 32);
      for (unsigned axis = 0; axis < 3; axis++) {
         nir_value step = nir_ffma(b, direction[axis], shrink, slopes[i][axis]);
         squares[i] = nir_ffma(b, step, step, squares[i]);
      }
   }
   nir_value radius = nir_fmul_imm(b, nir_u2f(b, load_extent(im, EXTENT_WIDTH), 32), 0.5);
   nir_value scale = nir_fmul(b, radius, inverse);
   nir_value longest = nir_fmax(b, squares[0], squares[1]);
   return nir_fmul_imm(b, nir_flog2(b, nir_fmul(b, longest, nir_fmul(b, scale, scale))), 0.5);
}

/* The sampler's bias is added here, whatever way the level is found. */
static void
set_level(image *im, nir_value sampler_bias)
{
   nir_builder *b = im->b;
   nir_value level = im->src[NIR_IMAGE_SRC_LOD], minimum = im->src[NIR_IMAGE_SRC_MIN_LOD];
   agx_lod_mode mode = im->old->op == NIR_OP_IMAGE_SAMPLE_LOD ? AGX_LOD_EXPLICIT : AGX_LOD_BIAS;
   if (im->old->op == NIR_OP_IMAGE_SAMPLE_GRAD && im->dim == NIR_IMAGE_CUBE) {
      mode = AGX_LOD_EXPLICIT;
      level = cube_level(im);
      level = nir_fadd(b, level, nir_f2f(b, sampler_bias, 32));
      level = nir_is_none(minimum) ? level : nir_fmax(b, level, minimum);
      im->operands[AGX_TEXTURE_LEVEL] = nir_f2f(b, level, 16);
      minimum = NIR_NONE;
   } else if (im->old->op == NIR_OP_IMAGE_SAMPLE_GRAD) {
      mode = AGX_LOD_GRADIENTS;
      set_gradients(im, nir_f2f(b, sampler_bias, 32));
   } else {
      im->operands[AGX_TEXTURE_LEVEL] =
         nir_is_none(level) ? sampler_bias
                            : nir_f2f(b, nir_fadd(b, level, nir_f2f(b, sampler_bias, 32)), 16);
   }
   if (!nir_is_none(minimum)) {
      mode |= AGX_LOD_WITH_MINIMUM;
      im->operands[AGX_TEXTURE_EXTRA - 1] = nir_f2f(b, minimum, 16);
   }
   im->parameter |= AGX_LOD_MODE(mode);
}

static void
set_reference_and_offsets(image *im)
{
   nir_builder *b = im->b;
   const nir_value *offsets = im->src + NIR_IMAGE_SRC_OFFSET;
   im->operands[AGX_TEXTURE_EXTRA] = im->src[NIR_IMAGE_SRC_COMPARE];
   im->parameter |= nir_is_none(im->src[NIR_IMAGE_SRC_COMPARE]) ? 0 : AGX_COMPARES;
   if (nir_is_none(offsets[0]))
      return;

   nir_value packed = nir_imm_int(b, 0, 32);
   for (unsigned i = nir_image_axes(im->dim); i--;) {
      nir_value higher = nir_ishl_imm(b, packed, 4);
      packed = nir_iadd(b, higher, nir_iand_imm(b, offsets[i], 0xf));
   }
   /* Twelve bits would do, but the operand has to start at a whole register. */
   im->operands[AGX_TEXTURE_EXTRA + 1] = packed;
   im->parameter |= AGX_OFFSETS;
}

static void
emit_texture(image *im, nir_op op, bool has_integer_coordinates, nir_value *dst)
{
   const nir_instr *old = im->old;
   bool is_storage = op == NIR_OP_AGX_IMAGE_LOAD || op == NIR_OP_AGX_IMAGE_STORE;
   nir_instr instr = {
      .op = op,
      .bit_size = old->bit_size,
      .flags = is_storage ? old->flags & (NIR_FLAG_COHERENT | NIR_FLAG_VOLATILE) : 0,
      .num_srcs = AGX_TEXTURE_SRC_COUNT,
      .num_results = old->num_results,
      .aux = has_integer_coordinates,
      .imm = im->parameter,
   };
   nir_emit_into(im->b, &instr, im->operands, dst);
}

static void
lower_sample(image *im, nir_value *dst)
{
   nir_builder *b = im->b;
   nir_op op = im->old->op;
   nir_value sampler = agx_nir_load_descriptor(b, im->src[NIR_IMAGE_SRC_SAMPLER], 0, 1);
   im->operands[AGX_TEXTURE_SAMPLER] = nir_u2u(b, sampler, 16);
   set_descriptor(im, 0);
   set_sample_coordinates(im);
   set_reference_and_offsets(im);
   if (op == NIR_OP_IMAGE_GATHER)
      im->parameter |= AGX_GATHER(2 * im->old->aux + 1);
   else
      set_level(im, nir_unpack_high(b, sampler));
   im->parameter |= op == NIR_OP_IMAGE_QUERY_LOD ? AGX_QUERIES_LOD : 0;
   emit_texture(im, nir_op_has(op, NIR_PROP_HELPERS) ? NIR_OP_AGX_SAMPLE : NIR_OP_AGX_IMAGE_READ,
                false, dst);
}

static void
lower_fetch(image *im, nir_value *dst)
{
   nir_builder *b = im->b;
   bool is_storage = im->old->op == NIR_OP_IMAGE_LOAD;
   nir_value level = im->src[NIR_IMAGE_SRC_LOD];
   set_descriptor(im, 0);
   set_texel_coordinates(im);
   bool is_first = nir_is_none_or_zero(b, level);
   if (!im->is_multisampled && (is_storage || !is_first)) {
      im->operands[AGX_TEXTURE_LEVEL] = is_first ? nir_imm_int(b, 0, 16) : nir_u2u(b, level, 16);
      im->parameter |= AGX_LOD_MODE(AGX_LOD_EXPLICIT);
   }
   im->parameter |= is_storage ? AGX_WRITABLE : 0;
   emit_texture(im, is_storage ? NIR_OP_AGX_IMAGE_LOAD : NIR_OP_AGX_IMAGE_READ, true, dst);
}

/* Moves each of the low eight bits to twice its position. */
static nir_value
spread_bits(nir_builder *b, nir_value x)
{
   static const uint16_t masks[] = {0x0f0f, 0x3333, 0x5555};
   for (unsigned i = 0; i < ARRAY_SIZE(masks); i++)
      x = nir_iand_imm(b, nir_ior(b, x, nir_ishl_imm(b, x, 4 >> i)), masks[i]);
   return x;
}

/* Counts samples from the descriptor's address. */
static nir_value
texel_index(const image *im)
{
   nir_builder *b = im->b;
   const nir_value *coord = im->src + NIR_IMAGE_SRC_COORD;
   if (im->dim == NIR_IMAGE_BUFFER)
      return coord[0];

   nir_value layer_stride = agx_nir_load_descriptor(
      b, im->src[NIR_IMAGE_SRC_IMAGE], offsetof(agx_storage_descriptor, layer_stride), 4);
   nir_value tiles_per_row = nir_nth(layer_stride, 1);
   nir_value x_shift = nir_nth(layer_stride, 2), y_shift = nir_nth(layer_stride, 3);
   nir_value x = coord[0], y = im->dim == NIR_IMAGE_1D ? nir_imm_int(b, 0, 32) : coord[1];
   nir_value layer = coord[im->dim == NIR_IMAGE_1D ? 1 : 2];

   nir_value row_start = nir_imul(b, nir_ushr(b, y, y_shift), tiles_per_row);
   nir_value tile = nir_iadd(b, row_start, nir_ushr(b, x, x_shift));
   nir_value index = nir_ishl(b, tile, nir_iadd(b, x_shift, y_shift));
   nir_value zero = nir_imm_int(b, 0, 32);
   index = nir_iadd(b, index, spread_bits(b, nir_ubfe(b, x, zero, x_shift)));
   index = nir_iadd(b, index, nir_ishl_imm(b, spread_bits(b, nir_ubfe(b, y, zero, y_shift)), 1));
   if (!nir_is_none(layer))
      index = nir_iadd(b, index, nir_imul(b, layer, layer_stride));
   if (!im->is_multisampled)
      return index;
   nir_value first_sample = nir_imul(b, index, load_extent(im, EXTENT_SAMPLES));
   return nir_iadd(b, first_sample, im->src[NIR_IMAGE_SRC_LOD]);
}

static void
lower_store(image *im)
{
   set_descriptor(im, offsetof(agx_storage_descriptor, writer));
   if (im->is_multisampled)
      set_element(im, texel_index(im));
   else
      set_texel_coordinates(im);
   for (unsigned i = 0; i < AGX_MAX_CHANNELS; i++) {
      nir_value channel = im->src[NIR_IMAGE_SRC_DATA + i];
      im->operands[AGX_TEXTURE_LEVEL + i] = nir_is_none(channel) ? nir_undef(im->b, 32) : channel;
   }
   emit_texture(im, NIR_OP_AGX_IMAGE_STORE, true, NULL);
}

static void
lower_atomic(const image *im, bool is_robust, nir_value *dst)
{
   nir_builder *b = im->b;
   nir_value base =
      agx_nir_pair(b, agx_nir_load_descriptor(b, im->src[NIR_IMAGE_SRC_IMAGE],
                                              offsetof(agx_storage_descriptor, address), 2));
   nir_value index = texel_index(im);
   bool is_guarded = is_robust && im->dim == NIR_IMAGE_BUFFER;
   if (is_guarded)
      nir_begin_if(b, nir_ult(b, index, load_extent(im, EXTENT_ELEMENTS)));
   *dst = agx_nir_atomic(b, im->old, base, index, im->src + NIR_IMAGE_SRC_DATA);
   if (is_guarded)
      agx_nir_end_guard(b, im->old, dst);
}

bool
agx_lower_image(nir_builder *b, const compiler_backend_input *input, const nir_instr *old,
                const nir_value *src, nir_value *dst)
{
   if (old->op < NIR_OP_IMAGE_SAMPLE || old->op > NIR_OP_IMAGE_ATOMIC)
      return false;
   image im = {.b = b,
               .old = old,
               .src = src,
               .dim = old->imm & NIR_IMAGE_DIM_MASK,
               .is_arrayed = old->imm & NIR_IMAGE_ARRAYED,
               .is_multisampled = old->imm & NIR_IMAGE_MULTISAMPLED};
   switch (old->op) {
   case NIR_OP_IMAGE_SIZE: lower_size(&im, dst); break;
   case NIR_OP_IMAGE_LEVELS: *dst = load_extent(&im, EXTENT_LEVELS); break;
   case NIR_OP_IMAGE_SAMPLES: *dst = load_extent(&im, EXTENT_SAMPLES); break;
   case NIR_OP_IMAGE_FETCH:
   case NIR_OP_IMAGE_LOAD: lower_fetch(&im, dst); break;
   case NIR_OP_IMAGE_STORE: lower_store(&im); break;
   case NIR_OP_IMAGE_ATOMIC: lower_atomic(&im, input->flags & COMPILER_ROBUST_BUFFERS, dst); break;
   default: lower_sample(&im, dst);
   }
   return true;
}
