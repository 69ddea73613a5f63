/* EGL and OpenGL ES, called as libglvnd would. Threads have contexts of one share group. After an
 * error the picture is undefined, but the calls go on, as most applications' do.
 */
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#include <glvnd/libeglabi.h>
#include <stdio.h>

#include "harness/test.h"
#include "stress/workload.h"

#define SIZE 8
#define CALL(name) ((__typeof__(&(name)))vendor.getProcAddress(#name))

typedef struct share_group {
   EGLDisplay display;
   EGLConfig config;
   EGLContext context;
} share_group;

static __EGLapiImports vendor;
static share_group group;
static const EGLint context_attributes[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};

static EGLenum
current_api(void)
{
   return EGL_OPENGL_ES_API;
}

static void
prepare(void)
{
   static const __EGLapiExports loader = {.getCurrentApi = current_api};
   EXPECT(__egl_Main(EGL_VENDOR_ABI_VERSION, &loader, NULL, &vendor));
   group.display = vendor.getPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
   EXPECT(group.display);
}

static bool
egl_worked(workload_report *report, const char *call, bool worked)
{
   EGLint error = CALL(eglGetError)();
   if (worked != (error == EGL_SUCCESS))
      workload_problem(report, "%s gave %d, and the error 0x%x", call, worked, error);
   if (!worked)
      workload_refused(report, call, error);
   return worked;
}

#define EGL(report, ...) egl_worked(report, #__VA_ARGS__, (__VA_ARGS__))

static void
note_gl_errors(workload_report *report, const char *step)
{
   GLenum error = CALL(glGetError)();
   if (error != GL_NO_ERROR)
      workload_refused(report, step, (int)error);
}

static void
close_group(void *shared)
{
   CALL(eglTerminate)(group.display);
}

static void *
open_group(workload_report *report)
{
   const EGLint wanted[] = {EGL_RENDERABLE_TYPE,
                            EGL_OPENGL_ES2_BIT,
                            EGL_SURFACE_TYPE,
                            EGL_PBUFFER_BIT,
                            EGL_ALPHA_SIZE,
                            8,
                            EGL_SAMPLES,
                            4,
                            EGL_NONE};
   EGLDisplay display = group.display;
   if (EGL(report, CALL(eglInitialize)(display, NULL, NULL)) &&
       EGL(report, CALL(eglChooseConfig)(display, wanted, &group.config, 1, &(EGLint){0})) &&
       EGL(report,
           group.context = CALL(eglCreateContext)(display, group.config, NULL, context_attributes)))
      return &group;
   close_group(&group);
   return NULL;
}

static void
attach(GLuint program, GLenum type, const char *source, workload_report *report)
{
   GLuint shader = CALL(glCreateShader)(type);
   CALL(glShaderSource)(shader, 1, &source, NULL);
   CALL(glCompileShader)(shader);
   CALL(glAttachShader)(program, shader);
   CALL(glDeleteShader)(shader);
   note_gl_errors(report, "compiling");
}

static GLuint
use_program(uint32_t number, workload_report *report)
{
   char fragment[256];
   snprintf(fragment, sizeof(fragment),
            "precision highp float; uniform sampler2D picture; uniform float blue[80];"
            "varying vec2 place; void main() {"
            "gl_FragColor = vec4(%u.0 / 255.0, texture2D(picture, place).g, blue[79], 1); }",
            number);
   GLuint program = CALL(glCreateProgram)();
   attach(program, GL_VERTEX_SHADER,
          "attribute vec4 position; varying vec2 place;"
          "void main() { gl_Position = position; place = position.xy; }",
          report);
   attach(program, GL_FRAGMENT_SHADER, fragment, report);
   CALL(glBindAttribLocation)(program, 0, "position");
   CALL(glLinkProgram)(program);
   CALL(glUseProgram)(program);
   CALL(glUniform1f)(CALL(glGetUniformLocation)(program, "blue[79]"), 1);
   note_gl_errors(report, "linking");
   return program;
}

