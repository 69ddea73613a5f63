/* Random statements, functions and whole programs. */
#include "generator/gen_build.h"

#define MAX_NESTING 5
#define MAX_REPEATS 40 /* how often one statement may run */

/* Where a statement stands. */
typedef struct context {
   uint32_t function;
   unsigned nesting, repeats;
   int *budget; /* statements left for this function, counting those of its callees */
   /* The whole workgroup is here together, so barriers and uniform variables are allowed. */
   bool converged;
   /* Where jumps may go. Divergent ones must not leave code that is converged. */
   const gen_node *loop, *breakable;
   bool loop_is_converged;
   const int *function_sizes;
} context;

static gen_request
any_request(generator *g, bool uniform)
{
   return (gen_request){(int)GEN_PICK(g, 0, 1, 1, 2, 2, 3), uniform};
}

static gen_node *
any_expression(generator *g, gen_type type, bool uniform)
{
   return gen_expression(g, type, any_request(g, uniform));
}

static gen_variable *
add_temporary(generator *g, gen_type type)
{
   return gen_add_variable(g, (gen_variable){.type = type, .storage = SpvStorageClassFunction});
}

static bool
may_assign(const gen_variable *variable, context c)
{
   return !variable->read_only && (c.converged || !variable->uniform);
}

/* Each function has a word that it may always assign. */
static gen_node *
assignable_place(generator *g, context c, bool only_words)
{
   for (;;) {
      gen_type type = g->variables.data[gen_below(g, g->variables.count)]->type;
      type = only_words ? GEN_WORD : gen_chance(g, 25) ? gen_vector(type, 1) : type;
      gen_node *place = gen_find_place(g, type, (gen_request){2, false});
      /* An index that is not uniform would make the array differ between invocations. */
      if (may_assign(place->variable, c) &&
          !(place->variable->uniform && (only_words || place->operands.count)))
         return place;
   }
}

/* Mostly keeps the old value in the new one, so that a wrong result is not overwritten. */
static gen_node *
update(generator *g, gen_node *place, gen_node *value)
{
   gen_type type = place->type;
   if (type.base == GEN_UINT && gen_chance(g, 70))
      value = GEN_APPLY(g, GEN_PICK(g, SpvOpIAdd, SpvOpISub, SpvOpBitwiseXor), type,
                        gen_load(g, place), value);
   else if (type.base == GEN_BOOL && gen_chance(g, 50))
      value = GEN_APPLY(g, SpvOpLogicalNotEqual, type, gen_load(g, place), value);
   return gen_store(g, place, value);
}

static gen_node *
assignment(generator *g, context c)
{
   gen_node *place = assignable_place(g, c, false);
   bool uniform = place->variable->uniform || gen_chance(g, 10);
   return update(g, place, any_expression(g, place->type, uniform));
}

/* In a loop this makes a cycle of phis. */
static gen_node *
swap(generator *g, context c)
{
   gen_node *first = assignable_place(g, c, false);
   gen_node *second = gen_find_place(g, first->type, (gen_request){-1, first->variable->uniform});
   if (!may_assign(second->variable, c) || second->variable->uniform != first->variable->uniform)
      return gen_store(g, first, gen_load(g, second));

   gen_node *held = gen_pointer(g, add_temporary(g, first->type), NULL);
   return GEN_SEQUENCE(g, gen_store(g, held, gen_load(g, first)),
                       gen_store(g, first, gen_load(g, second)),
                       gen_store(g, second, gen_load(g, held)));
}

static gen_node *
own_memory(generator *g, gen_type type, gen_request request)
{
   if (g->own_shared && gen_same_type(g->own_shared->type, type) && gen_chance(g, 50))
      return gen_own_pointer(g, g->own_shared, gen_index(g, 2, request));
   gen_node *index = gen_index(g, GEN_SLOT_WORK_BYTES / gen_stride(type), request);
   return gen_own_pointer(g, gen_view(g, GEN_BINDING_OUTPUT, type), index);
}

static gen_node *
memory_store(generator *g)
{
   gen_type type =
      gen_integer_type(g, gen_chance(g, 20 + g->vector_rate) ? 2 + gen_below(g, 3) : 1);
   if (g->own_shared && gen_chance(g, 40))
      type = g->own_shared->type;
   gen_node *pointer = own_memory(g, type, any_request(g, false));
   return gen_store(g, pointer, any_expression(g, type, false));
}

