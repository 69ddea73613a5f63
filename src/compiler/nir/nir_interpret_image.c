/* The interpreter's images, by the formulas of the Vulkan specification and in double
 * precision. It shares nothing with the simulators' texture unit.
 */
#include <math.h>

#include "compiler/nir/nir_interpret_state.h"

#define CUBE_FACES 6
#define FAR_TEXEL 0x1p30 /* undefined coordinates are kept within this */

/* One lane's access. */
typedef struct lookup {
   const nir_interpreter *in;
   const nir_instr *instr;
   const nir_dispatch_image *image;
   uint64_t lane;
   unsigned axes; /* of a level; a cube's face has two */
   uint32_t layer;
   double point[3], gradients[2][3];
} lookup;

static nir_value
source(const lookup *l, unsigned src)
{
   return nir_srcs(l->in->shader, l->instr)[src];
}

/* Zero if it is left out. */
static uint32_t
word(const lookup *l, unsigned src)
{
   return (uint32_t)nir_interpret_source(l->in, l->instr, src)[l->lane];
}

static double
real(const lookup *l, unsigned src)
{
   return util_bits_float(word(l, src));
}

static double
clamp(double x, double least, double most)
{
   return fmin(fmax(x, least), most);
}

static bool
is_cube(const lookup *l)
{
   return (l->instr->imm & NIR_IMAGE_DIM_MASK) == NIR_IMAGE_CUBE;
}

static uint32_t
level_size(const nir_dispatch_image *image, unsigned axis, uint32_t level)
{
   return MAX2(image->size[axis] >> MIN2(level, 31), 1);
}

size_t
nir_dispatch_level_start(const nir_dispatch_image *image, uint32_t level)
{
   size_t texels = 0;
   for (uint32_t i = 0; i < level; i++)
      texels += (size_t)level_size(image, 0, i) * level_size(image, 1, i) * level_size(image, 2, i);
   return texels * image->layers;
}

/* NULL outside the level. */
static uint32_t *
find_texel(const lookup *l, uint32_t level, const int64_t at[3])
{
   if (level >= l->image->levels || l->layer >= l->image->layers)
      return NULL;
   size_t index = l->layer;
   for (unsigned axis = 3; axis-- > 0;) {
      uint32_t size = level_size(l->image, axis, level);
      if (at[axis] < 0 || at[axis] >= size)
         return NULL;
      index = index * size + (size_t)at[axis];
   }
   return &l->image->texels[(nir_dispatch_level_start(l->image, level) + index) * 4];
}

static int64_t
wrap(nir_dispatch_wrap mode, int64_t at, int64_t size)
{
   int64_t period = mode == NIR_WRAP_MIRROR ? 2 * size : size;
   int64_t within = (at % period + period) % period;
   switch (mode) {
   case NIR_WRAP_EDGE: return MIN2(MAX2(at, 0), size - 1);
   case NIR_WRAP_BORDER: return at;
   default: return within < size ? within : period - 1 - within;
   }
}

/* One component of a texel around the point, after any comparison. A bit of `corner` chooses the
 * higher neighbour on its axis. Multiplies `weight` by that texel's share.
 */
static double
tap(const lookup *l, uint32_t level, bool linear, unsigned corner, unsigned component,
    double *weight)
{
   int64_t at[3] = {0};
   for (unsigned axis = 0; axis < l->axes; axis++) {
      uint32_t size = level_size(l->image, axis, level), higher = (corner >> axis) & 1;
      double exact = clamp(l->point[axis] * size - (linear ? 0.5 : 0), -FAR_TEXEL, FAR_TEXEL);
      double fraction = exact - floor(exact);
      if (linear)
         *weight *= higher ? fraction : 1 - fraction;
      int64_t texel =
         (int64_t)floor(exact) + higher + (int32_t)word(l, NIR_IMAGE_SRC_OFFSET + axis);
      at[axis] = wrap(is_cube(l) ? NIR_WRAP_EDGE : l->image->wrap, texel, size);
   }

   const uint32_t *texel = find_texel(l, level, at);
   uint32_t bits = texel ? texel[component] : 0;
   if (!nir_is_none(source(l, NIR_IMAGE_SRC_COMPARE)))
      return real(l, NIR_IMAGE_SRC_COMPARE) < util_bits_float(bits);
   return l->instr->imm & NIR_IMAGE_INTEGER ? (double)bits : util_bits_float(bits);
}

