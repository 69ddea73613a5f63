/* A pipeline's draw in the interpreter. It finds covered pixels by testing each against each
 * triangle, and shares nothing with the simulators' rasteriser.
 */
#include "generator/gen_trial.h"

#define POSITION (SHADER_SLOT_POSITION * 4)
#define DEPTH (SHADER_SLOT_FRAG_DEPTH * 4)
#define SAMPLE_MASK (SHADER_SLOT_SAMPLE_MASK * 4)
#define FRAME_PIXELS (GEN_FRAME_WIDTH * GEN_FRAME_HEIGHT)

typedef UTIL_VEC(nir_invocation) invocation_vec;

static invocation_vec
fetch_vertices(util_arena *arena, const gen_pipeline *p)
{
   invocation_vec vertices = {0};
   for (uint32_t i = 0; i < p->num_vertices * p->instances; i++) {
      uint32_t index = i % p->num_vertices, instance = i / p->num_vertices;
      index = p->first_vertex + (p->indices ? p->indices[index] : index);
      uint32_t *words = util_znew(arena, uint32_t, NIR_IO_WORDS);
      for (size_t location = 0; location < GEN_MAX_ATTRIBUTES; location++) {
         const gen_attribute *attribute = &p->attributes[location];
         uint32_t row = attribute->per_instance ? p->first_instance + instance : index;
         if (attribute->format)
            memcpy(&words[location * 4], gen_attribute_row(attribute, row), 4 * sizeof(*words));
      }
      util_vec_push(
         arena, &vertices,
         (nir_invocation){.attributes = words, .vertex_index = index, .instance_id = instance});
   }
   return vertices;
}

/* Positive if the point is to the left of the line from a to b, as it is seen with y down. */
static double
side(const double a[2], const double b[2], const double point[2])
{
   return (b[1] - a[1]) * (point[0] - a[0]) - (b[0] - a[0]) * (point[1] - a[1]);
}

static nir_triangle
assemble(const gen_pipeline *p, const nir_invocation *vertices)
{
   static const double half_area[2] = {GEN_AREA_WIDTH / 2.0, GEN_AREA_HEIGHT / 2.0};
   nir_triangle t;
   for (unsigned i = 0; i < 3; i++) {
      t.vertices[i] = vertices[i].outputs;
      double w = util_bits_float(t.vertices[i][POSITION + 3]);
      for (unsigned axis = 0; axis < 2; axis++) {
         double clip = util_bits_float(t.vertices[i][POSITION + axis]);
         t.corners[i][axis] = p->origin[axis] + (clip / w + 1) * half_area[axis];
      }
   }
   t.front_facing = side(t.corners[0], t.corners[1], t.corners[2]) > 0;
   return t;
}

static bool
covers(const nir_triangle *t, uint32_t x, uint32_t y)
{
   const double centre[2] = {x + 0.5, y + 0.5};
   bool inside = true;
   for (unsigned i = 0; i < 3; i++)
      inside &=
         side(t->corners[i], t->corners[(i + 1) % 3], centre) * (t->front_facing ? 1 : -1) > 0;
   return inside;
}

static void
add_quads(util_arena *arena, const nir_triangle *t, invocation_vec *fragments)
{
   for (uint32_t quad = 0; quad < FRAME_PIXELS / 4; quad++) {
      uint32_t x = quad * 2 % GEN_FRAME_WIDTH, y = quad * 2 / GEN_FRAME_WIDTH * 2, covered = 0;
      for (uint32_t i = 0; i < 4; i++)
         covered |= (uint32_t)covers(t, x + i % 2, y + i / 2) << i;
      for (uint32_t i = 0; covered && i < 4; i++) {
         util_vec_push(arena, fragments,
                       (nir_invocation){.triangle = t,
                                        .position = {x + i % 2, y + i / 2},
                                        .is_helper = !((covered >> i) & 1),
                                        .outputs[SAMPLE_MASK] = 1});
      }
   }
}

static void
write_pixel(util_format format, gen_buffer attachment, size_t pixel, const uint32_t *values)
{
   if (format)
      gen_encode(format, values, (uint8_t *)attachment.words + pixel * util_format_bytes(format));
}

