/* Displays, which last as long as the process, and the lives of their objects. */
#include <stdlib.h>

#include "gallium/drivers/tepui/tgal.h"
#include "gallium/frontends/egl/egl_private.h"

static egl_display *displays;

static bool
read_attributes(egl_display *wanted, const EGLAttrib *list)
{
   for (; list && list[0] != EGL_NONE; list += 2) {
      if (!(wanted->platform == EGL_PLATFORM_X11_KHR && list[0] == EGL_PLATFORM_X11_SCREEN_KHR) &&
          !(wanted->platform == EGL_PLATFORM_XCB_EXT && list[0] == EGL_PLATFORM_XCB_SCREEN_EXT))
         return egl_fail(EGL_BAD_ATTRIBUTE);
      wanted->x11_screen = (EGLint)list[1];
   }
   return true;
}

/* Unless a GPU has been asked for, the next vendor gets its turn. */
EGLDisplay
egl_get_display(EGLenum platform, void *native, const EGLAttrib *attributes)
{
   bool takes_native = platform == EGL_PLATFORM_X11_KHR || platform == EGL_PLATFORM_XCB_EXT ||
                       platform == EGL_PLATFORM_WAYLAND_KHR;
   if (!takes_native &&
       (native || (platform != EGL_NONE && platform != EGL_PLATFORM_SURFACELESS_MESA))) {
      egl_fail(EGL_BAD_PARAMETER);
      return EGL_NO_DISPLAY;
   }
   egl_display wanted = {displays, platform, native, .x11_screen = -1};
   if (!read_attributes(&wanted, attributes) || !tgal_is_wanted())
      return EGL_NO_DISPLAY;

   egl_display *display = displays;
   while (display && (display->platform != platform || display->native != native ||
                      display->x11_screen != wanted.x11_screen))
      display = display->next;
   if (!display && (display = malloc(sizeof(*display)))) {
      *display = wanted;
      displays = display;
   }
   if (!display)
      egl_fail(EGL_BAD_ALLOC);
   return display;
}

static egl_display *
find_any_display(EGLDisplay handle)
{
   egl_display *display = displays;
   while (display && display != handle)
      display = display->next;
   if (!display)
      egl_fail(EGL_BAD_DISPLAY);
   return display;
}

egl_display *
egl_find_display(EGLDisplay handle)
{
   egl_display *display = find_any_display(handle);
   if (display && !display->initialized)
      egl_fail(EGL_NOT_INITIALIZED);
   return display && display->initialized ? display : NULL;
}

void *
egl_find_object(egl_object *list, void *handle, EGLint error)
{
   while (list && (list != handle || !list->has_handle))
      list = list->next;
   if (!list)
      egl_fail(error);
   return list;
}

void
egl_add_object(egl_object **list, egl_object *object)
{
   object->has_handle = true;
   object->next = *list;
   *list = object;
}

static void
collect_list(egl_object **link)
{
   while (*link) {
      egl_object *object = *link;
      if (object->is_current || object->has_handle) {
         link = &object->next;
      } else {
         *link = object->next;
         object->destroy(object);
      }
   }
}

void
egl_collect(egl_display *display)
{
   collect_list(&display->contexts);
   collect_list(&display->surfaces);
   if (display->screen && !display->initialized && !display->contexts && !display->surfaces) {
      egl_disconnect(display);
      display->screen->destroy(display->screen);
      display->screen = NULL;
   }
}

static bool
open_display(egl_display *display, util_error *error)
{
   if (!egl_connect(display, error))
      return false;
   display->screen = tgal_screen_create(error);
   if (display->screen)
      egl_list_configs(display);
   else
      egl_disconnect(display);
   return display->screen;
}

EGLBoolean
egl_Initialize(EGLDisplay handle, EGLint *major, EGLint *minor)
{
   egl_display *display = find_any_display(handle);
   if (!display)
      return EGL_FALSE;
   util_error error;
   if (!display->screen && !open_display(display, &error))
      return egl_fail_because(EGL_NOT_INITIALIZED, &error);

   display->initialized = true;
   if (major)
      *major = 1;
   if (minor)
      *minor = 4;
   return EGL_TRUE;
}

EGLBoolean
egl_Terminate(EGLDisplay handle)
{
   egl_display *display = find_any_display(handle);
   if (!display)
      return EGL_FALSE;
   for (egl_object *object = display->contexts; object; object = object->next)
      object->has_handle = false;
   for (egl_object *object = display->surfaces; object; object = object->next)
      object->has_handle = false;
   display->initialized = false;
   egl_collect(display);
   return EGL_TRUE;
}

const char *
egl_QueryString(EGLDisplay handle, EGLint name)
{
   if (handle == EGL_NO_DISPLAY && name == EGL_EXTENSIONS)
      return "EGL_EXT_client_extensions EGL_EXT_platform_base "
             "EGL_KHR_client_get_all_proc_addresses";
   if (!egl_find_display(handle))
      return NULL;
   switch (name) {
   case EGL_VENDOR: return "Tepui";
   case EGL_VERSION: return "1.4 Tepui " TEPUI_VERSION;
   case EGL_CLIENT_APIS: return "OpenGL_ES";
   case EGL_EXTENSIONS:
      return "EGL_KHR_create_context EGL_KHR_get_all_proc_addresses EGL_KHR_no_config_context "
             "EGL_KHR_surfaceless_context";
   default: egl_fail(EGL_BAD_PARAMETER); return NULL;
   }
}
