/* Compiling one GLSL ES shader: prepares its text for glslang, and keeps what comes back. */
#include "compiler/glsl/glsl_es.h"

#include <ctype.h>
#include <stdio.h>

#include "compiler/glsl/glsl_stack.h"
#include "compiler/glsl/glslang_es_bridge.h"
#include "util/file.h"
#include "util/text.h"

/* glslang defines a macro for each extension that it knows, and cannot be told which we have.
 * The names of the others get this ending, so that they are unknown to it. The log loses it again.
 */
#define HIDDEN "_TEPUI_LACKS_THIS"

typedef struct es_compiler {
   util_job *job;
   const char *source;
   const glslang_es_result *result; /* while the callback runs */
   const glsl_es_shader *shader;
   const char *log;
} es_compiler;

static bool
is_name_character(char c)
{
   return isalnum((unsigned char)c) || c == '_';
}

static bool
is_offered(const char *name, size_t length)
{
   static const char *const offered[] = {
      "GL_ES",
      "GL_EXT_frag_depth",
      "GL_EXT_shader_texture_lod",
      "GL_FRAGMENT_PRECISION_HIGH",
      "GL_OES_standard_derivatives",
   };
   for (size_t i = 0; i < ARRAY_SIZE(offered); i++) {
      if (strlen(offered[i]) == length && memcmp(offered[i], name, length) == 0)
         return true;
   }
   return false;
}

/* An extension is GL_VENDOR_name. A shader may call a variable of its own GL_OTHERWISE. */
static bool
looks_like_extension(const char *name, size_t length)
{
   size_t vendor_end = 3 + strspn(name + 3, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
   return vendor_end < length && name[vendor_end] == '_';
}

static const char *
hide_extensions(util_job *job, const char *source)
{
   util_text text = util_text_create(&job->arena);
   const char *copied = source;
   for (const char *name = source; (name = strstr(name, "GL_"));) {
      const char *end = name;
      while (is_name_character(*end))
         end++;
      size_t length = (size_t)(end - name);
      bool is_whole = name == source || !is_name_character(name[-1]);
      if (is_whole && looks_like_extension(name, length) && !is_offered(name, length)) {
         util_text_printf(&text, "%.*s" HIDDEN, (int)(end - copied), copied);
         copied = end;
      }
      name = end;
   }
   if (copied == source)
      return source;
   util_text_append(&text, copied);
   return util_text_string(&text);
}

static char *
unhide(util_job *job, const char *text)
{
   char *copy = util_alloc(&job->arena, strlen(text) + 1);
   size_t length = 0;
   for (size_t i = 0; text[i];) {
      if (text[i] == '_' && strncmp(&text[i], HIDDEN, strlen(HIDDEN)) == 0)
         i += strlen(HIDDEN);
      else
         copy[length++] = text[i++];
   }
   copy[length] = '\0';
   return copy;
}

/* glslang ignores it in a shader that is not meant for SPIR-V. Taking a comment for it only costs
 * some optimisation.
 */
static bool
has_invariance_pragma(const char *source)
{
   for (const char *word = source; (word = strstr(word, "STDGL")); word++) {
      char line[64];
      int end = 0;
      snprintf(line, sizeof(line), "%.*s", (int)sizeof(line) - 1, word);
      if (sscanf(line, "STDGL invariant ( all )%n", &end) != EOF && end)
         return true;
   }
   return false;
}

static void *
append(void *to, const void *data, size_t size)
{
   return size ? mempcpy(to, data, size) : to;
}

static const glsl_es_shader *
pack_shader(util_job *job, const char *source, const glslang_es_result *result)
{
   size_t nodes_size = result->num_nodes * sizeof(glsl_es_node);
   size_t words_size = result->num_words * sizeof(uint32_t);
   size_t size = sizeof(glsl_es_shader) + nodes_size + words_size + result->strings_size;
   glsl_es_shader *shader = util_alloc(&job->arena, size);
   *shader = (glsl_es_shader){.size = (uint32_t)size,
                              .num_nodes = result->num_nodes,
                              .num_words = result->num_words,
                              .annotations = result->annotations,
                              .link_error = result->link_error,
                              .all_invariant = has_invariance_pragma(source)};
   void *end = append(shader->nodes, result->nodes, nodes_size);
   end = append(end, result->words, words_size);
   char *strings = memcpy(end, result->strings, result->strings_size);

   /* A variable whose name was taken for an extension's gets it back. */
   for (uint32_t i = 0; i < shader->num_nodes; i++) {
      char *ending = strstr(strings + shader->nodes[i].name, HIDDEN);
      if (ending)
         *ending = '\0';
   }
   return shader;
}

static void
keep_result(util_job *job, void *data)
{
   es_compiler *c = data;
   if (c->result->compiled)
      c->shader = pack_shader(job, c->source, c->result);
   c->log = unhide(job, c->result->log);
}

static void
on_finish(void *data, const glslang_es_result *result)
{
   es_compiler *c = data;
   c->result = result;
   util_job_run(c->job, keep_result, c);
}

static void *
call_glslang(void *input)
{
   glslang_es_compile(input);
   return NULL;
}

const glsl_es_shader *
glsl_es_compile(util_job *job, shader_stage stage, const char *source, const char *name,
                const char **log)
{
   size_t size = strlen(source);
   if (size > UTIL_FILE_MAX_SIZE) {
      *log = "ERROR: the source is too long\n";
      return NULL;
   }

   es_compiler c = {.job = job, .source = source};
   glslang_es_input input = {stage, hide_extensions(job, source), on_finish, &c, name};
   glsl_run_on_deep_stack(size, call_glslang, &input);
   if (!c.log)
      util_job_fail(job, UTIL_ERROR_MEMORY, "out of memory");
   *log = c.log;
   return c.shader;
}
