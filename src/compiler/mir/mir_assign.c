/* Register assignment, in one forward walk. A block starts with the registers of its first
 * predecessor; mir_resolve_edges reconciles the others afterwards.
 */
#include "compiler/mir/mir_assigner.h"

static const mir_reg_mask no_regs;

static ALWAYS_INLINE void
release(mir_assigner *a, uint32_t id)
{
   mir_vacate(a, id);
   if (a->temps[id].affinity)
      mir_note_death(a, id);
}

static ALWAYS_INLINE void
define(mir_assigner *a, mir_operand *def, unsigned reg)
{
   if (a->temps[def->value].affinity)
      mir_note_definition(a, def->value, reg);
   mir_occupy(a, def->value, reg);
   def->reg = a->files[def->file].desc->first_reg + reg;
}

static ALWAYS_INLINE int
local_reg(const mir_assigner *a, mir_operand operand)
{
   return (int)operand.reg - a->files[operand.file].desc->first_reg;
}

/* A free register for a temp, or MIR_NO_REG. */
static ALWAYS_INLINE int
choose(const mir_assigner *a, uint32_t id)
{
   const mir_assigned_temp *temp = &a->temps[id];
   const mir_assigned_file *file = &a->files[temp->file];
   if (unlikely(temp->is_defined) && mir_is_free(file, temp->home, temp->size))
      return temp->home;

   int reg = temp->affinity ? mir_wished_reg(a, id) : MIR_NO_REG;
   if (reg == MIR_NO_REG)
      reg = mir_find_run(file, &file->reserved, temp->size);
   return likely(reg != MIR_NO_REG) ? reg : mir_find_run(file, &no_regs, temp->size);
}

static ALWAYS_INLINE void
locate(const mir_assigner *a, mir_operand *src)
{
   src->reg = a->files[src->file].desc->first_reg + a->temps[src->value].reg + src->offset;
}

/* Fills in the sources and frees those that die. Returns all their flags. */
static ALWAYS_INLINE unsigned
read_sources(mir_assigner *a, mir_instr *instr)
{
   unsigned flags = 0;
   mir_operand *src = mir_srcs(instr);
   for (const mir_operand *end = src + instr->num_srcs; src < end; src++) {
      if (src->kind != MIR_OPERAND_TEMP)
         continue;
      flags |= src->flags;
      if (likely(!(src->flags & MIR_OPERAND_FIXED)))
         locate(a, src);
      if (src->flags & MIR_OPERAND_KILL)
         release(a, src->value);
   }
   return flags;
}

static bool
is_temp_in(mir_operand operand, unsigned file)
{
   return operand.kind == MIR_OPERAND_TEMP && operand.file == file;
}

static bool
needs_register(const mir_instr *instr, mir_operand def)
{
   return def.kind == MIR_OPERAND_TEMP &&
          !((def.flags & MIR_OPERAND_KILL) && mir_is_pseudo_copy(instr));
}

/* Marks a definition's registers as used, but not yet as its own. */
static bool
propose(mir_assigner *a, mir_operand *def, int reg)
{
   mir_assigned_file *file = &a->files[def->file];
   if (reg == MIR_NO_REG || mir_mask_get(&file->used, (unsigned)reg, def->size))
      return false;

   mir_mask_set(&file->used, (unsigned)reg, def->size);
   def->reg = file->desc->first_reg + reg;
   return true;
}

static int
choose_constrained(mir_assigner *a, mir_instr *instr, const mir_operand *def)
{
   mir_assigned_file *file = &a->files[def->file];
   bool is_fixed = def->flags & MIR_OPERAND_FIXED;
   mir_reg_mask used = file->used;

   for (unsigned i = 0; i < instr->num_srcs; i++) {
      mir_operand src = mir_srcs(instr)[i];
      if (!is_temp_in(src, def->file))
         continue;
      const mir_assigned_temp *temp = &a->temps[src.value];
      if (def == instr->operands && (src.flags & MIR_OPERAND_TIED)) {
         file->used = used;
         return !is_fixed || temp->reg == local_reg(a, *def) ? temp->reg : MIR_NO_REG;
      }
      if (def->flags & MIR_OPERAND_EARLY)
         mir_mask_set(&file->used, temp->reg, temp->size);
   }

   int reg = is_fixed ? local_reg(a, *def) : choose(a, def->value);
   if (is_fixed && mir_mask_get(&file->used, (unsigned)reg, def->size))
      reg = MIR_NO_REG;
   file->used = used;
   return reg;
}

