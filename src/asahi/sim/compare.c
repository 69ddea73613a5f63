/* The instructions that compare: selections, ballots, and those that change the nesting counter.
 *
 * A lane's counter, in r0l, is the number of levels that it must leave to be active again. The
 * execution mask follows the counters only at the instructions here.
 */
#include <math.h>

#include "asahi/sim/wave.h"

/* The low bits of a condition. The next bit makes it signed, or for floats changes it as below. */
enum {
   EQUAL,
   LESS,
   GREATER,
   SIGNED = 4,
   FLOAT = 8
};
enum {
   LESS_NAN_LOSES = 3,
   GREATER_EQUAL = 5,
   LESS_EQUAL,
   GREATER_NAN_LOSES
};
enum {
   IF,
   ELSE,
   WHILE,
   POP
};

/* All ones in the lanes, active or not, in which the condition holds. A condition is the set of
 * outcomes that satisfy it, so one loop serves for all.
 */
static ALWAYS_INLINE void
compare_floats(const agxsim_wave *wave, const agxsim_instr *instr, uint32_t holds[restrict LANES])
{
   const unsigned condition = instr->condition - FLOAT;
   const uint32_t nan_loses = -(condition == LESS_NAN_LOSES || condition == GREATER_NAN_LOSES);
   const uint32_t equal =
      -(condition == EQUAL || condition == GREATER_EQUAL || condition == LESS_EQUAL);
   const uint32_t less =
      -(condition == LESS || condition == LESS_EQUAL || condition == LESS_NAN_LOSES);
   const uint32_t greater = condition == EQUAL ? 0 : ~less;
   agxsim_row a, b;
   agxsim_read_single(wave, instr->src[0], a);
   agxsim_read_single(wave, instr->src[1], b);
   FOR_LANES (lane) {
      float x = util_bits_float(a[lane]), y = util_bits_float(b[lane]);
      holds[lane] = (x < y ? less : 0) | (x == y ? equal : 0) | (x > y ? greater : 0) |
                    (isnan(x)   ? 0
                     : isnan(y) ? nan_loses
                                : 0);
   }
}

static ALWAYS_INLINE void
compare(const agxsim_wave *wave, const agxsim_instr *instr, uint32_t holds[restrict LANES])
{
   if (instr->condition & FLOAT) {
      compare_floats(wave, instr, holds);
   } else {
      agxsim_row a, b;
      const unsigned relation = instr->condition % SIGNED;
      const uint32_t sign = instr->condition & SIGNED ? 0x80000000 : 0,
                     equal = -(relation == EQUAL);
      agxsim_read_extended(wave, instr->src[relation == GREATER], a);
      agxsim_read_extended(wave, instr->src[relation != GREATER], b);
      FOR_LANES (lane)
         holds[lane] =
            (a[lane] == b[lane] ? equal : 0) | ((a[lane] ^ sign) < (b[lane] ^ sign) ? ~equal : 0);
   }
   const uint32_t flip = -(uint32_t)instr->invert;
   FOR_LANES (lane)
      holds[lane] ^= flip;
}

static void
take_comparison(agxsim_decoder *d, bool is_float, unsigned position)
{
   unsigned condition = agxsim_take(d, position, 3);
   if (is_float ? condition == 4 : condition % SIGNED > GREATER)
      agxsim_fault(d->wave, "has the unknown condition %u", condition);
   d->instr->condition = condition + (is_float ? FLOAT : 0);
   for (unsigned i = 0; i < 2; i++) {
      if (is_float)
         agxsim_take_float_src(d, i, 2);
      else
         agxsim_take_src(d, i, 2)->sign_extend = condition & SIGNED;
   }
}

VECTORISED static void
run_select(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_row holds, yes, no;
   compare(wave, instr, holds);
   agxsim_read(wave, instr->src[2], yes);
   agxsim_read(wave, instr->src[3], no);
   FOR_LANES (lane)
      yes[lane] = (yes[lane] & holds[lane]) | (no[lane] & ~holds[lane]);
   agxsim_write(wave, instr->dst, yes);
}

