/* The indexing walk, and messages.
 *
 * The walk checks every instruction's length, so that later code can step through the module and
 * read required operands freely. Inside functions it records only labels: other ids get their
 * entries when they are translated, which keeps dead code cheap.
 */
#include <stdio.h>
#include <stdlib.h>

#include "compiler/spirv/spirv_private.h"

#define NO_MEMBER UINT32_MAX

static uint32_t
current_word(const spv_translator *t)
{
   return (uint32_t)(t->at - t->words);
}

/* Copies at most size - 1 bytes. Returns the string's length, or -1 if it has no end. */
static int
decode_string(const uint32_t *w, unsigned first, char *text, size_t size)
{
   size_t limit = first < spv_length(w) ? (size_t)(spv_length(w) - first) * 4 : 0;
   size_t length = 0;
   for (; length < limit; length++) {
      char c = (char)(w[first + length / 4] >> (length % 4 * 8));
      if (!c)
         break;
      if (length + 1 < size)
         text[length] = c;
   }
   text[MIN2(length, size - 1)] = '\0';
   return length < limit ? (int)length : -1;
}

static _Noreturn void
fail_here(spv_translator *t, util_error_kind kind, const char *cause)
{
   char message[sizeof(t->job->error.message)];
   const spv_id *file = spv_peek(t, t->line ? t->line[1] : 0);
   if (t->line && file->word && spv_opcode(t->words + file->word) == SpvOpString) {
      char name[256];
      decode_string(t->words + file->word, 2, name, sizeof(name));
      snprintf(message, sizeof(message), "%s (%s:%u)", cause, name, t->line[2]);
   } else {
      snprintf(message, sizeof(message), "%s", cause);
   }

   /* Names come from the module, and the message may go to a terminal. */
   for (char *c = message; *c; c++) {
      if ((unsigned char)*c < ' ' || *c == 0x7f)
         *c = '?';
   }
   util_job_fail(t->job, kind, "word %u: %s", current_word(t), message);
}

void
spv_fail(spv_translator *t, const char *format, ...)
{
   char cause[640];
   va_list args;
   va_start(args, format);
   vsnprintf(cause, sizeof(cause), format, args);
   va_end(args);
   fail_here(t, UTIL_ERROR_INVALID, cause);
}

void
spv_refuse(spv_translator *t, const char *format, ...)
{
   char cause[640];
   va_list args;
   va_start(args, format);
   vsnprintf(cause, sizeof(cause), format, args);
   va_end(args);
   fail_here(t, UTIL_ERROR_UNSUPPORTED, cause);
}

void
spv_refuse_opcode(spv_translator *t, const uint32_t *w)
{
   spv_refuse(t, "%s is not supported", spv_op_name(spv_opcode(w)));
}

void
spv_refuse_size(spv_translator *t)
{
   spv_refuse(t,
              "the shader is too large: with calls inlined and composites split, it passes the "
              "limit of %u words",
              SPV_MAX_WORK);
}

const char *
spv_name(spv_translator *t, const char *(*names)(uint32_t), uint32_t value)
{
   if (names(value))
      return names(value);

   util_text text = util_text_create(t->arena);
   util_text_printf(&text, "%u", value);
   return util_text_string(&text);
}

const char *
spv_string(spv_translator *t, const uint32_t *w, unsigned first, unsigned *end)
{
   size_t size = (size_t)spv_length(w) * 4;
   char *text = util_alloc(t->arena, size);
   int length = decode_string(w, first, text, size);
   if (length < 0)
      spv_fail(t, "a string in %s has no end", spv_op_name(spv_opcode(w)));
   if (end)
      *end = first + (unsigned)length / 4 + 1;
   return text;
}

static void
grow_pages(spv_translator *t, uint32_t num_pages)
{
   spv_id **pages = util_new(t->arena, spv_id *, num_pages);
   for (uint32_t i = 0; i < num_pages; i++)
      pages[i] = i < t->num_pages ? t->pages[i] : t->no_ids;
   t->pages = pages;
   t->num_pages = num_pages;
}

