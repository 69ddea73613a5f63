/* The form that intel_compaction.py gives its tables. */
#pragma once

#include "intel/isa/intel_encoding.h"

typedef enum intel_table_id {
   INTEL_TABLE_CONTROL,
   INTEL_TABLE_TYPES,
   INTEL_TABLE_SUBREGS,
   INTEL_TABLE_SRC0,
   INTEL_TABLE_SRC1,
   INTEL_TABLE_CONTROL3,
   INTEL_TABLE_SOURCES3,
   INTEL_TABLE_SUBREGS3,
   INTEL_TABLE_COUNT,
} intel_table_id;

typedef struct intel_compaction_table {
   intel_bits mask;    /* the native bits that a row gives */
   intel_bits factors; /* of a hash that sends each row to a slot of its own */
   uint8_t position;   /* of the index in a compacted instruction */
   uint8_t num_rows;
   uint8_t slots[128];
   intel_bits rows[32];
} intel_compaction_table;

extern const intel_compaction_table intel_compaction_tables[2][INTEL_TABLE_COUNT];
