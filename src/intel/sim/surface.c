/* Binding tables, surface states, and the other spaces that messages address. */
#include <inttypes.h>

#include "intel/sim/message.h"

#define SURFACE_STATE_SIZE 64

enum {
   FIRST_SPECIAL_INDEX = 240,
   INDEX_BINDLESS = 252,
   INDEX_NON_COHERENT = 253,
   INDEX_SLM = 254,
   INDEX_STATELESS = 255,
};

const uint8_t *
intelsim_read_state(eu_thread *thread, const intelsim_heap *heap, uint32_t offset, unsigned size)
{
   if (!heap->set || (uint64_t)offset + size > heap->size)
      intelsim_fault(thread, "state at offset 0x%x is outside its heap", offset);
   return intelsim_translate(thread, heap->base + offset, size);
}

static eu_space
open_scratch(eu_thread *thread, uint64_t base, uint32_t size)
{
   if (!thread->scratch_ready)
      eu_fill(intelsim_translate(thread, base, size), size, POISON_SCRATCH);
   thread->scratch_ready = true;
   return (eu_space){.kind = SPACE_SCRATCH, .base = base, .size = size};
}

eu_space
intelsim_surface(eu_thread *thread, const intelsim_heap *heap, uint32_t offset)
{
   if (offset % SURFACE_STATE_SIZE)
      intelsim_fault(thread, "the surface state at offset 0x%x is misaligned", offset);
   uint32_t state[SURFACE_STATE_SIZE / 4];
   memcpy(state, intelsim_read_state(thread, heap, offset, sizeof(state)), sizeof(state));

   unsigned type = state[0] >> 29;
   uint64_t base = intelsim_qword(&state[8]);
   uint32_t pitch = sim_bits(state[3], 0, 18) + 1;
   /* The count of elements, less one, is spread over the width, the height and the depth. */
   uint32_t last =
      sim_bits(state[2], 0, 7) | sim_bits(state[2], 16, 14) << 7 | state[3] >> 21 << 21;

   if (type == SURFACE_NULL)
      return (eu_space){.kind = SPACE_BUFFER, .pitch = 1};
   if (type == SURFACE_SCRATCH && thread->group->launch.dg2) {
      if (thread->slot > last)
         intelsim_fault(thread, "the scratch surface has room for only %u threads", last + 1);
      return open_scratch(thread, base + (uint64_t)thread->slot * pitch, pitch);
   }
   if (type != SURFACE_BUFFER)
      intelsim_fault(thread, "the surface at offset 0x%x has type %u, not a buffer's", offset,
                     type);
   return (eu_space){SPACE_BUFFER, base, (last + UINT64_C(1)) * pitch, pitch};
}

static uint32_t
read_binding_table(eu_thread *thread, unsigned index)
{
   const eu_launch *launch = &thread->group->launch;
   const intelsim_heaps *heaps = &launch->heaps;
   if (index >= FIRST_SPECIAL_INDEX)
      intelsim_fault(thread, "binding table index %u is reserved", index);
   const intelsim_heap *tables =
      heaps->binding_tables.set ? &heaps->binding_tables : &heaps->surface;
   return eu_dword(intelsim_read_state(thread, tables, launch->binding_table + 4 * index, 4), 0);
}

eu_space
intelsim_bound_surface(eu_thread *thread, unsigned index)
{
   return intelsim_surface(thread, &thread->group->launch.heaps.surface,
                           read_binding_table(thread, index));
}

static const uint8_t *
indexed_state(const eu_message *m, uint32_t *offset)
{
   const intelsim_heaps *heaps = &m->thread->group->launch.heaps;
   unsigned index = sim_bits(m->descriptor, 0, 8);
   bool bindless = index == INDEX_BINDLESS;
   *offset = bindless ? m->bindless_offset : read_binding_table(m->thread, index);
   if (*offset % SURFACE_STATE_SIZE)
      intelsim_fault(m->thread, "the surface state at offset 0x%x is misaligned", *offset);
   return intelsim_read_state(m->thread, bindless ? &heaps->bindless : &heaps->surface, *offset,
                              SURFACE_STATE_SIZE);
}

