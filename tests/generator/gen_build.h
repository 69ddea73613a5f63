/* What the parts that make a program share.
 *
 * Two calls that draw random numbers never stand in one argument list, so that a seed gives the
 * same program with any C compiler.
 */
#pragma once

#include "generator/gen_pipeline.h"
#include "util/random.h"

typedef UTIL_VEC(const gen_variable *) gen_variable_list;

typedef struct gen_varying {
   gen_type type;
   uint32_t location, component, length;
   SpvDecoration interpolation;
   bool is_constant; /* the whole draw agrees on it */
   bool times_w;
   gen_variable *output;
} gen_varying;

/* A float input that is not tame. It is close to a multiple of 1 / `scale`. */
typedef struct gen_input {
   const gen_variable *variable;
   double scale;
   bool times_w;
} gen_input;

typedef struct generator {
   util_arena *arena;
   util_random random;
   gen_program *program;
   bool for_script;

   /* This program's character, in percent. */
   unsigned odd_size_rate, vector_rate, float_rate, subgroup_rate, constant_rate;
   unsigned stage_rate, quad_rate, discard_rate;

   bool is_large; /* enough to run out of registers without a cap */

   gen_variable_list variables;    /* that the current function can name */
   gen_variable_list views;        /* of buffers and built-ins, made on demand */
   UTIL_VEC(gen_node *) recent[2]; /* expressions to repeat, by whether they are uniform */
   const gen_variable *exchange;   /* workgroup memory that is written only between barriers */
   const gen_variable *own_shared; /* workgroup memory with two elements for each invocation */

   bool may_write; /* to buffers */
   /* A vertex may be shaded twice, and a helper lane's writes are dropped. If this is false, what
    * was written stays out of the variables.
    */
   bool may_read_back;
   /* Derivatives may still follow, so helper lanes need right values and quads must stay whole. */
   bool helpers_matter;
   unsigned discards_left;

   UTIL_VEC(gen_varying) varyings;
   UTIL_VEC(gen_input) inputs;
   const gen_variable *own_slot, *position, *sample_mask, *attachments[GEN_ATTACHMENT_COUNT];
   const gen_variable *summary; /* an output of four words that depends on all variables */
} generator;

/* What is asked of an expression. */
typedef struct gen_request {
   int depth;
   bool uniform; /* the whole workgroup must agree on it */
} gen_request;

static inline gen_request
gen_deeper(gen_request request)
{
   return (gen_request){request.depth - 1, request.uniform};
}

static inline uint32_t
gen_below(generator *g, uint32_t limit)
{
   return util_random_below(&g->random, limit);
}

static inline bool
gen_chance(generator *g, unsigned percent)
{
   return gen_below(g, 100) < percent;
}

#define GEN_PICK(g, ...)                                                                           \
   ((const uint32_t[]){__VA_ARGS__}[gen_below(g, sizeof((uint32_t[]){__VA_ARGS__}) / 4)])

static inline gen_type
gen_boolean_like(gen_type type)
{
   return gen_vector(GEN_BOOLEAN, type.components);
}

/* gen_nodes.c */

/* The operands end with NULL. */
gen_node *gen_make(generator *g, gen_kind kind, gen_type type, uint64_t value,
                   gen_node *const *operands);
void gen_append(generator *g, gen_node *node, gen_node *operand);

#define GEN_NODE(g, kind, type, value, ...)                                                        \
   gen_make(g, kind, type, value, (gen_node *[]){__VA_ARGS__, NULL})
#define GEN_APPLY(g, op, type, ...) GEN_NODE(g, GEN_OP, type, op, __VA_ARGS__)
#define GEN_GLSL(g, op, type, ...) GEN_NODE(g, GEN_EXTENDED, type, op, __VA_ARGS__)
#define GEN_ACROSS(g, op, type, ...)                                                               \
   GEN_APPLY(g, op, type, gen_fixed(g, SpvScopeSubgroup), __VA_ARGS__)
#define GEN_SEQUENCE(g, ...) GEN_NODE(g, GEN_BLOCK, GEN_NOTHING, 0, __VA_ARGS__)

static inline gen_node *
gen_pin(gen_node *node)
{
   node->pinned = true;
   return node;
}

gen_node *gen_constant(generator *g, gen_type type, uint64_t value);
gen_node *gen_literal(generator *g, uint32_t value);
/* These are pinned. */
gen_node *gen_fixed(generator *g, uint32_t value);
gen_node *gen_guard(generator *g, SpvOp op, gen_node *x, uint64_t constant);
gen_node *gen_multiply_add(generator *g, gen_node *x, uint32_t factor, gen_node *y);
gen_node *gen_invocation_index(generator *g); /* in the workgroup, or the draw */
gen_node *gen_builtin(generator *g, SpvBuiltIn builtin, unsigned axis);
gen_node *gen_pointer(generator *g, const gen_variable *variable, gen_node *index);

