/* Appending instructions whose operands the encodings can hold, and copies between the files. */
#include "amd/compiler/amd_select_ops.h"

#define CACHE_BITS 7

/* Reusing a copy keeps a register busy, so one older than this many NIR instructions is made again.
 */
#define MAX_COPY_AGE 256

typedef struct copy_entry {
   mir_operand from, to;
   uint32_t kind, position;
   uint32_t depth, scope;
} copy_entry;

struct amd_copy_cache {
   copy_entry entries[1 << CACHE_BITS];
   UTIL_VEC(uint32_t) open_scopes;
   uint32_t last_scope;
};

amd_copy_cache *
amd_copy_cache_create(util_arena *arena)
{
   return util_znew(arena, amd_copy_cache, 1);
}

void
amd_open_scope(amd_selector *s)
{
   s->copies->last_scope++;
   util_vec_push(&s->job->scratch, &s->copies->open_scopes, s->copies->last_scope);
}

void
amd_close_scope(amd_selector *s)
{
   s->copies->open_scopes.count--;
}

static copy_entry *
copy_slot(amd_selector *s, mir_operand from, unsigned kind)
{
   uint32_t hash = (from.value + kind * 0x100193u + ((uint32_t)from.offset << 26)) * 0x9e3779b1u;
   return &s->copies->entries[hash >> (32 - CACHE_BITS)];
}

bool
amd_recall_copy(amd_selector *s, mir_operand from, unsigned kind, mir_operand *to)
{
   const copy_entry *entry = copy_slot(s, from, kind);
   *to = entry->to;
   return entry->kind == kind && amd_same_operand(entry->from, from) &&
          s->current.id - entry->position <= MAX_COPY_AGE &&
          entry->depth < s->copies->open_scopes.count &&
          s->copies->open_scopes.data[entry->depth] == entry->scope;
}

mir_operand
amd_remember_copy(amd_selector *s, mir_operand from, unsigned kind, mir_operand to)
{
   if (from.kind != MIR_OPERAND_REG) {
      uint32_t depth = s->copies->open_scopes.count - 1;
      *copy_slot(s, from, kind) =
         (copy_entry){from, to, kind, s->current.id, depth, s->copies->open_scopes.data[depth]};
   }
   return to;
}

static ALWAYS_INLINE mir_instr *
append(amd_selector *s, unsigned op, unsigned num_defs, unsigned num_srcs, unsigned flags)
{
   mir_instr *instr = mir_new_instr(s->mir, op, num_defs, num_srcs);
   instr->flags = (uint16_t)flags;
   instr->mask_epoch = s->mask_epoch;
   instr->position = s->current.id;
   util_vec_push(&s->job->arena, &mir_get_block(s->mir, s->block)->instrs, instr);
   return instr;
}

static ALWAYS_INLINE mir_operand
define_temp(amd_selector *s, mir_instr *instr, unsigned index, unsigned file, unsigned size)
{
   mir_operand temp = mir_new_temp(s->mir, file, size);
   s->mir->temps.data[temp.value].def = instr;
   instr->operands[index] = temp;
   return temp;
}

static bool
is_reg(mir_operand operand, unsigned reg)
{
   return operand.kind == MIR_OPERAND_REG && operand.reg == reg;
}

