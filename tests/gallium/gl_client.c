#include "gallium/gl_client.h"

static gl_client current;

const char plain_vertex_shader[] = "attribute vec4 position; varying vec2 place;\n"
                                   "void main() { gl_Position = position; place = position.xy; }";

__attribute__((destructor)) static void
end_client(void)
{
   if (!current.display)
      return;
   eglMakeCurrent(current.display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
   eglTerminate(current.display);
}

EGLContext
create_context(const gl_client *client, EGLContext share)
{
   const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
   EGLContext context = eglCreateContext(client->display, client->config, share, version);
   EXPECT(context != EGL_NO_CONTEXT);
   return context;
}

const gl_client *
start_client(EGLint samples)
{
   end_client();
   current.display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
   EXPECT(eglInitialize(current.display, NULL, NULL));

   /* clang-format off */
   const EGLint wanted[] = {
      EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT,
      EGL_SURFACE_TYPE, EGL_PBUFFER_BIT,
      EGL_ALPHA_SIZE, 8,
      EGL_STENCIL_SIZE, 8,
      EGL_SAMPLES, samples,
      EGL_NONE,
   };
   /* clang-format on */
   EGLint count = 0;
   EXPECT(eglChooseConfig(current.display, wanted, &current.config, 1, &count) && count == 1);
   const EGLint size[] = {EGL_WIDTH, SIZE, EGL_HEIGHT, SIZE, EGL_NONE};
   current.surface = eglCreatePbufferSurface(current.display, current.config, size);
   current.context = create_context(&current, EGL_NO_CONTEXT);
   EXPECT(eglMakeCurrent(current.display, current.surface, current.surface, current.context));

   glClearColor(0, 0, 0, 1);
   glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
   return &current;
}

static void
attach(GLuint program, GLenum type, const char *prefix, const char *source)
{
   GLuint shader = glCreateShader(type);
   glShaderSource(shader, 2, (const char *[]){prefix, source}, NULL);
   glCompileShader(shader);
   glAttachShader(program, shader);
   glDeleteShader(shader);
}

GLuint
build_program(const char *vertex, const char *fragment)
{
   GLuint program = glCreateProgram();
   attach(program, GL_VERTEX_SHADER, "", vertex);
   attach(program, GL_FRAGMENT_SHADER, "precision highp float;", fragment);
   glBindAttribLocation(program, 0, "position");
   glLinkProgram(program);
   return program;
}

GLuint
use_program(const char *vertex, const char *fragment)
{
   GLuint program = build_program(vertex, fragment);
   GLint linked = 0;
   char log[512];
   glGetProgramiv(program, GL_LINK_STATUS, &linked);
   glGetProgramInfoLog(program, sizeof(log), NULL, log);
   if (!linked)
      FAIL("the program does not link: %s", log);
   glUseProgram(program);
   return program;
}

GLint
use_color_program(void)
{
   GLuint program =
      use_program(plain_vertex_shader, "uniform vec4 color; void main() { gl_FragColor = color; }");
   return glGetUniformLocation(program, "color");
}

void
draw_rect(float left, float bottom, float right, float top, float z)
{
   const float corners[] = {left, bottom, z, right, bottom, z, left, top, z, right, top, z};
   glBindBuffer(GL_ARRAY_BUFFER, 0);
   glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, corners);
   glEnableVertexAttribArray(0);
   glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void
draw_everywhere(void)
{
   draw_rect(-1, -1, 1, 1, 0);
}

uint32_t
pixel_at(GLint x, GLint y)
{
   uint8_t rgba[4];
   glReadPixels(x, y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, rgba);
   EXPECT_EQ(glGetError(), GL_NO_ERROR);
   return (uint32_t)rgba[0] << 24 | (uint32_t)rgba[1] << 16 | (uint32_t)rgba[2] << 8 | rgba[3];
}
