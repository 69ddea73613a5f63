/* Decodes MIMG. */
#include "amd/sim/image.h"

#define WITH_G16 0x80 /* in the opcode: the gradients have 16 bits */

/* The low bits of a sample's or a gather's opcode. */
enum {
   LEVEL_IMPLICIT,
   LEVEL_CLAMPED,
   LEVEL_GRADIENTS,
   LEVEL_GRADIENTS_CLAMPED,
   LEVEL_EXPLICIT,
   LEVEL_BIASED,
   LEVEL_BIASED_CLAMPED,
   LEVEL_ZERO,
   LEVEL_MASK = 7,
   WITH_COMPARE = 8,
   WITH_OFFSET = 16,
};

/* clang-format off */
#define LEVELS(stem, end) \
   stem end, stem "_cl" end, stem "_d" end, stem "_d_cl" end, \
   stem "_l" end, stem "_b" end, stem "_b_cl" end, stem "_lz" end
#define VARIANTS(stem) \
   LEVELS(stem, ""), LEVELS(stem "_c", ""), LEVELS(stem, "_o"), LEVELS(stem "_c", "_o")

static const char *const names[] = {
   "image_load", "image_load_mip", [IMAGE_STORE] = "image_store", "image_store_mip",
   [IMAGE_GET_RESINFO] = "image_get_resinfo",
   "image_atomic_swap", "image_atomic_cmpswap", "image_atomic_add", "image_atomic_sub", NULL,
   "image_atomic_smin", "image_atomic_umin", "image_atomic_smax", "image_atomic_umax",
   "image_atomic_and", "image_atomic_or", "image_atomic_xor", "image_atomic_inc",
   "image_atomic_dec", "image_atomic_fcmpswap", "image_atomic_fmin", "image_atomic_fmax",
   VARIANTS("image_sample"), VARIANTS("image_gather4"), "image_get_lod",
};

static const uint8_t atomics[] = {
   ATOMIC_SWAP, ATOMIC_COMPARE_SWAP, ATOMIC_ADD, ATOMIC_SUB, 0, ATOMIC_SMIN, ATOMIC_UMIN,
   ATOMIC_SMAX, ATOMIC_UMAX, ATOMIC_AND, ATOMIC_OR, ATOMIC_XOR, ATOMIC_INCREMENT, ATOMIC_DECREMENT,
   ATOMIC_FCOMPARE_SWAP, ATOMIC_FMIN, ATOMIC_FMAX,
};
/* clang-format on */

static void
decode_sample(amdsim_wave *wave, amdsim_instr *instr)
{
   image_controls *image = &instr->image;
   unsigned level = image->opcode & LEVEL_MASK;
   bool gradients = level == LEVEL_GRADIENTS || level == LEVEL_GRADIENTS_CLAMPED;
   if (image->opcode >= IMAGE_GATHER && image->opcode < IMAGE_GET_LOD) {
      if (gradients)
         amdsim_unknown_opcode(wave, "MIMG", image->opcode);
      if (!util_is_power_of_two(image->dmask))
         amdsim_fault(wave, "gathers more than one channel");
      image->results = 0xf;
   }

   image->has_offset = image->opcode & WITH_OFFSET;
   image->compares = image->opcode & WITH_COMPARE;
   image->has_bias = level == LEVEL_BIASED || level == LEVEL_BIASED_CLAMPED;
   image->has_level = level == LEVEL_CLAMPED || level == LEVEL_GRADIENTS_CLAMPED ||
                      level == LEVEL_EXPLICIT || level == LEVEL_BIASED_CLAMPED;
   image->lod_mode = gradients                                        ? SIM_LOD_GRADIENTS
                     : level == LEVEL_EXPLICIT || level == LEVEL_ZERO ? SIM_LOD_EXPLICIT
                                                                      : SIM_LOD_IMPLICIT;
   image->address_count =
      (uint8_t)(image->has_offset + image->has_bias + image->compares +
                gradients * 2 * DIV_ROUND_UP(dims[image->dim].axes, 1 + image->g16));
   image->uses_sampler = true;
   instr->src[IMAGE_SRC_SAMPLER] =
      amdsim_decode_sgprs(wave, sim_bits(instr->words[1], 21, 5) * 4, 4);
   instr->execute = amdsim_image_sample;
}

