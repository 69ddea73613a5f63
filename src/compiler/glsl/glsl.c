/* Prepares text for glslang, finds included files, and turns its log into our kind of message. */
#include "compiler/glsl/glsl.h"

#include <ctype.h>
#include <sys/stat.h>

#include "compiler/glsl/glsl_stack.h"
#include "compiler/glsl/glslang_bridge.h"
#include "util/file.h"
#include "util/text.h"

typedef struct glsl_compiler {
   util_job *job;
   const glsl_request *request;

   /* What a callback was given, and what it leaves behind. */
   const char *include_name, *includer;
   glslang_bridge_file *included;
   const uint32_t *words;
   size_t num_words;
   bool succeeded;
   util_error error;
} glsl_compiler;

static bool
try_include(glsl_compiler *c, const char *folder, size_t folder_length)
{
   util_text path = util_text_create(&c->job->arena);
   if (c->include_name[0] != '/' && folder_length) {
      bool has_slash = folder[folder_length - 1] == '/';
      util_text_printf(&path, "%.*s%s", (int)folder_length, folder, has_slash ? "" : "/");
   }
   util_text_append(&path, c->include_name);

   glslang_bridge_file *file = c->included;
   file->name = util_text_string(&path);
   struct stat status;
   if (stat(file->name, &status) != 0 || !S_ISREG(status.st_mode))
      return false;

   util_error error;
   char *bytes = util_file_read(&c->job->arena, file->name, &file->size, &error);
   if (bytes)
      util_file_mend_line_ends(bytes, file->size);
   file->text = bytes ? util_file_as_text(bytes, &file->size, &error) : NULL;
   if (!file->text)
      util_job_fail(c->job, error.kind, "%s: %s", file->name, error.message);
   return true;
}

static void
find_include(util_job *job, void *data)
{
   glsl_compiler *c = data;
   if (c->includer) {
      const char *slash = strrchr(c->includer, '/');
      if (try_include(c, c->includer, slash ? (size_t)(slash - c->includer) + 1 : 0))
         return;
   }
   for (uint32_t i = 0; i < c->request->num_include_folders; i++) {
      const char *folder = c->request->include_folders[i];
      if (try_include(c, folder, strlen(folder)))
         return;
   }
   util_job_fail(job, UTIL_ERROR_INVALID, "no such file in the include path");
}

static bool
on_include(void *data, const char *name, const char *includer, size_t depth,
           glslang_bridge_file *file)
{
   glsl_compiler *c = data;
   if (depth > GLSL_MAX_INCLUDE_DEPTH) {
      file->text = "includes nest too deeply; one may lack its guard";
      return false;
   }
   c->include_name = name;
   c->includer = includer;
   c->included = file;
   if (util_job_run(c->job, find_include, c))
      return true;
   file->text = c->job->error.message;
   return false;
}

static void
copy_words(util_job *job, void *data)
{
   glsl_compiler *c = data;
   c->words = util_memdup(&job->arena, c->words, c->num_words * sizeof(uint32_t));
}

static void
on_success(void *data, const uint32_t *words, size_t num_words)
{
   glsl_compiler *c = data;
   c->words = words;
   c->num_words = num_words;
   c->succeeded = util_job_run(c->job, copy_words, c);
}

/* Whether a message starts with "NAME:LINE:". */
static bool
has_place(const char *message, const char *end)
{
   for (const char *at = message; at < end; at++) {
      size_t digits = *at == ':' ? strspn(at + 1, "0123456789") : 0;
      if (digits && at[digits + 1] == ':')
         return true;
   }
   return false;
}

