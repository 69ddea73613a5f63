/* Turning NIR values into operands: halves, bytes, extensions and source modifiers. */
#include "amd/compiler/amd_select_ops.h"

static uint64_t
bits_or_zero(const nir_instr *instr)
{
   return instr->op == NIR_OP_CONST ? nir_const_bits(instr) : 0;
}

/* Constants and undefs are never given a home. */
static bool
is_constant(const amd_selector *s, nir_value value)
{
   return s->values[value.id].home.kind == MIR_OPERAND_UNDEF;
}

static mir_operand
get_constant(amd_selector *s, const nir_instr *instr)
{
   assert(instr->op == NIR_OP_CONST || instr->op == NIR_OP_UNDEF);
   uint64_t bits = bits_or_zero(instr);
   if (instr->bit_size == 1)
      return mir_const(bits ? UINT32_MAX : 0, s->mask_size);
   if (instr->bit_size < 64) /* with its sign, a small negative number is an inline constant */
      return amd_imm((uint32_t)util_sign_extend(bits, instr->bit_size));
   if (bits <= INT32_MAX || bits >= (uint64_t)-16)
      return mir_const((uint32_t)bits, 2);
   return amd_pair(s, amd_imm((uint32_t)bits), amd_imm((uint32_t)(bits >> 32)));
}

static unsigned
select_of(unsigned byte, unsigned count)
{
   assert(count == 1 || (count == 2 && byte % 2 == 0));
   return count == 1 ? AMD_SEL_BYTE0 + byte : AMD_SEL_WORD0 + byte / 2;
}

mir_operand
amd_bytes_to_bottom(amd_selector *s, amd_bytes bytes)
{
   if (!bytes.byte)
      return bytes.operand;
   if (bytes.count == 1 || bytes.byte == 2)
      return amd_extract(s, bytes.operand, select_of(bytes.byte, bytes.count));
   if (amd_is_vgpr(bytes.operand))
      return amd_valu2(s, AMD_OP_V_LSHRREV_B32, amd_imm(8), bytes.operand);
   return amd_salu(s, AMD_OP_S_LSHR_B32, bytes.operand, amd_imm(8));
}

mir_operand
amd_get(amd_selector *s, nir_value value)
{
   const amd_value *known = &s->values[value.id];
   if (is_constant(s, value))
      return get_constant(s, amd_nir(s, value));
   if (unlikely(known->byte))
      return amd_bytes_to_bottom(s, amd_get_bytes(s, value, 0));
   return known->home;
}

mir_operand
amd_half_of(amd_selector *s, mir_operand wide, unsigned half)
{
   if (wide.kind == MIR_OPERAND_CONST)
      return amd_imm(half ? (uint32_t)((int32_t)wide.value >> 31) : wide.value);

   mir_instr *def = mir_look_through(s->mir, wide, s->mask_epoch);
   if (def && def->op == MIR_OP_COLLECT && def->num_srcs == 2 && def->operands[0].size == 2)
      return mir_srcs(def)[half];
   return mir_part(wide, half, 1);
}

mir_operand
amd_get_half(amd_selector *s, nir_value value, unsigned half)
{
   if (is_constant(s, value))
      return amd_imm((uint32_t)(bits_or_zero(amd_nir(s, value)) >> (32 * half)));
   return amd_half_of(s, s->values[value.id].home, half);
}

amd_bytes
amd_get_bytes(amd_selector *s, nir_value value, unsigned half)
{
   const nir_instr *instr = amd_nir(s, value);
   const amd_value *known = &s->values[value.id];
   if (instr->bit_size == 64)
      return (amd_bytes){amd_get_half(s, value, half), 0, 4};

   mir_operand operand = is_constant(s, value) ? get_constant(s, instr) : known->home;
   return (amd_bytes){operand, known->byte, instr->bit_size / 8};
}

void
amd_define_bytes(amd_selector *s, nir_value value, amd_bytes bytes)
{
   if (bytes.byte % bytes.count)
      amd_define(s, value, amd_bytes_to_bottom(s, bytes));
   else
      s->values[value.id] = (amd_value){.home = bytes.operand, .byte = bytes.byte};
}

