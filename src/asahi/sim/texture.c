/* The instructions that sample, fetch from and write to images, and those that fill their state
 * registers.
 *
 * Of the operands, dst is the data (also of a write), src[0] the address of a descriptor heap,
 * src[1] the descriptor's offset in it or the number of a state register, src[2] the first
 * coordinate and src[3] the level. Lanes that name different descriptors take turns.
 */
#include "asahi/sim/wave.h"

enum {
   IN_STATE = 0,
   IN_STATE_BY_REGISTER = 1,
   IN_HEAP = 3
};
enum {
   LOD_AUTO = 0,
   LOD_BIAS = 1,
   LOD_EXPLICIT = 2,
   LOD_GRADIENTS = 4, /* otherwise, with a bias or an explicit level: it is in a register */
   LOD_WITH_MINIMUM = 8,
};

#define FIRST_HEAP_SAMPLER 28
#define WRAP_TO_BORDER 3

static uint64_t
lane_value(const agxsim_wave *wave, agxsim_operand src, unsigned lane)
{
   uint64_t value = src.file == FILE_IMMEDIATE ? (uint32_t)src.value : 0;
   for (unsigned i = 0; src.file != FILE_IMMEDIATE && i < src.halves; i++) {
      uint64_t half = src.file == FILE_UNIFORM ? wave->group->launch->uniforms[src.value + i]
                                               : wave->registers[src.value + i][lane];
      value |= half << 16 * i;
   }
   return value;
}

static void
read_descriptor(agxsim_wave *wave, uint64_t address, uint8_t *bytes, unsigned size)
{
   for (unsigned at = 0; at < size; at += 8)
      memcpy(bytes + at, agxsim_memory(wave, address + at, 8, SIM_READ), 8);
}

/* Arrays and single layers may stand for each other. */
static unsigned
family(agxsim_dimension dimension)
{
   static const uint8_t families[] = {DIM_1D, DIM_1D,   DIM_2D,   DIM_2D,   DIM_2D_MS,
                                      DIM_3D, DIM_CUBE, DIM_CUBE, DIM_2D_MS};
   return families[dimension];
}

const agxsim_image *
agxsim_image_of(agxsim_wave *wave, const agxsim_instr *instr, unsigned lane, bool is_writer)
{
   const agxsim_launch *launch = wave->group->launch;
   uint64_t index = lane_value(wave, instr->src[1], lane);
   uint8_t bytes[AGXSIM_DESCRIPTOR_BYTES];
   if (instr->op == IN_HEAP)
      read_descriptor(wave, lane_value(wave, instr->src[0], 0) + index, bytes, sizeof(bytes));
   else if (index < launch->texture_count && launch->texture_states[index].is_set)
      memcpy(bytes, launch->texture_states[index].bytes, sizeof(bytes));
   else
      agxsim_fault(wave, "reads texture state %u, which nothing has set", (unsigned)index);

   const agxsim_image *image = agxsim_find_image(wave, bytes, is_writer);
   if (!image->is_null && family(image->dimension) != family(instr->texture.dimension)) {
      agxsim_fault(wave, "is of dimension %u, but its descriptor is of dimension %u",
                   instr->texture.dimension, image->dimension);
   }
   return image;
}

static uint64_t
sampler_of(agxsim_wave *wave, const agxsim_instr *instr, unsigned lane)
{
   const agxsim_submission *submission = wave->group->submission;
   const agxsim_launch *launch = wave->group->launch;
   uint32_t index = (uint32_t)lane_value(wave, instr->texture.sampler, lane);
   uint8_t bytes[AGXSIM_SAMPLER_BYTES];
   if (index < launch->sampler_count && launch->sampler_states[index].is_set) {
      memcpy(bytes, launch->sampler_states[index].bytes, sizeof(bytes));
   } else if (index - FIRST_HEAP_SAMPLER < submission->sampler_count) {
      uint64_t offset = (uint64_t)(index - FIRST_HEAP_SAMPLER) * sizeof(bytes);
      read_descriptor(wave, submission->sampler_heap + offset, bytes, sizeof(bytes));
   } else {
      agxsim_fault(wave, "uses sampler %u, which is neither set nor in the heap", index);
   }
   uint64_t descriptor;
   memcpy(&descriptor, bytes, sizeof(descriptor));
   return descriptor;
}

