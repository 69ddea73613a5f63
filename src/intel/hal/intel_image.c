/* The layout of images, and the state that describes them to the samplers and the pixel units.
 *
 * The hardware works out where levels are. It is given their alignment, the pitch of rows, and the
 * rows from one layer to the next. Images are tiled, Y on Gen12 and Tile4 on Gen12.5, where those
 * with several samples need Tile64. One-dimensional colour is linear, with its levels end to end.
 */
#include "intel/hal/intel_graphics.h"

#define TILE_BYTES 128
#define TILE_ROWS 32
#define PAGE_BYTES 4096
#define TILE64_SIZE (64u << 10)
#define LINEAR_ALIGNMENT 128

#define SURFACE_ARRAY (1u << 28)
#define SURFACE_ALL_FACES 0x3fu
#define SURFACE_UNORM_PATH (1u << 31)
#define SURFACE_INTERLEAVED (1u << 6)
#define NO_MIP_TAIL 15u
#define FORMAT_R32_UINT 215u

#define DEPTH_WRITABLE (1u << 28)
#define DEPTH_FLOAT32 (1u << 24)
#define DEPTH_UNORM16 (5u << 24)

enum {
   TILING_LINEAR = 0,
   TILING_64 = 1,
   TILING_Y_OR_4 = 3,
};

/* In hal_surface::vendor. */
enum {
   LAYOUT_TILING,
   LAYOUT_ALIGN_X, /* of levels, in blocks */
   LAYOUT_ALIGN_Y,
   LAYOUT_LAYER_PITCH, /* in rows of blocks; for a linear 1D surface, in pixels */
};

typedef struct extent {
   uint32_t x, y;
} extent;

static bool
is_one_row(const hal_image_shape *shape)
{
   return shape->dimension == HAL_DIMENSION_1D && util_format_is_color(shape->format);
}

static extent
choose_alignment(const hal_gpu *gpu, const hal_image_shape *shape)
{
   if (shape->format & UTIL_FORMAT_STENCIL)
      return (extent){16, 8};
   if (shape->format & UTIL_FORMAT_DEPTH)
      return (extent){8, util_format_bytes(shape->format) == 2 ? 8 : 4};
   if (intel_is_dg2(gpu))
      return (extent){128 / util_format_bytes(shape->format), 4};
   return (extent){is_one_row(shape) ? 64 : util_format_is_compressed(shape->format) ? 4 : 16, 4};
}

/* In aligned blocks. Depth and stencil keep a pixel's four samples beside it, as a square. */
static extent
level_extent(const hal_surface *surface, uint32_t level)
{
   const hal_image_shape *shape = &surface->shape;
   uint32_t blocks[2];
   for (unsigned axis = 0; axis < 2; axis++) {
      uint32_t size = hal_level_size(shape, axis, level);
      if (shape->samples > 1 && !util_format_is_color(shape->format))
         size = 2 * (uint32_t)util_align(size, 2);
      blocks[axis] = (uint32_t)util_align(DIV_ROUND_UP(size, util_format_block_size(shape->format)),
                                          surface->vendor[LAYOUT_ALIGN_X + axis]);
   }
   return (extent){blocks[0], blocks[1]};
}

/* Level 1 is below level 0, and the others form a column to the right of level 1. */
static extent
level_origin(const hal_surface *surface, uint32_t level)
{
   extent origin = {level < 2 ? 0 : level_extent(surface, 1).x,
                    level ? level_extent(surface, 0).y : 0};
   for (uint32_t above = 2; above < level; above++)
      origin.y += level_extent(surface, above).y;
   return origin;
}

static extent
layer_extent(const hal_surface *surface)
{
   extent whole = {0};
   for (uint32_t level = 0; level < surface->shape.levels; level++) {
      extent origin = level_origin(surface, level), size = level_extent(surface, level);
      whole = (extent){MAX2(whole.x, origin.x + size.x), MAX2(whole.y, origin.y + size.y)};
   }
   return whole;
}

