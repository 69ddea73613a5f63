/* Turns a clipped primitive into convex pieces: edge equations on the sub-pixel grid, and planes to
 * interpolate from. Planes are fitted to the snapped positions, so a covered sample never
 * extrapolates.
 */
#include <math.h>

#include "sim/gfx/renderer.h"

#define HALF_PIXEL (SIM_SUBPIXELS / 2)
#define FLOAT_MANTISSA_BITS 23
/* No vertex lies further out, and no point or line is wider, in sub-pixels. */
#define MAX_COORDINATE (2.0 * SIM_GUARD_BAND * SIM_SUBPIXELS)

/* What is linear on the screen. */
enum {
   VALUE_DEPTH,
   VALUE_INVERSE_W,
   VALUE_PERSPECTIVE_I,
   VALUE_PERSPECTIVE_J,
   VALUE_LINEAR_I,
   VALUE_LINEAR_J,
   VALUE_COUNT,
};

typedef struct grid_point {
   int64_t x, y;
} grid_point;

typedef struct window_vertex {
   grid_point at;
   double values[VALUE_COUNT];
   const sim_vertex *source; /* NULL if clipping made it */
} window_vertex;

typedef struct setup {
   sim_renderer *renderer;
   const sim_raster_state *state;
   const sim_viewport *viewport;
   sim_rect scissor;
   sim_piece piece; /* the one being made */
} setup;

static int64_t
snap(double pixels)
{
   double scaled = pixels * SIM_SUBPIXELS;
   return llrint(scaled > -MAX_COORDINATE ? MIN2(scaled, MAX_COORDINATE) : -MAX_COORDINATE);
}

static double
to_pixels(int64_t subpixels)
{
   return (double)subpixels / SIM_SUBPIXELS;
}

static bool
project(const setup *s, const sim_clip_vertex *vertex, window_vertex *out)
{
   const double *p = vertex->position;
   const float *scale = s->viewport->scale, *offset = s->viewport->offset;
   const sim_vertex *const *sources = s->piece.primitive.vertices;
   if (!(p[3] > 0))
      return false;

   out->at.x = snap(p[0] / p[3] * scale[0] + offset[0]);
   out->at.y = snap(p[1] / p[3] * scale[1] + offset[1]);
   out->values[VALUE_DEPTH] = p[2] / p[3] * scale[2] + offset[2];
   out->values[VALUE_INVERSE_W] = 1 / p[3];
   for (unsigned i = 0; i < 2; i++) {
      double weight = vertex->weights[1 + i] / p[3];
      double source_w = s->state->skip_divide ? 1 : sources[1 + i]->position[3];
      out->values[VALUE_PERSPECTIVE_I + i] = weight;
      out->values[VALUE_LINEAR_I + i] = weight * source_w;
   }

   out->source = NULL;
   for (unsigned i = 0; i < 3; i++) {
      if (vertex->weights[i] == 1)
         out->source = sources[i];
   }
   return true;
}

