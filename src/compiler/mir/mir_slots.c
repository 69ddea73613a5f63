/* Gives spilled temps their slots, by a linear scan. A temp holds its slots from its first access
 * in layout order to its last, and to the end of any loop that it is carried round.
 */
#include "compiler/mir/mir_spiller.h"

typedef struct interval {
   uint32_t start, end; /* positions, from 1 */
   uint32_t next;       /* the next temp that ends there, or the next that left free slots */
   uint32_t slot;
} interval;

typedef struct loop_range {
   uint32_t start, end;
} loop_range;

typedef struct scan {
   mir_liveness *live;
   unsigned file;
   uint32_t *block_starts;
   interval *intervals; /* for each temp */
   uint32_t *ending;    /* for each position: a list of temps */
   UTIL_VEC(loop_range) loops;
} scan;

static bool
is_access(const scan *s, const mir_instr *instr)
{
   return (instr->op == MIR_OP_SPILL || instr->op == MIR_OP_FILL) &&
          instr->operands[0].file == s->file;
}

static void
extend(scan *s, interval *it, uint32_t position)
{
   it->start = it->start ? it->start : position;
   it->end = MAX2(it->end, position);

   /* The outermost open loop that began after the temp. */
   uint32_t low = 0, high = s->loops.count;
   while (low < high) {
      uint32_t middle = (low + high) / 2;
      if (s->loops.data[middle].start > it->start)
         high = middle;
      else
         low = middle + 1;
   }
   if (low < s->loops.count)
      it->end = MAX2(it->end, s->loops.data[low].end);
}

static void
find_intervals(scan *s)
{
   const mir_shader *shader = s->live->shader;
   for (uint32_t b = 0; b < shader->blocks.count; b++) {
      uint32_t start = s->block_starts[b], loop_end = s->live->blocks[b].loop_end;
      while (s->loops.count && util_vec_last(&s->loops).end < start)
         s->loops.count--;
      if (loop_end)
         util_vec_push(s->live->arena, &s->loops,
                       (loop_range){start, s->block_starts[loop_end] - 1});

      const mir_instr_vec *instrs = &shader->blocks.data[b].instrs;
      for (uint32_t i = 0; i < instrs->count; i++) {
         if (is_access(s, instrs->data[i]))
            extend(s, &s->intervals[instrs->data[i]->imm[0]], start + i);
      }
   }
}

static void
choose_slots(scan *s)
{
   mir_shader *shader = s->live->shader;
   uint32_t free_by_size[MIR_MAX_TEMP_SIZE + 1] = {0}, expired = 0;

   for (uint32_t b = 0; b < shader->blocks.count; b++) {
      const mir_instr_vec *instrs = &shader->blocks.data[b].instrs;
      for (uint32_t i = 0; i < instrs->count; i++) {
         mir_instr *instr = instrs->data[i];
         uint32_t position = s->block_starts[b] + i;
         if (!is_access(s, instr))
            continue;

         for (; expired < position; expired++) {
            for (uint32_t id = s->ending[expired], next; id; id = next) {
               next = s->intervals[id].next;
               s->intervals[id].next = free_by_size[shader->temps.data[id].size];
               free_by_size[shader->temps.data[id].size] = id;
            }
         }

         interval *it = &s->intervals[instr->imm[0]];
         if (it->start == position) {
            uint32_t *free_list = &free_by_size[instr->operands[0].size];
            if (*free_list) {
               it->slot = s->intervals[*free_list].slot;
               *free_list = s->intervals[*free_list].next;
            } else {
               it->slot = shader->files[s->file].spill_slots;
               shader->files[s->file].spill_slots += instr->operands[0].size;
            }
            it->next = s->ending[it->end];
            s->ending[it->end] = instr->imm[0];
         }
         instr->imm[0] = it->slot;
         shader->files[s->file].spills += instr->op == MIR_OP_SPILL;
         shader->files[s->file].fills += instr->op == MIR_OP_FILL;
      }
   }
}

void
mir_assign_slots(mir_liveness *live, unsigned file)
{
   const mir_shader *shader = live->shader;
   util_arena_mark mark = util_arena_save(live->arena);
   uint32_t count = shader->blocks.count;

   scan s = {.live = live, .file = file};
   s.block_starts = util_new(live->arena, uint32_t, count + 1);
   s.block_starts[0] = 1;
   for (uint32_t b = 0; b < count; b++)
      s.block_starts[b + 1] = s.block_starts[b] + shader->blocks.data[b].instrs.count + 1;
   s.intervals = util_znew(live->arena, interval, shader->temps.count);
   s.ending = util_znew(live->arena, uint32_t, s.block_starts[count]);

   find_intervals(&s);
   choose_slots(&s);
   util_arena_restore(live->arena, mark);
}
