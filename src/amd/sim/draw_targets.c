/* The registers of the depth and colour blocks. */
#include "amd/sim/draw.h"

enum {
   CB_DISABLE,
   CB_NORMAL,
   CB_RESOLVE = 3
};

#define DEPTH_SWIZZLE_MODE 24
#define ROP_COPY 0xcc

static sim_target
find_target(amdsim_draw *draw, const char *name, const amdsim_image *image, uint32_t level,
            sim_surface *surface)
{
   const char *why = "is a level that its image lacks";
   if (level < image->levels) {
      why = amdsim_find_surface(draw->tilings, draw->cp->submission->vm, SIM_READ | SIM_WRITE,
                                image, surface);
   }
   if (why)
      amdsim_packet_fault(draw->cp, "the %s target at 0x%" PRIx64 " %s", name, image->address, why);

   if (draw->samples && draw->samples != surface->samples && !draw->resolves)
      amdsim_packet_fault(draw->cp, "targets with unequal numbers of samples are not simulated");
   draw->samples = MAX2(draw->samples, surface->samples);
   return (sim_target){surface, level};
}

/* `plane` is 0 for depth and 4 for stencil: the distance between their registers. */
static sim_target
read_plane(amdsim_draw *draw, uint32_t plane, sim_format format, sim_surface *surface)
{
   const char *name = plane ? "stencil" : "depth";
   uint32_t info = amdsim_state(draw, DB_Z_INFO), view = amdsim_state(draw, DB_DEPTH_VIEW);
   uint32_t size = amdsim_state(draw, DB_DEPTH_SIZE_XY);
   amdsim_check_bits(draw->cp, "DB_Z_INFO (HTILE or partial residency)", info, 0x20001000, 0);

   amdsim_image image = {
      .address = amdsim_address_state(draw, DB_Z_READ_BASE + plane, DB_Z_READ_BASE_HI + plane),
      .format = format,
      .mode = sim_bits(amdsim_state(draw, DB_Z_INFO + plane), 4, 5),
      .levels = sim_bits(info, 16, 4) + 1,
      .log_samples = sim_bits(info, 2, 2),
      .width = sim_bits(size, 0, 14) + 1,
      .height = sim_bits(size, 16, 14) + 1,
   };
   if (image.mode != DEPTH_SWIZZLE_MODE)
      amdsim_packet_fault(draw->cp, "a %s target cannot have swizzle mode %u", name, image.mode);
   amdsim_check_bits(draw->cp, "DB_DEPTH_INFO (RESOURCE_LEVEL)", amdsim_state(draw, DB_DEPTH_INFO),
                     ~0u, 1u << 28);
   if (image.address !=
       amdsim_address_state(draw, DB_Z_WRITE_BASE + plane, DB_Z_WRITE_BASE_HI + plane))
      amdsim_packet_fault(draw->cp, "the %s target is not written where it is read", name);

   sim_target target = find_target(draw, name, &image, sim_bits(view, 26, 4), surface);
   target.first_layer = sim_bits(view, 0, 13);
   target.last_layer = sim_bits(view, 13, 11) | sim_bits(view, 30, 2) << 11;
   return target;
}

/* Adding and subtracting use the register's operand, which every driver sets to 1. */
static sim_stencil_op
read_stencil_op(const amdsim_draw *draw, unsigned index, uint32_t operand)
{
   unsigned op = sim_bits(amdsim_state(draw, DB_STENCIL_CONTROL), 4 * index, 4);
   switch (op) {
   case 0: return SIM_STENCIL_KEEP;
   case 1: return SIM_STENCIL_ZERO;
   case 3: return SIM_STENCIL_REPLACE;
   case 7: return SIM_STENCIL_INVERT;
   case 5:
   case 6:
      if (operand == 1)
         return op == 5 ? SIM_STENCIL_INCREMENT_CLAMP : SIM_STENCIL_DECREMENT_CLAMP;
      break;
   case 8:
   case 9:
      if (operand == 1)
         return op == 8 ? SIM_STENCIL_INCREMENT_WRAP : SIM_STENCIL_DECREMENT_WRAP;
      break;
   default: break;
   }
   amdsim_packet_fault(draw->cp, "stencil operation %u with operand %u is not simulated", op,
                       operand);
}

