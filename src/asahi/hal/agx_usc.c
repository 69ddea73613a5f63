/* USC words: the list that gives a launch its uniforms, shared memory, code and registers.
 *
 * Fields whose meaning is unknown have the values that Honeykrisp gives them for compute.
 */
#include "asahi/hal/agx_device.h"

#define USC_ALIGNMENT 64
#define MAX_USC_BYTES 192
#define MAX_UNIFORMS_IN_WORD 64
#define HIGH_UNIFORMS 256

#define TAG_SHADER 0x0du
#define TAG_UNIFORM 0x1du
#define TAG_PRESHADER 0x38u
#define TAG_UNIFORM_HIGH 0x3du
#define TAG_SHARED 0x4du
#define TAG_NO_PRESHADER 0x88u
#define TAG_REGISTERS 0x8du
#define TAG_SAMPLER 0x9du

#define SHARED_IN_USE (1u << 8)
#define SHARED_LAYOUT_COMPUTE (0x24u << 10)
#define SHADER_UNKNOWN (3u << 10)
#define REGISTERS_UNKNOWN (1u << 24)
#define PRESHADER_UNKNOWN (0xc08000u << 8)

typedef struct usc_list {
   uint8_t bytes[MAX_USC_BYTES];
   size_t size;
} usc_list;

static void
add_word(usc_list *list, size_t size, uint64_t word)
{
   assert(list->size + size <= sizeof(list->bytes));
   for (size_t i = 0; i < size; i++)
      list->bytes[list->size++] = (uint8_t)(word >> 8 * i);
}

/* `first` and `count` are in 16-bit units. */
static void
add_uniforms(usc_list *list, uint32_t first, uint32_t count, uint64_t address)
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

static void
add_pushed_words(hal_cmd *cmd, usc_list *list, const hal_shader *shader, const shader_root *root)
{
   agx_shader_info agx = agx_get_shader_info(&shader->info);
   uint32_t count = agx.num_pushed_words;
   uint64_t address;
   uint32_t *words = count ? hal_cmd_allocate(cmd, count * sizeof(*words), 16, &address) : NULL;
   if (!words)
      return;
   hal_gather_root_words(root, agx.pushed_words, count,
                         shader->code.address + agx.constant_data_offset, words);
   add_uniforms(list, 0, count * 2, address);
}

static void
add_program(const hal_device *device, usc_list *list, const hal_shader *shader)
{
   agx_shader_info agx = agx_get_shader_info(&shader->info);
   uint32_t shared = shader->info.shared_size, stack = shader->info.scratch_size;
   uint64_t code = agx_usc_offset(device, shader->code.address);

   add_word(list, 4,
            TAG_SHARED | SHARED_LAYOUT_COMPUTE |
               (shared ? SHARED_IN_USE | agx_groups(shared, 256, 8) << 24 : 0));
   add_word(list, 6, TAG_SHADER | SHADER_UNKNOWN | code << 16);
   add_word(list, 4,
            TAG_REGISTERS | agx_groups(agx.registers, 8, 5) << 8 |
               (stack ? agx_stack_class(stack) + 1 : 0) << 18 | REGISTERS_UNKNOWN);
   if (agx.preamble_registers)
      add_word(list, 8, TAG_PRESHADER | PRESHADER_UNKNOWN | (code + agx.preamble_offset) << 32);
   else
      add_word(list, 2, TAG_NO_PRESHADER);
}

uint32_t
agx_upload_usc_words(hal_cmd *cmd, const hal_shader *shader, const shader_root *root)
{
   static_assert(AGX_WORD_CONSTANT_DATA == HAL_WORD_CONSTANT_DATA, "the list is read there");
   agx_shader_info agx = agx_get_shader_info(&shader->info);
   if (shader->info.scratch_size)
      agx_reserve_stacks(cmd, shader->info.scratch_size);

   usc_list list = {0};
   add_pushed_words(cmd, &list, shader, root);
   add_uniforms(&list, agx.first_literal, agx.num_literals,
                shader->code.address + agx.literals_offset);
   if (agx.fetches_texels) {
      const uint64_t count = 1, sampler = agx_device_from_hal(cmd->device)->fetch_sampler.address;
      add_word(&list, 8, TAG_SAMPLER | count << 20 | sampler >> 3 << 27);
   }
   add_program(cmd->device, &list, shader);

   uint64_t address;
   void *copy = hal_cmd_allocate(cmd, list.size, USC_ALIGNMENT, &address);
   if (!copy)
      return 0;
   memcpy(copy, list.bytes, list.size);
   return agx_usc_offset(cmd->device, address);
}
