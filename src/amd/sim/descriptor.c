#include "amd/sim/wave.h"

#define FIRST_IMAGE_TYPE 8
#define LOD_ONE 256.0f

/* CORNER_SAMPLES, LOD counters and partial residency; then compression. */
#define WORD5_REFUSED (1u << 23 | 1u << 25 | 1u << 26)
#define WORD6_REFUSED (1u << 20 | 1u << 21)
/* MC_COORD_TRUNC, FORCE_DEGAMMA and SKIP_DEGAMMA; then the second bias. */
#define SAMPLER0_REFUSED (1u << 19 | 1u << 20 | 1u << 31)
#define SAMPLER2_REFUSED (0x3fu << 14)

enum {
   BORDER_TRANSPARENT,
   BORDER_BLACK,
   BORDER_WHITE,
   BORDER_FROM_TABLE
};

_Noreturn static void
refuse_view(amdsim_wave *wave, const uint32_t *words, const char *why)
{
   amdsim_fault(wave, "has the image descriptor %08x %08x %08x %08x %08x %08x %08x %08x, which %s",
                words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7],
                why);
}

static void
read_swizzle(amdsim_wave *wave, const uint32_t *words, sim_swizzle swizzle[4])
{
   for (unsigned i = 0; i < 4; i++) {
      unsigned select = sim_bits(words[3], 3 * i, 3);
      if (select == 2 || select == 3)
         refuse_view(wave, words, "has a reserved DST_SEL");
      swizzle[i] = select < 4 ? SIM_SWIZZLE_ZERO + select : SIM_SWIZZLE_X + (select - 4);
   }
}

/* DEPTH is an array's last layer, and a volume's last slice at level 0. */
static void
read_layers(amdsim_wave *wave, amdsim_view *view)
{
   const uint32_t *words = view->words;
   uint32_t first = sim_bits(words[4], 16, 13), last = sim_bits(words[4], 0, 13);
   bool has_layers = view->dim >= DIM_CUBE && view->dim != DIM_2D_MSAA;
   if (view->dim == DIM_3D) {
      first = 0;
   } else if (!has_layers && last > first) {
      refuse_view(wave, words, "has a pitch of its own: not simulated");
   } else if (has_layers && last < first) {
      refuse_view(wave, words, "has its last layer before its first");
   }
   view->texture.first_layer = first;
   view->texture.layer_count = has_layers ? last - first + 1 : 1;
}

/* A multisampled image has the logarithm of its samples in place of its levels. */
static void
read_levels(amdsim_wave *wave, amdsim_view *view, amdsim_image *image)
{
   const uint32_t *words = view->words;
   unsigned first = sim_bits(words[3], 12, 4), last = sim_bits(words[3], 16, 4);
   unsigned max_mip = sim_bits(words[5], 4, 4);
   if (view->dim >= DIM_2D_MSAA) {
      if (first || last != max_mip)
         refuse_view(wave, words, "disagrees with itself about its samples");
      image->log_samples = last;
      last = max_mip = 0;
   }
   if (first > last || last > max_mip)
      refuse_view(wave, words, "has levels out of order");

   image->levels = max_mip + 1;
   view->texture.first_level = first;
   view->texture.level_count = last - first + 1;
   view->texture.min_lod = MAX2((float)sim_bits(words[1], 8, 12) / LOD_ONE - (float)first, 0);
}

/* With ARRAY_PITCH set, a volume's descriptor names slices of one level as an array's does layers.
 */
static void
narrow_to_slices(amdsim_wave *wave, amdsim_view *view)
{
   uint32_t first = sim_bits(view->words[4], 16, 13), last = sim_bits(view->words[4], 0, 13);
   if (last < first || view->texture.level_count > 1)
      refuse_view(wave, view->words, "has slices out of order, or of several levels");
   sim_level *level = &view->texture.surface.levels[view->texture.first_level];
   level->z0 = (int32_t)first;
   level->depth = last - first + 1;
}

static void
decode_view(amdsim_wave *wave, amdsim_view *view)
{
   static const sim_dimension dimensions[] = {SIM_1D, SIM_2D, SIM_3D, SIM_CUBE,
                                              SIM_1D, SIM_2D, SIM_2D, SIM_2D};
   const uint32_t *words = view->words;
   if (words[3] >> 28 < FIRST_IMAGE_TYPE || !sim_bits(words[2], 31, 1))
      refuse_view(wave, words, "lacks an image's TYPE or RESOURCE_LEVEL 1");
   if ((words[5] & WORD5_REFUSED) || (words[6] & WORD6_REFUSED))
      refuse_view(wave, words, "has compression or another mode that is not simulated");
   view->dim = (words[3] >> 28) - FIRST_IMAGE_TYPE;
   view->texture.dimension = dimensions[view->dim];

   amdsim_image image = {
      .address = (words[0] | (uint64_t)sim_bits(words[1], 0, 8) << 32) << 8,
      .mode = sim_bits(words[3], 20, 5),
      .is_3d = view->dim == DIM_3D,
      .width = (words[1] >> 30 | sim_bits(words[2], 0, 12) << 2) + 1,
      .height = sim_bits(words[2], 14, 14) + 1,
      .depth = view->dim == DIM_3D ? sim_bits(words[4], 0, 13) + 1 : 1,
   };
   if (!amdsim_find_image_format(sim_bits(words[1], 20, 9), &image.format))
      refuse_view(wave, words, "has a format that is unknown or not simulated");
   if ((view->access & SIM_WRITE) && sim_format_is_compressed(&image.format))
      refuse_view(wave, words, "has a block format, and so cannot be written");
   read_swizzle(wave, words, view->texture.swizzle);
   read_layers(wave, view);
   read_levels(wave, view, &image);
   if (view->dim == DIM_CUBE && view->texture.layer_count % 6)
      refuse_view(wave, words, "has part of a cube");

   amdsim_group *group = wave->group;
   const char *why = amdsim_find_surface(&group->tilings, group->launch.vm, view->access, &image,
                                         &view->texture.surface);
   if (why)
      refuse_view(wave, words, why);
   if (view->dim == DIM_3D && sim_bits(words[5], 0, 4))
      narrow_to_slices(wave, view);
}

