#include "amd/sim/tiling.h"

enum {
   MODE_4K_STANDARD = 21,
   MODE_4K_DISPLAY = 22,
   MODE_64K_DEPTH = 24,
   MODE_64K_STANDARD = 25,
   MODE_64K_DISPLAY = 26,
   MODE_64K_RENDER = 27,
};

#define LOG_TILE_BYTES 8 /* a block is made of tiles; the next four bits choose the pipe */
#define PIPE_BITS 4
#define ELEMENT_SIZES 5

/* The axis of each address bit above an element's own bytes, by the logarithm of its size. An axis
 * gives its bits from the lowest up. A thick tile's last axes repeat through the whole block.
 */
static const char *const standard_tiles[] = {"xxxxyyyy", "xxxyyyx", "xxyyyx", "xyyxx", "yyxx"};
static const char *const display_tiles[] = {"xxxyyyxy", "xxxyyyx", "xxyyxy", "xyxxy", "xyxy"};
static const char *const thick_tiles[] = {"xxzyzyxz", "xzyzyxz", "xyzyxz", "xzyxz", "zyxz"};

/* The modes for render targets choose the pipe in the same way for every size, to which the slice
 * and the samples add. Each row lists what address bits 9 to 11 add, and then bits 12 to 15.
 */
static const char *const target_pipes = "y4x8y8 x4y4 y5x7 x5y7";
static const char *const render_blocks[4][ELEMENT_SIZES] = {
   {"z3 z2 z1 x6 x7 y7x8 z0x6y6", "z3 z2 z1 y3 x6 x7y7 z0x6y6", "z3 z2 z1 x3 y3 x6y7 z0x6y6",
    "z3 z2 z1 y2 x3 y3x7 z0x6y6", "z2 z1 z0 x2 x3 y3x6 y2x6y6"},
   {"z3 z2 z1 x6 y7 s0x7y8 z0x6y6", "z3 z2 z1 y3 x6 s0x7y7 z0x6y6", "z3 z2 z1 x3 y3 s0x6y7 z0x6y6",
    "z2 z1 z0 y2 x3 y3x6 s0x6y6", "z1 z0 s0 x2 x3 y3x6 y2x6y6"},
   {"z2 z1 z0 x6 s0x7 s1y7x8 z3x6y6", "z2 z1 z0 y3 s0x7 s1y6x8 z3x6y6",
    "z2 z1 z0 x3 y3 s0x6y7 s1x6y6", "z1 s1 z0 y2 x3 y3x6 s0x6y6", "z0 s1 s0 x2 x3 y3x6 y2x6y6"},
   {"z1 z0 z3 s0x6 s1y7 s2x7y8 z2x6y6", "z1 z0 z2 y3 s0x6 s1x7y7 s2x6y6",
    "z1 z0 s2 x3 y3 s0x6y7 s1x6y6", "z0 s2 s1 y2 x3 y3x6 s0x6y6", "s2 s1 s0 x2 x3 y3x6 y2x6y6"},
};
/* Depth keeps a pixel's samples together, so mostly the size of the whole pixel counts. */
static const char *const depth_blocks[] = {
   "z1 z0 - x6 x7 y7x8 x6y6",   "z1 z0 - y3 x6 x7y7 x6y6",     "z1 z0 - x3 y3 x6y7 x6y6",
   "z1 z0 - x3 y3 y2x6y7 x6y6", "z1 z0 - x3 y3 x2x6y7 y2x6y6", "z1 z0 y2 x3 y3 y1x6y7 x2x6y6",
};
static const char *const depth_block_4x_16_bits = "z1 z0 - x3 y3 y2y6x7 x6y6";

static amdsim_axis
axis_named(char letter)
{
   return letter == 's' ? AXIS_SAMPLE : (amdsim_axis)(letter - 'x');
}

/* Adds terms such as "x3 y3x6", whose words are consecutive address bits. */
static void
add_terms(amdsim_layout *layout, unsigned bit, const char *terms)
{
   for (; *terms; terms++) {
      if (*terms == ' ')
         bit++;
      else if (*terms >= 'a')
         layout->flips[axis_named(terms[0])][terms[1] - '0'] |= (uint16_t)(1u << bit);
   }
}

typedef struct bit_dealer {
   amdsim_layout *layout;
   unsigned bit, dealt[AXIS_COUNT];
} bit_dealer;

