/* The sampler's messages and its state. Parameters that a message leaves off count as zero. */
#include "intel/sim/message.h"

#define MAX_LENGTH 11
#define MAX_SLOTS 16
#define SAMPLER_STATE_SIZE 16
#define FILTER_ANISOTROPIC 2
#define WRAP_CUBE 3

typedef enum operation {
   UNKNOWN,
   SAMPLE,
   SAMPLE_LOD,
   SAMPLE_GRADIENTS,
   GATHER,
   QUERY_LOD,
   /* These need no sampler state. */
   FETCH,
   FETCH_CONTROL,
   QUERY_SIZE,
   QUERY_SAMPLES,
} operation;

/* A letter for each parameter: the coordinates u, v, r and a; x and y for the gradients of the
 * coordinate before them; lod, minimum lod, comparison, sample, offsets, and those with no effect.
 */
typedef struct message_type {
   operation operation;
   const char *parameters, *on_dg2; /* the second is NULL if it is the same */
} message_type;

static const message_type types[32] = {
   [0] = {SAMPLE, "uvram"},
   [1] = {SAMPLE, "luvram", "luvramm"},
   [2] = {SAMPLE_LOD, "luvra"},
   [3] = {SAMPLE, "cuvram"},
   [4] = {SAMPLE_GRADIENTS, "uxyvxyrxyam", "uxyvxyrm"},
   [5] = {SAMPLE, "cluvra"},
   [6] = {SAMPLE_LOD, "cluvra"},
   [7] = {FETCH, "uvlr"},
   [8] = {GATHER, "uvra"},
   [9] = {QUERY_LOD, "uvra"},
   [10] = {QUERY_SIZE, "l"},
   [11] = {QUERY_SAMPLES, "-"},
   [16] = {GATHER, "cuvra"},
   [17] = {GATHER, "uvoor"},
   [18] = {GATHER, "cuvoor"},
   [20] = {SAMPLE_GRADIENTS, "cuxyvxyrxya", "cuxyvxyr"},
   [24] = {SAMPLE_LOD, "uvra"},
   [25] = {SAMPLE_LOD, "cuvra"},
   [26] = {FETCH, "uvr"},
   [28] = {FETCH, "s--uvrl", "s----uvrl"},
   [29] = {FETCH_CONTROL, "uvrl"},
   [30] = {FETCH, "s-uvrl"},
};

typedef struct sampler_message {
   eu_message *m;
   const intelsim_image *image;
   operation operation;
   bool has_header, has_words;
   unsigned slots;

   const uint32_t *coordinates[4], *sample;
   sim_sample_request request;
   uint32_t widened[MAX_LENGTH][MAX_SLOTS], offsets[3][MAX_SLOTS];
} sampler_message;

static const uint32_t *
read_parameter(sampler_message *s, unsigned index)
{
   if (!s->has_words)
      return eu_payload(s->m, s->has_header + index * s->slots / 8);
   int16_t words[MAX_SLOTS];
   memcpy(words, eu_payload(s->m, s->has_header + index), sizeof(words));
   for (unsigned i = 0; i < MAX_SLOTS; i++)
      s->widened[index][i] = (uint32_t)(int32_t)words[i];
   return s->widened[index];
}

static void
take_offsets(sampler_message *s, unsigned axis, const uint32_t *values)
{
   for (unsigned i = 0; i < s->slots; i++)
      s->offsets[axis][i] = (uint32_t)util_sign_extend(values[i], 6);
   s->request.offsets[axis] = s->offsets[axis];
}

static void
take_parameters(sampler_message *s, const char *letters, unsigned count)
{
   static const char axes[] = "uvra";
   sim_sample_request *request = &s->request;
   for (unsigned i = 0, axis = 0, offsets = 0; i < count; i++) {
      const uint32_t *values = read_parameter(s, i);
      switch (letters[i]) {
      case 'x': request->ddx[axis] = values; break;
      case 'y': request->ddy[axis] = values; break;
      case 'l': request->lod = values; break;
      case 'm': request->min_lod = values; break;
      case 'c': request->reference = values; break;
      case 's': s->sample = values; break;
      case 'o': take_offsets(s, offsets++, values); break;
      case '-': break;
      default: axis = (unsigned)(strchr(axes, letters[i]) - axes); s->coordinates[axis] = values;
      }
   }
}

static void
take_header_offsets(sampler_message *s, uint32_t controls)
{
   for (unsigned axis = 0; axis < 3; axis++) {
      uint32_t offset = (uint32_t)util_sign_extend(controls >> (8 - 4 * axis), 4);
      if (!offset || s->request.offsets[axis])
         continue;
      for (unsigned i = 0; i < s->slots; i++)
         s->offsets[axis][i] = offset;
      s->request.offsets[axis] = s->offsets[axis];
   }
}

/* The state names the outcomes that fail, of comparing the texel with the reference. */
static sim_compare
shadow_function(unsigned code)
{
   unsigned passes = ~(unsigned)intelsim_compare(code);
   return (passes & SIM_COMPARE_EQUAL) | (passes & SIM_COMPARE_LESS ? SIM_COMPARE_GREATER : 0) |
          (passes & SIM_COMPARE_GREATER ? SIM_COMPARE_LESS : 0);
}