static bool
propose_definitions(mir_assigner *a, mir_instr *instr, unsigned file)
{
   for (unsigned i = 0; i < instr->num_srcs; i++) {
      mir_operand src = mir_srcs(instr)[i];
      if (is_temp_in(src, file) && (src.flags & MIR_OPERAND_FIXED) &&
          a->temps[src.value].reg != local_reg(a, src))
         return false;
   }
   for (unsigned i = 0; i < instr->num_defs; i++) {
      mir_operand *def = &instr->operands[i];
      if (is_temp_in(*def, file) && !propose(a, def, choose_constrained(a, instr, def)))
         return false;
   }
   return true;
}

/* Where a definition of a copy or split would need no move, or MIR_NO_REG. */
static int
source_place(const mir_assigner *a, mir_instr *instr, unsigned def, unsigned offset)
{
   bool is_split = instr->op == MIR_OP_SPLIT;
   mir_operand src = mir_srcs(instr)[is_split ? 0 : def];
   if (!is_temp_in(src, instr->operands[def].file))
      return MIR_NO_REG;
   return local_reg(a, src) + (is_split ? (int)offset : 0);
}

static bool
propose_copies(mir_assigner *a, mir_instr *instr, unsigned file)
{
   /* First those that can stay where they are, so that the others do not take their places. The
    * early flag, which a copy has no other use for, marks the rest until the second round.
    */
   for (unsigned i = 0, offset = 0; i < instr->num_defs; offset += instr->operands[i++].size) {
      mir_operand *def = &instr->operands[i];
      if (!needs_register(instr, *def) || def->file != file)
         continue;
      int reg = source_place(a, instr, i, offset);
      if (!mir_is_legal(&a->files[file], reg, def->size) || !propose(a, def, reg))
         def->flags |= MIR_OPERAND_EARLY;
   }

   bool fits = true;
   for (unsigned i = 0; i < instr->num_defs; i++) {
      mir_operand *def = &instr->operands[i];
      if (is_temp_in(*def, file) && (def->flags & MIR_OPERAND_EARLY)) {
         def->flags &= ~MIR_OPERAND_EARLY;
         fits = fits && propose(a, def, choose(a, def->value));
      }
   }
   return fits;
}

static bool
propose_collect(mir_assigner *a, mir_instr *instr)
{
   mir_operand *def = instr->operands;
   const mir_assigned_file *file = &a->files[def->file];
   int best = MIR_NO_REG, offset = 0, last_tried = MIR_NO_REG;
   unsigned best_units = 0;
   int best_gain = 0;

   for (unsigned i = 0; i < instr->num_srcs; offset += mir_srcs(instr)[i++].size) {
      mir_operand src = mir_srcs(instr)[i];
      int reg = is_temp_in(src, def->file) ? local_reg(a, src) - offset : MIR_NO_REG;
      if (reg == last_tried || !mir_is_legal(file, reg, def->size))
         continue;
      last_tried = reg;

      unsigned units = mir_units_in_place(a, instr, reg);
      int in_the_way = __builtin_popcountll(mir_mask_get(&file->used, (unsigned)reg, def->size));
      if (in_the_way) {
         best_gain = MAX2(best_gain, (int)units - in_the_way);
      } else if (units > best_units) {
         best_units = units;
         best = reg;
      }
   }
   /* Moving a few others out can beat moving the sources in, though they may have to come back. */
   if (best_gain > (int)best_units + 1)
      return false;
   return propose(a, def, best != MIR_NO_REG ? best : choose(a, def->value));
}

/* Defines the instruction's temps in one file, splitting ranges if it must. */
static void
place_in_file(mir_assigner *a, mir_instr *instr, unsigned file)
{
   mir_reg_mask used = a->files[file].used;
   bool fits = instr->op == MIR_OP_COLLECT ? propose_collect(a, instr)
               : mir_is_pseudo_copy(instr) ? propose_copies(a, instr, file)
                                           : propose_definitions(a, instr, file);
   a->files[file].used = used;
   if (!fits)
      mir_repack(a, instr, file);

   for (unsigned i = 0; i < instr->num_defs; i++) {
      mir_operand *def = &instr->operands[i];
      if (needs_register(instr, *def) && def->file == file)
         define(a, def, (unsigned)local_reg(a, *def));
   }
}

