/* Coalescing by hints.
 *
 * The first member of a tree to be defined makes a plan for its parent and its root, and the later
 * members follow it if they can. Registers that a plan will need are reserved: other temps take
 * them only when the file has no other room.
 */
#include "compiler/mir/mir_assigner.h"

static mir_affinity *
affinity_of(const mir_assigner *a, uint32_t id)
{
   return &a->affinities.data[a->temps[id].affinity];
}

static void
give_affinity(mir_assigner *a, uint32_t id)
{
   if (!a->temps[id].affinity) {
      a->temps[id].affinity = a->affinities.count;
      util_vec_push(a->arena, &a->affinities, (mir_affinity){0});
   }
}

/* Links are visited backwards, so the parent's root is known, and a temp's earliest link wins. */
static void
attach(mir_assigner *a, mir_operand src, uint32_t parent, int offset, bool parent_is_root)
{
   if (src.file != a->temps[parent].file)
      return;

   mir_wish near = {parent, offset - (int)src.offset}, far = near;
   mir_wish above = affinity_of(a, parent)->root;
   if (above.temp && !parent_is_root)
      far = (mir_wish){above.temp, above.offset + near.offset};
   if (far.temp == src.value)
      return;

   give_affinity(a, src.value);
   give_affinity(a, parent);
   mir_affinity *affinity = affinity_of(a, src.value);
   if (affinity->root.temp)
      affinity_of(a, affinity->root.temp)->pending--;
   affinity->parent = near;
   affinity->root = far;
   affinity_of(a, far.temp)->pending++;
}

static bool
dies(mir_operand src)
{
   return src.kind == MIR_OPERAND_TEMP && (src.flags & MIR_OPERAND_KILL);
}

/* A definition will take a dying source's register anyway, so the source needs a wish only if the
 * definition has one.
 */
static bool
inherit(mir_assigner *a, mir_operand src, mir_operand def, int offset)
{
   if (!dies(src) || def.kind != MIR_OPERAND_TEMP)
      return false;

   const mir_affinity *affinity = affinity_of(a, def.value);
   if (!affinity->root.temp && !affinity->has_plan)
      return false;
   attach(a, src, def.value, offset, false);
   return true;
}

static void
plan(mir_assigner *a, uint32_t id, int reg)
{
   give_affinity(a, id);
   affinity_of(a, id)->plan = (int16_t)reg;
   affinity_of(a, id)->has_plan = true;
}

static void
link_constraints(mir_assigner *a, mir_instr *instr)
{
   for (unsigned i = 0; i < instr->num_srcs; i++) {
      mir_operand src = mir_srcs(instr)[i];
      if (src.kind == MIR_OPERAND_TEMP && (src.flags & MIR_OPERAND_FIXED))
         plan(a, src.value, (int)src.reg - a->files[src.file].desc->first_reg);
      else if (src.flags & MIR_OPERAND_TIED)
         inherit(a, src, instr->operands[0], 0);
   }
}

static void
link_instr(mir_assigner *a, mir_link link)
{
   mir_instr *instr = link.instr;
   const mir_operand *defs = mir_defs(instr), *srcs = mir_srcs(instr);
   int offset = 0;

   switch (instr->op) {
   case MIR_OP_PHI: attach(a, srcs[link.src], defs[0].value, 0, link.back_edge); break;
   case MIR_OP_COLLECT:
      for (unsigned i = 0; i < instr->num_srcs; offset += srcs[i++].size) {
         if (dies(srcs[i]))
            attach(a, srcs[i], defs[0].value, offset, false);
      }
      break;
   case MIR_OP_SPLIT:
      for (unsigned i = 0; i < instr->num_defs && !inherit(a, srcs[0], defs[i], -offset); i++)
         offset += defs[i].size;
      break;
   case MIR_OP_COPY:
      for (unsigned i = 0; i < instr->num_defs; i++)
         inherit(a, srcs[i], defs[i], 0);
      break;
   default: link_constraints(a, instr); break;
   }
}

void
mir_find_affinities(mir_assigner *a)
{
   util_vec_reserve(a->arena, &a->affinities, 2 * a->live->links.count + 1);
   util_vec_push(a->arena, &a->affinities, (mir_affinity){0});
   if (a->shader->hint.temp.id)
      plan(a, a->shader->hint.temp.id, (int)a->shader->hint.unit);
   for (uint32_t i = 0; i < a->live->links.count; i++)
      link_instr(a, a->live->links.data[i]);
}

static int
planned_reg(const mir_assigner *a, mir_wish wish)
{
   const mir_affinity *affinity = affinity_of(a, wish.temp);
   return affinity->has_plan ? affinity->plan + wish.offset : MIR_NO_REG;
}

/* Finds room for the whole of a vector that has no plan yet, and returns the member's part. */
static int
start_vector(const mir_assigner *a, const mir_assigned_temp *temp, mir_wish wish)
{
   const mir_assigned_file *file = &a->files[temp->file];
   unsigned size = a->temps[wish.temp].size;
   if (affinity_of(a, wish.temp)->has_plan || size <= temp->size || wish.offset < 0 ||
       (unsigned)wish.offset + temp->size > size)
      return MIR_NO_REG;

   int base = mir_find_run(file, &file->reserved, size);
   return base == MIR_NO_REG ? base : base + wish.offset;
}

