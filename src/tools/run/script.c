/* Lines, words, sections, and the [require] section. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/run/script_parser.h"
#include "util/file.h"

#define SPACE " \t\r\v\f"
#define DEFAULT_FRAMEBUFFER_SIZE 250

const char *const script_stage_names[SHADER_STAGE_COUNT] = {
   [SHADER_STAGE_VERTEX] = "vertex",
   [SHADER_STAGE_FRAGMENT] = "fragment",
   [SHADER_STAGE_COMPUTE] = "compute",
};

static const char passthrough_shader[] = "#version 450\n"
                                         "layout(location = 0) in vec4 position;\n"
                                         "void main() { gl_Position = position; }\n";

typedef enum section {
   SECTION_NONE,
   SECTION_REQUIRE,
   SECTION_TEST,
   SECTION_SHADER,
   SECTION_VERTEX_DATA,
   SECTION_INDICES,
   SECTION_IGNORED,
} section;

void
script_fail(script_parser *p, const char *format, ...)
{
   util_error cause;
   va_list args;
   va_start(args, format);
   util_error_vset(&cause, UTIL_ERROR_INVALID, format, args);
   va_end(args);
   util_job_fail(p->job, cause.kind, "line %u: %s%s", p->line, cause.message,
                 p->is_beyond_ascii ? "; the line has " UTIL_FILE_NOT_ASCII : "");
}

bool
script_at_end(script_parser *p)
{
   p->rest += strspn(p->rest, SPACE);
   return !*p->rest;
}

void
script_expect_end(script_parser *p)
{
   if (!script_at_end(p))
      script_fail(p, "unexpected '%.40s'", script_take_word(p, "a word"));
}

bool
script_accept(script_parser *p, const char *word)
{
   size_t length = strlen(word);
   if (script_at_end(p) || strcspn(p->rest, SPACE) != length || memcmp(p->rest, word, length) != 0)
      return false;
   p->rest += length;
   return true;
}

char *
script_take_word(script_parser *p, const char *what)
{
   if (script_at_end(p))
      script_fail(p, "expected %s at the end of the line", what);
   char *word = p->rest;
   p->rest += strcspn(word, SPACE);
   if (*p->rest)
      *p->rest++ = '\0';
   return word;
}

uint32_t
script_take_number(script_parser *p, const char *what)
{
   const char *word = script_take_word(p, what);
   uint64_t number;
   if (word[0] == '-' || !value_parse((value_type){VALUE_UINT, 4, 1, 1}, word, &number))
      script_fail(p, "expected %s, not '%.40s'", what, word);
   return (uint32_t)number;
}

double
script_take_real(script_parser *p, const char *what)
{
   const char *word = script_take_word(p, what);
   char *end;
   double number = strtod(word, &end);
   if (*end || isnan(number))
      script_fail(p, "expected %s, not '%.40s'", what, word);
   return number;
}

const registry_format *
script_find_format(script_parser *p, const char *name, VkImageAspectFlags aspects)
{
   for (const registry_format *format = registry_formats; format->name; format++) {
      if (!strcmp(format->name, name) && (format->aspects & aspects))
         return format;
   }
   script_fail(p, "'%.40s' is not a %s format", name,
               aspects == VK_IMAGE_ASPECT_COLOR_BIT ? "plain colour" : "depth or stencil");
}

unsigned
script_split_numbers(const char *text, const char *separators, uint32_t *numbers)
{
   for (unsigned count = 0; isdigit((unsigned char)*text); count++) {
      char *end;
      unsigned long long number = strtoull(text, &end, 10);
      if (number > UINT32_MAX || (*end && *end != separators[count]))
         break;
      numbers[count] = (uint32_t)number;
      if (!*end)
         return count + 1;
      text = end + 1;
   }
   return 0;
}

static void
parse_requirement(script_parser *p)
{
   script *s = p->script;
   if (script_accept(p, "framebuffer")) {
      const char *name = script_take_word(p, "a format");
      s->color_format = script_find_format(p, name, VK_IMAGE_ASPECT_COLOR_BIT);
   } else if (script_accept(p, "depthstencil")) {
      const char *name = script_take_word(p, "a format");
      s->depth_stencil_format =
         script_find_format(p, name, VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT);
   } else if (script_accept(p, "fbsize")) {
      s->width = script_take_number(p, "a width");
      s->height = script_take_number(p, "a height");
      if (!s->width || !s->height)
         script_fail(p, "the framebuffer has no pixels");
      if (s->rectangles.count)
         script_fail(p, "fbsize must come before the commands that draw");
   } else if (script_accept(p, "vulkan")) {
      const char *word = script_take_word(p, "a version");
      uint32_t version[3] = {0};
      if (!script_split_numbers(word, "..", version) || !version[0] || version[0] > 127 ||
          version[1] > 1023 || version[2] > 4095)
         script_fail(p, "expected a version such as 1.1.0, not '%.40s'", word);
      s->vulkan_major = version[0];
      s->vulkan_minor = version[1];
      s->vulkan_patch = version[2];
   } else if (script_accept(p, "subgroup_size")) {
      s->subgroup_size = script_take_number(p, "a subgroup size");
      if (!util_is_power_of_two(s->subgroup_size))
         script_fail(p, "the subgroup size %u is not a power of two", s->subgroup_size);
   } else {
      const char *name = script_take_word(p, "a requirement");
      util_vec_push(&p->job->arena, &s->requirements, (script_requirement){name, p->line});
   }
   script_expect_end(p);
}

bool
script_accept_stage(script_parser *p, shader_stage *stage)
{
   for (*stage = 0; *stage < SHADER_STAGE_COUNT; ++*stage) {
      if (script_accept(p, script_stage_names[*stage]))
         return true;
   }
   if (script_accept(p, "tessellation"))
      return script_accept(p, "control") || script_accept(p, "evaluation");
   return script_accept(p, "geometry") || script_accept(p, "task") || script_accept(p, "mesh");
}

/* For a shader section, `source` is what the lines from `body` on are added to. */
static section
parse_header(script_parser *p, const char *body, script_source **source)
{
   char *bracket = strchr(p->rest, ']');
   if (!bracket)
      script_fail(p, "the section's name lacks its ']'");
   char *name = p->rest + 1;
   p->rest = bracket + 1;
   script_expect_end(p);
   *bracket = '\0';
   p->rest = name;

   if (script_accept(p, "require"))
      return SECTION_REQUIRE;
   if (script_accept(p, "test"))
      return SECTION_TEST;
   if (script_accept(p, "comment"))
      return SECTION_IGNORED;
   if (script_accept(p, "indices"))
      return SECTION_INDICES;

   shader_stage stage;
   if (!script_accept_stage(p, &stage))
      script_fail(p, "unknown section '%.40s'", name);
   if (stage == SHADER_STAGE_VERTEX && script_accept(p, "data")) {
      if (p->script->vertices.attributes.count)
         script_fail(p, "a script can have only one [vertex data] section");
      return SECTION_VERTEX_DATA;
   }
   if (!script_accept(p, "shader"))
      script_fail(p, "expected 'shader' after the stage's name");
   script_language language = script_accept(p, "spirv")    ? SCRIPT_SPIRV_ASSEMBLY
                              : script_accept(p, "binary") ? SCRIPT_SPIRV_BINARY
                                                           : SCRIPT_GLSL;
   if (stage == SHADER_STAGE_COUNT) {
      p->script->foreign_stage_line = p->line;
      return SECTION_IGNORED;
   }

   script_sources *sources = &p->script->shaders[stage];
   if (sources->count && (language != SCRIPT_GLSL || sources->data[0].language != SCRIPT_GLSL))
      script_fail(p, "SPIR-V cannot be linked with another section for the same stage");
   util_vec_push(&p->job->arena, sources, (script_source){language, body, 0, p->line});
   *source = &util_vec_last(sources);
   if (stage != SHADER_STAGE_VERTEX || language != SCRIPT_GLSL || !script_accept(p, "passthrough"))
      return SECTION_SHADER;

   (*source)->text = passthrough_shader;
   (*source)->size = strlen(passthrough_shader);
   return SECTION_NONE;
}

