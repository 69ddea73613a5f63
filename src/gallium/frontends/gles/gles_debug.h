/* KHR_debug: messages, groups and labels. */
#pragma once

#include "gallium/frontends/gles/gles_context.h"

#define GLES_MAX_DEBUG_MESSAGE_LENGTH 4096
#define GLES_MAX_DEBUG_LOGGED_MESSAGES 64
#define GLES_MAX_DEBUG_GROUPS 64
#define GLES_MAX_LABEL_LENGTH 256

gles_debug *gles_debug_create(void);
void gles_debug_destroy(gles_debug *debug);

/* An error of ours. A message that is too long is cut. */
void gles_debug_report(gles_context *gl, GLenum source, GLuint id, const char *message);

/* For glGet. False if the name is not one of the extension's integers. */
bool gles_debug_get(const gles_debug *debug, GLenum name, GLint *value);
