/* The way to a GPU's kernel driver. Filled from libdrm or from a simulator; its users cannot tell.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct util_drm_ops {
   /* Opens a render node. Returns a descriptor, or -1 with errno set. */
   int (*open)(const char *path);
   /* As drmIoctl: 0, or -1 with errno set. */
   int (*ioctl)(int fd, unsigned long request, void *argument);
   /* A shared read-write mapping, or MAP_FAILED. Plain munmap releases it. */
   void *(*mmap)(int fd, uint64_t offset, size_t size);
   void (*close)(int fd);
} util_drm_ops;
