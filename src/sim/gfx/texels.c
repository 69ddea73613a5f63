#include "sim/gfx/texels.h"

#include "sim/gfx/quad.h"
#include "sim/srgb.h"

/* Up to this width, a product in single precision rounds to the right code. */
#define MAX_VECTOR_BITS 16

static ALWAYS_INLINE void
read_sized(uint8_t *const *elements, unsigned size, unsigned quads, sim_texels *packed)
{
   for (unsigned lane = 0; lane < 4 * quads; lane++) {
      uint32_t words[4] = {0};
      if (elements[lane])
         memcpy(words, elements[lane], size);
      for (unsigned i = 0; 4 * i < size; i++)
         packed->channels[i][lane] = words[i];
   }
}

void
sim_texels_read(uint8_t *const *elements, unsigned size, unsigned quads, sim_texels *packed)
{
   switch (size) {
   case 1: read_sized(elements, 1, quads, packed); break;
   case 2: read_sized(elements, 2, quads, packed); break;
   case 4: read_sized(elements, 4, quads, packed); break;
   case 8: read_sized(elements, 8, quads, packed); break;
   case 16: read_sized(elements, 16, quads, packed); break;
   default: read_sized(elements, MIN2(size, 16), quads, packed); break;
   }
}

static ALWAYS_INLINE void
write_sized(uint8_t *const *elements, unsigned size, unsigned quads, const sim_texels *packed)
{
   for (unsigned lane = 0; lane < 4 * quads; lane++) {
      uint32_t words[4];
      for (unsigned i = 0; 4 * i < size; i++)
         words[i] = packed->channels[i][lane];
      if (elements[lane])
         memcpy(elements[lane], words, size);
   }
}

void
sim_texels_write(uint8_t *const *elements, unsigned size, unsigned quads, const sim_texels *packed)
{
   switch (size) {
   case 1: write_sized(elements, 1, quads, packed); break;
   case 2: write_sized(elements, 2, quads, packed); break;
   case 4: write_sized(elements, 4, quads, packed); break;
   case 8: write_sized(elements, 8, quads, packed); break;
   case 16: write_sized(elements, 16, quads, packed); break;
   default: write_sized(elements, MIN2(size, 16), quads, packed); break;
   }
}

static bool
is_raw_word(unsigned bits, sim_number number)
{
   return bits == 32 && (number == SIM_FLOAT || number == SIM_UINT || number == SIM_SINT);
}

static void
unpack_component(const uint32_t *words, unsigned shift, unsigned bits, sim_number number,
                 unsigned quads, uint32_t *values)
{
   uint32_t mask = (uint32_t)util_mask(bits);
   if (number == SIM_UNORM && bits < 32) {
      for (unsigned q = 0; q < quads; q++) {
         quad_word raw = (quad_word)quad_load(words, q) >> shift & mask;
         quad_store(values, q, quad_to_float((quad_int)raw) / (float)mask);
      }
   } else if (number == SIM_UINT || is_raw_word(bits, number)) {
      for (unsigned q = 0; q < quads; q++)
         quad_store(values, q, (quad_float)((quad_word)quad_load(words, q) >> shift & mask));
   } else if (number == SIM_SRGB) {
      const sim_srgb *tables = sim_srgb_tables();
      for (unsigned lane = 0; lane < 4 * quads; lane++)
         values[lane] = util_float_bits(tables->linear[words[lane] >> shift & 0xff]);
   } else {
      for (unsigned lane = 0; lane < 4 * quads; lane++)
         values[lane] = sim_unpack_component(words[lane] >> shift & mask, bits, number);
   }
}

void
sim_texels_unpack(const sim_format *format, const sim_texels *packed, unsigned quads,
                  sim_texels *components)
{
   if (format->encoding == SIM_SHARED_EXPONENT) {
      for (unsigned lane = 0; lane < 4 * quads; lane++) {
         uint32_t element[4] = {packed->channels[0][lane]}, values[4];
         sim_format_unpack(format, element, values);
         for (unsigned i = 0; i < 4; i++)
            components->channels[i][lane] = values[i];
      }
      return;
   }

   for (unsigned i = 0, at = 0; i < 4; at += format->bits[i++]) {
      if (format->bits[i]) {
         unpack_component(packed->channels[at / 32], at % 32, format->bits[i],
                          sim_component_number(format, i), quads, components->channels[i]);
      } else {
         quad_int absent = quad_splat_int(i == 3 ? (int32_t)sim_format_one(format) : 0);
         for (unsigned q = 0; q < quads; q++)
            quad_store(components->channels[i], q, (quad_float)absent);
      }
   }
}

static void
pack_component(const uint32_t *values, unsigned shift, unsigned bits, sim_number number,
               unsigned quads, uint32_t *words)
{
   uint32_t mask = (uint32_t)util_mask(bits);
   if (number == SIM_UNORM && bits <= MAX_VECTOR_BITS) {
      for (unsigned q = 0; q < quads; q++) {
         quad_int raw = quad_round_even(quad_clamp(quad_load(values, q), 0, 1) * (float)mask);
         quad_store(words, q,
                    (quad_float)((quad_word)quad_load(words, q) | (quad_word)raw << shift));
      }
   } else if (is_raw_word(bits, number)) {
      memcpy(words, values, quads * sizeof(quad_word));
   } else if (number == SIM_UINT) {
      for (unsigned lane = 0; lane < 4 * quads; lane++)
         words[lane] |= MIN2(values[lane], mask) << shift;
   } else if (number == SIM_SRGB) {
      const sim_srgb *tables = sim_srgb_tables();
      for (unsigned lane = 0; lane < 4 * quads; lane++)
         words[lane] |= sim_srgb_encode(tables, util_bits_float(values[lane])) << shift;
   } else {
      for (unsigned lane = 0; lane < 4 * quads; lane++)
         words[lane] |= (sim_pack_component(values[lane], bits, number) & mask) << shift;
   }
}

void
sim_texels_pack(const sim_format *format, const uint32_t *const components[4], unsigned quads,
                sim_texels *packed)
{
   if (format->encoding == SIM_SHARED_EXPONENT) {
      for (unsigned lane = 0; lane < 4 * quads; lane++) {
         uint32_t element[4], values[4];
         for (unsigned i = 0; i < 4; i++)
            values[i] = components[i] ? components[i][lane] : 0;
         sim_format_pack(format, values, element);
         packed->channels[0][lane] = element[0];
      }
      return;
   }

   for (unsigned i = 0; 4 * i < format->size; i++)
      memset(packed->channels[i], 0, quads * sizeof(quad_word));
   for (unsigned i = 0, at = 0; i < 4; at += format->bits[i++]) {
      if (format->bits[i] && components[i]) {
         pack_component(components[i], at % 32, format->bits[i], sim_component_number(format, i),
                        quads, packed->channels[at / 32]);
      }
   }
}