const amdsim_view *
amdsim_read_view(amdsim_wave *wave, const uint32_t words[8], unsigned access)
{
   if (!(words[0] | words[1] | words[2] | words[3]))
      return NULL;

   amdsim_group *group = wave->group;
   uint32_t hash = (words[0] ^ words[3] ^ words[4]) * 0x9e3779b1u;
   amdsim_view *view = &group->views[(hash >> 16) % AMDSIM_CACHED_VIEWS];
   if (view->launch == group->launch.number && !(access & ~view->access) &&
       memcmp(view->words, words, sizeof(view->words)) == 0)
      return view;

   view->launch = 0;
   view->access = access | SIM_READ;
   memcpy(view->words, words, sizeof(view->words));
   decode_view(wave, view);
   view->launch = group->launch.number;
   return view;
}

/* The colour is red, green, blue and alpha. BC_SWIZZLE says which component each stands in for. */
static void
read_border(amdsim_wave *wave, uint32_t word, const amdsim_view *view, uint32_t border[4])
{
   static const uint8_t orders[][4] = {{0, 1, 2, 3}, {0, 3, 1, 2}, {3, 2, 1, 0},
                                       {3, 0, 1, 2}, {2, 1, 0, 3}, {1, 0, 3, 2}};
   unsigned type = word >> 30, order = sim_bits(view->words[3], 25, 3);
   if (order >= ARRAY_SIZE(orders))
      refuse_view(wave, view->words, "has a reserved BC_SWIZZLE");

   uint32_t one = sim_format_one(&view->texture.surface.format);
   uint32_t grey = type == BORDER_WHITE ? one : 0;
   uint32_t color[4] = {grey, grey, grey, type == BORDER_TRANSPARENT ? 0 : one};
   if (type == BORDER_FROM_TABLE) {
      amdsim_read_memory(wave,
                         wave->group->launch.border_colors + sim_bits(word, 0, 12) * sizeof(color),
                         color, sizeof(color));
   }
   for (unsigned i = 0; i < 4; i++)
      border[i] = color[orders[order][i]];
}

sim_sampler
amdsim_read_sampler(amdsim_wave *wave, const uint32_t words[4], const amdsim_view *view)
{
   enum {
      MIRROR_ONCE_HALF_BORDER = 5
   };
   static const sim_wrap wraps[8] = {
      SIM_WRAP_REPEAT,
      SIM_WRAP_MIRROR,
      SIM_WRAP_EDGE,
      SIM_WRAP_MIRROR_ONCE_EDGE,
      SIM_WRAP_HALF_BORDER,
      [6] = SIM_WRAP_BORDER,
      SIM_WRAP_MIRROR_ONCE_BORDER,
   };
   /* The anisotropic filters differ from the plain ones in their upper bit. */
   sim_sampler sampler = {
      .linear_magnify = sim_bits(words[2], 20, 1),
      .linear_minify = sim_bits(words[2], 22, 1),
      .mip_filter = sim_bits(words[2], 26, 2),
      .reduction = sim_bits(words[0], 29, 2),
      .unnormalized = sim_bits(words[0], 15, 1),
      .seamless_cube = !sim_bits(words[0], 28, 1),
      .lod_bias = (float)util_sign_extend(words[2], 14) / LOD_ONE,
      .min_lod = (float)sim_bits(words[1], 0, 12) / LOD_ONE,
      .max_lod = (float)sim_bits(words[1], 12, 12) / LOD_ONE,
      .compare = sim_bits(words[0], 12, 3),
   };
   bool refused = (words[0] & SAMPLER0_REFUSED) || (words[2] & SAMPLER2_REFUSED) ||
                  sampler.mip_filter > SIM_MIP_LINEAR || sampler.reduction > SIM_REDUCE_MAX;
   for (unsigned axis = 0; axis < 3; axis++) {
      sampler.wrap[axis] = wraps[sim_bits(words[0], 3 * axis, 3)];
      refused |= sim_bits(words[0], 3 * axis, 3) == MIRROR_ONCE_HALF_BORDER;
   }
   if (refused) {
      amdsim_fault(wave, "has the sampler %08x %08x %08x %08x, with a mode that is not simulated",
                   words[0], words[1], words[2], words[3]);
   }
   read_border(wave, words[3], view, sampler.border);
   return sampler;
}
