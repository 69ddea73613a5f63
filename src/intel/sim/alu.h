/* Arithmetic works on whole operands, widened so that every result is exact before it is converted
 * to the destination's type.
 */
#pragma once

#include "intel/sim/thread.h"

/* An integer is its value; a float, unless said otherwise, is a double. */
typedef union eu_values {
   int64_t i[CHANNELS];
   double f[CHANNELS];
} eu_values;

/* Floats are read and written as their bits. Only enabled channels follow an address. */
void intelsim_read_operand(eu_thread *thread, const eu_operand *src, uint32_t enabled,
                           int64_t *restrict values);
void intelsim_write_operand(eu_thread *thread, const eu_operand *dst, uint32_t enabled,
                            const int64_t *restrict values);

/* For all but selections and comparisons. `accumulator` is the implicit operand, in and out. */
void intelsim_compute_integers(const eu_instr *instr, const eu_values *restrict src,
                               int64_t *restrict accumulator, int64_t *restrict result);
void intelsim_compute_floats(const eu_instr *instr, const eu_values *restrict src,
                             const double *restrict accumulator, double *restrict result);

/* For an instruction that `is_packed`, when rounding is to nearest. A comparison returns the
 * channels that pass it.
 */
uint32_t intelsim_run_packed(eu_thread *thread, const eu_instr *instr, uint32_t enabled,
                             bool flushes);

/* Between bits and doubles, in place. `control` is cr0.0. */
void intelsim_widen_floats(eu_values *values, unsigned count, eu_type type, bool flush);
void intelsim_round_floats(eu_values *values, unsigned count, eu_type type, uint32_t control,
                           bool flush);

static inline int64_t
type_wrap(eu_type type, int64_t value)
{
   unsigned unused = 64 - 8 * type_size(type);
   uint64_t top = (uint64_t)value << unused;
   return type_is_signed(type) ? (int64_t)top >> unused : (int64_t)(top >> unused);
}

#define EACH(statement)                                                                            \
   do {                                                                                            \
      for (unsigned i = 0; i < count; i++)                                                         \
         statement;                                                                                \
   } while (0)
