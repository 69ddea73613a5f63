/* Between the native and the compacted form. Sends and branches are never compacted here. */
#include "intel/isa/intel_compact.h"

#define IMMEDIATE_BITS (~UINT64_C(0) << 32) /* of the second word */

static ALWAYS_INLINE bool
put_index(const intel_compaction_table *table, const intel_bits *native, uint64_t *compacted)
{
   uint64_t low = native->words[0] & table->mask.words[0];
   uint64_t high = native->words[1] & table->mask.words[1];
   uint64_t hash = low * table->factors.words[0] + high * table->factors.words[1];
   uint64_t index = table->slots[hash >> 57];
   *compacted |= index << table->position;
   return table->rows[index].words[0] == low && table->rows[index].words[1] == high;
}

/* Twelve bits are kept: the top of a float, or the bottom of anything else. */
static uint32_t
widen_immediate(uint32_t kept, intel_type type)
{
   switch (type) {
   case INTEL_TYPE_F: return kept << 20;
   case INTEL_TYPE_HF: return (kept << 4) * 0x10001;
   case INTEL_TYPE_D: return (uint32_t)util_sign_extend(kept, 12);
   case INTEL_TYPE_W: return ((uint32_t)util_sign_extend(kept, 12) & 0xffff) * 0x10001;
   case INTEL_TYPE_UW: return kept * 0x10001;
   default: return kept;
   }
}

static intel_type
immediate_type(const intel_bits *native)
{
   return intel_field(native, 46, 46) ? intel_field(native, 43, 40) : intel_field(native, 91, 88);
}

uint64_t
intel_compact(intel_gen gen, const intel_bits *native)
{
   const intel_compaction_table *tables = intel_compaction_tables[gen];
   const intel_op_info *info = &intel_op_infos[intel_ops_by_code[intel_field(native, 6, 0)]];
   if (info->properties & (INTEL_PROP_SEND | INTEL_PROP_BRANCH | INTEL_PROP_FULL_SIZE))
      return 0;

   uint64_t out = INTEL_COMPACTED_BIT | intel_field(native, 15, 0) |
                  intel_field(native, 63, 56) << 16 | (uint64_t)intel_field(native, 79, 72) << 40;
   if (info->num_srcs == 3) {
      out |= (uint64_t)intel_field(native, 127, 120) << 48;
      out |= (uint64_t)intel_field(native, 111, 104) << 56;
      bool fits = put_index(&tables[INTEL_TABLE_CONTROL3], native, &out) &&
                  put_index(&tables[INTEL_TABLE_SOURCES3], native, &out) &&
                  put_index(&tables[INTEL_TABLE_SUBREGS3], native, &out);
      return fits ? out : 0;
   }

   intel_bits rest = *native;
   if (intel_field(native, 47, 46)) {
      intel_type type = immediate_type(native);
      uint32_t value = intel_field(native, 127, 96);
      uint32_t kept = type == INTEL_TYPE_F || type == INTEL_TYPE_HF ? value >> 20 : value & 0xfff;
      if (widen_immediate(kept, type) != value)
         return 0;
      out |= (uint64_t)kept << 52;
      rest.words[1] &= ~IMMEDIATE_BITS;
   } else {
      out |= (uint64_t)intel_field(native, 111, 104) << 56;
      if (!put_index(&tables[INTEL_TABLE_SRC1], native, &out))
         return 0;
   }
   bool fits = put_index(&tables[INTEL_TABLE_CONTROL], &rest, &out) &&
               put_index(&tables[INTEL_TABLE_TYPES], &rest, &out) &&
               put_index(&tables[INTEL_TABLE_SUBREGS], &rest, &out) &&
               put_index(&tables[INTEL_TABLE_SRC0], &rest, &out);
   return fits ? out : 0;
}

static bool
expand_index(const intel_compaction_table *table, uint64_t compacted, intel_bits *native)
{
   unsigned index = compacted >> table->position & (table->num_rows > 16 ? 31 : 15);
   native->words[0] |= table->rows[index].words[0];
   native->words[1] |= table->rows[index].words[1];
   return index < table->num_rows;
}

bool
intel_uncompact(intel_gen gen, uint64_t compacted, intel_bits *native)
{
   const intel_compaction_table *tables = intel_compaction_tables[gen];
   *native = (intel_bits){{compacted & 0xff7f}};
   intel_set_field(native, 63, 56, compacted >> 16);
   intel_set_field(native, 79, 72, compacted >> 40);

   if (intel_op_infos[intel_ops_by_code[compacted & 0x7f]].num_srcs == 3) {
      intel_set_field(native, 127, 120, compacted >> 48);
      intel_set_field(native, 111, 104, compacted >> 56);
      expand_index(&tables[INTEL_TABLE_SOURCES3], compacted, native);
      expand_index(&tables[INTEL_TABLE_SUBREGS3], compacted, native);
      return expand_index(&tables[INTEL_TABLE_CONTROL3], compacted, native);
   }

   for (unsigned table = INTEL_TABLE_CONTROL; table <= INTEL_TABLE_SRC0; table++)
      expand_index(&tables[table], compacted, native);
   if (intel_field(native, 47, 46)) {
      native->words[1] &= ~IMMEDIATE_BITS;
      intel_set_field(native, 127, 96, widen_immediate(compacted >> 52, immediate_type(native)));
   } else {
      intel_set_field(native, 111, 104, compacted >> 56);
      expand_index(&tables[INTEL_TABLE_SRC1], compacted, native);
   }
   return true;
}