/* Takes the lanes that name the same texture and sampler as the first of `left`. */
static uint32_t
take_lanes(const agxsim_wave *wave, const agxsim_instr *instr, uint32_t *left)
{
   unsigned first = (unsigned)__builtin_ctz(*left);
   uint32_t same = *left;
   const agxsim_operand names[] = {instr->src[1], instr->texture.sampler};
   for (unsigned i = 0; i < ARRAY_SIZE(names); i++) {
      if (names[i].file != FILE_REGISTER)
         continue;
      agxsim_row row;
      agxsim_read(wave, names[i], row);
      uint32_t differences = 0;
      FOR_LANES (lane)
         differences |= row[lane] ^ row[first];
      for (unsigned lane = 0; differences && lane < LANES; lane++)
         same &= ~((uint32_t)(row[lane] != row[first]) << lane);
   }
   *left &= ~same;
   return same;
}

static agxsim_operand
after(agxsim_operand operand, unsigned halves, unsigned size)
{
   operand.value += (int32_t)halves;
   operand.halves = (uint8_t)size;
   return operand;
}

static void
read_floats(const agxsim_wave *wave, agxsim_operand src, agxsim_row row)
{
   agxsim_read(wave, src, row);
   if (src.halves == 1)
      agxsim_widen_row(SIM_FLOAT, row);
}

static unsigned
count_axes(agxsim_dimension dimension)
{
   unsigned kind = family(dimension);
   return kind == DIM_1D ? 1 : kind == DIM_3D || kind == DIM_CUBE ? 3 : 2;
}

static bool
has_layer(agxsim_dimension dimension)
{
   return dimension != family(dimension);
}

/* After the coordinates come the sample and the layer, as 16-bit integers. */
static agxsim_operand
layer_operand(const agxsim_instr *instr)
{
   agxsim_dimension dimension = instr->texture.dimension;
   return after(instr->src[2],
                count_axes(dimension) * instr->src[2].halves + (dimension == DIM_2D_MS_ARRAY), 1);
}

/* Four bits for each axis. */
static void
read_offsets(const agxsim_wave *wave, const agxsim_instr *instr, unsigned axis, agxsim_row row)
{
   agxsim_read(wave, after(instr->texture.extra, 2 * instr->texture.compares, 1), row);
   FOR_LANES (lane)
      row[lane] = (uint32_t)util_sign_extend(row[lane] >> 4 * axis & 15, 4);
}

typedef struct places {
   agxsim_row axes[3], level, sample;
} places;

static sim_texel_request
read_places(const agxsim_wave *wave, const agxsim_instr *instr, places *rows)
{
   agxsim_dimension dimension = instr->texture.dimension;
   agxsim_operand first = instr->src[2];
   unsigned axes = count_axes(dimension);
   for (unsigned i = 0; i < axes; i++)
      agxsim_read(wave, after(first, i * first.halves, first.halves), rows->axes[i]);
   for (unsigned i = 0; instr->texture.has_offsets && i < axes; i++) {
      agxsim_row offsets;
      read_offsets(wave, instr, i, offsets);
      FOR_LANES (lane)
         rows->axes[i][lane] += offsets[lane];
   }
   if (has_layer(dimension))
      agxsim_read(wave, layer_operand(instr), rows->axes[2]);
   if (family(dimension) == DIM_2D_MS)
      agxsim_read(wave, after(first, 2 * first.halves, 1), rows->sample);
   agxsim_read(wave, instr->src[3], rows->level);
   return (sim_texel_request){
      .x = rows->axes[0],
      .y = axes > 1 ? rows->axes[1] : NULL,
      .z = axes > 2 || has_layer(dimension) ? rows->axes[2] : NULL,
      .level = instr->src[3].file != FILE_IMMEDIATE || instr->src[3].value ? rows->level : NULL,
      .sample = family(dimension) == DIM_2D_MS ? rows->sample : NULL,
   };
}

static void
check_reach(agxsim_wave *wave, bool is_within)
{
   if (!is_within)
      agxsim_fault(wave, "reaches a texel beyond the memory that is mapped for its image");
}

