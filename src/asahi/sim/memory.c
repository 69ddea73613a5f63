/* Loads, stores and atomics on device and local memory, and stores to uniform registers.
 *
 * Of the operands, dst is the data (also of a store), src[0] the base, src[1] the index and src[2]
 * an atomic's value.
 */
#include <inttypes.h>

#include "asahi/sim/wave.h"

enum {
   LOADS,
   STORES
};
enum {
   ADD,
   SUB,
   EXCHANGE,
   COMPARE_EXCHANGE,
   UMIN,
   SMIN,
   UMAX,
   SMAX,
   AND,
   OR,
   XOR
};
enum {
   CACHED = 4,
   ATOMIC_CACHING = 5,
   COHERENT = 7
};

#define MAX_INDEX_SHIFT 2

static void
take_turn(agxsim_group *group)
{
   if (!group->has_turn)
      sim_pool_wait_for_turn(group->submission->pool, group->worker);
   group->has_turn = true;
}

/* Nearly every device access stays in the mapping that the last one found. */
static ALWAYS_INLINE uint8_t *
find_element(agxsim_wave *wave, agxsim_locate *locate, const sim_mapping *recent, unsigned lane,
             uint64_t address, unsigned size, unsigned access)
{
   if (likely(recent && address - recent->address < recent->size && !(address & (size - 1))))
      return recent->data + (address - recent->address);
   return locate(wave, lane, address, size, access);
}

/* Helper lanes have stacks, but their stores to device memory are dropped. */
static void
store_elements(agxsim_wave *wave, const agxsim_instr *instr, const uint64_t address[LANES],
               agxsim_locate *locate)
{
   agxsim_row rows[4];
   unsigned size = instr->element_size;
   const bool is_device = instr->unit == AGXSIM_DEVICE;
   const sim_mapping *recent = is_device ? &wave->group->last_written : NULL;
   uint32_t lanes = wave->exec & ~(is_device ? wave->helpers : 0);
   for (uint64_t mask = agxsim_pack_rows(wave, instr, rows); mask;) {
      uint64_t channel = util_take_bit(&mask);
      for (uint64_t left = lanes; left;) {
         unsigned lane = util_take_bit(&left);
         uint8_t *to = find_element(wave, locate, recent, lane, address[lane] + channel * size,
                                    size, SIM_WRITE);
         if (size == 4)
            memcpy(to, &rows[channel][lane], 4);
         else if (size == 2)
            memcpy(to, &rows[channel][lane], 2);
         else
            *to = (uint8_t)rows[channel][lane];
      }
   }
}

/* The mask picks elements in memory; their registers have no gaps. */
void
agxsim_transfer(agxsim_wave *wave, const agxsim_instr *instr, const uint64_t address[LANES],
                agxsim_locate *locate)
{
   if (instr->op == STORES) {
      store_elements(wave, instr, address, locate);
      return;
   }
   const sim_mapping *recent = instr->unit == AGXSIM_DEVICE ? &wave->group->last_read : NULL;
   agxsim_operand data = instr->dst;
   unsigned size = instr->element_size;
   for (uint64_t mask = instr->mask; mask; data.value += data.halves) {
      unsigned channel = util_take_bit(&mask);
      unsigned offset = agxsim_format_is_packed(instr->format) ? 0 : channel * size;
      agxsim_row row = {0};
      FOR_ACTIVE_LANES (lane, wave) {
         const uint8_t *from =
            find_element(wave, locate, recent, lane, address[lane] + offset, size, SIM_READ);
         if (size == 4)
            memcpy(&row[lane], from, 4);
         else
            row[lane] = from[0] | (size == 2 ? (uint32_t)from[1] << 8 : 0);
      }
      agxsim_unpack_row(instr->format, channel, data.halves, row);
      agxsim_write(wave, data, row);
   }
}

static uint8_t *
locate_device(agxsim_wave *wave, unsigned lane, uint64_t address, unsigned size, unsigned access)
{
   return agxsim_memory(wave, address, size, access);
}