/* The sampler may read a little beyond the last row. */
static void
lay_out_linear(hal_surface *surface)
{
   const hal_image_shape *shape = &surface->shape;
   uint32_t width = 0, bytes = util_format_bytes(shape->format);
   for (uint32_t level = 0; level < shape->levels; level++)
      width += level_extent(surface, level).x;
   uint32_t rows = is_one_row(shape) ? shape->layers : level_extent(surface, 0).y;
   surface->row_pitch = is_one_row(shape)
                           ? width * bytes
                           : (uint32_t)util_align((uint64_t)width * bytes, LINEAR_ALIGNMENT);
   surface->vendor[LAYOUT_LAYER_PITCH] = is_one_row(shape) ? width : rows;
   surface->size = (uint64_t)surface->row_pitch * rows + LINEAR_ALIGNMENT;
   surface->alignment = LINEAR_ALIGNMENT;
}

/* The bytes and rows of a Tile64. One of colour holds four samples of each of its pixels. */
static extent
large_tile(const hal_image_shape *shape)
{
   uint32_t bytes = util_format_bytes(shape->format);
   uint32_t width = bytes == 1 ? 256 : bytes <= 4 ? 512 : 1024;
   uint32_t shrink = util_format_is_color(shape->format) ? 2 : 1;
   return (extent){width / shrink, TILE64_SIZE / width / shrink};
}

void
intel_lay_out_surface(const hal_gpu *gpu, hal_surface *surface)
{
   const hal_image_shape *shape = &surface->shape;
   assert(shape->samples == 1 || shape->samples == 4);
   extent alignment = choose_alignment(gpu, shape);
   surface->vendor[LAYOUT_ALIGN_X] = alignment.x;
   surface->vendor[LAYOUT_ALIGN_Y] = alignment.y;
   if (shape->linear || is_one_row(shape)) {
      surface->vendor[LAYOUT_TILING] = TILING_LINEAR;
      lay_out_linear(surface);
      return;
   }

   bool large = intel_is_dg2(gpu) && shape->samples > 1;
   extent tile = large ? large_tile(shape) : (extent){TILE_BYTES, TILE_ROWS};
   extent layer = layer_extent(surface);
   if (large || shape->dimension == HAL_DIMENSION_3D)
      layer.y = (uint32_t)util_align(layer.y, tile.y);
   uint64_t planes = hal_level_layers(shape, 0);
   if (!large && util_format_is_color(shape->format))
      planes *= shape->samples;

   uint32_t columns = DIV_ROUND_UP(layer.x * util_format_bytes(shape->format), tile.x);
   surface->vendor[LAYOUT_TILING] = large ? TILING_64 : TILING_Y_OR_4;
   surface->vendor[LAYOUT_LAYER_PITCH] = layer.y;
   surface->row_pitch = columns * tile.x;
   surface->alignment = large ? TILE64_SIZE : PAGE_BYTES;
   surface->size = columns * DIV_ROUND_UP(planes * layer.y, tile.y) * surface->alignment;
}

void
intel_expose_blocks(const hal_gpu *gpu, const hal_surface *surface, uint32_t level, uint32_t layer,
                    hal_surface *out, uint32_t origin[2])
{
   extent start = level_origin(surface, level);
   uint64_t row = start.y + (uint64_t)layer * surface->vendor[LAYOUT_LAYER_PITCH];
   origin[0] = start.x;
   origin[1] = row % TILE_ROWS;
   out->address = surface->address + (row - origin[1]) * surface->row_pitch;
   out->shape.size[0] += origin[0];
   out->shape.size[1] += origin[1];
}

/* Gen12.5 counts the width in bytes. Tile64 and Gen12's 1D surfaces have alignments of their own.
 */
