/* Puts s_waitcnt before each instruction that touches a register that memory may still be using.
 *
 * Vector loads finish in order, and so does shared memory, so a wait lets the later ones go on.
 * Scalar loads finish in any order, and so do exports of different kinds: both are waited for
 * altogether. Shared memory and scalar loads share a counter, which can only make a wait longer.
 *
 * Within a block each access takes the next ticket of its queue and stamps its registers with it.
 * A wait only moves the queue's `done` mark. A byte for each register says whether its stamps are
 * worth looking at, and for most instructions they are not.
 */
#include "amd/compiler/amd_program.h"

#include "compiler/mir/mir_dataflow.h"

enum {
   LOADS,
   SHARED,
   EXPORTS,
   QUEUE_COUNT
};

#define OLDEST 62 /* the largest count that a wait can name */

/* The sampler and the other paths may write registers out of order with each other. */
enum {
   BY_SAMPLER = 1 << 0,
   BY_OTHER = 1 << 1,
};

enum {
   BUSY_STORES = 1 << QUEUE_COUNT,
   BUSY_SCALAR = BUSY_STORES << 1,
};

typedef unsigned __int128 sgpr_set __attribute__((aligned(8))); /* as the arena aligns */

/* A row has a byte for each VGPR. In a queue's row it is 0 if the register is not in flight, and
 * otherwise the higher the fewer accesses have come after, so that states merge by the maximum.
 */
#define PATHS QUEUE_COUNT
#define YOUNGEST (OLDEST + 1)
#define GROUP 8 /* bytes that are tested at once */

typedef struct edge_state {
   uint64_t loading_sgprs[2];
   uint64_t busy;  /* a bit for each queue that may not be empty, and BUSY_* */
   uint8_t rows[]; /* one for each queue, then the paths */
} edge_state;

typedef struct vgpr_stamps {
   uint32_t ticket[QUEUE_COUNT];
   uint32_t paths;
} vgpr_stamps;

typedef struct wait {
   uint32_t before; /* the position in its block */
   uint16_t op, immediate;
} wait;

typedef struct block_waits {
   uint32_t first, count;
} block_waits;

typedef struct tracker {
   mir_shader *mir;
   size_t row_size;
   UTIL_VEC(wait) waits;
   block_waits *blocks;

   uint32_t busy;
   sgpr_set loading_sgprs;
   uint32_t issued[QUEUE_COUNT], done[QUEUE_COUNT];
   vgpr_stamps vgprs[AMD_NUM_VGPRS];
   uint8_t watched[AMD_REG_V0 + AMD_NUM_VGPRS + GROUP];
} tracker;

/* What must have finished before an instruction. */
typedef struct demand {
   uint32_t ticket[QUEUE_COUNT];
   bool scalar, stores;
} demand;

static bool
merge_states(void *data, void *into_state, const void *from_state)
{
   const tracker *t = data;
   edge_state *into = into_state;
   const edge_state *from = from_state;

   uint64_t changed = (from->busy & ~into->busy) |
                      (from->loading_sgprs[0] & ~into->loading_sgprs[0]) |
                      (from->loading_sgprs[1] & ~into->loading_sgprs[1]);
   into->busy |= from->busy;
   into->loading_sgprs[0] |= from->loading_sgprs[0];
   into->loading_sgprs[1] |= from->loading_sgprs[1];
   if (!(from->busy & util_mask(QUEUE_COUNT)))
      return changed;

   uint8_t *restrict rows = into->rows;
   size_t paths = PATHS * t->row_size, end = paths + t->row_size;
   uint8_t grown = 0;
   for (size_t i = 0; i < paths; i++) {
      uint8_t merged = MAX2(rows[i], from->rows[i]);
      grown |= merged ^ rows[i];
      rows[i] = merged;
   }
   for (size_t i = paths; i < end; i++) {
      grown |= from->rows[i] & ~rows[i];
      rows[i] |= from->rows[i];
   }
   return changed || grown;
}

static uint64_t
read_group(const uint8_t *bytes)
{
   uint64_t group;
   memcpy(&group, bytes, sizeof(group));
   return group;
}

/* The first byte from `index` on that is not zero, or `size`, which is a multiple of GROUP. */
static size_t
skip_zeros(const uint8_t *bytes, size_t index, size_t size)
{
   while (index < size && !bytes[index])
      index += index % GROUP || read_group(bytes + index) ? 1 : GROUP;
   return index;
}

