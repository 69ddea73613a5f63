/* Damaged modules are refused with a message, or give NIR that the validator accepts. */
#include "compiler/nir/nir_validate.h"
#include "spirv/spirv_test.h"
#include "util/random.h"

#define ROUNDS 6000
#define HEADER_WORDS 5

typedef struct seed {
   const uint32_t *words;
   uint32_t num_words;
   UTIL_VEC(uint32_t) starts; /* of its instructions */
} seed;

/* Most changes keep the framing whole, so that they get past the indexing walk. */
static void
mutate(util_random *random, const seed *from, uint32_t *words)
{
   static const uint32_t edges[] = {0, 1, 2, 3, 4, 8, 16, 64, 255, 65536, 0x7fffffff, UINT32_MAX};
   uint32_t start = from->starts.data[util_random_below(random, from->starts.count)];
   uint32_t other = from->starts.data[util_random_below(random, from->starts.count)];
   uint32_t length = from->words[start] >> 16, other_length = from->words[other] >> 16;
   uint32_t place = length > 1 ? 1 + util_random_below(random, length - 1) : 0;
   uint32_t *word = &words[start + place];

   switch (util_random_below(random, 8)) {
   case 0: *word = edges[util_random_below(random, ARRAY_SIZE(edges))]; break;
   case 1: *word += util_random_below(random, 9) - 4; break;
   case 2: *word = util_random_below(random, from->words[3]); break;
   case 3: words[start] = length << 16 | (from->words[other] & 0xffff); break;
   case 4: words[start] += util_random_below(random, 9) - 4; break;
   case 5:
      words[util_random_below(random, from->num_words)] ^= 1u << util_random_below(random, 32);
      break;
   default: *word = from->words[other + MIN2(place, other_length - 1)]; break;
   }
}

static void
translate(util_job *job, void *data)
{
   const compiler_stage *module = data;
   const spirv_entry_point *entry_points;
   const spirv_spec_constant *constants;
   spirv_list_entry_points(job, module->spirv, module->spirv_size, &entry_points);
   spirv_list_spec_constants(job, module->spirv, module->spirv_size, &constants);
   nir_validate(spirv_to_nir(job, module, NULL, true), "the front end");
}

static void
fuzz(compiler_stage module)
{
   seed from = {module.spirv, (uint32_t)(module.spirv_size / 4)};
   for (uint32_t at = HEADER_WORDS; at < from.num_words; at += from.words[at] >> 16)
      util_vec_push(&test_job()->arena, &from.starts, at);

   util_job *job = util_job_create();
   EXPECT(job);
   uint32_t accepted = 0;
   for (uint32_t round = 0; round < ROUNDS; round++) {
      util_random random = {round};
      util_job_reset(job);
      uint32_t *words = util_memdup(&job->arena, from.words, module.spirv_size);
      for (uint32_t changes = 1 + round % 3; changes; changes--)
         mutate(&random, &from, words);

      module.spirv = words;
      if (util_job_run(job, translate, &module)) {
         accepted++;
      } else if (job->error.kind != UTIL_ERROR_INVALID &&
                 job->error.kind != UTIL_ERROR_UNSUPPORTED) {
         util_error error = job->error;
         util_job_destroy(job);
         FAIL("round %u: %s", round, error.message);
      }
   }
   util_job_destroy(job);
   EXPECT(accepted > ROUNDS / 20 && accepted < ROUNDS - ROUNDS / 20);
}

TEST(fuzz, samples_of_each_stage)
{
   for (shader_stage stage = 0; stage < SHADER_STAGE_COUNT; stage++) {
      compiler_stage module = spirv_test_glsl(stage, spirv_test_sample(stage));
      spirv_test_translate(module);
      fuzz(module);
      fuzz(spirv_test_optimize(module));
   }
}
