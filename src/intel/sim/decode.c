/* Decodes native instructions. Bit numbers count through all 128 bits. */
#include "intel/sim/instruction.h"

#define ANY (TAKES_INTEGERS | TAKES_FLOATS)
#define LOGIC (TAKES_INTEGERS | IS_LOGIC)
#define BIT_FIELD (TAKES_INTEGERS | TAKES_DWORDS | NO_MODIFIERS)
#define ADDRESS_PER_ROW 15

static const eu_opcode_info opcodes[128] = {
   [OP_SYNC] = {"sync", INTELSIM_SYNC, 0, 0},
   [OP_NOP] = {"nop", INTELSIM_CONTROL, 0, 0},
   [OP_JMPI] = {"jmpi", INTELSIM_CONTROL, 0, 0},
   [OP_IF] = {"if", INTELSIM_CONTROL, 0, 0},
   [OP_ELSE] = {"else", INTELSIM_CONTROL, 0, 0},
   [OP_ENDIF] = {"endif", INTELSIM_CONTROL, 0, 0},
   [OP_WHILE] = {"while", INTELSIM_CONTROL, 0, 0},
   [OP_BREAK] = {"break", INTELSIM_CONTROL, 0, 0},
   [OP_CONT] = {"cont", INTELSIM_CONTROL, 0, 0},
   [OP_HALT] = {"halt", INTELSIM_CONTROL, 0, 0},
   [OP_GOTO] = {"goto", INTELSIM_CONTROL, 0, 0},
   [OP_JOIN] = {"join", INTELSIM_CONTROL, 0, 0},
   [OP_SEND] = {"send", INTELSIM_SEND, 0, 0},
   [OP_SENDC] = {"sendc", INTELSIM_SEND, 0, 0},
   [OP_MATH] = {"math", INTELSIM_MATH, 1, ANY},
   [OP_ADD] = {"add", INTELSIM_ALU, 2, ANY},
   [OP_MUL] = {"mul", INTELSIM_ALU, 2, ANY},
   [OP_AVG] = {"avg", INTELSIM_ALU, 2, TAKES_INTEGERS},
   [OP_FRC] = {"frc", INTELSIM_ALU, 1, TAKES_FLOATS},
   [OP_RNDU] = {"rndu", INTELSIM_ALU, 1, TAKES_FLOATS},
   [OP_RNDD] = {"rndd", INTELSIM_ALU, 1, TAKES_FLOATS},
   [OP_RNDE] = {"rnde", INTELSIM_ALU, 1, TAKES_FLOATS},
   [OP_RNDZ] = {"rndz", INTELSIM_ALU, 1, TAKES_FLOATS},
   [OP_MAC] = {"mac", INTELSIM_ALU, 2, ANY},
   [OP_MACH] = {"mach", INTELSIM_ALU, 2, TAKES_INTEGERS | TAKES_DWORDS},
   [OP_LZD] = {"lzd", INTELSIM_ALU, 1, TAKES_INTEGERS},
   [OP_FBH] = {"fbh", INTELSIM_ALU, 1, BIT_FIELD},
   [OP_FBL] = {"fbl", INTELSIM_ALU, 1, BIT_FIELD},
   [OP_CBIT] = {"cbit", INTELSIM_ALU, 1, TAKES_INTEGERS | NO_MODIFIERS},
   [OP_ADDC] = {"addc", INTELSIM_ALU, 2, BIT_FIELD},
   [OP_SUBB] = {"subb", INTELSIM_ALU, 2, BIT_FIELD},
   [OP_ADD3] = {"add3", INTELSIM_ALU, 3, TAKES_INTEGERS | NEEDS_DG2},
   [OP_DP4A] = {"dp4a", INTELSIM_ALU, 3, TAKES_INTEGERS | NO_MODIFIERS},
   [OP_MAD] = {"mad", INTELSIM_ALU, 3, ANY},
   [OP_MOV] = {"mov", INTELSIM_ALU, 1, ANY},
   [OP_SEL] = {"sel", INTELSIM_ALU, 2, ANY},
   [OP_NOT] = {"not", INTELSIM_ALU, 1, LOGIC},
   [OP_AND] = {"and", INTELSIM_ALU, 2, LOGIC},
   [OP_OR] = {"or", INTELSIM_ALU, 2, LOGIC},
   [OP_XOR] = {"xor", INTELSIM_ALU, 2, LOGIC},
   [OP_SHR] = {"shr", INTELSIM_ALU, 2, TAKES_INTEGERS},
   [OP_SHL] = {"shl", INTELSIM_ALU, 2, TAKES_INTEGERS},
   [OP_BFN] = {"bfn", INTELSIM_ALU, 3, TAKES_INTEGERS | NEEDS_DG2},
   [OP_ASR] = {"asr", INTELSIM_ALU, 2, TAKES_INTEGERS},
   [OP_ROR] = {"ror", INTELSIM_ALU, 2, TAKES_INTEGERS | NO_MODIFIERS},
   [OP_ROL] = {"rol", INTELSIM_ALU, 2, TAKES_INTEGERS | NO_MODIFIERS},
   [OP_CMP] = {"cmp", INTELSIM_ALU, 2, ANY},
   [OP_CSEL] = {"csel", INTELSIM_ALU, 3, ANY},
   [OP_BFREV] = {"bfrev", INTELSIM_ALU, 1, BIT_FIELD},
   [OP_BFE] = {"bfe", INTELSIM_ALU, 3, TAKES_INTEGERS | NO_MODIFIERS},
   [OP_BFI1] = {"bfi1", INTELSIM_ALU, 2, TAKES_INTEGERS | NO_MODIFIERS},
   [OP_BFI2] = {"bfi2", INTELSIM_ALU, 3, TAKES_INTEGERS | NO_MODIFIERS},
};