/* Results wait here until every turn has read its operands, which they may overwrite. */
static void
keep_results(const agxsim_instr *instr, const agxsim_image *image, sim_texels *texels,
             uint32_t lanes, bool is_first, agxsim_row results[4])
{
   bool is_integer =
      sim_format_is_integer(&image->texture.surface.format) && !instr->texture.queries_lod;
   for (uint64_t mask = instr->mask; mask;) {
      unsigned channel = util_take_bit(&mask);
      uint32_t *row = texels->channels[channel];
      if (instr->dst.halves == 1 && !is_integer)
         agxsim_narrow_row(row);
      if (is_first)
         memcpy(results[channel], row, sizeof(agxsim_row));
      for (uint64_t rest = is_first ? 0 : lanes; rest;) {
         unsigned lane = util_take_bit(&rest);
         results[channel][lane] = row[lane];
      }
   }
}

static void
write_results(agxsim_wave *wave, const agxsim_instr *instr, agxsim_row results[4])
{
   agxsim_operand data = instr->dst;
   for (uint64_t mask = instr->mask; mask; data.value += data.halves)
      agxsim_write(wave, data, results[util_take_bit(&mask)]);
}

/* A fetch obeys its sampler, of which only Honeykrisp's is simulated. */
static void
check_fetch_sampler(agxsim_wave *wave, uint64_t sampler)
{
   const uint64_t levels = UINT64_C(14 * 64) << 10 | SIM_MIP_NEAREST << 27;
   const uint64_t borders = (uint64_t)(WRAP_TO_BORDER * 0x49) << 29;
   if (sampler != (levels | borders))
      agxsim_fault(wave, "fetches, but its sampler does not give a transparent border");
}

static void
run_fetch(agxsim_wave *wave, const agxsim_instr *instr)
{
   places rows;
   agxsim_row results[4];
   sim_texel_request request = read_places(wave, instr, &rows);
   for (uint32_t left = wave->exec; left;) {
      bool is_first = left == wave->exec;
      unsigned lane = (unsigned)__builtin_ctz(left);
      request.lanes = take_lanes(wave, instr, &left);
      check_fetch_sampler(wave, sampler_of(wave, instr, lane));
      const agxsim_image *image = agxsim_image_of(wave, instr, lane, false);
      sim_texels texels;
      check_reach(wave, sim_texture_fetch(&image->texture, &request, &texels));
      keep_results(instr, image, &texels, (uint32_t)request.lanes, is_first, results);
   }
   write_results(wave, instr, results);
}

typedef struct sample_rows {
   agxsim_row coords[3], layer, lod, min_lod, slopes[3][2], offsets[3], reference;
} sample_rows;

/* Only fragments have neighbours, and a gather reads the first level. */
static void
read_level(const agxsim_wave *wave, const agxsim_instr *instr, sample_rows *rows,
           sim_sample_request *request)
{
   unsigned mode = instr->texture.lod_mode, used = 0;
   bool has_quads = wave->group->launch->stage == AGXSIM_FRAGMENT && wave->role == AGXSIM_MAIN;
   request->lod_mode =
      mode & LOD_EXPLICIT || !has_quads || request->gather ? SIM_LOD_EXPLICIT : SIM_LOD_IMPLICIT;
   if (mode & (LOD_BIAS | LOD_EXPLICIT)) {
      read_floats(wave, after(instr->src[3], used++, 1), rows->lod);
      request->lod = rows->lod;
   } else if (mode & LOD_GRADIENTS) {
      request->lod_mode = SIM_LOD_GRADIENTS;
      for (unsigned i = 0; i < count_axes(instr->texture.dimension); i++, used += 4) {
         agxsim_read(wave, after(instr->src[3], used, 2), rows->slopes[i][0]);
         agxsim_read(wave, after(instr->src[3], used + 2, 2), rows->slopes[i][1]);
         request->ddx[i] = rows->slopes[i][0];
         request->ddy[i] = rows->slopes[i][1];
      }
   }
   if (mode & LOD_WITH_MINIMUM) {
      read_floats(wave, after(instr->src[3], used, 1), rows->min_lod);
      request->min_lod = rows->min_lod;
   }
}

