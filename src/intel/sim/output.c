/* Depth, stencil and blend state, and the render target write. A pixel's first write also takes it
 * through the masks and the late tests.
 */
#include "intel/sim/draw.h"
#include "intel/sim/message.h"

#define TARGET_WRITE 12
#define MAX_SLOTS 16
#define FACTOR_ONE 1

enum {
   SHAPE_SIXTEEN,
   SHAPE_REPLICATED,
   SHAPE_DUAL_LOW,
   SHAPE_DUAL_HIGH,
   SHAPE_EIGHT,
};

static sim_target
image_target(const intelsim_image *image)
{
   if (image->type == SURFACE_NULL)
      return (sim_target){0};
   return (sim_target){&image->texture.surface, image->target_level, image->first_target_layer,
                       image->last_target_layer};
}

static sim_target
open_buffer(intelsim_streamer *s, intelsim_image *image, bool is_stencil, unsigned samples)
{
   const uint32_t *dwords =
      intelsim_require_packet(s, is_stencil ? PACKET_STENCIL_BUFFER : PACKET_DEPTH_BUFFER);
   const char *error = intelsim_decode_depth_buffer(image, dwords, is_stencil, samples, s->dg2);
   if (error || (error = intelsim_map_image(image, s->vm)))
      intelsim_refuse(s, "the %s buffer: %s", is_stencil ? "stencil" : "depth", error);
   return image_target(image);
}

/* 3DSTATE_WM_HZ_OP. Of its operations, only a clear of stencil needs no hierarchical buffer. */
void
intelsim_depth_operation(intelsim_streamer *s)
{
   const uint32_t hierarchical = 1u << 24 | 3u << 27 | 1u << 30, *dwords = s->dwords;
   if (s->length < 5 || (dwords[1] & hierarchical))
      intelsim_refuse(s, "is too short, or needs hierarchical depth, which is not simulated");
   if (!(dwords[1] >> 31))
      return;

   intelsim_image image = {0};
   sim_target target = open_buffer(s, &image, true, 1u << sim_bits(dwords[1], 13, 3));
   if (!target.surface)
      return;
   const sim_level *level = &target.surface->levels[target.level];
   for (uint32_t y = dwords[2] >> 16; y < MIN2(dwords[3] >> 16, level->height); y++) {
      for (uint32_t x = dwords[2] & 0xffff; x < MIN2(dwords[3] & 0xffff, level->width); x++) {
         FOR_CHANNELS(sample, dwords[4] & util_mask(target.surface->samples))
         {
            uint8_t *value = sim_surface_element(target.surface, level, x, y, target.first_layer,
                                                 (uint32_t)sample);
            if (!value)
               intelsim_refuse(s, DEPTH_OVERRUN);
            *value = (uint8_t)(dwords[1] >> 16);
         }
      }
   }
}

static sim_stencil_op
stencil_op(uint32_t word, unsigned low)
{
   static const sim_stencil_op ops[] = {
      SIM_STENCIL_KEEP,
      SIM_STENCIL_ZERO,
      SIM_STENCIL_REPLACE,
      SIM_STENCIL_INCREMENT_CLAMP,
      SIM_STENCIL_DECREMENT_CLAMP,
      SIM_STENCIL_INCREMENT_WRAP,
      SIM_STENCIL_DECREMENT_WRAP,
      SIM_STENCIL_INVERT,
   };
   return ops[sim_bits(word, low, 3)];
}

static sim_stencil_face
stencil_face(const uint32_t *state, bool back, bool writes)
{
   unsigned ops = back ? 11 : 23;
   return (sim_stencil_face){
      .compare = intelsim_compare(sim_bits(state[1], back ? 20 : 8, 3)),
      .pass = stencil_op(state[1], ops),
      .depth_fail = stencil_op(state[1], ops + 3),
      .fail = stencil_op(state[1], ops + 6),
      .reference = (uint8_t)(state[3] >> (back ? 0 : 8)),
      .compare_mask = (uint8_t)(state[2] >> (back ? 8 : 24)),
      .write_mask = writes ? (uint8_t)(state[2] >> (back ? 0 : 16)) : 0,
   };
}

