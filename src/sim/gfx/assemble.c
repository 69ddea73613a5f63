/* Turns a draw's indices into primitives, and has their vertices shaded in full batches.
 *
 * A vertex gets its memory when an index first names it, so primitives can point at it while it
 * waits in the batch. They are set up only after the batch has been shaded.
 */
#include "sim/gfx/renderer.h"

#define CACHE_SIZE 256
#define MAX_WAITING 192

typedef struct cached_vertex {
   sim_vertex *vertex;
   uint32_t index;
   uint32_t generation;
} cached_vertex;

typedef struct assembler {
   sim_renderer *renderer;
   sim_assembly state;
   uint32_t next_id;

   /* The run of indices since the last restart. */
   uint32_t run_length;
   uint32_t first, previous, before_previous;

   uint32_t generation; /* of the valid cache entries */
   cached_vertex cache[CACHE_SIZE];
   sim_vertex_batch batch;
   unsigned waiting_count;
   sim_assembled waiting[MAX_WAITING];
} assembler;

static bool
running(const assembler *a)
{
   return a->renderer->status == SIM_DRAW_OK;
}

static void
shade_batch(assembler *a)
{
   const sim_draw *draw = a->renderer->draw;
   if (a->batch.count && running(a) && !draw->shade_vertices(draw->context, &a->batch))
      a->renderer->status = SIM_DRAW_VERTEX_FAULT;
   a->renderer->counts.shaded_vertices += a->batch.count;
   a->batch.count = 0;
}

static void
forget_vertices(assembler *a)
{
   if (++a->generation == 0) {
      memset(a->cache, 0, sizeof(a->cache));
      a->generation = 1;
   }
}

static void
set_up_waiting(assembler *a)
{
   shade_batch(a);
   for (unsigned i = 0; i < a->waiting_count && running(a); i++)
      sim_set_up(a->renderer, &a->waiting[i]);
   a->waiting_count = 0;
   if (running(a) && sim_renderer_reclaim(a->renderer))
      forget_vertices(a);
}

static const sim_vertex *
find_vertex(assembler *a, uint32_t index)
{
   cached_vertex *entry = &a->cache[index % CACHE_SIZE];
   if (entry->generation == a->generation && entry->index == index)
      return entry->vertex;

   const sim_draw *draw = a->renderer->draw;
   size_t size = sizeof(sim_vertex) + draw->varying_count * sizeof(uint32_t);
   sim_vertex *vertex = sim_renderer_allocate(a->renderer, size);
   if (!vertex)
      return NULL;
   memset(vertex, 0, size);
   *entry = (cached_vertex){vertex, index, a->generation};

   a->batch.indices[a->batch.count] = index + a->state.base_vertex;
   a->batch.out[a->batch.count++] = vertex;
   if (a->batch.count == draw->max_vertices)
      shade_batch(a);
   return vertex;
}

/* `provoking` is a position in `indices`. */
static void
emit(assembler *a, unsigned count, const uint32_t indices[3], unsigned provoking)
{
   if (!running(a))
      return;
   sim_assembled *primitive = &a->waiting[a->waiting_count++];
   primitive->id = a->next_id++;
   primitive->vertex_count = (uint8_t)count;
   primitive->provoking = (uint8_t)provoking;
   for (unsigned i = 0; i < 3; i++)
      primitive->vertices[i] = i < count ? find_vertex(a, indices[i]) : primitive->vertices[0];

   a->renderer->counts.primitives++;
   if (a->waiting_count == MAX_WAITING)
      set_up_waiting(a);
}

static void
emit_line(assembler *a, uint32_t from, uint32_t to)
{
   emit(a, 2, (uint32_t[3]){from, to}, a->state.provoking == SIM_PROVOKING_LAST);
}

static void
add_index(assembler *a, uint32_t index)
{
   bool last = a->state.provoking == SIM_PROVOKING_LAST;
   uint32_t position = a->run_length++;
   if (position == 0)
      a->first = index;

   switch (a->state.topology) {
   case SIM_POINTS: emit(a, 1, (uint32_t[3]){index}, 0); break;
   case SIM_LINES:
      if (position % 2 == 1)
         emit_line(a, a->previous, index);
      break;
   case SIM_LINE_STRIP:
   case SIM_LINE_LOOP:
      if (position >= 1)
         emit_line(a, a->previous, index);
      break;
   case SIM_TRIANGLES:
   case SIM_RECTANGLES:
      if (position % 3 == 2)
         emit(a, 3, (uint32_t[3]){a->before_previous, a->previous, index}, last ? 2 : 0);
      break;
   case SIM_TRIANGLE_STRIP:
      if (position >= 2 && position % 2 == 0)
         emit(a, 3, (uint32_t[3]){a->before_previous, a->previous, index}, last ? 2 : 0);
      else if (position >= 2)
         emit(a, 3, (uint32_t[3]){a->before_previous, index, a->previous}, last ? 1 : 0);
      break;
   case SIM_TRIANGLE_FAN:
      if (position >= 2) {
         unsigned provoking = a->state.provoking == SIM_PROVOKING_HUB ? 2 : last;
         emit(a, 3, (uint32_t[3]){a->previous, index, a->first}, provoking);
      }
      break;
   }
   a->before_previous = a->previous;
   a->previous = index;
   a->renderer->counts.vertices++;
}

static void
end_run(assembler *a)
{
   if (a->state.topology == SIM_LINE_LOOP && a->run_length >= 2)
      emit_line(a, a->previous, a->first);
   a->run_length = 0;
}

static uint32_t
fetch_index(const sim_assembly *state, uint32_t position)
{
   if (!state->index_size)
      return position;
   uint32_t index = 0;
   if (position < state->index_limit)
      memcpy(&index, state->indices + (size_t)position * state->index_size, state->index_size);
   return index;
}

void
sim_assemble(sim_renderer *renderer)
{
   assembler a = {.renderer = renderer, .state = renderer->draw->assembly};
   const sim_assembly *state = &a.state;
   if (!state->count)
      return;

   for (uint32_t instance = 0; instance < state->instance_count && running(&a); instance++) {
      forget_vertices(&a);
      a.batch.instance = instance;
      a.next_id = 0;
      for (uint32_t position = 0; position < state->count && running(&a); position++) {
         uint32_t index = fetch_index(state, position);
         if (state->restart && state->index_size && index == state->restart_index)
            end_run(&a);
         else
            add_index(&a, index);
      }
      end_run(&a);
      set_up_waiting(&a);
   }
}
