/* What the SPIR-V grammar says about opcodes and names. spirv_info_gen.py writes the tables. */
#pragma once

#include <spirv/unified1/spirv.h>

#include "util/macros.h"

#define SPV_OP_LIMIT 8192

enum {
   SPV_FORM_LENGTH = 0x3f, /* the least number of words */
   SPV_FORM_TYPE = 0x40,
   SPV_FORM_RESULT = 0x80,
};

/* Zero for an opcode that the grammar lacks. */
extern const uint8_t spv_op_forms[SPV_OP_LIMIT];

/* NULL for a value that the grammar lacks. */
const char *spv_op_name(uint32_t value);
const char *spv_builtin_name(uint32_t value);
const char *spv_capability_name(uint32_t value);
const char *spv_execution_mode_name(uint32_t value);
const char *spv_execution_model_name(uint32_t value);
const char *spv_storage_class_name(uint32_t value);

/* Sorted. */
extern const char *const spv_extensions[];
extern const size_t spv_num_extensions;
