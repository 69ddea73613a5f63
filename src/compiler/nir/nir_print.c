/* Writes NIR as text. nir_text.h describes the syntax. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "compiler/nir/nir_syntax.h"
#include "compiler/nir/nir_text.h"
#include "util/half.h"

/* Deeper code is not indented further, which keeps the text's size linear. */
#define MAX_INDENT 32

/* Gives out numbers in the order of first use. */
typedef struct numbering {
   uint32_t *numbers; /* plus one */
   uint32_t *next;
} numbering;

typedef struct printer {
   const nir_shader *shader;
   const nir_instr *instrs;
   const uint32_t *uses; /* or NULL */
   util_text *out;
   numbering values, blocks, regs, vars;
   const char *separator; /* before the next operand */
   unsigned depth;
} printer;

static numbering
create_numbering(util_arena *arena, uint32_t count)
{
   uint32_t *numbers = util_znew(arena, uint32_t, count + 1);
   return (numbering){numbers, numbers + count};
}

static uint32_t
number_of(numbering names, uint32_t id)
{
   if (!names.numbers[id])
      names.numbers[id] = ++*names.next;
   return names.numbers[id] - 1;
}

static bool
is_shown(const printer *p, uint32_t position)
{
   return p->instrs[position].op != NIR_OP_NOP && (!p->uses || p->uses[position]);
}

static void
begin_operand(printer *p)
{
   util_text_append(p->out, p->separator);
   p->separator = ", ";
}

static void
print_integer(util_text *out, uint64_t value, unsigned bits)
{
   int64_t number = util_sign_extend(value, bits);
   if (value <= 4096)
      util_text_printf(out, "%" PRIu64, value);
   else if (number < 0 && number >= -4096)
      util_text_printf(out, "%" PRId64, number);
   else
      util_text_printf(out, "0x%" PRIx64, value);
}