static void
decode_atomic(amdsim_wave *wave, amdsim_instr *instr)
{
   image_controls *image = &instr->image;
   uint8_t atomic = atomics[image->opcode - IMAGE_FIRST_ATOMIC];
   unsigned dwords = (unsigned)__builtin_popcount(image->dmask) >> amdsim_atomic_takes_two(atomic);
   if (!util_is_power_of_two(image->dmask + 1u) || image->dmask == 7 || !dwords || dwords > 2 ||
       image->d16)
      amdsim_fault(wave, "has a DMASK or D16 that does not fit an atomic");
   instr->memory = (memory_operation){MEMORY_ATOMIC, (uint8_t)(4 * dwords), .atomic = atomic};
   image->results = instr->vmem.coherent ? (uint8_t)util_mask(dwords) : 0;
   instr->execute = amdsim_image_atomic;
}

/* The registers are consecutive, or named one by one in up to three more words. */
static void
decode_addresses(amdsim_wave *wave, amdsim_instr *instr)
{
   image_controls *image = &instr->image;
   const struct dim_info *dim = &dims[image->dim];
   unsigned extra_words = instr->dwords - 2u, first = sim_bits(instr->words[1], 0, 8);
   unsigned coordinates = dim->axes + dim->has_layer + dim->has_sample + image->has_level;
   image->address_count += DIV_ROUND_UP(coordinates, 1u + image->a16);
   if (image->opcode == IMAGE_GET_RESINFO)
      image->address_count = 1;
   if (extra_words ? image->address_count > 1 + 4 * extra_words
                   : first + image->address_count > MAX_VGPRS)
      amdsim_fault(wave, "has no room for its %u addresses", image->address_count);

   const uint8_t *listed = (const uint8_t *)&instr->words[2];
   for (unsigned i = 0; i < image->address_count; i++)
      image->addresses[i] = extra_words && i ? listed[i - 1] : (uint8_t)(first + i);
}

static unsigned
data_registers(unsigned channels, bool d16)
{
   return DIV_ROUND_UP((unsigned)__builtin_popcount(channels), d16 ? 2u : 1u);
}

void
amdsim_decode_mimg(amdsim_wave *wave, amdsim_instr *instr)
{
   const uint32_t *words = instr->words;
   unsigned opcode = sim_bits(words[0], 18, 7) | sim_bits(words[0], 0, 1) << 7;
   instr->dwords += sim_bits(words[0], 1, 2);
   bool g16 = (opcode & ~(WITH_OFFSET | WITH_COMPARE | LEVEL_CLAMPED)) ==
              (WITH_G16 | IMAGE_SAMPLE | LEVEL_GRADIENTS);
   opcode -= g16 ? WITH_G16 : 0;
   if (opcode >= ARRAY_SIZE(names) || !names[opcode])
      amdsim_unknown_opcode(wave, instr->name, opcode);

   image_controls *image = &instr->image;
   *image = (image_controls){
      .opcode = (uint8_t)opcode,
      .dim = (uint8_t)sim_bits(words[0], 3, 3),
      .dmask = (uint8_t)sim_bits(words[0], 8, 4),
      .results = (uint8_t)sim_bits(words[0], 8, 4),
      .unnormalized = sim_bits(words[0], 12, 1),
      .a16 = sim_bits(words[1], 30, 1),
      .g16 = g16,
      .d16 = sim_bits(words[1], 31, 1),
      .has_level = opcode < IMAGE_GET_RESINFO && (opcode & WITH_MIP),
   };
   instr->vmem.coherent = sim_bits(words[0], 13, 1);
   bool stores = (opcode & ~WITH_MIP) == IMAGE_STORE;
   bool is_atomic = opcode >= IMAGE_FIRST_ATOMIC && opcode < IMAGE_SAMPLE;
   if (opcode >= IMAGE_SAMPLE)
      decode_sample(wave, instr);
   else if (is_atomic)
      decode_atomic(wave, instr);
   else if (opcode == IMAGE_GET_RESINFO)
      instr->execute = amdsim_image_resinfo;
   else
      instr->execute = stores ? amdsim_image_store : amdsim_image_load;

   instr->name = names[opcode];
   if (sim_bits(words[0], 15, 3) || !image->dmask)
      amdsim_fault(wave, "sets R128, TFE or LWE, or has no DMASK: not simulated");
   if ((stores || is_atomic) && (sim_bits(words[0], 7, 1) || !image->unnormalized))
      amdsim_fault(wave, "writes, and so must set UNORM and must not set DLC");

   unsigned data = sim_bits(words[1], 8, 8);
   if (stores || is_atomic)
      instr->src[IMAGE_SRC_DATA] = amdsim_vgprs(data, data_registers(image->dmask, image->d16));
   if (!stores)
      instr->dst = amdsim_vgprs(data, data_registers(image->results, image->d16));
   unsigned view = sim_bits(words[1], 16, 5) * 4;
   instr->src[IMAGE_SRC_VIEW] = amdsim_decode_sgprs(wave, view, 8);
   decode_addresses(wave, instr);
}
