/* Replays an allocation symbolically, backwards.
 *
 * Each source makes a claim: this register holds that value. A claim is carried back along every
 * path, through copies, spills, fills and the snapshot's phis, until something writes its register
 * or slot. That must be the value's definition.
 */
#include "compiler/mir/mir_snapshot.h"

typedef struct claim {
   uint32_t location; /* a register, or a slot counted on from the registers */
   mir_value value;
} claim;

typedef UTIL_VEC(claim) claim_vec;

typedef struct checked_block {
   const mir_instr **originals;
   claim_vec claims; /* at its end */
   uint32_t num_traced;
   bool was_visited;
} checked_block;

typedef struct checker {
   const mir_snapshot *before;
   const mir_shader *shader;
   util_arena *arena;
   checked_block *blocks;
   uint32_t first_slot[MIR_MAX_FILES];
   uint8_t *graphs;   /* for each location */
   mir_value *wanted; /* for each location, at the current point */
   UTIL_VEC(uint32_t) touched;
   claim_vec carried; /* across the current instruction */
   uint32_t block, stale_end;
   const mir_instr *instr;
} checker;

static _Noreturn void
fail(const checker *c, const char *problem, uint32_t location, mir_value value)
{
   util_text text = util_text_create(c->arena);
   util_text_printf(&text, value & MIR_VALUE_IS_CONST ? "0x%x" : "%%%u", (uint32_t)(value >> 8));
   util_text_printf(&text, " (unit %u) is expected in %s %u, %s", (unsigned)(value & 0xff),
                    location < MIR_MAX_REGS ? "register" : "spill location",
                    location < MIR_MAX_REGS ? location : location - MIR_MAX_REGS, problem);
   mir_check_fail(c->shader, c->block, c->instr, util_text_string(&text));
}

static void
want(checker *c, uint32_t location, mir_value value)
{
   if (!value || c->wanted[location] == value)
      return;
   if (c->wanted[location])
      fail(c, "and so is another value", location, value);
   c->wanted[location] = value;
   util_vec_push(c->arena, &c->touched, location);
}

static void
expect_write(const checker *c, uint32_t location, mir_value value)
{
   if (c->wanted[location] && c->wanted[location] != value)
      fail(c, "which gets something else", location, c->wanted[location]);
}

static void
carry(checker *c, uint32_t location, mir_value value)
{
   if (value)
      util_vec_push(c->arena, &c->carried, (claim){location, value});
}

static void
trace_copy(checker *c, mir_operand def, mir_operand src, bool is_new)
{
   for (unsigned unit = 0; unit < def.size; unit++) {
      uint32_t location = def.reg + unit;
      if (def.kind == MIR_OPERAND_REG) {
         if (is_new && src.kind == MIR_OPERAND_TEMP)
            carry(c, src.reg + unit, mir_value_of(c->before, src, unit));
      } else if (src.kind == MIR_OPERAND_TEMP) {
         carry(c, src.reg + unit, c->wanted[location]);
      } else if (src.kind != MIR_OPERAND_REG) {
         expect_write(c, location, mir_value_of(c->before, src, unit));
      } else if (def.value < c->before->num_temps) {
         expect_write(c, location, mir_value_of(c->before, def, unit));
      }
   }
}

static void
trace_slot_access(checker *c, const mir_instr *instr)
{
   mir_operand temp = instr->operands[0];
   for (unsigned unit = 0; unit < temp.size; unit++) {
      uint32_t slot = c->first_slot[temp.file] + instr->imm[0] + unit;
      if (instr->op == MIR_OP_FILL) {
         carry(c, slot, c->wanted[temp.reg + unit]);
      } else {
         carry(c, temp.reg + unit, c->wanted[slot]);
         c->wanted[slot] = 0;
      }
   }
}

static void
trace_original(checker *c, const mir_instr *instr, const mir_instr *original, bool is_new)
{
   for (unsigned i = 0; i < instr->num_defs + instr->num_srcs; i++) {
      mir_operand operand = instr->operands[i];
      for (unsigned unit = 0; operand.kind == MIR_OPERAND_TEMP && unit < operand.size; unit++) {
         mir_value value = mir_value_of(c->before, original->operands[i], unit);
         if (i < instr->num_defs)
            expect_write(c, operand.reg + unit, value);
         else if (is_new)
            carry(c, operand.reg + unit, value);
      }
   }
}

/* Ends the claims on definitions. None may be left on a register whose temp is flagged as dead. */
static void
end_claims(checker *c, const mir_instr *instr)
{
   for (unsigned i = 0; i < instr->num_defs + instr->num_srcs; i++) {
      mir_operand operand = instr->operands[i];
      for (unsigned unit = 0; operand.kind == MIR_OPERAND_TEMP && unit < operand.size; unit++) {
         mir_value *wanted = &c->wanted[operand.reg + unit];
         if (*wanted && (operand.flags & MIR_OPERAND_KILL))
            fail(c, "after a kill flag", operand.reg + unit, *wanted);
         if (i < instr->num_defs)
            *wanted = 0;
      }
   }
}

