/* Resources and their memory. Buffers are always mapped, and textures never. */
#include <stdlib.h>

#include "gallium/drivers/tepui/tgal_private.h"

/* Up to this size a buffer is a block of a heap, and cheap enough to copy when it is renamed. */
#define MAX_SMALL_BUFFER ((uint32_t)64 << 10)
#define CUBE_FACES 6

void
tgal_memory_release(tgal_screen *screen, tgal_memory *memory)
{
   if (!memory || atomic_fetch_sub(&memory->references, 1) != 1)
      return;
   hal_bo_destroy(screen->device, memory->bo);
   hal_block_destroy(screen->device, &memory->block);
   free(memory);
}

static tgal_memory *
new_memory(util_error *error)
{
   tgal_memory *memory = calloc(1, sizeof(*memory));
   if (memory)
      memory->references = 1;
   else
      tgal_out_of_memory(error);
   return memory;
}

static tgal_memory *
create_own_memory(tgal_screen *screen, uint64_t size, uint32_t flags, util_error *error)
{
   flags |= screen->options.zero_memory ? HAL_MEMORY_ZEROED : 0;
   tgal_memory *memory = new_memory(error);
   if (!memory || !(memory->bo = hal_bo_create(screen->device, size, flags, error)) ||
       ((flags & HAL_MEMORY_MAPPABLE) && !hal_bo_map(screen->device, memory->bo, error))) {
      tgal_memory_release(screen, memory);
      return NULL;
   }
   memory->address = memory->bo->address;
   memory->map = memory->bo->map;
   return memory;
}

tgal_memory *
tgal_buffer_memory_create(tgal_screen *screen, uint32_t size, util_error *error)
{
   if (size > MAX_SMALL_BUFFER)
      return create_own_memory(screen, size, HAL_MEMORY_MAPPABLE, error);

   tgal_memory *memory = new_memory(error);
   if (!memory || !hal_block_create(screen->device, HAL_HEAP_UPLOAD, size, &memory->block, error)) {
      free(memory);
      return NULL;
   }
   memory->address = memory->block.address;
   memory->map = memory->block.map;
   if (screen->options.zero_memory)
      memset(memory->map, 0, size);
   return memory;
}

static tgal_memory *
create_image(tgal_screen *screen, const pipe_resource_info *info, hal_image *image,
             util_error *error)
{
   hal_image_shape shape = {
      .size = {info->width, info->height, 1},
      .levels = info->levels,
      .layers = info->target == PIPE_TEXTURE_CUBE ? CUBE_FACES : 1,
      .samples = info->samples,
      .format = info->format,
      .dimension = HAL_DIMENSION_2D,
   };
   const hal_gpu *gpu = &screen->device->gpu;
   if (!hal_image_init(gpu, &shape, image, error))
      return NULL;

   uint64_t slack = image->alignment > gpu->page_size ? image->alignment : 0;
   tgal_memory *memory = create_own_memory(screen, image->size + slack, HAL_MEMORY_LOCAL, error);
   if (memory)
      hal_image_bind(image, util_align(memory->address, image->alignment));
   return memory;
}

pipe_resource *
tgal_resource_create(pipe_screen *base, const pipe_resource_info *info, util_error *error)
{
   tgal_screen *screen = (tgal_screen *)base;
   tgal_resource *resource = calloc(1, sizeof(*resource));
   if (!resource) {
      tgal_out_of_memory(error);
      return NULL;
   }
   resource->base = (pipe_resource){.references = 1, .screen = base, .info = *info};
   resource->memory = info->target == PIPE_BUFFER
                         ? tgal_buffer_memory_create(screen, info->width, error)
                         : create_image(screen, info, &resource->image, error);
   if (resource->memory)
      return &resource->base;
   free(resource);
   return NULL;
}

void
tgal_resource_destroy(pipe_resource *resource)
{
   tgal_memory_release((tgal_screen *)resource->screen, tgal_resource_of(resource)->memory);
   free(resource);
}
