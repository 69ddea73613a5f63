/* Image layouts, and the descriptors that the texture unit and the pixel back end read. */
#pragma once

#include "asahi/hal/agx_device.h"
#include "asahi/isa/agx_isa.h"

#define AGX_DESCRIPTOR_WORDS 6

/* A level is rows of tiles, each in Morton order. A linear one has tiles of one pixel. */
typedef struct agx_level {
   uint64_t offset; /* within a layer */
   uint32_t tiles_per_row;
   uint8_t tile_shifts[2]; /* of its width and height, in pixels or blocks */
} agx_level;

void agx_lay_out_surface(const hal_gpu *gpu, hal_surface *surface);
agx_level agx_find_level(const hal_surface *surface, uint32_t level);
void agx_expose_blocks(const hal_gpu *gpu, const hal_surface *surface, uint32_t level,
                       uint32_t layer, hal_surface *out, uint32_t origin[2]);

void agx_write_sampled_descriptor(const hal_gpu *gpu, const hal_view *view, void *out);
void agx_write_storage_descriptor(const hal_gpu *gpu, const hal_view *view, void *out);

/* The hardware's part of those, for the programs that load and store tiles. */
void agx_pack_texture(const hal_view *view, uint32_t words[AGX_DESCRIPTOR_WORDS]);
void agx_pack_writer(const hal_view *view, uint32_t words[AGX_DESCRIPTOR_WORDS]);
agx_dim agx_view_dimension(const hal_view *view);