static void
enter_block(tracker *t, const edge_state *state)
{
   size_t size = t->row_size;
   t->busy = (uint32_t)state->busy;
   t->loading_sgprs = (sgpr_set)state->loading_sgprs[1] << 64 | state->loading_sgprs[0];
   for (unsigned half = 0; half < 2; half++) {
      for (uint64_t left = state->loading_sgprs[half]; left;)
         t->watched[half * 64 + util_take_bit(&left)] = 1;
   }

   for (unsigned q = 0; q < QUEUE_COUNT; q++) {
      t->done[q] = t->issued[q];
      if (!(state->busy & (1u << q)))
         continue;

      const uint8_t *row = state->rows + q * size;
      t->issued[q] += YOUNGEST;
      for (size_t i = 0; (i = skip_zeros(row, i, size)) < size; i++) {
         t->vgprs[i].ticket[q] = t->done[q] + row[i];
         t->vgprs[i].paths = state->rows[PATHS * size + i];
         t->watched[AMD_REG_V0 + i] = 1;
      }
   }
}

static void
leave_block(tracker *t, edge_state *state)
{
   size_t size = t->row_size;
   uint8_t *watched = t->watched + AMD_REG_V0;
   if (state->busy & util_mask(QUEUE_COUNT))
      memset(state->rows, 0, (PATHS + 1) * size);

   for (size_t i = 0;
        (t->busy & util_mask(QUEUE_COUNT)) && (i = skip_zeros(watched, i, size)) < size; i++) {
      watched[i] = 0;
      for (unsigned q = 0; q < QUEUE_COUNT; q++) {
         uint32_t ticket = t->vgprs[i].ticket[q];
         if (ticket > t->done[q])
            state->rows[q * size + i] = (uint8_t)(YOUNGEST - MIN2(t->issued[q] - ticket, OLDEST));
      }
      if (state->rows[LOADS * size + i])
         state->rows[PATHS * size + i] = (uint8_t)t->vgprs[i].paths;
   }
   state->busy = t->busy;
   state->loading_sgprs[0] = (uint64_t)t->loading_sgprs;
   state->loading_sgprs[1] = (uint64_t)(t->loading_sgprs >> 64);
}

static bool
is_register(mir_operand operand)
{
   return operand.kind == MIR_OPERAND_TEMP || operand.kind == MIR_OPERAND_REG;
}

static sgpr_set
sgprs_of(mir_operand operand)
{
   return operand.reg < 128 ? (sgpr_set)util_mask(operand.size) << operand.reg : 0;
}

static unsigned
load_path(uint32_t properties)
{
   return !(properties & AMD_PROP_VMEM) ? 0 : properties & AMD_PROP_SAMPLER ? BY_SAMPLER : BY_OTHER;
}

/* The operand is no longer watched, since the wait that follows settles it, or the load that
 * overwrites it watches it again. Only an export's hold outlasts a read.
 */
static ALWAYS_INLINE void
demand_operand(tracker *t, mir_operand operand, bool writes, unsigned path, demand *d)
{
   if (!is_register(operand))
      return;
   if (operand.reg < AMD_REG_V0) {
      d->scalar |= t->loading_sgprs && (t->loading_sgprs & sgprs_of(operand));
      return;
   }

   const vgpr_stamps *stamps = &t->vgprs[operand.reg - AMD_REG_V0];
   for (unsigned i = 0; i < operand.size; i++) {
      bool exporting = stamps[i].ticket[EXPORTS] > t->done[EXPORTS];
      t->watched[operand.reg + i] = exporting;
      /* A load may overwrite an earlier one that takes the same path. */
      if (!path || stamps[i].paths != path)
         d->ticket[LOADS] = MAX2(d->ticket[LOADS], stamps[i].ticket[LOADS]);
      d->ticket[SHARED] = MAX2(d->ticket[SHARED], stamps[i].ticket[SHARED]);
      if (writes && exporting)
         d->ticket[EXPORTS] = t->issued[EXPORTS];
   }
}

static bool
writes_exec(const mir_instr *instr)
{
   for (unsigned i = 0; i < instr->num_defs; i++) {
      if (instr->operands[i].reg / 2 == AMD_REG_EXEC / 2)
         return true;
   }
   return amd_op_has(instr->op, AMD_PROP_WRITES_EXEC);
}

