/* Fetches from, and writes to, linear two-dimensional images, which is what texel buffers are.
 *
 * Of the operands, dst is the data (also of a write), src[0] the address of a descriptor heap,
 * src[1] the descriptor's offset in it or the number of a state register, and src[2] the first
 * coordinate. Any other kind of image or access is a fault.
 */
#include "asahi/sim/wave.h"
#include "sim/format.h"

enum {
   IN_STATE_REGISTER = 0,
   IN_HEAP = 3
};
enum {
   SWIZZLE_ONE = 4,
   SWIZZLE_ZERO = 5
};

#define DIMENSION_2D 2
#define WRAP_TO_BORDER 3

typedef struct descriptor {
   uint8_t bytes[AGXSIM_DESCRIPTOR_BYTES];
} descriptor;

typedef struct image {
   uint64_t address, stride;
   uint32_t width, height;
   sim_format format;
   uint8_t swizzle[4];
} image;

static uint64_t
field(const descriptor *words, unsigned low, unsigned width)
{
   uint64_t window;
   memcpy(&window, words->bytes + low / 8, sizeof(window));
   return window >> low % 8 & util_mask(width);
}

static void
expect_field(agxsim_wave *wave, const descriptor *words, unsigned low, unsigned width,
             uint64_t value)
{
   if (field(words, low, width) != value) {
      agxsim_fault(wave, "has a descriptor that is not a texel buffer's, in bits %u to %u", low,
                   low + width - 1);
   }
}

static sim_format
find_format(agxsim_wave *wave, const descriptor *words)
{
   static const struct {
      uint8_t code, bits[4];
   } layouts[] = {
      {0x00, {8}},
      {0x09, {16}},
      {0x0a, {8, 8}},
      {0x21, {32}},
      {0x23, {16, 16}},
      {0x25, {11, 11, 10}},
      {0x26, {10, 10, 10, 2}},
      {0x28, {8, 8, 8, 8}},
      {0x31, {32, 32}},
      {0x32, {16, 16, 16, 16}},
      {0x38, {32, 32, 32, 32}},
   };
   static const sim_number numbers[] = {SIM_UNORM, SIM_SNORM, SIM_UINT, SIM_SINT, SIM_FLOAT};
   unsigned code = (unsigned)field(words, 6, 7), type = (unsigned)field(words, 13, 3);
   for (size_t i = 0; i < ARRAY_SIZE(layouts) && type < ARRAY_SIZE(numbers); i++) {
      const uint8_t *bits = layouts[i].bits;
      bool is_float = numbers[type] == SIM_FLOAT;
      if (layouts[i].code == code && (is_float ? bits[0] > 10 : bits[0] != 11)) {
         return (sim_format){{bits[0], bits[1], bits[2], bits[3]},
                             (uint8_t)((bits[0] + bits[1] + bits[2] + bits[3]) / 8),
                             numbers[type]};
      }
   }
   agxsim_fault(wave, "has a descriptor with the unknown format 0x%02x of type %u", code, type);
}

/* The last eight bytes are the driver's own while bit 127 is clear. */
static image
read_texture(agxsim_wave *wave, const descriptor *words)
{
   expect_field(wave, words, 0, 6, DIMENSION_2D);
   expect_field(wave, words, 56, 10, 0);
   expect_field(wave, words, 102, 8, 0);
   image texture = {.address = field(words, 66, 36) << 4,
                    .stride = (field(words, 110, 18) + 1) << 4,
                    .width = (uint32_t)field(words, 28, 14) + 1,
                    .height = (uint32_t)field(words, 42, 14) + 1,
                    .format = find_format(wave, words)};
   expect_field(wave, words, 126, 2, 0);
   for (unsigned i = 0; i < 4; i++) {
      texture.swizzle[i] = (uint8_t)field(words, 16 + 3 * i, 3);
      if (texture.swizzle[i] > SWIZZLE_ZERO)
         agxsim_fault(wave, "has a descriptor with the unknown swizzle %u", texture.swizzle[i]);
   }
   return texture;
}

/* The pixel back end's form. Its swizzle names the component that each channel takes. */
static image
read_writer(agxsim_wave *wave, const descriptor *words)
{
   expect_field(wave, words, 0, 6, DIMENSION_2D);
   expect_field(wave, words, 52, 12, 0);
   expect_field(wave, words, 100, 4, 0);
   expect_field(wave, words, 125, 3, 0);
   image writer = {.address = field(words, 64, 36) << 4,
                   .stride = field(words, 104, 21) + 4,
                   .width = (uint32_t)field(words, 24, 14) + 1,
                   .height = (uint32_t)field(words, 38, 14) + 1,
                   .format = find_format(wave, words)};
   for (unsigned i = 0; i < 4; i++)
      writer.swizzle[i] = (uint8_t)field(words, 16 + 2 * i, 2);
   return writer;
}

