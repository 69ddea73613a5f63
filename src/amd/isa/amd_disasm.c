/* Instructions as text. The syntax is llvm-mc's, and names the encoding wherever an opcode has
 * several, so that the text assembles to the same words.
 */
#include "amd/isa/amd_decode.h"

#include <stdio.h>

typedef struct printer {
   const amd_decoded *instr;
   const amd_op_info *info;
   util_text *out;
   bool has_operands;
} printer;

static void
next_operand(printer *p)
{
   util_text_append(p->out, p->has_operands ? ", " : " ");
   p->has_operands = true;
}

static void
print_flag(printer *p, bool set, const char *name)
{
   if (set)
      util_text_printf(p->out, " %s", name);
}

static void
print_range(util_text *out, char prefix, unsigned first, unsigned size)
{
   if (size == 1)
      util_text_printf(out, "%c%u", prefix, first);
   else
      util_text_printf(out, "%c[%u:%u]", prefix, first, first + size - 1);
}

static const char *
special_name(unsigned reg, unsigned size)
{
   static const char floats[][5] = {"0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0"};
   switch (reg) {
   case AMD_REG_VCC: return size == 1 ? "vcc_lo" : "vcc";
   case AMD_REG_VCC + 1: return "vcc_hi";
   case AMD_REG_M0: return "m0";
   case AMD_REG_NULL: return "null";
   case AMD_REG_EXEC: return size == 1 ? "exec_lo" : "exec";
   case AMD_REG_EXEC + 1: return "exec_hi";
   case 248: return size == 1 ? "0.15915494" : "0.15915494309189532";
   case 251: return "src_vccz";
   case 252: return "src_execz";
   case AMD_REG_SCC: return "src_scc";
   default: return floats[(reg - 240) % ARRAY_SIZE(floats)];
   }
}

static void
print_value(util_text *out, mir_operand operand)
{
   unsigned reg = operand.reg;
   if (operand.kind == MIR_OPERAND_UNDEF)
      util_text_append(out, "off");
   else if (operand.kind == MIR_OPERAND_CONST)
      util_text_printf(out, "0x%x", operand.value);
   else if (reg >= AMD_REG_V0)
      print_range(out, 'v', reg - AMD_REG_V0, operand.size);
   else if (reg < AMD_NUM_SGPRS)
      print_range(out, 's', reg, operand.size);
   else if (reg >= 128 && reg <= 208)
      util_text_printf(out, "%d", reg <= 192 ? (int)reg - 128 : 192 - (int)reg);
   else
      util_text_append(out, special_name(reg, operand.size));
}

static void
print_operand(printer *p, mir_operand operand)
{
   next_operand(p);
   print_value(p->out, operand);
}

static void
print_defs(printer *p)
{
   for (unsigned i = 0; i < p->instr->num_defs; i++)
      print_operand(p, p->instr->defs[i]);
}

/* A tied source is not written out, and v_swap's other source is its second definition. */
static unsigned
num_written_srcs(const printer *p)
{
   if (p->instr->op == AMD_OP_V_SWAP_B32)
      return 0;
   return p->instr->num_srcs - !!(p->info->properties & AMD_PROP_TIED);
}

static void
print_plain_operands(printer *p)
{
   print_defs(p);
   for (unsigned i = 0; i < num_written_srcs(p); i++)
      print_operand(p, p->instr->srcs[i]);
}

static void
print_hwreg(printer *p)
{
   uint32_t imm = p->instr->imm[0];
   next_operand(p);
   util_text_printf(p->out, "hwreg(%u, %u, %u)", imm & 63, imm >> 6 & 31, (imm >> 11) + 1);
}

static void
print_sopk(printer *p)
{
   amd_op op = p->instr->op;
   bool sets_hwreg = op == AMD_OP_S_SETREG_B32 || op == AMD_OP_S_SETREG_IMM32_B32;
   if (sets_hwreg)
      print_hwreg(p);
   print_plain_operands(p);
   if (op == AMD_OP_S_GETREG_B32)
      print_hwreg(p);
   else if (!sets_hwreg)
      util_text_printf(p->out, ", 0x%x", p->instr->imm[0]);
}

