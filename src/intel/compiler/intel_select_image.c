/* Selection of image instructions, which intel_nir_lower_image.c has fitted to the hardware. */
#include "intel/compiler/intel_abi.h"

static intel_arg
get(intel_selector *s, nir_value value)
{
   return nir_is_none(value) ? (intel_arg){0} : intel_get(s, value, INTEL_TYPE_UD);
}

static unsigned
get_coords(intel_selector *s, const nir_value *src, intel_arg coords[4])
{
   unsigned count = 0;
   for (; count < 4 && !nir_is_none(src[NIR_IMAGE_SRC_COORD + count]); count++)
      coords[count] = get(s, src[NIR_IMAGE_SRC_COORD + count]);
   return count;
}

/* A message may leave off its last channels. */
static unsigned
count_results(const intel_selector *s, const nir_instr *instr)
{
   unsigned count = instr->num_results;
   while (count > 1 && !intel_is_read(s, nir_nth(s->current, count - 1)))
      count--;
   return count;
}

static void
define_results(intel_selector *s, const intel_arg *results, unsigned count)
{
   for (unsigned i = 0; i < count; i++)
      intel_define(s, nir_nth(s->current, i), results[i]);
}

uint32_t
intel_sampler_controls(const intel_selector *s, const nir_instr *sample)
{
   const nir_value *src = nir_srcs(s->nir, sample), *offsets = src + NIR_IMAGE_SRC_OFFSET;
   uint32_t controls = sample->op == NIR_OP_IMAGE_GATHER ? INTEL_GATHER_COMPONENT(sample->aux) : 0;
   for (unsigned i = 0; i < 3 && !nir_is_none(offsets[i]) && intel_offsets_fit_header(s->nir, src);
        i++)
      controls |= INTEL_TEXEL_OFFSET(i, intel_nir(s, offsets[i])->src[0].id);
   return controls;
}

static intel_arg
get_header(intel_selector *s, nir_value sampler, uint32_t controls)
{
   intel_arg pushed = intel_pushed_sampler_header(s, sampler);
   if (!controls && intel_is_given(pushed))
      return pushed;

   intel_memo *memo = intel_find_memo(s, sampler.id, controls, INTEL_MEMO_SAMPLER);
   if (!intel_is_given(memo->value)) {
      intel_arg base = intel_descriptor_base(s, sampler);
      memo->value = intel_sampler_header(s->program, base, intel_nir(s, sampler)->imm, controls);
   }
   return memo->value;
}

static void
select_sample(intel_selector *s, const nir_instr *instr, intel_sampler_op op)
{
   const nir_value *src = nir_srcs(s->nir, instr);
   intel_sampler_send send = {.op = op, .num_results = count_results(s, instr)};
   send.image = intel_get_surface(s, src[NIR_IMAGE_SRC_IMAGE]);
   send.num_coords = get_coords(s, src, send.coords);
   send.lod = get(s, src[NIR_IMAGE_SRC_LOD]);
   send.compare = get(s, src[NIR_IMAGE_SRC_COMPARE]);
   send.min_lod = get(s, src[NIR_IMAGE_SRC_MIN_LOD]);

   send.is_cube = (instr->imm & NIR_IMAGE_DIM_MASK) == NIR_IMAGE_CUBE;
   bool offsets_fit = intel_offsets_fit_header(s->nir, src);
   if (!offsets_fit && op != INTEL_SAMPLE_GATHER)
      util_job_fail(s->job, UTIL_ERROR_UNSUPPORTED,
                    "a texel offset must be a constant from -8 to 7");
   for (unsigned i = 0; i < 3; i++) {
      send.ddx[i] = get(s, src[NIR_IMAGE_SRC_DDX + i]);
      send.ddy[i] = get(s, src[NIR_IMAGE_SRC_DDY + i]);
      if (!offsets_fit && i < 2)
         send.offsets[i] = get(s, src[NIR_IMAGE_SRC_OFFSET + i]);
   }
   if (op < INTEL_SAMPLE_FETCH)
      send.header = get_header(s, src[NIR_IMAGE_SRC_SAMPLER], intel_sampler_controls(s, instr));

   /* A gather always returns its four texels. */
   intel_arg results[4];
   unsigned count = send.num_results;
   send.num_results = op == INTEL_SAMPLE_GATHER ? 4 : count;
   intel_lower_sampler(s->program, &send, results);
   define_results(s, results, count);
}

