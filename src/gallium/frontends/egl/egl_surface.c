/* Windows and pbuffers. A window has one image, which is read back and copied to it at each swap.
 */
#include <stdlib.h>

#include "gallium/frontends/egl/egl_private.h"
#include "util/debug.h"

static void
release_images(egl_surface *surface)
{
   pipe_resource_assign(&surface->drawable.color, NULL);
   pipe_resource_assign(&surface->drawable.depth_stencil, NULL);
   pipe_resource_assign(&surface->resolved, NULL);
}

static void
destroy_surface(egl_object *object)
{
   egl_surface *surface = (egl_surface *)object;
   egl_close_window(surface);
   release_images(surface);
   free(surface);
}

static bool
create_images(egl_surface *surface, util_error *error)
{
   pipe_screen *screen = surface->object.display->screen;
   const egl_config *config = surface->object.config;
   gles_drawable *drawable = &surface->drawable;
   pipe_resource_info info = {
      .target = PIPE_TEXTURE_2D,
      .format = UTIL_FORMAT(8_8_8_8, UNORM) | (surface->window ? UTIL_FORMAT_BGR : 0),
      .width = drawable->width,
      .height = drawable->height,
      .levels = 1,
      .samples = 1,
      .bind = PIPE_BIND_COLOR_TARGET | PIPE_BIND_SAMPLED,
   };
   if (surface->window && config->samples > 1 &&
       !(surface->resolved = screen->resource_create(screen, &info, error)))
      return false;

   info.samples = config->samples;
   drawable->color = screen->resource_create(screen, &info, error);
   if (!drawable->color || !config->depth_stencil_format)
      return drawable->color;

   info.format = config->depth_stencil_format;
   info.bind = PIPE_BIND_DEPTH_STENCIL;
   drawable->depth_stencil = screen->resource_create(screen, &info, error);
   return drawable->depth_stencil;
}

/* On failure the surface keeps its images. */
static bool
resize(egl_surface *surface, wsi_size size, util_error *error)
{
   if (surface->drawable.color && size.width == surface->drawable.width &&
       size.height == surface->drawable.height)
      return true;

   egl_surface resized = {.object = surface->object, .window = surface->window};
   resized.drawable = surface->drawable;
   resized.drawable.width = size.width;
   resized.drawable.height = size.height;
   resized.drawable.color = resized.drawable.depth_stencil = NULL;
   if (size.width && size.height && !create_images(&resized, error)) {
      release_images(&resized);
      return false;
   }
   release_images(surface);
   surface->drawable = resized.drawable;
   surface->resolved = resized.resolved;
   if (surface->object.is_current)
      gles_drawable_changed(egl_current->gl);
   return true;
}

/* If that fails, frames keep the old size, and a window that is gone fails the next swap. */
void
egl_follow_window(egl_surface *surface)
{
   wsi_size size;
   util_error error;
   if (surface->window && !surface->in_frame && egl_window_size(surface, &size) &&
       !resize(surface, size, &error))
      util_debug_log(error.message);
}

static void
start_frame(void *data)
{
   egl_surface *surface = data;
   egl_follow_window(surface);
   surface->in_frame = true;
}

