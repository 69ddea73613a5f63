/* Moves raw texels between memory and images, one for each invocation of a compute shader.
 *
 * Images are seen in util_format_raw, so no bit changes and the hardware does the tiling.
 */
#include "hal/hal_private.h"

#define GROUP_SIZE 8 /* in x and in y */

typedef enum copy_variant {
   FROM_MEMORY = 1 << 0,
   FROM_CONSTANT = 1 << 1,
   TO_MEMORY = 1 << 2,
   SCALED = 1 << 3,
} copy_variant;

typedef struct copy_arguments {
   uint32_t size[2];
   uint32_t source[3], destination[3];
   union {
      struct {
         uint64_t address;
         uint32_t row_pitch, layer_pitch;
      } memory;
      uint32_t texel[4];
      hal_scaling scaling;
   };
} copy_arguments;

#define argument(b, member) hal_meta_argument(b, copy_arguments, member)

static nir_value
argument_word(nir_builder *b, size_t offset, unsigned index)
{
   return nir_load_root(b, (uint32_t)(offset + index * sizeof(uint32_t)), 32);
}

static void
add_offset(nir_builder *b, size_t member, const nir_value index[3], nir_value position[3])
{
   for (unsigned axis = 0; axis < 3; axis++)
      position[axis] = nir_iadd(b, index[axis], argument_word(b, member, axis));
}

static nir_value
scale(nir_builder *b, nir_value index, unsigned axis)
{
   nir_value start = argument_word(b, offsetof(copy_arguments, scaling.start), axis);
   nir_value step = argument_word(b, offsetof(copy_arguments, scaling.step), axis);
   nir_value center = nir_fadd_imm(b, nir_u2f(b, index, 32), 0.5);
   return nir_f2u(b, nir_ffma(b, center, step, start), 32);
}

/* No buffer is as large as 4 GiB. */
static nir_value
memory_address(nir_builder *b, const hal_meta_key *key, const nir_value index[3])
{
   nir_value layer = nir_imul(b, index[2], argument(b, memory.layer_pitch));
   nir_value row = nir_iadd(b, layer, nir_imul(b, index[1], argument(b, memory.row_pitch)));
   nir_value offset = nir_u2u(b, nir_iadd(b, row, nir_imul_imm(b, index[0], key->bytes)), 64);
   return nir_iadd(b, argument(b, memory.address), offset);
}

static unsigned
texel_words(const hal_meta_key *key)
{
   return DIV_ROUND_UP(key->bytes, 4);
}

static unsigned
word_bits(const hal_meta_key *key)
{
   return MIN2(key->bytes, 4) * 8;
}

static void
read_texel(nir_builder *b, const hal_meta_key *key, const nir_value index[3], nir_value texel[4])
{
   if (key->variant & FROM_CONSTANT) {
      for (unsigned i = 0; i < texel_words(key); i++)
         texel[i] = argument_word(b, offsetof(copy_arguments, texel), i);
      return;
   }

   nir_value first;
   if (key->variant & FROM_MEMORY) {
      first = hal_meta_load(b, memory_address(b, key, index), word_bits(key), texel_words(key));
   } else {
      nir_value position[3];
      add_offset(b, offsetof(copy_arguments, source), index, position);
      for (unsigned axis = 0; (key->variant & SCALED) && axis < 3; axis++)
         position[axis] = scale(b, index[axis], axis);
      first = hal_meta_read(b, NIR_OP_IMAGE_FETCH, key->source, position, nir_imm_int(b, 0, 32));
   }
   for (unsigned i = 0; i < texel_words(key); i++)
      texel[i] = nir_u2u(b, nir_nth(first, i), 32);
}

static void
write_texel(nir_builder *b, const hal_meta_key *key, const nir_value index[3], nir_value texel[4])
{
   if (key->variant & TO_MEMORY) {
      texel[0] = nir_u2u(b, texel[0], word_bits(key));
      hal_meta_store(b, memory_address(b, key, index), texel, texel_words(key));
      return;
   }
   nir_value position[3];
   add_offset(b, offsetof(copy_arguments, destination), index, position);
   hal_meta_write(b, key->destination, position, texel);
}

static void
build_copy(nir_builder *b, const void *data)
{
   const hal_meta_key *key = data;
   memcpy(b->shader->info.workgroup_size, (uint32_t[3]){GROUP_SIZE, GROUP_SIZE, 1},
          sizeof(uint32_t[3]));

   nir_value index[3], inside = nir_imm_bool(b, true);
   for (unsigned axis = 0; axis < 2; axis++) {
      nir_value first = nir_imul_imm(b, nir_workgroup_id(b, axis), GROUP_SIZE);
      index[axis] = nir_iadd_no_wrap(b, first, nir_local_id(b, axis));
      nir_value size = argument_word(b, offsetof(copy_arguments, size), axis);
      inside = nir_iand(b, inside, nir_ult(b, index[axis], size));
   }
   index[2] = nir_workgroup_id(b, 2);

   nir_begin_if(b, inside);
   nir_value zero = nir_imm_int(b, 0, 32);
   nir_value texel[4] = {zero, zero, zero, zero};
   read_texel(b, key, index, texel);
   write_texel(b, key, index, texel);
   nir_end_if(b, NULL, 0, NULL);
}

/* Each end is an image, or else what `variant` says. */
typedef struct copy {
   const hal_image_place *to, *from;
   uint32_t variant;
   copy_arguments arguments;
} copy;