mir_instr *
amd_emit(amd_selector *s, unsigned op, unsigned num_defs, unsigned num_srcs,
         const mir_operand *operands)
{
   bool writes_scc = amd_op_has(op, AMD_PROP_WRITES_SCC);
   bool reads_scc = amd_op_has(op, AMD_PROP_READS_SCC);
   bool writes_exec = amd_op_has(op, AMD_PROP_WRITES_EXEC);
   bool reads_exec = amd_op_has(op, AMD_PROP_READS_EXEC | AMD_PROP_SCALAR_DEF);
   bool pure = amd_op_has(op, AMD_PROP_SALU | AMD_PROP_VALU) && !amd_op_has(op, AMD_PROP_EFFECT);
   pure |= op == MIR_OP_COPY || op == MIR_OP_COLLECT || op == MIR_OP_SPLIT;
   mir_instr *instr = append(s, op, num_defs + writes_scc, num_srcs + reads_scc, 0);

   for (unsigned i = 0; i < num_defs; i++) {
      mir_operand def = instr->operands[i] = operands[i];
      if (def.kind == MIR_OPERAND_TEMP) {
         s->mir->temps.data[def.value].def = instr;
      } else if (def.reg != AMD_REG_NULL) {
         writes_exec |= def.reg == AMD_REG_EXEC;
         pure = false;
      }
   }
   for (unsigned i = 0; i < num_srcs; i++) {
      mir_srcs(instr)[i] = operands[num_defs + i];
      reads_exec |= is_reg(operands[num_defs + i], AMD_REG_EXEC);
   }
   if (writes_scc) {
      instr->operands[num_defs] = mir_reg(AMD_REG_SCC, 1);
      s->scc = NIR_NONE;
   }
   if (reads_scc)
      mir_srcs(instr)[num_srcs] = mir_reg(AMD_REG_SCC, 1);

   instr->flags =
      (pure && !writes_exec ? MIR_INSTR_PURE : 0) | (reads_exec ? MIR_INSTR_READS_MASK : 0);
   s->mask_epoch += writes_exec;
   return instr;
}

static bool
is_literal(mir_operand operand, amd_type type)
{
   return operand.kind == MIR_OPERAND_CONST && !amd_is_inline_constant(operand.value, type);
}

mir_operand
amd_salu(amd_selector *s, unsigned op, mir_operand x, mir_operand y)
{
   const amd_op_info *info = &amd_op_infos[op];
   if (info->num_srcs == 2 && is_literal(x, info->src_types[0]) &&
       is_literal(y, info->src_types[1]) && x.value != y.value)
      x = amd_to_sgpr(s, x);

   mir_operand def = amd_none();
   if (info->num_defs)
      def = amd_new_sgpr(s, amd_type_sizes[info->def_types[0]]);
   mir_operand operands[] = {def, x, y};
   amd_emit(s, op, info->num_defs, info->num_srcs, operands + !info->num_defs);
   return def;
}

/* One bit for each source that the constant bus has no room for. The last source has the first
 * claim, since it may be a lane mask, which cannot move to a VGPR.
 */
static ALWAYS_INLINE unsigned
sources_to_copy(const amd_op_info *info, const mir_operand *srcs)
{
   unsigned limit = info->properties & AMD_PROP_ONE_SCALAR ? 1 : 2;
   unsigned count = 0, excess = 0;
   mir_operand read[2];
   bool has_literal = amd_has_mixed_sources(info);

   for (unsigned i = info->num_srcs; i--;) {
      mir_operand src = srcs[i];
      bool is_const = src.kind == MIR_OPERAND_CONST;
      if (amd_is_vgpr(src) || (is_const && amd_is_inline_constant(src.value, info->src_types[i])))
         continue;
      if ((count > 0 && amd_same_operand(read[0], src)) ||
          (count > 1 && amd_same_operand(read[1], src)))
         continue;

      if (count == limit || (is_const && has_literal)) {
         excess |= 1u << i;
      } else {
         read[count++] = src;
         has_literal |= is_const;
      }
   }
   return excess;
}

bool
amd_sources_fit(unsigned op, const mir_operand *srcs)
{
   return !sources_to_copy(&amd_op_infos[op], srcs);
}

