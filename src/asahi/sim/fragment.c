/* Fragment waves: their coverage, their depth and stencil tests, and their varyings.
 *
 * A wave holds quads of one primitive, and runs to its end before the next starts. So nothing is
 * ever waited for, and hidden surfaces are shaded too: the rules on waits and pass types stand in
 * for what the hardware would get wrong.
 */
#include "asahi/sim/wave.h"

enum {
   AT_CENTRE,
   AT_SAMPLE,
   AT_CENTROID,
   AT_SAMPLE_IN_REGISTER
};
enum {
   WAITS_FOR_TESTS = 0x1,
   WAITS_TO_LOAD = 0x8,
   WAITS_TO_STORE = 0xc
};
enum {
   GIVES_DEPTH = 1,
   GIVES_STENCIL = 2
};

#define PLANE_ORIGIN_TILE 32

/* Tests the samples in the fragments' coverage, and leaves those that pass. */
static void
run_tests(agxsim_group *group, sim_fragments *fragments, const uint32_t *depth,
          const uint32_t *reference)
{
   const agxsim_draw *draw = group->draw;
   sim_depth_stencil tests = draw->tests;
   if (tests.depth_compare != SIM_COMPARE_ALWAYS || tests.depth_write || tests.stencil_test) {
      tests.depth.surface = &group->depth;
      tests.stencil.surface = &group->stencil;
      sim_test_depth_stencil(&tests, fragments, depth, reference);
   }
   uint64_t count = draw->visible_samples ? sim_fragments_count(fragments) : 0;
   if (count && draw->counts_exactly)
      __atomic_fetch_add(draw->visible_samples, count, __ATOMIC_RELAXED);
   else if (count)
      __atomic_fetch_or(draw->visible_samples, 1, __ATOMIC_RELAXED);
}

static void
find_helpers(agxsim_wave *wave)
{
   uint32_t helpers = 0;
   FOR_LANES (lane)
      helpers |= (uint32_t)!wave->group->pixels.live[lane] << lane;
   wave->helpers = helpers;
}

bool
agxsim_shade_fragments(void *context, unsigned worker, sim_fragments *fragments)
{
   const agxsim_draw *draw = context;
   agxsim_group *group = draw->pass->reader.submission->engine->groups[worker];
   group->draw = draw;
   if (!draw->is_punch_through)
      run_tests(group, fragments, NULL, NULL);
   if (!draw->fragment || !sim_fragments_compact(fragments))
      return true;

   agxsim_pixels *pixels = &group->pixels;
   unsigned lanes = 4 * fragments->quad_count;
   *pixels = (agxsim_pixels){.fragments = fragments, .layer = fragments->primitive->layer};
   for (unsigned lane = 0; lane < lanes; lane++) {
      pixels->x[lane] = (uint16_t)(fragments->x[lane / 4] + lane % 2);
      pixels->y[lane] = (uint16_t)(fragments->y[lane / 4] + lane / 2 % 2);
   }
   memcpy(pixels->covered, fragments->rasterized, lanes);
   memcpy(pixels->live, fragments->coverage, lanes);
   if (draw->is_punch_through)
      memcpy(pixels->untested, pixels->live, lanes);
   find_helpers(agxsim_start_alone(group, draw->fragment, lanes));
   return agxsim_run_waves(group);
}

static void
require_wait(agxsim_wave *wave, unsigned bits)
{
   if (~wave->group->pixels.waits & bits)
      agxsim_fault(wave, "may overtake an earlier fragment: needs wait_pix %u", bits);
}

void
agxsim_check_tile_access(agxsim_wave *wave, bool stores)
{
   if (wave->group->launch->stage != AGXSIM_FRAGMENT)
      return;
   require_wait(wave, stores ? WAITS_TO_STORE : WAITS_TO_LOAD);
   if (!stores && !wave->group->draw->is_translucent)
      agxsim_fault(wave, "reads the tile, but the pass type is not translucent");
}

static void
run_wait(agxsim_wave *wave, const agxsim_instr *instr)
{
   wave->group->pixels.waits |= (unsigned)instr->immediate;
}

