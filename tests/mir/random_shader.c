/* The control flow is made first, in the shapes that divergent and uniform branches give. Sources
 * are then drawn from the temps whose blocks dominate on the graph of their file.
 */
#include "random_shader.h"

#define MAX_BLOCKS 64
#define NO_FILE MIR_MAX_FILES

typedef struct loop {
   mir_block_id header;
   mir_block_vec breaks[MIR_GRAPH_COUNT];
} loop;

typedef struct known_temp {
   mir_operand operand;
   uint32_t block;
   bool is_late; /* an exit instruction defines it */
} known_temp;

typedef struct generator {
   const test_target *target;
   util_random *random;
   mir_shader *shader;
   util_arena *arena;
   uint64_t dominators[MIR_GRAPH_COUNT][MAX_BLOCKS];
   UTIL_VEC(known_temp) temps;
   mir_block_id block;
   unsigned reach; /* how many temps back a source may be */
} generator;

static unsigned
below(generator *g, unsigned limit)
{
   return util_random_below(g->random, limit);
}

static bool
one_in(generator *g, unsigned odds)
{
   return !below(g, odds);
}

static mir_block_id
follow(generator *g, mir_block_id logical, mir_block_id linear)
{
   mir_block_id block = mir_add_block(g->shader, 0);
   mir_add_edge(g->shader, MIR_LOGICAL, logical, block);
   mir_add_edge(g->shader, MIR_LINEAR, linear, block);
   return block;
}

static mir_block_id add_statements(generator *g, mir_block_id from, unsigned depth, loop *l);

static void
add_jump(generator *g, mir_graph graph, mir_block_id from, loop *l, bool is_break)
{
   if (is_break)
      util_vec_push(g->arena, &l->breaks[graph], from);
   else
      mir_add_edge(g->shader, graph, from, l->header);
}

static mir_block_id
add_if(generator *g, mir_block_id head, unsigned depth, loop *l, bool must_break)
{
   bool is_divergent = !one_in(g, 3);
   bool jumps = must_break || (l && one_in(g, 4)), is_break = must_break || one_in(g, 2);

   mir_block_id then_end = add_statements(g, follow(g, head, head), depth + 1, l);
   if (jumps)
      add_jump(g, MIR_LOGICAL, then_end, l, is_break);
   if (jumps && (!is_divergent || must_break || one_in(g, 2)))
      add_jump(g, MIR_LINEAR, then_end, l, is_break);

   mir_block_id before_else = head;
   if (is_divergent) {
      before_else = mir_add_block(g->shader, 0);
      mir_add_edge(g->shader, MIR_LINEAR, head, before_else);
      mir_add_edge(g->shader, MIR_LINEAR, then_end, before_else);
   }
   mir_block_id else_end = add_statements(g, follow(g, head, before_else), depth + 1, l);
   mir_block_id merge = follow(g, else_end, else_end);
   if (!jumps)
      mir_add_edge(g->shader, MIR_LOGICAL, then_end, merge);
   if (is_divergent || !jumps)
      mir_add_edge(g->shader, MIR_LINEAR, is_divergent ? before_else : then_end, merge);
   return merge;
}

static mir_block_id
add_loop(generator *g, mir_block_id from, unsigned depth)
{
   loop l = {.header = follow(g, from, from)};
   mir_get_block(g->shader, l.header)->flags = MIR_BLOCK_LOOP_HEADER;
   mir_block_id end = add_statements(g, l.header, depth + 1, &l);
   end = add_if(g, end, depth + 2, &l, true);
   end = add_statements(g, end, depth + 1, &l);
   if (one_in(g, 2))
      util_vec_push(g->arena, &l.breaks[MIR_LINEAR], end);

   mir_block_id exit = mir_add_block(g->shader, 0);
   for (unsigned graph = 0; graph < MIR_GRAPH_COUNT; graph++) {
      mir_add_edge(g->shader, (mir_graph)graph, end, l.header);
      for (uint32_t i = 0; i < l.breaks[graph].count; i++)
         mir_add_edge(g->shader, (mir_graph)graph, l.breaks[graph].data[i], exit);
   }
   return exit;
}

