/* Packs USC words. Fields whose meaning is unknown have the values that Honeykrisp gives them. */
#include "asahi/hal/agx_usc.h"

#define USC_ALIGNMENT 64
#define MAX_UNIFORMS_IN_WORD 64
#define HIGH_UNIFORMS 256

#define TAG_SHADER 0x0du
#define TAG_UNIFORM 0x1du
#define TAG_PRESHADER 0x38u
#define TAG_UNIFORM_HIGH 0x3du
#define TAG_SHARED 0x4du
#define TAG_FRAGMENT 0x58u
#define TAG_NO_PRESHADER 0x88u
#define TAG_REGISTERS 0x8du
#define TAG_SAMPLER 0x9du
#define TAG_TEXTURE 0xddu

#define SHARED_IN_USE (1u << 8)
#define SHARED_LAYOUT_PLAIN (0x24u << 10)
#define SHARED_LAYOUT_32_32 (0x2fu << 10)
#define SHARED_LAYOUT_32_16 (0x3fu << 10)
#define SHARED_LAYOUT_16_16 (0x36u << 10)
#define SHADER_OF_FRAGMENTS (2u << 10)
#define SHADER_OF_THREADS (3u << 10)
#define REGISTERS_OF_FRAGMENTS (1u << 13)
#define REGISTERS_UNKNOWN (1u << 24)
#define FRAGMENT_TESTS_EARLY (1u << 8)
#define FRAGMENT_UNKNOWN 0x2f200u
#define PRESHADER_UNKNOWN (0xc08000u << 8)

static void
add_word(agx_usc_list *list, size_t size, uint64_t word)
{
   assert(list->size + size <= sizeof(list->bytes));
   for (size_t i = 0; i < size; i++)
      list->bytes[list->size++] = (uint8_t)(word >> 8 * i);
}

void
agx_usc_add_uniforms(agx_usc_list *list, uint32_t first, uint32_t count, uint64_t address)
{
   while (count) {
      uint32_t part =
         MIN2(MIN2(count, MAX_UNIFORMS_IN_WORD), HIGH_UNIFORMS - first % HIGH_UNIFORMS);
      add_word(list, 8,
               (first < HIGH_UNIFORMS ? TAG_UNIFORM : TAG_UNIFORM_HIGH) |
                  first % HIGH_UNIFORMS << 8 | agx_groups(part, 1, 6) << 20 | address >> 2 << 26);
      first += part;
      count -= part;
      address += (uint64_t)part * 2;
   }
}

void
agx_usc_add_textures(agx_usc_list *list, uint32_t count, uint64_t address)
{
   add_word(list, 8, TAG_TEXTURE | count << 20 | address >> 3 << 27);
}

void
agx_usc_add_fetch_sampler(hal_device *device, agx_usc_list *list)
{
   const uint64_t count = 1, sampler = agx_device_from_hal(device)->sampler_heap.address;
   add_word(list, 8, TAG_SAMPLER | count << 20 | sampler >> 3 << 27);
}

uint32_t
agx_usc_counts(uint32_t uniforms, uint32_t textures, bool fetches, uint32_t preamble_registers)
{
   const uint32_t four_samplers = 1;
   return agx_groups(uniforms, 64, 3) << 1 | agx_groups(textures, 8, 5) << 4 |
          (fetches ? four_samplers : 0) << 9 | agx_groups(preamble_registers, 16, 4) << 12;
}

uint32_t
agx_shader_counts(const hal_shader *shader)
{
   agx_shader_info agx = agx_get_shader_info(&shader->info);
   return agx_usc_counts(agx.uniforms, 0, agx.fetches_texels, agx.preamble_registers);
}

/* An indirect draw's two parameters are pushed straight from its record. */
static void
add_pushed_words(hal_cmd *cmd, agx_usc_list *list, const hal_shader *shader,
                 const shader_root *root, uint64_t parameters)
{
   static_assert(SHADER_ROOT_WORD(first_vertex) % 2 == 0 &&
                    SHADER_ROOT_WORD(base_instance) == SHADER_ROOT_WORD(first_vertex) + 1,
                 "they are pushed as one pair");
   agx_shader_info agx = agx_get_shader_info(&shader->info);
   uint32_t count = agx.num_pushed_words;
   uint64_t address;
   uint32_t *words = count ? hal_cmd_allocate(cmd, count * sizeof(*words), 16, &address) : NULL;
   if (!words)
      return;
   hal_gather_root_words(root, agx.pushed_words, count,
                         shader->code.address + agx.constant_data_offset, words);

   const uint8_t *pair =
      parameters ? memchr(agx.pushed_words, SHADER_ROOT_WORD(first_vertex), count) : NULL;
   uint32_t before = pair ? (uint32_t)(pair - agx.pushed_words) : count, after = before + 2;
   agx_usc_add_uniforms(list, 0, before * 2, address);
   if (pair) {
      agx_usc_add_uniforms(list, before * 2, 4, parameters);
      agx_usc_add_uniforms(list, after * 2, (count - after) * 2, address + after * sizeof(*words));
   }
}