static EGLint
read_attribute(egl_surface *surface, wsi_size *size, EGLint name, EGLint value)
{
   bool is_window = surface->native;
   switch (name) {
   case EGL_VG_COLORSPACE: return value == EGL_VG_COLORSPACE_sRGB ? EGL_SUCCESS : EGL_BAD_MATCH;
   case EGL_VG_ALPHA_FORMAT:
      return value == EGL_VG_ALPHA_FORMAT_NONPRE ? EGL_SUCCESS : EGL_BAD_MATCH;
   case EGL_RENDER_BUFFER:
      surface->render_buffer = value;
      return is_window && (value == EGL_BACK_BUFFER || value == EGL_SINGLE_BUFFER)
                ? EGL_SUCCESS
                : EGL_BAD_ATTRIBUTE;
   case EGL_WIDTH:
   case EGL_HEIGHT:
      *(name == EGL_WIDTH ? &size->width : &size->height) = (uint32_t)value;
      return is_window ? EGL_BAD_ATTRIBUTE : value < 0 ? EGL_BAD_PARAMETER : EGL_SUCCESS;
   case EGL_LARGEST_PBUFFER: surface->is_largest = value; break;
   case EGL_MIPMAP_TEXTURE: break;
   case EGL_TEXTURE_FORMAT:
   case EGL_TEXTURE_TARGET:
      if (value == EGL_NO_TEXTURE)
         break;
      FALLTHROUGH;
   default: return EGL_BAD_ATTRIBUTE;
   }
   return is_window ? EGL_BAD_ATTRIBUTE : EGL_SUCCESS;
}

static bool
init_surface(egl_surface *surface, const EGLint *attributes)
{
   wsi_size size = {0};
   for (; attributes && attributes[0] != EGL_NONE; attributes += 2) {
      EGLint result = read_attribute(surface, &size, attributes[0], attributes[1]);
      if (result != EGL_SUCCESS)
         return egl_fail(result);
   }
   uint32_t limit = surface->object.display->screen->caps.max_texture_size;
   if (surface->is_largest)
      size = (wsi_size){MIN2(size.width, limit), MIN2(size.height, limit)};

   util_error error;
   EGLint result = surface->native ? egl_open_window(surface, &size, &error) : EGL_SUCCESS;
   if (result != EGL_SUCCESS)
      return egl_fail_because(result, &error);
   return resize(surface, size, &error) || egl_fail_because(EGL_BAD_ALLOC, &error);
}

static EGLSurface
create_surface(egl_display *display, const egl_config *config, uintptr_t window,
               const EGLint *attributes)
{
   egl_surface *surface = calloc(1, sizeof(*surface));
   if (!surface) {
      egl_fail(EGL_BAD_ALLOC);
      return EGL_NO_SURFACE;
   }
   *surface = (egl_surface){
      .object = {.display = display, .config = config, .destroy = destroy_surface},
      .drawable = {.alpha_bits = config->alpha_bits,
                   .depth_bits = config->depth_bits,
                   .stencil_bits = config->stencil_bits,
                   .will_draw = start_frame,
                   .owner = surface},
      .render_buffer = EGL_BACK_BUFFER,
      .swap_behavior = EGL_BUFFER_DESTROYED,
      .swap_interval = 1,
      .native = window,
   };
   if (!init_surface(surface, attributes)) {
      destroy_surface(&surface->object);
      return EGL_NO_SURFACE;
   }
   egl_add_object(&display->surfaces, &surface->object);
   return surface;
}

static bool
check_window(const egl_display *display, uintptr_t window)
{
   if (!window || display->windows.platform == WSI_HEADLESS)
      return egl_fail(EGL_BAD_NATIVE_WINDOW);
   for (const egl_object *other = display->surfaces; other; other = other->next) {
      if (other->has_handle && ((const egl_surface *)other)->native == window)
         return egl_fail(EGL_BAD_ALLOC);
   }
   return true;
}

EGLSurface
egl_CreateWindowSurface(EGLDisplay handle, EGLConfig config_handle, EGLNativeWindowType window,
                        const EGLint *attributes)
{
   egl_display *display = egl_find_display(handle);
   const egl_config *config = egl_find_config(display, config_handle);
   if (!config || !check_window(display, (uintptr_t)window))
      return EGL_NO_SURFACE;
   return create_surface(display, config, (uintptr_t)window, attributes);
}