static void
place_definitions(mir_assigner *a, mir_instr *instr)
{
   uint64_t files = 0;
   for (unsigned i = 0; i < instr->num_defs + instr->num_srcs; i++) {
      mir_operand operand = instr->operands[i];
      if (operand.kind == MIR_OPERAND_TEMP &&
          (i < instr->num_defs || (operand.flags & MIR_OPERAND_FIXED)))
         files |= 1u << operand.file;
   }
   while (files)
      place_in_file(a, instr, util_take_bit(&files));
}

static void
emit_moves(mir_assigner *a, const mir_instr *beside)
{
   mir_instr *copy = mir_take_moves(a);
   mir_place_beside(copy, beside);
   a->out.data[a->out.count++] = copy;
}

static NOINLINE void
assign_general(mir_assigner *a, mir_instr *instr)
{
   place_definitions(a, instr);
   if (a->moves.count) {
      emit_moves(a, instr);
      for (unsigned i = 0; i < instr->num_srcs; i++) {
         if (mir_srcs(instr)[i].kind == MIR_OPERAND_TEMP)
            locate(a, &mir_srcs(instr)[i]);
      }
   }
   for (unsigned i = 0; i < instr->num_defs; i++) {
      mir_operand def = instr->operands[i];
      if (def.kind == MIR_OPERAND_TEMP && (def.flags & MIR_OPERAND_KILL))
         release(a, def.value);
   }
}

/* Most instructions have no constraint, define at most one temp, and find a free register. */
static ALWAYS_INLINE bool
assign_simple(mir_assigner *a, mir_instr *instr, unsigned source_flags)
{
   if (unlikely(source_flags & ~MIR_OPERAND_KILL))
      return false;
   for (unsigned i = 1; i < instr->num_defs; i++) {
      if (instr->operands[i].kind == MIR_OPERAND_TEMP)
         return false;
   }

   mir_operand *def = instr->operands;
   if (!instr->num_defs || def->kind != MIR_OPERAND_TEMP)
      return true;
   int reg = unlikely(def->flags) ? MIR_NO_REG : choose(a, def->value);
   if (unlikely(reg == MIR_NO_REG))
      return false;
   define(a, def, (unsigned)reg);
   return true;
}

static mir_operand
placed_part(mir_operand operand, unsigned offset, unsigned size)
{
   operand.reg += offset;
   return mir_part(operand, offset, size);
}

static NOINLINE void
assign_pseudo_copy(mir_assigner *a, mir_instr *instr)
{
   read_sources(a, instr);
   place_definitions(a, instr);

   const mir_operand *defs = mir_defs(instr), *srcs = mir_srcs(instr);
   unsigned offset = 0;
   if (instr->op == MIR_OP_COLLECT) {
      for (unsigned i = 0; i < instr->num_srcs; offset += srcs[i++].size)
         mir_add_move(a, placed_part(defs[0], offset, srcs[i].size), srcs[i]);
   } else {
      for (unsigned i = 0; i < instr->num_defs; offset += defs[i++].size) {
         if (defs[i].kind != MIR_OPERAND_REG && !needs_register(instr, defs[i]))
            continue;
         bool is_split = instr->op == MIR_OP_SPLIT;
         mir_add_move(a, defs[i], is_split ? placed_part(srcs[0], offset, defs[i].size) : srcs[i]);
      }
   }
   if (a->moves.count)
      emit_moves(a, instr);
}

/* The free register that most of a phi's sources were last in, or MIR_NO_REG. */
static int
vote(const mir_assigner *a, mir_instr *phi)
{
   mir_operand def = phi->operands[0];
   int best = MIR_NO_REG;
   unsigned lead = 0;

   for (unsigned i = 0; i < phi->num_srcs; i++) {
      mir_operand src = mir_srcs(phi)[i];
      if (src.kind != MIR_OPERAND_TEMP || !a->temps[src.value].is_defined)
         continue;
      int reg = a->temps[src.value].reg;
      if (!mir_is_free(&a->files[def.file], reg, def.size))
         continue;
      if (!lead)
         best = reg;
      lead += reg == best ? 1 : -1;
   }
   return best;
}