static mir_operand
join_scalars(amd_selector *s, amd_bytes low, amd_bytes high)
{
   uint32_t low_mask = (uint32_t)util_mask(8 * low.count);
   if (low.count == 2 && high.byte == 2 && low.byte % 2 == 0) {
      unsigned op = low.byte ? AMD_OP_S_PACK_HH_B32_B16 : AMD_OP_S_PACK_LH_B32_B16;
      return amd_salu(s, op, low.operand, high.operand);
   }

   mir_operand x = amd_bytes_to_bottom(s, low);
   mir_operand y = amd_bytes_to_bottom(s, high);
   if (x.kind == MIR_OPERAND_CONST && y.kind == MIR_OPERAND_CONST)
      return amd_imm((x.value & low_mask) | y.value << (8 * low.count));
   if (low.count == 2)
      return amd_salu(s, AMD_OP_S_PACK_LL_B32_B16, x, y);

   x = amd_salu(s, AMD_OP_S_AND_B32, x, amd_imm(low_mask));
   y = amd_salu(s, AMD_OP_S_LSHL_B32, y, amd_imm(8 * low.count));
   return amd_salu(s, AMD_OP_S_OR_B32, x, y);
}

amd_bytes
amd_join_bytes(amd_selector *s, amd_bytes low, amd_bytes high)
{
   uint8_t count = low.count + high.count;
   assert(count <= 4);
   if (amd_same_operand(low.operand, high.operand) && high.byte == low.byte + low.count)
      return (amd_bytes){low.operand, low.byte, count};
   if (!amd_is_vgpr(low.operand) && !amd_is_vgpr(high.operand))
      return (amd_bytes){join_scalars(s, low, high), 0, count};

   /* v_perm numbers the bytes of its second source from 0, and those of its first from 4. */
   uint32_t selector = 0;
   for (unsigned i = 0; i < count; i++)
      selector |= (i < low.count ? low.byte + i : 4 + high.byte + i - low.count) << (8 * i);
   mir_operand joined =
      amd_valu3(s, AMD_OP_V_PERM_B32, high.operand, low.operand, amd_imm(selector));
   return (amd_bytes){joined, 0, count};
}

static amd_source
get_narrow(amd_selector *s, nir_value value, amd_extension extension)
{
   amd_bytes bytes = amd_get_bytes(s, value, 0);
   bool is_ready = extension == AMD_EXTEND_ANY
                      ? !bytes.byte
                      : extension == AMD_EXTEND_ZERO && s->values[value.id].zero_extended;
   if (is_ready)
      return amd_plain(bytes.operand);

   unsigned select = select_of(bytes.byte, bytes.count);
   select |= extension == AMD_EXTEND_SIGN ? AMD_SEL_SIGN_EXTEND : 0;
   if (bytes.operand.kind == MIR_OPERAND_CONST)
      return amd_plain(amd_extract(s, bytes.operand, select));
   return (amd_source){.operand = bytes.operand, .select = (uint8_t)select};
}

/* The amd_sdwa_select with which this 32-bit instruction is a field of its first source. */
static unsigned
match_field(const amd_selector *s, const nir_instr *instr)
{
   if (!amd_is_const(s, instr->src[1]))
      return AMD_SEL_DWORD;

   uint64_t offset = amd_const_value(s, instr->src[1]), width = 32 - offset;
   if (instr->op == NIR_OP_IAND) {
      width = offset == 0xff ? 8 : offset == 0xffff ? 16 : 0;
      offset = 0;
   } else if (instr->num_srcs == 3) {
      width = amd_is_const(s, instr->src[2]) ? amd_const_value(s, instr->src[2]) : 0;
   }
   if ((width != 8 && width != 16) || offset % width || offset >= 32)
      return AMD_SEL_DWORD;

   bool is_signed = instr->op == NIR_OP_ISHR || instr->op == NIR_OP_IBFE;
   return select_of((unsigned)offset / 8, (unsigned)width / 8) |
          (is_signed ? AMD_SEL_SIGN_EXTEND : 0);
}

