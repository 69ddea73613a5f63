/* Contexts, and making them current. */
#include <stdlib.h>

#include "gallium/frontends/egl/egl_private.h"

#define ES_VERSION 2

static void
destroy_context(egl_object *object)
{
   gles_context_destroy(((egl_context *)object)->gl);
   free(object);
}

static bool
read_attributes(const EGLint *list, gles_context_info *info)
{
   EGLint major = 1, minor = 0;
   for (; list && list[0] != EGL_NONE; list += 2) {
      if (list[0] == EGL_CONTEXT_MAJOR_VERSION_KHR)
         major = list[1];
      else if (list[0] == EGL_CONTEXT_MINOR_VERSION_KHR)
         minor = list[1];
      else if (list[0] == EGL_CONTEXT_FLAGS_KHR && !(list[1] & ~EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR))
         info->debug = list[1];
      else
         return egl_fail(EGL_BAD_ATTRIBUTE);
   }
   return (major == ES_VERSION && minor == 0) || egl_fail(EGL_BAD_MATCH);
}

EGLContext
egl_CreateContext(EGLDisplay handle, EGLenum api, EGLConfig config, EGLContext share_handle,
                  const EGLint *attributes)
{
   egl_display *display = egl_find_display(handle);
   const egl_context *share = NULL;
   gles_context_info info = {0};
   if (!display || (config != EGL_NO_CONFIG_KHR && !egl_find_config(display, config)) ||
       (share_handle &&
        !(share = egl_find_object(display->contexts, share_handle, EGL_BAD_CONTEXT))) ||
       !read_attributes(attributes, &info))
      return EGL_NO_CONTEXT;
   /* libglvnd lets a thread bind any API that another vendor has. */
   if (api != EGL_OPENGL_ES_API) {
      egl_fail(EGL_BAD_MATCH);
      return EGL_NO_CONTEXT;
   }

   info.share = share ? share->gl : NULL;
   util_error error = {UTIL_ERROR_MEMORY, "out of memory"};
   egl_context *context = calloc(1, sizeof(*context));
   if (!context || !(context->gl = gles_context_create(display->screen, &info, &error))) {
      free(context);
      egl_fail_because(EGL_BAD_ALLOC, &error);
      return EGL_NO_CONTEXT;
   }
   context->object = (egl_object){.display = display, .config = config, .destroy = destroy_context};
   egl_add_object(&display->contexts, &context->object);
   return context;
}

static egl_context *
find_context(EGLDisplay handle, EGLContext context)
{
   egl_display *display = egl_find_display(handle);
   return display ? egl_find_object(display->contexts, context, EGL_BAD_CONTEXT) : NULL;
}

EGLBoolean
egl_DestroyContext(EGLDisplay handle, EGLContext context_handle)
{
   egl_context *context = find_context(handle, context_handle);
   if (!context)
      return EGL_FALSE;
   context->object.has_handle = false;
   egl_collect(context->object.display);
   return EGL_TRUE;
}

EGLBoolean
egl_QueryContext(EGLDisplay handle, EGLContext context_handle, EGLint name, EGLint *value)
{
   const egl_context *context = find_context(handle, context_handle);
   if (!context)
      return EGL_FALSE;
   if (!value)
      return egl_fail(EGL_BAD_PARAMETER);
   switch (name) {
   case EGL_CONFIG_ID: *value = context->object.config ? context->object.config->id : 0; break;
   case EGL_CONTEXT_CLIENT_TYPE: *value = EGL_OPENGL_ES_API; break;
   case EGL_CONTEXT_CLIENT_VERSION: *value = ES_VERSION; break;
   case EGL_RENDER_BUFFER: *value = context->draw ? EGL_BACK_BUFFER : EGL_NONE; break;
   default: return egl_fail(EGL_BAD_ATTRIBUTE);
   }
   return EGL_TRUE;
}

static void
mark_current(egl_context *context, bool is_current)
{
   context->object.is_current = is_current;
   if (context->draw)
      context->draw->object.is_current = context->read->object.is_current = is_current;
}

/* Any may be NULL. */
static void
switch_to(egl_context *context, egl_surface *draw, egl_surface *read)
{
   egl_context *old = egl_current;
   gles_make_current(context ? context->gl : NULL, draw ? &draw->drawable : NULL,
                     read ? &read->drawable : NULL);
   if (old) {
      mark_current(old, false);
      old->draw = old->read = NULL;
   }
   egl_current = context;
   if (context) {
      context->draw = draw;
      context->read = read;
      mark_current(context, true);
   }
   if (old)
      egl_collect(old->object.display);
}

bool
egl_is_current_elsewhere(const egl_object *object)
{
   const egl_context *own = egl_current;
   bool is_own = own && (object == &own->object || (const void *)object == own->draw ||
                         (const void *)object == own->read);
   return object->is_current && !is_own;
}

static bool
is_free(const egl_object *object)
{
   return !egl_is_current_elsewhere(object) || egl_fail(EGL_BAD_ACCESS);
}

static egl_surface *
find_target(const egl_context *context, EGLSurface handle)
{
   egl_surface *surface =
      egl_find_object(context->object.display->surfaces, handle, EGL_BAD_SURFACE);
   if (!surface || !is_free(&surface->object))
      return NULL;
   if (!context->object.config || context->object.config == surface->object.config)
      return surface;
   egl_fail(EGL_BAD_MATCH);
   return NULL;
}

EGLBoolean
egl_MakeCurrent(EGLDisplay handle, EGLSurface draw_handle, EGLSurface read_handle,
                EGLContext context_handle)
{
   if (!context_handle && !draw_handle && !read_handle)
      return egl_ReleaseThread();
   if (!egl_find_display(handle))
      return EGL_FALSE;
   if (!context_handle || !draw_handle != !read_handle)
      return egl_fail(EGL_BAD_MATCH);

   egl_context *context = find_context(handle, context_handle);
   egl_surface *draw = NULL, *read = NULL;
   if (!context || !is_free(&context->object) ||
       (draw_handle && (!(draw = find_target(context, draw_handle)) ||
                        !(read = find_target(context, read_handle)))))
      return EGL_FALSE;
   if (draw)
      egl_follow_window(draw);
   switch_to(context, draw, read);
   return EGL_TRUE;
}

EGLBoolean
egl_ReleaseThread(void)
{
   switch_to(NULL, NULL, NULL);
   return EGL_TRUE;
}