static descriptor
find_descriptor(agxsim_wave *wave, const agxsim_instr *instr, unsigned lane)
{
   descriptor words;
   const agxsim_launch *launch = wave->group->launch;
   if (instr->op == IN_STATE_REGISTER) {
      unsigned number = (unsigned)instr->src[1].value;
      if (number >= AGXSIM_TEXTURE_STATES || !launch->texture_states[number].is_set)
         agxsim_fault(wave, "reads texture state %u, which no preshader has set", number);
      memcpy(words.bytes, launch->texture_states[number].bytes, sizeof(words.bytes));
      return words;
   }

   uint64_t heap[LANES], offset[LANES];
   agxsim_read_wide(wave, instr->src[0], heap);
   agxsim_read_wide(wave, instr->src[1], offset);
   for (unsigned at = 0; at < sizeof(words.bytes); at += 8)
      memcpy(words.bytes + at, agxsim_memory(wave, heap[lane] + offset[lane] + at, 8, SIM_READ), 8);
   return words;
}

static void
read_rows(agxsim_wave *wave, agxsim_operand first, unsigned count, agxsim_row *rows)
{
   for (unsigned i = 0; i < count; i++, first.value += first.halves)
      agxsim_read(wave, first, rows[i]);
}

/* NULL outside the image. */
static uint8_t *
find_texel(agxsim_wave *wave, const image *in, uint32_t x, uint32_t y, unsigned access)
{
   if (x >= in->width || y >= in->height)
      return NULL;
   return agxsim_memory(wave, in->address + y * in->stride + (uint64_t)x * in->format.size,
                        in->format.size, access);
}

/* Outside the image a fetch obeys the sampler, of which only a transparent border is simulated. */
static void
check_border(agxsim_wave *wave)
{
   uint64_t sampler = wave->group->launch->first_sampler;
   if ((sampler >> 29 & 7) != WRAP_TO_BORDER || (sampler >> 32 & 7) != WRAP_TO_BORDER ||
       sampler >> 55 & 3)
      agxsim_fault(wave, "fetches, but sampler state 0 does not give a transparent border");
}

static void
run_load(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_row place[2], results[4] = {0};
   check_border(wave);
   read_rows(wave, instr->src[2], 2, place);
   FOR_ACTIVE_LANES (lane, wave) {
      descriptor words = find_descriptor(wave, instr, lane);
      image texture = read_texture(wave, &words);
      uint32_t element[4] = {0}, channels[SWIZZLE_ZERO + 1] = {0};
      const uint8_t *texel = find_texel(wave, &texture, place[0][lane], place[1][lane], SIM_READ);
      if (texel) {
         memcpy(element, texel, texture.format.size);
         sim_format_unpack(&texture.format, element, channels);
      }
      channels[SWIZZLE_ONE] = sim_format_one(&texture.format);
      for (unsigned i = 0; i < 4; i++) {
         uint32_t value = channels[texture.swizzle[i]];
         bool narrows = instr->dst.halves == 1 && !sim_format_is_integer(&texture.format);
         results[i][lane] = narrows ? agxsim_float_bits(util_bits_float(value), 1) : value;
      }
   }

   agxsim_operand data = instr->dst;
   for (uint64_t mask = instr->mask; mask; data.value += data.halves)
      agxsim_write(wave, data, results[util_take_bit(&mask)]);
}

static uint32_t
widen(uint32_t half, sim_number number)
{
   if (number == SIM_UINT)
      return half;
   return number == SIM_SINT ? (uint32_t)util_sign_extend(half, 16)
                             : util_float_bits((float)agxsim_float_value(half, 1));
}

static void
run_write(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_row place[2], data[4];
   read_rows(wave, instr->src[2], 2, place);
   read_rows(wave, instr->dst, 4, data);
   FOR_ACTIVE_LANES (lane, wave) {
      descriptor words = find_descriptor(wave, instr, lane);
      image writer = read_writer(wave, &words);
      uint32_t channels[4], element[4];
      for (unsigned i = 0; i < 4; i++) {
         uint32_t value = data[writer.swizzle[i]][lane];
         channels[i] = instr->dst.halves == 1 ? widen(value, writer.format.number) : value;
      }
      sim_format_pack(&writer.format, channels, element);
      uint8_t *texel = find_texel(wave, &writer, place[0][lane], place[1][lane], SIM_WRITE);
      if (texel)
         memcpy(texel, element, writer.format.size);
   }
}

