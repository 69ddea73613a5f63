/* Converts between the elements of typed buffers and the values that shaders see. */
#pragma once

#include "util/macros.h"

typedef enum sim_number {
   SIM_UNORM,
   SIM_SNORM,
   SIM_USCALED,
   SIM_SSCALED,
   SIM_UINT,
   SIM_SINT,
   SIM_FLOAT
} sim_number;

typedef struct sim_format {
   uint8_t bits[4]; /* of each component, from the lowest bits up; 0 if it is absent */
   uint8_t size;    /* in bytes */
   sim_number number;
} sim_format;

/* Components are floats or integers of 32 bits. Absent ones read as (0, 0, 0, 1). */
void sim_format_unpack(const sim_format *format, const uint32_t element[4], uint32_t components[4]);
void sim_format_pack(const sim_format *format, const uint32_t components[4], uint32_t element[4]);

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
