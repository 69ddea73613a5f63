/* The 3D state that follows from a pair of shaders: vertex fetch, the two stages, and the
 * routing of varyings between them.
 */
#include "intel/hal/intel_graphics.h"

#define MAX_ELEMENTS (SHADER_MAX_VERTEX_ATTRIBUTES + 1)
#define SWIZZLED_ATTRIBUTES 16
#define NO_SLOT 0xff

#define VS_MAX_THREADS 546u
#define PS_THREADS_PER_UNIT 64u

#define BUFFER_NULL (1u << 13)
#define BUFFER_NEW_ADDRESS (1u << 14)
#define BUFFER_THROUGH_L3 (1u << 25)
#define ELEMENT_VALID (1u << 25)
#define ELEMENT_FROM_SOURCE 0x11110000u
#define ELEMENT_ZEROS 0x22220000u
#define INSTANCING_ENABLE (1u << 8)
#define SGVS_ENABLE (1u << 15)

#define VS_ENABLE (1u << 0)
#define VS_SIMD8 (1u << 2)
#define STATISTICS_ENABLE (1u << 10)

#define SBE_SWIZZLE_ENABLE (1u << 21)
#define SBE_FORCE_RANGE (3u << 28)
#define SWIZZLE_ZEROS 0xf000u

#define PS_RUNS_HELPERS (1u << 30)
#define PS_HAS_CONSTANTS (1u << 11)

#define EXTRA_COVERAGE (1u << 0)
#define EXTRA_PULLS_BARYCENTRICS (1u << 3)
#define EXTRA_WRITES_STENCIL (1u << 5)
#define EXTRA_PER_SAMPLE (1u << 6)
#define EXTRA_HAS_ATTRIBUTES (1u << 8)
#define EXTRA_READS_W (1u << 23)
#define EXTRA_READS_DEPTH (1u << 24)
#define EXTRA_WRITES_DEPTH (1u << 26)
#define EXTRA_KILLS (1u << 28)
#define EXTRA_WRITES_MASK (1u << 29)
#define EXTRA_VALID (1u << 31)

#define WM_FORCE_THREADS (2u << 19)
#define WM_TESTS_AFTER_SHADER (1u << 21)
#define WM_TESTS_BEFORE_SHADER (2u << 21)
#define WM_COUNTS_SAMPLES (1u << 31)

/* Each attribute has a hardware buffer of its own, since an element's offset has few bits. */
void
intel_cmd_vertex_buffers(hal_cmd *cmd, const hal_draw_state *state)
{
   uint32_t words[1 + 4 * SHADER_MAX_VERTEX_ATTRIBUTES] = {VERTEX_BUFFERS}, count = 0;
   uint64_t locations = intel_get_shader_info(&state->program.vertex->info).vs.attributes;
   for (; locations; count++) {
      const shader_vertex_attribute *attribute =
         &state->program.state->attributes[util_take_bit(&locations)];
      const hal_buffer_range *range = &state->vertex_buffers[attribute->buffer];
      uint64_t size = range->size - MIN2(range->size, attribute->offset);
      const uint32_t buffer[4] = {
         count << 26 | BUFFER_THROUGH_L3 | intel_mocs(&cmd->device->gpu) << 16 |
            BUFFER_NEW_ADDRESS | (size ? 0 : BUFFER_NULL) | attribute->stride,
         BATCH_ADDRESS(size ? range->address + attribute->offset : 0),
         (uint32_t)MIN2(size, UINT32_MAX),
      };
      memcpy(&words[1 + 4 * count], buffer, sizeof(buffer));
   }
   if (count)
      intel_emit_command(cmd, words, 1 + 4 * count);
}

/* Returns their number. The last is all zeros if it holds the ids, or if there would be none. */
static uint32_t
emit_elements(hal_cmd *cmd, const shader_graphics_state *state, const intel_shader_info *info)
{
   uint32_t words[1 + 2 * MAX_ELEMENTS] = {VERTEX_ELEMENTS}, count = 0;
   for (uint64_t locations = info->vs.attributes; locations; count++) {
      const shader_vertex_attribute *attribute = &state->attributes[util_take_bit(&locations)];
      words[1 + 2 * count] =
         count << 26 | ELEMENT_VALID | intel_surface_format(attribute->format) << 16;
      words[2 + 2 * count] = ELEMENT_FROM_SOURCE;
      intel_emit(cmd, VF_INSTANCING, count | (attribute->per_instance ? INSTANCING_ENABLE : 0),
                 attribute->per_instance);
   }

   uint32_t vertex_id = SGVS_ENABLE | 2u << 13 | count,
            instance_id = SGVS_ENABLE | 3u << 13 | count;
   intel_emit(cmd, VF_SGVS, info->vs.reads_ids ? instance_id << 16 | vertex_id : 0);
   if (info->vs.reads_ids || !count) {
      words[1 + 2 * count] = ELEMENT_VALID;
      words[2 + 2 * count] = ELEMENT_ZEROS;
      intel_emit(cmd, VF_INSTANCING, count, 0);
      count++;
   }
   intel_emit_command(cmd, words, 1 + 2 * count);
   return count;
}