static void
add_tile(agx_usc_list *list, const agx_tile_layout *tile)
{
   uint32_t bytes = (uint32_t)tile->width * tile->height * tile->samples * tile->sample_bytes;
   uint32_t layout = tile->height == 32  ? SHARED_LAYOUT_32_32
                     : tile->width == 32 ? SHARED_LAYOUT_32_16
                                         : SHARED_LAYOUT_16_16;
   add_word(list, 4,
            TAG_SHARED | SHARED_IN_USE | layout | util_log2(tile->samples) << 16 |
               tile->sample_bytes / 8u << 20 | agx_groups(bytes, 256, 8) << 24);
}

static void
add_program(const hal_device *device, agx_usc_list *list, const hal_shader *shader)
{
   agx_shader_info agx = agx_get_shader_info(&shader->info);
   bool is_fragment = shader->info.stage == SHADER_STAGE_FRAGMENT;
   uint32_t stack = shader->info.scratch_size;
   uint64_t code = agx_usc_offset(device, shader->code.address);
   uint32_t kind = is_fragment ? SHADER_OF_FRAGMENTS : SHADER_OF_THREADS;

   add_word(list, 6, TAG_SHADER | kind | code << 16);
   add_word(list, 4,
            TAG_REGISTERS | agx_groups(agx.registers, 8, 5) << 8 |
               (is_fragment ? REGISTERS_OF_FRAGMENTS : 0) |
               (stack ? agx_stack_class(stack) + 1 : 0) << 18 | REGISTERS_UNKNOWN);
   if (is_fragment)
      add_word(list, 4,
               TAG_FRAGMENT | (agx.fs.tests_in_shader ? 0 : FRAGMENT_TESTS_EARLY) |
                  FRAGMENT_UNKNOWN);
   if (agx.preamble_registers)
      add_word(list, 8, TAG_PRESHADER | PRESHADER_UNKNOWN | (code + agx.preamble_offset) << 32);
   else
      add_word(list, 2, TAG_NO_PRESHADER);
}

static uint32_t
upload(hal_cmd *cmd, const agx_usc_list *list)
{
   uint64_t address;
   void *copy = hal_cmd_allocate(cmd, list->size, USC_ALIGNMENT, &address);
   if (!copy)
      return 0;
   memcpy(copy, list->bytes, list->size);
   return agx_usc_offset(cmd->device, address);
}

uint32_t
agx_upload_usc_words(hal_cmd *cmd, const hal_shader *shader, const shader_root *root,
                     agx_usc_draw draw)
{
   static_assert(AGX_WORD_CONSTANT_DATA == HAL_WORD_CONSTANT_DATA, "the list is read there");
   agx_shader_info agx = agx_get_shader_info(&shader->info);
   uint32_t shared = shader->info.shared_size;
   agx_usc_list list = {0};
   add_pushed_words(cmd, &list, shader, root, draw.indirect_parameters);
   agx_usc_add_uniforms(&list, agx.first_literal, agx.num_literals,
                        shader->code.address + agx.literals_offset);
   if (agx.fetches_texels)
      agx_usc_add_fetch_sampler(cmd->device, &list);
   if (draw.tile)
      add_tile(&list, draw.tile);
   else
      add_word(&list, 4,
               TAG_SHARED | SHARED_LAYOUT_PLAIN |
                  (shared ? SHARED_IN_USE | agx_groups(shared, 256, 8) << 24 : 0));
   add_program(cmd->device, &list, shader);
   return upload(cmd, &list);
}

uint32_t
agx_upload_tile_program(hal_cmd *cmd, agx_usc_list *list, const agx_tile_layout *tile,
                        uint64_t code, uint32_t registers)
{
   add_tile(list, tile);
   add_word(list, 6, TAG_SHADER | (uint64_t)agx_usc_offset(cmd->device, code) << 16);
   add_word(list, 4, TAG_REGISTERS | agx_groups(registers, 8, 5) << 8);
   add_word(list, 2, TAG_NO_PRESHADER);
   return upload(cmd, list);
}
