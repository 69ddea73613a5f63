/* The GPU's tiled layout: rows of tiles, each in Morton order with a pixel's samples together.
 *
 * A level that holds a tile of one page is made of those. The later ones are padded to powers of
 * two, and have the square tile that spans their shorter side. A layer holds all of its levels.
 */
#include "asahi/sim/image.h"
#include "asahi/sim/uapi.h"

#define LEVEL_ALIGNMENT 128

typedef struct size2 {
   uint32_t x, y;
} size2;

static unsigned
log2_up(uint32_t n)
{
   return n > 1 ? util_log2(n - 1) + 1 : 0;
}

static uint32_t
halved(uint32_t n, unsigned times)
{
   return MAX2(n >> times, 1);
}

static const sim_tiling *
find_tiling(agxsim_tilings *tilings, const sim_surface *surface, size2 tile_log2)
{
   unsigned sample = util_log2(surface->format.size), samples = util_log2(surface->samples);
   __auto_type entry = &tilings->of[sample][samples][tile_log2.y][tile_log2.x - tile_log2.y];
   if (!entry->is_made) {
      unsigned pixel = sample + samples;
      sim_tile_pattern pattern = {.width_log2 = (uint8_t)tile_log2.x,
                                  .height_log2 = (uint8_t)tile_log2.y,
                                  .size_log2 = (uint8_t)(pixel + tile_log2.x + tile_log2.y)};
      for (unsigned bit = 0; bit < samples; bit++)
         pattern.sample[bit] = 1u << (sample + bit);
      for (unsigned bit = 0; bit < tile_log2.x; bit++)
         pattern.x[bit] = 1u << (pixel + 2 * bit);
      for (unsigned bit = 0; bit < tile_log2.y; bit++)
         pattern.y[bit] = 2u << (pixel + 2 * bit);
      sim_tiling_init(&entry->tiling, &pattern);
      entry->is_made = true;
   }
   return &entry->tiling;
}

/* The hardware shifts the first level's count, and adds a column or a row where that rounds down.
 */
static uint64_t
pages_in_level(size2 first, unsigned level)
{
   uint64_t extra_column = first.x % (1u << level) != 0, extra_row = first.y % (1u << level) != 0;
   return ((uint64_t)first.x * first.y >> 2 * level) + extra_column * (first.y >> level) +
          extra_row * (first.x >> level) + extra_column * extra_row;
}

void
agxsim_lay_out(agxsim_tilings *tilings, agxsim_extent extent, sim_surface *surface)
{
   const uint32_t block = sim_format_is_compressed(&surface->format) ? SIM_BLOCK_SIZE : 1;
   const uint64_t element = (uint64_t)surface->format.size * surface->samples;
   const size2 first = {DIV_ROUND_UP(extent.width, block), DIV_ROUND_UP(extent.height, block)};
   const unsigned page_log2 = util_log2(ASAHI_PAGE_SIZE / element);
   const size2 page = {page_log2 - page_log2 / 2, page_log2 / 2};
   const size2 pages = {DIV_ROUND_UP(first.x, 1u << page.x), DIV_ROUND_UP(first.y, 1u << page.y)};
   const uint32_t longest = MAX2(MAX2(extent.width, extent.height), extent.depth);
   const unsigned level_count = extent.is_mipmapped ? util_log2(longest) + 1 : 1;

   size2 padded = {0};
   uint64_t offset = 0, layer_size = 0;
   for (unsigned n = 0; n < SIM_MAX_LEVELS; n++) {
      sim_level *level = &surface->levels[n];
      *level = (sim_level){halved(extent.width, n), halved(extent.height, n),
                           halved(extent.depth, n), .offset = offset};
      uint32_t row = DIV_ROUND_UP(level->width, block);
      size2 tile = page;
      if (DIV_ROUND_UP(halved(first.x * block, n), block) >> page.x &&
          DIV_ROUND_UP(halved(first.y * block, n), block) >> page.y) {
         row += block > 1 && pages.x % (1u << n);
         offset += pages_in_level(pages, n) * ASAHI_PAGE_SIZE;
      } else {
         if (block > 1)
            padded = (size2){halved(1u << log2_up(first.x), n), halved(1u << log2_up(first.y), n)};
         else if (padded.x)
            padded = (size2){halved(padded.x, 1), halved(padded.y, 1)};
         else
            padded = (size2){1u << log2_up(level->width), 1u << log2_up(level->height)};
         tile.x = tile.y =
            log2_up(block > 1 ? MIN2(padded.x, padded.y) : MIN2(level->width, level->height));
         offset += util_align(element * padded.x * padded.y, LEVEL_ALIGNMENT);
      }
      level->tiling = find_tiling(tilings, surface, tile);
      level->row_pitch = (uint64_t)DIV_ROUND_UP(row, 1u << tile.x) << level->tiling->size_log2;
      if (n < level_count)
         layer_size = extent.has_whole_pages ? util_align(offset, ASAHI_PAGE_SIZE) : offset;
   }
   for (unsigned n = 0; n < SIM_MAX_LEVELS; n++)
      surface->levels[n].layer_pitch = layer_size;
}