static void
run_ballot(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_row row;
   uint32_t lanes = 0;
   compare(wave, instr, row);
   FOR_LANES (lane)
      lanes |= row[lane] & wave->exec & 1u << lane;
   FOR_LANES (lane)
      row[lane] = instr->quad ? lanes >> (lane & ~3u) & 0xf : lanes;
   agxsim_write(wave, instr->dst, row);
}

static ALWAYS_INLINE void
count_levels(unsigned op, uint32_t levels, const uint32_t *restrict holds,
             uint32_t *restrict counters)
{
   FOR_LANES (lane) {
      uint32_t counter = counters[lane], fails = ~holds[lane] & 1;
      counters[lane] = op == IF      ? (counter ? counter + levels : fails)
                       : op == ELSE  ? (!counter       ? levels
                                        : counter == 1 ? fails
                                                       : counter)
                       : op == WHILE ? (counter >= levels ? counter : fails * levels)
                                     : counter - MIN2(counter, levels);
   }
}

VECTORISED static void
run_nesting(agxsim_wave *wave, const agxsim_instr *instr)
{
   const uint32_t levels = (uint32_t)instr->immediate;
   agxsim_row holds = {0}, counters;
   if (instr->op != POP)
      compare(wave, instr, holds);
   agxsim_read(wave, (agxsim_operand){.file = FILE_REGISTER, .halves = 1}, counters);
   switch (instr->op) {
   case IF: count_levels(IF, levels, holds, counters); break;
   case ELSE: count_levels(ELSE, levels, holds, counters); break;
   case WHILE: count_levels(WHILE, levels, holds, counters); break;
   default: count_levels(POP, levels, holds, counters);
   }
   agxsim_discard_sources(wave);

   uint32_t exec = 0;
   FOR_LANES (lane) {
      wave->registers[0][lane] = (uint16_t)counters[lane];
      exec |= (uint32_t) !(uint16_t)counters[lane] << lane;
   }
   agxsim_set_exec(wave, exec & wave->launched);
}

static bool
decode_nesting(agxsim_decoder *d, bool is_float)
{
   static const char *const names[][4] = {{"if_icmp", "else_icmp", "while_icmp", "pop_exec"},
                                          {"if_fcmp", "else_fcmp", "while_fcmp", NULL}};
   agxsim_instr *instr = d->instr;
   instr->op = agxsim_take(d, 9, 2);
   if (!names[is_float][instr->op])
      return false;

   agxsim_begin(d, names[is_float][instr->op], run_nesting, 6);
   instr->unit = AGXSIM_CONTROL;
   instr->runs_without_lanes = true;
   instr->immediate = (int32_t)agxsim_take(d, 11, 2);
   agxsim_take(d, 6, 2);
   agxsim_register(d, 0, 1, 1);
   if (instr->op != POP) {
      instr->invert = agxsim_take(d, 8, 1);
      take_comparison(d, is_float, 13);
   }
   return true;
}

bool
agxsim_decode_compare(agxsim_decoder *d)
{
   bool is_float = !(d->bytes[0] & 0x10);
   switch (d->bytes[0] & 0x6f) {
   case 0x02:
      agxsim_begin_either(d, is_float ? "fcmpsel" : "icmpsel", run_select, 8, 15);
      agxsim_take_dst(d, 2);
      take_comparison(d, is_float, 61);
      agxsim_take_select_src(d, 2);
      agxsim_take_select_src(d, 3);
      return true;
   case 0x22:
      agxsim_begin(d, is_float ? "fcmp_ballot" : "icmp_ballot", run_ballot, 8);
      d->extension = 44;
      agxsim_take_dst(d, 2);
      take_comparison(d, is_float, 61);
      d->instr->invert = agxsim_take(d, 47, 1);
      d->instr->quad = !agxsim_take(d, 48, 1);
      return true;
   case 0x42: return decode_nesting(d, is_float);
   default: return false;
   }
}
