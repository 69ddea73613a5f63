/* Emitting control flow. A construct that turns out to decide nothing has its markers turned into
 * nops when it ends, which makes its contents part of the enclosing scope.
 */
#include "compiler/nir/nir_builder_state.h"

/* The most that both arms of an `if` may cost together and still be run by every lane. */
#define FLATTEN_COST 8
/* The same for what lies between two breaks. */
#define MERGE_COST 3
#define MAX_TWIN_DISTANCE 4

static nir_scope *
innermost(nir_builder *b)
{
   return &util_vec_last(&b->state->scopes);
}

/* A scope without markers leaves what is known about registers as it is. */
static nir_scope *
push_scope(nir_builder *b, nir_scope_kind kind, bool has_markers)
{
   nir_builder_state *state = b->state;
   if (has_markers)
      nir_builder_flush_regs(b);
   nir_scope scope = {
      .kind = kind,
      .before = state->tally,
      .outermost_target = UINT32_MAX,
      .owner = has_markers ? state->scopes.count : innermost(b)->owner,
      .serial = ++state->serials,
      .reachable_on_entry = !b->unreachable,
   };
   util_vec_push(&b->shader->job->scratch, &state->scopes, scope);
   return innermost(b);
}

static nir_scope
pop_scope(nir_builder *b)
{
   nir_scope scope = util_vec_pop(&b->state->scopes);
   nir_scope *outer = innermost(b);
   outer->outermost_target = MIN2(outer->outermost_target, scope.outermost_target);
   return scope;
}

static uint32_t
append_marker(nir_builder *b, nir_op op, uint32_t link, const nir_value *args, unsigned count)
{
   nir_instr marker = {
      .op = (uint16_t)op, .flags = b->unreachable ? NIR_FLAG_UNREACHABLE : 0, .imm = link};
   uint32_t position = nir_builder_append(b, marker, args, b->unreachable ? 0 : count);
   b->state->last_mask_change = position;
   return position;
}

static void
erase(nir_builder *b, uint32_t position)
{
   nir_instr *instr = nir_builder_at(b, position);
   b->state->tally.instrs--;
   b->state->tally.cost -= nir_op_infos[instr->op].cost;
   *instr = (nir_instr){.op = NIR_OP_NOP};
}

/* Puts all values from `first` on out of scope, or back in. */
static void
set_out_of_scope(nir_builder *b, uint32_t first, bool out)
{
   nir_builder_state *state = b->state;
   uint32_t end = b->shader->code.instrs.count;
   while (state->out_of_scope.count <= end / 64)
      util_vec_push(&b->shader->job->scratch, &state->out_of_scope, 0);

   for (uint32_t word = first / 64; word <= end / 64; word++) {
      uint64_t bits = word == end / 64 ? util_mask(end % 64) : ~UINT64_C(0);
      if (word == first / 64)
         bits &= ~util_mask(first % 64);
      uint64_t *target = &state->out_of_scope.data[word];
      *target = out ? *target | bits : *target & ~bits;
   }
}

static nir_value *
mutable_srcs(nir_builder *b, uint32_t position)
{
   nir_instr *instr = nir_builder_at(b, position);
   return instr->num_srcs <= 3 ? instr->src : &b->shader->code.operands.data[instr->src[0].id];
}

static nir_value *
edge_args(nir_builder *b, uint32_t edge)
{
   return mutable_srcs(b, edge) + (nir_builder_at(b, edge)->op == NIR_OP_BREAK);
}

/* Keeps the arguments for which `results` has no value yet. */
static void
drop_settled_args(nir_builder *b, uint32_t edge, const nir_value *results, unsigned count)
{
   nir_value *srcs = mutable_srcs(b, edge);
   nir_value *args = edge_args(b, edge);
   nir_value *kept = args;
   for (unsigned i = 0; i < count; i++) {
      if (nir_is_none(results[i]))
         *kept++ = args[i];
   }

   nir_instr *instr = nir_builder_at(b, edge);
   instr->num_srcs = (uint16_t)(kept - srcs);
   if (instr->num_srcs <= 3) {
      for (unsigned i = 0; i < 3; i++)
         instr->src[i] = i < instr->num_srcs ? srcs[i] : NIR_NONE;
   }
}

