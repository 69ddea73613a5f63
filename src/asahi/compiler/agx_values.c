/* Bringing values into the form that an operand needs. */
#include "asahi/compiler/agx_select.h"

/* In NIR instructions: how long a constant keeps its register for another user. */
#define MAX_CONST_DISTANCE 48

mir_operand
agx_wide_const(agx_selector *s, uint64_t bits)
{
   if (util_sign_extend(bits, 32) == (int64_t)bits)
      return mir_const((uint32_t)bits, 4);
   mir_operand words[] = {mir_const((uint32_t)bits, 2), mir_const((uint32_t)(bits >> 32), 2)};
   return agx_collect(s, words, 2);
}

/* Reading what a vector was made from may leave the vector unread. */
static bool
find_collected(const agx_selector *s, mir_operand *whole, unsigned *offset, unsigned units)
{
   mir_instr *def = mir_look_through(s->mir, *whole, 0);
   if (!def || def->op != MIR_OP_COLLECT)
      return false;

   unsigned rest = whole->offset + *offset;
   const mir_operand *src = mir_srcs(def);
   for (; rest >= src->size; src++)
      rest -= src->size;
   if (rest + units > src->size || rest % units)
      return false;
   *whole = *src;
   *offset = rest;
   return true;
}

mir_operand
agx_part(const agx_selector *s, mir_operand whole, unsigned offset, unsigned units)
{
   find_collected(s, &whole, &offset, units);
   switch (whole.kind) {
   case MIR_OPERAND_TEMP: return mir_part(whole, offset, units);
   case MIR_OPERAND_REG: return mir_reg(whole.reg + offset, units);
   case MIR_OPERAND_CONST: {
      uint64_t bits = (uint64_t)util_sign_extend(whole.value, 32) >> 16 * offset;
      return mir_const((uint32_t)(bits & util_mask(16 * units)), units);
   }
   default: return mir_undef(units);
   }
}

mir_operand
agx_to_reg(agx_selector *s, mir_operand operand)
{
   if (operand.kind == MIR_OPERAND_TEMP)
      return operand;
   if (operand.kind != MIR_OPERAND_CONST || operand.size > ARRAY_SIZE(s->recent_consts))
      return AGX_ALU(s, MIR_OP_COPY, 0, 0, agx_temp(s, operand.size), operand);

   agx_recent_const *recent = &s->recent_consts[operand.size - 1];
   if (recent->mir != s->mir || recent->block.index != s->block.index ||
       recent->value != operand.value || s->current.id - recent->last_use > MAX_CONST_DISTANCE) {
      *recent = (agx_recent_const){.mir = s->mir, .block = s->block, .value = operand.value};
      recent->reg = AGX_ALU(s, MIR_OP_COPY, 0, 0, agx_temp(s, operand.size), operand);
   }
   recent->last_use = s->current.id;
   return recent->reg;
}

mir_operand
agx_literal(agx_selector *s, mir_operand constant)
{
   agx_shader_info *info = &s->program->info;
   uint32_t bucket = constant.value * 0x9e3779b1u >> 16;
   for (;; bucket++) {
      uint16_t *entry = &s->literal_buckets[bucket % AGX_LITERAL_BUCKETS];
      if (!*entry) {
         if (info->uniforms + 2 > AGX_NUM_UNIFORMS)
            return agx_to_reg(s, constant);
         memcpy(&s->program->literals[info->num_literals], &constant.value, sizeof(uint32_t));
         *entry = info->uniforms + 1;
         info->uniforms += 2;
         info->num_literals += 2;
      }
      const uint16_t *literal = &s->program->literals[*entry - 1 - info->first_literal];
      if (!memcmp(literal, &constant.value, sizeof(uint32_t)))
         return agx_uniform(*entry - 1u, constant.size);
   }
}

mir_operand
agx_to_source(agx_selector *s, mir_operand operand)
{
   if (operand.kind == MIR_OPERAND_UNDEF)
      return mir_const(0, operand.size);
   if (operand.kind == MIR_OPERAND_CONST && operand.value <= AGX_MAX_SMALL_CONST)
      return operand;
   if (operand.size > 2)
      return agx_to_reg(s, operand);
   return operand.kind == MIR_OPERAND_CONST ? agx_literal(s, operand) : operand;
}

mir_operand
agx_to_base(agx_selector *s, mir_operand operand)
{
   if (agx_is_uniform(operand) && operand.reg + operand.size <= AGX_REG_U0 + AGX_BASE_UNIFORMS)
      return operand;
   return agx_to_reg(s, operand);
}

/* Whether the parts are, in order, all of one temp. */
static bool
are_one_temp(const agx_selector *s, const mir_operand *parts, unsigned count)
{
   unsigned offset = 0;
   for (unsigned i = 0; i < count; offset += parts[i++].size) {
      if (parts[i].kind != MIR_OPERAND_TEMP || parts[i].value != parts[0].value ||
          parts[i].offset != offset)
         return false;
   }
   return offset == s->mir->temps.data[parts[0].value].size;
}

mir_operand
agx_collect(agx_selector *s, const mir_operand *parts, unsigned count)
{
   if (count == 1)
      return agx_to_reg(s, parts[0]);

   unsigned units = 0;
   for (unsigned i = 0; i < count; i++)
      units += parts[i].size;
   if (are_one_temp(s, parts, count))
      return mir_part(parts[0], 0, units);

   mir_instr *collect = mir_new_instr(s->mir, MIR_OP_COLLECT, 1, count);
   collect->operands[0] = agx_temp(s, units);
   memcpy(mir_srcs(collect), parts, count * sizeof(*parts));
   collect->position = s->current.id;
   mir_append(s->mir, s->block, collect);
   return collect->operands[0];
}

mir_operand
agx_collect_values(agx_selector *s, const nir_value *values, unsigned count)
{
   mir_operand parts[NIR_MAX_RESULTS];
   assert(count && count <= ARRAY_SIZE(parts));
   parts[0] = agx_value(s, values[0]);
   for (unsigned i = 1; i < count; i++)
      parts[i] = agx_value(s, values[i]);
   return agx_collect(s, parts, count);
}

void
agx_split(agx_selector *s, mir_operand vector, nir_value first, unsigned count)
{
   if (count == 1) {
      s->values[first.id] = vector;
      return;
   }

   mir_instr *split = mir_new_instr(s->mir, MIR_OP_SPLIT, count, 1);
   for (unsigned i = 0; i < count; i++)
      s->values[first.id + i] = split->operands[i] = agx_temp(s, vector.size / count);
   split->operands[count] = vector;
   split->position = s->current.id;
   mir_append(s->mir, s->block, split);
}