void
intel_cmd_vertex_stage(hal_cmd *cmd, const hal_program *program)
{
   intel_shader_info info = intel_get_shader_info(&program->vertex->info);
   uint32_t pairs = DIV_ROUND_UP(emit_elements(cmd, program->state, &info), 2);
   uint32_t scratch = intel_cmd_scratch(cmd, SHADER_STAGE_VERTEX, info.scratch_bytes_per_thread);
   intel_emit(cmd, VERTEX_SHADER, (uint32_t)program->vertex->code.address, 0, 0, scratch, 0,
              info.first_pushed_grf << 20 | pairs << 11,
              (VS_MAX_THREADS - 1) << 22 | STATISTICS_ENABLE | VS_SIMD8 | VS_ENABLE,
              (uint32_t)info.vs.clip_distances << 8 | info.vs.cull_distances);
}

static unsigned
source_slot(const intel_shader_info *vs, const intel_shader_info *fs, unsigned attribute)
{
   unsigned slot = fs->fs.input_slots[attribute];
   return slot < SHADER_SLOT_COUNT ? vs->vs.vue_slots[slot] : NO_SLOT;
}

/* The entry is read from the pair of slots that has the first input. */
static void
emit_varyings(hal_cmd *cmd, const intel_shader_info *vs, const intel_shader_info *fs)
{
   unsigned first = NO_SLOT, last = 0, sprites = 0;
   for (unsigned i = 0; i < fs->fs.num_inputs; i++)
      first = MIN2(first, source_slot(vs, fs, i));
   first = first == NO_SLOT ? 2 : first & ~1u;

   uint32_t swizzles[11] = {SBE_SWIZ};
   for (unsigned i = 0; i < fs->fs.num_inputs; i++) {
      unsigned slot = source_slot(vs, fs, i), source = slot - first;
      bool is_sprite = fs->fs.input_slots[i] == INTEL_SLOT_POINT_COORD;
      sprites |= (unsigned)is_sprite << i;
      if (i < SWIZZLED_ATTRIBUTES)
         swizzles[1 + i / 2] |= (slot == NO_SLOT ? SWIZZLE_ZEROS : source) << i % 2 * 16;
      if (slot == NO_SLOT && (i < SWIZZLED_ATTRIBUTES || is_sprite))
         continue;
      if (source >= SHADER_MAX_VARYINGS || (i >= SWIZZLED_ATTRIBUTES && source != i)) {
         util_error_set(&cmd->error, UTIL_ERROR_UNSUPPORTED,
                        "fragment input %u does not lie where the vertex shader puts it", i);
         return;
      }
      last = MAX2(last, source);
   }
   intel_emit(cmd, SETUP_BACK_END,
              SBE_FORCE_RANGE | fs->fs.num_inputs << 22 | SBE_SWIZZLE_ENABLE |
                 (last / 2 + 1) << 11 | first / 2 << 5,
              sprites, fs->fs.flat_inputs, UINT32_MAX, UINT32_MAX);
   intel_emit_command(cmd, swizzles, ARRAY_SIZE(swizzles));
}

static uint32_t
describe_pixel_shader(const intel_shader_info *info)
{
   return EXTRA_VALID | (info->fs.reads_coverage ? EXTRA_COVERAGE : 0) |
          (info->fs.pulls_barycentrics ? EXTRA_PULLS_BARYCENTRICS : 0) |
          (info->fs.writes_stencil ? EXTRA_WRITES_STENCIL : 0) |
          (info->fs.shades_samples ? EXTRA_PER_SAMPLE : 0) |
          (info->fs.num_inputs ? EXTRA_HAS_ATTRIBUTES : 0) |
          (info->fs.reads_w ? EXTRA_READS_W : 0) | (info->fs.reads_depth ? EXTRA_READS_DEPTH : 0) |
          (info->fs.writes_depth ? EXTRA_WRITES_DEPTH : 0) | (info->fs.kills ? EXTRA_KILLS : 0) |
          (info->fs.writes_sample_mask ? EXTRA_WRITES_MASK : 0);
}

void
intel_cmd_pixel_stage(hal_cmd *cmd, const hal_program *program)
{
   intel_shader_info vs = intel_get_shader_info(&program->vertex->info), fs = {0};
   uint32_t words[12] = {PIXEL_SHADER};
   if (program->fragment) {
      fs = intel_get_shader_info(&program->fragment->info);
      words[1] = (uint32_t)program->fragment->code.address;
      words[3] = PS_RUNS_HELPERS;
      words[4] = intel_cmd_scratch(cmd, SHADER_STAGE_FRAGMENT, fs.scratch_bytes_per_thread);
      words[6] = (PS_THREADS_PER_UNIT - 1) << 23 | (fs.num_pushed_words ? PS_HAS_CONSTANTS : 0) |
                 program->fragment->info.subgroup_size / 8;
      words[7] = fs.first_pushed_grf << 16;
   }
   emit_varyings(cmd, &vs, &fs);
   intel_emit_command(cmd, words, ARRAY_SIZE(words));
   intel_emit(cmd, PS_EXTRA, program->fragment ? describe_pixel_shader(&fs) : 0);
}

/* The hardware would skip a shader that writes no target. */
void
intel_cmd_windower(hal_cmd *cmd, const hal_draw_state *state)
{
   uint32_t word = state->occlusion_counters ? WM_COUNTS_SAMPLES : 0;
   if (state->program.fragment) {
      intel_shader_info info = intel_get_shader_info(&state->program.fragment->info);
      word |= info.fs.barycentrics << 11;
      if (info.fs.has_side_effects || info.fs.kills)
         word |= WM_FORCE_THREADS;
      if (info.fs.early_tests || info.fs.has_side_effects)
         word |= info.fs.early_tests ? WM_TESTS_BEFORE_SHADER : WM_TESTS_AFTER_SHADER;
   }
   intel_emit(cmd, WINDOWER, word);
}
