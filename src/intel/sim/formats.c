/* The numbers of surface formats, which vertex elements use too. */
#include "intel/sim/image.h"

typedef enum channel_order {
   RGBA,
   BGRA,
   RGBX,
   BGRX,
   ABGR,
   ALPHA,
   LUMINANCE,
} channel_order;

/* A run of consecutive ids with one layout. `numbers` has a letter for each id, or a dash for one
 * that is something else.
 */
typedef struct format_run {
   uint16_t first_id;
   uint8_t bits[4];
   const char *numbers;
   channel_order order;
   sim_encoding encoding;
} format_run;

static const char letters[] = {
   [SIM_UNORM] = 'n', [SIM_SNORM] = 'N', [SIM_USCALED] = 's', [SIM_SSCALED] = 'S',
   [SIM_UINT] = 'i',  [SIM_SINT] = 'I',  [SIM_FLOAT] = 'f',   [SIM_SRGB] = 'g',
};

static const format_run runs[] = {
   {0x000, {32, 32, 32, 32}, "fIi"},
   {0x006, {32, 32, 32, 32}, "f", RGBX},
   {0x040, {32, 32, 32}, "fIi"},
   {0x080, {16, 16, 16, 16}, "nNIif--------------Ss"},
   {0x085, {32, 32}, "fIi"},
   {0x08e, {16, 16, 16, 16}, "nf", RGBX},
   {0x0c0, {8, 8, 8, 8}, "ng", BGRA},
   {0x0c2, {10, 10, 10, 2}, "n-i"},
   {0x0c7, {8, 8, 8, 8}, "ngNIi"},
   {0x0cc, {16, 16}, "nNIif"},
   {0x0d1, {10, 10, 10, 2}, "n", BGRA},
   {0x0d3, {11, 11, 10}, "f"},
   {0x0d6, {32}, "Iif"},
   {0x0d9, {24}, "n"},
   {0x0e9, {8, 8, 8, 8}, "ng", BGRX},
   {0x0eb, {8, 8, 8, 8}, "ng", RGBX},
   {0x0ed, {9, 9, 9, 5}, "f", RGBX, SIM_SHARED_EXPONENT},
   {0x0f4, {8, 8, 8, 8}, "Ss"},
   {0x0f6, {16, 16}, "Ss"},
   {0x100, {5, 6, 5}, "n", BGRA},
   {0x102, {5, 5, 5, 1}, "n", BGRA},
   {0x104, {4, 4, 4, 4}, "n", BGRA},
   {0x106, {8, 8}, "nNIi"},
   {0x10a, {16}, "nNIif"},
   {0x11a, {5, 5, 5, 1}, "n", BGRX},
   {0x11c, {8, 8}, "Ss"},
   {0x11e, {16}, "Ss"},
   {0x124, {1, 5, 5, 5}, "n", ABGR},
   {0x125, {4, 4, 4, 4}, "n", ABGR},
   {0x140, {8}, "nNIi-----Ss"},
   {0x144, {8}, "n", ALPHA},
   {0x146, {8}, "n-----g", LUMINANCE},
   {0x180, {0}, "g----------------n", RGBX, SIM_BC1},
   {0x186, {0}, "n----g", RGBA, SIM_BC1},
   {0x187, {0}, "n----g", RGBA, SIM_BC2},
   {0x188, {0}, "n----g", RGBA, SIM_BC3},
   {0x189, {0}, "n---------------N", RGBA, SIM_BC4},
   {0x18a, {0}, "n---------------N", RGBA, SIM_BC5},
   {0x193, {8, 8, 8}, "nNSs-----------------g"},
   {0x19b, {16, 16, 16}, "fnNSs"},
   {0x1a1, {0}, "f", RGBA, SIM_BC6_SIGNED},
   {0x1a2, {0}, "ng", RGBA, SIM_BC7},
   {0x1a4, {0}, "f", RGBA, SIM_BC6_UNSIGNED},
   {0x1b0, {16, 16, 16}, "iI"},
   {0x1b3, {10, 10, 10, 2}, "NsSI"},
   {0x1b7, {10, 10, 10, 2}, "NsSiI", BGRA},
   {0x1c8, {8, 8, 8}, "iI"},
};

static uint8_t
element_size(const format_run *run)
{
   if (run->encoding >= SIM_BC1)
      return run->encoding == SIM_BC1 || run->encoding == SIM_BC4 ? 8 : 16;
   if (run->bits[0] == 24)
      return 4;
   return (uint8_t)((run->bits[0] + run->bits[1] + run->bits[2] + run->bits[3]) / 8);
}

bool
intelsim_find_format(uint32_t id, intelsim_format *format)
{
   static const sim_swizzle orders[][4] = {
      [RGBA] = {SIM_SWIZZLE_X, SIM_SWIZZLE_Y, SIM_SWIZZLE_Z, SIM_SWIZZLE_W},
      [BGRA] = {SIM_SWIZZLE_Z, SIM_SWIZZLE_Y, SIM_SWIZZLE_X, SIM_SWIZZLE_W},
      [RGBX] = {SIM_SWIZZLE_X, SIM_SWIZZLE_Y, SIM_SWIZZLE_Z, SIM_SWIZZLE_ONE},
      [BGRX] = {SIM_SWIZZLE_Z, SIM_SWIZZLE_Y, SIM_SWIZZLE_X, SIM_SWIZZLE_ONE},
      [ABGR] = {SIM_SWIZZLE_W, SIM_SWIZZLE_Z, SIM_SWIZZLE_Y, SIM_SWIZZLE_X},
      [LUMINANCE] = {SIM_SWIZZLE_X, SIM_SWIZZLE_X, SIM_SWIZZLE_X, SIM_SWIZZLE_ONE},
      [ALPHA] = {SIM_SWIZZLE_ZERO, SIM_SWIZZLE_ZERO, SIM_SWIZZLE_ZERO, SIM_SWIZZLE_X},
   };
   for (const format_run *run = runs; run < runs + ARRAY_SIZE(runs) && run->first_id <= id; run++) {
      if (id - run->first_id >= strlen(run->numbers) || run->numbers[id - run->first_id] == '-')
         continue;
      const char *letter = memchr(letters, run->numbers[id - run->first_id], sizeof(letters));
      format->format = (sim_format){.size = element_size(run),
                                    .number = (sim_number)(letter - letters),
                                    .encoding = run->encoding};
      memcpy(format->format.bits, run->bits, sizeof(run->bits));
      memcpy(format->order, orders[run->order], sizeof(format->order));
      return true;
   }
   return false;
}