/* Copies between neighbouring elements, for the memory vectoriser. The two runs may overlap. */
static gen_node *
memory_run(generator *g)
{
   gen_type type = gen_integer_type(g, 1);
   uint32_t room = GEN_SLOT_WORK_BYTES / gen_stride(type), length = 2 + gen_below(g, 4);
   const gen_variable *output = gen_view(g, GEN_BINDING_OUTPUT, type);
   gen_node *from = gen_index(g, room - length + 1, any_request(g, false));
   gen_node *to = gen_index(g, room - length + 1, (gen_request){-1});
   bool reads_input = gen_chance(g, 60);

   gen_node *block = GEN_SEQUENCE(g, NULL);
   for (uint32_t i = 0; i < length; i++) {
      gen_node *index = gen_guard(g, SpvOpIAdd, from, i);
      gen_node *source = reads_input ? gen_pointer(g, gen_view(g, GEN_BINDING_INPUT, type), index)
                                     : gen_own_pointer(g, output, index);
      gen_node *target = gen_own_pointer(g, output, gen_guard(g, SpvOpIAdd, to, i));
      gen_append(g, block, gen_store(g, target, gen_load(g, source)));
   }
   return block;
}

static const SpvOp commutative_atomics[] = {
   SpvOpAtomicIAdd, SpvOpAtomicSMin, SpvOpAtomicUMin, SpvOpAtomicSMax,
   SpvOpAtomicUMax, SpvOpAtomicAnd,  SpvOpAtomicOr,   SpvOpAtomicXor,
};

static gen_node *
atomic(generator *g, SpvOp op, gen_node *pointer, gen_node *value)
{
   bool is_shared = pointer->variable->storage == SpvStorageClassWorkgroup;
   gen_node *scope = gen_fixed(g, is_shared ? SpvScopeWorkgroup : SpvScopeDevice);
   gen_node *relaxed = gen_fixed(g, SpvMemorySemanticsMaskNone);
   if (op != SpvOpAtomicCompareExchange)
      return GEN_APPLY(g, op, GEN_WORD, pointer, scope, relaxed, value);
   gen_node *expected =
      gen_chance(g, 50) ? gen_load(g, pointer) : any_expression(g, GEN_WORD, false);
   return GEN_APPLY(g, op, GEN_WORD, pointer, scope, relaxed, relaxed, value, expected);
}

/* Where invocations contend, a word has one operation and nobody reads the result. */
static gen_node *
atomic_statement(generator *g, context c)
{
   uint32_t which = gen_below(g, ARRAY_SIZE(commutative_atomics));
   gen_node *value = any_expression(g, GEN_WORD, false);
   if (gen_chance(g, 50)) {
      gen_node *index =
         gen_guard(g, SpvOpIAdd, gen_index(g, 4, any_request(g, false)), which * UINT64_C(4));
      gen_node *counter = gen_pointer(g, gen_view(g, GEN_BINDING_COUNTERS, GEN_WORD), index);
      return atomic(g, commutative_atomics[which], counter, value);
   }

   SpvOp op = GEN_PICK(g, SpvOpAtomicExchange, SpvOpAtomicCompareExchange, SpvOpAtomicISub,
                       commutative_atomics[which], commutative_atomics[which]);
   gen_node *old = atomic(g, op, own_memory(g, GEN_WORD, any_request(g, false)), value);
   return update(g, assignable_place(g, c, true), old);
}

static gen_node *
barrier(generator *g, SpvMemorySemanticsMask memory)
{
   uint32_t semantics = SpvMemorySemanticsAcquireReleaseMask | memory;
   return gen_pin(GEN_APPLY(g, SpvOpControlBarrier, GEN_NOTHING, gen_fixed(g, SpvScopeWorkgroup),
                            gen_fixed(g, SpvScopeWorkgroup), gen_fixed(g, semantics)));
}

/* Any expression may read the exchange array, so operands are worked out before the barrier. */
static gen_node *
hold(generator *g, gen_node *block, gen_node *value)
{
   gen_node *held = gen_pointer(g, add_temporary(g, value->type), NULL);
   gen_append(g, block, gen_store(g, held, value));
   return gen_pin(gen_load(g, held));
}