spv_id *
spv_add_page(spv_translator *t, uint32_t id)
{
   if (id == 0)
      spv_fail(t, "0 is used as an id");
   if (id >= t->bound)
      spv_fail(t, "id %u is not below the header's bound of %u", id, t->bound);

   uint32_t page = id / SPV_PAGE_IDS;
   if (page >= t->num_pages)
      grow_pages(t, MIN2(page * 2 + 1, DIV_ROUND_UP(t->bound, SPV_PAGE_IDS)));
   t->pages[page] = util_znew(t->arena, spv_id, SPV_PAGE_IDS);
   return &t->pages[page][id % SPV_PAGE_IDS];
}

static void
apply_decoration(spv_decorations *to, uint32_t decoration, uint32_t operand)
{
   switch (decoration) {
   case SpvDecorationOffset:
      to->flags |= SPV_HAS_OFFSET;
      to->offset = operand;
      break;
   case SpvDecorationLocation:
      to->flags |= SPV_HAS_LOCATION;
      to->location = operand;
      break;
   case SpvDecorationBuiltIn:
      to->flags |= SPV_HAS_BUILTIN;
      to->builtin = operand;
      break;
   case SpvDecorationSpecId:
      to->flags |= SPV_HAS_SPEC_ID;
      to->spec_id = operand;
      break;
   case SpvDecorationFPRoundingMode:
      to->flags |= SPV_HAS_ROUNDING;
      to->rounding = operand;
      break;
   case SpvDecorationArrayStride: to->array_stride = operand; break;
   case SpvDecorationMatrixStride: to->matrix_stride = operand; break;
   case SpvDecorationComponent: to->component = operand; break;
   case SpvDecorationIndex: to->index = operand; break;
   case SpvDecorationDescriptorSet: to->set = operand; break;
   case SpvDecorationBinding: to->binding = operand; break;
   case SpvDecorationBlock: to->flags |= SPV_BLOCK; break;
   case SpvDecorationBufferBlock: to->flags |= SPV_BUFFER_BLOCK; break;
   case SpvDecorationRowMajor: to->flags |= SPV_ROW_MAJOR; break;
   case SpvDecorationFlat: to->flags |= SPV_FLAT; break;
   case SpvDecorationNoPerspective: to->flags |= SPV_NO_PERSPECTIVE; break;
   case SpvDecorationCentroid: to->flags |= SPV_CENTROID; break;
   case SpvDecorationSample: to->flags |= SPV_SAMPLE; break;
   case SpvDecorationPerVertexKHR:
   case SpvDecorationExplicitInterpAMD: to->flags |= SPV_PER_VERTEX; break;
   case SpvDecorationNonWritable: to->flags |= SPV_NON_WRITABLE; break;
   case SpvDecorationAliased: to->flags |= SPV_ALIASED; break;
   case SpvDecorationCoherent: to->flags |= SPV_COHERENT; break;
   case SpvDecorationVolatile: to->flags |= SPV_VOLATILE; break;
   default: break;
   }
}

void
spv_gather_decorations(spv_translator *t, const spv_id *id, spv_decorations *own,
                       spv_member *members, uint32_t num_members)
{
   *own = (spv_decorations){0};
   for (uint32_t link = id->decorations; link;) {
      const spv_decoration *d = &t->decorations.data[link - 1];
      if (d->member == NO_MEMBER)
         apply_decoration(own, d->decoration, d->operand);
      else if (d->member < num_members)
         apply_decoration(&members[d->member].decorations, d->decoration, d->operand);
      spv_charge(t, 1);
      link = d->next;
   }
}

