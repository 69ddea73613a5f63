/* Loads from and stores to colour targets for which the tile buffer has no room. They stay in their
 * images, which the shader reaches as it would storage images.
 */
#include "asahi/compiler/agx_nir.h"

static void
access_image(nir_builder *b, const compiler_backend_input *input, nir_op op, unsigned target,
             nir_value sample, nir_value channels[4])
{
   bool is_multisampled = input->graphics->samples > 1;
   nir_value place[2] = {nir_load_root(b, AGX_ROOT_SPILLED_TARGETS, 64)};
   place[1] = nir_imm_int(b, 0, 32);
   nir_instr descriptor = {.op = NIR_OP_LOAD_DESCRIPTOR,
                           .bit_size = NIR_HANDLE_BITS,
                           .num_srcs = 2,
                           .num_results = 1,
                           .aux = sizeof(agx_storage_descriptor) / 4,
                           .imm = target * (uint32_t)sizeof(agx_storage_descriptor)};

   nir_value src[NIR_IMAGE_SRC_COUNT] = {[NIR_IMAGE_SRC_IMAGE] = nir_emit(b, &descriptor, place)};
   for (unsigned axis = 0; axis < 2; axis++)
      src[NIR_IMAGE_SRC_COORD + axis] =
         nir_u2u(b, nir_agx_special(b, AGX_SR_GLOBAL_ID + axis, 16), 32);
   src[NIR_IMAGE_SRC_COORD + 2] = nir_workgroup_id(b, 2);
   src[NIR_IMAGE_SRC_LOD] = is_multisampled ? sample : NIR_NONE;
   if (op == NIR_OP_IMAGE_STORE)
      memcpy(&src[NIR_IMAGE_SRC_DATA], channels, 4 * sizeof(*channels));

   const nir_instr access = {
      .op = op,
      .bit_size = op == NIR_OP_IMAGE_LOAD ? 32 : 0,
      .num_results = op == NIR_OP_IMAGE_LOAD ? 4 : 0,
      .imm = NIR_IMAGE_2D | NIR_IMAGE_ARRAYED | (is_multisampled ? NIR_IMAGE_MULTISAMPLED : 0),
   };
   agx_lower_image(b, input, &access, src, channels);
}

/* Narrow integers have 16 bits in the rest of the shader, as they would in the tile. */
static bool
is_narrow_integer(util_format format)
{
   return agx_tile_format(format) < AGX_FORMAT_I32;
}

void
agx_load_spilled_target(nir_builder *b, const compiler_backend_input *input, unsigned target,
                        nir_value sample, nir_value channels[4])
{
   access_image(b, input, NIR_OP_IMAGE_LOAD, target, sample, channels);
   for (unsigned i = 0; i < 4 && is_narrow_integer(input->graphics->color_formats[target]); i++)
      channels[i] = nir_u2u(b, channels[i], 16);
}

void
agx_store_spilled_target(nir_builder *b, const compiler_backend_input *input, unsigned target,
                         nir_value sample, const nir_value channels[4])
{
   util_format format = input->graphics->color_formats[target];
   nir_value wide[4];
   for (unsigned i = 0; i < 4; i++) {
      wide[i] = is_narrow_integer(format) && !nir_is_none(channels[i])
                   ? nir_fit_integer(b, channels[i], format, 0)
                   : channels[i];
   }
   access_image(b, input, NIR_OP_IMAGE_STORE, target, sample, wide);
}