static gen_node *
exchange(generator *g, const gen_variable *array, bool may_use_atomics)
{
   gen_node *block = GEN_SEQUENCE(g, NULL), *write;
   gen_node *value = hold(g, block, any_expression(g, array->type, false));
   if (may_use_atomics && gen_same_type(array->type, GEN_WORD) && gen_chance(g, 50)) {
      gen_node *index = hold(g, block, gen_index(g, array->length, any_request(g, false)));
      SpvOp op = commutative_atomics[gen_below(g, ARRAY_SIZE(commutative_atomics))];
      write = atomic(g, op, gen_pointer(g, array, index), value);
   } else {
      write = gen_store(g, gen_own_pointer(g, array, gen_fixed(g, 0)), value);
   }
   gen_append(g, block, barrier(g, SpvMemorySemanticsWorkgroupMemoryMask));
   gen_append(g, block, gen_pin(write));
   gen_append(g, block, barrier(g, SpvMemorySemanticsWorkgroupMemoryMask));
   return block;
}

/* Between two barriers nobody writes, so an invocation may read another's slot. */
static gen_node *
visit_neighbour(generator *g, context c)
{
   uint32_t size = gen_volume(g->program->workgroup_size);
   gen_node *self = gen_builtin(g, SpvBuiltInLocalInvocationIndex, 0);
   gen_node *other =
      gen_guard(g, SpvOpUMod, gen_guard(g, SpvOpIAdd, self, gen_below(g, size)), size);
   gen_node *word = gen_fixed(g, gen_below(g, GEN_SLOT_WORK_BYTES / 4));
   gen_node *theirs =
      gen_invocation_pointer(g, gen_view(g, GEN_BINDING_OUTPUT, GEN_WORD), other, word);
   gen_node *read = update(g, assignable_place(g, c, true), gen_load(g, theirs));
   return GEN_SEQUENCE(g, barrier(g, SpvMemorySemanticsUniformMemoryMask), read,
                       barrier(g, SpvMemorySemanticsUniformMemoryMask));
}

static gen_node *
call(generator *g, context c)
{
   uint32_t callee = gen_below(g, c.function);
   *c.budget -= c.function_sizes[callee];
   gen_node *shared_word = assignable_place(g, c, true);
   gen_node *argument = gen_pointer(g, add_temporary(g, GEN_WORD), NULL);
   gen_node *node = GEN_NODE(g, GEN_CALL, GEN_WORD, callee, argument);
   for (unsigned i = 1; i < GEN_PARAMETERS; i++)
      gen_append(g, node, any_expression(g, GEN_WORD, gen_chance(g, 30)));

   gen_node *use = update(g, assignable_place(g, c, true), node);
   return GEN_SEQUENCE(g, gen_store(g, argument, gen_load(g, shared_word)), use,
                       update(g, shared_word, gen_load(g, argument)));
}

/* NULL if no jump is allowed here. */
static gen_node *
jump(generator *g, context c)
{
   bool in_main = c.function + 1 == g->program->num_functions;
   if (!in_main && gen_chance(g, c.loop ? 30 : 100))
      return GEN_NODE(g, GEN_RETURN, GEN_NOTHING, 0, any_expression(g, GEN_WORD, false));
   /* Returning loses the variables' last values, so it is rare. */
   if (in_main && c.nesting > 1 && !g->exchange && !g->program->is_coherent &&
       !c.loop_is_converged && gen_chance(g, 6))
      return GEN_NODE(g, GEN_RETURN, GEN_NOTHING, 0, NULL);

   bool may_leave_loop = c.loop && (c.converged || !c.loop_is_converged);
   bool leaves_switch = c.breakable != c.loop && (!may_leave_loop || gen_chance(g, 50));
   if (!may_leave_loop && !leaves_switch)
      return NULL;
   gen_kind kind = leaves_switch || gen_chance(g, 55) ? GEN_BREAK : GEN_CONTINUE;
   gen_node *node = GEN_NODE(g, kind, GEN_NOTHING, 0, NULL);
   node->target = leaves_switch ? c.breakable : c.loop;
   return node;
}

static gen_node *statement(generator *g, context c);

static gen_node *
block_of(generator *g, context c, unsigned count, unsigned jump_rate)
{
   c.nesting++;
   gen_node *block = GEN_SEQUENCE(g, NULL);
   for (unsigned i = 0; i < count && (i == 0 || *c.budget > 0); i++)
      gen_append(g, block, statement(g, c));
   gen_node *last = gen_chance(g, jump_rate) ? jump(g, c) : NULL;
   if (last)
      gen_append(g, block, last);
   return block;
}

