/* The descriptors of the older data ports, which both GPUs have. Bits 18:14 are the message's type
 * and bits 13:8 its controls.
 */
#include "intel/sim/message.h"

#define OWORD_SIZE 16

enum {
   PORT0_BLOCK_READ = 0x00,
   PORT0_UNALIGNED_BLOCK_READ = 0x01,
   PORT0_DWORD_READ = 0x03,
   PORT0_BYTE_READ = 0x04,
   PORT0_FENCE = 0x07,
   PORT0_BLOCK_WRITE = 0x08,
   PORT0_DWORD_WRITE = 0x0b,
   PORT0_BYTE_WRITE = 0x0c,

   PORT1_UNTYPED_READ = 0x01,
   PORT1_ATOMIC = 0x02,
   PORT1_TYPED_READ = 0x05,
   PORT1_TYPED_ATOMIC = 0x06,
   PORT1_UNTYPED_WRITE = 0x09,
   PORT1_TYPED_WRITE = 0x0d,
   PORT1_A64_SCATTERED_READ = 0x10,
   PORT1_A64_UNTYPED_READ = 0x11,
   PORT1_A64_ATOMIC = 0x12,
   PORT1_A64_BLOCK_READ = 0x14,
   PORT1_A64_BLOCK_WRITE = 0x15,
   PORT1_A64_UNTYPED_WRITE = 0x19,
   PORT1_A64_SCATTERED_WRITE = 0x1a,
   PORT1_FLOAT_ATOMIC = 0x1b,
   PORT1_A64_FLOAT_ATOMIC = 0x1d,
};

static unsigned
control(const eu_message *m, unsigned low, unsigned width)
{
   return sim_bits(m->descriptor, 8 + low, width);
}

static bool
has_header(const eu_message *m)
{
   return sim_bits(m->descriptor, 19, 1);
}

static _Noreturn void
unknown(const eu_message *m)
{
   intelsim_fault(m->thread, "data port message 0x%08x is unknown or not simulated", m->descriptor);
}

/* One aligned dword for each channel. */
static eu_access
plain_access(const eu_message *m, bool a64, bool stores, bool simd16)
{
   unsigned index = sim_bits(m->descriptor, 0, 8);
   if (a64 && (has_header(m) || (index != 253 && index != 255)))
      unknown(m);
   return (eu_access){
      .space = a64 ? (eu_space){.kind = SPACE_FLAT} : intelsim_indexed_surface(m),
      .has_header = has_header(m),
      .stores = stores,
      .returns = !stores,
      .slots = simd16 ? 16 : 8,
      .address_size = a64 ? 8 : 4,
      .size = 4,
      .slot_size = 4,
      .alignment = 4,
      .components = 1,
   };
}

static void
untyped(eu_message *m, bool a64, bool stores)
{
   unsigned mode = control(m, 4, 2);
   eu_access access = plain_access(m, a64, stores, mode == 1);
   access.components = control(m, 0, 4) ^ 0xf;
   if ((mode != 1 && mode != 2) || !access.components ||
       (stores && !util_is_power_of_two(access.components + 1)))
      unknown(m);
   intelsim_access(m, &access);
}

static void
scattered_bytes(eu_message *m, bool a64, bool stores)
{
   eu_access access = plain_access(m, a64, stores, control(m, a64 ? 4 : 0, 1));
   if (control(m, 2, 2) == 3)
      unknown(m);
   access.size = 1u << control(m, 2, 2);
   access.alignment = 1;
   access.garbage_above = true;
   intelsim_access(m, &access);
}

static void
scattered_dwords(eu_message *m, bool stores)
{
   eu_access access = plain_access(m, false, stores, control(m, 0, 1));
   access.address_shift = 2;
   intelsim_access(m, &access);
}

static void
scattered_a64(eu_message *m, bool stores)
{
   unsigned kind = control(m, 0, 2);
   if (kind == 0) {
      scattered_bytes(m, true, stores);
      return;
   }
   if (kind == 3)
      unknown(m);
   eu_access access = plain_access(m, true, stores, control(m, 4, 1));
   access.size = access.slot_size = access.alignment = 4 * kind;
   access.components = util_mask(1u << control(m, 2, 2));
   intelsim_access(m, &access);
}

static const eu_atomic float_operations[16] = {ATOMIC_NONE, ATOMIC_FMAX, ATOMIC_FMIN,
                                               ATOMIC_FCOMPARE_STORE};
