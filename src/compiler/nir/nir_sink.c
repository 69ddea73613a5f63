/* Moves instructions down to where they are first needed: into the one arm that reads them, or,
 * where registers are short, to just before their first user. Nothing moves into a loop, or so that
 * more registers stay live than it frees.
 *
 * The walk is backward, so that the users of a value have their places when it is given its own.
 */
#include "compiler/nir/nir_motion.h"
#include "compiler/nir/nir_rebuild.h"

#define MAX_DEPTH_SEARCHED 8
#define MAX_DEPTH_BROUGHT 2
/* Entering an arm saves running the instruction at all, which is worth this many units. */
#define ARM_ALLOWANCE 2

/* An arm, a block, a loop or the whole shader. Its last marker is inside it, its first is not. */
typedef struct scope {
   uint32_t parent, construct, end;
} scope;

typedef struct sunk_value {
   uint32_t first, last; /* where its users will be */
   uint32_t scope;       /* of the position, not of the value */
   bool seen_by_others;  /* it feeds an instruction that reads other lanes */
} sunk_value;

typedef struct sinker {
   const nir_shader *shader;
   const nir_instr *instrs;
   const uint32_t *uses;
   nir_pressure pressure;
   bool is_short;
   sunk_value *values;
   UTIL_VEC(scope) scopes;
   uint32_t next_write[NIR_SPACE_COUNT], next_marker;
} sinker;

static bool
may_sink(const nir_instr *instr)
{
   unsigned properties = nir_op_infos[instr->op].properties;
   if (instr->op <= NIR_OP_PHI || !instr->num_results || instr->bit_size == NIR_HANDLE_BITS ||
       (properties & (NIR_PROP_EFFECT | NIR_PROP_CONVERGENT)))
      return false;
   return !(properties & NIR_PROP_READS) ||
          !(instr->flags & (NIR_FLAG_VOLATILE | NIR_FLAG_COHERENT));
}

static int32_t
lane_units(const sinker *s, const nir_instr *instr)
{
   return nir_file_of(s->shader, instr) == NIR_FILE_LANES ? nir_units_of(s->shader, instr) : 0;
}

static uint32_t
viewed(const sinker *s, nir_value value)
{
   while (nir_is_view(s->instrs, &s->instrs[value.id]))
      value = s->instrs[value.id].src[0];
   return value.id;
}

/* The units that an instruction would keep live on its way to `target`, if the arithmetic that
 * only it reads came along.
 */
static int32_t
units_kept(const sinker *s, const nir_instr *instr, uint32_t target, unsigned depth)
{
   const nir_value *srcs = nir_srcs(s->shader, instr);
   int32_t total = 0;
   for (unsigned i = 0; i < instr->num_srcs; i++) {
      uint32_t src = viewed(s, srcs[i]);
      const nir_instr *def = &s->instrs[src];
      if (s->pressure.last_use[src] >= target || (i && nir_same(srcs[i], srcs[i - 1])))
         continue;
      int32_t units = lane_units(s, def);
      if (units && depth && s->uses[src] == 1 && def->num_results == 1 && may_sink(def) &&
          !nir_op_has(def->op, NIR_PROP_READS))
         units = MIN2(units, units_kept(s, def, target, depth - 1));
      total += units;
   }
   return total;
}

/* Arithmetic on several values holds the order of straight code; the rest gathers around it. */
static bool
joins_values(const sinker *s, const nir_instr *instr)
{
   const nir_value *srcs = nir_srcs(s->shader, instr);
   unsigned count = 0;
   for (unsigned i = 0; i < instr->num_srcs; i++)
      count += lane_units(s, &s->instrs[srcs[i].id]) != 0;
   return count > 1;
}

static uint32_t
open_scope(sinker *s, uint32_t parent, uint32_t construct, uint32_t end)
{
   util_vec_push(&s->shader->job->scratch, &s->scopes, (scope){parent, construct, end});
   return s->scopes.count - 1;
}

static void
survey(sinker *s)
{
   uint32_t count = s->shader->code.instrs.count, current = open_scope(s, 0, 0, count);
   for (uint32_t i = 1; i < count; i++) {
      const nir_instr *instr = &s->instrs[i];
      s->values[i] = (sunk_value){.first = UINT32_MAX, .scope = current};
      if (!nir_op_has(instr->op, NIR_PROP_CONTROL))
         continue;

      scope inner = s->scopes.data[current];
      if (nir_begins_construct(instr))
         current = open_scope(s, current, i, instr->imm);
      else if (instr->op == NIR_OP_ELSE)
         current = open_scope(s, inner.parent, inner.construct, instr->imm);
      else if (instr->op != NIR_OP_BREAK)
         current = inner.parent;
   }
}

