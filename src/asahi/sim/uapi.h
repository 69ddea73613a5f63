/* The stable interface of Linux's asahi driver, as far as the simulator reads it.
 *
 * Debian 12's headers are older than that interface. Our driver has declarations of its own, so
 * that a mistake in either shows.
 */
#pragma once

#include <drm.h>
#include <stdint.h>

#define ASAHI_PAGE_SIZE 16384u

enum {
   ASAHI_GET_PARAMS,
   ASAHI_GET_TIME,
   ASAHI_VM_CREATE,
   ASAHI_VM_DESTROY,
   ASAHI_VM_BIND,
   ASAHI_GEM_CREATE,
   ASAHI_GEM_MMAP_OFFSET,
   ASAHI_GEM_BIND_OBJECT,
   ASAHI_QUEUE_CREATE,
   ASAHI_QUEUE_DESTROY,
   ASAHI_SUBMIT,
};

typedef struct asahi_params {
   uint64_t features;
   uint32_t generation, variant, revision, chip;
   uint32_t dies, clusters, cores_per_cluster, max_khz;
   uint64_t core_masks[64];
   uint64_t vm_start, vm_end, vm_kernel_min_size;
   uint32_t max_commands, max_attachments;
   uint64_t timestamp_hz;
} asahi_params;

typedef struct asahi_get_params {
   uint32_t group, pad;
   uint64_t pointer, size;
} asahi_get_params;

typedef struct asahi_get_time {
   uint64_t flags, time;
} asahi_get_time;

typedef struct asahi_vm_create {
   uint64_t kernel_start, kernel_end;
   uint32_t vm, pad;
} asahi_vm_create;

/* Of an address space or a queue. */
typedef struct asahi_destroy {
   uint32_t id, pad;
} asahi_destroy;

enum {
   ASAHI_GEM_WRITEBACK = 1 << 0,
   ASAHI_GEM_VM_PRIVATE = 1 << 1,
};

typedef struct asahi_gem_create {
   uint64_t size;
   uint32_t flags, vm, handle, pad;
} asahi_gem_create;

typedef struct asahi_mmap_offset {
   uint32_t handle, flags;
   uint64_t offset;
} asahi_mmap_offset;

enum {
   ASAHI_BIND_UNBIND = 1 << 0,
   ASAHI_BIND_READ = 1 << 1,
   ASAHI_BIND_WRITE = 1 << 2,
   ASAHI_BIND_SINGLE_PAGE = 1 << 3,
};

typedef struct asahi_bind {
   uint32_t flags, handle;
   uint64_t offset, size, address;
} asahi_bind;

typedef struct asahi_vm_bind {
   uint32_t vm, count, stride, pad;
   uint64_t binds;
} asahi_vm_bind;

#define ASAHI_OBJECT_TIMESTAMPS 1u

typedef struct asahi_bind_object {
   uint32_t unbind, flags, handle, vm;
   uint64_t offset, size;
   uint32_t object, pad;
} asahi_bind_object;

typedef struct asahi_queue_create {
   uint32_t flags, vm, priority, queue;
   uint64_t usc_base;
} asahi_queue_create;

typedef struct asahi_sync {
   uint32_t is_timeline, handle;
   uint64_t point;
} asahi_sync;

typedef struct asahi_submit {
   uint64_t syncs, commands;
   uint32_t flags, queue, wait_count, signal_count, commands_size, pad;
} asahi_submit;

enum {
   ASAHI_RENDER,
   ASAHI_COMPUTE,
   ASAHI_VERTEX_ATTACHMENTS,
   ASAHI_FRAGMENT_ATTACHMENTS,
   ASAHI_COMPUTE_ATTACHMENTS,
};

#define ASAHI_NO_BARRIER 0xffffu

typedef struct asahi_command_header {
   uint16_t type, size, render_barrier, compute_barrier;
} asahi_command_header;

typedef struct asahi_attachment {
   uint64_t address, size;
   uint32_t pad, flags;
} asahi_attachment;

typedef struct asahi_timestamp {
   uint32_t object, offset;
} asahi_timestamp;

/* The program that finds memory for stacks. */
typedef struct asahi_helper {
   uint32_t code, config;
   uint64_t data;
} asahi_helper;

typedef struct asahi_compute {
   uint32_t flags, sampler_count;
   uint64_t stream, stream_end, sampler_heap;
   asahi_helper helper;
   asahi_timestamp timestamps[2]; /* start and end */
} asahi_compute;

enum {
   ASAHI_RENDER_VERTEX_STACKS = 1 << 0,
   ASAHI_RENDER_EMPTY_TILES = 1 << 1,
   ASAHI_RENDER_ONE_CLUSTER = 1 << 2,
   ASAHI_RENDER_ABSOLUTE_BIAS = 1 << 18,
};

typedef struct asahi_zls_buffer {
   uint64_t address, compression_address;
   uint32_t layer_stride, compression_stride;
} asahi_zls_buffer;

typedef struct asahi_tile_program {
   uint32_t usc_words, counts;
} asahi_tile_program;

enum {
   ASAHI_BACKGROUND,
   ASAHI_END_OF_TILE,
   ASAHI_PARTIAL_BACKGROUND,
   ASAHI_PARTIAL_END_OF_TILE,
   ASAHI_TILE_PROGRAMS,
};

typedef struct asahi_render {
   uint32_t flags, zls_size;
   uint64_t stream;
   asahi_helper vertex_helper, fragment_helper;
   uint64_t scissors, depth_biases, occlusion_counts;
   asahi_zls_buffer depth, stencil;
   uint64_t zls_control, sample_positions, sampler_heap;
   uint32_t ppp_control;
   uint16_t width, height, layers, sampler_count;
   uint8_t tile_width, tile_height, samples, sample_bytes;
   float merge_limits[2];
   asahi_tile_program programs[ASAHI_TILE_PROGRAMS];
   uint32_t clear_depth, clear_stencil;
   asahi_timestamp timestamps[4]; /* start and end of the vertex, then of the fragment work */
} asahi_render;

_Static_assert(sizeof(asahi_render) == 240, "the kernel's layout");