static mir_block_id
add_statements(generator *g, mir_block_id from, unsigned depth, loop *l)
{
   while (depth < 4 && g->shader->blocks.count < MAX_BLOCKS - 32 && below(g, depth + 3) < 2)
      from = one_in(g, 2) ? add_if(g, from, depth, l, false) : add_loop(g, from, depth);
   return from;
}

static void
find_dominators(generator *g, mir_graph graph)
{
   for (uint32_t b = 0; b < g->shader->blocks.count; b++) {
      const mir_block_vec *preds = &g->shader->blocks.data[b].preds[graph];
      uint64_t common = preds->count ? ~UINT64_C(0) : 0;
      for (uint32_t i = 0; i < preds->count; i++) {
         if (preds->data[i].index < b)
            common &= g->dominators[graph][preds->data[i].index];
      }
      g->dominators[graph][b] = common | UINT64_C(1) << b;
   }
}

static mir_graph
graph_of(const generator *g, unsigned file)
{
   return g->target->mir.files[file].graph;
}

static unsigned
pick_file(generator *g, bool only_linear)
{
   unsigned file = below(g, g->target->mir.num_files);
   if (only_linear && graph_of(g, file) == MIR_LOGICAL)
      return graph_of(g, 0) == MIR_LINEAR ? 0 : NO_FILE;
   return file;
}

static unsigned
pick_size(generator *g, unsigned file)
{
   const char *sizes = g->target->sizes[file];
   return (unsigned)sizes[below(g, (unsigned)strlen(sizes))];
}

/* A source of the given size, or of any if that is 0. It may be part of a temp, or no temp. */
static mir_operand
pick_source(generator *g, unsigned file, unsigned size, bool allow_late)
{
   uint64_t dominators = g->dominators[graph_of(g, file)][g->block.index];
   for (unsigned tries = 0; g->temps.count && tries < 24; tries++) {
      unsigned reach = tries > 8 || one_in(g, 6) ? g->temps.count : MIN2(g->temps.count, g->reach);
      known_temp temp = g->temps.data[g->temps.count - 1 - below(g, reach)];
      if (temp.operand.file != file || !(dominators >> temp.block & 1) ||
          temp.operand.size < size || (temp.is_late && temp.block == g->block.index && !allow_late))
         continue;
      if (!size)
         size = one_in(g, 5) ? 1 : temp.operand.size;
      if (temp.operand.size == size || one_in(g, 3))
         return mir_part(temp.operand, below(g, temp.operand.size - size + 1), size);
   }
   return one_in(g, 4) ? mir_undef(MAX2(size, 1)) : mir_const(below(g, 8), MAX2(size, 1));
}

/* A copy into a logical file may read a linear one. */
static mir_operand
pick_copy_source(generator *g, unsigned file, unsigned size, bool allow_late)
{
   if (one_in(g, 10))
      return mir_const(below(g, 8), size);
   bool crosses = graph_of(g, file) == MIR_LOGICAL && graph_of(g, 0) == MIR_LINEAR && one_in(g, 6);
   return pick_source(g, crosses ? 0 : file, size, allow_late);
}

static void
finish(generator *g, mir_instr *instr, unsigned flags)
{
   instr->flags |= flags;
   mir_append(g->shader, g->block, instr);
   for (unsigned i = 0; i < instr->num_defs; i++) {
      known_temp temp = {instr->operands[i], g->block.index, flags & MIR_INSTR_EXIT};
      temp.operand.flags = temp.operand.reg = 0;
      util_vec_push(g->arena, &g->temps, temp);
   }
}

