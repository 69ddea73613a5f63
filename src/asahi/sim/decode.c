/* Fetches an instruction, hands it to its unit, and reads the operands that the units share. */
#include <inttypes.h>

#include "asahi/sim/wave.h"

/* As much as Mesa puts after a shader, for the GPU to read ahead. */
#define CODE_PADDING 16

enum {
   HINT_DISCARD = 3
};

uint32_t
agxsim_take(agxsim_decoder *d, unsigned low, unsigned width)
{
   uint32_t value = 0;
   for (unsigned i = 0, bit = low; i < width && bit < 8u * d->instr->length; i++, bit++) {
      value |= (uint32_t)(d->bytes[bit / 8] >> bit % 8 & 1) << i;
      d->taken[bit / 8] |= 1u << bit % 8;
   }
   return value;
}

uint32_t
agxsim_take_split(agxsim_decoder *d, unsigned low, unsigned width, unsigned high,
                  unsigned high_width)
{
   return agxsim_take(d, low, width) | agxsim_take(d, high, high_width) << width;
}

void
agxsim_expect(agxsim_decoder *d, unsigned low, unsigned width, uint32_t value)
{
   uint32_t found = agxsim_take(d, low, width);
   if (found != value) {
      agxsim_fault(d->wave, "has the unknown value %u in bits %u to %u", found, low,
                   low + width - 1);
   }
}

void
agxsim_begin(agxsim_decoder *d, const char *name, agxsim_kernel_fn *run, unsigned length)
{
   d->instr->name = name;
   d->instr->run = run;
   d->instr->length = (uint8_t)length;
   d->extension = 8 * length - 4;
   d->taken[0] = 0x3f;
}

void
agxsim_begin_either(agxsim_decoder *d, const char *name, agxsim_kernel_fn *run,
                    unsigned short_length, unsigned length_bit)
{
   agxsim_begin(d, name, run, short_length + 2);
   if (!agxsim_take(d, length_bit, 1))
      d->instr->length = (uint8_t)short_length;
}

void
agxsim_require_stage(agxsim_decoder *d, unsigned stages)
{
   if (d->wave->role != AGXSIM_MAIN || !(stages >> d->wave->group->launch->stage & 1))
      agxsim_fault(d->wave, "has no meaning in this kind of program");
}

agxsim_operand
agxsim_register(agxsim_decoder *d, unsigned half, unsigned halves, unsigned count)
{
   unsigned limit = d->wave->program->halves, end = half + halves * count;
   if (half % halves)
      agxsim_fault(d->wave, "has a %u-bit operand at " HALF_FORMAT, 16 * halves, HALF_NAME(half));
   if (end > limit) {
      agxsim_fault(d->wave, "uses " HALF_FORMAT ", but the program has %u register halves",
                   HALF_NAME(end - 1), limit);
   }
   for (unsigned i = half; i < end; i++)
      d->instr->touches[i / 64] |= UINT64_C(1) << i % 64;
   return (agxsim_operand){.value = (int32_t)half, .file = FILE_REGISTER, .halves = halves};
}

agxsim_operand
agxsim_uniform(agxsim_decoder *d, unsigned half, unsigned halves)
{
   unsigned limit = d->wave->role == AGXSIM_HELPER ? 0 : d->wave->group->launch->uniform_count;
   if (halves > 1 && half % 2)
      agxsim_fault(d->wave, "has a %u-bit operand at uniform half %u", 16 * halves, half);
   if (half + halves > limit)
      agxsim_fault(d->wave, "uses uniform half %u, but the program has %u", half + halves - 1,
                   limit);
   return (agxsim_operand){.value = (int32_t)half, .file = FILE_UNIFORM, .halves = halves};
}

static void
check_width(agxsim_decoder *d, unsigned halves, unsigned max_halves)
{
   if (halves > max_halves)
      agxsim_fault(d->wave, "cannot have a %u-bit operand there", 16 * halves);
}

/* Bit 7 asks to keep the result in the register cache, which changes no value. */
void
agxsim_take_dst(agxsim_decoder *d, unsigned max_halves)
{
   agxsim_take(d, 7, 1);
   unsigned half = agxsim_take_split(d, 9, 6, d->extension, 2);
   unsigned halves = agxsim_take(d, 8, 1) ? (half % 2 ? 4 : 2) : 1;
   check_width(d, halves, max_halves);
   d->instr->dst = agxsim_register(d, halves == 4 ? half - 1 : half, halves, 1);
}