gen_node *gen_load(generator *g, gen_node *pointer);
gen_node *gen_store(generator *g, gen_node *pointer, gen_node *value);

gen_variable *gen_add_variable(generator *g, gen_variable description);
/* A buffer as an array of this type. */
const gen_variable *gen_view(generator *g, gen_binding binding, gen_type type);
const gen_variable *gen_push_constants(generator *g);
const gen_variable *gen_builtin_variable(generator *g, SpvStorageClass storage, SpvBuiltIn builtin,
                                         gen_type type);
const gen_variable *gen_texture_variable(generator *g, uint32_t index);
const gen_variable *gen_canvas_variable(generator *g);
/* Element `index` of the invocation's own part of the output or of `own_shared`. */
gen_node *gen_own_pointer(generator *g, const gen_variable *array, gen_node *index);

/* Likewise for the invocation of this workgroup that has a given local index. */
gen_node *gen_invocation_pointer(generator *g, const gen_variable *array, gen_node *invocation,
                                 gen_node *index);

/* gen_expression.c */

uint64_t gen_random_bits(generator *g, unsigned bits);
gen_type gen_integer_type(generator *g, unsigned components);
gen_type gen_any_type(generator *g);
/* A float from here is tame: see gen_float.c. */
gen_node *gen_expression(generator *g, gen_type type, gen_request request);
gen_node *gen_index(generator *g, uint32_t length, gen_request request);
/* A variable, one of its elements or components, or NULL if there is none of the type. */
gen_node *gen_find_place(generator *g, gen_type type, gen_request request);
gen_node *gen_resize(generator *g, gen_node *x, unsigned bits, bool is_signed);

/* gen_float.c */

gen_node *gen_number(generator *g, gen_type type, double value);
gen_node *gen_scale(generator *g, gen_node *x, double factor);
/* The words nearest to x times `scale`. */
gen_node *gen_snap(generator *g, gen_node *x, double scale);
gen_node *gen_tame_float(generator *g, gen_type type, gen_request request);
gen_node *gen_integer_from_float(generator *g, gen_type type, gen_request request);
/* A word that shows every bit of a whole formula. */
gen_node *gen_formula_bits(generator *g, bool uniform);
gen_node *gen_float_comparison(generator *g, gen_type type, gen_request request);
/* Any scalar or vector as one word that depends on all of it. */
gen_node *gen_digest(generator *g, gen_node *x);

/* gen_idiom.c */

gen_node *gen_idiom(generator *g, gen_type type, gen_request request);

/* gen_subgroup.c */

gen_node *gen_subgroup_operation(generator *g, gen_type type, gen_request request);

/* gen_statement.c */

/* Where a statement stands. */
typedef struct gen_context {
   uint32_t function;
   unsigned nesting, repeats;
   int *budget; /* statements left for this function, counting those of its callees */
   /* The whole workgroup is here together, so barriers and uniform variables are allowed. */
   bool converged;
   bool whole_quads; /* likewise for each quad, and derivatives */
   /* Where jumps may go. Divergent ones must not leave code that is converged or has whole quads.
    */
   const gen_node *loop, *breakable;
   bool loop_is_converged, loop_has_whole_quads;
   const int *function_sizes;
} gen_context;

gen_node *gen_statement(generator *g, gen_context c);
gen_node *gen_any_expression(generator *g, gen_type type, bool uniform);
gen_variable *gen_add_temporary(generator *g, gen_type type);
/* Writes to workgroup memory, between two barriers. */
gen_node *gen_exchange(generator *g, const gen_variable *array, bool may_use_atomics);

/* gen_pipeline.c */

gen_pipeline *gen_create_pipeline(generator *g);

/* gen_stage.c */

/* These append to the entry point. The vertex shader chooses `varyings` for the fragment shader. */
void gen_begin_stage(generator *g, gen_node *body);
void gen_end_stage(generator *g, gen_node *body);
/* From an input, a built-in or a texture. */
gen_node *gen_stage_word(generator *g, gen_request request);
const gen_input *gen_pick_input(generator *g); /* or NULL */
/* These are pinned. */
gen_node *gen_read_input(generator *g, const gen_input *input);
gen_node *gen_pixel(generator *g, unsigned axis);

/* gen_quad.c */

/* The lanes of a quad agree on these. */
gen_node *gen_quad_word(generator *g);
gen_node *gen_quad_condition(generator *g, unsigned one_in);
/* A word that needs whole quads, so it must not be repeated elsewhere. */
gen_node *gen_quad_operation(generator *g, gen_request request);
/* Gives its operand back, whichever other lanes are there. */
gen_node *gen_subgroup_identity(generator *g, gen_type type, gen_request request);

/* gen_texture.c */

gen_node *gen_texture_word(generator *g, gen_request request);
gen_node *gen_implicit_sample(generator *g, gen_request request);
