/* The rules that an instruction must keep for amd_encode to give the code that was meant. */
#include "amd/isa/amd_isa.h"

#define EXTENDED (AMD_DPP16 | AMD_DPP8 | AMD_SDWA)
#define NEG_ABS_BITS 0x3fu
#define OPSEL_BITS (AMD_OPSEL(0) * 15)

static bool
is_register(mir_operand operand)
{
   return operand.kind == MIR_OPERAND_TEMP || operand.kind == MIR_OPERAND_REG;
}

static bool
is_vgpr(mir_operand operand)
{
   return is_register(operand) && operand.reg >= AMD_REG_V0;
}

static bool
is_sgpr(mir_operand operand)
{
   return is_register(operand) && operand.reg < AMD_REG_V0;
}

static bool
is_absent(mir_operand operand)
{
   return operand.kind == MIR_OPERAND_UNDEF;
}

static bool
is_vgpr_or_absent(mir_operand operand)
{
   return is_vgpr(operand) || is_absent(operand);
}

static bool
is_literal(mir_operand operand, amd_type type)
{
   return operand.kind == MIR_OPERAND_CONST && !amd_is_inline_constant(operand.value, type);
}

static const char *
check_operand(mir_operand operand, amd_type type, unsigned wave_size)
{
   unsigned size = type == AMD_TYPE_MASK ? wave_size / 32 : amd_type_sizes[type];
   if (operand.kind == MIR_OPERAND_CONST && size > 1 && (int32_t)operand.value < -16)
      return "a 64-bit operand has a negative literal";
   if (!is_register(operand) || operand.reg == AMD_REG_NULL || operand.reg == AMD_REG_SCC)
      return NULL;
   if (size && operand.size != size)
      return "an operand has the wrong size";
   if (is_vgpr(operand) && type == AMD_TYPE_MASK)
      return "a lane mask is in a VGPR";
   if (is_vgpr(operand))
      return operand.reg + operand.size > AMD_REG_V0 + AMD_NUM_VGPRS ? "too high a VGPR" : NULL;
   return operand.reg % MIN2(MAX2(size, 1), 4) ? "scalar registers are misaligned" : NULL;
}

/* Counts the distinct SGPRs and literals that an ALU instruction reads. */
static const char *
check_scalar_sources(const mir_operand *srcs, const amd_op_info *info, unsigned limit)
{
   uint64_t seen[3];
   unsigned count = 0, literals = 0;
   for (unsigned i = 0; i < info->num_srcs; i++) {
      bool literal = is_literal(srcs[i], info->src_types[i]);
      if (!literal && (!is_sgpr(srcs[i]) || srcs[i].reg == AMD_REG_NULL))
         continue;

      uint32_t bits = amd_is_16_bit(info->src_types[i]) ? srcs[i].value & 0xffff : srcs[i].value;
      uint64_t key = literal ? bits : (uint64_t)(srcs[i].reg << 6 | srcs[i].size) << 32;
      if ((count < 1 || seen[0] != key) && (count < 2 || seen[1] != key)) {
         seen[count++] = key;
         literals += literal;
      }
   }
   if (literals && amd_has_mixed_sources(info))
      return "v_fma_mix has a literal";
   if (literals > 1)
      return "it has two literals";
   return count > limit ? "it reads too many scalar values" : NULL;
}

static const char *
check_scalar(const mir_instr *instr, const amd_op_info *info, const mir_operand *srcs)
{
   for (unsigned i = 0; i < info->num_srcs; i++) {
      if (is_vgpr(srcs[i]))
         return "a scalar instruction reads a VGPR";
   }
   if (info->format == AMD_FORMAT_SOPK && info->num_srcs &&
       is_sgpr(srcs[0]) == !!(info->properties & AMD_PROP_LITERAL))
      return "its source is of the wrong kind";
   if ((info->properties & AMD_PROP_REGISTER_SOURCE) && !is_sgpr(srcs[0]))
      return "its source is of the wrong kind";
   if (info->num_defs && !is_sgpr(instr->operands[0]))
      return "a scalar instruction writes a VGPR";
   return check_scalar_sources(srcs, info, 3);
}

static uint32_t
allowed_modifiers(const amd_op_info *info)
{
   uint32_t has = info->properties;
   uint32_t allowed =
      (has & AMD_PROP_CLAMP ? AMD_CLAMP : 0) | (has & AMD_PROP_OMOD ? AMD_OMOD_MASK : 0) |
      (has & AMD_PROP_OPSEL ? OPSEL_BITS : 0) | (has & AMD_PROP_DPP ? AMD_DPP16 | AMD_DPP8 : 0) |
      (has & AMD_PROP_SDWA ? AMD_SDWA : 0) | (has & AMD_PROP_NEG_ABS ? NEG_ABS_BITS : 0);
   return info->format == AMD_FORMAT_VOP3P ? allowed | AMD_PACKED | AMD_OPSEL(0) * 7 : allowed;
}