void
intelsim_prepare_depth_stencil(intelsim_draw *draw)
{
   intelsim_output_stage *stage = &draw->output;
   sim_depth_stencil *tests = &stage->depth_stencil;
   const uint32_t(*packets)[INTELSIM_MAX_PACKET] = draw->state->packets;
   const uint32_t *state = intelsim_require_packet(draw->streamer, PACKET_DEPTH_STENCIL);
   const uint32_t *bounds = packets[PACKET_DEPTH_BOUNDS];
   bool tests_depth = sim_bits(state[1], 1, 1);
   bool writes_stencil =
      sim_bits(state[1], 2, 1) && sim_bits(packets[PACKET_STENCIL_BUFFER][1], 28, 1);
   *tests = (sim_depth_stencil){
      .depth_compare = intelsim_compare(tests_depth ? sim_bits(state[1], 5, 3) : 0),
      .depth_write = (state[1] & 1) && sim_bits(packets[PACKET_DEPTH_BUFFER][1], 28, 1),
      .bounds_test = bounds[1] & 1,
      .min_bound = util_bits_float(bounds[2]),
      .max_bound = util_bits_float(bounds[3]),
      .stencil_test = sim_bits(state[1], 3, 1),
      .front = stencil_face(state, false, writes_stencil),
      .back = stencil_face(state, sim_bits(state[1], 4, 1), writes_stencil),
   };
   if (tests_depth || tests->depth_write || tests->bounds_test)
      tests->depth = open_buffer(draw->streamer, &stage->depth, false, draw->shared.raster.samples);
   if (tests->stencil_test)
      tests->stencil =
         open_buffer(draw->streamer, &stage->stencil, true, draw->shared.raster.samples);
   stage->tests = tests->depth.surface || tests->stencil.surface;
}

void
intelsim_prepare_blending(intelsim_draw *draw)
{
   const uint32_t alpha_test_or_dither = 1u << 27 | 1u << 23;
   intelsim_streamer *s = draw->streamer;
   intelsim_output_stage *stage = &draw->output;
   uint32_t header, hint = draw->state->packets[PACKET_PS_BLEND][1];
   stage->blend_offset = intelsim_require_packet(s, PACKET_BLEND_POINTER)[1] & ~63u;
   intelsim_read_dynamic_state(s, stage->blend_offset, &header, sizeof(header));
   if (header & alpha_test_or_dither)
      intelsim_refuse(s, "the alpha test and dithering are not simulated");
   if (header >> 31 != hint >> 31)
      intelsim_refuse(s, "3DSTATE_PS_BLEND and BLEND_STATE disagree on alpha to coverage");
   stage->alpha_to_coverage = header >> 31;
   stage->separate_alpha = sim_bits(header, 30, 1);
   stage->alpha_to_one = sim_bits(header, 29, 1);
}

static sim_blend_factor
blend_factor(eu_thread *thread, unsigned code)
{
   switch (code) {
   case FACTOR_ONE: return SIM_BLEND_ONE;
   case 2: return SIM_BLEND_SRC_COLOR;
   case 3: return SIM_BLEND_SRC_ALPHA;
   case 4: return SIM_BLEND_DST_ALPHA;
   case 5: return SIM_BLEND_DST_COLOR;
   case 6: return SIM_BLEND_SRC_ALPHA_SATURATE;
   case 7: return SIM_BLEND_CONSTANT_COLOR;
   case 8: return SIM_BLEND_CONSTANT_ALPHA;
   case 9: return SIM_BLEND_SRC1_COLOR;
   case 10: return SIM_BLEND_SRC1_ALPHA;
   case 17: return SIM_BLEND_ZERO;
   case 18: return SIM_BLEND_INV_SRC_COLOR;
   case 19: return SIM_BLEND_INV_SRC_ALPHA;
   case 20: return SIM_BLEND_INV_DST_ALPHA;
   case 21: return SIM_BLEND_INV_DST_COLOR;
   case 23: return SIM_BLEND_INV_CONSTANT_COLOR;
   case 24: return SIM_BLEND_INV_CONSTANT_ALPHA;
   case 25: return SIM_BLEND_INV_SRC1_COLOR;
   case 26: return SIM_BLEND_INV_SRC1_ALPHA;
   default: intelsim_fault(thread, "blend factor %u is reserved", code);
   }
}

/* The hardware applies the factors before a minimum or maximum too. */
static sim_blend_equation
blend_equation(eu_thread *thread, uint32_t bits, bool dual_source)
{
   sim_blend_equation equation = {.op = sim_bits(bits, 0, 3),
                                  .dst = blend_factor(thread, sim_bits(bits, 3, 5)),
                                  .src = blend_factor(thread, sim_bits(bits, 8, 5))};
   bool plain = equation.src == SIM_BLEND_ONE && equation.dst == SIM_BLEND_ONE;
   if (equation.op > SIM_BLEND_MAX || (equation.op >= SIM_BLEND_MIN && !plain))
      intelsim_fault(thread, "blend function %u is reserved, or needs factors of one", equation.op);
   if (!dual_source && MAX2(equation.src, equation.dst) >= SIM_BLEND_SRC1_COLOR)
      intelsim_fault(thread, "hang: blends with a second colour that the message does not have");
   return equation;
}