static sim_sample_request
read_request(const agxsim_wave *wave, const agxsim_instr *instr, sample_rows *rows)
{
   const agxsim_texture_fields *fields = &instr->texture;
   sim_sample_request request = {.gather = fields->gather, .gather_channel = fields->gather / 2};
   agxsim_operand first = instr->src[2];
   for (unsigned i = 0; i < count_axes(fields->dimension); i++) {
      read_floats(wave, after(first, i * first.halves, first.halves), rows->coords[i]);
      request.coords[i] = rows->coords[i];
      if (fields->has_offsets) {
         read_offsets(wave, instr, i, rows->offsets[i]);
         request.offsets[i] = rows->offsets[i];
      }
   }
   if (has_layer(fields->dimension) && !fields->queries_lod) {
      agxsim_read(wave, layer_operand(instr), rows->layer);
      FOR_LANES (lane)
         rows->layer[lane] = util_float_bits((float)rows->layer[lane]);
      request.layer = rows->layer;
   }
   if (fields->compares) {
      agxsim_read(wave, after(fields->extra, 0, 2), rows->reference);
      request.reference = rows->reference;
   }
   read_level(wave, instr, rows, &request);
   return request;
}

/* The hardware does not clamp a layer. Helper lanes are let off, since their values may be any. */
static void
check_layers(agxsim_wave *wave, const sim_texture *texture, const sim_sample_request *request)
{
   uint32_t count = texture->layer_count / (texture->dimension == SIM_CUBE ? 6 : 1);
   for (uint64_t lanes = request->layer ? request->lanes & ~wave->helpers : 0; lanes;) {
      float layer = util_bits_float(request->layer[util_take_bit(&lanes)]);
      if (layer >= (float)count)
         agxsim_fault(wave, "samples layer %.0f of %u", (double)layer, count);
   }
}

static void
run_sample(agxsim_wave *wave, const agxsim_instr *instr)
{
   sample_rows rows;
   agxsim_row results[4];
   sim_sample_request request = read_request(wave, instr, &rows);
   for (uint32_t left = wave->exec; left;) {
      bool is_first = left == wave->exec;
      unsigned lane = (unsigned)__builtin_ctz(left);
      request.lanes = take_lanes(wave, instr, &left);
      const agxsim_image *image = agxsim_image_of(wave, instr, lane, false);
      const sim_texture *texture = &image->texture;
      sim_sampler sampler = agxsim_decode_sampler(wave, sampler_of(wave, instr, lane),
                                                  sim_format_one(&texture->surface.format));
      sim_texels texels;
      if (!image->is_null)
         check_layers(wave, texture, &request);
      if (instr->texture.queries_lod)
         sim_texture_query_lod(texture, &sampler, &request, &texels);
      else
         check_reach(wave, sim_texture_sample(texture, &sampler, &request, &texels));
      keep_results(instr, image, &texels, (uint32_t)request.lanes, is_first, results);
   }
   write_results(wave, instr, results);
}

static void
run_write(agxsim_wave *wave, const agxsim_instr *instr)
{
   places rows;
   sim_texel_request request = read_places(wave, instr, &rows);
   for (uint32_t left = wave->exec & ~wave->helpers; left;) {
      const agxsim_image *image = agxsim_image_of(wave, instr, (unsigned)__builtin_ctz(left), true);
      request.lanes = take_lanes(wave, instr, &left);
      agxsim_row data[4];
      const uint32_t *components[4];
      for (unsigned i = 0; i < 4; i++) {
         unsigned halves = instr->dst.halves;
         agxsim_read(wave, after(instr->dst, image->sources[i] * halves, halves), data[i]);
         if (halves == 1)
            agxsim_widen_row(image->texture.surface.format.number, data[i]);
         components[i] = data[i];
      }
      check_reach(wave, sim_texture_store(&image->texture, &request, components));
   }
}

static void
run_state_store(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_launch *launch = wave->group->launch;
   bool is_texture = instr->op;
   unsigned number = (unsigned)instr->immediate;
   unsigned limit = is_texture ? launch->texture_count : launch->sampler_count;
   if (number >= limit)
      agxsim_fault(wave, "sets state %u, but the launch declares %u", number, limit);
   agxsim_state *state = &(is_texture ? launch->texture_states : launch->sampler_states)[number];
   read_descriptor(wave, lane_value(wave, instr->src[0], 0) + lane_value(wave, instr->src[1], 0),
                   state->bytes, is_texture ? AGXSIM_DESCRIPTOR_BYTES : AGXSIM_SAMPLER_BYTES);
   state->is_set = true;
}

