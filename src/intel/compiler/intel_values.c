/* Where NIR values are. Negation, extension and the extraction of a byte or a word emit nothing:
 * they are kept in the operand, and become a `mov` only for a user that cannot apply them.
 */
#include "intel/compiler/intel_select_ops.h"

static bool
has_modifiers(intel_arg x)
{
   return x.reg.negate || x.reg.abs;
}

static bool
is_signed(intel_type type)
{
   return type == INTEL_TYPE_B || type == INTEL_TYPE_W || type == INTEL_TYPE_D;
}

intel_arg
intel_negate(intel_arg x)
{
   unsigned bits = 8 * intel_type_size(x.reg.type);
   if (!intel_is_constant(x))
      x.reg.negate ^= 1;
   else if (intel_type_is_float(x.reg.type))
      x.reg.value ^= 1u << (bits - 1);
   else
      x.reg.value = -x.reg.value & (uint32_t)util_mask(bits);
   return x;
}

/* There are no byte immediates. */
static intel_arg
make_constant(uint32_t bits, intel_type type)
{
   if (type == INTEL_TYPE_UB)
      return intel_constant(bits & 0xff, INTEL_TYPE_UW);
   if (type == INTEL_TYPE_B)
      return intel_constant((uint16_t)util_sign_extend(bits, 8), INTEL_TYPE_W);
   return intel_constant(intel_type_size(type) == 2 ? bits & 0xffff : bits, type);
}

static intel_arg
make_plain(intel_program *p, intel_arg x)
{
   intel_type type = x.reg.type;
   if (!has_modifiers(x) && intel_type_is_float(type))
      x.reg.type &= 3;
   if (!intel_type_is_float(x.reg.type))
      type = INTEL_TYPE_D;
   return intel_alu1(p, INTEL_OP_MOV, type, x);
}

static intel_arg
resolve(intel_selector *s, nir_value value, unsigned word)
{
   intel_program *p = s->program;
   intel_value *entry = &s->values[value.id];
   bool has_room = intel_nir(s, value)->bit_size < 64;
   if (has_room && !intel_is_null(entry->words[1].reg) && p->scope_is_open.data[entry->scope])
      return entry->words[1];

   intel_arg x = make_plain(p, entry->words[word]);
   if (!intel_is_in_lanes(x) && p->avoids_uniforms)
      return x;
   if (entry->scope == p->scope && (!has_room || intel_is_null(entry->words[1].reg))) {
      entry->words[word] = x;
   } else if (has_room) {
      entry->words[1] = x;
      entry->scope = p->scope;
   }
   return x;
}

static intel_arg
get(intel_selector *s, nir_value value, unsigned word, intel_type type, unsigned accepts)
{
   const nir_instr *instr = intel_nir(s, value);
   if (instr->op == NIR_OP_CONST)
      return make_constant(instr->bit_size == 1 ? -instr->src[0].id : instr->src[word].id, type);
   if (instr->op == NIR_OP_UNDEF)
      return make_constant(0, type);

   intel_arg x = s->values[value.id].words[word];
   if (intel_is_constant(x))
      return make_constant(x.reg.value, type);

   unsigned size = intel_type_size(x.reg.type);
   bool is_narrow = instr->bit_size == 8 || instr->bit_size == 16;
   if (has_modifiers(x)) {
      if ((accepts & INTEL_ACCEPTS_MODIFIERS) && x.reg.type == type)
         return x;
   } else if (size < (is_narrow ? instr->bit_size / 8u : 4)) {
      if (accepts &
          (is_signed(x.reg.type) ? INTEL_ACCEPTS_SIGN_EXTENSION : INTEL_ACCEPTS_ZERO_EXTENSION))
         return x;
   } else if (x.reg.value % intel_type_size(type) == 0 &&
              (intel_is_scalar(x) || x.reg.vstride * size >= intel_type_size(type))) {
      x = intel_retype(x, type);
      if (!intel_type_is_float(type) || !intel_is_misplaced_float(s->program, x))
         return x;
   }
   return intel_retype(resolve(s, value, word), type);
}

intel_arg
intel_get_source(intel_selector *s, nir_value value, intel_type type, unsigned accepts)
{
   return get(s, value, 0, type, accepts);
}

