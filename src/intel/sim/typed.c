/* The data port's typed messages: reads, writes and atomics that go through a surface's format.
 * The payload is an optional header, one to four coordinates, and then any data.
 */
#include <inttypes.h>

#include "intel/sim/message.h"

#define SLOTS 8

sim_texel_request
intelsim_texel_request(const intelsim_image *image, uint32_t channels,
                       const uint32_t *const coordinates[3])
{
   sim_texel_request request = {.lanes = channels, .x = coordinates[0]};
   if (image->texture.dimension == SIM_1D) {
      request.z = image->is_array ? coordinates[1] : NULL;
   } else {
      request.y = coordinates[1];
      request.z = image->is_array || image->type != SURFACE_2D ? coordinates[2] : NULL;
   }
   return request;
}

void
intelsim_return_texels(eu_message *m, const sim_texels *texels, unsigned components, size_t stride)
{
   uint8_t *response = m->response;
   for (unsigned component = 0; component < 4; component++) {
      if (!(components >> component & 1))
         continue;
      if (m->enabled == util_mask((unsigned)stride)) {
         memcpy(response, texels->channels[component], 4 * stride);
      } else {
         FOR_CHANNELS(i, m->enabled)
         eu_set_dword(response, i, texels->channels[component][i]);
      }
      response += 4 * stride;
   }
}

void
intelsim_image_overrun(const eu_message *m, const intelsim_image *image)
{
   intelsim_fault(m->thread, "the surface at 0x%" PRIx64 " runs past the end of its buffer",
                  image->address);
}

typedef struct typed_message {
   const intelsim_image *image;
   sim_texel_request request;
   const uint32_t *data;
} typed_message;

static typed_message
open_message(eu_message *m, bool names_its_slots, unsigned sent, unsigned returned)
{
   unsigned header = sim_bits(m->descriptor, 19, 1);
   unsigned count = m->length > header + sent ? MIN2(m->length - header - sent, 4) : 1;
   intelsim_expect_lengths(m, header + count + sent, returned);
   if (m->channels > SLOTS || !names_its_slots)
      intelsim_fault(m->thread,
                     "a typed message needs 8 channels, and the slot group that has them");

   const uint32_t *coordinates[4] = {0};
   for (unsigned i = 0; i < count; i++)
      coordinates[i] = eu_payload(m, header + i);
   typed_message typed = {intelsim_indexed_image(m), .data = eu_payload(m, header + count)};
   const sim_surface *surface = &typed.image->texture.surface;
   if (surface->samples > 1 || sim_format_is_compressed(&surface->format))
      intelsim_fault(m->thread, "a typed message takes no multisampled or compressed surface");
   typed.request = intelsim_texel_request(typed.image, m->enabled, coordinates);
   typed.request.level = coordinates[3];
   return typed;
}

static unsigned
slot_group(const eu_message *m)
{
   return m->thread->instr->first_channel / SLOTS % 2;
}

void
intelsim_typed_access(eu_message *m, bool stores)
{
   unsigned components = sim_bits(m->descriptor, 8, 4) ^ 0xf;
   unsigned count = (unsigned)__builtin_popcount(components), sent = stores ? count : 0;
   typed_message typed =
      open_message(m, sim_bits(m->descriptor, 12, 2) == 1 + slot_group(m), sent, count - sent);
   const sim_texture *texture = &typed.image->texture;
   bool is_null = typed.image->type == SURFACE_NULL, inside;

   if (stores) {
      static const uint32_t zeros[SLOTS];
      const uint32_t *channels[4];
      for (size_t c = 0, place = 0; c < 4; c++)
         channels[c] = components >> c & 1 ? typed.data + SLOTS * place++ : zeros;
      inside = is_null || sim_texture_store(texture, &typed.request, channels);
   } else {
      sim_texels texels = {0};
      inside = is_null || sim_texture_fetch(texture, &typed.request, &texels);
      intelsim_return_texels(m, &texels, components, SLOTS);
   }
   if (!inside)
      intelsim_image_overrun(m, typed.image);
}

void
intelsim_typed_atomic(eu_message *m, eu_atomic atomic, bool returns)
{
   unsigned operands = eu_atomic_operands(atomic);
   typed_message typed =
      open_message(m, sim_bits(m->descriptor, 12, 1) == slot_group(m), operands, returns);
   uint8_t *elements[SIM_MAX_LANES] = {0};
   if (typed.image->type != SURFACE_NULL) {
      if (typed.image->texture.surface.format.size != 4)
         intelsim_fault(m->thread, "a typed atomic needs a format of 32 bits");
      if (!sim_texture_locate(&typed.image->texture, &typed.request, elements))
         intelsim_image_overrun(m, typed.image);
   }

   intelsim_take_turn(m->thread->group);
   FOR_CHANNELS(i, m->enabled)
   {
      uint32_t old = elements[i] ? eu_dword(elements[i], 0) : 0;
      uint32_t a = operands > 0 ? typed.data[i] : 0, b = operands > 1 ? typed.data[SLOTS + i] : 0;
      if (elements[i])
         eu_set_dword(elements[i], 0, (uint32_t)intelsim_atomic_result(atomic, 4, old, a, b));
      if (returns)
         eu_set_dword(m->response, i, old);
   }
}