/* Gives the next address bits to the axes named, over and over until `end`. Coordinate bits past
 * the first `direct` address bits also go into the pipe, `per_pipe` to each from the highest down.
 */
static void
deal(bit_dealer *d, const char *axes, unsigned end, unsigned per_pipe)
{
   const unsigned direct = LOG_TILE_BYTES + PIPE_BITS;
   for (const char *next = axes; d->bit < end; d->bit++, next = next[1] ? next + 1 : axes) {
      amdsim_axis axis = axis_named(*next);
      uint16_t *flips = &d->layout->flips[axis][d->dealt[axis]++];
      if (d->bit < d->layout->log_block_bytes)
         *flips |= (uint16_t)(1u << d->bit);
      if (d->bit >= direct)
         *flips |= (uint16_t)(1u << (direct - 1 - (d->bit - direct) / per_pipe));
   }
}

static void
deal_tile(bit_dealer *d, const char *axes)
{
   deal(d, axes, LOG_TILE_BYTES, 1);
}

static void
swizzle_thin(bit_dealer *d, const amdsim_shape *shape, bool display)
{
   deal_tile(d, (display ? display_tiles : standard_tiles)[shape->log_bytes]);
   deal(d, "yx", LOG_TILE_BYTES + 2 * PIPE_BITS, 1);
   add_terms(d->layout, LOG_TILE_BYTES, "z3 z2 z1 z0");
   if (display && !shape->log_bytes) {
      uint16_t *y = d->layout->flips[AXIS_Y], second = y[1];
      y[1] = y[0];
      y[0] = second;
   }
}

static bool
swizzle_depth(bit_dealer *d, const amdsim_shape *shape)
{
   unsigned log_pixel = shape->log_bytes + shape->log_samples;
   if (shape->log_bytes > 2)
      return false;
   deal(d, "s", log_pixel, 1);
   deal_tile(d, "xy");
   add_terms(d->layout, LOG_TILE_BYTES, target_pipes);
   add_terms(d->layout, LOG_TILE_BYTES + 1,
             shape->log_bytes == 1 && shape->log_samples == 2 ? depth_block_4x_16_bits
                                                              : depth_blocks[log_pixel]);
   return true;
}

static bool
is_thick(const amdsim_shape *shape)
{
   return shape->is_3d && (shape->mode == MODE_4K_STANDARD || shape->mode == MODE_64K_STANDARD);
}

static bool
find_swizzle(const amdsim_shape *shape, amdsim_layout *layout)
{
   bit_dealer d = {layout, shape->log_bytes};
   bool display = shape->mode == MODE_4K_DISPLAY || shape->mode == MODE_64K_DISPLAY;
   switch (shape->mode) {
   case AMDSIM_SWIZZLE_LINEAR: deal_tile(&d, "x"); return !shape->log_samples;
   case MODE_64K_DEPTH: return swizzle_depth(&d, shape);
   case MODE_64K_RENDER:
      deal_tile(&d, (shape->log_bytes ? display_tiles : standard_tiles)[shape->log_bytes]);
      add_terms(layout, LOG_TILE_BYTES, target_pipes);
      add_terms(layout, LOG_TILE_BYTES + 1, render_blocks[shape->log_samples][shape->log_bytes]);
      return true;
   case MODE_4K_STANDARD:
   case MODE_64K_STANDARD:
   case MODE_4K_DISPLAY:
   case MODE_64K_DISPLAY:
      if (is_thick(shape)) {
         deal_tile(&d, thick_tiles[shape->log_bytes]);
         deal(&d, "yxz", LOG_TILE_BYTES + 3 * PIPE_BITS, 2);
      } else {
         swizzle_thin(&d, shape, display);
      }
      return !shape->log_samples && !(shape->is_3d && display);
   default: return false;
   }
}

/* The logarithms of the extent that fills `log_bytes` bytes. */
static void
find_extent(const amdsim_shape *shape, unsigned log_bytes, unsigned extent[3])
{
   unsigned elements = log_bytes - shape->log_bytes - shape->log_samples;
   extent[AXIS_X] = extent[AXIS_Y] = extent[AXIS_Z] = 0;
   if (shape->mode == AMDSIM_SWIZZLE_LINEAR) {
      extent[AXIS_X] = elements;
   } else if (is_thick(shape)) {
      const char *tile = thick_tiles[shape->log_bytes];
      size_t length = strlen(tile);
      for (size_t i = 0; i < elements; i++)
         extent[axis_named(i < length ? tile[i] : "yxz"[(i - length) % 3])]++;
   } else {
      extent[AXIS_X] = (elements + !(shape->log_samples & 1)) / 2;
      extent[AXIS_Y] = elements - extent[AXIS_X];
   }
}