static agxsim_operand
hinted_register(agxsim_decoder *d, unsigned half, unsigned halves, unsigned hint)
{
   if (!hint)
      agxsim_fault(d->wave, "has a register source with the unknown hint 0");
   agxsim_operand operand = agxsim_register(d, half, halves, 1);
   operand.discard = hint == HINT_DISCARD;
   d->instr->has_discard |= operand.discard;
   return operand;
}

static unsigned
source_position(unsigned index)
{
   return 16 + 12 * index;
}

static unsigned
take_source_value(agxsim_decoder *d, unsigned index)
{
   return agxsim_take_split(d, source_position(index), 6, d->extension - 2 - 2 * index, 2);
}

/* The half-precision formats leave out the last bit of the kind. */
agxsim_operand *
agxsim_take_src(agxsim_decoder *d, unsigned index, unsigned max_halves)
{
   unsigned value = take_source_value(d, index);
   unsigned kind = agxsim_take(d, source_position(index) + 6, max_halves == 1 ? 3 : 4);
   agxsim_operand *src = &d->instr->src[index];
   if (!kind)
      *src = (agxsim_operand){.value = (int32_t)value, .halves = 1};
   else if (kind >> 2 == 1)
      *src = agxsim_uniform(d, value | (kind & 1) << 8, kind & 2 ? 2 : 1);
   else
      *src = hinted_register(d, value, kind >> 2 == 3 ? 4 : kind >> 2 == 2 ? 2 : 1, kind & 3);
   check_width(d, src->halves, max_halves);
   return src;
}

void
agxsim_take_float_src(agxsim_decoder *d, unsigned index, unsigned max_halves)
{
   agxsim_operand *src = agxsim_take_src(d, index, max_halves);
   unsigned modifiers = agxsim_take(d, source_position(index) + (max_halves == 1 ? 9 : 10), 2);
   src->absolute = modifiers & 1;
   src->negate = modifiers >> 1;
}

/* What a selection chooses between has the size of its destination. */
void
agxsim_take_select_src(agxsim_decoder *d, unsigned index)
{
   unsigned value = take_source_value(d, index), halves = d->instr->dst.halves;
   unsigned kind = agxsim_take(d, source_position(index) + 6, 3);
   agxsim_operand *src = &d->instr->src[index];
   if (kind < 4)
      *src = hinted_register(d, value, halves, kind);
   else if (kind == 4)
      *src = (agxsim_operand){.value = (int32_t)value, .halves = 1};
   else if (kind == 5)
      agxsim_fault(d->wave, "has a source of the unknown kind 5");
   else
      *src = agxsim_uniform(d, value | (kind & 1) << 8, halves);
}

static void
fetch(agxsim_decoder *d)
{
   for (unsigned i = 0; i < AGXSIM_MAX_LENGTH; i += 2)
      memcpy(&d->bytes[i], agxsim_memory(d->wave, d->instr->pc + i, 2, SIM_READ), 2);
}

void
agxsim_decode(agxsim_wave *wave, agxsim_instr *instr)
{
   agxsim_decoder d = {.wave = wave, .instr = instr};
   if (instr->pc % 2)
      agxsim_fault(wave, "is at an odd address");
   fetch(&d);
   instr->length = AGXSIM_MAX_LENGTH;
   if (!agxsim_decode_integer(&d) && !agxsim_decode_float(&d) && !agxsim_decode_compare(&d) &&
       !agxsim_decode_lanes(&d) && !agxsim_decode_memory(&d) && !agxsim_decode_stack(&d) &&
       !agxsim_decode_texture(&d) && !agxsim_decode_tile(&d) && !agxsim_decode_vertex(&d) &&
       !agxsim_decode_fragment(&d) && !agxsim_decode_control(&d))
      agxsim_fault(wave, "has the unknown opcode 0x%02x", d.bytes[0]);

   for (unsigned i = 0; i < instr->length; i++) {
      unsigned unknown = d.bytes[i] & ~d.taken[i];
      if (unknown)
         agxsim_fault(wave, "sets bit %u, which has no known meaning", 8 * i + util_log2(unknown));
   }
   const char *why;
   uint64_t ahead = instr->pc + instr->length + CODE_PADDING - 1;
   if (!sim_vm_find(wave->group->submission->vm, ahead, SIM_READ, &why))
      agxsim_fault(wave, "lacks padding: 0x%" PRIx64 " %s", ahead, why);
   if (wave->role != AGXSIM_MAIN)
      instr->unit = wave->role == AGXSIM_HELPER ? AGXSIM_IN_HELPER : AGXSIM_IN_PRESHADER;
}
