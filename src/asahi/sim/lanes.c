/* Shuffles, reductions and prefix operations, over a wave or over each quad. */
#include <math.h>

#include "asahi/sim/wave.h"

enum {
   INDEX,
   XOR,
   UP,
   DOWN,
   ROTATE_UP = UP + 4
};

enum {
   COMBINE_AND = 0,
   COMBINE_FADD = 1,
   COMBINE_OR = 2,
   COMBINE_FMUL = 3,
   COMBINE_XOR = 4,
   COMBINE_FMIN = 5,
   COMBINE_FMAX = 7,
   COMBINE_ADD = 16,
   COMBINE_SMIN = 20,
   COMBINE_SMAX = 22,
   COMBINE_UMIN = 28,
   COMBINE_UMAX = 30,
};

/* Beyond the wave if there is no such lane. */
static uint64_t
source_lane(unsigned op, uint64_t lane, uint32_t amount)
{
   switch (op) {
   case INDEX: return amount;
   case XOR: return lane ^ amount;
   case UP: return lane - amount;
   case DOWN: return lane + amount;
   default: return (lane - amount) % LANES;
   }
}

/* A shuffle takes two steps. Each quad first permutes its own values, by the low two bits of its
 * four amounts ORed together, those of inactive lanes included. Each lane then picks a quad.
 */
static void
run_shuffle(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_row values, amounts, permuted;
   agxsim_read(wave, instr->src[0], values);
   agxsim_read(wave, instr->src[1], amounts);
   for (unsigned quad = 0; quad < LANES; quad += 4) {
      uint32_t amount = 0;
      for (unsigned lane = quad; lane < quad + 4; lane++)
         amount |= wave->launched >> lane & 1 ? amounts[lane] : 0;
      for (unsigned i = 0; i < 4; i++)
         permuted[quad + i] = values[quad + source_lane(instr->op, i, amount) % 4];
   }
   FOR_LANES (lane) {
      uint64_t from = instr->quad ? lane : source_lane(instr->op, lane, amounts[lane]);
      if (from < LANES)
         values[lane] = permuted[from / 4 * 4 + lane % 4];
   }
   agxsim_write(wave, instr->dst, values);
}

static void
decode_shuffle(agxsim_decoder *d)
{
   agxsim_instr *instr = d->instr;
   agxsim_begin(d, "shuffle", run_shuffle, 6);
   instr->quad = !agxsim_take(d, 26, 1);
   instr->op = agxsim_take_split(d, 38, 2, 47, 1);
   if (instr->quad ? instr->op > XOR : instr->op > DOWN && instr->op != ROTATE_UP)
      agxsim_fault(d->wave, "is of kind %u, which is not simulated", instr->op);
   agxsim_take_src(d, 1, 2);
}

static bool
combines_floats(unsigned op)
{
   return op % 2;
}

static uint32_t
identity(unsigned op, unsigned halves)
{
   uint32_t ones = (uint32_t)util_mask(16 * halves);
   switch (op) {
   case COMBINE_AND:
   case COMBINE_UMIN: return ones;
   case COMBINE_SMIN: return ones >> 1;
   case COMBINE_SMAX: return ones ^ ones >> 1;
   case COMBINE_FMUL: return agxsim_float_bits(1, halves);
   case COMBINE_FMIN: return agxsim_float_bits(INFINITY, halves);
   case COMBINE_FMAX: return agxsim_float_bits(-INFINITY, halves);
   default: return 0;
   }
}

static uint32_t
combine(unsigned op, uint32_t a, uint32_t b, unsigned halves)
{
   if (combines_floats(op)) {
      double x = agxsim_float_value(a, halves), y = agxsim_float_value(b, halves);
      double extreme = op == COMBINE_FMIN ? fmin(x, y) : fmax(x, y);
      return agxsim_float_bits(op == COMBINE_FADD   ? x + y
                               : op == COMBINE_FMUL ? x * y
                                                    : extreme,
                               halves);
   }
   uint32_t sign = op == COMBINE_SMIN || op == COMBINE_SMAX ? 1u << (16 * halves - 1) : 0;
   switch (op) {
   case COMBINE_AND: return a & b;
   case COMBINE_OR: return a | b;
   case COMBINE_XOR: return a ^ b;
   case COMBINE_ADD: return a + b;
   case COMBINE_SMIN:
   case COMBINE_UMIN: return (a ^ sign) < (b ^ sign) ? a : b;
   default: return (a ^ sign) > (b ^ sign) ? a : b;
   }
}

/* The order in which the hardware adds floats is unknown; here it is that of the lanes. */
static void
combine_lanes(agxsim_wave *wave, const agxsim_instr *instr, bool prefix)
{
   agxsim_row values, results = {0};
   agxsim_read(wave, instr->src[0], values);
   unsigned width = instr->quad ? 4 : LANES, halves = instr->dst.halves;
   for (unsigned first = 0; first < LANES; first += width) {
      uint32_t total = identity(instr->op, halves);
      bool any = false;
      for (unsigned lane = first; lane < first + width; lane++) {
         results[lane] = total;
         if (wave->active[lane]) {
            total = any ? combine(instr->op, total, values[lane], halves) : values[lane];
            any = true;
         }
      }
      for (unsigned lane = first; !prefix && lane < first + width; lane++)
         results[lane] = total;
   }
   agxsim_write(wave, instr->dst, results);
}

static void
run_reduce(agxsim_wave *wave, const agxsim_instr *instr)
{
   combine_lanes(wave, instr, false);
}

static void
run_prefix(agxsim_wave *wave, const agxsim_instr *instr)
{
   combine_lanes(wave, instr, true);
}

static void
decode_combine(agxsim_decoder *d)
{
   const uint32_t known = 0x3f | 1 << COMBINE_FMAX | 1 << COMBINE_ADD | 1 << COMBINE_SMIN |
                          1 << COMBINE_SMAX | 1 << COMBINE_UMIN | 1 << COMBINE_UMAX;
   agxsim_instr *instr = d->instr;
   bool prefix = agxsim_take(d, 30, 1);
   agxsim_begin(d, prefix ? "prefix" : "reduce", prefix ? run_prefix : run_reduce, 6);
   instr->quad = !agxsim_take(d, 29, 1);
   instr->op = agxsim_take_split(d, 28, 1, 38, 3) | agxsim_take(d, 47, 1) << 4;
   if (!(known >> instr->op & 1))
      agxsim_fault(d->wave, "has the unknown operation %u", instr->op);
}

bool
agxsim_decode_lanes(agxsim_decoder *d)
{
   if ((d->bytes[0] & 0x7f) != 0x6f)
      return false;
   bool combines = agxsim_take(d, 15, 1);
   if (combines)
      decode_combine(d);
   else
      decode_shuffle(d);
   agxsim_take(d, 6, 1);
   agxsim_take_dst(d, 2);

   const agxsim_operand *src = agxsim_take_src(d, 0, 2);
   if (combines && combines_floats(d->instr->op) &&
       (src->file == FILE_IMMEDIATE || src->halves != d->instr->dst.halves))
      agxsim_fault(d->wave, "needs a float source of the destination's size");
   return true;
}
