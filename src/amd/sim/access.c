#include "amd/sim/access.h"

#include "amd/sim/valu.h"

static double
as_float(uint64_t bits, unsigned size)
{
   return size == 8 ? valu_bits_double(bits) : util_bits_float((uint32_t)bits);
}

/* As in the vector ALU, a NaN loses to any number, and minus zero is less than plus zero. */
static bool
float_replaces(double old, double data, bool if_less)
{
   if (old == data)
      return (signbit(data) != 0) == if_less;
   return isnan(old) || (if_less ? data < old : data > old);
}

uint64_t
amdsim_atomic_result(const memory_operation *operation, uint64_t old, uint64_t data,
                     uint64_t second)
{
   unsigned size = operation->size;
   bool signed_less = util_sign_extend(data, 8 * size) < util_sign_extend(old, 8 * size);
   double old_float = as_float(old, size), data_float = as_float(data, size);

   switch ((amdsim_atomic)operation->atomic) {
   case ATOMIC_ADD: return old + data;
   case ATOMIC_SUB: return old - data;
   case ATOMIC_REVERSE_SUB: return data - old;
   case ATOMIC_CLAMPED_SUB: return old < data ? 0 : old - data;
   case ATOMIC_INCREMENT: return old >= data ? 0 : old + 1;
   case ATOMIC_DECREMENT: return old == 0 || old > data ? data : old - 1;
   case ATOMIC_SMIN: return signed_less ? data : old;
   case ATOMIC_SMAX: return signed_less ? old : data;
   case ATOMIC_UMIN: return MIN2(old, data);
   case ATOMIC_UMAX: return MAX2(old, data);
   case ATOMIC_AND: return old & data;
   case ATOMIC_OR: return old | data;
   case ATOMIC_XOR: return old ^ data;
   case ATOMIC_SWAP: return data;
   case ATOMIC_FMIN: return float_replaces(old_float, data_float, true) ? data : old;
   case ATOMIC_FMAX: return float_replaces(old_float, data_float, false) ? data : old;
   case ATOMIC_FADD: return util_float_bits((float)old_float + (float)data_float);
   case ATOMIC_COMPARE_SWAP: return old == second ? data : old;
   case ATOMIC_FCOMPARE_SWAP: return old_float == as_float(second, size) ? data : old;
   case ATOMIC_MASK_OR: return (old & ~data) | second;
   case ATOMIC_WRAP: return old >= data ? old - data : old + second;
   }
   return old;
}

uint64_t
amdsim_read_lane(amdsim_wave *wave, unsigned vgpr, unsigned dwords, unsigned half, unsigned lane)
{
   uint32_t high = dwords == 2 ? amdsim_vgpr(wave, vgpr + 1, half)[lane] : 0;
   return valu_join(amdsim_vgpr(wave, vgpr, half)[lane], high);
}

void
amdsim_read_data(amdsim_wave *wave, const amdsim_instr *instr, const amdsim_operand *src,
                 unsigned half, amdsim_row *rows)
{
   for (unsigned i = 0; i < src->dwords; i++)
      amdsim_copy_row(rows[i], amdsim_vgpr(wave, src->reg + i, half));
   if (instr->memory.half == HIGH_HALF) {
      FOR_LANES (lane)
         rows[0][lane] >>= 16;
   }
}

VECTORISED static void
write_data(amdsim_wave *wave, const amdsim_instr *instr, unsigned half, amdsim_row *rows)
{
   const memory_operation *operation = &instr->memory;
   if (operation->sign_extend) {
      uint32_t sign = 1u << (8 * operation->size - 1);
      FOR_LANES (lane)
         rows[0][lane] = (rows[0][lane] ^ sign) - sign;
   }

   /* A load of an odd number of halves leaves the other half of its last register alone. */
   if (operation->half && (!operation->formatted || operation->size % 2)) {
      unsigned last = instr->dst.dwords - 1, shift = operation->half == HIGH_HALF ? 16 : 0;
      const uint32_t *old = amdsim_vgpr(wave, instr->dst.reg + last, half);
      FOR_LANES (lane)
         rows[last][lane] =
            (rows[last][lane] & 0xffff) << shift | (old[lane] & 0xffff0000 >> shift);
   }

   for (unsigned i = 0; i < instr->dst.dwords; i++) {
      amdsim_write_row(amdsim_vgpr(wave, instr->dst.reg + i, half), rows[i],
                       amdsim_active_lanes(wave, half));
   }
}

void
amdsim_write_data(amdsim_wave *wave, const amdsim_instr *instr, unsigned half, amdsim_row *rows)
{
   write_data(wave, instr, half, rows);
}
