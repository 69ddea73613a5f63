/* Prints decoded instructions. Operands are spelled and ordered as applegpu has them; the fields
 * that it shows only as unexplained constants are left out.
 */
#include "asahi/isa/agx_decode.h"
#include "asahi/isa/agx_layout.h"

/* Finds a value's text between the commas. NULL if the list is too short. */
static const char *
find_text(const char *texts, uint32_t value, int *length)
{
   for (; value && texts; value--) {
      texts = strchr(texts, ',');
      texts = texts ? texts + 1 : NULL;
   }
   *length = texts ? (int)strcspn(texts, ",") : 0;
   return texts;
}

typedef struct printer {
   const agx_decoded *instr;
   util_text *out;
   size_t address;
   bool has_operand;
} printer;

static util_text *
next_operand(printer *p)
{
   util_text_append(p->out, p->has_operand ? ", " : " ");
   p->has_operand = true;
   return p->out;
}

static void
print_field(printer *p, agx_field field)
{
   uint32_t value = agx_get_field(p->instr->imm, field);
   const char *texts = agx_field_infos[field].texts;
   int length;
   const char *text = find_text(texts, value, &length);

   if (field == AGX_FIELD_TARGET)
      util_text_printf(next_operand(p), "L%x", (uint32_t)p->address + value);
   else if (field == AGX_FIELD_SPECIAL)
      util_text_printf(next_operand(p), "sr%u", value);
   else if (field == AGX_FIELD_WIDTH && value)
      util_text_printf(next_operand(p), "mask 0x%X", (uint32_t)util_mask(value));
   else if (field == AGX_FIELD_TRUTH)
      util_text_printf(next_operand(p), "%u%u%u%u", value & 1, value >> 1 & 1, value >> 2 & 1,
                       value >> 3);
   else if (length)
      util_text_printf(next_operand(p), "%.*s", length, text);
   else if (value || (!*texts && field != AGX_FIELD_WIDTH))
      util_text_printf(next_operand(p), "%u", value);
}

static void
print_registers(util_text *out, mir_operand operand, bool as_halves)
{
   bool uniform = agx_is_uniform(operand);
   unsigned first = operand.reg - (uniform ? AGX_REG_U0 : 0);
   as_halves |= (first | operand.size) & 1;
   for (unsigned i = 0; i < operand.size; i += as_halves ? 1 : 2) {
      const char *half = !as_halves ? "" : (first + i) & 1 ? "h" : "l";
      util_text_printf(out, "%s%c%u%s", i ? "_" : "", uniform ? 'u' : 'r', (first + i) / 2, half);
   }
}

static void
print_small_float(util_text *out, uint32_t code)
{
   unsigned exponent = code >> 4 & 7;
   unsigned sixty_fourths = exponent ? ((code & 15) | 16) << (exponent - 1) : code & 15;
   unsigned fraction = sixty_fourths % 64 * 15625;
   int digits = 6;
   for (; digits > 1 && fraction % 10 == 0; digits--)
      fraction /= 10;
   util_text_printf(out, "%s%u.%0*u", code & 0x80 ? "-" : "", sixty_fourths / 64, digits, fraction);
}

static void
print_constant(util_text *out, agx_kind kind, uint32_t value)
{
   switch (kind) {
   case AGX_KIND_FSRC: print_small_float(out, value); break;
   case AGX_KIND_COEFFICIENT: util_text_printf(out, "cf%u", value); break;
   case AGX_KIND_SAMPLER: util_text_printf(out, "ss%u", value); break;
   case AGX_KIND_IMM: util_text_printf(out, "%u", value); break;
   default: util_text_printf(out, "%d", (int32_t)value);
   }
}

static void
print_operand(printer *p, const agx_part *part)
{
   const uint32_t *imm = p->instr->imm;
   mir_operand operand = p->instr->operands[part->index];
   if (operand.kind == MIR_OPERAND_UNDEF)
      return;

   bool has_channels = part->kind == AGX_KIND_DATA || part->kind == AGX_KIND_CHANNELS ||
                       part->kind == AGX_KIND_TEXEL;
   bool as_halves = (has_channels && !(imm[0] & AGX_WIDE)) ||
                    (part->kind == AGX_KIND_COORD && (imm[1] & AGX_SHORT_COORD));
   if (operand.kind == MIR_OPERAND_CONST)
      print_constant(next_operand(p), part->kind, operand.value);
   else
      print_registers(next_operand(p), operand, as_halves);

   if (part->kind == AGX_KIND_SRC || part->kind == AGX_KIND_FSRC) {
      unsigned src = part->index - agx_op_infos[p->instr->op].num_defs;
      util_text_append(p->out, imm[0] & AGX_SEXT(src) ? ".sx" : "");
      util_text_append(p->out, imm[0] & AGX_ABS(src) ? ".abs" : "");
      util_text_append(p->out, imm[0] & AGX_NEG(src) ? ".neg" : "");
   }
}

void
agx_print_instr(const agx_decoded *instr, size_t address, util_text *out)
{
   util_text_append(out, agx_op_infos[instr->op].name);
   util_text_append(out, instr->imm[0] & AGX_SAT ? ".sat" : "");
   util_text_append(out, instr->imm[0] & AGX_LAST ? "_final" : "");
   util_text_append(out, instr->imm[0] & AGX_COHERENT ? ".coherent" : "");

   printer p = {.instr = instr, .out = out, .address = address};
   const agx_layout *layout = &agx_layouts[instr->op];
   for (unsigned i = 0; i < layout->num_parts; i++) {
      const agx_part *part = &layout->parts[i];
      if (part->kind != AGX_KIND_FIELD)
         print_operand(&p, part);
      else if (part->shown)
         print_field(&p, part->index);
   }
}

/* Returns a flag for each byte that a jump goes to. */
static bool *
find_targets(util_job *job, const uint8_t *code, size_t size)
{
   bool *is_target = util_znew(&job->arena, bool, size);
   for (size_t at = 0; at < size;) {
      agx_decoded instr;
      bool known = agx_decode(code + at, size - at, &instr);
      if (known && agx_op_has(instr.op, AGX_PROP_JUMP) && (uint32_t)at + instr.imm[1] < size)
         is_target[(uint32_t)at + instr.imm[1]] = true;
      at += known ? instr.size : 2;
   }
   return is_target;
}

void
agx_disassemble(util_job *job, const uint8_t *code, size_t size, uint32_t subgroup_size,
                util_text *out)
{
   const bool *is_target = find_targets(job, code, size);
   size_t at = 0;
   while (at + 2 <= size) {
      if (is_target[at])
         util_text_printf(out, "L%zx:\n", at);

      agx_decoded instr;
      if (!agx_decode(code + at, size - at, &instr)) {
         util_text_printf(out, "   .short 0x%02x%02x ; unknown\n", code[at + 1], code[at]);
         at += 2;
         continue;
      }
      util_text_append(out, "   ");
      agx_print_instr(&instr, at, out);
      size_t start = at;
      at += instr.size;

      /* Traps pad the end of a program. */
      while (instr.op == AGX_OP_TRAP && at + 2 <= size && !is_target[at] &&
             !memcmp(code + at, code + start, 2))
         at += 2;
      if (at > start + instr.size)
         util_text_printf(out, " ; %zu times", (at - start) / 2);
      util_text_append(out, "\n");
   }
   if (at < size)
      util_text_printf(out, "   .byte 0x%02x ; not a whole instruction\n", code[at]);
}
