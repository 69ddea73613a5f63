#include "compiler/compiler_pack.h"

/* The image follows. */
typedef struct packed_binary {
   compiler_shader_info info;
   uint64_t image_size;
} packed_binary;

const uint8_t *
compiler_pack(util_arena *arena, const compiler_binary *binaries, uint32_t count, size_t *size)
{
   *size = 0;
   for (uint32_t i = 0; i < count; i++)
      *size += sizeof(packed_binary) + binaries[i].image_size;

   uint8_t *data = util_alloc(arena, *size), *next = data;
   for (uint32_t i = 0; i < count; i++) {
      const packed_binary packed = {binaries[i].info, binaries[i].image_size};
      next = mempcpy(next, &packed, sizeof(packed));
      next = mempcpy(next, binaries[i].image, binaries[i].image_size);
   }
   return data;
}

bool
compiler_unpack(const uint8_t *data, size_t size, compiler_binary *binaries, uint32_t count)
{
   for (uint32_t i = 0; i < count; i++) {
      packed_binary packed;
      if (size < sizeof(packed))
         return false;
      memcpy(&packed, data, sizeof(packed));
      if (packed.image_size > size - sizeof(packed))
         return false;
      binaries[i] =
         (compiler_binary){data + sizeof(packed), (uint32_t)packed.image_size, packed.info};
      data += sizeof(packed) + packed.image_size;
      size -= sizeof(packed) + packed.image_size;
   }
   return size == 0;
}
