/* MIMG: decodes image instructions, and hands their registers to the texture unit.
 *
 * The instruction's DIM says which coordinates there are. The descriptor's type says which count.
 */
#include <math.h>

#include "amd/sim/access.h"
#include "amd/sim/launch.h"
#include "util/half.h"

enum {
   IMAGE_LOAD = 0x00,
   IMAGE_STORE = 0x08,
   WITH_MIP = 1,
   IMAGE_GET_RESINFO = 0x0e,
   IMAGE_FIRST_ATOMIC = 0x0f,
   IMAGE_SAMPLE = 0x20,
   IMAGE_GATHER = 0x40,
   IMAGE_GET_LOD = 0x60,
};

/* The low bits of a sample's or a gather's opcode. */
enum {
   LEVEL_IMPLICIT,
   LEVEL_CLAMPED,
   LEVEL_GRADIENTS,
   LEVEL_GRADIENTS_CLAMPED,
   LEVEL_EXPLICIT,
   LEVEL_BIASED,
   LEVEL_BIASED_CLAMPED,
   LEVEL_ZERO,
   LEVEL_MASK = 7,
   WITH_COMPARE = 8,
   WITH_OFFSET = 16,
};

enum {
   IMAGE_SRC_DATA,
   IMAGE_SRC_VIEW,
   IMAGE_SRC_SAMPLER
};

#define FACES_PER_LAYER 8 /* in the third coordinate of a cube array */

/* clang-format off */
#define LEVELS(stem, end) \
   stem end, stem "_cl" end, stem "_d" end, stem "_d_cl" end, \
   stem "_l" end, stem "_b" end, stem "_b_cl" end, stem "_lz" end
#define VARIANTS(stem) \
   LEVELS(stem, ""), LEVELS(stem "_c", ""), LEVELS(stem, "_o"), LEVELS(stem "_c", "_o")

static const char *const names[] = {
   "image_load", "image_load_mip", [IMAGE_STORE] = "image_store", "image_store_mip",
   [IMAGE_GET_RESINFO] = "image_get_resinfo",
   "image_atomic_swap", "image_atomic_cmpswap", "image_atomic_add", "image_atomic_sub", NULL,
   "image_atomic_smin", "image_atomic_umin", "image_atomic_smax", "image_atomic_umax",
   "image_atomic_and", "image_atomic_or", "image_atomic_xor", "image_atomic_inc",
   "image_atomic_dec", "image_atomic_fcmpswap", "image_atomic_fmin", "image_atomic_fmax",
   VARIANTS("image_sample"), VARIANTS("image_gather4"), "image_get_lod",
};

static const uint8_t atomics[] = {
   ATOMIC_SWAP, ATOMIC_COMPARE_SWAP, ATOMIC_ADD, ATOMIC_SUB, 0, ATOMIC_SMIN, ATOMIC_UMIN,
   ATOMIC_SMAX, ATOMIC_UMAX, ATOMIC_AND, ATOMIC_OR, ATOMIC_XOR, ATOMIC_INCREMENT, ATOMIC_DECREMENT,
   ATOMIC_FCOMPARE_SWAP, ATOMIC_FMIN, ATOMIC_FMAX,
};
/* clang-format on */

/* Coordinates come in this order. A cube's face is its layer. */
static const struct dim_info {
   uint8_t axes;
   bool has_layer, has_sample;
} dims[] = {
   [DIM_1D] = {1},
   [DIM_2D] = {2},
   [DIM_3D] = {3},
   [DIM_CUBE] = {2, true},
   [DIM_1D_ARRAY] = {1, true},
   [DIM_2D_ARRAY] = {2, true},
   [DIM_2D_MSAA] = {2, false, true},
   [DIM_2D_MSAA_ARRAY] = {2, true, true},
};

typedef uint32_t lane_words[SIM_MAX_LANES];

typedef struct address_reader {
   amdsim_wave *wave;
   const uint8_t *next;
} address_reader;

/* All lanes of a register: the halves of a wave64 follow each other. */
static uint32_t *
whole_vgpr(amdsim_wave *wave, unsigned vgpr)
{
   if (vgpr >= wave->group->launch.private_vgprs)
      amdsim_fault(wave, "uses the shared register v%u, which is not simulated for images", vgpr);
   return (uint32_t *)&wave->vgprs[vgpr];
}

