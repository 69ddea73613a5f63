/* Starts loads early, so that they wait for memory together.
 *
 * One forward walk cuts each block into regions. A load moves to the front of its region along with
 * its slice: the few instructions that compute its address. If it cannot, it starts the next
 * region. The front is ordered by how many loads each instruction has to wait for, and the rest
 * keeps its order. Pressure is estimated while a region grows and measured when it closes; a region
 * that turns out to need too many registers is left as it was.
 */
#include "compiler/mir/mir_schedule.h"

#include "compiler/mir/mir_liveness.h"

#define MAX_SLICE 16
#define MAX_STAGE 7

/* An instruction's place. At the front, odd stages are loads and even ones what they need. */
enum {
   STAGE_MOVABLE = MAX_STAGE + 1,
   STAGE_IN_SLICE,
   STAGE_ANCHORED,
};

typedef struct pressure {
   int32_t units[MIR_MAX_FILES];
} pressure;

typedef struct region {
   uint32_t start;
   pressure peak;
   uint32_t num_hoisted;
   unsigned stored;    /* the kinds of memory */
   unsigned fed_reg;   /* 1 + the last register outside the files that was written to be read */
   uint64_t inherited; /* such registers that were live at the start, modulo 64 */
} region;

typedef struct scheduler {
   mir_liveness *live;
   const unsigned *limits;
   mir_traits (*describe)(const mir_instr *instr);
   mir_live_block *info;
   mir_instr **instrs;
   uint32_t first_position; /* of the block; positions count through the shader from 1 */
   uint32_t *def_positions; /* for each temp */
   UTIL_VEC(uint8_t) stages;
   mir_instr_vec order;
   region region;
   pressure now;
} scheduler;

static int32_t
footprint(const scheduler *s, mir_operand temp)
{
   return s->live->temps.data[temp.value].footprint;
}

static bool
dies(mir_operand operand)
{
   return operand.kind == MIR_OPERAND_TEMP && (operand.flags & MIR_OPERAND_KILL);
}

static void
raise_to(pressure *peak, pressure now)
{
   for (unsigned file = 0; file < MIR_MAX_FILES; file++)
      peak->units[file] = MAX2(peak->units[file], now.units[file]);
}

/* A file that is over its limit already may stay as it is. */
static bool
fits(const scheduler *s, pressure wanted, pressure old)
{
   for (unsigned file = 0; file < MIR_MAX_FILES; file++) {
      if (wanted.units[file] > MAX2((int32_t)s->limits[file], old.units[file]))
         return false;
   }
   return true;
}

/* Takes the flags off, for replay to put on whichever use is then last. */
static void
lift_kill_flags(scheduler *s, mir_instr *instr)
{
   for (unsigned i = 0; i < instr->num_srcs; i++) {
      mir_operand *src = &mir_srcs(instr)[i];
      if (dies(*src)) {
         src->flags &= ~MIR_OPERAND_KILL;
         s->live->temps.data[src->value].awaits_kill = true;
      }
   }
}

/* Sets the lifted flags again and measures the peak. Returns false if a tied source lives on. */
static bool
replay(scheduler *s, mir_instr **instrs, uint32_t count, pressure *peak)
{
   pressure now = s->now;
   bool ties_hold = true;
   *peak = now;

   for (uint32_t i = count; i--;) {
      mir_instr *instr = instrs[i];
      pressure after = now, early = {0};
      for (unsigned j = 0; j < instr->num_defs; j++) {
         mir_operand def = instr->operands[j];
         if (def.kind != MIR_OPERAND_TEMP)
            continue;
         if (dies(def))
            after.units[def.file] += footprint(s, def);
         else
            now.units[def.file] -= footprint(s, def);
         early.units[def.file] += def.flags & MIR_OPERAND_EARLY ? footprint(s, def) : 0;
      }
      for (unsigned j = 0; j < instr->num_srcs; j++) {
         mir_operand *src = &mir_srcs(instr)[j];
         if (src->kind != MIR_OPERAND_TEMP)
            continue;
         mir_live_temp *temp = &s->live->temps.data[src->value];
         src->flags |= temp->awaits_kill ? MIR_OPERAND_KILL : 0;
         temp->awaits_kill = false;
         now.units[src->file] += dies(*src) ? temp->footprint : 0;
         ties_hold &= dies(*src) || !(src->flags & MIR_OPERAND_TIED);
      }
      for (unsigned file = 0; file < MIR_MAX_FILES; file++)
         early.units[file] += now.units[file];
      raise_to(peak, after);
      raise_to(peak, early);
   }
   return ties_hold;
}

