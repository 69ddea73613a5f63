/* Turns a back end's marks into the line table, and tells uniform branches from divergent ones. */
#include "compiler/analysis/analysis.h"

#include "compiler/mir/mir.h"

compiler_analysis *
analysis_begin(nir_shader *shader, bool is_full)
{
   compiler_analysis *analysis = util_znew(&shader->job->arena, compiler_analysis, 1);
   analysis->shader = shader;
   analysis->is_full = is_full;
   return analysis;
}

void
analysis_add_mark(compiler_analysis *analysis, uint32_t offset, uint32_t place)
{
   while (analysis->marks.count && util_vec_last(&analysis->marks).offset >= offset + !place)
      analysis->marks.count--;
   if (place) {
      util_vec_push(&analysis->shader->job->arena, &analysis->marks,
                    (analysis_mark){offset, place});
   }
}

/* Such code serves the instruction after it. At the end of a block that holds only before a loop,
 * whose variables it sets.
 */
void
analysis_note_allocation(const compiler_analysis *analysis, mir_shader *mir)
{
   uint32_t next = 0;
   for (uint32_t index = analysis ? mir->blocks.count : 0; index--;) {
      const mir_block *block = &mir->blocks.data[index];
      for (uint32_t i = block->instrs.count; i--;) {
         mir_instr *instr = block->instrs.data[i];
         next = instr->position = instr->position ? instr->position : next;
      }
      next = block->flags & MIR_BLOCK_LOOP_HEADER ? next : 0;
   }
}

/* The code that ends an arm or a loop belongs to its `if` or its `for`, not to its last line. */
static void
attribute_ends(nir_shader *shader)
{
   const nir_instr *instrs = shader->code.instrs.data;
   nir_position *positions = shader->code.positions.data;
   for (uint32_t i = 0; i < shader->code.instrs.count; i++) {
      if (instrs[i].op == NIR_OP_ELSE)
         positions[i] = positions[instrs[instrs[i].imm].imm];
      else if (instrs[i].op == NIR_OP_END_IF || instrs[i].op == NIR_OP_END_LOOP)
         positions[i] = positions[instrs[i].imm];
   }
}

static const compiler_lines *
make_lines(const compiler_analysis *analysis)
{
   const nir_shader *shader = analysis->shader;
   util_arena *arena = &shader->job->arena;
   compiler_line *entries = util_new(arena, compiler_line, analysis->marks.count);
   uint32_t count = 0;
   for (uint32_t i = 0; i < analysis->marks.count; i++) {
      analysis_mark mark = analysis->marks.data[i];
      nir_position at = shader->code.positions.data[mark.place];
      if (!count || entries[count - 1].file != at.file || entries[count - 1].line != at.line)
         entries[count++] = (compiler_line){mark.offset, at.file, at.line};
   }

   compiler_source_file *files = util_new(arena, compiler_source_file, shader->files.count);
   for (uint32_t i = 0; i < shader->files.count; i++)
      files[i] = (compiler_source_file){shader->files.data[i].name, shader->files.data[i].text};
   return util_memdup(arena, &(compiler_lines){entries, files, count, shader->files.count},
                      sizeof(compiler_lines));
}

/* A back end may treat more as divergent than is, so its findings are dropped first. */
static void
classify_branches(compiler_analysis *analysis)
{
   nir_shader *shader = analysis->shader;
   nir_instr *instrs = shader->code.instrs.data;
   uint32_t count = shader->code.instrs.count;
   for (uint32_t i = 0; i < count; i++)
      instrs[i].flags &= ~NIR_FLAG_DIVERGENT;
   nir_analyze_divergence(shader);

   analysis->branching = util_znew(&shader->job->arena, uint8_t, count);
   for (uint32_t i = 0; i < count; i++) {
      const nir_instr *decider = &instrs[i];
      switch (instrs[i].op) {
      case NIR_OP_IF:
      case NIR_OP_BREAK: break;
      case NIR_OP_ELSE: decider = &instrs[instrs[instrs[i].imm].imm]; break;
      case NIR_OP_END_LOOP: decider = &instrs[instrs[i].imm]; break;
      default: continue;
      }
      analysis->branching[i] =
         decider->flags & NIR_FLAG_DIVERGENT ? ANALYSIS_DIVERGENT : ANALYSIS_UNIFORM;
   }
}

void
analysis_finish(compiler_analysis *analysis, compiler_binary *binary)
{
   attribute_ends(analysis->shader);
   binary->lines = make_lines(analysis);
   if (analysis->is_full) {
      classify_branches(analysis);
      binary->analysis = analysis;
   }
}
