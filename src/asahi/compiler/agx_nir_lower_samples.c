/* What other GPUs do around a fragment shader, as code in it: the sample mask, alpha to coverage,
 * forced early tests, a loop over the samples, reading the tile to blend with it, and targets that
 * have no room there.
 *
 * Most shaders need none of that, and skip this pass: selection then ends them itself. A sample is
 * killed or tested once, and not killed after that. So after early tests, a discard only narrows
 * the mask that the stores are given.
 */
#include "asahi/compiler/agx_nir.h"
#include "asahi/compiler/agx_passes.h"
#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_rebuild.h"

#define ALPHA 3

typedef struct fragment {
   const compiler_backend_input *input;
   const shader_graphics_state *state;
   unsigned spilled; /* as in agx_tile_layout */
   bool tests_early, shades_samples;
   bool must_test; /* the hardware may not run the tests before the shader */
   nir_value sample;
   nir_value shaded; /* the mask of the samples that this run of the body is for */
   nir_reg kept;     /* with early tests: those of them that it has not discarded */
   nir_value colors[SHADER_MAX_COLOR_TARGETS][4], second[4], depth;
} fragment;

static bool
has_logic_op(const shader_graphics_state *state, unsigned target)
{
   util_format_number number = util_format_get_number(state->color_formats[target]);
   return state->logic_op_enable && number != UTIL_NUMBER_FLOAT && number != UTIL_NUMBER_SRGB;
}

/* Whether a store cannot leave some channels as they are. */
static bool
is_stored_whole(const fragment *f, unsigned target)
{
   return f->spilled >> target & 1 ||
          agx_format_is_packed(agx_tile_format(f->state->color_formats[target]));
}

static bool
reads_target(const fragment *f, unsigned target)
{
   const shader_graphics_state *state = f->state;
   unsigned all = (1u << util_format_channels(state->color_formats[target])) - 1;
   unsigned written = state->color_write_masks[target] & all;
   return written && (state->blend_enables >> target & 1 || has_logic_op(state, target) ||
                      (written != all && is_stored_whole(f, target)));
}

static bool
is_needed(const nir_shader *shader, const fragment *f)
{
   const shader_graphics_state *state = f->state;
   if (f->tests_early || f->shades_samples || state->alpha_to_coverage || state->alpha_to_one ||
       state->dropped_samples)
      return true;
   for (unsigned target = 0; target < SHADER_MAX_COLOR_TARGETS; target++) {
      if (state->color_formats[target] && reads_target(f, target))
         return true;
   }
   for (uint32_t i = 1; f->spilled && i < shader->code.instrs.count; i++) {
      const nir_instr *instr = &shader->code.instrs.data[i];
      if (instr->op == NIR_OP_STORE_OUTPUT && (uint64_t)f->spilled >> instr->imm / 4 & 1)
         return true;
   }
   return false;
}

static void
emit_effect(nir_builder *b, nir_op op, uint32_t imm, const nir_value *srcs, unsigned count)
{
   nir_emit(b, &(nir_instr){.op = op, .num_srcs = (uint16_t)count, .imm = imm}, srcs);
}

static void
run_tests(nir_builder *b, nir_value samples, nir_value depth)
{
   emit_effect(b, NIR_OP_AGX_TEST_SAMPLES, 0, (nir_value[]){samples, depth}, 2);
}

static void
drop_samples(nir_builder *b, fragment *f, nir_value mask)
{
   if (f->tests_early) {
      nir_value others = nir_inot(b, mask);
      nir_store_reg(b, f->kept, nir_iand(b, nir_load_reg(b, f->kept), others));
   } else {
      nir_agx_kill_samples(b, f->shades_samples ? nir_iand(b, mask, f->shaded) : mask);
      f->must_test = true;
   }
}

static nir_value
stored_samples(nir_builder *b, const fragment *f)
{
   return f->tests_early ? nir_load_reg(b, f->kept) : f->shaded;
}

