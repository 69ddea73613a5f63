/* Converts between the elements of images and typed buffers and the values that shaders see. */
#pragma once

#include "util/macros.h"

typedef enum sim_number {
   SIM_UNORM,
   SIM_SNORM,
   SIM_USCALED,
   SIM_SSCALED,
   SIM_UINT,
   SIM_SINT,
   SIM_FLOAT, /* of 32 or 16 bits, or of 11 or 10 without a sign */
   SIM_SRGB,  /* 8-bit; component 3 is SIM_UNORM */
} sim_number;

/* The block formats take `size` (of a block) and `number`, but no `bits`. BC4 and BC5 may be
 * SIM_SNORM; BC1, BC2, BC3 and BC7 may be SIM_SRGB; BC6 is SIM_FLOAT.
 */
typedef enum sim_encoding {
   SIM_PLAIN,
   SIM_SHARED_EXPONENT, /* bits {9, 9, 9, 5}, SIM_FLOAT */
   SIM_BC1,
   SIM_BC2,
   SIM_BC3,
   SIM_BC4,
   SIM_BC5,
   SIM_BC6_UNSIGNED,
   SIM_BC6_SIGNED,
   SIM_BC7,
} sim_encoding;

#define SIM_BLOCK_SIZE 4 /* texels on each side of a compressed block */

typedef struct sim_format {
   uint8_t bits[4]; /* of each component, from the lowest bits up; 0 if it is absent */
   uint8_t size;    /* in bytes */
   sim_number number;
   sim_encoding encoding;
} sim_format;

/* Components are floats or integers of 32 bits. Absent ones read as (0, 0, 0, 1). These two take
 * no block formats.
 */
void sim_format_unpack(const sim_format *format, const uint32_t element[4], uint32_t components[4]);
void sim_format_pack(const sim_format *format, const uint32_t components[4], uint32_t element[4]);

/* One component of a plain format, in the low `bits` bits. Packing may set the bits above. */
uint32_t sim_unpack_component(uint32_t raw, unsigned bits, sim_number number);
uint32_t sim_pack_component(uint32_t value, unsigned bits, sim_number number);

static inline sim_number
sim_component_number(const sim_format *format, unsigned component)
{
   return format->number == SIM_SRGB && component == 3 ? SIM_UNORM : format->number;
}

static inline bool
sim_format_is_compressed(const sim_format *format)
{
   return format->encoding >= SIM_BC1;
}

static inline bool
sim_format_is_integer(const sim_format *format)
{
   return format->number == SIM_UINT || format->number == SIM_SINT;
}

static inline uint32_t
sim_format_one(const sim_format *format)
{
   return sim_format_is_integer(format) ? 1 : util_float_bits(1.0f);
}
