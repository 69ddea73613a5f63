/* The library's face to libglvnd: the entry points, the lock and the thread's error.
 *
 * Every EGL process on the system loads this, so nothing happens here until a display is wanted.
 */
#include "gallium/frontends/egl/egl_private.h"

#include <glvnd/libeglabi.h>
#include <pthread.h>

#include "util/debug.h"

_Thread_local egl_context *egl_current;
static _Thread_local EGLint last_error = EGL_SUCCESS;
static const __EGLapiExports *loader;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

EGLBoolean
egl_fail(EGLint code)
{
   last_error = code;
   return EGL_FALSE;
}

EGLBoolean
egl_fail_because(EGLint code, const util_error *error)
{
   util_debug_log(error->message);
   return egl_fail(code);
}

static EGLint
entry_GetError(void)
{
   EGLint error = last_error;
   last_error = EGL_SUCCESS;
   return error;
}

#define ENTRY(type, name, parameters, call)                                                        \
   static type entry_##name parameters                                                             \
   {                                                                                               \
      last_error = EGL_SUCCESS;                                                                    \
      pthread_mutex_lock(&lock);                                                                   \
      type result = call;                                                                          \
      pthread_mutex_unlock(&lock);                                                                 \
      return result;                                                                               \
   }

/* clang-format off */
ENTRY(EGLDisplay, GetDisplay, (EGLenum platform, void *native, const EGLAttrib *list),
      egl_get_display(platform, native, list))
ENTRY(EGLBoolean, Initialize, (EGLDisplay d, EGLint *major, EGLint *minor),
      egl_Initialize(d, major, minor))
ENTRY(EGLBoolean, Terminate, (EGLDisplay d), egl_Terminate(d))
ENTRY(const char *, QueryString, (EGLDisplay d, EGLint name), egl_QueryString(d, name))
ENTRY(EGLBoolean, GetConfigs, (EGLDisplay d, EGLConfig *configs, EGLint size, EGLint *count),
      egl_GetConfigs(d, configs, size, count))
ENTRY(EGLBoolean, ChooseConfig,
      (EGLDisplay d, const EGLint *list, EGLConfig *configs, EGLint size, EGLint *count),
      egl_ChooseConfig(d, list, configs, size, count))
ENTRY(EGLBoolean, GetConfigAttrib, (EGLDisplay d, EGLConfig config, EGLint name, EGLint *value),
      egl_GetConfigAttrib(d, config, name, value))
ENTRY(EGLContext, CreateContext,
      (EGLDisplay d, EGLConfig config, EGLContext share, const EGLint *list),
      egl_CreateContext(d, loader->getCurrentApi(), config, share, list))
ENTRY(EGLBoolean, DestroyContext, (EGLDisplay d, EGLContext c), egl_DestroyContext(d, c))
ENTRY(EGLBoolean, QueryContext, (EGLDisplay d, EGLContext c, EGLint name, EGLint *value),
      egl_QueryContext(d, c, name, value))
ENTRY(EGLBoolean, MakeCurrent, (EGLDisplay d, EGLSurface draw, EGLSurface read, EGLContext c),
      egl_MakeCurrent(d, draw, read, c))
ENTRY(EGLBoolean, ReleaseThread, (void), egl_ReleaseThread())
ENTRY(EGLSurface, CreateWindowSurface,
      (EGLDisplay d, EGLConfig config, EGLNativeWindowType window, const EGLint *list),
      egl_CreateWindowSurface(d, config, window, list))
ENTRY(EGLSurface, CreatePlatformWindowSurfaceEXT,
      (EGLDisplay d, EGLConfig config, void *window, const EGLint *list),
      egl_CreatePlatformWindowSurfaceEXT(d, config, window, list))
ENTRY(EGLSurface, CreatePbufferSurface, (EGLDisplay d, EGLConfig config, const EGLint *list),
      egl_CreatePbufferSurface(d, config, list))
ENTRY(EGLSurface, CreatePixmapSurface,
      (EGLDisplay d, EGLConfig config, EGLNativePixmapType pixmap, const EGLint *list),
      egl_CreatePixmapSurface(d, config))
ENTRY(EGLSurface, CreatePlatformPixmapSurfaceEXT,
      (EGLDisplay d, EGLConfig config, void *pixmap, const EGLint *list),
      egl_CreatePixmapSurface(d, config))
ENTRY(EGLSurface, CreatePbufferFromClientBuffer,
      (EGLDisplay d, EGLenum type, EGLClientBuffer buffer, EGLConfig config, const EGLint *list),
      egl_CreatePbufferFromClientBuffer(d))
ENTRY(EGLBoolean, DestroySurface, (EGLDisplay d, EGLSurface s), egl_DestroySurface(d, s))
ENTRY(EGLBoolean, QuerySurface, (EGLDisplay d, EGLSurface s, EGLint name, EGLint *value),
      egl_QuerySurface(d, s, name, value))