static bool
print_counters(util_text *out, uint32_t imm)
{
   unsigned vm = (imm & 15) | (imm >> 14) << 4, exp = imm >> 4 & 7, lgkm = imm >> 8 & 63;
   if (imm != AMD_WAITCNT(vm, exp, lgkm) ||
       imm == AMD_WAITCNT(AMD_MAX_VMCNT, AMD_MAX_EXPCNT, AMD_MAX_LGKMCNT))
      return false;

   if (vm != AMD_MAX_VMCNT)
      util_text_printf(out, " vmcnt(%u)", vm);
   if (exp != AMD_MAX_EXPCNT)
      util_text_printf(out, " expcnt(%u)", exp);
   if (lgkm != AMD_MAX_LGKMCNT)
      util_text_printf(out, " lgkmcnt(%u)", lgkm);
   return true;
}

static void
print_sopp(printer *p, const char *label)
{
   amd_op op = p->instr->op;
   uint32_t imm = p->instr->imm[0];
   bool takes_none = op == AMD_OP_S_ENDPGM || op == AMD_OP_S_BARRIER || op == AMD_OP_S_CODE_END ||
                     op == AMD_OP_S_ICACHE_INV;
   if (label)
      util_text_printf(p->out, " %s", label);
   else if (p->info->properties & AMD_PROP_BRANCH)
      util_text_printf(p->out, " %d", (int16_t)imm);
   else if (op == AMD_OP_S_WAITCNT ? !print_counters(p->out, imm) : imm || !takes_none)
      util_text_printf(p->out, " 0x%x", imm);
}

static void
print_vector_source(printer *p, unsigned index)
{
   const amd_decoded *instr = p->instr;
   mir_operand src = instr->srcs[index];
   uint32_t mods =
      instr->format == AMD_FORMAT_VOP3P && !amd_has_mixed_sources(p->info) ? 0 : instr->imm[0];
   bool absolute = mods & AMD_ABS(index), negated = mods & AMD_NEG(index);
   bool extends =
      (mods & AMD_SDWA) && index < 2 && (instr->imm[1] & AMD_SDWA_SRC(index, AMD_SEL_SIGN_EXTEND));
   /* A minus sign would become part of a number. */
   bool is_number = src.kind == MIR_OPERAND_CONST || (src.reg >= 128 && src.reg <= 248);
   bool neg_call = negated && is_number && !absolute;

   next_operand(p);
   util_text_printf(p->out, "%s%s%s", extends ? "sext(" : "",
                    neg_call  ? "neg("
                    : negated ? "-"
                              : "",
                    absolute ? "|" : "");
   print_value(p->out, src);
   util_text_printf(p->out, "%s%s%s", absolute ? "|" : "", neg_call ? ")" : "", extends ? ")" : "");
}

/* Prints `count` fields of `bits` each, as name:[a,b,c]. */
static void
print_list(printer *p, const char *name, uint32_t value, unsigned bits, unsigned count)
{
   util_text_printf(p->out, " %s:", name);
   for (unsigned i = 0; i < count; i++)
      util_text_printf(p->out, "%c%u", i ? ',' : '[', value >> (i * bits) & ((1u << bits) - 1));
   util_text_append(p->out, "]");
}

static void
print_source_bits(printer *p, const char *name, uint32_t value, uint32_t usual)
{
   if ((value ^ usual) & util_mask(p->info->num_srcs))
      print_list(p, name, value, 1, p->info->num_srcs);
}

static void
print_half_selects(printer *p)
{
   uint32_t mods = p->instr->imm[0];
   uint32_t opsel = mods / AMD_OPSEL(0) & 15;
   unsigned count = p->info->num_srcs;
   if (p->instr->format == AMD_FORMAT_VOP3P) {
      print_source_bits(p, "op_sel", opsel, 0);
      print_source_bits(p, "op_sel_hi", mods / AMD_OPSEL_HI(0),
                        amd_has_mixed_sources(p->info) ? 0 : 7);
      if (!amd_has_mixed_sources(p->info)) {
         print_source_bits(p, "neg_lo", mods, 0);
         print_source_bits(p, "neg_hi", mods / AMD_NEG_HI(0), 0);
      }
   } else if (opsel && (p->info->properties & AMD_PROP_LANE_SELECT)) {
      print_list(p, "op_sel", opsel, 1, 2);
   } else if (opsel) {
      print_list(p, "op_sel", (opsel & (uint32_t)util_mask(count)) | opsel >> 3 << count, 1,
                 count + 1);
   }
}