/* The value that every edge brings as argument `index`, if it can be named after the merge. */
static nir_value
common_arg(nir_builder *b, const uint32_t *edges, unsigned num_edges, unsigned index)
{
   nir_value common = edge_args(b, edges[0])[index];
   for (unsigned i = 1; i < num_edges; i++) {
      nir_value arg = edge_args(b, edges[i])[index];
      if (nir_def(b, common)->op == NIR_OP_UNDEF)
         common = arg;
      else if (!nir_same(arg, common) && nir_def(b, arg)->op != NIR_OP_UNDEF)
         return NIR_NONE;
   }
   return nir_in_scope(b, common) ? common : NIR_NONE;
}

static nir_value
append_phi(nir_builder *b, unsigned bit_size, unsigned index)
{
   nir_instr phi = {
      .op = NIR_OP_PHI, .bit_size = (uint8_t)bit_size, .num_results = 1, .imm = index};
   return (nir_value){nir_builder_append(b, phi, NULL, 0)};
}

/* For a merge that no lane reaches. */
static void
give_undefs(nir_builder *b, const nir_value *args, unsigned count, nir_value *results)
{
   for (unsigned i = 0; i < count; i++)
      results[i] =
         args && !nir_is_none(args[i]) ? nir_undef(b, nir_bit_size(b, args[i])) : NIR_NONE;
}

static void
pass_through(nir_builder *b, const nir_value *args, unsigned count, nir_value *results)
{
   if (b->unreachable)
      give_undefs(b, args, count, results);
   else if (count)
      memmove(results, args, count * sizeof(*args));
}

/* How far before argument `index` lies one that is the same on every edge; 0 if none is near. */
static unsigned
distance_to_twin(nir_builder *b, const uint32_t *edges, unsigned num_edges, unsigned index)
{
   for (unsigned distance = 1; distance <= MIN2(index, MAX_TWIN_DISTANCE); distance++) {
      unsigned edge = 0;
      while (edge < num_edges && nir_same(edge_args(b, edges[edge])[index],
                                          edge_args(b, edges[edge])[index - distance]))
         edge++;
      if (edge == num_edges)
         return distance;
   }
   return 0;
}

/* Follows the marker just emitted with a phi for each argument on which the edges differ. */
static void
merge_edges(nir_builder *b, const uint32_t *edges, unsigned num_edges, unsigned count,
            nir_value *results)
{
   bool any_settled = false;
   for (unsigned i = 0; i < count; i++) {
      results[i] = b->verbatim ? NIR_NONE : common_arg(b, edges, num_edges, i);
      /* Until the phis exist, a twin's result is minus its distance. */
      if (!b->verbatim && nir_is_none(results[i]))
         results[i].id = 0 - distance_to_twin(b, edges, num_edges, i);
      any_settled |= !nir_is_none(results[i]);
   }
   for (unsigned i = 0; any_settled && i < num_edges; i++)
      drop_settled_args(b, edges[i], results, count);

   for (unsigned i = 0, phis = 0; i < count; i++) {
      if (nir_is_none(results[i])) {
         results[i] = append_phi(b, nir_bit_size(b, edge_args(b, edges[0])[phis]), phis);
         phis++;
      } else if (results[i].id > NIR_MAX_INSTRS) {
         results[i] = results[i + results[i].id];
      }
   }
   b->unreachable = false;
}

static bool
is_true(const nir_builder *b, nir_value condition)
{
   return nir_is_const(b, condition) && nir_const_value(b, condition);
}

/* An undefined condition counts as false. */
static bool
is_decided(const nir_builder *b, nir_value condition)
{
   return nir_is_const(b, condition) || nir_def(b, condition)->op == NIR_OP_UNDEF;
}

void
nir_begin_if(nir_builder *b, nir_value condition)
{
   if (b->unreachable || (!b->verbatim && is_decided(b, condition))) {
      push_scope(b, NIR_SCOPE_CONSTANT_IF, false)->condition = condition;
      b->unreachable |= !is_true(b, condition);
      return;
   }

   nir_scope *scope = push_scope(b, NIR_SCOPE_IF, true);
   scope->condition = condition;
   scope->marker = append_marker(b, NIR_OP_IF, 0, &condition, 1);
}

