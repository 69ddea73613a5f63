/* DS instructions: the workgroup's local memory, and the shuffles that use its crossbar.
 *
 * Hardware ignores an access past the allocation. Here it is a fault. Lanes take their turns at an
 * atomic from the lowest up.
 */
#include "amd/sim/access.h"

typedef enum ds_form {
   ONE_ADDRESS,
   TWO_ADDRESSES,     /* two offsets, in elements */
   TWO_ADDRESSES_64,  /* the same, in units of 64 elements */
   ADDRESS_FROM_LANE, /* M0 plus four times the lane */
   WHOLE_WAVE,        /* one atomic at the offset alone, with the number of active lanes */
   SWIZZLE,
   PERMUTE,
   BACKWARD_PERMUTE,
} ds_form;

typedef struct ds_op {
   const char *name;
   memory_operation operation;
   ds_form form;
   bool returns; /* for an atomic */
} ds_op;

/* clang-format off */
#define LOAD(name, size, ...) {"ds_" name, {MEMORY_LOAD, size, __VA_ARGS__}}
#define STORE(name, size, half) {"ds_" name, {MEMORY_STORE, size, half}}
#define SPECIAL(name, direction, size, form) {"ds_" name, {direction, size}, form}
#define ATOMIC(name, size, which, form, returns) \
   {"ds_" name, {MEMORY_ATOMIC, size, .atomic = (which)}, form, returns}
#define ATOMICS(opcode, name, type, which) \
   [opcode] = ATOMIC(name "_" type "32", 4, which, ONE_ADDRESS, false), \
   [(opcode) + 0x20] = ATOMIC(name "_rtn_" type "32", 4, which, ONE_ADDRESS, true), \
   [(opcode) + 0x40] = ATOMIC(name "_" type "64", 8, which, ONE_ADDRESS, false), \
   [(opcode) + 0x60] = ATOMIC(name "_rtn_" type "64", 8, which, ONE_ADDRESS, true)
/* clang-format on */