/* Returns how many instructions from the region's start have changed places. */
static uint32_t
sort_region(scheduler *s, uint32_t end)
{
   uint32_t start = s->region.start, next[MAX_STAGE + 2] = {0}, changed = 0;
   for (uint32_t i = start; i < end; i++) {
      if (s->stages.data[i] <= MAX_STAGE)
         next[s->stages.data[i] + 1]++;
   }
   for (unsigned stage = 1; stage <= STAGE_MOVABLE; stage++)
      next[stage] += next[stage - 1];

   for (uint32_t i = start; i < end; i++) {
      uint32_t place = next[MIN2(s->stages.data[i], STAGE_MOVABLE)]++;
      s->order.data[place] = s->instrs[i];
      changed += place != i - start;
   }
   return changed;
}

static void
lift_hoisted_flags(scheduler *s, uint32_t end)
{
   for (uint32_t i = s->region.start; i < end; i++) {
      if (s->stages.data[i] <= MAX_STAGE)
         lift_kill_flags(s, s->instrs[i]);
   }
}

/* Called with the pressure as it is at `end`. */
static void
close_region(scheduler *s, uint32_t end)
{
   uint32_t start = s->region.start, count = end - start;
   if (!s->region.num_hoisted || !sort_region(s, end))
      return;

   pressure peak, old;
   for (unsigned file = 0; file < MIR_MAX_FILES; file++)
      old.units[file] = (int32_t)s->info->demand[file];
   lift_hoisted_flags(s, end);
   if (!replay(s, s->order.data, count, &peak) || !fits(s, peak, old)) {
      for (uint32_t i = start; i < end; i++)
         lift_kill_flags(s, s->instrs[i]);
      replay(s, s->instrs + start, count, &peak);
      return;
   }

   for (uint32_t i = 0; i < s->region.num_hoisted; i++)
      s->order.data[i]->flags |= MIR_INSTR_HOISTED;
   memcpy(s->instrs + start, s->order.data, count * sizeof(mir_instr *));
   for (unsigned file = 0; file < MIR_MAX_FILES; file++) {
      s->info->demand[file] = MAX2(s->info->demand[file], (uint32_t)peak.units[file]);
      s->live->demand[file] = MAX2(s->live->demand[file], s->info->demand[file]);
   }
}

static void
start_region(scheduler *s, uint32_t start)
{
   s->region = (region){.start = start, .peak = s->now};
}

/* The index in the block of a source's definition if that is in the region, or else UINT32_MAX. */
static uint32_t
find_def(const scheduler *s, mir_operand src)
{
   uint32_t position = src.kind == MIR_OPERAND_TEMP ? s->def_positions[src.value] : 0;
   return position >= s->first_position + s->region.start ? position - s->first_position
                                                          : UINT32_MAX;
}

typedef struct slice {
   uint32_t members[MAX_SLICE]; /* the load first */
   unsigned count;
   pressure growth, address; /* what it leaves live after the load, and before it */
} slice;

