/* Rewrites the image instructions that the sampler cannot take as they are. */
#include "compiler/nir/nir_builder.h"
#include "intel/compiler/intel_abi.h"

static bool
is_cube(uint32_t info)
{
   return (info & NIR_IMAGE_DIM_MASK) == NIR_IMAGE_CUBE;
}

bool
intel_offsets_fit_header(const nir_shader *shader, const nir_value *src)
{
   for (unsigned i = 0; i < 3; i++) {
      const nir_instr *offset = nir_instr_of(shader, src[NIR_IMAGE_SRC_OFFSET + i]);
      if (!nir_is_none(src[NIR_IMAGE_SRC_OFFSET + i]) &&
          (offset->op != NIR_OP_CONST || offset->src[0].id + 8 > 15))
         return false;
   }
   return true;
}

/* Of level 0. */
static nir_value
query_size(nir_builder *b, nir_value image, uint32_t info, unsigned count)
{
   nir_value src[NIR_IMAGE_SRC_COUNT] = {[NIR_IMAGE_SRC_IMAGE] = image};
   nir_instr query = {.op = NIR_OP_IMAGE_SIZE,
                      .bit_size = 32,
                      .num_srcs = NIR_IMAGE_SRC_COUNT,
                      .num_results = (uint8_t)count,
                      .imm = info};
   return nir_emit(b, &query, src);
}

/* Erratum 14012320009 leaves only level 0 to ask for. A storage cube is an array of faces. */
static void
lower_size(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   nir_value image = src[NIR_IMAGE_SRC_IMAGE], level = src[NIR_IMAGE_SRC_LOD];
   nir_value first = query_size(b, image, old->imm, old->num_results);
   for (unsigned i = 0; i < old->num_results; i++) {
      dst[i] = nir_nth(first, i);
      if ((old->imm & NIR_IMAGE_ARRAYED) && i == old->num_results - 1u) {
         if (is_cube(old->imm) && !(nir_def(b, image)->flags & NIR_FLAG_READ_ONLY))
            dst[i] = nir_udiv(b, dst[i], nir_imm_int(b, 6, 32));
      } else if (!nir_is_none_or_zero(b, level)) {
         nir_value shifted = nir_ushr(b, dst[i], level);
         dst[i] = nir_umax(b, shifted, nir_imm_int(b, 1, 32));
      }
   }
}

static nir_value
major_length(nir_builder *b, const nir_value *direction)
{
   nir_value length = nir_fabs(b, direction[0]);
   for (unsigned i = 1; i < 3; i++)
      length = nir_fmax(b, length, nir_fabs(b, direction[i]));
   return length;
}

/* How fast the point where a direction meets the cube moves, in widths of a face. */
static void
project_gradient(nir_builder *b, const nir_value *direction, nir_value *gradient)
{
   nir_value length = major_length(b, direction);
   nir_value major = direction[0], growth = gradient[0];
   for (unsigned i = 1; i < 3; i++) {
      nir_value is_major = nir_fge(b, nir_fabs(b, direction[i]), length);
      major = nir_select(b, is_major, direction[i], major);
      growth = nir_select(b, is_major, gradient[i], growth);
   }
   nir_value inverse = nir_frcp(b, major);
   nir_value shrink = nir_fneg(b, nir_fmul(b, growth, inverse));
   nir_value scale = nir_fmul_imm(b, inverse, 0.5);
   for (unsigned i = 0; i < 3; i++)
      gradient[i] = nir_fmul(b, nir_ffma(b, direction[i], shrink, gradient[i]), scale);
}

