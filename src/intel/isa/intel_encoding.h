/* Instructions as bits: the native form of 128, and the compacted one of 64. */
#pragma once

#include "intel/isa/intel_isa.h"
#include "util/text.h"

typedef struct intel_bits {
   uint64_t words[2];
} intel_bits;

#define INTEL_COMPACTED_BIT (UINT64_C(1) << 29)

/* No field crosses from one word to the other. */
static ALWAYS_INLINE uint32_t
intel_field(const intel_bits *bits, unsigned high, unsigned low)
{
   return (uint32_t)(bits->words[low / 64] >> low % 64 & util_mask(high - low + 1));
}

/* The field must be zero. The value is cut to fit. */
static ALWAYS_INLINE void
intel_set_field(intel_bits *bits, unsigned high, unsigned low, uint64_t value)
{
   bits->words[low / 64] |= (value & util_mask(high - low + 1)) << low % 64;
}

intel_bits intel_encode(intel_gen gen, const intel_instr *instr);

/* Returns 0 if the instruction has no compacted form. */
uint64_t intel_compact(intel_gen gen, const intel_bits *native);
bool intel_uncompact(intel_gen gen, uint64_t compacted, intel_bits *native);

/* Returns the instruction's size, or 0 if the code does not start with one that we know. */
unsigned intel_decode(intel_gen gen, const uint8_t *code, size_t size, intel_instr *instr);

/* Returns NULL, or the hardware's rule that the instruction breaks. */
const char *intel_check(intel_gen gen, const intel_instr *instr);

/* As iga64 writes it, with labels named after their addresses. */
void intel_print_instr(intel_gen gen, const intel_instr *instr, uint32_t address, util_text *out);
/* One instruction a line, and a comment with the bytes of anything else. */
void intel_disassemble(util_job *job, intel_gen gen, const uint8_t *code, size_t size,
                       util_text *out);