/* The first arm's only instruction, if it is `op` with a true condition. */
static uint32_t
lone_unconditional(nir_builder *b, const nir_scope *scope, nir_op op)
{
   uint32_t last = b->state->last_instr;
   bool alone = b->state->tally.instrs - scope->before.instrs == 2 && last > scope->marker;
   bool matches =
      alone && nir_builder_at(b, last)->op == op && is_true(b, mutable_srcs(b, last)[0]);
   return matches ? last : 0;
}

/* No lane leaves the first arm by its end, so the lanes of the second are all that go on. */
static void
end_if_early(nir_builder *b, nir_scope *scope)
{
   uint32_t lone_break = lone_unconditional(b, scope, NIR_OP_BREAK);
   if (lone_break) {
      mutable_srcs(b, lone_break)[0] = scope->condition;
      erase(b, scope->marker);
      b->unreachable = false;
   } else {
      set_out_of_scope(b, scope->marker, true);
      uint32_t else_marker = append_marker(b, NIR_OP_ELSE, 0, NULL, 0);
      b->unreachable = false;
      uint32_t end = append_marker(b, NIR_OP_END_IF, scope->marker, NULL, 0);
      nir_builder_at(b, scope->marker)->imm = else_marker;
      nir_builder_at(b, else_marker)->imm = end;
   }
   scope->kind = NIR_SCOPE_ENDED_IF;
   scope->owner = scope[-1].owner;
}

/* Turns `if c { demote true }` into `demote c`, in front of an `if` whose first arm is empty. */
static void
hoist_lone_kill(nir_builder *b, nir_scope *scope)
{
   uint32_t kill = lone_unconditional(b, scope, NIR_OP_DEMOTE);
   kill = kill ? kill : lone_unconditional(b, scope, NIR_OP_TERMINATE);
   if (!kill)
      return;

   nir_builder_at(b, kill)->src[0] = scope->condition;
   erase(b, scope->marker);
   scope->before = b->state->tally;
   scope->marker = append_marker(b, NIR_OP_IF, 0, &scope->condition, 1);
}

void
nir_begin_else(nir_builder *b, const nir_value *args, unsigned count)
{
   nir_scope *scope = innermost(b);
   assert(!scope->in_else && (scope->kind == NIR_SCOPE_IF || scope->kind == NIR_SCOPE_CONSTANT_IF));
   scope->in_else = true;
   scope->first_arm_ends = !b->unreachable;
   if (scope->first_arm_ends)
      scope->first_arm_args = util_memdup(&b->shader->job->scratch, args, count * sizeof(*args));

   if (scope->kind == NIR_SCOPE_CONSTANT_IF) {
      b->unreachable = !scope->reachable_on_entry || is_true(b, scope->condition);
      return;
   }

   nir_builder_flush_regs(b);
   scope->serial = ++b->state->serials;
   if (!b->verbatim && b->unreachable) {
      end_if_early(b, scope);
      return;
   }
   if (!b->verbatim)
      hoist_lone_kill(b, scope);

   set_out_of_scope(b, scope->marker, true);
   scope->else_marker = append_marker(b, NIR_OP_ELSE, 0, args, count);
   nir_builder_at(b, scope->marker)->imm = scope->else_marker;
   b->unreachable = false;
}

static bool
worth_flattening(const nir_builder *b, const nir_scope *scope)
{
   uint32_t markers = nir_op_infos[NIR_OP_IF].cost + nir_op_infos[NIR_OP_ELSE].cost;
   return !b->verbatim && !b->unreachable &&
          b->state->tally.cost - scope->before.cost - markers <= FLATTEN_COST;
}

static void
flatten(nir_builder *b, const nir_scope *scope, const nir_value *args, unsigned count,
        nir_value *results)
{
   b->shader->had[NIR_FLATTENED] = true;
   erase(b, scope->marker);
   erase(b, scope->else_marker);
   set_out_of_scope(b, scope->marker, false);
   for (unsigned i = 0; i < count; i++)
      results[i] = nir_select(b, scope->condition, scope->first_arm_args[i], args[i]);
}