void
agxsim_take_image(agxsim_decoder *d, unsigned heap_bit, unsigned index_bit, unsigned dimension_bit)
{
   agxsim_instr *instr = d->instr;
   agxsim_take(d, 6, 2);
   agxsim_take(d, 22, 1); /* a hint to discard the coordinates */
   instr->unit = AGXSIM_TEXTURE;
   instr->texture.dimension = (uint8_t)agxsim_take_split(d, 40, 3, dimension_bit, 1);
   if (instr->texture.dimension > DIM_2D_MS_ARRAY)
      agxsim_fault(d->wave, "has the unknown dimension %u", instr->texture.dimension);

   unsigned index = agxsim_take_split(d, 32, 6, index_bit, 2);
   instr->op = (uint8_t)agxsim_take(d, 38, 2);
   if (instr->op == IN_HEAP) {
      instr->src[0] = agxsim_uniform(d, 4 * agxsim_take(d, heap_bit, 5), 4);
      instr->src[1] = agxsim_register(d, index, 2, 1);
   } else if (instr->op == IN_STATE_BY_REGISTER) {
      instr->src[1] = agxsim_register(d, index, 1, 1);
   } else if (instr->op == IN_STATE) {
      instr->src[1].value = (int32_t)index;
   } else {
      agxsim_fault(d->wave, "names its descriptor in a way that is not simulated");
   }
}

static void
take_coordinates(agxsim_decoder *d, unsigned upper_bit)
{
   agxsim_dimension dimension = d->instr->texture.dimension;
   unsigned half = agxsim_take_split(d, 16, 6, upper_bit, 2), axes = count_axes(dimension);
   unsigned halves = agxsim_take(d, 47, 1) ? 1 : 2;
   unsigned more =
      (has_layer(dimension) && !d->instr->texture.queries_lod) + (family(dimension) == DIM_2D_MS);
   d->instr->src[2] = agxsim_register(d, half, halves, axes);
   agxsim_register(d, half + halves * axes, 1, more);
}

static void
take_level(agxsim_decoder *d, bool fetches)
{
   const unsigned for_fetches = 1 << LOD_AUTO | 1 << LOD_EXPLICIT | 1 << 6;
   const unsigned for_samples = for_fetches | 1 << 1 | 1 << 4 | 1 << 5 | 1 << 9 | 1 << 12 | 1 << 13;
   agxsim_instr *instr = d->instr;
   unsigned mode = instr->texture.lod_mode = (uint8_t)agxsim_take(d, 52, 4);
   if (!((fetches ? for_fetches : for_samples) >> mode & 1))
      agxsim_fault(d->wave, "finds its level in the unknown way %u", mode);
   if (mode == LOD_AUTO)
      return;

   bool has_gradients = mode % LOD_WITH_MINIMUM == LOD_GRADIENTS;
   if (has_gradients && family(instr->texture.dimension) == DIM_CUBE)
      agxsim_fault(d->wave, "has gradients for a cube, whose meaning is unknown");
   unsigned half = agxsim_take_split(d, 24, 6, 76, 2);
   unsigned count =
      (has_gradients ? 4 * count_axes(instr->texture.dimension) : 1) + mode / LOD_WITH_MINIMUM;
   if (mode & LOD_GRADIENTS) {
      instr->src[3] = agxsim_register(d, half, 1, count);
   } else {
      agxsim_uniform(d, half + count - 1, 1);
      instr->src[3] = agxsim_uniform(d, half, 1);
   }
}

static void
take_sampling(agxsim_decoder *d)
{
   agxsim_texture_fields *fields = &d->instr->texture;
   fields->queries_lod = agxsim_take(d, 31, 1);
   fields->compares = agxsim_take(d, 23, 1);
   fields->gather = (uint8_t)agxsim_take(d, 87, 3);
   if ((fields->gather && (fields->gather % 2 == 0 || d->instr->mask != 0xf)) ||
       family(fields->dimension) == DIM_2D_MS)
      agxsim_fault(d->wave, "is an unknown or masked gather, or samples a multisampled image");
}

static void
take_reference_and_offsets(agxsim_decoder *d)
{
   agxsim_texture_fields *fields = &d->instr->texture;
   fields->has_offsets = agxsim_take(d, 91, 1);
   if (fields->compares || fields->has_offsets) {
      fields->extra = agxsim_register(d, agxsim_take_split(d, 80, 6, 94, 2), 1,
                                      2 * fields->compares + fields->has_offsets);
      if (fields->extra.value % 2)
         agxsim_fault(d->wave, "has a 32-bit operand at " HALF_FORMAT,
                      HALF_NAME(fields->extra.value));
   }
}

