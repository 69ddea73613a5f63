/* Runs image instructions: hands their registers to the texture unit. */
#include "amd/sim/image.h"

#include <math.h>

#include "util/half.h"

#define FACES_PER_LAYER 8 /* in the third coordinate of a cube array */

typedef uint32_t lane_words[SIM_MAX_LANES];

/* Addresses come in groups. Those of 16 bits are packed in pairs, and each group starts afresh. */
typedef struct address_reader {
   amdsim_wave *wave;
   const uint8_t *next;
   bool integers, narrow, at_upper_half;
   unsigned widened_count;
   lane_words widened[MAX_IMAGE_ADDRESSES];
} address_reader;

/* All lanes of a register: the halves of a wave64 follow each other. */
static uint32_t *
whole_vgpr(amdsim_wave *wave, unsigned vgpr)
{
   if (vgpr >= wave->group->launch.private_vgprs)
      amdsim_fault(wave, "uses the shared register v%u, which is not simulated for images", vgpr);
   return (uint32_t *)&wave->vgprs[vgpr];
}

static void
start_reading(address_reader *reader, amdsim_wave *wave, const amdsim_instr *instr)
{
   reader->wave = wave;
   reader->next = instr->image.addresses;
   reader->integers = !instr->image.uses_sampler;
   reader->narrow = instr->image.a16;
   reader->at_upper_half = false;
   reader->widened_count = 0;
}

static void
start_group(address_reader *reader, bool narrow)
{
   reader->next += reader->at_upper_half;
   reader->at_upper_half = false;
   reader->narrow = narrow;
}

static const uint32_t *
take_address(address_reader *reader, bool present)
{
   if (!present)
      return NULL;
   const uint32_t *words = whole_vgpr(reader->wave, *reader->next);
   if (!reader->narrow) {
      reader->next++;
      return words;
   }

   uint32_t *values = reader->widened[reader->widened_count++];
   for (unsigned lane = 0; lane < reader->wave->size; lane++) {
      uint16_t half = (uint16_t)(words[lane] >> (reader->at_upper_half ? 16 : 0));
      values[lane] = reader->integers ? half : util_float_bits(util_half_to_float(half));
   }
   reader->next += reader->at_upper_half;
   reader->at_upper_half = !reader->at_upper_half;
   return values;
}

static const amdsim_view *
read_view(amdsim_wave *wave, const amdsim_instr *instr, unsigned access)
{
   return amdsim_read_view(wave, &wave->sgprs[instr->src[IMAGE_SRC_VIEW].reg], access);
}

static void
check_reach(amdsim_wave *wave, bool within_memory)
{
   if (!within_memory)
      amdsim_fault(wave, "reaches past the end of the buffer that holds its image");
}

static bool
has_integers(const amdsim_view *view)
{
   return view && sim_format_is_integer(&view->texture.surface.format);
}

/* Moves the channels that were asked for to the front, and packs them in pairs for D16. */
static void
gather_results(const amdsim_instr *instr, const amdsim_view *view, sim_texels *texels,
               unsigned lanes)
{
   unsigned count = 0;
   for (unsigned channel = 0; channel < 4; channel++) {
      if (!(instr->image.results >> channel & 1))
         continue;
      for (unsigned lane = 0; lane < lanes; lane++) {
         uint32_t value = texels->channels[channel][lane];
         uint32_t *pair = &texels->channels[count / 2][lane];
         value = has_integers(view) ? value & 0xffff : util_half_round_zero(util_bits_float(value));
         *pair = count % 2 ? *pair | value << 16 : value;
      }
      count++;
   }
}

VECTORISED static void
write_results(amdsim_wave *wave, const amdsim_instr *instr, const amdsim_view *view,
              sim_texels *texels)
{
   uint64_t channels = instr->image.results;
   if (!view)
      memset(texels, 0, sizeof(*texels));
   if (instr->image.d16) {
      gather_results(instr, view, texels, wave->size);
      channels = util_mask(instr->dst.dwords);
   }
   for (unsigned vgpr = instr->dst.reg; channels; vgpr++) {
      const uint32_t *values = texels->channels[util_take_bit(&channels)];
      for (unsigned half = 0; half < amdsim_halves(wave); half++, values += ROW_LANES)
         amdsim_write_row(amdsim_vgpr(wave, vgpr, half), values, amdsim_active_lanes(wave, half));
   }
   amdsim_issue_vmem_load(wave, &instr->dst);
}

