#include "tools/run/assembly_lines.h"

#include <ctype.h>

#include <spirv/unified1/spirv.h>

#define HEADER_WORDS 5
#define BOUND_WORD 3

typedef UTIL_VEC(uint32_t) word_vec;

/* Each instruction has one word that starts with "Op", outside strings and comments. */
static word_vec
find_lines(util_job *job, const script_source *source, const char *text)
{
   word_vec lines = {0};
   uint32_t line = source->lines_before + 1;
   bool in_string = false, in_comment = false;
   for (size_t i = 0; i + 2 < source->size; i++) {
      line += text[i] == '\n';
      if (in_comment)
         in_comment = text[i] != '\n';
      else if (text[i] == '"')
         in_string = !in_string;
      else if (in_string && text[i] == '\\')
         i++;
      else if (!in_string && text[i] == ';')
         in_comment = true;
      else if (!in_string && !strncmp(&text[i], "Op", 2) && isupper((unsigned char)text[i + 2]) &&
               (!i || isspace((unsigned char)text[i - 1])))
         util_vec_push(&job->arena, &lines, line);
   }
   return lines;
}

static bool
precedes_strings(SpvOp op)
{
   return op == SpvOpCapability || op == SpvOpExtension || op == SpvOpExtInstImport ||
          op == SpvOpMemoryModel || op == SpvOpEntryPoint || op == SpvOpExecutionMode ||
          op == SpvOpExecutionModeId;
}

static void
append(util_job *job, word_vec *out, const uint32_t *words, uint32_t count)
{
   util_vec_reserve(&job->arena, out, count);
   memcpy(out->data + out->count, words, count * sizeof(*words));
   out->count += count;
}

static void
append_string(util_job *job, word_vec *out, uint32_t id, const char *string)
{
   uint32_t length = 3 + (uint32_t)strlen(string) / 4;
   uint32_t *w = util_znew(&job->arena, uint32_t, length);
   w[0] = length << SpvWordCountShift | SpvOpString;
   w[1] = id;
   memcpy(w + 2, string, strlen(string) + 1);
   append(job, out, w, length);
}

run_spirv
run_add_assembly_lines(util_job *job, run_spirv spirv, const char *path,
                       const script_source *source, const char *text)
{
   word_vec lines = find_lines(job, source, text), out = {0};
   append(job, &out, spirv.words, HEADER_WORDS);
   uint32_t file = out.data[BOUND_WORD]++, index = 0;
   bool has_string = false, in_block = false, follows_merge = false;
   for (size_t at = HEADER_WORDS, length; at < spirv.num_words; at += length, index++) {
      SpvOp op = spirv.words[at] & SpvOpCodeMask;
      length = spirv.words[at] >> SpvWordCountShift;
      if (!length || length > spirv.num_words - at || index == lines.count || op == SpvOpString)
         return spirv;
      if (!has_string && !precedes_strings(op)) {
         append_string(job, &out, file, path);
         has_string = true;
      }

      /* Nothing may come between a merge and its branch, so both get the branch's line. */
      bool is_merge = op == SpvOpLoopMerge || op == SpvOpSelectionMerge;
      uint32_t line = lines.data[MIN2(index + is_merge, lines.count - 1)];
      in_block &= op != SpvOpLabel && op != SpvOpFunctionEnd;
      if (in_block && !follows_merge && op != SpvOpVariable && op != SpvOpPhi)
         append(job, &out, (uint32_t[]){4 << SpvWordCountShift | SpvOpLine, file, line, 0}, 4);
      append(job, &out, spirv.words + at, (uint32_t)length);
      in_block |= op == SpvOpLabel;
      follows_merge = is_merge;
   }
   return index == lines.count ? (run_spirv){out.data, out.count} : spirv;
}
