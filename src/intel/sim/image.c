/* Decodes images. All levels and layers of one lie in a single plane of elements, which is then
 * tiled: level 1 is below level 0, the rest are stacked to its right, and layers follow downwards.
 */
#include "intel/sim/image.h"
#include "intel/sim/streamer.h"

#define FORMAT_R8_UINT 0x143

typedef enum tile_mode {
   TILE_LINEAR,
   TILE_64,
   TILE_X,
   TILE_Y_OR_4,
} tile_mode;

enum {
   SELECT_ONE = 1,
   SELECT_RED = 4,
};

/* What surface states and depth buffers both say. */
typedef struct geometry {
   bool dg2;
   tile_mode mode;
   uint32_t width, height, depth, levels, samples;
   bool interleaved;                   /* samples lie beside their pixel, not in planes */
   uint32_t pitch, layer_rows;         /* in bytes, and in rows of elements */
   uint32_t level_width, level_height; /* the alignment of levels, in elements */
   uint32_t x0, y0;
} geometry;

/* Where each bit of the offset in a tile comes from, lowest first: x in bytes, y, or the sample. */
static const char *
tile_bits(const geometry *g, unsigned size)
{
   static const char *const large[][3] = {
      {"xxxxyyxxyxyyxyyy", "xxxxyyxxyxyyxxyy", "xxxxyyxxyxyyxxxy"},
      {"xxxxyyxsyxyyxyyy", "xxxxyyxsyxyyxxyy", "xxxxyyxsyxyyxxxy"},
      {"xxxxyyxssxyyxyyy", "xxxxyyxssxyyxxyy", "xxxxyyxssxyyxxxy"},
   };
   if (g->mode == TILE_64)
      return large[g->interleaved ? 0 : MIN2(util_log2(g->samples), 2)][(size > 1) + (size > 4)];
   if (g->mode == TILE_X)
      return "xxxxxxxxxyyy";
   return g->dg2 ? "xxxxyyxxyxyy" : "xxxxyyyyyxxx";
}

/* Gives bit 1 of a coordinate to a bit of the sample, and returns what that one flips. */
static uint32_t
take_second_bit(uint32_t *bits, uint8_t *count)
{
   uint32_t taken = bits[1];
   memmove(&bits[1], &bits[2], (SIM_PATTERN_BITS - 2) * sizeof(*bits));
   --*count;
   return taken;
}

static sim_tile_pattern
describe_tile(const geometry *g, unsigned size)
{
   sim_tile_pattern pattern = {0};
   const char *bits = tile_bits(g, size);
   pattern.size_log2 = (uint8_t)strlen(bits);
   for (unsigned i = util_log2(size), samples = 0; bits[i]; i++) {
      if (bits[i] == 'x')
         pattern.x[pattern.width_log2++] = 1u << i;
      else if (bits[i] == 'y')
         pattern.y[pattern.height_log2++] = 1u << i;
      else
         pattern.sample[samples++] = 1u << i;
   }
   for (unsigned bit = 0; g->interleaved && bit < util_log2(g->samples); bit++) {
      pattern.sample[bit] = bit == 1 ? take_second_bit(pattern.y, &pattern.height_log2)
                                     : take_second_bit(pattern.x, &pattern.width_log2);
   }
   return pattern;
}

/* Fills in all that the levels have in common. */
static const char *
lay_out_plane(intelsim_image *image, geometry *g, sim_level *level)
{
   unsigned size = image->texture.surface.format.size;
   *level = (sim_level){.row_pitch = g->pitch, .layer_rows = g->layer_rows};
   if (g->mode == TILE_LINEAR) {
      if (image->type == SURFACE_1D)
         *level = (sim_level){.layer_pitch = (uint64_t)g->layer_rows * size};
      return g->samples > 1 ? "a multisampled surface is not tiled" : NULL;
   }
   if (!util_is_power_of_two(size))
      return "a format of 3, 6 or 12 bytes is tiled, which is not simulated";
   if (g->mode == TILE_64 ? !g->dg2 || image->type == SURFACE_3D : g->dg2 && g->samples > 1)
      return "Tile64 is for dg2's 2D surfaces, and all multisampled ones there need it";

   sim_tile_pattern pattern = describe_tile(g, size);
   uint32_t rows_per_pixel = g->interleaved && g->samples > 2 ? 2 : 1;
   uint32_t tile_rows = rows_per_pixel << pattern.height_log2;
   uint32_t columns_per_pixel = g->interleaved ? g->samples / rows_per_pixel : 1;
   uint32_t tile_bytes = size * columns_per_pixel << pattern.width_log2;
   if (g->pitch % tile_bytes || image->address % SIM_PAGE_SIZE)
      return "the pitch or the address of a tiled surface is not a whole number of tiles";
   level->row_pitch = (uint64_t)(g->pitch / tile_bytes) << pattern.size_log2;

   if (g->interleaved) {
      level->layer_rows /= rows_per_pixel;
   } else if (g->mode != TILE_64) {
      level->sample_rows = g->layer_rows;
      level->layer_rows *= g->samples;
   } else if (g->samples > 4) {
      /* A tile holds four samples, and the others lie in the next plane. */
      pattern.sample[2] = g->layer_rows / tile_rows * (uint32_t)level->row_pitch;
      level->layer_rows *= 2;
   }
   if (g->mode == TILE_64) {
      g->level_width = 1u << pattern.width_log2;
      g->level_height = 1u << pattern.height_log2;
   }
   sim_tiling_init(&image->tiling, &pattern);
   level->tiling = &image->tiling;
   return NULL;
}

