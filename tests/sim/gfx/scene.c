#include "scene.h"

#include "harness/test.h"

static bool
shade_vertices(void *context, const sim_vertex_batch *batch)
{
   const scene *s = context;
   for (uint32_t i = 0; i < batch->count; i++) {
      const scene_vertex *in = &s->vertices[batch->indices[i]];
      sim_vertex *out = batch->out[i];
      float w = in->w != 0 ? in->w : 1;
      out->position[0] = (in->x + s->instance_step * (float)batch->instance) * w;
      out->position[1] = in->y * w;
      out->position[2] = in->z * w;
      out->position[3] = w;
      out->point_size = in->value;
      out->layer = in->layer;
      out->viewport = in->viewport;
      out->distances[0] = in->distance;
      out->varyings[0] = util_float_bits(in->value);
   }
   return !s->fail_vertices;
}

typedef struct weights {
   uint32_t i[SIM_MAX_LANES], j[SIM_MAX_LANES];
} weights;

static float
interpolate(const float v[3], const weights *at, unsigned lane)
{
   return v[0] + util_bits_float(at->i[lane]) * (v[1] - v[0]) +
          util_bits_float(at->j[lane]) * (v[2] - v[0]);
}

static bool
shade_fragments(void *context, unsigned worker, sim_fragments *fragments)
{
   scene *s = context;
   const sim_primitive *primitive = fragments->primitive;
   float values[3];
   for (unsigned i = 0; i < 3; i++)
      values[i] = util_bits_float(primitive->vertices[i]->varyings[0]);

   weights smooth, linear, centroid;
   sim_positions positions;
   uint32_t depth[SIM_MAX_LANES], over_w[SIM_MAX_LANES], inverse_w[SIM_MAX_LANES];
   sim_plane plane = sim_primitive_plane(primitive, values, true);
   sim_fragments_positions(fragments, SIM_AT_CENTROID, &positions);
   sim_fragments_barycentrics(fragments, true, NULL, smooth.i, smooth.j);
   sim_fragments_barycentrics(fragments, false, NULL, linear.i, linear.j);
   sim_fragments_barycentrics(fragments, true, &positions, centroid.i, centroid.j);
   sim_fragments_depth(fragments, NULL, depth);
   sim_fragments_evaluate(fragments, &plane, NULL, over_w);
   sim_fragments_evaluate(fragments, &primitive->inverse_w, NULL, inverse_w);

   for (unsigned lane = 0; lane < 4 * fragments->quad_count; lane++) {
      scene_pixel *pixel =
         &s->pixels[fragments->y[lane / 4] + lane % 4 / 2][fragments->x[lane / 4] + lane % 2];
      if (!fragments->coverage[lane]) {
         pixel->helpers++;
         continue;
      }
      for (unsigned sample = 0; sample < SIM_MAX_SAMPLES; sample++)
         pixel->hits[sample] += fragments->coverage[lane] >> sample & 1;
      pixel->invocations++;
      pixel->order = pixel->order * 31 + primitive->provoking->varyings[0] % 65521;
      pixel->smooth = interpolate(values, &smooth, lane);
      pixel->linear = interpolate(values, &linear, lane);
      pixel->centroid = interpolate(values, &centroid, lane);
      pixel->from_plane = util_bits_float(over_w[lane]) / util_bits_float(inverse_w[lane]);
      pixel->flat = util_bits_float(primitive->provoking->varyings[0]);
      pixel->depth = util_bits_float(depth[lane]);
      pixel->i = util_bits_float(smooth.i[lane]);
      pixel->j = util_bits_float(smooth.j[lane]);
      pixel->id = primitive->id;
      pixel->layer = primitive->layer;
      pixel->front_facing = primitive->front_facing;
   }
   return !s->fail_fragments && fragments->quad_count <= s->draw.max_quads;
}

scene *
scene_create(void)
{
   scene *s = util_znew(&test_job()->arena, scene, 1);
   s->pass = (sim_pass){.max_workers = 4, .width = SCENE_SIZE, .height = SCENE_SIZE};
   s->draw = (sim_draw){
      .assembly.instance_count = 1,
      .raster =
         {
            .clip_near = true,
            .clip_far = true,
            .viewport_count = 1,
            .viewports[0] = {{1, 1, 1}, {0, 0, 0}, 0, 1, {0, 0, SIM_MAX_EXTENT, SIM_MAX_EXTENT}},
            .line_width = 1,
            .point_size = 1,
            .sample_mask = UINT8_MAX,
         },
      .varying_count = 1,
      .max_vertices = 8,
      .max_quads = SIM_MAX_QUADS,
      .context = s,
      .shade_vertices = shade_vertices,
      .shade_fragments = shade_fragments,
   };
   sim_standard_samples(&s->draw.raster, 1);
   return s;
}

sim_draw_status
scene_draw(scene *s, sim_topology topology, const scene_vertex *vertices, uint32_t count)
{
   memset(s->pixels, 0, sizeof(s->pixels));
   s->vertices = vertices;
   s->draw.assembly.topology = topology;
   s->draw.assembly.count = count;
   s->pass.pool = sim_pool_create();
   sim_renderer *renderer = sim_renderer_create();
   EXPECT(s->pass.pool && renderer);

   sim_renderer_begin(renderer, &s->pass);
   sim_draw_status status = sim_renderer_draw(renderer, &s->draw);
   if (status == SIM_DRAW_OK)
      status = sim_renderer_end(renderer);
   s->counts = sim_renderer_counts(renderer);
   sim_renderer_destroy(renderer);
   sim_pool_destroy(s->pass.pool);
   return status;
}

uint32_t
scene_total_hits(const scene *s)
{
   uint32_t total = 0;
   for (unsigned i = 0; i < SCENE_SIZE * SCENE_SIZE; i++) {
      for (unsigned sample = 0; sample < SIM_MAX_SAMPLES; sample++)
         total += s->pixels[i / SCENE_SIZE][i % SCENE_SIZE].hits[sample];
   }
   return total;
}

const char *
scene_picture(const scene *s, unsigned width, unsigned height)
{
   char *text = util_zalloc(&test_job()->arena, (width + 1) * height + 1), *at = text;
   for (unsigned y = 0; y < height; y++) {
      for (unsigned x = 0; x < width; x++)
         *at++ = ".123456789"[MIN2(s->pixels[y][x].hits[0], 9)];
      *at++ = '|';
   }
   return text;
}
