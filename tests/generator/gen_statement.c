/* Random statements. */
#include "generator/gen_build.h"

#define MAX_NESTING 5
#define MAX_REPEATS 40 /* how often one statement may run */

static gen_request
any_request(generator *g, bool uniform)
{
   return (gen_request){(int)GEN_PICK(g, 0, 1, 1, 2, 2, 3), uniform};
}

gen_node *
gen_any_expression(generator *g, gen_type type, bool uniform)
{
   return gen_expression(g, type, any_request(g, uniform));
}

gen_variable *
gen_add_temporary(generator *g, gen_type type)
{
   return gen_add_variable(g, (gen_variable){.type = type, .storage = SpvStorageClassFunction});
}

static bool
may_assign(const gen_variable *variable, gen_context c)
{
   return !variable->read_only && (c.converged || !variable->uniform);
}

/* Each function has a word that it may always assign. */
static gen_node *
assignable_place(generator *g, gen_context c, bool only_words)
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
assignment(generator *g, gen_context c)
{
   gen_node *place = assignable_place(g, c, false);
   bool uniform = place->variable->uniform || gen_chance(g, 10);
   return update(g, place, gen_any_expression(g, place->type, uniform));
}

/* In a loop this makes a cycle of phis. */
static gen_node *
swap(generator *g, gen_context c)
{
   gen_node *first = assignable_place(g, c, false);
   gen_node *second = gen_find_place(g, first->type, (gen_request){-1, first->variable->uniform});
   if (!may_assign(second->variable, c) || second->variable->uniform != first->variable->uniform)
      return gen_store(g, first, gen_load(g, second));

   gen_node *held = gen_pointer(g, gen_add_temporary(g, first->type), NULL);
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
   return gen_store(g, pointer, gen_any_expression(g, type, false));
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
   bool reads_input = gen_chance(g, 60) || g->program->stage == SHADER_STAGE_VERTEX;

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
      gen_chance(g, 50) ? gen_load(g, pointer) : gen_any_expression(g, GEN_WORD, false);
   return GEN_APPLY(g, op, GEN_WORD, pointer, scope, relaxed, relaxed, value, expected);
}

/* The result is of no use in a helper lane. */
static gen_node *
keep_result(generator *g, gen_context c, gen_node *word)
{
   if (!g->may_read_back)
      return gen_store(g, own_memory(g, GEN_WORD, any_request(g, false)), word);
   return update(g, assignable_place(g, c, true), word);
}

/* Where invocations contend, a word has one operation and nobody reads the result. */
static gen_node *
atomic_statement(generator *g, gen_context c)
{
   uint32_t which = gen_below(g, ARRAY_SIZE(commutative_atomics));
   gen_node *value = gen_any_expression(g, GEN_WORD, false);
   if (gen_chance(g, 50)) {
      gen_node *index =
         gen_guard(g, SpvOpIAdd, gen_index(g, 4, any_request(g, false)), which * UINT64_C(4));
      gen_node *counter = gen_pointer(g, gen_view(g, GEN_BINDING_COUNTERS, GEN_WORD), index);
      return atomic(g, commutative_atomics[which], counter, value);
   }

   SpvOp op = GEN_PICK(g, SpvOpAtomicExchange, SpvOpAtomicCompareExchange, SpvOpAtomicISub,
                       commutative_atomics[which], commutative_atomics[which]);
   gen_node *old = atomic(g, op, own_memory(g, GEN_WORD, any_request(g, false)), value);
   return keep_result(g, c, old);
}

static bool
has_canvas(const generator *g)
{
   return g->program->stage == SHADER_STAGE_FRAGMENT && g->may_write &&
          g->program->pipeline->attachments[GEN_ATTACHMENT_CANVAS];
}