static sim_stencil_face
read_stencil_face(const amdsim_draw *draw, uint32_t control, unsigned back)
{
   uint32_t masks = amdsim_state(draw, DB_STENCILREFMASK + 4 * back);
   bool read_only = sim_bits(amdsim_state(draw, DB_DEPTH_VIEW), 25, 1);
   return (sim_stencil_face){
      .compare = sim_bits(control, back ? 20 : 8, 3),
      .fail = read_stencil_op(draw, 3 * back, masks >> 24),
      .pass = read_stencil_op(draw, 3 * back + 1, masks >> 24),
      .depth_fail = read_stencil_op(draw, 3 * back + 2, masks >> 24),
      .reference = (uint8_t)masks,
      .compare_mask = (uint8_t)(masks >> 8),
      .write_mask = read_only ? 0 : (uint8_t)(masks >> 16),
   };
}

static void
read_depth_stencil(amdsim_draw *draw)
{
   static const sim_format depth_formats[4] = {
      [1] = {{16}, 2, SIM_UNORM}, [2] = {{24}, 4, SIM_UNORM}, [3] = {{32}, 4, SIM_FLOAT}};
   sim_depth_stencil *state = &draw->depth_stencil;
   uint32_t control = amdsim_state(draw, DB_DEPTH_CONTROL);
   sim_format format = depth_formats[sim_bits(amdsim_state(draw, DB_Z_INFO), 0, 2)];
   bool tests_depth = format.size && sim_bits(control, 1, 1);

   state->depth_compare = tests_depth ? sim_bits(control, 4, 3) : SIM_COMPARE_ALWAYS;
   state->depth_write =
      tests_depth && sim_bits(control, 2, 1) && !sim_bits(amdsim_state(draw, DB_DEPTH_VIEW), 24, 1);
   state->bounds_test = format.size && sim_bits(control, 3, 1);
   state->min_bound = amdsim_float_state(draw, DB_DEPTH_BOUNDS_MIN);
   state->max_bound = amdsim_float_state(draw, DB_DEPTH_BOUNDS_MIN + 4);
   if (tests_depth || state->bounds_test)
      state->depth = read_plane(draw, 0, format, &draw->depth_surface);

   state->stencil_test = sim_bits(control & amdsim_state(draw, DB_Z_INFO + 4), 0, 1);
   if (state->stencil_test) {
      state->stencil = read_plane(draw, 4, (sim_format){{8}, 1, SIM_UINT}, &draw->stencil_surface);
      state->front = read_stencil_face(draw, control, 0);
      state->back = read_stencil_face(draw, control, sim_bits(control, 7, 1));
   }
   draw->tests = state->depth.surface || state->stencil.surface;
}

static sim_blend_factor
read_factor(const amdsim_draw *draw, unsigned factor)
{
   /* One more than the factor, so that 0 is none. */
#define KNOWN(name) (SIM_BLEND_##name + 1)
   static const uint8_t factors[32] = {
      KNOWN(ZERO),
      KNOWN(ONE),
      KNOWN(SRC_COLOR),
      KNOWN(INV_SRC_COLOR),
      KNOWN(SRC_ALPHA),
      KNOWN(INV_SRC_ALPHA),
      KNOWN(DST_ALPHA),
      KNOWN(INV_DST_ALPHA),
      KNOWN(DST_COLOR),
      KNOWN(INV_DST_COLOR),
      KNOWN(SRC_ALPHA_SATURATE),
      [13] = KNOWN(CONSTANT_COLOR),
      KNOWN(INV_CONSTANT_COLOR),
      KNOWN(SRC1_COLOR),
      KNOWN(INV_SRC1_COLOR),
      KNOWN(SRC1_ALPHA),
      KNOWN(INV_SRC1_ALPHA),
      KNOWN(CONSTANT_ALPHA),
      KNOWN(INV_CONSTANT_ALPHA),
   };
#undef KNOWN
   if (!factors[factor])
      amdsim_packet_fault(draw->cp, "blend factor %u is not simulated", factor);
   return factors[factor] - 1;
}