/* The latest place that all users of the value at `position` come after, or 0 if none is found. */
static uint32_t
latest_place(const sinker *s, uint32_t position, bool *enters_arm)
{
   const sunk_value *value = &s->values[position];
   uint32_t place = value->first, inner = s->values[place].scope;
   *enters_arm = false;
   for (unsigned depth = 0; inner != value->scope; depth++) {
      if (depth == MAX_DEPTH_SEARCHED)
         return 0;
      const scope *it = &s->scopes.data[inner];
      unsigned op = s->instrs[it->construct].op;
      if (it->end < value->last || op == NIR_OP_LOOP || value->seen_by_others ||
          (op == NIR_OP_BLOCK && !*enters_arm)) {
         place = it->construct;
         *enters_arm = false;
      } else {
         *enters_arm = true;
      }
      inner = it->parent;
   }
   return place;
}

static uint32_t
choose_anchor(const sinker *s, uint32_t position)
{
   const nir_instr *instr = &s->instrs[position];
   bool enters_arm;
   uint32_t place = latest_place(s, position, &enters_arm);
   if (!place || (!enters_arm && !s->is_short) ||
       (s->values[position].seen_by_others && place > s->next_marker))
      return 0;

   bool may_change = nir_op_has(instr->op, NIR_PROP_READS) && !(instr->flags & NIR_FLAG_READ_ONLY);
   if (may_change && place > s->next_write[nir_op_infos[instr->op].space])
      return 0;
   if (nir_is_view(s->instrs, instr))
      return place;

   int32_t freed = lane_units(s, instr) * instr->num_results;
   if (!enters_arm)
      return freed && !joins_values(s, instr) && units_kept(s, instr, place, 0) <= freed ? place
                                                                                         : 0;
   int32_t allowed = freed + (s->is_short ? 0 : ARM_ALLOWANCE);
   return units_kept(s, instr, place, MAX_DEPTH_BROUGHT) <= allowed ? place : 0;
}

static void
note_uses(sinker *s, uint32_t position, uint32_t place)
{
   const nir_instr *instr = &s->instrs[position];
   const nir_value *srcs = nir_srcs(s->shader, instr);
   bool seen = s->values[position].seen_by_others || nir_op_has(instr->op, NIR_PROP_CONVERGENT);
   for (unsigned i = 0; i < instr->num_srcs; i++) {
      uint32_t src = srcs[i].id;
      s->pressure.last_use[src] = MAX2(s->pressure.last_use[src], place);
      sunk_value *value =
         &s->values[s->instrs[src].op == NIR_OP_RESULT ? src - s->instrs[src].imm : src];
      value->first = MIN2(value->first, place);
      value->last = MAX2(value->last, place);
      value->seen_by_others |= seen;
   }
}

static void
note_order(sinker *s, const nir_instr *instr, uint32_t position)
{
   const nir_op_info *info = &nir_op_infos[instr->op];
   if (info->properties & NIR_PROP_CONTROL)
      s->next_marker = position;
   if (nir_instr_must_stay(instr)) {
      for (unsigned space = 0; space < NIR_SPACE_COUNT; space++) {
         if (space == info->space || info->space == NIR_SPACE_NONE)
            s->next_write[space] = position;
      }
   }
}

bool
nir_sink(nir_shader *shader, const uint32_t *uses, const nir_pressure *pressure)
{
   bool is_short = pressure->peak.in[NIR_FILE_LANES] > nir_free_units(shader);
   if (!is_short && !shader->has_op[NIR_OP_IF])
      return false;

   util_arena *scratch = &shader->job->scratch;
   uint32_t count = shader->code.instrs.count;
   sinker s = {.shader = shader,
               .instrs = shader->code.instrs.data,
               .uses = uses,
               .pressure = *pressure,
               .is_short = is_short,
               .values = util_new(scratch, sunk_value, count),
               .next_marker = count};
   s.values[0] = (sunk_value){0};
   memset(s.next_write, 0xff, sizeof(s.next_write));
   survey(&s);

   uint32_t *anchors = util_znew(scratch, uint32_t, count);
   bool any = false;
   for (uint32_t i = count - 1; i > 0; i--) {
      const nir_instr *instr = &s.instrs[i];
      if (!uses[i] || instr->op <= NIR_OP_RESULT)
         continue;
      anchors[i] = may_sink(instr) ? choose_anchor(&s, i) : 0;
      any |= anchors[i] != 0;
      note_uses(&s, i, anchors[i] ? anchors[i] : i);
      if (!nir_op_has(instr->op, NIR_PROP_ALU))
         note_order(&s, instr, i);
   }
   if (any)
      nir_reorder(shader, uses, anchors);
   return any;
}
