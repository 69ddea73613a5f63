/* What differs between X11 and Wayland: connections, and the sizes of windows. */
#include <X11/Xlib-xcb.h>
#include <wayland-client.h>
#include <wayland-egl-backend.h>

#include "gallium/frontends/egl/egl_private.h"

static bool
find_visual(egl_display *display, xcb_connection_t *connection, int number, util_error *error)
{
   number = display->x11_screen >= 0 ? display->x11_screen : number;
   xcb_screen_iterator_t screens = xcb_setup_roots_iterator(xcb_get_setup(connection));
   for (int i = 0; screens.rem && i < number; i++)
      xcb_screen_next(&screens);
   if (!screens.rem)
      return util_error_set(error, UTIL_ERROR_INVALID, "the X server has no screen %d", number);

   uint32_t visual = screens.data->root_visual;
   display->x11_visual = wsi_x11_visual_is_usable(&display->windows, visual) ? visual : 0;
   return true;
}

static bool
connect_to_x11(egl_display *display, util_error *error)
{
   int screen = 0;
   xcb_connection_t *connection = display->native;
   if (!connection) {
      connection = xcb_connect(NULL, &screen);
   } else if (display->platform == EGL_PLATFORM_X11_KHR) {
      connection = XGetXCBConnection(display->native);
      screen = DefaultScreen(display->native);
   }
   display->windows = (wsi_native){WSI_XCB, connection};
   if (xcb_connection_has_error(connection))
      return util_error_set(error, UTIL_ERROR_SYSTEM, "cannot connect to the X server");
   return find_visual(display, connection, screen, error);
}

static bool
connect_to_wayland(egl_display *display, util_error *error)
{
   void *connection = display->native ? display->native : wl_display_connect(NULL);
   if (!connection)
      return util_error_set(error, UTIL_ERROR_SYSTEM, "cannot connect to the compositor: %m");
   display->windows = (wsi_native){WSI_WAYLAND, connection};
   return true;
}

/* The default display is X11's if there is a server, and otherwise has no windows. */
bool
egl_connect(egl_display *display, util_error *error)
{
   if (display->platform == EGL_PLATFORM_SURFACELESS_MESA)
      return true;
   if (display->platform == EGL_PLATFORM_WAYLAND_KHR ? connect_to_wayland(display, error)
                                                     : connect_to_x11(display, error))
      return true;
   egl_disconnect(display);
   return display->platform == EGL_NONE;
}

void
egl_disconnect(egl_display *display)
{
   if (!display->native && display->windows.platform == WSI_XCB)
      xcb_disconnect(display->windows.display);
   if (!display->native && display->windows.platform == WSI_WAYLAND)
      wl_display_disconnect(display->windows.display);
   display->windows = (wsi_native){WSI_HEADLESS};
   display->x11_visual = 0;
}

static void
on_wayland_destroy(void *surface)
{
   ((egl_surface *)surface)->wayland = NULL;
}

EGLint
egl_open_window(egl_surface *surface, wsi_size *size, util_error *error)
{
   wsi_native native = surface->object.display->windows;
   struct wl_egl_window *wayland = NULL;
   if (native.platform == WSI_WAYLAND) {
      wayland = (struct wl_egl_window *)surface->native;
      native.wayland_surface = wayland->surface;
   } else {
      native.x11_window = (uint32_t)surface->native;
   }

   surface->window = wsi_window_create(&native, error);
   if (!surface->window)
      return error->kind == UTIL_ERROR_UNSUPPORTED ? EGL_BAD_MATCH : EGL_BAD_NATIVE_WINDOW;
   if (wayland) {
      /* A surface that was destroyed while it was current may still have the window. */
      if (wayland->destroy_window_callback == on_wayland_destroy)
         on_wayland_destroy(wayland->driver_private);
      surface->wayland = wayland;
      wayland->driver_private = surface;
      wayland->destroy_window_callback = on_wayland_destroy;
   }
   if (egl_window_size(surface, size))
      return EGL_SUCCESS;
   util_error_set(error, UTIL_ERROR_SYSTEM, "the window is gone");
   return EGL_BAD_NATIVE_WINDOW;
}

bool
egl_window_size(const egl_surface *surface, wsi_size *size)
{
   if (surface->object.display->windows.platform != WSI_WAYLAND)
      return wsi_window_size(surface->window, size);
   if (surface->wayland)
      *size = (wsi_size){(uint32_t)surface->wayland->width, (uint32_t)surface->wayland->height};
   return surface->wayland;
}

void
egl_close_window(egl_surface *surface)
{
   if (surface->wayland) {
      surface->wayland->driver_private = NULL;
      surface->wayland->destroy_window_callback = NULL;
   }
   if (surface->window)
      wsi_window_destroy(surface->window);
}

bool
egl_show(egl_surface *surface, const wsi_frame *frame, util_error *error)
{
   wsi_size size;
   if (surface->object.display->windows.platform == WSI_WAYLAND && !surface->wayland)
      return util_error_set(error, UTIL_ERROR_INVALID, "the window has been destroyed");
   if (!wsi_window_present(surface->window, frame, &size, error))
      return false;
   if (surface->wayland) {
      surface->wayland->attached_width = (int)frame->size.width;
      surface->wayland->attached_height = (int)frame->size.height;
   }
   return true;
}
