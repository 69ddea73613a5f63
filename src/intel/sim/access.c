/* Loads, stores and atomics, for every data port. Channels take effect in ascending order. */
#include <inttypes.h>
#include <math.h>

#include "intel/sim/message.h"
#include "util/half.h"

static double
as_float(uint64_t bits, unsigned size)
{
   return size == 2 ? util_half_to_float((uint16_t)bits) : util_bits_float((uint32_t)bits);
}

static uint64_t
from_float(double value, unsigned size)
{
   return size == 2 ? util_half_round_even(value) : util_float_bits((float)value);
}

uint64_t
intelsim_atomic_result(eu_atomic atomic, unsigned size, uint64_t old, uint64_t a, uint64_t b)
{
   bool signed_less = util_sign_extend(a, 8 * size) < util_sign_extend(old, 8 * size);
   double old_float = as_float(old, size), a_float = as_float(a, size);
   switch (atomic) {
   case ATOMIC_INCREMENT: return old + 1;
   case ATOMIC_DECREMENT: return old - 1;
   case ATOMIC_STORE: return a;
   case ATOMIC_ADD: return old + a;
   case ATOMIC_SUB: return old - a;
   case ATOMIC_REVERSE_SUB: return a - old;
   case ATOMIC_SMIN: return signed_less ? a : old;
   case ATOMIC_SMAX: return signed_less ? old : a;
   case ATOMIC_UMIN: return MIN2(old, a);
   case ATOMIC_UMAX: return MAX2(old, a);
   case ATOMIC_AND: return old & a;
   case ATOMIC_OR: return old | a;
   case ATOMIC_XOR: return old ^ a;
   case ATOMIC_FADD: return from_float(old_float + a_float, size);
   case ATOMIC_FSUB: return from_float(old_float - a_float, size);
   case ATOMIC_FMIN: return isnan(old_float) || a_float < old_float ? a : old;
   case ATOMIC_FMAX: return isnan(old_float) || a_float > old_float ? a : old;
   case ATOMIC_COMPARE_STORE: return old == a ? b : old;
   case ATOMIC_FCOMPARE_STORE: return old_float == a_float ? b : old;
   default: return old;
   }
}

static uint64_t
load(const uint8_t *from, unsigned size)
{
   uint64_t value = 0;
   if (size == 4)
      return eu_dword(from, 0);
   if (size == 8)
      memcpy(&value, from, 8);
   else
      memcpy(&value, from, size);
   return value;
}

static void
store(uint8_t *to, unsigned size, uint64_t value)
{
   if (size == 4)
      eu_set_dword(to, 0, (uint32_t)value);
   else
      memcpy(to, &value, size);
}

/* `data` and `response` point at the channel's slot of the first component. */
static void
access_channel(eu_message *m, const eu_access *a, uint64_t address, const uint8_t *data,
               uint8_t *response, size_t step)
{
   uint64_t above = a->garbage_above ? POISON_REGISTER & ~util_mask(8 * a->size) : 0;
   FOR_CHANNELS(component, a->components)
   {
      uint8_t *memory =
         intelsim_locate(m->thread, &a->space, address + component * a->size, a->size);
      uint64_t old = memory && !a->stores ? load(memory, a->size) : 0;
      if (memory && a->stores)
         store(memory, a->size, load(data, a->size));
      if (memory && a->atomic) {
         unsigned operands = eu_atomic_operands(a->atomic);
         uint64_t first = operands > 0 ? load(data, a->size) : 0;
         uint64_t second = operands > 1 ? load(data + step, a->size) : 0;
         store(memory, a->size, intelsim_atomic_result(a->atomic, a->size, old, first, second));
      }
      if (a->returns) {
         store(response, a->slot_size, old | above);
         response += step;
      }
      data += a->stores ? step : 0;
   }
}

void
intelsim_take_turn(eu_group *group)
{
   if (!group->has_turn)
      sim_pool_wait_for_turn(group->launch.pool, group->worker);
   group->has_turn = true;
}

static bool
run_probe(eu_message *m, const eu_access *a, const uint8_t *data, size_t step)
{
   const eu_thread *thread = m->thread;
   uint64_t addresses[CHANNELS];
   if (!thread->group->watch || a->atomic != ATOMIC_COMPARE_STORE || a->address_size != 8)
      return false;
   memcpy(addresses, &m->payload[a->has_header ? REG_SIZE : 0], a->slots * sizeof(*addresses));
   if (!sim_is_probe(thread->group->watch, addresses[__builtin_ctz(m->enabled)]))
      return false;

   uint32_t unwanted[CHANNELS];
   sim_probe probe = {
      .wave = thread->index,
      .first_lane = thread->instr->first_channel,
      .lanes = m->enabled,
      .address = addresses,
      .value = (const void *)(data + step),
      .expected = (const void *)data,
      .result = a->returns ? (void *)m->response : unwanted,
   };
   sim_watch_probe(thread->group->watch, &probe);
   return true;
}

void
intelsim_access(eu_message *m, const eu_access *a)
{
   unsigned components = (unsigned)__builtin_popcountll(a->components);
   unsigned before_data = a->has_header + DIV_ROUND_UP(a->slots * a->address_size, REG_SIZE);
   unsigned each = DIV_ROUND_UP(a->slots * a->slot_size, REG_SIZE);
   unsigned sent = a->stores ? components : eu_atomic_operands(a->atomic);
   intelsim_expect_lengths(m, before_data + sent * each, a->returns ? components * each : 0);
   intelsim_require_raw(m->thread, &a->space);
   if (m->channels > a->slots)
      intelsim_fault(m->thread, "has %u channels, but its message %u", m->channels, a->slots);

   const uint8_t *addresses = &m->payload[a->has_header ? REG_SIZE : 0];
   const uint8_t *data = &m->payload[(size_t)before_data * REG_SIZE];
   if (a->atomic && a->space.kind != SPACE_SLM) {
      if (run_probe(m, a, data, (size_t)each * REG_SIZE))
         return;
      intelsim_take_turn(m->thread->group);
   }

   FOR_CHANNELS(i, m->enabled)
   {
      uint64_t address = load(addresses + i * a->address_size, a->address_size) << a->address_shift;
      if (address & (a->alignment - 1)) {
         intelsim_fault(m->thread, "channel %u has address 0x%" PRIx64 ", not aligned to %u bytes",
                        (unsigned)i, address, a->alignment);
      }
      access_channel(m, a, address, data + i * a->slot_size, m->response + i * a->slot_size,
                     (size_t)each * REG_SIZE);
   }
}

void
intelsim_access_block(eu_message *m, const eu_space *space, uint64_t address, unsigned size,
                      bool stores, uint64_t dword_mask)
{
   unsigned length = DIV_ROUND_UP(size, REG_SIZE);
   intelsim_expect_lengths(m, 1 + (stores ? length : 0), stores ? 0 : length);
   if (address % 4)
      intelsim_fault(m->thread, "the block at 0x%" PRIx64 " is not aligned to 4 bytes", address);

   for (size_t i = 0; i < size / 4; i++) {
      if (!(dword_mask >> i % 64 & 1))
         continue;
      uint8_t *memory = intelsim_locate(m->thread, space, address + 4 * i, 4);
      if (!stores)
         eu_set_dword(m->response, i, memory ? eu_dword(memory, 0) : 0);
      else if (memory)
         eu_set_dword(memory, 0, eu_dword(&m->payload[REG_SIZE], i));
   }
}