static const char *
lay_out(intelsim_image *image, geometry *g)
{
   sim_surface *surface = &image->texture.surface;
   if (g->samples > SIM_MAX_SAMPLES)
      return "16 samples are not simulated";
   sim_level level;
   const char *error = lay_out_plane(image, g, &level);
   if (error)
      return error;

   unsigned block = sim_format_is_compressed(&surface->format) ? SIM_BLOCK_SIZE : 1;
   bool in_a_row = image->type == SURFACE_1D && g->mode == TILE_LINEAR;
   surface->samples = g->samples;
   level.x0 = (int32_t)g->x0;
   level.y0 = (int32_t)g->y0;
   for (unsigned i = 0; i < g->levels; i++) {
      level.width = MAX2(g->width >> i, 1);
      level.height = MAX2(g->height >> i, 1);
      level.depth = MAX2(g->depth >> i, 1);
      surface->levels[i] = level;
      if (i == 1 || in_a_row)
         level.x0 += (int32_t)util_align(DIV_ROUND_UP(level.width, block), g->level_width);
      else
         level.y0 += (int32_t)util_align(DIV_ROUND_UP(level.height, block), g->level_height);
   }
   return NULL;
}

static const char *
select_channels(intelsim_image *image, uint32_t id, uint32_t selects)
{
   intelsim_format format;
   if (!intelsim_find_format(id, &format))
      return "its format is not simulated";
   image->texture.surface.format = format.format;
   memcpy(image->order, format.order, sizeof(image->order));
   for (unsigned i = 0; i < 4; i++) {
      unsigned select = sim_bits(selects, 25 - 3 * i, 3);
      image->texture.swizzle[i] = select >= SELECT_RED   ? format.order[select - SELECT_RED]
                                  : select == SELECT_ONE ? SIM_SWIZZLE_ONE
                                                         : SIM_SWIZZLE_ZERO;
   }
   return NULL;
}

/* A buffer is one row, whose length less one is spread over the width, height and depth. */
static const char *
lay_out_buffer(intelsim_image *image)
{
   const uint32_t *state = image->state;
   sim_texture *texture = &image->texture;
   uint32_t last =
      sim_bits(state[2], 0, 7) | sim_bits(state[2], 16, 14) << 7 | state[3] >> 21 << 21;
   if (sim_bits(state[3], 0, 18) + 1 != texture->surface.format.size)
      return "the pitch of a typed buffer is not the size of its format";
   texture->dimension = SIM_1D;
   texture->level_count = texture->layer_count = texture->surface.samples = 1;
   texture->surface.levels[0] = (sim_level){.width = last + 1, .height = 1, .depth = 1};
   return NULL;
}

static uint32_t
level_width(const intelsim_image *image, const geometry *g)
{
   unsigned code = sim_bits(image->state[0], 14, 2), size = image->texture.surface.format.size;
   if (g->dg2)
      return util_is_power_of_two(size) ? (16u << code) / size : 16u << code;
   return image->type == SURFACE_1D && g->mode == TILE_LINEAR ? 64 : 2u << code;
}

static void
choose_view(intelsim_image *image)
{
   const uint32_t *state = image->state;
   sim_texture *texture = &image->texture;
   uint32_t first_layer = sim_bits(state[4], 18, 11), layers = (state[3] >> 21) + 1;
   image->is_array = sim_bits(state[0], 28, 1);
   image->target_level = sim_bits(state[5], 0, 4);
   image->first_target_layer = first_layer;
   image->last_target_layer = first_layer + sim_bits(state[4], 7, 11);

   texture->dimension = (sim_dimension)image->type;
   texture->first_level = sim_bits(state[5], 4, 4);
   texture->level_count = MIN2(image->target_level + 1, SIM_MAX_LEVELS - texture->first_level);
   texture->first_layer = image->type == SURFACE_3D ? 0 : first_layer;
   texture->layer_count = image->type == SURFACE_CUBE ? 6 * layers : layers;
   texture->min_lod = MAX2((float)sim_bits(state[7], 0, 12) / 256 - (float)texture->first_level, 0);
}