static const uint32_t *
take_address(address_reader *reader, bool present)
{
   return present ? whole_vgpr(reader->wave, *reader->next++) : NULL;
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
read_texel_address(amdsim_wave *wave, const amdsim_instr *instr, const amdsim_view *view)
{
   const struct dim_info *given = &dims[instr->image.dim], *used = &dims[view->dim];
   address_reader reader = {wave, instr->image.addresses};
   sim_texel_request request = {.lanes = amdsim_exec(wave)};
   request.x = take_address(&reader, true);
   request.y = take_address(&reader, given->axes > 1);
   request.z = take_address(&reader, given->axes > 2 || given->has_layer);
   request.sample = take_address(&reader, given->has_sample);
   request.level = take_address(&reader, instr->image.has_level);

   if (used->axes < 2)
      request.y = NULL;
   if (used->axes < 3 && !used->has_layer)
      request.z = NULL;
   if (!used->has_sample)
      request.sample = NULL;
   return request;
}

static void
execute_load(amdsim_wave *wave, const amdsim_instr *instr)
{
   const amdsim_view *view = read_view(wave, instr, SIM_READ);
   sim_texels texels;
   if (instr->vmem.coherent)
      amdsim_take_turn(wave);
   if (view) {
      sim_texel_request request = read_texel_address(wave, instr, view);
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

static void
execute_store(amdsim_wave *wave, const amdsim_instr *instr)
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
   sim_texel_request request = read_texel_address(wave, instr, view);
   check_reach(wave, sim_texture_store(&view->texture, &request, channels));
}

static void
execute_atomic(amdsim_wave *wave, const amdsim_instr *instr)
{
   const amdsim_view *view = read_view(wave, instr, SIM_WRITE);
   unsigned size = instr->memory.size, dwords = size / 4, data = instr->src[IMAGE_SRC_DATA].reg;
   uint8_t *elements[SIM_MAX_LANES] = {0};
   amdsim_take_turn(wave);
   if (view) {
      if (view->texture.surface.format.size != size)
         amdsim_fault(wave, "works on %u bytes, but its image's texels have %u", size,
                      view->texture.surface.format.size);
      sim_texel_request request = read_texel_address(wave, instr, view);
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
static void
execute_resinfo(amdsim_wave *wave, const amdsim_instr *instr)
{
   const amdsim_view *view = read_view(wave, instr, SIM_READ);
   const uint32_t *levels = whole_vgpr(wave, instr->image.addresses[0]);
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

/* The hardware cuts off a layer's fraction, and takes a face's coordinates from 1 to 2. */
static void
convert_layer(const uint32_t *layers, bool is_cube, unsigned lanes, converted *room,
              sim_sample_request *request)
{
   for (unsigned lane = 0; lane < lanes; lane++) {
      float layer = truncf(fmaxf(util_bits_float(layers[lane]), 0));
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
   address_reader reader = {wave, image->addresses};
   sim_sample_request request = {.lanes = amdsim_exec(wave), .lod_mode = image->lod_mode};

   if (image->has_offset)
      unpack_offsets(take_address(&reader, true), wave->size, room, &request);
   request.lod = take_address(&reader, image->has_bias);
   request.reference = take_address(&reader, image->compares);
   for (unsigned i = 0; image->lod_mode == SIM_LOD_GRADIENTS && i < 2u * dim->axes; i++)
      (i < dim->axes ? request.ddx : request.ddy)[i % dim->axes] = take_address(&reader, true);
   for (unsigned i = 0; i < dim->axes; i++)
      request.coords[i] = take_address(&reader, true);
   if (dim->has_layer) {
      convert_layer(take_address(&reader, true), image->dim == DIM_CUBE, wave->size, room,
                    &request);
   }
   if (image->has_level)
      *(image->lod_mode == SIM_LOD_EXPLICIT ? &request.lod : &request.min_lod) =
         take_address(&reader, true);
   return request;
}

static void
execute_sample(amdsim_wave *wave, const amdsim_instr *instr)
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

static void
decode_sample(amdsim_wave *wave, amdsim_instr *instr)
{
   image_controls *image = &instr->image;
   unsigned level = image->opcode & LEVEL_MASK;
   bool gradients = level == LEVEL_GRADIENTS || level == LEVEL_GRADIENTS_CLAMPED;
   if (image->opcode >= IMAGE_GATHER && image->opcode < IMAGE_GET_LOD) {
      if (gradients)
         amdsim_unknown_opcode(wave, "MIMG", image->opcode);
      if (!util_is_power_of_two(image->dmask))
         amdsim_fault(wave, "gathers more than one channel");
      image->results = 0xf;
   }

   image->has_offset = image->opcode & WITH_OFFSET;
   image->compares = image->opcode & WITH_COMPARE;
   image->has_bias = level == LEVEL_BIASED || level == LEVEL_BIASED_CLAMPED;
   image->has_level = level == LEVEL_CLAMPED || level == LEVEL_GRADIENTS_CLAMPED ||
                      level == LEVEL_EXPLICIT || level == LEVEL_BIASED_CLAMPED;
   image->lod_mode = gradients                                        ? SIM_LOD_GRADIENTS
                     : level == LEVEL_EXPLICIT || level == LEVEL_ZERO ? SIM_LOD_EXPLICIT
                                                                      : SIM_LOD_IMPLICIT;
   image->address_count = (uint8_t)(image->has_offset + image->has_bias + image->compares +
                                    gradients * 2 * dims[image->dim].axes);
   image->uses_sampler = true;
   instr->src[IMAGE_SRC_SAMPLER] =
      amdsim_decode_sgprs(wave, sim_bits(instr->words[1], 21, 5) * 4, 4);
   instr->execute = execute_sample;
}

static void
decode_atomic(amdsim_wave *wave, amdsim_instr *instr)
{
   image_controls *image = &instr->image;
   uint8_t atomic = atomics[image->opcode - IMAGE_FIRST_ATOMIC];
   unsigned dwords = (unsigned)__builtin_popcount(image->dmask) >> amdsim_atomic_takes_two(atomic);
   if (!util_is_power_of_two(image->dmask + 1u) || image->dmask == 7 || !dwords || dwords > 2 ||
       image->d16)
      amdsim_fault(wave, "has a DMASK or D16 that does not fit an atomic");
   instr->memory = (memory_operation){MEMORY_ATOMIC, (uint8_t)(4 * dwords), .atomic = atomic};
   image->results = instr->vmem.coherent ? (uint8_t)util_mask(dwords) : 0;
   instr->execute = execute_atomic;
}

/* The registers are consecutive, or named one by one in up to three more words. */
static void
decode_addresses(amdsim_wave *wave, amdsim_instr *instr)
{
   image_controls *image = &instr->image;
   const struct dim_info *dim = &dims[image->dim];
   unsigned extra_words = instr->dwords - 2u, first = sim_bits(instr->words[1], 0, 8);
   image->address_count += dim->axes + dim->has_layer + dim->has_sample + image->has_level;
   if (image->opcode == IMAGE_GET_RESINFO)
      image->address_count = 1;
   if (extra_words ? image->address_count > 1 + 4 * extra_words
                   : first + image->address_count > MAX_VGPRS)
      amdsim_fault(wave, "has no room for its %u addresses", image->address_count);

   const uint8_t *listed = (const uint8_t *)&instr->words[2];
   for (unsigned i = 0; i < image->address_count; i++)
      image->addresses[i] = extra_words && i ? listed[i - 1] : (uint8_t)(first + i);
}

static unsigned
data_registers(unsigned channels, bool d16)
{
   return DIV_ROUND_UP((unsigned)__builtin_popcount(channels), d16 ? 2u : 1u);
}

void
amdsim_decode_mimg(amdsim_wave *wave, amdsim_instr *instr)
{
   const uint32_t *words = instr->words;
   unsigned opcode = sim_bits(words[0], 18, 7) | sim_bits(words[0], 0, 1) << 7;
   instr->dwords += sim_bits(words[0], 1, 2);
   if (opcode >= ARRAY_SIZE(names) || !names[opcode])
      amdsim_unknown_opcode(wave, instr->name, opcode);

   image_controls *image = &instr->image;
   *image = (image_controls){
      .opcode = (uint8_t)opcode,
      .dim = (uint8_t)sim_bits(words[0], 3, 3),
      .dmask = (uint8_t)sim_bits(words[0], 8, 4),
      .results = (uint8_t)sim_bits(words[0], 8, 4),
      .unnormalized = sim_bits(words[0], 12, 1),
      .d16 = sim_bits(words[1], 31, 1),
      .has_level = opcode < IMAGE_GET_RESINFO && (opcode & WITH_MIP),
   };
   instr->vmem.coherent = sim_bits(words[0], 13, 1);
   bool stores = (opcode & ~WITH_MIP) == IMAGE_STORE;
   bool is_atomic = opcode >= IMAGE_FIRST_ATOMIC && opcode < IMAGE_SAMPLE;
   if (opcode >= IMAGE_SAMPLE)
      decode_sample(wave, instr);
   else if (is_atomic)
      decode_atomic(wave, instr);
   else if (opcode == IMAGE_GET_RESINFO)
      instr->execute = execute_resinfo;
   else
      instr->execute = stores ? execute_store : execute_load;

   instr->name = names[opcode];
   if (sim_bits(words[0], 15, 3) || sim_bits(words[1], 30, 1) || !image->dmask)
      amdsim_fault(wave, "sets R128, TFE, LWE or A16, or has no DMASK: not simulated");
   if ((stores || is_atomic) && (sim_bits(words[0], 7, 1) || !image->unnormalized))
      amdsim_fault(wave, "writes, and so must set UNORM and must not set DLC");

   unsigned data = sim_bits(words[1], 8, 8);
   if (stores || is_atomic)
      instr->src[IMAGE_SRC_DATA] = amdsim_vgprs(data, data_registers(image->dmask, image->d16));
   if (!stores)
      instr->dst = amdsim_vgprs(data, data_registers(image->results, image->d16));
   unsigned view = sim_bits(words[1], 16, 5) * 4;
   instr->src[IMAGE_SRC_VIEW] = amdsim_decode_sgprs(wave, view, 8);
   decode_addresses(wave, instr);
}