static gen_node *
if_statement(generator *g, context c)
{
   bool uniform = gen_chance(g, c.loop_is_converged ? 60 : 35);
   gen_node *condition = any_expression(g, GEN_BOOLEAN, uniform);
   c.converged &= uniform;
   unsigned count = gen_below(g, 4);
   gen_node *then = block_of(g, c, count, count ? 30 : 100);
   count = GEN_PICK(g, 0, 0, 0, 1, 2, 3);
   gen_node *otherwise = block_of(g, c, count, count ? 15 : 3);
   return GEN_NODE(g, GEN_IF, GEN_NOTHING, 0, condition, then, otherwise);
}

/* Returns the test. The counter takes at most `trips` steps, up or down. */
static gen_node *
count_trips(generator *g, gen_node *counter, uint32_t trips, bool uniform, gen_node *before,
            gen_node *step)
{
   gen_node *limit = gen_index(g, trips + 1, (gen_request){1, uniform});
   if (limit->kind == GEN_CONSTANT)
      limit->value = trips;
   bool down = gen_chance(g, 25);
   uint32_t stride = GEN_PICK(g, 1, 1, 1, 3);
   limit = gen_guard(g, SpvOpIMul, limit, stride);

   gen_node *count = gen_pin(gen_load(g, counter)), *zero = gen_fixed(g, 0);
   gen_node *next = gen_guard(g, down ? SpvOpISub : SpvOpIAdd, count, stride);
   gen_append(g, before, gen_pin(gen_store(g, counter, down ? limit : zero)));
   gen_append(g, step, gen_pin(gen_store(g, counter, next)));
   if (down)
      return gen_pin(GEN_APPLY(g, SpvOpSGreaterThan, GEN_BOOLEAN, count, zero));
   return gen_pin(
      GEN_APPLY(g, GEN_PICK(g, SpvOpULessThan, SpvOpSLessThan), GEN_BOOLEAN, count, limit));
}

static gen_node *
loop_statement(generator *g, context c)
{
   bool uniform = gen_chance(g, 55);
   uint32_t trips = MIN2(GEN_PICK(g, 2, 3, 3, 4, 7), MAX_REPEATS / c.repeats);
   c.repeats *= trips;
   c.converged &= uniform && gen_chance(g, 60);
   c.loop_is_converged = c.converged;

   /* The counter stays visible afterwards: uniform in a divergent loop, it then differs. */
   gen_variable *counter = add_temporary(g, GEN_WORD);
   counter->read_only = true;
   counter->uniform = c.converged;
   gen_node *block = GEN_SEQUENCE(g, NULL), *step = gen_pin(GEN_SEQUENCE(g, NULL));
   gen_node *test = count_trips(g, gen_pointer(g, counter, NULL), trips, uniform, block, step);
   util_vec_push(g->arena, &g->variables, counter);
   if (gen_chance(g, 15)) {
      gen_node *also = any_expression(g, GEN_BOOLEAN, uniform);
      test = gen_pin(GEN_APPLY(g, SpvOpLogicalAnd, GEN_BOOLEAN, test, also));
   }
   if (gen_chance(g, 20))
      gen_append(g, step, assignment(g, c));

   gen_node *loop = GEN_NODE(g, GEN_LOOP, GEN_NOTHING, gen_below(g, GEN_LOOP_FORM_COUNT), test);
   loop->loop_control =
      GEN_PICK(g, 0, 0, 0, SpvLoopControlDontUnrollMask, SpvLoopControlUnrollMask);
   c.loop = c.breakable = loop;
   gen_append(g, loop, block_of(g, c, 1 + gen_below(g, 6), 5));
   gen_append(g, loop, step);
   gen_append(g, block, loop);
   if (gen_chance(g, 40))
      gen_append(
         g, block,
         update(g, assignable_place(g, c, true), gen_load(g, gen_pointer(g, counter, NULL))));
   return block;
}