/* The hardware gives the width, height and depth of level 0, and then the number of levels. */
static void
select_query(intel_selector *s, const nir_instr *instr, unsigned first)
{
   nir_value image = nir_srcs(s->nir, instr)[NIR_IMAGE_SRC_IMAGE];
   intel_arg results[4];
   if (instr->op == NIR_OP_IMAGE_SAMPLES || (instr->imm & NIR_IMAGE_DIM_MASK) == NIR_IMAGE_BUFFER) {
      intel_define(s, s->current, intel_load_descriptor_size(s, image));
      return;
   }
   unsigned count = count_results(s, instr);
   intel_sampler_send send = {
      .op = INTEL_SAMPLE_SIZE, .image = intel_get_surface(s, image), .num_results = first + count};
   intel_lower_sampler(s->program, &send, results);
   define_results(s, results + first, count);
}

static void
select_access(intel_selector *s, const nir_instr *instr)
{
   if (instr->imm & NIR_IMAGE_MULTISAMPLED)
      util_job_fail(s->job, UTIL_ERROR_UNSUPPORTED, "a storage image cannot be multisampled");

   const nir_value *src = nir_srcs(s->nir, instr), *data = src + NIR_IMAGE_SRC_DATA;
   intel_memory_send send = {.space = INTEL_SPACE_IMAGE,
                             .bytes = 4,
                             .coherent = instr->flags & (NIR_FLAG_COHERENT | NIR_FLAG_VOLATILE)};
   send.surface = intel_get_surface(s, src[NIR_IMAGE_SRC_IMAGE]);
   send.num_addresses = get_coords(s, src, send.address);
   if (instr->op == NIR_OP_IMAGE_ATOMIC) {
      intel_describe_atomic(s, instr, data, &send);
   } else if (instr->op == NIR_OP_IMAGE_LOAD) {
      send.num_results = count_results(s, instr);
   } else {
      send.op = INTEL_MEMORY_STORE;
      for (; send.num_data < 4 && !nir_is_none(data[send.num_data]); send.num_data++)
         send.data[send.num_data] = get(s, data[send.num_data]);
   }

   intel_arg results[4];
   intel_guard_write(s, &send);
   intel_lower_memory(s->program, &send, results);
   define_results(s, results, send.num_results);
}

bool
intel_select_image(intel_selector *s, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_IMAGE_SAMPLE: select_sample(s, instr, INTEL_SAMPLE); break;
   case NIR_OP_IMAGE_SAMPLE_LOD: select_sample(s, instr, INTEL_SAMPLE_LOD); break;
   case NIR_OP_IMAGE_SAMPLE_GRAD: select_sample(s, instr, INTEL_SAMPLE_GRAD); break;
   case NIR_OP_IMAGE_GATHER: select_sample(s, instr, INTEL_SAMPLE_GATHER); break;
   case NIR_OP_IMAGE_QUERY_LOD: select_sample(s, instr, INTEL_SAMPLE_QUERY_LOD); break;
   case NIR_OP_IMAGE_FETCH:
      select_sample(s, instr,
                    instr->imm & NIR_IMAGE_MULTISAMPLED ? INTEL_SAMPLE_FETCH_SAMPLE
                                                        : INTEL_SAMPLE_FETCH);
      break;
   case NIR_OP_IMAGE_SIZE:
   case NIR_OP_IMAGE_SAMPLES: select_query(s, instr, 0); break;
   case NIR_OP_IMAGE_LEVELS: select_query(s, instr, 3); break;
   case NIR_OP_IMAGE_LOAD:
   case NIR_OP_IMAGE_STORE:
   case NIR_OP_IMAGE_ATOMIC: select_access(s, instr); break;
   default: return false;
   }
   return true;
}
