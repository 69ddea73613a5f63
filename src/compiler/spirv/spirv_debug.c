/* Source positions and variables' names, for a shader that keeps them. Debug information that is
 * malformed is passed over, so that asking for it never changes what compiles, or to what.
 */
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "compiler/spirv/spirv_private.h"

#define MAX_CHAIN_DEPTH 16

typedef struct debug_id {
   uint32_t word; /* a label's last line instruction, or anything else's OpName; or 0 */
   /* Plus 1, or 0: the file of an OpString or a DebugSource, or else the name. */
   uint32_t file, name;
   uint32_t member_names; /* a structure's last, in spv_debug.members, plus 1 */
} debug_id;

typedef struct member_name {
   uint32_t word, earlier;
   const char *text; /* once it has been asked for */
} member_name;

struct spv_debug {
   debug_id *ids;
   UTIL_VEC(member_name) members;
   uint32_t set; /* the id of NonSemantic.Shader.DebugInfo.100 */
   util_text text;
   uint32_t text_file; /* that `text` belongs to, plus 1 */
};

static debug_id *
find_id(spv_translator *t, uint32_t id)
{
   return &t->debug->ids[id < t->bound ? id : 0];
}

static const uint32_t *
definition(const spv_translator *t, uint32_t id, SpvOp op)
{
   uint32_t word = spv_peek(t, id)->word;
   return word && spv_opcode(t->words + word) == op ? t->words + word : NULL;
}

static void
append_string(util_text *text, const uint32_t *w, unsigned first)
{
   if (w && first < spv_length(w))
      util_text_printf(text, "%.*s", (int)(spv_length(w) - first) * 4, (const char *)(w + first));
}

static const char *
copy_string(spv_translator *t, const uint32_t *w, unsigned first)
{
   util_text text = util_text_create(&t->job->arena);
   append_string(&text, w, first);
   return util_text_string(&text);
}

/* Returns its index plus 1, or 0 if the id is no string. */
static uint32_t
file_named(spv_translator *t, uint32_t id)
{
   const uint32_t *string = definition(t, id, SpvOpString);
   if (!string)
      return 0;
   if (!find_id(t, id)->file) {
      util_vec_push(&t->job->arena, &t->shader->files,
                    (nir_source_file){copy_string(t, string, 2)});
      find_id(t, id)->file = t->shader->files.count;
   }
   return find_id(t, id)->file;
}

static void
continue_text(spv_translator *t, const uint32_t *w, unsigned first)
{
   spv_debug *debug = t->debug;
   if (!debug->text_file || !w)
      return;
   spv_charge(t, spv_length(w));
   append_string(&debug->text, w, first);
   if (debug->text.chars.count)
      t->shader->files.data[debug->text_file - 1].text = util_text_string(&debug->text);
}

static uint32_t
begin_text(spv_translator *t, uint32_t name, const uint32_t *w, unsigned first)
{
   t->debug->text = util_text_create(&t->job->arena);
   t->debug->text_file = file_named(t, name);
   continue_text(t, w, first);
   return t->debug->text_file;
}

static uint32_t
operand(const uint32_t *w, unsigned index)
{
   return index < spv_length(w) ? w[index] : 0;
}

static bool
is_debug_op(const spv_translator *t, const uint32_t *w,
            enum NonSemanticShaderDebugInfo100Instructions op)
{
   return spv_opcode(w) == SpvOpExtInst && w[3] == t->debug->set && w[4] == op;
}

static bool
sets_line(const spv_translator *t, const uint32_t *w)
{
   return spv_opcode(w) == SpvOpLine || spv_opcode(w) == SpvOpNoLine ||
          is_debug_op(t, w, NonSemanticShaderDebugInfo100DebugLine) ||
          is_debug_op(t, w, NonSemanticShaderDebugInfo100DebugNoLine);
}

static void
index_extended(spv_translator *t, const uint32_t *w)
{
   if (is_debug_op(t, w, NonSemanticShaderDebugInfo100DebugSource)) {
      const uint32_t *text = definition(t, operand(w, 6), SpvOpString);
      uint32_t file = begin_text(t, operand(w, 5), text, 2);
      find_id(t, w[2])->file = file;
   } else if (is_debug_op(t, w, NonSemanticShaderDebugInfo100DebugSourceContinued)) {
      continue_text(t, definition(t, operand(w, 5), SpvOpString), 2);
   }
}