static void
add_constraints(generator *g, mir_instr *instr)
{
   mir_operand *defs = mir_defs(instr), *srcs = mir_srcs(instr);
   if (instr->num_defs && instr->num_srcs && one_in(g, 5)) {
      srcs[0] = pick_copy_source(g, defs[0].file, defs[0].size, true);
      srcs[0].flags = defs[0].flags = MIR_OPERAND_TIED;
   }
   for (unsigned i = 0; i < instr->num_defs; i++)
      defs[i].flags |= one_in(g, 6) ? MIR_OPERAND_EARLY : 0;

   if (!g->target->has_fixed_operands || !one_in(g, 8))
      return;
   unsigned next = 0;
   for (unsigned i = 0; i < instr->num_defs + instr->num_srcs; i++) {
      mir_operand *operand = &instr->operands[i];
      bool is_tied_source = i >= instr->num_defs && (operand->flags & MIR_OPERAND_TIED);
      const mir_file *file = &g->target->mir.files[operand->file];
      if (operand->kind != MIR_OPERAND_TEMP || is_tied_source || one_in(g, 2))
         continue;
      next = (unsigned)util_align(next + below(g, 8), mir_alignment(file, operand->size));
      if (next + operand->size > file->num_regs)
         return;
      operand->flags |= MIR_OPERAND_FIXED;
      operand->reg = file->first_reg + next;
      next += operand->size;
   }
}

static void
add_operation(generator *g, unsigned flags, bool only_linear)
{
   static const unsigned others[] = {TEST_OP_EFFECT, TEST_OP_LOAD, TEST_OP_LOAD, TEST_OP_STORE};
   bool is_pure = one_in(g, 2) && !flags;
   unsigned op = is_pure ? TEST_OP_PURE : others[below(g, ARRAY_SIZE(others))];
   unsigned num_defs = one_in(g, 3) ? below(g, 3) : 1;
   mir_instr *instr = mir_new_instr(g->shader, op, num_defs, below(g, 4));
   for (unsigned i = 0; i < instr->num_defs + instr->num_srcs; i++) {
      unsigned file = pick_file(g, only_linear);
      instr->operands[i] = i < instr->num_defs ? mir_new_temp(g->shader, file, pick_size(g, file))
                                               : pick_source(g, file, 0, true);
   }
   add_constraints(g, instr);
   finish(g, instr, flags | (is_pure ? MIR_INSTR_PURE : 0));
}

/* Cuts a size into at most eight parts. */
static unsigned
cut(generator *g, unsigned size, unsigned parts[8])
{
   unsigned count = 0;
   for (; size; size -= parts[count++])
      parts[count] = count == 7 ? size : one_in(g, 3) ? 1 + below(g, size) : 1;
   return count;
}

static void
add_pseudo(generator *g, unsigned file)
{
   unsigned size = pick_size(g, file), parts[8], count = cut(g, size, parts);
   mir_instr *instr;

   switch (below(g, 3)) {
   case 0:
      instr = mir_new_instr(g->shader, MIR_OP_COLLECT, 1, count);
      instr->operands[0] = mir_new_temp(g->shader, file, size);
      for (unsigned i = 0; i < count; i++)
         mir_srcs(instr)[i] = pick_copy_source(g, file, parts[i], true);
      break;
   case 1:
      instr = mir_new_instr(g->shader, MIR_OP_SPLIT, count, 1);
      mir_srcs(instr)[0] = pick_source(g, file, size, true);
      if (mir_srcs(instr)[0].kind != MIR_OPERAND_TEMP)
         return;
      for (unsigned i = 0; i < count; i++)
         instr->operands[i] = mir_new_temp(g->shader, file, parts[i]);
      break;
   default:
      count = MIN2(count, 3);
      instr = mir_new_instr(g->shader, MIR_OP_COPY, count, count);
      for (unsigned i = 0; i < count; i++) {
         instr->operands[i] = mir_new_temp(g->shader, file, parts[i]);
         mir_srcs(instr)[i] = pick_copy_source(g, file, parts[i], true);
      }
      break;
   }
   finish(g, instr, 0);
}