/* Vulkan's level of detail, without anisotropy. */
static void
replace_gradients(nir_builder *b, nir_instr *instr, nir_value *src)
{
   unsigned axes = nir_image_axes(instr->imm);
   bool cube = is_cube(instr->imm);
   nir_value size = query_size(b, src[NIR_IMAGE_SRC_IMAGE], instr->imm, cube ? 1 : axes);
   nir_value squares[2];
   for (unsigned d = 0; d < 2; d++) {
      nir_value *gradient = src + (d ? NIR_IMAGE_SRC_DDY : NIR_IMAGE_SRC_DDX);
      if (cube)
         project_gradient(b, src + NIR_IMAGE_SRC_COORD, gradient);
      for (unsigned i = 0; i < axes; i++) {
         nir_value texels = nir_fmul(b, gradient[i], nir_u2f(b, nir_nth(size, cube ? 0 : i), 32));
         squares[d] = i ? nir_ffma(b, texels, texels, squares[d]) : nir_fmul(b, texels, texels);
         gradient[i] = NIR_NONE;
      }
   }
   nir_value lod = nir_fmul_imm(b, nir_flog2(b, nir_fmax(b, squares[0], squares[1])), 0.5);
   if (!nir_is_none(src[NIR_IMAGE_SRC_MIN_LOD]))
      lod = nir_fmax(b, lod, src[NIR_IMAGE_SRC_MIN_LOD]);
   src[NIR_IMAGE_SRC_LOD] = lod;
   src[NIR_IMAGE_SRC_MIN_LOD] = NIR_NONE;
   instr->op = NIR_OP_IMAGE_SAMPLE_LOD;
}

/* A gather reads level 0, so its texels have a known size. */
static void
move_by_offsets(nir_builder *b, uint32_t info, nir_value *src)
{
   nir_value size = query_size(b, src[NIR_IMAGE_SRC_IMAGE], info, 2);
   for (unsigned i = 0; i < 2; i++) {
      nir_value texel = nir_frcp(b, nir_u2f(b, nir_nth(size, i), 32));
      nir_value offset = nir_i2f(b, src[NIR_IMAGE_SRC_OFFSET + i], 32);
      src[NIR_IMAGE_SRC_COORD + i] = nir_ffma(b, offset, texel, src[NIR_IMAGE_SRC_COORD + i]);
      src[NIR_IMAGE_SRC_OFFSET + i] = NIR_NONE;
   }
}

static void
lower_sample(nir_builder *b, intel_gen gen, nir_instr instr, const nir_value *old_src,
             nir_value *dst)
{
   nir_value src[NIR_IMAGE_SRC_COUNT];
   memcpy(src, old_src, sizeof(src));
   bool clamps = !nir_is_none(src[NIR_IMAGE_SRC_MIN_LOD]);
   if (instr.op == NIR_OP_IMAGE_SAMPLE && clamps && !nir_is_none(src[NIR_IMAGE_SRC_COMPARE]) &&
       !nir_is_none(src[NIR_IMAGE_SRC_LOD])) {
      util_job_fail(b->shader->job, UTIL_ERROR_UNSUPPORTED,
                    "no sampler message takes a reference, a bias and a least level together");
   }

   /* Erratum 1209978020: dg2 takes only two coordinates with gradients. */
   bool has_third = nir_image_axes(instr.imm) == 3 || (instr.imm & NIR_IMAGE_ARRAYED);
   if (instr.op == NIR_OP_IMAGE_SAMPLE_GRAD &&
       (clamps || is_cube(instr.imm) || (gen == INTEL_DG2 && has_third)))
      replace_gradients(b, &instr, src);
   if (instr.op == NIR_OP_IMAGE_GATHER && gen == INTEL_DG2 &&
       !intel_offsets_fit_header(b->shader, src))
      move_by_offsets(b, instr.imm, src);

   /* The sampler wants a direction's longest component to be 1. */
   if (is_cube(instr.imm)) {
      nir_value scale = nir_frcp(b, major_length(b, src + NIR_IMAGE_SRC_COORD));
      for (unsigned i = NIR_IMAGE_SRC_COORD; i < NIR_IMAGE_SRC_COORD + 3; i++)
         src[i] = nir_fmul(b, src[i], scale);
   }

   nir_emit_into(b, &instr, src, dst);
}

bool
intel_lower_image(nir_builder *b, intel_gen gen, const nir_instr *old, const nir_value *src,
                  nir_value *dst)
{
   switch (old->op) {
   case NIR_OP_IMAGE_SIZE: lower_size(b, old, src, dst); return true;
   case NIR_OP_IMAGE_SAMPLE:
   case NIR_OP_IMAGE_SAMPLE_LOD:
   case NIR_OP_IMAGE_SAMPLE_GRAD:
   case NIR_OP_IMAGE_GATHER:
   case NIR_OP_IMAGE_QUERY_LOD: lower_sample(b, gen, *old, src, dst); return true;
   default: return false;
   }
}
