/* Which words a thread finds in its registers: parts of the root table, and words that the hardware
 * layer works out once for a draw so that no thread has to.
 */
#include "intel/compiler/intel_abi.h"

#define WORDS_PER_GRF 8
#define PUSH_CONSTANT_WORDS (SHADER_MAX_PUSH_CONSTANT_BYTES / 4)
#define MAX_BLOCK_GRFS 4

static bool
has_inline_data(const intel_program *p)
{
   return p->gen == INTEL_DG2 && p->stage == SHADER_STAGE_COMPUTE;
}

static unsigned
most_words(const intel_program *p)
{
   return has_inline_data(p) ? INTEL_MAX_INLINE_WORDS : INTEL_MAX_PUSHED_WORDS;
}

/* Pushes all of the words from `first` on that `mask` has, or none. */
static bool
push(intel_selector *s, unsigned first, uint64_t mask)
{
   intel_shader_info *info = &s->program->info;
   uint8_t *pushed_at = s->abi->pushed_at + first;
   for (uint64_t left = mask; left;) {
      unsigned word = util_take_bit(&left);
      if (pushed_at[word])
         mask &= ~(UINT64_C(1) << word);
   }
   if (info->num_pushed_words + (unsigned)__builtin_popcountll(mask) > most_words(s->program))
      return false;

   while (mask) {
      unsigned word = util_take_bit(&mask);
      info->pushed_words[info->num_pushed_words++] = (uint8_t)(first + word);
      pushed_at[word] = (uint8_t)info->num_pushed_words;
   }
   return true;
}

bool
intel_reads_only_set_offset(const intel_selector *s, const nir_instr *load)
{
   const bool *has = s->nir->has_op;
   return load->imm - offsetof(shader_root, set_addresses) < SHADER_MAX_SETS * sizeof(uint64_t) &&
          load->num_results == 1 && load->bit_size == 64 && !has[NIR_OP_BUFFER_SIZE] &&
          !has[NIR_OP_IMAGE_SIZE] && !has[NIR_OP_IMAGE_SAMPLES];
}

typedef struct root_read {
   unsigned first;
   uint64_t words; /* 0 if it must come from memory */
} root_read;

static root_read
describe_root_read(const intel_selector *s, nir_value value)
{
   const nir_instr *instr = intel_nir(s, value), *offset = intel_nir(s, instr->src[0]);
   uint32_t start = instr->imm + offset->src[0].id;
   unsigned bytes = instr->op == NIR_OP_ROOT_DESCRIPTOR ? 12 : instr->bit_size / 8u;
   if (offset->op != NIR_OP_CONST || start > sizeof(shader_root) - instr->num_results * bytes)
      return (root_read){0};

   if (intel_reads_only_set_offset(s, instr))
      bytes = 4;

   root_read read = {.first = start / 4};
   for (unsigned i = 0; i < instr->num_results; i++) {
      if (intel_is_read(s, nir_nth(value, i)))
         read.words |= util_mask(DIV_ROUND_UP(bytes, 4)) << (start % 4 + i * bytes) / 4;
   }
   return read;
}

typedef UTIL_VEC(root_read) root_read_vec;

/* Returns whether all found room. Sets go first, since every access waits for them. */
static bool
push_reads(intel_selector *s, const root_read_vec *reads)
{
   bool all = true;
   if (s->nir->has_op[NIR_OP_LOAD_CONSTANT])
      push(s, INTEL_WORD_CONSTANT_DATA, 3);
   if (s->program->stage == SHADER_STAGE_VERTEX && s->program->input->graphics->view_mask)
      push(s, SHADER_ROOT_WORD(view_index), 1);
   for (unsigned sets = 2; sets--;) {
      for (const root_read *read = reads->data; read < reads->data + reads->count; read++) {
         if ((read->first - SHADER_ROOT_WORD(set_addresses) < 2 * SHADER_MAX_SETS) == sets)
            all &= read->words && push(s, read->first, read->words);
      }
   }
   return all;
}

