/* What the parts that make a program share.
 *
 * Two calls that draw random numbers never stand in one argument list, so that a seed gives the
 * same program with any C compiler.
 */
#pragma once

#include "generator/gen_program.h"
#include "util/random.h"

typedef UTIL_VEC(const gen_variable *) gen_variable_list;

typedef struct generator {
   util_arena *arena;
   util_random random;
   gen_program *program;
   bool for_script;

   /* This program's character, in percent. */
   unsigned odd_size_rate, vector_rate, float_rate, subgroup_rate, constant_rate;

   bool is_large; /* enough to run out of registers without a cap */

   gen_variable_list variables;    /* that the current function can name */
   gen_variable_list views;        /* of buffers and built-ins, made on demand */
   UTIL_VEC(gen_node *) recent[2]; /* expressions to repeat, by whether they are uniform */
   const gen_variable *exchange;   /* workgroup memory that is written only between barriers */
   const gen_variable *own_shared; /* workgroup memory with two elements for each invocation */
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
gen_node *gen_builtin(generator *g, SpvBuiltIn builtin, unsigned axis);
gen_node *gen_pointer(generator *g, const gen_variable *variable, gen_node *index);

gen_node *gen_load(generator *g, gen_node *pointer);
gen_node *gen_store(generator *g, gen_node *pointer, gen_node *value);

gen_variable *gen_add_variable(generator *g, gen_variable description);
/* A buffer as an array of this type. */
const gen_variable *gen_view(generator *g, gen_binding binding, gen_type type);
const gen_variable *gen_push_constants(generator *g);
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