static const eu_atomic integer_operations[16] = {
   ATOMIC_NONE,      ATOMIC_AND,       ATOMIC_OR,   ATOMIC_XOR,  ATOMIC_STORE,
   ATOMIC_INCREMENT, ATOMIC_DECREMENT, ATOMIC_ADD,  ATOMIC_SUB,  ATOMIC_REVERSE_SUB,
   ATOMIC_SMAX,      ATOMIC_SMIN,      ATOMIC_UMAX, ATOMIC_UMIN, ATOMIC_COMPARE_STORE,
};

static void
atomic(eu_message *m, bool a64, bool on_floats)
{
   eu_access access = plain_access(m, a64, false, !a64 && !control(m, 4, 1));
   access.atomic = (on_floats ? float_operations : integer_operations)[control(m, 0, 4)];
   access.returns = control(m, 5, 1);
   if (a64 && control(m, 4, 1))
      access.size = access.slot_size = access.alignment = 8;
   if (!access.atomic || (on_floats && access.size == 8))
      unknown(m);
   intelsim_access(m, &access);
}

static void
typed_atomic(eu_message *m)
{
   eu_atomic operation = integer_operations[control(m, 0, 4)];
   if (!operation)
      unknown(m);
   intelsim_typed_atomic(m, operation, control(m, 5, 1));
}

/* A write repeats the execution mask over its dwords. */
static void
block(eu_message *m, const eu_space *space, uint64_t address, bool stores)
{
   unsigned code = control(m, 0, 3);
   if (!has_header(m) || code == 1 || code > 5)
      unknown(m);
   uint64_t mask = stores ? m->enabled : UINT64_MAX;
   for (unsigned width = m->channels; width < 64; width *= 2)
      mask |= mask << width;
   intelsim_access_block(m, space, address, OWORD_SIZE << (code ? code - 1 : 0), stores, mask);
}

static void
surface_block(eu_message *m, unsigned unit, bool stores)
{
   eu_space space = intelsim_indexed_surface(m);
   block(m, &space, (uint64_t)eu_dword(m->payload, 2) * unit, stores);
}

static void
a64_block(eu_message *m, bool stores)
{
   uint64_t address;
   memcpy(&address, m->payload, sizeof(address));
   if (control(m, 3, 2) > !stores)
      unknown(m);
   if (!control(m, 3, 2) && address % OWORD_SIZE)
      intelsim_fault(m->thread, "the block is not aligned to 16 bytes");
   block(m, &(eu_space){.kind = SPACE_FLAT}, address, stores);
}

void
intelsim_data_port_0(eu_message *m, bool read_only)
{
   unsigned type = sim_bits(m->descriptor, 14, 5);
   if (read_only && type > PORT0_DWORD_READ)
      unknown(m);
   switch (type) {
   case PORT0_BLOCK_READ: surface_block(m, OWORD_SIZE, false); break;
   case PORT0_UNALIGNED_BLOCK_READ: surface_block(m, 1, false); break;
   case PORT0_BLOCK_WRITE: surface_block(m, OWORD_SIZE, true); break;
   case PORT0_DWORD_READ: scattered_dwords(m, false); break;
   case PORT0_DWORD_WRITE: scattered_dwords(m, true); break;
   case PORT0_BYTE_READ: scattered_bytes(m, false, false); break;
   case PORT0_BYTE_WRITE: scattered_bytes(m, false, true); break;
   case PORT0_FENCE: intelsim_expect_lengths(m, 1, control(m, 5, 1)); break;
   default: unknown(m);
   }
}

void
intelsim_data_port_1(eu_message *m)
{
   switch (sim_bits(m->descriptor, 14, 5)) {
   case PORT1_UNTYPED_READ: untyped(m, false, false); break;
   case PORT1_UNTYPED_WRITE: untyped(m, false, true); break;
   case PORT1_A64_UNTYPED_READ: untyped(m, true, false); break;
   case PORT1_A64_UNTYPED_WRITE: untyped(m, true, true); break;
   case PORT1_TYPED_READ: intelsim_typed_access(m, false); break;
   case PORT1_TYPED_WRITE: intelsim_typed_access(m, true); break;
   case PORT1_TYPED_ATOMIC: typed_atomic(m); break;
   case PORT1_ATOMIC: atomic(m, false, false); break;
   case PORT1_FLOAT_ATOMIC: atomic(m, false, true); break;
   case PORT1_A64_ATOMIC: atomic(m, true, false); break;
   case PORT1_A64_FLOAT_ATOMIC: atomic(m, true, true); break;
   case PORT1_A64_SCATTERED_READ: scattered_a64(m, false); break;
   case PORT1_A64_SCATTERED_WRITE: scattered_a64(m, true); break;
   case PORT1_A64_BLOCK_READ: a64_block(m, false); break;
   case PORT1_A64_BLOCK_WRITE: a64_block(m, true); break;
   default: unknown(m);
   }
}
