/* The choice of platform, the headless one, and what the others share. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "wsi/wsi_private.h"

#define ALPHA_BYTE 3

int
wsi_memory_create(wsi_memory *memory, size_t size, util_error *error)
{
   int fd = memfd_create("tepui-frame", MFD_CLOEXEC);
   void *bytes = fd >= 0 && ftruncate(fd, (off_t)size) == 0
                    ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                    : MAP_FAILED;
   if (bytes != MAP_FAILED) {
      *memory = (wsi_memory){bytes, size};
      return fd;
   }
   util_error_set(error, UTIL_ERROR_MEMORY, "cannot make %zu bytes of shared memory: %s", size,
                  strerror(errno));
   if (fd >= 0)
      close(fd);
   return -1;
}

void
wsi_memory_destroy(wsi_memory *memory)
{
   if (memory->bytes)
      munmap(memory->bytes, memory->size);
   *memory = (wsi_memory){0};
}

void
wsi_frame_copy(const wsi_frame *frame, bool make_opaque, uint8_t *out)
{
   size_t row_bytes = (size_t)frame->size.width * WSI_PIXEL_BYTES;
   for (uint32_t y = 0; y < frame->size.height; y++, out += row_bytes) {
      memcpy(out, frame->top_row + (ptrdiff_t)y * frame->stride, row_bytes);
      for (size_t at = ALPHA_BYTE; make_opaque && at < row_bytes; at += WSI_PIXEL_BYTES)
         out[at] = UINT8_MAX;
   }
}

wsi_window *
wsi_window_create(const wsi_native *native, util_error *error)
{
   static const wsi_window headless = {0};
   switch (native->platform) {
   case WSI_HEADLESS: return (wsi_window *)&headless;
   case WSI_WAYLAND: return wsi_wayland_window_create(native, error);
   default: return wsi_x11_window_create(native, error);
   }
}

void
wsi_window_destroy(wsi_window *window)
{
   if (window && window->ops)
      window->ops->destroy(window);
}

bool
wsi_window_size(const wsi_window *window, wsi_size *size)
{
   *size = (wsi_size){0};
   return !window->ops || window->ops->size(window, size);
}

bool
wsi_window_present(wsi_window *window, const wsi_frame *frame, wsi_size *size, util_error *error)
{
   *size = (wsi_size){0};
   return !window->ops || window->ops->present(window, frame, size, error);
}