static void
read_border(const sampler_message *s, uint32_t pointer, sim_sampler *sampler)
{
   eu_thread *thread = s->m->thread;
   const uint8_t *color =
      intelsim_read_state(thread, &thread->group->launch.heaps.dynamic, pointer & 0xffffc0, 16);
   for (unsigned i = 0; i < 4; i++) {
      if (s->image->order[i] <= SIM_SWIZZLE_W)
         sampler->border[s->image->order[i]] = eu_dword(color, i);
   }
}

static void
read_wraps(const sampler_message *s, const uint32_t state[4], sim_sampler *sampler)
{
   static const sim_wrap wraps[] = {
      SIM_WRAP_REPEAT, SIM_WRAP_MIRROR,           SIM_WRAP_EDGE,        SIM_WRAP_EDGE,
      SIM_WRAP_BORDER, SIM_WRAP_MIRROR_ONCE_EDGE, SIM_WRAP_HALF_BORDER,
   };
   bool has_border = false;
   for (unsigned axis = 0; axis < 3; axis++) {
      unsigned code = sim_bits(state[3], 6 - 3 * axis, 3);
      if (code >= ARRAY_SIZE(wraps))
         intelsim_fault(s->m->thread, "address mode %u is not simulated", code);
      sampler->wrap[axis] = wraps[code];
      sampler->seamless_cube |= code == WRAP_CUBE;
      has_border |= wraps[code] == SIM_WRAP_BORDER || wraps[code] == SIM_WRAP_HALF_BORDER;
   }
   if (has_border)
      read_border(s, state[2], sampler);
}

/* Bit 0 of the header's pointer chooses the heap. */
static sim_sampler
read_sampler(const sampler_message *s)
{
   eu_thread *thread = s->m->thread;
   const eu_launch *launch = &thread->group->launch;
   uint32_t pointer = s->has_header ? eu_payload(s->m, 0)[3] : launch->samplers, state[4];
   uint32_t offset = (pointer & ~31u) + sim_bits(s->m->descriptor, 8, 4) * SAMPLER_STATE_SIZE;
   const intelsim_heap *heap =
      pointer & 1 ? &launch->heaps.bindless_samplers : &launch->heaps.dynamic;
   memcpy(state, intelsim_read_state(thread, heap, offset, sizeof(state)), sizeof(state));

   unsigned minify = sim_bits(state[0], 14, 3), magnify = sim_bits(state[0], 17, 3);
   unsigned mip = sim_bits(state[0], 20, 2), reduction = sim_bits(state[3], 22, 2);
   if (MAX2(minify, magnify) > FILTER_ANISOTROPIC || mip == 2 || sim_bits(state[0], 29, 1) ||
       state[0] >> 31 || sim_bits(state[1], 7, 1) || sim_bits(state[2], 1, 5))
      intelsim_fault(thread, "the sampler at offset 0x%x has a mode that is not simulated", offset);

   sim_sampler sampler = {
      .linear_magnify = magnify,
      .linear_minify = minify,
      .mip_filter = MIN2(mip, SIM_MIP_LINEAR),
      .reduction = sim_bits(state[3], 9, 1) && reduction ? reduction - 1 : SIM_REDUCE_AVERAGE,
      .unnormalized = sim_bits(state[3], 10, 1),
      .seamless_cube = state[1] & 1,
      .lod_bias = (float)util_sign_extend(state[0] >> 1, 13) / 256,
      .min_lod = (float)(state[1] >> 20) / 256,
      .max_lod = (float)sim_bits(state[1], 8, 12) / 256,
      .compare = shadow_function(sim_bits(state[1], 1, 3)),
   };
   read_wraps(s, state, &sampler);
   return sampler;
}

static bool
filter(sampler_message *s, sim_texels *texels)
{
   const sim_texture *texture = &s->image->texture;
   sim_sample_request *request = &s->request;
   if (s->image->type == SURFACE_BUFFER || texture->surface.samples > 1)
      intelsim_fault(s->m->thread, "a buffer or a multisampled surface cannot be filtered");

   sim_sampler sampler = read_sampler(s);
   unsigned axes = MIN2(texture->dimension + 1u, 3);
   memcpy(request->coords, s->coordinates, axes * sizeof(s->coordinates[0]));
   request->layer = s->image->is_array ? s->coordinates[axes] : NULL;
   request->gather = s->operation == GATHER;
   request->lod_mode = s->operation == SAMPLE_GRADIENTS                ? SIM_LOD_GRADIENTS
                       : s->operation == SAMPLE_LOD || request->gather ? SIM_LOD_EXPLICIT
                                                                       : SIM_LOD_IMPLICIT;
   if (request->gather)
      sampler.mip_filter = SIM_MIP_NONE;
   if (s->operation != QUERY_LOD)
      return sim_texture_sample(texture, &sampler, request, texels);
   sim_texture_query_lod(texture, &sampler, request, texels);
   return true;
}

