/* X11. A local server reads frames from shared memory (MIT-SHM); any other is sent them in strips.
 *
 * Every request is a checked one, so that its error comes to us and not to the application.
 */
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include <X11/Xlib-xcb.h>
#include <xcb/shm.h>
#include <xcb/xcb.h>

#include "wsi/wsi_private.h"

#define RED_MASK 0xff0000
#define GREEN_MASK 0x00ff00
#define BLUE_MASK 0x0000ff
#define DEPTH_WITH_ALPHA 32
#define REQUEST_UNIT_BYTES 4
/* The fixed part of PutImage, and the longer length of a big request. */
#define PUT_IMAGE_OVERHEAD (sizeof(xcb_put_image_request_t) + REQUEST_UNIT_BYTES)

typedef struct x11_window {
   wsi_window base;
   xcb_connection_t *connection;
   xcb_window_t window;
   uint8_t depth;
   xcb_gcontext_t context;

   wsi_memory memory; /* for one frame */
   bool may_share;
   xcb_shm_seg_t segment; /* under which the server has `memory`; or 0 */
} x11_window;

static xcb_connection_t *
connection_of(const wsi_native *native)
{
   return native->platform == WSI_XLIB ? XGetXCBConnection(native->display) : native->display;
}

static bool
stores_whole_words(const xcb_setup_t *setup, uint8_t depth)
{
   for (xcb_format_iterator_t format = xcb_setup_pixmap_formats_iterator(setup); format.rem;
        xcb_format_next(&format)) {
      if (format.data->depth == depth)
         return format.data->bits_per_pixel == WSI_PIXEL_BYTES * 8;
   }
   return false;
}

static bool
has_bgr_visual(const xcb_depth_t *depth, xcb_visualid_t id)
{
   for (xcb_visualtype_iterator_t visual = xcb_depth_visuals_iterator(depth); visual.rem;
        xcb_visualtype_next(&visual)) {
      if (visual.data->visual_id == id) {
         return visual.data->red_mask == RED_MASK && visual.data->green_mask == GREEN_MASK &&
                visual.data->blue_mask == BLUE_MASK;
      }
   }
   return false;
}

/* Returns 0 for a visual whose pixels are not those of a frame. */
static uint8_t
usable_depth(xcb_connection_t *connection, xcb_visualid_t visual)
{
   const xcb_setup_t *setup = xcb_get_setup(connection);
   if (!setup || setup->image_byte_order != XCB_IMAGE_ORDER_LSB_FIRST)
      return 0;

   for (xcb_screen_iterator_t screen = xcb_setup_roots_iterator(setup); screen.rem;
        xcb_screen_next(&screen)) {
      for (xcb_depth_iterator_t depth = xcb_screen_allowed_depths_iterator(screen.data); depth.rem;
           xcb_depth_next(&depth)) {
         if (has_bgr_visual(depth.data, visual) && stores_whole_words(setup, depth.data->depth))
            return depth.data->depth;
      }
   }
   return 0;
}

bool
wsi_x11_visual_is_usable(const wsi_native *native, uint32_t visual)
{
   return usable_depth(connection_of(native), visual) != 0;
}

static bool
succeeds(const x11_window *w, xcb_void_cookie_t request)
{
   xcb_generic_error_t *refusal = xcb_request_check(w->connection, request);
   bool success = !refusal && !xcb_connection_has_error(w->connection);
   free(refusal);
   return success;
}

static void
ignore_result(const x11_window *w, xcb_void_cookie_t request)
{
   xcb_discard_reply(w->connection, request.sequence);
}

static bool
x11_size(const wsi_window *window, wsi_size *size)
{
   const x11_window *w = (const x11_window *)window;
   xcb_generic_error_t *refusal = NULL;
   xcb_get_geometry_reply_t *geometry =
      xcb_get_geometry_reply(w->connection, xcb_get_geometry(w->connection, w->window), &refusal);
   free(refusal);
   if (!geometry)
      return false;
   *size = (wsi_size){geometry->width, geometry->height};
   free(geometry);
   return true;
}

/* Only a Unix socket carries descriptors. A tunnel that ends in one drops them, which shows when
 * the server refuses the segment.
 */
static bool
may_share_memory(xcb_connection_t *connection)
{
   struct sockaddr_storage address = {0};
   socklen_t length = sizeof(address);
   if (getsockname(xcb_get_file_descriptor(connection), (struct sockaddr *)&address, &length) != 0)
      return false;
   const xcb_query_extension_reply_t *extension = xcb_get_extension_data(connection, &xcb_shm_id);
   return address.ss_family == AF_UNIX && extension && extension->present;
}

static void
release_memory(x11_window *w)
{
   if (w->segment)
      ignore_result(w, xcb_shm_detach_checked(w->connection, w->segment));
   w->segment = 0;
   wsi_memory_destroy(&w->memory);
}