static sim_texel_request
read_texel_address(amdsim_wave *wave, const amdsim_instr *instr, const amdsim_view *view,
                   address_reader *reader)
{
   const struct dim_info *given = &dims[instr->image.dim], *used = &dims[view->dim];
   start_reading(reader, wave, instr);
   sim_texel_request request = {.lanes = amdsim_exec(wave)};
   request.x = take_address(reader, true);
   request.y = take_address(reader, given->axes > 1);
   request.z = take_address(reader, given->axes > 2 || given->has_layer);
   request.sample = take_address(reader, given->has_sample);
   request.level = take_address(reader, instr->image.has_level);

   if (used->axes < 2)
      request.y = NULL;
   if (used->axes < 3 && !used->has_layer)
      request.z = NULL;
   if (!used->has_sample)
      request.sample = NULL;
   return request;
}

void
amdsim_image_load(amdsim_wave *wave, const amdsim_instr *instr)
{
   const amdsim_view *view = read_view(wave, instr, SIM_READ);
   sim_texels texels;
   if (instr->vmem.coherent)
      amdsim_take_turn(wave);
   if (view) {
      address_reader reader;
      sim_texel_request request = read_texel_address(wave, instr, view, &reader);
      check_reach(wave, sim_texture_fetch(&view->texture, &request, &texels));
   }
   write_results(wave, instr, view, &texels);
}

static void
widen_data(const amdsim_view *view, const uint32_t *pairs, unsigned shift, unsigned lanes,
           uint32_t *values)
{
   sim_number number = view->texture.surface.format.number;
   for (unsigned lane = 0; lane < lanes; lane++) {
      uint16_t half = (uint16_t)(pairs[lane] >> shift);
      values[lane] = number == SIM_UINT   ? half
                     : number == SIM_SINT ? (uint32_t)(int16_t)half
                                          : util_float_bits(util_half_to_float(half));
   }
}

void
amdsim_image_store(amdsim_wave *wave, const amdsim_instr *instr)
{
   const amdsim_view *view = read_view(wave, instr, SIM_WRITE);
   if (!view)
      return;

   static const lane_words zeros;
   const uint32_t *channels[4] = {zeros, zeros, zeros, zeros};
   lane_words widened[4];
   unsigned first = instr->src[IMAGE_SRC_DATA].reg, count = 0;
   for (uint64_t left = instr->image.dmask; left; count++) {
      unsigned channel = util_take_bit(&left);
      channels[channel] = whole_vgpr(wave, first + (instr->image.d16 ? count / 2 : count));
      if (instr->image.d16) {
         widen_data(view, channels[channel], count % 2 * 16, wave->size, widened[channel]);
         channels[channel] = widened[channel];
      }
   }
   address_reader reader;
   sim_texel_request request = read_texel_address(wave, instr, view, &reader);
   check_reach(wave, sim_texture_store(&view->texture, &request, channels));
}

void
amdsim_image_atomic(amdsim_wave *wave, const amdsim_instr *instr)
{
   const amdsim_view *view = read_view(wave, instr, SIM_WRITE);
   unsigned size = instr->memory.size, dwords = size / 4, data = instr->src[IMAGE_SRC_DATA].reg;
   uint8_t *elements[SIM_MAX_LANES] = {0};
   amdsim_take_turn(wave);
   if (view) {
      if (view->texture.surface.format.size != size)
         amdsim_fault(wave, "works on %u bytes, but its image's texels have %u", size,
                      view->texture.surface.format.size);
      address_reader reader;
      sim_texel_request request = read_texel_address(wave, instr, view, &reader);
      check_reach(wave, sim_texture_locate(&view->texture, &request, elements));
   }

   sim_texels texels = {0};
   for (uint64_t lanes = amdsim_exec(wave); lanes;) {
      unsigned lane = util_take_bit(&lanes), half = lane / ROW_LANES, at = lane % ROW_LANES;
      if (!elements[lane])
         continue;
      uint64_t old = 0, second = 0;
      if (amdsim_atomic_takes_two(instr->memory.atomic))
         second = amdsim_read_lane(wave, data + dwords, dwords, half, at);
      memcpy(&old, elements[lane], size);
      uint64_t result = amdsim_atomic_result(
         &instr->memory, old, amdsim_read_lane(wave, data, dwords, half, at), second);
      memcpy(elements[lane], &result, size);
      texels.channels[0][lane] = (uint32_t)old;
      texels.channels[1][lane] = (uint32_t)(old >> 32);
   }
   if (instr->dst.kind)
      write_results(wave, instr, view, &texels);
}

/* The extent, with an array's layers after it, and then the levels. */
void
amdsim_image_resinfo(amdsim_wave *wave, const amdsim_instr *instr)
{
   const amdsim_view *view = read_view(wave, instr, SIM_READ);
   address_reader addresses;
   start_reading(&addresses, wave, instr);
   const uint32_t *levels = take_address(&addresses, true);
   sim_texels texels = {0};
   for (unsigned lane = 0; view && lane < wave->size; lane++) {
      const sim_texture *texture = &view->texture;
      texels.channels[3][lane] = texture->level_count;
      if (levels[lane] >= texture->level_count)
         continue;
      const sim_level *level = &texture->surface.levels[texture->first_level + levels[lane]];
      texels.channels[0][lane] = level->width;
      texels.channels[1][lane] = level->height;
      texels.channels[2][lane] = level->depth;
      if (dims[view->dim].has_layer)
         texels.channels[dims[view->dim].axes][lane] = texture->layer_count;
   }
   write_results(wave, instr, view, &texels);
}