/* Here an X11 window is given by its address. */
EGLSurface
egl_CreatePlatformWindowSurfaceEXT(EGLDisplay handle, EGLConfig config, void *window,
                                   const EGLint *attributes)
{
   const egl_display *display = egl_find_display(handle);
   uintptr_t native = (uintptr_t)window;
   if (display && window && display->windows.platform == WSI_XCB)
      native =
         display->platform == EGL_PLATFORM_XCB_EXT ? *(uint32_t *)window : *(unsigned long *)window;
   return egl_CreateWindowSurface(handle, config, (EGLNativeWindowType)native, attributes);
}

EGLSurface
egl_CreatePbufferSurface(EGLDisplay handle, EGLConfig config_handle, const EGLint *attributes)
{
   egl_display *display = egl_find_display(handle);
   const egl_config *config = egl_find_config(display, config_handle);
   return config ? create_surface(display, config, 0, attributes) : EGL_NO_SURFACE;
}

/* No config has EGL_PIXMAP_BIT. */
EGLSurface
egl_CreatePixmapSurface(EGLDisplay handle, EGLConfig config)
{
   if (egl_find_config(egl_find_display(handle), config))
      egl_fail(EGL_BAD_MATCH);
   return EGL_NO_SURFACE;
}

/* Only OpenVG has such buffers. */
EGLSurface
egl_CreatePbufferFromClientBuffer(EGLDisplay handle)
{
   if (egl_find_display(handle))
      egl_fail(EGL_BAD_PARAMETER);
   return EGL_NO_SURFACE;
}

static egl_surface *
find_surface(EGLDisplay handle, EGLSurface surface)
{
   egl_display *display = egl_find_display(handle);
   return display ? egl_find_object(display->surfaces, surface, EGL_BAD_SURFACE) : NULL;
}

EGLBoolean
egl_refuse_surface(EGLDisplay handle, EGLSurface surface, EGLint error)
{
   return find_surface(handle, surface) && egl_fail(error);
}

EGLBoolean
egl_DestroySurface(EGLDisplay handle, EGLSurface surface_handle)
{
   egl_surface *surface = find_surface(handle, surface_handle);
   if (!surface)
      return EGL_FALSE;
   surface->object.has_handle = false;
   egl_collect(surface->object.display);
   return EGL_TRUE;
}

EGLBoolean
egl_QuerySurface(EGLDisplay handle, EGLSurface surface_handle, EGLint name, EGLint *value)
{
   egl_surface *surface = find_surface(handle, surface_handle);
   if (!surface)
      return EGL_FALSE;
   if (!value)
      return egl_fail(EGL_BAD_PARAMETER);
   if ((name == EGL_WIDTH || name == EGL_HEIGHT) && !egl_is_current_elsewhere(&surface->object))
      egl_follow_window(surface);

   EGLint ignored;
   EGLint *of_pbuffer = surface->window ? &ignored : value;
   switch (name) {
   case EGL_CONFIG_ID: *value = surface->object.config->id; break;
   case EGL_WIDTH: *value = (EGLint)surface->drawable.width; break;
   case EGL_HEIGHT: *value = (EGLint)surface->drawable.height; break;
   case EGL_HORIZONTAL_RESOLUTION:
   case EGL_VERTICAL_RESOLUTION:
   case EGL_PIXEL_ASPECT_RATIO: *value = EGL_UNKNOWN; break;
   case EGL_RENDER_BUFFER: *value = surface->render_buffer; break;
   case EGL_SWAP_BEHAVIOR: *value = surface->swap_behavior; break;
   case EGL_MULTISAMPLE_RESOLVE: *value = EGL_MULTISAMPLE_RESOLVE_DEFAULT; break;
   case EGL_VG_COLORSPACE: *value = EGL_VG_COLORSPACE_sRGB; break;
   case EGL_VG_ALPHA_FORMAT: *value = EGL_VG_ALPHA_FORMAT_NONPRE; break;
   case EGL_LARGEST_PBUFFER: *of_pbuffer = surface->is_largest; break;
   case EGL_TEXTURE_FORMAT:
   case EGL_TEXTURE_TARGET: *of_pbuffer = EGL_NO_TEXTURE; break;
   case EGL_MIPMAP_TEXTURE: *of_pbuffer = EGL_FALSE; break;
   case EGL_MIPMAP_LEVEL: *of_pbuffer = surface->mipmap_level; break;
   default: return egl_fail(EGL_BAD_ATTRIBUTE);
   }
   return EGL_TRUE;
}