/* Of the `affected` samples, those that are not `kept` die, and the others are tested. */
static void
settle_samples(agxsim_wave *wave, const agxsim_row affected, const agxsim_row kept,
               const uint32_t *depth, const uint32_t *reference)
{
   agxsim_pixels *pixels = &wave->group->pixels;
   sim_fragments *fragments = pixels->fragments;
   if (!wave->group->draw->is_punch_through)
      agxsim_fault(wave, "kills or tests samples, but the pass type is not punch-through");

   uint32_t again = 0, any = 0;
   FOR_LANES (lane) {
      uint32_t samples = affected[lane] & wave->active[lane] & pixels->live[lane];
      again |= samples & ~pixels->untested[lane];
      pixels->untested[lane] &= (uint8_t)~samples;
      pixels->live[lane] &= (uint8_t)~samples;
      fragments->coverage[lane] = (uint8_t)(samples & kept[lane]);
      any |= fragments->coverage[lane];
   }
   if (again)
      agxsim_fault(wave, "kills or tests a sample that has been tested");
   if (any) {
      require_wait(wave, WAITS_FOR_TESTS);
      run_tests(wave->group, fragments, depth, reference);
      FOR_LANES (lane)
         pixels->live[lane] |= fragments->coverage[lane];
   }
   find_helpers(wave);
}

static void
run_sample_mask(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_row affected, kept;
   agxsim_read(wave, instr->src[0], affected);
   agxsim_read(wave, instr->src[1], kept);
   settle_samples(wave, affected, kept, NULL, NULL);
}

static void
run_emit(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_row affected, depth, reference;
   agxsim_read(wave, instr->src[0], affected);
   agxsim_read(wave, instr->src[1], depth);
   agxsim_read(wave, instr->src[2], reference);
   settle_samples(wave, affected, affected, instr->op & GIVES_DEPTH ? depth : NULL,
                  instr->op & GIVES_STENCIL ? reference : NULL);
}

static agxsim_coefficient
find_coefficient(agxsim_wave *wave, unsigned number)
{
   const agxsim_draw *draw = wave->group->draw;
   if (number >= draw->coefficient_count)
      agxsim_fault(wave, "reads coefficient register %u of %u", number, draw->coefficient_count);
   return draw->coefficients[number];
}

static sim_plane
find_plane(const sim_primitive *primitive, agxsim_coefficient coefficient)
{
   float values[3] = {0, coefficient.source == SOURCE_POINT_S,
                      coefficient.source == SOURCE_POINT_T};
   switch (coefficient.source) {
   case SOURCE_INVERSE_W: return primitive->inverse_w;
   case SOURCE_DEPTH: return primitive->depth;
   case SOURCE_VARYING:
      for (unsigned i = 0; i < 3; i++)
         values[i] = util_bits_float(primitive->vertices[i]->varyings[coefficient.varying]);
      break;
   case SOURCE_POINT_S:
   case SOURCE_POINT_T: break;
   default: return (sim_plane){.c = util_bits_float(AGXSIM_POISON_OUTPUT * 0x10001u)};
   }
   return sim_primitive_plane(primitive, values, coefficient.shading == SHADING_PERSPECTIVE);
}

/* A plane's two slopes and its value at the corner of the tile. Of a flat varying, only the one
 * word that Honeykrisp reads is known.
 */
static void
find_words(agxsim_wave *wave, unsigned number, uint32_t words[3])
{
   const agxsim_pixels *pixels = &wave->group->pixels;
   const sim_primitive *primitive = pixels->fragments->primitive;
   agxsim_coefficient coefficient = find_coefficient(wave, number);
   if (coefficient.shading == SHADING_FLAT) {
      uint32_t *word = &words[wave->group->draw->is_first_of_fan ? 1 : 2];
      words[0] = words[1] = words[2] = AGXSIM_POISON_OUTPUT * 0x10001u;
      if (coefficient.source == SOURCE_VARYING)
         *word = primitive->provoking->varyings[coefficient.varying];
      else if (coefficient.source == SOURCE_PRIMITIVE_ID)
         *word = primitive->id;
      return;
   }
   sim_plane plane = find_plane(primitive, coefficient);
   unsigned x = pixels->x[0] & -PLANE_ORIGIN_TILE, y = pixels->y[0] & -PLANE_ORIGIN_TILE;
   words[0] = agxsim_float_bits(plane.a, 2);
   words[1] = agxsim_float_bits(plane.b, 2);
   words[2] = agxsim_float_bits(plane.a * x + plane.b * y + plane.c, 2);
}