int
mir_wished_reg(const mir_assigner *a, uint32_t id)
{
   const mir_assigned_temp *temp = &a->temps[id];
   const mir_assigned_file *file = &a->files[temp->file];
   const mir_affinity *affinity = affinity_of(a, id);
   const mir_wish wishes[] = {{id}, affinity->parent, affinity->root};

   for (unsigned i = 0; i < ARRAY_SIZE(wishes); i++) {
      int reg = planned_reg(a, wishes[i]);
      if (mir_is_free(file, reg, temp->size))
         return reg;
   }
   for (unsigned i = ARRAY_SIZE(wishes) - 1; i > 0; i--) {
      int reg = start_vector(a, temp, wishes[i]);
      if (mir_is_free(file, reg, temp->size))
         return reg;
   }
   return MIR_NO_REG;
}

static void
drop_reservation(mir_assigner *a, uint32_t id)
{
   const mir_affinity *affinity = affinity_of(a, id);
   if (affinity->has_plan)
      mir_mask_clear(&a->files[a->temps[id].file].reserved, affinity->plan, a->temps[id].size);
}

/* Whether nothing but the tree's own temps is in the way of a vector. */
static bool
has_room(const mir_assigner *a, const mir_assigned_file *file, unsigned base, unsigned size,
         uint32_t root)
{
   for (unsigned reg = base; reg < base + size;) {
      if (!mir_mask_get(&file->used, reg, 1)) {
         reg++;
         continue;
      }
      const mir_assigned_temp *owner = &a->temps[file->owners[reg]];
      if (!owner->is_resident || owner->reg != reg ||
          a->affinities.data[owner->affinity].root.temp != root)
         return false;
      reg += owner->size;
   }
   return true;
}

/* A temp that fills its target always sets the plan. Part of a vector only starts one. */
static void
suggest(mir_assigner *a, const mir_assigned_temp *temp, unsigned reg, mir_wish wish, uint32_t root)
{
   const mir_assigned_temp *target = &a->temps[wish.temp];
   mir_assigned_file *file = &a->files[temp->file];
   mir_affinity *affinity = affinity_of(a, wish.temp);
   int base = (int)reg - wish.offset;
   if (target->is_defined || (affinity->has_plan && affinity->plan == base) ||
       !mir_is_legal(file, base, target->size))
      return;

   if (temp->size < target->size) {
      if (affinity->has_plan || !has_room(a, file, (unsigned)base, target->size, root))
         return;
      mir_mask_set(&file->reserved, (unsigned)base, target->size);
   } else {
      drop_reservation(a, wish.temp);
   }
   affinity->plan = (int16_t)base;
   affinity->has_plan = true;
}

void
mir_note_definition(mir_assigner *a, uint32_t id, unsigned reg)
{
   const mir_assigned_temp *temp = &a->temps[id];
   mir_affinity *affinity = affinity_of(a, id);
   if (temp->is_defined)
      return;

   drop_reservation(a, id);
   affinity->plan = (int16_t)reg;
   affinity->has_plan = true;

   uint32_t root = affinity->root.temp;
   if (!root)
      return;
   suggest(a, temp, reg, affinity->parent, root);
   suggest(a, temp, reg, affinity->root, root);
   if (!--affinity_of(a, root)->pending && a->temps[root].is_defined)
      drop_reservation(a, root);
}

static bool
is_awaited(const mir_assigner *a, mir_wish wish, unsigned reg)
{
   return planned_reg(a, wish) == (int)reg &&
          (!a->temps[wish.temp].is_defined || affinity_of(a, wish.temp)->pending);
}

void
mir_note_death(mir_assigner *a, uint32_t id)
{
   const mir_assigned_temp *temp = &a->temps[id];
   const mir_affinity *affinity = affinity_of(a, id);
   const mir_wish wishes[] = {{id}, affinity->root, affinity->parent};

   for (unsigned i = 0; i < ARRAY_SIZE(wishes); i++) {
      if (!is_awaited(a, wishes[i], temp->reg))
         continue;
      /* Only the overlap, since that is all that will be released again. */
      unsigned base = (unsigned)affinity_of(a, wishes[i].temp)->plan;
      unsigned first = MAX2(base, temp->reg);
      unsigned end = MIN2(base + a->temps[wishes[i].temp].size, temp->reg + temp->size);
      if (first < end)
         mir_mask_set(&a->files[temp->file].reserved, first, end - first);
      return;
   }
}

unsigned
mir_units_in_place(const mir_assigner *a, const mir_instr *collect, int reg)
{
   unsigned units = 0;
   reg += a->files[collect->operands[0].file].desc->first_reg;
   for (unsigned i = 1; i <= collect->num_srcs; reg += collect->operands[i++].size) {
      mir_operand src = collect->operands[i];
      if (src.kind == MIR_OPERAND_TEMP && src.reg == reg && !a->temps[src.value].is_resident)
         units += src.size;
   }
   return units;
}