typedef struct decoder {
   eu_bits bits;
   eu_instr *instr;
   bool dg2;
   const char *error;
} decoder;

static uint32_t
field(const decoder *d, unsigned high, unsigned low)
{
   uint64_t half = low < 64 ? d->bits.low : d->bits.high;
   return (uint32_t)(half >> low % 64 & util_mask(high - low + 1));
}

static bool
bit(const decoder *d, unsigned position)
{
   return field(d, position, position);
}

static uint8_t
stride(unsigned code)
{
   return (uint8_t)(1u << code >> 1);
}

/* The 14 bits from `at` hold the file, the byte within the register, and the register. */
static void
decode_direct(decoder *d, eu_operand *operand, unsigned at)
{
   unsigned number = field(d, at + 13, at + 6), byte = field(d, at + 5, at + 1);
   operand->file = FILE_REGISTER;
   if (bit(d, at)) {
      if (number >= GRF_COUNT)
         d->error = "names a register above r127";
   } else if (number < 0x10) {
      operand->file = FILE_NULL;
   } else if (number >= 0x20 && number < 0x20 + ACCUMULATORS) {
      operand->file = FILE_ACCUMULATOR;
      number -= 0x20;
   } else {
      switch (number) {
      case 0x10: number = REG_ADDRESS; break;
      case 0x30:
      case 0x31: number = REG_FLAG + number - 0x30; break;
      case 0x40: number = REG_CHANNEL_ENABLE; break;
      case 0x70: number = REG_STATE; break;
      case 0x80: number = REG_CONTROL; break;
      case 0xc0: number = REG_TIMESTAMP; break;
      default: d->error = "names an architecture register that is not simulated";
      }
      d->instr->reads_special |= number == REG_CHANNEL_ENABLE || number == REG_TIMESTAMP;
   }
   operand->offset = (int32_t)(number * REG_SIZE + byte);
}

static void
decode_register(decoder *d, eu_operand *operand, unsigned at, bool indirect)
{
   if (!indirect) {
      decode_direct(d, operand, at);
      return;
   }
   operand->file = FILE_INDIRECT;
   operand->offset = (int32_t)util_sign_extend(field(d, at + 9, at), 10);
   operand->address = (uint8_t)field(d, at + 13, at + 10);
}

static void
set_linear_region(eu_operand *operand, unsigned step)
{
   operand->vertical = (uint8_t)step;
   operand->width = 1;
}

/* The codes of byte types stand for packed vectors. */
static void
set_immediate(eu_operand *operand, uint32_t value)
{
   bool is_vector = type_size(operand->type) == 1;
   operand->file = is_vector ? FILE_VECTOR : FILE_IMMEDIATE;
   if (is_vector)
      operand->type = type_is_float(operand->type) ? TYPE_F : operand->type | TYPE_UW;
   operand->immediate = value;
   operand->negate = operand->absolute = false;
   set_linear_region(operand, 0);
}

