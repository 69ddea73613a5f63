/* Clips and culls a primitive in homogeneous coordinates, in double precision. */
#include <math.h>

#include "sim/gfx/renderer.h"

enum {
   PLANE_NEAR = SIM_MAX_DISTANCES, /* the shader's distances come first */
   PLANE_FAR,
   PLANE_LEFT,
   PLANE_RIGHT,
   PLANE_TOP,
   PLANE_BOTTOM,
};

#define GUARD_BAND_PLANES (0xfu << PLANE_LEFT)

typedef struct clipper {
   const sim_raster_state *state;
   const sim_viewport *viewport;
   const sim_assembled *input;
} clipper;

static double
shader_distance(const clipper *c, unsigned index, const sim_clip_vertex *vertex)
{
   double sum = 0;
   for (unsigned i = 0; i < 3; i++) {
      if (vertex->weights[i] != 0)
         sum += vertex->weights[i] * c->input->vertices[i]->distances[index];
   }
   return sum;
}

/* Negative outside. The guard band also shuts out negative w. */
static ALWAYS_INLINE double
distance(const clipper *c, unsigned plane, const sim_clip_vertex *vertex)
{
   const double *p = vertex->position;
   if (plane < SIM_MAX_DISTANCES)
      return shader_distance(c, plane, vertex);
   if (plane == PLANE_NEAR)
      return c->state->depth_minus_one ? p[2] + p[3] : p[2];
   if (plane == PLANE_FAR)
      return p[3] - p[2];

   unsigned axis = plane >= PLANE_TOP;
   double window = p[axis] * c->viewport->scale[axis] + p[3] * c->viewport->offset[axis];
   return SIM_GUARD_BAND * p[3] + (plane == PLANE_LEFT || plane == PLANE_TOP ? window : -window);
}

static uint32_t
planes_outside(const clipper *c, uint64_t planes, const sim_clip_vertex *vertex)
{
   uint32_t outside = 0;
   while (planes) {
      unsigned plane = util_take_bit(&planes);
      outside |= (uint32_t) !(distance(c, plane, vertex) >= 0) << plane;
   }
   return outside;
}

/* Always from the inner vertex, so that triangles which share the edge get the same point. */
static sim_clip_vertex
intersect(const sim_clip_vertex *in, double in_distance, const sim_clip_vertex *out,
          double out_distance)
{
   double t = in_distance / (in_distance - out_distance);
   sim_clip_vertex vertex;
   for (unsigned i = 0; i < 4; i++)
      vertex.position[i] = in->position[i] + t * (out->position[i] - in->position[i]);
   for (unsigned i = 0; i < 3; i++)
      vertex.weights[i] = in->weights[i] + t * (out->weights[i] - in->weights[i]);
   return vertex;
}

static unsigned
clip_line(const clipper *c, unsigned plane, sim_clip_vertex ends[2])
{
   double distances[2] = {distance(c, plane, &ends[0]), distance(c, plane, &ends[1])};
   if (distances[0] >= 0 && distances[1] >= 0)
      return 2;
   unsigned in = distances[1] >= 0;
   if (!(distances[in] >= 0))
      return 0;
   ends[!in] = intersect(&ends[in], distances[in], &ends[!in], distances[!in]);
   return 2;
}

static unsigned
clip_polygon(const clipper *c, unsigned plane, sim_clip_vertex *vertices, unsigned count)
{
   sim_clip_vertex kept[2 * SIM_MAX_CLIPPED];
   unsigned kept_count = 0;
   for (unsigned i = 0; i < count; i++) {
      const sim_clip_vertex *from = &vertices[i], *to = &vertices[(i + 1) % count];
      double from_distance = distance(c, plane, from), to_distance = distance(c, plane, to);
      if (from_distance >= 0)
         kept[kept_count++] = *from;
      if (from_distance > 0 && to_distance < 0)
         kept[kept_count++] = intersect(from, from_distance, to, to_distance);
      else if (from_distance < 0 && to_distance > 0)
         kept[kept_count++] = intersect(to, to_distance, from, from_distance);
   }

   /* Only a sliver that rounding has made concave can have too many. */
   if (kept_count < 3 || kept_count > SIM_MAX_CLIPPED)
      return 0;
   memcpy(vertices, kept, kept_count * sizeof(*kept));
   return kept_count;
}

static bool
load_vertices(const sim_raster_state *state, const sim_assembled *input, sim_clip_vertex *out)
{
   for (unsigned v = 0; v < input->vertex_count; v++) {
      const float *p = input->vertices[v]->position;
      out[v] = (sim_clip_vertex){.position = {p[0], p[1], p[2], state->skip_divide ? 1 : p[3]}};
      out[v].weights[v] = 1;
      if (!isfinite(out[v].position[0] + out[v].position[1] + out[v].position[3]))
         return false;
   }
   return true;
}

unsigned
sim_clip(const sim_draw *draw, const sim_viewport *viewport, const sim_assembled *input,
         sim_clip_vertex out[SIM_MAX_CLIPPED])
{
   const sim_raster_state *state = &draw->raster;
   unsigned count = input->vertex_count;
   if (!load_vertices(state, input, out))
      return 0;
   if (draw->assembly.topology == SIM_RECTANGLES)
      return count;

   uint32_t clipping = GUARD_BAND_PLANES, culling = 0;
   if (!state->skip_clipping) {
      clipping |= state->clip_mask | (uint32_t)state->clip_near << PLANE_NEAR |
                  (uint32_t)state->clip_far << PLANE_FAR;
      culling = state->cull_mask;
   }

   clipper c = {state, viewport, input};
   uint32_t outside_all = UINT32_MAX, outside_any = 0;
   for (unsigned v = 0; v < count; v++) {
      uint32_t outside = planes_outside(&c, clipping | culling, &out[v]);
      outside_all &= outside;
      outside_any |= outside;
   }
   if (outside_all)
      return 0;

   for (uint64_t crossed = outside_any & clipping; crossed && count;) {
      unsigned plane = util_take_bit(&crossed);
      count = count == 2 ? clip_line(&c, plane, out) : clip_polygon(&c, plane, out, count);
   }
   return count;
}