static bool
gather_slice(scheduler *s, slice *it)
{
   for (unsigned i = 0; i < it->count; i++) {
      mir_instr *instr = s->instrs[it->members[i]];
      for (unsigned j = 0; j < instr->num_defs; j++) {
         mir_operand def = instr->operands[j];
         if (def.kind == MIR_OPERAND_TEMP && !dies(def))
            it->growth.units[def.file] += footprint(s, def);
      }
      for (unsigned j = 0; j < instr->num_srcs; j++) {
         mir_operand src = mir_srcs(instr)[j];
         uint32_t def = find_def(s, src);
         if (def == UINT32_MAX || s->stages.data[def] <= MAX_STAGE)
            continue;
         if (s->stages.data[def] == STAGE_ANCHORED || it->count == MAX_SLICE)
            return false;

         it->growth.units[src.file] -= dies(src) ? footprint(s, src) : 0;
         it->address.units[src.file] += i ? 0 : footprint(s, src);
         if (s->stages.data[def] == STAGE_MOVABLE) {
            s->stages.data[def] = STAGE_IN_SLICE;
            it->members[it->count++] = def;
         }
      }
   }
   return true;
}

/* Gives each member its stage, in program order. Returns the load's, which is the highest. */
static unsigned
stage_slice(scheduler *s, slice *it)
{
   for (unsigned i = 1; i < it->count; i++) {
      uint32_t member = it->members[i];
      unsigned j = i;
      for (; j && it->members[j - 1] < member; j--)
         it->members[j] = it->members[j - 1];
      it->members[j] = member;
   }

   unsigned stage = 0;
   for (unsigned i = it->count; i-- && stage <= MAX_STAGE;) {
      mir_instr *instr = s->instrs[it->members[i]];
      stage = 0;
      for (unsigned j = 0; j < instr->num_srcs; j++) {
         uint32_t def = find_def(s, mir_srcs(instr)[j]);
         if (def != UINT32_MAX)
            stage = MAX2(stage, (s->stages.data[def] + 1u) & ~1u);
      }
      stage += !i;
      s->stages.data[it->members[i]] = (uint8_t)stage;
   }
   return stage;
}

static bool
hoist(scheduler *s, uint32_t load)
{
   slice it;
   it.members[0] = load;
   it.count = 1;
   it.growth = it.address = (pressure){0};

   bool works = gather_slice(s, &it);
   pressure peak = s->region.peak;
   bool passes_any = s->region.num_hoisted + it.count <= load - s->region.start;
   for (unsigned file = 0; passes_any && file < MIR_MAX_FILES; file++)
      peak.units[file] += MAX2(it.growth.units[file], it.address.units[file]);

   if (works && fits(s, peak, s->region.peak) && stage_slice(s, &it) <= MAX_STAGE) {
      s->region.peak = peak;
      s->region.num_hoisted += it.count;
      return true;
   }
   for (unsigned i = 0; i < it.count; i++)
      s->stages.data[it.members[i]] = STAGE_ANCHORED;
   return false;
}

/* Instructions that talk through a register outside the files stay where they are, and no other
 * may carry a write of it to a point where it is live.
 */
static bool
is_anchored_by(region *r, const mir_instr *instr, mir_operand reg, bool is_def)
{
   uint64_t bit = UINT64_C(1) << (reg.reg % 64);
   if (!is_def) {
      r->inherited |= r->fed_reg == reg.reg + 1u ? 0 : bit;
      return true;
   }
   if (instr->flags & MIR_INSTR_FEEDS_REG)
      r->fed_reg = reg.reg + 1u;
   return (instr->flags & MIR_INSTR_FEEDS_REG) || (r->inherited & bit) || reg.size > 1;
}

/* Takes an instruction into the region, and into the pressure. */
static void
pass_instr(scheduler *s, uint32_t index)
{
   const mir_instr *instr = s->instrs[index];
   for (unsigned i = instr->num_defs + (instr->op == MIR_OP_PHI ? 0 : instr->num_srcs); i--;) {
      mir_operand operand = instr->operands[i];
      bool is_def = i < instr->num_defs;
      if (operand.kind == MIR_OPERAND_REG && is_anchored_by(&s->region, instr, operand, is_def))
         s->stages.data[index] = STAGE_ANCHORED;
      if (operand.kind != MIR_OPERAND_TEMP)
         continue;

      if (is_def)
         s->def_positions[operand.value] = s->first_position + index;
      if (is_def != dies(operand))
         s->now.units[operand.file] += is_def ? footprint(s, operand) : -footprint(s, operand);
   }
   raise_to(&s->region.peak, s->now);
}

