/* Instructions as text that iga64 assembles. Immediates are hexadecimal, so no bit is lost. */
#include "intel/isa/intel_encoding.h"

typedef char name_table[16][8];

static const name_table types = {"ub", "uw", "ud", "uq", "b", "w", "d", "q", "vf", "hf", "f", "df"};
static const name_table conditions = {"", "eq", "ne", "gt", "ge", "lt", "le", "", "ov", "un"};
static const name_table predicates = {"",       "",       "anyv",   "allv",  "any2h",
                                      "all2h",  "any4h",  "all4h",  "any8h", "all8h",
                                      "any16h", "all16h", "any32h", "all32h"};
static const name_table maths = {"",    "inv", "log",         "exp",  "sqt", "rsqt",
                                 "sin", "cos", [11] = "idiv", "iqot", "irem"};
static const name_table syncs = {"nop", "", "allrd", "allwr", [14] = "bar", "host"};
static const name_table sfids = {"null", "",     "smpl", "gtwy", "dc2", "rc",  "urb", "ts",
                                 "vme",  "dcro", "dc0",  "pixi", "dc1", "tgm", "slm", "ugm"};
static const name_table arfs = {"null", "a", "acc", "f",   "ce", "msg", "sp", "sr",
                                "cr",   "n", "ip",  "tdr", "tm", "fc",  "",   "dbg"};

static const char *
name(const name_table table, unsigned code)
{
   return table[code & 15][0] ? table[code & 15] : "?";
}

static void
print_place(intel_reg reg, util_text *out)
{
   unsigned number = reg.value / INTEL_GRF_BYTES;
   unsigned element = reg.value % INTEL_GRF_BYTES / intel_type_size(reg.type);
   unsigned kind = number & 0xf0;
   if (reg.file == INTEL_REG_INDIRECT)
      util_text_printf(out, "r[a0.%u,%d]", reg.address, (int32_t)reg.value);
   else if (reg.file == INTEL_REG_GRF)
      util_text_printf(out, "r%u.%u", number, element);
   else if (kind == INTEL_ARF_NULL || kind == INTEL_ARF_IP || kind == INTEL_ARF_CHANNEL_ENABLE)
      util_text_append(out, name(arfs, number >> 4));
   else
      util_text_printf(out, "%s%u.%u", name(arfs, number >> 4), number & 15, element);
}

static void
print_source(const intel_instr *instr, unsigned index, util_text *out)
{
   intel_reg reg = instr->src[index];
   if (reg.file == INTEL_REG_IMM) {
      bool is_vector = reg.type == INTEL_TYPE_UV || reg.type == INTEL_TYPE_V;
      if (reg.type == INTEL_TYPE_D || reg.type == INTEL_TYPE_W) {
         int64_t value = util_sign_extend(reg.value, 8 * intel_type_size(reg.type));
         util_text_printf(out, " %d:%s", (int)value, types[reg.type]);
      } else {
         util_text_printf(out, " 0x%X:%s", reg.value,
                          is_vector ? reg.type ? "v" : "uv" : name(types, reg.type));
      }
      return;
   }

   const char *negate = intel_op_has(instr->op, INTEL_PROP_LOGIC) ? "~" : "-";
   util_text_printf(out, " %s%s", reg.negate ? negate : "", reg.abs ? "(abs)" : "");
   print_place(reg, out);
   if (index == 2)
      util_text_printf(out, "<%u>", reg.hstride ? reg.hstride : reg.vstride);
   else if (intel_num_srcs(instr) == 3)
      util_text_printf(out, "<%u;%u>", reg.vstride, reg.hstride);
   else if (reg.vstride == INTEL_VSTRIDE_PER_ROW)
      util_text_printf(out, "<%u,%u>", reg.width, reg.hstride);
   else
      util_text_printf(out, "<%u;%u,%u>", reg.vstride, reg.width, reg.hstride);
   util_text_printf(out, ":%s", name(types, reg.type));
}

static void
print_payload(intel_reg reg, util_text *out)
{
   if (reg.file == INTEL_REG_GRF)
      util_text_printf(out, " r%u", reg.value / INTEL_GRF_BYTES);
   else
      util_text_append(out, " null");
}

static void
print_send(intel_gen gen, const intel_instr *instr, util_text *out)
{
   print_payload(instr->dst, out);
   print_payload(instr->src[0], out);
   print_payload(instr->src[1], out);

   uint32_t ex_desc = instr->ex_desc;
   if (gen == INTEL_DG2 && (!instr->ex_desc_in_a0 || instr->extended_offset)) {
      util_text_printf(out, ":%u", intel_payload_length(instr, 1));
      ex_desc &= ~INTEL_EX_DESC_LENGTH(31);
   }
   if (instr->ex_desc_in_a0)
      util_text_printf(out, " a0.%u", intel_ex_desc_dword(instr));
   else
      util_text_printf(out, " 0x%X", ex_desc);
   if (instr->desc_in_a0)
      util_text_append(out, " a0.0");
   else
      util_text_printf(out, " 0x%08X", instr->desc);
}

static void
print_sync_source(intel_reg reg, util_text *out)
{
   if (reg.file == INTEL_REG_IMM)
      util_text_printf(out, " 0x%X", reg.value);
   else
      util_text_append(out, " null");
}

static void
print_predicate(const intel_instr *instr, util_text *out)
{
   if (!instr->predicate) {
      util_text_append(out, instr->no_mask ? "(W) " : "    ");
      return;
   }
   util_text_printf(out, "(%s%sf%u.%u%s%s) ", instr->no_mask ? "W&" : "", instr->invert ? "~" : "",
                    instr->flag / 2, instr->flag % 2,
                    instr->predicate > INTEL_PRED_NORMAL ? "." : "", predicates[instr->predicate]);
}

