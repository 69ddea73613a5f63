/* Wayland, through wl_shm. All our objects are on an event queue of our own, so the application's
 * listeners never run from here, nor ours from its dispatch.
 */
#include <stdlib.h>
#include <unistd.h>

#include <wayland-client.h>

#include "wsi/wsi_private.h"

/* One on the screen, one waiting to be, and one to fill. */
#define NUM_BUFFERS 3

typedef struct wayland_buffer {
   struct wl_buffer *buffer; /* or NULL */
   wsi_memory memory;
   wsi_size size;
   bool translucent;
   bool busy; /* the compositor may read it */
} wayland_buffer;

typedef struct wayland_window {
   wsi_window base;
   struct wl_display *display;
   struct wl_event_queue *queue;
   struct wl_surface *surface; /* a wrapper of the application's */
   struct wl_shm *shm;
   struct wl_callback *pending_frame; /* or NULL */
   wayland_buffer buffers[NUM_BUFFERS];
} wayland_window;

static void
on_release(void *data, struct wl_buffer *buffer)
{
   ((wayland_buffer *)data)->busy = false;
}

static void
on_frame(void *data, struct wl_callback *callback, uint32_t time)
{
   ((wayland_window *)data)->pending_frame = NULL;
   wl_callback_destroy(callback);
}

static void
on_global(void *data, struct wl_registry *registry, uint32_t name, const char *interface,
          uint32_t version)
{
   wayland_window *w = data;
   if (!w->shm && !strcmp(interface, wl_shm_interface.name))
      w->shm = wl_registry_bind(registry, name, &wl_shm_interface, 1);
}

static void
on_global_remove(void *data, struct wl_registry *registry, uint32_t name)
{
}

static void
destroy_buffer(wayland_buffer *buffer)
{
   if (buffer->buffer)
      wl_buffer_destroy(buffer->buffer);
   wsi_memory_destroy(&buffer->memory);
   *buffer = (wayland_buffer){0};
}

static bool
fit_buffer(wayland_window *w, wayland_buffer *buffer, const wsi_frame *frame, util_error *error)
{
   static const struct wl_buffer_listener listener = {on_release};
   if (buffer->buffer && buffer->size.width == frame->size.width &&
       buffer->size.height == frame->size.height && buffer->translucent == frame->translucent)
      return true;

   destroy_buffer(buffer);
   if (wsi_frame_bytes(frame) > INT32_MAX)
      return util_error_set(error, UTIL_ERROR_MEMORY, "the frame is too large for Wayland");
   int fd = wsi_memory_create(&buffer->memory, wsi_frame_bytes(frame), error);
   if (fd < 0)
      return false;
   struct wl_shm_pool *pool = wl_shm_create_pool(w->shm, fd, (int32_t)buffer->memory.size);
   close(fd);
   if (pool) {
      int32_t width = (int32_t)frame->size.width, height = (int32_t)frame->size.height;
      uint32_t format = frame->translucent ? WL_SHM_FORMAT_ARGB8888 : WL_SHM_FORMAT_XRGB8888;
      buffer->buffer =
         wl_shm_pool_create_buffer(pool, 0, width, height, width * WSI_PIXEL_BYTES, format);
      wl_shm_pool_destroy(pool);
   }
   if (!buffer->buffer)
      return util_error_set(error, UTIL_ERROR_MEMORY, "out of memory");
   wl_buffer_add_listener(buffer->buffer, &listener, buffer);
   buffer->size = frame->size;
   buffer->translucent = frame->translucent;
   return true;
}

/* Returns NULL if the connection is lost. */
static wayland_buffer *
wait_for_buffer(wayland_window *w, bool paced)
{
   for (int events = wl_display_dispatch_queue_pending(w->display, w->queue); events >= 0;
        events = wl_display_dispatch_queue(w->display, w->queue)) {
      for (unsigned i = 0; i < NUM_BUFFERS; i++) {
         if (!w->buffers[i].busy && !(paced && w->pending_frame))
            return &w->buffers[i];
      }
   }
   return NULL;
}

static bool
wayland_present(wsi_window *window, const wsi_frame *frame, wsi_size *size, util_error *error)
{
   static const struct wl_callback_listener listener = {on_frame};
   wayland_window *w = (wayland_window *)window;
   wayland_buffer *buffer = wait_for_buffer(w, frame->paced);
   if (!buffer)
      return util_error_set(error, UTIL_ERROR_SYSTEM, "the connection to the compositor is lost");
   if (!fit_buffer(w, buffer, frame, error))
      return false;
   wsi_frame_copy(frame, false, buffer->memory.bytes);

   buffer->busy = true;
   wl_surface_attach(w->surface, buffer->buffer, 0, 0);
   wl_surface_damage(w->surface, 0, 0, INT32_MAX, INT32_MAX);
   if (frame->paced && (w->pending_frame = wl_surface_frame(w->surface)))
      wl_callback_add_listener(w->pending_frame, &listener, w);
   wl_surface_commit(w->surface);
   wl_display_flush(w->display);
   return true;
}

static bool
wayland_size(const wsi_window *window, wsi_size *size)
{
   return wl_display_get_error(((const wayland_window *)window)->display) == 0;
}

static void
wayland_destroy(wsi_window *window)
{
   wayland_window *w = (wayland_window *)window;
   for (unsigned i = 0; i < NUM_BUFFERS; i++)
      destroy_buffer(&w->buffers[i]);
   if (w->pending_frame)
      wl_callback_destroy(w->pending_frame);
   if (w->shm)
      wl_shm_destroy(w->shm);
   if (w->surface)
      wl_proxy_wrapper_destroy(w->surface);
   if (w->queue)
      wl_event_queue_destroy(w->queue);
   free(w);
}

/* What is made through the result goes on our queue. */
static void *
wrap(const wayland_window *w, void *proxy)
{
   struct wl_proxy *wrapper = wl_proxy_create_wrapper(proxy);
   if (wrapper)
      wl_proxy_set_queue(wrapper, w->queue);
   return wrapper;
}

static void
bind_shm(wayland_window *w)
{
   static const struct wl_registry_listener listener = {on_global, on_global_remove};
   struct wl_display *display = wrap(w, w->display);
   if (!display)
      return;
   struct wl_registry *registry = wl_display_get_registry(display);
   wl_proxy_wrapper_destroy(display);
   if (!registry)
      return;
   wl_registry_add_listener(registry, &listener, w);
   wl_display_roundtrip_queue(w->display, w->queue);
   wl_registry_destroy(registry);
}

wsi_window *
wsi_wayland_window_create(const wsi_native *native, util_error *error)
{
   static const wsi_window_ops ops = {wayland_size, wayland_present, wayland_destroy};
   wayland_window *w = malloc(sizeof(*w));
   if (!w) {
      util_error_set(error, UTIL_ERROR_MEMORY, "out of memory");
      return NULL;
   }
   *w = (wayland_window){{&ops}, native->display, wl_display_create_queue(native->display)};
   w->surface = w->queue ? wrap(w, native->wayland_surface) : NULL;
   if (w->surface)
      bind_shm(w);
   if (w->shm)
      return &w->base;

   util_error_set(error, UTIL_ERROR_SYSTEM, "cannot get wl_shm from the compositor");
   wayland_destroy(&w->base);
   return NULL;
}
