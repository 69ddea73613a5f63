/* Random variables, functions and whole programs. */
#include "generator/gen_build.h"

/* From the input, at an index that differs between invocations unless it must not. */
static gen_node *
initial_value(generator *g, gen_type type, bool uniform)
{
   if (type.base != GEN_UINT || gen_chance(g, 25))
      return gen_expression(g, type, (gen_request){1, uniform});

   const gen_variable *input = gen_view(g, GEN_BINDING_INPUT, type);
   gen_node *index = !uniform               ? gen_invocation_index(g)
                     : g->program->pipeline ? gen_stage_word(g, (gen_request){0, true})
                                            : gen_builtin(g, SpvBuiltInWorkgroupId, 0);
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
      gen_node *fill = gen_exchange(g, array, false);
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
fill_function(generator *g, gen_context c)
{
   gen_function *function = &g->program->functions[c.function];
   for (unsigned i = 0; i < GEN_PARAMETERS; i++) {
      gen_variable *parameter = gen_add_temporary(g, GEN_WORD);
      parameter->by_value = parameter->read_only = i > 0;
      function->parameters[i] = parameter;
      util_vec_push(g->arena, &g->variables, parameter);
   }

   function->body = gen_pin(GEN_SEQUENCE(g, NULL));
   declare_locals(g, function->body, gen_below(g, 4), false);
   while (*c.budget > 0)
      gen_append(g, function->body, gen_statement(g, c));
   gen_node *result = gen_any_expression(g, GEN_WORD, false);
   gen_append(g, function->body, gen_pin(GEN_NODE(g, GEN_RETURN, GEN_NOTHING, 0, result)));
}

/* The first part may take derivatives. The rest may do what would spoil them. */
static void
fill_while_helpers_matter(generator *g, gen_context c, gen_node *body)
{
   int rest = *c.budget * (int)gen_below(g, 3) / 4;
   c.whole_quads = true;
   while (*c.budget > rest)
      gen_append(g, body, gen_statement(g, c));
   g->helpers_matter = false;
   g->may_read_back = g->may_write;
}

/* Every variable lives to the end, so their number sets the register pressure. */
static void
fill_entry_point(generator *g, gen_context c, gen_node *body)
{
   declare_locals(g, body, g->is_large ? GEN_PICK(g, 10, 150) : GEN_PICK(g, 0, 1, 3, 6, 12, 50),
                  true);
   declare_locals(
      g, body, g->is_large ? GEN_PICK(g, 10, 100, 300) : GEN_PICK(g, 2, 4, 8, 16, 24, 48), false);
   if (g->helpers_matter)
      fill_while_helpers_matter(g, c, body);
   while (*c.budget > 0)
      gen_append(g, body, gen_statement(g, c));
   if (g->program->pipeline)
      gen_end_stage(g, body);
   else
      store_last_values(g, body);
   g->program->functions[c.function].body = body;
}

static void
choose_workgroups(generator *g)
{
   static const uint32_t sizes[][3] = {{64, 1, 1}, {64, 1, 1}, {32, 1, 1}, {8, 8, 1}, {128, 1, 1},
                                       {4, 6, 4},  {80, 1, 1}, {21, 1, 1}, {1, 3, 11}};
   gen_program *program = g->program;
   memcpy(program->workgroup_size, sizes[gen_below(g, ARRAY_SIZE(sizes))], sizeof(sizes[0]));
   for (unsigned axis = 0; axis < 3; axis++)
      program->num_workgroups[axis] = 1;
   if (gen_volume(program->workgroup_size) <= 64)
      program->num_workgroups[GEN_PICK(g, 0, 0, 1, 2)] = 2;
}

static void
choose_stage_character(generator *g)
{
   bool is_fragment = g->program->stage == SHADER_STAGE_FRAGMENT;
   g->stage_rate = GEN_PICK(g, 2, 6, 15);
   g->may_write = gen_chance(g, is_fragment ? 55 : 30);
   if (is_fragment) {
      g->quad_rate = GEN_PICK(g, 0, 15, 30, 50);
      g->discard_rate = GEN_PICK(g, 0, 8, 20);
      g->discards_left = 1 + gen_below(g, 4);
   }
   g->helpers_matter = g->quad_rate > 0;
   g->may_read_back = is_fragment && g->may_write && !g->helpers_matter;
}

static void
choose_character(generator *g)
{
   gen_program *program = g->program;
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
   if (program->pipeline)
      choose_stage_character(g);
}

static void
fill_program(generator *g)
{
   choose_character(g);

   gen_node *entry_body = gen_pin(GEN_SEQUENCE(g, NULL));
   declare_globals(g);
   if (g->program->pipeline)
      gen_begin_stage(g, entry_body);
   else
      declare_shared(g, entry_body);

   int sizes[GEN_MAX_FUNCTIONS];
   uint32_t num_globals = g->variables.count;
   for (uint32_t i = 0; i < g->program->num_functions; i++) {
      bool is_entry = i + 1 == g->program->num_functions;
      int budget = sizes[i] =
         (int)(is_entry ? 10 + gen_below(g, g->is_large ? 400 : 50) : 3 + gen_below(g, 8));
      gen_context c = {.function = i,
                       .repeats = is_entry ? 1 : 6,
                       .budget = &budget,
                       .converged = is_entry,
                       .function_sizes = sizes};
      g->variables.count = num_globals;
      g->recent[0].count = g->recent[1].count = 0;
      if (is_entry)
         fill_entry_point(g, c, entry_body);
      else
         fill_function(g, c);
      sizes[i] -= budget;
   }
}

static generator
begin_program(util_arena *arena, uint64_t seed, shader_stage stage, unsigned limits)
{
   generator g = {.arena = arena, .random = {seed}, .program = util_znew(arena, gen_program, 1)};
   g.program->seed = seed;
   g.program->stage = stage;
   g.program->flushes_float32 = limits & GEN_NO_FLOAT32_DENORMALS;
   g.for_script = limits & GEN_FOR_SCRIPT;
   return g;
}

gen_program *
gen_create_program(util_arena *arena, uint64_t seed, unsigned limits)
{
   generator g = begin_program(arena, seed, SHADER_STAGE_COMPUTE, limits);
   g.may_write = g.may_read_back = true;
   choose_workgroups(&g);
   fill_program(&g);
   return g.program;
}

gen_program *
gen_create_graphics(util_arena *arena, uint64_t seed, unsigned limits)
{
   generator vertex = begin_program(arena, seed, SHADER_STAGE_VERTEX, limits);
   generator fragment = begin_program(arena, seed, SHADER_STAGE_FRAGMENT, limits);
   fragment.program->vertex = vertex.program;
   fragment.program->pipeline = vertex.program->pipeline = gen_create_pipeline(&vertex);
   fragment.for_script = vertex.for_script = vertex.program->pipeline->fits_script;
   fill_program(&vertex);

   fragment.random = vertex.random;
   fragment.varyings = vertex.varyings;
   fill_program(&fragment);
   return fragment.program;
}
