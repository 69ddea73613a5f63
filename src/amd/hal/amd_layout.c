/* A surface is cut into blocks of 4 or 64 KiB; a linear one's are 256 bytes of a row. Each layer,
 * or each block-deep stack of slices, holds its levels from the smallest to the largest. Those that
 * fit in half a block share the first one, the tail.
 */
#include "amd/hal/amd_layout.h"

#define SMALL_BLOCK_BYTES 4096
#define ROW_BYTES 256 /* also the size of the micro tiles that blocks are made of */

typedef struct geometry {
   amd_swizzle_mode mode;
   uint32_t block_bytes, block[3]; /* in elements: pixels, or compressed blocks of them */
   uint32_t size[2];               /* of level 0 */
   uint32_t first_in_tail, tail_room;
} geometry;

/* The hardware rounds up when it halves a size to find a level's place. */
static uint32_t
level_room(const geometry *g, unsigned axis, uint32_t level)
{
   return DIV_ROUND_UP(g->size[axis], 1u << level);
}

static uint32_t
padded_room(const geometry *g, unsigned axis, uint32_t level)
{
   return (uint32_t)util_align(level_room(g, axis, level), g->block[axis]);
}

static amd_swizzle_mode
choose_mode(const hal_image_shape *shape, const uint32_t size[2])
{
   bool compressed = util_format_is_compressed(shape->format);
   bool is_3d = shape->dimension == HAL_DIMENSION_3D;
   if (!util_format_is_color(shape->format))
      return AMD_SW_64KB_Z_X;
   if (shape->samples > 1)
      return AMD_SW_64KB_R_X;
   /* Copies see one slice of compressed blocks at a time, which deep blocks would not allow. */
   if (shape->linear || shape->dimension == HAL_DIMENSION_1D || (is_3d && compressed))
      return AMD_SW_LINEAR;

   uint64_t bytes = (uint64_t)size[0] * size[1] * shape->size[2] * util_format_bytes(shape->format);
   bool small = bytes <= AMD_MAX_SURFACE_ALIGNMENT || MIN2(size[0], size[1]) <= 16;
   if (is_3d)
      return small ? AMD_SW_4KB_S_X : AMD_SW_64KB_S_X;
   return small ? AMD_SW_4KB_D_X : compressed ? AMD_SW_64KB_D_X : AMD_SW_64KB_R_X;
}

static void
find_block(const hal_image_shape *shape, geometry *g)
{
   /* Deep blocks of 4 KiB, by element size. Those of 64 KiB are 4 x 2 x 2 of these. */
   static const uint8_t deep[][3] = {{16, 16, 16}, {8, 16, 16}, {8, 16, 8}, {8, 8, 8}, {4, 8, 8}};
   bool large = g->mode >= AMD_SW_64KB_Z_X;
   g->block_bytes = large                      ? AMD_MAX_SURFACE_ALIGNMENT
                    : g->mode == AMD_SW_LINEAR ? ROW_BYTES
                                               : SMALL_BLOCK_BYTES;
   uint32_t bytes = util_format_bytes(shape->format);
   uint32_t elements = g->block_bytes / bytes / shape->samples;

   g->block[0] = elements;
   g->block[1] = g->block[2] = 1;
   if (g->mode == AMD_SW_4KB_S_X || g->mode == AMD_SW_64KB_S_X) {
      for (unsigned axis = 0; axis < 3; axis++)
         g->block[axis] = deep[util_log2(bytes)][axis] * (!large ? 1u : axis ? 2u : 4u);
   } else if (g->mode != AMD_SW_LINEAR) {
      /* A square, or else twice as wide as high; with 2 or 8 samples, twice as high as wide. */
      uint32_t shorter = 1u << util_log2(elements) / 2;
      bool tall = shape->samples == 2 || shape->samples == 8;
      g->block[!tall] = shorter;
      g->block[tall] = elements / shorter;
   }
}

