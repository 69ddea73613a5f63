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

static bool
compare_floats(unsigned condition, double a, double b)
{
   switch (condition) {
   case EQUAL: return a == b;
   case LESS: return a < b;
   case GREATER: return a > b;
   case GREATER_EQUAL: return a >= b;
   case LESS_EQUAL: return a <= b;
   case LESS_NAN_LOSES: return !isnan(a) && !(a >= b);
   default: return !isnan(a) && !(a <= b);
   }
}

/* The lanes, active or not, in which the condition holds. */
static uint32_t
compare(const agxsim_wave *wave, const agxsim_instr *instr)
{
   uint32_t holds = 0;
   if (instr->condition & FLOAT) {
      agxsim_float_row a, b;
      agxsim_read_float(wave, instr->src[0], a);
      agxsim_read_float(wave, instr->src[1], b);
      FOR_LANES (lane)
         holds |= (uint32_t)compare_floats(instr->condition - FLOAT, a[lane], b[lane]) << lane;
   } else {
      uint64_t a[LANES], b[LANES];
      unsigned relation = instr->condition % SIGNED;
      agxsim_read_wide(wave, instr->src[relation == GREATER], a);
      agxsim_read_wide(wave, instr->src[relation != GREATER], b);
      FOR_LANES (lane) {
         uint64_t difference = a[lane] - b[lane];
         holds |= (uint32_t)(relation == EQUAL ? !difference : difference >> 63) << lane;
      }
   }
   return instr->invert ? ~holds : holds;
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

static void
run_select(agxsim_wave *wave, const agxsim_instr *instr)
{
   uint32_t holds = compare(wave, instr);
   agxsim_row yes, no;
   agxsim_read(wave, instr->src[2], yes);
   agxsim_read(wave, instr->src[3], no);
   FOR_LANES (lane)
      yes[lane] = holds >> lane & 1 ? yes[lane] : no[lane];
   agxsim_write(wave, instr->dst, yes);
}

static void
run_ballot(agxsim_wave *wave, const agxsim_instr *instr)
{
   uint32_t holds = compare(wave, instr) & wave->exec;
   agxsim_row row;
   FOR_LANES (lane)
      row[lane] = instr->quad ? holds >> (lane & ~3u) & 0xf : holds;
   agxsim_write(wave, instr->dst, row);
}

static unsigned
next_counter(unsigned op, unsigned counter, unsigned levels, bool holds)
{
   switch (op) {
   case IF: return counter ? counter + levels : !holds;
   case ELSE: return !counter ? levels : counter == 1 ? !holds : counter;
   case WHILE: return counter >= levels ? counter : holds ? 0 : levels;
   default: return counter - MIN2(counter, levels);
   }
}

static void
run_nesting(agxsim_wave *wave, const agxsim_instr *instr)
{
   uint32_t holds = instr->op == POP ? 0 : compare(wave, instr), exec = 0;
   uint16_t counters[LANES];
   FOR_LANES (lane) {
      counters[lane] = (uint16_t)next_counter(instr->op, wave->registers[0][lane],
                                              (unsigned)instr->immediate, holds >> lane & 1);
      exec |= (uint32_t)!counters[lane] << lane;
   }
   agxsim_discard_sources(wave);
   memcpy(wave->registers[0], counters, sizeof(counters));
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
