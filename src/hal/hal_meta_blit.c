/* Image to image by drawing: blits, resolves, and copies with several samples.
 *
 * Each layer of the destination is a pass of its own. What needs no conversion and has one sample
 * to write goes to hal_meta_copy.c instead.
 */
#include <stdlib.h>

#include "hal/hal_private.h"

#define STENCIL_BITS 8

/* The source's position is the fragment's times the step plus the start, which is all of z. */
typedef struct blit_arguments {
   hal_scaling scaling;
   uint32_t sample, stencil_bit;
} blit_arguments;

static nir_value
load_word(nir_builder *b, size_t offset, unsigned index)
{
   return nir_load_root(b, (uint32_t)(offset + index * sizeof(uint32_t)), 32);
}

static void
source_position(nir_builder *b, bool whole, nir_value position[3])
{
   for (unsigned axis = 0; axis < 3; axis++) {
      position[axis] = load_word(b, offsetof(blit_arguments, scaling.start), axis);
      if (axis < 2) {
         nir_value step = load_word(b, offsetof(blit_arguments, scaling.step), axis);
         position[axis] = nir_ffma(b, nir_frag_coord(b, axis), step, position[axis]);
      }
      if (whole)
         position[axis] = nir_f2u(b, position[axis], 32);
   }
}

static void
store_color(nir_builder *b, nir_value first)
{
   for (unsigned i = 0; i < 4; i++)
      nir_store_output(b, nir_nth(first, i), i);
}

static void
build_blit(nir_builder *b, const void *data)
{
   const hal_meta_key *key = data;
   nir_value position[3];
   source_position(b, false, position);
   nir_value level = nir_imm_float(b, 0, 32);
   store_color(b, hal_meta_read(b, NIR_OP_IMAGE_SAMPLE_LOD, key->source, position, level));
}

static void
build_resolve(nir_builder *b, const void *data)
{
   const hal_meta_key *key = data;
   nir_value position[3], sum[4];
   source_position(b, true, position);
   for (unsigned sample = 0; sample < key->samples; sample++) {
      nir_value texel =
         hal_meta_read(b, NIR_OP_IMAGE_FETCH, key->source, position, nir_imm_int(b, sample, 32));
      for (unsigned i = 0; i < 4; i++) {
         nir_value share = nir_fmul_imm(b, nir_nth(texel, i), 1.0 / key->samples);
         sum[i] = sample ? nir_fadd(b, sum[i], share) : share;
      }
   }
   for (unsigned i = 0; key->samples && i < 4; i++)
      nir_store_output(b, sum[i], i);
}

/* The variant is the attachment. Not every GPU's shaders can write stencil values, so a draw for
 * each bit sets it where the source has it.
 */
static void
build_sample_copy(nir_builder *b, const void *data)
{
   const hal_meta_key *key = data;
   nir_value position[3];
   source_position(b, true, position);
   nir_value sample = hal_meta_argument(b, blit_arguments, sample);
   nir_value texel = hal_meta_read(b, NIR_OP_IMAGE_FETCH, key->source, position, sample);
   if (key->variant == HAL_ATTACHMENT_STENCIL) {
      nir_value bit = nir_iand(b, texel, hal_meta_argument(b, blit_arguments, stencil_bit));
      nir_demote(b, nir_ieq_imm(b, bit, 0));
   } else if (key->variant == HAL_ATTACHMENT_DEPTH) {
      nir_store_output(b, texel, SHADER_SLOT_FRAG_DEPTH * 4);
   } else {
      store_color(b, texel);
   }
}

typedef struct blit {
   const hal_image_place *to;
   util_format format; /* in which the destination is written */
   const uint32_t *size;
   hal_meta_key key;
   hal_meta_resources resources;
   hal_scaling scaling; /* from the destination's corner */
} blit;

static void
draw(hal_cmd *cmd, const hal_meta_key *key, shader_root *root, const blit_arguments *arguments,
     hal_rect rect)
{
   const hal_depth_stencil tests = hal_meta_overwrite(key->variant == HAL_ATTACHMENT_DEPTH,
                                                      (uint8_t)arguments->stencil_bit, UINT8_MAX);
   memcpy(root->push_constants, arguments, sizeof(*arguments));
   hal_meta_draw(cmd, key, root, rect, &tests, HAL_META_SHADER_DEPTH);
}

static void
draw_samples(hal_cmd *cmd, hal_meta_key *key, shader_root *root, blit_arguments *arguments,
             hal_rect rect)
{
   const bool stencil = key->variant == HAL_ATTACHMENT_STENCIL;
   for (uint32_t sample = 0; sample < key->state.samples; sample++) {
      key->state.dropped_samples = (uint8_t)(util_mask(key->state.samples) & ~(1u << sample));
      arguments->sample = sample;
      for (unsigned bit = 0; bit < (stencil ? STENCIL_BITS : 1); bit++) {
         arguments->stencil_bit = stencil ? 1u << bit : 0;
         draw(cmd, key, root, arguments, rect);
      }
   }
}