static const ds_op ds_ops[256] = {
   ATOMICS(0x00, "add", "u", ATOMIC_ADD),
   ATOMICS(0x01, "sub", "u", ATOMIC_SUB),
   ATOMICS(0x02, "rsub", "u", ATOMIC_REVERSE_SUB),
   ATOMICS(0x03, "inc", "u", ATOMIC_INCREMENT),
   ATOMICS(0x04, "dec", "u", ATOMIC_DECREMENT),
   ATOMICS(0x05, "min", "i", ATOMIC_SMIN),
   ATOMICS(0x06, "max", "i", ATOMIC_SMAX),
   ATOMICS(0x07, "min", "u", ATOMIC_UMIN),
   ATOMICS(0x08, "max", "u", ATOMIC_UMAX),
   ATOMICS(0x09, "and", "b", ATOMIC_AND),
   ATOMICS(0x0a, "or", "b", ATOMIC_OR),
   ATOMICS(0x0b, "xor", "b", ATOMIC_XOR),
   ATOMICS(0x0c, "mskor", "b", ATOMIC_MASK_OR),
   ATOMICS(0x10, "cmpst", "b", ATOMIC_COMPARE_SWAP),
   ATOMICS(0x11, "cmpst", "f", ATOMIC_FCOMPARE_SWAP),
   ATOMICS(0x12, "min", "f", ATOMIC_FMIN),
   ATOMICS(0x13, "max", "f", ATOMIC_FMAX),
   [0x15] = ATOMIC("add_f32", 4, ATOMIC_FADD, ONE_ADDRESS, false),
   [0x55] = ATOMIC("add_rtn_f32", 4, ATOMIC_FADD, ONE_ADDRESS, true),
   [0x34] = ATOMIC("wrap_rtn_b32", 4, ATOMIC_WRAP, ONE_ADDRESS, true),
   [0x3d] = ATOMIC("consume", 4, ATOMIC_SUB, WHOLE_WAVE, true),
   [0x3e] = ATOMIC("append", 4, ATOMIC_ADD, WHOLE_WAVE, true),
   [0x2d] = ATOMIC("wrxchg_rtn_b32", 4, ATOMIC_SWAP, ONE_ADDRESS, true),
   [0x2e] = ATOMIC("wrxchg2_rtn_b32", 4, ATOMIC_SWAP, TWO_ADDRESSES, true),
   [0x2f] = ATOMIC("wrxchg2st64_rtn_b32", 4, ATOMIC_SWAP, TWO_ADDRESSES_64, true),
   [0x6d] = ATOMIC("wrxchg_rtn_b64", 8, ATOMIC_SWAP, ONE_ADDRESS, true),
   [0x6e] = ATOMIC("wrxchg2_rtn_b64", 8, ATOMIC_SWAP, TWO_ADDRESSES, true),
   [0x6f] = ATOMIC("wrxchg2st64_rtn_b64", 8, ATOMIC_SWAP, TWO_ADDRESSES_64, true),

   [0x1e] = STORE("write_b8", 1, WHOLE_REGISTER),
   [0x1f] = STORE("write_b16", 2, WHOLE_REGISTER),
   [0x0d] = STORE("write_b32", 4, WHOLE_REGISTER),
   [0x4d] = STORE("write_b64", 8, WHOLE_REGISTER),
   [0xde] = STORE("write_b96", 12, WHOLE_REGISTER),
   [0xdf] = STORE("write_b128", 16, WHOLE_REGISTER),
   [0xa0] = STORE("write_b8_d16_hi", 1, HIGH_HALF),
   [0xa1] = STORE("write_b16_d16_hi", 2, HIGH_HALF),
   [0x0e] = SPECIAL("write2_b32", MEMORY_STORE, 4, TWO_ADDRESSES),
   [0x0f] = SPECIAL("write2st64_b32", MEMORY_STORE, 4, TWO_ADDRESSES_64),
   [0x4e] = SPECIAL("write2_b64", MEMORY_STORE, 8, TWO_ADDRESSES),
   [0x4f] = SPECIAL("write2st64_b64", MEMORY_STORE, 8, TWO_ADDRESSES_64),
   [0xb0] = SPECIAL("write_addtid_b32", MEMORY_STORE, 4, ADDRESS_FROM_LANE),

   [0x39] = LOAD("read_i8", 1, .sign_extend = true),
   [0x3a] = LOAD("read_u8", 1, WHOLE_REGISTER),
   [0x3b] = LOAD("read_i16", 2, .sign_extend = true),
   [0x3c] = LOAD("read_u16", 2, WHOLE_REGISTER),
   [0x36] = LOAD("read_b32", 4, WHOLE_REGISTER),
   [0x76] = LOAD("read_b64", 8, WHOLE_REGISTER),
   [0xfe] = LOAD("read_b96", 12, WHOLE_REGISTER),
   [0xff] = LOAD("read_b128", 16, WHOLE_REGISTER),
   [0xa2] = LOAD("read_u8_d16", 1, LOW_HALF),
   [0xa3] = LOAD("read_u8_d16_hi", 1, HIGH_HALF),
   [0xa4] = LOAD("read_i8_d16", 1, LOW_HALF, .sign_extend = true),
   [0xa5] = LOAD("read_i8_d16_hi", 1, HIGH_HALF, .sign_extend = true),
   [0xa6] = LOAD("read_u16_d16", 2, LOW_HALF),
   [0xa7] = LOAD("read_u16_d16_hi", 2, HIGH_HALF),
   [0x37] = SPECIAL("read2_b32", MEMORY_LOAD, 4, TWO_ADDRESSES),
   [0x38] = SPECIAL("read2st64_b32", MEMORY_LOAD, 4, TWO_ADDRESSES_64),
   [0x77] = SPECIAL("read2_b64", MEMORY_LOAD, 8, TWO_ADDRESSES),
   [0x78] = SPECIAL("read2st64_b64", MEMORY_LOAD, 8, TWO_ADDRESSES_64),
   [0xb1] = SPECIAL("read_addtid_b32", MEMORY_LOAD, 4, ADDRESS_FROM_LANE),

   [0x35] = SPECIAL("swizzle_b32", MEMORY_LOAD, 4, SWIZZLE),
   [0xb2] = SPECIAL("permute_b32", MEMORY_LOAD, 4, PERMUTE),
   [0xb3] = SPECIAL("bpermute_b32", MEMORY_LOAD, 4, BACKWARD_PERMUTE),
};

static bool
has_two_addresses(const ds_op *op)
{
   return op->form == TWO_ADDRESSES || op->form == TWO_ADDRESSES_64;
}

static ALWAYS_INLINE void
find_addresses(amdsim_wave *wave, const amdsim_instr *instr, unsigned half, unsigned which,
               uint32_t *restrict addresses)
{
   const ds_op *op = instr->op;
   uint32_t offset = (uint32_t)instr->immediate, size = op->operation.size;
   if (has_two_addresses(op))
      offset = sim_bits(offset, 8 * which, 8) * size * (op->form == TWO_ADDRESSES_64 ? 64 : 1);

   if (op->form == ADDRESS_FROM_LANE) {
      FOR_LANES (lane)
         addresses[lane] = (wave->sgprs[REG_M0] & 0xffff) + offset + 4 * (half * ROW_LANES + lane);
   } else {
      const uint32_t *bases = amdsim_vgpr(wave, instr->src[0].reg, half);
      FOR_LANES (lane)
         addresses[lane] = bases[lane] + offset;
   }
}

