/* Binding tables, surface states, and the other spaces that messages address. */
#include <inttypes.h>

#include "intel/sim/message.h"

#define SURFACE_STATE_SIZE 64
#define FORMAT_RAW 0x1ff

enum {
   SURFACE_BUFFER = 4,
   SURFACE_SCRATCH = 6,
   SURFACE_NULL = 7,
   FIRST_SPECIAL_INDEX = 240,
   INDEX_BINDLESS = 252,
   INDEX_NON_COHERENT = 253,
   INDEX_SLM = 254,
   INDEX_STATELESS = 255,
};

static const uint8_t *
read_state(eu_thread *thread, const intelsim_heap *heap, uint32_t offset, unsigned size)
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
   memcpy(state, read_state(thread, heap, offset, sizeof(state)), sizeof(state));

   unsigned type = state[0] >> 29;
   uint64_t base = intelsim_qword(&state[8]);
   uint32_t pitch = sim_bits(state[3], 0, 18) + 1;
   /* The count of elements, less one, is spread over the width, the height and the depth. */
   uint32_t last =
      sim_bits(state[2], 0, 7) | sim_bits(state[2], 16, 14) << 7 | state[3] >> 21 << 21;

   if (type == SURFACE_NULL)
      return (eu_space){.kind = SPACE_BUFFER, .format = FORMAT_RAW, .pitch = 1};
   if (type == SURFACE_SCRATCH && thread->group->launch.dg2) {
      if (thread->slot > last)
         intelsim_fault(thread, "the scratch surface has room for only %u threads", last + 1);
      return open_scratch(thread, base + (uint64_t)thread->slot * pitch, pitch);
   }
   if (type != SURFACE_BUFFER)
      intelsim_fault(thread, "the surface at offset 0x%x has type %u, not a buffer's", offset,
                     type);
   return (eu_space){SPACE_BUFFER,
                     base,
                     (last + UINT64_C(1)) * pitch,
                     sim_bits(state[0], 18, 9),
                     pitch,
                     sim_bits(state[7], 16, 12)};
}

eu_space
intelsim_bound_surface(eu_thread *thread, unsigned index)
{
   const eu_launch *launch = &thread->group->launch;
   const intelsim_heaps *heaps = &launch->heaps;
   if (index >= FIRST_SPECIAL_INDEX)
      intelsim_fault(thread, "binding table index %u is reserved", index);
   const intelsim_heap *tables =
      heaps->binding_tables.set ? &heaps->binding_tables : &heaps->surface;
   uint32_t entry = eu_dword(read_state(thread, tables, launch->binding_table + 4 * index, 4), 0);
   return intelsim_surface(thread, &heaps->surface, entry);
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
   return (eu_space){SPACE_BUFFER, heap->base, heap->size, FORMAT_RAW, 1, 0};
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
   if (size != m->thread->group->launch.scratch_size)
      intelsim_fault(m->thread, "the header's scratch size is not that of MEDIA_VFE_STATE");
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