static sim_color_target
read_blend_entry(eu_thread *thread, unsigned index, bool dual_source)
{
   const eu_launch *launch = &thread->group->launch;
   const intelsim_output_stage *stage = &launch->draw->output;
   uint32_t entry[2];
   memcpy(
      entry,
      intelsim_read_state(thread, &launch->heaps.dynamic, stage->blend_offset + 4 + 8 * index, 8),
      sizeof(entry));
   uint32_t kept = ~entry[0]; /* in the order blue, green, red, alpha */
   sim_color_target target = {
      .write_mask = (uint8_t)((kept & 0xa) | (kept & 1) << 2 | (kept >> 2 & 1)),
      .blend = entry[0] >> 31,
      .logic = entry[1] >> 31,
      .logic_table = (uint8_t)sim_bits(entry[1], 27, 4),
   };
   if (!target.blend || !target.write_mask)
      return target;
   if (target.logic)
      intelsim_fault(thread, "a target has both blending and a logic operation");

   uint32_t pointer = launch->draw->state->packets[PACKET_CC_POINTER][1];
   if (!(pointer & 1))
      intelsim_fault(thread, "blends, but the context has had no 3DSTATE_CC_STATE_POINTERS");
   memcpy(target.constant,
          intelsim_read_state(thread, &launch->heaps.dynamic, (pointer & ~63u) + 8, 16), 16);
   target.color = blend_equation(thread, entry[0] >> 18, dual_source);
   target.alpha = blend_equation(thread, entry[0] >> (stage->separate_alpha ? 5 : 18), dual_source);
   return target;
}

/* The parts of a message, each with a dword for every slot; NULL for those that it lacks. */
typedef struct target_write {
   unsigned index, first, slots;
   bool dual_source;
   const uint32_t *first_alpha, *mask, *color[4], *second[4], *depth, *stencil;
   uint32_t storage[7][MAX_SLOTS];
} target_write;

static const uint32_t *
replicate(uint32_t *storage, uint32_t value)
{
   for (unsigned i = 0; i < MAX_SLOTS; i++)
      storage[i] = value;
   return storage;
}

static const uint32_t *
widen(uint32_t *storage, const uint32_t *packed, size_t first, size_t size, unsigned count)
{
   for (size_t i = 0; i < count; i++) {
      storage[i] = 0;
      memcpy(&storage[i], (const uint8_t *)packed + (first + i) * size, size);
   }
   return storage;
}

static const uint32_t *
take(const eu_message *m, unsigned *at, unsigned registers)
{
   *at += registers;
   return eu_payload(m, *at - registers);
}

static void
read_message(eu_message *m, unsigned shape, target_write *w)
{
   const intelsim_pixel_stage *stage = &m->thread->group->launch.draw->pixel;
   unsigned each = w->slots / 8, at = 0;
   w->index = sim_bits(m->extended, 12, 3);
   if (sim_bits(m->descriptor, 19, 1))
      w->index = take(m, &at, 2)[2] % MAX_TARGETS;
   if (sim_bits(m->extended, 15, 1))
      w->first_alpha = take(m, &at, each);
   if (stage->writes_mask)
      w->mask = widen(w->storage[4], take(m, &at, 1), w->first % MAX_SLOTS, 2, w->slots);

   const uint32_t *shared = shape == SHAPE_REPLICATED ? take(m, &at, 1) : NULL;
   for (unsigned c = 0; c < 4; c++)
      w->color[c] = shared ? replicate(w->storage[c], shared[c]) : take(m, &at, each);
   for (unsigned c = 0; w->dual_source && c < 4; c++)
      w->second[c] = take(m, &at, each);
   if (stage->writes_depth)
      w->depth = take(m, &at, each);
   if (stage->writes_stencil)
      w->stencil = widen(w->storage[5], take(m, &at, 1), 0, 1, w->slots);
   intelsim_expect_lengths(m, at, 0);
}

/* The quads that a message covers. */
static void
select_quads(const sim_fragments *all, const target_write *w, sim_fragments *part)
{
   unsigned first = MIN2(w->first / 4, all->quad_count);
   *part = *all;
   part->quad_count = MIN2(all->quad_count - first, w->slots / 4);
   memcpy(part->x, &all->x[first], MAX_SLOTS / 4 * sizeof(all->x[0]));
   memcpy(part->y, &all->y[first], MAX_SLOTS / 4 * sizeof(all->y[0]));
   memcpy(part->coverage, &all->coverage[w->first], MAX_SLOTS);
   memcpy(part->rasterized, &all->rasterized[w->first], MAX_SLOTS);
}