/* An instruction's own claims are made only on the first visit to its block. */
static void
trace_instr(checker *c, const mir_instr *instr, const mir_instr *original, bool is_new)
{
   c->instr = instr;
   c->carried.count = 0;
   if (original) {
      trace_original(c, instr, original, is_new);
   } else if (instr->op == MIR_OP_COPY) {
      for (unsigned i = 0; i < instr->num_defs; i++)
         trace_copy(c, instr->operands[i], instr->operands[instr->num_defs + i], is_new);
   } else {
      trace_slot_access(c, instr);
   }

   end_claims(c, instr);
   for (uint32_t i = 0; i < c->carried.count; i++)
      want(c, c->carried.data[i].location, c->carried.data[i].value);
   c->instr = NULL;
}

static mir_value
value_on_edge(const checker *c, mir_value value, mir_graph graph, uint32_t slot)
{
   if (!(value & MIR_VALUE_IS_TEMP))
      return value;

   const mir_snapshot_temp *temp = &c->before->temps[(uint32_t)(value >> 8)];
   if (!temp->phi || temp->block != c->block ||
       c->shader->target->files[temp->phi->operands[0].file].graph != graph)
      return value;
   return mir_value_of(c->before, temp->phi->operands[1 + slot], value & 0xff);
}

static void
pass_to_predecessors(checker *c)
{
   for (uint32_t i = 0; i < c->touched.count; i++) {
      uint32_t location = c->touched.data[i];
      mir_value value = c->wanted[location];
      if (!value)
         continue;
      c->wanted[location] = 0;
      if (!c->block)
         fail(c, "which some path never writes", location, value);

      mir_graph graph = (mir_graph)c->graphs[location];
      const mir_block_vec *preds = &c->shader->blocks.data[c->block].preds[graph];
      for (uint32_t slot = 0; slot < preds->count; slot++) {
         uint32_t pred = preds->data[slot].index;
         claim passed = {location, value_on_edge(c, value, graph, slot)};
         if (passed.value) {
            util_vec_push(c->arena, &c->blocks[pred].claims, passed);
            c->stale_end = MAX2(c->stale_end, pred + 1);
         }
      }
   }
   c->touched.count = 0;
}

/* Leaves as wanted only the claims at the block's end that were not traced before. */
static void
take_new_claims(checker *c, checked_block *info)
{
   uint32_t count = info->num_traced;
   for (uint32_t i = 0; i < info->claims.count; i++) {
      claim it = info->claims.data[i];
      if (i >= info->num_traced && !c->wanted[it.location])
         info->claims.data[count++] = it;
      want(c, it.location, it.value);
   }
   for (uint32_t i = 0; i < info->num_traced; i++)
      c->wanted[info->claims.data[i].location] = 0;
   info->num_traced = info->claims.count = count;
}

static void
visit(checker *c)
{
   checked_block *info = &c->blocks[c->block];
   const mir_instr_vec *instrs = &c->shader->blocks.data[c->block].instrs;

   take_new_claims(c, info);
   for (uint32_t i = instrs->count; i--;)
      trace_instr(c, instrs->data[i], info->originals[i], !info->was_visited);
   info->was_visited = true;
   pass_to_predecessors(c);
}

static void
number_locations(checker *c)
{
   const mir_target *target = c->shader->target;
   uint32_t count = MIR_MAX_REGS;
   for (unsigned file = 0; file < target->num_files; file++) {
      c->first_slot[file] = count;
      count += c->shader->files[file].spill_slots;
   }
   c->wanted = util_znew(c->arena, mir_value, count);
   c->graphs = util_znew(c->arena, uint8_t, count);

   for (unsigned file = 0; file < target->num_files; file++) {
      const mir_file *desc = &target->files[file];
      memset(c->graphs + desc->first_reg, desc->graph, desc->num_regs);
      memset(c->graphs + c->first_slot[file], desc->graph, c->shader->files[file].spill_slots);
   }
}

void
mir_check_allocation(const mir_snapshot *before, const mir_shader *shader)
{
   checker c = {.before = before, .shader = shader, .arena = &shader->job->scratch};
   util_arena_mark mark = util_arena_save(c.arena);
   number_locations(&c);
   c.blocks = util_znew(c.arena, checked_block, shader->blocks.count);
   for (uint32_t index = 0; index < shader->blocks.count; index++)
      c.blocks[index].originals = mir_check_block_form(before, shader, index);

   /* Whole sweeps, so that claims cross a block in batches. */
   for (c.stale_end = shader->blocks.count; c.stale_end;) {
      c.block = c.stale_end;
      c.stale_end = 0;
      while (c.block--) {
         const checked_block *info = &c.blocks[c.block];
         if (!info->was_visited || info->num_traced < info->claims.count)
            visit(&c);
      }
   }
   util_arena_restore(c.arena, mark);
}
