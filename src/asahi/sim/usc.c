/* USC words: the list that gives a program of any stage its code, registers and memory. */
#include "asahi/sim/reader.h"

#define MAX_USC_WORDS 1024
#define HELPER_SERVES_PRESHADER (1u << 16)
#define MAX_SAMPLE_BYTES 64

enum {
   USC_SHADER = 0x0d,
   USC_UNIFORM = 0x1d,
   USC_PRESHADER = 0x38,
   USC_UNIFORM_HIGH = 0x3d,
   USC_SHARED = 0x4d,
   USC_FRAGMENT = 0x58,
   USC_NO_PRESHADER = 0x88,
   USC_REGISTERS = 0x8d,
   USC_SAMPLER = 0x9d,
   USC_TEXTURE = 0xdd,
};

enum {
   LAYOUT_PLAIN = 0x24,
   LAYOUT_32_32 = 0x2f,
   LAYOUT_16_16 = 0x36,
   LAYOUT_32_16 = 0x3f,
};

/* Counts are held in units, and zero stands for the largest. */
static unsigned
count_field(uint64_t word, unsigned low, unsigned width, unsigned unit)
{
   unsigned units = sim_bits((uint32_t)word, low, width);
   return (units ? units : 1u << width) * unit;
}

static void
read_counts(agxsim_reader *r, agxsim_launch *launch, uint32_t counts)
{
   launch->uniform_count = count_field(counts, 1, 3, 64);
   launch->texture_count = MIN2(count_field(counts, 4, 5, 8), AGXSIM_TEXTURE_STATES);
   launch->sampler_count = 4 * sim_bits(counts, 9, 3);
   launch->programs[AGXSIM_PRESHADER].halves = count_field(counts, 12, 4, 16);
   if (launch->sampler_count > AGXSIM_SAMPLER_STATES)
      agxsim_refuse(r, "samplers with their own border colours are not simulated");
}

static void
load_uniforms(agxsim_reader *r, agxsim_launch *launch, uint64_t word, unsigned first)
{
   agxsim_expect_bits(r, "the USC uniform word", word, ~UINT64_C(0xf0000), 0);
   unsigned start = first + sim_bits((uint32_t)word, 8, 8), count = count_field(word, 20, 6, 1);
   if (start + count > launch->uniform_count) {
      agxsim_refuse(r, "a USC word loads uniform halves %u to %u, but the launch declares %u",
                    start, start + count - 1, launch->uniform_count);
   }
   agxsim_read_memory(r, "uniform data", word >> 26 << 2, &launch->uniforms[start],
                      (size_t)count * 2);
}

static void
load_states(agxsim_reader *r, agxsim_launch *launch, uint64_t word, bool textures)
{
   const char *what = textures ? "texture state" : "sampler state";
   agxsim_state *states = textures ? launch->texture_states : launch->sampler_states;
   unsigned size = textures ? AGXSIM_DESCRIPTOR_BYTES : AGXSIM_SAMPLER_BYTES;
   unsigned limit = textures ? launch->texture_count : launch->sampler_count;
   unsigned start = sim_bits((uint32_t)word, 8, 8), count = sim_bits((uint32_t)word, 20, 7);
   agxsim_expect_bits(r, "the USC state word", word, ~UINT64_C(0x80000000000f0000), 0);
   if (start + count > limit) {
      agxsim_refuse(r, "a USC word loads %s %u, but the launch declares %u", what,
                    start + count - 1, limit);
   }
   for (unsigned i = 0; i < count; i++) {
      agxsim_read_memory(r, what, (word >> 27 << 3) + (uint64_t)i * size, states[start + i].bytes,
                         size);
      states[start + i].is_set = true;
   }
}

/* The tile buffer is local memory with a layout. */
static void
read_shared(agxsim_reader *r, agxsim_launch *launch, uint32_t word)
{
   bool used = word & 0x100;
   unsigned layout = sim_bits(word, 10, 6);
   bool is_tile =
      used && (layout == LAYOUT_32_32 || layout == LAYOUT_32_16 || layout == LAYOUT_16_16);
   if (is_tile) {
      agxsim_expect_bits(r, "the USC shared word", word, 0xfff3fdff, 0);
      launch->tile = (agxsim_tile_layout){.width = layout == LAYOUT_16_16 ? 16 : 32,
                                          .height = layout == LAYOUT_32_32 ? 32 : 16,
                                          .samples = 1 << sim_bits(word, 16, 2),
                                          .sample_bytes = 8 * sim_bits(word, 20, 4)};
   } else {
      agxsim_expect_bits(r, "the USC shared word", word, used ? 0xff0001ff : 0xff,
                         LAYOUT_PLAIN << 10);
   }

   /* A pass without colour has a tile of no bytes, whose size Honeykrisp gives as one unit. */
   launch->local_size = used ? count_field(word, 24, 8, 256) : 0;
   if (launch->local_size > AGXSIM_LOCAL_SIZE)
      agxsim_refuse(r, "%u bytes of local memory are more than a core has", launch->local_size);
   if (agxsim_tile_bytes(launch->tile) > launch->local_size || launch->tile.samples > 4 ||
       launch->tile.sample_bytes > MAX_SAMPLE_BYTES) {
      agxsim_refuse(r, "a tile with %u samples of %u bytes is too large for %u bytes of memory",
                    launch->tile.samples, launch->tile.sample_bytes, launch->local_size);
   }
}