/* Small enough to be peeled or unrolled in part, and too long to be unrolled whole. */
static gen_node *
tight_loop(generator *g, context c)
{
   gen_variable *counter = add_temporary(g, GEN_WORD), *first = add_temporary(g, GEN_BOOLEAN);
   gen_node *count = gen_pointer(g, counter, NULL), *flag = gen_pointer(g, first, NULL);
   gen_node *block = GEN_SEQUENCE(g, NULL), *step = gen_pin(GEN_SEQUENCE(g, NULL));
   uint32_t trips = GEN_PICK(g, 33, 34, 36, 37, MAX_REPEATS);
   gen_node *test = count_trips(g, count, trips, true, block, step);
   gen_node *loop = GEN_NODE(g, GEN_LOOP, GEN_NOTHING, gen_below(g, GEN_LOOP_FORM_COUNT), test);

   gen_node *work = update(g, assignable_place(g, c, true), gen_load(g, count));
   if (gen_chance(g, 30)) {
      gen_append(g, block, gen_store(g, flag, gen_constant(g, GEN_BOOLEAN, 1)));
      gen_append(g, step, gen_store(g, flag, gen_constant(g, GEN_BOOLEAN, 0)));
      work = GEN_NODE(g, GEN_IF, GEN_NOTHING, 0, gen_load(g, flag), GEN_SEQUENCE(g, NULL),
                      GEN_SEQUENCE(g, work));
   }
   gen_append(g, loop, GEN_SEQUENCE(g, work));
   gen_append(g, loop, step);
   gen_append(g, block, loop);
   return block;
}

static gen_node *
switch_statement(generator *g, context c)
{
   uint32_t count = 2 + gen_below(g, 4), first = gen_below(g, 8),
            fallback = gen_below(g, count + 1);
   gen_node *selector = any_expression(g, GEN_WORD, gen_chance(g, 35));
   gen_node *node =
      GEN_NODE(g, GEN_SWITCH, GEN_NOTHING, 0,
               GEN_APPLY(g, SpvOpBitwiseAnd, GEN_WORD, selector, gen_constant(g, GEN_WORD, 7)));
   c.converged = false;
   c.breakable = node;
   for (uint32_t i = 0; i < count; i++) {
      gen_node *body = gen_pin(block_of(g, c, gen_below(g, 3), 15));
      body->value = i == fallback ? GEN_DEFAULT_LABEL : (first + i * 3) % 8;
      if (gen_chance(g, 60)) {
         gen_append(g, body, GEN_NODE(g, GEN_BREAK, GEN_NOTHING, 0, NULL));
         util_vec_last(&body->operands)->target = node;
      }
      gen_append(g, node, body);
   }
   return node;
}

static gen_node *
statement(generator *g, context c)
{
   bool may_nest = --*c.budget > 0 && c.nesting < MAX_NESTING;
   unsigned choice = gen_below(g, 100);
   if (choice < 20 && may_nest)
      return if_statement(g, c);
   if (choice < 22 && may_nest && c.repeats == 1)
      return tight_loop(g, c);
   if (choice < 32 && may_nest && c.repeats * 2 <= MAX_REPEATS)
      return loop_statement(g, c);
   if (choice < 36 && may_nest)
      return switch_statement(g, c);
   if (choice < 43 && may_nest && c.function > 0 && c.repeats <= 8)
      return call(g, c);

   choice = gen_below(g, 100);
   if (choice < 9)
      return memory_store(g);
   if (choice < 12)
      return memory_run(g);
   if (choice < 17)
      return atomic_statement(g, c);
   if (choice < 23)
      return swap(g, c);
   if (choice < 35 && c.converged && g->exchange)
      return exchange(g, g->exchange, true);
   if (choice < 30 && c.converged && g->program->is_coherent)
      return visit_neighbour(g, c);
   if (gen_chance(g, g->float_rate)) {
      gen_node *bits = gen_formula_bits(g, gen_chance(g, 10));
      return update(g, assignable_place(g, c, true), bits);
   }
   return assignment(g, c);
}

/* From the input, at an index that differs between invocations unless it must not. */
static gen_node *
initial_value(generator *g, gen_type type, bool uniform)
{
   if (type.base != GEN_UINT || gen_chance(g, 25))
      return gen_expression(g, type, (gen_request){1, uniform});

   const gen_variable *input = gen_view(g, GEN_BINDING_INPUT, type);
   gen_node *index =
      gen_builtin(g, uniform ? SpvBuiltInWorkgroupId : SpvBuiltInLocalInvocationIndex, 0);
   index = gen_guard(g, SpvOpBitwiseAnd, index, input->length / 2 - 1);
   index = gen_guard(g, SpvOpIAdd, index, gen_below(g, input->length / 2));
   return gen_load(g, gen_pointer(g, input, index));
}

