/* Lowers image operations to the hardware's opcodes and lists of address words. Queries of size,
 * levels and samples become arithmetic on the descriptor.
 */
#include "amd/compiler/amd_nir.h"

#include "amd/isa/amd_isa.h"

/* What is added to the number of image_sample or image_gather4 to get a variant. */
enum {
   WITH_MIN_LOD = 1,
   WITH_GRADIENTS = 2,
   WITH_LOD = 4,
   WITH_BIAS = 5,
   WITH_LOD_ZERO = 7,
   WITH_COMPARE = 8,
   WITH_OFFSET = 16,
};

typedef struct image_access {
   nir_value srcs[AMD_IMAGE_SRC_ADDRESS + AMD_MAX_IMAGE_ADDRESSES];
   unsigned count;
} image_access;

static image_access
start_access(const nir_value *src)
{
   return (image_access){{src[NIR_IMAGE_SRC_IMAGE]}, AMD_IMAGE_SRC_ADDRESS};
}

/* Returns whether there was a value to add. */
static bool
add_address(image_access *access, nir_value value)
{
   if (!nir_is_none(value))
      access->srcs[access->count++] = value;
   return !nir_is_none(value);
}

static void
emit_access(nir_builder *b, const nir_instr *old, nir_op op, uint32_t imm,
            const image_access *access, nir_value *dst)
{
   nir_instr instr = {.op = (uint16_t)op,
                      .bit_size = old->bit_size,
                      .flags = old->flags,
                      .num_srcs = (uint16_t)access->count,
                      .num_results = old->num_results,
                      .imm = imm};
   nir_emit_into(b, &instr, access->srcs, dst);
}

static unsigned
dimension_of(uint32_t info)
{
   return info & NIR_IMAGE_DIM_MASK;
}

static amd_image_dim
hardware_dim(uint32_t info)
{
   bool arrayed = info & NIR_IMAGE_ARRAYED;
   if (info & NIR_IMAGE_MULTISAMPLED)
      return arrayed ? AMD_DIM_2D_MSAA_ARRAY : AMD_DIM_2D_MSAA;

   switch (dimension_of(info)) {
   case NIR_IMAGE_1D: return arrayed ? AMD_DIM_1D_ARRAY : AMD_DIM_1D;
   case NIR_IMAGE_2D: return arrayed ? AMD_DIM_2D_ARRAY : AMD_DIM_2D;
   case NIR_IMAGE_3D: return AMD_DIM_3D;
   default: return AMD_DIM_CUBE;
   }
}

/* A direction's place on a cube. */
typedef struct cube_point {
   nir_value face;
   nir_value scale; /* 1 / (twice the length along the major axis) */
   nir_value st[2]; /* on the face, from -0.5 to 0.5 */
} cube_point;

static cube_point
project_on_cube(nir_builder *b, const nir_value *direction)
{
   nir_instr instr = {.op = NIR_OP_AMD_CUBE, .bit_size = 32, .num_srcs = 3, .num_results = 4};
   nir_value first = nir_emit(b, &instr, direction);
   cube_point point = {.face = nir_nth(first, 3)};
   point.scale = nir_frcp(b, nir_fabs(b, nir_nth(first, 2)));
   for (unsigned i = 0; i < 2; i++)
      point.st[i] = nir_fmul(b, nir_nth(first, i), point.scale);
   return point;
}

static nir_value
negate_if(nir_builder *b, nir_value condition, nir_value value)
{
   return nir_select(b, condition, nir_fneg(b, value), value);
}

/* Takes a gradient of the direction to one on the face, by the quotient rule. Faces 0 to 5 are +x,
 * -x, +y, -y, +z and -z, and their axes are those of Vulkan's table of cube map faces.
 */
static void
project_gradient(nir_builder *b, const cube_point *point, const nir_value *d, nir_value *projected)
{
   nir_value face = nir_f2u(b, point->face, 32);
   nir_value negative = nir_ine_imm(b, nir_iand_imm(b, face, 1), 0);
   nir_value axis = nir_ushr_imm(b, face, 1);
   nir_value on_x = nir_ieq_imm(b, axis, 0);
   nir_value on_y = nir_ieq_imm(b, axis, 1);

   nir_value across = nir_select(b, on_x, nir_fneg(b, d[2]), d[0]);
   nir_value ds = nir_select(b, on_y, d[0], negate_if(b, negative, across));
   nir_value down = nir_fneg(b, d[1]);
   nir_value dt = nir_select(b, on_y, negate_if(b, negative, d[2]), down);
   nir_value major = nir_select(b, on_x, d[0], nir_select(b, on_y, d[1], d[2]));
   nir_value shrink = nir_fmul_imm(b, negate_if(b, negative, major), -2.0);

   projected[0] = nir_fmul(b, nir_ffma(b, point->st[0], shrink, ds), point->scale);
   projected[1] = nir_fmul(b, nir_ffma(b, point->st[1], shrink, dt), point->scale);
}