static void
assign_phis(mir_assigner *a, mir_instr **phis, uint32_t count)
{
   for (uint32_t i = 0; i < count; i++) {
      int reg = vote(a, phis[i]);
      if (reg != MIR_NO_REG)
         define(a, phis[i]->operands, (unsigned)reg);
   }
   for (uint32_t i = 0; i < count; i++) {
      mir_operand *def = phis[i]->operands;
      if (a->temps[def->value].is_resident)
         continue;
      int reg = choose(a, def->value);
      if (reg == MIR_NO_REG) {
         /* The copies on the block's edges will make these moves. */
         mir_repack(a, phis[i], def->file);
         a->moves.count = 0;
         reg = local_reg(a, *def);
      }
      define(a, def, (unsigned)reg);
   }
}

static mir_placements
record_away(mir_assigner *a, unsigned graph)
{
   if (!a->away[graph].count)
      return (mir_placements){0};

   mir_placement *placements = util_new(a->arena, mir_placement, a->away[graph].count);
   uint32_t count = 0;
   for (uint32_t i = 0; i < a->away[graph].count; i++) {
      uint32_t id = a->away[graph].data[i];
      mir_assigned_temp *temp = &a->temps[id];
      temp->is_listed = temp->is_resident && temp->reg != temp->home;
      if (temp->is_listed) {
         a->away[graph].data[count] = id;
         placements[count++] = (mir_placement){id, temp->reg};
      }
   }
   a->away[graph].count = count;
   return (mir_placements){placements, count};
}

static void
send_to(mir_assigner *a, uint32_t id, unsigned reg)
{
   if (a->temps[id].is_resident)
      mir_vacate(a, id);
   a->temps[id].reg = (uint8_t)reg;
   util_vec_push(a->arena, &a->arriving, id);
}

/* Nothing reaches the block, so any registers will do. */
static void
enter_unreachable(mir_assigner *a, unsigned graph, mir_set in)
{
   const uint32_t *members = a->live->members[graph].data;
   mir_set_difference old = mir_set_compare(a->resident[graph], (mir_set){0});
   for (uint32_t member; mir_set_next(&old, &member);)
      mir_vacate(a, members[member]);

   mir_set_difference all = mir_set_compare(in, (mir_set){0});
   for (uint32_t member; mir_set_next(&all, &member);) {
      mir_instr *phi = mir_new_instr(a->shader, MIR_OP_PHI, 1, 0);
      phi->operands[0] = mir_whole(a->shader, members[member]);
      assign_phis(a, &phi, 1);
   }
}

static void
enter_block(mir_assigner *a, uint32_t index, unsigned graph)
{
   const mir_block_vec *preds = &a->shader->blocks.data[index].preds[graph];
   mir_set in = a->live->blocks[index].in[graph];
   if (!preds->count || preds->data[0].index >= index) {
      enter_unreachable(a, graph, in);
      return;
   }

   mir_set_difference changes = mir_set_compare(a->resident[graph], in);
   for (uint32_t member; mir_set_next(&changes, &member);) {
      uint32_t id = a->live->members[graph].data[member];
      if (a->temps[id].is_resident)
         release(a, id);
      else
         send_to(a, id, a->temps[id].home);
   }
   for (uint32_t i = 0; i < a->away[graph].count; i++) {
      uint32_t id = a->away[graph].data[i];
      if (a->temps[id].is_resident)
         send_to(a, id, a->temps[id].home);
   }
   mir_placements away = a->blocks[preds->data[0].index].away_out[graph];
   for (uint32_t i = 0; i < away.count; i++) {
      if (mir_is_live_in(a->live, index, (mir_graph)graph, away.data[i].temp))
         send_to(a, away.data[i].temp, away.data[i].reg);
   }

   for (uint32_t i = 0; i < a->arriving.count; i++) {
      uint32_t id = a->arriving.data[i];
      if (!a->temps[id].is_resident)
         mir_occupy(a, id, a->temps[id].reg);
   }
   a->arriving.count = 0;
}

static void
record_branch(mir_assigner *a, mir_assigned_block *info, mir_instr *branch)
{
   unsigned num_files = a->shader->target->num_files;
   info->used_at_branch = util_new(a->arena, mir_reg_mask, num_files);
   for (unsigned file = 0; file < num_files; file++)
      info->used_at_branch[file] = a->files[file].used;

   for (unsigned i = 0; i < branch->num_srcs; i++) {
      mir_operand src = mir_srcs(branch)[i];
      if (src.kind == MIR_OPERAND_TEMP)
         mir_mask_set(&info->used_at_branch[src.file], (unsigned)local_reg(a, src), src.size);
   }
}

