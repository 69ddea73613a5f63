/* Random reads of textures that have one right answer.
 *
 * A coordinate is an odd number of quarter texels of the first level, so it is on no boundary of
 * any level, and a filter's weights have four bits. Gradients follow the axes and are powers of
 * two, so the level of detail is whole; a bias or an explicit level adds an odd number of quarters.
 */
#include "generator/gen_build.h"

#define QUARTERS 4
#define RESULT_STEPS 0x1p14 /* three axes' weights and a level's */
#define DEPTH_STEPS 64

typedef struct reading {
   const gen_texture *texture;
   gen_request request;
   bool is_implicit;
   unsigned axes;  /* of a level */
   unsigned major; /* a cube's axis that chooses the face */
   unsigned turn;  /* 1 if the texture's first axis follows the screen's second */
} reading;

static reading
begin_reading(generator *g, gen_request request, bool is_implicit)
{
   const gen_pipeline *pipeline = g->program->pipeline;
   reading r = {.request = {MIN2(request.depth - 1, 1), request.uniform},
                .is_implicit = is_implicit};
   r.texture = &pipeline->textures[gen_below(g, pipeline->num_textures)];
   r.axes = r.texture->dimension == SpvDimCube ? 2 : r.texture->dimension + 1;
   r.major = gen_below(g, 3);
   r.turn = gen_below(g, 2);
   return r;
}

static bool
is_cube(const reading *r)
{
   return r->texture->dimension == SpvDimCube;
}

static bool
compares(const reading *r)
{
   return !util_format_is_color(r->texture->format);
}

static gen_node *
any_word(generator *g, const reading *r)
{
   return gen_expression(g, GEN_WORD, r->request);
}

/* For what an implicit level depends on. */
static gen_node *
steady_word(generator *g, const reading *r)
{
   return r->is_implicit ? gen_quad_word(g) : any_word(g, r);
}

static gen_node *
odd_below(generator *g, gen_node *word, uint32_t limit)
{
   return gen_guard(g, SpvOpBitwiseOr, gen_guard(g, SpvOpBitwiseAnd, word, limit - 1), 1);
}

/* (word - zero) * unit */
static gen_node *
to_real(generator *g, gen_node *word, uint32_t zero, double unit)
{
   gen_node *x = GEN_APPLY(g, SpvOpConvertSToF, GEN_REAL, gen_guard(g, SpvOpISub, word, zero));
   return gen_pin(gen_scale(g, gen_pin(x), unit));
}

static gen_node *
shift_left(generator *g, gen_node *x, gen_node *count)
{
   return gen_pin(GEN_APPLY(g, SpvOpShiftLeftLogical, GEN_WORD, x, count));
}

static gen_node *
construct(generator *g, gen_node *const *parts, unsigned count)
{
   if (count == 1)
      return parts[0];
   gen_node *node = GEN_APPLY(g, SpvOpCompositeConstruct, gen_vector(parts[0]->type, count), NULL);
   for (unsigned i = 0; i < count; i++)
      gen_append(g, node, parts[i]);
   return gen_pin(node);
}

static gen_node *
load_texture(generator *g, const reading *r)
{
   bool uniform = r->request.uniform || gen_chance(g, 70);
   gen_node *index = uniform ? gen_index(g, GEN_TEXTURE_DESCRIPTORS, (gen_request){0, true})
                             : gen_guard(g, SpvOpUMod, steady_word(g, r), GEN_TEXTURE_DESCRIPTORS);
   uint32_t which = (uint32_t)(r->texture - g->program->pipeline->textures);
   gen_node *pointer = gen_pointer(g, gen_texture_variable(g, which), index);
   gen_node *texture = gen_pin(gen_load(g, pointer));
   texture->decoration = pointer->decoration = uniform ? 0 : SpvDecorationNonUniform;
   return texture;
}

static gen_node *
load_image(generator *g, const reading *r)
{
   gen_node *texture = load_texture(g, r);
   gen_node *image =
      GEN_APPLY(g, SpvOpImage, ((gen_type){GEN_IMAGE, texture->type.bits, 1}), texture);
   image->decoration = texture->decoration;
   return gen_pin(image);
}