ENTRY(EGLBoolean, SurfaceAttrib, (EGLDisplay d, EGLSurface s, EGLint name, EGLint value),
      egl_SurfaceAttrib(d, s, name, value))
ENTRY(EGLBoolean, BindTexImage, (EGLDisplay d, EGLSurface s, EGLint buffer),
      egl_refuse_surface(d, s, EGL_BAD_SURFACE))
ENTRY(EGLBoolean, ReleaseTexImage, (EGLDisplay d, EGLSurface s, EGLint buffer),
      egl_refuse_surface(d, s, EGL_BAD_SURFACE))
ENTRY(EGLBoolean, CopyBuffers, (EGLDisplay d, EGLSurface s, EGLNativePixmapType target),
      egl_refuse_surface(d, s, EGL_BAD_NATIVE_PIXMAP))
ENTRY(EGLBoolean, SwapInterval, (EGLDisplay d, EGLint interval), egl_SwapInterval(d, interval))
ENTRY(egl_surface *, FindSwappable, (EGLDisplay d, EGLSurface s), egl_find_swappable(d, s))
/* clang-format on */

static EGLBoolean
entry_SwapBuffers(EGLDisplay display, EGLSurface handle)
{
   egl_surface *surface = entry_FindSwappable(display, handle);
   return surface && egl_swap(surface);
}

static EGLBoolean
entry_WaitClient(void)
{
   last_error = EGL_SUCCESS;
   gles_get_proc_address("glFinish")();
   return EGL_TRUE;
}

/* Nothing native draws into our surfaces. */
static EGLBoolean
entry_WaitNative(EGLint engine)
{
   last_error = EGL_SUCCESS;
   return engine == EGL_CORE_NATIVE_ENGINE || egl_fail(EGL_BAD_PARAMETER);
}

static void *
get_proc_address(const char *name)
{
#define ROW(name) {"egl" #name, (gles_function)entry_##name},
   /* clang-format off */
   static const struct {
      const char *name;
      gles_function function;
   } entries[] = {
      ROW(BindTexImage) ROW(ChooseConfig) ROW(CopyBuffers) ROW(CreateContext)
      ROW(CreatePbufferFromClientBuffer) ROW(CreatePbufferSurface) ROW(CreatePixmapSurface)
      ROW(CreatePlatformPixmapSurfaceEXT) ROW(CreatePlatformWindowSurfaceEXT)
      ROW(CreateWindowSurface) ROW(DestroyContext) ROW(DestroySurface) ROW(GetConfigAttrib)
      ROW(GetConfigs) ROW(GetError) ROW(Initialize) ROW(MakeCurrent) ROW(QueryContext)
      ROW(QueryString) ROW(QuerySurface) ROW(ReleaseTexImage) ROW(ReleaseThread) ROW(SurfaceAttrib)
      ROW(SwapBuffers) ROW(SwapInterval) ROW(Terminate) ROW(WaitClient) ROW(WaitNative)
      {"eglWaitGL", (gles_function)entry_WaitClient},
   };
   /* clang-format on */
#undef ROW
   for (size_t i = 0; name[0] == 'e' && i < ARRAY_SIZE(entries); i++) {
      if (strcmp(entries[i].name, name) == 0)
         return (void *)entries[i].function;
   }
   return (void *)gles_get_proc_address(name);
}

static EGLBoolean
supports_api(EGLenum api)
{
   return api == EGL_OPENGL_ES_API;
}

static const char *
get_vendor_string(int name)
{
   return name == __EGL_VENDOR_STRING_PLATFORM_EXTENSIONS
             ? "EGL_EXT_platform_wayland EGL_EXT_platform_x11 EGL_EXT_platform_xcb "
               "EGL_KHR_platform_wayland EGL_KHR_platform_x11 EGL_MESA_platform_surfaceless"
             : NULL;
}

/* libglvnd dispatches all our EGL functions itself. */
static void *
get_dispatch_address(const char *name)
{
   return NULL;
}

static void
set_dispatch_index(const char *name, int index)
{
}

PUBLIC EGLBoolean
__egl_Main(uint32_t version, const __EGLapiExports *exports, __EGLvendorInfo *vendor,
           __EGLapiImports *imports)
{
   if (EGL_VENDOR_ABI_GET_MAJOR_VERSION(version) != EGL_VENDOR_ABI_MAJOR_VERSION)
      return EGL_FALSE;
   loader = exports;
   imports->getPlatformDisplay = entry_GetDisplay;
   imports->getSupportsAPI = supports_api;
   imports->getVendorString = get_vendor_string;
   imports->getProcAddress = get_proc_address;
   imports->getDispatchAddress = get_dispatch_address;
   imports->setDispatchIndex = set_dispatch_index;
   return EGL_TRUE;
}