/* Copies one line to `*out`, joining those that end in a backslash. Returns the next line. */
static const char *
copy_line(const char *text, char **out, uint32_t *lines)
{
   for (bool continued = true; continued; ++*lines) {
      const char *end = strchrnul(text, '\n');
      size_t length = (size_t)(end - text);
      while (length && strchr(SPACE, text[length - 1]))
         length--;
      continued = *end && length && text[length - 1] == '\\';
      *out = mempcpy(*out, text, length - continued);
      text = *end ? end + 1 : end;
   }
   *(*out)++ = '\0';
   return text;
}

static bool
is_ascii(const char *text)
{
   while (*text && isascii(*text))
      text++;
   return !*text;
}

static void
parse_lines(script_parser *p, const char *text, size_t size)
{
   char *copies = util_alloc(&p->job->arena, size + 1);
   section current = SECTION_NONE;
   script_source *source = NULL;
   size_t margin = 0;

   for (uint32_t lines = 0; *text;) {
      p->line = lines + 1;
      p->rest = copies;
      const char *next = copy_line(text, &copies, &lines);
      *strchrnul(p->rest, '#') = '\0';
      p->is_beyond_ascii = !is_ascii(p->rest);

      /* Sections start at the first one's margin. GLSL's attributes start with two brackets. */
      size_t indent = strspn(p->rest, SPACE);
      if (current == SECTION_NONE)
         margin = indent;
      if (indent <= margin && p->rest[indent] == '[' && p->rest[indent + 1] != '[') {
         p->rest += indent;
         current = parse_header(p, next, &source);
         script_expect_end(p);
      } else if (current == SECTION_SHADER) {
         source->size = (size_t)(next - source->text);
      } else if (current != SECTION_IGNORED && !script_at_end(p)) {
         if (current == SECTION_NONE)
            script_fail(p, "expected a section such as [compute shader]");
         if (current == SECTION_REQUIRE)
            parse_requirement(p);
         else if (current == SECTION_VERTEX_DATA)
            script_parse_vertex_line(p);
         else if (current == SECTION_INDICES)
            script_parse_index_line(p);
         else
            script_parse_command(p);
      }
      text = next;
   }
   p->is_beyond_ascii = false;
}

