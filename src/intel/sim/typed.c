/* Messages that go through a buffer's format: the sampler's, and typed reads and writes. */
#include "intel/sim/message.h"
#include "sim/format.h"

enum {
   SAMPLER_LD = 7,
   SAMPLER_RESINFO = 10,
   SAMPLER_LD_LZ = 26,
   FORMAT_B8G8R8A8_UNORM = 0xc0,
   SELECT_ONE = 1,
   SELECT_RED = 4,
};

/* A layout's ids are consecutive, and follow its list of numbers. */
static const sim_number narrow[] = {SIM_UNORM, SIM_SNORM, SIM_SINT, SIM_UINT, SIM_FLOAT};
static const sim_number wide[] = {SIM_FLOAT, SIM_SINT, SIM_UINT};
static const struct layout {
   uint16_t first_id, count;
   uint8_t bits[4];
   const sim_number *numbers;
} layouts[] = {
   {0x000, 3, {32, 32, 32, 32}, wide},
   {0x040, 3, {32, 32, 32}, wide},
   {0x080, 5, {16, 16, 16, 16}, narrow},
   {0x085, 3, {32, 32}, wide},
   {FORMAT_B8G8R8A8_UNORM, 1, {8, 8, 8, 8}, narrow},
   {0x0c2, 1, {10, 10, 10, 2}, narrow},
   {0x0c4, 1, {10, 10, 10, 2}, narrow + 3},
   {0x0c7, 1, {8, 8, 8, 8}, narrow},
   {0x0c9, 3, {8, 8, 8, 8}, narrow + 1},
   {0x0cc, 5, {16, 16}, narrow},
   {0x0d3, 1, {11, 11, 10}, wide},
   {0x0d6, 3, {32}, narrow + 2},
   {0x106, 4, {8, 8}, narrow},
   {0x10a, 5, {16}, narrow},
   {0x140, 4, {8}, narrow},
};

typedef struct texels {
   eu_thread *thread;
   eu_space space;
   sim_format format;
} texels;

static texels
open_texels(const eu_message *m)
{
   texels t = {m->thread, intelsim_indexed_surface(m), {.number = SIM_UINT}};
   if (t.space.kind == SPACE_BUFFER && !t.space.size)
      return t;
   for (const struct layout *l = layouts; l < layouts + ARRAY_SIZE(layouts); l++) {
      if (t.space.kind == SPACE_BUFFER && t.space.format - l->first_id < l->count) {
         memcpy(t.format.bits, l->bits, sizeof(l->bits));
         t.format.size = (uint8_t)((l->bits[0] + l->bits[1] + l->bits[2] + l->bits[3]) / 8);
         t.format.number = l->numbers[t.space.format - l->first_id];
         return t;
      }
   }
   intelsim_fault(m->thread, "surface format 0x%x is not simulated", t.space.format);
}

static uint8_t *
locate_texel(const texels *t, uint32_t index)
{
   if (!t->space.size)
      return NULL;
   return intelsim_locate(t->thread, &t->space, (uint64_t)index * t->space.pitch, t->format.size);
}

/* Where the shader's component lies in the format's own order, or 4 and 5 for zero and one. */
static unsigned
select_component(const texels *t, unsigned component)
{
   unsigned select = sim_bits(t->space.swizzle, 9 - 3 * component, 3);
   if (select < SELECT_RED)
      return select == SELECT_ONE ? 5 : 4;
   select -= SELECT_RED;
   return t->space.format == FORMAT_B8G8R8A8_UNORM && select < 3 ? 2 - select : select;
}