static void
decorate(spv_translator *t, uint32_t id, uint32_t member, uint32_t decoration, uint32_t operand)
{
   spv_id *entry = spv_claim(t, id);
   switch (decoration) {
   case SpvDecorationRelaxedPrecision:
   case SpvDecorationColMajor: return;
   case SpvDecorationNonUniform: entry->flags |= SPV_ID_NON_UNIFORM; return;
   case SpvDecorationNoContraction: entry->flags |= SPV_ID_NO_CONTRACTION; return;
   case SpvDecorationInvariant: t->has_invariant = true; return;
   case SpvDecorationBuiltIn:
      if (operand == SpvBuiltInWorkgroupSize && member == NO_MEMBER)
         t->workgroup_size_id = id;
      break;
   default: break;
   }

   /* The charge also keeps the count within the bits of spv_id.decorations. */
   spv_charge(t, 4);
   util_vec_push(t->arena, &t->decorations,
                 (spv_decoration){decoration, member, operand, entry->decorations});
   entry->decorations = t->decorations.count;
}

static void
apply_group(spv_translator *t, const uint32_t *w, bool to_members)
{
   const spv_id group = *spv_peek(t, w[1]);
   for (unsigned i = 2; i < spv_length(w); i += to_members ? 2 : 1) {
      uint32_t member = to_members ? spv_word(t, w, i + 1) : NO_MEMBER;
      spv_claim(t, w[i])->flags |= group.flags;
      for (uint32_t link = group.decorations; link;) {
         spv_decoration d = t->decorations.data[link - 1];
         decorate(t, w[i], member, d.decoration, d.operand);
         link = d.next;
      }
   }
}

static int
compare_names(const void *name, const void *row)
{
   return strcmp(name, *(const char *const *)row);
}

static void
check_extension(spv_translator *t, const uint32_t *w)
{
   const char *name = spv_string(t, w, 1, NULL);
   if (!bsearch(name, spv_extensions, spv_num_extensions, sizeof(*spv_extensions), compare_names))
      spv_refuse(t, "unknown extension %s", name);
}

static void
import_instructions(spv_translator *t, const uint32_t *w)
{
   const char *name = spv_string(t, w, 2, NULL);
   spv_id_kind kind = SPV_ID_DECLARED;
   if (strcmp(name, "GLSL.std.450") == 0)
      kind = SPV_ID_GLSL_SET;
   else if (strncmp(name, "NonSemantic.", 12) == 0 || strcmp(name, "OpenCL.DebugInfo.100") == 0)
      kind = SPV_ID_IGNORED_SET;
   spv_define(t, w[1], kind);
}

static void
check_memory_model(spv_translator *t, const uint32_t *w)
{
   if (w[2] == SpvMemoryModelOpenCL)
      spv_refuse(t, "this is an OpenCL kernel, not a Vulkan shader");
   if (w[1] != SpvAddressingModelLogical && w[1] != SpvAddressingModelPhysicalStorageBuffer64)
      spv_refuse(t, "addressing model %u is not one of Vulkan's", w[1]);
   t->vulkan_memory_model = w[2] == SpvMemoryModelVulkan;
}

static _Noreturn void
fail_framing(spv_translator *t, const uint32_t *w)
{
   t->at = w;
   const char *name = spv_op_name(spv_opcode(w));
   if (w[0] == SpvMagicNumber)
      spv_fail(t, "a second module starts here; a file may hold only one");
   if (spv_length(w) == 0)
      spv_fail(t, "an instruction has length 0%s", w[0] ? "" : "; is the file padded with zeros?");
   if (!name)
      spv_refuse(t, "unknown opcode %u", spv_opcode(w));
   if (spv_length(w) > t->num_words - current_word(t))
      spv_fail(t, "the module is truncated inside %s, which has %u words", name, spv_length(w));
   spv_fail(t, "%s has %u words, but needs %u", name, spv_length(w),
            spv_op_forms[spv_opcode(w)] & SPV_FORM_LENGTH);
}

/* Returns the instruction's form. */
static ALWAYS_INLINE unsigned
check_framing(spv_translator *t, const uint32_t *w, const uint32_t *end)
{
   unsigned form = spv_opcode(w) < SPV_OP_LIMIT ? spv_op_forms[spv_opcode(w)] : 0;
   /* An unknown opcode's least length of 0 wraps around. */
   if (unlikely((form & SPV_FORM_LENGTH) - 1 >= spv_length(w) || spv_length(w) > end - w))
      fail_framing(t, w);
   return form;
}

