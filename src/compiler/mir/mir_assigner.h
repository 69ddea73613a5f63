/* State that the parts of register assignment share. Registers here count from a file's start.
 *
 * A temp keeps its id when its range is split. The register of its first definition is its home,
 * and each block boundary lists only the temps that are elsewhere, so a block costs time for what
 * changes in it and not for all that is live.
 */
#pragma once

#include "compiler/mir/mir_liveness.h"

#define MIR_NO_REG (-1)

/* The last word is spare, so that a range may be read across any boundary. */
typedef struct mir_reg_mask {
   uint64_t words[MIR_MAX_FILE_REGS / 64 + 1];
} mir_reg_mask;

/* "This temp should lie `offset` units into that one." */
typedef struct mir_wish {
   uint32_t temp; /* or 0 */
   int32_t offset;
} mir_wish;

/* Temps that copies, collects and phis join form a tree. `parent` is the next temp that this one
 * flows into, and `root` the last. They are hints, so nothing checks them for interference.
 */
typedef struct mir_affinity {
   mir_wish parent, root;
   uint32_t pending; /* temps with this root that are not defined yet */
   int16_t plan;     /* where it is expected, or where it was defined */
   bool has_plan;
} mir_affinity;

typedef struct mir_assigned_temp {
   uint32_t affinity; /* an index, or 0 */
   uint8_t reg, home; /* `reg` outlasts the temp, as a hint */
   uint8_t size;
   uint8_t file : 2;
   bool is_defined : 1, is_resident : 1, is_listed : 1;
} mir_assigned_temp;

typedef struct mir_assigned_file {
   const mir_file *desc;
   unsigned limit, high_water;
   mir_reg_mask used;                  /* with all from the limit up */
   mir_reg_mask reserved;              /* wished for, and taken only when nothing else is free */
   uint32_t owners[MIR_MAX_FILE_REGS]; /* valid at the first register of each resident temp */
} mir_assigned_file;

typedef struct mir_placement {
   uint32_t temp, reg;
} mir_placement;

typedef struct mir_placements {
   const mir_placement *data;
   uint32_t count;
} mir_placements;

typedef struct mir_assigned_block {
   mir_placements away_in[MIR_GRAPH_COUNT], away_out[MIR_GRAPH_COUNT];
   mir_instr **phis;
   uint32_t num_phis;
   mir_reg_mask *used_at_branch; /* for each file; only if it has several linear successors */
} mir_assigned_block;

typedef struct mir_operand_pair {
   mir_operand def, src;
} mir_operand_pair;

typedef struct mir_assigner {
   mir_shader *shader;
   mir_liveness *live;
   util_arena *arena;
   mir_assigned_temp *temps;
   mir_assigned_block *blocks;
   UTIL_VEC(mir_affinity) affinities;
   mir_assigned_file files[MIR_MAX_FILES];

   mir_set resident[MIR_GRAPH_COUNT];        /* as of the last block boundary */
   UTIL_VEC(uint32_t) away[MIR_GRAPH_COUNT]; /* holds every resident temp that is not at home */
   UTIL_VEC(uint32_t) arriving;
   UTIL_VEC(mir_operand_pair) moves; /* the parallel copy that is being built */
   mir_instr_vec out;
} mir_assigner;

static ALWAYS_INLINE void
mir_mask_set(mir_reg_mask *mask, unsigned reg, unsigned size)
{
   uint64_t bits = util_mask(size);
   mask->words[reg / 64] |= bits << (reg % 64);
   if (unlikely(reg % 64 + size > 64))
      mask->words[reg / 64 + 1] |= bits >> (64 - reg % 64);
}

static ALWAYS_INLINE void
mir_mask_clear(mir_reg_mask *mask, unsigned reg, unsigned size)
{
   uint64_t bits = util_mask(size);
   mask->words[reg / 64] &= ~(bits << (reg % 64));
   if (unlikely(reg % 64 + size > 64))
      mask->words[reg / 64 + 1] &= ~(bits >> (64 - reg % 64));
}

static ALWAYS_INLINE uint64_t
mir_mask_get(const mir_reg_mask *mask, unsigned reg, unsigned size)
{
   uint64_t bits = mask->words[reg / 64] >> (reg % 64);
   if (unlikely(reg % 64 + size > 64))
      bits |= mask->words[reg / 64 + 1] << (64 - reg % 64);
   return bits & util_mask(size);
}