static void
run_load_coefficients(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_row numbers, rows[3] = {0};
   uint32_t words[3] = {0}, last = UINT32_MAX;
   agxsim_read(wave, instr->src[0], numbers);
   FOR_ACTIVE_LANES (lane, wave) {
      if (numbers[lane] != last)
         find_words(wave, last = numbers[lane], words);
      for (unsigned i = 0; i < 3; i++)
         rows[i][lane] = words[i];
   }
   agxsim_operand data = instr->dst;
   for (unsigned i = 0; i < 3; i++, data.value += 2)
      agxsim_write(wave, data, rows[i]);
}

typedef struct points {
   agxsim_float_row x, y;
} points;

static void
find_points(agxsim_wave *wave, const agxsim_instr *instr, points *at)
{
   const agxsim_pixels *pixels = &wave->group->pixels;
   const sim_fragments *fragments = pixels->fragments;
   FOR_LANES (lane) {
      at->x[lane] = pixels->x[lane] + 0.5;
      at->y[lane] = pixels->y[lane] + 0.5;
   }
   if (instr->op == AT_CENTRE)
      return;

   agxsim_row samples;
   agxsim_read(wave, instr->src[2], samples);
   FOR_LANES (lane) {
      unsigned covered = pixels->covered[lane], sample = samples[lane] % fragments->samples;
      if (instr->op == AT_CENTROID && (!covered || covered == util_mask(fragments->samples)))
         continue;
      if (instr->op == AT_CENTROID)
         sample = (unsigned)__builtin_ctz(covered);
      at->x[lane] += fragments->sample_positions[sample][0] / 16.0 - 0.5;
      at->y[lane] += fragments->sample_positions[sample][1] / 16.0 - 0.5;
   }
}

VECTORISED static void
evaluate_reciprocal(sim_plane plane, const points *restrict at, double *restrict row)
{
   FOR_LANES (lane)
      row[lane] = 1 / (plane.a * at->x[lane] + plane.b * at->y[lane] + plane.c);
}

VECTORISED static void
evaluate(sim_plane plane, const points *restrict at, const double *restrict scale,
         uint32_t *restrict row)
{
   FOR_LANES (lane) {
      double value = plane.a * at->x[lane] + plane.b * at->y[lane] + plane.c;
      row[lane] = util_float_bits((float)(value * scale[lane]));
   }
}

static sim_plane
iterated_plane(agxsim_wave *wave, unsigned number)
{
   agxsim_coefficient coefficient = find_coefficient(wave, number);
   if (coefficient.shading == SHADING_FLAT)
      agxsim_fault(wave, "iterates a flat varying, whose slopes are unknown");
   return find_plane(wave->group->pixels.fragments->primitive, coefficient);
}

/* src[0] is the first coefficient register, src[1] that of the divisor, and src[2] the sample. */
static void
run_iterate(agxsim_wave *wave, const agxsim_instr *instr)
{
   points at;
   agxsim_float_row scale;
   find_points(wave, instr, &at);
   evaluate_reciprocal(instr->invert ? iterated_plane(wave, (unsigned)instr->src[1].value)
                                     : (sim_plane){.c = 1},
                       &at, scale);
   agxsim_row numbers, row, other;
   agxsim_read(wave, instr->src[0], numbers);
   uint32_t first = numbers[__builtin_ctz(wave->exec)];

   agxsim_operand data = instr->dst;
   for (unsigned i = 0; i < instr->mask; i++, data.value += data.halves) {
      evaluate(iterated_plane(wave, first + i), &at, scale, row);
      for (uint64_t lanes = instr->src[0].file == FILE_REGISTER ? wave->exec : 0; lanes;) {
         unsigned lane = util_take_bit(&lanes);
         evaluate(iterated_plane(wave, numbers[lane] + i), &at, scale, other);
         row[lane] = other[lane];
      }
      if (data.halves == 1)
         agxsim_narrow_row(row);
      agxsim_write(wave, data, row);
   }
}

