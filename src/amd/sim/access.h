/* What LDS and vector memory instructions share: atomics and narrow values. */
#pragma once

#include "amd/sim/wave.h"

typedef enum amdsim_atomic {
   ATOMIC_ADD,
   ATOMIC_SUB,
   ATOMIC_REVERSE_SUB,
   ATOMIC_CLAMPED_SUB,
   ATOMIC_INCREMENT,
   ATOMIC_DECREMENT,
   ATOMIC_SMIN,
   ATOMIC_SMAX,
   ATOMIC_UMIN,
   ATOMIC_UMAX,
   ATOMIC_AND,
   ATOMIC_OR,
   ATOMIC_XOR,
   ATOMIC_SWAP,
   ATOMIC_FMIN,
   ATOMIC_FMAX,
   ATOMIC_FADD,
   /* These take a second value. */
   ATOMIC_COMPARE_SWAP, /* stores `data` if memory equals `second` */
   ATOMIC_FCOMPARE_SWAP,
   ATOMIC_MASK_OR,
   ATOMIC_WRAP,
} amdsim_atomic;

static inline bool
amdsim_atomic_takes_two(amdsim_atomic atomic)
{
   return atomic >= ATOMIC_COMPARE_SWAP;
}

/* What the atomic leaves in memory. */
uint64_t amdsim_atomic_result(const memory_operation *operation, uint64_t old, uint64_t data,
                              uint64_t second);

/* One lane of one or two registers. */
uint64_t amdsim_read_lane(amdsim_wave *wave, unsigned vgpr, unsigned dwords, unsigned half,
                          unsigned lane);

/* The registers that a store sends. A value from a register's upper half is moved down. */
void amdsim_read_data(amdsim_wave *wave, const amdsim_instr *instr, const amdsim_operand *src,
                      unsigned half, amdsim_row *rows);

/* Extends and places what was loaded, and writes the active lanes of the destination. */
void amdsim_write_data(amdsim_wave *wave, const amdsim_instr *instr, unsigned half,
                       amdsim_row *rows);

/* Copies one lane between rows and `size` bytes of memory, with any alignment. */
static ALWAYS_INLINE void
amdsim_load_lane(amdsim_row *rows, unsigned lane, const uint8_t *from, unsigned size)
{
   if (size < 4) {
      rows[0][lane] = from[0] | (size == 2 ? (uint32_t)from[1] << 8 : 0);
      return;
   }
   for (size_t i = 0; i < size / 4; i++)
      memcpy(&rows[i][lane], from + 4 * i, 4);
}

static ALWAYS_INLINE void
amdsim_store_lane(uint8_t *to, amdsim_row *rows, unsigned lane, unsigned size)
{
   if (size < 4) {
      for (unsigned i = 0; i < size; i++)
         to[i] = (uint8_t)(rows[0][lane] >> 8 * i);
      return;
   }
   for (size_t i = 0; i < size / 4; i++)
      memcpy(to + 4 * i, &rows[i][lane], 4);
}