static void
decode_read(agxsim_decoder *d, bool fetches)
{
   agxsim_instr *instr = d->instr;
   agxsim_begin(d, fetches ? "texture_load" : "texture_sample", fetches ? run_fetch : run_sample,
                AGXSIM_MAX_LENGTH);
   if (!agxsim_take(d, 15, 1))
      instr->length = 8;
   agxsim_take_image(d, 64, 78, 71);
   instr->mask = (uint8_t)agxsim_take(d, 48, 4);
   unsigned channels = (unsigned)__builtin_popcount(instr->mask), caching = agxsim_take(d, 43, 4);
   if (!channels || caching < 0xc || caching == 0xe)
      agxsim_fault(d->wave, "has an empty mask or the unknown caching %u", caching);
   if (!fetches)
      take_sampling(d);
   else if (family(instr->texture.dimension) == DIM_CUBE)
      agxsim_fault(d->wave, "fetches from a cube, which is not simulated");
   take_reference_and_offsets(d);
   take_coordinates(d, 74);
   take_level(d, fetches);

   unsigned sampler = agxsim_take_split(d, 56, 6, 92, 2);
   instr->texture.sampler = agxsim_take(d, 62, 1) ? agxsim_register(d, sampler, 1, 1)
                                                  : (agxsim_operand){.value = (int32_t)sampler};
   instr->dst =
      agxsim_register(d, agxsim_take_split(d, 9, 6, 72, 2), agxsim_take(d, 8, 1) + 1, channels);
   instr->is_async = true;
   instr->slot = (uint8_t)agxsim_take(d, 63, 1);
   instr->loaded_halves = (uint8_t)(channels * instr->dst.halves);
}

static void
decode_write(agxsim_decoder *d)
{
   agxsim_instr *instr = d->instr;
   agxsim_begin_either(d, "image_write", run_write, 6, 15);
   agxsim_take_image(d, 48, 62, 55);
   agxsim_expect(d, 23, 1, 1);
   agxsim_expect(d, 31, 1, 1); /* the level is a constant, and zero */
   unsigned caching = agxsim_take(d, 43, 4), kind = family(instr->texture.dimension);
   if (caching != 0x9 && caching != 0xf)
      agxsim_fault(d->wave, "has the unknown caching %u", caching);
   if (kind == DIM_2D_MS || kind == DIM_CUBE)
      agxsim_fault(d->wave, "writes to a multisampled image or a cube, which is not simulated");
   take_coordinates(d, 58);
   instr->dst = agxsim_register(d, agxsim_take_split(d, 9, 6, 56, 2), agxsim_take(d, 8, 1) + 1, 4);
}

static void
decode_state_store(agxsim_decoder *d, bool is_texture)
{
   agxsim_instr *instr = d->instr;
   agxsim_begin(d, is_texture ? "tex_state_store" : "sampler_state_store", run_state_store, 8);
   if (d->wave->role != AGXSIM_PRESHADER)
      agxsim_fault(d->wave, "is outside the preshader");
   agxsim_take(d, 6, 2);
   agxsim_expect(d, 20, 1, 1);
   instr->op = is_texture;
   instr->immediate = (int32_t)agxsim_take(d, 8, 7);
   instr->is_async = true;
   instr->slot = (uint8_t)agxsim_take(d, 16, 1);
   instr->src[0] = agxsim_uniform(d, 4 * agxsim_take(d, 59, 4), 4);
   uint32_t offset = agxsim_take(d, 26, 24);
   instr->src[1] = agxsim_take(d, 58, 1) ? (agxsim_operand){.value = (int32_t)offset, .halves = 2}
                                         : agxsim_register(d, offset, 2, 1);
}

bool
agxsim_decode_texture(agxsim_decoder *d)
{
   switch (d->bytes[0]) {
   case 0x31: decode_read(d, false); return true;
   case 0x71: decode_read(d, true); return true;
   case 0xf1: decode_write(d); return true;
   case 0xad: decode_state_store(d, false); return true;
   case 0xed: decode_state_store(d, true); return true;
   default: return false;
   }
}