static GLuint
bind_texture(const void *pixels)
{
   GLuint texture = 0;
   CALL(glGenTextures)(1, &texture);
   CALL(glBindTexture)(GL_TEXTURE_2D, texture);
   CALL(glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA, SIZE, SIZE, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
   CALL(glGenerateMipmap)(GL_TEXTURE_2D);
   return texture;
}

/* Draws from `source` into a new texture, which it leaves bound. */
static GLuint
draw_to_texture(GLuint source, workload_report *report)
{
   GLuint target = bind_texture(NULL), framebuffer = 0, depth = 0;
   CALL(glGenRenderbuffers)(1, &depth);
   CALL(glBindRenderbuffer)(GL_RENDERBUFFER, depth);
   CALL(glRenderbufferStorage)(GL_RENDERBUFFER, GL_DEPTH_COMPONENT16, SIZE, SIZE);
   CALL(glGenFramebuffers)(1, &framebuffer);
   CALL(glBindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
   CALL(glFramebufferTexture2D)(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, target, 0);
   CALL(glFramebufferRenderbuffer)(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, depth);
   CALL(glBindTexture)(GL_TEXTURE_2D, source);
   CALL(glClear)(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);

   static const GLbyte corners[] = {-1, -1, 1, -1, 1, 1, -1, 1};
   CALL(glVertexAttribPointer)(0, 2, GL_BYTE, GL_FALSE, 0, corners);
   CALL(glEnableVertexAttribArray)(0);
   CALL(glDrawElements)(GL_TRIANGLE_FAN, 4, GL_UNSIGNED_BYTE, (const GLubyte[]){0, 1, 2, 3});

   CALL(glBindFramebuffer)(GL_FRAMEBUFFER, 0);
   CALL(glDeleteFramebuffers)(1, &framebuffer);
   CALL(glDeleteRenderbuffers)(1, &depth);
   CALL(glBindTexture)(GL_TEXTURE_2D, target);
   CALL(glGenerateMipmap)(GL_TEXTURE_2D);
   note_gl_errors(report, "drawing to a texture");
   return target;
}

static void
draw_from_buffer(workload_report *report)
{
   static const float corners[] = {-1, -1, 3, -1, -1, 3};
   GLuint buffer = 0;
   GLint bound = 0;
   CALL(glGenBuffers)(1, &buffer);
   CALL(glBindBuffer)(GL_ARRAY_BUFFER, buffer);
   CALL(glBufferData)(GL_ARRAY_BUFFER, sizeof(corners), NULL, GL_DYNAMIC_DRAW);
   /* With no buffer, the offset would be a null pointer, and the fault the application's. */
   CALL(glGetIntegerv)(GL_ARRAY_BUFFER_BINDING, &bound);
   CALL(glVertexAttribPointer)(0, 2, GL_FLOAT, GL_FALSE, 0, bound ? NULL : corners);
   for (unsigned i = 0; i < 2; i++) {
      CALL(glBufferSubData)(GL_ARRAY_BUFFER, 0, sizeof(corners), corners);
      CALL(glDrawArrays)(GL_TRIANGLES, 0, 3);
      CALL(glCopyTexSubImage2D)(GL_TEXTURE_2D, 0, 0, 0, 0, 0, 2, 2);
   }
   CALL(glDeleteBuffers)(1, &buffer);
   note_gl_errors(report, "drawing from a buffer");
}

static void
draw(uint32_t number, workload_report *report)
{
   uint32_t pixels[SIZE * SIZE];
   memset(pixels, 0xff, sizeof(pixels));
   GLuint program = use_program(number, report), textures[2] = {bind_texture(pixels)};
   textures[1] = draw_to_texture(textures[0], report);
   draw_from_buffer(report);

   CALL(glReadPixels)(0, 0, SIZE, SIZE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
   note_gl_errors(report, "reading");
   for (unsigned i = 0; i < SIZE * SIZE && !report->refused; i++) {
      if (pixels[i] != (0xffffff00 | number))
         workload_problem(report, "pixel %u is 0x%08x, and there was no error", i, pixels[i]);
   }
   CALL(glDeleteTextures)(2, textures);
   CALL(glDeleteProgram)(program);
}

static void
run(void *shared, uint32_t number, workload_report *report)
{
   const EGLint size[] = {EGL_WIDTH, SIZE, EGL_HEIGHT, SIZE, EGL_NONE};
   EGLDisplay display = group.display;
   EGLSurface surface = NULL;
   EGLContext context = NULL;
   if (EGL(report, surface = CALL(eglCreatePbufferSurface)(display, group.config, size)) &&
       EGL(report, context = CALL(eglCreateContext)(display, group.config, group.context,
                                                    context_attributes)) &&
       EGL(report, CALL(eglMakeCurrent)(display, surface, surface, context))) {
      draw(number, report);
      EGL(report, CALL(eglSwapBuffers)(display, surface));
   }
   CALL(eglReleaseThread)();
   CALL(eglDestroyContext)(display, context);
   CALL(eglDestroySurface)(display, surface);
}

const workload workload_gles = {prepare, open_group, run, close_group};