static bool
fetch(sampler_message *s, sim_texels *texels)
{
   for (unsigned axis = 0; axis < 3; axis++) {
      if (!s->request.offsets[axis])
         continue;
      for (unsigned i = 0; s->coordinates[axis] && i < s->slots; i++)
         s->offsets[axis][i] += s->coordinates[axis][i];
      s->coordinates[axis] = s->offsets[axis];
   }
   sim_texel_request request = intelsim_texel_request(s->image, s->m->enabled, s->coordinates);
   request.level = s->image->type == SURFACE_BUFFER ? NULL : s->request.lod;
   request.sample = s->image->texture.surface.samples > 1 ? s->sample : NULL;
   return sim_texture_fetch(&s->image->texture, &request, texels);
}

static void
query_size(const intelsim_image *image, uint32_t lod, uint32_t answer[4])
{
   const sim_texture *texture = &image->texture;
   answer[3] = texture->level_count;
   if (lod >= texture->level_count)
      return;
   const sim_level *level = &texture->surface.levels[texture->first_level + lod];
   answer[0] = level->width;
   answer[1] = image->type == SURFACE_1D ? texture->layer_count : level->height;
   answer[2] = image->type == SURFACE_3D     ? level->depth
               : image->type == SURFACE_CUBE ? texture->layer_count / 6
                                             : texture->layer_count;
}

/* Samples are never compressed here, so a control surface says that each has its own plane. */
static void
query(const sampler_message *s, sim_texels *texels)
{
   static const uint32_t own_planes[SIM_MAX_SAMPLES + 1] = {[2] = 0x2, [4] = 0xe4, [8] = 0xfac688};
   unsigned samples = s->image->texture.surface.samples;
   FOR_CHANNELS(i, s->m->enabled)
   {
      uint32_t answer[4] = {0};
      if (s->operation == QUERY_SIZE)
         query_size(s->image, s->request.lod ? s->request.lod[i] : 0, answer);
      else
         answer[0] = s->operation == QUERY_SAMPLES ? samples : own_planes[samples];
      for (unsigned c = 0; c < 4; c++)
         texels->channels[c][i] = answer[c];
   }
}

/* ANV measures untyped buffers here too, and those have no format to decode. */
static bool
measure_buffer(const sampler_message *s, sim_texels *texels)
{
   if (s->operation != QUERY_SIZE || !intelsim_names_buffer(s->m))
      return false;
   eu_space space = intelsim_indexed_surface(s->m);
   memset(texels, 0, sizeof(*texels));
   FOR_CHANNELS(i, s->m->enabled)
   texels->channels[0][i] = (uint32_t)(space.size / space.pitch);
   return true;
}

static void
answer(sampler_message *s, sim_texels *texels)
{
   if (measure_buffer(s, texels))
      return;
   s->image = intelsim_indexed_image(s->m);
   if (s->image->type == SURFACE_NULL)
      memset(texels, 0, sizeof(*texels));
   else if (s->operation > FETCH)
      query(s, texels);
   else if (!(s->operation == FETCH ? fetch(s, texels) : filter(s, texels)))
      intelsim_image_overrun(s->m, s->image);
}

void
intelsim_sampler(eu_message *m)
{
   const message_type *type = &types[sim_bits(m->descriptor, 12, 5)];
   unsigned each = sim_bits(m->descriptor, 17, 2); /* registers for a dword of each channel */
   sampler_message s;
   memset(&s, 0, offsetof(sampler_message, widened));
   s.m = m;
   s.operation = type->operation;
   s.has_header = sim_bits(m->descriptor, 19, 1);
   s.has_words = sim_bits(m->descriptor, 29, 1);
   s.slots = 8 * each;
   s.request.lanes = m->enabled;
   if (!s.operation || (each != 1 && each != 2) || m->descriptor >> 30 || m->channels > s.slots ||
       (s.has_words && s.operation < FETCH))
      intelsim_fault(m->thread, "sampler message 0x%08x is not simulated", m->descriptor);
   if (m->length > MAX_LENGTH)
      intelsim_fault(m->thread, "a sampler message has at most %u registers", MAX_LENGTH);

   uint32_t controls = s.has_header ? eu_payload(m, 0)[2] : 0;
   unsigned components = sim_bits(controls, 12, 4) ^ 0xf;
   /* A short response leaves out the last components. */
   while ((unsigned)__builtin_popcount(components) > MAX2(m->response_length / each, 1))
      components &= ~(1u << util_log2(components));

   const char *letters =
      m->thread->group->launch.dg2 && type->on_dg2 ? type->on_dg2 : type->parameters;
   unsigned step = s.has_words ? 1 : each, least = s.operation != QUERY_SAMPLES;
   unsigned count = MIN2(MAX2((m->length - s.has_header) / step, least), (unsigned)strlen(letters));
   intelsim_expect_lengths(m, s.has_header + count * step,
                           (unsigned)__builtin_popcount(components) * each);
   take_parameters(&s, letters, count);
   take_header_offsets(&s, controls);
   s.request.gather_channel = (uint8_t)sim_bits(controls, 16, 2);

   sim_texels texels;
   answer(&s, &texels);
   intelsim_return_texels(m, &texels, components, s.slots);
}