static ALWAYS_INLINE demand
find_demand(tracker *t, const mir_instr *instr, uint32_t properties)
{
   demand d = {0};
   if (unlikely(instr->op == AMD_OP_P_MEMORY_WAIT)) {
      d.ticket[LOADS] = instr->imm[0] & AMD_WAIT_LOADS ? t->issued[LOADS] : 0;
      d.ticket[SHARED] = instr->imm[0] & AMD_WAIT_SHARED ? t->issued[SHARED] : 0;
      d.scalar = (instr->imm[0] & AMD_WAIT_SCALAR_LOADS) && (t->busy & BUSY_SCALAR);
      d.stores = (instr->imm[0] & AMD_WAIT_STORES) && (t->busy & BUSY_STORES);
      return d;
   }

   unsigned count = instr->num_defs + instr->num_srcs;
   for (unsigned i = 0; i < instr->num_defs; i++)
      demand_operand(t, instr->operands[i], true, load_path(properties), &d);
   for (unsigned i = instr->num_defs; i < count; i++)
      demand_operand(t, instr->operands[i], false, 0, &d);
   if (unlikely(t->busy & (1u << EXPORTS)) && writes_exec(instr))
      d.ticket[EXPORTS] = t->issued[EXPORTS];
   return d;
}

/* Returns the count to wait for, or `none`. */
static unsigned
retire(tracker *t, unsigned queue, uint32_t ticket, unsigned none)
{
   if (ticket <= t->done[queue])
      return none;

   unsigned count = MIN2(t->issued[queue] - ticket, OLDEST);
   t->done[queue] = t->issued[queue] - count;
   if (!count)
      t->busy &= ~(1u << queue);
   return count;
}

static void
add_waits(tracker *t, uint32_t position, const demand *d)
{
   util_arena *arena = &t->mir->job->scratch;
   unsigned vm = retire(t, LOADS, d->ticket[LOADS], AMD_MAX_VMCNT);
   unsigned exp = retire(t, EXPORTS, d->ticket[EXPORTS], AMD_MAX_EXPCNT);
   unsigned lgkm =
      retire(t, SHARED, d->scalar ? t->issued[SHARED] : d->ticket[SHARED], AMD_MAX_LGKMCNT);
   if (d->scalar || lgkm == 0) {
      lgkm = 0;
      t->loading_sgprs = 0;
      memset(t->watched, 0, AMD_REG_EXEC + 2);
      t->busy &= ~BUSY_SCALAR;
   }

   if (vm != AMD_MAX_VMCNT || exp != AMD_MAX_EXPCNT || lgkm != AMD_MAX_LGKMCNT) {
      util_vec_push(arena, &t->waits,
                    (wait){position, AMD_OP_S_WAITCNT, (uint16_t)AMD_WAITCNT(vm, exp, lgkm)});
   }
   if (d->stores) {
      util_vec_push(arena, &t->waits, (wait){position, AMD_OP_S_WAITCNT_VSCNT, 0});
      t->busy &= ~BUSY_STORES;
   }
}

static void
enqueue(tracker *t, unsigned queue, const mir_operand *operands, unsigned count, unsigned path)
{
   t->busy |= 1u << queue;
   t->issued[queue]++;
   for (unsigned i = 0; i < count; i++) {
      if (!is_register(operands[i]) || operands[i].reg < AMD_REG_V0)
         continue;
      vgpr_stamps *stamps = &t->vgprs[operands[i].reg - AMD_REG_V0];
      for (unsigned unit = 0; unit < operands[i].size; unit++) {
         stamps[unit].ticket[queue] = t->issued[queue];
         t->watched[operands[i].reg + unit] = 1;
         stamps[unit].paths = path ? path : stamps[unit].paths;
      }
   }
}