static bool
is_compressed(const hal_image_place *place)
{
   return place && util_format_is_compressed(place->surface->shape.format);
}

static hal_surface
expose_blocks(const hal_gpu *gpu, const hal_image_place *place, uint32_t layer, uint32_t corner[3])
{
   const hal_image_shape *shape = &place->surface->shape;
   const unsigned block = util_format_block_size(shape->format);
   hal_surface blocks = *place->surface;
   blocks.shape = (hal_image_shape){
      .size = {DIV_ROUND_UP(hal_level_size(shape, 0, place->level), block),
               DIV_ROUND_UP(hal_level_size(shape, 1, place->level), block), 1},
      .levels = 1,
      .layers = 1,
      .samples = 1,
      .format = util_format_raw(shape->format),
      .dimension = HAL_DIMENSION_2D,
   };
   uint32_t origin[2] = {0};
   gpu->backend->graphics->expose_blocks(gpu, place->surface, place->level,
                                         place->offset[2] + layer, &blocks, origin);
   corner[0] = origin[0] + place->offset[0] / block;
   corner[1] = origin[1] + place->offset[1] / block;
   corner[2] = 0;
   return blocks;
}

/* Sets `corner` to where the place, `layer` further on, is in the view. */
static hal_view
raw_view(const hal_gpu *gpu, const hal_image_place *place, uint32_t layer, uint32_t corner[3])
{
   if (is_compressed(place)) {
      const hal_surface blocks = expose_blocks(gpu, place, layer, corner);
      return hal_view_of(&blocks);
   }
   hal_view view = hal_view_of(place->surface);
   view.format = util_format_raw(view.format);
   view.first_level = place->level;
   view.levels = 1;
   memcpy(corner, place->offset, sizeof(place->offset));
   corner[2] += layer;
   return view;
}

static void
copy_layers(hal_cmd *cmd, const copy *c, uint32_t first, uint32_t count)
{
   const hal_gpu *gpu = &cmd->device->gpu;
   hal_meta_key key = {.build = build_copy, .variant = c->variant};
   copy_arguments arguments = c->arguments;
   hal_meta_resources resources = {0};
   hal_view source, destination;
   if (c->from) {
      source = raw_view(gpu, c->from, first, arguments.source);
      resources.source = &source;
      key.source = hal_meta_image_info(&source);
      key.bytes = (uint8_t)util_format_bytes(source.format);
   }
   if (c->to) {
      destination = raw_view(gpu, c->to, first, arguments.destination);
      resources.destination = &destination;
      key.destination = hal_meta_image_info(&destination);
      key.bytes = (uint8_t)util_format_bytes(destination.format);
   }
   if (c->variant & (FROM_MEMORY | TO_MEMORY))
      arguments.memory.address += (uint64_t)first * arguments.memory.layer_pitch;

   shader_root root = {0};
   memcpy(root.push_constants, &arguments, sizeof(arguments));
   hal_meta_bind(cmd, &resources, &root);
   const hal_grid grid = {.size = {DIV_ROUND_UP(arguments.size[0], GROUP_SIZE),
                                   DIV_ROUND_UP(arguments.size[1], GROUP_SIZE), count}};
   hal_meta_dispatch(cmd, &key, &root, &grid);
}

/* `size` is in the pixels of `measured`. */
static void
run(hal_cmd *cmd, copy *c, const hal_image_place *measured, const uint32_t size[3])
{
   const unsigned block = util_format_block_size(measured->surface->shape.format);
   for (unsigned axis = 0; axis < 2; axis++)
      c->arguments.size[axis] = DIV_ROUND_UP(size[axis], block);

   const uint32_t step = is_compressed(c->to) || is_compressed(c->from) ? 1 : size[2];
   hal_meta_begin_transfer(cmd);
   for (uint32_t layer = 0; layer < size[2]; layer += step)
      copy_layers(cmd, c, layer, step);
   hal_meta_end_transfer(cmd);
}

static copy_arguments
memory_arguments(const hal_buffer_place *place)
{
   return (copy_arguments){
      .memory = {place->address, (uint32_t)place->row_pitch, (uint32_t)place->layer_pitch}};
}

void
hal_cmd_copy_to_image(hal_cmd *cmd, const hal_image_place *to, const hal_buffer_place *from,
                      const uint32_t size[3])
{
   run(cmd, &(copy){to, NULL, FROM_MEMORY, memory_arguments(from)}, to, size);
}

void
hal_cmd_copy_from_image(hal_cmd *cmd, const hal_buffer_place *to, const hal_image_place *from,
                        const uint32_t size[3])
{
   run(cmd, &(copy){NULL, from, TO_MEMORY, memory_arguments(to)}, from, size);
}

void
hal_copy_texels(hal_cmd *cmd, const hal_image_place *to, const hal_image_place *from,
                const uint32_t size[3])
{
   run(cmd, &(copy){to, from}, from, size);
}

void
hal_fill_texels(hal_cmd *cmd, const hal_image_place *to, const uint32_t size[3],
                const uint32_t texel[4])
{
   copy c = {to, NULL, FROM_CONSTANT};
   memcpy(c.arguments.texel, texel, sizeof(c.arguments.texel));
   run(cmd, &c, to, size);
}

void
hal_scale_texels(hal_cmd *cmd, const hal_image_place *to, const hal_image_place *from,
                 const uint32_t size[3], const hal_scaling *scaling)
{
   run(cmd, &(copy){to, from, SCALED, {.scaling = *scaling}}, to, size);
}