mir_instr *
amd_emit_valu(amd_selector *s, unsigned op, const mir_operand *srcs, uint32_t modifiers,
              uint32_t control)
{
   const amd_op_info *info = &amd_op_infos[op];
   unsigned num_defs = info->num_defs, num_srcs = info->num_srcs;
   mir_operand legal[3];
   for (unsigned i = 0; i < num_srcs; i++) {
      legal[i] = srcs[i];
      if (srcs[i].kind == MIR_OPERAND_CONST &&
          (info->src_types[i] == AMD_TYPE_MASK ||
           (amd_has_mixed_sources(info) && is_literal(srcs[i], AMD_TYPE_F32))))
         legal[i] = amd_to_sgpr(s, srcs[i]);
   }

   unsigned excess = sources_to_copy(info, legal);
   if (modifiers & (AMD_DPP16 | AMD_DPP8))
      excess |= (1u << MIN2(num_srcs, 2)) - 1;
   for (unsigned i = 0; unlikely(excess) && i < num_srcs; i++) {
      if (excess & (1u << i))
         legal[i] = amd_to_vgpr(s, legal[i]);
   }

   bool scalar_def = info->properties & AMD_PROP_SCALAR_DEF;
   unsigned flags = MIR_INSTR_PURE | (scalar_def || num_defs > 1 ? MIR_INSTR_READS_MASK : 0);
   mir_instr *instr = append(s, op, num_defs, num_srcs, flags);
   instr->imm[0] = modifiers;
   instr->imm[1] = control;
   for (unsigned i = 0; i < num_defs; i++) {
      if (info->def_types[i] == AMD_TYPE_MASK)
         define_temp(s, instr, i, AMD_FILE_SGPR, s->mask_size);
      else
         define_temp(s, instr, i, scalar_def ? AMD_FILE_SGPR : AMD_FILE_VGPR,
                     amd_type_sizes[info->def_types[i]]);
   }
   for (unsigned i = 0; i < num_srcs; i++)
      instr->operands[num_defs + i] = legal[i];
   return instr;
}

mir_operand
amd_binary(amd_selector *s, unsigned scalar_op, unsigned vector_op, mir_operand x, mir_operand y)
{
   if (amd_is_vgpr(x) || amd_is_vgpr(y))
      return amd_valu2(s, vector_op, x, y);
   return amd_salu(s, scalar_op, x, y);
}

mir_operand
amd_add(amd_selector *s, mir_operand x, mir_operand y)
{
   if (x.kind == MIR_OPERAND_CONST && y.kind == MIR_OPERAND_CONST)
      return amd_imm(x.value + y.value);
   if (amd_is_imm(x, 0) || amd_is_imm(y, 0))
      return amd_is_imm(x, 0) ? y : x;
   return amd_binary(s, AMD_OP_S_ADD_I32, AMD_OP_V_ADD_NC_U32, x, y);
}

static mir_operand
copy_to(amd_selector *s, unsigned file, mir_operand operand)
{
   mir_instr *copy = append(s, MIR_OP_COPY, 1, 1, MIR_INSTR_PURE);
   copy->operands[1] = operand;
   return define_temp(s, copy, 0, file, operand.size);
}

mir_operand
amd_to_vgpr(amd_selector *s, mir_operand operand)
{
   if (amd_is_vgpr(operand))
      return operand;

   mir_operand known;
   if (amd_recall_copy(s, operand, AMD_COPY_TO_VGPR, &known))
      return known;
   return amd_remember_copy(s, operand, AMD_COPY_TO_VGPR, copy_to(s, AMD_FILE_VGPR, operand));
}

mir_operand
amd_to_sgpr(amd_selector *s, mir_operand operand)
{
   if (operand.kind == MIR_OPERAND_TEMP && operand.file == AMD_FILE_SGPR)
      return operand;
   if (operand.kind == MIR_OPERAND_REG) {
      unsigned op = operand.size == 2 ? AMD_OP_S_MOV_B64 : AMD_OP_S_MOV_B32;
      return amd_salu1(s, op, operand);
   }

   mir_operand known;
   if (amd_recall_copy(s, operand, AMD_COPY_TO_SGPR, &known))
      return known;
   if (!amd_is_vgpr(operand))
      return amd_remember_copy(s, operand, AMD_COPY_TO_SGPR, copy_to(s, AMD_FILE_SGPR, operand));

   mir_operand parts[16];
   assert(operand.size <= ARRAY_SIZE(parts));
   for (unsigned i = 0; i < operand.size; i++)
      parts[i] = amd_valu1(s, AMD_OP_V_READFIRSTLANE_B32, mir_part(operand, i, 1));
   mir_operand scalar = amd_collect(s, AMD_FILE_SGPR, parts, operand.size);
   amd_remember_copy(s, scalar, AMD_COPY_TO_VGPR, operand);
   return amd_remember_copy(s, operand, AMD_COPY_TO_SGPR, scalar);
}