/* The hardware wants s and t from 1 to 2, and eight faces to a layer. */
static void
add_cube_address(nir_builder *b, image_access *access, const nir_value *src, nir_value layer)
{
   cube_point point = project_on_cube(b, src + NIR_IMAGE_SRC_COORD);
   for (unsigned at = NIR_IMAGE_SRC_DDX; at <= NIR_IMAGE_SRC_DDY && !nir_is_none(src[at]);
        at += 3) {
      project_gradient(b, &point, src + at, access->srcs + access->count);
      access->count += 2;
   }
   add_address(access, nir_fadd_imm(b, point.st[0], 1.5));
   add_address(access, nir_fadd_imm(b, point.st[1], 1.5));
   add_address(access, nir_is_none(layer)
                          ? point.face
                          : nir_ffma(b, layer, nir_imm_float(b, 8, 32), point.face));
}

static void
add_float_coordinates(nir_builder *b, image_access *access, uint32_t info, const nir_value *src)
{
   unsigned count = nir_image_axes(info);
   /* The hardware would round a layer towards zero. */
   nir_value layer =
      info & NIR_IMAGE_ARRAYED ? nir_fround_even(b, src[NIR_IMAGE_SRC_COORD + count]) : NIR_NONE;
   if (dimension_of(info) == NIR_IMAGE_CUBE) {
      add_cube_address(b, access, src, layer);
      return;
   }

   for (unsigned i = NIR_IMAGE_SRC_DDX; i < NIR_IMAGE_SRC_COUNT; i++)
      add_address(access, src[i]);
   for (unsigned i = 0; i < count; i++)
      add_address(access, src[NIR_IMAGE_SRC_COORD + i]);
   add_address(access, layer);
}

/* Six bits for each axis, a byte apart. NIR_NONE if they are all zero. */
static nir_value
pack_offsets(nir_builder *b, const nir_value *offsets)
{
   nir_value word = NIR_NONE;
   for (unsigned i = 0; i < 3; i++) {
      if (nir_is_none_or_zero(b, offsets[i]))
         continue;
      nir_value field = nir_ishl_imm(b, nir_iand_imm(b, offsets[i], 63), (uint64_t)i * 8);
      word = nir_is_none(word) ? field : nir_ior(b, word, field);
   }
   return word;
}

static void
lower_sample(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   bool implicit = old->op == NIR_OP_IMAGE_SAMPLE, gather = old->op == NIR_OP_IMAGE_GATHER;
   nir_value lod =
      nir_is_none_or_zero(b, src[NIR_IMAGE_SRC_LOD]) ? NIR_NONE : src[NIR_IMAGE_SRC_LOD];
   unsigned code = amd_op_infos[gather ? AMD_OP_IMAGE_GATHER4 : AMD_OP_IMAGE_SAMPLE].code;
   image_access access = start_access(src);
   access.srcs[AMD_IMAGE_SRC_SAMPLER] = src[NIR_IMAGE_SRC_SAMPLER];

   code += add_address(&access, pack_offsets(b, src + NIR_IMAGE_SRC_OFFSET)) ? WITH_OFFSET : 0;
   code += implicit && add_address(&access, lod) ? WITH_BIAS : 0;
   code += add_address(&access, src[NIR_IMAGE_SRC_COMPARE]) ? WITH_COMPARE : 0;
   add_float_coordinates(b, &access, old->imm, src);
   if (implicit || old->op == NIR_OP_IMAGE_SAMPLE_GRAD) {
      code += implicit ? 0 : WITH_GRADIENTS;
      code += add_address(&access, src[NIR_IMAGE_SRC_MIN_LOD]) ? WITH_MIN_LOD : 0;
   } else {
      code += add_address(&access, lod) ? WITH_LOD : WITH_LOD_ZERO;
   }

   uint32_t flags = AMD_IMAGE_DIM(hardware_dim(old->imm));
   if (gather)
      flags |= code & WITH_COMPARE ? 1 : 1u << old->aux;
   emit_access(b, old, implicit ? NIR_OP_AMD_IMAGE_SAMPLE : NIR_OP_AMD_IMAGE_READ,
               AMD_IMAGE_ACCESS(amd_find_op(AMD_FORMAT_MIMG, code), flags), &access, dst);
}