const script *
script_read(util_job *job, const char *path)
{
   util_error error;
   size_t size;
   char *bytes = util_file_read(&job->arena, path, &size, &error);
   const char *text = bytes ? util_file_as_text(bytes, &size, &error) : NULL;
   if (!text)
      util_job_fail(job, UTIL_ERROR_INVALID, "%s", error.message);
   util_file_mend_line_ends(bytes + (text - bytes), size);

   script *s = util_new(&job->arena, script, 1);
   *s = (script){.path = path,
                 .vulkan_major = 1,
                 .width = DEFAULT_FRAMEBUFFER_SIZE,
                 .height = DEFAULT_FRAMEBUFFER_SIZE};
   script_parser parser = {
      .job = job,
      .script = s,
      .ubo_layout = {.std140 = true},
      .tolerance = {.limits = {0.01, 0.01, 0.01, 0.01}},
      .clear = {.depth_stencil = {.depth = 1}},
   };
   s->color_format = script_find_format(&parser, "B8G8R8A8_UNORM", VK_IMAGE_ASPECT_COLOR_BIT);
   script_reset_pipeline(&parser.pipeline);
   parse_lines(&parser, text, size);
   script_check_draws(&parser);

   if (!s->commands.count && !s->shaders[SHADER_STAGE_COMPUTE].count)
      util_job_fail(job, UTIL_ERROR_INVALID, "the script has no compute shader and no commands");
   return s;
}