static void
draw_layer(hal_cmd *cmd, const blit *op, shader_root *root, uint32_t layer)
{
   const hal_image_place *to = op->to;
   const hal_image_shape *shape = &to->surface->shape;
   const hal_rect rect = {(int32_t)to->offset[0], (int32_t)to->offset[1], op->size[0], op->size[1]};
   hal_view view = hal_attachment_view(to->surface, to->level, to->offset[2] + layer, 1);
   view.format = op->format;

   hal_meta_key key = op->key;
   key.source = hal_meta_image_info(op->resources.source);
   key.state.samples = (uint8_t)shape->samples;
   if (util_format_is_color(shape->format)) {
      key.state.color_formats[0] = op->format;
      key.state.color_write_masks[0] = 0xf;
   }

   blit_arguments arguments = {op->scaling};
   for (unsigned axis = 0; axis < 2; axis++)
      arguments.scaling.start[axis] -= op->scaling.step[axis] * (float)to->offset[axis];
   arguments.scaling.start[2] += op->scaling.step[2] * ((float)layer + 0.5f);

   const hal_clear_value zero = {0};
   key.variant =
      hal_meta_begin_pass(cmd, &view, rect, shape->format & UTIL_FORMAT_STENCIL ? &zero : NULL);
   draw_samples(cmd, &key, root, &arguments, rect);
   hal_cmd_end_pass(cmd);
}

static void
run(hal_cmd *cmd, const blit *op)
{
   shader_root root = {0};
   hal_meta_bind(cmd, &op->resources, &root);
   hal_meta_begin_transfer(cmd);
   for (uint32_t layer = 0; layer < op->size[2]; layer++)
      draw_layer(cmd, op, &root, layer);
   hal_meta_end_transfer(cmd);
}

static hal_view
level_view(const hal_surface *surface, uint32_t level)
{
   hal_view view = hal_view_of(surface);
   view.first_level = level;
   view.levels = 1;
   return view;
}

static void
draw_unscaled(hal_cmd *cmd, blit *op, const hal_image_place *from)
{
   hal_view source = level_view(from->surface, from->level);
   source.format = op->format;
   op->resources.source = &source;
   for (unsigned axis = 0; axis < 3; axis++) {
      op->scaling.start[axis] = (float)from->offset[axis];
      op->scaling.step[axis] = 1;
   }
   run(cmd, op);
   op->resources.source = NULL;
}

void
hal_cmd_copy_image(hal_cmd *cmd, const hal_image_place *to, const hal_image_place *from,
                   const uint32_t size[3])
{
   const hal_image_shape *shape = &to->surface->shape;
   if (shape->samples == 1) {
      hal_copy_texels(cmd, to, from, size);
      return;
   }
   const util_format format = shape->format & UTIL_FORMAT_DEPTH ? shape->format & ~UTIL_FORMAT_DEPTH
                                                                : util_format_raw(shape->format);
   draw_unscaled(cmd, &(blit){to, format, size, {.build = build_sample_copy}}, from);
}

void
hal_cmd_resolve(hal_cmd *cmd, const hal_image_place *to, const hal_image_place *from,
                const uint32_t size[3], util_format format)
{
   const hal_image_shape *shape = &from->surface->shape;
   if (util_format_is_integer(format) || !util_format_is_color(shape->format)) {
      hal_copy_texels(cmd, to, from, size);
      return;
   }
   const hal_meta_key key = {.build = build_resolve, .samples = (uint8_t)shape->samples};
   draw_unscaled(cmd, &(blit){to, format, size, key}, from);
}

/* A layer is named by its whole number, and all else by a fraction of the level's size. */
static hal_scaling
normalize(hal_scaling scaling, const hal_blit_box *from)
{
   const hal_image_shape *shape = &from->surface->shape;
   const unsigned axes = shape->dimension == HAL_DIMENSION_3D ? 3 : 2;
   for (unsigned axis = 0; axis < axes; axis++) {
      const float size = (float)hal_level_size(shape, axis, from->level);
      scaling.start[axis] /= size;
      scaling.step[axis] /= size;
   }
   if (axes == 2)
      scaling.start[2] -= 0.5f;
   return scaling;
}

static void
draw_filtered(hal_cmd *cmd, blit *op, const hal_blit_box *from, bool linear)
{
   const hal_view source = level_view(from->surface, from->level);
   const hal_sampler sampler = {.linear_magnify = linear,
                                .linear_minify = linear,
                                .wrap = {HAL_WRAP_EDGE, HAL_WRAP_EDGE, HAL_WRAP_EDGE}};
   op->resources = (hal_meta_resources){&source, &sampler};
   op->scaling = normalize(op->scaling, from);
   run(cmd, op);
   op->resources = (hal_meta_resources){0};
}

void
hal_cmd_blit(hal_cmd *cmd, const hal_blit_box *to, const hal_blit_box *from, bool linear)
{
   hal_image_place target = {to->surface, to->level}, source = {from->surface, from->level};
   uint32_t size[3];
   const util_format format = to->surface->shape.format;
   blit op = {&target, format, size, {.build = build_blit}};

   bool scales = false;
   for (unsigned axis = 0; axis < 3; axis++) {
      const unsigned low = to->corners[1][axis] < to->corners[0][axis];
      const int32_t start = from->corners[low][axis], span = from->corners[!low][axis] - start;
      target.offset[axis] = (uint32_t)to->corners[low][axis];
      source.offset[axis] = (uint32_t)start;
      size[axis] = (uint32_t)abs(to->corners[1][axis] - to->corners[0][axis]);
      if (!size[axis] || !span)
         return;
      op.scaling.start[axis] = (float)start;
      op.scaling.step[axis] = (float)span / (float)size[axis];
      scales |= span != (int32_t)size[axis];
   }

   if (!scales && format == from->surface->shape.format)
      hal_copy_texels(cmd, &target, &source, size);
   else if (!util_format_is_color(format))
      hal_scale_texels(cmd, &target, &source, size, &op.scaling);
   else
      draw_filtered(cmd, &op, from, linear);
}