/* By the specification a line ends with its block. glslang counts on it lasting, so it does. */
void
spv_index_debug_info(spv_translator *t)
{
   t->debug = util_znew(t->arena, spv_debug, 1);
   t->debug->ids = util_znew(t->arena, debug_id, t->bound);
   uint32_t last_line = 0;
   for (uint32_t word = SPV_HEADER_WORDS; word < t->num_words;
        word += spv_length(t->words + word)) {
      const uint32_t *w = t->words + word;
      last_line = sets_line(t, w) ? word : last_line;
      switch (spv_opcode(w)) {
      case SpvOpExtInstImport:
         if (!strcmp(copy_string(t, w, 2), "NonSemantic.Shader.DebugInfo.100"))
            t->debug->set = w[1];
         break;
      case SpvOpSource: begin_text(t, operand(w, 3), w, 4); break;
      case SpvOpSourceContinued: continue_text(t, w, 1); break;
      case SpvOpExtInst: index_extended(t, w); break;
      case SpvOpName: find_id(t, w[1])->word = word; break;
      case SpvOpMemberName:
         util_vec_push(t->arena, &t->debug->members,
                       (member_name){word, find_id(t, w[1])->member_names});
         find_id(t, w[1])->member_names = t->debug->members.count;
         break;
      case SpvOpLabel: find_id(t, w[1])->word = last_line; break;
      default: break;
      }
   }
}

void
spv_note_line(spv_translator *t, const uint32_t *w)
{
   if (!sets_line(t, w))
      return;

   uint32_t file = 0, line = 0;
   if (spv_opcode(w) == SpvOpLine) {
      file = file_named(t, w[1]);
      line = w[2];
   } else if (spv_opcode(w) == SpvOpExtInst) {
      const uint32_t *constant = definition(t, operand(w, 6), SpvOpConstant);
      file = find_id(t, operand(w, 5))->file;
      line = constant ? operand(constant, 3) : 0;
   }
   t->b->position = file && line ? (nir_position){file - 1, line} : (nir_position){0};
}

void
spv_note_block(spv_translator *t, uint32_t label)
{
   uint32_t word = find_id(t, label)->word;
   if (word)
      spv_note_line(t, t->words + word);

   /* A loop is opened before its header is read, and must have the header's line. */
   const uint32_t *w = t->words + spv_peek(t, label)->word;
   w += spv_length(w);
   if (is_debug_op(t, w, NonSemanticShaderDebugInfo100DebugScope))
      w += spv_length(w);
   spv_note_line(t, w);
}

/* The name of what a pointer points into, plus 1; or 0. */
static uint32_t
name_of(spv_translator *t, uint32_t pointer)
{
   for (unsigned depth = 0; depth < MAX_CHAIN_DEPTH; depth++) {
      const uint32_t *chain = definition(t, pointer, SpvOpAccessChain);
      pointer = chain ? chain[3] : pointer;
   }
   debug_id *id = find_id(t, pointer);
   if (!id->name && id->word && spv_opcode(t->words + id->word) == SpvOpName) {
      const char *name = copy_string(t, t->words + id->word, 2);
      id->word = 0;
      /* glslang passes arguments through variables of its own. */
      if (*name && strcmp(name, "param") != 0) {
         util_vec_push(&t->job->arena, &t->shader->names, name);
         id->name = t->shader->names.count;
      }
   }
   return id->name;
}

void
spv_name_values(spv_translator *t, uint32_t pointer, const nir_value *values, uint32_t count)
{
   uint32_t name = name_of(t, pointer);
   for (uint32_t i = 0; i < count; i++) {
      nir_position *position = &t->shader->code.positions.data[values[i].id];
      if (!position->variable && !nir_is_none(values[i]))
         position->variable = name;
   }
}

const char *
spv_debug_name(spv_translator *t, uint32_t variable)
{
   uint32_t name = name_of(t, variable);
   /* glslang copies an array that has no variable into one of its own. */
   const char *text = name ? t->shader->names.data[name - 1] : NULL;
   return text && strcmp(text, "indexable") != 0 ? text : NULL;
}

const char *
spv_debug_member_name(spv_translator *t, const spv_type *type, uint32_t member)
{
   for (uint32_t link = find_id(t, type->definition[1])->member_names; link;) {
      member_name *name = &t->debug->members.data[link - 1];
      if (t->words[name->word + 2] == member) {
         name->text = name->text ? name->text : copy_string(t, t->words + name->word, 3);
         return *name->text ? name->text : NULL;
      }
      link = name->earlier;
   }
   return NULL;
}