bool
intelsim_names_buffer(const eu_message *m)
{
   uint32_t offset;
   return eu_dword(indexed_state(m, &offset), 0) >> 29 == SURFACE_BUFFER;
}

/* A worker keeps decoded images for as long as their states stay the same. */
const intelsim_image *
intelsim_indexed_image(const eu_message *m)
{
   eu_thread *thread = m->thread;
   eu_group *group = thread->group;
   const eu_launch *launch = &group->launch;
   uint32_t offset;
   const uint8_t *state = indexed_state(m, &offset);

   const uint32_t scatter = 0x9e3779b1;
   unsigned place = (offset / SURFACE_STATE_SIZE * scatter >> 16) % DECODED_IMAGES;
   intelsim_image *image = &group->images[place];
   uint64_t *mapped_in = &group->images_mapped_in[place];
   const char *error = NULL;
   if (!*mapped_in || memcmp(image->state, state, SURFACE_STATE_SIZE) != 0) {
      *mapped_in = 0;
      memcpy(image->state, state, SURFACE_STATE_SIZE);
      error = intelsim_decode_surface(image, launch->dg2);
   }
   if (!error && *mapped_in != launch->serial)
      error = intelsim_map_image(image, launch->vm);
   if (error) {
      intelsim_fault(thread, "the surface at offset 0x%x, of type %u and format 0x%x: %s", offset,
                     image->type, sim_bits(image->state[0], 18, 9), error);
   }
   *mapped_in = launch->serial;
   return image;
}

eu_space
intelsim_slm(const eu_thread *thread)
{
   return (eu_space){.kind = SPACE_SLM, .size = thread->group->launch.slm_size};
}

eu_space
intelsim_general_state(eu_thread *thread)
{
   const intelsim_heap *heap = &thread->group->launch.heaps.general;
   if (!heap->set)
      intelsim_fault(thread, "the general state has no base address");
   return (eu_space){SPACE_BUFFER, heap->base, heap->size, 1};
}

/* A header that repeats the pointer and the size from r0 makes it the thread's scratch memory. */
static eu_space
stateless_space(const eu_message *m)
{
   eu_space space = intelsim_general_state(m->thread);
   uint32_t pointer = sim_bits(m->descriptor, 19, 1) ? eu_dword(m->payload, 5) & ~0x3ffu : 0;
   if (!pointer)
      return space;

   uint32_t size = 1024u << sim_bits(eu_dword(m->payload, 3), 0, 4);
   if (size != eu_scratch_size(&m->thread->group->launch))
      intelsim_fault(m->thread, "the header's scratch size is not that of the stage's state");
   if ((uint64_t)pointer + size > space.size)
      intelsim_fault(m->thread, "scratch memory is outside the general state");
   return open_scratch(m->thread, space.base + pointer, size);
}

eu_space
intelsim_indexed_surface(const eu_message *m)
{
   eu_thread *thread = m->thread;
   unsigned index = sim_bits(m->descriptor, 0, 8);
   switch (index) {
   case INDEX_SLM: return intelsim_slm(thread);
   case INDEX_NON_COHERENT:
   case INDEX_STATELESS: return stateless_space(m);
   case INDEX_BINDLESS:
      return intelsim_surface(thread, &thread->group->launch.heaps.bindless, m->bindless_offset);
   default: return intelsim_bound_surface(thread, index);
   }
}

void
intelsim_require_raw(eu_thread *thread, const eu_space *space)
{
   if (space->kind == SPACE_BUFFER && space->pitch != 1)
      intelsim_fault(thread, "an untyped message needs a surface with a pitch of one byte");
}

uint8_t *
intelsim_locate(eu_thread *thread, const eu_space *space, uint64_t offset, unsigned size)
{
   if (space->kind != SPACE_FLAT && offset + size > space->size) {
      if (space->kind == SPACE_BUFFER)
         return NULL;
      intelsim_fault(thread, "offset %" PRIu64 " is beyond the %" PRIu64 " bytes of %s memory",
                     offset, space->size, space->kind == SPACE_SLM ? "shared" : "scratch");
   }
   if (space->kind == SPACE_SLM)
      return &thread->group->slm[offset];
   return intelsim_translate(thread, space->base + offset, size);
}
