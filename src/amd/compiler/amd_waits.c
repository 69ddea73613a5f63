/* Puts s_waitcnt before each instruction that touches a register that memory may still be using.
 *
 * Vector loads finish in order, and so does shared memory, so a wait lets the later ones go on.
 * Scalar loads finish in any order, and so do exports of different kinds: both are waited for
 * altogether. Shared memory and scalar loads share a counter, which can only make a wait longer.
 *
 * Within a block each access takes the next ticket of its queue and stamps its registers with it.
 * A wait moves the queue's `done` mark, so nothing is ever cleared. Between blocks, stamps travel
 * as ages, which merge by taking the youngest.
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
#define IDLE 0xff

/* The sampler and the other paths may write registers out of order with each other. */
enum {
   BY_SAMPLER = 1 << 0,
   BY_OTHER = 1 << 1,
};

enum {
   BUSY_STORES = 1 << QUEUE_COUNT,
   BUSY_SCALAR = BUSY_STORES << 1,
};

typedef unsigned __int128 sgpr_set;

typedef struct vgpr_ages {
   uint8_t age[QUEUE_COUNT]; /* how many later accesses its queue has had, or IDLE */
   uint8_t paths;
} vgpr_ages;

typedef struct edge_state {
   uint64_t loading_sgprs[2];
   uint32_t busy; /* a bit for each queue that may not be empty, and BUSY_* */
   vgpr_ages vgprs[];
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
   unsigned num_vgprs;
   UTIL_VEC(wait) waits;
   block_waits *blocks;

   uint32_t busy;
   sgpr_set loading_sgprs;
   uint32_t issued[QUEUE_COUNT], done[QUEUE_COUNT];
   vgpr_stamps vgprs[AMD_NUM_VGPRS];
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

   for (unsigned i = 0; i < t->num_vgprs; i++) {
      vgpr_ages *old = &into->vgprs[i];
      for (unsigned q = 0; q < QUEUE_COUNT; q++) {
         changed |= from->vgprs[i].age[q] < old->age[q];
         old->age[q] = MIN2(old->age[q], from->vgprs[i].age[q]);
      }
      changed |= from->vgprs[i].paths & ~old->paths;
      old->paths |= from->vgprs[i].paths;
   }
   return changed;
}

static void
enter_block(tracker *t, const edge_state *state)
{
   t->busy = state->busy;
   t->loading_sgprs = (sgpr_set)state->loading_sgprs[1] << 64 | state->loading_sgprs[0];
   for (unsigned q = 0; q < QUEUE_COUNT; q++) {
      t->done[q] = t->issued[q];
      if (!(state->busy & (1u << q)))
         continue;

      t->issued[q] += OLDEST + 1;
      for (unsigned i = 0; i < t->num_vgprs; i++) {
         unsigned age = state->vgprs[i].age[q];
         t->vgprs[i].ticket[q] = age == IDLE ? 0 : t->issued[q] - age;
         t->vgprs[i].paths = state->vgprs[i].paths;
      }
   }
}

static void
leave_block(const tracker *t, edge_state *state)
{
   for (unsigned q = 0; q < QUEUE_COUNT; q++) {
      if (!((state->busy | t->busy) & (1u << q)))
         continue;
      for (unsigned i = 0; i < t->num_vgprs; i++) {
         uint32_t ticket = t->vgprs[i].ticket[q];
         bool pending = ticket > t->done[q];
         state->vgprs[i].age[q] = pending ? (uint8_t)MIN2(t->issued[q] - ticket, OLDEST) : IDLE;
         if (q == LOADS)
            state->vgprs[i].paths = pending ? (uint8_t)t->vgprs[i].paths : 0;
      }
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

static ALWAYS_INLINE void
demand_operand(const tracker *t, mir_operand operand, bool writes, unsigned path, demand *d)
{
   if (!is_register(operand))
      return;
   if (operand.reg < AMD_REG_V0) {
      d->scalar |= t->loading_sgprs && (t->loading_sgprs & sgprs_of(operand));
      return;
   }

   const vgpr_stamps *stamps = &t->vgprs[operand.reg - AMD_REG_V0];
   for (unsigned i = 0; i < operand.size; i++) {
      /* A load may overwrite an earlier one that takes the same path. */
      if (!path || stamps[i].paths != path)
         d->ticket[LOADS] = MAX2(d->ticket[LOADS], stamps[i].ticket[LOADS]);
      d->ticket[SHARED] = MAX2(d->ticket[SHARED], stamps[i].ticket[SHARED]);
      if (writes && stamps[i].ticket[EXPORTS] > t->done[EXPORTS])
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
find_demand(const tracker *t, const mir_instr *instr, uint32_t properties)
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

static NOINLINE void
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
         stamps[unit].paths = path ? path : stamps[unit].paths;
      }
   }
}

static void
start_access(tracker *t, mir_instr *instr, const amd_op_info *info)
{
   if (info->format == AMD_FORMAT_SMEM) {
      t->busy |= BUSY_SCALAR;
      t->loading_sgprs |= info->num_defs ? sgprs_of(instr->operands[0]) : 0;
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

static void
visit_block(void *data, mir_block *block, void *state)
{
   tracker *t = data;
   uint32_t first = t->waits.count;
   enter_block(t, state);

   for (uint32_t i = 0; i < block->instrs.count; i++) {
      mir_instr *instr = block->instrs.data[i];
      const amd_op_info *info = &amd_op_infos[instr->op];
      if ((t->busy & ~BUSY_STORES) || unlikely(instr->op == AMD_OP_P_MEMORY_WAIT)) {
         demand d = find_demand(t, instr, info->properties);
         if (d.ticket[LOADS] > t->done[LOADS] || d.ticket[SHARED] > t->done[SHARED] ||
             d.ticket[EXPORTS] || d.scalar || d.stores)
            add_waits(t, i, &d);
      }
      if (info->format >= AMD_FORMAT_SMEM)
         start_access(t, instr, info);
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
   t->num_vgprs = mir->files[AMD_FILE_VGPR].high_water + program->num_wave_vgprs;
   t->blocks = util_znew(scratch, block_waits, mir->blocks.count);

   size_t state_size = sizeof(edge_state) + t->num_vgprs * sizeof(vgpr_ages);
   edge_state *initial = util_zalloc(scratch, state_size);
   for (unsigned i = 0; i < t->num_vgprs; i++)
      initial->vgprs[i] = (vgpr_ages){{IDLE, IDLE, IDLE}, 0};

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
