/* What a vendor's hardware layer supplies, and the shared parts that it may call. API drivers do
 * not include this.
 */
#pragma once

#include <math.h>

#include "hal/hal_cmd.h"

/* Which parts of a hal_draw_state differ from the last draw's. A pass starts with all set. */
typedef enum hal_dirty {
   HAL_DIRTY_PROGRAM = 1 << 0, /* the shaders, or the state compiled with them */
   HAL_DIRTY_RASTER = 1 << 1,
   HAL_DIRTY_DEPTH_STENCIL = 1 << 2,
   HAL_DIRTY_VIEWPORT = 1 << 3,
   HAL_DIRTY_SCISSOR = 1 << 4,
   HAL_DIRTY_BLEND_CONSTANTS = 1 << 5,
   HAL_DIRTY_VERTEX_BUFFERS = 1 << 6,
   HAL_DIRTY_OCCLUSION = 1 << 7,
   HAL_DIRTY_ALL = (1 << 8) - 1,
} hal_dirty;

/* All zeros if no attribute uses the buffer. */
typedef struct hal_vertex_buffer {
   uint64_t address;
   uint32_t size, stride;
   uint32_t extent; /* from the start of an element to the end of its last attribute */
} hal_vertex_buffer;

/* Images and drawing. Between begin_pass and end_pass a back end is given nothing but draws and
 * the two occlusion hooks, and finds the pass in cmd->pass.
 */
typedef struct hal_graphics_backend {
   /* Whether begin_pass can carry out HAL_LOAD_CLEAR, which it is given only where the render area
    * is the whole attachment. If not, or if this is null, shared code draws the clear.
    */
   bool (*clears_on_load)(const hal_pass *pass, unsigned attachment);

   /* Fills in the surface's layout from its shape. */
   void (*lay_out_surface)(const hal_gpu *gpu, hal_surface *surface);
   /* For copies of a compressed surface, whose levels do not halve when counted in blocks. Makes
    * `out` a 2D surface in util_format_raw, with one level and one layer, in which this level of
    * this layer or slice starts at `origin`. `out` arrives with that level's shape in blocks and
    * the old layout, and `origin` as zeros.
    */
   void (*expose_blocks)(const hal_gpu *gpu, const hal_surface *surface, uint32_t level,
                         uint32_t layer, hal_surface *out, uint32_t origin[2]);
   /* Copies read any surface through a sampled view in util_format_raw, and write any with one
    * sample, depth and stencil included, through such a storage view.
    */
   void (*write_sampled_descriptor)(const hal_gpu *gpu, const hal_view *view, void *out);
   void (*write_storage_descriptor)(const hal_gpu *gpu, const hal_view *view, void *out);
   /* One entry of the table at root->vertex_buffers_address. NULL if shaders need no table. */
   void (*write_vertex_descriptor)(const hal_vertex_buffer *buffer, void *out);

   /* Attachments must show all earlier writes, whoever made them. */
   void (*begin_pass)(hal_cmd *cmd);
   /* Waits for the draws, and flushes all that they wrote, occlusion counts too, as far as a
    * transfer's writes go. The pass's `discard` flags may have been cleared since it began.
    */
   void (*end_pass)(hal_cmd *cmd);
   /* Nothing is empty: the counts, and the scissor, which lies in the render area. Tests of absent
    * attachments are off. The root is complete but for scratch_address and self_address, which the
    * hook sets if it needs them (hal_cmd_upload). Without a count_address, max_draws is 1.
    */
   void (*draw)(hal_cmd *cmd, const hal_draw_state *state, uint32_t dirty, shader_root *root,
                const hal_draw *draw);

   /* A query has gpu->occlusion_counters pairs of 64-bit words, which start as zeros; its result is
    * the sum of each second word minus the first. These store the running counts into the first or
    * the second words, always inside a pass. Both are NULL if draws add to the second word at
    * state->occlusion_counters themselves.
    */
   void (*begin_occlusion)(hal_cmd *cmd, uint64_t counters);
   void (*end_occlusion)(hal_cmd *cmd, uint64_t counters);
} hal_graphics_backend;

