/* Clears: of attachments by drawing, and of images by the cheapest way that their shape allows. */
#include "hal/hal_private.h"

#define COLOR_ATTACHMENTS ((1u << SHADER_MAX_COLOR_TARGETS) - 1)

/* The push constants hold each target's value. */
static void
build_clear(nir_builder *b, const void *data)
{
   const hal_meta_key *key = data;
   for (unsigned location = 0; location < SHADER_MAX_COLOR_TARGETS * 4; location++) {
      if (key->state.color_write_masks[location / 4])
         nir_store_output(b, nir_load_root(b, location * sizeof(uint32_t), 32), location);
   }
}

static uint32_t
present_attachments(const hal_pass *pass)
{
   uint32_t present = 0;
   for (unsigned i = 0; i < HAL_ATTACHMENT_COUNT; i++)
      present |= (uint32_t)hal_pass_has(pass, i) << i;
   return present;
}

static hal_meta_key
clear_key(const hal_pass *pass, uint32_t attachments, uint8_t channels)
{
   hal_meta_key key = {
      .build = (attachments & COLOR_ATTACHMENTS) && channels ? build_clear : NULL,
      .state = {.samples = (uint8_t)pass->samples, .view_mask = pass->layers > 1},
   };
   for (unsigned i = 0; i < SHADER_MAX_COLOR_TARGETS; i++) {
      key.state.color_formats[i] = pass->attachments[i].view.format;
      key.state.color_write_masks[i] = attachments >> i & 1 ? channels : 0;
   }
   return key;
}

void
hal_cmd_clear_attachments(hal_cmd *cmd, const hal_clear *clear)
{
   const hal_pass *pass = &cmd->pass;
   const uint32_t attachments = cmd->in_pass ? clear->attachments & present_attachments(pass) : 0;
   if (!attachments)
      return;

   const hal_meta_key key = clear_key(pass, attachments, ~clear->kept_channels & 0xf);
   const bool has_depth = attachments >> HAL_ATTACHMENT_DEPTH & 1;
   const uint8_t stencil_bits =
      attachments >> HAL_ATTACHMENT_STENCIL & 1 ? (uint8_t)~clear->kept_stencil_bits : 0;
   const hal_depth_stencil tests = hal_meta_overwrite(
      has_depth, stencil_bits, (uint8_t)clear->values[HAL_ATTACHMENT_STENCIL].u[0]);
   const float depth = has_depth ? fmaxf(clear->values[HAL_ATTACHMENT_DEPTH].f[0], 0) : 0;

   shader_root root = {0};
   memcpy(root.push_constants, clear->values, SHADER_MAX_COLOR_TARGETS * sizeof(hal_clear_value));
   const uint32_t first = pass->view_mask ? 0 : clear->first_layer;
   const uint32_t end = pass->view_mask ? pass->layers : first + clear->layers;
   for (root.view_index = first; root.view_index < end; root.view_index++) {
      if (!pass->view_mask || (pass->view_mask >> root.view_index & 1))
         hal_meta_draw(cmd, &key, &root, clear->rect, &tests, depth);
   }
}

bool
hal_clear_by_filling(hal_cmd *cmd, const hal_view *view, const hal_clear_value *value)
{
   const hal_surface *surface = &view->surface;
   if (surface->shape.levels > 1 || view->layers != hal_level_layers(&surface->shape, 0) ||
       (surface->address | surface->size) % sizeof(uint32_t))
      return false;

   uint32_t words[4];
   hal_pack_pixel(view->format, value, words);
   const unsigned bytes = util_format_bytes(view->format);
   for (unsigned i = 1; i < bytes / sizeof(uint32_t); i++) {
      if (words[i] != words[0])
         return false;
   }
   for (unsigned bits = bytes * 8; bits < 32; bits *= 2)
      words[0] |= words[0] << bits;
   hal_cmd_fill(cmd, surface->address, surface->size, words[0]);
   return true;
}

void
hal_cmd_clear_image(hal_cmd *cmd, const hal_surface *surface, uint32_t level, uint32_t first_layer,
                    uint32_t layers, const hal_clear_value *value)
{
   hal_view view = hal_attachment_view(surface, level, first_layer, layers);
   if (hal_clear_by_filling(cmd, &view, value))
      return;

   const uint32_t size[3] = {hal_level_size(&surface->shape, 0, level),
                             hal_level_size(&surface->shape, 1, level), layers};
   if (surface->shape.samples == 1) {
      uint32_t texel[4];
      hal_pack_pixel(view.format, value, texel);
      hal_fill_texels(cmd, &(hal_image_place){surface, level, {0, 0, first_layer}}, size, texel);
      return;
   }

   for (view.layers = 1; view.first_layer < first_layer + layers; view.first_layer++) {
      hal_meta_begin_pass(cmd, &view, (hal_rect){0, 0, size[0], size[1]}, value);
      hal_cmd_end_pass(cmd);
   }
   hal_meta_end_transfer(cmd);
}
