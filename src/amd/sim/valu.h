/* The vector ALU.
 *
 * Every encoding decodes to the same form, and runs in three steps on 32 lanes: gather the sources
 * with their selects and modifiers, run the operation's kernel, then round and place the result.
 * Kernels see 16-bit values widened to 32 bits, so most serve the 16-bit and packed forms too.
 */
#pragma once

#include <math.h>

#include "amd/sim/wave.h"

/* Operations are numbered as in VOP3, where the shorter encodings each have a range. */
enum {
   VOPC = 0x000,
   VOP2 = 0x100,
   VOP1 = 0x180,
   VOP1_END = 0x200,
   VOP3P = 0x400,
};

#define VOPC_WRITES_EXEC 0x10u /* the bit that turns v_cmp into v_cmpx */

typedef void valu_kernel(valu_lanes *x);

enum {
   ACCUMULATES = 1 << 0,    /* the third source is the destination */
   WRITES_FLAG = 1 << 1,    /* to VCC, or to the SGPRs that VOP3 names */
   READS_VCC = 1 << 2,      /* as a fourth source */
   SATURATES = 1 << 3,      /* an integer operation that honours clamp */
   SIGN_MODIFIERS = 1 << 4, /* an untyped operation that honours neg and abs */
   KEEPS_DENORMALS = 1 << 5,
   FLUSHES_DENORMALS = 1 << 6,
   LITERAL_FACTOR = 1 << 7,
   LITERAL_ADDEND = 1 << 8,
   ONE_SCALAR = 1 << 9,   /* half the usual constant bus */
   MIXED = 1 << 10,       /* op_sel_hi chooses each source's type */
   WRITES_HIGH = 1 << 11, /* the upper half of the destination */
   SCALAR_DST = 1 << 12,  /* the destination field names an SGPR */
   PERMUTES = 1 << 13,    /* op_sel holds the DPP controls for invalid lanes */
};

typedef struct valu_op {
   uint16_t number;
   const char *name;
   valu_kernel *kernel;
   uint8_t dst, src[3];
   uint16_t flags;
   /* In place of a kernel, for operations that move values between lanes or registers. */
   void (*execute)(amdsim_wave *wave, const amdsim_instr *instr);
} valu_op;

/* Each ends with a row that has no name. */
extern const valu_op amdsim_integer_ops[], amdsim_float_ops[], amdsim_lane_ops[];

/* The comparison that a VOPC opcode names, or NULL. */
const valu_op *amdsim_find_comparison(unsigned opcode, uint8_t *condition);

void amdsim_execute_valu(amdsim_wave *wave, const amdsim_instr *instr);

/* Moves the first source between lanes. Returns the lanes of `active` that may be written. */
uint32_t amdsim_apply_dpp(const amdsim_instr *instr, unsigned half, uint32_t active, uint32_t *row);
bool amdsim_dpp_control_exists(unsigned control);

static inline uint64_t
valu_join(uint32_t low, uint32_t high)
{
   return low | (uint64_t)high << 32;
}

static inline double
valu_bits_double(uint64_t bits)
{
   double value;
   memcpy(&value, &bits, sizeof(value));
   return value;
}

static inline uint64_t
valu_double_bits(double value)
{
   uint64_t bits;
   memcpy(&bits, &value, sizeof(bits));
   return bits;
}

static inline void
valu_set_64(valu_lanes *x, unsigned lane, uint64_t value)
{
   x->result[lane] = (uint32_t)value;
   x->result_high[lane] = (uint32_t)(value >> 32);
}

/* A kernel's statement or expression sees lane `i` of the three sources as a, b and c, with a
 * prefix for the type: none for uint32_t, s for int32_t, f for float, w for uint64_t, d for double.
 */
#define VALU_SOURCE(name, index)                                                                   \
   __attribute__((unused)) const uint32_t name = x->low[index][i];                                 \
   __attribute__((unused)) const int32_t s##name = (int32_t)(name);                                \
   __attribute__((unused)) const float f##name = util_bits_float(name);                            \
   __attribute__((unused)) const uint64_t w##name = valu_join(name, x->high[index][i]);            \
   __attribute__((unused)) const double d##name = valu_bits_double(w##name)

#define VALU_LOOP(attributes, name, statement)                                                     \
   attributes static void name(valu_lanes *x)                                                      \
   {                                                                                               \
      FOR_LANES (i) {                                                                              \
         VALU_SOURCE(a, 0);                                                                        \
         VALU_SOURCE(b, 1);                                                                        \
         VALU_SOURCE(c, 2);                                                                        \
         statement;                                                                                \
      }                                                                                            \
   }

/* Kernels that are common and simple enough to vectorise. */
#define KERNEL(name, value) VALU_LOOP(VECTORISED, name, x->result[i] = (uint32_t)(value))
#define FLOAT_KERNEL(name, value) KERNEL(name, util_float_bits(value))
#define WIDE_KERNEL(name, value) VALU_LOOP(VECTORISED, name, valu_set_64(x, i, (uint64_t)(value)))

/* The rest are built once and left as loops. */
#define RARE __attribute__((cold))
#define RARE_KERNEL(name, value) VALU_LOOP(RARE, name, x->result[i] = (uint32_t)(value))
#define RARE_FLOAT_KERNEL(name, value) RARE_KERNEL(name, util_float_bits((float)(value)))
#define DOUBLE_KERNEL(name, value) VALU_LOOP(RARE, name, valu_set_64(x, i, valu_double_bits(value)))
