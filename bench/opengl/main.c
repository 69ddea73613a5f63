/* Times OpenGL ES on whichever EGL vendor the environment chooses. bench/opengl-latency runs it.
 *
 *    opengl-bench VERTEX FRAGMENT [VERTEX FRAGMENT]...
 *
 * Triangles have no area, so that a software renderer or a simulator has next to nothing to do.
 */
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define DRAWS 1000
#define ROUNDS 7
#define MAX_ATTRIBUTES 8

typedef enum change {
   CHANGE_NOTHING,
   CHANGE_UNIFORM,
   CHANGE_TEXTURE,
   CHANGE_PROGRAM,
   CHANGE_COUNT,
} change;

static _Noreturn void
fail(const char *what, const char *detail)
{
   fprintf(stderr, "opengl-bench: %s%s\n", what, detail);
   exit(1);
}

static double
microseconds(clockid_t clock)
{
   struct timespec now;
   clock_gettime(clock, &now);
   return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void
make_context(void)
{
   const EGLint wanted[] = {EGL_RENDERABLE_TYPE,
                            EGL_OPENGL_ES2_BIT,
                            EGL_SURFACE_TYPE,
                            EGL_PBUFFER_BIT,
                            EGL_ALPHA_SIZE,
                            8,
                            EGL_NONE};
   const EGLint size[] = {EGL_WIDTH, 16, EGL_HEIGHT, 16, EGL_NONE};
   const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
   EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
   EGLConfig config;
   EGLint count = 0;
   if (!eglInitialize(display, NULL, NULL) ||
       !eglChooseConfig(display, wanted, &config, 1, &count) || !count)
      fail("EGL has no pbuffers", "");
   EGLSurface surface = eglCreatePbufferSurface(display, config, size);
   if (!eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, NULL, version)))
      fail("there is no OpenGL ES 2.0", "");
   printf("renderer %s\n", (const char *)glGetString(GL_RENDERER));
}

static void
prepare_state(void)
{
   static const float zeros[3][4];
   glBindBuffer(GL_ARRAY_BUFFER, 1);
   glBufferData(GL_ARRAY_BUFFER, sizeof(zeros), zeros, GL_STATIC_DRAW);
   for (GLuint i = 0; i < MAX_ATTRIBUTES; i++) {
      glVertexAttribPointer(i, 4, GL_FLOAT, GL_FALSE, 0, NULL);
      glEnableVertexAttribArray(i);
   }
   for (GLuint name = 1; name <= 2; name++) {
      glBindTexture(GL_TEXTURE_2D, name);
      glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, zeros);
   }
   glClear(GL_COLOR_BUFFER_BIT);
   glFinish();
}

/* Asks for the status, as applications do, so that no driver can put the work off. */
static GLuint
compile(const char *vertex, const char *fragment)
{
   GLuint program = glCreateProgram();
   for (int i = 0; i < 2; i++) {
      GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
      GLint compiled = 0;
      glShaderSource(shader, 1, i ? &fragment : &vertex, NULL);
      glCompileShader(shader);
      glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
      if (!compiled)
         fail("this does not compile:\n", i ? fragment : vertex);
      glAttachShader(program, shader);
   }
   return program;
}

static void
link_and_draw(GLuint program)
{
   glLinkProgram(program);
   glUseProgram(program);
   glDrawArrays(GL_TRIANGLES, 0, 3);
   glFinish();
   if (glGetError() != GL_NO_ERROR)
      fail("a program does not link or draw", "");
}

static char *
read_file(const char *path)
{
   char *text = NULL;
   FILE *file = fopen(path, "r");
   if (!file || getdelim(&text, &(size_t){0}, '\0', file) < 0)
      fail("cannot read ", path);
   fclose(file);
   return text;
}

/* All threads count, since drivers compile on their own. */
static void
time_first_draw(const char *vertex_path, const char *fragment_path)
{
   char *vertex = read_file(vertex_path), *fragment = read_file(fragment_path);
   double start = microseconds(CLOCK_PROCESS_CPUTIME_ID);
   GLuint program = compile(vertex, fragment);
   double compiled = microseconds(CLOCK_PROCESS_CPUTIME_ID);
   link_and_draw(program);
   printf("program %.1f %.1f\n", microseconds(CLOCK_PROCESS_CPUTIME_ID) - start, compiled - start);
   free(vertex);
   free(fragment);
}

/* Only this thread counts, and only while it records: running the draws is the GPU's part. */
static double
time_draws(change what, const GLuint programs[2])
{
   glUseProgram(programs[0]);
   GLint offset = glGetUniformLocation(programs[0], "offset");
   double start = microseconds(CLOCK_THREAD_CPUTIME_ID);
   for (GLuint i = 0; i < DRAWS; i++) {
      if (what == CHANGE_UNIFORM)
         glUniform4f(offset, (float)i, 0, 0, 1);
      else if (what == CHANGE_TEXTURE)
         glBindTexture(GL_TEXTURE_2D, 1 + i % 2);
      else if (what == CHANGE_PROGRAM)
         glUseProgram(programs[i % 2]);
      glDrawArrays(GL_TRIANGLES, 0, 3);
   }
   double time = microseconds(CLOCK_THREAD_CPUTIME_ID) - start;
   glFinish();
   return time / DRAWS;
}

static void
time_each_change(void)
{
   static const char *const names[] = {"nothing", "uniform", "texture", "program"};
   static const char vertex[] = "attribute vec4 position; uniform vec4 offset;"
                                "void main() { gl_Position = position + offset; }";
   const GLuint programs[] = {
      compile(vertex, "uniform sampler2D s; void main() { gl_FragColor = texture2D(s, vec2(0)); }"),
      compile(vertex, "void main() { gl_FragColor = vec4(1); }"),
   };
   link_and_draw(programs[0]);
   link_and_draw(programs[1]);
   for (change what = 0; what < CHANGE_COUNT; what++) {
      for (int round = 0; round < ROUNDS; round++)
         printf("draw %s %.3f\n", names[what], time_draws(what, programs));
   }
}

int
main(int argc, char **argv)
{
   make_context();
   prepare_state();
   for (int i = 1; i + 1 < argc; i += 2)
      time_first_draw(argv[i], argv[i + 1]);
   time_each_change();
   return 0;
}
