/* BC6 and BC7, which share their partitions and their interpolation. */
#include "sim/gfx/blocks.h"

#define TEXELS 16
#define FULL_WEIGHT 64

/* A letter for each texel names its subset. A capital is that subset's anchor, whose index is
 * stored without its highest bit.
 */
static const char one_subset[] = "Aaaaaaaaaaaaaaaa";
static const char two_subsets[64][TEXELS + 1] = {
   "AabbaabbaabbaabB", "AaabaaabaaabaaaB", "AbbbabbbabbbabbB", "AaabaabbaabbabbB",
   "AaaaaaabaaabaabB", "AabbabbbabbbbbbB", "AaabaabbabbbbbbB", "AaaaaaabaabbabbB",
   "AaaaaaaaaaabaabB", "AabbabbbbbbbbbbB", "AaaaaaababbbbbbB", "AaaaaaaaaaababbB",
   "AaababbbbbbbbbbB", "AaaaaaaabbbbbbbB", "AaaabbbbbbbbbbbB", "AaaaaaaaaaaabbbB",
   "AaaabaaabbbabbbB", "AbBbaaabaaaaaaaa", "AaaaaaaaBaaabbba", "AbBbaabbaaabaaaa",
   "AaBbaaabaaaaaaaa", "AaaabaaaBbaabbba", "AaaaaaaaBaaabbaa", "AbbbaabbaabbaaaB",
   "AaBbaaabaaabaaaa", "AaaabaaaBaaabbaa", "AbBaabbaabbaabba", "AaBbabbaabbabbaa",
   "AaababbbBbbabaaa", "AaaabbbbBbbbaaaa", "AbBbaaabbaaabbba", "AaBbbaabbaabbbaa",
   "AbababababababaB", "AaaabbbbaaaabbbB", "AbabbaBaababbaba", "AabbaabbBbaabbaa",
   "AaBbbbaaaabbbbaa", "AbabababBabababa", "AbbabaababbabaaB", "AbabbabababaabaB",
   "AbBbaabbbbaabbba", "AaabaabbBbaabaaa", "AaBbaabaabaabbaa", "AaBbbabbbbabbbaa",
   "AbBabaabbaababba", "AabbbbaabbaaaabB", "AbbaabbabaabbaaB", "AaaaabBaabbaaaaa",
   "AbaabbBaabaaaaaa", "AaBaabbbaabaaaaa", "AaaaaaBaabbbaaba", "AaaaabaaBbbaabaa",
   "AbbabbaabaabaabB", "AabbabbabbaabaaB", "AbBaaabbbaabbbaa", "AaBbbaabbbaaabba",
   "AbbabbaabbaabaaB", "AbbaaabbaabbbaaB", "AbbbbbbabaaaaaaB", "AaabbaaabbbaabbB",
   "AaaabbbbaabbaabB", "AaBbaabbbbbbaaaa", "AaBaaababbbabbba", "AbaaabaaabbbabbB",
};
static const char three_subsets[64][TEXELS + 1] = {
   "AabBaabbaccbcccC", "AaaBaabbCcbbcccb", "AaaacaabCcbbccbB", "AccCaaccaabbabbB",
   "AaaaaaaaBbccbbcC", "AabBaabbaaccaacC", "AacCaaccbbbbbbbB", "AabbaabbCcbbccbB",
   "AaaaaaaaBbbbcccC", "AaaabbbbBbbbcccC", "AaaabbBbcccccccC", "AabcaaBcaabcaabC",
   "AbbcabBcabbcabbC", "AbccaBccabccabcC", "AabBabbcbbccbccC", "AabBcaabCcaaccca",
   "AaaBaabbabbcbbcC", "AbbBaabbCaabccaa", "AaaabbccBbccbbcC", "AacCaaccaaccbbbB",
   "AbbBabbbacccaccC", "AaaBaaabCccbcccb", "AaaaaaBbabccabcC", "AaaabbaaCcBaccba",
   "AbcCaBccaabbaaaa", "AabcaabcBbcccccC", "AbbabcCbBccbabba", "AaaaabBabcCbbccb",
   "AaccbbacBbacaacC", "AbbaaBbacaaccccC", "AabbabccabCcaabB", "AaaacaaaCcbbcccB",
   "AaaaaaacBbccbccC", "AccCaaccaabcaabB", "AabBaabcaaccaccC", "AbcaaBcaabCaabca",
   "AaaabbBbccCcaaaa", "AbcabcabCaBcabca", "AbcacabcBCababca", "AabbccaabbCcaabB",
   "AabbbbCcccaaaabB", "AbaBababcccccccC", "AaaaaaaaCbcbcbcB", "AaccbBccaaccbbcC",
   "AacCaabbaaccaabB", "AccabcCbaccabccB", "AbabccCcccccabaB", "AaaacbcbCbcbcbcB",
   "AbaBababababcccC", "AccCabbbacccabbB", "AaacbBbcaaacbbbC", "AaaacBbccbbccbbC",
   "AcccaBbbabbbaccC", "AaacbbbcBbbcaaaC", "AbbaaBbaabbacccC", "AaaaaaaacbBccbbC",
   "AbbaaBbacccccccC", "AaccaabbaaBbaacC", "AaccbbccBbccaacC", "AaaaaaaaaaaacBbC",
   "AaaCaaabaaacaaaB", "AcccbcccacccBccC", "AbaBcccccccccccC", "AbbBcabbCcabccca",
};

