/* The spellings that the printer and the parser share. */
#pragma once

#include "compiler/nir/nir.h"

typedef enum nir_syntax_field {
   NIR_FIELD_FLAGS,
   NIR_FIELD_AUX,
   NIR_FIELD_IMM,
   NIR_FIELD_COUNT,
} nir_syntax_field;

/* An attribute that is one word: it says that field & mask == value. */
typedef struct nir_syntax_word {
   const char *name; /* NULL ends the table */
   bool (*applies)(unsigned op);
   nir_syntax_field field;
   uint32_t mask, value;
} nir_syntax_word;

/* A member of nir_shader_info, which gets a line if it differs from its initial value. */
typedef struct nir_syntax_setting {
   const char *name; /* NULL ends the table */
   uint32_t offset, element_size, count, initial;
} nir_syntax_setting;

extern const nir_syntax_word nir_syntax_words[];
extern const nir_syntax_setting nir_syntax_settings[];
extern const char *const nir_syntax_image_srcs[NIR_IMAGE_SRC_COUNT];
extern const char *const nir_syntax_descriptor_types[SHADER_DESCRIPTOR_TYPE_COUNT];

static inline bool
nir_syntax_imm_is(unsigned op, const char *meaning)
{
   return strcmp(nir_op_infos[op].imm_name, meaning) == 0;
}

/* Whether the immediate is written as the first operand. */
bool nir_syntax_imm_is_operand(unsigned op);

/* The name of the attribute that gives `aux` as a number. "align" gives two to its power. */
const char *nir_syntax_aux_name(unsigned op);

/* The size of a constant source that does not state one. */
unsigned nir_syntax_const_size(const nir_instr *instr, unsigned src);