/* A helper lane's pixel may be another triangle's, which shows if it writes. */
static gen_node *
canvas_statement(generator *g, gen_context c)
{
   gen_type texel = gen_vector(GEN_WORD, 4);
   gen_node *canvas = gen_pointer(g, gen_canvas_variable(g), NULL),
            *image = gen_pin(gen_load(g, canvas));
   gen_node *pixel = gen_pin(GEN_APPLY(g, SpvOpCompositeConstruct, gen_vector(GEN_WORD, 2),
                                       gen_pixel(g, 0), gen_pixel(g, 1)));
   if (gen_chance(g, 35))
      return GEN_APPLY(g, SpvOpImageWrite, GEN_NOTHING, image, pixel,
                       gen_any_expression(g, texel, false));
   if (gen_chance(g, 45)) {
      gen_node *read = gen_pin(GEN_APPLY(g, SpvOpImageRead, texel, image, pixel));
      return keep_result(g, c,
                         GEN_APPLY(g, SpvOpCompositeExtract, GEN_WORD, read, gen_literal(g, 0)));
   }

   gen_node *pointer = GEN_APPLY(g, SpvOpImageTexelPointer, ((gen_type){GEN_TEXEL_POINTER, 0, 1}),
                                 canvas, pixel, gen_fixed(g, 0));
   pointer->variable = canvas->variable;
   SpvOp op = commutative_atomics[gen_below(g, ARRAY_SIZE(commutative_atomics))];
   return keep_result(g, c,
                      atomic(g, op, gen_pin(pointer), gen_any_expression(g, GEN_WORD, false)));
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
   gen_node *held = gen_pointer(g, gen_add_temporary(g, value->type), NULL);
   gen_append(g, block, gen_store(g, held, value));
   return gen_pin(gen_load(g, held));
}

