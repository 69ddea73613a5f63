/* The depth-bounds, stencil and depth tests, one sample of a batch at a time. */
#include "sim/gfx/quad.h"
#include "sim/gfx/target.h"

/* One sample of a batch in one buffer. */
typedef struct buffer_view {
   uint64_t lanes; /* that have an element */
   uint8_t *elements[SIM_MAX_LANES];
   sim_texels stored;
} buffer_view;

static bool
open_buffer(const sim_target *target, const sim_fragments *fragments, uint32_t sample,
            uint64_t lanes, buffer_view *view)
{
   view->lanes = lanes;
   if (!sim_target_locate(target, fragments, sample, &view->lanes, view->elements))
      return false;
   sim_texels_read(view->elements, target->surface->format.size, fragments->quad_count,
                   &view->stored);
   return true;
}

static void
write_back(const sim_target *target, const sim_fragments *fragments, uint64_t lanes,
           buffer_view *view)
{
   if (!(view->lanes & lanes))
      return;
   for (uint64_t unchanged = view->lanes & ~lanes; unchanged;)
      view->elements[util_take_bit(&unchanged)] = NULL;
   sim_texels_write(view->elements, target->surface->format.size, fragments->quad_count,
                    &view->stored);
}

static void
incoming_depth(const sim_fragments *fragments, uint32_t sample, const uint32_t *from_shader,
               uint32_t *depth)
{
   const sim_primitive *primitive = fragments->primitive;
   const uint8_t *at = fragments->sample_positions[sample];
   if (from_shader) {
      for (unsigned q = 0; q < fragments->quad_count; q++) {
         quad_float value = quad_load(from_shader, q);
         quad_store(depth, q, quad_clamp(value, primitive->min_depth, primitive->max_depth));
      }
   } else if (fragments->samples == 1) {
      sim_fragments_depth(fragments, NULL, depth);
   } else {
      sim_positions positions;
      for (unsigned q = 0; q < fragments->quad_count; q++) {
         quad_store(positions.x, q, quad_splat((float)at[0] / 16));
         quad_store(positions.y, q, quad_splat((float)at[1] / 16));
      }
      sim_fragments_depth(fragments, &positions, depth);
   }
}

/* Finds the lanes that fail each test, and leaves the incoming depth in the view, packed. Codes of
 * up to 24 bits are exact as floats, so both kinds of buffer compare as floats.
 */
static void
test_depth(const sim_depth_stencil *state, const uint32_t *depth, unsigned quads, buffer_view *view,
           uint64_t *out_of_bounds, uint64_t *failed)
{
   const sim_format *format = &state->depth.surface->format;
   bool normalized = format->number != SIM_FLOAT;
   int32_t largest = (int32_t)util_mask(MIN2(format->bits[0], 24));
   quad_float bounds = {state->min_bound, state->max_bound};
   if (normalized)
      bounds = quad_to_float(quad_round_even(quad_clamp(bounds, 0, 1) * (float)largest));

   uint64_t within = 0, passed = 0;
   for (unsigned q = 0; q < quads; q++) {
      quad_float stored = quad_load(view->stored.channels[0], q);
      quad_float incoming = quad_load(depth, q), packed = incoming;
      if (normalized) {
         quad_int code = quad_round_even(quad_clamp(incoming, 0, 1) * (float)largest);
         packed = (quad_float)(code | ((quad_int)stored & ~largest));
         incoming = quad_to_float(code);
         stored = quad_to_float((quad_int)stored & largest);
      }
      within |= (uint64_t)quad_bits((stored >= bounds[0]) & (stored <= bounds[1])) << 4 * q;
      passed |= (uint64_t)quad_bits(quad_compare(state->depth_compare, incoming, stored)) << 4 * q;
      quad_store(view->stored.channels[0], q, packed);
   }
   *out_of_bounds = state->bounds_test ? view->lanes & ~within : 0;
   *failed = view->lanes & ~passed;
}