typedef struct bit_reader {
   const uint8_t *block;
   unsigned at;
} bit_reader;

/* Up to 16 bits, which lie within the block. */
static uint32_t
take(bit_reader *reader, unsigned count)
{
   uint32_t window = 0;
   for (unsigned i = 0; 8 * i < reader->at % 8 + count; i++)
      window |= (uint32_t)reader->block[reader->at / 8 + i] << 8 * i;
   window >>= reader->at % 8;
   reader->at += count;
   return window & (uint32_t)util_mask(count);
}

static bool
is_anchor(char letter)
{
   return letter < 'a';
}

static unsigned
subset_of(char letter)
{
   return (unsigned)(letter - (is_anchor(letter) ? 'A' : 'a'));
}

/* Steps over all sixteen indices, and returns one texel's as a weight. */
static int
take_weight(bit_reader *reader, const char *partition, unsigned bits, unsigned texel)
{
   uint32_t index = 0, last = (uint32_t)util_mask(bits);
   for (unsigned i = 0; i < TEXELS; i++) {
      if (i == texel)
         index = take(reader, bits - is_anchor(partition[i]));
      else
         reader->at += bits - is_anchor(partition[i]);
   }
   return (int)((index * FULL_WEIGHT + last / 2) / last);
}

static int32_t
interpolate(int32_t from, int32_t to, int weight)
{
   return (from * (FULL_WEIGHT - weight) + to * weight + FULL_WEIGHT / 2) >> 6;
}

/* The widths of a mode's fields, in the order of the block. */
typedef struct bc7_mode {
   uint8_t subsets, partition, rotation, index_swap, color, alpha;
   uint8_t low_bits; /* how many there are: one for each end, or for each subset */
   uint8_t index, second_index;
} bc7_mode;

static const bc7_mode bc7_modes[8] = {
   {.subsets = 3, .partition = 4, .color = 4, .low_bits = 6, .index = 3},
   {.subsets = 2, .partition = 6, .color = 6, .low_bits = 2, .index = 3},
   {.subsets = 3, .partition = 6, .color = 5, .index = 2},
   {.subsets = 2, .partition = 6, .color = 7, .low_bits = 4, .index = 2},
   {.subsets = 1,
    .rotation = 2,
    .index_swap = 1,
    .color = 5,
    .alpha = 6,
    .index = 2,
    .second_index = 3},
   {.subsets = 1, .rotation = 2, .color = 7, .alpha = 8, .index = 2, .second_index = 2},
   {.subsets = 1, .color = 7, .alpha = 7, .low_bits = 2, .index = 4},
   {.subsets = 2, .partition = 6, .color = 5, .alpha = 5, .low_bits = 4, .index = 2},
};