/* Whether a temp of this size may start there, whatever else is in the file. */
static inline bool
mir_is_legal(const mir_assigned_file *file, int reg, unsigned size)
{
   return reg >= 0 && (unsigned)reg + size <= file->limit &&
          !((unsigned)reg & (mir_alignment(file->desc, size) - 1));
}

static inline bool
mir_is_free(const mir_assigned_file *file, int reg, unsigned size)
{
   return mir_is_legal(file, reg, size) && !mir_mask_get(&file->used, (unsigned)reg, size);
}

/* The lowest aligned run that is unused and not in `avoid`, or MIR_NO_REG. */
static ALWAYS_INLINE int
mir_find_run(const mir_assigned_file *file, const mir_reg_mask *avoid, unsigned size)
{
   for (unsigned word = 0; word * 64 < file->limit; word++) {
      uint64_t starts = ~(file->used.words[word] | avoid->words[word]);
      if (size > 1) {
         uint64_t above = ~(file->used.words[word + 1] | avoid->words[word + 1]);
         for (unsigned length = 1, step; length < size; length += step) {
            step = MIN2(length, size - length);
            starts &= starts >> step | above << (64 - step);
            above &= above >> step;
         }
         uint64_t aligned = 1;
         for (unsigned shift = mir_alignment(file->desc, size); shift < 64; shift *= 2)
            aligned |= aligned << shift;
         starts &= aligned;
      }
      if (starts)
         return (int)(word * 64 + util_take_bit(&starts));
   }
   return MIR_NO_REG;
}

/* The one function that puts a temp in a register, whether for a definition, a split or a new
 * block. So the high-water mark that it keeps cannot miss one.
 */
static ALWAYS_INLINE void
mir_occupy(mir_assigner *a, uint32_t id, unsigned reg)
{
   mir_assigned_temp *temp = &a->temps[id];
   mir_assigned_file *file = &a->files[temp->file];
   assert(reg + temp->size <= file->limit && !mir_mask_get(&file->used, reg, temp->size));

   mir_mask_set(&file->used, reg, temp->size);
   mir_mask_clear(&file->reserved, reg, temp->size);
   file->owners[reg] = id;
   file->high_water = MAX2(file->high_water, reg + temp->size);

   if (!temp->is_defined) {
      temp->home = (uint8_t)reg;
   } else if (reg != temp->home && !temp->is_listed) {
      temp->is_listed = true;
      util_vec_push(a->arena, &a->away[file->desc->graph], id);
   }
   temp->reg = (uint8_t)reg;
   temp->is_defined = temp->is_resident = true;
}

static ALWAYS_INLINE void
mir_vacate(mir_assigner *a, uint32_t id)
{
   mir_assigned_temp *temp = &a->temps[id];
   assert(temp->is_resident);
   mir_mask_clear(&a->files[temp->file].used, temp->reg, temp->size);
   temp->is_resident = false;
}

/* An operand for the whole of a temp, at a register. */
static inline mir_operand
mir_placed(const mir_assigner *a, uint32_t id, unsigned reg)
{
   mir_operand operand = mir_whole(a->shader, id);
   operand.reg = a->files[operand.file].desc->first_reg + reg;
   return operand;
}

/* mir_affinity.c */
void mir_find_affinities(mir_assigner *a);
/* A free register that suits the temp's affinity, or MIR_NO_REG. */
int mir_wished_reg(const mir_assigner *a, uint32_t id);
/* Call these just before a temp with an affinity is defined, and just after it has died. */
void mir_note_definition(mir_assigner *a, uint32_t id, unsigned reg);
void mir_note_death(mir_assigner *a, uint32_t id);
/* The units of a collect that would need no move if it were defined at `reg`. */
unsigned mir_units_in_place(const mir_assigner *a, const mir_instr *collect, int reg);

/* mir_repack.c: moves temps until an instruction's operands in one file fit. The dying sources
 * must have been vacated. It adds to the moves, and sets `reg` in each definition.
 */
void mir_repack(mir_assigner *a, mir_instr *instr, unsigned file);

/* mir_resolve.c */
void mir_add_move(mir_assigner *a, mir_operand def, mir_operand src);
/* Returns the moves as one instruction and forgets them. There must be some. */
mir_instr *mir_take_moves(mir_assigner *a);
void mir_resolve_edges(mir_assigner *a);