/* Loading these where they are used would leave a word alive in every register of the uniform file.
 */
static void
choose_fetched_words(intel_selector *s, const root_read_vec *reads)
{
   static_assert(SHADER_ROOT_WORD(push_constants) == 0 && PUSH_CONSTANT_WORDS <= 64,
                 "one mask has them all");
   uint64_t words = 0;
   for (const root_read *read = reads->data; read < reads->data + reads->count; read++) {
      if (read->first < PUSH_CONSTANT_WORDS)
         words |= read->words << read->first;
   }
   for (unsigned word = 0; word < PUSH_CONSTANT_WORDS; word++)
      words &= ~((uint64_t)(s->abi->pushed_at[word] != 0) << word);
   if (words) {
      s->abi->first_fetched = (unsigned)__builtin_ctzll(words);
      s->abi->fetched_grfs =
         DIV_ROUND_UP(util_log2(words) + 1 - s->abi->first_fetched, WORDS_PER_GRF);
   }
}

int
intel_fixed_descriptor_set(const intel_selector *s, nir_value handle, uint32_t *offset)
{
   const nir_instr *descriptor = intel_nir(s, handle);
   if (descriptor->op != NIR_OP_LOAD_DESCRIPTOR)
      return -1;
   const nir_instr *set = intel_nir(s, descriptor->src[0]);
   const nir_instr *element = intel_nir(s, descriptor->src[1]);
   if (element->op != NIR_OP_CONST || set->op != NIR_OP_LOAD_ROOT)
      return -1;
   *offset = descriptor->imm + element->src[0].id;
   return (int)((set->imm - offsetof(shader_root, set_addresses)) / sizeof(uint64_t));
}

/* Its index among the pushed ones, or their number. */
static unsigned
find_sampler(const intel_selector *s, int set, uint32_t offset)
{
   const intel_pushed_sampler *samplers = s->program->info.samplers;
   unsigned i = 0;
   while (i < s->abi->num_samplers && (samplers[i].set != set || samplers[i].offset != offset))
      i++;
   return i;
}

static void
note_sampler(intel_selector *s, const nir_instr *sample)
{
   uint32_t offset;
   int set =
      intel_fixed_descriptor_set(s, nir_srcs(s->nir, sample)[NIR_IMAGE_SRC_SAMPLER], &offset);
   unsigned count = s->abi->num_samplers;
   if (set >= 0 && count < INTEL_MAX_PUSHED_SAMPLERS && find_sampler(s, set, offset) == count &&
       !intel_sampler_controls(s, sample))
      s->program->info.samplers[s->abi->num_samplers++] = (intel_pushed_sampler){offset, set};
}

static void
push_zeros(intel_shader_info *info, unsigned count)
{
   memset(info->pushed_words + info->num_pushed_words, INTEL_WORD_ZERO, count);
   info->num_pushed_words += count;
}

/* The rest of the last register costs nothing, so it is kept for constants. Headers follow it. */
static void
push_derived_words(intel_selector *s)
{
   intel_program *p = s->program;
   intel_shader_info *info = &p->info;
   for (unsigned set = 0; set < SHADER_MAX_SETS; set++) {
      if (s->abi->pushed_at[SHADER_ROOT_WORD(set_addresses) + 2 * set])
         push(s, INTEL_WORD_SET_SURFACE + set, 1);
   }

   p->first_literal = info->num_pushed_words;
   p->literal_room = -info->num_pushed_words % WORDS_PER_GRF;
   push_zeros(info, p->literal_room);

   for (unsigned i = 0; i < s->abi->num_samplers && info->num_pushed_words < most_words(p); i++) {
      push_zeros(info, INTEL_SAMPLER_ADDRESS_WORD);
      push(s, INTEL_WORD_SAMPLER + i, 1);
      push_zeros(info, WORDS_PER_GRF - 1 - INTEL_SAMPLER_ADDRESS_WORD);
   }
}