/* A cube's stays on its face. Any other reaches half of the texture beyond each end. */
static gen_node *
coordinate(generator *g, const reading *r, unsigned axis)
{
   uint32_t size = r->texture->image->size[axis] * QUARTERS;
   uint32_t range = !is_cube(r) ? 2 * size : r->is_implicit ? size / 2 : size;
   gen_node *x = odd_below(g, steady_word(g, r), range);
   if (r->is_implicit && axis < 2) {
      gen_node *parity = gen_guard(g, SpvOpBitwiseAnd, gen_pixel(g, axis ^ r->turn), 1);
      gen_node *level = gen_guard(g, SpvOpUMod, steady_word(g, r), GEN_TEXTURE_LEVELS);
      x = gen_multiply_add(g, shift_left(g, parity, level), QUARTERS, x);
   }
   return to_real(g, x, size / 2, (is_cube(r) ? 2.0 : 1.0) / size);
}

/* Where a level's axis stands among the coordinates. */
static unsigned
place_of(const reading *r, unsigned axis)
{
   return is_cube(r) ? (r->major + 1 + axis) % 3 : axis;
}

/* A layer is a quarter off a whole number, and may be out of range. */
static gen_node *
point(generator *g, const reading *r, bool with_layer)
{
   gen_node *parts[4];
   unsigned count = r->axes;
   for (unsigned axis = 0; axis < r->axes; axis++)
      parts[place_of(r, axis)] = coordinate(g, r, axis);
   if (is_cube(r)) {
      parts[r->major] = to_real(g, gen_guard(g, SpvOpBitwiseAnd, steady_word(g, r), 2), 1, 1);
      count++;
   } else if (r->texture->arrayed && with_layer) {
      parts[count++] = to_real(g, odd_below(g, any_word(g, r), 16), 3, 1.0 / QUARTERS);
   }
   return construct(g, parts, count);
}

static gen_node *
gradient(generator *g, const reading *r, unsigned screen_axis)
{
   gen_node *zero = gen_pin(gen_number(g, GEN_REAL, 0)), *parts[3] = {zero, zero, zero};
   unsigned axis = (screen_axis + r->turn) % r->axes;
   gen_node *step = shift_left(g, gen_fixed(g, 1), gen_index(g, 4, r->request));
   double unit = (is_cube(r) ? 1.0 : 0.5) / r->texture->image->size[axis];
   parts[place_of(r, axis)] = to_real(g, step, 0, unit);
   return construct(g, parts, is_cube(r) ? 3 : r->axes);
}

static gen_node *
constant_offset(generator *g, const reading *r)
{
   gen_node *offset = gen_constant(g, gen_vector(GEN_WORD, r->axes), gen_below(g, 16) - 8);
   for (unsigned i = 0; r->axes > 1 && i < r->axes; i++)
      gen_append(g, offset, gen_fixed(g, gen_below(g, 16) - 8));
   return gen_pin(offset);
}

/* A depth texture's reference equals no texel. */
static gen_node *
begin_access(generator *g, const reading *r, SpvOp op, bool gives_one)
{
   gen_type type = util_format_is_integer(r->texture->format) ? GEN_WORD : GEN_REAL;
   gen_node *node = GEN_APPLY(g, op, gen_vector(type, gives_one ? 1 : 4), load_texture(g, r));
   gen_append(g, node, point(g, r, true));
   if (compares(r)) {
      gen_node *reference = odd_below(g, any_word(g, r), 2 * DEPTH_STEPS);
      gen_append(g, node, to_real(g, reference, 0, 0.5 / DEPTH_STEPS));
   }
   return gen_pin(node);
}

/* Often only some components are used, which changes the instruction. */
static gen_node *
observe(generator *g, gen_node *texel)
{
   if (texel->type.components > 1 && gen_chance(g, 85)) {
      gen_type scalar = gen_vector(texel->type, 1);
      uint32_t first = gen_below(g, texel->type.components);
      uint32_t second = gen_below(g, texel->type.components);
      texel = gen_pin(gen_chance(g, 70)
                         ? GEN_APPLY(g, SpvOpCompositeExtract, scalar, texel, gen_literal(g, first))
                         : GEN_APPLY(g, SpvOpVectorShuffle, gen_vector(scalar, 2), texel, texel,
                                     gen_literal(g, first), gen_literal(g, second)));
   }
   return gen_digest(g, texel->type.base == GEN_FLOAT ? gen_snap(g, texel, RESULT_STEPS) : texel);
}