static void
print_opcode(const intel_instr *instr, util_text *out)
{
   util_text_append(out, intel_op_infos[instr->op].name);
   if (intel_op_has(instr->op, INTEL_PROP_SEND))
      util_text_printf(out, ".%s", name(sfids, instr->function));
   else if (instr->op == INTEL_OP_MATH || instr->op == INTEL_OP_SYNC)
      util_text_printf(out, ".%s",
                       name(instr->op == INTEL_OP_MATH ? maths : syncs, instr->function));
   else if (instr->op == INTEL_OP_BFN)
      util_text_printf(out, ".0x%02X", instr->function);
   else if (intel_op_has(instr->op, INTEL_PROP_BRANCH) && instr->acc_write)
      util_text_append(out, ".b");

   if (instr->op != INTEL_OP_NOP && instr->op != INTEL_OP_SYNC && instr->op != INTEL_OP_JMPI)
      util_text_printf(out, " (%u|M%u)", instr->exec_size, instr->group);
}

static void
print_option(bool present, const char *text, bool *any, util_text *out)
{
   if (present) {
      util_text_printf(out, "%s%s", *any ? "," : " {", text);
      *any = true;
   }
}

static void
print_options(const intel_instr *instr, bool compacted, util_text *out)
{
   static const char pipes[8][3] = {"@", "F@", "I@", "L@", "A@"};
   static const char uses[4][5] = {[INTEL_TOKEN_SRC] = ".src", [INTEL_TOKEN_DST] = ".dst"};
   intel_swsb swsb = instr->swsb;
   bool any = false;
   print_option(instr->acc_write && !intel_op_has(instr->op, INTEL_PROP_BRANCH), "AccWrEn", &any,
                out);
   print_option(compacted, "Compacted", &any, out);
   print_option(instr->eot, "EOT", &any, out);
   print_option(instr->extended_offset, "ExBSO", &any, out);
   print_option(swsb.distance, pipes[swsb.pipe], &any, out);
   if (swsb.distance)
      util_text_printf(out, "%u", swsb.distance);
   print_option(swsb.use, "$", &any, out);
   if (swsb.use)
      util_text_printf(out, "%u%s", swsb.token, uses[swsb.use]);
   if (any)
      util_text_append(out, "}");
}

static void
print_without_options(intel_gen gen, const intel_instr *instr, uint32_t address, util_text *out)
{
   print_predicate(instr, out);
   print_opcode(instr, out);
   if (intel_op_has(instr->op, INTEL_PROP_SEND)) {
      print_send(gen, instr, out);
   } else if (intel_op_has(instr->op, INTEL_PROP_BRANCH)) {
      util_text_printf(out, " L%u", address + (uint32_t)instr->jip);
      if (intel_op_has(instr->op, INTEL_PROP_HAS_UIP))
         util_text_printf(out, " L%u", address + (uint32_t)instr->uip);
   } else if (instr->op == INTEL_OP_SYNC) {
      print_sync_source(instr->src[0], out);
   } else if (instr->op != INTEL_OP_NOP) {
      if (instr->condition) {
         util_text_printf(out, " (%s)f%u.%u", name(conditions, instr->condition), instr->flag / 2,
                          instr->flag % 2);
      }
      util_text_append(out, instr->saturate ? " (sat)" : " ");
      print_place(instr->dst, out);
      util_text_printf(out, "<%u>:%s", intel_dst_stride(instr->dst), name(types, instr->dst.type));
      for (unsigned i = 0; i < intel_num_srcs(instr); i++)
         print_source(instr, i, out);
   }
}

void
intel_print_instr(intel_gen gen, const intel_instr *instr, uint32_t address, util_text *out)
{
   print_without_options(gen, instr, address, out);
   print_options(instr, false, out);
}

/* What to skip where no instruction is. */
static size_t
unknown_length(const uint8_t *code, size_t size)
{
   return MIN2(size, size >= 4 && (code[3] & INTEL_COMPACTED_BIT >> 24) ? 8 : 16);
}

static const bool *
find_labels(util_job *job, intel_gen gen, const uint8_t *code, size_t size)
{
   bool *labels = util_znew(&job->arena, bool, size / 8 + 1);
   intel_instr instr;
   for (size_t at = 0; at < size;) {
      unsigned length = intel_decode(gen, code + at, size - at, &instr);
      for (unsigned i = 0; length && intel_op_has(instr.op, INTEL_PROP_BRANCH) && i < 2; i++) {
         uint32_t target = (uint32_t)at + (uint32_t)(i ? instr.uip : instr.jip);
         if (target <= size && (!i || intel_op_has(instr.op, INTEL_PROP_HAS_UIP)))
            labels[target / 8] = true;
      }
      at += length ? length : unknown_length(code + at, size - at);
   }
   return labels;
}

void
intel_disassemble(util_job *job, intel_gen gen, const uint8_t *code, size_t size, util_text *out)
{
   const bool *labels = find_labels(job, gen, code, size);
   intel_instr instr;
   for (size_t at = 0; at < size;) {
      if (labels[at / 8])
         util_text_printf(out, "L%zu:\n", at);

      size_t length = intel_decode(gen, code + at, size - at, &instr);
      if (length) {
         print_without_options(gen, &instr, (uint32_t)at, out);
         print_options(&instr, length == 8, out);
      } else {
         length = unknown_length(code + at, size - at);
         util_text_append(out, "// unknown:");
         for (size_t i = 0; i < length; i++)
            util_text_printf(out, " %02x", code[at + i]);
      }
      util_text_append(out, "\n");
      at += length;
   }
   if (size % 8 == 0 && labels[size / 8])
      util_text_printf(out, "L%zu:\n", size);
}
