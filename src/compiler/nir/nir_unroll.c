/* Unrolls loops whose trip count is known.
 *
 * The count comes from running the loop's exit conditions on constants. That happens during the
 * rebuild, so an inner loop sees the constants that unrolling an outer one has made. The body is
 * then emitted again and again until the builder folds an exit and finds the rest unreachable.
 */
#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_rebuild.h"

#define MAX_TRIPS 32
#define MAX_SIZE 832 /* instructions, after unrolling */
/* For a loop that asks for it, or that walks a private array which could then live in registers. */
#define MAX_WANTED_TRIPS 512
#define MAX_WANTED_SIZE 32768
/* Unrolling stops once it has grown the shader by this much. */
#define MAX_GROWTH 131072

#define MAX_EXITS 4
#define MAX_SLICE 48
#define MAX_SLICE_DEPTH 8

/* The instructions that the exits depend on, each after its sources. */
typedef struct slice_node {
   uint32_t position;
   uint8_t srcs[3]; /* for a phi, srcs[0] is what the back edge brings */
   bool is_phi, is_alu;
   uint64_t value, next;
} slice_node;

typedef struct slice {
   nir_rebuilder *r;
   uint32_t loop, end;
   slice_node nodes[MAX_SLICE];
   unsigned count;
} slice;

typedef struct unroller {
   nir_rebuilder r;
   uint32_t *size_before;    /* live instructions before each position */
   uint32_t *indexed_before; /* the same for array accesses with a variable index */
   uint32_t *trips_left;     /* for each loop marker; 0 if it is not being unrolled */
} unroller;

static int
add_node(slice *s, slice_node node)
{
   if (s->count == MAX_SLICE)
      return -1;
   s->nodes[s->count] = node;
   return (int)s->count++;
}

/* For a value from before the loop, or a constant. */
static int
add_known(slice *s, slice_node node, nir_value old)
{
   nir_value mapped = nir_rebuild_map(s->r, old);
   if (!nir_is_const(s->r->b, mapped))
      return -1;
   node.value = nir_const_value(s->r->b, mapped);
   return add_node(s, node);
}

/* Returns the node of a value, or -1 if it cannot be computed from constants. */
static int
add_to_slice(slice *s, nir_value value, unsigned depth)
{
   for (unsigned i = 0; i < s->count; i++) {
      if (s->nodes[i].position == value.id)
         return (int)i;
   }

   const nir_instr *instr = nir_rebuild_old(s->r, value.id);
   slice_node node = {.position = value.id};
   if (value.id < s->loop || instr->op == NIR_OP_CONST)
      return add_known(s, node, value);
   if (instr->op == NIR_OP_PHI && nir_phi_marker(instr, value.id) == s->loop) {
      node.is_phi = true;
      return add_known(s, node,
                       nir_code_srcs(&s->r->old, nir_rebuild_old(s->r, s->loop))[instr->imm]);
   }
   if (!nir_op_has(instr->op, NIR_PROP_ALU) || depth == MAX_SLICE_DEPTH)
      return -1;

   node.is_alu = true;
   for (unsigned i = 0; i < instr->num_srcs; i++) {
      int src = add_to_slice(s, instr->src[i], depth + 1);
      if (src < 0)
         return -1;
      node.srcs[i] = (uint8_t)src;
   }
   return add_node(s, node);
}

/* Adds a condition and all that feeds it around the back edge, or else nothing. */
static int
add_exit(slice *s, nir_value condition)
{
   unsigned first = s->count;
   const nir_value *next = nir_code_srcs(&s->r->old, nir_rebuild_old(s->r, s->end));
   int exit = add_to_slice(s, condition, 0);
   for (unsigned i = first; exit >= 0 && i < s->count; i++) {
      if (!s->nodes[i].is_phi)
         continue;
      int src = add_to_slice(s, next[s->nodes[i].position - s->loop - 1], 0);
      s->nodes[i].srcs[0] = (uint8_t)src;
      exit = src < 0 ? -1 : exit;
   }
   if (exit < 0)
      s->count = first;
   return exit;
}

/* The condition under which the instruction, at the top level of the loop, surely leaves it. */
static nir_value
exit_condition(const slice *s, const nir_instr *instr)
{
   if (instr->op == NIR_OP_BREAK)
      return nir_code_srcs(&s->r->old, instr)[0];
   bool first_arm_leaves =
      instr->op == NIR_OP_IF && (nir_rebuild_old(s->r, instr->imm)->flags & NIR_FLAG_UNREACHABLE);
   return first_arm_leaves ? instr->src[0] : NIR_NONE;
}

static unsigned
find_exits(slice *s, int exits[MAX_EXITS])
{
   const nir_instr *instrs = s->r->old.instrs.data;
   unsigned count = 0;
   for (uint32_t i = s->loop + 1; i < s->end && count < MAX_EXITS; i++) {
      nir_value condition = s->r->uses[i] ? exit_condition(s, &instrs[i]) : NIR_NONE;
      if (!nir_is_none(condition) && (exits[count] = add_exit(s, condition)) >= 0)
         count++;
      if (instrs[i].op == NIR_OP_IF || instrs[i].op == NIR_OP_BLOCK || instrs[i].op == NIR_OP_LOOP)
         i = nir_construct_end(instrs, i);
   }
   return count;
}