static bool
reserve_memory(x11_window *w, size_t size, util_error *error)
{
   if (size <= w->memory.size)
      return true;
   release_memory(w);
   int fd = wsi_memory_create(&w->memory, size, error);
   if (fd < 0)
      return false;
   if (!w->may_share) {
      close(fd);
      return true;
   }

   xcb_shm_seg_t segment = xcb_generate_id(w->connection);
   /* xcb closes the descriptor. */
   w->may_share = succeeds(w, xcb_shm_attach_fd_checked(w->connection, segment, fd, true));
   w->segment = w->may_share ? segment : 0;
   return true;
}

static void
put_shared(const x11_window *w, uint16_t width, uint16_t height)
{
   ignore_result(w, xcb_shm_put_image_checked(w->connection, w->window, w->context, width, height,
                                              0, 0, width, height, 0, 0, w->depth,
                                              XCB_IMAGE_FORMAT_Z_PIXMAP, false, w->segment, 0));
}

static void
put_strips(const x11_window *w, uint16_t width, uint16_t height)
{
   size_t row_bytes = (size_t)width * WSI_PIXEL_BYTES;
   size_t request_bytes =
      (size_t)xcb_get_maximum_request_length(w->connection) * REQUEST_UNIT_BYTES;
   if (request_bytes < PUT_IMAGE_OVERHEAD + row_bytes)
      return; /* a broken connection, which the caller is about to find */

   size_t most_rows = (request_bytes - PUT_IMAGE_OVERHEAD) / row_bytes;
   for (size_t y = 0; y < height; y += most_rows) {
      uint16_t rows = (uint16_t)MIN2(most_rows, height - y);
      ignore_result(w, xcb_put_image_checked(w->connection, XCB_IMAGE_FORMAT_Z_PIXMAP, w->window,
                                             w->context, width, rows, 0, (int16_t)y, 0, w->depth,
                                             (uint32_t)(rows * row_bytes),
                                             w->memory.bytes + y * row_bytes));
   }
}

static bool
x11_present(wsi_window *window, const wsi_frame *frame, wsi_size *size, util_error *error)
{
   x11_window *w = (x11_window *)window;
   wsi_frame shown = *frame;
   shown.size = (wsi_size){MIN2(frame->size.width, INT16_MAX), MIN2(frame->size.height, INT16_MAX)};
   if (!reserve_memory(w, wsi_frame_bytes(&shown), error))
      return false;
   wsi_frame_copy(&shown, w->depth == DEPTH_WITH_ALPHA && !frame->translucent, w->memory.bytes);
   if (w->segment)
      put_shared(w, (uint16_t)shown.size.width, (uint16_t)shown.size.height);
   else
      put_strips(w, (uint16_t)shown.size.width, (uint16_t)shown.size.height);

   /* The reply also proves that the server has finished with the memory. */
   if (x11_size(window, size))
      return true;
   return util_error_set(error, UTIL_ERROR_SYSTEM, "the X11 window 0x%x is gone", w->window);
}

static void
x11_destroy(wsi_window *window)
{
   x11_window *w = (x11_window *)window;
   release_memory(w);
   ignore_result(w, xcb_free_gc_checked(w->connection, w->context));
   free(w);
}

static bool
find_depth(x11_window *w, util_error *error)
{
   xcb_generic_error_t *refusal = NULL;
   xcb_get_window_attributes_reply_t *attributes = xcb_get_window_attributes_reply(
      w->connection, xcb_get_window_attributes(w->connection, w->window), &refusal);
   w->depth = attributes ? usable_depth(w->connection, attributes->visual) : 0;
   if (!attributes)
      util_error_set(error, UTIL_ERROR_SYSTEM, "there is no X11 window 0x%x", w->window);
   else if (!w->depth)
      util_error_set(error, UTIL_ERROR_UNSUPPORTED, "the X11 window's pixels are not 32-bit BGR");
   free(attributes);
   free(refusal);
   return w->depth != 0;
}

wsi_window *
wsi_x11_window_create(const wsi_native *native, util_error *error)
{
   static const wsi_window_ops ops = {x11_size, x11_present, x11_destroy};
   x11_window *w = malloc(sizeof(*w));
   if (!w) {
      util_error_set(error, UTIL_ERROR_MEMORY, "out of memory");
      return NULL;
   }
   *w = (x11_window){{&ops}, connection_of(native), native->x11_window};
   if (!find_depth(w, error)) {
      free(w);
      return NULL;
   }
   w->context = xcb_generate_id(w->connection);
   ignore_result(w, xcb_create_gc_checked(w->connection, w->context, w->window, 0, NULL));
   w->may_share = may_share_memory(w->connection);
   return &w->base;
}