static void
print_dpp16(printer *p, uint32_t control)
{
   static const char rows[][10] = {"row_shl", "row_shr",   "row_ror",  "",
                                   "",        "row_share", "row_xmask"};
   unsigned pattern = control & AMD_DPP_PATTERN_MASK;
   if (pattern < 0x100)
      print_list(p, "quad_perm", pattern, 2, 4);
   else if (pattern == AMD_DPP_ROW_MIRROR || pattern == AMD_DPP_ROW_HALF_MIRROR)
      util_text_append(p->out, pattern == AMD_DPP_ROW_MIRROR ? " row_mirror" : " row_half_mirror");
   else
      util_text_printf(p->out, " %s:%u", rows[pattern / 16 % 16 % ARRAY_SIZE(rows)], pattern % 16);
   util_text_printf(p->out, " row_mask:0x%x bank_mask:0x%x", control >> 20 & 15,
                    control >> 16 & 15);
   print_flag(p, control & AMD_DPP_BOUND_ZERO, "bound_ctrl:1");
}

static void
print_sdwa(printer *p, uint32_t control)
{
   static const char selects[8][7] = {"DWORD",  "BYTE_0", "BYTE_1", "BYTE_2",
                                      "BYTE_3", "WORD_0", "WORD_1"};
   if (p->instr->format != AMD_FORMAT_VOPC) {
      const char *rest = control & AMD_SDWA_PRESERVE                   ? "PRESERVE"
                         : control & AMD_SDWA_DEF(AMD_SEL_SIGN_EXTEND) ? "SEXT"
                                                                       : "PAD";
      util_text_printf(p->out, " dst_sel:%s dst_unused:UNUSED_%s", selects[control >> 8 & 7], rest);
   }
   for (unsigned i = 0; i < MIN2(p->info->num_srcs, 2u); i++)
      util_text_printf(p->out, " src%u_sel:%s", i, selects[control >> (4 * i) & 7]);
}

static const char *
encoding_suffix(const printer *p)
{
   uint32_t mods = p->instr->imm[0];
   if (mods & (AMD_DPP16 | AMD_DPP8 | AMD_SDWA))
      return mods & AMD_SDWA ? "_sdwa" : "_dpp";
   if (p->instr->format != p->info->format)
      return "_e64";
   bool has_choice = p->info->format < AMD_FORMAT_VOP3 && p->info->num_srcs &&
                     !(p->info->properties & AMD_PROP_NO_VOP3);
   return has_choice ? "_e32" : "";
}

static void
print_vector(printer *p)
{
   static const char multipliers[][7] = {"", " mul:2", " mul:4", " div:2"};
   uint32_t mods = p->instr->imm[0], control = p->instr->imm[1];
   util_text_append(p->out, encoding_suffix(p));
   print_defs(p);
   for (unsigned i = 0; i < num_written_srcs(p); i++)
      print_vector_source(p, i);

   print_half_selects(p);
   print_flag(p, mods & AMD_CLAMP, "clamp");
   util_text_append(p->out, multipliers[mods / AMD_OMOD_MUL2 & 3]);
   if (mods & AMD_SDWA)
      print_sdwa(p, control);
   if (mods & AMD_DPP16)
      print_dpp16(p, control);
   if (mods & AMD_DPP8)
      print_list(p, "dpp8", control, 3, 8);
   print_flag(p, control & AMD_DPP_FETCH_INACTIVE, "fi:1");
}

static void
print_vintrp(printer *p)
{
   static const char parameters[][4] = {"p10", "p20", "p0"};
   const uint32_t *imm = p->instr->imm;
   util_text_append(p->out, "_e32");
   print_plain_operands(p);
   if (!p->instr->num_srcs)
      util_text_printf(p->out, ", %s", parameters[imm[1]]);
   util_text_printf(p->out, ", attr%u.%c", imm[0] / 4, "xyzw"[imm[0] % 4]);
}

static void
print_cache_bits(printer *p)
{
   print_flag(p, p->instr->imm[1] & AMD_MEM_GLC, "glc");
   print_flag(p, p->instr->imm[1] & AMD_MEM_SLC, "slc");
   print_flag(p, p->instr->imm[1] & AMD_MEM_DLC, "dlc");
}

