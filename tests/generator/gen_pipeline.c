/* Random triangles, attributes, textures and attachments. */
#include "generator/gen_build.h"

#define MAX_TEXEL 63 /* filtering these stays within a float's 24 bits */
#define ARRAY_LAYERS 3
#define CUBE_FACES 6

static uint16_t *
shuffled_indices(generator *g, uint32_t count)
{
   uint16_t *indices = util_znew(g->arena, uint16_t, count);
   for (uint32_t i = 0; i < count; i++) {
      uint32_t other = gen_below(g, i + 1);
      indices[i] = indices[other];
      indices[other] = (uint16_t)i;
   }
   return indices;
}

/* The values of w are so close that 1/w stays positive in helper lanes. */
static void
place_vertex(generator *g, const gen_pipeline *p, uint32_t x, uint32_t y, uint32_t *position)
{
   float w = 1 + (p->has_perspective ? (float)gen_below(g, 3) / 8 : 0);
   position[0] = util_float_bits(((float)x * 2 / GEN_AREA_WIDTH - 1) * w);
   position[1] = util_float_bits(((float)y * 2 / GEN_AREA_HEIGHT - 1) * w);
   position[3] = util_float_bits(w);
}

/* Each cell is cut along either diagonal. A triangle starts at any corner, and faces either way. */
static void
tile_area(generator *g, gen_pipeline *p)
{
   static const uint32_t cells[][2] = {{16, 8}, {16, 8}, {4, 8}, {8, 4}, {8, 4}, {2, 4}, {4, 2}};
   static const uint32_t corners[4][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
   const uint32_t *cell = cells[gen_below(g, ARRAY_SIZE(cells))];
   p->instances = cell[1] < GEN_AREA_HEIGHT && gen_chance(g, 40) ? 2 : 1;
   uint32_t columns = GEN_AREA_WIDTH / cell[0];
   uint32_t num_cells = columns * (GEN_AREA_HEIGHT / p->instances / cell[1]);
   p->num_vertices = num_cells * 6;
   p->indices = gen_chance(g, 30) ? shuffled_indices(g, p->num_vertices) : NULL;

   uint32_t *rows = util_znew(g->arena, uint32_t, gen_count_rows(p) * 4);
   for (uint32_t i = 0, next = 0; i < num_cells; i++) {
      for (uint32_t first = gen_below(g, 2); first < 4; first += 2) {
         uint32_t turn = gen_below(g, 3), step = 1 + gen_below(g, 2);
         for (uint32_t k = 0; k < 3; k++, next++) {
            const uint32_t *corner = corners[(first + (turn + k * step) % 3) % 4];
            size_t row = p->first_vertex + (p->indices ? p->indices[next] : next);
            place_vertex(g, p, (i % columns + corner[0]) * cell[0],
                         (i / columns + corner[1]) * cell[1], &rows[row * 4]);
         }
      }
   }
   p->attributes[0] = (gen_attribute){.format = UTIL_FORMAT(32_32_32_32, FLOAT), .rows = rows};
}

static uint32_t
random_channel(generator *g, util_format format, unsigned channel)
{
   unsigned bits = util_format_channel_bits(format, channel);
   if (!bits)
      return util_format_is_integer(format) ? channel == 3 : util_float_bits(channel == 3);

   double number = (double)(util_random_next(&g->random) & util_mask(bits));
   switch (util_format_get_number(format)) {
   case UTIL_NUMBER_UINT: return (uint32_t)number;
   case UTIL_NUMBER_SNORM:
   case UTIL_NUMBER_SSCALED: {
      double most = (double)util_mask(bits - 1);
      number = MIN2(number - most, most);
      break;
   }
   case UTIL_NUMBER_FLOAT: number = gen_below(g, 513) - 256.0; break;
   default: break;
   }
   return util_float_bits((float)(number / gen_format_scale(format)));
}

static void
add_attributes(generator *g, gen_pipeline *p)
{
   unsigned rate = GEN_PICK(g, 0, 15, 30, 100);
   for (uint32_t location = 1; location < GEN_MAX_ATTRIBUTES; location++) {
      if (!gen_chance(g, rate))
         continue;
      gen_attribute *attribute = &p->attributes[location];
      attribute->format = (util_format)GEN_PICK(
         g, UTIL_FORMAT(32, UINT), UTIL_FORMAT(32_32, UINT), UTIL_FORMAT(32_32_32, UINT),
         UTIL_FORMAT(32_32_32_32, UINT), UTIL_FORMAT(8_8_8_8, UINT), UTIL_FORMAT(16_16, UINT),
         UTIL_FORMAT(8, UINT), UTIL_FORMAT(32_32, FLOAT), UTIL_FORMAT(32_32_32, FLOAT),
         UTIL_FORMAT(16_16_16_16, FLOAT), UTIL_FORMAT(8_8_8_8, UNORM), UTIL_FORMAT(8_8, SNORM),
         UTIL_FORMAT(16_16, SNORM), UTIL_FORMAT(16_16_16_16, UNORM), UTIL_FORMAT(16_16, SSCALED),
         UTIL_FORMAT(8_8_8_8, USCALED));
      attribute->per_instance = !p->fits_script && gen_chance(g, 20);

      uint32_t *rows = util_new(g->arena, uint32_t, gen_count_rows(p) * 4);
      for (uint32_t i = 0; i < gen_count_rows(p) * 4; i++)
         rows[i] = random_channel(g, attribute->format, i % 4);
      attribute->rows = rows;
   }
}

/* Depths are multiples of 1/64. */
static void
fill_image(generator *g, util_format format, nir_dispatch_image *image)
{
   size_t count = nir_dispatch_level_start(image, image->levels) * 4;
   uint32_t *texels = util_new(g->arena, uint32_t, count);
   float unit = util_format_is_color(format) ? 1 : 1.0f / (MAX_TEXEL + 1);
   for (size_t i = 0; i < count; i++) {
      texels[i] = util_format_is_integer(format)
                     ? random_channel(g, format, i % 4)
                     : util_float_bits((float)gen_below(g, MAX_TEXEL + 1) * unit);
   }
   image->texels = texels;
}

static void
add_texture(generator *g, gen_pipeline *p)
{
   static const uint32_t sizes[][3] = {[SpvDim1D] = {16, 1, 1},
                                       [SpvDim2D] = {16, 8, 1},
                                       [SpvDim3D] = {8, 4, 4},
                                       [SpvDimCube] = {8, 8, 1}};
   size_t index = p->num_textures++;
   gen_texture *texture = &p->textures[index];
   texture->dimension = GEN_PICK(g, SpvDim1D, SpvDim2D, SpvDim2D, SpvDim2D, SpvDim3D, SpvDimCube);
   texture->arrayed = texture->dimension <= SpvDim2D && gen_chance(g, 35);
   bool is_cube = texture->dimension == SpvDimCube;
   texture->format = (util_format)GEN_PICK(
      g, UTIL_FORMAT(32_32_32_32, UINT), UTIL_FORMAT(8_8_8_8, UINT),
      UTIL_FORMAT(16_16_16_16, FLOAT), UTIL_FORMAT(32_32_32_32, FLOAT),
      is_cube || texture->dimension == SpvDim2D ? UTIL_FORMAT_D32
                                                : UTIL_FORMAT(16_16_16_16, FLOAT));
   texture->image = &p->images[index * GEN_TEXTURE_DESCRIPTORS];

   bool filters = util_format_is_color(texture->format) && !util_format_is_integer(texture->format);
   for (uint32_t i = 0; i < GEN_TEXTURE_DESCRIPTORS; i++) {
      nir_dispatch_image *image = &p->images[index * GEN_TEXTURE_DESCRIPTORS + i];
      image->binding = GEN_BINDING_COUNT + (uint32_t)index;
      image->element = i;
      memcpy(image->size, sizes[texture->dimension], sizeof(image->size));
      image->layers = is_cube ? CUBE_FACES : texture->arrayed ? ARRAY_LAYERS : 1;
      image->levels = GEN_TEXTURE_LEVELS;
      image->linear = filters && !is_cube && gen_chance(g, 60);
      image->linear_mip = filters && gen_chance(g, 50);
      image->wrap = GEN_PICK(g, NIR_WRAP_REPEAT, NIR_WRAP_REPEAT, NIR_WRAP_REPEAT, NIR_WRAP_MIRROR,
                             NIR_WRAP_MIRROR, NIR_WRAP_EDGE, NIR_WRAP_BORDER);
      fill_image(g, texture->format, image);
   }
}

static void
add_attachments(generator *g, gen_pipeline *p)
{
   p->attachments[0] = UTIL_FORMAT(32_32_32_32, UINT);
   for (unsigned i = 1; i < GEN_MAX_TARGETS && !p->fits_script; i++) {
      if (gen_chance(g, 30))
         p->attachments[i] = (util_format)GEN_PICK(
            g, UTIL_FORMAT(32, UINT), UTIL_FORMAT(8_8_8_8, UINT), UTIL_FORMAT(16_16, UINT),
            UTIL_FORMAT(32_32, FLOAT), UTIL_FORMAT(16_16_16_16, FLOAT));
   }

   if (!p->fits_script && gen_chance(g, 40))
      p->attachments[GEN_ATTACHMENT_CANVAS] = UTIL_FORMAT(32, UINT);
   p->writes_sample_mask = gen_chance(g, 10);
   if (gen_chance(g, 40)) {
      p->attachments[GEN_ATTACHMENT_DEPTH] = UTIL_FORMAT_D32;
      p->writes_depth = gen_chance(g, 50);
      p->tests_early = !p->writes_depth && !p->writes_sample_mask && gen_chance(g, 40);
   }
}

gen_pipeline *
gen_create_pipeline(generator *g)
{
   gen_pipeline *p = util_znew(g->arena, gen_pipeline, 1);
   p->fits_script = gen_chance(g, 25) || g->for_script;
   for (unsigned axis = 0; axis < 2 && !p->fits_script; axis++)
      p->origin[axis] = gen_below(g, 2);
   p->first_vertex = GEN_PICK(g, 0, 0, 5);
   p->first_instance = p->fits_script ? 0 : GEN_PICK(g, 0, 3);
   p->has_perspective = gen_chance(g, 60);

   tile_area(g, p);
   add_attributes(g, p);
   for (unsigned count = p->fits_script ? 0 : 1 + gen_below(g, GEN_MAX_TEXTURES); count > 0;
        count--)
      add_texture(g, p);
   add_attachments(g, p);
   return p;
}
