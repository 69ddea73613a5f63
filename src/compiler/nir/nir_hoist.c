/* Moves what a loop computes anew on every trip to before the loop, as long as the values that
 * then stay live through it cost no occupancy.
 */
#include "compiler/nir/nir_motion.h"

#define MAX_LOOPS_LEFT 4 /* by one instruction */
#define MAX_FOLLOWERS 8
#define FREE_UNIFORM_UNITS 96
/* For what the estimate cannot see: addresses, vectors and the temporaries of expansions. */
#define SPARE_UNITS 8

typedef struct open_loop {
   uint32_t marker, anchor;
   nir_units room;
} open_loop;

typedef struct hoister {
   const nir_shader *shader;
   const nir_instr *instrs;
   const nir_pressure *pressure;
   uint32_t *anchors;
   /* The last position that each value depends on: its own if it cannot move. */
   uint32_t *earliest;
   uint32_t *uses_left;
   UTIL_VEC(open_loop) loops;
   uint32_t last_marker;
} hoister;

/* These are not worth a register. They move only when a user does. */
static bool
is_follower(const hoister *h, const nir_instr *instr)
{
   return instr->bit_size == 1 || nir_is_view(h->instrs, instr) ||
          !nir_op_has(instr->op, NIR_PROP_ALU | NIR_PROP_READS);
}

/* A load moves only if the loop's first trip would surely have run it. */
static bool
may_hoist(const hoister *h, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_LOAD_ROOT: return h->instrs[instr->src[0].id].op == NIR_OP_CONST;
   case NIR_OP_WORKGROUP_ID:
   case NIR_OP_NUM_WORKGROUPS:
   case NIR_OP_LOCAL_ID:
   case NIR_OP_LOCAL_INDEX:
   case NIR_OP_SUBGROUP_ID:
   case NIR_OP_LANE_ID: return true;
   default: break;
   }
   if (!nir_op_has(instr->op, NIR_PROP_READS))
      return nir_op_has(instr->op, NIR_PROP_ALU);
   return (instr->flags & (NIR_FLAG_READ_ONLY | NIR_FLAG_VOLATILE)) == NIR_FLAG_READ_ONLY &&
          h->last_marker == util_vec_last(&h->loops).marker;
}

static uint32_t
parent_of(const hoister *h, nir_value value)
{
   const nir_instr *instr = &h->instrs[value.id];
   return instr->op == NIR_OP_RESULT ? instr->src[0].id : value.id;
}

static bool
is_outside(const hoister *h, uint32_t position, const open_loop *loop)
{
   return (h->anchors[position] ? h->anchors[position] : position) <= loop->marker ||
          h->instrs[position].op <= NIR_OP_UNDEF;
}

/* An instruction, and the followers that have to go with it. */
typedef struct move {
   uint32_t members[MAX_FOLLOWERS + 1];
   unsigned count;
   nir_units growth;
} move;

static bool
is_member(const move *m, uint32_t position)
{
   for (unsigned i = 0; i < m->count; i++) {
      if (m->members[i] == position)
         return true;
   }
   return false;
}

static void
add_units(const hoister *h, move *m, uint32_t position, int32_t times)
{
   const nir_instr *instr = &h->instrs[position];
   if (!nir_is_view(h->instrs, instr))
      m->growth.in[nir_file_of(h->shader, instr)] += times * nir_units_of(h->shader, instr);
}

static bool
plan_move(const hoister *h, move *m, const open_loop *loop)
{
   add_units(h, m, m->members[0], h->instrs[m->members[0]].num_results);
   for (unsigned i = 0; i < m->count; i++) {
      const nir_instr *instr = &h->instrs[m->members[i]];
      const nir_value *srcs = nir_srcs(h->shader, instr);
      for (unsigned s = 0; s < instr->num_srcs; s++) {
         uint32_t src = parent_of(h, srcs[s]);
         bool is_last_use = h->uses_left[srcs[s].id] == 1;
         if (is_outside(h, src, loop)) {
            add_units(h, m, srcs[s].id, is_last_use ? -1 : 0);
         } else if (!is_member(m, src)) {
            if (!is_follower(h, &h->instrs[src]) || m->count == ARRAY_SIZE(m->members))
               return false;
            m->members[m->count++] = src;
            add_units(h, m, srcs[s].id, is_last_use ? 0 : 1);
         }
      }
   }
   for (unsigned file = 0; file < NIR_FILE_COUNT; file++) {
      if (m->growth.in[file] > MAX2(loop->room.in[file], 0))
         return false;
   }
   return true;
}

static void
make_move(hoister *h, const move *m, uint32_t depth)
{
   for (unsigned i = 0; i < m->count; i++) {
      const nir_instr *instr = &h->instrs[m->members[i]];
      const nir_value *srcs = nir_srcs(h->shader, instr);
      for (unsigned s = 0; s < instr->num_srcs && !h->anchors[m->members[i]]; s++)
         h->uses_left[srcs[s].id]--;
      h->anchors[m->members[i]] = h->loops.data[depth].anchor;
   }
   for (; depth < h->loops.count; depth++) {
      for (unsigned file = 0; file < NIR_FILE_COUNT; file++)
         h->loops.data[depth].room.in[file] -= m->growth.in[file];
   }
}