static void
decode_source(decoder *d, unsigned index)
{
   eu_operand *src = &d->instr->src[index];
   unsigned at = index ? 96 : 64, modifiers = index ? 120 : 44;
   src->type = index ? field(d, 91, 88) : field(d, 43, 40);
   if (bit(d, 46 + index)) {
      if (index + 1 != d->instr->sources)
         d->error = "only the last source may be an immediate";
      set_immediate(src, field(d, 127, 96));
      return;
   }

   decode_register(d, src, at + 2, bit(d, at + 16));
   src->absolute = bit(d, modifiers);
   src->negate = bit(d, modifiers + 1);
   src->horizontal = stride(field(d, at + 1, at));
   unsigned width = field(d, at + 19, at + 17), vertical = field(d, at + 23, at + 20);
   src->address_per_row = vertical == ADDRESS_PER_ROW && src->file == FILE_INDIRECT;
   if (width > 4 || (vertical > 6 && !src->address_per_row))
      d->error = "has a reserved region";
   src->width = (uint8_t)(1u << width);
   src->vertical = src->address_per_row ? 0 : stride(vertical);
}

static void
decode_basic(decoder *d)
{
   eu_instr *instr = d->instr;
   if (instr->opcode == OP_MATH) {
      instr->function = (uint8_t)field(d, 95, 92);
      instr->sources = instr->function > MATH_COS ? 2 : 1;
   } else {
      instr->condition = field(d, 95, 92);
   }
   instr->dst.type = field(d, 39, 36);
   decode_register(d, &instr->dst, 50, bit(d, 35));
   set_linear_region(&instr->dst, stride(field(d, 49, 48)));
   for (unsigned i = 0; i < instr->sources; i++)
      decode_source(d, i);
}

/* The width is implied, and the last source has only one stride. */
static void
decode_ternary_region(const decoder *d, eu_operand *src, unsigned index, unsigned at)
{
   static const uint8_t verticals[] = {0, 1, 4, 8};
   unsigned horizontal = stride(field(d, at + 1, at));
   unsigned code = index ? bit(d, 91) * 2u + bit(d, 83) : bit(d, 43) * 2u + bit(d, 35);
   if (index == 2 || horizontal) {
      set_linear_region(src, horizontal);
   } else {
      src->vertical = verticals[code];
      src->width = MAX2(src->vertical, 1);
   }
}

static void
decode_ternary(decoder *d)
{
   static const struct {
      uint8_t operand, type, modifiers, immediate;
   } places[] = {{64, 40, 44, 46}, {96, 88, 86, 0}, {112, 80, 84, 47}};
   static const eu_condition bfn_conditions[] = {COND_NONE, COND_EQ, COND_GT, COND_LT};

   eu_instr *instr = d->instr;
   bool is_bfn = instr->opcode == OP_BFN;
   unsigned float_bit = bit(d, 39) ? 8 : 0;
   instr->condition = is_bfn ? bfn_conditions[field(d, 45, 44)] : field(d, 95, 92);
   instr->function = (uint8_t)(field(d, 95, 92) << 4 | field(d, 87, 84));
   instr->dst.type = field(d, 38, 36) | float_bit;
   decode_direct(d, &instr->dst, 50);
   set_linear_region(&instr->dst, 1u + bit(d, 48));

   for (unsigned i = 0; i < 3; i++) {
      eu_operand *src = &instr->src[i];
      unsigned at = places[i].operand;
      src->type = field(d, places[i].type + 2u, places[i].type) | float_bit;
      if (places[i].immediate && bit(d, places[i].immediate)) {
         if (type_size(src->type) != 2)
            d->error = "an immediate of a three-source instruction must have 16 bits";
         set_immediate(src, field(d, at + 15, at));
         continue;
      }
      decode_direct(d, src, at + 2);
      decode_ternary_region(d, src, i, at);
      src->absolute = !is_bfn && bit(d, places[i].modifiers);
      src->negate = !is_bfn && bit(d, places[i].modifiers + 1u);
   }
}

static void
decode_payload(decoder *d, eu_operand *operand, unsigned at)
{
   unsigned number = field(d, at + 13, at + 6);
   if (!bit(d, at) && number)
      d->error = "an operand is neither a general register nor null";
   operand->file = bit(d, at) ? FILE_REGISTER : FILE_NULL;
   operand->offset = (int32_t)(number * REG_SIZE);
}

