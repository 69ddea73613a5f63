/* Hardware takes one descriptor for a whole subgroup. An access through a non-uniform index becomes
 * a loop, in each round of which the lanes that agree with the first one do the access and leave.
 */
#include "compiler/nir/nir_builder.h"
#include "compiler/nir/nir_passes.h"

static bool
is_non_uniform(const nir_shader *shader, const nir_instr *instr)
{
   if (instr->op != NIR_OP_RESOURCE || !(instr->flags & NIR_FLAG_NON_UNIFORM) ||
       nir_instr_of(shader, instr->src[0])->op == NIR_OP_CONST)
      return false;
   unsigned type = shader->resources.data[instr->imm].type;
   return !shader->options->buffers_are_addresses ||
          (type != SHADER_DESCRIPTOR_UNIFORM_BUFFER && type != SHADER_DESCRIPTOR_STORAGE_BUFFER);
}

/* A quad's lanes may leave the loop in different rounds, so its derivatives are taken before. */
static void
make_gradients_explicit(nir_builder *b, nir_instr *access, nir_value *srcs)
{
   unsigned axes = nir_image_axes(access->imm);
   nir_value bias = srcs[NIR_IMAGE_SRC_LOD];
   nir_value scale = nir_is_none(bias) ? nir_imm_float(b, 1.0, 32) : nir_fexp2(b, bias);
   for (unsigned i = 0; i < axes; i++) {
      nir_value coord = srcs[NIR_IMAGE_SRC_COORD + i];
      srcs[NIR_IMAGE_SRC_DDX + i] = nir_fmul(b, nir_ddx_coarse(b, coord), scale);
      srcs[NIR_IMAGE_SRC_DDY + i] = nir_fmul(b, nir_ddy_coarse(b, coord), scale);
   }
   srcs[NIR_IMAGE_SRC_LOD] = NIR_NONE;
   access->op = NIR_OP_IMAGE_SAMPLE_GRAD;
}

static bool
lower_access(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   /* Handles come first: a buffer, or an image and its sampler. */
   nir_instr handles[2];
   unsigned varying = 0;
   for (unsigned i = 0; i < MIN2(old->num_srcs, 2); i++) {
      handles[i] = *nir_def(b, src[i]);
      varying |= (unsigned)is_non_uniform(b->shader, &handles[i]) << i;
   }
   if (!varying)
      return false;

   nir_instr access = *old;
   nir_value srcs[32];
   memcpy(srcs, src, old->num_srcs * sizeof(*src));
   if (access.op == NIR_OP_IMAGE_SAMPLE)
      make_gradients_explicit(b, &access, srcs);

   nir_block done = nir_begin_block(b);
   nir_begin_loop(b, NULL, 0, NULL);
   nir_value agrees = nir_imm_bool(b, true);
   nir_value firsts[2] = {NIR_NONE, NIR_NONE};
   for (uint64_t left = varying; left;) {
      unsigned i = util_take_bit(&left);
      firsts[i] = nir_read_first_lane(b, handles[i].src[0]);
      agrees = nir_iand(b, agrees, nir_ieq(b, firsts[i], handles[i].src[0]));
   }

   nir_begin_if(b, agrees);
   for (uint64_t left = varying; left;) {
      unsigned i = util_take_bit(&left);
      handles[i].flags &= (uint8_t)~NIR_FLAG_NON_UNIFORM;
      srcs[i] = nir_emit(b, &handles[i], &firsts[i]);
   }
   nir_emit_into(b, &access, srcs, dst);
   nir_break(b, done, dst, old->num_results);
   nir_end_if(b, NULL, 0, NULL);

   nir_end_loop(b, NULL, 0);
   nir_end_block(b, dst, old->num_results, dst);
   return true;
}

void
nir_lower_non_uniform(nir_shader *shader)
{
   bool is_analyzed = false, any = false;
   for (uint32_t i = 1; shader->has_op[NIR_OP_RESOURCE] && i < shader->code.instrs.count; i++) {
      nir_instr *instr = &shader->code.instrs.data[i];
      if (!is_non_uniform(shader, instr))
         continue;
      if (!is_analyzed)
         nir_analyze_divergence(shader);
      is_analyzed = true;

      if (nir_instr_of(shader, instr->src[0])->flags & NIR_FLAG_DIVERGENT)
         any = true;
      else
         instr->flags &= (uint8_t)~NIR_FLAG_NON_UNIFORM;
   }
   if (any)
      nir_rebuild(shader, lower_access, NULL);
}