static void
read_shader(agxsim_reader *r, agxsim_launch *launch, uint64_t word)
{
   static const uint8_t kinds[AGXSIM_STAGE_COUNT] = {
      [AGXSIM_COMPUTE] = 3, [AGXSIM_VERTEX] = 3, [AGXSIM_FRAGMENT] = 2};
   agxsim_expect_bits(r, "the USC shader word", word, ~UINT64_C(0x1ff00),
                      kinds[launch->stage] << 10);
   launch->programs[AGXSIM_MAIN].entry = r->submission->usc_base + (word >> 16);
}

/* Bit 24 is set for applications' shaders, and clear for Honeykrisp's own. */
static void
read_registers(agxsim_reader *r, agxsim_launch *launch, uint64_t word)
{
   agxsim_expect_bits(r, "the USC registers word", word, 0x13c1fff,
                      (launch->stage == AGXSIM_FRAGMENT) << 13);
   launch->programs[AGXSIM_MAIN].halves = count_field(word, 8, 5, 8);
   launch->stack_class = sim_bits((uint32_t)word, 18, 4);
}

static unsigned
word_size(agxsim_reader *r, uint8_t tag)
{
   switch (tag) {
   case USC_NO_PRESHADER: return 2;
   case USC_SHARED:
   case USC_FRAGMENT:
   case USC_REGISTERS: return 4;
   case USC_SHADER: return 6;
   case USC_UNIFORM:
   case USC_UNIFORM_HIGH:
   case USC_SAMPLER:
   case USC_TEXTURE:
   case USC_PRESHADER: return 8;
   default: agxsim_refuse(r, "unknown USC word 0x%02x", tag);
   }
}

static void
apply_word(agxsim_reader *r, agxsim_launch *launch, uint64_t word)
{
   switch (word & 0xff) {
   case USC_UNIFORM: load_uniforms(r, launch, word, 0); break;
   case USC_UNIFORM_HIGH: load_uniforms(r, launch, word, 256); break;
   case USC_SAMPLER: load_states(r, launch, word, false); break;
   case USC_TEXTURE: load_states(r, launch, word, true); break;
   case USC_SHARED: read_shared(r, launch, (uint32_t)word); break;
   case USC_SHADER: read_shader(r, launch, word); break;
   case USC_REGISTERS: read_registers(r, launch, word); break;
   case USC_FRAGMENT:
      agxsim_expect_bits(r, "the USC fragment word", word, 0x1ff, 0x2f200);
      launch->tests_early = word & 0x100;
      break;
   case USC_PRESHADER:
      agxsim_expect_bits(r, "the USC preshader word", word, ~UINT64_C(0x1ffffff00), 0xc0800000);
      launch->programs[AGXSIM_PRESHADER].entry = r->submission->usc_base + (word >> 32);
      break;
   default: agxsim_expect_bits(r, "the USC no-preshader word", word, 0xff, 0);
   }
}

static void
read_words(agxsim_reader *r, agxsim_launch *launch, uint64_t address)
{
   bool has_shared = false, has_fragment = false;
   uint8_t tag = 0;
   for (unsigned n = 0; tag != USC_PRESHADER && tag != USC_NO_PRESHADER; n++) {
      if (n == MAX_USC_WORDS)
         agxsim_refuse(r, "the USC words do not end");
      uint64_t word = 0;
      agxsim_read_memory(r, "a USC word", address, &tag, 1);
      unsigned size = word_size(r, tag);
      agxsim_read_memory(r, "a USC word", address, &word, size);
      address += size;
      apply_word(r, launch, word);
      has_shared |= tag == USC_SHARED;
      has_fragment |= tag == USC_FRAGMENT;
   }
   if (!has_shared || !launch->programs[AGXSIM_MAIN].entry || !launch->programs[AGXSIM_MAIN].halves)
      agxsim_refuse(r, "the USC words lack one of shared, shader and registers");
   if (has_fragment != (launch->stage == AGXSIM_FRAGMENT))
      agxsim_refuse(r, "the USC fragment word belongs with fragment shaders, and with all of them");
}

static void
find_helper(agxsim_reader *r, agxsim_launch *launch, const asahi_helper *helper)
{
   if (!(helper->code & 1))
      agxsim_refuse(r,
                    "the shader has a stack, but the command has no helper program to allocate it");
   agxsim_expect_bits(r, "the helper's configuration", helper->config, HELPER_SERVES_PRESHADER, 0);
   launch->programs[AGXSIM_HELPER] = (agxsim_program){
      .entry = r->submission->usc_base + helper->code - 1,
      .halves = AGXSIM_HELPER_HALVES,
   };
   launch->helper_data = helper->data;
   launch->preshader_has_stack = helper->config;
}

void
agxsim_read_usc(agxsim_reader *r, agxsim_launch *launch, uint32_t counts, uint32_t offset,
                const asahi_helper *helper)
{
   agxsim_expect_bits(r, "the offset of the USC words", offset, ~UINT64_C(63), 0);
   agxsim_poison(launch->uniforms, AGXSIM_UNIFORMS, AGXSIM_POISON_UNIFORM);
   read_counts(r, launch, counts);
   read_words(r, launch, r->submission->usc_base + offset);
   if (launch->stack_class)
      find_helper(r, launch, helper);
}