static void
lower_query_lod(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   uint32_t info = old->imm & ~NIR_IMAGE_ARRAYED;
   image_access access = start_access(src);
   access.srcs[AMD_IMAGE_SRC_SAMPLER] = src[NIR_IMAGE_SRC_SAMPLER];
   add_float_coordinates(b, &access, info, src);
   emit_access(b, old, NIR_OP_AMD_IMAGE_SAMPLE,
               AMD_IMAGE_ACCESS(AMD_OP_IMAGE_GET_LOD, AMD_IMAGE_DIM(hardware_dim(info))), &access,
               dst);
}

static amd_op
atomic_op(const nir_instr *old, bool is_buffer)
{
#define BOTH(name)                                                                                 \
   {                                                                                               \
      AMD_OP_IMAGE_ATOMIC_##name, AMD_OP_BUFFER_ATOMIC_##name, AMD_OP_BUFFER_ATOMIC_##name##_X2    \
   }
   static const uint16_t ops[][3] = {
      [NIR_ATOMIC_ADD] = BOTH(ADD),       [NIR_ATOMIC_IMIN] = BOTH(SMIN),
      [NIR_ATOMIC_UMIN] = BOTH(UMIN),     [NIR_ATOMIC_IMAX] = BOTH(SMAX),
      [NIR_ATOMIC_UMAX] = BOTH(UMAX),     [NIR_ATOMIC_AND] = BOTH(AND),
      [NIR_ATOMIC_OR] = BOTH(OR),         [NIR_ATOMIC_XOR] = BOTH(XOR),
      [NIR_ATOMIC_EXCHANGE] = BOTH(SWAP), [NIR_ATOMIC_COMPARE_EXCHANGE] = BOTH(CMPSWAP),
   };
#undef BOTH
   return ops[old->aux][is_buffer ? old->bit_size / 32 : 0];
}

static amd_op
texel_op(const nir_instr *old, bool has_level)
{
   bool is_buffer = dimension_of(old->imm) == NIR_IMAGE_BUFFER;
   if (old->op == NIR_OP_IMAGE_ATOMIC)
      return atomic_op(old, is_buffer);
   if (is_buffer)
      return old->num_results ? AMD_OP_BUFFER_LOAD_FORMAT_XYZW : AMD_OP_BUFFER_STORE_FORMAT_XYZW;
   if (old->num_results)
      return has_level ? AMD_OP_IMAGE_LOAD_MIP : AMD_OP_IMAGE_LOAD;
   return has_level ? AMD_OP_IMAGE_STORE_MIP : AMD_OP_IMAGE_STORE;
}

/* Fetches, loads, stores and atomics, whose coordinates are integers. */
static void
lower_texel_access(nir_builder *b, const nir_instr *old, nir_op op, const nir_value *src,
                   nir_value *dst)
{
   /* A cube is then an array of faces, and its third coordinate already counts through layers. */
   uint32_t info = old->imm;
   if (dimension_of(info) == NIR_IMAGE_CUBE)
      info = NIR_IMAGE_2D | NIR_IMAGE_ARRAYED;

   image_access access = start_access(src);
   memcpy(access.srcs + AMD_IMAGE_SRC_DATA, src + NIR_IMAGE_SRC_DATA, 4 * sizeof(*src));
   for (unsigned i = 0; i < nir_image_axes(info) + !!(info & NIR_IMAGE_ARRAYED); i++) {
      nir_value coordinate = src[NIR_IMAGE_SRC_COORD + i], offset = src[NIR_IMAGE_SRC_OFFSET + i];
      add_address(&access,
                  nir_is_none_or_zero(b, offset) ? coordinate : nir_iadd(b, coordinate, offset));
   }

   nir_value level = src[NIR_IMAGE_SRC_LOD];
   bool has_level = false;
   if (info & NIR_IMAGE_MULTISAMPLED)
      add_address(&access, nir_is_none(level) ? nir_imm_int(b, 0, 32) : level);
   else if (dimension_of(info) != NIR_IMAGE_BUFFER && !nir_is_none_or_zero(b, level))
      has_level = add_address(&access, level);

   uint32_t flags = AMD_IMAGE_DIM(hardware_dim(info)) | AMD_IMAGE_UNORM;
   emit_access(b, old, op, AMD_IMAGE_ACCESS(texel_op(old, has_level), flags), &access, dst);
}