void
nir_end_if(nir_builder *b, const nir_value *args, unsigned count, nir_value *results)
{
   if (!innermost(b)->in_else)
      nir_begin_else(b, NULL, 0);
   if (innermost(b)->kind == NIR_SCOPE_IF)
      nir_builder_flush_regs(b);
   nir_scope scope = pop_scope(b);

   if (scope.kind != NIR_SCOPE_IF) {
      bool took_first = scope.kind == NIR_SCOPE_CONSTANT_IF && scope.first_arm_ends;
      b->unreachable &= !took_first;
      pass_through(b, took_first ? scope.first_arm_args : args, count, results);
      return;
   }
   if (worth_flattening(b, &scope)) {
      flatten(b, &scope, args, count, results);
      return;
   }

   set_out_of_scope(b, scope.else_marker, true);
   uint32_t end = append_marker(b, NIR_OP_END_IF, scope.marker, args, count);
   nir_builder_at(b, scope.else_marker)->imm = end;

   uint32_t edges[2];
   unsigned num_edges = 0;
   if (scope.first_arm_ends)
      edges[num_edges++] = scope.else_marker;
   if (!b->unreachable)
      edges[num_edges++] = end;
   if (num_edges)
      merge_edges(b, edges, num_edges, count, results);
   else
      give_undefs(b, args, count, results);
}

nir_block
nir_begin_block(nir_builder *b)
{
   nir_scope *scope = push_scope(b, NIR_SCOPE_BLOCK, !b->unreachable);
   if (!b->unreachable)
      scope->marker = append_marker(b, NIR_OP_BLOCK, 0, NULL, 0);
   return (nir_block){b->state->scopes.count - 1};
}

/* Takes back the last break to the block if nothing has happened since but a little arithmetic,
 * and returns its condition; or else NIR_NONE. This waits until loops have been unrolled, since a
 * joined condition hides a trip count.
 */
static nir_value
take_back_break(nir_builder *b, nir_scope *target, const nir_value *args, unsigned count)
{
   nir_builder_state *state = b->state;
   if (!b->shader->lowers_alu || !b->shader->options->merges_breaks || !target->last_break)
      return NIR_NONE;

   nir_break_link last = state->breaks.data[target->last_break - 1];
   if (last.position != state->last_mask_change || state->tally.cost - last.cost > MERGE_COST ||
       (count && memcmp(edge_args(b, last.position), args, count * sizeof(*args)) != 0))
      return NIR_NONE;

   nir_value condition = mutable_srcs(b, last.position)[0];
   erase(b, last.position);
   target->last_break = last.previous;
   b->shader->had[NIR_BREAKS_MERGED] = true;
   return condition;
}

void
nir_break_if(nir_builder *b, nir_block block, nir_value condition, const nir_value *args,
             unsigned count)
{
   if (b->unreachable || (!b->verbatim && is_decided(b, condition) && !is_true(b, condition)))
      return;
   nir_builder_flush_regs(b);

   nir_builder_state *state = b->state;
   util_arena *scratch = &b->shader->job->scratch;
   nir_scope *target = &state->scopes.data[block.depth];
   assert(target->kind == NIR_SCOPE_BLOCK);

   nir_value earlier = take_back_break(b, target, args, count);
   if (!nir_is_none(earlier))
      condition = nir_ior(b, earlier, condition);

   nir_value *srcs = util_new(scratch, nir_value, count + 1);
   srcs[0] = condition;
   for (unsigned i = 0; i < count; i++)
      srcs[i + 1] = args[i];
   uint32_t position = append_marker(b, NIR_OP_BREAK, target->marker, srcs, count + 1);

   util_vec_push(scratch, &state->breaks,
                 (nir_break_link){position, target->last_break, state->tally.cost});
   target->last_break = state->breaks.count;
   innermost(b)->outermost_target = MIN2(innermost(b)->outermost_target, block.depth);
   b->unreachable = is_true(b, condition);
}

/* A break that comes last in its own block goes where its lanes would go anyway. Removes it, and
 * returns the arguments that the lanes now fall out with.
 */
