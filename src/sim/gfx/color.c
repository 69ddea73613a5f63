/* The colour unit: blending, logic operations, write masks and resolves. Masks and logic work on
 * packed bits, so a component that is not written keeps its exact code.
 */
#include "sim/gfx/quad.h"
#include "sim/gfx/target.h"

#define ALPHA 3
#define LOGIC_COPY 0xc

/* One quad's operands, by channel. */
typedef struct blend_inputs {
   quad_float src[4], second[4], dst[4], constant[4];
} blend_inputs;

/* Which channel each component of the format stores, and which bits that changes. */
typedef struct write_plan {
   int channel[4]; /* -1 for none */
   uint32_t bits[4];
   bool whole; /* every component is written */
} write_plan;

static write_plan
plan_write(const sim_color_target *state, const sim_format *format)
{
   write_plan plan = {.channel = {-1, -1, -1, -1}, .whole = true};
   for (int channel = ALPHA; channel >= 0; channel--) {
      if (state->swizzle[channel] <= SIM_SWIZZLE_W)
         plan.channel[state->swizzle[channel]] = channel;
   }
   if (format->encoding == SIM_SHARED_EXPONENT) {
      plan.bits[0] = state->write_mask ? UINT32_MAX : 0;
      return plan;
   }

   for (unsigned i = 0, at = 0; i < 4; at += format->bits[i++]) {
      if (!format->bits[i])
         continue;
      if (plan.channel[i] >= 0 && state->write_mask >> plan.channel[i] & 1)
         plan.bits[at / 32] |= (uint32_t)util_mask(format->bits[i]) << at % 32;
      else
         plan.whole = false;
   }
   return plan;
}

static ALWAYS_INLINE quad_float
blend_factor(sim_blend_factor factor, const blend_inputs *in, unsigned channel)
{
   switch (factor) {
   case SIM_BLEND_ZERO: return quad_splat(0);
   case SIM_BLEND_ONE: return quad_splat(1);
   case SIM_BLEND_SRC_COLOR: return in->src[channel];
   case SIM_BLEND_INV_SRC_COLOR: return 1 - in->src[channel];
   case SIM_BLEND_DST_COLOR: return in->dst[channel];
   case SIM_BLEND_INV_DST_COLOR: return 1 - in->dst[channel];
   case SIM_BLEND_SRC_ALPHA: return in->src[ALPHA];
   case SIM_BLEND_INV_SRC_ALPHA: return 1 - in->src[ALPHA];
   case SIM_BLEND_DST_ALPHA: return in->dst[ALPHA];
   case SIM_BLEND_INV_DST_ALPHA: return 1 - in->dst[ALPHA];
   case SIM_BLEND_CONSTANT_COLOR: return in->constant[channel];
   case SIM_BLEND_INV_CONSTANT_COLOR: return 1 - in->constant[channel];
   case SIM_BLEND_CONSTANT_ALPHA: return in->constant[ALPHA];
   case SIM_BLEND_INV_CONSTANT_ALPHA: return 1 - in->constant[ALPHA];
   case SIM_BLEND_SRC_ALPHA_SATURATE:
      return channel == ALPHA ? quad_splat(1) : quad_min(in->src[ALPHA], 1 - in->dst[ALPHA]);
   case SIM_BLEND_SRC1_COLOR: return in->second[channel];
   case SIM_BLEND_INV_SRC1_COLOR: return 1 - in->second[channel];
   case SIM_BLEND_SRC1_ALPHA: return in->second[ALPHA];
   default: return 1 - in->second[ALPHA];
   }
}

/* A factor of ZERO drops its term, even an infinite one or whatever a new image holds. */
static ALWAYS_INLINE quad_float
blend_term(quad_float value, sim_blend_factor factor, const blend_inputs *in, unsigned channel)
{
   return factor == SIM_BLEND_ZERO ? quad_splat(0) : value * blend_factor(factor, in, channel);
}

static quad_float
blend_channel(const sim_blend_equation *equation, const blend_inputs *in, unsigned channel)
{
   if (equation->op == SIM_BLEND_MIN)
      return quad_min(in->src[channel], in->dst[channel]);
   if (equation->op == SIM_BLEND_MAX)
      return quad_max(in->src[channel], in->dst[channel]);

   quad_float src = blend_term(in->src[channel], equation->src, in, channel);
   quad_float dst = blend_term(in->dst[channel], equation->dst, in, channel);
   if (equation->op == SIM_BLEND_ADD)
      return src + dst;
   return equation->op == SIM_BLEND_SUBTRACT ? src - dst : dst - src;
}

static quad_float
clamp_to_format(quad_float value, sim_number number)
{
   if (number == SIM_UNORM || number == SIM_SRGB)
      return quad_clamp(value, 0, 1);
   return number == SIM_SNORM ? quad_clamp(value, -1, 1) : value;
}

static void
blend(const sim_color_target *state, const uint32_t *const color[4],
      const uint32_t *const second[4], const sim_texels *stored, unsigned quads, sim_texels *result)
{
   const sim_format *format = &state->target.surface->format;
   sim_texels dst;
   sim_texels_unpack(format, stored, quads, &dst);

   blend_inputs in;
   for (unsigned c = 0; c < 4; c++)
      in.constant[c] = clamp_to_format(quad_splat(state->constant[c]), format->number);

   for (unsigned q = 0; q < quads; q++) {
      for (unsigned c = 0; c < 4; c++) {
         sim_swizzle from = state->swizzle[c];
         float absent = c == ALPHA;
         in.src[c] = clamp_to_format(quad_load_or(color[c], q, absent), format->number);
         in.second[c] =
            clamp_to_format(quad_load_or(second ? second[c] : NULL, q, absent), format->number);
         in.dst[c] = from <= SIM_SWIZZLE_W ? quad_load(dst.channels[from], q)
                                           : quad_splat(from == SIM_SWIZZLE_ONE);
      }
      for (unsigned c = 0; c < 4; c++) {
         const sim_blend_equation *equation = c == ALPHA ? &state->alpha : &state->color;
         quad_store(result->channels[c], q, blend_channel(equation, &in, c));
      }
   }
}