/* A hook with the name of a function in hal.h or hal_cmd.h has that function's meaning. */
struct hal_backend {
   const char *kernel_driver; /* as DRM_IOCTL_VERSION names it */
   int kernel_major_version;  /* another would be another interface */
   uint16_t pci_vendor;
   const char *platform_prefix; /* of a device tree's "compatible", for a GPU that is not on PCI */
   size_t device_size;          /* of a zeroed structure that starts with a hal_device */

   bool (*describe)(hal_gpu *gpu, int fd, unsigned kernel_minor_version, util_error *error);
   /* device_finish is called even if device_init fails. */
   bool (*device_init)(hal_device *device, util_error *error);
   void (*device_finish)(hal_device *device);
   bool (*device_check_lost)(hal_device *device);

   /* Sets bo->handle as soon as there is one, then binds it at bo->address. */
   bool (*bo_create)(hal_device *device, hal_bo *bo, uint32_t flags, util_error *error);
   bool (*bo_unbind)(hal_device *device, const hal_bo *bo); /* NULL if closing it does that */
   bool (*bo_map_offset)(hal_device *device, const hal_bo *bo, uint64_t *offset, util_error *error);

   void (*write_buffer_descriptor)(const hal_gpu *gpu, uint64_t address, uint32_t size, void *out);
   void (*write_dynamic_buffer_descriptor)(const hal_gpu *gpu, uint64_t address, uint32_t size,
                                           void *out);
   void (*write_texel_buffer_descriptor)(const hal_gpu *gpu, uint64_t address, uint32_t elements,
                                         util_format format, void *out);
   bool (*write_sampler_descriptor)(hal_device *device, const hal_sampler *sampler, void *out,
                                    util_error *error);
   void (*release_sampler_descriptor)(hal_device *device, const void *descriptor); /* or NULL */
   /* Never asked about a format with both depth and stencil. Uses that the kind of format cannot
    * have are ignored.
    */
   uint32_t (*format_uses)(const hal_gpu *gpu, util_format format);

   bool (*submit)(hal_device *device, const hal_submission *submission, util_error *error);

   /* Uploads the words, of which there are some, and sets the stream's entry. */
   void (*cmd_end)(hal_cmd *cmd);
   /* Leaves the stream as an empty one starts. NULL if any stream's words may follow any other's.
    */
   void (*cmd_before_append)(hal_cmd *cmd);
   /* Sets root->scratch_address, if the shader reads it. NULL if a dispatch carries all state. */
   void (*cmd_bind_compute)(hal_cmd *cmd, const hal_shader *shader, shader_root *root);
   void (*cmd_dispatch)(hal_cmd *cmd, const shader_root *root, const hal_grid *grid);
   void (*cmd_copy)(hal_cmd *cmd, uint64_t destination, uint64_t source, uint64_t size);
   void (*cmd_fill)(hal_cmd *cmd, uint64_t destination, uint64_t size, uint32_t value);
   void (*cmd_copy_if)(hal_cmd *cmd, uint64_t condition, uint64_t destination, uint64_t source,
                       uint32_t size);
   void (*cmd_write_word)(hal_cmd *cmd, uint64_t address, uint32_t value);
   void (*cmd_write_timestamp)(hal_cmd *cmd, uint64_t address);

   /* NULL if each command is over, with its writes visible, before the next one starts. The host
    * sets a word before it submits a wait for it.
    */
   void (*cmd_barrier)(hal_cmd *cmd, uint32_t flags);
   void (*cmd_wait_word)(hal_cmd *cmd, uint64_t address, uint32_t value);

   const hal_graphics_backend *graphics;
};

/* `gpu` has its way to the kernel and its PCI ids. Another vendor's GPU fails with no error. */
bool hal_describe_gpu(hal_gpu *gpu, const char *path, util_error *error);

/* On failure sets `error`, if it is not NULL, and leaves errno as the kernel set it. */
bool hal_call_kernel(const hal_gpu *gpu, int fd, unsigned long request, const char *name,
                     void *argument, util_error *error);