amd_source
amd_get_int(amd_selector *s, nir_value value, amd_extension extension)
{
   const nir_instr *instr = amd_nir(s, value);
   if (instr->bit_size < 32)
      return get_narrow(s, value, extension);
   if (instr->bit_size > 32 || !amd_in_vgpr(s, value))
      return amd_plain(amd_get(s, value));

   amd_source field = {0};
   switch (instr->op) {
   case NIR_OP_U2U:
   case NIR_OP_I2I:
      if (amd_nir(s, instr->src[0])->bit_size < 32) {
         field = get_narrow(s, instr->src[0],
                            instr->op == NIR_OP_I2I ? AMD_EXTEND_SIGN : AMD_EXTEND_ZERO);
      }
      break;
   case NIR_OP_IAND:
   case NIR_OP_USHR:
   case NIR_OP_ISHR:
   case NIR_OP_UBFE:
   case NIR_OP_IBFE:
      field.select = (uint8_t)match_field(s, instr);
      field.operand = s->values[instr->src[0].id].home;
      break;
   default: break;
   }
   field.selected = value;
   return field.select ? field : amd_plain(s->values[value.id].home);
}

amd_source
amd_get_float(amd_selector *s, nir_value value)
{
   bool neg = false, abs = false;
   for (;;) {
      const nir_instr *instr = amd_nir(s, value);
      if (instr->op == NIR_OP_FNEG)
         neg ^= !abs;
      else if (instr->op == NIR_OP_FABS)
         abs = true;
      else
         break;
      value = instr->src[0];
   }

   const amd_value *known = &s->values[value.id];
   amd_source source = {.neg = neg, .abs = abs, .select = known->byte ? AMD_SEL_WORD1 : 0};
   source.operand = known->byte ? known->home : amd_get(s, value);
   return source;
}

mir_operand
amd_resolve(amd_selector *s, amd_source source)
{
   if (!source.select)
      return source.operand;
   if (!nir_is_none(source.selected))
      return amd_get(s, source.selected);
   return amd_extract(s, source.operand, source.select);
}

mir_operand
amd_get_extended(amd_selector *s, nir_value value, bool is_signed)
{
   if (amd_nir(s, value)->bit_size >= 32)
      return amd_get(s, value);
   return amd_resolve(s, get_narrow(s, value, is_signed ? AMD_EXTEND_SIGN : AMD_EXTEND_ZERO));
}

/* SDWA has no room for a literal. */
static bool
can_use_sdwa(const amd_op_info *info, const amd_source *srcs)
{
   if (!(info->properties & AMD_PROP_SDWA) || info->num_srcs > 2)
      return false;
   for (unsigned i = 0; i < info->num_srcs; i++) {
      if (srcs[i].operand.kind == MIR_OPERAND_CONST &&
          !amd_is_inline_constant(srcs[i].operand.value, info->src_types[i]))
         return false;
   }
   return true;
}

bool
amd_can_use_sdwa(mir_instr *instr)
{
   amd_source srcs[2];
   for (unsigned i = 0; i < MIN2(instr->num_srcs, 2); i++)
      srcs[i] = amd_plain(mir_srcs(instr)[i]);
   return !(instr->imm[0] & (AMD_DPP16 | AMD_DPP8)) && can_use_sdwa(&amd_op_infos[instr->op], srcs);
}

mir_operand
amd_valu_sources(amd_selector *s, unsigned op, const amd_source *srcs, uint32_t modifiers)
{
   const amd_op_info *info = &amd_op_infos[op];
   mir_operand operands[3];
   uint32_t control = 0;

   for (unsigned i = 0; i < info->num_srcs; i++) {
      amd_source src = srcs[i];
      operands[i] = src.operand;
      modifiers |= (src.neg ? AMD_NEG(i) : 0) | (src.abs ? AMD_ABS(i) : 0);
      if (likely(!src.select))
         continue;

      bool is_half = info->src_types[i] == AMD_TYPE_F16 || info->src_types[i] == AMD_TYPE_B16;
      unsigned field = src.select & ~AMD_SEL_SIGN_EXTEND;
      if (is_half && field == AMD_SEL_WORD0)
         continue;

      if (is_half && field == AMD_SEL_WORD1 && (info->properties & AMD_PROP_OPSEL)) {
         modifiers |= AMD_OPSEL(i);
      } else if (can_use_sdwa(info, srcs)) {
         modifiers |= AMD_SDWA;
         control |= AMD_SDWA_SRC(i, src.select);
      } else {
         operands[i] = amd_resolve(s, src);
      }
   }
   return amd_emit_valu(s, op, operands, modifiers, control)->operands[0];
}
