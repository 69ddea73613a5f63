/* The programs that fill a tile before its fragments and store it after them.
 *
 * The hardware may interrupt a pass when it runs out of memory for primitives. So there are two
 * more: one that stores every target, and one that loads them all again. Each is a few
 * instructions, written afresh for the pass.
 */
#include "asahi/hal/agx_code.h"
#include "asahi/hal/agx_image.h"
#include "asahi/hal/agx_render.h"

#define MAX_PROGRAM_BYTES 2048
#define PROGRAM_TAG 4u
#define REGISTERS 24

#define PIXEL_X mir_reg(4, 2)
#define PIXEL_Y mir_reg(6, 2)
#define FIRST_INDEX                                                                                \
   8 /* the sample and the layer follow the pixel, as far as the image has them                    \
      */
#define OFFSET mir_reg(10, 2)
#define FIRST_COLOR 12
#define HEAP agx_uniform(0, 4)

typedef uint32_t descriptor[AGX_DESCRIPTOR_WORDS];

typedef struct targets {
   const hal_pass *pass;
   const agx_tile_layout *tile;
   agx_dim dim;
   uint64_t heap_pointer, writers; /* addresses */
} targets;

static bool
is_in_tile(const targets *t, unsigned target)
{
   return t->pass->attachments[target].view.format && !(t->tile->spilled >> target & 1);
}

/* Integers and halves of 16 bits or less stay in 16-bit registers, which loses nothing. */
static unsigned
channel_units(agx_format format)
{
   return format < AGX_FORMAT_I32 ? 1 : 2;
}

static void
store_color(agx_code *code, const targets *t, unsigned target, unsigned units, unsigned samples)
{
   util_format format = t->pass->attachments[target].view.format;
   unsigned channels = util_format_channels(format);
   AGX_EMIT(code, AGX_OP_ST_TILE,
            AGX_FORMAT(agx_tile_format(format)) | AGX_MASK(util_mask(channels)) |
               (units == 2 ? AGX_WIDE : 0),
            t->tile->offsets[target], mir_reg(FIRST_COLOR, units * channels),
            mir_const(samples, 1));
}

static void
clear_target(agx_code *code, const targets *t, unsigned target)
{
   const hal_attachment *attachment = &t->pass->attachments[target];
   unsigned units = channel_units(agx_tile_format(attachment->view.format));
   for (unsigned i = 0; i < util_format_channels(attachment->view.format); i++) {
      AGX_EMIT(code, units == 2 ? AGX_OP_MOV_IMM32 : AGX_OP_MOV_IMM16, 0, 0,
               mir_reg(FIRST_COLOR + units * i, units),
               mir_const(attachment->clear.u[i] & (uint32_t)util_mask(16 * units), units));
   }
   store_color(code, t, target, units, AGX_ALL_SAMPLES);
}

static void
load_target(agx_code *code, const targets *t, unsigned target)
{
   util_format format = t->pass->attachments[target].view.format;
   agx_format stored = agx_tile_format(format);
   unsigned units = stored == AGX_FORMAT_F16 ? 1 : channel_units(stored);
   unsigned channels = util_format_channels(format), samples = t->tile->samples;
   AGX_EMIT(code, AGX_OP_MOV_IMM32, 0, 0, OFFSET, mir_const(target * sizeof(descriptor), 2));
   for (unsigned sample = 0; sample < samples; sample++) {
      if (samples > 1)
         AGX_EMIT(code, AGX_OP_MOV_IMM16, 0, 0, mir_reg(FIRST_INDEX, 1), mir_const(sample, 1));
      AGX_EMIT(code, AGX_OP_TEXTURE_LOAD,
               AGX_MASK(util_mask(channels)) | (units == 2 ? AGX_WIDE : 0), AGX_DIM(t->dim),
               mir_reg(FIRST_COLOR, units * channels), HEAP, OFFSET, mir_const(0, 1), PIXEL_X,
               mir_const(0, 1), mir_undef(1));
      agx_code_emit(code, AGX_OP_WAIT, 0, 0, NULL);
      store_color(code, t, target, units, samples > 1 ? 1u << sample : AGX_ALL_SAMPLES);
   }
}

static void
read_layer(agx_code *code, const targets *t)
{
   if (t->pass->layers > 1) {
      AGX_EMIT(code, AGX_OP_GET_SR, 0, AGX_SR_WORKGROUP_ID + 2,
               mir_reg(FIRST_INDEX + (t->tile->samples > 1), 1));
   }
}

/* Returns whether it fetches. */
static bool
write_background(agx_code *code, const targets *t, bool resumes)
{
   bool fetches = false;
   for (unsigned i = 0; i < SHADER_MAX_COLOR_TARGETS; i++) {
      const hal_attachment *attachment = &t->pass->attachments[i];
      hal_load load = resumes ? HAL_LOAD_KEEP : attachment->load;
      if (!is_in_tile(t, i) || load == HAL_LOAD_UNDEFINED)
         continue;
      if (load == HAL_LOAD_CLEAR) {
         clear_target(code, t, i);
         continue;
      }
      if (!fetches) {
         AGX_EMIT(code, AGX_OP_GET_SR, 0, AGX_SR_GLOBAL_ID, PIXEL_X);
         AGX_EMIT(code, AGX_OP_GET_SR, 0, AGX_SR_GLOBAL_ID + 1, PIXEL_Y);
         read_layer(code, t);
      }
      fetches = true;
      load_target(code, t, i);
   }
   return fetches;
}