typedef struct descriptor_field {
   uint8_t word, offset, width;
} descriptor_field;

/* Extents are stored less one. An array's last layer is in place of the depth, and the logarithm
 * of the number of samples in place of the last level.
 */
static const descriptor_field width_low = {1, 30, 2}, width_high = {2, 0, 12}, height = {2, 14, 14},
                              base_level = {3, 12, 4}, last_level = {3, 16, 4}, depth = {4, 0, 13},
                              base_layer = {4, 16, 13};
#define BUFFER_ELEMENTS_WORD 2

static nir_value
read_field(nir_builder *b, nir_value image, descriptor_field field)
{
   nir_value word = nir_amd_descriptor_word(b, image, field.word);
   nir_value offset = nir_imm_int(b, field.offset, 32);
   return nir_ubfe(b, word, offset, nir_imm_int(b, field.width, 32));
}

static nir_value
count_range(nir_builder *b, nir_value image, descriptor_field first, descriptor_field last)
{
   nir_value end = nir_iadd_imm(b, read_field(b, image, last), 1);
   return nir_isub(b, end, read_field(b, image, first));
}

static nir_value
extent(nir_builder *b, nir_value image, unsigned axis)
{
   if (axis)
      return nir_iadd_imm(b, read_field(b, image, axis == 1 ? height : depth), 1);
   nir_value high = nir_ishl_imm(b, read_field(b, image, width_high), width_low.width);
   return nir_iadd_imm(b, nir_iadd(b, high, read_field(b, image, width_low)), 1);
}

static void
lower_size(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   nir_value image = src[NIR_IMAGE_SRC_IMAGE];
   bool is_cube = dimension_of(old->imm) == NIR_IMAGE_CUBE;
   if (dimension_of(old->imm) == NIR_IMAGE_BUFFER) {
      dst[0] = nir_amd_descriptor_word(b, image, BUFFER_ELEMENTS_WORD);
      return;
   }

   nir_value one = nir_imm_int(b, 1, 32);
   nir_value level = read_field(b, image, base_level);
   if (!nir_is_none(src[NIR_IMAGE_SRC_LOD]))
      level = nir_iadd(b, level, src[NIR_IMAGE_SRC_LOD]);

   for (unsigned i = 0; i < old->num_results; i++) {
      if (i < nir_image_axes(old->imm) - is_cube) {
         dst[i] = nir_umax(b, nir_ushr(b, extent(b, image, i), level), one);
      } else {
         nir_value layers = count_range(b, image, base_layer, depth);
         dst[i] = is_cube ? nir_udiv(b, layers, nir_imm_int(b, 6, 32)) : layers;
      }
   }
}

bool
amd_lower_image(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   switch (old->op) {
   case NIR_OP_IMAGE_SAMPLE:
   case NIR_OP_IMAGE_SAMPLE_LOD:
   case NIR_OP_IMAGE_SAMPLE_GRAD:
   case NIR_OP_IMAGE_GATHER: lower_sample(b, old, src, dst); return true;
   case NIR_OP_IMAGE_QUERY_LOD: lower_query_lod(b, old, src, dst); return true;
   case NIR_OP_IMAGE_FETCH:
      lower_texel_access(b, old, NIR_OP_AMD_IMAGE_READ, src, dst);
      return true;
   case NIR_OP_IMAGE_LOAD: lower_texel_access(b, old, NIR_OP_AMD_IMAGE_LOAD, src, dst); return true;
   case NIR_OP_IMAGE_STORE:
      lower_texel_access(b, old, NIR_OP_AMD_IMAGE_STORE, src, dst);
      return true;
   case NIR_OP_IMAGE_ATOMIC:
      lower_texel_access(b, old, NIR_OP_AMD_IMAGE_ATOMIC, src, dst);
      return true;
   case NIR_OP_IMAGE_SIZE: lower_size(b, old, src, dst); return true;
   case NIR_OP_IMAGE_LEVELS:
      dst[0] = count_range(b, src[NIR_IMAGE_SRC_IMAGE], base_level, last_level);
      return true;
   case NIR_OP_IMAGE_SAMPLES: {
      nir_value logarithm = read_field(b, src[NIR_IMAGE_SRC_IMAGE], last_level);
      dst[0] = nir_ishl(b, nir_imm_int(b, 1, 32), logarithm);
      return true;
   }
   default: return false;
   }
}