static uint8_t *
locate_local(agxsim_wave *wave, unsigned lane, uint64_t address, unsigned size, unsigned access)
{
   const agxsim_launch *launch = wave->group->launch;
   unsigned limit = wave->role == AGXSIM_MAIN && !launch->tile.width ? launch->local_size : 0;
   if (address + size > limit)
      agxsim_fault(wave, "accesses byte %" PRIu64 " of %u in local memory", address, limit);
   if (address & (size - 1))
      agxsim_fault(wave, "accesses byte %" PRIu64 ", which is not aligned to %u", address, size);
   return (uint8_t *)wave->group->local + address;
}

/* The index counts elements. */
VECTORISED static void
find_addresses(agxsim_wave *wave, const agxsim_instr *instr, uint64_t address[LANES])
{
   uint64_t index[LANES];
   agxsim_read_wide(wave, instr->src[0], address);
   agxsim_read_wide(wave, instr->src[1], index);
   unsigned shift = instr->shift + util_log2(instr->element_size);
   FOR_LANES (lane)
      address[lane] += index[lane] << shift;
}

static agxsim_locate *
locator(const agxsim_instr *instr)
{
   return instr->is_async ? locate_device : locate_local;
}

static void
run_transfer(agxsim_wave *wave, const agxsim_instr *instr)
{
   uint64_t address[LANES];
   find_addresses(wave, instr, address);
   if (instr->coherent)
      take_turn(wave->group);
   agxsim_transfer(wave, instr, address, locator(instr));
}

static uint32_t
atomic_result(unsigned op, uint32_t old, uint32_t value, uint32_t expected)
{
   switch (op) {
   case ADD: return old + value;
   case SUB: return old - value;
   case EXCHANGE: return value;
   case COMPARE_EXCHANGE: return old == expected ? value : old;
   case UMIN: return MIN2(old, value);
   case UMAX: return MAX2(old, value);
   case SMIN: return (int32_t)old < (int32_t)value ? old : value;
   case SMAX: return (int32_t)old > (int32_t)value ? old : value;
   case AND: return old & value;
   case OR: return old | value;
   default: return old ^ value;
   }
}

static void
run_atomic(agxsim_wave *wave, const agxsim_instr *instr)
{
   uint64_t address[LANES];
   agxsim_row values, expected, old = {0};
   agxsim_operand second = instr->src[2];
   second.value += instr->op == COMPARE_EXCHANGE ? 2 : 0;
   find_addresses(wave, instr, address);
   agxsim_read(wave, instr->src[2], values);
   agxsim_read(wave, second, expected);
   if (sim_is_probe(wave->group->watch, address[__builtin_ctz(wave->exec)])) {
      sim_watch_probe(wave->group->watch,
                      &(sim_probe){wave->index, 0, wave->exec, address, values, expected, old});
   } else {
      if (instr->coherent)
         take_turn(wave->group);
      FOR_ACTIVE_LANES (lane, wave) {
         uint8_t *place = locator(instr)(wave, lane, address[lane], 4, SIM_READ | SIM_WRITE);
         memcpy(&old[lane], place, 4);
         uint32_t result = atomic_result(instr->op, old[lane], values[lane], expected[lane]);
         memcpy(place, &result, 4);
      }
   }
   if (instr->dst.halves)
      agxsim_write(wave, instr->dst, old);
}

void
agxsim_set_data(agxsim_decoder *d, unsigned half, unsigned halves, unsigned format, unsigned mask)
{
   agxsim_instr *instr = d->instr;
   if (!agxsim_format_size(format))
      agxsim_fault(d->wave, "has format %u, which is not simulated", format);
   if (!mask || (format == FORMAT_32 && halves == 1))
      agxsim_fault(d->wave, "has an empty mask, or 32-bit elements in 16-bit registers");
   if (agxsim_format_is_packed(format) && !util_is_power_of_two(mask + 1))
      agxsim_fault(d->wave, "masks a packed format");
   unsigned count = (unsigned)__builtin_popcount(mask);
   instr->mask = mask;
   instr->format = (uint8_t)format;
   instr->element_size = (uint8_t)agxsim_format_size(format);
   instr->dst = agxsim_register(d, half, halves, count);
   instr->loaded_halves = instr->op == LOADS ? halves * count : 0;
}

