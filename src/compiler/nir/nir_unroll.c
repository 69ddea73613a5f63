/* Repeats the bodies of loops: all trips of a short one, a few at a time of a long one, or the
 * first trip of one that treats it differently.
 *
 * Trips are counted during the rebuild, so an inner loop sees the constants that unrolling an outer
 * one has made. The body is then emitted again and again until the builder folds an exit and finds
 * the rest unreachable.
 */
#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_trip_count.h"

#define MAX_TRIPS 32
#define MAX_SIZE 832 /* instructions, after unrolling */
/* For a loop that asks for it, or that walks a private array which could then live in registers. */
#define MAX_WANTED_TRIPS 512
#define MAX_WANTED_SIZE 32768
/* Unrolling stops once it has grown the shader by this much. */
#define MAX_GROWTH 131072

/* A long loop is unrolled in part if it asks, or is so small that counting is much of its work. */
#define MAX_COUNTED_TRIPS 4096
#define MAX_PARTIAL_COPIES 4
#define MAX_PARTIAL_SIZE 32
#define MAX_PEELED_SIZE 24
/* An instruction that the target has to expand counts as this many. */
#define EXPANDED_SIZE 4

typedef struct loop_state {
   uint32_t size;         /* with the loops in it unrolled */
   uint32_t trips_left;   /* that are emitted before any loop; 0 if there are none */
   uint32_t copies, copy; /* of the body within the new loop, and which one is being emitted */
   uint32_t exit;         /* a break that only the first copy needs */
} loop_state;

typedef struct unroller {
   nir_rebuilder r;
   const bool *walks_array; /* for each loop marker; NULL if the shader has no private array */
   uint32_t *state_of;      /* for each loop marker, and each `exit` */
   UTIL_VEC(loop_state) states;
} unroller;

static loop_state *
state_of(const unroller *u, uint32_t position)
{
   return &u->states.data[u->state_of[position]];
}

static uint32_t
entries_allowed(const unroller *u, uint32_t loop)
{
   const nir_instr *marker = nir_rebuild_old(&u->r, loop);
   uint32_t size = state_of(u, loop)->size;
   uint32_t trips = MIN2(MAX_TRIPS, MAX_SIZE / size);
   if (marker->aux == NIR_LOOP_UNROLL)
      trips = MIN2(MAX_WANTED_TRIPS, MAX_WANTED_SIZE / size);
   else if (u->walks_array && u->walks_array[loop])
      trips = MIN2(MAX_TRIPS, MAX_WANTED_SIZE / 8 / size);
   /* The last entry usually only finds that it is done. */
   return MAX2(trips, 1) + 1;
}

static bool
may_grow(const unroller *u, uint32_t loop)
{
   return nir_rebuild_old(&u->r, loop)->aux != NIR_LOOP_DONT_UNROLL &&
          u->r.b->shader->code.instrs.count <= u->r.old.instrs.count + MAX_GROWTH;
}

/* Whether a boolean tells the first trip from all the others. */
static bool
has_first_trip_flag(const nir_rebuilder *r, uint32_t loop)
{
   const nir_instr *begin = nir_rebuild_old(r, loop), *end = nir_rebuild_old(r, begin->imm);
   for (unsigned i = 0; i < end->num_srcs; i++) {
      const nir_instr *first = nir_rebuild_old(r, nir_code_srcs(&r->old, begin)[i].id);
      const nir_instr *later = nir_rebuild_old(r, nir_code_srcs(&r->old, end)[i].id);
      if (r->uses[loop + 1 + i] && first->bit_size == 1 && first->op == NIR_OP_CONST &&
          later->op == NIR_OP_CONST && nir_const_bits(first) != nir_const_bits(later))
         return true;
   }
   return false;
}

/* With a number of copies that divides the trips, only the first can be the one that ends them. */
static void
plan_copies(unroller *u, uint32_t loop)
{
   loop_state *state = state_of(u, loop);
   bool is_wanted = nir_rebuild_old(&u->r, loop)->aux == NIR_LOOP_UNROLL;
   uint32_t copies =
      MIN2(MAX_PARTIAL_COPIES, (is_wanted ? MAX_SIZE : MAX_PARTIAL_SIZE) / state->size);
   if (copies < 2)
      return;
   nir_trip_count trips = nir_count_trips(&u->r, loop, MAX_COUNTED_TRIPS + 1);
   if (!trips.entries || nir_rebuild_old(&u->r, trips.exit)->op != NIR_OP_BREAK)
      return;

   while ((trips.entries - 1) % copies)
      copies--;
   u->r.b->shader->had[NIR_UNROLLED_IN_PART] |= copies > 1;
   state->copies = copies;
   state->exit = trips.exit;
   u->state_of[trips.exit] = u->state_of[loop];
}

/* Gives the phis what the edge brings, all at once. */
static void
enter_body(nir_rebuilder *r, uint32_t loop, uint32_t edge)
{
   const nir_instr *marker = nir_rebuild_old(r, edge);
   const nir_value *args = nir_code_srcs(&r->old, marker);
   r->args.count = 0;
   util_vec_reserve(&r->b->shader->job->scratch, &r->args, marker->num_srcs);
   for (unsigned i = 0; i < marker->num_srcs; i++)
      r->args.data[i] = r->uses[loop + 1 + i] ? nir_rebuild_map(r, args[i]) : NIR_NONE;
   for (unsigned i = 0; i < marker->num_srcs; i++)
      r->map[loop + 1 + i] = r->args.data[i];
}

