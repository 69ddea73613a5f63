/* Live-range splitting: finds registers for an instruction whose operands do not fit as things lie.
 *
 * An item needs its registers before the instruction (a dying source), after it (a definition), or
 * on both sides. Items are placed largest first, each where it evicts the least, and then pinned;
 * what they evict is placed in turn. If that gets stuck, the whole file is compacted instead:
 * two-sided items go up from the bottom, and each side's items down from the top, in order of
 * falling alignment. That leaves no gaps, so it succeeds whenever demand fits the limit.
 */
#include "compiler/mir/mir_assigner.h"

enum {
   BEFORE,
   AFTER,
   NUM_SIDES
};
#define BOTH_SIDES (1 << BEFORE | 1 << AFTER)
#define BLOCKED UINT32_MAX

typedef struct item {
   uint32_t temp;      /* that holds a value before the instruction, or 0 */
   mir_operand *def;   /* or NULL */
   int16_t reg, fixed; /* or MIR_NO_REG */
   uint8_t size, sides;
   bool is_pinned;
} item;

typedef struct packer {
   mir_assigner *a;
   mir_instr *instr;
   mir_assigned_file *file;
   item items[2 * MIR_MAX_FILE_REGS];
   unsigned count;
   item *owners[NUM_SIDES][MIR_MAX_FILE_REGS];
} packer;

static void
set_owner(packer *p, const item *it, item *owner)
{
   for (unsigned side = 0; side < NUM_SIDES; side++) {
      for (unsigned unit = 0; (it->sides >> side & 1) && unit < it->size; unit++)
         p->owners[side][it->reg + unit] = owner;
   }
}

static void
evict(packer *p, item *it)
{
   set_owner(p, it, NULL);
   it->reg = MIR_NO_REG;
}

static item *
add_item(packer *p, unsigned size, unsigned sides)
{
   assert(p->count < ARRAY_SIZE(p->items));
   p->items[p->count] = (item){
      .reg = MIR_NO_REG, .fixed = MIR_NO_REG, .size = (uint8_t)size, .sides = (uint8_t)sides};
   return &p->items[p->count++];
}

static item *
add_value(packer *p, uint32_t id, unsigned sides)
{
   item *it = add_item(p, p->a->temps[id].size, sides);
   it->temp = id;
   it->reg = p->a->temps[id].reg;
   set_owner(p, it, it);
   return it;
}

static void
note_fixed(packer *p, item *it, mir_operand operand)
{
   if (operand.flags & MIR_OPERAND_FIXED)
      it->fixed = (int16_t)(operand.reg - p->file->desc->first_reg);
}

static void
gather_items(packer *p, unsigned file)
{
   for (unsigned reg = 0; reg < p->file->limit;) {
      bool is_used = mir_mask_get(&p->file->used, reg, 1);
      reg += is_used ? add_value(p, p->file->owners[reg], BOTH_SIDES)->size : 1;
   }

   /* The moves join a copy, so its sources are read where they lie now. */
   mir_instr *instr = p->instr;
   bool is_copy = mir_is_pseudo_copy(instr) || instr->op == MIR_OP_PHI;
   item *tied = NULL;
   for (unsigned i = 0; !is_copy && i < instr->num_srcs; i++) {
      mir_operand src = mir_srcs(instr)[i];
      if (src.kind != MIR_OPERAND_TEMP || src.file != file || !(src.flags & MIR_OPERAND_KILL))
         continue;
      bool is_tied = (src.flags & MIR_OPERAND_TIED) && instr->operands[0].kind == MIR_OPERAND_TEMP;
      item *it = add_value(p, src.value, is_tied ? BOTH_SIDES : 1 << BEFORE);
      note_fixed(p, it, src);
      tied = is_tied ? it : tied;
   }

   for (unsigned i = 0; i < instr->num_defs; i++) {
      mir_operand *def = &instr->operands[i];
      if (def->kind != MIR_OPERAND_TEMP || def->file != file ||
          (is_copy && (def->flags & MIR_OPERAND_KILL)))
         continue;
      bool is_early = is_copy || (def->flags & MIR_OPERAND_EARLY);
      item *it = !i && tied ? tied : add_item(p, def->size, is_early ? BOTH_SIDES : 1 << AFTER);
      it->def = def;
      note_fixed(p, it, *def);
   }
}

/* In quarters of a move. Evicting a vector costs extra, since it may have to evict others. */
static unsigned
cost_at(const packer *p, const item *it, unsigned reg)
{
   unsigned cost = mir_mask_get(&p->file->reserved, reg, it->size) != 0;
   const item *last[NUM_SIDES] = {NULL};

   for (unsigned unit = reg; unit < reg + it->size; unit++) {
      for (unsigned side = 0; side < NUM_SIDES; side++) {
         const item *owner = it->sides >> side & 1 ? p->owners[side][unit] : NULL;
         if (!owner || owner == last[BEFORE] || owner == last[AFTER])
            continue;
         if (owner->is_pinned)
            return BLOCKED;
         cost += owner->size == 1 ? 4 : owner->size * (owner->size < it->size ? 6 : 12);
         last[side] = owner;
      }
   }
   if (it->def && p->instr->op == MIR_OP_COLLECT)
      cost += 4 * (it->size - mir_units_in_place(p->a, p->instr, (int)reg));
   return cost;
}