static uint32_t
alignment_fields(const hal_gpu *gpu, const hal_surface *surface)
{
   uint32_t width = surface->vendor[LAYOUT_ALIGN_X], height = surface->vendor[LAYOUT_ALIGN_Y];
   if (surface->vendor[LAYOUT_TILING] == TILING_64)
      return 1u << 16 | 3u << 14;
   uint32_t code = intel_is_dg2(gpu)
                      ? util_log2(width * util_format_bytes(surface->shape.format) / 16)
                   : is_one_row(&surface->shape) ? 1
                                                 : util_log2(width / 2);
   return util_log2(height / 2) << 16 | code << 14;
}

static uint32_t
channel_selects(const hal_view *view, bool exchanged)
{
   static const uint8_t codes[] = {
      [HAL_SWIZZLE_X] = 4, [HAL_SWIZZLE_Y] = 5,    [HAL_SWIZZLE_Z] = 6,
      [HAL_SWIZZLE_W] = 7, [HAL_SWIZZLE_ZERO] = 0, [HAL_SWIZZLE_ONE] = 1};
   uint32_t selects = 0;
   for (unsigned i = 0; i < 4; i++) {
      unsigned swizzle = view->swizzle[i];
      if (exchanged && (swizzle == HAL_SWIZZLE_X || swizzle == HAL_SWIZZLE_Z))
         swizzle = HAL_SWIZZLE_Z - swizzle;
      selects |= (uint32_t)codes[swizzle] << (25 - 3 * i);
   }
   return selects;
}

/* The surface types are numbered as hal_dimension is. `levels` is the field for them. */
static void
write_surface(const hal_gpu *gpu, const hal_view *view, uint32_t type, uint32_t levels, void *out)
{
   const hal_surface *surface = &view->surface;
   const hal_image_shape *shape = &surface->shape;
   bool exchanged = intel_surface_format(view->format) == INTEL_NO_FORMAT;
   uint32_t format = intel_surface_format(view->format ^ (exchanged ? UTIL_FORMAT_BGR : 0));
   bool is_3d = type == HAL_DIMENSION_3D;
   uint32_t layers = view->dimension == HAL_DIMENSION_3D
                        ? hal_level_layers(shape, view->first_level)
                        : view->layers / (type == HAL_DIMENSION_CUBE ? 6 : 1);
   bool interleaved = shape->samples > 1 && !util_format_is_color(shape->format);

   const uint32_t words[INTEL_SURFACE_WORDS] = {
      [0] = type << 29 | (view->arrayed && !is_3d ? SURFACE_ARRAY : 0) | format << 18 |
            alignment_fields(gpu, surface) | surface->vendor[LAYOUT_TILING] << 12 |
            SURFACE_ALL_FACES,
      [1] = (util_format_is_integer(view->format) ? 0 : SURFACE_UNORM_PATH) |
            intel_mocs(gpu) << 24 | surface->vendor[LAYOUT_LAYER_PITCH] / 4,
      [2] = (shape->size[1] - 1) << 16 | (shape->size[0] - 1),
      [3] = ((is_3d ? shape->size[2] : layers) - 1) << 21 |
            (is_one_row(shape) ? 0 : surface->row_pitch - 1),
      [4] = view->first_layer << 18 | (layers - 1) << 7 | (interleaved ? SURFACE_INTERLEAVED : 0) |
            util_log2(shape->samples) << 3,
      [5] = (intel_is_dg2(gpu) ? INTEL_SURFACE_L1_WRITE_BACK : 0) | NO_MIP_TAIL << 8 | levels,
      [7] = channel_selects(view, exchanged),
      [8] = (uint32_t)surface->address,
      [9] = (uint32_t)(surface->address >> 32),
      [INTEL_DESCRIPTOR_SIZE_WORD] = shape->samples,
   };
   memcpy(out, words, sizeof(words));
}

void
intel_write_sampled_descriptor(const hal_gpu *gpu, const hal_view *view, void *out)
{
   write_surface(gpu, view, view->dimension, view->first_level << 4 | (view->levels - 1), out);
}