const char *
intelsim_decode_surface(intelsim_image *image, bool dg2)
{
   const uint32_t *state = image->state;
   memset(&image->type, 0, offsetof(intelsim_image, tiling) - offsetof(intelsim_image, type));
   image->type = state[0] >> 29;
   image->address = intelsim_qword(&state[8]);
   if (image->type == SURFACE_NULL)
      return NULL;
   if (image->type > SURFACE_BUFFER)
      return "its type is not an image's or a buffer's";
   const char *error = select_channels(image, sim_bits(state[0], 18, 9), state[7]);
   if (error || image->type == SURFACE_BUFFER)
      return error ? error : lay_out_buffer(image);

   choose_view(image);
   geometry g = {
      .dg2 = dg2,
      .mode = sim_bits(state[0], 12, 2),
      .width = sim_bits(state[2], 0, 14) + 1,
      .height = sim_bits(state[2], 16, 14) + 1,
      .depth = (state[3] >> 21) + 1,
      .levels = image->texture.first_level + image->texture.level_count,
      .samples = 1u << sim_bits(state[4], 3, 3),
      .interleaved = sim_bits(state[4], 6, 1),
      .pitch = sim_bits(state[3], 0, 18) + 1,
      .layer_rows = sim_bits(state[1], 0, 15) * 4,
      .level_height = 2u << sim_bits(state[0], 16, 2),
      .x0 = (state[5] >> 25) * 4,
      .y0 = sim_bits(state[5], 21, 3) * 4,
   };
   g.level_width = level_width(image, &g);
   image->has_control_surface = sim_bits(state[6], 0, 3);
   if ((image->has_control_surface && g.samples == 1) || sim_bits(state[7], 30, 1))
      return "compression is not simulated: ANV needs INTEL_DEBUG=noccs";
   if (g.level_height < 4 || (!dg2 && g.level_width < 4))
      return "it has a reserved alignment";
   if (sim_bits(state[5], 18, 2) || (g.mode == TILE_64 && sim_bits(state[5], 8, 4) < g.levels))
      return "tiled resources and mip tails are not simulated";
   return lay_out(image, &g);
}

const char *
intelsim_decode_depth_buffer(intelsim_image *image, const uint32_t *dwords, bool is_stencil,
                             unsigned samples, bool dg2)
{
   static const uint16_t depth_formats[8] = {[1] = 0xd8, [3] = 0xd9, [5] = 0x10a};
   const uint32_t compression = is_stencil ? 3u << 24 : 1u << 19 | 3u << 21;
   image->type = dwords[1] >> 29;
   image->address = intelsim_qword(&dwords[2]);
   if (image->type == SURFACE_NULL)
      return NULL;
   uint32_t id = is_stencil ? FORMAT_R8_UINT : depth_formats[sim_bits(dwords[1], 24, 3)];
   if (image->type > SURFACE_CUBE || !id)
      return "its type or format is reserved";
   if (dwords[1] & compression)
      return "compression is not simulated: ANV needs INTEL_DEBUG=noccs,nohiz";
   if (dg2 ? dwords[6] >> 30 == TILE_LINEAR : dwords[6] >> 30 != 0)
      return "its tiling is reserved or not simulated";
   select_channels(image, id, 0);

   image->target_level = sim_bits(dwords[7], 16, 4);
   image->first_target_layer = sim_bits(dwords[5], 8, 11);
   image->last_target_layer = image->first_target_layer + (dwords[7] >> 21);
   geometry g = {
      .dg2 = dg2,
      .mode = dg2 ? dwords[6] >> 30 : TILE_Y_OR_4,
      .width = sim_bits(dwords[4], 1, 14) + 1,
      .height = sim_bits(dwords[4], 17, 14) + 1,
      .depth = sim_bits(dwords[5], 20, 11) + 1,
      .levels = image->target_level + 1,
      .samples = samples,
      .interleaved = true,
      .pitch = sim_bits(dwords[1], 0, is_stencil ? 17 : 18) + 1,
      .layer_rows = sim_bits(dwords[7], 0, 15) * 4,
      .level_width = is_stencil ? 16 : 8,
      .level_height = image->texture.surface.format.size == 4 ? 4 : 8,
   };
   return lay_out(image, &g);
}

const char *
intelsim_map_image(intelsim_image *image, const sim_vm *vm)
{
   if (image->type == SURFACE_NULL)
      return NULL;
   const char *why;
   uint64_t address = sim_address(image->address);
   const sim_mapping *mapping = sim_vm_find(vm, address, SIM_READ, &why);
   if (!mapping)
      return "it is in no buffer that the submission lists";
   image->texture.surface.data = mapping->data + (address - mapping->address);
   image->texture.surface.size = mapping->size - (address - mapping->address);
   return NULL;
}