static int
cheapest_reg(const packer *p, const item *it)
{
   unsigned step = mir_alignment(p->file->desc, it->size), best_cost = BLOCKED;
   int best = MIR_NO_REG;
   for (unsigned reg = 0; reg + it->size <= p->file->limit && best_cost; reg += step) {
      unsigned cost = cost_at(p, it, reg);
      if (cost < best_cost) {
         best_cost = cost;
         best = (int)reg;
      }
   }
   return best;
}

static void
pin(packer *p, item *it, int reg)
{
   for (unsigned side = 0; side < NUM_SIDES; side++) {
      for (int unit = reg; (it->sides >> side & 1) && unit < reg + it->size; unit++) {
         item *owner = p->owners[side][unit];
         assert(!owner || !owner->is_pinned);
         if (owner)
            evict(p, owner);
      }
   }
   it->reg = (int16_t)reg;
   it->is_pinned = true;
   set_owner(p, it, it);
}

static item *
hardest_unplaced(packer *p)
{
   item *best = NULL;
   for (item *it = p->items; it < p->items + p->count; it++) {
      if (it->reg == MIR_NO_REG &&
          (!best || it->size > best->size || (it->size == best->size && it->sides > best->sides)))
         best = it;
   }
   return best;
}

static bool
place_by_eviction(packer *p)
{
   for (item *it = p->items; it < p->items + p->count; it++) {
      if (it->fixed == MIR_NO_REG)
         continue;
      if (it->reg != MIR_NO_REG)
         evict(p, it);
      pin(p, it, it->fixed);
   }

   for (item *it; (it = hardest_unplaced(p));) {
      int reg = cheapest_reg(p, it);
      if (reg == MIR_NO_REG)
         return false;
      pin(p, it, reg);
   }
   return true;
}

static void
compact_class(packer *p, const mir_reg_mask *fixed, unsigned sides)
{
   bool upwards = sides == BOTH_SIDES;
   int next = upwards ? 0 : (int)p->file->limit;

   for (int alignment = p->file->desc->max_alignment; alignment; alignment /= 2) {
      for (item *it = p->items; it < p->items + p->count; it++) {
         if (it->sides != sides || it->fixed != MIR_NO_REG ||
             (int)mir_alignment(p->file->desc, it->size) != alignment)
            continue;

         int footprint = (int)util_align(it->size, (unsigned)alignment);
         int reg = upwards ? next : next - footprint;
         while (mir_is_legal(p->file, reg, it->size) && mir_mask_get(fixed, reg, it->size))
            reg += upwards ? alignment : -alignment;
         assert(mir_is_legal(p->file, reg, it->size) && "demand fits the limit");
         it->reg = (int16_t)reg;
         next = upwards ? reg + footprint : reg;
      }
   }
}

static void
compact(packer *p)
{
   mir_reg_mask fixed = {0};
   for (item *it = p->items; it < p->items + p->count; it++) {
      it->reg = it->fixed;
      if (it->fixed != MIR_NO_REG)
         mir_mask_set(&fixed, it->fixed, it->size);
   }
   compact_class(p, &fixed, BOTH_SIDES);
   compact_class(p, &fixed, 1 << BEFORE);
   compact_class(p, &fixed, 1 << AFTER);
}

static void
apply(packer *p)
{
   mir_assigner *a = p->a;
   item *end = p->items + p->count;

   for (item *it = p->items; it < end; it++) {
      if (it->def)
         it->def->reg = p->file->desc->first_reg + it->reg;
      if (it->temp && a->temps[it->temp].reg == it->reg)
         it->temp = 0;
      if (it->temp && a->temps[it->temp].is_resident)
         mir_vacate(a, it->temp);
   }
   for (item *it = p->items; it < end; it++) {
      if (!it->temp)
         continue;
      mir_add_move(a, mir_placed(a, it->temp, it->reg),
                   mir_placed(a, it->temp, a->temps[it->temp].reg));
      mir_occupy(a, it->temp, it->reg);
      if (it->def || it->sides != BOTH_SIDES)
         mir_vacate(a, it->temp);
      a->shader->splits++;
   }
}

void
mir_repack(mir_assigner *a, mir_instr *instr, unsigned file)
{
   packer p;
   p.a = a;
   p.instr = instr;
   p.file = &a->files[file];
   p.count = 0;
   for (unsigned side = 0; side < NUM_SIDES; side++)
      memset(p.owners[side], 0, p.file->limit * sizeof(item *));

   gather_items(&p, file);
   if (!place_by_eviction(&p))
      compact(&p);
   apply(&p);
}