static mir_traits
traits_of(const scheduler *s, const mir_instr *instr)
{
   mir_traits traits = {MIR_MOTION_ALU};
   if (instr->op >= MIR_OP_FIRST_TARGET)
      traits = s->describe(instr);

   bool is_pure = mir_is_pseudo_copy(instr) ||
                  (instr->op >= MIR_OP_FIRST_TARGET && (instr->flags & MIR_INSTR_PURE));
   bool is_barrier = (traits.motion == MIR_MOTION_ALU && !is_pure) ||
                     (instr->flags & (MIR_INSTR_ENTRY | MIR_INSTR_EXIT));
   for (unsigned i = 0; i < instr->num_defs + instr->num_srcs; i++) {
      mir_operand operand = instr->operands[i];
      is_barrier |=
         (operand.flags & MIR_OPERAND_FIXED) ||
         (operand.kind == MIR_OPERAND_REG &&
          (traits.motion == MIR_MOTION_LOAD || (instr->op == MIR_OP_COPY && i < instr->num_defs)));
   }
   return is_barrier ? (mir_traits){MIR_MOTION_BARRIER} : traits;
}

static void
schedule_block(scheduler *s, uint32_t count)
{
   for (unsigned file = 0; file < MIR_MAX_FILES; file++)
      s->now.units[file] = (int32_t)s->info->entry_pressure[file];
   start_region(s, 0);

   for (uint32_t i = 0; i < count; i++) {
      mir_traits traits = traits_of(s, s->instrs[i]);
      s->stages.data[i] = traits.motion == MIR_MOTION_ALU ? STAGE_MOVABLE : STAGE_ANCHORED;

      if (traits.motion == MIR_MOTION_STORE) {
         s->region.stored |= traits.memory;
      } else if (traits.motion == MIR_MOTION_BARRIER) {
         close_region(s, i);
      } else if (traits.motion == MIR_MOTION_LOAD &&
                 ((s->region.stored & traits.memory) || !hoist(s, i))) {
         close_region(s, i);
         start_region(s, i);
         s->stages.data[i] = 1;
         s->region.num_hoisted = 1;
      }
      pass_instr(s, i);
      if (traits.motion == MIR_MOTION_BARRIER)
         start_region(s, i + 1);
   }
   close_region(s, count);
}

static bool
has_late_load(const scheduler *s, const mir_instr_vec *instrs)
{
   for (uint32_t i = 1; i < instrs->count; i++) {
      const mir_instr *instr = instrs->data[i];
      if (instr->op >= MIR_OP_FIRST_TARGET && s->describe(instr).motion == MIR_MOTION_LOAD)
         return true;
   }
   return false;
}

void
mir_schedule(mir_liveness *live, const unsigned limits[MIR_MAX_FILES],
             mir_traits (*describe)(const mir_instr *instr))
{
   util_arena_mark mark = util_arena_save(live->arena);
   scheduler s = {.live = live, .limits = limits, .describe = describe, .first_position = 1};
   s.def_positions = util_znew(live->arena, uint32_t, live->shader->temps.count);

   for (uint32_t b = 0; b < live->shader->blocks.count; b++) {
      const mir_instr_vec *instrs = &live->shader->blocks.data[b].instrs;
      if (!has_late_load(&s, instrs))
         continue;
      s.info = &live->blocks[b];
      s.instrs = instrs->data;
      util_vec_reserve(live->arena, &s.stages, instrs->count);
      util_vec_reserve(live->arena, &s.order, instrs->count);
      schedule_block(&s, instrs->count);
      s.first_position += instrs->count;
   }
   util_arena_restore(live->arena, mark);
}