static sim_blend_equation
read_equation(const amdsim_draw *draw, uint32_t fields, amdsim_color *color)
{
   static const sim_blend_op ops[] = {SIM_BLEND_ADD, SIM_BLEND_SUBTRACT, SIM_BLEND_MIN,
                                      SIM_BLEND_MAX, SIM_BLEND_REVERSE_SUBTRACT};
   unsigned op = sim_bits(fields, 5, 3);
   if (op >= ARRAY_SIZE(ops))
      amdsim_packet_fault(draw->cp, "blend function %u is reserved", op);
   sim_blend_equation equation = {ops[op], read_factor(draw, sim_bits(fields, 0, 5)),
                                  read_factor(draw, sim_bits(fields, 8, 5))};
   /* Unlike Vulkan's, these two multiply by their factors. */
   if ((equation.op == SIM_BLEND_MIN || equation.op == SIM_BLEND_MAX) &&
       (equation.src != SIM_BLEND_ONE || equation.dst != SIM_BLEND_ONE))
      amdsim_packet_fault(draw->cp, "a minimum or maximum with factors is not simulated");
   color->dual_source |= MAX2(equation.src, equation.dst) >= SIM_BLEND_SRC1_COLOR;
   return equation;
}

static void
read_blend(amdsim_draw *draw, uint32_t index, amdsim_color *color)
{
   sim_color_target *state = &color->state;
   uint32_t blend = amdsim_state(draw, CB_BLEND0_CONTROL + 4 * index);
   uint32_t rop = sim_bits(amdsim_state(draw, CB_COLOR_CONTROL), 16, 8);
   bool bypassed = sim_bits(amdsim_state(draw, CB_COLOR0_INFO + CB_COLOR_STRIDE * index), 16, 1);
   if (rop >> 4 != (rop & 15))
      amdsim_packet_fault(draw->cp, "ROP3 0x%x reads a pattern, which is not simulated", rop);

   state->logic = rop != ROP_COPY && !sim_bits(blend, 31, 1);
   state->logic_table = rop & 15;
   state->blend = sim_bits(blend, 30, 1) && !bypassed;
   if (!state->blend)
      return;
   state->color = read_equation(draw, blend, color);
   state->alpha = sim_bits(blend, 29, 1) ? read_equation(draw, blend >> 16, color) : state->color;
   for (uint32_t i = 0; i < 4; i++)
      state->constant[i] = amdsim_float_state(draw, CB_BLEND_RED + 4 * i);
   if (color->dual_source && index)
      amdsim_packet_fault(draw->cp, "colour target %u blends with a second source: a hang", index);
}

/* Which component holds red, green, blue and alpha, by the number of components and COMP_SWAP. */
static void
read_swap(uint32_t info, bool alpha_is_one, amdsim_color *color)
{
   static const char *const swaps[4][4] = {
      {"x001", "0x01", "00x1", "000x"},
      {"xy01", "x00y", "yx01", "y00x"},
      {"xyz1", "xy0z", "zyx1", "zy0x"},
      {"xyzw", "zyxw", "wzyx", "yzwx"},
   };
   static const char letters[] = "xyzw01";
   const sim_format *format = &color->surface.format;
   unsigned last = !!format->bits[1] + !!format->bits[2] +
                   (format->bits[3] && format->encoding != SIM_SHARED_EXPONENT);
   const char *swap = swaps[last][sim_bits(info, 11, 2)];
   for (unsigned i = 0; i < 4; i++)
      color->state.swizzle[i] = (sim_swizzle)(strchr(letters, swap[i]) - letters);
   if (alpha_is_one)
      color->state.swizzle[3] = SIM_SWIZZLE_ONE;
}

