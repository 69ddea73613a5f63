/* The exits' conditions, and what feeds them around the back edge, are copied to a small graph. */
#include "compiler/nir/nir_trip_count.h"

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

/* A loop that has a `continue` keeps its body in a block, and usually its test is the first thing
 * there. Returns the break that leaves the loop before any lane can skip it, or else `block`.
 */
static uint32_t
leading_exit(const slice *s, uint32_t block)
{
   const nir_instr *instrs = s->r->old.instrs.data;
   uint32_t i = block + 1;
   while (!nir_op_has(instrs[i].op, NIR_PROP_CONTROL))
      i++;
   return instrs[i].op == NIR_OP_BREAK && instrs[i].imm < s->loop ? i : block;
}

static unsigned
find_exits(slice *s, int exits[MAX_EXITS], uint32_t markers[MAX_EXITS])
{
   const nir_instr *instrs = s->r->old.instrs.data;
   unsigned count = 0;
   for (uint32_t i = s->loop + 1; i < s->end && count < MAX_EXITS; i++) {
      uint32_t at = instrs[i].op == NIR_OP_BLOCK ? leading_exit(s, i) : i;
      nir_value condition = s->r->uses[at] ? exit_condition(s, &instrs[at]) : NIR_NONE;
      if (!nir_is_none(condition) && (exits[count] = add_exit(s, condition)) >= 0)
         markers[count++] = at;
      if (nir_begins_construct(&instrs[i]))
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

nir_trip_count
nir_count_trips(nir_rebuilder *r, uint32_t loop, uint32_t limit)
{
   slice s = {.r = r, .loop = loop, .end = nir_rebuild_old(r, loop)->imm};
   if (nir_rebuild_old(r, s.end)->flags & NIR_FLAG_UNREACHABLE)
      return (nir_trip_count){.entries = 1};

   int exits[MAX_EXITS];
   uint32_t markers[MAX_EXITS];
   unsigned num_exits = find_exits(&s, exits, markers);
   for (uint32_t entries = 1; num_exits && entries <= limit; entries++) {
      evaluate(&s);
      for (unsigned i = 0; i < num_exits; i++) {
         if (s.nodes[exits[i]].value)
            return (nir_trip_count){entries, markers[i]};
      }
      take_back_edge(&s);
   }
   return (nir_trip_count){0};
}

/* Sets of loops have a bit for each level of nesting; the deepest levels share one. */
static uint32_t
level_bit(uint32_t depth)
{
   return 1u << MIN2(depth, 31);
}

static uint32_t
loops_behind(const nir_code *code, const uint32_t *behind, uint32_t position, uint32_t depth)
{
   const nir_instr *instr = &code->instrs.data[position];
   if (instr->op == NIR_OP_PHI) {
      const nir_instr *marker = &code->instrs.data[nir_phi_marker(instr, position)];
      return marker->op == NIR_OP_LOOP
                ? level_bit(depth) | behind[nir_code_srcs(code, marker)[instr->imm].id]
                : level_bit(depth) * 2 - 1;
   }
   const nir_value *srcs = nir_code_srcs(code, instr);
   uint32_t loops = 0;
   for (unsigned i = 0; i < instr->num_srcs; i++)
      loops |= behind[srcs[i].id];
   return loops;
}

const bool *
nir_find_array_walks(const nir_code *code, util_arena *arena)
{
   bool *walks = util_new(arena, bool, code->instrs.count);
   uint32_t *behind = util_new(arena, uint32_t, code->instrs.count);
   uint32_t depth = 0, walking = 0, behind_exits[32] = {0};
   for (uint32_t i = 0; i < code->instrs.count; i++) {
      const nir_instr *instr = &code->instrs.data[i];
      behind[i] = loops_behind(code, behind, i, depth);
      if (instr->op == NIR_OP_LOAD_VAR || instr->op == NIR_OP_STORE_VAR) {
         walking |= behind[instr->src[0].id];
      } else if (instr->op == NIR_OP_BREAK) {
         behind_exits[MIN2(depth, 31)] |= behind[nir_code_srcs(code, instr)[0].id];
      } else if (instr->op == NIR_OP_LOOP) {
         depth++;
         behind_exits[MIN2(depth, 31)] = 0;
         walking &= level_bit(depth) - 1;
      } else if (instr->op == NIR_OP_END_LOOP) {
         walks[instr->imm] = walking & level_bit(depth);
         walking |= walks[instr->imm] ? behind_exits[MIN2(depth, 31)] : 0;
         depth--;
      }
   }
   return walks;
}