/* A component takes `stride` dwords of the response. */
static void
read_texels(eu_message *m, const uint8_t *indices, unsigned components, size_t stride)
{
   texels t = open_texels(m);
   FOR_CHANNELS(i, m->enabled)
   {
      uint32_t element[4] = {0}, values[6] = {[5] = sim_format_one(&t.format)};
      const uint8_t *memory = locate_texel(&t, eu_dword(indices, i));
      if (memory)
         memcpy(element, memory, t.format.size);
      sim_format_unpack(&t.format, element, values);
      for (unsigned c = 0, place = 0; c < 4; c++) {
         if (components >> c & 1)
            eu_set_dword(m->response, place++ * stride + i, values[select_component(&t, c)]);
      }
   }
}

static void
write_texels(eu_message *m, const uint8_t *indices, const uint8_t *data, unsigned components)
{
   texels t = open_texels(m);
   FOR_CHANNELS(i, m->enabled)
   {
      uint32_t element[4], values[6] = {0};
      for (unsigned c = 0, place = 0; c < 4; c++) {
         if (components >> c & 1)
            values[select_component(&t, c)] = eu_dword(data, (size_t)place++ * 8 + i);
      }
      sim_format_pack(&t.format, values, element);
      uint8_t *memory = locate_texel(&t, eu_dword(indices, i));
      if (memory)
         memcpy(memory, element, t.format.size);
   }
}

/* The payload is an optional header, one to four coordinates, and then any data. */
void
intelsim_typed_access(eu_message *m, bool stores)
{
   unsigned components = sim_bits(m->descriptor, 8, 4) ^ 0xf,
            header = sim_bits(m->descriptor, 19, 1);
   unsigned count = (unsigned)__builtin_popcount(components), sent = stores ? count : 0;
   unsigned coordinates = m->length > header + sent ? MIN2(m->length - header - sent, 4) : 1;
   intelsim_expect_lengths(m, header + coordinates + sent, count - sent);
   if (m->channels > 8 ||
       sim_bits(m->descriptor, 12, 2) != 1u + m->thread->instr->first_channel / 8 % 2)
      intelsim_fault(m->thread,
                     "a typed message needs 8 channels, and the slot group that has them");

   const uint8_t *indices = &m->payload[(size_t)header * REG_SIZE];
   if (stores)
      write_texels(m, indices, indices + (size_t)coordinates * REG_SIZE, components);
   else
      read_texels(m, indices, components, 8);
}

void
intelsim_sampler(eu_message *m)
{
   unsigned type = sim_bits(m->descriptor, 12, 5), header = sim_bits(m->descriptor, 19, 1);
   unsigned each = sim_bits(m->descriptor, 17, 2); /* registers for a parameter or a component */
   if ((type != SAMPLER_LD && type != SAMPLER_LD_LZ && type != SAMPLER_RESINFO) ||
       (each != 1 && each != 2) || m->descriptor >> 29 || m->channels > 8 * each)
      intelsim_fault(m->thread, "sampler message 0x%08x is not simulated", m->descriptor);

   unsigned components = header ? sim_bits(eu_dword(m->payload, 2), 12, 4) ^ 0xf : 0xf;
   /* A short response leaves out the last components. */
   while ((unsigned)__builtin_popcount(components) > MAX2(m->response_length / each, 1))
      components &= ~(1u << util_log2(components));
   unsigned count = (unsigned)__builtin_popcount(components);
   unsigned parameters = MIN2(MAX2((m->length - header) / each, 1), 4);
   intelsim_expect_lengths(m, header + parameters * each, count * each);
   if (type != SAMPLER_RESINFO) {
      read_texels(m, &m->payload[(size_t)header * REG_SIZE], components, (size_t)8 * each);
      return;
   }

   eu_space space = intelsim_indexed_surface(m);
   if (space.kind != SPACE_BUFFER)
      intelsim_fault(m->thread, "the sampler needs a surface");
   FOR_CHANNELS(i, m->enabled)
   {
      for (size_t place = 0; place < count; place++) {
         bool is_width = !place && (components & 1);
         eu_set_dword(m->response, place * 8 * each + i,
                      is_width ? (uint32_t)(space.size / space.pitch) : 0);
      }
   }
}
