/* Shows pixels in a window by copying them, which works with any X server or Wayland compositor.
 * Nothing here knows Vulkan, EGL or a GPU.
 *
 * A wsi_window borrows the application's connection and window, and disturbs neither its events nor
 * its error handlers. One thread at a time may present to it; any may ask for its size.
 */
#pragma once

#include "util/error.h"

typedef enum wsi_platform {
   WSI_HEADLESS, /* frames are dropped */
   WSI_XCB,
   WSI_XLIB,
   WSI_WAYLAND,
} wsi_platform;

typedef struct wsi_native {
   wsi_platform platform;
   void *display; /* an xcb_connection_t, a Display or a wl_display */
   union {
      uint32_t x11_window;
      void *wayland_surface;
   };
} wsi_native;

typedef struct wsi_size {
   uint32_t width, height;
} wsi_size;

/* Each pixel is the bytes blue, green, red and alpha. */
#define WSI_PIXEL_BYTES 4

typedef struct wsi_frame {
   const uint8_t *top_row;
   ptrdiff_t stride; /* negative for an image that is stored bottom up */
   wsi_size size;
   bool translucent; /* its alpha is premultiplied, and counts where the window can use it */
   bool paced;       /* first wait until a compositor has used the frame before */
} wsi_frame;

typedef struct wsi_window wsi_window;

/* Whether windows with that X11 visual can show frames. `native` needs no window. */
bool wsi_x11_visual_is_usable(const wsi_native *native, uint32_t visual);

/* Returns NULL, with UTIL_ERROR_UNSUPPORTED if the window exists but cannot show frames. */
wsi_window *wsi_window_create(const wsi_native *native, util_error *error);
void wsi_window_destroy(wsi_window *window);

/* Asks the server; false if the window is gone. The size is zero where the frames decide it, as on
 * Wayland.
 */
bool wsi_window_size(const wsi_window *window, wsi_size *size);

/* The pixels have been copied when this returns, and `size` is what wsi_window_size would give. */
bool wsi_window_present(wsi_window *window, const wsi_frame *frame, wsi_size *size,
                        util_error *error);