static const char *
check_extended(const mir_instr *instr, const amd_op_info *info, const mir_operand *srcs)
{
   uint32_t mods = instr->imm[0];
   if (!util_is_power_of_two(mods & EXTENDED))
      return "DPP and SDWA are combined";
   if ((info->src_types[2] == AMD_TYPE_MASK && srcs[2].reg != AMD_REG_VCC) ||
       (info->num_defs == 2 && instr->operands[1].reg != AMD_REG_VCC))
      return "DPP and SDWA keep lane masks in VCC";

   for (unsigned i = 0; i < MIN2(info->num_srcs, 2u); i++) {
      if (!(mods & AMD_SDWA) && !is_vgpr(srcs[i]))
         return "DPP reads only VGPRs";
      if (is_literal(srcs[i], info->src_types[i]))
         return "SDWA takes no literal";
      if ((mods & AMD_SDWA) && (instr->imm[1] & AMD_SDWA_SRC(i, AMD_SEL_SIGN_EXTEND)) &&
          instr->op == AMD_OP_V_CNDMASK_B32)
         return "v_cndmask's modifiers are those of floats";
   }
   uint32_t allowed = AMD_NEG(0) | AMD_NEG(1) | AMD_ABS(0) | AMD_ABS(1);
   allowed = mods & AMD_DPP8 ? 0 : mods & AMD_SDWA ? allowed | AMD_CLAMP | AMD_OMOD_MASK : allowed;
   return mods & ~(allowed | EXTENDED) ? "the encoding has no room for a modifier" : NULL;
}

static const char *
check_vector(const mir_instr *instr, const amd_op_info *info, const mir_operand *srcs)
{
   uint32_t has = info->properties;
   if (instr->imm[0] & ~allowed_modifiers(info))
      return "the opcode does not take one of its modifiers";
   if (info->num_defs && is_sgpr(instr->operands[0]) != !!(has & AMD_PROP_SCALAR_DEF))
      return "its definition is in the wrong file";
   if ((has & AMD_PROP_LANE_SELECT) &&
       (is_vgpr(srcs[1]) || (!(has & AMD_PROP_TIED) && is_vgpr(srcs[info->num_srcs - 1]))))
      return "a lane selector is in a VGPR";
   if ((has & AMD_PROP_LANE_SELECT) && !(has & AMD_PROP_OPSEL) && is_literal(srcs[1], AMD_TYPE_B32))
      return "a lane's number is a literal";
   if (info->src_types[2] == AMD_TYPE_MASK && !is_sgpr(srcs[2]))
      return "a lane mask is not in registers";

   if ((has & (AMD_PROP_LANE_SELECT | AMD_PROP_REGISTER_SOURCE)) &&
       is_vgpr(srcs[0]) == (instr->op == AMD_OP_V_WRITELANE_B32))
      return "its first source is in the wrong file";
   if (instr->op == AMD_OP_V_SWAP_B32 && !is_vgpr(instr->operands[1]))
      return "its definition is in the wrong file";
   if (has & AMD_PROP_NO_VOP3 && info->format == AMD_FORMAT_VOP2 && !is_vgpr(srcs[1]) &&
       !is_vgpr(srcs[info->swapped ? 0 : 2]))
      return "the opcode needs a VGPR source";

   const char *problem = instr->imm[0] & EXTENDED ? check_extended(instr, info, srcs) : NULL;
   return problem ? problem
                  : check_scalar_sources(srcs, info,
                                         has & (AMD_PROP_ONE_SCALAR | AMD_PROP_READS_VCC) ? 1 : 2);
}

static bool
all_vgprs(const mir_operand *operands, unsigned count)
{
   for (unsigned i = 0; i < count; i++) {
      if (!is_vgpr_or_absent(operands[i]))
         return false;
   }
   return true;
}

static const char *
check_smem(const mir_instr *instr, const amd_op_info *info, const mir_operand *srcs)
{
   if (!info->num_srcs)
      return NULL;
   if (!is_sgpr(srcs[0]) || !(is_sgpr(srcs[1]) || is_absent(srcs[1])))
      return "a scalar load takes only SGPRs";
   return instr->imm[0] > AMD_MAX_SMEM_OFFSET ? "its offset is out of range" : NULL;
}

static const char *
check_buffer(const mir_instr *instr, const amd_op_info *info, const mir_operand *srcs)
{
   if (!info->num_srcs)
      return NULL;
   bool indexed = instr->imm[1] & AMD_MEM_INDEXED;
   if (!is_sgpr(srcs[0]) || !is_vgpr_or_absent(srcs[1]) || is_vgpr(srcs[2]) ||
       !all_vgprs(srcs + 3, info->num_srcs - 3u))
      return "an operand is in the wrong file";
   if (is_absent(srcs[1]) ? indexed : srcs[1].size > 1 + indexed)
      return "its address has the wrong size";
   if (is_literal(srcs[2], AMD_TYPE_B32))
      return "a buffer access takes no literal";
   return instr->imm[0] > AMD_MAX_BUFFER_OFFSET ? "its offset is out of range" : NULL;
}