static void
find_tail(const hal_image_shape *shape, geometry *g)
{
   static const uint8_t rooms[] = {
      [AMD_SW_4KB_S_X] = 5,   [AMD_SW_4KB_D_X] = 8,   [AMD_SW_64KB_Z_X] = 12,
      [AMD_SW_64KB_S_X] = 10, [AMD_SW_64KB_D_X] = 12, [AMD_SW_64KB_R_X] = 12,
   };
   uint32_t limit[2] = {g->block[0], g->block[1]};
   limit[g->mode == AMD_SW_4KB_S_X] /= 2;
   /* Depth and stencil share their metadata, so both have the tail of 32-bit depth. */
   if (g->mode == AMD_SW_64KB_Z_X) {
      limit[0] = 64;
      limit[1] = 128;
   }

   g->tail_room = shape->levels > 1 ? rooms[g->mode] : 0;
   g->first_in_tail = shape->levels;
   while (g->first_in_tail && shape->levels - g->first_in_tail < g->tail_room &&
          level_room(g, 0, g->first_in_tail - 1) <= limit[0] &&
          level_room(g, 1, g->first_in_tail - 1) <= limit[1])
      g->first_in_tail--;
}

static geometry
measure(const hal_image_shape *shape)
{
   geometry g;
   for (unsigned axis = 0; axis < 2; axis++)
      g.size[axis] = DIV_ROUND_UP(shape->size[axis], util_format_block_size(shape->format));
   g.mode = choose_mode(shape, g.size);
   find_block(shape, &g);
   find_tail(shape, &g);
   return g;
}

/* The bytes that a layer has for this level and all smaller ones. */
static uint64_t
bytes_from_level(const hal_image_shape *shape, const geometry *g, uint32_t first)
{
   uint64_t blocks = g->first_in_tail < shape->levels;
   for (uint32_t level = first; level < g->first_in_tail; level++) {
      blocks += (uint64_t)(padded_room(g, 0, level) / g->block[0]) *
                (padded_room(g, 1, level) / g->block[1]);
   }
   return blocks * g->block_bytes;
}

void
amd_lay_out_surface(const hal_gpu *gpu, hal_surface *surface)
{
   const hal_image_shape *shape = &surface->shape;
   geometry g = measure(shape);
   surface->vendor[0] = g.mode;
   surface->alignment = g.block_bytes;
   surface->row_pitch = padded_room(&g, 0, 0) * util_format_bytes(shape->format);
   surface->layer_stride = bytes_from_level(shape, &g, 0);
   surface->size = surface->layer_stride * DIV_ROUND_UP(hal_level_layers(shape, 0), g.block[2]);
}

/* Where each level of a tail starts, in micro tiles, counted from the last that it has room for. */
static const uint8_t tail_places[][2] = {{0, 0}, {0, 1}, {1, 0}, {1, 1}, {0, 2}, {0, 3},
                                         {1, 2}, {2, 0}, {0, 4}, {4, 0}, {0, 8}, {8, 0}};

/* A layer's low four bits, reversed, flip the address bits that choose the memory channel. The
 * hardware flips a surface's addresses by whatever its base has below a block's size.
 */
static uint32_t
layer_flips(const geometry *g, uint32_t layer)
{
   uint32_t flips = 0;
   for (unsigned bit = 0; g->mode != AMD_SW_LINEAR && bit < 4; bit++)
      flips |= (layer >> bit & 1) * (ROW_BYTES << (3 - bit));
   return flips;
}

void
amd_expose_blocks(const hal_gpu *gpu, const hal_surface *surface, uint32_t level, uint32_t layer,
                  hal_surface *out, uint32_t origin[2])
{
   const hal_image_shape *shape = &surface->shape;
   geometry g = measure(shape);
   bool in_tail = level >= g.first_in_tail;
   out->address = surface->address + layer * surface->layer_stride +
                  (in_tail ? 0 : bytes_from_level(shape, &g, level + 1)) + layer_flips(&g, layer);

   const uint32_t micro_tile[2] = {util_format_bytes(shape->format) == 8 ? 8 : 4, 4};
   for (unsigned axis = 0; axis < 2; axis++) {
      out->shape.size[axis] = padded_room(&g, axis, level);
      if (in_tail) {
         uint32_t place = g.tail_room - 1 - (level - g.first_in_tail);
         origin[axis] = tail_places[place][axis] * micro_tile[axis];
      }
   }
}
