/* Compiles a GLSL shader through the C API, and prints its assembly.
 *
 *    cc compile.c $(pkg-config --cflags --libs tepui) -o compile && ./compile [TARGET]
 */
#include <stdio.h>
#include <string.h>

#include <tepui/tepui.h>

static const char glsl[] = "#version 450\n"
                           "layout(local_size_x = 64) in;\n"
                           "layout(binding = 0) buffer Data { float values[]; };\n"
                           "void main() { values[gl_GlobalInvocationID.x] *= 2.0; }\n";

static tepui_status
load(tepui_context *context, tepui_module **module)
{
   tepui_glsl_source source = {sizeof(source), "double.comp", glsl, strlen(glsl)};
   const tepui_glsl_source *sources[] = {&source};
   tepui_glsl_options options = {sizeof(options)};
   options.stage = TEPUI_STAGE_COMPUTE;
   options.sources = sources;
   options.num_sources = 1;

   const uint32_t *spirv;
   size_t size;
   tepui_status status = tepui_glsl_to_spirv(context, &options, &spirv, &size);
   return status == TEPUI_OK ? tepui_module_create(context, spirv, size, module) : status;
}

int
main(int argc, char **argv)
{
   const tepui_target *target = argc > 1 ? tepui_target_find(argv[1]) : tepui_target_at(0);
   if (!target) {
      fprintf(stderr, "this library has no target '%s'\n", argv[1]);
      return 2;
   }

   tepui_context *context = tepui_context_create();
   tepui_module *module = NULL;
   tepui_shader *shader = NULL;
   const void *text;
   size_t size;

   tepui_status status = load(context, &module);
   if (status == TEPUI_OK)
      status = tepui_compile(context, target, module, NULL, &shader);
   if (status == TEPUI_OK)
      status = tepui_shader_emit(context, shader, TEPUI_FORMAT_ASSEMBLY, &text, &size);

   if (status == TEPUI_OK) {
      unsigned long count = tepui_shader_stat(shader, TEPUI_STAT_INSTRUCTIONS);
      printf("%lu instructions\n%s", count, (const char *)text);
   } else {
      fprintf(stderr, "%s\n", tepui_context_error(context));
   }

   tepui_shader_destroy(shader);
   tepui_module_destroy(module);
   tepui_context_destroy(context);
   return status != TEPUI_OK;
}