static void
decode_send(decoder *d)
{
   eu_instr *instr = d->instr;
   decode_payload(d, &instr->dst, 50);
   decode_payload(d, &instr->src[0], 66);
   decode_payload(d, &instr->src[1], 98);
   instr->function = (uint8_t)field(d, 95, 92);
   instr->ends_thread = bit(d, 34);
   instr->descriptor_in_a0 = bit(d, 48);
   instr->extended_in_a0 = bit(d, 49);
   instr->extended_is_offset = d->dg2 && instr->extended_in_a0 && bit(d, 39);
   instr->extended_dword = (uint8_t)field(d, 42, 40);
   instr->descriptor = field(d, 123, 122) << 30 | field(d, 71, 67) << 25 | field(d, 55, 51) << 20 |
                       field(d, 121, 113) << 11 | field(d, 91, 81);
   instr->extended = field(d, 127, 124) << 28 | field(d, 97, 96) << 26 | field(d, 65, 64) << 24 |
                     field(d, 47, 35) << 11 | field(d, 103, 99) << 6;
}

static void
decode_control(decoder *d)
{
   eu_instr *instr = d->instr;
   instr->jip = (int32_t)field(d, 127, 96);
   instr->uip = (int32_t)field(d, 95, 64);
   if (instr->opcode != OP_NOP && !bit(d, 46))
      d->error = "jumps through a register, which is not simulated";
   if (instr->opcode != OP_NOP && instr->opcode != OP_GOTO && bit(d, 33))
      d->error = "branch control is not simulated";
}

static void
lay_out(eu_operand *operand, unsigned channels)
{
   unsigned size = type_size(operand->type), start = (unsigned)operand->offset % REG_SIZE;
   bool tracked = operand->file == FILE_REGISTER && operand->offset < GRF_COUNT * REG_SIZE;
   operand->footprint.reg = tracked ? (unsigned)operand->offset / REG_SIZE : 0;
   for (unsigned i = 0; i < channels; i++) {
      unsigned row = i / operand->width, column = i % operand->width;
      unsigned distance = (row * operand->vertical + column * operand->horizontal) * size;
      operand->elements[i] = (uint8_t)MIN2(distance, UINT8_MAX);
      if (tracked && start + distance < 2 * REG_SIZE)
         operand->footprint.bytes |= util_mask(size) << (start + distance);
   }
}

static bool
repeats(const eu_operand *src, const eu_operand *dst)
{
   return src->file == dst->file && src->offset == dst->offset && src->type == dst->type &&
          !src->negate && !src->absolute && !memcmp(src->elements, dst->elements, CHANNELS);
}

/* IGC pads branches on tgl with a csel that cannot change its register, and never waits for it. */
static void
exempt_padding(eu_instr *instr)
{
   if (instr->opcode == OP_CSEL && !instr->saturate && repeats(&instr->src[0], &instr->dst) &&
       repeats(&instr->src[1], &instr->dst))
      instr->dst.footprint.bytes = 0;
}

static eu_footprint
add_use(eu_registers *set, eu_footprint footprint)
{
   unsigned count = (footprint.bytes != 0) + (footprint.bytes >> REG_SIZE != 0);
   for (unsigned reg = footprint.reg; reg < MIN2(footprint.reg + count, GRF_COUNT); reg++)
      set->words[reg / 64] |= UINT64_C(1) << reg % 64;
   return footprint;
}

static void
decode_arithmetic(decoder *d)
{
   eu_instr *instr = d->instr;
   instr->saturate = bit(d, 34);
   instr->writes_accumulator = bit(d, 33);
   if (instr->sources == 3)
      decode_ternary(d);
   else
      decode_basic(d);
   if (d->error)
      return;

   lay_out(&instr->dst, instr->size);
   for (unsigned i = 0; i < instr->sources; i++)
      lay_out(&instr->src[i], instr->size);
   exempt_padding(instr);
   instr->uses.dst = add_use(&instr->uses.writes, instr->dst.footprint);
   for (unsigned i = 0; i < instr->sources; i++)
      instr->uses.src[i] = add_use(&instr->uses.reads, instr->src[i].footprint);
   instr->on_floats = type_is_float(instr->src[0].type);
   d->error = intelsim_check_operands(instr, d->dg2);
   intelsim_prepare_packed(instr);
}