static ALWAYS_INLINE uint8_t *
locate(amdsim_wave *wave, uint32_t address, unsigned size)
{
   amdsim_group *group = wave->group;
   if (unlikely((uint64_t)address + size > group->launch.lds_size)) {
      amdsim_fault(wave, "accesses %u bytes of LDS at %u, but the workgroup has %u", size, address,
                   group->launch.lds_size);
   }
   return (uint8_t *)group->lds + address;
}

static void
run_atomics(amdsim_wave *wave, const amdsim_instr *instr, unsigned half, unsigned which,
            const uint32_t *addresses, amdsim_row *rows)
{
   const memory_operation *operation = &instr->memory;
   unsigned size = operation->size;
   /* Unlike in buffer atomics, the value to compare with comes first. */
   bool compares =
      operation->atomic == ATOMIC_COMPARE_SWAP || operation->atomic == ATOMIC_FCOMPARE_SWAP;
   const amdsim_operand *data = &instr->src[compares ? 2 : 1 + which];
   const amdsim_operand *second = &instr->src[compares ? 1 : 2];

   for (uint64_t lanes = amdsim_active_lanes(wave, half); lanes;) {
      unsigned lane = util_take_bit(&lanes);
      if (addresses[lane] % size)
         amdsim_fault(wave, "is an atomic at the misaligned LDS address %u", addresses[lane]);
      uint8_t *memory = locate(wave, addresses[lane], size);
      amdsim_load_lane(rows, lane, memory, size);

      uint64_t value = 0;
      memcpy(&value, memory, size);
      value = amdsim_atomic_result(operation, value,
                                   amdsim_read_lane(wave, data->reg, data->dwords, half, lane),
                                   amdsim_read_lane(wave, second->reg, second->dwords, half, lane));
      memcpy(memory, &value, size);
   }
}

static void
store(amdsim_wave *wave, uint64_t lanes, const uint32_t *addresses, amdsim_row *rows, unsigned size)
{
   while (lanes) {
      unsigned lane = util_take_bit(&lanes);
      amdsim_store_lane(locate(wave, addresses[lane], size), rows, lane, size);
   }
}

static ALWAYS_INLINE void
load_all_lanes(const uint8_t *lds, const uint32_t *addresses, amdsim_row *rows, unsigned size)
{
   FOR_LANES (lane)
      amdsim_load_lane(rows, lane, lds + addresses[lane], size);
}

/* Loads are most of the traffic. Inactive lanes read address 0, so the loops need no branch. */
static ALWAYS_INLINE void
load(amdsim_wave *wave, uint32_t lanes, uint32_t *addresses, amdsim_row *rows, unsigned size)
{
   uint32_t highest = 0;
   FOR_LANES (lane) {
      addresses[lane] &= 0u - (lanes >> lane & 1);
      highest = MAX2(highest, addresses[lane]);
   }
   const uint8_t *lds = locate(wave, highest, size) - highest;
   switch (size) {
   case 4: load_all_lanes(lds, addresses, rows, 4); break;
   case 8: load_all_lanes(lds, addresses, rows, 8); break;
   case 16: load_all_lanes(lds, addresses, rows, 16); break;
   default: load_all_lanes(lds, addresses, rows, size); break;
   }
}

VECTORISED static void
access_memory(amdsim_wave *wave, const amdsim_instr *instr)
{
   const memory_operation *operation = &instr->memory;
   for (unsigned half = 0; half < amdsim_halves(wave); half++) {
      uint32_t lanes = amdsim_active_lanes(wave, half);
      if (!lanes)
         continue;

      amdsim_row addresses, *rows = wave->group->data;
      for (unsigned which = 0; which <= has_two_addresses(instr->op); which++) {
         amdsim_row *part = &rows[which * operation->size / 4];
         find_addresses(wave, instr, half, which, addresses);
         if (operation->direction == MEMORY_LOAD) {
            load(wave, lanes, addresses, part, operation->size);
         } else if (operation->direction == MEMORY_STORE) {
            amdsim_read_data(wave, instr, &instr->src[1 + which], half, part);
            store(wave, lanes, addresses, part, operation->size);
         } else {
            run_atomics(wave, instr, half, which, addresses, part);
         }
      }
      if (instr->dst.kind)
         amdsim_write_data(wave, instr, half, rows);
   }
   amdsim_issue_lds(wave, &instr->dst, operation->direction != MEMORY_LOAD);
}