static gen_node *
finish_access(generator *g, const reading *r, gen_node *node, SpvImageOperandsMask mask)
{
   if (!is_cube(r) && gen_chance(g, 30))
      mask |= SpvImageOperandsConstOffsetMask;
   if (mask)
      gen_append(g, node, gen_literal(g, mask));

   if (mask & SpvImageOperandsLodMask && gen_chance(g, 40))
      gen_append(g, node, to_real(g, gen_index(g, GEN_TEXTURE_LEVELS, r->request), 0, 1));
   else if (mask & (SpvImageOperandsBiasMask | SpvImageOperandsLodMask))
      gen_append(
         g, node,
         to_real(g, odd_below(g, steady_word(g, r), 16), r->is_implicit ? 8 : 4, 1.0 / QUARTERS));
   for (unsigned axis = 0; axis < 2 && (mask & SpvImageOperandsGradMask); axis++)
      gen_append(g, node, gradient(g, r, axis));
   if (mask & SpvImageOperandsConstOffsetMask)
      gen_append(g, node, constant_offset(g, r));
   return observe(g, node);
}

static gen_node *
fetch(generator *g, const reading *r)
{
   const nir_dispatch_image *image = r->texture->image;
   gen_node *level = gen_index(g, GEN_TEXTURE_LEVELS, r->request), *parts[4];
   unsigned count = 0;
   for (; count < r->axes; count++) {
      gen_node *x = gen_index(g, image->size[count], r->request);
      parts[count] = gen_pin(GEN_APPLY(g, SpvOpShiftRightLogical, GEN_WORD, x, level));
   }
   if (r->texture->arrayed)
      parts[count++] = gen_index(g, image->layers, r->request);

   gen_type type = gen_vector(util_format_is_integer(r->texture->format) ? GEN_WORD : GEN_REAL, 4);
   gen_node *node =
      GEN_APPLY(g, SpvOpImageFetch, type, load_image(g, r), construct(g, parts, count),
                gen_literal(g, SpvImageOperandsLodMask), level);
   return observe(g, gen_pin(node));
}

static gen_node *
query(generator *g, const reading *r)
{
   gen_node *image = load_image(g, r);
   if (gen_chance(g, 25))
      return GEN_APPLY(g, SpvOpImageQueryLevels, GEN_WORD, image);
   gen_type type = gen_vector(GEN_WORD, r->axes + r->texture->arrayed);
   gen_node *level = gen_index(g, GEN_TEXTURE_LEVELS, r->request);
   return observe(g, GEN_APPLY(g, SpvOpImageQuerySizeLod, type, image, level));
}

static gen_node *
gather(generator *g, const reading *r)
{
   gen_node *node =
      begin_access(g, r, compares(r) ? SpvOpImageDrefGather : SpvOpImageGather, false);
   if (!compares(r))
      gen_append(g, node, gen_fixed(g, gen_below(g, 4)));
   return finish_access(g, r, node, 0);
}

gen_node *
gen_texture_word(generator *g, gen_request request)
{
   reading r = begin_reading(g, request, false);
   unsigned choice = gen_below(g, 100);
   if (choice < 10)
      return query(g, &r);
   if (choice < 35 && !is_cube(&r) && !compares(&r))
      return fetch(g, &r);
   if (choice < 50 && r.texture->dimension == SpvDim2D)
      return gather(g, &r);

   SpvOp op = compares(&r) ? SpvOpImageSampleDrefExplicitLod : SpvOpImageSampleExplicitLod;
   gen_node *node = begin_access(g, &r, op, compares(&r));
   return finish_access(g, &r, node,
                        choice < 80 ? SpvImageOperandsLodMask : SpvImageOperandsGradMask);
}

gen_node *
gen_implicit_sample(generator *g, gen_request request)
{
   reading r = begin_reading(g, request, true);
   if (gen_chance(g, 10)) {
      gen_node *node =
         GEN_APPLY(g, SpvOpImageQueryLod, gen_vector(GEN_REAL, 2), load_texture(g, &r));
      gen_append(g, node, point(g, &r, false));
      return observe(g, gen_pin(node));
   }
   SpvOp op = compares(&r) ? SpvOpImageSampleDrefImplicitLod : SpvOpImageSampleImplicitLod;
   gen_node *node = begin_access(g, &r, op, compares(&r));
   return finish_access(g, &r, node, gen_chance(g, 35) ? SpvImageOperandsBiasMask : 0);
}