static quad_int
stencil_result(sim_stencil_op op, quad_int stored, quad_int reference)
{
   switch (op) {
   case SIM_STENCIL_KEEP: return stored;
   case SIM_STENCIL_ZERO: return quad_splat_int(0);
   case SIM_STENCIL_REPLACE: return reference;
   case SIM_STENCIL_INCREMENT_CLAMP: return quad_clamp_int(stored + 1, 0, UINT8_MAX);
   case SIM_STENCIL_DECREMENT_CLAMP: return quad_clamp_int(stored - 1, 0, UINT8_MAX);
   case SIM_STENCIL_INVERT: return ~stored;
   case SIM_STENCIL_INCREMENT_WRAP: return stored + 1;
   default: return stored - 1;
   }
}

/* Returns the lanes that fail, and leaves the new values in the view. */
static uint64_t
test_stencil(const sim_stencil_face *face, const uint32_t *from_shader, uint64_t depth_failed,
             unsigned quads, buffer_view *view)
{
   uint64_t passed = 0;
   for (unsigned q = 0; q < quads; q++) {
      quad_int stored = (quad_int)quad_load(view->stored.channels[0], q) & UINT8_MAX;
      quad_int reference =
         from_shader ? (quad_int)quad_load(from_shader, q) : quad_splat_int(face->reference);
      quad_int passes = quad_compare(face->compare, quad_to_float(reference & face->compare_mask),
                                     quad_to_float(stored & face->compare_mask));
      passed |= (uint64_t)quad_bits(passes) << 4 * q;

      quad_int result = quad_select_int(quad_mask(depth_failed, q),
                                        stencil_result(face->depth_fail, stored, reference),
                                        stencil_result(face->pass, stored, reference));
      result = quad_select_int(passes, result, stencil_result(face->fail, stored, reference));
      result = quad_select_int(quad_splat_int(face->write_mask), result, stored);
      quad_store(view->stored.channels[0], q, (quad_float)result);
   }
   return view->lanes & ~passed;
}

static bool
uses_depth(const sim_depth_stencil *state)
{
   return state->depth.surface &&
          (state->depth_compare != SIM_COMPARE_ALWAYS || state->depth_write || state->bounds_test);
}

static bool
uses_stencil(const sim_depth_stencil *state)
{
   return state->stencil.surface && state->stencil_test;
}

static bool
test_sample(const sim_depth_stencil *state, sim_fragments *fragments, uint32_t sample,
            const uint32_t *shader_depth, const uint32_t *reference)
{
   uint64_t lanes = sim_lanes_with_sample(fragments, sample);
   if (!lanes)
      return true;

   uint64_t out_of_bounds = 0, depth_failed = 0, stencil_failed = 0;
   buffer_view depth, stencil;
   depth.lanes = 0;
   if (uses_depth(state)) {
      uint32_t incoming[SIM_MAX_LANES];
      if (!open_buffer(&state->depth, fragments, sample, lanes, &depth))
         return false;
      incoming_depth(fragments, sample, shader_depth, incoming);
      test_depth(state, incoming, fragments->quad_count, &depth, &out_of_bounds, &depth_failed);
   }

   if (uses_stencil(state)) {
      const sim_stencil_face *face =
         fragments->primitive->front_facing ? &state->front : &state->back;
      if (!open_buffer(&state->stencil, fragments, sample, lanes & ~out_of_bounds, &stencil))
         return false;
      stencil_failed = test_stencil(face, reference, depth_failed, fragments->quad_count, &stencil);
      if (face->write_mask)
         write_back(&state->stencil, fragments, lanes, &stencil);
   }

   uint64_t failed = out_of_bounds | depth_failed | stencil_failed;
   if (state->depth_write)
      write_back(&state->depth, fragments, ~failed, &depth);
   while (failed)
      fragments->coverage[util_take_bit(&failed)] &= (uint8_t) ~(1u << sample);
   return true;
}

bool
sim_test_depth_stencil(const sim_depth_stencil *state, sim_fragments *fragments,
                       const uint32_t *depth, const uint32_t *reference)
{
   if (!uses_depth(state) && !uses_stencil(state))
      return true;
   for (uint32_t sample = 0; sample < fragments->samples; sample++) {
      if (!test_sample(state, fragments, sample, depth, reference))
         return false;
   }
   return true;
}