void
agxsim_take_data(agxsim_decoder *d, unsigned format, bool stores)
{
   d->instr->op = stores;
   d->instr->is_async = true;
   d->instr->slot = agxsim_take(d, 30, 1);
   agxsim_expect(d, 26, 1, 1);
   agxsim_set_data(d, agxsim_take_split(d, 10, 6, 40, 2), agxsim_take(d, 49, 1) + 1, format,
                   agxsim_take(d, 52, 4));
}

agxsim_operand
agxsim_take_index(agxsim_decoder *d)
{
   uint32_t value = agxsim_take_split(d, 20, 4, 32, 4) | agxsim_take(d, 56, 8) << 8;
   agxsim_operand index = {.value = (int32_t)value, .halves = 1};
   if (!agxsim_take(d, 24, 1))
      index = agxsim_register(d, value, 2, 1);
   index.sign_extend = !agxsim_take(d, 25, 1);
   return index;
}

/* An address in registers need only be aligned as a 32-bit value. */
static void
take_device_address(agxsim_decoder *d)
{
   agxsim_instr *instr = d->instr;
   unsigned half = agxsim_take_split(d, 16, 4, 36, 4);
   instr->src[0] =
      agxsim_take(d, 27, 1) ? agxsim_uniform(d, half, 4) : agxsim_register(d, half, 2, 2);
   instr->src[0].halves = 4;
   instr->src[1] = agxsim_take_index(d);
   instr->unit = AGXSIM_DEVICE;
}

static void
decode_device_transfer(agxsim_decoder *d, bool stores)
{
   agxsim_instr *instr = d->instr;
   agxsim_begin_either(d, stores ? "device_store" : "device_load", run_transfer, 6, 47);
   agxsim_take_data(d, agxsim_take_split(d, 7, 3, 48, 1), stores);
   take_device_address(d);
   instr->shift = agxsim_take(d, 42, 2);
   if (instr->shift > MAX_INDEX_SHIFT)
      agxsim_fault(d->wave, "shifts its index by %u", instr->shift);
   if (agxsim_take(d, 44, 3) == COHERENT)
      instr->coherent = !stores;
   else
      agxsim_expect(d, 44, 3, CACHED);
}

static void
take_atomic(agxsim_decoder *d, unsigned op, unsigned value_half)
{
   if (op > XOR)
      agxsim_fault(d->wave, "has the unknown operation %u", op);
   d->instr->op = op;
   d->instr->element_size = 4;
   d->instr->src[2] = agxsim_register(d, value_half, 2, op == COMPARE_EXCHANGE ? 2 : 1);
}

static void
decode_device_atomic(agxsim_decoder *d)
{
   agxsim_instr *instr = d->instr;
   agxsim_begin(d, "atomic", run_atomic, 8);
   take_atomic(d, agxsim_take(d, 6, 4), agxsim_take(d, 48, 8));
   take_device_address(d);
   agxsim_expect(d, 26, 1, 1);
   agxsim_expect(d, 31, 1, 1);
   if (agxsim_take(d, 44, 3) != COHERENT)
      agxsim_expect(d, 44, 3, ATOMIC_CACHING);
   instr->is_async = instr->coherent = true;
   instr->slot = agxsim_take(d, 30, 1);
   if (agxsim_take(d, 47, 1)) {
      instr->dst = agxsim_register(d, agxsim_take_split(d, 10, 6, 40, 2), 2, 1);
      instr->loaded_halves = 2;
   }
}

