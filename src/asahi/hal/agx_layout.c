/* Where the levels and layers of an image lie. A descriptor gives only the first level's size, so
 * this has to arrive at what the hardware works out.
 *
 * Levels are made of tiles of one page while both sides hold one. After that each takes the room
 * of a power-of-two image, and is cut into squares. An image with several levels has room for all.
 */
#include "asahi/hal/agx_image.h"

#define CACHE_LINE 128

static uint32_t
power_of_two_above(uint32_t n)
{
   return n <= 1 ? 1 : 2u << util_log2(n - 1);
}

/* What the walk down the levels knows of one axis. */
typedef struct axis {
   uint32_t pixels, elements, pages; /* of the first level */
   uint32_t page_shift;
   uint32_t room; /* of the current level, in elements, once levels are small */
} axis;

static uint32_t
elements_at(uint32_t pixels, uint32_t level, uint32_t block)
{
   return DIV_ROUND_UP(MAX2(pixels >> level, 1), block);
}

static uint32_t
count_large_levels(const axis axes[2], uint32_t block)
{
   uint32_t level = 0;
   while (elements_at(axes[0].elements * block, level, block) >> axes[0].page_shift &&
          elements_at(axes[1].elements * block, level, block) >> axes[1].page_shift)
      level++;
   return level;
}

static bool
is_rounded(const axis *a, uint32_t level)
{
   return a->pages & util_mask(level);
}

/* A quarter of the pages each time, and a spare column or row for each side that lost a part. */
static uint64_t
large_level_size(const axis axes[2], uint32_t level)
{
   uint64_t pages = (uint64_t)axes[0].pages * axes[1].pages >> 2 * level;
   for (unsigned i = 0; i < 2; i++)
      pages += is_rounded(&axes[i], level) ? axes[!i].pages >> level : 0;
   return (pages + (is_rounded(&axes[0], level) && is_rounded(&axes[1], level))) * AGX_PAGE_SIZE;
}

/* For the level after the last, the offset is the size of a layer. */
agx_level
agx_find_level(const hal_surface *surface, uint32_t level)
{
   const hal_image_shape *shape = &surface->shape;
   const uint32_t bytes = util_format_bytes(shape->format) * shape->samples;
   const uint32_t block = util_format_block_size(shape->format);
   if (shape->linear)
      return (agx_level){.tiles_per_row = surface->row_pitch / bytes};

   axis axes[2];
   for (unsigned i = 0; i < 2; i++) {
      axes[i] = (axis){shape->size[i], DIV_ROUND_UP(shape->size[i], block),
                       .page_shift = (util_log2(AGX_PAGE_SIZE / bytes) + !i) / 2};
      axes[i].pages = DIV_ROUND_UP(axes[i].elements, 1u << axes[i].page_shift);
   }
   const uint32_t large = count_large_levels(axes, block);
   for (axis *a = axes; a < axes + 2; a++) {
      a->room = block > 1 ? MAX2(power_of_two_above(a->elements) >> large, 1)
                          : power_of_two_above(a->elements >> large);
   }

   agx_level found = {.tile_shifts = {(uint8_t)axes[0].page_shift, (uint8_t)axes[1].page_shift}};
   for (uint32_t before = 0; before < level; before++) {
      found.offset += before < large
                         ? large_level_size(axes, before)
                         : util_align((uint64_t)axes[0].room * axes[1].room * bytes, CACHE_LINE);
      for (axis *a = axes; a < axes + 2 && before >= large; a++)
         a->room = MAX2(a->room / 2, 1);
   }

   uint32_t width = elements_at(axes[0].pixels, level, block);
   if (level >= large) {
      uint32_t side = block > 1 ? MIN2(axes[0].room, axes[1].room)
                                : MIN2(width, elements_at(axes[1].pixels, level, block));
      found.tile_shifts[0] = found.tile_shifts[1] = (uint8_t)util_log2(power_of_two_above(side));
   } else if (block > 1) {
      width += is_rounded(&axes[0], level);
   }
   found.tiles_per_row = DIV_ROUND_UP(width, 1u << found.tile_shifts[0]);
   return found;
}

/* Any image may be written, and for that its layers must be whole pages. */
void
agx_lay_out_surface(const hal_gpu *gpu, hal_surface *surface)
{
   const hal_image_shape *shape = &surface->shape;
   surface->alignment = CACHE_LINE;
   if (shape->linear) {
      surface->row_pitch = (uint32_t)util_align(
         (uint64_t)shape->size[0] * util_format_bytes(shape->format), CACHE_LINE);
      surface->size = surface->layer_stride = (uint64_t)surface->row_pitch * shape->size[1];
      return;
   }
   uint32_t longest = MAX2(MAX2(shape->size[0], shape->size[1]), shape->size[2]);
   uint32_t levels = shape->levels > 1 ? util_log2(longest) + 1 : 1;
   surface->layer_stride = util_align(agx_find_level(surface, levels).offset, AGX_PAGE_SIZE);
   surface->size = surface->layer_stride * hal_level_layers(shape, 0);
}

/* An image of exactly the level's tiles is cut into the same ones, or into halves or pairs of them
 * that lie in the same order.
 */
void
agx_expose_blocks(const hal_gpu *gpu, const hal_surface *surface, uint32_t level, uint32_t layer,
                  hal_surface *out, uint32_t origin[2])
{
   agx_level found = agx_find_level(surface, level);
   out->address = surface->address + layer * surface->layer_stride + found.offset;
   out->shape.size[0] = found.tiles_per_row << found.tile_shifts[0];
   out->shape.size[1] = (uint32_t)util_align(out->shape.size[1], 1u << found.tile_shifts[1]);
   agx_lay_out_surface(gpu, out);
}
