/* The hardware interface: all that an API driver knows of a GPU. Images are in hal_image.h,
 * commands in hal_cmd.h, hal_draw.h and hal_meta.h, and what a vendor supplies in hal_backend.h.
 *
 * Any thread may call these on one device, but hal_submit is for one thread at a time.
 */
#pragma once

#include <stdatomic.h>

#include "compiler/compiler.h"
#include "util/drm_ops.h"
#include "util/ranges.h"

typedef struct hal_backend hal_backend;
typedef struct hal_cmd hal_cmd;

/* ---- Devices ---- */

#define HAL_MAX_GPUS 8

/* Some hardware reaches its code and state by short offsets, so they must lie close together. */
typedef enum hal_zone {
   HAL_ZONE_ANY,
   HAL_ZONE_NEAR,        /* for code, upload memory and scratch */
   HAL_ZONE_DESCRIPTORS, /* for descriptor sets */
   HAL_ZONE_COUNT,
} hal_zone;

/* What works on some GPUs only. */
typedef enum hal_feature {
   HAL_FEATURE_INT64_ATOMICS = 1 << 0,
   HAL_FEATURE_FLOAT32_DENORMALS = 1 << 1,
   HAL_FEATURE_FAST_DOT_4X8 = 1 << 2,
   HAL_FEATURE_POLYGON_MODES = 1 << 3,
   HAL_FEATURE_WIDE_LINES = 1 << 4,   /* up to HAL_MAX_LINE_WIDTH */
   HAL_FEATURE_LARGE_POINTS = 1 << 5, /* up to HAL_MAX_POINT_SIZE */
   HAL_FEATURE_LOGIC_OP = 1 << 6,
   HAL_FEATURE_CLIP_DISTANCE = 1 << 7,
   HAL_FEATURE_CULL_DISTANCE = 1 << 8,
   HAL_FEATURE_DEPTH_CLAMP = 1 << 9, /* and clipping may be turned off */
   HAL_FEATURE_DEPTH_BIAS_CLAMP = 1 << 10,
   HAL_FEATURE_DEPTH_BOUNDS = 1 << 11,
   HAL_FEATURE_CUBE_ARRAYS = 1 << 12,
   HAL_FEATURE_ANISOTROPY = 1 << 13,
   HAL_FEATURE_GATHER_OFFSETS = 1 << 14, /* that are not constant, from -32 to 31 */
   HAL_FEATURE_VERTEX_STORES = 1 << 15,
   HAL_FEATURE_SAMPLE_SHADING = 1 << 16,
   HAL_FEATURE_DUAL_SOURCE_BLEND = 1 << 17,
   HAL_FEATURE_ALPHA_TO_ONE = 1 << 18,
   HAL_FEATURE_INDIRECT_COUNT = 1 << 19,
   HAL_FEATURE_LAST_VERTEX_PROVOKES = 1 << 20,
   HAL_FEATURE_BRESENHAM_LINES = 1 << 21,
   HAL_FEATURE_LAYER_OUTPUT = 1 << 22, /* from a vertex shader */
   HAL_FEATURE_MIN_LOD = 1 << 23,      /* as an operand of a sample */
} hal_feature;

#define HAL_MAX_LINE_WIDTH 7.875f
#define HAL_MAX_POINT_SIZE 255.875f

/* A GPU that can be opened. */
typedef struct hal_gpu {
   const hal_backend *backend;
   const util_drm_ops *drm;
   char path[64];
   bool simulated;
   uint16_t pci_vendor, pci_device;

   /* The back end fills in the rest. */
   const char *name;
   const compiler_target *target;
   bool integrated;
   uint64_t local_memory, mappable_local_memory, system_memory; /* in bytes */
   /* That buffers may be given. A zone that the GPU has no need of is empty. */
   util_range addresses[HAL_ZONE_COUNT];
   uint32_t page_size;
   uint32_t bo_alignment;      /* if more than a page */
   uint32_t uniform_read_size; /* if not 0, a uniform buffer's range is rounded up to this */
   uint32_t max_buffer_range;  /* that a descriptor can hold */
   uint32_t code_alignment;
   uint32_t code_prefetch; /* bytes after any code that must be mapped */
   uint32_t compute_units;
   uint64_t drawing_units; /* a mask of those not fused off, if the back end shares out pixels */
   uint32_t max_workgroup_subgroups; /* 0 if only its invocations are limited */
   uint32_t features;                /* hal_feature */
   uint32_t sample_counts;           /* that images may have, ORed together */
   uint32_t occlusion_counters;      /* pairs of them for each query; see hal_backend.h */
   uint32_t timestamp_bits;
   float timestamp_period; /* in nanoseconds */
} hal_gpu;