static gen_buffer
cleared_attachment(util_arena *arena, util_format format)
{
   uint32_t size = FRAME_PIXELS * util_format_bytes(format);
   gen_buffer attachment = {util_alloc(arena, size), size};
   uint32_t value = gen_clear_word(format);
   for (uint32_t pixel = 0; pixel < FRAME_PIXELS; pixel++)
      write_pixel(format, attachment, pixel, (uint32_t[]){value, value, value, value});
   return attachment;
}

/* Every triangle has a depth of zero, as has an output that is not stored. */
static void
merge(const gen_pipeline *p, const nir_invocation *fragment, gen_buffer *attachments)
{
   const uint32_t *outputs = fragment->outputs;
   size_t pixel = fragment->position[1] * GEN_FRAME_WIDTH + fragment->position[0];
   bool passes = !fragment->is_helper && (outputs[SAMPLE_MASK] & 1) &&
                 util_bits_float(outputs[DEPTH]) < GEN_CLEAR_DEPTH;
   bool passed_early =
      p->tests_early && covers(fragment->triangle, fragment->position[0], fragment->position[1]);

   for (size_t i = 0; i < GEN_MAX_TARGETS && passes; i++)
      write_pixel(p->attachments[i], attachments[i], pixel, &outputs[i * 4]);
   if (passes || passed_early) {
      write_pixel(p->attachments[GEN_ATTACHMENT_DEPTH], attachments[GEN_ATTACHMENT_DEPTH], pixel,
                  (uint32_t[4]){outputs[DEPTH]});
   }
}

static nir_dispatch_image
cleared_canvas(util_arena *arena)
{
   uint32_t *texels = util_new(arena, uint32_t, FRAME_PIXELS * 4);
   for (uint32_t i = 0; i < FRAME_PIXELS * 4; i++)
      texels[i] = GEN_CLEAR_COLOR;
   return (nir_dispatch_image){.binding = GEN_CANVAS_BINDING,
                               .size = {GEN_FRAME_WIDTH, GEN_FRAME_HEIGHT, 1},
                               .layers = 1,
                               .levels = 1,
                               .texels = texels};
}

void
gen_draw_reference(const gen_pipeline *p, const nir_shader *vertex, const nir_shader *fragment,
                   nir_dispatch dispatch, gen_buffer attachments[GEN_ATTACHMENT_COUNT])
{
   util_job *job = fragment->job;
   nir_dispatch_image images[1 + GEN_MAX_IMAGES] = {cleared_canvas(&job->arena)};
   memcpy(&images[1], p->images, sizeof(p->images));
   dispatch.images = images;
   dispatch.num_images = 1 + p->num_textures * GEN_TEXTURE_DESCRIPTORS;
   dispatch.first_vertex = p->first_vertex;
   dispatch.base_instance = p->first_instance;

   util_arena_mark mark = util_arena_save(&job->scratch);
   invocation_vec vertices = fetch_vertices(&job->scratch, p), fragments = {0};
   nir_interpret_stage(vertex, &dispatch, vertices.data, vertices.count);
   for (uint32_t i = 0; i < vertices.count; i += 3) {
      nir_triangle *triangle = util_new(&job->scratch, nir_triangle, 1);
      *triangle = assemble(p, &vertices.data[i]);
      add_quads(&job->scratch, triangle, &fragments);
   }
   nir_interpret_stage(fragment, &dispatch, fragments.data, fragments.count);

   for (unsigned i = 0; i < GEN_ATTACHMENT_COUNT; i++)
      attachments[i] = cleared_attachment(&job->arena, p->attachments[i]);
   for (uint32_t i = 0; i < fragments.count; i++)
      merge(p, &fragments.data[i], attachments);
   for (size_t i = 0; i < (size_t)FRAME_PIXELS; i++)
      write_pixel(p->attachments[GEN_ATTACHMENT_CANVAS], attachments[GEN_ATTACHMENT_CANVAS], i,
                  &images[0].texels[i * 4]);
   util_arena_restore(&job->scratch, mark);
}
