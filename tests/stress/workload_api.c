/* The C API. Threads share a module. A call that runs out of memory must work the second time. */
#include <stdlib.h>

#include "harness/test.h"
#include "stress/workload.h"
#include "tepui/analysis.h"
#include "util/hash.h"

#define VARIANTS 4

static const char source[] =
   "#version 450\n"
   "layout(local_size_x = 64) in;\n"
   "layout(constant_id = 0) const uint number = 0;\n"
   "layout(binding = 0) buffer Data { uint data[]; };\n"
   "layout(binding = 1) uniform sampler2D picture;\n"
   "shared uint total;\n"
   "void main() {\n"
   "   uint local[80];\n"
   "   for (uint i = 0; i < data[0]; i++) local[i] = data[i] / (i + number);\n"
   "   if (data[1] > gl_LocalInvocationIndex) atomicAdd(total, local[data[2]]);\n"
   "   barrier();\n"
   "   data[3] = total + uint(textureLod(picture, vec2(data[4]), 0).x);\n"
   "}\n";

typedef struct client {
   tepui_context *context;
   workload_report *report;
   bool retried;
} client;

/* Of all the output for each variant, with no fault and on one thread. */
static util_hash expected[VARIANTS];

static bool
must_repeat(client *c, const char *call, tepui_status status)
{
   const char *message = tepui_context_error(c->context);
   bool repeat = status == TEPUI_ERROR_MEMORY && message[0] && !c->retried;
   if (repeat)
      workload_refused(c->report, call, status);
   else if (status != TEPUI_OK)
      workload_problem(c->report, "%s gave %d: %s", call, status, message);
   c->retried = repeat;
   return repeat;
}

#define TRY(c, call)                                                                               \
   while (must_repeat(c, #call, call))                                                             \
   continue

static client
start_client(workload_report *report)
{
   tepui_context *context = tepui_context_create();
   if (!context) {
      workload_refused(report, "tepui_context_create", 0);
      context = tepui_context_create();
   }
   return (client){context, report};
}

static void *
open_module(workload_report *report)
{
   client c = start_client(report);
   const tepui_glsl_source file = {sizeof(file), "test.comp", source, strlen(source)};
   const tepui_glsl_options options = {.struct_size = sizeof(options),
                                       .stage = TEPUI_STAGE_COMPUTE,
                                       .sources = (const tepui_glsl_source *[]){&file},
                                       .num_sources = 1,
                                       .defines = (const char *[]){"UNUSED=1"},
                                       .num_defines = 1,
                                       .flags = TEPUI_GLSL_POSITIONS};
   const uint32_t *spirv = NULL;
   size_t size = 0;
   tepui_module *module = NULL;
   TRY(&c, tepui_glsl_to_spirv(c.context, &options, &spirv, &size));
   TRY(&c, tepui_module_create(c.context, spirv, size, &module));
   tepui_context_destroy(c.context);
   return module;
}

static void
hash_listings(client *c, const tepui_target *target, const tepui_shader *shader,
              util_hasher *hasher)
{
   const void *data = NULL;
   size_t size = 0;
   for (tepui_format format = TEPUI_FORMAT_NIR + 1; format-- > 0;) {
      TRY(c, tepui_shader_emit(c->context, shader, format, &data, &size));
      util_hasher_add(hasher, data, size);
   }
   const char *text = NULL;
   TRY(c, tepui_disassemble(c->context, target, data, size, 0, &text));
   util_hasher_add_string(hasher, text ? text : "");
}

static uint64_t
read_stat(const tepui_shader *shader, tepui_stat stat, workload_report *report)
{
   uint64_t value = tepui_shader_stat(shader, stat);
   if (value || (stat != TEPUI_STAT_LATENCY && stat != TEPUI_STAT_INVERSE_THROUGHPUT))
      return value;
   workload_refused(report, "tepui_shader_stat", 0);
   return tepui_shader_stat(shader, stat);
}

static util_hash
compile(const tepui_module *module, uint32_t variant, workload_report *report)
{
   client c = start_client(report);
   const tepui_target *target = tepui_target_find(getenv("TEPUI_SIM"));
   const tepui_compile_options options = {.struct_size = sizeof(options),
                                          .flags = TEPUI_COMPILE_KEEP_NIR,
                                          .spec_ids = &(uint32_t){0},
                                          .spec_values = &(uint64_t){variant},
                                          .num_spec_values = 1};
   tepui_shader *shader = NULL;
   tepui_analysis *analysis = NULL;
   TRY(&c, tepui_compile(c.context, target, module, &options, &shader));
   TRY(&c, tepui_analyze(c.context, target, module, &options, &analysis));

   util_hasher hasher;
   util_hasher_init(&hasher);
   if (shader && analysis) {
      hash_listings(&c, target, shader, &hasher);
      util_hasher_add(&hasher, analysis->cycles, sizeof(analysis->cycles));
      for (tepui_stat stat = 0; tepui_stat_name(stat); stat++)
         util_hasher_add_number(&hasher, read_stat(shader, stat, report));
   }
   tepui_analysis_destroy(analysis);
   tepui_shader_destroy(shader);
   tepui_context_destroy(c.context);
   return util_hasher_finish(&hasher);
}

static void
prepare(void)
{
   workload_report report = {0};
   tepui_module *module = open_module(&report);
   for (uint32_t variant = 0; variant < VARIANTS; variant++)
      expected[variant] = compile(module, variant, &report);
   tepui_module_destroy(module);
   EXPECT_STRING(report.problem.message, "");
}

static void
run(void *module, uint32_t number, workload_report *report)
{
   util_hash got = compile(module, number % VARIANTS, report);
   if (!util_hash_equal(&got, &expected[number % VARIANTS]))
      workload_problem(report, "the output differs from that of an undisturbed run");
}

static void
close_module(void *module)
{
   tepui_module_destroy(module);
}

const workload workload_api = {prepare, open_module, run, close_module};