/* Returns the function's OpFunctionEnd. */
static const uint32_t *
index_function(spv_translator *t, const uint32_t *w, const uint32_t *end)
{
   spv_function *function = util_znew(t->arena, spv_function, 1);
   spv_define(t, w[2], SPV_ID_FUNCTION)->function = function;
   if (!t->first_function)
      t->first_function = current_word(t);

   spv_id *label = NULL;
   for (w += spv_length(w); w < end; w += spv_length(w)) {
      check_framing(t, w, end);
      if (spv_opcode(w) < SpvOpLoopMerge && spv_opcode(w) != SpvOpFunctionEnd)
         continue;

      switch (spv_opcode(w)) {
      case SpvOpLabel:
         t->at = w;
         label = spv_define(t, w[1], SPV_ID_LABEL);
         break;
      case SpvOpLoopMerge:
         if (label)
            label->label.loop_merge = (uint32_t)(w - t->words);
         break;
      case SpvOpKill:
      case SpvOpTerminateInvocation: t->has_kill = true; FALLTHROUGH;
      case SpvOpReturn:
      case SpvOpReturnValue:
      case SpvOpUnreachable: function->num_exits++; break;
      case SpvOpFunctionEnd: function->end = (uint32_t)(w - t->words); return w;
      default: break;
      }
   }
   t->at = end;
   spv_fail(t, "the module is truncated inside a function: OpFunctionEnd is missing");
}

static void
index_declaration(spv_translator *t, const uint32_t *w, unsigned form)
{
   switch (spv_opcode(w)) {
   case SpvOpCapability:
      if (!spv_capability_name(w[1]))
         spv_refuse(t, "unknown capability %u", w[1]);
      return;
   case SpvOpExtension: check_extension(t, w); return;
   case SpvOpExtInstImport: import_instructions(t, w); return;
   case SpvOpMemoryModel: check_memory_model(t, w); return;
   case SpvOpEntryPoint: util_vec_push(t->arena, &t->entry_points, current_word(t)); return;
   case SpvOpExecutionMode:
   case SpvOpExecutionModeId: util_vec_push(t->arena, &t->execution_modes, current_word(t)); return;
   case SpvOpDecorate: decorate(t, w[1], NO_MEMBER, w[2], spv_length(w) > 3 ? w[3] : 0); return;
   case SpvOpMemberDecorate: decorate(t, w[1], w[2], w[3], spv_length(w) > 4 ? w[4] : 0); return;
   case SpvOpGroupDecorate: apply_group(t, w, false); return;
   case SpvOpGroupMemberDecorate: apply_group(t, w, true); return;
   case SpvOpConstantComposite:
   case SpvOpSpecConstantComposite: spv_claim(t, w[1])->flags |= SPV_ID_HAS_CONSTANT; break;
   case SpvOpVariable:
      if (spv_length(w) > 4)
         util_vec_push(t->arena, &t->initialized_variables, current_word(t));
      break;
   default: break;
   }
   if (form & SPV_FORM_RESULT)
      spv_define(t, w[form & SPV_FORM_TYPE ? 2 : 1], SPV_ID_DECLARED);
}

static bool
is_text(const uint8_t *bytes, size_t size)
{
   for (size_t i = 0; i < MIN2(size, 64); i++) {
      if (bytes[i] < '\t' || (bytes[i] > '\r' && bytes[i] < ' '))
         return false;
   }
   return true;
}

static _Noreturn void
fail_magic(spv_translator *t, const uint8_t *bytes, size_t size)
{
   if (!is_text(bytes, size))
      spv_fail(t, "not a SPIR-V module: the magic number is missing");
   size = MIN2(size, 4096);
   if (memmem(bytes, size, "OpCapability", 12))
      spv_fail(t, "this is SPIR-V assembly text, not a binary; assemble it with spirv-as");
   if (memmem(bytes, size, "#version", 8))
      spv_fail(t, "this is GLSL text, not a SPIR-V binary");
   spv_fail(t, "this is text, not a SPIR-V binary");
}