static void
evaluate(slice *s)
{
   for (unsigned i = 0; i < s->count; i++) {
      slice_node *node = &s->nodes[i];
      if (!node->is_alu)
         continue;
      const nir_instr *instr = nir_rebuild_old(s->r, node->position);
      uint64_t srcs[3] = {0};
      for (unsigned k = 0; k < instr->num_srcs; k++)
         srcs[k] = s->nodes[node->srcs[k]].value;
      node->value = nir_eval(instr->op, instr->bit_size,
                             nir_rebuild_old(s->r, instr->src[0].id)->bit_size, srcs);
   }
}

static void
take_back_edge(slice *s)
{
   for (unsigned i = 0; i < s->count; i++)
      s->nodes[i].next = s->nodes[s->nodes[i].is_phi ? s->nodes[i].srcs[0] : i].value;
   for (unsigned i = 0; i < s->count; i++)
      s->nodes[i].value = s->nodes[i].next;
}

/* How often the body is entered, or 0 if that is unknown or above `limit`. */
static uint32_t
count_entries(nir_rebuilder *r, uint32_t loop, uint32_t limit)
{
   slice s = {.r = r, .loop = loop, .end = nir_rebuild_old(r, loop)->imm};
   if (nir_rebuild_old(r, s.end)->flags & NIR_FLAG_UNREACHABLE)
      return 1;

   int exits[MAX_EXITS];
   unsigned num_exits = find_exits(&s, exits);
   for (uint32_t entries = 1; num_exits && entries <= limit; entries++) {
      evaluate(&s);
      for (unsigned i = 0; i < num_exits; i++) {
         if (s.nodes[exits[i]].value)
            return entries;
      }
      take_back_edge(&s);
   }
   return 0;
}

static uint32_t
entries_allowed(const unroller *u, uint32_t loop)
{
   const nir_instr *marker = nir_rebuild_old(&u->r, loop);
   if (marker->aux == NIR_LOOP_DONT_UNROLL ||
       u->r.b->shader->code.instrs.count > u->r.old.instrs.count + MAX_GROWTH)
      return 1;

   uint32_t size = u->size_before[marker->imm] - u->size_before[loop] + 1;
   uint32_t trips = MIN2(MAX_TRIPS, MAX_SIZE / size);
   if (marker->aux == NIR_LOOP_UNROLL)
      trips = MIN2(MAX_WANTED_TRIPS, MAX_WANTED_SIZE / size);
   else if (u->indexed_before[marker->imm] > u->indexed_before[loop])
      trips = MIN2(MAX_TRIPS, MAX_WANTED_SIZE / 8 / size);
   /* The last entry usually only finds that it is done. */
   return MAX2(trips, 1) + 1;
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

/* The builder did not fold the exit that the count relied on, so the rest stays a loop. */
static uint32_t
resume_as_loop(nir_rebuilder *r, uint32_t loop, uint32_t end)
{
   nir_rebuild_edge(r, end, loop);
   nir_begin_loop(r->b, r->args.data, r->args.count, r->args.data);
   nir_rebuild_merge(r, loop);
   return loop + 1;
}

static uint32_t
end_iteration(unroller *u, uint32_t loop, uint32_t end)
{
   if (u->r.b->unreachable) {
      u->trips_left[loop] = 0;
      return end + 1;
   }
   if (--u->trips_left[loop] == 0)
      return resume_as_loop(&u->r, loop, end);
   enter_body(&u->r, loop, end);
   return loop + 1;
}

static void
measure(unroller *u)
{
   util_arena *scratch = &u->r.b->shader->job->scratch;
   uint32_t count = u->r.old.instrs.count;
   u->size_before = util_new(scratch, uint32_t, count);
   u->indexed_before = util_new(scratch, uint32_t, count);
   u->trips_left = util_znew(scratch, uint32_t, count);

   for (uint32_t i = 0, size = 0, indexed = 0; i < count; i++) {
      const nir_instr *instr = nir_rebuild_old(&u->r, i);
      u->size_before[i] = size;
      u->indexed_before[i] = indexed;
      size += u->r.uses[i] && instr->op > NIR_OP_RESULT && instr->op != NIR_OP_PHI;
      if (instr->op == NIR_OP_LOAD_VAR || instr->op == NIR_OP_STORE_VAR)
         indexed += nir_rebuild_old(&u->r, instr->src[0].id)->op != NIR_OP_CONST;
   }
}

bool
nir_unroll_loops(nir_shader *shader)
{
   if (!shader->has_op[NIR_OP_LOOP])
      return false;
   assert(!shader->has_regs);

   unroller u;
   nir_rebuilder *r = &u.r;
   nir_rebuild_begin(r, shader, 0);
   measure(&u);

   bool progress = false;
   for (uint32_t i = 1; i < r->old.instrs.count;) {
      const nir_instr *instr = nir_rebuild_old(r, i);
      if (instr->op == NIR_OP_LOOP && nir_rebuild_wants(r, i) &&
          (u.trips_left[i] = count_entries(r, i, entries_allowed(&u, i)))) {
         enter_body(r, i, i);
         progress = true;
         i++;
      } else if (instr->op == NIR_OP_END_LOOP && u.trips_left[instr->imm]) {
         i = end_iteration(&u, instr->imm, i);
      } else {
         i = nir_rebuild_step(r, i);
      }
   }
   nir_rebuild_end(r);
   return progress;
}