/* Honeykrisp always gives an index of zero, so nothing shows what an index would count. */
static void
take_local_address(agxsim_decoder *d)
{
   enum {
      BASE_REGISTER = 0,
      BASE_ZERO = 2
   };
   agxsim_instr *instr = d->instr;
   unsigned kind = agxsim_take(d, 22, 2);
   instr->src[0].halves = instr->src[1].halves = 1;
   if (kind != BASE_ZERO) {
      unsigned half = agxsim_take_split(d, 16, 6, 58, 2);
      instr->src[0] = kind == BASE_REGISTER ? agxsim_register(d, half, 1, 1)
                                            : agxsim_uniform(d, half | kind >> 1 << 8, 1);
   }
   if (!agxsim_take(d, 34, 1) || agxsim_take_split(d, 28, 6, 48, 10))
      agxsim_fault(d->wave, "has an index other than an immediate 0, whose meaning is unknown");
   instr->unit = AGXSIM_LOCAL;
}

static void
decode_local_transfer(agxsim_decoder *d, bool stores)
{
   agxsim_begin_either(d, stores ? "threadgroup_store" : "threadgroup_load", run_transfer, 6, 15);
   d->instr->op = stores;
   agxsim_set_data(d, agxsim_take_split(d, 9, 6, 60, 2), agxsim_take(d, 8, 1) + 1,
                   agxsim_take(d, 24, 4), agxsim_take(d, 36, 4));
   take_local_address(d);
}

static void
decode_local_atomic(agxsim_decoder *d)
{
   agxsim_begin(d, "threadgroup_atomic", run_atomic, 10);
   agxsim_expect(d, 15, 1, 1);
   agxsim_expect(d, 36, 1, 1);
   agxsim_expect(d, 47, 1, 1);
   take_atomic(d, agxsim_take(d, 24, 4), agxsim_take(d, 64, 8));
   take_local_address(d);
   if (agxsim_take(d, 38, 1)) {
      agxsim_expect(d, 8, 1, 1);
      d->instr->dst = agxsim_register(d, agxsim_take_split(d, 9, 6, 60, 2), 2, 1);
   }
}

static void
run_uniform_store(agxsim_wave *wave, const agxsim_instr *instr)
{
   uint16_t *uniforms = &wave->group->launch->uniforms[instr->src[1].value];
   for (int i = 0; instr->mask >> i; i++)
      uniforms[i] = wave->registers[instr->dst.value + i][0];
}

static void
decode_uniform_store(agxsim_decoder *d)
{
   agxsim_instr *instr = d->instr;
   agxsim_begin_either(d, "uniform_store", run_uniform_store, 6, 47);
   if (d->wave->role != AGXSIM_PRESHADER)
      agxsim_fault(d->wave, "is outside the preshader");
   agxsim_expect(d, 7, 3, FORMAT_16);
   agxsim_expect(d, 24, 6, 0x3d);
   agxsim_set_data(d, agxsim_take_split(d, 10, 6, 40, 2), 1, FORMAT_16, agxsim_take(d, 52, 4));
   if (!util_is_power_of_two(instr->mask + 1u))
      agxsim_fault(d->wave, "has a mask with gaps");
   instr->src[1] = agxsim_take_index(d);
   agxsim_uniform(d, (unsigned)instr->src[1].value + util_log2(instr->mask), 1);
}

bool
agxsim_decode_memory(agxsim_decoder *d)
{
   bool bit_6 = d->bytes[0] & 0x40;
   switch (d->bytes[0] & 0x3f) {
   case 0x05:
      if (bit_6 && d->bytes[3] & 0x20)
         decode_uniform_store(d);
      else
         decode_device_transfer(d, bit_6);
      break;
   case 0x29: decode_local_transfer(d, !bit_6); break;
   case 0x15: decode_device_atomic(d); return true;
   case 0x19: decode_local_atomic(d); return true;
   default: return false;
   }
   agxsim_take(d, 6, 1);
   return true;
}