static mir_operand
extract_field(amd_selector *s, mir_operand x, unsigned offset, unsigned width, bool is_signed)
{
   uint32_t mask = (uint32_t)util_mask(width);
   if (x.kind == MIR_OPERAND_CONST) {
      uint32_t field = (x.value >> offset) & mask;
      return amd_imm(is_signed ? (uint32_t)util_sign_extend(field, width) : field);
   }
   if (!offset && !is_signed)
      return amd_binary(s, AMD_OP_S_AND_B32, AMD_OP_V_AND_B32, amd_imm(mask), x);

   bool is_top = offset + width == 32;
   if (amd_is_vgpr(x)) {
      if (is_top) {
         unsigned op = is_signed ? AMD_OP_V_ASHRREV_I32 : AMD_OP_V_LSHRREV_B32;
         return amd_valu2(s, op, amd_imm(offset), x);
      }
      unsigned op = is_signed ? AMD_OP_V_BFE_I32 : AMD_OP_V_BFE_U32;
      return amd_valu3(s, op, x, amd_imm(offset), amd_imm(width));
   }
   if (is_top)
      return amd_salu(s, is_signed ? AMD_OP_S_ASHR_I32 : AMD_OP_S_LSHR_B32, x, amd_imm(offset));
   unsigned op = is_signed ? AMD_OP_S_BFE_I32 : AMD_OP_S_BFE_U32;
   return amd_salu(s, op, x, amd_imm(offset | width << 16));
}

mir_operand
amd_extract(amd_selector *s, mir_operand operand, unsigned select)
{
   if (select == AMD_SEL_DWORD)
      return operand;
   mir_operand known;
   if (amd_recall_copy(s, operand, select, &known))
      return known;

   unsigned field = select & ~AMD_SEL_SIGN_EXTEND;
   unsigned width = field >= AMD_SEL_WORD0 ? 16 : 8;
   unsigned offset = width * (field - (width == 16 ? AMD_SEL_WORD0 : AMD_SEL_BYTE0));
   mir_operand result = extract_field(s, operand, offset, width, select & AMD_SEL_SIGN_EXTEND);
   return amd_remember_copy(s, operand, select, result);
}

/* The registers that these parts were split from, if they lie there in order. */
static bool
find_whole(amd_selector *s, const mir_operand *parts, unsigned count, mir_operand *whole)
{
   mir_instr *split = mir_look_through(s->mir, parts[0], s->mask_epoch);
   if (!split || split->op != MIR_OP_SPLIT || split->num_defs != count)
      return false;
   for (unsigned i = 0; i < count; i++) {
      if (!amd_same_operand(parts[i], split->operands[i]))
         return false;
   }
   *whole = mir_srcs(split)[0];
   return true;
}

mir_operand
amd_collect(amd_selector *s, unsigned file, const mir_operand *parts, unsigned count)
{
   if (count == 1)
      return file == AMD_FILE_VGPR ? amd_to_vgpr(s, parts[0]) : amd_to_sgpr(s, parts[0]);

   mir_operand whole;
   if (find_whole(s, parts, count, &whole) && whole.file == file)
      return whole;

   mir_instr *collect = append(s, MIR_OP_COLLECT, 1, count, MIR_INSTR_PURE);
   unsigned size = 0;
   for (unsigned i = 0; i < count; i++) {
      assert(file == AMD_FILE_VGPR || !amd_is_vgpr(parts[i]));
      collect->operands[1 + i] = parts[i];
      size += parts[i].size;
   }
   return define_temp(s, collect, 0, file, size);
}

void
amd_split(amd_selector *s, mir_operand vector, unsigned part_size, mir_operand *parts)
{
   unsigned count = vector.size / part_size;
   assert(vector.kind == MIR_OPERAND_TEMP && count * part_size == vector.size);
   if (count == 1) {
      parts[0] = vector;
      return;
   }

   mir_instr *split = append(s, MIR_OP_SPLIT, count, 1, MIR_INSTR_PURE);
   split->operands[count] = vector;
   for (unsigned i = 0; i < count; i++)
      parts[i] = define_temp(s, split, i, vector.file, part_size);
}