static void
add_inputs(generator *g)
{
   unsigned next[MIR_MAX_FILES] = {0};
   mir_instr *instr = mir_new_instr(g->shader, MIR_OP_INPUT, 1 + below(g, 4), 0);
   for (unsigned i = 0; i < instr->num_defs; i++) {
      unsigned file = pick_file(g, false), size = 1 + below(g, 2);
      const mir_file *desc = &g->target->mir.files[file];
      next[file] = (unsigned)util_align(next[file] + below(g, 2), mir_alignment(desc, size));
      instr->operands[i] = mir_new_temp(g->shader, file, size);
      instr->operands[i].flags = MIR_OPERAND_FIXED;
      instr->operands[i].reg = desc->first_reg + next[file];
      next[file] += size;
   }
   finish(g, instr, 0);
}

static void
add_phis(generator *g, bool only_linear)
{
   for (unsigned count = below(g, one_in(g, 4) ? 16 : 4); count; count--) {
      unsigned file = pick_file(g, only_linear);
      unsigned num_srcs = mir_get_block(g->shader, g->block)->preds[graph_of(g, file)].count;
      mir_instr *phi = mir_new_instr(g->shader, MIR_OP_PHI, 1, num_srcs);
      phi->operands[0] = mir_new_temp(g->shader, file, pick_size(g, file));
      finish(g, phi, 0);
   }
}

static void
fill_block(generator *g)
{
   const mir_block *block = mir_get_block(g->shader, g->block);
   bool only_linear = g->block.index && !block->preds[MIR_LOGICAL].count;
   bool has_linear = graph_of(g, 0) == MIR_LINEAR;

   if (!g->block.index)
      add_inputs(g);
   else if (has_linear || !only_linear)
      add_phis(g, only_linear);
   if (has_linear && one_in(g, 3))
      add_operation(g, MIR_INSTR_ENTRY, true);

   for (unsigned i = has_linear || !only_linear ? below(g, one_in(g, 4) ? 24 : 6) : 0; i; i--) {
      if (one_in(g, 4))
         add_pseudo(g, pick_file(g, only_linear));
      else
         add_operation(g, 0, only_linear);
   }

   if (has_linear && one_in(g, 3))
      add_operation(g, MIR_INSTR_EXIT, true);
   if (block->succs[MIR_LINEAR].count > 1) {
      mir_instr *branch = mir_new_instr(g->shader, TEST_OP_BRANCH, 0, has_linear && one_in(g, 2));
      if (branch->num_srcs)
         branch->operands[0] = pick_source(g, 0, 0, true);
      finish(g, branch, MIR_INSTR_EXIT);
   }
}

/* Later temps are hidden for the moment, so that the recent ones are those of the predecessor. */
static void
fill_phi_sources(generator *g, mir_block *succ, mir_graph graph)
{
   for (uint32_t i = 0; i < succ->instrs.count && succ->instrs.data[i]->op == MIR_OP_PHI; i++) {
      mir_instr *phi = succ->instrs.data[i];
      mir_operand def = phi->operands[0];
      for (uint32_t slot = 0; graph_of(g, def.file) == graph && slot < phi->num_srcs; slot++) {
         g->block = succ->preds[graph].data[slot];
         uint32_t all = g->temps.count;
         while (g->temps.data[g->temps.count - 1].block > g->block.index)
            g->temps.count--;
         mir_srcs(phi)[slot] = pick_copy_source(g, def.file, def.size, graph == MIR_LINEAR);
         g->temps.count = all;
      }
   }
}

mir_shader *
test_random_shader(util_job *job, const test_target *target, util_random *random)
{
   generator g = {target, random, mir_shader_create(job, &target->mir), &job->arena};
   g.reach = 4u << below(&g, 4);
   add_statements(&g, mir_add_block(g.shader, 0), 0, NULL);
   assert(g.shader->blocks.count <= MAX_BLOCKS);
   find_dominators(&g, MIR_LOGICAL);
   find_dominators(&g, MIR_LINEAR);

   for (g.block.index = 0; g.block.index < g.shader->blocks.count; g.block.index++)
      fill_block(&g);
   for (uint32_t b = 0; b < g.shader->blocks.count; b++) {
      fill_phi_sources(&g, &g.shader->blocks.data[b], MIR_LOGICAL);
      fill_phi_sources(&g, &g.shader->blocks.data[b], MIR_LINEAR);
   }
   return g.shader;
}