/* Steps over the ends of all subsets, and returns one subset's as bytes. */
static void
take_bc7_ends(bit_reader *reader, const bc7_mode *mode, unsigned subset, int32_t ends[4][2])
{
   uint32_t codes[4][2];
   for (unsigned c = 0; c < 4; c++) {
      unsigned bits = c < 3 ? mode->color : mode->alpha;
      reader->at += 2 * subset * bits;
      codes[c][0] = take(reader, bits);
      codes[c][1] = take(reader, bits);
      reader->at += 2 * (mode->subsets - 1 - subset) * bits;
   }

   uint32_t low_bits = take(reader, mode->low_bits);
   for (unsigned c = 0; c < 4; c++) {
      for (unsigned end = 0; end < 2; end++) {
         unsigned bits = c < 3 ? mode->color : mode->alpha;
         uint32_t code = codes[c][end];
         if (bits && mode->low_bits) {
            unsigned own = mode->low_bits == mode->subsets ? subset : 2 * subset + end;
            code = code << 1 | (low_bits >> own & 1);
            bits++;
         }
         ends[c][end] = bits ? (int32_t)(code << (8 - bits) | code >> (2 * bits - 8)) : UINT8_MAX;
      }
   }
}

void
sim_bc7_decode(const uint8_t block[16], unsigned texel, uint32_t rgba[4])
{
   if (!block[0]) {
      memset(rgba, 0, 4 * sizeof(*rgba));
      return;
   }

   unsigned number = (unsigned)__builtin_ctz(block[0]);
   const bc7_mode *mode = &bc7_modes[number];
   bit_reader reader = {block, number + 1};
   uint32_t shape = take(&reader, mode->partition);
   uint32_t rotation = take(&reader, mode->rotation);
   uint32_t swap = take(&reader, mode->index_swap);
   const char *partition = mode->subsets == 1   ? one_subset
                           : mode->subsets == 2 ? two_subsets[shape]
                                                : three_subsets[shape];
   int32_t ends[4][2];
   take_bc7_ends(&reader, mode, subset_of(partition[texel]), ends);

   int weights[2];
   weights[0] = weights[1] = take_weight(&reader, partition, mode->index, texel);
   if (mode->second_index)
      weights[!swap] = take_weight(&reader, partition, mode->second_index, texel);
   for (unsigned c = 0; c < 4; c++)
      rgba[c] = (uint32_t)interpolate(ends[c][0], ends[c][1], weights[c == 3]);

   if (rotation) {
      uint32_t alpha = rgba[3];
      rgba[3] = rgba[rotation - 1];
      rgba[rotation - 1] = alpha;
   }
}

/* A channel of one of the four ends. */
enum {
   R0,
   G0,
   B0,
   R1,
   G1,
   B1,
   R2,
   G2,
   B2,
   R3,
   G3,
   B3,
   BC6_FIELDS
};

/* The next bits of the block are bits `first` to `last` of a field, which may run downwards. */
typedef struct bc6_run {
   uint8_t field, first, last;
} bc6_run;

typedef struct bc6_mode {
   uint8_t code, precision;
   uint8_t delta_bits[3]; /* 0 if the other ends are stored whole */
   bc6_run runs[23];
} bc6_mode;

#define BC6_ONE_SUBSET_HEADER 65
#define BC6_PARTITION_AT 77

