#include "amd/sim/surface.h"

#include "sim/host.h"

static const sim_tiling *
find_tiling(amdsim_tilings *tilings, const amdsim_shape *shape, const amdsim_layout *layout)
{
   sim_tiling *tiling = &tilings->tables[shape->mode % AMDSIM_TILED_MODES][shape->log_bytes]
                                        [shape->is_3d ? 4 : shape->log_samples];
   if (tiling->size_log2)
      return tiling;

   sim_tile_pattern pattern = {
      .width_log2 = (uint8_t)layout->log_block[AXIS_X],
      .height_log2 = (uint8_t)layout->log_block[AXIS_Y],
      .depth_log2 = (uint8_t)layout->log_block[AXIS_Z],
      .size_log2 = (uint8_t)layout->log_block_bytes,
   };
   for (unsigned bit = 0; bit < AMDSIM_SWIZZLE_BITS; bit++) {
      pattern.x[bit] = layout->flips[AXIS_X][bit];
      pattern.y[bit] = layout->flips[AXIS_Y][bit];
      pattern.z[bit] = layout->flips[AXIS_Z][bit];
   }
   for (unsigned bit = 0; bit < ARRAY_SIZE(pattern.sample); bit++)
      pattern.sample[bit] = layout->flips[AXIS_SAMPLE][bit];
   sim_tiling_init(tiling, &pattern);
   return tiling;
}

const char *
amdsim_find_surface(amdsim_tilings *tilings, const sim_vm *vm, unsigned access,
                    const amdsim_image *image, sim_surface *surface)
{
   uint32_t texels = sim_format_is_compressed(&image->format) ? SIM_BLOCK_SIZE : 1;
   amdsim_shape shape = {
      .mode = image->mode,
      .log_bytes = util_log2(image->format.size),
      .log_samples = image->log_samples,
      .levels = image->levels,
      .is_3d = image->is_3d,
      .width = DIV_ROUND_UP(image->width, texels),
      .height = DIV_ROUND_UP(image->height, texels),
   };
   /* Texels of three words are laid out as single words are, and only in rows. */
   bool in_thirds = !util_is_power_of_two(image->format.size);
   if (in_thirds) {
      shape.log_bytes = 2;
      shape.width *= 3;
   }
   amdsim_layout layout;
   if ((in_thirds && (shape.mode != AMDSIM_SWIZZLE_LINEAR || shape.levels > 1)) ||
       (shape.is_3d && shape.log_samples) || !amdsim_lay_out(&shape, &layout))
      return "has a swizzle mode that is not simulated for its format, type and samples";

   const char *why;
   uint64_t address = sim_address(image->address);
   uint32_t pattern_xor = sim_bits((uint32_t)address, 0, layout.log_block_bytes);
   address -= pattern_xor;
   const sim_mapping *mapping = sim_vm_find(vm, address, access, &why);
   if (!mapping)
      return why;

   surface->data = mapping->data + (address - mapping->address);
   surface->size = mapping->size - (address - mapping->address);
   surface->format = image->format;
   surface->samples = 1u << image->log_samples;
   const sim_tiling *tiling =
      shape.mode == AMDSIM_SWIZZLE_LINEAR ? NULL : find_tiling(tilings, &shape, &layout);
   for (unsigned i = 0; i < image->levels; i++) {
      const amdsim_level *level = &layout.levels[i];
      surface->levels[i] = (sim_level){
         .width = MAX2(image->width >> i, 1),
         .height = MAX2(image->height >> i, 1),
         .depth = MAX2(image->depth >> i, 1),
         .tiling = tiling,
         .offset = level->offset,
         .row_pitch = (uint64_t)level->pitch << layout.log_block_bytes,
         .layer_pitch = layout.slice_bytes,
         .x0 = (int32_t)level->tail_x,
         .y0 = (int32_t)level->tail_y,
         .pattern_xor = pattern_xor,
      };
   }
   return NULL;
}