/* Finds the GPU that TEPUI_SIM names, or the real ones if TEPUI_REAL_GPU=1; otherwise none. If a
 * GPU was asked for and left out, `error` says why.
 */
unsigned hal_find_gpus(hal_gpu gpus[HAL_MAX_GPUS], util_error *error);

typedef enum hal_memory_flags {
   HAL_MEMORY_LOCAL = 1 << 0, /* in the GPU's own memory, if it has any */
   HAL_MEMORY_MAPPABLE = 1 << 1,
   HAL_MEMORY_HOST_CACHED = 1 << 2,
   HAL_MEMORY_GPU_UNCACHED = 1 << 3,
   HAL_MEMORY_GPU_READ_ONLY = 1 << 4,
   HAL_MEMORY_ZEROED = 1 << 5,
   HAL_MEMORY_NEAR = 1 << 6,        /* in HAL_ZONE_NEAR */
   HAL_MEMORY_DESCRIPTORS = 1 << 7, /* in HAL_ZONE_DESCRIPTORS */
} hal_memory_flags;

/* A kernel buffer object. It is resident in every submission. */
typedef struct hal_bo {
   uint64_t address, size;
   void *map; /* or NULL */
   uint32_t handle;
   uint32_t vendor_handle; /* a second one, for the back end's own use */
   uint32_t index;         /* in the device's list */
   uint32_t flags;         /* hal_memory_flags */
} hal_bo;

typedef enum hal_heap_kind {
   HAL_HEAP_CODE,
   HAL_HEAP_UPLOAD,      /* the host writes and the GPU reads: commands and constants */
   HAL_HEAP_SIGNALS,     /* each sees the other's writes at once: events, query results */
   HAL_HEAP_DESCRIPTORS, /* as for uploads, but in their own zone */
   HAL_HEAP_COUNT,
} hal_heap_kind;

/* Mapped buffers, kept until the device closes and cut into blocks with no call to the kernel. */
typedef struct hal_heap {
   pthread_mutex_t lock;
   util_ranges free;
   hal_bo **slabs;
   uint32_t num_slabs;
} hal_heap;

/* Mapped memory from a heap, aligned for code, commands or descriptors. All zeros is no block. */
typedef struct hal_block {
   uint64_t address, size;
   uint8_t *map;
   hal_bo *own_bo; /* for a block too large to share one */
   hal_heap_kind heap;
} hal_block;

typedef struct hal_shader {
   hal_block code;
   compiler_shader_info info;
} hal_shader;

typedef struct hal_meta_program hal_meta_program;

#define HAL_META_BUCKETS 64
#define HAL_SCRATCH_SIZES 32

typedef struct hal_device {
   hal_gpu gpu;
   int fd;
   atomic_bool lost;
   /* For compiler_request.checks: what a simulator wants to check. Such code must not be cached. */
   uint32_t checks;
   hal_heap heaps[HAL_HEAP_COUNT];

   pthread_mutex_t meta_lock;
   hal_meta_program *meta_programs[HAL_META_BUCKETS]; /* each compiled when it is first needed */

   /* Recorded commands hold the addresses of these, so they stay until the device closes. */
   pthread_mutex_t scratch_lock;
   hal_bo *scratch[HAL_SCRATCH_SIZES];

   /* Guards the rest. A submission holds it to read while the kernel looks at the list. */
   pthread_rwlock_t bo_lock;
   util_ranges addresses[HAL_ZONE_COUNT];
   hal_bo **bos;
   uint32_t num_bos, bo_capacity;
} hal_device;

hal_device *hal_device_open(const hal_gpu *gpu, util_error *error);
/* The device is idle, and all that was made from it has been destroyed. */
void hal_device_close(hal_device *device);

/* Asks the kernel whether work has faulted or hung. A lost device stays lost. */
bool hal_device_check_lost(hal_device *device);

/* ---- Memory ---- */

hal_bo *hal_bo_create(hal_device *device, uint64_t size, uint32_t flags, util_error *error);
void hal_bo_destroy(hal_device *device, hal_bo *bo);
bool hal_bo_map(hal_device *device, hal_bo *bo, util_error *error);
void hal_bo_unmap(hal_bo *bo);

bool hal_block_create(hal_device *device, hal_heap_kind kind, uint64_t size, hal_block *block,
                      util_error *error);
void hal_block_destroy(hal_device *device, hal_block *block);

/* ---- Shaders and descriptors ---- */

bool hal_shader_create(hal_device *device, const compiler_binary *binary, hal_shader *shader,
                       util_error *error);
void hal_shader_destroy(hal_device *device, hal_shader *shader);

/* No descriptor but a combined one is larger. compiler_target has each size. */
#define HAL_MAX_DESCRIPTOR_WORDS 20