static void
start_access(tracker *t, mir_instr *instr, const amd_op_info *info)
{
   if (info->format == AMD_FORMAT_SMEM) {
      t->busy |= BUSY_SCALAR;
      if (info->num_defs) {
         t->loading_sgprs |= sgprs_of(instr->operands[0]);
         memset(t->watched + instr->operands[0].reg, 1, instr->operands[0].size);
      }
   } else if (info->format == AMD_FORMAT_DS) {
      enqueue(t, SHARED, mir_defs(instr), info->num_defs, 0);
   } else if (info->format == AMD_FORMAT_EXP) {
      enqueue(t, EXPORTS, mir_srcs(instr), info->num_srcs, 0);
   } else if (info->num_defs && instr->num_defs) {
      enqueue(t, LOADS, mir_defs(instr), 1, load_path(info->properties));
   } else if (info->properties & AMD_PROP_VMEM) {
      t->busy |= BUSY_STORES;
   }
}

/* A constant names s0 here, which can only cause a needless closer look. */
static ALWAYS_INLINE bool
may_need_wait(const tracker *t, const mir_instr *instr)
{
   const mir_operand *end = instr->operands + instr->num_defs + instr->num_srcs;
   for (const mir_operand *operand = instr->operands; operand < end; operand++) {
      const uint8_t *watched = t->watched + operand->reg;
      if (likely(operand->size == 1)
             ? *watched
             : operand->size > GROUP || (read_group(watched) & util_mask(8 * operand->size)))
         return true;
   }
   return t->busy & (1u << EXPORTS);
}

static NOINLINE void
wait_for(tracker *t, const mir_instr *instr, uint32_t position)
{
   demand d = find_demand(t, instr, amd_op_infos[instr->op].properties);
   if (d.ticket[LOADS] > t->done[LOADS] || d.ticket[SHARED] > t->done[SHARED] ||
       d.ticket[EXPORTS] || d.scalar || d.stores)
      add_waits(t, position, &d);
}

static void
visit_block(void *data, mir_block *block, void *state)
{
   tracker *t = data;
   uint32_t first = t->waits.count;
   mir_instr_vec instrs = block->instrs;
   enter_block(t, state);

   for (uint32_t i = 0; i < instrs.count; i++) {
      mir_instr *instr = instrs.data[i];
      if (((t->busy & ~BUSY_STORES) && may_need_wait(t, instr)) ||
          instr->op == AMD_OP_P_MEMORY_WAIT)
         wait_for(t, instr, i);
      if (amd_op_infos[instr->op].format >= AMD_FORMAT_SMEM)
         start_access(t, instr, &amd_op_infos[instr->op]);
   }

   leave_block(t, state);
   t->blocks[block - t->mir->blocks.data] = (block_waits){first, t->waits.count - first};
}

/* Works from the back, so that each instruction moves once. */
static void
insert_into_block(mir_shader *mir, mir_instr_vec *instrs, const wait *waits, uint32_t count)
{
   util_vec_reserve(&mir->job->arena, instrs, count);
   uint32_t end = instrs->count;
   instrs->count += count;

   while (count--) {
      wait w = waits[count];
      mir_instr *instr = mir_new_instr(mir, w.op, 0, amd_op_infos[w.op].num_srcs);
      instr->imm[0] = w.immediate;
      instr->position = instrs->data[w.before]->position;
      if (instr->num_srcs)
         instr->operands[0] = mir_reg(AMD_REG_NULL, 1);

      mir_instr **place = instrs->data + w.before;
      memmove(place + count + 1, place, (end - w.before) * sizeof(mir_instr *));
      place[count] = instr;
      end = w.before;
   }
}

void
amd_insert_waits(amd_program *program)
{
   mir_shader *mir = program->mir;
   util_arena *scratch = &program->job->scratch;
   util_arena_mark mark = util_arena_save(scratch);

   tracker *t = util_znew(scratch, tracker, 1);
   t->mir = mir;
   t->row_size = util_align(mir->files[AMD_FILE_VGPR].high_water + program->num_wave_vgprs, GROUP);
   t->blocks = util_znew(scratch, block_waits, mir->blocks.count);

   size_t state_size = sizeof(edge_state) + (PATHS + 1) * t->row_size;
   edge_state *initial = util_zalloc(scratch, state_size);
   mir_dataflow problem = {MIR_LINEAR, state_size, initial, merge_states, visit_block, t};
   mir_dataflow_solve(mir, &problem, scratch);

   for (uint32_t i = 0; i < mir->blocks.count; i++) {
      if (t->blocks[i].count) {
         insert_into_block(mir, &mir->blocks.data[i].instrs, t->waits.data + t->blocks[i].first,
                           t->blocks[i].count);
      }
   }
   util_arena_restore(scratch, mark);
}