static void
finish_pixels(eu_message *m, const target_write *w, sim_fragments *part)
{
   const intelsim_draw *draw = m->thread->group->launch.draw;
   intelsim_pixels *pixels = m->thread->group->pixels;
   if (w->mask)
      sim_fragments_mask(part, w->mask);
   else if (draw->output.alpha_to_coverage)
      sim_fragments_alpha_to_coverage(part, w->first_alpha ? w->first_alpha : w->color[3]);
   if (!draw->pixel.tests_early) {
      if (draw->output.tests &&
          !sim_test_depth_stencil(&draw->output.depth_stencil, part, w->depth, w->stencil))
         intelsim_fault(m->thread, DEPTH_OVERRUN);
      pixels->passed_samples += sim_fragments_count(part);
   }
   memcpy(&pixels->fragments->coverage[w->first], part->coverage, (size_t)4 * part->quad_count);
   pixels->finished |= (uint32_t)util_mask(w->slots) << w->first;
}

/* Samples are never compressed here, so a fast clear writes the surface's clear colour out. */
static void
take_clear_color(eu_message *m, const intelsim_image *image, target_write *w)
{
   if (!image->has_control_surface || !sim_bits(image->state[10], 10, 1))
      intelsim_fault(m->thread, "a fast clear needs a control surface and a clear colour");
   uint64_t address = intelsim_qword(&image->state[12]) & ~UINT64_C(63);
   const uint8_t *color = intelsim_translate(m->thread, address, 16);
   for (unsigned c = 0; c < 4; c++)
      w->color[c] = replicate(w->storage[c], eu_dword(color, c));
}

static void
write_color(eu_message *m, target_write *w, const sim_fragments *part)
{
   const intelsim_draw *draw = m->thread->group->launch.draw;
   const intelsim_image *image = intelsim_indexed_image(m);
   const sim_surface *surface = &image->texture.surface;
   if (image->type == SURFACE_NULL)
      return;
   if (image->type > SURFACE_3D || surface->format.encoding != SIM_PLAIN ||
       !util_is_power_of_two(surface->format.size))
      intelsim_fault(m->thread, "a surface of this type or format cannot be a render target");
   if (surface->samples != part->samples)
      intelsim_fault(m->thread, "the target has %u samples, and 3DSTATE_MULTISAMPLE %u",
                     surface->samples, part->samples);

   sim_color_target target = read_blend_entry(m->thread, w->index, w->dual_source);
   target.target = image_target(image);
   memcpy(target.swizzle, image->texture.swizzle, sizeof(target.swizzle));
   if (draw->pixel.fast_clear)
      take_clear_color(m, image, w);
   if (draw->output.alpha_to_one && !sim_format_is_integer(&surface->format))
      w->color[3] = replicate(w->storage[6], util_float_bits(1));
   if (!sim_write_color(&target, part, w->color, w->dual_source ? w->second : NULL))
      intelsim_image_overrun(m, image);
}

void
intelsim_write_target(eu_message *m)
{
   eu_thread *thread = m->thread;
   const eu_group *group = thread->group;
   unsigned shape = sim_bits(m->descriptor, 8, 3);
   if (group->launch.stage != STAGE_PIXEL || sim_bits(m->descriptor, 13, 6) != TARGET_WRITE << 1 ||
       shape > SHAPE_EIGHT)
      intelsim_fault(thread, "render cache message 0x%08x is not simulated here", m->descriptor);
   if (thread->instr->opcode != OP_SENDC)
      intelsim_fault(thread,
                     "writes a render target without waiting for earlier pixels: needs sendc");
   if (thread->instr->ends_thread && !sim_bits(m->descriptor, 12, 1))
      intelsim_fault(thread, "hang: ends the thread with a write that is not marked as the last");

   target_write w;
   memset(&w, 0, offsetof(target_write, storage));
   w.slots = shape <= SHAPE_REPLICATED ? MAX_SLOTS : 8;
   w.first = sim_bits(m->descriptor, 11, 1) * MAX_SLOTS + (shape == SHAPE_DUAL_HIGH ? 8 : 0);
   w.dual_source = shape == SHAPE_DUAL_LOW || shape == SHAPE_DUAL_HIGH;
   if (m->channels != w.slots || thread->instr->first_channel != w.first)
      intelsim_fault(thread, "render target write 0x%08x is for other channels", m->descriptor);
   read_message(m, shape, &w);

   sim_fragments part;
   select_quads(group->pixels->fragments, &w, &part);
   if (sim_fragments_lanes(&part) & ~(uint64_t)m->enabled) {
      if (!group->launch.draw->pixel.kills)
         intelsim_fault(thread, "kills a pixel, but 3DSTATE_PS_EXTRA does not say that it may");
      sim_fragments_keep(&part, m->enabled);
   }
   if (!(group->pixels->finished >> w.first & 1))
      finish_pixels(m, &w, &part);
   if (!sim_bits(m->extended, 20, 1) && sim_fragments_lanes(&part))
      write_color(m, &w, &part);
}