/* On dg2 the destination decides where an instruction runs, but its sources decide which pipe a
 * bare distance counts in.
 */
static void
decode_annotation(decoder *d)
{
   eu_instr *instr = d->instr;
   intelsim_unit unit = instr->info->unit;
   bool out_of_order = unit == INTELSIM_SEND || unit == INTELSIM_MATH;
   if (out_of_order || unit == INTELSIM_SYNC)
      instr->pipe = PIPE_NONE;
   else
      instr->pipe = !d->dg2 || type_is_float(instr->dst.type) ? PIPE_FLOAT : PIPE_INTEGER;

   const uint8_t all = 1 << PIPE_FLOAT | 1 << PIPE_INTEGER;
   uint8_t code = (uint8_t)field(d, 15, 8), token = code & 15, distance = code & 7;
   uint8_t inferred = instr->on_floats ? 1 << PIPE_FLOAT : 1 << PIPE_INTEGER;
   if (!d->dg2 || unit == INTELSIM_SEND)
      inferred = all;

   eu_annotation *a = &instr->annotation;
   if (code & 0x80)
      *a =
         (eu_annotation){code >> 4 & 7, inferred, token, out_of_order ? TOKEN_SET : TOKEN_WAIT_DST};
   else if (code >> 4 == 2)
      *a = (eu_annotation){.token = token, .use = TOKEN_WAIT_DST};
   else if (code >> 4 == 3)
      *a = (eu_annotation){.token = token, .use = TOKEN_WAIT_SRC};
   else if (code >> 4 == 4 && out_of_order)
      *a = (eu_annotation){.token = token, .use = TOKEN_SET};
   else if (code < 8)
      *a = (eu_annotation){.distance = distance, .pipes = inferred};
   else if (d->dg2 && code < 0x20)
      *a = (eu_annotation){.distance = distance, .pipes = code < 0x10 ? all : 1 << (code >> 3 & 1)};
   else if (!d->dg2 || code >> 3 != 0xa) /* the long pipe, which nothing here runs in */
      d->error = "has a reserved scoreboard annotation";
}

static void
decode_header(decoder *d)
{
   eu_instr *instr = d->instr;
   instr->size = (uint8_t)(1u << field(d, 18, 16));
   instr->first_channel = (uint8_t)(4 * field(d, 21, 19));
   instr->flag = (uint8_t)field(d, 23, 22);
   instr->predicate = (uint8_t)field(d, 27, 24);
   instr->invert_predicate = bit(d, 28);
   instr->no_mask = bit(d, 31);
   instr->sources = instr->info->sources;
   if (instr->size > CHANNELS || instr->first_channel % instr->size)
      d->error = "has a channel offset that is not a multiple of its execution size";
   if (instr->predicate > 13)
      d->error = "has a reserved predicate";
   if ((instr->info->flags & NEEDS_DG2) && !d->dg2)
      d->error = "does not exist on this GPU";
}

const char *
intelsim_decode(eu_instr *instr, bool dg2)
{
   decoder d = {.instr = instr, .dg2 = dg2};
   memcpy(&d.bits, instr->bytes, sizeof(d.bits));
   instr->opcode = field(&d, 6, 0);
   instr->info = &opcodes[instr->opcode];
   instr->length = intelsim_is_compacted(d.bits.low) ? 8 : 16;
   if (!instr->info->name)
      return "has an unknown opcode";
   if (instr->length == 8)
      d.bits = intelsim_expand(d.bits.low, instr->info->sources == 3, dg2);

   decode_header(&d);
   if (d.error)
      return d.error;
   switch (instr->info->unit) {
   case INTELSIM_SEND: decode_send(&d); break;
   case INTELSIM_CONTROL: decode_control(&d); break;
   case INTELSIM_SYNC:
      instr->function = (uint8_t)field(&d, 95, 92);
      instr->src[0].immediate = bit(&d, 46) ? field(&d, 127, 96) : UINT32_MAX;
      break;
   default: decode_arithmetic(&d);
   }
   decode_annotation(&d);

   bool uses_flag = instr->predicate || (instr->condition && instr->opcode != OP_SEL);
   if (uses_flag && instr->flag % 2 * 16 + instr->first_channel + instr->size > CHANNELS)
      return "runs past the end of its flag register";
   return d.error;
}
