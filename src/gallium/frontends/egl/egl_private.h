/* EGL 1.4, as a vendor library of libglvnd.
 *
 * One lock guards all displays and their objects. A context or a surface that is current belongs to
 * its thread, which uses it without the lock, and it outlives its handle until it is released.
 */
#pragma once

#define EGL_NO_X11
#define EGL_EGL_PROTOTYPES 0
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include "gallium/frontends/gles/gles.h"
#include "wsi/wsi.h"

#define EGL_MAX_CONFIGS 16

typedef struct egl_display egl_display;

typedef struct egl_config {
   EGLint id;
   uint8_t alpha_bits, depth_bits, stencil_bits, samples;
   util_format depth_stencil_format;
} egl_config;

typedef struct egl_object egl_object;

/* The first member of contexts and surfaces. A handle is the object's address. */
struct egl_object {
   egl_object *next;
   egl_display *display;
   const egl_config *config; /* a context may have none */
   void (*destroy)(egl_object *object);
   bool is_current, has_handle;
};

typedef struct egl_surface {
   egl_object object;
   gles_drawable drawable;
   EGLint render_buffer, swap_behavior, swap_interval, mipmap_level;
   bool is_largest;

   /* Only of a window. */
   wsi_window *window;
   uintptr_t native;              /* as the application named it */
   struct wl_egl_window *wayland; /* until the application destroys it */
   pipe_resource *resolved;       /* if there are several samples */
   bool in_frame;                 /* it has been drawn to since it was last shown */
} egl_surface;

typedef struct egl_context {
   egl_object object;
   gles_context *gl;
   egl_surface *draw, *read;
} egl_context;

struct egl_display {
   egl_display *next;
   EGLenum platform; /* EGL_NONE for the default display */
   void *native;
   EGLint x11_screen; /* or -1 */

   bool initialized;
   /* The rest lasts until it is terminated and its last object is gone. */
   pipe_screen *screen;
   wsi_native windows; /* WSI_HEADLESS if there are none */
   uint32_t x11_visual;
   egl_config configs[EGL_MAX_CONFIGS];
   uint32_t num_configs;
   egl_object *contexts, *surfaces;
};

/* egl_main.c */
extern _Thread_local egl_context *egl_current;
/* Both return EGL_FALSE. The second logs the cause, if TEPUI_DEBUG asks for that. */
EGLBoolean egl_fail(EGLint code);
EGLBoolean egl_fail_because(EGLint code, const util_error *error);

/* egl_display.c. Functions with EGL's own names and meanings run with the lock held. */
EGLDisplay egl_get_display(EGLenum platform, void *native, const EGLAttrib *attributes);
/* These set the error, and return NULL, unless the handle is good. */
egl_display *egl_find_display(EGLDisplay handle);
void *egl_find_object(egl_object *list, void *handle, EGLint error);
void egl_add_object(egl_object **list, egl_object *object);
/* Destroys the objects that are neither current nor have a handle, and then what they kept alive.
 */
void egl_collect(egl_display *display);
EGLBoolean egl_Initialize(EGLDisplay handle, EGLint *major, EGLint *minor);
EGLBoolean egl_Terminate(EGLDisplay handle);
const char *egl_QueryString(EGLDisplay handle, EGLint name);

/* egl_native.c */
bool egl_connect(egl_display *display, util_error *error);
void egl_disconnect(egl_display *display);
/* These are for a surface's `native` window. The first returns EGL's error. */
EGLint egl_open_window(egl_surface *surface, wsi_size *size, util_error *error);
void egl_close_window(egl_surface *surface);
bool egl_show(egl_surface *surface, const wsi_frame *frame, util_error *error);
/* False if the window is gone. */
bool egl_window_size(const egl_surface *surface, wsi_size *size);

/* egl_config.c */
void egl_list_configs(egl_display *display);
const egl_config *egl_find_config(const egl_display *display, EGLConfig handle);
EGLBoolean egl_GetConfigs(EGLDisplay handle, EGLConfig *configs, EGLint size, EGLint *count);
EGLBoolean egl_ChooseConfig(EGLDisplay handle, const EGLint *attributes, EGLConfig *configs,
                            EGLint size, EGLint *count);
EGLBoolean egl_GetConfigAttrib(EGLDisplay handle, EGLConfig config, EGLint name, EGLint *value);

/* egl_surface.c */
/* Takes the window's size, unless a frame has been started. No other thread has the surface. */
void egl_follow_window(egl_surface *surface);
EGLSurface egl_CreateWindowSurface(EGLDisplay handle, EGLConfig config, EGLNativeWindowType window,
                                   const EGLint *attributes);
EGLSurface egl_CreatePlatformWindowSurfaceEXT(EGLDisplay handle, EGLConfig config, void *window,
                                              const EGLint *attributes);
EGLSurface egl_CreatePbufferSurface(EGLDisplay handle, EGLConfig config, const EGLint *attributes);
EGLSurface egl_CreatePixmapSurface(EGLDisplay handle, EGLConfig config);
EGLSurface egl_CreatePbufferFromClientBuffer(EGLDisplay handle);
EGLBoolean egl_DestroySurface(EGLDisplay handle, EGLSurface surface);
EGLBoolean egl_QuerySurface(EGLDisplay handle, EGLSurface surface, EGLint name, EGLint *value);
EGLBoolean egl_SurfaceAttrib(EGLDisplay handle, EGLSurface surface, EGLint name, EGLint value);
/* For a call that needs what no config has: it only tells which error that is. */
EGLBoolean egl_refuse_surface(EGLDisplay handle, EGLSurface surface, EGLint error);
EGLBoolean egl_SwapInterval(EGLDisplay handle, EGLint interval);
/* The halves of eglSwapBuffers with the lock and without. */
egl_surface *egl_find_swappable(EGLDisplay handle, EGLSurface surface);
EGLBoolean egl_swap(egl_surface *surface);

/* egl_context.c */
bool egl_is_current_elsewhere(const egl_object *object);
EGLContext egl_CreateContext(EGLDisplay handle, EGLenum api, EGLConfig config, EGLContext share,
                             const EGLint *attributes);
EGLBoolean egl_DestroyContext(EGLDisplay handle, EGLContext context);
EGLBoolean egl_QueryContext(EGLDisplay handle, EGLContext context, EGLint name, EGLint *value);
EGLBoolean egl_MakeCurrent(EGLDisplay handle, EGLSurface draw, EGLSurface read, EGLContext context);
EGLBoolean egl_ReleaseThread(void);
