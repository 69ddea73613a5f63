/* tepui_analyze on the shaders of the directed cases: the code must be that of tepui_compile. */
#include <glob.h>

#include "harness/test.h"
#include "tepui/analysis.h"
#include "util/file.h"

/* Returns NULL for a shader that needs more than its own section. */
static tepui_module *
load(tepui_context *context, const tepui_glsl_source *source, tepui_stage stage, size_t flags)
{
   tepui_glsl_options options = {sizeof(options), .stage = stage, .sources = &source,
                                 .num_sources = 1, .flags = flags};
   const uint32_t *spirv;
   size_t size;
   tepui_module *module = NULL;
   if (tepui_glsl_to_spirv(context, &options, &spirv, &size) == TEPUI_OK)
      EXPECT_EQ(tepui_module_create(context, spirv, size, &module), TEPUI_OK);
   return module;
}

static bool
is_same_code(tepui_context *context, const tepui_shader *first, const tepui_shader *second)
{
   const void *data;
   size_t size, second_size;
   EXPECT_EQ(tepui_shader_emit(context, first, TEPUI_FORMAT_ELF, &data, &size), TEPUI_OK);
   const void *copy = util_memdup(&test_job()->arena, data, size);
   EXPECT_EQ(tepui_shader_emit(context, second, TEPUI_FORMAT_ELF, &data, &second_size), TEPUI_OK);
   return size == second_size && !memcmp(copy, data, size);
}

static void
expect_parts_add_up(const tepui_analysis *a)
{
   uint64_t latency = 0, live_bytes = 0;
   double cost = 0;
   for (uint32_t i = 0; i < a->num_instructions; i++) {
      latency += a->instructions[i].latency;
      cost += a->instructions[i].cost;
      EXPECT(a->instructions[i].pressure <= a->peak_pressure);
   }
   for (uint32_t i = 0; i < a->num_live_values; i++)
      live_bytes += a->live_values[i].bytes;
   EXPECT_EQ(latency, tepui_shader_stat(a->shader, TEPUI_STAT_LATENCY));
   EXPECT_EQ(cost + 0.5, tepui_shader_stat(a->shader, TEPUI_STAT_INVERSE_THROUGHPUT));
   EXPECT_EQ(live_bytes, a->peak_pressure);
}

static bool
check_shader(tepui_context *context, const tepui_glsl_source *source, tepui_stage stage)
{
   tepui_module *plain = load(context, source, stage, 0);
   tepui_module *lined = load(context, source, stage, TEPUI_GLSL_POSITIONS);
   bool has_loaded = plain;
   for (uint32_t i = 0; plain && tepui_target_at(i); i++) {
      const tepui_target *target = tepui_target_at(i);
      tepui_shader *shader;
      tepui_analysis *analysis;
      tepui_status status = tepui_compile(context, target, plain, NULL, &shader);
      EXPECT_EQ(tepui_analyze(context, target, lined, NULL, &analysis), status);
      if (shader && !is_same_code(context, shader, analysis->shader))
         FAIL("%s: the code for %s differs", source->name, tepui_target_name(target));
      if (shader)
         expect_parts_add_up(analysis);
      tepui_shader_destroy(shader);
      tepui_analysis_destroy(analysis);
   }
   tepui_module_destroy(plain);
   tepui_module_destroy(lined);
   return has_loaded;
}

static unsigned
check_script(tepui_context *context, const char *path)
{
   static const char *const headings[] = {
      [TEPUI_STAGE_VERTEX] = "[vertex shader]\n",
      [TEPUI_STAGE_FRAGMENT] = "[fragment shader]\n",
      [TEPUI_STAGE_COMPUTE] = "[compute shader]\n",
   };
   size_t size;
   util_error error;
   const char *script = util_file_read(&test_job()->arena, path, &size, &error);
   EXPECT(script);

   unsigned checked = 0;
   for (tepui_stage stage = TEPUI_STAGE_VERTEX; stage <= TEPUI_STAGE_COMPUTE; stage++) {
      const char *heading = memmem(script, size, headings[stage], strlen(headings[stage]));
      const char *text = heading ? heading + strlen(headings[stage]) : NULL;
      const char *end = text ? memmem(text, (size_t)(script + size - text), "\n[", 2) : NULL;
      if (end) {
         tepui_glsl_source source = {sizeof(source), path, text, (size_t)(end - text)};
         checked += check_shader(context, &source, stage);
      }
   }
   return checked;
}

TEST(positions, never_change_the_code_of_the_cases)
{
   tepui_context *context = tepui_context_create();
   glob_t found;
   EXPECT_EQ(glob(CASES_FOLDER "/*/*.shader_test", 0, NULL, &found), 0);
   size_t checked = 0;
   for (size_t i = 0; i < found.gl_pathc; i++)
      checked += check_script(context, found.gl_pathv[i]);
   EXPECT(checked >= found.gl_pathc * 3 / 4);
   globfree(&found);
   tepui_context_destroy(context);
}

TEST(positions, a_failed_analysis_leaves_a_message_and_no_result)
{
   tepui_context *context = tepui_context_create();
   tepui_analysis *analysis = &(tepui_analysis){0};
   EXPECT_EQ(tepui_analyze(context, tepui_target_at(0), NULL, NULL, &analysis),
             TEPUI_ERROR_INVALID);
   EXPECT(!analysis && *tepui_context_error(context));
   EXPECT_EQ(tepui_analyze(context, NULL, NULL, NULL, NULL), TEPUI_ERROR_INVALID);
   tepui_context_destroy(context);
}
