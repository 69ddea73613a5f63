/* The descriptors of dg2's load/store cache, for global and shared memory. */
#include "intel/sim/message.h"

enum {
   LSC_LOAD = 0,
   LSC_LOAD_COMPONENTS = 2,
   LSC_STORE = 4,
   LSC_STORE_COMPONENTS = 6,
   LSC_FENCE = 31,
};

enum {
   MODEL_FLAT,
   MODEL_BINDLESS,
   MODEL_SURFACE_STATE,
   MODEL_BINDING_TABLE
};

static const eu_atomic atomics[64] = {
   [8] = ATOMIC_INCREMENT,      [9] = ATOMIC_DECREMENT,
   [10] = ATOMIC_LOAD,          [11] = ATOMIC_STORE,
   [12] = ATOMIC_ADD,           [13] = ATOMIC_SUB,
   [14] = ATOMIC_SMIN,          [15] = ATOMIC_SMAX,
   [16] = ATOMIC_UMIN,          [17] = ATOMIC_UMAX,
   [18] = ATOMIC_COMPARE_STORE, [19] = ATOMIC_FADD,
   [20] = ATOMIC_FSUB,          [21] = ATOMIC_FMIN,
   [22] = ATOMIC_FMAX,          [23] = ATOMIC_FCOMPARE_STORE,
   [24] = ATOMIC_AND,           [25] = ATOMIC_OR,
   [26] = ATOMIC_XOR,
};

static _Noreturn void
unknown(const eu_message *m)
{
   intelsim_fault(m->thread, "LSC message 0x%08x is unknown or not simulated", m->descriptor);
}

static eu_space
find_space(const eu_message *m, bool is_slm, unsigned address_size)
{
   eu_thread *thread = m->thread;
   const intelsim_heaps *heaps = &thread->group->launch.heaps;
   unsigned model = sim_bits(m->descriptor, 29, 2);
   if ((is_slm && model != MODEL_FLAT) || (address_size == 8 && (is_slm || model != MODEL_FLAT)))
      unknown(m);
   if ((model == MODEL_FLAT && m->extended >> 12) ||
       (model == MODEL_BINDING_TABLE && sim_bits(m->extended, 12, 12)))
      intelsim_fault(thread, "this GPU has no immediate offsets");

   switch (model) {
   case MODEL_BINDLESS: return intelsim_surface(thread, &heaps->bindless, m->bindless_offset);
   case MODEL_SURFACE_STATE: return intelsim_surface(thread, &heaps->surface, m->bindless_offset);
   case MODEL_BINDING_TABLE: return intelsim_bound_surface(thread, m->extended >> 24);
   default:
      if (address_size == 8)
         return (eu_space){.kind = SPACE_FLAT};
      return is_slm ? intelsim_slm(thread) : intelsim_general_state(thread);
   }
}

static void
transposed(eu_message *m, const eu_access *a, unsigned count)
{
   if (m->channels != 1 || a->atomic || a->size < 4)
      intelsim_fault(m->thread, "a transposed message moves dwords or qwords, for one channel");
   uint64_t address = 0;
   memcpy(&address, m->payload, a->address_size);
   intelsim_require_raw(m->thread, &a->space);
   intelsim_access_block(m, &a->space, address, count * a->size, a->stores, UINT64_MAX);
}

static bool
needs_fence_before_end(const eu_message *m, const eu_access *a)
{
   unsigned cache = sim_bits(m->descriptor, 17, 3);
   if (a->space.kind == SPACE_SLM || a->space.kind == SPACE_SCRATCH)
      return false;
   return a->atomic ? !a->returns : a->stores && (cache == 1 || cache == 2);
}

static eu_access
describe(const eu_message *m, bool is_slm, unsigned operation)
{
   static const uint8_t sizes[8] = {[2] = 4, [3] = 8, [4] = 1, [5] = 2};
   eu_access a = {
      .stores = operation == LSC_STORE || operation == LSC_STORE_COMPONENTS,
      .atomic = atomics[operation],
      .slots = m->channels,
      .address_size = 1u << sim_bits(m->descriptor, 7, 2),
      .size = sizes[sim_bits(m->descriptor, 9, 3)],
   };
   if (!a.size || a.address_size == 1 ||
       (!a.atomic && (operation > LSC_STORE_COMPONENTS || operation % 2)))
      unknown(m);
   if (m->channels > 16)
      intelsim_fault(m->thread, "an LSC message has at most 16 channels");
   if (m->first_length != DIV_ROUND_UP(a.slots * a.address_size, REG_SIZE))
      intelsim_fault(m->thread, "the first payload is not as long as the addresses");
   a.slot_size = MAX2(a.size, 4);
   a.returns = a.atomic ? m->response_length != 0 : !a.stores;
   a.space = find_space(m, is_slm, a.address_size);
   return a;
}

/* memoryBarrier() fences typed memory too, whether or not the shader has images. */
void
intelsim_lsc_typed(eu_message *m)
{
   if (!m->thread->group->launch.dg2)
      intelsim_fault(m->thread, "this GPU has no LSC");
   if (sim_bits(m->descriptor, 0, 6) != LSC_FENCE)
      intelsim_fault(m->thread, "LSC's typed accesses are not simulated");
   intelsim_expect_lengths(m, 1, MIN2(m->response_length, 1));
}

void
intelsim_lsc(eu_message *m, bool is_slm)
{
   static const uint8_t counts[8] = {1, 2, 3, 4, 8, 16, 32, 64};
   unsigned operation = sim_bits(m->descriptor, 0, 6);
   if (!m->thread->group->launch.dg2)
      intelsim_fault(m->thread, "this GPU has no LSC");
   if (operation == LSC_FENCE) {
      intelsim_expect_lengths(m, 1, MIN2(m->response_length, 1));
      m->thread->needs_fence &= is_slm;
      return;
   }

   eu_access access = describe(m, is_slm, operation);
   m->thread->needs_fence |= needs_fence_before_end(m, &access);
   if (operation == LSC_LOAD_COMPONENTS || operation == LSC_STORE_COMPONENTS) {
      access.components = sim_bits(m->descriptor, 12, 4);
   } else {
      unsigned count = counts[sim_bits(m->descriptor, 12, 3)];
      if (sim_bits(m->descriptor, 15, 1)) {
         transposed(m, &access, count);
         return;
      }
      access.components = count <= 8 ? util_mask(count) : 0;
   }

   bool is_vector = access.components > 1;
   if (!access.components || (is_vector && (access.atomic || access.size < 4)))
      unknown(m);
   access.alignment = access.atomic ? access.size : is_vector ? 4 : 1;
   intelsim_access(m, &access);
}