static void
assign_body(mir_assigner *a, mir_block *block, uint32_t first)
{
   /* Each instruction gains at most one copy. */
   a->out.count = 0;
   util_vec_reserve(a->arena, &a->out, 2 * block->instrs.count);

   for (uint32_t i = first; i < block->instrs.count; i++) {
      mir_instr *instr = block->instrs.data[i];
      if (mir_is_pseudo_copy(instr)) {
         assign_pseudo_copy(a, instr);
         continue;
      }
      if (!assign_simple(a, instr, read_sources(a, instr)))
         assign_general(a, instr);
      a->out.data[a->out.count++] = instr;
   }

   block->instrs.count = 0;
   util_vec_reserve(&a->shader->job->arena, &block->instrs, a->out.count);
   block->instrs.count = a->out.count;
   if (a->out.count)
      memcpy(block->instrs.data, a->out.data, a->out.count * sizeof(mir_instr *));
}

static void
assign_block(mir_assigner *a, uint32_t index)
{
   mir_block *block = &a->shader->blocks.data[index];
   const mir_live_block *live = &a->live->blocks[index];
   mir_assigned_block *info = &a->blocks[index];

   for (unsigned graph = 0; index && graph < MIR_GRAPH_COUNT; graph++) {
      if (live->on_graph[graph])
         enter_block(a, index, graph);
   }
   info->num_phis = mir_count_phis(block);
   if (info->num_phis) {
      info->phis = util_memdup(a->arena, block->instrs.data, info->num_phis * sizeof(mir_instr *));
      assign_phis(a, info->phis, info->num_phis);
   }
   for (unsigned graph = 0; graph < MIR_GRAPH_COUNT; graph++) {
      if (block->preds[graph].count > 1)
         info->away_in[graph] = record_away(a, graph);
   }

   assign_body(a, block, info->num_phis);

   for (unsigned graph = 0; graph < MIR_GRAPH_COUNT; graph++) {
      if (live->on_graph[graph]) {
         a->resident[graph] = live->out[graph];
         info->away_out[graph] = record_away(a, graph);
      }
   }
   if (block->succs[MIR_LINEAR].count > 1)
      record_branch(a, info, util_vec_last(&block->instrs));
}

static void
set_up_file(mir_assigned_file *file, const mir_file *desc, unsigned limit)
{
   assert(limit <= desc->num_regs && limit <= MIR_MAX_FILE_REGS && !(limit % desc->max_alignment));
   file->desc = desc;
   file->limit = limit;
   for (unsigned word = limit / 64; word < ARRAY_SIZE(file->used.words); word++)
      file->used.words[word] = word == limit / 64 ? ~util_mask(limit % 64) : ~UINT64_C(0);
}

void
mir_assign(mir_liveness *live, const unsigned limits[MIR_MAX_FILES])
{
   mir_shader *shader = live->shader;
   mir_assigner *a = util_znew(live->arena, mir_assigner, 1);
   a->shader = shader;
   a->live = live;
   a->arena = live->arena;
   a->blocks = util_znew(a->arena, mir_assigned_block, shader->blocks.count);
   a->temps = util_new(a->arena, mir_assigned_temp, shader->temps.count);
   for (uint32_t id = 0; id < shader->temps.count; id++) {
      const mir_temp_info *info = &shader->temps.data[id];
      a->temps[id] = (mir_assigned_temp){.size = info->size, .file = info->file};
   }
   for (unsigned file = 0; file < shader->target->num_files; file++) {
      assert(live->demand[file] <= limits[file]);
      set_up_file(&a->files[file], &shader->target->files[file], limits[file]);
   }

   mir_find_affinities(a);
   for (uint32_t index = 0; index < shader->blocks.count; index++)
      assign_block(a, index);
   mir_resolve_edges(a);
   if (live->has_edge_blocks)
      mir_close_edge_blocks(live);

   for (unsigned file = 0; file < shader->target->num_files; file++)
      shader->files[file].high_water = a->files[file].high_water;
   shader->assigned = true;
}