static void
print_offset(printer *p, const char *name, uint32_t offset)
{
   if (offset)
      util_text_printf(p->out, " %s:%d", name, (int32_t)offset);
}

static void
print_smem(printer *p)
{
   const amd_decoded *instr = p->instr;
   bool negative = (int32_t)instr->imm[0] < 0;
   print_defs(p);
   if (!instr->num_srcs)
      return;

   print_operand(p, instr->srcs[0]);
   bool has_sgpr = instr->srcs[1].kind != MIR_OPERAND_UNDEF;
   if (has_sgpr)
      print_operand(p, instr->srcs[1]);
   if (instr->imm[0] || !has_sgpr)
      util_text_printf(p->out, "%s%s0x%x", has_sgpr ? " offset:" : ", ", negative ? "-" : "",
                       negative ? -instr->imm[0] : instr->imm[0]);
   print_cache_bits(p);
}

static void
print_ds(printer *p)
{
   uint32_t offset = p->instr->imm[0];
   print_plain_operands(p);
   if (p->info->properties & AMD_PROP_TWO_OFFSETS) {
      print_offset(p, "offset0", offset & 0xff);
      print_offset(p, "offset1", offset >> 8);
   } else {
      print_offset(p, "offset", offset);
   }
}

static void
print_buffer(printer *p)
{
   const amd_decoded *instr = p->instr;
   if (!instr->num_srcs)
      return;

   bool indexed = instr->imm[1] & AMD_MEM_INDEXED;
   print_operand(p, instr->num_srcs == 4 ? instr->srcs[3] : instr->defs[0]);
   print_operand(p, instr->srcs[1]);
   print_operand(p, instr->srcs[0]);
   print_operand(p, instr->srcs[2]);
   if (instr->format == AMD_FORMAT_MTBUF)
      util_text_printf(p->out, " format:%u", instr->imm[1] >> 8);
   print_flag(p, indexed, "idxen");
   print_flag(p, instr->srcs[1].kind != MIR_OPERAND_UNDEF && instr->srcs[1].size > indexed,
              "offen");
   print_offset(p, "offset", instr->imm[0]);
   print_cache_bits(p);
}

static void
print_flat(printer *p)
{
   print_defs(p);
   print_operand(p, p->instr->srcs[0]);
   if (p->instr->num_srcs == 3)
      print_operand(p, p->instr->srcs[2]);
   print_operand(p, p->instr->srcs[1]);
   print_offset(p, "offset", p->instr->imm[0]);
   print_cache_bits(p);
}

static void
print_image(printer *p)
{
   static const char dims[][14] = {"1D",       "2D",       "3D",      "CUBE",
                                   "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"};
   const amd_decoded *instr = p->instr;
   uint32_t flags = instr->imm[0];
   bool scattered = instr->num_srcs > 4;

   print_operand(p, instr->num_defs ? instr->defs[0] : instr->srcs[2]);
   for (unsigned i = 3; i < instr->num_srcs; i++) {
      util_text_append(p->out, scattered && i == 3 ? ", [" : ", ");
      print_value(p->out, instr->srcs[i]);
   }
   util_text_append(p->out, scattered ? "]" : "");
   print_operand(p, instr->srcs[0]);
   if (instr->srcs[1].kind != MIR_OPERAND_UNDEF)
      print_operand(p, instr->srcs[1]);
   util_text_printf(p->out, " dmask:0x%x dim:SQ_RSRC_IMG_%s", flags & AMD_IMAGE_DMASK,
                    dims[flags >> 4 & 7]);
   print_flag(p, flags & AMD_IMAGE_UNORM, "unorm");
   print_cache_bits(p);
   print_flag(p, flags & AMD_IMAGE_A16, "a16");
   print_flag(p, flags & AMD_IMAGE_D16, "d16");
}