static void
read_color(amdsim_draw *draw, uint32_t index, amdsim_color *color)
{
   const uint32_t own = CB_COLOR_STRIDE * index, is_3d = 2;
   uint32_t info = amdsim_state(draw, CB_COLOR0_INFO + own);
   uint32_t view = amdsim_state(draw, CB_COLOR0_VIEW + own);
   uint32_t attributes = amdsim_state(draw, CB_COLOR0_ATTRIB + own);
   uint32_t size = amdsim_state(draw, CB_COLOR0_ATTRIB2 + 4 * index);
   uint32_t layout = amdsim_state(draw, CB_COLOR0_ATTRIB3 + 4 * index);
   amdsim_check_bits(draw->cp, "CB_COLOR_INFO (compression, fast clears or byte swaps)", info,
                     0x90006083, 0);
   amdsim_check_bits(draw->cp, "CB_COLOR_ATTRIB (fewer fragments than samples)", attributes, 0x7000,
                     sim_bits(attributes, 15, 2) << 12);
   amdsim_check_bits(draw->cp, "CB_COLOR_ATTRIB3 (RESOURCE_LEVEL)", layout, 7u << 27, 1u << 27);

   amdsim_image image = {
      .address = amdsim_address_state(draw, CB_COLOR0_BASE + own, CB_COLOR0_BASE_EXT + 4 * index),
      .mode = sim_bits(layout, 14, 5),
      .levels = (size >> 28) + 1,
      .log_samples = sim_bits(attributes, 15, 2),
      .is_3d = sim_bits(layout, 24, 2) == is_3d,
      .width = sim_bits(size, 14, 14) + 1,
      .height = sim_bits(size, 0, 14) + 1,
      .depth = sim_bits(layout, 0, 13) + 1,
   };
   if (!amdsim_find_color_format(sim_bits(info, 2, 5), sim_bits(info, 8, 3), &image.format))
      amdsim_packet_fault(draw->cp, "CB_COLOR_INFO 0x%x has a format that is not simulated", info);

   sim_target *target = &color->state.target;
   *target = find_target(draw, "colour", &image, sim_bits(view, 26, 4), &color->surface);
   target->first_layer = sim_bits(view, 0, 13);
   target->last_layer = sim_bits(view, 13, 13);
   read_swap(info, sim_bits(attributes, 17, 1), color);
}

static void
read_resolve(amdsim_draw *draw)
{
   const amdsim_color *from = &draw->colors[0], *to = &draw->colors[1];
   draw->resolves = true;
   read_color(draw, 0, &draw->colors[0]);
   read_color(draw, 1, &draw->colors[1]);
   if (from->surface.samples == 1 || to->surface.samples != 1 ||
       memcmp(from->surface.format.bits, to->surface.format.bits, 4) != 0)
      amdsim_packet_fault(draw->cp, "a resolve needs many samples and one, in the same format");
}

/* Exports go in turn to the targets that CB_SHADER_MASK names. */
static void
read_colors(amdsim_draw *draw)
{
   uint32_t from_shader = amdsim_state(draw, CB_SHADER_MASK);
   uint32_t written = from_shader & amdsim_state(draw, CB_TARGET_MASK);
   unsigned exports = 0;
   for (uint32_t i = 0; i < AMDSIM_COLOR_TARGETS; i++) {
      uint32_t info = amdsim_state(draw, CB_COLOR0_INFO + CB_COLOR_STRIDE * i);
      if (sim_bits(written, 4 * i, 4) && sim_bits(info, 2, 5)) {
         amdsim_color *color = &draw->colors[draw->color_count++];
         color->export = exports;
         color->state.write_mask = (uint8_t)sim_bits(written, 4 * i, 4);
         read_color(draw, i, color);
         read_blend(draw, i, color);
      }
      exports += sim_bits(from_shader, 4 * i, 4) != 0;
   }
}

void
amdsim_read_targets(amdsim_draw *draw)
{
   read_depth_stencil(draw);
   unsigned mode = sim_bits(amdsim_state(draw, CB_COLOR_CONTROL), 4, 3);
   if (mode == CB_NORMAL)
      read_colors(draw);
   else if (mode == CB_RESOLVE)
      read_resolve(draw);
   else if (mode != CB_DISABLE)
      amdsim_packet_fault(draw->cp, "mode %u of CB_COLOR_CONTROL is not simulated", mode);

   uint32_t counting = amdsim_state(draw, DB_COUNT_CONTROL);
   draw->counts_samples = !sim_bits(counting, 0, 1) && sim_bits(counting, 8, 4);
   if (draw->counts_samples) {
      amdsim_check_bits(draw->cp, "DB_COUNT_CONTROL (other counters, or inexact ones)", counting,
                        0xffffff02, 0x11000102);
   }
}