/* Unlike the sizes that a shader sees, those that take up room are rounded up. */
static uint32_t
padded_size(uint32_t size, unsigned level)
{
   return ((size - 1) >> level) + 1;
}

static unsigned
tail_capacity(const amdsim_shape *shape, const amdsim_layout *layout)
{
   unsigned log_tiles = layout->log_block_bytes - LOG_TILE_BYTES;
   unsigned log_flat = log_tiles - (is_thick(shape) ? log_tiles / 3 : 0);
   return log_flat > 3 ? log_flat + 4 : (1u << log_flat) / 2 + 1;
}

/* The tail starts with the first level that fits in half a block. */
static unsigned
first_level_in_tail(const amdsim_shape *shape, const amdsim_layout *layout)
{
   if (shape->levels == 1 || shape->mode == AMDSIM_SWIZZLE_LINEAR)
      return shape->levels;

   uint32_t width = 1u << layout->log_block[AXIS_X], height = 1u << layout->log_block[AXIS_Y];
   if (is_thick(shape) && layout->log_block_bytes % 3 == 0)
      height /= 2;
   else
      width /= 2;
   /* Narrow depth and stencil start theirs where 32-bit depth does. */
   if (shape->mode == MODE_64K_DEPTH && shape->log_bytes < 2) {
      width /= 2;
      height /= shape->log_bytes ? 1 : 2;
   }

   unsigned level = shape->levels - MIN2(shape->levels, tail_capacity(shape, layout));
   while (level < shape->levels &&
          (padded_size(shape->width, level) > width || padded_size(shape->height, level) > height))
      level++;
   return level;
}

/* Tiles are numbered with y and x interleaved. The last seven places of a tail are single tiles,
 * and each before them has twice the room of the next.
 */
static void
place_in_tail(const amdsim_shape *shape, unsigned place, amdsim_level *level)
{
   unsigned tile_extent[3], tile = place < 7 ? place : 1u << (place - 4);
   find_extent(shape, LOG_TILE_BYTES, tile_extent);
   *level = (amdsim_level){.pitch = 1};
   for (unsigned bit = 0; tile >> 2 * bit; bit++) {
      level->tail_y |= (tile >> 2 * bit & 1) << (bit + tile_extent[AXIS_Y]);
      level->tail_x |= (tile >> (2 * bit + 1) & 1) << (bit + tile_extent[AXIS_X]);
   }
}

bool
amdsim_lay_out(const amdsim_shape *shape, amdsim_layout *layout)
{
   assert(shape->log_bytes < ELEMENT_SIZES && shape->levels <= AMDSIM_MAX_LEVELS);
   *layout = (amdsim_layout){
      .log_block_bytes = shape->mode == AMDSIM_SWIZZLE_LINEAR ? LOG_TILE_BYTES
                         : shape->mode < MODE_64K_DEPTH       ? 12
                                                              : 16,
   };
   if (shape->log_samples > 3 || (shape->log_samples && shape->levels > 1) ||
       !find_swizzle(shape, layout))
      return false;
   find_extent(shape, layout->log_block_bytes, layout->log_block);

   unsigned tail = first_level_in_tail(shape, layout);
   for (unsigned i = tail; i < shape->levels; i++)
      place_in_tail(shape, tail_capacity(shape, layout) - 1 - (i - tail), &layout->levels[i]);

   uint64_t blocks = tail < shape->levels;
   for (unsigned i = tail; i-- > 0;) {
      amdsim_level *level = &layout->levels[i];
      level->offset = blocks << layout->log_block_bytes;
      level->pitch = padded_size(shape->width, i + layout->log_block[AXIS_X]);
      blocks += (uint64_t)level->pitch * padded_size(shape->height, i + layout->log_block[AXIS_Y]);
   }
   layout->slice_bytes = blocks << layout->log_block_bytes;
   return true;
}