/* Room for the operands that the texture unit wants in another form. */
typedef struct converted {
   address_reader reader;
   lane_words offsets[3], coords[3], layer;
} converted;

/* Six signed bits for each axis, a byte apart. */
static void
unpack_offsets(const uint32_t *words, unsigned lanes, converted *room, sim_sample_request *request)
{
   for (unsigned axis = 0; axis < 3; axis++) {
      for (unsigned lane = 0; lane < lanes; lane++)
         room->offsets[axis][lane] = (uint32_t)util_sign_extend(words[lane] >> 8 * axis, 6);
      request->offsets[axis] = room->offsets[axis];
   }
}

/* The hardware cuts off a layer's fraction, and takes a face's coordinates from 1 to 2. It takes
 * the face out before it clamps the layer. */
static void
convert_layer(const uint32_t *layers, bool is_cube, unsigned lanes, converted *room,
              sim_sample_request *request)
{
   for (unsigned lane = 0; lane < lanes; lane++) {
      float layer = truncf(util_bits_float(layers[lane]));
      if (is_cube) {
         float cube = floorf(layer / FACES_PER_LAYER);
         for (unsigned i = 0; i < 2; i++)
            room->coords[i][lane] = util_float_bits(util_bits_float(request->coords[i][lane]) - 1);
         room->coords[2][lane] = util_float_bits(fminf(layer - cube * FACES_PER_LAYER, 5));
         layer = cube;
      }
      room->layer[lane] = util_float_bits(layer);
   }
   request->layer = room->layer;
   request->face_coords = is_cube;
   for (unsigned i = 0; is_cube && i < 3; i++)
      request->coords[i] = room->coords[i];
}

static sim_sample_request
read_sample_address(amdsim_wave *wave, const amdsim_instr *instr, converted *room)
{
   const image_controls *image = &instr->image;
   const struct dim_info *dim = &dims[image->dim];
   address_reader *reader = &room->reader;
   start_reading(reader, wave, instr);
   sim_sample_request request = {.lanes = amdsim_exec(wave), .lod_mode = image->lod_mode};

   start_group(reader, false);
   if (image->has_offset)
      unpack_offsets(take_address(reader, true), wave->size, room, &request);
   start_group(reader, image->a16);
   request.lod = take_address(reader, image->has_bias);
   start_group(reader, false);
   request.reference = take_address(reader, image->compares);
   for (unsigned step = 0; image->lod_mode == SIM_LOD_GRADIENTS && step < 2; step++) {
      start_group(reader, image->g16);
      for (unsigned i = 0; i < dim->axes; i++)
         (step ? request.ddy : request.ddx)[i] = take_address(reader, true);
   }

   start_group(reader, image->a16);
   for (unsigned i = 0; i < dim->axes; i++)
      request.coords[i] = take_address(reader, true);
   if (dim->has_layer) {
      convert_layer(take_address(reader, true), image->dim == DIM_CUBE, wave->size, room, &request);
   }
   if (image->has_level)
      *(image->lod_mode == SIM_LOD_EXPLICIT ? &request.lod : &request.min_lod) =
         take_address(reader, true);
   return request;
}

void
amdsim_image_sample(amdsim_wave *wave, const amdsim_instr *instr)
{
   const amdsim_view *view = read_view(wave, instr, SIM_READ);
   unsigned opcode = instr->image.opcode;
   sim_texels texels;
   if (view) {
      if (dims[view->dim].has_sample || (view->dim == DIM_CUBE) != (instr->image.dim == DIM_CUBE))
         amdsim_fault(wave, "has DIM %u, and cannot sample an image of type %u", instr->image.dim,
                      view->words[3] >> 28);
      sim_sampler sampler =
         amdsim_read_sampler(wave, &wave->sgprs[instr->src[IMAGE_SRC_SAMPLER].reg], view);
      sampler.unnormalized |= instr->image.unnormalized;

      converted room;
      sim_sample_request request = read_sample_address(wave, instr, &room);
      request.gather = opcode >= IMAGE_GATHER && opcode < IMAGE_GET_LOD;
      request.gather_channel = (uint8_t)util_log2(instr->image.dmask);
      if (opcode == IMAGE_GET_LOD)
         sim_texture_query_lod(&view->texture, &sampler, &request, &texels);
      else
         check_reach(wave, sim_texture_sample(&view->texture, &sampler, &request, &texels));
   }
   write_results(wave, instr, view, &texels);
}
