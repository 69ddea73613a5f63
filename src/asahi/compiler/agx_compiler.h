/* The Apple G13 back end, and the interface between its code and the hardware layer. */
#pragma once

#include "compiler/compiler.h"

extern const compiler_target agx_target_g13;

#define AGX_CODE_ALIGNMENT 128

/* Shaders read buffers by address. Only robust code looks at the size. */
typedef struct agx_buffer_descriptor {
   uint64_t address;
   uint32_t size; /* in bytes */
   uint32_t reserved;
} agx_buffer_descriptor;

/* Of a sampled image, an input attachment or a uniform texel buffer. A texel buffer is a linear 2D
 * image with rows of AGX_TEXEL_BUFFER_WIDTH.
 */
typedef struct agx_image_descriptor {
   uint32_t texture[6]; /* the hardware's */
   uint16_t size[2];    /* width and height; together, a texel buffer's elements */
   uint16_t depth;      /* or layers, or cubes */
   uint8_t levels, samples;
} agx_image_descriptor;

#define AGX_TEXEL_BUFFER_WIDTH 16384

/* Atomics work on memory: texel (x, y) of a layer is in tile (x, y) >> tile_shifts, in Morton
 * order. A linear image has tiles of one texel. The writer of a multisampled image sees its samples
 * as a texel buffer.
 */
typedef struct agx_storage_descriptor {
   agx_image_descriptor image;
   uint32_t writer[6]; /* the hardware's, for the pixel back end */
   uint64_t address;
   uint32_t layer_stride; /* in pixels */
   uint32_t tiles_per_row;
   uint32_t tile_shifts[2];
} agx_storage_descriptor;

#define AGX_FIRST_HEAP_SAMPLER 28

/* A combined descriptor is an image's, then this. */
typedef struct agx_sampler_descriptor {
   uint16_t index;    /* AGX_FIRST_HEAP_SAMPLER plus its place in the sampler heap */
   uint16_t lod_bias; /* a half; the hardware's sampler has none */
   uint32_t reserved;
} agx_sampler_descriptor;

/* Stacks need no address, so that of shader_root is free to point at a storage descriptor for each
 * colour target, which a fragment shader uses if the target is spilled.
 */
#define AGX_ROOT_SPILLED_TARGETS offsetof(shader_root, scratch_address)

#define AGX_MAX_PUSHED_WORDS 104

/* In pushed_words: the low, and after it the high word of the address of compiler_binary.image plus
 * constant_data_offset.
 */
#define AGX_WORD_CONSTANT_DATA 254

#define AGX_NO_VARYING 0xff

/* In fs.slot_sizes: the varying that the rasteriser replaces with the point sprite's. */
#define AGX_SLOT_POINT_COORD SHADER_SLOT_POINT_SIZE

/* In the order in which a vertex shader's outputs are grouped. */
typedef enum agx_shading {
   AGX_SHADING_PERSPECTIVE,
   AGX_SHADING_FLAT,
   AGX_SHADING_LINEAR,
   AGX_SHADING_COUNT,
} agx_shading;

/* The fragment shader's other slots follow, in order. */
enum {
   AGX_COEFFICIENT_INVERSE_W,
   AGX_COEFFICIENT_Z,
   AGX_FIRST_COEFFICIENT,
};

/* Registers and uniforms are counted in 16-bit units. The main program starts the image. */
typedef struct agx_shader_info {
   uint16_t registers;
   uint16_t uniforms; /* all that are pushed, or that the preamble writes */

   /* The preamble, or "preshader". It has no stack. */
   uint16_t preamble_registers; /* 0 if there is none */
   uint32_t preamble_offset;

   /* Uniforms from first_literal on are pushed from the image. Both counts are multiples of 4. */
   uint16_t first_literal, num_literals;
   uint32_t literals_offset;
   uint32_t constant_data_offset;

   /* What stack_adjust asks for, in 32-bit words a lane. If it is not 0, the command needs the
    * program that hands out stacks.
    */
   uint32_t stack_words;

   /* Uniform units 2 * i and 2 * i + 1 are pushed from this word of shader_root. */
   uint32_t num_pushed_words;
   uint8_t pushed_words[AGX_MAX_PUSHED_WORDS];

   /* Sampler state 0 must hold a sampler for fetches, and the sampler heap must be bound. */
   bool fetches_texels, samples;

   union {
      struct {
         /* Words: the position, the varyings, the point size, the layer, the clip distances. */
         uint8_t num_outputs;
         uint8_t num_varyings[AGX_SHADING_COUNT];
         uint8_t slot_outputs[SHADER_SLOT_COUNT]; /* a varying's first word, or AGX_NO_VARYING */
         uint8_t num_clip_distances;
         bool writes_point_size, writes_layer;
      } vs;
      struct {
         uint8_t slot_sizes[SHADER_SLOT_COUNT]; /* in coefficient registers; 0 if it is not read */
         uint8_t slot_shading[SHADER_SLOT_COUNT]; /* agx_shading */
         bool iterates, reads_z;
         bool tests_in_shader; /* it starts the depth and stencil tests itself */
         bool writes_depth, writes_memory, writes_tile;
         bool is_translucent; /* what lies under a fragment may still show */
         bool needs_quads;    /* two triangles may not share one */
      } fs;
   };
} agx_shader_info;

static_assert(sizeof(agx_shader_info) <= sizeof(((compiler_shader_info *)0)->vendor),
              "it is stored in compiler_shader_info");

static inline agx_shader_info
agx_get_shader_info(const compiler_shader_info *info)
{
   agx_shader_info agx;
   memcpy(&agx, info->vendor, sizeof(agx));
   return agx;
}
