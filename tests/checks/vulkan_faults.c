/* Vulkan programs with faults that no script can have. test_programs.py reads their reports. */
#include "vulkan/scene.h"

static void
run(uint32_t count, const char *body)
{
   scene *s = scene_open(0);
   picture *p = PICTURE(s, RGBA8, .extent = {4, 2});
   picture_paint(s, p, "rrrr gggg");
   client_buffer buffer = client_buffer_create(s->c, 64);
   scene_bind(s, (scene_resources){.texture = p->view, .image = p->view, .buffer = buffer.buffer});
   vkCmdPushConstants(s->cmd, s->layout, VK_SHADER_STAGE_ALL, 0, sizeof(buffer.address),
                      &buffer.address);
   scene_dispatch(s, count,
                  "#extension GL_EXT_buffer_reference : require\n"
                  "layout(buffer_reference) buffer Words { uint words[]; };\n"
                  "layout(push_constant) uniform Push { Words far; };\n"
                  "layout(binding = 0) uniform sampler2D flag;\n"
                  "layout(binding = 1, rgba8) uniform image2D canvas;\n"
                  "layout(binding = 2) buffer Out { vec4 colors[]; };",
                  body);
   scene_run(s);
   scene_close(s);
}

TEST(program, faulty)
{
   run(3, "colors[i] = texelFetch(flag, ivec2(3, i), 0);");
   run(1, "colors[i] = imageLoad(canvas, ivec2(i - 1, 0));");
   run(1, "vec4 paint; paint.r = 1; imageStore(canvas, ivec2(0), paint);");
   run(2, "far.words[i / 2] = i;");
}

TEST(program, harmless)
{
   run(2, "colors[i] = texelFetch(flag, ivec2(3, i), 0) + imageLoad(canvas, ivec2(i, 0));");
   run(8, "imageStore(canvas, ivec2(i, 0), vec4(1)); far.words[i] += i;");
}