/* Halves are stored as 16-bit elements, which the descriptor's type gives their meaning. */
static void
write_end_of_tile(agx_code *code, const targets *t, bool pauses)
{
   AGX_EMIT(code, AGX_OP_MOV_IMM32, 0, 0, mir_reg(FIRST_INDEX, 2), mir_const(0, 2));
   read_layer(code, t);
   for (unsigned i = 0; i < SHADER_MAX_COLOR_TARGETS; i++) {
      const hal_attachment *attachment = &t->pass->attachments[i];
      if (!is_in_tile(t, i) || (attachment->discard && !pauses))
         continue;
      agx_format stored = agx_tile_format(attachment->view.format);
      AGX_EMIT(code, AGX_OP_MOV_IMM32, 0, 0, OFFSET, mir_const(t->tile->offsets[i], 2));
      AGX_EMIT(code, AGX_OP_IMAGE_WRITE_BLOCK,
               AGX_FORMAT(stored == AGX_FORMAT_F16 ? AGX_FORMAT_I16 : stored),
               AGX_DIM(t->dim) | AGX_STATE(i) | AGX_BLOCK_UNKNOWN, OFFSET, mir_reg(FIRST_INDEX, 2));
   }
}

static void
upload_descriptors(hal_cmd *cmd, targets *t)
{
   struct {
      uint64_t heap;
      descriptor textures[SHADER_MAX_COLOR_TARGETS], writers[SHADER_MAX_COLOR_TARGETS];
   } data = {0};
   for (unsigned i = 0; i < SHADER_MAX_COLOR_TARGETS; i++) {
      if (!is_in_tile(t, i))
         continue;
      hal_view view = agx_target_view(cmd, i, t->pass->layers > 1);
      t->dim = agx_view_dimension(&view);
      agx_pack_texture(&view, data.textures[i]);
      agx_pack_writer(&view, data.writers[i]);
   }
   void *copy = hal_cmd_allocate(cmd, sizeof(data), sizeof(uint64_t), &t->heap_pointer);
   data.heap = t->heap_pointer + sizeof(data.heap);
   t->writers = data.heap + sizeof(data.textures);
   if (copy)
      memcpy(copy, &data, sizeof(data));
}

static void
end_program(agx_code *code)
{
   const uint32_t padding = 16;
   agx_code_emit(code, AGX_OP_STOP, 0, 0, NULL);
   for (uint64_t end = util_align(code->size + padding, AGX_CODE_ALIGNMENT); code->size < end;)
      agx_code_emit(code, AGX_OP_TRAP, 0, 0, NULL);
}

void
agx_write_tile_programs(hal_cmd *cmd, agx_kernel_render *command)
{
   targets t = {&cmd->pass, &agx_render_of(cmd)->tile};
   upload_descriptors(cmd, &t);

   uint8_t bytes[AGX_TILE_PROGRAMS * MAX_PROGRAM_BYTES];
   agx_code code = {bytes, .capacity = sizeof(bytes)};
   uint32_t starts[AGX_TILE_PROGRAMS];
   bool fetches[AGX_TILE_PROGRAMS] = {false};
   for (unsigned i = 0; i < AGX_TILE_PROGRAMS; i++) {
      starts[i] = code.size;
      if (i == AGX_END_OF_TILE || i == AGX_PARTIAL_END_OF_TILE)
         write_end_of_tile(&code, &t, i == AGX_PARTIAL_END_OF_TILE);
      else
         fetches[i] = write_background(&code, &t, i == AGX_PARTIAL_BACKGROUND);
      end_program(&code);
   }
   uint64_t address;
   void *copy = hal_cmd_allocate(cmd, code.size + cmd->device->gpu.code_prefetch,
                                 AGX_CODE_ALIGNMENT, &address);
   if (!copy)
      return;
   memcpy(copy, bytes, code.size);

   for (unsigned i = 0; i < AGX_TILE_PROGRAMS; i++) {
      agx_usc_list list = {0};
      if (i == AGX_END_OF_TILE || i == AGX_PARTIAL_END_OF_TILE)
         agx_usc_add_textures(&list, SHADER_MAX_COLOR_TARGETS, t.writers);
      if (fetches[i]) {
         agx_usc_add_uniforms(&list, 0, 4, t.heap_pointer);
         agx_usc_add_fetch_sampler(cmd->device, &list);
      }
      command->programs[i].usc_words =
         agx_upload_tile_program(cmd, &list, t.tile, address + starts[i], REGISTERS) | PROGRAM_TAG;
      command->programs[i].counts = agx_usc_counts(4, SHADER_MAX_COLOR_TARGETS, fetches[i], 0);
   }
}