static const nir_value *
drop_final_break(nir_builder *b, nir_scope *scope, const nir_value *args, unsigned count)
{
   nir_builder_state *state = b->state;
   if (!scope->last_break ||
       state->breaks.data[scope->last_break - 1].position != state->last_instr)
      return args;

   uint32_t position = state->last_instr;
   nir_value condition = mutable_srcs(b, position)[0];
   nir_value *merged =
      util_memdup(&b->shader->job->scratch, edge_args(b, position), count * sizeof(*args));
   bool some_lanes_stay = !b->unreachable;
   erase(b, position);
   scope->last_break = state->breaks.data[scope->last_break - 1].previous;
   b->unreachable = false;

   for (unsigned i = 0; some_lanes_stay && i < count; i++)
      merged[i] = nir_select(b, condition, merged[i], args[i]);
   return merged;
}

static uint32_t *
list_edges(nir_builder *b, const nir_scope *scope, uint32_t end, unsigned *num_edges)
{
   UTIL_VEC(uint32_t) edges = {0};
   util_arena *scratch = &b->shader->job->scratch;
   if (!b->unreachable)
      util_vec_push(scratch, &edges, end);
   for (uint32_t link = scope->last_break; link; link = b->state->breaks.data[link - 1].previous)
      util_vec_push(scratch, &edges, b->state->breaks.data[link - 1].position);
   *num_edges = edges.count;
   return edges.data;
}

void
nir_end_block(nir_builder *b, const nir_value *args, unsigned count, nir_value *results)
{
   nir_builder_flush_regs(b);
   nir_scope scope = pop_scope(b);
   assert(scope.kind == NIR_SCOPE_BLOCK);
   if (!b->verbatim)
      args = drop_final_break(b, &scope, args, count);

   if (!scope.marker || (!scope.last_break && !b->verbatim)) {
      if (scope.marker)
         erase(b, scope.marker);
      pass_through(b, args, count, results);
      return;
   }

   set_out_of_scope(b, scope.marker, true);
   uint32_t end = append_marker(b, NIR_OP_END_BLOCK, scope.marker, args, count);
   nir_instr *begin = nir_builder_at(b, scope.marker);
   begin->imm = end;
   if (b->state->last_effect > scope.marker || scope.outermost_target < b->state->scopes.count)
      begin->flags |= NIR_FLAG_HAS_EFFECTS;

   unsigned num_edges;
   const uint32_t *edges = list_edges(b, &scope, end, &num_edges);
   if (num_edges)
      merge_edges(b, edges, num_edges, count, results);
   else
      give_undefs(b, args, count, results);
}

void
nir_begin_loop(nir_builder *b, const nir_value *args, unsigned count, nir_value *phis)
{
   nir_scope *scope = push_scope(b, NIR_SCOPE_LOOP, !b->unreachable);
   if (b->unreachable) {
      give_undefs(b, args, count, phis);
      return;
   }

   scope->marker = append_marker(b, NIR_OP_LOOP, 0, args, count);
   for (unsigned i = 0; i < count; i++)
      phis[i] = append_phi(b, nir_bit_size(b, args[i]), i);

   /* What the body will store is not known yet. */
   b->state->loops_begun++;
   for (unsigned space = 0; space < NIR_SPACE_COUNT; space++)
      b->state->last_write[space] = scope->marker;
}

void
nir_set_loop_hint(nir_builder *b, nir_loop_hint hint)
{
   assert(innermost(b)->kind == NIR_SCOPE_LOOP);
   if (innermost(b)->marker)
      nir_builder_at(b, innermost(b)->marker)->aux = (uint8_t)hint;
}

void
nir_end_loop(nir_builder *b, const nir_value *args, unsigned count)
{
   nir_builder_flush_regs(b);
   nir_scope scope = pop_scope(b);
   assert(scope.kind == NIR_SCOPE_LOOP);
   if (!scope.marker)
      return;

   if (!b->verbatim && b->unreachable && !nir_builder_at(b, scope.marker)->num_srcs) {
      erase(b, scope.marker);
      return;
   }

   set_out_of_scope(b, scope.marker, true);
   uint32_t end = append_marker(b, NIR_OP_END_LOOP, scope.marker, args, count);
   nir_builder_at(b, scope.marker)->imm = end;
   b->unreachable = true;
}

bool
nir_in_control_flow(const nir_builder *b)
{
   return b->state->scopes.count > 1;
}
