/* Faulty OpenGL ES programs, whose reports test_programs.py reads. */
#include "gallium/gl_client.h"

static const char ramp_shader[] = "attribute vec4 position;\n"
                                  "uniform vec4 ramp[2];\n"
                                  "uniform int index;\n"
                                  "varying vec4 shade;\n"
                                  "void main() {\n"
                                  "   gl_Position = position;\n"
                                  "   shade = ramp[index] + 1.0;\n"
                                  "}\n";

static const char flag_shader[] =
   "varying vec4 shade;\n"
   "void main() {\n"
   "   bool lit;\n"
   "   if (gl_FragCoord.y < 7.0 || gl_FragCoord.x > 1.0) lit = true;\n"
   "   gl_FragColor = shade;\n"
   "   if (lit)\n"
   "      gl_FragColor.r = 0.0;\n"
   "}\n";

static void
draw(GLint index, GLsizei height)
{
   start_client(0);
   glUniform1i(glGetUniformLocation(use_program(ramp_shader, flag_shader), "index"), index);
   glViewport(0, 0, SIZE, height);
   draw_everywhere();
   draw_everywhere();
   EXPECT_EQ(pixel_at(0, 0), GREEN | BLUE);
}

TEST(program, faulty)
{
   draw(2, SIZE);
}

TEST(program, harmless)
{
   draw(1, SIZE - 1);
}