static const char *
check_flat(const mir_instr *instr, const amd_op_info *info, const mir_operand *srcs)
{
   bool has_base = !is_absent(srcs[1]);
   if (!is_vgpr_or_absent(srcs[0]) || (has_base && !is_sgpr(srcs[1])) ||
       !all_vgprs(srcs + 2, info->num_srcs - 2u))
      return "an operand is in the wrong file";

   unsigned size = is_absent(srcs[0]) ? 0 : srcs[0].size;
   if (info->format == AMD_FORMAT_GLOBAL ? size != 2u - has_base : size + has_base > 1)
      return "its address has the wrong size";
   int32_t offset = (int32_t)instr->imm[0];
   return offset < AMD_MIN_FLAT_OFFSET || offset > AMD_MAX_FLAT_OFFSET
             ? "its offset is out of range"
             : NULL;
}

static const char *
check_image(const mir_instr *instr, const amd_op_info *info, const mir_operand *srcs)
{
   unsigned count = instr->num_srcs - 3u, size = 0;
   if (!is_sgpr(srcs[0]) || is_sgpr(srcs[1]) != (info->src_types[1] != AMD_TYPE_NONE) ||
       !all_vgprs(srcs + 2, count + 1))
      return "an operand is in the wrong file";

   for (unsigned i = 0; i < count; i++)
      size += srcs[3 + i].size;
   if (size != amd_image_address_size(instr->op, instr->imm[0]) || (count > 1 && size != count) ||
       count > AMD_MAX_IMAGE_ADDRESSES)
      return "its address has the wrong size";

   if (info->has_level && instr->op != AMD_OP_IMAGE_GET_RESINFO &&
       (instr->imm[0] >> 4 & 7) >= AMD_DIM_2D_MSAA)
      return "a multisampled image has no levels";

   mir_operand data = instr->num_defs ? instr->operands[0] : srcs[2];
   return data.size != amd_image_data_size(instr->op, instr->imm[0]) ? "its data and dmask disagree"
                                                                     : NULL;
}

static const char *
check_format(const mir_instr *instr, const amd_op_info *info, const mir_operand *srcs)
{
   if (info->format > AMD_FORMAT_VOP3P && info->num_defs && instr->num_defs &&
       is_vgpr(instr->operands[0]) == (info->format == AMD_FORMAT_SMEM))
      return "its definition is in the wrong file";

   switch ((amd_format)info->format) {
   case AMD_FORMAT_SMEM: return check_smem(instr, info, srcs);
   case AMD_FORMAT_MUBUF:
   case AMD_FORMAT_MTBUF: return check_buffer(instr, info, srcs);
   case AMD_FORMAT_GLOBAL:
   case AMD_FORMAT_SCRATCH: return check_flat(instr, info, srcs);
   case AMD_FORMAT_MIMG: return check_image(instr, info, srcs);
   case AMD_FORMAT_DS:
   case AMD_FORMAT_VINTRP:
   case AMD_FORMAT_EXP:
      if (instr->imm[0] > AMD_MAX_DS_OFFSET)
         return "its offset is out of range";
      return all_vgprs(srcs, info->num_srcs) ? NULL : "it takes only VGPRs";
   default:
      return info->properties & AMD_PROP_VALU ? check_vector(instr, info, srcs)
                                              : check_scalar(instr, info, srcs);
   }
}

const char *
amd_check_instr(const mir_instr *instr, unsigned wave_size)
{
   const amd_op_info *info = &amd_op_infos[instr->op];
   const mir_operand *srcs = instr->operands + instr->num_defs;
   bool vmem_atomic = (info->properties & AMD_PROP_ATOMIC) && (info->properties & AMD_PROP_VMEM);
   unsigned num_defs = vmem_atomic ? MIN2(instr->num_defs, 1u) : info->num_defs;
   if (info->format == AMD_FORMAT_PSEUDO)
      return "it is not a hardware instruction";
   if (instr->num_defs < num_defs || instr->num_srcs < info->num_srcs)
      return "it has too few operands";

   const char *problem = NULL;
   for (unsigned i = 0; !problem && i < num_defs; i++)
      problem = check_operand(instr->operands[i], info->def_types[i], wave_size);
   for (unsigned i = 0; !problem && i < info->num_srcs; i++)
      problem = check_operand(srcs[i], info->src_types[i], wave_size);
   if (problem)
      return problem;

   bool tied = (info->properties & AMD_PROP_TIED) ||
               (vmem_atomic && num_defs && info->format != AMD_FORMAT_GLOBAL);
   if (tied && !is_absent(srcs[info->num_srcs - 1]) &&
       (!is_register(srcs[info->num_srcs - 1]) ||
        srcs[info->num_srcs - 1].reg != instr->operands[0].reg))
      return "its last source is not in its definition's registers";
   return check_format(instr, info, srcs);
}