#define hal_ioctl(device, request, argument, error)                                                \
   hal_call_kernel(&(device)->gpu, (device)->fd, request, #request, argument, error)

/* For a submission, which must bring all buffers into memory at once. Other processes may be in
 * the way for a moment, so this repeats a call that fails for lack of memory, for up to a second.
 */
bool hal_call_kernel_patiently(const hal_device *device, unsigned long request, const char *name,
                               void *argument, util_error *error);

#define hal_submit_ioctl(device, request, argument, error)                                         \
   hal_call_kernel_patiently(device, request, #request, argument, error)

static inline bool
hal_out_of_memory(util_error *error)
{
   util_error_set(error, UTIL_ERROR_MEMORY, "out of memory");
   return false;
}

void hal_heap_init(hal_heap *heap);
void hal_heap_finish(hal_device *device, hal_heap *heap);

void hal_cmd_emit(hal_cmd *cmd, const uint32_t *words, size_t count);

/* The address of the device's scratch buffer for one size class, made when it is first needed.
 * Zero, with the stream failed, if there is no room.
 */
uint64_t hal_cmd_scratch(hal_cmd *cmd, unsigned size_class, uint64_t size, uint32_t flags);

static inline uint32_t
hal_root_word(const shader_root *root, uint32_t index)
{
   uint32_t word;
   memcpy(&word, (const uint8_t *)root + index * sizeof(word), sizeof(word));
   return word;
}

/* In a list of root words, this and the next stand for the two halves of `constant_data`. */
#define HAL_WORD_CONSTANT_DATA 254

void hal_gather_root_words(const shader_root *root, const uint8_t *list, uint32_t count,
                           uint64_t constant_data, uint32_t *out);

/* The low `bits` of the clamped value, with `fraction_bits` after the point. */
static inline uint32_t
hal_fixed_point(float value, float low, float high, unsigned bits, unsigned fraction_bits)
{
   float scaled = fminf(fmaxf(value, low), high) * (float)(1 << fraction_bits);
   return (uint32_t)(int32_t)scaled & (uint32_t)util_mask(bits);
}

/* Points and lines are drawn as what they are, and polygons as their mode says. */
static inline hal_polygon_mode
hal_drawn_as(const hal_raster *raster)
{
   return raster->topology == HAL_TOPOLOGY_POINTS       ? HAL_POLYGON_POINT
          : raster->topology <= HAL_TOPOLOGY_LINE_STRIP ? HAL_POLYGON_LINE
                                                        : raster->polygon_mode;
}

typedef struct hal_depth_limits {
   float low, high;
} hal_depth_limits;

/* What a fragment's depth is clamped to. */
static inline hal_depth_limits
hal_find_depth_limits(const hal_viewport *viewport, bool depth_clamp)
{
   const float near = viewport->min_depth, far = viewport->max_depth;
   return depth_clamp ? (hal_depth_limits){fminf(near, far), fmaxf(near, far)}
                      : (hal_depth_limits){0, 1};
}

/* A logic operation's four cases in the opposite order to Vulkan's. */
static inline uint32_t
hal_reverse_logic_op(uint32_t op)
{
   return (op & 1) << 3 | (op & 2) << 1 | (op & 4) >> 1 | (op & 8) >> 3;
}

/* How many the index buffer holds, in its first 4 GiB. */
static inline uint32_t
hal_count_indices(const hal_draw *draw)
{
   return draw->index_size ? (uint32_t)MIN2(draw->indices.size, UINT32_MAX) / draw->index_size : 0;
}

/* Hooks for a GPU whose command processor cannot do these itself. */
void hal_copy_with_shader(hal_cmd *cmd, uint64_t destination, uint64_t source, uint64_t size);
void hal_fill_with_shader(hal_cmd *cmd, uint64_t destination, uint64_t size, uint32_t value);
void hal_copy_if_with_shader(hal_cmd *cmd, uint64_t condition, uint64_t destination,
                             uint64_t source, uint32_t size);
/* Just a dispatch, with no barrier: it does not end a pass. */
void hal_increment_with_shader(hal_cmd *cmd, uint64_t word_address);