static void
pack_channels(const sim_format *format, const write_plan *plan, const uint32_t *const channels[4],
              unsigned quads, sim_texels *packed)
{
   uint32_t ones[SIM_MAX_LANES];
   const uint32_t *components[4];
   for (unsigned i = 0; i < 4; i++) {
      components[i] = plan->channel[i] < 0 ? NULL : channels[plan->channel[i]];
      if (plan->channel[i] == ALPHA && !components[i]) {
         for (unsigned lane = 0; lane < 4 * quads; lane++)
            ones[lane] = sim_format_one(format);
         components[i] = ones;
      }
   }
   sim_texels_pack(format, components, quads, packed);
}

/* Combines the source into `stored` by a logic table, changing only the planned bits. */
static void
merge(const write_plan *plan, unsigned table, const sim_texels *source, unsigned size,
      unsigned quads, sim_texels *stored)
{
   uint32_t when[4];
   for (unsigned i = 0; i < 4; i++)
      when[i] = table >> i & 1 ? UINT32_MAX : 0;

   for (unsigned word = 0; 4 * word < size; word++) {
      uint32_t bits = plan->bits[word];
      for (unsigned q = 0; q < quads; q++) {
         quad_word s = (quad_word)quad_load(source->channels[word], q);
         quad_word d = (quad_word)quad_load(stored->channels[word], q);
         quad_word result =
            (~s & ~d & when[0]) | (~s & d & when[1]) | (s & ~d & when[2]) | (s & d & when[3]);
         quad_store(stored->channels[word], q, (quad_float)((result & bits) | (d & ~bits)));
      }
   }
}

bool
sim_write_color(const sim_color_target *state, const sim_fragments *fragments,
                const uint32_t *const color[4], const uint32_t *const second[4])
{
   if (!state->target.surface || !state->write_mask)
      return true;

   const sim_format *format = &state->target.surface->format;
   unsigned quads = fragments->quad_count;
   bool blends = state->blend && !state->logic && !sim_format_is_integer(format);
   bool has_logic = state->logic && format->number != SIM_FLOAT && format->number != SIM_SRGB;
   unsigned table = has_logic ? state->logic_table : LOGIC_COPY;
   write_plan plan = plan_write(state, format);
   bool merges = !plan.whole || table != LOGIC_COPY;

   sim_texels source, stored;
   if (!blends)
      pack_channels(format, &plan, color, quads, &source);

   for (uint32_t sample = 0; sample < fragments->samples; sample++) {
      uint8_t *elements[SIM_MAX_LANES];
      uint64_t lanes = sim_lanes_with_sample(fragments, sample);
      if (!lanes)
         continue;
      if (!sim_target_locate(&state->target, fragments, sample, &lanes, elements))
         return false;

      if (blends || merges)
         sim_texels_read(elements, format->size, quads, &stored);
      if (blends) {
         sim_texels blended;
         const uint32_t *channels[4] = {blended.channels[0], blended.channels[1],
                                        blended.channels[2], blended.channels[3]};
         blend(state, color, second, &stored, quads, &blended);
         pack_channels(format, &plan, channels, quads, &source);
      }
      if (merges)
         merge(&plan, table, &source, format->size, quads, &stored);
      sim_texels_write(elements, format->size, quads, merges ? &stored : &source);
   }
   return true;
}

static bool
read_sample(const sim_target *target, const sim_fragments *fragments, uint32_t sample,
            uint64_t *lanes, sim_texels *components)
{
   const sim_format *format = &target->surface->format;
   uint8_t *elements[SIM_MAX_LANES];
   sim_texels packed;
   if (!sim_target_locate(target, fragments, sample, lanes, elements))
      return false;
   sim_texels_read(elements, format->size, fragments->quad_count, &packed);
   sim_texels_unpack(format, &packed, fragments->quad_count, components);
   return true;
}

bool
sim_resolve_color(const sim_target *from, const sim_target *to, const sim_fragments *fragments)
{
   if (!from->surface || !to->surface)
      return true;

   unsigned quads = fragments->quad_count;
   uint32_t samples = sim_format_is_integer(&from->surface->format) ? 1 : from->surface->samples;
   uint64_t lanes = sim_fragments_lanes(fragments);
   sim_texels mean, next;
   if (!read_sample(from, fragments, 0, &lanes, &mean))
      return false;

   /* A running mean is exact when the samples are equal, and cannot overflow then. */
   for (uint32_t sample = 1; sample < samples; sample++) {
      if (!read_sample(from, fragments, sample, &lanes, &next))
         return false;
      for (unsigned c = 0; c < 4; c++) {
         for (unsigned q = 0; q < quads; q++) {
            quad_float so_far = quad_load(mean.channels[c], q);
            quad_float value = quad_load(next.channels[c], q);
            quad_float moved = so_far + (value - so_far) / (float)(sample + 1);
            quad_store(mean.channels[c], q, quad_select(value == so_far, so_far, moved));
         }
      }
   }

   uint8_t *elements[SIM_MAX_LANES];
   const uint32_t *components[4] = {mean.channels[0], mean.channels[1], mean.channels[2],
                                    mean.channels[3]};
   if (!sim_target_locate(to, fragments, 0, &lanes, elements))
      return false;
   sim_texels_pack(&to->surface->format, components, quads, &next);
   sim_texels_write(elements, to->surface->format.size, quads, &next);
   return true;
}