/* clang-format off */
static const bc6_mode bc6_modes[] = {
   {0x00, 10, {5, 5, 5},
    {{G2, 4, 4}, {B2, 4, 4}, {B3, 4, 4}, {R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 4}, {G3, 4, 4},
     {G2, 0, 3}, {G1, 0, 4}, {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 4}, {B3, 1, 1}, {B2, 0, 3}, {R2, 0, 4},
     {B3, 2, 2}, {R3, 0, 4}, {B3, 3, 3}}},
   {0x01, 7, {6, 6, 6},
    {{G2, 5, 5}, {G3, 4, 5}, {R0, 0, 6}, {B3, 0, 1}, {B2, 4, 4}, {G0, 0, 6}, {B2, 5, 5}, {B3, 2, 2},
     {G2, 4, 4}, {B0, 0, 6}, {B3, 3, 3}, {B3, 5, 4}, {R1, 0, 5}, {G2, 0, 3}, {G1, 0, 5}, {G3, 0, 3},
     {B1, 0, 5}, {B2, 0, 3}, {R2, 0, 5}, {R3, 0, 5}}},
   {0x02, 11, {5, 4, 4},
    {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 4}, {R0, 10, 10}, {G2, 0, 3}, {G1, 0, 3},
     {G0, 10, 10}, {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 3}, {B0, 10, 10}, {B3, 1, 1}, {B2, 0, 3},
     {R2, 0, 4}, {B3, 2, 2}, {R3, 0, 4}, {B3, 3, 3}}},
   {0x06, 11, {4, 5, 4},
    {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 3}, {R0, 10, 10}, {G3, 4, 4}, {G2, 0, 3},
     {G1, 0, 4}, {G0, 10, 10}, {G3, 0, 3}, {B1, 0, 3}, {B0, 10, 10}, {B3, 1, 1}, {B2, 0, 3},
     {R2, 0, 3}, {B3, 0, 0}, {B3, 2, 2}, {R3, 0, 3}, {G2, 4, 4}, {B3, 3, 3}}},
   {0x0a, 11, {4, 4, 5},
    {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 3}, {R0, 10, 10}, {B2, 4, 4}, {G2, 0, 3},
     {G1, 0, 3}, {G0, 10, 10}, {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 4}, {B0, 10, 10}, {B2, 0, 3},
     {R2, 0, 3}, {B3, 1, 2}, {R3, 0, 3}, {B3, 4, 3}}},
   {0x0e, 9, {5, 5, 5},
    {{R0, 0, 8}, {B2, 4, 4}, {G0, 0, 8}, {G2, 4, 4}, {B0, 0, 8}, {B3, 4, 4}, {R1, 0, 4}, {G3, 4, 4},
     {G2, 0, 3}, {G1, 0, 4}, {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 4}, {B3, 1, 1}, {B2, 0, 3}, {R2, 0, 4},
     {B3, 2, 2}, {R3, 0, 4}, {B3, 3, 3}}},
   {0x12, 8, {6, 5, 5},
    {{R0, 0, 7}, {G3, 4, 4}, {B2, 4, 4}, {G0, 0, 7}, {B3, 2, 2}, {G2, 4, 4}, {B0, 0, 7}, {B3, 3, 4},
     {R1, 0, 5}, {G2, 0, 3}, {G1, 0, 4}, {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 4}, {B3, 1, 1}, {B2, 0, 3},
     {R2, 0, 5}, {R3, 0, 5}}},
   {0x16, 8, {5, 6, 5},
    {{R0, 0, 7}, {B3, 0, 0}, {B2, 4, 4}, {G0, 0, 7}, {G2, 5, 4}, {B0, 0, 7}, {G3, 5, 5}, {B3, 4, 4},
     {R1, 0, 4}, {G3, 4, 4}, {G2, 0, 3}, {G1, 0, 5}, {G3, 0, 3}, {B1, 0, 4}, {B3, 1, 1}, {B2, 0, 3},
     {R2, 0, 4}, {B3, 2, 2}, {R3, 0, 4}, {B3, 3, 3}}},
   {0x1a, 8, {5, 5, 6},
    {{R0, 0, 7}, {B3, 1, 1}, {B2, 4, 4}, {G0, 0, 7}, {B2, 5, 5}, {G2, 4, 4}, {B0, 0, 7}, {B3, 5, 4},
     {R1, 0, 4}, {G3, 4, 4}, {G2, 0, 3}, {G1, 0, 4}, {B3, 0, 0}, {G3, 0, 3}, {B1, 0, 5}, {B2, 0, 3},
     {R2, 0, 4}, {B3, 2, 2}, {R3, 0, 4}, {B3, 3, 3}}},
   {0x1e, 6, {0},
    {{R0, 0, 5}, {G3, 4, 4}, {B3, 0, 1}, {B2, 4, 4}, {G0, 0, 5}, {G2, 5, 5}, {B2, 5, 5}, {B3, 2, 2},
     {G2, 4, 4}, {B0, 0, 5}, {G3, 5, 5}, {B3, 3, 3}, {B3, 5, 4}, {R1, 0, 5}, {G2, 0, 3}, {G1, 0, 5},
     {G3, 0, 3}, {B1, 0, 5}, {B2, 0, 3}, {R2, 0, 5}, {R3, 0, 5}}},
   {0x03, 10, {0}, {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 9}, {G1, 0, 9}, {B1, 0, 9}}},
   {0x07, 11, {9, 9, 9},
    {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 8}, {R0, 10, 10}, {G1, 0, 8}, {G0, 10, 10},
     {B1, 0, 8}, {B0, 10, 10}}},
   {0x0b, 12, {8, 8, 8},
    {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 7}, {R0, 11, 10}, {G1, 0, 7}, {G0, 11, 10},
     {B1, 0, 7}, {B0, 11, 10}}},
   {0x0f, 16, {4, 4, 4},
    {{R0, 0, 9}, {G0, 0, 9}, {B0, 0, 9}, {R1, 0, 3}, {R0, 15, 10}, {G1, 0, 3}, {G0, 15, 10},
     {B1, 0, 3}, {B0, 15, 10}}},
};
/* clang-format on */

