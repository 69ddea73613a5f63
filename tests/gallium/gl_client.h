/* An ordinary EGL and OpenGL ES client, through libglvnd. The environment chooses the vendor. */
#pragma once

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#include <GLES2/gl2ext.h>

#include "harness/test.h"

#define SIZE 8 /* of the pbuffer, each way */

/* As pixel_at gives them. */
#define BLACK 0x000000ffu
#define RED 0xff0000ffu
#define GREEN 0x00ff00ffu
#define BLUE 0x0000ffffu
#define WHITE 0xffffffffu

typedef struct gl_client {
   EGLDisplay display;
   EGLConfig config;
   EGLSurface surface;
   EGLContext context;
} gl_client;

/* Ends the last test's client, and makes a new one current: RGBA, depth and stencil, all cleared.
 */
const gl_client *start_client(EGLint samples);
EGLContext create_context(const gl_client *client, EGLContext share);

/* An extension's function, such as GET(PFNGLMAPBUFFEROESPROC, glMapBufferOES). */
#define GET(type, name) ((type)eglGetProcAddress(#name))

/* Passes attribute 0, `position`, on as gl_Position and as the varying `place`. */
extern const char plain_vertex_shader[];

/* A fragment shader gets a default precision. The program may not have linked. */
GLuint build_program(const char *vertex, const char *fragment);
/* Fails the test unless it links. */
GLuint use_program(const char *vertex, const char *fragment);
/* Draws in the colour of the uniform at the location that it returns. */
GLint use_color_program(void);

/* From client memory, in clip coordinates. */
void draw_rect(float left, float bottom, float right, float top, float z);
void draw_everywhere(void);

/* 0xRRGGBBAA. */
uint32_t pixel_at(GLint x, GLint y);

#define EXPECT_ERROR(call, error)                                                                  \
   (EXPECT_EQ(glGetError(), GL_NO_ERROR), call, EXPECT_EQ(glGetError(), error))