/* After a peeled trip, or if the builder did not fold the exit that the count relied on. */
static uint32_t
resume_as_loop(nir_rebuilder *r, uint32_t loop, uint32_t end)
{
   nir_rebuild_edge(r, end, loop);
   nir_begin_loop(r->b, r->args.data, r->args.count, r->args.data);
   nir_rebuild_merge(r, loop);
   return loop + 1;
}

static uint32_t
begin_loop(unroller *u, uint32_t loop)
{
   loop_state *state = state_of(u, loop);
   *state = (loop_state){.size = state->size, .copies = 1};
   bool grows = may_grow(u, loop);
   state->trips_left = nir_count_trips(&u->r, loop, grows ? entries_allowed(u, loop) : 1).entries;
   bool *had = u->r.b->shader->had;
   had[NIR_UNROLLED] |= state->trips_left > 1;
   if (!state->trips_left && grows && state->size <= MAX_PEELED_SIZE &&
       has_first_trip_flag(&u->r, loop)) {
      state->trips_left = 1;
      had[NIR_PEELED] = true;
   }

   if (state->trips_left) {
      enter_body(&u->r, loop, loop);
      return loop + 1;
   }
   if (grows)
      plan_copies(u, loop);
   return nir_rebuild_step(&u->r, loop);
}

static uint32_t
end_trip(unroller *u, uint32_t loop, uint32_t end)
{
   loop_state *state = state_of(u, loop);
   if (!state->trips_left) {
      if (++state->copy == state->copies || u->r.b->unreachable)
         return nir_rebuild_step(&u->r, end);
   } else if (u->r.b->unreachable) {
      return end + 1;
   } else if (--state->trips_left == 0) {
      return resume_as_loop(&u->r, loop, end);
   }
   enter_body(&u->r, loop, end);
   return loop + 1;
}

static uint32_t
size_of(const unroller *u, uint32_t position)
{
   const nir_instr *instr = nir_rebuild_old(&u->r, position);
   if (!u->r.uses[position] || instr->op <= NIR_OP_RESULT || instr->op == NIR_OP_PHI)
      return 0;
   return u->r.b->shader->options->lower_sizes[instr->op] & instr->bit_size ? EXPANDED_SIZE : 1;
}

/* The trips after the first, if the loop will be unrolled whatever the loops around it do. */
static uint32_t
further_trips(unroller *u, uint32_t loop)
{
   uint32_t entries = nir_count_trips(&u->r, loop, entries_allowed(u, loop)).entries;
   return MAX2(entries, 2) - 2;
}

/* Until its loop ends, a state's size is the total at its start. About half of an unrolled body
 * folds away.
 */
static void
measure(unroller *u)
{
   util_arena *scratch = &u->r.b->shader->job->scratch;
   uint32_t count = u->r.old.instrs.count;
   u->state_of = util_znew(scratch, uint32_t, count);
   util_vec_push(scratch, &u->states, (loop_state){0});

   for (uint32_t i = 0, size = 0, depth = 0; i < count; i++) {
      const nir_instr *instr = nir_rebuild_old(&u->r, i);
      if (instr->op == NIR_OP_LOOP) {
         u->state_of[i] = u->states.count;
         util_vec_push(scratch, &u->states, (loop_state){.size = size});
         depth++;
      } else if (instr->op == NIR_OP_END_LOOP) {
         uint32_t loop = instr->imm, body = size - state_of(u, loop)->size;
         state_of(u, loop)->size = body + 1;
         if (--depth && u->r.uses[loop] && may_grow(u, loop) && size < NIR_MAX_INSTRS)
            size += body * further_trips(u, loop) / 2;
      }
      size += size_of(u, i);
   }
}

void
nir_unroll_loops(nir_shader *shader)
{
   if (!shader->has_op[NIR_OP_LOOP])
      return;
   assert(!shader->has_regs);

   bool has_arrays = shader->has_op[NIR_OP_LOAD_VAR] || shader->has_op[NIR_OP_STORE_VAR];
   unroller u = {0};
   nir_rebuilder *r = &u.r;
   nir_rebuild_begin(r, shader, 0);
   u.walks_array = has_arrays ? nir_find_array_walks(&r->old, &shader->job->scratch) : NULL;
   measure(&u);

   for (uint32_t i = 1; i < r->old.instrs.count;) {
      const nir_instr *instr = nir_rebuild_old(r, i);
      if (instr->op == NIR_OP_LOOP && nir_rebuild_wants(r, i))
         i = begin_loop(&u, i);
      else if (instr->op == NIR_OP_END_LOOP)
         i = end_trip(&u, instr->imm, i);
      else if (instr->op == NIR_OP_BREAK && state_of(&u, i)->exit == i && state_of(&u, i)->copy)
         i++;
      else
         i = nir_rebuild_step(r, i);
   }
   nir_rebuild_end(r);
}
