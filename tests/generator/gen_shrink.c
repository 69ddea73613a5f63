/* Shrinks a failing program by the changes that gen_program.h allows. Nodes are changed in place,
 * so that all users of a shared expression see the same change.
 */
#include "generator/gen_program.h"
#include "util/half.h"

typedef struct shrinker {
   util_arena *arena;
   gen_program *program;
   gen_program *stage; /* it, or its vertex shader */
   bool (*still_fails)(const gen_program *program, void *data);
   void *data;
   bool in_expressions;
   bool progress;
} shrinker;

static bool
try_replacing(shrinker *s, gen_node *node, gen_node replacement)
{
   gen_node original = *node;
   *node = replacement;
   bool kept = s->still_fails(s->program, s->data);
   if (!kept)
      *node = original;
   s->progress |= kept;
   return kept;
}

static unsigned
count_uses(const gen_node *node, gen_kind kind, uint64_t what)
{
   unsigned count =
      node->kind == kind && (kind == GEN_POINTER ? node->variable->index : node->value) == what;
   for (uint32_t i = 0; i < node->operands.count; i++)
      count += count_uses(node->operands.data[i], kind, what);
   return count;
}

static bool
is_called(const gen_program *program, uint32_t function)
{
   for (uint32_t caller = function + 1; caller < program->num_functions; caller++) {
      if (count_uses(program->functions[caller].body, GEN_CALL, function) &&
          is_called(program, caller))
         return true;
   }
   return function + 1 == program->num_functions;
}

static unsigned
count_accesses(const gen_program *program, const gen_variable *variable)
{
   unsigned uses = 0;
   for (uint32_t i = 0; variable && i < program->num_functions; i++) {
      if (is_called(program, i))
         uses += count_uses(program->functions[i].body, GEN_POINTER, variable->index);
   }
   return uses;
}

static bool
may_delete(const shrinker *s, const gen_node *statement)
{
   const gen_variable *filled = statement->variable;
   if (statement->pinned || statement->kind != GEN_BLOCK || !filled)
      return !statement->pinned;
   return count_accesses(s->stage, filled) == count_uses(statement, GEN_POINTER, filled->index) &&
          !count_accesses(s->program, filled->reader);
}

static bool
try_deleting(shrinker *s, gen_node *block, uint32_t first, uint32_t end)
{
   gen_node shorter = *block;
   shorter.operands.count = shorter.operands.capacity = 0;
   for (uint32_t i = 0; i < block->operands.count; i++) {
      gen_node *statement = block->operands.data[i];
      if (i < first || i >= end || !may_delete(s, statement))
         util_vec_push(s->arena, &shorter.operands, statement);
   }
   return shorter.operands.count < block->operands.count && try_replacing(s, block, shorter);
}

/* Long runs first, and from the end, where a deletion disturbs least. */
static void
delete_statements(shrinker *s, gen_node *block)
{
   for (uint32_t run = block->operands.count; run > 0; run /= 2) {
      for (uint32_t end = block->operands.count; end > 0; end -= MIN2(run, end))
         try_deleting(s, block, end - MIN2(run, end), end);
   }
}

static gen_node
one(gen_type type)
{
   uint64_t value = type.base != GEN_FLOAT ? 1
                    : type.bits == 16      ? util_half_round_even(1.0)
                                           : util_float_bits(1.0f);
   return (gen_node){.kind = GEN_CONSTANT, .type = type, .value = value};
}

static bool
simplify_expression(shrinker *s, gen_node *node)
{
   if (node->kind == GEN_CONSTANT)
      return false;
   if (try_replacing(s, node, (gen_node){.kind = GEN_CONSTANT, .type = node->type}) ||
       try_replacing(s, node, one(node->type)))
      return true;

   for (uint32_t i = 0; i < node->operands.count; i++) {
      const gen_node *operand = node->operands.data[i];
      if (gen_same_type(operand->type, node->type) && !operand->pinned &&
          try_replacing(s, node, *operand))
         return true;
   }
   return false;
}

/* Puts an arm, a case or a body in the place of its construct. */
static bool
unwrap(shrinker *s, gen_node *node)
{
   uint32_t end = node->kind == GEN_LOOP ? 2 : node->operands.count;
   for (uint32_t i = 1; i < end; i++) {
      gen_node inner = *node->operands.data[i];
      inner.pinned = false;
      if (try_replacing(s, node, inner))
         return true;
   }
   return false;
}

static void
shrink_node(shrinker *s, gen_node *node)
{
   if (node->kind == GEN_IF || node->kind == GEN_LOOP || node->kind == GEN_SWITCH)
      unwrap(s, node);
   if (node->kind == GEN_BLOCK)
      delete_statements(s, node);

   while (s->in_expressions && node->type.base != GEN_VOID && !node->pinned &&
          simplify_expression(s, node))
      continue;
   for (uint32_t i = 0; i < node->operands.count; i++)
      shrink_node(s, node->operands.data[i]);
}

void
gen_shrink(util_arena *arena, gen_program *program,
           bool (*still_fails)(const gen_program *program, void *data), void *data)
{
   shrinker s = {.arena = arena, .program = program, .still_fails = still_fails, .data = data};
   for (;;) {
      s.progress = false;
      for (s.stage = program; s.stage; s.stage = s.stage->vertex) {
         for (uint32_t i = s.stage->num_functions; i-- > 0;) {
            if (is_called(s.stage, i))
               shrink_node(&s, s.stage->functions[i].body);
         }
      }
      if (s.in_expressions && !s.progress)
         return;
      s.in_expressions = true;
   }
}