intel_arg
intel_get(intel_selector *s, nir_value value, intel_type type)
{
   return get(s, value, 0, type, 0);
}

intel_arg
intel_get_word(intel_selector *s, nir_value value, unsigned word)
{
   return get(s, value, word, INTEL_TYPE_UD, 0);
}

void
intel_define_word(intel_selector *s, nir_value value, unsigned word, intel_arg x)
{
   intel_program *p = s->program;
   if (intel_is_constant(x) && x.reg.type == INTEL_TYPE_W)
      x = intel_ud((uint32_t)util_sign_extend(x.reg.value, 16));

   bool is_uniform = x.temp.kind == MIR_OPERAND_TEMP && x.temp.file == INTEL_FILE_UNIFORM;
   bool has_rows = x.reg.file == INTEL_REG_GRF && x.reg.width > 1;
   if (unlikely((is_uniform && p->avoids_uniforms) || has_rows)) {
      intel_arg lanes =
         intel_new_value(p, true, intel_type_is_float(x.reg.type) ? x.reg.type : INTEL_TYPE_D);
      intel_emit(p, &(intel_instr){.op = INTEL_OP_MOV}, lanes, &x, 1);
      x = lanes;
   }
   if (intel_nir(s, value)->bit_size < 64)
      s->values[value.id].words[1] = (intel_arg){0};
   s->values[value.id].words[word] = x;
   s->values[value.id].scope = p->scope;
}

/* Sources of 64 bits are cut to their low word. */
static intel_arg
extend(intel_selector *s, nir_value value, bool is_signed_source)
{
   unsigned bits = intel_nir(s, value)->bit_size;
   if (bits < 32)
      return intel_get(s, value,
                       is_signed_source ? intel_signed_type(bits) : intel_unsigned_type(bits));
   return intel_get_source(s, value, INTEL_TYPE_D, INTEL_ACCEPTS_EXTENSION);
}

static intel_arg
high_half(intel_selector *s, nir_value value)
{
   unsigned bits = intel_nir(s, value)->bit_size;
   if (bits == 64)
      return get(s, value, 1, INTEL_TYPE_D, INTEL_ACCEPTS_EXTENSION);

   intel_arg x = intel_get(s, value, intel_unsigned_type(bits));
   if (intel_is_constant(x))
      return intel_ud(x.reg.value >> bits / 2);
   return intel_element(x, intel_unsigned_type(bits / 2), 1);
}

void
intel_select_resize(intel_selector *s, const nir_instr *instr)
{
   if (instr->op == NIR_OP_UNPACK_HIGH) {
      intel_define(s, s->current, high_half(s, instr->src[0]));
      return;
   }

   assert(instr->op == NIR_OP_U2U || instr->bit_size < 64);
   intel_define(s, s->current, extend(s, instr->src[0], instr->op == NIR_OP_I2I));
   if (instr->bit_size == 64)
      intel_define_word(s, s->current, 1, intel_ud(0));
}

void
intel_select_pack(intel_selector *s, const nir_instr *instr)
{
   intel_program *p = s->program;
   if (instr->bit_size == 64) {
      for (unsigned word = 0; word < 2; word++)
         intel_define_word(s, s->current, word, extend(s, instr->src[word], false));
      return;
   }

   intel_type half = intel_unsigned_type(instr->bit_size / 2);
   intel_arg low = intel_get(s, instr->src[0], half);
   intel_arg high = intel_get(s, instr->src[1], half);
   if (half == INTEL_TYPE_UB) /* only a byte can be moved to an odd one */
      high = intel_retype(intel_in_register(p, high), half);
   bool in_lanes = !intel_is_scalar(low) || !intel_is_scalar(high);
   mir_operand whole =
      in_lanes ? intel_collect(p, &low, 1) : intel_alu1(p, INTEL_OP_MOV, INTEL_TYPE_UD, low).temp;
   whole = intel_emit_update(p, &(intel_instr){.op = INTEL_OP_MOV},
                             intel_element(intel_unit(whole, 0, INTEL_TYPE_UD), half, 1), &high, 1);
   intel_define(s, s->current, intel_unit(whole, 0, INTEL_TYPE_UD));
}
