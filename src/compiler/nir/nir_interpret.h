/* Runs a shader's NIR, as it is before or after any generic pass. It is the oracle for
 * passes and back ends: slow, and as close to nir_opcodes.py as possible.
 *
 * Lanes reconverge exactly as nir.h says. Workgroups run in order, and a workgroup's subgroups in
 * turn from one barrier to the next. An undefined value is a fixed pattern that is not zero.
 */
#pragma once

#include "compiler/nir/nir.h"
#include "compiler/pipeline_state.h"

typedef struct nir_dispatch_buffer {
   uint32_t set, binding, element;
   uint64_t address; /* where global accesses find it, or 0 */
   uint8_t *data;
   uint32_t size;
} nir_dispatch_buffer;

typedef enum nir_dispatch_wrap {
   NIR_WRAP_REPEAT,
   NIR_WRAP_MIRROR,
   NIR_WRAP_EDGE,
   NIR_WRAP_BORDER, /* of zeros */
} nir_dispatch_wrap;

/* An image with its sampler. A comparison passes if the reference is less than the texel. */
typedef struct nir_dispatch_image {
   uint32_t set, binding, element;
   uint32_t size[3], layers, levels; /* a cube has six layers */
   /* Four words for each texel, as a shader reads or writes them: by level, layer, z, y and x. */
   uint32_t *texels;
   bool linear, linear_mip;
   nir_dispatch_wrap wrap;
} nir_dispatch_image;

/* The number of texels in the levels before this one. */
size_t nir_dispatch_level_start(const nir_dispatch_image *image, uint32_t level);

typedef struct nir_dispatch {
   uint32_t num_workgroups[3];
   uint32_t subgroup_size; /* 1 to 64; used unless the shader has chosen one */
   const nir_dispatch_buffer *buffers;
   uint32_t num_buffers;
   const nir_dispatch_image *images; /* found only until resources have become descriptors */
   uint32_t num_images;
   uint32_t first_vertex, base_instance;
   const void *push_constants;
   uint32_t push_constant_size;
   const shader_layout *layout; /* needed once resources have become descriptors */
   uint64_t budget;             /* instructions, each counted once for a subgroup */
} nir_dispatch;

/* Whether the interpreter knows every opcode: not texel buffers, points,
 * multisampling, or those of a back end.
 */
bool nir_can_interpret(const nir_shader *shader);

/* Returns the instructions run. Fails through the job if the budget runs out, a store or an atomic
 * is out of bounds, an access is less aligned than it claims, or a barrier is not met by all.
 */
uint64_t nir_interpret(const nir_shader *shader, const nir_dispatch *dispatch);

#define NIR_IO_WORDS                                                                               \
   (SHADER_SLOT_COUNT * 4) /* one for each location; 16 bits are zero-extended                     \
                            */

typedef struct nir_triangle {
   const uint32_t *vertices[3]; /* their outputs; the first provokes */
   double corners[3][2];        /* in pixels */
   bool front_facing;
} nir_triangle;

typedef struct nir_invocation {
   /* Of a vertex. */
   const uint32_t *attributes;
   uint32_t vertex_index, instance_id;

   /* Of a fragment. */
   const nir_triangle *triangle;
   uint32_t position[2];
   bool is_helper; /* afterwards, also if it was discarded */

   uint32_t outputs[NIR_IO_WORDS]; /* only those that the shader stores are changed */
} nir_invocation;

/* Likewise for a vertex or fragment shader, a subgroup at a time. Fragments come in whole quads,
 * row by row. Helper lanes take part in subgroup operations, but write no buffer or image. A
 * derivative is undefined unless its whole quad is active.
 */
uint64_t nir_interpret_stage(const nir_shader *shader, const nir_dispatch *dispatch,
                             nir_invocation *invocations, uint32_t count);