/* Whether the bytes look like a module whose line feeds each gained a carriage return. */
static bool
was_copied_as_text(const uint8_t *bytes, size_t size)
{
   size_t line_feeds = 0;
   for (size_t i = 1; i < size; i++) {
      if (bytes[i] == '\n' && bytes[i - 1] != '\r')
         return false;
      line_feeds += bytes[i] == '\n';
   }
   return line_feeds && (size - line_feeds) % 4 == 0;
}

static void
read_header(spv_translator *t, size_t size)
{
   if (size == 0)
      spv_fail(t, "the module is empty");
   bool swapped = size >= 4 && t->words[0] == __builtin_bswap32(SpvMagicNumber);
   if (size >= 4 && !swapped && t->words[0] != SpvMagicNumber)
      fail_magic(t, (const uint8_t *)t->words, size);
   if (size > (size_t)SPV_MAX_WORDS * 4)
      spv_refuse(t, "the module has %zu bytes; the limit is %u", size, SPV_MAX_WORDS * 4);

   t->num_words = (uint32_t)(size / 4);
   t->at = t->words + t->num_words;
   if (t->num_words < SPV_HEADER_WORDS)
      spv_fail(t, "the module is truncated inside its header, after %zu bytes", size);
   if (size % 4)
      spv_fail(t, "the size, %zu bytes, is not a multiple of four; is the file truncated?", size);
   if (t->num_words == SPV_HEADER_WORDS)
      spv_fail(t, "nothing follows the header");

   if (swapped) {
      uint32_t *words = util_new(t->arena, uint32_t, t->num_words);
      for (uint32_t i = 0; i < t->num_words; i++)
         words[i] = __builtin_bswap32(t->words[i]);
      t->words = words;
   }

   t->at = t->words + 1;
   uint32_t version = t->words[1];
   if (version < 0x10000 || version > 0x10600) {
      spv_refuse(t, "SPIR-V version %u.%u is not supported; 1.0 to 1.6 are", version >> 16,
                 (version >> 8) & 0xff);
   }
   t->at = t->words + 3;
   t->bound = MAX2(t->words[3], 1);
   if (t->bound >= SPV_MAX_BOUND)
      spv_refuse(t, "the id bound is %u; the limit is %u", t->bound, SPV_MAX_BOUND - 1);
}

typedef struct index_request {
   spv_translator *t;
   size_t size;
} index_request;

static void
index_module(util_job *job, void *data)
{
   const index_request *request = data;
   spv_translator *t = request->t;
   read_header(t, request->size);
   grow_pages(t, DIV_ROUND_UP(MIN2(t->bound, t->num_words * 4), SPV_PAGE_IDS));
   util_vec_reserve(t->arena, &t->decorations, 64);

   const uint32_t *end = t->words + t->num_words;
   for (const uint32_t *w = t->words + SPV_HEADER_WORDS; w < end; w += spv_length(w)) {
      unsigned form = check_framing(t, w, end);
      t->at = w;
      if (spv_opcode(w) == SpvOpFunction)
         w = index_function(t, w, end);
      else
         index_declaration(t, w, form);
   }

   t->at = t->words + SPV_HEADER_WORDS;
   if (!t->entry_points.count)
      spv_fail(t, "the module has no entry point");
}

void
spv_index_module(spv_translator *t, util_job *job, const void *spirv, size_t size)
{
   *t = (spv_translator){
      .job = job, .arena = &job->scratch, .words = spirv, .at = spirv, .work_left = SPV_MAX_WORK};
   t->no_ids = util_znew(t->arena, spv_id, SPV_PAGE_IDS);

   /* A copy in text mode shifts the words, which shows as any error at all. */
   if (util_job_run(job, index_module, &(index_request){t, size}))
      return;
   util_error error = job->error;
   bool mangled = t->num_words && was_copied_as_text(spirv, size);
   util_job_fail(job, error.kind, "%s%s", error.message,
                 mangled ? " (LF bytes seem to have become CRLF: copy it in binary mode)" : "");
}