static void
print_export(printer *p)
{
   uint32_t flags = p->instr->imm[0];
   unsigned target = flags & AMD_EXP_TARGET_MASK;
   if (target >= AMD_EXP_PARAM0)
      util_text_printf(p->out, " param%u", target - AMD_EXP_PARAM0);
   else if (target >= AMD_EXP_POS0 && target != AMD_EXP_PRIM)
      util_text_printf(p->out, " pos%u", target - AMD_EXP_POS0);
   else if (target < AMD_EXP_MRTZ)
      util_text_printf(p->out, " mrt%u", target);
   else
      util_text_append(p->out, target == AMD_EXP_MRTZ   ? " mrtz"
                               : target == AMD_EXP_NULL ? " null"
                                                        : " prim");

   for (unsigned i = 0; i < 4; i++)
      print_operand(p, p->instr->srcs[flags & AMD_EXP_COMPRESSED ? i / 2 : i]);
   print_flag(p, flags & AMD_EXP_DONE, "done");
   print_flag(p, flags & AMD_EXP_COMPRESSED, "compr");
   print_flag(p, flags & AMD_EXP_VALID_MASK, "vm");
}

void
amd_print_instr(const amd_decoded *instr, const char *label, util_text *out)
{
   printer p = {.instr = instr, .info = &amd_op_infos[instr->op], .out = out};
   util_text_append(out, amd_op_name(instr->op));
   switch (instr->format) {
   case AMD_FORMAT_SOP1:
   case AMD_FORMAT_SOP2:
   case AMD_FORMAT_SOPC: print_plain_operands(&p); break;
   case AMD_FORMAT_SOPK: print_sopk(&p); break;
   case AMD_FORMAT_SOPP: print_sopp(&p, label); break;
   case AMD_FORMAT_VINTRP: print_vintrp(&p); break;
   case AMD_FORMAT_SMEM: print_smem(&p); break;
   case AMD_FORMAT_DS: print_ds(&p); break;
   case AMD_FORMAT_MUBUF:
   case AMD_FORMAT_MTBUF: print_buffer(&p); break;
   case AMD_FORMAT_GLOBAL:
   case AMD_FORMAT_SCRATCH: print_flat(&p); break;
   case AMD_FORMAT_MIMG: print_image(&p); break;
   case AMD_FORMAT_EXP: print_export(&p); break;
   default: print_vector(&p); break;
   }
}

enum {
   STARTS_LINE = 1 << 0,
   IS_TARGET = 1 << 1,
};

/* The word that a branch goes to, or SIZE_MAX if it is no branch or leaves the code. */
static size_t
branch_target(const amd_decoded *instr, size_t position, size_t num_words)
{
   size_t target = position + 1 + (size_t)(int16_t)instr->imm[0];
   return amd_op_has(instr->op, AMD_PROP_BRANCH) && target < num_words ? target : SIZE_MAX;
}

static void
mark_words(const uint32_t *words, size_t count, unsigned wave_size, uint8_t *marks)
{
   for (size_t at = 0; at < count;) {
      amd_decoded instr;
      bool known = amd_decode(words + at, count - at, wave_size, &instr);
      size_t target = known ? branch_target(&instr, at, count) : SIZE_MAX;
      if (target != SIZE_MAX)
         marks[target] |= IS_TARGET;
      marks[at] |= STARTS_LINE;
      at += known ? instr.num_words : 1;
   }
}

void
amd_disassemble(util_job *job, const uint8_t *code, size_t size, uint32_t wave_size, util_text *out)
{
   size_t count = size / 4;
   uint32_t *words = util_new(&job->arena, uint32_t, count);
   uint8_t *marks = util_znew(&job->arena, uint8_t, count);
   if (count)
      memcpy(words, code, count * 4);
   mark_words(words, count, wave_size, marks);

   for (size_t at = 0; at < count;) {
      if (marks[at] & IS_TARGET)
         util_text_printf(out, "L%zx:\n", at * 4);
      util_text_append(out, "   ");

      amd_decoded instr;
      if (!amd_decode(words + at, count - at, wave_size, &instr)) {
         util_text_printf(out, ".long 0x%08x ; unknown\n", words[at++]);
         continue;
      }
      char label[24];
      size_t target = branch_target(&instr, at, count);
      bool has_label = target != SIZE_MAX && (marks[target] & STARTS_LINE);
      if (has_label)
         snprintf(label, sizeof(label), "L%zx", target * 4);
      amd_print_instr(&instr, has_label ? label : NULL, out);
      util_text_append(out, "\n");
      at += instr.num_words;
   }
   for (size_t at = count * 4; at < size; at++)
      util_text_printf(out, "   .byte 0x%02x ; not a whole word\n", code[at]);
}