static bool
lower(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   fragment *f = b->data;
   unsigned slot = old->imm / 4;
   switch (old->op) {
   case NIR_OP_STORE_OUTPUT:
      *(slot == SHADER_SLOT_FRAG_DEPTH    ? &f->depth
        : slot == SHADER_SLOT_DUAL_SOURCE ? &f->second[old->imm % 4]
                                          : &f->colors[slot][old->imm % 4]) = src[0];
      return true;
   case NIR_OP_AGX_KILL_SAMPLES: drop_samples(b, f, src[0]); return true;
   case NIR_OP_SAMPLE_ID: *dst = f->sample; return true;
   case NIR_OP_IS_HELPER: {
      if (!f->shades_samples && !f->tests_early)
         return false;
      nir_value live = nir_agx_coverage(b);
      *dst = nir_ieq_imm(b, nir_iand(b, live, stored_samples(b, f)), 0);
      return true;
   }
   default: return false;
   }
}

static void
cover_by_alpha(nir_builder *b, fragment *f)
{
   nir_value alpha = f->colors[0][ALPHA];
   if (nir_is_none(alpha) || util_format_is_integer(f->state->color_formats[0]))
      return;
   nir_value share = nir_fmul_imm(b, nir_fsat(b, alpha), MAX2(f->state->samples, 1));
   nir_value count = nir_f2u(b, nir_fadd_imm(b, share, 0.5), 32);
   drop_samples(b, f, nir_ishl(b, nir_imm_int(b, AGX_ALL_SAMPLES, 16), count));
}

/* Halves are loaded as they are, since Honeykrisp does not let the load convert them. */
static void
load_target(nir_builder *b, unsigned target, nir_value samples, agx_blend *blend)
{
   agx_format stored = agx_tile_format(blend->format);
   nir_instr load = {.op = NIR_OP_AGX_LOAD_TILE,
                     .bit_size = stored < AGX_FORMAT_I32 || stored == AGX_FORMAT_F16 ? 16 : 32,
                     .num_srcs = 1,
                     .num_results = (uint8_t)util_format_channels(blend->format),
                     .imm = target};
   nir_value first = nir_emit(b, &load, &samples);
   for (unsigned i = 0; i < load.num_results; i++)
      blend->target[i] =
         stored == AGX_FORMAT_F16 ? nir_f2f(b, nir_nth(first, i), 32) : nir_nth(first, i);
}

static void
find_channels(nir_builder *b, const fragment *f, unsigned target, const agx_blend *blend,
              nir_value channels[4])
{
   const shader_graphics_state *state = f->state;
   const shader_blend *equations = &state->blends[target];
   for (unsigned i = 0; i < util_format_channels(blend->format); i++) {
      if (!(state->color_write_masks[target] >> i & 1) || nir_is_none(blend->source[i]))
         channels[i] = is_stored_whole(f, target) ? blend->target[i] : NIR_NONE;
      else if (has_logic_op(state, target))
         channels[i] = agx_combine_channel(b, blend, state->logic_op, i);
      else if (state->blend_enables >> target & 1 && !state->logic_op_enable)
         channels[i] =
            agx_blend_channel(b, blend, i == ALPHA ? equations->alpha : equations->color, i);
      else
         channels[i] = blend->source[i];
   }
}

static void
write_tile(nir_builder *b, const fragment *f, unsigned target, nir_value read, nir_value written)
{
   agx_blend blend = {f->state->color_formats[target], f->colors[target], f->second};
   if (reads_target(f, target))
      load_target(b, target, read, &blend);
   nir_value srcs[1 + 4] = {written};
   find_channels(b, f, target, &blend, &srcs[1]);
   emit_effect(b, NIR_OP_AGX_STORE_TILE, target, srcs, ARRAY_SIZE(srcs));
}

/* Unlike a store to the tile, one to an image knows nothing of coverage. */
static void
write_spilled(nir_builder *b, const fragment *f, unsigned target, nir_value sample,
              nir_value written)
{
   agx_blend blend = {f->state->color_formats[target], f->colors[target], f->second};
   nir_value channels[4] = {NIR_NONE};
   nir_value live = nir_iand(b, nir_agx_coverage(b), written);
   nir_begin_if(b, nir_ine_imm(b, live, 0));
   if (reads_target(f, target))
      agx_load_spilled_target(b, f->input, target, sample, blend.target);
   find_channels(b, f, target, &blend, channels);
   agx_store_spilled_target(b, f->input, target, sample, channels);
   nir_end_if(b, NULL, 0, NULL);
}

