/* The part of the asahi kernel driver's stable interface that Tepui needs. Debian 12 has no
 * header for it. Unnamed and unused fields must be zero.
 */
#pragma once

#include <drm.h>

#include "util/macros.h"

#define AGX_MAX_CLUSTERS 64

typedef struct agx_kernel_parameters {
   uint64_t features;
   uint32_t generation, variant, revision, chip;
   uint32_t dies, clusters, cores_per_cluster, max_khz;
   uint64_t core_masks[AGX_MAX_CLUSTERS];
   uint64_t address_start, address_end, min_kernel_size;
   uint32_t max_commands, max_attachments;
   uint64_t timestamp_hz;
} agx_kernel_parameters;

typedef struct agx_kernel_get_parameters {
   uint32_t group, zero;
   uint64_t pointer, size;
} agx_kernel_get_parameters;

typedef struct agx_kernel_vm_create {
   uint64_t kernel_start, kernel_end; /* addresses that are left to the kernel */
   uint32_t vm, zero;
} agx_kernel_vm_create;

#define AGX_BIND_REMOVE 1u
#define AGX_BIND_READ 2u
#define AGX_BIND_WRITE 4u

typedef struct agx_kernel_binding {
   uint32_t flags, handle;
   uint64_t offset, size, address;
} agx_kernel_binding;

typedef struct agx_kernel_vm_bind {
   uint32_t vm, count, stride, zero;
   uint64_t bindings;
} agx_kernel_vm_bind;

#define AGX_GEM_WRITE_BACK 1u
#define AGX_GEM_PRIVATE 2u

typedef struct agx_kernel_gem_create {
   uint64_t size;
   uint32_t flags, vm, handle, zero;
} agx_kernel_gem_create;

typedef struct agx_kernel_map_offset {
   uint32_t handle, flags;
   uint64_t offset;
} agx_kernel_map_offset;

#define AGX_OBJECT_BIND 0u
#define AGX_OBJECT_UNBIND 1u
#define AGX_OBJECT_TIMESTAMPS 1u

typedef struct agx_kernel_bind_object {
   uint32_t operation, flags, handle, vm;
   uint64_t offset, size;
   uint32_t object, zero;
} agx_kernel_bind_object;

#define AGX_PRIORITY_MEDIUM 1u

typedef struct agx_kernel_queue_create {
   uint32_t flags, vm, priority, queue;
   uint64_t usc_base;
} agx_kernel_queue_create;

#define AGX_SYNC_TIMELINE 1u

typedef struct agx_kernel_sync {
   uint32_t type, handle;
   uint64_t value;
} agx_kernel_sync;

typedef struct agx_kernel_timestamp {
   uint32_t object, offset;
} agx_kernel_timestamp;

#define AGX_COMMAND_RENDER 0u
#define AGX_COMMAND_COMPUTE 1u

#define AGX_HELPER_PRESENT 1u

typedef struct agx_kernel_helper {
   uint32_t code, flags;
   uint64_t data;
} agx_kernel_helper;

typedef struct agx_kernel_compute {
   uint32_t flags, num_samplers;
   uint64_t stream_start, stream_end;
   uint64_t sampler_heap;
   agx_kernel_helper helper;
   agx_kernel_timestamp at_start, at_end;
} agx_kernel_compute;

#define AGX_RENDER_VERTEX_STACKS (1u << 0)
#define AGX_RENDER_EMPTY_TILES (1u << 1)
#define AGX_RENDER_ABSOLUTE_DEPTH_BIAS (1u << 18)

/* For the unit that loads and stores depth and stencil, the ZLS. */
typedef struct agx_kernel_zls_buffer {
   uint64_t address, metadata;
   uint32_t layer_stride, metadata_stride;
} agx_kernel_zls_buffer;

enum {
   AGX_BACKGROUND,
   AGX_END_OF_TILE,
   AGX_PARTIAL_BACKGROUND,
   AGX_PARTIAL_END_OF_TILE,
   AGX_TILE_PROGRAMS,
};

typedef struct agx_kernel_render {
   uint32_t flags, zls_size;
   uint64_t stream;
   agx_kernel_helper vertex_helper, fragment_helper;
   uint64_t scissors, depth_biases, occlusion_counters;
   agx_kernel_zls_buffer depth, stencil;
   uint64_t zls_control, sample_positions, sampler_heap;
   uint32_t ppp_control;
   uint16_t width, height, layers, num_samplers;
   uint8_t tile_width, tile_height, samples, sample_bytes;
   float merge_limits[2];
   struct {
      uint32_t usc_words, counts;
   } programs[AGX_TILE_PROGRAMS];
   uint32_t clear_depth, clear_stencil;
   agx_kernel_timestamp timestamps[4];
} agx_kernel_render;

static_assert(sizeof(agx_kernel_compute) == 64 && sizeof(agx_kernel_render) == 240,
              "the kernel's layout");

/* A header and its record. A barrier is how many of the submission's commands on that engine must
 * be over, besides all earlier submissions.
 */
typedef struct agx_kernel_command {
   uint16_t type, record_size, render_barrier, compute_barrier;
   union {
      agx_kernel_compute compute;
      agx_kernel_render render;
   };
} agx_kernel_command;

typedef struct agx_kernel_submit {
   uint64_t syncs; /* the waits, then the signals */
   uint64_t commands;
   uint32_t flags, queue, num_waits, num_signals, commands_size, zero;
} agx_kernel_submit;

#define AGX_IOCTL_GET_PARAMS DRM_IOW(DRM_COMMAND_BASE + 0, agx_kernel_get_parameters)
#define AGX_IOCTL_VM_CREATE DRM_IOWR(DRM_COMMAND_BASE + 2, agx_kernel_vm_create)
#define AGX_IOCTL_VM_BIND DRM_IOW(DRM_COMMAND_BASE + 4, agx_kernel_vm_bind)
#define AGX_IOCTL_GEM_CREATE DRM_IOWR(DRM_COMMAND_BASE + 5, agx_kernel_gem_create)
#define AGX_IOCTL_GEM_MMAP_OFFSET DRM_IOWR(DRM_COMMAND_BASE + 6, agx_kernel_map_offset)
#define AGX_IOCTL_GEM_BIND_OBJECT DRM_IOWR(DRM_COMMAND_BASE + 7, agx_kernel_bind_object)
#define AGX_IOCTL_QUEUE_CREATE DRM_IOWR(DRM_COMMAND_BASE + 8, agx_kernel_queue_create)
#define AGX_IOCTL_SUBMIT DRM_IOW(DRM_COMMAND_BASE + 10, agx_kernel_submit)
