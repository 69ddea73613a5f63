/* What other GPUs do around a fragment shader, as code in it: the sample mask, alpha to coverage,
 * forced early tests, a loop over the samples, and reading the tile to blend with it.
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
   const shader_graphics_state *state;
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

static bool
reads_tile(const shader_graphics_state *state, unsigned target)
{
   util_format format = state->color_formats[target];
   unsigned all = (1u << util_format_channels(format)) - 1;
   unsigned written = state->color_write_masks[target] & all;
   return written && (state->blend_enables >> target & 1 || has_logic_op(state, target) ||
                      (written != all && agx_format_is_packed(agx_tile_format(format))));
}

bool
agx_needs_sample_code(const nir_shader *shader, const shader_graphics_state *state)
{
   bool is_needed = shader->info.early_fragment_tests || nir_shades_samples(shader, state) ||
                    state->alpha_to_coverage || state->alpha_to_one || state->dropped_samples;
   for (unsigned target = 0; target < SHADER_MAX_COLOR_TARGETS; target++)
      is_needed |= state->color_formats[target] && reads_tile(state, target);
   return is_needed;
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
write_samples(nir_builder *b, const fragment *f, unsigned target, nir_value read, nir_value written)
{
   const shader_graphics_state *state = f->state;
   agx_blend blend = {state->color_formats[target], f->colors[target], f->second};
   if (reads_tile(state, target))
      load_target(b, target, read, &blend);

   nir_value srcs[1 + 4] = {written}, *channels = &srcs[1];
   for (unsigned i = 0; i < util_format_channels(blend.format); i++) {
      const shader_blend *equations = &state->blends[target];
      if (!(state->color_write_masks[target] >> i & 1) || nir_is_none(blend.source[i]))
         channels[i] =
            agx_format_is_packed(agx_tile_format(blend.format)) ? blend.target[i] : NIR_NONE;
      else if (has_logic_op(state, target))
         channels[i] = agx_combine_channel(b, &blend, state->logic_op, i);
      else if (state->blend_enables >> target & 1 && !state->logic_op_enable)
         channels[i] =
            agx_blend_channel(b, &blend, i == ALPHA ? equations->alpha : equations->color, i);
      else
         channels[i] = blend.source[i];
   }
   emit_effect(b, NIR_OP_AGX_STORE_TILE, target, srcs, ARRAY_SIZE(srcs));
}

/* A colour that depends on the tile is worked out for one sample at a time. */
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

   nir_value written = stored_samples(b, f);
   if (!reads_tile(state, target) || f->shades_samples || state->samples <= 1) {
      write_samples(b, f, target, f->shaded, written);
      return;
   }
   for (unsigned sample = 0; sample < state->samples; sample++) {
      nir_value one = nir_imm_int(b, 1u << sample, 16);
      write_samples(b, f, target, one, nir_iand(b, written, one));
   }
}

static void
rebuild_body(nir_rebuilder *r, fragment *f)
{
   nir_builder *b = r->b;
   if (f->tests_early)
      nir_store_reg(b, f->kept, f->shaded);
   for (uint32_t i = 1; i < r->old.instrs.count;)
      i = nir_rebuild_step(r, i);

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
agx_lower_samples(nir_shader *shader, const shader_graphics_state *state)
{
   if (shader->info.stage != SHADER_STAGE_FRAGMENT || !agx_needs_sample_code(shader, state))
      return;
   fragment f = {.state = state,
                 .tests_early = shader->info.early_fragment_tests,
                 .shades_samples = nir_shades_samples(shader, state),
                 .must_test = agx_writes_memory(shader) || state->dropped_samples};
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
