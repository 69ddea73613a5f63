#include "shader_text.h"

#include <stdlib.h>

#include "compiler/mir/mir_allocate.h"
#include "compiler/mir/mir_check.h"
#include "compiler/mir/mir_print.h"
#include "harness/test.h"

typedef struct edge {
   mir_graph graph;
   mir_block_id from, to;
} edge;

typedef struct parser {
   mir_shader *shader;
   const char *at;
   UTIL_VEC(edge) edges;
} parser;

static bool
take(parser *p, const char *word)
{
   p->at += strspn(p->at, " ,");
   bool found = !strncmp(p->at, word, strlen(word));
   p->at += found ? strlen(word) : 0;
   return found;
}

static bool
at_number(parser *p)
{
   return take(p, "") && *p->at >= '0' && *p->at <= '9';
}

static uint32_t
number(parser *p)
{
   char *end;
   EXPECT(at_number(p));
   uint32_t value = (uint32_t)strtoul(p->at, &end, 10);
   p->at = end;
   return value;
}

static void
parse_block(parser *p)
{
   mir_block_id block = mir_add_block(p->shader, 0);
   EXPECT_EQ(number(p), block.index);
   while (!take(p, "\n")) {
      unsigned graphs = take(p, "logical") ? 1 : take(p, "linear") ? 2 : take(p, "from") ? 3 : 0;
      EXPECT(graphs);
      while (at_number(p)) {
         mir_block_id pred = {number(p)};
         for (unsigned graph = 0; graph < MIR_GRAPH_COUNT; graph++) {
            if (graphs >> graph & 1)
               util_vec_push(&test_job()->arena, &p->edges, (edge){(mir_graph)graph, pred, block});
         }
      }
   }
}

/* Sizes and files of sources are filled in later, since a phi can name a temp before its time. */
static mir_operand
parse_operand(parser *p)
{
   if (take(p, "reg"))
      return mir_reg(number(p), 1);
   if (!take(p, "%"))
      return mir_const(number(p), 1);

   mir_operand operand = {.value = number(p), .kind = MIR_OPERAND_TEMP};
   if (take(p, ":")) {
      unsigned file = 0;
      while (!take(p, p->shader->target->files[file].prefix))
         EXPECT(++file < p->shader->target->num_files);
      EXPECT_EQ(operand.value, p->shader->temps.count);
      operand = mir_new_temp(p->shader, file, number(p));
   }
   if (take(p, "[")) {
      operand = mir_part(operand, number(p), 1);
      EXPECT(take(p, "]"));
   }
   if (take(p, "@")) {
      operand.reg = number(p);
      operand.flags |= MIR_OPERAND_FIXED;
   }
   operand.flags |= take(p, "!") ? MIR_OPERAND_TIED : 0;
   operand.flags |= take(p, "^") ? MIR_OPERAND_EARLY : 0;
   return operand;
}

static void
parse_instr(parser *p)
{
   static const char *const names[] = {"phi",  "input", "copy", "collect", "split", "spill",
                                       "fill", "op",    "use",  "branch",  "load",  "store"};
   mir_operand operands[32];
   unsigned count = 0, op = 0;
   unsigned flags = take(p, "entry") ? MIR_INSTR_ENTRY : take(p, "exit") ? MIR_INSTR_EXIT : 0;

   bool has_defs = p->at[strcspn(p->at, "=\n")] == '=';
   while (has_defs && !take(p, "="))
      operands[count++] = parse_operand(p);
   unsigned num_defs = count;
   while (!take(p, names[op]))
      EXPECT(++op < ARRAY_SIZE(names));
   while (!take(p, "\n"))
      operands[count++] = parse_operand(p);

   mir_instr *instr = mir_new_instr(p->shader, op, num_defs, count - num_defs);
   instr->flags = (uint16_t)(flags | (op == TEST_OP_PURE ? MIR_INSTR_PURE : 0) |
                             (op == TEST_OP_BRANCH ? MIR_INSTR_EXIT : 0));
   memcpy(instr->operands, operands, count * sizeof(mir_operand));
   mir_append(p->shader, (mir_block_id){p->shader->blocks.count - 1}, instr);
}

static void
complete_operands(const mir_shader *shader, mir_instr *instr)
{
   for (unsigned i = 0; i < instr->num_defs + instr->num_srcs; i++) {
      mir_operand *operand = &instr->operands[i];
      if (operand->kind != MIR_OPERAND_TEMP)
         continue;
      const mir_temp_info *info = &shader->temps.data[operand->value];
      operand->file = info->file;
      operand->size = operand->size ? operand->size : info->size;
      if (operand->flags & MIR_OPERAND_FIXED)
         operand->reg += shader->target->files[info->file].first_reg;
   }
}

mir_shader *
test_parse(const test_target *target, const char *text)
{
   parser p = {mir_shader_create(test_job(), &target->mir), text};
   mir_add_block(p.shader, 0);
   while (*p.at) {
      if (strncmp(p.at, "branch", 6) != 0 && take(&p, "b"))
         parse_block(&p);
      else
         parse_instr(&p);
   }

   for (uint32_t i = 0; i < p.edges.count; i++)
      mir_add_edge(p.shader, p.edges.data[i].graph, p.edges.data[i].from, p.edges.data[i].to);
   for (uint32_t b = 0; b < p.shader->blocks.count; b++) {
      const mir_instr_vec *instrs = &p.shader->blocks.data[b].instrs;
      for (uint32_t i = 0; i < instrs->count; i++)
         complete_operands(p.shader, instrs->data[i]);
   }
   return p.shader;
}

void
test_allocate(mir_shader *shader, unsigned first_limit, unsigned second_limit)
{
   unsigned limits[MIR_MAX_FILES] = {first_limit, second_limit};
   const mir_snapshot *before = mir_take_snapshot(shader);
   mir_liveness *live = mir_analyze_liveness(shader);

   for (unsigned file = 0; file < shader->target->num_files; file++) {
      unsigned alignment = shader->target->files[file].max_alignment;
      if (!limits[file])
         limits[file] = (unsigned)util_align(mir_demand(live, file), alignment);
      mir_spill(live, file, limits[file]);
   }
   mir_assign(live, limits);
   mir_check_allocation(before, shader);
}

const char *
test_print(const mir_shader *shader)
{
   util_text text = util_text_create(&test_job()->arena);
   mir_print(shader, &text);
   return util_text_string(&text);
}

unsigned
test_count(const mir_shader *shader, uint32_t first_block, uint32_t end_block, unsigned op)
{
   unsigned count = 0;
   for (uint32_t b = first_block; b < MIN2(end_block, shader->blocks.count); b++) {
      const mir_instr_vec *instrs = &shader->blocks.data[b].instrs;
      for (uint32_t i = 0; i < instrs->count; i++)
         count += instrs->data[i]->op == op;
   }
   return count;
}