static double
filter(const lookup *l, uint32_t level, unsigned component)
{
   bool linear = l->image->linear;
   double sum = 0;
   for (unsigned corner = 0; corner < (linear ? 1u << l->axes : 1); corner++) {
      double weight = 1, value = tap(l, level, linear, corner, component, &weight);
      sum += weight * value;
   }
   return sum;
}

/* Turns a direction and its gradients into a face and a point on it. */
static void
project_on_cube(lookup *l)
{
   /* For each face and its two axes: the direction's component, plus one, and its sign. */
   static const int across[CUBE_FACES][2] = {{-3, -2}, {3, -2}, {1, 3}, {1, -3}, {1, -2}, {-1, -2}};
   const lookup old = *l;
   unsigned major = 0;
   for (unsigned axis = 1; axis < 3; axis++)
      major = fabs(old.point[axis]) >= fabs(old.point[major]) ? axis : major;
   unsigned face = 2 * major + (old.point[major] < 0);
   l->layer = l->layer * CUBE_FACES + face;

   for (unsigned axis = 0; axis < 2; axis++) {
      int code = across[face][axis], from = (code < 0 ? -code : code) - 1;
      double scale = (code < 0 ? -0.5 : 0.5) / fabs(old.point[major]);
      l->point[axis] = old.point[from] * scale + 0.5;
      for (unsigned i = 0; i < 2; i++) {
         const double *gradient = old.gradients[i];
         l->gradients[i][axis] =
            (gradient[from] - old.point[from] * gradient[major] / old.point[major]) * scale;
      }
   }
}

static void
read_point(lookup *l)
{
   unsigned count = is_cube(l) ? 3 : l->axes;
   bool is_implicit = nir_op_has(l->instr->op, NIR_PROP_HELPERS);
   for (unsigned axis = 0; axis < count; axis++) {
      nir_value coordinate = source(l, NIR_IMAGE_SRC_COORD + axis);
      l->point[axis] = real(l, NIR_IMAGE_SRC_COORD + axis);
      for (unsigned i = 0; i < 2; i++) {
         uint64_t bits = is_implicit
                            ? nir_interpret_derivative(l->in, coordinate, l->lane, i, false)
                            : word(l, (i ? NIR_IMAGE_SRC_DDY : NIR_IMAGE_SRC_DDX) + axis);
         l->gradients[i][axis] = util_bits_float((uint32_t)bits);
      }
   }

   uint32_t layers = l->image->layers / (is_cube(l) ? CUBE_FACES : 1);
   if (l->instr->imm & NIR_IMAGE_ARRAYED)
      l->layer = (uint32_t)clamp(nearbyint(real(l, NIR_IMAGE_SRC_COORD + count)), 0, layers - 1);
   if (is_cube(l) && (l->image->linear || l->instr->op == NIR_OP_IMAGE_GATHER))
      nir_interpret_fail(l->in, "the interpreter does not filter across a cube's edges");
   if (is_cube(l))
      project_on_cube(l);
}

static double
level_of_detail(const lookup *l)
{
   if (l->instr->op == NIR_OP_IMAGE_SAMPLE_LOD)
      return real(l, NIR_IMAGE_SRC_LOD);
   double lengths[2] = {0};
   for (unsigned i = 0; i < 2; i++) {
      for (unsigned axis = 0; axis < l->axes; axis++)
         lengths[i] = hypot(lengths[i], l->gradients[i][axis] * l->image->size[axis]);
   }
   return log2(fmax(lengths[0], lengths[1])) + real(l, NIR_IMAGE_SRC_LOD);
}

static double
choose_level(const lookup *l)
{
   double least = fmax(real(l, NIR_IMAGE_SRC_MIN_LOD), 0);
   double level = clamp(level_of_detail(l), least, l->image->levels - 1);
   return l->image->linear_mip ? level : ceil(level + 0.5) - 1;
}

static uint32_t
sample(const lookup *l, unsigned component)
{
   static const unsigned gathered_corners[4] = {2, 3, 1, 0};
   double value, level = choose_level(l), fraction = level - floor(level), weight = 1;
   if (l->instr->op == NIR_OP_IMAGE_QUERY_LOD)
      return util_float_bits((float)(component ? level_of_detail(l) : level));

   if (l->instr->op == NIR_OP_IMAGE_GATHER)
      value = tap(l, 0, true, gathered_corners[component], l->instr->aux, &weight);
   else if (fraction > 0)
      value = filter(l, (uint32_t)level, component) * (1 - fraction) +
              filter(l, (uint32_t)level + 1, component) * fraction;
   else
      value = filter(l, (uint32_t)level, component);
   return l->instr->imm & NIR_IMAGE_INTEGER ? (uint32_t)value : util_float_bits((float)value);
}