static void
declare(generator *g, gen_node *body, gen_variable description)
{
   const gen_variable *variable = gen_add_variable(g, description);
   for (uint32_t i = 0; body && i < MIN2(MAX2(variable->length, 1), 6); i++) {
      gen_node *place = gen_pointer(g, variable, variable->length ? gen_fixed(g, i) : NULL);
      gen_append(g, body, gen_store(g, place, initial_value(g, variable->type, variable->uniform)));
   }
   util_vec_push(g->arena, &g->variables, variable);
}

static void
declare_locals(generator *g, gen_node *body, unsigned scalars, bool uniform)
{
   gen_variable local = {.type = GEN_WORD, .storage = SpvStorageClassFunction, .uniform = uniform};
   for (unsigned used = 0; used < scalars; used += local.type.components) {
      declare(g, body, local);
      local.type = gen_any_type(g);
   }
   if (!uniform && gen_chance(g, 45)) {
      local.length = GEN_PICK(g, 2, 3, 4, 5, 8, local.type.components > 1 ? 6 : 20);
      declare(g, body, local);
   }
}

static void
declare_globals(generator *g)
{
   for (uint32_t count = gen_below(g, 3); count > 0; count--)
      declare(g, NULL, (gen_variable){.type = gen_any_type(g), .storage = SpvStorageClassPrivate});
   if (!gen_chance(g, 30))
      return;

   gen_variable table = {.storage = SpvStorageClassPrivate, .uniform = true, .read_only = true};
   table.type = gen_integer_type(g, 1);
   table.length = GEN_PICK(g, 3, 4, 8, 19);
   uint64_t *constants = util_new(g->arena, uint64_t, table.length);
   for (uint32_t i = 0; i < table.length; i++)
      constants[i] = gen_random_bits(g, table.type.bits);
   table.constants = constants;
   declare(g, NULL, table);
}

static const gen_variable *
add_shared(generator *g, unsigned per_invocation)
{
   unsigned components = gen_chance(g, g->vector_rate) ? 2 + gen_below(g, 3) : 1;
   gen_variable array = {.type = gen_integer_type(g, components),
                         .length = gen_volume(g->program->workgroup_size) * per_invocation,
                         .storage = SpvStorageClassWorkgroup};
   return gen_add_variable(g, array);
}

/* Workgroup memory starts undefined. It becomes visible to expressions once this has filled it. */
static void
declare_shared(generator *g, gen_node *prologue)
{
   if (gen_chance(g, 25)) {
      const gen_variable *array = add_shared(g, 2);
      gen_node *fill = GEN_SEQUENCE(g, NULL);
      for (uint32_t i = 0; i < 2; i++) {
         gen_node *value = initial_value(g, array->type, false);
         gen_append(g, fill,
                    gen_pin(gen_store(g, gen_own_pointer(g, array, gen_fixed(g, i)), value)));
      }
      fill->variable = g->own_shared = array;
      gen_append(g, prologue, fill);
   }
   if (gen_chance(g, 35)) {
      const gen_variable *array = add_shared(g, 1);
      gen_node *fill = exchange(g, array, false);
      fill->variable = g->exchange = array;
      gen_append(g, prologue, fill);
   }
}

static void
store_last_values(generator *g, gen_node *body)
{
   const gen_variable *output = gen_view(g, GEN_BINDING_OUTPUT, GEN_WORD);
   const uint32_t first = GEN_SLOT_WORK_BYTES / 4, room = GEN_SLOT_BYTES / 4 - first;
   uint32_t stored = 0;
   for (uint32_t i = 0; i < g->variables.count; i++) {
      const gen_variable *variable = g->variables.data[i];
      uint32_t count = variable->read_only ? 0 : MAX2(variable->length, 1);
      for (uint32_t k = 0; k < count; k++, stored++) {
         gen_node *place = gen_pointer(g, variable, variable->length ? gen_fixed(g, k) : NULL);
         gen_node *slot = gen_own_pointer(g, output, gen_fixed(g, first + stored % room));
         gen_node *digest = gen_digest(g, gen_load(g, place));
         if (stored >= room)
            digest = GEN_APPLY(g, SpvOpIAdd, GEN_WORD, gen_load(g, slot), digest);
         gen_append(g, body, gen_store(g, slot, digest));
      }
   }
}