static const bc6_mode *
take_bc6_mode(bit_reader *reader)
{
   uint32_t code = take(reader, 2);
   if (code >= 2)
      code |= take(reader, 3) << 2;
   for (unsigned i = 0; i < ARRAY_SIZE(bc6_modes); i++) {
      if (bc6_modes[i].code == code)
         return &bc6_modes[i];
   }
   return NULL;
}

static void
take_bc6_fields(bit_reader *reader, const bc6_mode *mode, unsigned end, uint32_t fields[BC6_FIELDS])
{
   for (const bc6_run *run = mode->runs; reader->at < end; run++) {
      if (run->first <= run->last) {
         fields[run->field] |= take(reader, run->last - run->first + 1u) << run->first;
      } else {
         for (int bit = run->first; bit >= run->last; bit--)
            fields[run->field] |= take(reader, 1) << bit;
      }
   }
}

/* Stretches a code of `bits` bits over the range of 16. */
static int32_t
stretch_unsigned(uint32_t code, unsigned bits)
{
   if (bits == 16 || code == 0)
      return (int32_t)code;
   return code == util_mask(bits) ? UINT16_MAX : (int32_t)((2 * code + 1) << (15 - bits));
}

static int32_t
stretch_signed(uint32_t code, unsigned bits)
{
   int32_t value = (int32_t)util_sign_extend(code, bits);
   if (bits == 16 || value == 0)
      return value;
   uint32_t size = (uint32_t)MAX2(value, -value);
   int32_t stretched =
      size >= util_mask(bits - 1) ? INT16_MAX : (int32_t)((2 * size + 1) << (15 - bits));
   return value < 0 ? -stretched : stretched;
}

static int32_t
bc6_end(const bc6_mode *mode, const uint32_t *fields, unsigned end, unsigned channel,
        bool is_signed)
{
   uint32_t code = fields[3 * end + channel];
   if (end && mode->delta_bits[channel]) {
      code = fields[channel] + (uint32_t)util_sign_extend(code, mode->delta_bits[channel]);
      code &= (uint32_t)util_mask(mode->precision);
   }
   return is_signed ? stretch_signed(code, mode->precision)
                    : stretch_unsigned(code, mode->precision);
}

void
sim_bc6_decode(const uint8_t block[16], bool is_signed, unsigned texel, uint32_t rgb[3])
{
   bit_reader reader = {block};
   const bc6_mode *mode = take_bc6_mode(&reader);
   if (!mode) {
      memset(rgb, 0, 3 * sizeof(*rgb));
      return;
   }

   bool split = (mode->code & 3) != 3;
   uint32_t fields[BC6_FIELDS] = {0};
   take_bc6_fields(&reader, mode, split ? BC6_PARTITION_AT : BC6_ONE_SUBSET_HEADER, fields);
   const char *partition = split ? two_subsets[take(&reader, 5)] : one_subset;
   int weight = take_weight(&reader, partition, split ? 3 : 4, texel);
   unsigned first_end = 2 * subset_of(partition[texel]);

   /* The factor 31 keeps the result below the exponent of infinity. */
   for (unsigned c = 0; c < 3; c++) {
      int32_t value = interpolate(bc6_end(mode, fields, first_end, c, is_signed),
                                  bc6_end(mode, fields, first_end + 1, c, is_signed), weight);
      uint32_t size = (uint32_t)MAX2(value, -value) * 31 >> (is_signed ? 5 : 6);
      rgb[c] = size | (value < 0 ? 0x8000 : 0);
   }
}