static void
run_state_store(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_texture_state *state = &wave->group->launch->texture_states[instr->immediate];
   memcpy(state->bytes, find_descriptor(wave, instr, 0).bytes, sizeof(state->bytes));
   state->is_set = true;
}

/* The fields that loads and writes share. Their upper parts are pairs of bits from `upper` on. */
static unsigned
take_access(agxsim_decoder *d, unsigned heap_bit, unsigned upper, unsigned channels)
{
   agxsim_instr *instr = d->instr;
   agxsim_take(d, 6, 2);
   agxsim_expect(d, 40, 3, DIMENSION_2D);
   instr->unit = AGXSIM_DEVICE;
   instr->dst =
      agxsim_register(d, agxsim_take_split(d, 9, 6, upper, 2), agxsim_take(d, 8, 1) + 1, channels);
   instr->src[2] = agxsim_register(d, agxsim_take_split(d, 16, 6, upper + 2, 2),
                                   agxsim_take(d, 47, 1) ? 1 : 2, 2);
   agxsim_take(d, 22, 1); /* a hint to discard the coordinates */

   unsigned index = agxsim_take_split(d, 32, 6, upper + 6, 2);
   instr->op = (uint8_t)agxsim_take(d, 38, 2);
   instr->src[1].value = (int32_t)index;
   if (instr->op == IN_HEAP) {
      instr->src[0] = agxsim_uniform(d, 4 * agxsim_take(d, heap_bit, 5), 4);
      instr->src[1] = agxsim_register(d, index, 2, 1);
   } else if (instr->op != IN_STATE_REGISTER) {
      agxsim_fault(d->wave, "names its descriptor in a way that is not simulated");
   }
   return agxsim_take(d, 43, 4);
}

static void
decode_load(agxsim_decoder *d)
{
   agxsim_instr *instr = d->instr;
   agxsim_begin(d, "texture_load", run_load, AGXSIM_MAX_LENGTH);
   if (!agxsim_take(d, 15, 1))
      instr->length = 8;
   instr->mask = (uint8_t)agxsim_take(d, 48, 4);
   unsigned channels = (unsigned)__builtin_popcount(instr->mask);
   unsigned caching = take_access(d, 64, 72, channels);
   if (!channels || caching < 0xc || caching == 0xe)
      agxsim_fault(d->wave, "has an empty mask or the unknown caching %u", caching);
   instr->is_async = true;
   instr->slot = (uint8_t)agxsim_take(d, 63, 1);
   instr->loaded_halves = (uint8_t)(channels * instr->dst.halves);
}

static void
decode_write(agxsim_decoder *d)
{
   agxsim_begin_either(d, "image_write", run_write, 6, 15);
   agxsim_expect(d, 23, 1, 1);
   agxsim_expect(d, 31, 1, 1); /* the level is a constant, and zero */
   unsigned caching = take_access(d, 48, 56, 4);
   if (caching != 0x9 && caching != 0xf)
      agxsim_fault(d->wave, "has the unknown caching %u", caching);
}

static void
decode_state_store(agxsim_decoder *d)
{
   agxsim_instr *instr = d->instr;
   agxsim_begin(d, "tex_state_store", run_state_store, 8);
   if (d->wave->role != AGXSIM_PRESHADER)
      agxsim_fault(d->wave, "is outside the preshader");
   agxsim_take(d, 6, 2);
   agxsim_expect(d, 20, 1, 1);
   instr->op = IN_HEAP;
   instr->immediate = (int32_t)agxsim_take(d, 8, 7);
   instr->is_async = true;
   instr->slot = (uint8_t)agxsim_take(d, 16, 1);
   instr->src[0] = agxsim_uniform(d, 4 * agxsim_take(d, 59, 4), 4);
   uint32_t offset = agxsim_take(d, 26, 24);
   instr->src[1] = agxsim_take(d, 58, 1) ? (agxsim_operand){.value = (int32_t)offset, .halves = 2}
                                         : agxsim_register(d, offset, 2, 1);
}

bool
agxsim_decode_texel(agxsim_decoder *d)
{
   switch (d->bytes[0]) {
   case 0x71: decode_load(d); return true;
   case 0xf1: decode_write(d); return true;
   case 0xed: decode_state_store(d); return true;
   default: return false;
   }
}