static void
fill_function(generator *g, context c)
{
   gen_function *function = &g->program->functions[c.function];
   for (unsigned i = 0; i < GEN_PARAMETERS; i++) {
      gen_variable *parameter = add_temporary(g, GEN_WORD);
      parameter->by_value = parameter->read_only = i > 0;
      function->parameters[i] = parameter;
      util_vec_push(g->arena, &g->variables, parameter);
   }

   function->body = gen_pin(GEN_SEQUENCE(g, NULL));
   declare_locals(g, function->body, gen_below(g, 4), false);
   while (*c.budget > 0)
      gen_append(g, function->body, statement(g, c));
   gen_node *result = any_expression(g, GEN_WORD, false);
   gen_append(g, function->body, gen_pin(GEN_NODE(g, GEN_RETURN, GEN_NOTHING, 0, result)));
}

/* Every variable lives to the end, so their number sets the register pressure. */
static void
fill_entry_point(generator *g, context c, gen_node *body)
{
   declare_locals(g, body, g->is_large ? GEN_PICK(g, 10, 150) : GEN_PICK(g, 0, 1, 3, 6, 12, 50),
                  true);
   declare_locals(
      g, body, g->is_large ? GEN_PICK(g, 10, 100, 300) : GEN_PICK(g, 2, 4, 8, 16, 24, 48), false);
   while (*c.budget > 0)
      gen_append(g, body, statement(g, c));
   store_last_values(g, body);
   g->program->functions[c.function].body = body;
}

static void
choose_character(generator *g)
{
   static const uint32_t sizes[][3] = {{64, 1, 1}, {64, 1, 1}, {32, 1, 1}, {8, 8, 1}, {128, 1, 1},
                                       {4, 6, 4},  {80, 1, 1}, {21, 1, 1}, {1, 3, 11}};
   gen_program *program = g->program;
   memcpy(program->workgroup_size, sizes[gen_below(g, ARRAY_SIZE(sizes))], sizeof(sizes[0]));
   for (unsigned axis = 0; axis < 3; axis++)
      program->num_workgroups[axis] = 1;
   if (gen_volume(program->workgroup_size) <= 64)
      program->num_workgroups[GEN_PICK(g, 0, 0, 1, 2)] = 2;
   program->num_functions = GEN_PICK(g, 1, 1, 2, 3, GEN_MAX_FUNCTIONS);

   program->uses_addresses = gen_chance(g, 12) && !g->for_script;
   program->is_coherent = !program->uses_addresses && gen_chance(g, 15);
   program->preserves_floats = gen_chance(g, 35);
   g->is_large = gen_chance(g, 3);

   g->odd_size_rate = GEN_PICK(g, 0, 10, 25, 60);
   g->vector_rate = GEN_PICK(g, 0, 0, 10, 30);
   g->float_rate = GEN_PICK(g, 0, 0, 15, 40);
   g->subgroup_rate = GEN_PICK(g, 0, 0, 3, 12);
   g->constant_rate = GEN_PICK(g, 10, 20, 35);
}

gen_program *
gen_create_program(util_arena *arena, uint64_t seed, unsigned limits)
{
   generator g = {.arena = arena, .random = {seed}, .program = util_znew(arena, gen_program, 1)};
   g.program->seed = seed;
   g.for_script = limits & GEN_NO_ADDRESSES;
   g.program->flushes_float32 = limits & GEN_NO_FLOAT32_DENORMALS;
   choose_character(&g);

   gen_node *entry_body = gen_pin(GEN_SEQUENCE(&g, NULL));
   declare_globals(&g);
   declare_shared(&g, entry_body);

   int sizes[GEN_MAX_FUNCTIONS];
   uint32_t num_globals = g.variables.count;
   for (uint32_t i = 0; i < g.program->num_functions; i++) {
      bool is_entry = i + 1 == g.program->num_functions;
      int budget = sizes[i] =
         (int)(is_entry ? 10 + gen_below(&g, g.is_large ? 400 : 50) : 3 + gen_below(&g, 8));
      context c = {.function = i,
                   .repeats = is_entry ? 1 : 6,
                   .budget = &budget,
                   .converged = is_entry,
                   .function_sizes = sizes};
      g.variables.count = num_globals;
      g.recent[0].count = g.recent[1].count = 0;
      if (is_entry)
         fill_entry_point(&g, c, entry_body);
      else
         fill_function(&g, c);
      sizes[i] -= budget;
   }
   return g.program;
}