static agxsim_operand
small_source(agxsim_decoder *d, unsigned value, bool is_immediate)
{
   return is_immediate ? (agxsim_operand){.value = (int32_t)value, .halves = 1}
                       : agxsim_register(d, value, 1, 1);
}

static void
decode_varying(agxsim_decoder *d, bool is_raw, bool is_projected)
{
   agxsim_instr *instr = d->instr;
   agxsim_begin(d,
                is_raw         ? "ldcf"
                : is_projected ? "iterproj"
                               : "iter",
                is_raw ? run_load_coefficients : run_iterate, 8);
   agxsim_expect(d, 15, 1, 1);
   instr->src[0] = small_source(d, agxsim_take_split(d, 16, 6, 58, 2), !agxsim_take(d, 23, 1));
   unsigned half = agxsim_take_split(d, 9, 6, 56, 2);
   if (is_raw) {
      agxsim_expect(d, 8, 1, 1);
      agxsim_expect(d, 30, 2, 1);
      instr->dst = agxsim_register(d, half, 2, 3);
      return;
   }

   instr->mask = (uint8_t)((agxsim_take(d, 30, 2) + 3) % 4 + 1);
   instr->dst = agxsim_register(d, half, agxsim_take(d, 8, 1) + 1, instr->mask);
   instr->invert = is_projected;
   if (is_projected)
      instr->src[1].value = (int32_t)agxsim_take_split(d, 24, 6, 60, 2);
   instr->op = (uint8_t)agxsim_take(d, 48, 2);
   if (instr->op % 2)
      instr->src[2] = small_source(d, agxsim_take(d, 32, 8), instr->op != AT_SAMPLE_IN_REGISTER);
}

static void
decode_tests(agxsim_decoder *d, bool emits)
{
   agxsim_instr *instr = d->instr;
   agxsim_begin(d, emits ? "zs_emit" : "sample_mask", emits ? run_emit : run_sample_mask, 4);
   instr->src[0] = small_source(d, agxsim_take_split(d, 9, 6, 24, 2), agxsim_take(d, 8, 1));
   unsigned second = agxsim_take_split(d, 16, 6, 26, 2);
   if (!emits) {
      instr->src[1] = small_source(d, second, agxsim_take(d, 23, 1));
      return;
   }
   instr->op = (uint8_t)agxsim_take(d, 29, 2);
   if (!instr->op)
      agxsim_fault(d->wave, "gives neither depth nor stencil");
   if (instr->op & GIVES_DEPTH)
      instr->src[1] = agxsim_register(d, second, 2, 1);
   if (instr->op & GIVES_STENCIL)
      instr->src[2] = agxsim_register(d, second + 2 * (instr->op & GIVES_DEPTH), 1, 1);
}

static void
decode_wait(agxsim_decoder *d)
{
   agxsim_begin(d, "wait_pix", run_wait, 4);
   d->instr->immediate = (int32_t)agxsim_take(d, 8, 4);
   d->instr->runs_without_lanes = true;
   if (d->instr->immediate & ~(WAITS_FOR_TESTS | WAITS_TO_STORE))
      agxsim_fault(d->wave, "waits for something unknown");
}

bool
agxsim_decode_fragment(agxsim_decoder *d)
{
   switch (d->bytes[0]) {
   case 0x21: decode_varying(d, false, false); break;
   case 0x61: decode_varying(d, false, true); break;
   case 0xa1: decode_varying(d, true, false); break;
   case 0x41: decode_tests(d, true); break;
   case 0xc1: decode_tests(d, false); break;
   case 0x48: decode_wait(d); break;
   default: return false;
   }
   agxsim_take(d, 6, 2);
   agxsim_require_stage(d, 1u << AGXSIM_FRAGMENT);
   d->instr->unit = AGXSIM_GRAPHICS;
   return true;
}