/* glslang stops at the first error, and the lines after it only say so. */
static void
on_failure(void *data, const char *log)
{
   glsl_compiler *c = data;
   const char *first = strstr(log, "ERROR: ");
   first = first ? first + strlen("ERROR: ") : log;
   const char *end = strchrnul(first, '\n');
   while (end > first && end[-1] == ' ')
      end--;

   const char *name = c->request->sources[0].name;
   const char *no_token = memmem(first, (size_t)(end - first), " '' : ", 6);
   const char *stray = memmem(first, (size_t)(end - first), "' : unexpected token", 20);
   if (!has_place(first, end)) {
      util_error_set(&c->error, UTIL_ERROR_INVALID, "%s: %.*s", name, (int)(end - first), first);
   } else if (stray && stray - first >= 2 && !isascii(stray[-1])) {
      /* glslang quotes one byte of the character. */
      util_error_set(&c->error, UTIL_ERROR_INVALID, "%.*sonly a comment can hold %s",
                     (int)(stray - 2 - first), first, UTIL_FILE_NOT_ASCII);
   } else if (no_token && no_token + 6 < end) {
      const char *cause = no_token + 5 + strspn(no_token + 5, " ");
      util_error_set(&c->error, UTIL_ERROR_INVALID, "%.*s %.*s", (int)(no_token - first), first,
                     (int)(end - cause), cause);
   } else {
      util_error_set(&c->error, UTIL_ERROR_INVALID, "%.*s", (int)(end - first), first);
   }
}

static const char *
write_preamble(util_job *job, const glsl_request *request)
{
   util_text text = util_text_create(&job->arena);
   util_text_append(&text, "#extension GL_GOOGLE_include_directive : enable\n");

   for (uint32_t i = 0; i < request->num_defines; i++) {
      const char *define = request->defines[i];
      const char *equals = strchrnul(define, '=');
      bool named = isalpha((unsigned char)define[0]) || define[0] == '_';
      if (!named || strpbrk(define, "\r\n")) {
         util_job_fail(job, UTIL_ERROR_INVALID,
                       "%s: the definition '%s' is not NAME or NAME=VALUE on one line",
                       request->sources[0].name, define);
      }
      util_text_printf(&text, "#define %.*s %s\n", (int)(equals - define), define,
                       *equals ? equals + 1 : "1");
   }
   return util_text_string(&text);
}

static glslang_bridge_file
prepare_source(util_job *job, const glsl_source *source)
{
   if (source->size > UTIL_FILE_MAX_SIZE) {
      util_job_fail(job, UTIL_ERROR_UNSUPPORTED, "%s: the text is larger than the limit of %zu MiB",
                    source->name, UTIL_FILE_MAX_SIZE >> 20);
   }
   util_error error;
   size_t size = source->size;
   const char *text = util_file_as_text(source->text, &size, &error);
   if (!text)
      util_job_fail(job, error.kind, "%s: %s", source->name, error.message);
   if (!size)
      util_job_fail(job, UTIL_ERROR_INVALID, "%s: the shader is empty", source->name);

   /* Blank lines keep the numbering; a #line directive could not come before #version. */
   char *padded = util_alloc(&job->arena, source->lines_before + size);
   memset(padded, '\n', source->lines_before);
   memcpy(padded + source->lines_before, text, size);
   util_file_mend_line_ends(padded + source->lines_before, size);
   return (glslang_bridge_file){source->name, padded, source->lines_before + size};
}

static void *
call_glslang(void *input)
{
   glslang_bridge_compile(input);
   return NULL;
}

const uint32_t *
glsl_compile(util_job *job, const glsl_request *request, size_t *num_words)
{
   assert(request->num_sources && request->vulkan_minor <= 3);
   glslang_bridge_file *files = util_new(&job->arena, glslang_bridge_file, request->num_sources);
   size_t source_size = 0;
   for (uint32_t i = 0; i < request->num_sources; i++) {
      files[i] = prepare_source(job, &request->sources[i]);
      source_size += files[i].size;
   }

   glsl_compiler c = {.job = job, .request = request};
   util_error_set(&c.error, UTIL_ERROR_MEMORY, "%s: out of memory", request->sources[0].name);
   glslang_bridge_input input = {
      .stage = request->stage,
      .vulkan_minor = request->vulkan_minor,
      .keeps_positions = request->keeps_positions,
      .preamble = write_preamble(job, request),
      .files = files,
      .num_files = request->num_sources,
      .include = on_include,
      .succeed = on_success,
      .fail = on_failure,
      .data = &c,
   };
   glsl_run_on_deep_stack(source_size, call_glslang, &input);
   if (!c.succeeded)
      util_job_fail(job, c.error.kind, "%s", c.error.message);

   *num_words = c.num_words;
   return c.words;
}