gen_node *
gen_exchange(generator *g, const gen_variable *array, bool may_use_atomics)
{
   gen_node *block = GEN_SEQUENCE(g, NULL), *write;
   gen_node *value = hold(g, block, gen_any_expression(g, array->type, false));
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
visit_neighbour(generator *g, gen_context c)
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
call(generator *g, gen_context c)
{
   uint32_t callee = gen_below(g, c.function);
   *c.budget -= c.function_sizes[callee];
   gen_node *shared_word = assignable_place(g, c, true);
   gen_node *argument = gen_pointer(g, gen_add_temporary(g, GEN_WORD), NULL);
   gen_node *node = GEN_NODE(g, GEN_CALL, GEN_WORD, callee, argument);
   for (unsigned i = 1; i < GEN_PARAMETERS; i++)
      gen_append(g, node, gen_any_expression(g, GEN_WORD, gen_chance(g, 30)));

   gen_node *use = update(g, assignable_place(g, c, true), node);
   return GEN_SEQUENCE(g, gen_store(g, argument, gen_load(g, shared_word)), use,
                       update(g, shared_word, gen_load(g, argument)));
}

/* A lane that terminates or returns leaves its quad, but one that is demoted stays. */
static bool
may_leave_shader(const generator *g, gen_context c)
{
   return c.whole_quads || !g->helpers_matter;
}

/* Most fragments get past it, so that the rest of the shader still shows. */
static gen_node *
discard(generator *g, gen_context c)
{
   g->discards_left--;
   bool demotes = !may_leave_shader(g, c) || gen_chance(g, 50);
   gen_node *condition;
   if (c.whole_quads && (!demotes || gen_chance(g, 20))) {
      condition = gen_quad_condition(g, GEN_PICK(g, 3, 5, 7));
   } else {
      gen_node *rest = gen_guard(g, SpvOpUMod, gen_invocation_index(g), GEN_PICK(g, 2, 3, 5, 7));
      gen_node *some = GEN_APPLY(g, SpvOpIEqual, GEN_BOOLEAN, rest, gen_constant(g, GEN_WORD, 1));
      condition = gen_any_expression(g, GEN_BOOLEAN, gen_chance(g, 15));
      if (gen_chance(g, c.nesting > 1 ? 75 : 95))
         condition = GEN_APPLY(g, SpvOpLogicalAnd, GEN_BOOLEAN, condition, some);
   }

   gen_node *then = GEN_SEQUENCE(g, NULL);
   if (g->may_write && gen_chance(g, 20))
      gen_append(g, then, memory_store(g));
   gen_append(g, then,
              demotes ? GEN_APPLY(g, SpvOpDemoteToHelperInvocation, GEN_NOTHING, NULL)
                      : GEN_NODE(g, GEN_DISCARD, GEN_NOTHING,
                                 GEN_PICK(g, SpvOpKill, SpvOpTerminateInvocation), NULL));
   return GEN_NODE(g, GEN_IF, GEN_NOTHING, 0, condition, then, GEN_SEQUENCE(g, NULL));
}

/* NULL if no jump is allowed here. */
static gen_node *
jump(generator *g, gen_context c)
{
   bool in_main = c.function + 1 == g->program->num_functions;
   if (!in_main && gen_chance(g, c.loop ? 30 : 100))
      return GEN_NODE(g, GEN_RETURN, GEN_NOTHING, 0, gen_any_expression(g, GEN_WORD, false));
   /* Returning loses the variables' last values, so it is rare. */
   if (in_main && c.nesting > 1 && !g->exchange && !g->program->is_coherent &&
       !c.loop_is_converged && may_leave_shader(g, c) && gen_chance(g, 6))
      return GEN_NODE(g, GEN_RETURN, GEN_NOTHING, 0, NULL);

   bool may_leave_loop =
      c.loop && (c.converged || !c.loop_is_converged) && (c.whole_quads || !c.loop_has_whole_quads);
   bool leaves_switch = c.breakable != c.loop && (!may_leave_loop || gen_chance(g, 50));
   if (!may_leave_loop && !leaves_switch)
      return NULL;
   gen_kind kind = leaves_switch || gen_chance(g, 55) ? GEN_BREAK : GEN_CONTINUE;
   gen_node *node = GEN_NODE(g, kind, GEN_NOTHING, 0, NULL);
   node->target = leaves_switch ? c.breakable : c.loop;
   return node;
}

static gen_node *
block_of(generator *g, gen_context c, unsigned count, unsigned jump_rate)
{
   c.nesting++;
   gen_node *block = GEN_SEQUENCE(g, NULL);
   for (unsigned i = 0; i < count && (i == 0 || *c.budget > 0); i++)
      gen_append(g, block, gen_statement(g, c));
   gen_node *last = gen_chance(g, jump_rate) ? jump(g, c) : NULL;
   if (last)
      gen_append(g, block, last);
   return block;
}

static gen_node *
if_statement(generator *g, gen_context c)
{
   bool uniform = gen_chance(g, c.loop_is_converged ? 60 : 35);
   bool by_quad = c.whole_quads && !uniform && gen_chance(g, 50);
   gen_node *condition = by_quad ? gen_quad_condition(g, GEN_PICK(g, 2, 3))
                                 : gen_any_expression(g, GEN_BOOLEAN, uniform);
   c.converged &= uniform;
   c.whole_quads &= uniform || by_quad;
   unsigned count = gen_below(g, 4);
   gen_node *then = block_of(g, c, count, count ? 30 : 100);
   count = GEN_PICK(g, 0, 0, 0, 1, 2, 3);
   gen_node *otherwise = block_of(g, c, count, count ? 15 : 3);
   return GEN_NODE(g, GEN_IF, GEN_NOTHING, 0, condition, then, otherwise);
}

static gen_node *
choose_limit(generator *g, uint32_t trips, bool uniform)
{
   gen_node *limit = gen_index(g, trips + 1, (gen_request){1, uniform});
   if (limit->kind == GEN_CONSTANT)
      limit->value = trips;
   return limit;
}

/* Returns the test. The counter takes `limit` steps, up or down. */
static gen_node *
count_trips(generator *g, gen_node *counter, gen_node *limit, gen_node *before, gen_node *step)
{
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
loop_statement(generator *g, gen_context c)
{
   bool uniform = gen_chance(g, 55);
   uint32_t trips = MIN2(GEN_PICK(g, 2, 3, 3, 4, 7), MAX_REPEATS / c.repeats);
   c.repeats *= trips;
   c.converged &= uniform && gen_chance(g, 60);
   c.loop_is_converged = c.converged;
   bool by_quad = c.whole_quads && !uniform && gen_chance(g, 50);
   c.whole_quads &= uniform || by_quad;
   c.loop_has_whole_quads = c.whole_quads;

   /* The counter stays visible afterwards: uniform in a divergent loop, it then differs. */
   gen_variable *counter = gen_add_temporary(g, GEN_WORD);
   counter->read_only = true;
   counter->uniform = c.converged;
   gen_node *block = GEN_SEQUENCE(g, NULL), *step = gen_pin(GEN_SEQUENCE(g, NULL));
   gen_node *limit = by_quad ? gen_guard(g, SpvOpUMod, gen_quad_word(g), trips + 1)
                             : choose_limit(g, trips, uniform);
   gen_node *test = count_trips(g, gen_pointer(g, counter, NULL), limit, block, step);
   util_vec_push(g->arena, &g->variables, counter);
   if (gen_chance(g, 15)) {
      gen_node *also = gen_any_expression(g, GEN_BOOLEAN, uniform || by_quad);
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
tight_loop(generator *g, gen_context c)
{
   gen_variable *counter = gen_add_temporary(g, GEN_WORD),
                *first = gen_add_temporary(g, GEN_BOOLEAN);
   gen_node *count = gen_pointer(g, counter, NULL), *flag = gen_pointer(g, first, NULL);
   gen_node *block = GEN_SEQUENCE(g, NULL), *step = gen_pin(GEN_SEQUENCE(g, NULL));
   uint32_t trips = GEN_PICK(g, 33, 34, 36, 37, MAX_REPEATS);
   gen_node *test = count_trips(g, count, choose_limit(g, trips, true), block, step);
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
switch_statement(generator *g, gen_context c)
{
   uint32_t count = 2 + gen_below(g, 4), first = gen_below(g, 8),
            fallback = gen_below(g, count + 1);
   gen_node *selector = gen_any_expression(g, GEN_WORD, gen_chance(g, 35));
   gen_node *node =
      GEN_NODE(g, GEN_SWITCH, GEN_NOTHING, 0,
               GEN_APPLY(g, SpvOpBitwiseAnd, GEN_WORD, selector, gen_constant(g, GEN_WORD, 7)));
   c.converged = c.whole_quads = false;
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

gen_node *
gen_statement(generator *g, gen_context c)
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

   if (g->discards_left && gen_chance(g, g->discard_rate))
      return discard(g, c);
   if (c.whole_quads && gen_chance(g, g->quad_rate)) {
      gen_node *word = gen_quad_operation(g, any_request(g, false));
      return update(g, assignable_place(g, c, true), word);
   }

   if (has_canvas(g) && gen_chance(g, 20))
      return canvas_statement(g, c);

   choice = gen_below(g, 100);
   if (choice < 9 && g->may_write)
      return memory_store(g);
   if (choice < 12 && g->may_write)
      return memory_run(g);
   if (choice < 17 && g->may_write && g->program->stage != SHADER_STAGE_VERTEX)
      return atomic_statement(g, c);
   if (choice >= 17 && choice < 23)
      return swap(g, c);
   if (choice < 35 && c.converged && g->exchange)
      return gen_exchange(g, g->exchange, true);
   if (choice < 30 && c.converged && g->program->is_coherent && !g->program->pipeline)
      return visit_neighbour(g, c);
   if (gen_chance(g, g->float_rate)) {
      gen_node *bits = gen_formula_bits(g, gen_chance(g, 10));
      return update(g, assignable_place(g, c, true), bits);
   }
   return assignment(g, c);
}