/* Tries the outermost loop first. */
static bool
hoist(hoister *h, uint32_t position)
{
   unsigned most = nir_op_has(h->instrs[position].op, NIR_PROP_READS) ? 1 : MAX_LOOPS_LEFT;
   for (uint32_t depth = h->loops.count - MIN2(h->loops.count, most); depth < h->loops.count;
        depth++) {
      const open_loop *loop = &h->loops.data[depth];
      move m = {.members = {position}, .count = 1};
      if (h->earliest[position] < loop->marker && plan_move(h, &m, loop)) {
         make_move(h, &m, depth);
         return true;
      }
   }
   return false;
}

/* By the position of each loop. */
static nir_units *
find_loop_peaks(hoister *h)
{
   util_arena *scratch = &h->shader->job->scratch;
   uint32_t count = h->shader->code.instrs.count;
   nir_units *peaks = util_new(scratch, nir_units, count);
   nir_units peak = {0};
   for (uint32_t i = 1; i < count; i++) {
      const nir_instr *instr = &h->instrs[i];
      nir_units other = h->pressure->live[i];
      if (instr->op == NIR_OP_LOOP) {
         peaks[i] = peak;
         peak = other;
      } else if (instr->op == NIR_OP_END_LOOP) {
         other = peaks[instr->imm];
         peaks[instr->imm] = peak;
      }
      for (unsigned file = 0; file < NIR_FILE_COUNT; file++)
         peak.in[file] = MAX2(peak.in[file], other.in[file]);
   }
   return peaks;
}

/* Back ends know a loop that is all of its block, so hoisted code goes before such blocks. */
static uint32_t
anchor_of_loop(const hoister *h, uint32_t marker)
{
   uint32_t anchor = marker;
   for (uint32_t i = marker - 1; i && !h->anchors[i]; i--) {
      if (h->instrs[i].op == NIR_OP_BLOCK)
         anchor = i;
      else if (h->instrs[i].op > NIR_OP_UNDEF)
         break;
   }
   return anchor;
}

static void
enter_loop(hoister *h, uint32_t marker, nir_units peak)
{
   int32_t lanes = MAX2(nir_free_units(h->shader), h->pressure->peak.in[NIR_FILE_LANES]);
   open_loop loop = {
      .marker = marker,
      .anchor = anchor_of_loop(h, marker),
      .room = {{lanes - SPARE_UNITS - peak.in[NIR_FILE_LANES],
                FREE_UNIFORM_UNITS - peak.in[NIR_FILE_UNIFORM]}},
   };
   /* What has left the loop around this one is live here too. */
   if (h->loops.count) {
      for (unsigned file = 0; file < NIR_FILE_COUNT; file++)
         loop.room.in[file] = MIN2(loop.room.in[file], util_vec_last(&h->loops).room.in[file]);
   }
   util_vec_push(&h->shader->job->scratch, &h->loops, loop);
}

static uint32_t
find_earliest(const hoister *h, const nir_instr *instr, uint32_t position)
{
   if (instr->op <= NIR_OP_UNDEF)
      return 0;
   if (!h->loops.count || (instr->op != NIR_OP_RESULT && !may_hoist(h, instr)))
      return position;

   const nir_value *srcs = nir_srcs(h->shader, instr);
   uint32_t earliest = 0;
   for (unsigned s = 0; s < instr->num_srcs; s++)
      earliest = MAX2(earliest, h->earliest[srcs[s].id]);
   return earliest;
}

bool
nir_hoist(nir_shader *shader, const uint32_t *uses, const nir_pressure *pressure)
{
   if (!shader->has_op[NIR_OP_LOOP])
      return false;

   util_arena *scratch = &shader->job->scratch;
   uint32_t count = shader->code.instrs.count;
   hoister h = {.shader = shader,
                .instrs = shader->code.instrs.data,
                .pressure = pressure,
                .anchors = util_znew(scratch, uint32_t, count),
                .earliest = util_new(scratch, uint32_t, count),
                .uses_left = util_new(scratch, uint32_t, count)};
   const nir_units *peaks = find_loop_peaks(&h);

   bool any = false;
   h.earliest[0] = h.uses_left[0] = 0;
   for (uint32_t i = 1; i < count; i++) {
      const nir_instr *instr = &h.instrs[i];
      h.earliest[i] = find_earliest(&h, instr, i);
      h.uses_left[i] = uses[i] & ~NIR_USES_KEPT;
      if (nir_op_has(instr->op, NIR_PROP_CONTROL)) {
         h.last_marker = i;
         if (instr->op == NIR_OP_LOOP)
            enter_loop(&h, i, peaks[i]);
         h.loops.count -= instr->op == NIR_OP_END_LOOP;
      } else if (uses[i] && h.earliest[i] < i && instr->op > NIR_OP_RESULT &&
                 !is_follower(&h, instr)) {
         any |= hoist(&h, i);
      }
   }
   if (any)
      nir_reorder(shader, uses, h.anchors);
   return any;
}
