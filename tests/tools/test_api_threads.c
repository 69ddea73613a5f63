/* Threads that have a context each, and share a module and targets, get what one thread gets. */
#include <pthread.h>

#include "harness/test.h"
#include "tepui/tepui.h"

enum {
   NUM_THREADS = 8,
   NUM_ROUNDS = 5,
};

static const char glsl[] = "#version 450\n"
                           "layout(local_size_x = 64) in;\n"
                           "layout(binding = 0) buffer Data { float v[]; };\n"
                           "void main() {\n"
                           "   for (uint i = gl_LocalInvocationIndex; v[i] < 9.0; i += 64)\n"
                           "      v[i] = sqrt(v[i + 1]) * sin(v[i]);\n"
                           "}\n";

typedef struct worker {
   pthread_t thread;
   const tepui_module *shared;
   uint64_t digest; /* 0 after a failure */
} worker;

static tepui_module *
load(tepui_context *context)
{
   const tepui_glsl_source *source =
      &(tepui_glsl_source){sizeof(*source), "a.comp", glsl, strlen(glsl)};
   tepui_glsl_options options = {sizeof(options), TEPUI_STAGE_COMPUTE, .sources = &source,
                                 .num_sources = 1};
   const uint32_t *spirv;
   size_t size;
   tepui_module *module = NULL;
   if (tepui_glsl_to_spirv(context, &options, &spirv, &size) == TEPUI_OK)
      tepui_module_create(context, spirv, size, &module);
   return module;
}

static bool
digest_code(tepui_context *context, const tepui_module *module, uint64_t *digest)
{
   bool ok = true;
   for (uint32_t i = 0; ok && tepui_target_at(i); i++) {
      tepui_shader *shader;
      const void *elf;
      size_t size;
      ok = !tepui_compile(context, tepui_target_at(i), module, NULL, &shader) &&
           !tepui_shader_emit(context, shader, TEPUI_FORMAT_ELF, &elf, &size);
      for (size_t at = 0; ok && at < size; at++)
         *digest = *digest * 31 + ((const uint8_t *)elf)[at];
      tepui_shader_destroy(shader);
   }
   return ok;
}

static void *
work(void *argument)
{
   worker *w = argument;
   tepui_context *context = tepui_context_create();
   uint64_t digest = 1;
   bool ok = true;
   for (int round = 0; ok && round < NUM_ROUNDS; round++) {
      tepui_module *own = load(context);
      ok = digest_code(context, own, &digest) && digest_code(context, w->shared, &digest);
      tepui_module_destroy(own);
   }
   tepui_context_destroy(context);
   w->digest = ok ? digest : 0;
   return NULL;
}

TEST(api, threads_get_the_same_code_as_one_thread)
{
   tepui_context *context = tepui_context_create();
   tepui_module *shared = load(context);
   worker workers[NUM_THREADS], alone = {.shared = shared};
   for (int i = 0; i < NUM_THREADS; i++) {
      workers[i] = alone;
      EXPECT_EQ(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
   }
   for (int i = 0; i < NUM_THREADS; i++)
      pthread_join(workers[i].thread, NULL);

   work(&alone);
   EXPECT_EQ(alone.digest != 0, true);
   for (int i = 0; i < NUM_THREADS; i++)
      EXPECT_EQ(workers[i].digest, alone.digest);
   tepui_module_destroy(shared);
   tepui_context_destroy(context);
}