static uint32_t *
addressed_texel(lookup *l)
{
   int64_t at[3] = {0};
   for (unsigned axis = 0; axis < l->axes; axis++)
      at[axis] = word(l, NIR_IMAGE_SRC_COORD + axis);
   l->layer = word(l, NIR_IMAGE_SRC_COORD + l->axes);
   return find_texel(l, word(l, NIR_IMAGE_SRC_LOD), at);
}

static uint32_t
fetch(lookup *l, unsigned component)
{
   const uint32_t *texel = addressed_texel(l);
   return texel ? texel[component] : 0;
}

/* Returns the first word's old value. */
static uint32_t
write_texel(lookup *l)
{
   uint32_t *texel = addressed_texel(l);
   if (!texel)
      nir_interpret_fail(l->in, "the write is out of bounds");
   uint32_t old = texel[0];
   if (l->instr->op == NIR_OP_IMAGE_ATOMIC)
      texel[0] = (uint32_t)nir_interpret_atomic(l->in, l->instr, NIR_IMAGE_SRC_DATA, l->lane, old);
   for (unsigned i = 0; i < 4 && l->instr->op == NIR_OP_IMAGE_STORE; i++)
      texel[i] = word(l, NIR_IMAGE_SRC_DATA + i);
   return old;
}

static uint32_t
size(const lookup *l, unsigned axis)
{
   if (axis == l->axes)
      return l->image->layers / (is_cube(l) ? CUBE_FACES : 1);
   return level_size(l->image, axis, word(l, NIR_IMAGE_SRC_LOD));
}

static void
run_lane(const nir_interpreter *in, const nir_instr *instr, uint64_t lane)
{
   lookup l = {.in = in, .instr = instr, .lane = lane};
   l.axes = is_cube(&l) ? 2 : (instr->imm & NIR_IMAGE_DIM_MASK) + 1;
   uint32_t handle = word(&l, NIR_IMAGE_SRC_IMAGE) - in->dispatch->num_buffers;
   if (handle >= in->dispatch->num_images)
      nir_interpret_fail(in, "no image is bound there");
   l.image = &in->dispatch->images[handle];
   if (!nir_is_none(source(&l, NIR_IMAGE_SRC_SAMPLER)))
      read_point(&l);
   if (instr->op == NIR_OP_IMAGE_STORE)
      write_texel(&l);

   for (unsigned i = 0; i < instr->num_results; i++) {
      uint64_t *result = &nir_interpret_result(in, i)[lane];
      switch (instr->op) {
      case NIR_OP_IMAGE_ATOMIC: *result = write_texel(&l); break;
      case NIR_OP_IMAGE_LOAD:
      case NIR_OP_IMAGE_FETCH: *result = fetch(&l, i); break;
      case NIR_OP_IMAGE_SIZE: *result = size(&l, i); break;
      case NIR_OP_IMAGE_LEVELS: *result = l.image->levels; break;
      default: *result = sample(&l, i); break;
      }
   }
}

bool
nir_interpret_image(const nir_interpreter *in, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_IMAGE_SAMPLE:
   case NIR_OP_IMAGE_SAMPLE_LOD:
   case NIR_OP_IMAGE_SAMPLE_GRAD:
   case NIR_OP_IMAGE_GATHER:
   case NIR_OP_IMAGE_FETCH:
   case NIR_OP_IMAGE_LOAD:
   case NIR_OP_IMAGE_STORE:
   case NIR_OP_IMAGE_ATOMIC:
   case NIR_OP_IMAGE_QUERY_LOD:
   case NIR_OP_IMAGE_SIZE:
   case NIR_OP_IMAGE_LEVELS: break;
   default: return false;
   }
   if ((instr->imm & NIR_IMAGE_DIM_MASK) == NIR_IMAGE_BUFFER ||
       (instr->imm & NIR_IMAGE_MULTISAMPLED) || instr->bit_size > 32)
      return false;

   NIR_FOR_EACH_LANE (lane, nir_interpret_running(in, instr))
      run_lane(in, instr, lane);
   return true;
}
