/* What the platforms implement, and the shared memory that they hand to a server. */
#pragma once

#include "wsi/wsi.h"

typedef struct wsi_window_ops {
   bool (*size)(const wsi_window *window, wsi_size *size);
   bool (*present)(wsi_window *window, const wsi_frame *frame, wsi_size *size, util_error *error);
   void (*destroy)(wsi_window *window);
} wsi_window_ops;

/* The first member of a platform's own structure. */
struct wsi_window {
   const wsi_window_ops *ops; /* NULL if it is headless */
};

wsi_window *wsi_x11_window_create(const wsi_native *native, util_error *error);
wsi_window *wsi_wayland_window_create(const wsi_native *native, util_error *error);

typedef struct wsi_memory {
   uint8_t *bytes; /* or NULL */
   size_t size;
} wsi_memory;

/* Returns a descriptor for the server, which the caller closes; or -1. */
int wsi_memory_create(wsi_memory *memory, size_t size, util_error *error);
void wsi_memory_destroy(wsi_memory *memory);

static inline size_t
wsi_frame_bytes(const wsi_frame *frame)
{
   return (size_t)frame->size.width * frame->size.height * WSI_PIXEL_BYTES;
}

/* Copies the rows from the top, without gaps. `make_opaque` sets every alpha to its largest. */
void wsi_frame_copy(const wsi_frame *frame, bool make_opaque, uint8_t *out);