void
intel_choose_pushed_words(intel_selector *s)
{
   root_read_vec reads = {0};
   util_vec_reserve(&s->job->scratch, &reads, 16);
   for (nir_value value = {1}; value.id < s->nir->code.instrs.count; value.id++) {
      unsigned op = intel_nir(s, value)->op;
      if (op == NIR_OP_LOAD_BUFFER && s->uses[value.id])
         intel_survey_load(s, value);
      if ((op == NIR_OP_IMAGE_SAMPLE || op == NIR_OP_IMAGE_SAMPLE_LOD ||
           op == NIR_OP_IMAGE_SAMPLE_GRAD || op == NIR_OP_IMAGE_GATHER) &&
          s->uses[value.id])
         note_sampler(s, intel_nir(s, value));
      if ((op == NIR_OP_LOAD_ROOT || op == NIR_OP_ROOT_DESCRIPTOR) && s->uses[value.id]) {
         root_read read = describe_root_read(s, value);
         util_vec_push(&s->job->scratch, &reads, read);
         s->program->reads_num_workgroups |= read.first == SHADER_ROOT_WORD(num_workgroups_address);
      }
   }
   if (!push_reads(s, &reads)) {
      memset(s->abi->pushed_at, 0, sizeof(s->abi->pushed_at));
      s->program->info.num_pushed_words = 0;
      s->program->reads_root_memory = true;
      push(s, SHADER_ROOT_WORD(self_address), 3);
      push_reads(s, &reads);
      if (has_inline_data(s->program))
         choose_fetched_words(s, &reads);
   }
   push_derived_words(s);
}

intel_arg
intel_pushed_word(const intel_selector *s, unsigned word)
{
   unsigned at = s->abi->pushed_at[word], fetched = word - s->abi->first_fetched;
   if (!at && fetched < s->abi->fetched_grfs * WORDS_PER_GRF)
      at = INTEL_MAX_INLINE_WORDS + fetched + 1;
   return at ? intel_payload_word(s->program->info.first_pushed_grf, at - 1, INTEL_TYPE_UD)
             : (intel_arg){0};
}

intel_arg
intel_pushed_sampler_header(const intel_selector *s, nir_value sampler)
{
   uint32_t offset;
   int set = intel_fixed_descriptor_set(s, sampler, &offset);
   unsigned index = set < 0 ? s->abi->num_samplers : find_sampler(s, set, offset);
   unsigned at = index < s->abi->num_samplers ? s->abi->pushed_at[INTEL_WORD_SAMPLER + index] : 0;
   return at ? intel_payload_grf(s->program->info.first_pushed_grf + (at - 1) / WORDS_PER_GRF)
             : (intel_arg){0};
}

static void
fetch_words(intel_selector *s, unsigned grf)
{
   const unsigned root = SHADER_ROOT_WORD(self_address);
   for (unsigned done = 0, count; done < s->abi->fetched_grfs; done += count) {
      count = 1u << util_log2(MIN2(s->abi->fetched_grfs - done, MAX_BLOCK_GRFS));
      intel_block_send send = {
         .space = INTEL_SPACE_GLOBAL,
         .address = {intel_pushed_word(s, root), intel_pushed_word(s, root + 1)},
         .offset = 4 * (s->abi->first_fetched + done * WORDS_PER_GRF),
         .num_results = count * WORDS_PER_GRF,
      };
      intel_fetch_lsc_block(s->program, &send, grf + done);
   }
}

unsigned
intel_place_pushed_words(intel_selector *s, unsigned grf)
{
   intel_program *p = s->program;
   p->info.first_pushed_grf = grf;
   if (!has_inline_data(p))
      return grf + p->info.num_pushed_words / WORDS_PER_GRF;
   fetch_words(s, grf + 1);
   return grf + 1 + s->abi->fetched_grfs;
}