static void
count_lanes(amdsim_wave *wave, const amdsim_instr *instr)
{
   uint32_t old, lanes = (uint32_t)__builtin_popcountll(amdsim_exec(wave));
   uint8_t *memory = locate(wave, (uint32_t)instr->immediate, sizeof(old));
   memcpy(&old, memory, sizeof(old));
   uint32_t result = (uint32_t)amdsim_atomic_result(&instr->memory, old, lanes, 0);
   memcpy(memory, &result, sizeof(result));

   amdsim_row row;
   FOR_LANES (lane)
      row[lane] = old;
   for (unsigned half = 0; half < amdsim_halves(wave); half++)
      amdsim_write_data(wave, instr, half, &row);
   amdsim_issue_lds(wave, &instr->dst, true);
}

static unsigned
swizzle_source(uint32_t pattern, unsigned lane)
{
   unsigned low = sim_bits(pattern, 0, 5), middle = sim_bits(pattern, 5, 5);
   if (pattern >= 0xe000) /* for Fourier transforms */
      return (unsigned)(amdsim_reverse_bits(lane, 5) >> __builtin_popcount(low)) | (lane & low);
   if (pattern >= 0xc000) { /* rotation */
      unsigned rotated = sim_bits(pattern, 10, 1) ? lane - middle : lane + middle;
      return ((lane & low) | (rotated & ~low)) % ROW_LANES;
   }
   if (pattern >= 0x8000) /* within groups of four */
      return (lane & ~3u) | sim_bits(pattern, 2 * (lane & 3), 2);
   return ((lane & low) | middle) ^ sim_bits(pattern, 10, 5);
}

/* Nothing crosses between the halves of a wave64, and an inactive lane supplies zero. */
static void
shuffle(amdsim_wave *wave, const amdsim_instr *instr)
{
   ds_form form = ((const ds_op *)instr->op)->form;
   uint32_t offset = (uint32_t)instr->immediate;
   for (unsigned half = 0; half < amdsim_halves(wave); half++) {
      uint32_t active = amdsim_active_lanes(wave, half);
      const uint32_t *addresses = amdsim_vgpr(wave, instr->src[0].reg, half);
      const uint32_t *data =
         form == SWIZZLE ? addresses : amdsim_vgpr(wave, instr->src[1].reg, half);
      amdsim_row result = {0};
      FOR_LANES (lane) {
         unsigned other = form == SWIZZLE ? swizzle_source(offset, lane)
                                          : (addresses[lane] + offset) / 4 % ROW_LANES;
         unsigned from = form == PERMUTE ? lane : other, to = form == PERMUTE ? other : lane;
         if (active >> from & 1)
            result[to] = data[from];
      }
      amdsim_write_data(wave, instr, half, &result);
   }
   amdsim_issue_lds(wave, &instr->dst, false);
}

void
amdsim_decode_ds(amdsim_wave *wave, amdsim_instr *instr)
{
   const uint32_t *words = instr->words;
   const ds_op *op = instr->op = &ds_ops[sim_bits(words[0], 18, 8)];
   if (!op->name)
      amdsim_unknown_opcode(wave, "DS", sim_bits(words[0], 18, 8));
   instr->name = op->name;
   if (sim_bits(words[0], 17, 1))
      amdsim_fault(wave, "uses GDS, which is not simulated");

   instr->execute = op->form >= SWIZZLE ? shuffle : access_memory;
   instr->memory = op->operation;
   instr->immediate = (int32_t)sim_bits(words[0], 0, 16);

   if (op->form == WHOLE_WAVE) {
      instr->execute = count_lanes;
      instr->dst = amdsim_vgprs(sim_bits(words[1], 24, 8), 1);
      return;
   }

   unsigned dwords = DIV_ROUND_UP(op->operation.size, 4), parts = 1 + has_two_addresses(op);
   bool loads = op->operation.direction == MEMORY_LOAD;
   unsigned inputs =
      loads ? op->form > SWIZZLE : parts + amdsim_atomic_takes_two(op->operation.atomic);
   instr->src[0] = amdsim_vgprs(sim_bits(words[1], 0, 8), op->form != ADDRESS_FROM_LANE);
   for (unsigned i = 1; i <= inputs; i++)
      instr->src[i] = amdsim_vgprs(sim_bits(words[1], 8 * i, 8), dwords);
   if (loads || op->returns)
      instr->dst = amdsim_vgprs(sim_bits(words[1], 24, 8), parts * dwords);
}