EGLBoolean
egl_SurfaceAttrib(EGLDisplay handle, EGLSurface surface_handle, EGLint name, EGLint value)
{
   egl_surface *surface = find_surface(handle, surface_handle);
   if (!surface)
      return EGL_FALSE;
   switch (name) {
   case EGL_MIPMAP_LEVEL: surface->mipmap_level = value; return EGL_TRUE;
   case EGL_MULTISAMPLE_RESOLVE:
      return value == EGL_MULTISAMPLE_RESOLVE_DEFAULT ||
             egl_fail(value == EGL_MULTISAMPLE_RESOLVE_BOX ? EGL_BAD_MATCH : EGL_BAD_PARAMETER);
   case EGL_SWAP_BEHAVIOR:
      if (value != EGL_BUFFER_PRESERVED && value != EGL_BUFFER_DESTROYED)
         return egl_fail(EGL_BAD_PARAMETER);
      surface->swap_behavior = value;
      return EGL_TRUE;
   default: return egl_fail(EGL_BAD_ATTRIBUTE);
   }
}

EGLBoolean
egl_SwapInterval(EGLDisplay handle, EGLint interval)
{
   if (!egl_find_display(handle))
      return EGL_FALSE;
   if (!egl_current || egl_current->object.display != handle)
      return egl_fail(EGL_BAD_CONTEXT);
   if (!egl_current->draw)
      return egl_fail(EGL_BAD_SURFACE);
   egl_current->draw->swap_interval = interval > 0;
   return EGL_TRUE;
}

egl_surface *
egl_find_swappable(EGLDisplay handle, EGLSurface surface_handle)
{
   egl_surface *surface = find_surface(handle, surface_handle);
   if (!surface || (egl_current && egl_current->draw == surface))
      return surface;
   egl_fail(EGL_BAD_SURFACE);
   return NULL;
}

EGLBoolean
egl_swap(egl_surface *surface)
{
   pipe_context *pipe = gles_context_pipe(egl_current->gl);
   const gles_drawable *drawable = &surface->drawable;
   if (!surface->window || !drawable->color)
      return EGL_TRUE;

   pipe_rect whole = {0, 0, drawable->width, drawable->height};
   pipe_transfer transfer = {{drawable->color}, whole, PIPE_ASPECT_COLOR, PIPE_MAP_READ};
   if (surface->resolved) {
      pipe->blit(pipe, &(pipe_blit_info){{surface->resolved}, transfer.surface, whole, whole});
      transfer.surface.resource = surface->resolved;
   }
   if (!pipe->transfer_map(pipe, &transfer)) {
      bool lacks_memory = pipe->error.kind == UTIL_ERROR_MEMORY;
      return egl_fail_because(lacks_memory ? EGL_BAD_ALLOC : EGL_CONTEXT_LOST, &pipe->error);
   }

   wsi_frame frame = {
      .top_row = transfer.data + (whole.height - 1) * transfer.stride,
      .stride = -(ptrdiff_t)transfer.stride,
      .size = {whole.width, whole.height},
      .translucent = drawable->alpha_bits,
      .paced = surface->swap_interval,
   };
   util_error error;
   bool shown = egl_show(surface, &frame, &error);
   pipe->transfer_unmap(pipe, &transfer);
   surface->in_frame = false;
   gles_drawable_changed(egl_current->gl);
   return shown || egl_fail_because(EGL_BAD_NATIVE_WINDOW, &error);
}
