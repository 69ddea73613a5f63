/* In any stage, an endless shader or a wild address loses the device, with a message. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/text.h"
#include "vulkan/scene.h"

#define DECLARATIONS                                                                               \
   "#extension GL_EXT_buffer_reference_uvec2 : require\n"                                          \
   "layout(buffer_reference) readonly buffer Word { uint word; };\n"                               \
   "layout(binding = 2) buffer Data { uvec2 address; uint result; };\n"

/* `body` sets `uint x`, which the shader then needs. */
static void
record(scene *s, VkShaderStageFlagBits stage, const char *body)
{
   util_text text = util_text_create(&test_job()->arena);
   if (stage == VK_SHADER_STAGE_COMPUTE_BIT) {
      util_text_printf(&text, "%s result = x;", body);
      scene_dispatch(s, 1, DECLARATIONS, util_text_string(&text));
      return;
   }
   bool vertex = stage == VK_SHADER_STAGE_VERTEX_BIT;
   util_text_printf(&text, DECLARATIONS "void main() { %s %s = vec4(x); }", body,
                    vertex ? "gl_Position" : "color");
   BEGIN(s, {{PICTURE(s, RGBA8, .extent = {2, 2})}});
   scene_use(s, vertex ? util_text_string(&text) : NULL, vertex ? NULL : util_text_string(&text));
   scene_fill(s, 'w');
   scene_end(s);
}

/* Returns what the simulator wrote to stderr. */
static const char *
run_and_lose(scene *s)
{
   client_end(s->cmd);
   int log = memfd_create("stderr", MFD_CLOEXEC), saved = dup(STDERR_FILENO);
   dup2(log, STDERR_FILENO);
   const VkSubmitInfo info = {STRUCTURE(SUBMIT_INFO), .commandBufferCount = 1,
                              .pCommandBuffers = &s->cmd};
   VkResult submitted = vkQueueSubmit(s->c->queue, 1, &info, VK_NULL_HANDLE);
   VkResult waited = vkQueueWaitIdle(s->c->queue);
   dup2(saved, STDERR_FILENO);
   close(saved);

   const size_t size = 4096;
   char *text = util_zalloc(&test_job()->arena, size + 1);
   EXPECT(pread(log, text, size, 0) >= 0);
   close(log);
   EXPECT(submitted == VK_SUCCESS || submitted == VK_ERROR_DEVICE_LOST);
   EXPECT_EQ(waited, VK_ERROR_DEVICE_LOST);
   EXPECT_CONTAINS(s->c->driver_message, "the device is lost");
   return text;
}

static void
expect_loss(const char *body, const char *cause)
{
   static const VkShaderStageFlagBits stages[] = {
      VK_SHADER_STAGE_COMPUTE_BIT, VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_FRAGMENT_BIT};
   for (size_t i = 0; i < ARRAY_SIZE(stages); i++) {
      scene *s = scene_open(CLIENT_UNVALIDATED);
      scene_bind(s, (scene_resources){.buffer = SCENE_ARRAY(s, uint32_t, 0xbad0, 0x12, 0).buffer});
      record(s, stages[i], body);
      EXPECT_CONTAINS(run_and_lose(s), cause);
      client_close(s->c);
   }
}

TEST(lost, by_an_endless_shader)
{
   setenv("TEPUI_SIM_BUDGET", "20000", true);
   expect_loss("uint x = 0; while (x != 1) x += address.x;", " 20000 instructions");
   unsetenv("TEPUI_SIM_BUDGET");
}

TEST(lost, by_a_wild_address)
{
   expect_loss("uint x = Word(address).word;", "120000bad0");
}