/* With the fewest digits that read back the same. */
static void
print_float(util_text *out, uint64_t value, unsigned bits)
{
   double number =
      bits == 16 ? util_half_to_float((uint16_t)value) : util_bits_float((uint32_t)value);
   if (!isfinite(number)) {
      util_text_printf(out, "0x%" PRIx64, value);
      return;
   }

   char digits[32];
   for (int precision = 6; precision <= 9; precision++) {
      (void)snprintf(digits, sizeof(digits), "%.*g", precision, number);
      if (bits == 16 || util_float_bits((float)strtod(digits, NULL)) == value)
         break;
   }
   util_text_printf(out, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
}

static bool
reads_float(const nir_instr *instr, unsigned src)
{
   return nir_op_has(instr->op, NIR_PROP_FLOAT) && instr->op != NIR_OP_I2F &&
          instr->op != NIR_OP_U2F && !(instr->op == NIR_OP_FLDEXP && src == 1);
}

static void
print_source(printer *p, const nir_instr *instr, unsigned src)
{
   nir_value value = nir_srcs(p->shader, instr)[src];
   const nir_instr *def = &p->instrs[value.id];
   if (nir_is_none(value)) {
      util_text_append(p->out, "_");
   } else if (def->op != NIR_OP_CONST && def->op != NIR_OP_UNDEF) {
      util_text_printf(p->out, "%%%u", number_of(p->values, value.id));
   } else if (def->op == NIR_OP_CONST && def->bit_size == 1) {
      util_text_append(p->out, nir_const_bits(def) ? "true" : "false");
   } else {
      if (def->op == NIR_OP_UNDEF)
         util_text_append(p->out, "undef");
      else if (reads_float(instr, src))
         print_float(p->out, nir_const_bits(def), def->bit_size);
      else
         print_integer(p->out, nir_const_bits(def), def->bit_size);
      if (def->bit_size != nir_syntax_const_size(instr, src))
         util_text_printf(p->out, ":%u", def->bit_size);
   }
}

static void
print_resource(printer *p, const nir_resource_info *resource)
{
   util_text_printf(p->out, " %s set=%u binding=%u", nir_syntax_descriptor_types[resource->type],
                    resource->set, resource->binding);
   if (resource->count != 1)
      util_text_printf(p->out, " count=%u", resource->count);
}

static void
print_attributes(printer *p, const nir_instr *instr)
{
   const uint32_t fields[NIR_FIELD_COUNT] = {instr->flags, instr->aux, instr->imm};
   uint32_t rest[NIR_FIELD_COUNT] = {instr->flags, instr->aux, instr->imm};
   for (const nir_syntax_word *word = nir_syntax_words; word->name; word++) {
      if ((fields[word->field] & word->mask) == word->value && word->applies(instr->op)) {
         util_text_printf(p->out, " %s", word->name);
         rest[word->field] &= ~word->mask;
      }
   }

   bool is_link = nir_op_has(instr->op, NIR_PROP_CONTROL) || instr->op == NIR_OP_PHI;
   if (instr->op == NIR_OP_RESOURCE) {
      print_resource(p, &p->shader->resources.data[instr->imm]);
   } else if (rest[NIR_FIELD_IMM] && !is_link && !nir_syntax_imm_is_operand(instr->op)) {
      util_text_printf(p->out, " %s=", nir_syntax_imm_is(instr->op, "offset") ? "offset" : "imm");
      print_integer(p->out, rest[NIR_FIELD_IMM], 32);
   }

   if (rest[NIR_FIELD_AUX]) {
      const char *name = nir_syntax_aux_name(instr->op);
      util_text_printf(p->out, " %s=%" PRIu64, name,
                       strcmp(name, "align") == 0 ? UINT64_C(1) << (instr->aux & 63) : instr->aux);
   }
   if (rest[NIR_FIELD_FLAGS] && instr->op != NIR_OP_BLOCK) /* a block has the builder's notes */
      util_text_printf(p->out, " flags=%u", rest[NIR_FIELD_FLAGS]);
}

static void
print_immediate(printer *p, const nir_instr *instr)
{
   begin_operand(p);
   if (nir_syntax_imm_is(instr->op, "reg"))
      util_text_printf(p->out, "r%u", number_of(p->regs, instr->imm));
   else if (nir_syntax_imm_is(instr->op, "var"))
      util_text_printf(p->out, "v%u", number_of(p->vars, instr->imm));
   else if (nir_syntax_imm_is(instr->op, "opcode"))
      util_text_append(p->out, nir_op_infos[instr->imm].name);
   else
      print_integer(p->out, instr->imm, 32);
}

static void
print_operands(printer *p, const nir_instr *instr)
{
   if (nir_syntax_imm_is_operand(instr->op))
      print_immediate(p, instr);

   bool named = nir_syntax_imm_is(instr->op, "image");
   const nir_value *srcs = nir_srcs(p->shader, instr);
   for (unsigned i = 0; i < instr->num_srcs; i++) {
      if (named && nir_is_none(srcs[i]))
         continue;
      begin_operand(p);
      if (named)
         util_text_printf(p->out, "%s=", nir_syntax_image_srcs[i]);
      print_source(p, instr, i);
   }
}

/* Only the arguments whose phis are shown. */
static void
print_arguments(printer *p, const nir_instr *instr, unsigned first, uint32_t merge)
{
   bool any = false;
   for (unsigned i = first; i < instr->num_srcs; i++) {
      if (!is_shown(p, merge + 1 + i - first))
         continue;
      util_text_append(p->out, any ? ", " : " (");
      print_source(p, instr, i);
      any = true;
   }
   if (any)
      util_text_append(p->out, ")");
}

static void
print_marker_operands(printer *p, uint32_t position)
{
   const nir_instr *instr = &p->instrs[position];
   switch (instr->op) {
   case NIR_OP_IF: print_operands(p, instr); break;
   case NIR_OP_BLOCK: util_text_printf(p->out, " b%u", number_of(p->blocks, position)); break;
   case NIR_OP_BREAK:
      util_text_printf(p->out, " b%u, ", number_of(p->blocks, instr->imm));
      print_source(p, instr, 0);
      print_arguments(p, instr, 1, p->instrs[instr->imm].imm);
      break;
   case NIR_OP_ELSE:
   case NIR_OP_END_LOOP: print_arguments(p, instr, 0, instr->imm); break;
   default: print_arguments(p, instr, 0, position); break;
   }
}

/* An `else` with no code and nothing to say, which the builder adds by itself. */
static bool
is_empty_else(const printer *p, uint32_t position)
{
   const nir_instr *instr = &p->instrs[position];
   if (instr->op != NIR_OP_ELSE)
      return false;
   for (uint32_t i = position + 1; i < instr->imm; i++) {
      if (is_shown(p, i) && p->instrs[i].op != NIR_OP_CONST && p->instrs[i].op != NIR_OP_UNDEF)
         return false;
   }
   for (uint32_t i = 0; i < MAX2(instr->num_srcs, p->instrs[instr->imm].num_srcs); i++) {
      if (is_shown(p, instr->imm + 1 + i))
         return false;
   }
   return true;
}

static void
print_instr(printer *p, uint32_t position)
{
   const nir_instr *instr = &p->instrs[position];
   unsigned op = instr->op;
   p->depth -=
      op == NIR_OP_ELSE || op == NIR_OP_END_IF || op == NIR_OP_END_BLOCK || op == NIR_OP_END_LOOP;
   util_text_printf(p->out, "%*s", (int)MIN2(p->depth, MAX_INDENT) * 3, "");
   p->depth += op == NIR_OP_IF || op == NIR_OP_ELSE || op == NIR_OP_BLOCK || op == NIR_OP_LOOP;

   for (unsigned i = 0; i < instr->num_results; i++) {
      util_text_printf(p->out, "%%%u%s", number_of(p->values, position + i),
                       i + 1 < instr->num_results ? ", " : " = ");
   }
   util_text_append(p->out, nir_op_infos[op].name);
   if (instr->bit_size != nir_op_infos[op].size)
      util_text_printf(p->out, ".%u", instr->bit_size);
   print_attributes(p, instr);

   p->separator = " ";
   if (nir_op_has(op, NIR_PROP_CONTROL))
      print_marker_operands(p, position);
   else
      print_operands(p, instr);
   util_text_append(p->out, "\n");
}

/* Returns the position of the next instruction that gets a line, or the count. */
static uint32_t
next_line(const printer *p, uint32_t position)
{
   while (++position < p->shader->code.instrs.count) {
      const nir_instr *instr = &p->instrs[position];
      switch (instr->op) {
      case NIR_OP_CONST:
      case NIR_OP_UNDEF:
      case NIR_OP_RESULT: break;
      case NIR_OP_IF:
      case NIR_OP_BLOCK:
      case NIR_OP_LOOP:
         if (is_shown(p, position))
            return position;
         position = instr->op == NIR_OP_IF ? p->instrs[instr->imm].imm : instr->imm;
         break;
      default:
         if (nir_op_has(instr->op, NIR_PROP_CONTROL) ? !is_empty_else(p, position)
                                                     : is_shown(p, position))
            return position;
      }
   }
   return p->shader->code.instrs.count;
}

static void
print_setting(printer *p, const nir_syntax_setting *setting)
{
   const uint8_t *member = (const uint8_t *)&p->shader->info + setting->offset;
   uint32_t values[3] = {0};
   bool differs = false;
   for (size_t i = 0; i < setting->count; i++) {
      memcpy(&values[i], member + i * setting->element_size, setting->element_size);
      differs |= values[i] != setting->initial;
   }
   if (!differs)
      return;

   util_text_append(p->out, setting->name);
   for (unsigned i = 0; i < setting->count; i++)
      util_text_printf(p->out, " %u", values[i]);
   util_text_append(p->out, "\n");
}

static void
print_var(printer *p, uint32_t id)
{
   const nir_var_info *var = &p->shader->vars.data[id];
   util_text_printf(p->out, "var v%u.%u %u", number_of(p->vars, id), var->bit_size, var->length);
   for (uint32_t i = 0; var->constants && i < var->length; i++) {
      util_text_append(p->out, i ? ", " : " = ");
      print_integer(p->out, var->constants[i], var->bit_size);
   }
   util_text_append(p->out, "\n");
}

static void
print_header(printer *p)
{
   const nir_shader *shader = p->shader;
   util_text_printf(p->out, "shader %s\n", shader_stage_name(shader->info.stage));
   for (const nir_syntax_setting *setting = nir_syntax_settings; setting->name; setting++)
      print_setting(p, setting);
   if (shader->has_regs)
      util_text_append(p->out, "has_regs\n");

   for (uint32_t i = 0; i < shader->constant_data.count; i++) {
      bool ends_line = i % 16 == 15 || i + 1 == shader->constant_data.count;
      util_text_printf(p->out, "%s 0x%02x%s", i % 16 ? "" : "constant_data",
                       shader->constant_data.data[i], ends_line ? "\n" : "");
   }

   for (uint32_t i = next_line(p, 0); i < shader->code.instrs.count; i = next_line(p, i)) {
      if (nir_syntax_imm_is(p->instrs[i].op, "var") && !p->vars.numbers[p->instrs[i].imm])
         print_var(p, p->instrs[i].imm);
   }
}

void
nir_print_live(const nir_shader *shader, const uint32_t *uses, util_text *out)
{
   util_arena *scratch = &shader->job->scratch;
   util_arena_mark mark = util_arena_save(scratch);
   uint32_t count = shader->code.instrs.count;

   printer p = {.shader = shader, .instrs = shader->code.instrs.data, .uses = uses, .out = out};
   p.values = create_numbering(scratch, count);
   p.blocks = create_numbering(scratch, count);
   p.regs = create_numbering(scratch, shader->reg_sizes.count);
   p.vars = create_numbering(scratch, shader->vars.count);

   print_header(&p);
   for (uint32_t i = next_line(&p, 0); i < count; i = next_line(&p, i))
      print_instr(&p, i);
   util_arena_restore(scratch, mark);
}

void
nir_print(const nir_shader *shader, util_text *out)
{
   nir_print_live(shader, NULL, out);
}