/* Twice the area; positive if the points run clockwise with y down. */
static int64_t
signed_area(grid_point a, grid_point b, grid_point c)
{
   return (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
}

/* Fits the planes through three vertices that are not in line. */
static void
fit_planes(sim_primitive *primitive, const window_vertex *a, const window_vertex *b,
           const window_vertex *c)
{
   sim_plane *planes[VALUE_COUNT] = {
      &primitive->depth,          &primitive->inverse_w, &primitive->perspective[0],
      &primitive->perspective[1], &primitive->linear[0], &primitive->linear[1],
   };
   double scale = SIM_SUBPIXELS / (double)signed_area(a->at, b->at, c->at);
   double bx = (double)(b->at.x - a->at.x) * scale, by = (double)(b->at.y - a->at.y) * scale;
   double cx = (double)(c->at.x - a->at.x) * scale, cy = (double)(c->at.y - a->at.y) * scale;
   for (unsigned i = 0; i < VALUE_COUNT; i++) {
      double to_b = b->values[i] - a->values[i], to_c = c->values[i] - a->values[i];
      double along_x = to_b * cy - to_c * by, along_y = to_c * bx - to_b * cx;
      double origin = along_x * to_pixels(a->at.x) + along_y * to_pixels(a->at.y);
      *planes[i] = (sim_plane){along_x, along_y, a->values[i] - origin};
   }
}

static double
depth_bias(const sim_depth_bias *bias, double slope, const window_vertex *vertices, unsigned count)
{
   if (bias->constant == 0 && bias->slope == 0)
      return 0;

   int exponent = -(int)bias->bits;
   if (!bias->bits) {
      double deepest = 0x1p-126;
      for (unsigned i = 0; i < count; i++)
         deepest = fmax(deepest, fabs(vertices[i].values[VALUE_DEPTH]));
      exponent = ilogb(deepest) - FLOAT_MANTISSA_BITS;
   }

   double amount = slope * bias->slope + ldexp(bias->constant, exponent);
   if (bias->clamp > 0)
      return fmin(amount, bias->clamp);
   return bias->clamp < 0 ? fmax(amount, bias->clamp) : amount;
}

static double
depth_slope(const sim_primitive *primitive)
{
   return MAX2(fabs(primitive->depth.a), fabs(primitive->depth.b));
}

/* The inside is on the right, going from one point to the other with y down. A sample exactly on
 * the edge is inside only for a left or a top edge.
 */
static sim_edge
make_edge(grid_point from, grid_point to)
{
   int64_t a = from.y - to.y, b = to.x - from.x;
   bool owns_samples = a > 0 || (a == 0 && b > 0);
   return (sim_edge){a, b, -(a * from.x + b * from.y) - !owns_samples};
}

static int32_t
pixel_of(int64_t subpixels)
{
   return (int32_t)(subpixels >> SIM_SUBPIXEL_BITS);
}

/* Makes the piece's edges and bounds from three or four convex corners, in either order. */
static bool
outline(sim_piece *piece, const grid_point *corners, unsigned count)
{
   int64_t area = signed_area(corners[0], corners[1], corners[2]);
   grid_point low = corners[0], high = corners[0];
   for (unsigned i = 0; i < count; i++) {
      grid_point from = corners[i], to = corners[i + 1 < count ? i + 1 : 0];
      piece->edges[i] = area > 0 ? make_edge(from, to) : make_edge(to, from);
      low = (grid_point){MIN2(low.x, from.x), MIN2(low.y, from.y)};
      high = (grid_point){MAX2(high.x, from.x), MAX2(high.y, from.y)};
   }
   piece->edge_count = count;
   piece->bounds =
      (sim_rect){pixel_of(low.x), pixel_of(low.y), pixel_of(high.x) + 1, pixel_of(high.y) + 1};
   return area != 0;
}

static bool
outline_box(sim_piece *piece, grid_point low, grid_point high)
{
   return outline(piece, (grid_point[]){low, {high.x, low.y}, high, {low.x, high.y}}, 4);
}

static void
submit(setup *s, double bias)
{
   sim_piece *piece = &s->piece;
   piece->primitive.depth.c += bias;
   piece->bounds = sim_rect_intersect(piece->bounds, s->scissor);
   if (piece->bounds.x0 < piece->bounds.x1 && piece->bounds.y0 < piece->bounds.y1)
      sim_renderer_bin(s->renderer, piece);
}

static void
set_up_point(setup *s, const window_vertex *vertex, double bias)
{
   const sim_raster_state *state = s->state;
   float size = state->point_size;
   if (state->vertex_point_size)
      size = fminf(fmaxf(vertex->source->point_size, state->min_point_size), state->max_point_size);
   int64_t reach = snap(size / 2.0);
   if (reach <= 0)
      return;

   grid_point low = {vertex->at.x - reach, vertex->at.y - reach};
   grid_point high = {vertex->at.x + reach, vertex->at.y + reach};
   window_vertex corners[3] = {{low}, {{high.x, low.y}}, {{low.x, high.y}}};
   double inverse_w = vertex->values[VALUE_INVERSE_W];
   for (unsigned i = 0; i < 3; i++) {
      corners[i].values[VALUE_DEPTH] = vertex->values[VALUE_DEPTH];
      corners[i].values[VALUE_INVERSE_W] = inverse_w;
      s->piece.primitive.vertices[i] = vertex->source;
   }
   corners[1].values[VALUE_PERSPECTIVE_I] = corners[2].values[VALUE_PERSPECTIVE_J] = inverse_w;
   corners[1].values[VALUE_LINEAR_I] = corners[2].values[VALUE_LINEAR_J] = 1;

   s->piece.primitive.shape = SIM_SHAPE_POINT;
   outline_box(&s->piece, low, high);
   fit_planes(&s->piece.primitive, &corners[0], &corners[1], &corners[2]);
   submit(s, bias);
}

static bool
outline_band(sim_piece *piece, grid_point from, grid_point to, grid_point reach)
{
   grid_point corners[4] = {
      {from.x - reach.x, from.y - reach.y},
      {to.x - reach.x, to.y - reach.y},
      {to.x + reach.x, to.y + reach.y},
      {from.x + reach.x, from.y + reach.y},
   };
   return outline(piece, corners, 4);
}

/* Along the major axis, the first pixel whose diamond a line has yet to leave when it is at this
 * point. `step` is its direction, 1 or -1.
 */
static int32_t
next_diamond(int64_t major, int64_t minor, int step)
{
   int64_t past_centre = ((major & (SIM_SUBPIXELS - 1)) - HALF_PIXEL) * step;
   int64_t aside = (minor & (SIM_SUBPIXELS - 1)) - HALF_PIXEL;
   bool has_left = past_centre > 0 && past_centre + MAX2(aside, -aside) >= HALF_PIXEL;
   return pixel_of(major) + (has_left ? step : 0);
}

/* The long edges of a band choose the pixels across the line, and the bounds choose its ends. */
static bool
outline_diamond_line(setup *s, grid_point from, grid_point to)
{
   sim_piece *piece = &s->piece;
   int64_t dx = to.x - from.x, dy = to.y - from.y;
   bool x_major = MAX2(dx, -dx) >= MAX2(dy, -dy);
   int64_t half_width = snap(fmax(rint(s->state->line_width), 1) / 2);
   grid_point reach = {x_major ? 0 : half_width, x_major ? half_width : 0};
   if (!outline_band(piece, from, to, reach))
      return false;
   piece->edges[1] = piece->edges[2];
   piece->edge_count = 2;
   piece->centre_coverage = true;

   int step = (x_major ? dx : dy) > 0 ? 1 : -1;
   int32_t first =
      x_major ? next_diamond(from.x, from.y, step) : next_diamond(from.y, from.x, step);
   int32_t end = x_major ? next_diamond(to.x, to.y, step) : next_diamond(to.y, to.x, step);
   if (s->state->last_pixel)
      end += step;
   int32_t low = step > 0 ? first : end + 1, high = step > 0 ? end : first + 1;

   sim_rect band = piece->bounds;
   piece->bounds = x_major ? (sim_rect){low, band.y0 - 1, high, band.y1 + 1}
                           : (sim_rect){band.x0 - 1, low, band.x1 + 1, high};
   return true;
}

static bool
outline_rectangular_line(setup *s, grid_point from, grid_point to)
{
   double dx = (double)(to.x - from.x), dy = (double)(to.y - from.y);
   double scale = s->state->line_width / 2 / hypot(dx, dy);
   return scale > 0 &&
          outline_band(&s->piece, from, to, (grid_point){snap(-dy * scale), snap(dx * scale)});
}

static void
set_up_line(setup *s, const window_vertex *from, const window_vertex *to, double bias)
{
   int64_t dx = to->at.x - from->at.x, dy = to->at.y - from->at.y;
   if (!dx && !dy)
      return;

   /* Values are constant across the line: at right angles to it, or along the minor axis. */
   window_vertex aside = *from;
   if (s->state->rectangular_lines) {
      if (!outline_rectangular_line(s, from->at, to->at))
         return;
      aside.at = (grid_point){from->at.x - dy, from->at.y + dx};
   } else {
      if (!outline_diamond_line(s, from->at, to->at))
         return;
      if (MAX2(dx, -dx) >= MAX2(dy, -dy))
         aside.at.y += SIM_SUBPIXELS;
      else
         aside.at.x += SIM_SUBPIXELS;
   }
   s->piece.primitive.shape = SIM_SHAPE_LINE;
   fit_planes(&s->piece.primitive, from, to, &aside);
   submit(s, bias);
}

static void
set_up_rectangle(setup *s, const window_vertex *v)
{
   if (!signed_area(v[0].at, v[1].at, v[2].at))
      return;
   grid_point low = v[0].at, high = v[0].at;
   for (unsigned i = 1; i < 3; i++) {
      low = (grid_point){MIN2(low.x, v[i].at.x), MIN2(low.y, v[i].at.y)};
      high = (grid_point){MAX2(high.x, v[i].at.x), MAX2(high.y, v[i].at.y)};
   }
   sim_renderer_count_primitive(s->renderer);
   outline_box(&s->piece, low, high);
   fit_planes(&s->piece.primitive, &v[0], &v[1], &v[2]);
   submit(s, 0);
}

/* Snapping can turn a sliver of the fan over. Its neighbours already cover it. */
static bool
is_proper_part(const window_vertex *v, unsigned last, int64_t whole_area)
{
   int64_t area = signed_area(v[0].at, v[last - 1].at, v[last].at);
   return area != 0 && (area > 0) == (whole_area > 0);
}

static void
fill_polygon(setup *s, const window_vertex *v, unsigned count, int64_t area,
             const sim_depth_bias *bias)
{
   for (unsigned i = 2; i < count; i++) {
      if (!is_proper_part(v, i, area))
         continue;
      outline(&s->piece, (grid_point[]){v[0].at, v[i - 1].at, v[i].at}, 3);
      fit_planes(&s->piece.primitive, &v[0], &v[i - 1], &v[i]);
      submit(s, depth_bias(bias, depth_slope(&s->piece.primitive), v, count));
   }
}

static void
trace_polygon(setup *s, const window_vertex *v, unsigned count, int64_t area,
              const sim_face_state *face)
{
   double slope = 0;
   for (unsigned i = 2; i < count; i++) {
      if (is_proper_part(v, i, area)) {
         fit_planes(&s->piece.primitive, &v[0], &v[i - 1], &v[i]);
         slope = depth_slope(&s->piece.primitive);
         break;
      }
   }

   double bias = depth_bias(&face->bias, slope, v, count);
   for (unsigned i = 0; i < count; i++) {
      if (face->mode == SIM_OUTLINE)
         set_up_line(s, &v[i], &v[(i + 1) % count], bias);
      else if (v[i].source)
         set_up_point(s, &v[i], bias);
   }
}

static void
set_up_polygon(setup *s, const window_vertex *v, unsigned count)
{
   int64_t area = 0;
   for (unsigned i = 2; i < count; i++)
      area += signed_area(v[0].at, v[i - 1].at, v[i].at);

   bool front = s->state->front_is_clockwise ? area > 0 : area < 0;
   const sim_face_state *face = front ? &s->state->front : &s->state->back;
   if (face->cull)
      return;

   s->piece.primitive.front_facing = front;
   sim_renderer_count_primitive(s->renderer);
   if (face->mode == SIM_FILL)
      fill_polygon(s, v, count, area, &face->bias);
   else
      trace_polygon(s, v, count, area, face);
}

static void
set_up_point_or_line(setup *s, const window_vertex *v, unsigned count)
{
   double slope = 0;
   if (count == 2) {
      double length = hypot(to_pixels(v[1].at.x - v[0].at.x), to_pixels(v[1].at.y - v[0].at.y));
      slope = length > 0 ? fabs(v[1].values[VALUE_DEPTH] - v[0].values[VALUE_DEPTH]) / length : 0;
   }

   double bias = depth_bias(&s->state->point_line_bias, slope, v, count);
   sim_renderer_count_primitive(s->renderer);
   if (count == 1)
      set_up_point(s, &v[0], bias);
   else
      set_up_line(s, &v[0], &v[1], bias);
}

void
sim_set_up(sim_renderer *renderer, const sim_assembled *input)
{
   const sim_draw *draw = renderer->draw;
   const sim_raster_state *state = &draw->raster;
   if (state->discard)
      return;

   const sim_vertex *provoking = input->vertices[input->provoking];
   uint32_t viewport_count = MIN2(state->viewport_count, SIM_MAX_VIEWPORTS);
   uint32_t index = provoking->viewport < viewport_count ? provoking->viewport : 0;
   const sim_viewport *viewport = &state->viewports[index];

   sim_clip_vertex clipped[SIM_MAX_CLIPPED];
   unsigned count = sim_clip(draw, viewport, input, clipped);
   if (!count)
      return;

   sim_rect extent = {0, 0, (int32_t)renderer->pass.width, (int32_t)renderer->pass.height};
   setup s = {renderer, state, viewport, sim_rect_intersect(viewport->scissor, extent)};
   s.piece.draw = draw;
   s.piece.centre_coverage = state->centre_coverage;
   s.piece.primitive = (sim_primitive){
      .vertices = {input->vertices[0], input->vertices[1], input->vertices[2]},
      .provoking = provoking,
      .shape = SIM_SHAPE_POLYGON,
      .front_facing = true,
      .id = input->id,
      .layer = provoking->layer,
      .viewport = index,
      .min_depth = viewport->min_depth,
      .max_depth = viewport->max_depth,
   };

   window_vertex vertices[SIM_MAX_CLIPPED];
   for (unsigned i = 0; i < count; i++) {
      if (!project(&s, &clipped[i], &vertices[i]))
         return;
   }

   if (count < 3)
      set_up_point_or_line(&s, vertices, count);
   else if (draw->assembly.topology == SIM_RECTANGLES)
      set_up_rectangle(&s, vertices);
   else
      set_up_polygon(&s, vertices, count);
}
