/* A client of the installed library that translates GLSL under a rising limit on its address space,
 * until that succeeds. Each failure must be TEPUI_ERROR_MEMORY, and must not spoil the next try.
 */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <tepui/tepui.h>

static const char glsl[] = "#version 450\n"
                           "#define X4(s) s s s s\n"
                           "layout(binding = 0) buffer Data { uint v[]; };\n"
                           "void main() { X4(X4(X4(X4(v[v[0]] += max(v[v[1]], v[2]);)))) }\n";

static tepui_status
load(tepui_context *context, tepui_module **module)
{
   const tepui_glsl_source *source =
      &(tepui_glsl_source){sizeof(*source), "a.comp", glsl, strlen(glsl)};
   tepui_glsl_options options = {sizeof(options), TEPUI_STAGE_COMPUTE, .sources = &source,
                                 .num_sources = 1};
   const uint32_t *spirv;
   size_t size;
   tepui_status status = tepui_glsl_to_spirv(context, &options, &spirv, &size);
   return status ? status : tepui_module_create(context, spirv, size, module);
}

static rlim_t
bytes_mapped(void)
{
   char pages[32];
   FILE *file = fopen("/proc/self/statm", "r");
   if (!file || !fgets(pages, sizeof(pages), file))
      exit(1);
   fclose(file);
   return strtoul(pages, NULL, 10) * sysconf(_SC_PAGESIZE);
}

int
main(void)
{
   /* A thread that cannot reserve an arena of its own would map a page for each allocation. */
   mallopt(M_ARENA_MAX, 1);
   tepui_context *context = tepui_context_create();
   tepui_module *module = NULL;
   struct rlimit usual;
   getrlimit(RLIMIT_AS, &usual);

   /* The room counts from what is mapped now, because glslang leaks when it is cut short. It
    * shrinks once a try has mapped glslang's stack, which the C library keeps for the next.
    */
   tepui_status status = TEPUI_ERROR_MEMORY;
   unsigned tries = 0;
   for (rlim_t room = 0; status == TEPUI_ERROR_MEMORY && tries < 500; tries++) {
      rlim_t before = bytes_mapped();
      setrlimit(RLIMIT_AS, &(struct rlimit){before + room, usual.rlim_max});
      status = load(context, &module);
      setrlimit(RLIMIT_AS, &usual);
      room = bytes_mapped() - before > (32 << 20) ? 0 : room + room / 16 + (128 << 10);
   }

   tepui_shader *shader = NULL;
   if (status == TEPUI_OK)
      status = tepui_compile(context, tepui_target_at(0), module, NULL, &shader);
   if (status == TEPUI_OK)
      printf("%u refusals\n", tries - 1);
   else
      fprintf(stderr, "status %d: %s\n", status, tepui_context_error(context));
   tepui_shader_destroy(shader);
   tepui_module_destroy(module);
   tepui_context_destroy(context);
   return status != TEPUI_OK;
}