/* A colour that depends on the target, or is spilled, is worked out for one sample at a time. */
static void
write_target(nir_builder *b, fragment *f, unsigned target)
{
   const shader_graphics_state *state = f->state;
   util_format format = state->color_formats[target];
   nir_value *color = f->colors[target];
   bool is_written = false;
   for (unsigned i = 0; i < util_format_channels(format); i++)
      is_written |= state->color_write_masks[target] >> i & 1 && !nir_is_none(color[i]);
   if (!is_written)
      return;
   if (state->alpha_to_one && !util_format_is_integer(format))
      color[ALPHA] = f->second[ALPHA] = nir_imm_float(b, 1, 32);

   const bool is_spilled = f->spilled >> target & 1;
   const bool takes_turns =
      (is_spilled || reads_target(f, target)) && state->samples > 1 && !f->shades_samples;
   if (is_spilled)
      nir_agx_wait_pixel(b);
   for (unsigned turn = 0; turn < (takes_turns ? state->samples : 1); turn++) {
      nir_value read = takes_turns ? nir_imm_int(b, 1u << turn, 16) : f->shaded;
      nir_value written = stored_samples(b, f);
      written = takes_turns ? nir_iand(b, written, read) : written;
      if (is_spilled)
         write_spilled(b, f, target, f->shades_samples ? f->sample : nir_imm_int(b, turn, 32),
                       written);
      else
         write_tile(b, f, target, read, written);
   }
}

static void
rebuild_body(nir_rebuilder *r, fragment *f)
{
   nir_builder *b = r->b;
   if (f->tests_early)
      nir_store_reg(b, f->kept, f->shaded);
   nir_rebuild_rest(r, 1);

   if (f->state->alpha_to_coverage)
      cover_by_alpha(b, f);
   if (!f->tests_early && (f->must_test || !nir_is_none(f->depth)))
      run_tests(b, f->shaded, f->depth);
   for (unsigned target = 0; target < SHADER_MAX_COLOR_TARGETS; target++)
      write_target(b, f, target);
}

static void
loop_over_samples(nir_rebuilder *r, fragment *f)
{
   nir_builder *b = r->b;
   nir_value first = nir_imm_int(b, 0, 32);
   nir_block loop = nir_begin_block(b);
   nir_begin_loop(b, &first, 1, &f->sample);
   f->shaded = nir_ishl(b, nir_imm_int(b, 1, 16), f->sample);
   rebuild_body(r, f);
   nir_value next = nir_iadd_imm(b, f->sample, 1);
   nir_break_if(b, loop, nir_ieq_imm(b, next, f->state->samples), NULL, 0);
   nir_end_loop(b, &next, 1);
   nir_end_block(b, NULL, 0, NULL);
}

void
agx_lower_samples(nir_shader *shader, const compiler_backend_input *input)
{
   const shader_graphics_state *state = input->graphics;
   if (shader->info.stage != SHADER_STAGE_FRAGMENT)
      return;
   fragment f = {.input = input,
                 .state = state,
                 .spilled = agx_lay_out_tile(state->color_formats, state->samples).spilled,
                 .tests_early = shader->info.early_fragment_tests,
                 .shades_samples = nir_shades_samples(shader, state),
                 .must_test = agx_writes_memory(shader) || state->dropped_samples};
   if (!is_needed(shader, &f))
      return;
   bool discards = shader->has_op[NIR_OP_AGX_KILL_SAMPLES] || state->alpha_to_coverage;
   if (f.tests_early)
      f.kept = nir_add_reg(shader, 16);

   nir_rebuilder r;
   nir_rebuild_begin(&r, shader, 0);
   nir_builder *b = r.b;
   r.lower = lower;
   b->data = &f;
   f.shaded = nir_imm_int(b, AGX_ALL_SAMPLES, 16);
   if (state->dropped_samples)
      nir_agx_kill_samples(b, nir_imm_int(b, state->dropped_samples, 16));
   if (f.tests_early && (f.must_test || discards))
      run_tests(b, f.shaded, NIR_NONE);
   if (f.shades_samples)
      loop_over_samples(&r, &f);
   else
      rebuild_body(&r, &f);
   nir_rebuild_end(&r);

   if (f.tests_early) {
      shader->has_regs = true;
      nir_lower_regs_to_ssa(shader);
   }
}