void
intel_write_storage_descriptor(const hal_gpu *gpu, const hal_view *view, void *out)
{
   hal_view faces = *view;
   if (view->dimension == HAL_DIMENSION_CUBE) {
      faces.dimension = HAL_DIMENSION_2D;
      faces.arrayed = true;
   }
   write_surface(gpu, &faces, faces.dimension, view->first_level << 4, out);
}

void
intel_write_target_surface(const hal_gpu *gpu, const hal_pass *pass, const hal_view *view,
                           void *out)
{
   if (view->format) {
      write_surface(gpu, view, view->surface.shape.dimension, view->first_level, out);
      return;
   }
   uint32_t last_x = (uint32_t)pass->area.x + MAX2(pass->area.width, 1) - 1;
   uint32_t last_y = (uint32_t)pass->area.y + MAX2(pass->area.height, 1) - 1;
   uint32_t last_layer = MAX2(pass->layers, 1) - 1;
   const uint32_t words[INTEL_SURFACE_WORDS] = {
      INTEL_SURFACE_NULL << 29 | (last_layer ? SURFACE_ARRAY : 0) | FORMAT_R32_UINT << 18 |
         TILING_Y_OR_4 << 12,
      intel_mocs(gpu) << 24,
      last_y << 16 | last_x,
      last_layer << 21,
      last_layer << 7,
   };
   memcpy(out, words, sizeof(words));
}

/* What the two buffers' commands have in common. */
static void
describe_buffer(const hal_gpu *gpu, const hal_view *view, uint32_t *words)
{
   const hal_surface *surface = &view->surface;
   words[1] |= (uint32_t)HAL_DIMENSION_2D << 29 | DEPTH_WRITABLE | (surface->row_pitch - 1);
   words[2] = (uint32_t)surface->address;
   words[3] = (uint32_t)(surface->address >> 32);
   words[4] = (surface->shape.size[1] - 1) << 17 | (surface->shape.size[0] - 1) << 1;
   words[5] |= (view->layers - 1) << 20 | view->first_layer << 8;
   words[6] = intel_is_dg2(gpu) ? surface->vendor[LAYOUT_TILING] << 30 | NO_MIP_TAIL << 26 : 0;
   words[7] =
      (view->layers - 1) << 21 | view->first_level << 16 | surface->vendor[LAYOUT_LAYER_PITCH] / 4;
}

/* The depth buffer's command gives the size and layers even if there is only stencil. */
void
intel_cmd_depth_buffers(hal_cmd *cmd, const hal_view *depth, const hal_view *stencil)
{
   const hal_gpu *gpu = &cmd->device->gpu;
   uint32_t first[10] = {DEPTH_BUFFER, [5] = intel_mocs(gpu)};
   uint32_t second[8] = {STENCIL_BUFFER, [5] = intel_mocs(gpu)};
   if (stencil->format)
      describe_buffer(gpu, stencil, second);
   else
      second[1] = INTEL_SURFACE_NULL << 29;

   if (depth->format) {
      first[1] = util_format_bytes(depth->format) == 2 ? DEPTH_UNORM16 : DEPTH_FLOAT32;
      describe_buffer(gpu, depth, first);
      second[5] |= (depth->layers - 1) << 20;
   } else {
      first[1] = (second[1] & 7u << 29) | DEPTH_FLOAT32;
      first[4] = second[4];
      first[5] = second[5];
      first[7] = second[7] & ~UINT32_C(0xffff);
   }
   intel_emit_command(cmd, first, intel_is_dg2(gpu) ? 10 : 8);
   intel_emit_command(cmd, second, ARRAY_SIZE(second));
   intel_emit(cmd, HIER_DEPTH_BUFFER, intel_mocs(gpu) << 25, 0, 0, 0);
   intel_emit(cmd, CLEAR_PARAMS, 0, 0);
   intel_cmd_post_sync(cmd); /* Wa_1408224581 */
}