typedef enum hal_wrap {
   HAL_WRAP_REPEAT,
   HAL_WRAP_MIRROR,
   HAL_WRAP_EDGE,
   HAL_WRAP_BORDER,
   HAL_WRAP_MIRROR_EDGE,
} hal_wrap;

typedef enum hal_border {
   HAL_BORDER_TRANSPARENT,
   HAL_BORDER_BLACK,
   HAL_BORDER_WHITE,
} hal_border;

/* A comparison is the set of outcomes for which it passes. */
typedef enum hal_compare {
   HAL_COMPARE_LESS = 1 << 0,
   HAL_COMPARE_EQUAL = 1 << 1,
   HAL_COMPARE_GREATER = 1 << 2,
} hal_compare;

typedef struct hal_sampler {
   bool linear_magnify, linear_minify, linear_mip;
   bool unnormalized;
   bool separate_faces; /* a cube's faces obey `wrap`, and are not filtered into each other */
   hal_wrap wrap[3];
   hal_border border;
   bool integer_border;
   bool compares;
   uint32_t compare;    /* hal_compare */
   uint32_t anisotropy; /* 2 to 16, or 0 for none */
   float lod_bias, min_lod, max_lod;
} hal_sampler;

/* Shaders read zero from beyond `size`, and their writes there are dropped. */
void hal_write_buffer_descriptor(const hal_gpu *gpu, shader_descriptor_type type, uint64_t address,
                                 uint32_t size, void *out);
/* The form that shader_root.dynamic_buffers holds. */
void hal_write_dynamic_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t size,
                                         void *out);
void hal_write_texel_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t elements,
                                       util_format format, void *out);
/* Fails if the GPU keeps its distinct samplers in a table, and that is full. */
bool hal_write_sampler_descriptor(hal_device *device, const hal_sampler *sampler, void *out,
                                  util_error *error);
/* Gives that place back, once nothing uses the descriptor. Otherwise the device keeps it. */
void hal_release_sampler_descriptor(hal_device *device, const void *descriptor);

typedef enum hal_format_use {
   HAL_FORMAT_VERTEX = 1 << 0,
   HAL_FORMAT_TEXEL_LOAD = 1 << 1,
   HAL_FORMAT_TEXEL_STORE = 1 << 2,
   HAL_FORMAT_COLOR_TARGET = 1 << 3, /* which blends, unless it holds integers */
   HAL_FORMAT_SAMPLED = 1 << 4,      /* with linear filtering, unless it holds integers */
   HAL_FORMAT_STORAGE = 1 << 5,      /* loads and stores, by shaders that need not name it */
   HAL_FORMAT_DEPTH_STENCIL_TARGET = 1 << 6,
} hal_format_use;

uint32_t hal_format_uses(const hal_gpu *gpu, util_format format);

/* ---- Timelines and submission ---- */

/* A counter that only rises: a DRM timeline sync object. Handle 0 is none. */
typedef struct hal_timeline {
   uint32_t handle;
} hal_timeline;

/* Reached once the timeline is at `value` or beyond. */
typedef struct hal_point {
   hal_timeline timeline;
   uint64_t value;
} hal_point;

bool hal_timeline_create(hal_device *device, uint64_t value, hal_timeline *timeline,
                         util_error *error);
void hal_timeline_destroy(hal_device *device, hal_timeline timeline);
bool hal_timeline_read(hal_device *device, hal_timeline timeline, uint64_t *value,
                       util_error *error);
bool hal_timeline_signal(hal_device *device, hal_point point, util_error *error);

typedef enum hal_wait_mode {
   HAL_WAIT_ALL,
   HAL_WAIT_ANY,
   HAL_WAIT_ALL_SUBMITTED, /* until the work that will reach each point is with the kernel */
} hal_wait_mode;

typedef enum hal_wait_result {
   HAL_WAIT_DONE,
   HAL_WAIT_TIMED_OUT,
   HAL_WAIT_LOST,
   HAL_WAIT_FAILED, /* `error` says why */
} hal_wait_result;

/* `timeout` is in nanoseconds. Nothing need have been submitted yet that reaches the points. */
hal_wait_result hal_wait(hal_device *device, const hal_point *points, uint32_t count,
                         hal_wait_mode mode, uint64_t timeout, util_error *error);

/* Submissions run in order. Each sees the host's earlier writes, and its own writes are visible to
 * all once it signals.
 */
typedef struct hal_submission {
   const hal_point *waits; /* each already submitted */
   hal_cmd *const *cmds;
   const hal_point *signals;
   uint32_t num_waits, num_cmds, num_signals;
} hal_submission;

/* A failure loses the device, since part of the work may have run. */
bool hal_submit(hal_device *device, const hal_submission *submission, util_error *error);
